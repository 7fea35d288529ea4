//! What the checks and branches so far imply about each variable's range.

use super::{Builder, Undo};
use crate::ir::{Def, Fact, Op, Ty, Var};

impl Builder {
    /// What is known about `var` at this point.
    pub fn fact(&self, var: Var) -> Fact {
        self.refined.get(&var).copied().unwrap_or_else(|| self.vars.fact(var))
    }

    pub fn known_bool(&self, var: Var) -> Option<bool> {
        self.known_int(var).map(|value| value != 0)
    }

    pub fn known_int(&self, var: Var) -> Option<i32> {
        let fact = self.fact(var);
        self.vars.as_int(var).or((!fact.missing && fact.low == fact.high).then_some(fact.low as i32))
    }

    /// The constant that `var` is known to equal here, or else `var`.
    pub fn settled(&mut self, var: Var) -> Var {
        match (self.vars.ty(var), self.known_int(var)) {
            _ if self.vars.is_constant(var) => var,
            (Ty::Bool, Some(value)) => self.bool(value != 0),
            (Ty::Int, Some(value)) => self.int(value),
            _ => var,
        }
    }

    /// Records that `fact` holds of `var` from here to the end of the block.
    pub fn refine(&mut self, var: Var, fact: Fact) {
        let before = self.fact(var);
        let after = before.intersect(fact);
        if after != before && !self.vars.is_constant(var) {
            let replaced = self.refined.insert(var, after);
            self.undo.push(Undo::Refined(var, replaced));
        }
    }

    /// Records that `fact` holds of `var` wherever it is in scope.
    pub fn assert_fact(&mut self, var: Var, fact: Fact) {
        self.refine(var, fact);
        if self.vars.made_by(var, Op::Load).is_some() {
            self.vars.narrow(var, fact);
        }
    }

    /// Records that `condition` is `truth` from here to the end of the block.
    pub fn learn(&mut self, condition: Var, truth: bool) {
        self.refine(condition, Fact::exactly(f64::from(u8::from(truth))));
        let Def::Op(op, [a, b, _]) = *self.vars.def(condition) else { return };
        let ty = self.vars.ty(a);
        match (op, truth) {
            (Op::Not, _) => self.learn(a, !truth),
            (Op::And, true) | (Op::Or, false) => {
                self.learn(a, truth);
                self.learn(b, truth);
            }
            (Op::Less, true) if ty == Ty::Int => self.learn_order(a, b, 1),
            (Op::Less, false) if ty == Ty::Int => self.learn_order(b, a, 0),
            (Op::Equal, true) if ty == Ty::Int => {
                self.refine(a, self.fact(b).without_limit());
                self.refine(b, self.fact(a).without_limit());
            }
            (Op::Equal, false) if ty == Ty::Int => self.learn_unequal(a, b),
            (Op::Less | Op::LessEqual, true) => {
                self.refine(a, Fact { high: self.fact(b).high, missing: false, ..Fact::REAL });
                self.refine(b, Fact { low: self.fact(a).low, missing: false, ..Fact::REAL });
            }
            (Op::IsNan, false) => self.refine(a, Fact { missing: false, ..Fact::REAL }),
            _ => {}
        }
    }

    /// Records that `lower + gap <= upper` as the machine compares.
    fn learn_order(&mut self, lower: Var, upper: Var, gap: i32) {
        let (least, most) = (self.fact(lower).machine_range().0, self.fact(upper).machine_range().1);
        let limit = (!self.vars.is_constant(upper)).then_some((upper, -gap));
        self.refine(lower, Fact { high: most - f64::from(gap), limit, ..Fact::unknown(Ty::Int) });
        let low = least + f64::from(gap);
        self.refine(upper, Fact { low, missing: low <= f64::from(i32::MIN), ..Fact::INTEGER });
    }

    fn learn_unequal(&mut self, var: Var, other: Var) {
        let mut fact = self.fact(var);
        match self.vars.as_int(other) {
            Some(crate::ir::NA_INTEGER) => fact.missing = false,
            Some(value) if f64::from(value) == fact.low => fact.low += 1.0,
            Some(value) if f64::from(value) == fact.high => fact.high -= 1.0,
            _ => {}
        }
        self.refine(var, fact);
    }
}
