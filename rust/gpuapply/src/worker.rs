//! One device's part in a batch: sizes each launch from measured time, and repeats one that did not get its work done.

use std::ops::Range;
use std::sync::atomic::Ordering;
use std::time::Duration;

use gpuapply_compiler::{Choice, MOST_OWN_LOCAL_BYTES, Schedule, Workload};
use gpuapply_device::{DeviceError, DeviceInfo};

use crate::batch::Batch;
use crate::drafts::{self, Drafting};
use crate::job::{Gathering, JobError};
use crate::kernels::{Books, Kernels};
use crate::launch::{LANES, Launcher};
use crate::lending::Lent;
use crate::open_device::{OpenDevice, local_room, workload};
use crate::overlap::beside_kernel;
use crate::pending::{Ending, PendingLaunch};
use crate::profile::Profile;
use crate::readback::FinishedLaunch;

/// A launch aims to take this long, which is well inside a display's watchdog.
const LAUNCH_SECONDS: f64 = 0.25;
/// A GPU's launch that is still running after this long was sized from lighter elements, and is taken back.
const OVERDUE: Duration = Duration::from_secs(1);
const TELLING_SECONDS: f64 = 0.002;
/// Elements differ, so the time of one launch is trusted only for one this many times larger.
const GROWTH: usize = 16;
/// A result larger than this is made in a few launches, each downloaded while the next runs.
const OVERLAPPED_BYTES: usize = 64 << 20;
const OVERLAPPED_LAUNCHES: usize = 4;
/// Fewer bytes than this are downloaded in less time than overlapping would cost.
const WORTH_OVERLAPPING: usize = 256 << 10;
const DOWNLOADED_PER_SECOND: f64 = 20e9;
/// A further launch costs up to half of this, as the device empties and fills.
const WORTH_HIDING_SECONDS: f64 = 1e-3;
/// The scratch of the elements that one work-item runs in its lanes.
const MOST_LANES_BYTES: usize = 128 << 20;

pub struct Worker<'w> {
    batch: &'w Batch<'w>,
    at: usize,
    work: Workload<'w>,
    /// The way that is wanted, of which a draft may run a plainer form.
    choice: Choice<'w>,
    launcher: Launcher<'w>,
    pending: Option<PendingLaunch>,
    /// Items that this worker took and has still to run.
    owed: Range<usize>,
    last_size: usize,
    /// Whether what is owed proved too much for one launch.
    owes_too_much: bool,
    /// Whether results can be downloaded beside a kernel. A CPU's driver has no thread to spare for that.
    overlaps: bool,
    /// The schedule, in words.
    pub schedule: String,
}

