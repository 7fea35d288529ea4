//! Chooses how elements are spread over a device, from the sizes of the call and an estimate of each way's time.

mod cost;
mod lockstep;
mod prepare;
mod product;
mod sizes;

use std::fmt;

use self::cost::Estimate;
use crate::inputs::InputValue;
use crate::plan::{Needs, Plan, Prepared};
use crate::site::Crew;
use crate::target::Schedule;

const LOCKSTEP: usize = 4;
const TEAM_SIZES: [usize; 4] = [32, 64, 128, 256];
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
    pub largest_team: usize,
    /// The doubles in a vector that the driver would leave unused, or one.
    pub lanes: usize,
    /// The bytes of local memory that a team can have for its scratch.
    pub local_room: usize,
}

/// A schedule that the user asked for. It is used wherever it applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Forced {
    Item,
    Lockstep,
    /// Of this size, or else of the best.
    Team(Option<usize>),
    Groups,
    /// Elements in this many lanes, or else in the device's.
    Lanes(Option<usize>),
    LoopLanes,
    Tiled,
    Prepared,
}

impl Forced {
    pub const ALL: [(&str, Forced); 13] = [
        ("item", Forced::Item),
        ("lockstep", Forced::Lockstep),
        ("team", Forced::Team(None)),
        ("team32", Forced::Team(Some(32))),
        ("team64", Forced::Team(Some(64))),
        ("team128", Forced::Team(Some(128))),
        ("team256", Forced::Team(Some(256))),
        ("groups", Forced::Groups),
        ("lanes", Forced::Lanes(None)),
        ("lanes4", Forced::Lanes(Some(4))),
        ("loop-lanes", Forced::LoopLanes),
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
    /// The bytes of scratch that an element takes even if its sizes cannot be told.
    pub least_scratch: usize,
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
    pub lanes: usize,
    /// The groups for each element.
    pub parts: usize,
    /// The integers and the reals that an element's scratch is expected to hold.
    pub scratch_cells: [usize; 2],
    time: f64,
}

impl Plan {
    /// The plainest way, which always applies.
    pub fn plainly(&self) -> Choice<'_> {
        Choice { plan: self, schedule: Schedule::Item, lanes: 1, parts: 1, scratch_cells: [0; 2], time: 0.0 }
    }

