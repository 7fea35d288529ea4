//! Constant folding and algebra, applied as each operation is built. Real arithmetic is never reordered.

use crate::ir::fact::arithmetic_range;
use crate::ir::{Builder, Def, Fact, NA_INTEGER, NA_REAL_BITS, Op, Ty, Var, exact};

/// A read-only array up to this long is indexed by selecting among its items, which keeps them in registers.
const LONGEST_SELECTED: usize = 4;

impl Builder {
    /// A simpler way to get the result of `op`, if there is one.
    pub(super) fn simplify(&mut self, op: Op, operands: [Var; 3]) -> Option<Var> {
        let [a, b, c] = operands;
        if op == Op::Select {
            return self.simplify_select(a, b, c);
        }
        if self.vars.is_undefined(a) && self.vars.ty(a).is_array() && op != Op::Resize {
            return Some(self.vars.undefined(op.result(operands.map(|operand| self.vars.ty(operand)))));
        }
        match self.vars.ty(a) {
            _ if op == Op::Note => None,
            Ty::Bool => self.simplify_logic(op, a, b),
            Ty::Int => self.fold_integers(op, a, b, c).or_else(|| self.simplify_integers(op, a, b, c)),
            Ty::Real => self.fold_reals(op, a, b, c).or_else(|| self.simplify_reals(op, a, b)),
            Ty::Complex => self.simplify_pair(op, a, b),
            _ => self.simplify_array(op, a, b, c),
        }
    }

    fn simplify_select(&mut self, condition: Var, yes: Var, no: Var) -> Option<Var> {
        match self.vars.as_bool(condition) {
            Some(truth) => return Some(if truth { yes } else { no }),
            None if yes == no || self.vars.is_undefined(no) => return Some(yes),
            None if self.vars.is_undefined(yes) => return Some(no),
            None => {}
        }
        if let Some([inner, ..]) = self.vars.made_by(condition, Op::Not) {
            return Some(self.select(inner, no, yes));
        }
        match (self.vars.as_bool(yes), self.vars.as_bool(no)) {
            (Some(true), _) => Some(self.or(condition, no)),
            (_, Some(false)) => Some(self.and(condition, yes)),
            (Some(false), _) => {
                let other = self.not(condition);
                Some(self.and(other, no))
            }
            (_, Some(true)) => {
                let other = self.not(condition);
                Some(self.or(other, yes))
            }
            _ => None,
        }
    }

    fn simplify_logic(&mut self, op: Op, a: Var, b: Var) -> Option<Var> {
        if op == Op::Not {
            let constant = self.vars.as_bool(a).map(|truth| self.bool(!truth));
            return constant.or(self.vars.made_by(a, Op::Not).map(|[inner, ..]| inner));
        }
        let decisive = op == Op::Or;
        for (one, other) in [(a, b), (b, a)] {
            if let Some(truth) = self.vars.as_bool(one) {
                return Some(if truth == decisive { one } else { other });
            }
        }
        (a == b).then_some(a).or_else(|| self.equivalent(op, a, b))
    }

    fn fold_integers(&mut self, op: Op, a: Var, b: Var, c: Var) -> Option<Var> {
        let x = self.vars.as_int(a)?;
        if op == Op::ToReal {
            return Some(self.real(f64::from(x)));
        }
        let (y, z) = (self.vars.as_int(b)?, self.vars.as_int(c)?);
        let overflows = |result: Option<i32>| result.is_none_or(|value| value == NA_INTEGER);
        let value = match op {
            Op::Add => x.wrapping_add(y),
            Op::Subtract => x.wrapping_sub(y),
            Op::Multiply => x.wrapping_mul(y),
            Op::Divide => x / y.max(1),
            Op::Remainder => x % y.max(1),
            Op::Negate => x.wrapping_neg(),
            Op::Min => x.min(y),
            Op::Max => x.max(y),
            Op::Offset => x.wrapping_add(y.wrapping_mul(z)),
            Op::BitAnd => x & y,
            Op::BitOr => x | y,
            Op::BitXor => x ^ y,
            Op::ShiftLeft => (x as u32).wrapping_shl(y as u32) as i32,
            Op::ShiftRight => (x as u32).wrapping_shr(y as u32) as i32,
            Op::AddOverflows => return Some(self.bool(overflows(x.checked_add(y)))),
            Op::MultiplyOverflows => return Some(self.bool(overflows(x.checked_mul(y)))),
            Op::Less => return Some(self.bool(x < y)),
            Op::Equal => return Some(self.bool(x == y)),
            _ => return None,
        };
        Some(self.int(value))
    }

