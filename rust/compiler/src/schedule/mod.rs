//! Chooses how elements are spread over a device, from the sizes of the call and an estimate of each way's time.

mod cost;
mod counting;
mod hot_line;
mod lanes;
mod lockstep;
mod prepare;
mod product;
mod sizes;
mod ways;

use std::fmt;

use self::cost::Estimate;
pub use self::hot_line::HotLine;
use self::ways::Ways;
use crate::inputs::InputValue;
use crate::plan::{Plan, Prepared};
use crate::site::Crew;
use crate::target::{Schedule, Space};

const GPU_ITEM_SLOWNESS: f64 = 20.0;
const GPU_AS_CORES: usize = 8;
/// Estimates are rough, so a less plain way must promise to take no more than this share of the time.
const WORTH_A_CHANGE: f64 = 0.7;
/// The least share of an element's instructions that is worth a kernel of its own.
const LEAST_PREPARED: f64 = 0.1;
/// Any form of a kernel of fewer statements builds quickly.
const LARGE_KERNEL: usize = 300;
/// The instructions, for each statement of a kernel, that a GPU runs in at most a hundredth of its build's time.
const BRIEF_FOR_ONE: f64 = 2500.0;
const BRIEF_FOR_ALL: f64 = 8e4;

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
    /// The bytes of it that the groups on one compute unit share.
    pub local_per_unit: usize,
}

/// A schedule that the user asked for. It is used wherever it applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Forced {
    Item,
    Local,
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
    pub const ALL: [(&str, Forced); 14] = [
        ("item", Forced::Item),
        ("local", Forced::Local),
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
    pub space: Space,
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
        let (schedule, space) = (Schedule::Item, Space::Global);
        Choice { plan: self, schedule, space, lanes: 1, parts: 1, scratch_cells: [0; 2], time: 0.0 }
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
        let ways = Ways::new(self, work);
        work.forced.map_or_else(|| ways.best(), |forced| ways.forced(forced).unwrap_or(ways.item))
    }

    /// Whether the work seems to take less time than one core of a CPU needs for this many instructions. If
    /// `is_hopeful`, what cannot be told is taken to be small.
    pub fn is_briefer_than(&self, instructions: f64, work: &Workload, is_hopeful: bool) -> bool {
        let estimate = if is_hopeful { Estimate::lowest(self, work) } else { Estimate::of(self, work) };
        let (each, machine) = (estimate.total(), work.machine);
        // One work-item of a GPU is far slower than a core, and all of them together count as a few.
        let (alone, cores) =
            if machine.cpu { (each, machine.compute_units) } else { (GPU_ITEM_SLOWNESS * each, GPU_AS_CORES) };
        alone.max(each * work.elements as f64 / cores as f64) < instructions
    }

    /// Whether a GPU's driver takes so much longer than the work that the plainest kernel is the quickest way.
    fn is_mostly_build(&self, work: &Workload) -> bool {
        let most = BRIEF_FOR_ONE.min(BRIEF_FOR_ALL / work.elements as f64) * self.size() as f64;
        !work.machine.cpu && self.size() >= LARGE_KERNEL && Estimate::lowest(self, work).total() < most
    }

    /// The crew for which to compile the call too. That takes time, so the work must be long.
    pub fn promising_crew(&self, work: &Workload) -> Option<Crew> {
        let crew = match (work.forced, work.machine.cpu) {
            (Some(Forced::Lanes(_)), true) => Crew::Lanes,
            (Some(Forced::LoopLanes), true) => Crew::LoopLanes,
            (Some(Forced::Team(_)), false) => Crew::Team,
            (Some(_), _) => return None,
            (None, _) => Ways::new(self, work).promising_crew()?,
        };
        (crew != Crew::Lanes || self.program.depends_on_crew).then_some(crew)
    }

    /// The estimated time of the best way, in no unit.
    pub fn time(&self, work: &Workload) -> f64 {
        self.worth_preparing(work).map_or_else(|| self.choose(work).time, |prepared| prepared.time(self, work))
    }

    /// Whether this plan, which is for a crew, should run in place of one that takes `time`.
    pub fn beats(&self, time: f64, work: &Workload) -> bool {
        let choice = self.worth_preparing(work).map_or(self, |prepared| &prepared.main).choose(work);
        let share = match self.program.crew {
            // Its algorithms take more steps, but cheaper ones than a count can tell.
            Crew::Lanes => return choice.schedule == Schedule::Lanes,
            Crew::LoopLanes if choice.lanes > 1 => 1.0,
            // Teams that keep their scratch in local memory were measured to do better than estimated.
            Crew::Team if choice.schedule != Schedule::Item && choice.space == Space::Local => 1.0,
            Crew::Team if choice.schedule != Schedule::Item => WORTH_A_CHANGE,
            _ => return false,
        };
        work.forced.is_some() || self.time(work) < share * time
    }

    /// The plan in two steps, if it pays to compute once what no element changes.
    pub fn worth_preparing(&self, work: &Workload) -> Option<&Prepared> {
        let plain = Estimate::of(self, work);
        let may_pay = || plain.is_long() && !self.is_mostly_build(work);
        if !work.forced.map_or_else(may_pay, |forced| forced == Forced::Prepared) {
            return None;
        }
        let prepared = self.rewritings.prepared.get_or_init(|| prepare::prepared(self).map(Box::new)).as_deref()?;
        let saves_work = Estimate::of(&prepared.main, work).total() < (1.0 - LEAST_PREPARED) * plain.total();
        let pays = saves_work && prepared.time(self, work) < WORTH_A_CHANGE * self.choose(work).time;
        (pays || work.forced.is_some()).then_some(prepared)
    }
}

impl Choice<'_> {
    pub fn in_global_memory(self) -> Self {
        Choice { space: Space::Global, ..self }
    }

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
            (Schedule::Item, 1) if self.space != Space::Global => {
                write!(f, "one work-item per element, in local memory")
            }
            (Schedule::Item, 1) => write!(f, "one work-item per element"),
            (Schedule::Item, count) => write!(f, "{count} elements per work-item"),
            (Schedule::Team { size, split: false, .. }, _) => write!(f, "a team of {size} per element"),
            (Schedule::Team { size, .. }, _) => write!(f, "{} groups of {size} per element", self.parts),
        }?;
        if self.lanes > 1 { write!(f, ", with loops in {} lanes", self.lanes) } else { Ok(()) }
    }
}