impl<'w> Worker<'w> {
    /// `at` is the device's place among the batch's.
    pub fn new(batch: &'w Batch<'w>, at: usize, books: &mut Books) -> Result<Worker<'w>, JobError> {
        let info = batch.devices[at].info();
        let work = workload(Some(info), batch.scalars, batch.elements)?;
        let choice = batch.plan.choose(&work);
        books.profile.expect_scratch(choice.scratch_cells);
        let choice = within_room(choice, books.profile, info);
        let kernels = Kernels::best(batch, at, choice, &work, books)?;
        Ok(Worker {
            batch,
            at,
            work,
            choice,
            schedule: kernels.choice.to_string(),
            launcher: Launcher::new(batch, at, kernels)?,
            pending: None,
            owed: 0..0,
            last_size: usize::MAX,
            owes_too_much: false,
            overlaps: !work.machine.cpu && batch.job.gathering != Gathering::Totals,
        })
    }

    pub fn is_busy(&self) -> bool {
        self.pending.is_some()
    }

    fn device(&self) -> &'w OpenDevice {
        &self.batch.devices[self.at]
    }

    /// Launches what is owed, or else the next items of `queue`, which `shared_by` workers draw on.
    pub fn take_work(&mut self, queue: &mut Range<usize>, shared_by: usize, books: &mut Books) -> Result<(), JobError> {
        if self.is_busy() {
            return Ok(());
        }
        self.replace_slow_draft(self.owed.len() + queue.len(), books)?;
        if self.owed.is_empty() {
            let (wave, all) = (self.launcher.wave(), self.work.elements);
            let fair = if shared_by > 1 { queue.len().div_ceil(2 * shared_by) } else { all };
            let overlaps =
                self.overlaps && all * self.launcher.result_bytes_per_element(books.profile) > OVERLAPPED_BYTES;
            let part = if overlaps { all.div_ceil(OVERLAPPED_LAUNCHES).max(4 * wave) } else { all };
            let size = self.timed_size(books.profile).min(fair).min(part).max(1).next_multiple_of(wave);
            // A small remainder would leave most of the device idle.
            let size =
                if queue.len() <= size + size / 4 && shared_by == 1 { queue.len() } else { size.min(queue.len()) };
            let size = if size == all { all - self.last_to_hide_download(books.profile) } else { size };
            self.owed = queue.start..queue.start + size;
            queue.start += size;
            self.owes_too_much = false;
        }
        while !self.owed.is_empty() && !self.is_busy() {
            self.launch_owed(books)?;
        }
        Ok(())
    }

    /// The items to keep for a second launch, which runs for about as long as the first one's results take to download.
    fn last_to_hide_download(&self, profile: &Profile) -> usize {
        let (all, wave) = (self.work.elements, self.launcher.wave());
        let download = (all * self.launcher.result_bytes_per_element(profile)) as f64 / DOWNLOADED_PER_SECOND;
        let kernel = profile.seconds_per_item.get(&self.device().info().index).map_or(0.0, |each| each * all as f64);
        let share = download / (kernel + download);
        let last = ((share * all as f64) as usize).max(wave);
        let pays = self.overlaps && share * kernel > WORTH_HIDING_SECONDS && last + wave <= all;
        if pays { last } else { 0 }
    }

    /// Has the kernel optimised if its draft, with the items that are `left`, would take a good part of the build's time.
    fn replace_slow_draft(&mut self, left: usize, books: &mut Books) -> Result<(), JobError> {
        let (profile, index) = (&mut *books.profile, self.device().info().index);
        // The time of a very short launch says little.
        let rate = profile.seconds_per_item.get(&index).filter(|_| profile.draft_seconds > TELLING_SECONDS);
        let expected = profile.draft_seconds + rate.map_or(0.0, |rate| rate * left as f64);
        if left == 0 || self.draft_allowance().is_none_or(|allowance| expected < allowance && !profile.is_past_drafts) {
            return Ok(());
        }
        profile.is_past_drafts = true;
        profile.seconds_per_item.swap_remove(&index);
        self.change_to(self.choice, books)
    }

    fn change_to(&mut self, choice: Choice<'w>, books: &mut Books) -> Result<(), JobError> {
        let kernels = Kernels::best(self.batch, self.at, choice, &self.work, books)?;
        (self.choice, self.schedule) = (choice, kernels.choice.to_string());
        self.launcher = Launcher::new(self.batch, self.at, kernels)?;
        Ok(())
    }

    /// The seconds for which the kernel may run, if it is a draft that can be replaced.
    fn draft_allowance(&self) -> Option<f64> {
        let is_replaceable = self.launcher.kernels.target.draft && drafts::forced() == Ok(None);
        is_replaceable.then(|| Drafting::new(self.batch.plan, self.device().info()).allowance())
    }

    /// Launches some of what is owed, or else settles for a kernel that asks less of the device.
    fn launch_owed(&mut self, books: &mut Books) -> Result<(), JobError> {
        let mut size = self.owed.len().min(self.launcher.capacity(books.profile));
        if self.owes_too_much {
            size = size.min(self.timed_size(books.profile).max(1).next_multiple_of(self.launcher.wave()));
        }
        self.device().stop.gauge().inspect(|gauge| gauge.store(0, Ordering::Relaxed));
        let kernels = &self.launcher.kernels;
        let has_free_groups = kernels.team_size().is_none() && kernels.product.is_none();
        let items = self.owed.start..self.owed.start + size;
        // A work-item that runs several elements may write past the last.
        let rooms = if kernels.choice.plan.elements_per_item == 1 { self.batch.lent } else { &[] };
        let lend = |&Lent { column, bytes }| {
            books.session.lend(&self.device().device, column, items.start * bytes..items.end * bytes)
        };
        let outputs = rooms.iter().map(lend).collect::<Option<Result<_, _>>>().transpose()?.unwrap_or_default();
        match self.launcher.launch(items, outputs, books.profile) {
            Ok(pending) => self.pending = Some(pending),
            Err(DeviceError::TooDemanding { group_size: Some(size @ 2..), .. }) if has_free_groups => {
                books.profile.largest_group.insert(self.device().info().index, size / 2);
            }
            Err(error @ DeviceError::TooDemanding { .. }) => self.fall_back(error, books)?,
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    /// Changes to the plainest kernel, or fails with `error` if that is the one at fault.
    fn fall_back(&mut self, error: DeviceError, books: &mut Books) -> Result<(), JobError> {
        if self.launcher.kernels.target.plain {
            return Err(error.into());
        }
        let device = self.device().info().index;
        books.profile.rejected_by.insert(device);
        books.profile.largest_group.swap_remove(&device);
        self.change_to(self.batch.plan.plainly(), books)
    }

    fn timed_size(&self, profile: &Profile) -> usize {
        let seconds = profile.seconds_per_item.get(&self.device().info().index);
        seconds.map_or(0, |seconds| (LAUNCH_SECONDS / seconds) as usize).min(self.last_size.saturating_mul(GROWTH))
    }

    /// Whether the launch may meet a watchdog and a smaller one would end sooner, or is of a draft whose time is up.
    fn is_overdue(&self, pending: &PendingLaunch) -> bool {
        let can_shrink = pending.launches.len() == 1 && pending.items.len() > 2 * self.launcher.wave();
        let elapsed = pending.queued.elapsed();
        (!self.work.machine.cpu && can_shrink && elapsed > OVERDUE)
            || self.draft_allowance().is_some_and(|allowance| elapsed.as_secs_f64() > allowance)
    }

    /// Roughly how many elements the running launch has done, where the device shows that.
    pub fn progress(&self) -> usize {
        let items = self.device().stop.gauge().map_or(0, |gauge| gauge.load(Ordering::Relaxed) as usize);
        let elements = items * self.launcher.kernels.choice.plan.elements_per_item;
        self.pending.as_ref().map_or(0, |pending| elements.min(pending.items.len()))
    }

    /// Asks the running launch to end, and does not wait.
    pub fn interrupt(&self) -> Result<(), DeviceError> {
        if self.is_busy() { self.device().stop.raise() } else { Ok(()) }
    }

    /// Gives up the items after one that failed.
    pub fn forget_after(&mut self, item: usize) -> Result<(), DeviceError> {
        self.owed.end = self.owed.end.min(item).max(self.owed.start);
        if self.owed.is_empty() { self.interrupt() } else { Ok(()) }
    }

    /// Whether the next launch should start before these results are downloaded.
    pub fn overlaps(&self, finished: &FinishedLaunch) -> bool {
        self.overlaps && finished.bytes() >= WORTH_OVERLAPPING
    }

    pub fn download<T>(&mut self, download: impl FnOnce() -> T) -> T {
        if !self.is_busy() {
            return download();
        }
        let stop = &self.device().stop;
        let outcome = beside_kernel(stop, OVERDUE, download);
        self.overlaps = !stop.is_raised();
        outcome
    }

    /// Waits a while for the launch. If it has to be repeated, its items stay owed.
    pub fn poll(&mut self, patience: Duration, books: &mut Books) -> Result<Option<FinishedLaunch>, JobError> {
        let (info, stop) = (self.device().info(), &self.device().stop);
        let Some(running) = &self.pending else { return Ok(None) };
        let seconds = running.wait_for(patience)?;
        if seconds.is_none() && self.is_overdue(running) {
            stop.raise()?;
        }
        let Some((seconds, pending)) = seconds.and_then(|seconds| Some((seconds, self.pending.take()?))) else {
            return Ok(None);
        };
        books.report.seconds.kernel += seconds;
        if self.launcher.kernels.target.draft {
            books.profile.draft_seconds += seconds;
        }
        if std::mem::take(&mut self.launcher.kernels.are_new) {
            books.report.seconds.build += (pending.queued.elapsed().as_secs_f64() - seconds).max(0.0);
        }
        let (plan, was_told_to_stop) = (self.launcher.kernels.choice.plan, stop.is_raised());
        stop.clear()?;
        match pending.ending(plan, books.profile.room, was_told_to_stop)? {
            Ending::Cramped(more) => {
                books.profile.room = more;
                let choice = within_room(self.choice, books.profile, info);
                if (choice.schedule, choice.space) != (self.choice.schedule, self.choice.space) {
                    self.change_to(choice, books)?;
                }
            }
            Ending::NoLanes => self.change_to(self.launcher.kernels.choice.without_lanes(), books)?,
            Ending::Incomplete if was_told_to_stop => {
                books.profile.is_past_drafts = true;
                books.profile.seconds_per_item.swap_remove(&info.index);
                self.owes_too_much = true;
            }
            Ending::Incomplete => {
                self.fall_back(DeviceError::SkippedWork { device: info.name.clone() }, books)?;
            }
            // Only a kernel with one element for each work-item can say which element it was.
            Ending::Finished(finished) if plan.elements_per_item > 1 && !finished.is_clean() => {
                self.change_to(self.batch.plan.plainly(), books)?;
            }
            Ending::Finished(finished) => {
                let scratch = self.launcher.scratch_bytes_per_element(books.profile);
                books.report.scratch_bytes_per_element = books.report.scratch_bytes_per_element.max(scratch);
                books.profile.seconds_per_item.insert(info.index, seconds.max(1e-6) / finished.items.len() as f64);
                (self.owed.start, self.last_size) = (finished.items.end, finished.items.len());
                return Ok(Some(*finished));
            }
        }
        Ok(None)
    }
}

/// The choice, with the scratch in global memory if it has outgrown the local, or with elements one at a time if those
/// of all lanes would take too much. That changes no result.
fn within_room<'c>(choice: Choice<'c>, profile: &Profile, info: &DeviceInfo) -> Choice<'c> {
    let bytes = choice.space.bytes(profile.room.scratch_for(choice.plan.needs));
    let most_local = match choice.schedule {
        Schedule::Team { .. } => local_room(info),
        Schedule::Lanes if choice.lanes * bytes > MOST_LANES_BYTES.min(info.max_buffer_size / info.compute_units) => {
            return choice.without_lanes();
        }
        _ => MOST_OWN_LOCAL_BYTES.min(local_room(info) / LANES),
    };
    if bytes > most_local { choice.in_global_memory() } else { choice }
}

impl Drop for Worker<'_> {
    /// Stops the launch, before the memory that it uses goes.
    fn drop(&mut self) {
        let OpenDevice { device, stop, .. } = self.device();
        if self.is_busy() {
            // Any failure here is the device's, and the next job reports it.
            let _ = stop.raise().and_then(|()| device.finish()).and_then(|()| stop.clear());
        }
    }
}
