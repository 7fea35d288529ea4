//! A rough count of the instructions that an element runs, given the sizes of a call.

use rustc_hash::FxHashMap;

use super::{Schedule, Workload, can_spread};
use crate::ir::{Def, For, Op, Stmt, Var, VarSet};
use crate::plan::Plan;

const USUAL_PASSES: f64 = 32.0;
const FEW_PASSES: f64 = 3.0;
const CALL: f64 = 150.0;
const DRAW: f64 = 30.0;
/// What a load costs extra when neighbouring work-items read far apart.
const SCATTERED_LOAD: f64 = 24.0;
/// Combining a team's values, for each halving.
const REDUCTION_STEP: f64 = 16.0;
/// Another launch, as the instructions that one work-item runs in that time on a GPU and on a CPU.
const LAUNCH: [f64; 2] = [3e3, 2e5];
/// Below this many instructions for each busy work-item, building another kernel would never be repaid.
const LONG: [f64; 2] = [1e5, 1e7];

/// A loop that a team can share out.
struct Spreadable {
    /// How often it is entered, how many passes it makes, and the cost of one.
    entries: f64,
    passes: f64,
    pass: f64,
    folds: f64,
    is_top_level: bool,
    /// The loads in a pass that are scattered if neighbours run different elements, and if they run different passes.
    scattered: [f64; 2],
}

pub struct Estimate<'e> {
    plan: &'e Plan,
    work: &'e Workload<'e>,
    /// The passes of a loop whose length cannot be told.
    guess: f64,
    /// The cost outside the loops that can be spread.
    serial: f64,
    loops: Vec<Spreadable>,
    of_element: VarSet,
    sizes: FxHashMap<Var, Option<f64>>,
    /// In top-level loops of one length for all elements: the cost, and the loads that are the same for all.
    uniform: f64,
    shared_loads: f64,
}

