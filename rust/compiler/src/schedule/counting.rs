//! A rough count of the instructions that an element runs, given the sizes of a call.

use std::sync::Arc;

use super::Workload;
use super::sizes::Sizes;
use crate::counts::{Basis, Cost, Counts, Spreadable};
use crate::ir::{Def, FoldOp, For, Op, Stmt, Var, VarSet};
use crate::plan::Plan;

pub const USUAL_PASSES: f64 = 32.0;
const FEW_PASSES: f64 = 3.0;
pub const CALL: f64 = 150.0;
pub const DRAW: f64 = 30.0;
/// Finding a member's place in the stream, and the stream's after the loop.
const LEAPS: f64 = 300.0;
/// Starting and ending a shared loop.
const SHARED_LOOP: f64 = 20.0;

struct Counter<'c> {
    plan: &'c Plan,
    sizes: Sizes<'c>,
    is_for_cpu: bool,
    /// The passes of a loop whose length cannot be told.
    guess: f64,
    of_element: VarSet,
    counts: Counts,
}

/// If `is_hopeful`, what cannot be told is taken to be small.
pub fn counts(plan: &Plan, work: &Workload, is_hopeful: bool) -> Arc<Counts> {
    let inputs = work.inputs.iter().map(|input| input.map(f64::to_bits)).collect();
    let (elements, is_for_cpu) = (work.elements, work.machine.cpu);
    plan.recent_counts.get_or_count(Basis { inputs, elements, is_for_cpu, is_hopeful }, || {
        let mut sizes = Sizes::new(plan, work);
        sizes.is_hopeful = is_hopeful;
        let counts = Counts { scratch_cells: sizes.scratch_cells(), ..Counts::default() };
        let guess = if is_hopeful { FEW_PASSES } else { USUAL_PASSES };
        let mut counter = Counter { plan, sizes, is_for_cpu, guess, of_element: VarSet::default(), counts };
        let serial = counter.block(&plan.program.main.block, Some(1.0), true);
        Counts { serial, ..counter.counts }
    })
}