    fn simplify_integers(&mut self, op: Op, a: Var, b: Var, c: Var) -> Option<Var> {
        let (x, y) = (self.vars.as_int(a), self.vars.as_int(b));
        let commutes = matches!(op, Op::Add | Op::Multiply | Op::Equal | Op::AddOverflows | Op::MultiplyOverflows);
        if commutes && y.is_none() && (x.is_some() || (op == Op::Multiply && a > b)) {
            return Some(self.binary(op, b, a));
        }
        match (op, y) {
            (Op::Add, Some(0)) | (Op::Multiply | Op::Divide, Some(1)) => Some(a),
            (Op::Multiply, Some(0)) | (Op::Remainder, Some(1)) => Some(self.int(0)),
            (Op::Add, Some(y)) => {
                let [base, first, _] = self.vars.made_by(a, Op::Add)?;
                Some(self.with(Op::Add, base, self.vars.as_int(first)?.checked_add(y)?))
            }
            (Op::Subtract, Some(y)) => Some(self.with(Op::Add, a, y.checked_neg()?)),
            (Op::Subtract, _) => self.constant_difference(a, b).map(|difference| self.int(difference)),
            (Op::Negate, _) => self.vars.made_by(a, Op::Negate).map(|[inner, ..]| inner),
            (Op::Offset, Some(0)) => Some(a),
            (Op::Offset, _) if self.vars.as_int(c) == Some(1) => Some(b),
            (Op::Divide | Op::Remainder, _) => self.simplify_division(op, a, b),
            (Op::Min | Op::Max, _) => {
                let a_is_lower = self.at_most(a, b, 0).then_some(true).or(self.at_most(b, a, 0).then_some(false))?;
                Some(if a_is_lower == (op == Op::Min) { a } else { b })
            }
            (Op::AddOverflows | Op::MultiplyOverflows, _) => {
                let exact = if op == Op::AddOverflows { Op::Add } else { Op::Multiply };
                arithmetic_range(exact, self.fact(a), self.fact(b)).fits_integer().then(|| self.bool(false))
            }
            (Op::Less, _) if self.at_most(a, b, -1) => Some(self.bool(true)),
            (Op::Less, _) if self.at_most(b, a, 0) => Some(self.bool(false)),
            (Op::Equal, _) if a == b => Some(self.bool(true)),
            (Op::Equal, _) if self.at_most(a, b, -1) || self.at_most(b, a, -1) => Some(self.bool(false)),
            (Op::Equal, Some(_)) => self.through_select(op, a, Some(b)),
            _ => None,
        }
    }

    fn simplify_division(&mut self, op: Op, a: Var, b: Var) -> Option<Var> {
        let (quotient, remainder) = match *self.vars.def(a) {
            Def::Op(Op::Offset, [row, column, rows]) if rows == b => (column, row),
            // A zero divisor has no defined result, so these hold whenever the result is used.
            Def::Op(Op::Multiply, [x, y, _]) if x == b || y == b => (if x == b { y } else { x }, self.int(0)),
            _ if self.at_most(a, b, -1) => (self.int(0), a),
            _ if a == b && op == Op::Remainder => (a, self.int(0)),
            _ => return None,
        };
        Some(if op == Op::Divide { quotient } else { remainder })
    }

    /// `var` as a variable plus a constant.
    fn split_offset(&self, var: Var) -> (Var, i64) {
        let parts = self.vars.made_by(var, Op::Add).and_then(|[base, by, _]| Some((base, self.vars.as_int(by)?)));
        parts.map_or((var, 0), |(base, by)| (base, i64::from(by)))
    }

    fn constant_difference(&self, a: Var, b: Var) -> Option<i32> {
        let ((x, plus_x), (y, plus_y)) = (self.split_offset(a), self.split_offset(b));
        i32::try_from(plus_x - plus_y).ok().filter(|_| x == y)
    }