    pub fn choose(&self, work: &Workload) -> Choice<'_> {
        let tiled = self.rewritings.tiled.get_or_init(|| product::tiled(self).map(Box::new)).as_deref();
        let pays = |tiled: &&Plan| tiled.product.as_ref().is_some_and(|product| product.is_large(tiled, work));
        match tiled.filter(|tiled| work.forced == Some(Forced::Tiled) || (work.forced.is_none() && pays(tiled))) {
            Some(tiled) => tiled.choose_schedule(work),
            None => self.choose_schedule(work),
        }
    }

    fn choose_schedule<'p>(&'p self, work: &Workload) -> Choice<'p> {
        let estimate = Estimate::of(self, work);
        let item =
            Choice { time: estimate.time(Schedule::Item, 1), scratch_cells: estimate.scratch_cells, ..self.plainly() };
        let team = |size: usize, parts: usize| {
            let size = size.min(1 << work.machine.largest_team.ilog2());
            let local =
                size > 1 && !self.needs.twister && (1..=work.machine.local_room).contains(&estimate.scratch_bytes());
            let schedule = Schedule::Team { size, split: parts > 1, local };
            Choice { schedule, parts, time: estimate.time(schedule, parts), ..item }
        };
        let best_team = || TEAM_SIZES.map(|size| team(size, 1)).into_iter().min_by(|a, b| a.time.total_cmp(&b.time));
        let in_lockstep = || {
            let make = || lockstep::in_lockstep(self, LOCKSTEP).map(Box::new);
            let plan = self.rewritings.lockstep.get_or_init(make).as_deref().filter(|_| work.consecutive);
            plan.map(|plan| Choice { plan, ..item })
        };
        let can_have_lanes = work.machine.cpu && !self.program.vars.are_single();
        let tested_lanes = work.machine.lanes.max(4);
        let across = |lanes: usize| {
            let applies = can_have_lanes && work.consecutive && self.can_run_in_lanes();
            let scratch_cells = item.scratch_cells.map(|cells| cells + 1);
            applies.then_some(Choice { schedule: Schedule::Lanes, lanes, scratch_cells, ..item })
        };
        let with_lanes = |choice: Choice<'p>, lanes: usize| Choice { lanes: if can_have_lanes { lanes } else { 1 }, ..choice };
        match work.forced {
            Some(Forced::Team(size)) if estimate.can_spread() => {
                return size.map(|size| team(size, 1)).or_else(best_team).unwrap_or(item);
            }
            Some(Forced::Groups) if estimate.can_spread() => return with_lanes(team(TEAM_SIZES[0], 3), work.machine.lanes),
            Some(Forced::Lanes(width)) => return across(width.unwrap_or(tested_lanes)).unwrap_or(item),
            Some(Forced::LoopLanes) => return with_lanes(item, tested_lanes),
            Some(Forced::Lockstep) => return in_lockstep().unwrap_or(item),
            Some(_) => return item,
            None => {}
        }
        let filling = |size: usize| (4 * work.machine.width()).div_ceil(work.elements * size).min(MOST_PARTS);
        let teams = match work.machine.cpu {
            true => vec![team(1, filling(1))],
            false => best_team().into_iter().chain([team(TEAM_SIZES[3], filling(TEAM_SIZES[3]))]).collect(),
        };
        let better = |best: Choice<'_>, other: &Choice<'_>| other.time < WORTH_A_CHANGE * best.time;
        // A plan for teams competes with the plain one, not with itself.
        let mut best = if self.program.crew == Crew::Team { Choice { time: 2.0 * item.time, ..item } } else { item };
        // A team's kernel takes longer to build, which brief work would not repay.
        for other in teams.into_iter().filter(|_| estimate.can_spread() && (work.machine.cpu || estimate.is_long())) {
            best = if better(best, &other) { other } else { best };
        }
        let shares = best.schedule == Schedule::Item && estimate.gains_from_lockstep(LOCKSTEP);
        shares.then(in_lockstep).flatten().unwrap_or(best)
    }

    fn can_run_in_lanes(&self) -> bool {
        !self.memory.recurses && !self.needs.twister && self.product.is_none()
    }

    /// Whether the work seems to take less time than one core of a CPU needs for this many instructions.
    pub fn is_briefer_than(&self, instructions: f64, work: &Workload) -> bool {
        let (each, machine) = (Estimate::lowest(self, work).total(), work.machine);
        // One work-item of a GPU is far slower than a core, and all of them together count as a few.
        let (alone, cores) =
            if machine.cpu { (each, machine.compute_units) } else { (GPU_ITEM_SLOWNESS * each, GPU_AS_CORES) };
        alone.max(each * work.elements as f64 / cores as f64) < instructions
    }

    /// The crew in which to compile the call too. That takes time, so the work must be long.
    pub fn promising_crew(&self, work: &Workload) -> Option<Crew> {
        match work.forced {
            Some(Forced::Lanes(_)) if work.machine.cpu => return Some(Crew::Lanes),
            Some(Forced::LoopLanes) if work.machine.cpu => return Some(Crew::Team),
            _ => {}
        }
        let has_ordered_work = self.needs != Needs::default() || work.elements < work.machine.width();
        let by_choice = || has_ordered_work && Estimate::of(self, work).is_long();
        (!work.machine.cpu && work.forced.map_or_else(by_choice, |forced| matches!(forced, Forced::Team(_)))).then_some(Crew::Team)
    }

    /// The estimated time of the best way, in no unit.
    pub fn time(&self, work: &Workload) -> f64 {
        self.worth_preparing(work).map_or_else(|| self.choose(work).time, |prepared| prepared.time(self, work))
    }

    /// Whether this plan, which is for teams, should run in place of one that takes `time`.
    pub fn beats(&self, time: f64, work: &Workload) -> bool {
        let main = self.worth_preparing(work).map_or(self, |prepared| &prepared.main);
        let choice = main.choose(work);
        (choice.schedule != Schedule::Item || choice.lanes > 1)
            && (work.forced.is_some() || self.time(work) < WORTH_A_CHANGE * time)
    }

    /// The plan in two steps, if it pays to compute once what no element changes.
    pub fn worth_preparing(&self, work: &Workload) -> Option<&Prepared> {
        let plain = Estimate::of(self, work);
        if !work.forced.map_or(plain.is_long(), |forced| forced == Forced::Prepared) {
            return None;
        }
        let prepared = self.rewritings.prepared.get_or_init(|| prepare::prepared(self).map(Box::new)).as_deref()?;
        let pays = prepared.time(self, work) < WORTH_A_CHANGE * self.choose(work).time;
        (pays || work.forced.is_some()).then_some(prepared)
    }
}

impl Choice<'_> {
    pub fn without_lanes(self) -> Self {
        let schedule = if self.schedule == Schedule::Lanes { Schedule::Item } else { self.schedule };
        Choice { schedule, lanes: 1, ..self }
    }
}

impl Prepared {
    /// The sizes of what is prepared are not known yet, so the scratch is taken to be that of the `whole`.
    fn time(&self, whole: &Plan, work: &Workload) -> f64 {
        let least_scratch = Estimate::of(whole, work).scratch_bytes();
        self.setup.choose(&Workload { elements: 1, ..*work }).time
            + self.main.choose(&Workload { least_scratch, ..*work }).time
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
            (Schedule::Lanes, _) => return write!(f, "{} elements per work-item, in lanes", self.lanes),
            (Schedule::Item, 1) => write!(f, "one work-item per element"),
            (Schedule::Item, count) => write!(f, "{count} elements per work-item"),
            (Schedule::Team { size, split: false, .. }, _) => write!(f, "a team of {size} per element"),
            (Schedule::Team { size, .. }, _) => write!(f, "{} groups of {size} per element", self.parts),
        }?;
        if self.lanes > 1 { write!(f, ", with loops in {} lanes", self.lanes) } else { Ok(()) }
    }
}
