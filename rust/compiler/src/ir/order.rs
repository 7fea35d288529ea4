//! What ties the passes of a loop to their order: running totals, filters, draws and updates of arrays.

use super::{Carried, Def, FoldOp, For, Op, Program, Stmt, Ty, Var, VarSet, Vars, walk};

impl Carried {
    /// How each pass adds a term to it, if that may be done in any grouping.
    pub fn as_scan(&self, vars: &Vars) -> Option<(FoldOp, Var)> {
        let Def::Op(op, [a, b, _]) = *vars.def(self.next) else { return None };
        let fold = match (op, vars.ty(self.param)) {
            (Op::Add, Ty::Int) => FoldOp::Sum,
            (Op::ExactAdd, _) if a == self.param => FoldOp::ExactSum,
            (Op::Min, _) => FoldOp::Least,
            (Op::Max, _) => FoldOp::Greatest,
            _ => return None,
        };
        ((a == self.param) != (b == self.param)).then_some((fold, if a == self.param { b } else { a }))
    }
}

impl For {
    /// Whether a pass needs something from those before it, apart from draws.
    pub fn is_ordered(&self) -> bool {
        (!self.carried.is_empty() && !self.any_order) || self.outputs.iter().any(|output| output.filter.is_some())
    }

    /// The variables that differ from pass to pass, or may.
    pub fn own_variables(&self) -> VarSet {
        let mut own: VarSet = self.carried.iter().map(|carried| carried.param).chain([self.index]).collect();
        walk(&self.body, &mut |stmt| own.extend(stmt.params().into_iter().chain(stmt.results())));
        own
    }

    /// Whether no two passes touch the same cell, if these are all the indices that they use.
    pub fn keeps_passes_apart(&self, vars: &Vars, indices: &[Var]) -> bool {
        let own = self.own_variables();
        let is_one_to_one = |mut part: Var| loop {
            match *vars.def(part) {
                _ if part == self.index => return true,
                Def::Op(Op::Add | Op::Subtract, [a, b, _]) if own.contains(&a) != own.contains(&b) => {
                    part = if own.contains(&a) { a } else { b }
                }
                _ => return false,
            }
        };
        // The whole index, its row or its column, each with the number of rows.
        let parts = |index: Var| match vars.made_by(index, Op::Offset) {
            Some([row, column, rows]) if !own.contains(&rows) => [None, Some((row, rows)), Some((column, rows))],
            _ => [Some((index, index)), None, None],
        };
        let Some(&first) = indices.first() else { return true };
        let is_common = |at: usize| indices.iter().all(|&index| parts(index)[at] == parts(first)[at]);
        (0..3).any(|at| parts(first)[at].is_some_and(|(part, _)| is_one_to_one(part)) && is_common(at))
    }
}

impl Program {
    /// How many uniform numbers the block draws, if that is always the same.
    pub fn fixed_draws(&self, block: &[Stmt]) -> Option<usize> {
        let count = |stmt: &Stmt| match stmt {
            Stmt::Draw(_) => Some(1),
            Stmt::Call { routine, .. } if self.routines[*routine].draws => {
                self.fixed_draws(&self.routines[*routine].body.block)
            }
            _ => (!self.effects_of(stmt).draws).then_some(0),
        };
        block.iter().map(count).sum()
    }
}