    /// Whether the integer `a` is surely at most `b + slack`.
    pub fn at_most(&self, a: Var, b: Var, slack: i32) -> bool {
        let (first, second) = (self.fact(a), self.fact(b));
        let vacuous = |fact: Fact| fact.is_empty() && !fact.missing;
        if vacuous(first) || vacuous(second) {
            return false;
        }
        if first.machine_range().1 <= second.machine_range().0 + f64::from(slack) {
            return true;
        }
        if second.missing {
            return false;
        }
        let (target, above) = self.split_offset(b);
        let (mut var, mut offset) = (a, 0);
        for _ in 0..4 {
            let (base, plus) = self.split_offset(var);
            if base == target && offset + plus <= above + i64::from(slack) {
                return true;
            }
            let Some((next, by)) = self.fact(var).limit else { break };
            (var, offset) = (next, offset + i64::from(by));
        }
        false
    }

    /// Moves a test inside a selection that has a constant side, where it folds.
    fn through_select(&mut self, op: Op, tested: Var, against: Option<Var>) -> Option<Var> {
        let [condition, yes, no] = self.vars.made_by(tested, Op::Select)?;
        if !self.vars.is_constant(yes) && !self.vars.is_constant(no) {
            return None;
        }
        let [yes, no] = [yes, no].map(|side| self.binary(op, side, against.unwrap_or(side)));
        Some(self.select(condition, yes, no))
    }

    fn fold_reals(&mut self, op: Op, a: Var, b: Var, c: Var) -> Option<Var> {
        let x = self.vars.as_real(a)?;
        if op == Op::Ldexp {
            let exponent = self.vars.as_int(b).filter(|exponent| exponent.abs() < 1000)?;
            return Some(self.real(x * 2f64.powi(exponent)));
        }
        let (y, z) = (self.vars.as_real(b)?, self.vars.as_real(c)?);
        let value = match op {
            Op::Add | Op::Subtract | Op::Multiply | Op::Divide if x.is_nan() => x,
            Op::Add | Op::Subtract | Op::Multiply | Op::Divide if y.is_nan() => y,
            Op::Add => x + y,
            Op::Subtract => x - y,
            Op::Multiply => x * y,
            Op::Divide => x / y,
            Op::Negate => -x,
            Op::Math(math) => math.apply(x)?,
            Op::Power if x.is_finite() && y.is_finite() && x != 0.0 => x.powf(y),
            Op::Atan2 => x.atan2(y),
            Op::Hypot => x.hypot(y),
            Op::Fma => x.mul_add(y, z),
            Op::ToInt => return Some(self.int(x as i32)),
            Op::Ilogb if x.is_normal() => return Some(self.int((x.to_bits() >> 52 & 0x7FF) as i32 - 1023)),
            Op::Less => return Some(self.bool(x < y)),
            Op::LessEqual => return Some(self.bool(x <= y)),
            Op::Equal => return Some(self.bool(x == y)),
            Op::IsNan => return Some(self.bool(x.is_nan())),
            Op::IsNa => return Some(self.bool(x.is_nan() && x.to_bits() as u32 == NA_REAL_BITS as u32)),
            _ => return None,
        };
        Some(self.real(value))
    }

    fn simplify_reals(&mut self, op: Op, a: Var, b: Var) -> Option<Var> {
        let (first, second) = (self.fact(a), self.fact(b));
        match op {
            Op::IsNan | Op::IsNa if !first.missing => Some(self.bool(false)),
            Op::IsNan | Op::IsNa => self.through_select(op, a, None),
            Op::Multiply | Op::Divide if self.vars.as_real(b) == Some(1.0) => Some(a),
            Op::Subtract if *self.vars.def(b) == Def::Real(0) => Some(a),
            Op::Multiply if self.vars.as_real(a) == Some(1.0) => Some(b),
            // The emitter sees to a divisor of the user's, which in a draft may be any number.
            Op::Divide if !self.vars.is_from_literal(b) => {
                self.vars.exact_reciprocal(b).map(|reciprocal| self.with(Op::Multiply, a, reciprocal))
            }
            Op::Math(math) if math.rounds() && first.whole => Some(a),
            Op::ToInt => self.as_integer(a, 3),
            Op::Less | Op::LessEqual | Op::Equal => self.simplify_comparison(op, a, b, first, second),
            _ => None,
        }
    }

