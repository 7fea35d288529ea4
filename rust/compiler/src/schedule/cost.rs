//! Roughly how long a call takes under each schedule.

use std::sync::Arc;

use super::counting::counts;
use super::{Schedule, Space, Workload};
use crate::counts::Counts;
use crate::plan::Plan;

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
/// For each compute unit of a GPU: the bytes of cache, and the most teams at once.
const CACHE_BYTES: f64 = 4e5;
const MOST_TEAMS: f64 = 32.0;
/// The share of local memory that is left once each team has what it takes besides its scratch.
const LOCAL_FOR_SCRATCH: f64 = 0.9;
/// Combining one of a team's values, for each halving.
const REDUCTION_STEP: f64 = 8.0;
/// Another launch, as the instructions that one work-item runs in that time on a GPU and on a CPU.
const LAUNCH: [f64; 2] = [3e3, 2e5];
/// Below this many instructions for each busy work-item, building another kernel would never be repaid.
const LONG: [f64; 2] = [1e5, 1e7];

pub struct Estimate<'e> {
    work: &'e Workload<'e>,
    pub counts: Arc<Counts>,
}

impl<'e> Estimate<'e> {
    pub fn of(plan: &Plan, work: &'e Workload<'e>) -> Estimate<'e> {
        Estimate { work, counts: counts(plan, work, false) }
    }

    /// For where it costs less to guess too low than too high.
    pub fn lowest(plan: &Plan, work: &'e Workload<'e>) -> Estimate<'e> {
        Estimate { work, counts: counts(plan, work, true) }
    }

    pub fn can_spread(&self) -> bool {
        !self.counts.loops.is_empty()
    }

    pub fn total(&self) -> f64 {
        let spread = self.counts.loops.iter().map(|each| each.entries * each.passes * each.pass.instructions);
        self.counts.serial.instructions + spread.sum::<f64>()
    }

    pub fn scratch_bytes(&self) -> usize {
        Space::Global.bytes(self.counts.scratch_cells).max(self.work.least_scratch)
    }

    pub fn is_long(&self) -> bool {
        self.time(Schedule::Item, Space::Global, 1) > LONG[usize::from(self.work.machine.cpu)]
    }

    /// On a GPU the gain is in loading shared data once; on a CPU, in giving the core independent work.
    pub fn gains_from_lockstep(&self, count: usize) -> bool {
        let machine = self.work.machine;
        // A pair has work enough for a GPU to overlap, so it needs fewer work-items.
        let fillings = if count == 2 && !machine.cpu { 1.5 } else { 8.0 };
        let has_enough = self.work.elements as f64 >= fillings * machine.width() as f64;
        has_enough
            && self.is_long()
            && self.counts.uniform > 0.6 * self.total()
            && (machine.cpu || 8.0 * self.counts.shared_loads > self.counts.uniform)
    }

    pub fn time(&self, schedule: Schedule, space: Space, parts: usize) -> f64 {
        let (machine, bytes) = (self.work.machine, self.scratch_bytes() as f64);
        let (size, is_team) = match schedule {
            Schedule::Team { size, .. } => (size as f64, true),
            Schedule::Item | Schedule::Lanes => (1.0, false),
        };
        let is_local = space != Space::Global;
        let per_unit = (machine.width() / machine.compute_units) as f64;
        let fitting = (LOCAL_FOR_SCRATCH * machine.local_per_unit as f64 / bytes).floor().min(MOST_TEAMS);
        let width = if is_local { per_unit.min(size * fitting) } else { per_unit };
        let owners = ((self.work.elements * parts) as f64 / machine.compute_units as f64).min(width / size);
        let misses = (1.0 - CACHE_BYTES / (owners * bytes)).max(0.0) * if is_team { TEAM_MISSES } else { 1.0 };
        let access = if machine.cpu || is_local { 0.0 } else { CACHED_ACCESS + misses * UNCACHED_ACCESS };
        let access = [access, if is_team { 0.0 } else { misses * ASTRAY_ACCESS }];
        let waves = (self.work.elements * parts) as f64 * size / (width * machine.compute_units as f64);
        // A team's members all read the same cell.
        let serial = self.counts.serial.at(if is_team { [CACHED_ACCESS, 0.0] } else { access });
        let (mut time, mut launches) = (serial, 1.0);
        for each in &self.counts.loops {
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
}
