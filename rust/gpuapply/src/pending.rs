//! A launch that has been queued, and what its report says once it has ended.

use std::ops::Range;
use std::time::{Duration, Instant};

use gpuapply_compiler::{Plan, SiteKind, status};
use gpuapply_device::{Buffer, DeviceError, Launch, Output};

use crate::readback::FinishedLaunch;
use crate::room::{Demand, Room, room_for_retry};
use crate::transfer::DeviceCells;

/// Pairs are for integers and for reals.
pub struct PendingLaunch {
    /// In order; the last is the one that gives the results.
    pub launches: Vec<Launch>,
    pub queued: Instant,
    pub items: Range<usize>,
    /// What the tallies add up to if all the work was done.
    pub tasks: usize,
    pub status: DeviceCells,
    pub unfinished: DeviceCells,
    pub rows: [DeviceCells; 2],
    pub outputs: Vec<Output<'static>>,
    pub pools: [DeviceCells; 2],
    pub _working: Vec<Option<Buffer<'static>>>,
}

pub enum Ending {
    Finished(Box<FinishedLaunch>),
    /// It must be repeated with this room.
    Cramped(Room),
    /// Some of the work was not done, so the buffers still hold what was there before.
    Incomplete,
    /// Only a kernel without lanes can tell how it ends.
    NoLanes,
}

impl PendingLaunch {
    /// The seconds on the device, or `None` if it has not ended in time.
    pub fn wait_for(&self, patience: Duration) -> Result<Option<f64>, DeviceError> {
        let start = Instant::now();
        self.launches.iter().map(|launch| launch.wait_for(patience.saturating_sub(start.elapsed()))).sum()
    }

    /// Reads the report of a launch that has ended, and that was given `room`.
    pub fn ending(self, plan: &Plan, room: Room, was_told_to_stop: bool) -> Result<Ending, DeviceError> {
        let PendingLaunch { items, tasks, status, mut unfinished, rows, mut outputs, mut pools, .. } = self;
        let (status, sites) = (status.integers()?, plan.sites());
        let count = |place: usize| status[place] as u32 as usize;
        if count(status::NO_LANES) > 0 {
            return Ok(Ending::NoLanes);
        }
        let marked = |place: usize| (status[place] > 0).then(|| items.start + (i32::MAX - status[place]) as usize);
        let lowest: Vec<Option<usize>> = (0..sites.len()).map(|site| marked(status::SITES + site)).collect();
        let errors = sites.iter().zip(&lowest).filter(|(site, _)| site.kind == SiteKind::Error);
        // Every item below such a failure has run, and no result is wanted.
        let failure = errors.filter_map(|(_, &item)| item).min().filter(|&item| Some(item) == marked(status::CUT_OFF));
        let demand = Demand {
            items: items.len(),
            denied_scratch_cells: [status::INTEGER_SCRATCH, status::REAL_SCRATCH].map(count),
            pool_cells: [status::INTEGER_POOL, status::REAL_POOL].map(count),
        };
        // The output before a failure is wanted too.
        if failure.is_none() || plan.needs.output {
            if let Some(more) = room_for_retry(room, [pools[0].count, pools[1].count], &demand) {
                return Ok(Ending::Cramped(more));
            }
            [pools[0].count, pools[1].count] = demand.pool_cells;
        }
        let is_complete =
            (status::tallies(sites.len())..status.len()).take(status::MOST_TALLIES).map(count).sum::<usize>() == tasks;
        if !is_complete && (was_told_to_stop || failure.is_none()) {
            return Ok(Ending::Incomplete);
        }
        unfinished.count = 2 * count(status::UNFINISHED);
        let entry = |entry: &[i32]| (items.start + entry[0] as usize, entry[1] as usize);
        let mut unfinished: Vec<(usize, usize)> = unfinished.integers()?.chunks(2).map(entry).collect();
        unfinished.sort_unstable();
        outputs.iter_mut().try_for_each(Output::fetch)?;
        let warned = (0..sites.len()).map(|site| count(status::SITES + sites.len() + site)).collect();
        Ok(Ending::Finished(Box::new(FinishedLaunch {
            items,
            lowest,
            warned,
            unfinished,
            last_said: count(status::LAST_SAID),
            rows,
            is_in_place: !outputs.is_empty(),
            pools,
        })))
    }
}
