//! How much sooner a CPU would finish with lanes, from a rough count of cycles.

use super::Workload;
use super::counting::USUAL_PASSES;
use super::sizes::Sizes;
use crate::ir::{Def, FoldOp, For, Op, Stmt, Ty, Var};
use crate::plan::Plan;
use crate::variation::Variation;

/// An operation on a vector, against one on a scalar.
const WIDE: f64 = 1.4;
/// For each lane of a load or store whose places differ.
const GATHER: f64 = 2.5;
const DRAW: f64 = 25.0;
/// Testing and setting masks.
const DIVISION: f64 = 4.0;
/// A loop runs until its slowest lane ends.
const WAITING: f64 = 1.5;
/// For each lane: joining its share of a fold, finding its place in the stream, and starting or ending an element.
const JOIN: f64 = 10.0;
const LEAP: f64 = 120.0;
const ELEMENT: f64 = 6.0;
/// The scratch that a core keeps close, what an access costs beyond that, and the most that lanes may take.
const CACHE_BYTES: f64 = 1e6;
const MISS: f64 = 12.0;
const MOST_BYTES: f64 = 64e6;
/// A driver takes up to a minute over a kernel with more loops whose lengths differ between lanes.
const MOST_RAGGED_LOOPS: usize = 80;

/// The time with lanes as a share of that without.
pub struct Shares {
    pub across_elements: f64,
    pub in_loops: f64,
}

pub fn shares(plan: &Plan, work: &Workload, scratch_bytes: usize) -> Shares {
    let (width, bytes) = (work.machine.lanes as f64, scratch_bytes as f64);
    let miss = |bytes: f64| MISS * (1.0 - CACHE_BYTES / bytes).max(0.0);
    let mut count =
        Count { plan, sizes: Sizes::new(plan, work), width, shares_loops: false, ragged_loops: 0, miss: miss(bytes) };
    let main = &plan.program.main.block;
    let scalar = ELEMENT + count.block(main, None);
    count.shares_loops = true;
    let in_loops = (ELEMENT + count.block(main, None)) / scalar;
    count.miss = miss(width * bytes);
    let group = width * ELEMENT + count.block(main, Some(&Variation::across_elements(&plan.program)));
    let turns = |together: usize| work.elements.div_ceil(together * work.machine.compute_units) as f64;
    let across_elements = group * turns(work.machine.lanes) / (scalar * turns(1));
    let is_too_large = width * bytes > MOST_BYTES || count.ragged_loops > MOST_RAGGED_LOOPS;
    Shares { across_elements: if is_too_large { f64::INFINITY } else { across_elements }, in_loops }
}

struct Count<'c> {
    plan: &'c Plan,
    sizes: Sizes<'c>,
    width: f64,
    shares_loops: bool,
    ragged_loops: usize,
    /// What an access to scratch costs extra.
    miss: f64,
}

impl Count<'_> {
    fn block(&mut self, block: &[Stmt], lanes: Option<&Variation>) -> f64 {
        block.iter().map(|stmt| self.statement(stmt, lanes)).sum()
    }

    fn statement(&mut self, stmt: &Stmt, lanes: Option<&Variation>) -> f64 {
        let (program, vars) = (&self.plan.program, &self.plan.program.vars);
        let varies = |var: Var| lanes.is_some_and(|lanes| lanes.varies(vars, var));
        match stmt {
            Stmt::Let(var) => self.definition(*var, lanes),
            Stmt::If { condition, then, otherwise } => {
                let both = self.block(then, lanes) + self.block(otherwise, lanes);
                if varies(*condition) { DIVISION + 0.7 * both } else { 1.0 + 0.5 * both }
            }
            Stmt::Region { body, .. } => self.block(body, lanes),
            Stmt::Loop { body, .. } | Stmt::Recursive { body, .. } => {
                let waits = body.iter().any(|inner| matches!(inner, Stmt::If { condition, .. } if varies(*condition)));
                let passes = self.sizes.passes(stmt).unwrap_or(USUAL_PASSES) * if waits { WAITING } else { 1.0 };
                passes * self.block(body, lanes)
            }
            Stmt::For(each) => self.each(each, lanes),
            Stmt::Call { routine, result, .. } => {
                let cost = (program.size_of(&program.routines[*routine].body) as f64).clamp(40.0, 300.0);
                let copies = if program.runs_in_lanes(*routine) { 2.0 * WIDE } else { self.width };
                cost * if varies(*result) { copies } else { 1.0 }
            }
            Stmt::Draw(var) => DRAW * if varies(*var) { WIDE } else { 1.0 },
            _ => 1.0,
        }
    }

    fn definition(&self, var: Var, lanes: Option<&Variation>) -> f64 {
        let vars = &self.plan.program.vars;
        let Def::Op(op, [array, index, _]) = *vars.def(var) else { return 4.0 };
        let is_access = matches!(op, Op::Load | Op::LoadIf | Op::Store);
        let is_scratch = is_access && self.plan.memory.slot_of.contains_key(&array);
        let own = if is_access { 1.0 + if is_scratch { self.miss } else { 0.0 } } else { op.cost() as f64 };
        let Some(lanes) = lanes.filter(|lanes| lanes.varies(vars, var)) else { return own };
        let is_together = lanes.is_consecutive(vars, index) && !(is_scratch && lanes.is_across);
        match op {
            _ if is_access && vars.ty(array) == Ty::Complexes => own * self.width,
            _ if is_access && lanes.varies(vars, index) && !is_together => own + GATHER * self.width,
            _ if op.has_form_for_lanes() => own * WIDE,
            _ => own * self.width,
        }
    }

    fn each(&mut self, each: &For, lanes: Option<&Variation>) -> f64 {
        let (program, vars) = (&self.plan.program, &self.plan.program.vars);
        let passes = self.sizes.typical(each.length).unwrap_or(USUAL_PASSES).min(vars.fact(each.length).high).max(0.0);
        self.ragged_loops += usize::from(lanes.is_some_and(|lanes| lanes.is_across && lanes.varies(vars, each.length)));
        if lanes.is_some() || !self.shares_loops || !self.plan.fits_lanes(each) {
            return passes * self.pass(each, lanes);
        }
        let draws = self.plan.sharing(each).is_some_and(|sharing| sharing.draws > 0);
        let set_up = self.width * (JOIN * each.folds.len() as f64 + if draws { LEAP } else { 0.0 });
        let pass = DIVISION + self.pass(each, Some(&Variation::across_passes(program, each, !draws)));
        set_up + (passes / self.width).ceil() * pass
    }

    fn pass(&mut self, each: &For, lanes: Option<&Variation>) -> f64 {
        let vars = &self.plan.program.vars;
        let weight = |op: FoldOp| match op {
            FoldOp::ExactSum => 7.0,
            FoldOp::Product if lanes.is_some() => 10.0 * self.width,
            FoldOp::Product => 10.0,
            _ => 2.0,
        };
        let is_scattered = |count: Var| lanes.is_some_and(|lanes| lanes.varies(vars, count));
        let scattered = each.outputs.iter().filter(|output| output.filter.is_some_and(|it| is_scattered(it.count)));
        let ending = each.folds.iter().map(|fold| weight(fold.op)).sum::<f64>()
            + (1.0 + self.miss) * each.outputs.len() as f64
            + GATHER * self.width * scattered.count() as f64;
        1.0 + ending + self.block(&each.body, lanes)
    }
}
