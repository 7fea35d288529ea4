//! Tangents, and sums of multiples of them.
//!
//! A real's tangent is kept as a few factors, each times a row with a part for each direction. A chain of functions of
//! one linear predictor then changes only a factor, and costs no more for ten parameters than for one.

use super::Deriver;
use crate::ir::{DIRECTIONS, Fact, For, Op, Ty, Var};

/// Beyond this, multiplying the factors out costs less than carrying them along.
const MOST_TERMS: usize = 4;

/// `None` is a part that is zero for certain, so that not even an infinite factor touches it.
pub type Row = [Option<Var>; DIRECTIONS];

#[derive(Clone, Copy)]
pub struct Term {
    /// `None` for one, as it always is for arrays and complex numbers.
    pub factor: Option<Var>,
    pub row: Row,
}

#[derive(Clone, Default)]
pub struct Tangent(pub Vec<Term>);

impl Tangent {
    pub fn of_row(row: Row) -> Tangent {
        Tangent(row.iter().any(Option::is_some).then_some(Term { factor: None, row }).into_iter().collect())
    }

    pub fn along(direction: usize, part: Var) -> Tangent {
        Tangent::of_row(std::array::from_fn(|at| (at == direction).then_some(part)))
    }

    /// The factors and parts whose products add up to the tangent in one direction.
    pub fn products(&self, direction: usize) -> Vec<(Option<Var>, Var)> {
        self.0.iter().filter_map(|term| Some((term.factor, term.row[direction]?))).collect()
    }
}

impl Deriver<'_, '_> {
    pub(super) fn tangent(&self, var: Var) -> Tangent {
        self.tangents.get(&var).cloned().unwrap_or_default()
    }

    /// The tangent in one direction, unless it is zero for certain.
    pub(super) fn multiplied_out(&mut self, tangent: &Tangent, direction: usize) -> Option<Var> {
        let products: Vec<Var> =
            tangent.products(direction).into_iter().map(|(factor, part)| self.times(factor, part)).collect();
        products.into_iter().reduce(|total, product| self.ir.binary(Op::Add, total, product))
    }

    /// The tangent of a value of any type in one direction, with zeros where it has none.
    pub(super) fn part(&mut self, var: Var, direction: usize) -> Var {
        self.multiplied_out(&self.tangent(var), direction).unwrap_or_else(|| self.zero_like(var))
    }

    /// The tangent that has `part(direction)` in each direction in which `var` varies.
    pub(super) fn by_direction(&mut self, var: Var, part: &mut dyn FnMut(&mut Self, usize) -> Var) -> Tangent {
        let mut row = Row::default();
        self.activity.directions(var).for_each(|direction| row[direction] = Some(part(self, direction)));
        Tangent::of_row(row)
    }

    /// The sum of these tangents, each times its factor.
    pub(super) fn combined(&mut self, multiples: Vec<(Option<Var>, Tangent)>) -> Tangent {
        let mut terms: Vec<Term> = Vec::new();
        for (outer, tangent) in multiples {
            for Term { factor, row } in tangent.0 {
                let factor = factor.map(|factor| self.times(outer, factor)).or(outer);
                let Some(same) = terms.iter_mut().find(|term| term.row == row) else {
                    terms.push(Term { factor, row });
                    continue;
                };
                let one = self.ir.real(1.0);
                same.factor = Some(self.ir.binary(Op::Add, same.factor.unwrap_or(one), factor.unwrap_or(one)));
            }
        }
        let is_one = |part: &Var| self.ir.vars.as_real(*part) == Some(1.0);
        let is_free = |term: &Term| term.factor.is_none() || term.row.iter().flatten().all(is_one);
        let (free, mut kept): (Vec<Term>, Vec<Term>) = terms.iter().partition(|term| is_free(term));
        let joined = match (free.len(), kept.len()) {
            (_, count) if count >= MOST_TERMS => Tangent([free, std::mem::take(&mut kept)].concat()),
            (2.., _) => Tangent(free),
            _ => return Tangent(terms),
        };
        let row = std::array::from_fn(|direction| self.multiplied_out(&joined, direction));
        Tangent([kept, Tangent::of_row(row).0].concat())
    }

    fn times(&mut self, factor: Option<Var>, part: Var) -> Var {
        match factor {
            Some(factor) if self.ir.vars.as_real(part) == Some(1.0) => factor,
            Some(factor) => self.ir.binary(Op::Multiply, factor, part),
            None => part,
        }
    }

    fn zero_like(&mut self, model: Var) -> Var {
        let (ty, zero) = (self.ir.vars.ty(model), self.ir.real(0.0));
        let cell = if ty.cell() == Ty::Complex { self.ir.binary(Op::MakeComplex, zero, zero) } else { zero };
        if !ty.is_array() {
            return cell;
        }
        if self.ir.vars.is_undefined(model) {
            return model;
        }
        let length = self.ir.unary(Op::Length, model);
        let mut each = For::new(length, self.ir.index_below(length), Vec::new());
        let zeros = self.ir.add_output(&mut each, cell, Fact::REAL, None).array;
        self.ir.push(each);
        zeros
    }
}
