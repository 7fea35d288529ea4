//! Chooses how elements are spread over a device, from the sizes of the call and an estimate of each way's time.

mod cost;
mod lockstep;
mod prepare;
mod product;

use std::fmt;

use self::cost::Estimate;
use crate::inputs::InputValue;
use crate::ir::{For, Op, Program, Stmt, walk};
use crate::memory::MemoryPlan;
use crate::plan::{Plan, Prepared};
use crate::target::Schedule;

const LOCKSTEP: usize = 4;
const SMALL_TEAM: usize = 32;
const LARGE_TEAM: usize = 256;
const MOST_PARTS: usize = 1024;
const GPU_ITEM_SLOWNESS: f64 = 20.0;
const GPU_AS_CORES: usize = 8;
/// Estimates are rough, so a less plain way must promise to take no more than this share of the time.
const WORTH_A_CHANGE: f64 = 0.7;

/// What the choice needs to know about a device.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub cpu: bool,
    pub compute_units: usize,
    pub largest_group: usize,
}

/// A schedule that the user asked for. It is used wherever it applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Forced {
    Item,
    Lockstep,
    Team,
    Groups,
    Tiled,
    Prepared,
}

impl Forced {
    pub const ALL: [(&str, Forced); 6] = [
        ("item", Forced::Item),
        ("lockstep", Forced::Lockstep),
        ("team", Forced::Team),
        ("groups", Forced::Groups),
        ("tiled", Forced::Tiled),
        ("prepared", Forced::Prepared),
    ];
}

/// The sizes of one call on one device.
#[derive(Clone, Copy)]
pub struct Workload<'w> {
    /// The scalars among the plan's inputs, in their order.
    pub inputs: &'w [Option<f64>],
    pub elements: usize,
    /// Whether the elements are consecutive.
    pub consecutive: bool,
    pub machine: Machine,
    pub forced: Option<Forced>,
}

impl InputValue<'_> {
    pub fn as_scalar(&self) -> Option<f64> {
        match *self {
            InputValue::Int(value) => Some(f64::from(value)),
            InputValue::Real(value) => Some(value),
            _ => None,
        }
    }
}

/// A way to run a plan: the plan or a rewriting of it, with the same inputs and results.
#[derive(Clone, Copy)]
pub struct Choice<'p> {
    pub plan: &'p Plan,
    pub schedule: Schedule,
    /// The groups for each element.
    pub parts: usize,
    time: f64,
}

