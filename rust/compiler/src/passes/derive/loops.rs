//! The tangents of what a loop carries, collects and folds.

use super::Deriver;
use super::tangent::Tangent;
use crate::ir::{Carried, Fact, Fold, FoldOp, For, Op, Ty, Var};
use crate::refusal::Refusal;

impl Deriver<'_, '_> {
    pub(super) fn each(&mut self, mut each: For) -> Result<(), Refusal> {
        let (own, folds, outputs) = (each.carried.clone(), each.folds.clone(), each.outputs.clone());
        let mut added = Vec::new();
        for carried in own {
            let [params, results] = [carried.param, carried.result].map(|var| self.bound(&[var], &[carried.param]));
            for (at, direction) in self.activity.directions(carried.param).enumerate() {
                let init = self.part(carried.init, direction);
                added.push((Carried { param: params[at + 1], init, result: results[at + 1], ..carried }, direction));
            }
        }
        let mark = self.ir.mark();
        self.block(std::mem::take(&mut each.body))?;
        for (carried, direction) in added {
            each.carried.push(Carried { next: self.part(carried.next, direction), ..carried });
        }
        for output in outputs {
            let tangent = self.by_direction(output.array, &mut |this, direction| {
                let (part, keep) = (this.part(output.value, direction), output.filter.map(|filter| filter.keep));
                this.ir.add_output(&mut each, part, Fact::REAL, keep).array
            });
            self.tangents.insert(output.array, tangent);
        }
        for fold in folds.iter().filter(|fold| self.activity.varies(fold.result)).collect::<Vec<_>>() {
            let tangent = match fold.op {
                FoldOp::Sum | FoldOp::ExactSum | FoldOp::Dot => self.of_sum(&mut each, fold),
                _ => self.of_running_value(&mut each, fold),
            };
            self.tangents.insert(fold.result, tangent);
        }
        each.body = self.ir.take(mark);
        self.ir.push(each);
        for fold in folds.iter().filter(|fold| fold.op == FoldOp::ExactSum) {
            let pairs = self.by_direction(fold.result, &mut |this, direction| {
                let total = this.part(fold.result, direction);
                this.ir.exact_start(total)
            });
            self.tangents.insert(fold.result, pairs);
        }
        Ok(())
    }

    /// Tangents are summed in plain doubles, since R has no digits of theirs to match.
    fn of_sum(&mut self, each: &mut For, fold: &Fold) -> Tangent {
        let of_term = if self.ir.vars.ty(fold.value) == Ty::Complex {
            let [(first, of_first), (second, of_second)] = self.halves(fold.value);
            let factor = |other: Var| (fold.op == FoldOp::Dot).then_some(other);
            self.combined(vec![(factor(second), of_first), (factor(first), of_second)])
        } else {
            self.tangent(fold.value)
        };
        self.by_direction(fold.result, &mut |this, direction| {
            let (op, term) = match of_term.products(direction)[..] {
                [(Some(factor), part)] => (FoldOp::Dot, this.ir.binary(Op::MakeComplex, factor, part)),
                _ => (FoldOp::Sum, this.multiplied_out(&of_term, direction).unwrap_or_else(|| this.ir.real(0.0))),
            };
            this.ir.add_fold(each, op, term, Fact::REAL, fold.when)
        })
    }

    /// The two reals of a complex number, with their tangents.
    fn halves(&mut self, pair: Var) -> [(Var, Tangent); 2] {
        if let Some([first, second, _]) = self.ir.vars.made_by(pair, Op::MakeComplex) {
            return [first, second].map(|half| (half, self.tangent(half)));
        }
        [Op::RealPart, Op::ImaginaryPart].map(|op| {
            let tangent = self.by_direction(pair, &mut |this, direction| {
                let part = this.part(pair, direction);
                this.ir.unary(op, part)
            });
            (self.ir.unary(op, pair), tangent)
        })
    }

    /// A product or an extreme is carried from pass to pass, since its tangent depends on its value so far.
    fn of_running_value(&mut self, each: &mut For, fold: &Fold) -> Tangent {
        let start = match fold.op {
            FoldOp::Product => 1.0,
            FoldOp::Least => f64::INFINITY,
            _ => f64::NEG_INFINITY,
        };
        let so_far = self.ir.vars.bound(Ty::Real, Fact::REAL);
        let params = self.bound(&[so_far], &[fold.result]);
        let (changes, value, tangent) = if fold.op == FoldOp::Product {
            let multiples = vec![(Some(fold.value), self.tangent(so_far)), (Some(so_far), self.tangent(fold.value))];
            (fold.when, self.ir.binary(Op::Multiply, so_far, fold.value), self.combined(multiples))
        } else {
            self.check_for_tie(so_far, fold.value);
            let [low, high] = if fold.op == FoldOp::Least { [fold.value, so_far] } else { [so_far, fold.value] };
            let beats = self.ir.binary(Op::Less, low, high);
            (self.ir.and(fold.when, beats), fold.value, self.tangent(fold.value))
        };
        let mut carry = |this: &mut Self, param: Var, start: f64, next: Var| {
            let (init, result) = (this.ir.real(start), this.ir.vars.bound(Ty::Real, Fact::REAL));
            each.carried.push(Carried { param, init, next: this.ir.select(changes, next, param), result });
            result
        };
        carry(self, so_far, start, value);
        let mut at = 0;
        let total = self.by_direction(fold.result, &mut |this, direction| {
            let next = this.multiplied_out(&tangent, direction).unwrap_or_else(|| this.ir.real(0.0));
            at += 1;
            carry(this, params[at], 0.0, next)
        });
        each.any_order = false;
        total
    }
}
