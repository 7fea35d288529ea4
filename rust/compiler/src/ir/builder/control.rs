//! Branches, and the indices, outputs and folds of loops.

use super::Builder;
use crate::ir::{Block, Def, Fact, Filter, Fold, FoldOp, For, MAX_LENGTH, Op, Output, Stmt, Ty, Var, arithmetic_range};

/// Two branches that together cost no more than this are both computed, and one result is selected.
const BRANCHLESS_COST: usize = 12;

impl Builder {
    /// A variable that counts from zero to below `length`.
    pub fn index_below(&mut self, length: Var) -> Var {
        let high = (self.fact(length).high.min(f64::from(MAX_LENGTH)) - 1.0).max(0.0);
        self.vars.bound(Ty::Int, Fact { limit: Some((length, -1)), ..Fact::between(0.0, high) })
    }

    /// Adds an output to a loop and returns its array. `fact` is what the body knew about `value`.
    pub fn add_output(&mut self, each: &mut For, value: Var, fact: Fact, keep: Option<Var>) -> Output {
        let array = self.vars.bound(self.vars.ty(value).array(), fact);
        let at_most = Fact { limit: Some((each.length, 0)), ..Fact::between(0.0, self.fact(each.length).high) };
        let filter = keep.map(|keep| Filter { keep, count: self.vars.bound(Ty::Int, at_most) });
        self.vars.set_length(array, filter.map_or(each.length, |filter| filter.count));
        each.outputs.push(Output { array, value, filter });
        Output { array, value, filter }
    }

    /// Adds a fold to a loop and returns its result. `fact` is what the body knew about `value`.
    pub fn add_fold(&mut self, each: &mut For, op: FoldOp, value: Var, fact: Fact, when: Var) -> Var {
        let ty = self.vars.ty(value);
        let length = self.fact(each.length);
        let position = Fact { limit: Some((each.length, 0)), ..Fact::between(0.0, length.high) };
        let never_empty = length.low >= 1.0 && self.vars.as_bool(when) == Some(true);
        let sums = arithmetic_range(Op::Multiply, fact, Fact::between(0.0, length.high));
        let result = match op {
            FoldOp::WhichLeast | FoldOp::WhichGreatest => self.vars.bound(Ty::Int, position),
            FoldOp::Dot => self.vars.bound(Ty::Real, Fact::REAL),
            FoldOp::ExactSum => self.vars.bound(Ty::Complex, Fact::REAL),
            FoldOp::Sum if ty == Ty::Int && fact.low >= 0.0 && fact.high <= 1.0 => self.vars.bound(ty, position),
            FoldOp::Sum if ty == Ty::Int && !fact.missing && sums.fits_integer() => self.vars.bound(ty, sums),
            FoldOp::Least | FoldOp::Greatest if never_empty => self.vars.bound(ty, fact),
            FoldOp::Least | FoldOp::Greatest => {
                self.vars.bound(ty, Fact { missing: fact.missing, ..Fact::unknown(ty) })
            }
            _ => self.vars.bound(ty, Fact::unknown(ty)),
        };
        each.folds.push(Fold { op, value, when, so_far: None, result });
        result
    }

    /// Runs one of two blocks and returns the values that it leaves; `models` give their types and ranges.
    pub fn either(&mut self, condition: Var, arms: [(Block, Vec<Var>); 2], models: &[Var]) -> Vec<Var> {
        let [(mut then, yes), (mut otherwise, no)] = arms;
        let scalar = models.iter().all(|&model| !self.vars.ty(model).is_array());
        if scalar && self.branchless_cost(&then).saturating_add(self.branchless_cost(&otherwise)) <= BRANCHLESS_COST {
            self.speculated.extend(then.iter().chain(&otherwise).flat_map(Stmt::results));
            self.block.extend(then.into_iter().chain(otherwise));
            return yes.into_iter().zip(no).map(|(yes, no)| self.select(condition, yes, no)).collect();
        }
        let label = self.vars.label();
        then.push(Stmt::Jump { label, args: yes });
        otherwise.push(Stmt::Jump { label, args: no });
        let results: Vec<Var> = models.iter().map(|&model| self.vars.bound_like(model)).collect();
        self.push(Stmt::Region {
            label,
            body: vec![Stmt::If { condition, then, otherwise }],
            results: results.clone(),
        });
        results
    }

    /// The cost of running a block whether or not it is needed; huge if that is not safe.
    pub fn branchless_cost(&self, block: &[Stmt]) -> usize {
        let cost = |stmt: &Stmt| match stmt {
            Stmt::Let(var) => match self.vars.def(*var) {
                Def::Op(Op::Divide | Op::Remainder, _) => usize::MAX,
                Def::Op(op, _) if op.is_total() => op.cost(),
                _ => usize::MAX,
            },
            _ => usize::MAX,
        };
        block.iter().map(cost).fold(0, usize::saturating_add)
    }
}