impl Plan {
    /// The plainest way, which always applies.
    pub fn plainly(&self) -> Choice<'_> {
        Choice { plan: self, schedule: Schedule::Item, parts: 1, time: 0.0 }
    }

    pub fn choose(&self, work: &Workload) -> Choice<'_> {
        let tiled = self.rewritings.tiled.get_or_init(|| product::tiled(self).map(Box::new)).as_deref();
        let pays = |tiled: &&Plan| tiled.product.as_ref().is_some_and(|product| product.is_large(tiled, work));
        match tiled.filter(|tiled| work.forced == Some(Forced::Tiled) || (work.forced.is_none() && pays(tiled))) {
            Some(tiled) => tiled.choose_schedule(work),
            None => self.choose_schedule(work),
        }
    }

    fn choose_schedule(&self, work: &Workload) -> Choice<'_> {
        let estimate = Estimate::of(self, work);
        let item = Choice { time: estimate.time(Schedule::Item, 1), ..self.plainly() };
        let team = |size: usize, parts: usize| {
            // A CPU gains nothing from barriers, and PoCL crashes on some kernels that have them.
            let size = if work.machine.cpu { 1 } else { size.min(work.machine.largest_group) };
            let schedule = Schedule::Team { size, split: parts > 1 };
            Choice { plan: self, schedule, parts, time: estimate.time(schedule, parts) }
        };
        let in_lockstep = || {
            let make = || lockstep::in_lockstep(self, LOCKSTEP).map(Box::new);
            let plan = self.rewritings.lockstep.get_or_init(make).as_deref().filter(|_| work.consecutive);
            plan.map(|plan| Choice { plan, ..item })
        };
        match work.forced {
            Some(Forced::Team) if estimate.can_spread() => return team(SMALL_TEAM, 1),
            Some(Forced::Groups) if estimate.can_spread() => return team(SMALL_TEAM, 3),
            Some(Forced::Lockstep) => return in_lockstep().unwrap_or(item),
            Some(_) => return item,
            None => {}
        }
        let filling = |size: usize| (4 * work.machine.width()).div_ceil(work.elements * size).min(MOST_PARTS);
        let teams = match work.machine.cpu {
            true => vec![team(1, filling(1))],
            false => vec![team(SMALL_TEAM, 1), team(LARGE_TEAM, 1), team(LARGE_TEAM, filling(LARGE_TEAM))],
        };
        let better = |best: Choice<'_>, other: &Choice<'_>| other.time < WORTH_A_CHANGE * best.time;
        let mut best = item;
        for other in teams.into_iter().filter(|_| estimate.can_spread()) {
            best = if better(best, &other) { other } else { best };
        }
        let shares = best.schedule == Schedule::Item && estimate.gains_from_lockstep(LOCKSTEP);
        shares.then(in_lockstep).flatten().unwrap_or(best)
    }

    /// Whether the work seems to take less time than one core of a CPU needs for this many instructions.
    pub fn is_briefer_than(&self, instructions: f64, work: &Workload) -> bool {
        let (each, machine) = (Estimate::lowest(self, work).total(), work.machine);
        // One work-item of a GPU is far slower than a core, and all of them together count as a few.
        let (alone, cores) =
            if machine.cpu { (each, machine.compute_units) } else { (GPU_ITEM_SLOWNESS * each, GPU_AS_CORES) };
        alone.max(each * work.elements as f64 / cores as f64) < instructions
    }

    /// The plan in two steps, if it pays to compute once what no element changes.
    pub fn worth_preparing(&self, work: &Workload) -> Option<&Prepared> {
        let plain = Estimate::of(self, work);
        if !work.forced.map_or(plain.is_long(), |forced| forced == Forced::Prepared) {
            return None;
        }
        let prepared = self.rewritings.prepared.get_or_init(|| prepare::prepared(self).map(Box::new)).as_deref()?;
        let once = prepared.setup.choose(&Workload { elements: 1, ..*work }).time;
        let pays = once + prepared.main.choose(work).time < WORTH_A_CHANGE * self.choose(work).time;
        (pays || work.forced.is_some()).then_some(prepared)
    }
}

impl Machine {
    /// How many work-items it takes to keep the device busy.
    fn width(self) -> usize {
        self.compute_units * if self.cpu { 1 } else { 768 }
    }
}

impl fmt::Display for Choice<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.plan.product.is_some() {
            write!(f, "a tiled product, then ")?;
        }
        match (self.schedule, self.plan.elements_per_item) {
            (Schedule::Item, 1) => write!(f, "one work-item per element"),
            (Schedule::Item, count) => write!(f, "{count} elements per work-item"),
            (Schedule::Team { size, split: false }, _) => write!(f, "a team of {size} per element"),
            (Schedule::Team { size, .. }, _) => write!(f, "{} groups of {size} per element", self.parts),
        }
    }
}

/// Whether a team can share out the loop's passes: they are independent, and write nothing but the result.
pub fn can_spread(program: &Program, memory: &MemoryPlan, each: &For) -> bool {
    let effects = program.effects(&each.body);
    let mut uses_scratch = each.outputs.iter().any(|output| Some(output.array) != memory.direct);
    walk(&each.body, &mut |stmt| {
        uses_scratch |= stmt.results().iter().chain(&stmt.params()).any(|var| memory.slot_of.contains_key(var));
    });
    each.carried.is_empty() && !effects.draws && !effects.leaves && !uses_scratch && !memory.recurses
}

/// Whether the statement does more than a fixed amount of cheap work.
fn is_heavy(program: &Program, stmt: &Stmt) -> bool {
    let mut heavy = false;
    walk(std::slice::from_ref(stmt), &mut |inner| {
        heavy |= match inner {
            Stmt::Let(var) => program.vars.made_by(*var, Op::Resize).is_some(),
            _ => matches!(inner, Stmt::For(_) | Stmt::Loop { .. } | Stmt::Recursive { .. } | Stmt::Call { .. }),
        };
    });
    heavy
}
