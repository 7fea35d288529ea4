//! A rough count of the instructions that an element runs, given the sizes of a call.

use super::sizes::Sizes;
use super::{Schedule, Workload};
use crate::ir::{Def, FoldOp, For, Op, Stmt, Var, VarSet};
use crate::plan::Plan;

pub const USUAL_PASSES: f64 = 32.0;
const FEW_PASSES: f64 = 3.0;
pub const CALL: f64 = 150.0;
pub const DRAW: f64 = 30.0;
/// Finding a member's place in the stream, and the stream's after the loop.
const LEAPS: f64 = 300.0;
/// What a load costs extra when neighbouring work-items read far apart.
const SCATTERED_LOAD: f64 = 24.0;
/// What a GPU's access to scratch costs extra if that is in its cache, and if it is not.
const CACHED_ACCESS: f64 = 4.0;
const UNCACHED_ACCESS: f64 = 40.0;
/// What a miss costs besides if neighbours are at different places, so that each moves a whole line.
const ASTRAY_ACCESS: f64 = 400.0;
/// The share of those that a team misses, since its members often read the same cells.
const TEAM_MISSES: f64 = 0.4;
/// A smaller team than this waits for uncached scratch, and was measured to take about so much longer.
const STREAMING_TEAM: f64 = 128.0;
const STARVED: f64 = 1.7;
const WARP: f64 = 32.0;
/// For each compute unit of a GPU: the bytes of cache, those of local memory, and the most teams at once.
const CACHE_BYTES: f64 = 4e5;
const LOCAL_BYTES: f64 = 2e5;
const MOST_TEAMS: f64 = 32.0;
/// Starting and ending a shared loop, and combining one of a team's values, for each halving.
const SHARED_LOOP: f64 = 20.0;
const REDUCTION_STEP: f64 = 8.0;
/// Another launch, as the instructions that one work-item runs in that time on a GPU and on a CPU.
const LAUNCH: [f64; 2] = [3e3, 2e5];
/// Below this many instructions for each busy work-item, building another kernel would never be repaid.
const LONG: [f64; 2] = [1e5, 1e7];

/// Instructions, the accesses to scratch among them, and those at places that differ from element to element.
#[derive(Clone, Copy, Default)]
struct Cost {
    instructions: f64,
    accesses: f64,
    astray: f64,
}

impl Cost {
    fn of(instructions: f64) -> Cost {
        Cost { instructions, ..Cost::default() }
    }

    fn plus(self, other: Cost) -> Cost {
        Cost {
            instructions: self.instructions + other.instructions,
            accesses: self.accesses + other.accesses,
            astray: self.astray + other.astray,
        }
    }

    fn times(self, factor: f64) -> Cost {
        Cost {
            instructions: self.instructions * factor,
            accesses: self.accesses * factor,
            astray: self.astray * factor,
        }
    }

    fn at(self, [access, astray]: [f64; 2]) -> f64 {
        self.instructions + access * self.accesses + astray * self.astray
    }
}

/// A loop that a team can share out.
struct Spreadable {
    /// How often it is entered, how many passes it makes, and the cost of one.
    entries: f64,
    passes: f64,
    pass: Cost,
    /// The values that a team combines, and what else it costs one to share the loop.
    combined: f64,
    set_up: f64,
    can_split: bool,
    /// The loads in a pass that are scattered if neighbours run different elements, and if they run different passes.
    scattered: [f64; 2],
}

