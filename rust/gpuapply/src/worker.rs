//! One device's part in a batch: picks the kernel, sizes each launch from measured time, and repeats one that ran
//! out of room.

use std::ops::Range;
use std::time::{Duration, Instant};

use gpuapply_compiler::{Choice, Target, Workload};
use gpuapply_device::DeviceError;

use crate::batch::Batch;
use crate::cache::Experience;
use crate::job::Report;
use crate::launch::{Flight, Landed, Launcher};
use crate::station::{Station, target, workload};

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
    flight: Option<Flight>,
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
        experience: &mut Experience,
        report: &mut Report,
    ) -> Result<Worker<'w>, DeviceError> {
        let info = batch.round.stations[at].device.info();
        let work = workload(Some(info), batch.scalars, &batch.round.elements)?;
        let mut build = |choice: Choice<'w>, plain: bool| {
            let tuned = target(Some(info), choice.schedule, batch.round.job.single_precision);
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
            match (!experience.rejected_by.contains(&info.index)).then(|| build(batch.plan.choose(&work), false)) {
                Some(Ok(launcher)) if launcher.fits() => launcher,
                Some(Err(error)) if !matches!(error, DeviceError::Build { .. }) => return Err(error),
                _ => build(batch.plan.plainly(), true).inspect(|_| experience.rejected_by.extend([info.index]))?,
            };
        Ok(Worker {
            batch,
            at,
            work,
            launcher,
            flight: None,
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
        self.flight.is_some()
    }

    fn station(&self) -> &'w Station {
        &self.batch.round.stations[self.at]
    }

    /// Launches what is owed, or else the next items of `queue`, which `shared_by` workers draw on.
    pub fn take_work(
        &mut self,
        queue: &mut Range<usize>,
        shared_by: usize,
        experience: &Experience,
    ) -> Result<(), DeviceError> {
        if self.is_busy() {
            return Ok(());
        }
        if self.owed.is_empty() {
            let (wave, all) = (self.launcher.wave(), self.work.elements);
            let fair = if shared_by > 1 { queue.len().div_ceil(2 * shared_by) } else { all };
            let overlaps =
                !self.work.machine.cpu && all * self.launcher.result_bytes_per_element(experience) > OVERLAPPED_BYTES;
            let part = if overlaps { all.div_ceil(OVERLAPPED_LAUNCHES).max(4 * wave) } else { all };
            let size = self.timed_size(experience).min(fair).min(part).max(1).next_multiple_of(wave);
            // A small remainder would leave most of the device idle.
            let size =
                if queue.len() <= size + size / 4 && shared_by == 1 { queue.len() } else { size.min(queue.len()) };
            self.owed = queue.start..queue.start + size;
            queue.start += size;
            self.owes_too_much = false;
        }
        if !self.owed.is_empty() {
            let mut size = self.owed.len().min(self.launcher.capacity(experience));
            if self.owes_too_much {
                size = size.min(self.timed_size(experience).max(1).next_multiple_of(self.launcher.wave()));
            }
            self.flight = Some(self.launcher.launch(self.owed.start..self.owed.start + size, experience)?);
            self.launched_at = Instant::now();
        }
        Ok(())
    }

    fn timed_size(&self, experience: &Experience) -> usize {
        let seconds = experience.seconds_per_item.get(&self.station().device.info().index);
        seconds.map_or(0, |seconds| (LAUNCH_SECONDS / seconds) as usize).min(self.last_size.saturating_mul(GROWTH))
    }

    /// Whether the launch is late, and a smaller one would end sooner.
    fn is_overdue(&self) -> bool {
        let can_shrink = |flight: &Flight| flight.launches.len() == 1 && flight.items.len() > 2 * self.launcher.wave();
        self.launched_at.elapsed() > OVERDUE && self.flight.as_ref().is_some_and(can_shrink)
    }

    /// Stops the launch, before the memory that it uses goes. Its items stay owed.
    fn recall(&mut self) -> Result<(), DeviceError> {
        let Some(_flight) = self.flight.take() else { return Ok(()) };
        let Station { device, stop, .. } = self.station();
        stop.raise().and_then(|()| device.finish()).and_then(|()| stop.clear())
    }

    /// Waits a while for the launch. If it has to be repeated, its items stay owed.
    pub fn poll(
        &mut self,
        patience: Duration,
        experience: &mut Experience,
        report: &mut Report,
    ) -> Result<Option<Landed>, DeviceError> {
        let last = self.flight.as_ref().and_then(|flight| flight.launches.last());
        let has_ended = last.map(|launch| launch.wait_for(patience)).transpose()?.flatten().is_some();
        if !has_ended && self.is_overdue() {
            self.recall()?;
            experience.seconds_per_item.swap_remove(&self.station().device.info().index);
            self.owes_too_much = true;
        }
        let Some(flight) = self.flight.take_if(|_| has_ended) else { return Ok(None) };
        let seconds = flight.launches.iter().map(|launch| launch.wait()).sum::<Result<f64, _>>()?;
        report.seconds.kernel += seconds;
        let Some(landed) = self.launcher.land(flight, experience, report)? else { return Ok(None) };
        let info = self.station().device.info();
        if self.launcher.choice.plan.elements_per_item > 1
            && (!landed.unfinished.is_empty() || landed.lowest.iter().any(Option::is_some))
        {
            // Only a kernel with one element for each work-item can say which element it was.
            let choice = self.batch.plan.plainly();
            let target = target(Some(info), choice.schedule, self.batch.round.job.single_precision);
            self.launcher = Launcher::build(self.batch, self.at, choice, target, &self.work, report)?;
            return Ok(None);
        }
        experience.seconds_per_item.insert(info.index, seconds.max(1e-6) / landed.items.len() as f64);
        (self.owed.start, self.last_size) = (landed.items.end, landed.items.len());
        Ok(Some(landed))
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        // Any failure here is the device's, and the next job reports it.
        let _ = self.recall();
    }
}