impl<'e> Estimate<'e> {
    pub fn of(plan: &'e Plan, work: &'e Workload<'e>) -> Estimate<'e> {
        Estimate::guessing(USUAL_PASSES, plan, work)
    }

    /// For where it costs less to guess too low than too high.
    pub fn lowest(plan: &'e Plan, work: &'e Workload<'e>) -> Estimate<'e> {
        Estimate::guessing(FEW_PASSES, plan, work)
    }

    fn guessing(guess: f64, plan: &'e Plan, work: &'e Workload<'e>) -> Estimate<'e> {
        let (loops, of_element, sizes) = Default::default();
        let mut estimate =
            Estimate { plan, work, guess, serial: 0.0, loops, of_element, sizes, uniform: 0.0, shared_loads: 0.0 };
        estimate.serial = estimate.block(&plan.program.main.block, Some(1.0), true);
        estimate
    }

    pub fn can_spread(&self) -> bool {
        !self.loops.is_empty()
    }

    pub fn total(&self) -> f64 {
        self.serial + self.loops.iter().map(|each| each.entries * each.passes * each.pass).sum::<f64>()
    }

    pub fn is_long(&self) -> bool {
        self.time(Schedule::Item, 1) > LONG[usize::from(self.work.machine.cpu)]
    }

    /// On a GPU the gain is in loading shared data once; on a CPU, in giving the core independent work.
    pub fn gains_from_lockstep(&self, count: usize) -> bool {
        let machine = self.work.machine;
        let has_enough = self.work.elements >= 2 * count * machine.width();
        has_enough
            && self.is_long()
            && self.uniform > 0.6 * self.total()
            && (machine.cpu || 8.0 * self.shared_loads > self.uniform)
    }

    pub fn time(&self, schedule: Schedule, parts: usize) -> f64 {
        let machine = self.work.machine;
        let (size, by_pass) = if let Schedule::Team { size, .. } = schedule { (size, 1) } else { (1, 0) };
        let mut time = self.serial;
        let mut launches = 1.0;
        for each in &self.loops {
            let sharers = size * if each.is_top_level { parts } else { 1 };
            let pass = each.pass + if machine.cpu { 0.0 } else { SCATTERED_LOAD * each.scattered[by_pass] };
            let combining = REDUCTION_STEP * (size as f64).log2() * each.folds.max(0.5);
            time += each.entries * ((each.passes / sharers as f64).ceil() * pass + combining);
            if parts > 1 && each.is_top_level {
                time += self.serial;
                launches += 1.0;
            }
        }
        let waves = (self.work.elements * size * parts) as f64 / machine.width() as f64;
        waves.max(1.0) * time + launches * LAUNCH[usize::from(machine.cpu)]
    }

    /// The cost of running the block once. Unless it is inside a spread loop, `entries` is how often that happens,
    /// and the loops that can be spread are listed apart.
    fn block<'b>(
        &mut self,
        block: impl IntoIterator<Item = &'b Stmt>,
        entries: Option<f64>,
        is_top_level: bool,
    ) -> f64 {
        let vars = &self.plan.program.vars;
        let mut cost = 0.0;
        for stmt in block {
            let varies =
                |var: &Var| self.of_element.contains(var) || matches!(vars.def(*var), Def::Element | Def::Product);
            if stmt.blocks().next().is_some() || matches!(stmt, Stmt::Draw(_)) || stmt.operands(vars).iter().any(varies)
            {
                self.of_element.extend(stmt.results());
            }
            let often = |times: f64| entries.map(|entries| entries * times);
            cost += match stmt {
                Stmt::Let(var) => {
                    if let Def::Op(op, _) = vars.def(*var) {
                        op.cost() as f64
                    } else {
                        4.0
                    }
                }
                Stmt::If { then, otherwise, .. } => {
                    0.5 * (self.block(then, often(0.5), false) + self.block(otherwise, often(0.5), false))
                }
                Stmt::Region { body, .. } => self.block(body, entries, false),
                Stmt::Loop { body, .. } | Stmt::Recursive { body, .. } => {
                    let passes = self.guess;
                    passes * self.block(body, often(passes), false)
                }
                Stmt::For(each) => self.each(each, entries, is_top_level),
                Stmt::Call { .. } => CALL,
                Stmt::Draw(_) => DRAW,
                _ => 1.0,
            };
        }
        cost
    }

    fn each(&mut self, each: &For, entries: Option<f64>, is_top_level: bool) -> f64 {
        let (program, vars) = (&self.plan.program, &self.plan.program.vars);
        let passes = self.size(each.length).unwrap_or(self.guess.min(vars.fact(each.length).high)).max(0.0);
        self.of_element.extend(each.carried.iter().map(|carried| carried.param));
        let spread = entries.filter(|_| can_spread(program, &self.plan.memory, each));
        let inner = entries.filter(|_| spread.is_none()).map(|entries| entries * passes);
        let is_screened =
            |stmt: &&Stmt| each.folds.iter().any(|fold| fold.so_far.is_some() && stmt.results().contains(&fold.value));
        let usual = || each.body.iter().filter(|stmt| !is_screened(stmt));
        let pass = self.block(usual(), inner, false) + 2.0 * (1 + each.folds.len() + each.outputs.len()) as f64;
        let loads = each.body.iter().filter_map(|stmt| match stmt {
            Stmt::Let(var) => vars
                .made_by(*var, Op::Load)
                .or(vars.made_by(*var, Op::LoadIf))
                .map(|[array, index, _]| (*var, array, index)),
            _ => None,
        });
        let mut scattered = [each.outputs.len() as f64, 0.0];
        for (load, array, index) in loads {
            let (row, column) =
                vars.made_by(index, Op::Offset).map_or((index, None), |[row, column, _]| (row, Some(column)));
            let by_element =
                column.is_some_and(|column| self.of_element.contains(&column)) || *vars.def(array) == Def::Product;
            scattered[0] += f64::from(u8::from(by_element && !vars.is_constant(row)));
            scattered[1] += f64::from(u8::from(
                column.is_some() && !by_element && !column.is_some_and(|column| vars.is_global(column)),
            ));
            self.shared_loads += if is_top_level && !self.of_element.contains(&load) { passes } else { 0.0 };
        }
        let is_simple = usual().all(|stmt| matches!(stmt, Stmt::Let(_) | Stmt::Check { .. }));
        self.uniform += if is_top_level && is_simple && vars.is_global(each.length) { passes * pass } else { 0.0 };
        let Some(entries) = spread else { return passes * pass };
        self.loops.push(Spreadable { entries, passes, pass, folds: each.folds.len() as f64, is_top_level, scattered });
        0.0
    }

    /// A typical value of a size.
    pub fn size(&mut self, var: Var) -> Option<f64> {
        if let Some(&known) = self.sizes.get(&var) {
            return known;
        }
        let vars = &self.plan.program.vars;
        let size = match *vars.def(var) {
            Def::Int(value) => Some(f64::from(value)),
            Def::Real(bits) => Some(f64::from_bits(bits)),
            Def::Element => Some(self.work.elements as f64 / 2.0),
            Def::Input(_) => {
                self.plan.input_vars.iter().position(|&input| input == var).and_then(|at| *self.work.inputs.get(at)?)
            }
            Def::Op(Op::Select, [_, yes, no]) => {
                // A side that cannot be told may well be the usual one, and far smaller.
                let sides = [yes, no].map(|side| self.size(side));
                sides
                    .into_iter()
                    .flatten()
                    .reduce(f64::max)
                    .filter(|_| self.guess == USUAL_PASSES || !sides.contains(&None))
            }
            Def::Op(Op::ToInt | Op::ToReal, [inner, ..]) => self.size(inner),
            Def::Op(Op::Math(math), [inner, ..]) => self.size(inner).and_then(|inner| math.apply(inner)),
            Def::Op(op @ (Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::Min | Op::Max), [a, b, _]) => {
                self.size(a).zip(self.size(b)).map(|(a, b)| match op {
                    Op::Add => a + b,
                    Op::Subtract => a - b,
                    Op::Multiply => a * b,
                    Op::Divide => a / b,
                    Op::Min => a.min(b),
                    _ => a.max(b),
                })
            }
            _ => vars
                .fact(var)
                .limit
                .filter(|(limit, _)| *limit < var)
                .and_then(|(limit, _)| self.size(limit))
                .map(|most| most / 2.0),
        };
        let size = size.filter(|size| size.is_finite());
        self.sizes.insert(var, size);
        size
    }
}