impl Counter<'_> {
    /// The cost of running the block once. Unless it is inside a spread loop, `entries` is how often that happens,
    /// and the loops that can be spread are listed apart.
    fn block<'b>(
        &mut self,
        block: impl IntoIterator<Item = &'b Stmt>,
        entries: Option<f64>,
        is_top_level: bool,
    ) -> Cost {
        let vars = &self.plan.program.vars;
        let mut cost = Cost::default();
        for stmt in block {
            let varies =
                |var: &_| self.of_element.contains(var) || matches!(vars.def(*var), Def::Element | Def::Product);
            if stmt.blocks().next().is_some() || matches!(stmt, Stmt::Draw(_)) || stmt.operands(vars).iter().any(varies)
            {
                self.of_element.extend(stmt.results());
            }
            let often = |times: f64| entries.map(|entries| entries * times);
            cost = cost.plus(match stmt {
                Stmt::Let(var) => match vars.def(*var) {
                    Def::Op(Op::Load | Op::LoadIf | Op::Store, [array, index, _])
                        if self.plan.memory.slot_of.contains_key(array) =>
                    {
                        Cost { instructions: 2.0, accesses: 1.0, astray: f64::from(self.differs(*index)) }
                    }
                    Def::Op(op, _) => Cost::of(op.cost() as f64),
                    _ => Cost::of(4.0),
                },
                Stmt::If { then, otherwise, .. } => {
                    self.block(then, often(0.5), false).plus(self.block(otherwise, often(0.5), false)).times(0.5)
                }
                Stmt::Region { body, .. } => self.block(body, entries, false),
                Stmt::Loop { body, .. } | Stmt::Recursive { body, .. } => {
                    let passes = self.sizes.passes(stmt).unwrap_or(self.guess);
                    self.block(body, often(passes), false).times(passes)
                }
                Stmt::For(each) => self.each(each, entries, is_top_level),
                Stmt::Call { .. } => Cost::of(CALL),
                Stmt::Draw(_) => Cost::of(DRAW),
                _ => Cost::of(1.0),
            });
        }
        cost
    }

    /// Only a GPU is slowed by that.
    fn differs(&self, var: Var) -> bool {
        !self.is_for_cpu && self.plan.variation().varies(&self.plan.program.vars, var)
    }

    fn each(&mut self, each: &For, entries: Option<f64>, is_top_level: bool) -> Cost {
        let (plan, vars) = (self.plan, &self.plan.program.vars);
        let most = self.sizes.typical(each.length).unwrap_or(self.guess).min(vars.fact(each.length).high).max(0.0);
        // The constant length of a loop that can be left is often just a limit, as a solver's `maxit` is.
        let is_limit = || vars.is_constant(each.length) && plan.program.effects(&each.body).leaves;
        let may_end_soon = self.sizes.is_hopeful && most > USUAL_PASSES && is_limit();
        let passes = if may_end_soon { USUAL_PASSES } else { most };
        self.of_element.extend(each.carried.iter().map(|carried| carried.param));
        let spread = entries.zip(plan.sharing(each));
        let inner = entries.filter(|_| spread.is_none()).map(|entries| entries * passes);
        let is_screened =
            |stmt: &&Stmt| each.folds.iter().any(|fold| fold.so_far.is_some() && stmt.results().contains(&fold.value));
        let usual = || each.body.iter().filter(|stmt| !is_screened(stmt));
        let weight = |op: FoldOp| if matches!(op, FoldOp::ExactSum | FoldOp::Product) { 3.0 } else { 1.0 };
        let folds: f64 = each.folds.iter().map(|fold| weight(fold.op)).sum();
        let in_scratch = || each.outputs.iter().filter(|output| plan.memory.slot_of.contains_key(&output.array));
        let astray = in_scratch().filter(|output| output.filter.is_some_and(|filter| self.differs(filter.keep)));
        let (stored, instructions) = (in_scratch().count(), 2.0 * (folds + 1.0 + each.outputs.len() as f64));
        let ending = Cost { instructions, accesses: stored as f64, astray: astray.count() as f64 };
        let pass = self.block(usual(), inner, false).plus(ending);
        let loads = each.body.iter().filter_map(|stmt| match stmt {
            Stmt::Let(var) => vars
                .made_by(*var, Op::Load)
                .or(vars.made_by(*var, Op::LoadIf))
                .map(|[array, index, _]| (*var, array, index)),
            _ => None,
        });
        let mut scattered = [(each.outputs.len() - stored) as f64, 0.0];
        for (load, array, index) in loads.filter(|(_, array, _)| !plan.memory.slot_of.contains_key(array)) {
            let (row, column) =
                vars.made_by(index, Op::Offset).map_or((index, None), |[row, column, _]| (row, Some(column)));
            let by_element =
                column.is_some_and(|column| self.of_element.contains(&column)) || *vars.def(array) == Def::Product;
            scattered[0] += f64::from(u8::from(by_element && !vars.is_constant(row)));
            scattered[1] += f64::from(u8::from(
                column.is_some() && !by_element && !column.is_some_and(|column| vars.is_global(column)),
            ));
            self.counts.shared_loads += if is_top_level && !self.of_element.contains(&load) { passes } else { 0.0 };
        }
        let is_simple = usual().all(|stmt| matches!(stmt, Stmt::Let(_) | Stmt::Check { .. }));
        self.counts.uniform +=
            if is_top_level && is_simple && vars.is_global(each.length) { passes * pass.instructions } else { 0.0 };
        let Some((entries, sharing)) = spread else { return pass.times(passes) };
        let combined = folds + if sharing.counted.is_some() { 3.0 } else { 0.0 };
        let (set_up, can_split) =
            (SHARED_LOOP + if sharing.draws > 0 { LEAPS } else { 0.0 }, is_top_level && sharing.can_split);
        self.counts.loops.push(Spreadable { entries, passes, pass, combined, set_up, can_split, scattered });
        Cost::default()
    }
}
