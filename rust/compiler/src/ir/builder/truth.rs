//! Shortens logic by truth tables. R's three-valued tests make much that comes to a part of itself, above all because
//! a comparison that holds has no NaN in it.

use super::Builder;
use crate::ir::{Def, Op, Var, Vars};

/// The table of each of the first six atoms, over all 64 assignments.
const ATOMS: [u64; 6] = [
    0xAAAA_AAAA_AAAA_AAAA,
    0xCCCC_CCCC_CCCC_CCCC,
    0xF0F0_F0F0_F0F0_F0F0,
    0xFF00_FF00_FF00_FF00,
    0xFFFF_0000_FFFF_0000,
    0xFFFF_FFFF_0000_0000,
];
const DEEPEST: usize = 5;

#[derive(Default)]
struct Tables {
    atoms: Vec<Var>,
    /// Each part of the formula, after its own parts.
    parts: Vec<(Var, u64)>,
}

impl Tables {
    fn of(&mut self, vars: &Vars, var: Var, depth: usize) -> Option<u64> {
        if let Some(&(_, table)) = self.parts.iter().find(|(part, _)| *part == var) {
            return Some(table);
        }
        let table = match *vars.def(var) {
            Def::Op(Op::Not, [a, ..]) => !self.of(vars, a, depth)?,
            Def::Op(Op::And, [a, b, _]) if depth > 0 => self.of(vars, a, depth - 1)? & self.of(vars, b, depth - 1)?,
            Def::Op(Op::Or, [a, b, _]) if depth > 0 => self.of(vars, a, depth - 1)? | self.of(vars, b, depth - 1)?,
            _ => {
                self.atoms.push(var);
                *ATOMS.get(self.atoms.len() - 1)?
            }
        };
        self.parts.push((var, table));
        Some(table)
    }

    /// The assignments that can occur.
    fn possible(&self, vars: &Vars) -> u64 {
        let atoms = || self.atoms.iter().zip(ATOMS).map(|(&atom, table)| (vars.def(atom), table));
        let mut possible = u64::MAX;
        for (test, is_nan) in atoms() {
            let &Def::Op(Op::IsNan, [number, ..]) = test else { continue };
            for (other, holds) in atoms() {
                if matches!(*other, Def::Op(Op::Less | Op::LessEqual | Op::Equal, [a, b, _]) if a == number || b == number)
                {
                    possible &= !(is_nan & holds);
                }
            }
        }
        possible
    }
}

impl Builder {
    /// A constant, or a part of `a` or `b` or its negation, that always equals their `And` or `Or`.
    pub(super) fn equivalent(&mut self, op: Op, a: Var, b: Var) -> Option<Var> {
        let mut tables = Tables::default();
        let (left, right) = (tables.of(&self.vars, a, DEEPEST)?, tables.of(&self.vars, b, DEEPEST)?);
        let (wanted, possible) = (if op == Op::And { left & right } else { left | right }, tables.possible(&self.vars));
        let is_wanted = |table: u64| (table ^ wanted) & possible == 0;
        if is_wanted(0) || is_wanted(u64::MAX) {
            return Some(self.bool(!is_wanted(0)));
        }
        let &(part, table) = tables.parts.iter().find(|&&(_, table)| is_wanted(table) || is_wanted(!table))?;
        Some(if is_wanted(table) { part } else { self.not(part) })
    }
}
