//! The ways in which one plan can run for one call, each with its estimated time.

use super::cost::Estimate;
use super::lanes::{Shares, shares};
use super::{Choice, Forced, WORTH_A_CHANGE, Workload, lockstep};
use crate::ir::Ty;
use crate::plan::{LOCKSTEPS, Needs, Plan};
use crate::site::Crew;
use crate::target::{MOST_OWN_LOCAL_BYTES, Schedule, Space};

/// The most time, over that of single work-items, for which teams are used just to fill a GPU.
const NEARLY_FREE: f64 = 1.05;
/// The fewest work-items for which a compute unit must have local memory.
const FEWEST_IN_LOCAL: usize = 256;
const TEAM_SIZES: [usize; 4] = [32, 64, 128, 256];
const MOST_PARTS: usize = 1024;
/// For lanes that are asked for where the device is not known to want any.
const FEWEST_LANES: usize = 4;

pub struct Ways<'p, 'w> {
    plan: &'p Plan,
    work: &'w Workload<'w>,
    estimate: Estimate<'w>,
    pub item: Choice<'p>,
}

impl<'p: 'w, 'w> Ways<'p, 'w> {
    pub fn new(plan: &'p Plan, work: &'w Workload<'w>) -> Ways<'p, 'w> {
        let estimate = Estimate::of(plan, work);
        let item = Choice {
            time: estimate.time(Schedule::Item, Space::Global, 1),
            scratch_cells: estimate.counts.scratch_cells,
            ..plan.plainly()
        };
        Ways { plan, work, estimate, item }
    }

    pub fn forced(&self, forced: Forced) -> Option<Choice<'p>> {
        let (lanes, can_spread) = (self.work.machine.lanes, self.estimate.can_spread());
        match forced {
            Forced::Team(size) => can_spread.then(|| size.map_or_else(|| self.best_team(), |size| self.team(size, 1))),
            Forced::Groups if can_spread => {
                Some(self.team(TEAM_SIZES[0], 3)).map(|groups| self.with_loops_in(lanes, groups).unwrap_or(groups))
            }
            Forced::Lanes(width) => self.across(width.unwrap_or(lanes.max(FEWEST_LANES))),
            Forced::LoopLanes => self.with_loops_in(lanes.max(FEWEST_LANES), self.item),
            Forced::Lockstep => self.in_lockstep(0),
            Forced::Local => self.in_local_memory(),
            _ => None,
        }
    }

    pub fn best(&self) -> Choice<'p> {
        let Ways { plan, work, estimate, item } = self;
        let filling = |size: usize| (4 * work.machine.width()).div_ceil(work.elements * size).min(MOST_PARTS);
        let others = match work.machine.cpu {
            _ if !estimate.can_spread() => Vec::new(),
            true => vec![self.team(1, filling(1))],
            false if self.repays_team() => vec![self.best_team(), self.team(TEAM_SIZES[3], filling(TEAM_SIZES[3]))],
            false => Vec::new(),
        };
        // A plan for teams competes with the plain one, not with itself.
        let mut best = if plan.program.crew == Crew::Team { Choice { time: 2.0 * item.time, ..*item } } else { *item };
        let better =
            |best: Choice<'p>, other: Choice<'p>| if other.time < WORTH_A_CHANGE * best.time { other } else { best };
        best = others.into_iter().fold(best, better);
        if let Some(shares) = self.shares() {
            let sooner = |share: f64, way: Choice<'p>| Choice { time: share * way.time, ..way };
            let across = self.across(work.machine.lanes).map(|way| sooner(shares.across_elements, way));
            let in_loops = self.with_loops_in(work.machine.lanes, best).filter(|_| estimate.is_long());
            let ways = across.into_iter().chain(in_loops.map(|way| sooner(shares.in_loops, way)));
            best = ways.min_by(|a, b| a.time.total_cmp(&b.time)).into_iter().fold(best, better);
        }
        if best.schedule != Schedule::Item || best.lanes > 1 {
            return best;
        }
        let together = LOCKSTEPS.iter().position(|&count| estimate.gains_from_lockstep(count));
        let together = together.and_then(|which| self.in_lockstep(which));
        together.or_else(|| self.better_in_local_memory()).or_else(|| self.fuller_in_teams()).unwrap_or(best)
    }

    /// The crew whose algorithms might run it sooner.
    pub fn promising_crew(&self) -> Option<Crew> {
        let Ways { plan, work, estimate, .. } = self;
        let has_ordered_work = plan.needs != Needs::default() || work.elements < work.machine.width();
        if !has_ordered_work || !estimate.is_long() {
            return None;
        }
        if !work.machine.cpu {
            return self.repays_team().then_some(Crew::Team);
        }
        let shares = self.shares()?;
        // Those algorithms let more loops be shared than this plan shows, but only sorts gain from elements in lanes.
        let has_elements = work.elements >= work.machine.lanes * work.machine.compute_units;
        let is_across = self.across(work.machine.lanes).is_some()
            && shares.across_elements < shares.in_loops.min(if has_elements { f64::INFINITY } else { 0.3 });
        Some(if is_across { Crew::Lanes } else { Crew::LoopLanes })
    }

    /// A team's kernel takes a GPU's driver about twice as long to build, which for a large one is seconds.
    fn repays_team(&self) -> bool {
        self.estimate.is_long() && (self.plan.program.crew == Crew::Team || !self.plan.is_mostly_build(self.work))
    }

    fn shares(&self) -> Option<Shares> {
        let has_lanes = self.work.machine.lanes > 1 && self.can_have_lanes();
        has_lanes.then(|| shares(self.plan, self.work, self.estimate.scratch_bytes()))
    }

    fn team(&self, size: usize, parts: usize) -> Choice<'p> {
        let (machine, bytes) = (self.work.machine, self.estimate.scratch_bytes());
        let size = size.min(1 << machine.largest_team.ilog2());
        let local = size > 1 && !self.plan.needs.twister && (1..=machine.local_room).contains(&bytes);
        let schedule = Schedule::Team { size, split: parts > 1 };
        let space = if local { Space::Local } else { Space::Global };
        Choice { schedule, space, parts, time: self.estimate.time(schedule, space, parts), ..self.item }
    }

    fn best_team(&self) -> Choice<'p> {
        let teams = TEAM_SIZES.map(|size| self.team(size, 1));
        teams.into_iter().min_by(|a, b| a.time.total_cmp(&b.time)).unwrap_or(self.item)
    }

    /// Integers are taken to be narrow if none can be `NA`, and no size or other single integer is wide.
    fn in_local_memory(&self) -> Option<Choice<'p>> {
        let (plan, vars) = (self.plan, &self.plan.program.vars);
        let mut integers = plan.memory.slot_of.keys().filter(|&&array| vars.ty(array).cell() == Ty::Int);
        let mut sizes = plan.input_vars.iter().zip(self.work.inputs).filter(|(var, _)| vars.ty(**var) == Ty::Int);
        let is_narrow = plan.needs.integer_scratch
            && integers.all(|&array| !vars.fact(array).missing)
            && sizes.all(|(_, size)| size.is_none_or(|size| size.abs() <= f64::from(i16::MAX)));
        let space = if is_narrow { Space::Narrow } else { Space::Local };
        let fits = (1..=MOST_OWN_LOCAL_BYTES).contains(&space.bytes(self.item.scratch_cells));
        let applies = !(self.work.machine.cpu || plan.needs.twister || plan.memory.recurses);
        (applies && fits).then_some(Choice { space, ..self.item })
    }

    /// A GPU's cache passes every store on, and moves a whole sector for each one that neighbours do not share.
    fn better_in_local_memory(&self) -> Option<Choice<'p>> {
        let machine = self.work.machine;
        let leaves_room = |way: &Choice| FEWEST_IN_LOCAL * way.space.bytes(way.scratch_cells) <= machine.local_per_unit;
        let may_pay = self.estimate.is_long() && self.plan.scatters();
        may_pay.then(|| self.in_local_memory()).flatten().filter(leaves_room)
    }

    /// Elements that only just fill a GPU leave it waiting for loads, and for the last of them. Teams keep it full.
    fn fuller_in_teams(&self) -> Option<Choice<'p>> {
        let Workload { machine, elements, .. } = *self.work;
        let is_plain = self.plan.needs == Needs::default() && self.estimate.can_spread();
        let has_teams = !machine.cpu && machine.largest_team >= TEAM_SIZES[0];
        let may_pay = has_teams && elements < 2 * machine.width() && is_plain && self.repays_team();
        may_pay.then(|| self.best_team()).filter(|team| team.time < NEARLY_FREE * self.item.time)
    }

    /// `which` is a place in `LOCKSTEPS`.
    fn in_lockstep(&self, which: usize) -> Option<Choice<'p>> {
        let make = || lockstep::in_lockstep(self.plan, LOCKSTEPS[which]).map(Box::new);
        let plan = self.plan.rewritings.lockstep[which].get_or_init(make).as_deref();
        let plan = plan.filter(|_| self.work.consecutive && !self.plan.needs.notes);
        plan.map(|plan| Choice { plan, ..self.item })
    }

    fn can_have_lanes(&self) -> bool {
        self.work.machine.cpu && !self.plan.program.vars.are_single() && !self.plan.memory.recurses
    }

    fn across(&self, lanes: usize) -> Option<Choice<'p>> {
        let applies =
            self.work.consecutive && !self.plan.needs.twister && !self.plan.needs.output && self.plan.product.is_none();
        // One cell takes the stores of lanes that are off.
        let scratch_cells = self.item.scratch_cells.map(|cells| cells + 1);
        (applies && self.can_have_lanes()).then_some(Choice {
            schedule: Schedule::Lanes,
            lanes,
            scratch_cells,
            ..self.item
        })
    }

    fn with_loops_in(&self, lanes: usize, way: Choice<'p>) -> Option<Choice<'p>> {
        (self.can_have_lanes() && self.estimate.can_spread()).then_some(Choice { lanes, ..way })
    }
}
