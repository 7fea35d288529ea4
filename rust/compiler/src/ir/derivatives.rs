//! What the specialiser leaves for the pass that works out derivatives.

use rustc_hash::FxHashMap;

use super::{Builder, Op, Var, Vars};

/// The most directions in which one derivative is taken at once.
pub const DIRECTIONS: usize = 16;
/// As the direction of an [`Op::Slope`]: the value itself, which from there on no longer varies.
pub const VALUE_ITSELF: usize = DIRECTIONS;

/// One evaluation of a function whose argument is marked by [`Op::Vary`], and whose value by [`Op::Slope`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Derivative {
    /// The site for a test of equality that only this very point passes.
    pub special_point: usize,
    /// The site for a tie between varying numbers, where the side that the code takes may not be the one that matters.
    pub tie: Option<usize>,
    pub draws: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Derivatives {
    /// One that is taken inside another comes after it.
    pub all: Vec<Derivative>,
    /// For a routine and one of its parameters, the routine that gives the slope from the value and the arguments.
    pub rules: FxHashMap<(usize, usize), usize>,
}

impl Builder {
    /// The last operand of [`Op::Vary`] and of [`Op::Slope`].
    pub fn direction(&mut self, derivative: usize, direction: usize) -> Var {
        self.int((derivative * (DIRECTIONS + 1) + direction) as i32)
    }
}

impl Vars {
    /// The direction, if `op` made the variable for this derivative.
    pub fn direction_of(&self, var: Var, op: Op, derivative: usize) -> Option<usize> {
        let code = self.as_int(self.made_by(var, op)?[op.arity() - 1])? as usize;
        (code / (DIRECTIONS + 1) == derivative).then_some(code % (DIRECTIONS + 1))
    }
}
