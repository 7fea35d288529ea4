//! The numbers that a user may edit reach a kernel as it is launched, so that the driver need not build it again. The
//! first few are arguments, which cost a GPU nothing, and the rest are in a buffer. Each use has a place of its own,
//! so the text does not depend on which numbers are equal.

use super::{Emitter, single_precision};
use crate::inputs::SHORT;
use crate::ir::{Def, NA_INTEGER, Var};
use crate::target::Literal;

/// The other arguments are kept for loops.
const MOST_OUTSIDE_LOOPS: usize = 8;
/// Integers from here on are the limits of checks.
const HUGE: u32 = 1 << 30;

#[derive(Default)]
pub struct Literals {
    /// How many may be arguments.
    pub room: usize,
    pub arguments: Vec<Literal>,
    /// The bits of the others.
    pub words: Vec<u64>,
}

impl Emitter<'_> {
    /// Whether the constant is left out of the text. A draft leaves out nearly all, but in pieces keeps 1 and -1, which
    /// are everywhere. Otherwise, small integers and the library's numbers stay, since a driver makes better code of them.
    pub fn is_editable(&self, constant: Var) -> bool {
        !self.in_routine
            && match *self.vars.def(constant) {
                Def::Int(0 | NA_INTEGER) => false,
                Def::Int(1 | -1) if self.is_in_pieces => false,
                Def::Int(value) => self.target.draft || (SHORT as u32 + 1..HUGE).contains(&value.unsigned_abs()),
                Def::Real(bits) if self.is_in_pieces && f64::from_bits(bits).abs() == 1.0 => {
                    self.vars.is_from_literal(constant)
                }
                Def::Real(bits) if self.target.draft => f64::from_bits(bits).is_normal(),
                _ => self.vars.is_from_literal(constant),
            }
    }

    /// An operand that it pays to write out if it is a constant of at most this size, such as a divisor.
    pub fn folded_value(&mut self, var: Var, largest: usize) -> String {
        match self.vars.as_int(var) {
            Some(value) if !self.target.draft && (0..=largest as i64).contains(&value.into()) => value.to_string(),
            _ => self.value(var),
        }
    }

    /// The expression that reads a number which is given at the launch.
    pub fn literal(&mut self, literal: Literal) -> String {
        let (bits, reader, shown) = match literal {
            // In both halves of its word, so that a kernel may read either.
            Literal::Int(value) => (u64::from(value as u32) * 0x1_0000_0001, "INT_LITERAL", value.to_string()),
            Literal::Real(value) if self.target.single_precision => {
                (single_precision(value).to_bits().into(), "REAL_LITERAL", format!("{value:?}"))
            }
            Literal::Real(value) => (value.to_bits(), "REAL_LITERAL", format!("{value:?}")),
        };
        let room = if self.scope.c_loops.is_empty() { MOST_OUTSIDE_LOOPS } else { usize::MAX }.min(self.literals.room);
        let (aside, Literals { arguments, words, .. }) = (self.aside(&shown), &mut self.literals);
        if self.scope.part.is_none() && arguments.len() < room {
            arguments.push(literal);
            return format!("literal{}{aside}", arguments.len() - 1);
        }
        words.push(bits);
        format!("{reader}({}){aside}", words.len() - 1 - self.scope.first_literal)
    }

    /// The declarations of the literals that are arguments, each after a comma.
    pub fn literal_parameters(&self) -> String {
        let declare = |(at, literal): (usize, &Literal)| {
            let ty = if matches!(literal, Literal::Int(_)) { "int" } else { "real" };
            format!(",{}{ty} literal{at}", if at % 6 == 0 { "\n    " } else { " " })
        };
        self.literals.arguments.iter().enumerate().map(declare).collect()
    }
}