pub struct Estimate<'e> {
    plan: &'e Plan,
    work: &'e Workload<'e>,
    sizes: Sizes<'e>,
    /// The passes of a loop whose length cannot be told.
    guess: f64,
    /// The cost outside the loops that can be spread.
    serial: Cost,
    loops: Vec<Spreadable>,
    of_element: VarSet,
    /// In top-level loops of one length for all elements: the cost, and the loads that are the same for all.
    uniform: f64,
    shared_loads: f64,
    /// The integers and the reals in an element's scratch.
    pub scratch_cells: [usize; 2],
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
        let (serial, loops, of_element, uniform, shared_loads) = Default::default();
        let mut sizes = Sizes::new(plan, work);
        sizes.is_hopeful = guess == FEW_PASSES;
        let scratch_cells = sizes.scratch_cells();
        let mut estimate =
            Estimate { plan, work, sizes, guess, serial, loops, of_element, uniform, shared_loads, scratch_cells };
        estimate.serial = estimate.block(&plan.program.main.block, Some(1.0), true);
        estimate
    }

    pub fn can_spread(&self) -> bool {
        !self.loops.is_empty()
    }

    pub fn total(&self) -> f64 {
        let spread = self.loops.iter().map(|each| each.entries * each.passes * each.pass.instructions);
        self.serial.instructions + spread.sum::<f64>()
    }

    pub fn scratch_bytes(&self) -> usize {
        (4 * self.scratch_cells[0] + 8 * self.scratch_cells[1]).max(self.work.least_scratch)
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
        let (machine, bytes) = (self.work.machine, self.scratch_bytes() as f64);
        let (size, is_team, is_local) = match schedule {
            Schedule::Team { size, local, .. } => (size as f64, true, local),
            Schedule::Item | Schedule::Lanes => (1.0, false, false),
        };
        let per_unit = (machine.width() / machine.compute_units) as f64;
        let width =
            if is_local { per_unit.min(size * (LOCAL_BYTES / bytes).floor().min(MOST_TEAMS)) } else { per_unit };
        let owners = ((self.work.elements * parts) as f64 / machine.compute_units as f64).min(width / size);
        let misses = (1.0 - CACHE_BYTES / (owners * bytes)).max(0.0) * if is_team { TEAM_MISSES } else { 1.0 };
        let access = if machine.cpu || is_local { 0.0 } else { CACHED_ACCESS + misses * UNCACHED_ACCESS };
        let access = [access, if is_team { 0.0 } else { misses * ASTRAY_ACCESS }];
        let waves = (self.work.elements * parts) as f64 * size / (width * machine.compute_units as f64);
        // A team's members all read the same cell.
        let serial = self.serial.at(if is_team { [CACHED_ACCESS, 0.0] } else { access });
        let (mut time, mut launches) = (serial, 1.0);
        for each in &self.loops {
            let sharers = size * if each.can_split { parts as f64 } else { 1.0 };
            let scattering = if machine.cpu { 0.0 } else { SCATTERED_LOAD * each.scattered[usize::from(is_team)] };
            let sharing = if size > 1.0 { each.set_up + REDUCTION_STEP * size.log2() * each.combined } else { 0.0 };
            let mut rounds = (each.passes / sharers).ceil();
            if is_team && !is_local && waves > 2.0 {
                // Idle warps leave their turns to other teams.
                rounds = (0.5 * rounds).max((each.passes / WARP).ceil() * WARP / sharers);
            }
            time += each.entries * (rounds * (each.pass.at(access) + scattering) + sharing);
            if parts > 1 && each.can_split {
                time += serial;
                launches += 1.0;
            }
        }
        let is_starved = is_team && !machine.cpu && !is_local && misses > 0.0 && size < STREAMING_TEAM;
        time *= if is_starved { STARVED } else { 1.0 };
        waves.max(1.0) * time + launches * LAUNCH[usize::from(machine.cpu)]
    }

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
        !self.work.machine.cpu && self.plan.variation().varies(&self.plan.program.vars, var)
    }

    fn each(&mut self, each: &For, entries: Option<f64>, is_top_level: bool) -> Cost {
        let (plan, vars) = (self.plan, &self.plan.program.vars);
        let passes = self.sizes.typical(each.length).unwrap_or(self.guess).min(vars.fact(each.length).high).max(0.0);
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
            self.shared_loads += if is_top_level && !self.of_element.contains(&load) { passes } else { 0.0 };
        }
        let is_simple = usual().all(|stmt| matches!(stmt, Stmt::Let(_) | Stmt::Check { .. }));
        self.uniform +=
            if is_top_level && is_simple && vars.is_global(each.length) { passes * pass.instructions } else { 0.0 };
        let Some((entries, sharing)) = spread else { return pass.times(passes) };
        let combined = folds + if sharing.counted.is_some() { 3.0 } else { 0.0 };
        let (set_up, can_split) =
            (SHARED_LOOP + if sharing.draws > 0 { LEAPS } else { 0.0 }, is_top_level && sharing.can_split);
        self.loops.push(Spreadable { entries, passes, pass, combined, set_up, can_split, scattered });
        Cost::default()
    }
}