    fn simplify_comparison(&mut self, op: Op, a: Var, b: Var, first: Fact, second: Fact) -> Option<Var> {
        let present = !first.missing && !second.missing;
        let (always, never) = match op {
            Op::Less => (first.high < second.low, first.low >= second.high),
            Op::LessEqual => (first.high <= second.low, first.low > second.high),
            _ => (a == b, first.low > second.high || first.high < second.low),
        };
        if never || (always && present) {
            return Some(self.bool(!never));
        }
        if !first.fits_integer() || !second.fits_integer() {
            return None;
        }
        let (x, y) = (self.as_integer(a, 3)?, self.as_integer(b, 3)?);
        if op == Op::LessEqual {
            let above = self.binary(Op::Less, y, x);
            return Some(self.not(above));
        }
        Some(self.binary(op, x, y))
    }

    /// The same number by integer arithmetic, as for the `i + 1` in `x[i + 1]`.
    fn as_integer(&mut self, real: Var, depth: usize) -> Option<Var> {
        if let Some([integer, ..]) = self.vars.made_by(real, Op::ToReal) {
            return Some(integer);
        }
        if depth == 0 || !self.fact(real).fits_integer() {
            return None;
        }
        match *self.vars.def(real) {
            Def::Real(bits) => Some(self.int(f64::from_bits(bits) as i32)),
            Def::Op(op @ (Op::Add | Op::Subtract | Op::Multiply | Op::Negate), [a, b, _]) => {
                let (x, y) = (self.as_integer(a, depth - 1)?, self.as_integer(b, depth - 1)?);
                Some(self.binary(op, x, y))
            }
            _ => None,
        }
    }

    fn simplify_pair(&mut self, op: Op, pair: Var, b: Var) -> Option<Var> {
        let [first, second, _] = self.vars.made_by(pair, Op::MakeComplex)?;
        match op {
            Op::RealPart => Some(first),
            Op::ImaginaryPart => Some(second),
            Op::ExactQuotient => {
                let sum = [self.vars.as_real(first)?, self.vars.as_real(second)?];
                Some(self.real(exact::quotient(sum, self.vars.as_real(b)?)))
            }
            _ => {
                let (high, low) = (self.vars.as_real(first)?, self.vars.as_real(second)?);
                let [term, correction] = match self.vars.made_by(b, Op::MakeComplex) {
                    Some([term, correction, _]) => [self.vars.as_real(term)?, self.vars.as_real(correction)?],
                    None => [self.vars.as_real(b)?, 0.0],
                };
                let [high, low] = exact::add([high, low + correction], term).map(|part| self.real(part));
                Some(self.binary(Op::MakeComplex, high, low))
            }
        }
    }

    fn simplify_array(&mut self, op: Op, array: Var, index: Var, guard: Var) -> Option<Var> {
        let cell = self.vars.ty(array).cell();
        match (op, self.vars.def(array).clone()) {
            (Op::Length, _) => self.vars.length(array),
            (Op::LoadIf, _) if self.vars.as_bool(guard) == Some(false) => Some(self.vars.undefined(cell)),
            (Op::LoadIf, _) if self.vars.as_bool(guard) == Some(true) => Some(self.binary(Op::Load, array, index)),
            (Op::Load | Op::LoadIf, Def::Pack(items)) => self.pick(cell, &items, index),
            (Op::Load, Def::Op(Op::Store, [_, stored_at, value])) if stored_at == index => Some(value),
            _ => None,
        }
    }

    /// An integer that is known not to be `NA`, without the selection that would have made it so.
    pub fn without_na(&self, integer: Var) -> Var {
        match self.vars.made_by(integer, Op::Select) {
            Some([_, yes, no]) if self.vars.as_int(yes) == Some(NA_INTEGER) => no,
            _ => integer,
        }
    }

    /// The item at `index`, if it can be had without an array.
    pub fn pick(&mut self, cell: Ty, items: &[Var], index: Var) -> Option<Var> {
        if let Some(at) = self.known_int(index) {
            return Some(items.get(at as usize).copied().unwrap_or_else(|| self.vars.undefined(cell)));
        }
        if items.len() > LONGEST_SELECTED && items.iter().any(|&item| item != items[0]) {
            return None;
        }
        let mut chosen = self.vars.undefined(cell);
        for (at, &item) in items.iter().enumerate().rev() {
            let here = self.with(Op::Equal, index, at as i32);
            chosen = self.select(here, item, chosen);
        }
        Some(chosen)
    }
}
