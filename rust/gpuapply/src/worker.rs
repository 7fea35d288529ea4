//! One device's part in a batch: picks the kernel, sizes each launch from measured time, and repeats one that ran
//! out of room.

use std::ops::Range;
use std::time::{Duration, Instant};

use gpuapply_compiler::{Choice, Target, Workload};
use gpuapply_device::DeviceError;

use crate::batch::Batch;
use crate::job::Report;
use crate::launch::{Launcher, PendingLaunch};
use crate::open_device::{OpenDevice, target, workload};
use crate::profile::Profile;
use crate::readback::FinishedLaunch;

/// A launch aims to take this long, which is well inside a display's watchdog.
const LAUNCH_SECONDS: f64 = 0.25;
/// A launch that is still running after this long was sized from lighter elements, and is taken back.
const OVERDUE: Duration = Duration::from_secs(1);
/// Elements differ, so the time of one launch is trusted only for one this many times larger.
const GROWTH: usize = 16;
/// A result larger than this is made in a few launches, each downloaded while the next runs.
const OVERLAPPED_BYTES: usize = 64 << 20;
const OVERLAPPED_LAUNCHES: usize = 4;

pub struct Worker<'w> {
    batch: &'w Batch<'w>,
    at: usize,
    work: Workload<'w>,
    launcher: Launcher<'w>,
    pending: Option<PendingLaunch>,
    /// Items that this worker took and has still to run.
    owed: Range<usize>,
    last_size: usize,
    launched_at: Instant,
    /// Whether what is owed proved too much for one launch.
    owes_too_much: bool,
}

impl<'w> Worker<'w> {
    /// `at` is the device's place among the batch's.
    pub fn new(
        batch: &'w Batch<'w>,
        at: usize,
        profile: &mut Profile,
        report: &mut Report,
    ) -> Result<Worker<'w>, DeviceError> {
        let info = batch.devices[at].info();
        let work = workload(Some(info), batch.scalars, batch.elements)?;
        let mut build = |choice: Choice<'w>, plain: bool| {
            let tuned = target(Some(info), choice.schedule, batch.job.single_precision);
            Launcher::build(
                batch,
                at,
                choice,
                Target { plain, keeps_nan: tuned.keeps_nan && !plain, ..tuned },
                &work,
                report,
            )
        };
        let launcher =
            match (!profile.rejected_by.contains(&info.index)).then(|| build(batch.plan.choose(&work), false)) {
                Some(Ok(launcher)) if launcher.fits() => launcher,
                Some(Err(error)) if !matches!(error, DeviceError::Build { .. }) => return Err(error),
                _ => build(batch.plan.plainly(), true).inspect(|_| profile.rejected_by.extend([info.index]))?,
            };
        Ok(Worker {
            batch,
            at,
            work,
            launcher,
            pending: None,
            owed: 0..0,
            last_size: usize::MAX,
            launched_at: Instant::now(),
            owes_too_much: false,
        })
    }

    pub fn schedule(&self) -> String {
        self.launcher.choice.to_string()
    }

    pub fn is_busy(&self) -> bool {
        self.pending.is_some()
    }

    fn device(&self) -> &'w OpenDevice {
        &self.batch.devices[self.at]
    }

    /// Launches what is owed, or else the next items of `queue`, which `shared_by` workers draw on.
    pub fn take_work(
        &mut self,
        queue: &mut Range<usize>,
        shared_by: usize,
        profile: &Profile,
    ) -> Result<(), DeviceError> {
        if self.is_busy() {
            return Ok(());
        }
        if self.owed.is_empty() {
            let (wave, all) = (self.launcher.wave(), self.work.elements);
            let fair = if shared_by > 1 { queue.len().div_ceil(2 * shared_by) } else { all };
            let overlaps =
                !self.work.machine.cpu && all * self.launcher.result_bytes_per_element(profile) > OVERLAPPED_BYTES;
            let part = if overlaps { all.div_ceil(OVERLAPPED_LAUNCHES).max(4 * wave) } else { all };
            let size = self.timed_size(profile).min(fair).min(part).max(1).next_multiple_of(wave);
            // A small remainder would leave most of the device idle.
            let size =
                if queue.len() <= size + size / 4 && shared_by == 1 { queue.len() } else { size.min(queue.len()) };
            self.owed = queue.start..queue.start + size;
            queue.start += size;
            self.owes_too_much = false;
        }
        if !self.owed.is_empty() {
            let mut size = self.owed.len().min(self.launcher.capacity(profile));
            if self.owes_too_much {
                size = size.min(self.timed_size(profile).max(1).next_multiple_of(self.launcher.wave()));
            }
            self.pending = Some(self.launcher.launch(self.owed.start..self.owed.start + size, profile)?);
            self.launched_at = Instant::now();
        }
        Ok(())
    }

    fn timed_size(&self, profile: &Profile) -> usize {
        let seconds = profile.seconds_per_item.get(&self.device().info().index);
        seconds.map_or(0, |seconds| (LAUNCH_SECONDS / seconds) as usize).min(self.last_size.saturating_mul(GROWTH))
    }

    /// Whether the launch is late, and a smaller one would end sooner.
    fn is_overdue(&self) -> bool {
        let can_shrink =
            |pending: &PendingLaunch| pending.launches.len() == 1 && pending.items.len() > 2 * self.launcher.wave();
        self.launched_at.elapsed() > OVERDUE && self.pending.as_ref().is_some_and(can_shrink)
    }

    /// Stops the launch, before the memory that it uses goes. Its items stay owed.
    fn recall(&mut self) -> Result<(), DeviceError> {
        let Some(_pending) = self.pending.take() else { return Ok(()) };
        let OpenDevice { device, stop, .. } = self.device();
        stop.raise().and_then(|()| device.finish()).and_then(|()| stop.clear())
    }

    /// Waits a while for the launch. If it has to be repeated, its items stay owed.
    pub fn poll(
        &mut self,
        patience: Duration,
        profile: &mut Profile,
        report: &mut Report,
    ) -> Result<Option<FinishedLaunch>, DeviceError> {
        let last = self.pending.as_ref().and_then(|pending| pending.launches.last());
        let has_ended = last.map(|launch| launch.wait_for(patience)).transpose()?.flatten().is_some();
        if !has_ended && self.is_overdue() {
            self.recall()?;
            profile.seconds_per_item.swap_remove(&self.device().info().index);
            self.owes_too_much = true;
        }
        let Some(pending) = self.pending.take_if(|_| has_ended) else { return Ok(None) };
        let seconds = pending.launches.iter().map(|launch| launch.wait()).sum::<Result<f64, _>>()?;
        report.seconds.kernel += seconds;
        let Some(finished) = self.launcher.finish(pending, profile, report)? else { return Ok(None) };
        let info = self.device().info();
        if self.launcher.choice.plan.elements_per_item > 1
            && (!finished.unfinished.is_empty() || finished.lowest.iter().any(Option::is_some))
        {
            // Only a kernel with one element for each work-item can say which element it was.
            let choice = self.batch.plan.plainly();
            let target = target(Some(info), choice.schedule, self.batch.job.single_precision);
            self.launcher = Launcher::build(self.batch, self.at, choice, target, &self.work, report)?;
            return Ok(None);
        }
        profile.seconds_per_item.insert(info.index, seconds.max(1e-6) / finished.items.len() as f64);
        (self.owed.start, self.last_size) = (finished.items.end, finished.items.len());
        Ok(Some(finished))
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        // Any failure here is the device's, and the next job reports it.
        let _ = self.recall();
    }
}
