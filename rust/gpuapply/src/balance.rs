//! Runs a batch, cut into launches that go to whichever device is free.

use std::ops::Range;
use std::time::{Duration, Instant};

use gpuapply_compiler::SiteKind;
use gpuapply_device::{DeviceError, DeviceKind};

use crate::batch::Batch;
use crate::job::{DenseBuffer, JobError, Report, Session};
use crate::kernels::{Books, order};
use crate::open_device::workload;
use crate::profile::Profile;
use crate::readback::FinishedLaunch;
use crate::results::DenseShape;
use crate::worker::Worker;

const REPORTING_INTERVAL: Duration = Duration::from_millis(40);
const SHARED_WAIT: Duration = Duration::from_micros(500);

#[derive(Default)]
pub struct Findings {
    /// The lowest element that met each error or warning site.
    pub lowest: Vec<Option<usize>>,
    /// As in [`FinishedLaunch`].
    pub warned: Vec<usize>,
    /// Elements in increasing order, each with the site at which it gave up.
    pub unfinished: Vec<(usize, usize)>,
    pub undecoded: Vec<usize>,
}

/// Is handed each launch, and whether some element has failed, after which only output counts.
type Store<'s> = &'s mut dyn FnMut(&FinishedLaunch, bool, &mut dyn Session) -> Result<(), JobError>;

/// Devices may share threads, so all are told to stop before any is waited for.
struct Crew<'c>(Vec<Worker<'c>>);

impl Drop for Crew<'_> {
    fn drop(&mut self) {
        // Any failure here is the device's, and the next job reports it.
        self.0.iter().for_each(|worker| drop(worker.interrupt()));
    }
}

impl Findings {
    /// Notes what a launch met. Returns its lowest item that failed.
    fn note(&mut self, finished: &FinishedLaunch, batch: &Batch) -> Option<usize> {
        let (elements, sites) = (batch.elements, batch.plan.sites());
        for (lowest, item) in self.lowest.iter_mut().zip(&finished.lowest) {
            *lowest = lowest.iter().copied().chain(item.map(|item| elements.at(item))).min();
        }
        self.warned.iter_mut().zip(&finished.warned).for_each(|(all, more)| *all += more);
        self.unfinished.extend(finished.unfinished.iter().map(|&(item, site)| (elements.at(item), site)));
        let errors = sites.iter().zip(&finished.lowest).filter(|(site, _)| site.kind == SiteKind::Error);
        errors.filter_map(|(_, &item)| item).min()
    }
}

pub fn run_batch(
    batch: &Batch,
    profile: &mut Profile,
    session: &mut dyn Session,
    report: &mut Report,
    store: Store,
) -> Result<Findings, JobError> {
    let (elements, devices) = (batch.elements, batch.devices.len());
    let books = &mut Books { profile, report, session };
    (1..devices).try_for_each(|at| build_ahead(batch, at, books))?;
    let mut crew = Crew((0..devices).map(|at| Worker::new(batch, at, books)).collect::<Result<_, _>>()?);
    let workers = &mut crew.0;
    let sites = batch.plan.sites().len();
    let mut findings = Findings { lowest: vec![None; sites], warned: vec![0; sites], ..Findings::default() };
    let mut queues = queues(batch);
    let (shared_by, patience) =
        (if queues.len() == 1 { devices } else { 1 }, if devices == 1 { REPORTING_INTERVAL } else { SHARED_WAIT });
    let mut done = if elements.are_consecutive() { 0 } else { batch.job.elements.len() - elements.len() };
    let (mut failed, mut busy, mut last_report) = (false, true, Instant::now());
    let mut unallocated = batch.dense_in_room();
    if let Some(shape) = unallocated.take_if(|_| !batch.lent.is_empty()) {
        allocate_result(batch, shape, books.session);
    }
    while std::mem::take(&mut busy) {
        for at in 0..devices {
            let finished = workers[at].poll(patience, books)?;
            done += finished.as_ref().map_or(0, |finished| finished.items.len() - finished.unfinished.len());
            if let Some(item) = finished.as_ref().and_then(|finished| findings.note(finished, batch)) {
                failed = true;
                queues.iter_mut().for_each(|queue| queue.end = queue.end.min(item).max(queue.start));
                workers.iter_mut().try_for_each(|worker| worker.forget_after(item))?;
            }
            let (worker, queue) = (&mut workers[at], &mut queues[if shared_by > 1 { 0 } else { at }]);
            if let Some(finished) = finished.filter(|_| !failed || batch.plan.needs.output) {
                if worker.overlaps(&finished) {
                    worker.take_work(queue, shared_by, books)?;
                }
                let start = Instant::now();
                // Freeing the buffers can wait for a kernel just as reading them can.
                worker.download(|| store(&{ finished }, failed, books.session))?;
                books.report.seconds.download += start.elapsed().as_secs_f64();
            }
            worker.take_work(queue, shared_by, books)?;
            busy |= worker.is_busy();
        }
        if let Some(shape) = unallocated.take() {
            allocate_result(batch, shape, books.session);
        }
        if busy && last_report.elapsed() >= REPORTING_INTERVAL {
            last_report = Instant::now();
            let running: usize = workers.iter().map(Worker::progress).sum();
            books.session.keep_going(done + running).then_some(()).ok_or(JobError::Cancelled)?;
        }
    }
    if elements.are_consecutive() {
        books.report.schedule = std::mem::take(&mut workers[0].schedule);
    }
    findings.unfinished.sort_unstable();
    Ok(findings)
}

/// Starts the build that a device will need, so that it runs beside another.
pub fn build_ahead(batch: &Batch, at: usize, books: &mut Books) -> Result<(), DeviceError> {
    let info = batch.devices[at].info();
    if info.builds_in_turn() || books.profile.seconds_per_item.contains_key(&info.index) {
        return Ok(());
    }
    let work = workload(Some(info), batch.scalars, batch.elements)?;
    let order = order(batch, at, batch.plan.choose(&work), &work, books)?;
    if !order.was_built() {
        books.report.cached = false;
        order.start()?;
    }
    Ok(())
}

/// Unless kernels write there, this waits until the first launches are under way, so that the host's garbage
/// collection and page faults overlap them.
fn allocate_result(batch: &Batch, shape: &DenseShape, session: &mut dyn Session) {
    let room = session.allocate(shape.kind, shape.width * batch.elements.len());
    if batch.devices.iter().all(|open| open.info().kind != DeviceKind::Cpu) {
        DenseBuffer::fault_in([room]);
    }
}

/// The items for each device, or one range for all to share.
fn queues(batch: &Batch) -> Vec<Range<usize>> {
    let whole = batch.elements.len();
    let Some(loading) = batch.job.loading.as_ref().filter(|_| batch.devices.len() > 1) else {
        return std::iter::once(0..whole).collect();
    };
    let total: f64 = loading.iter().sum();
    let edge = |devices: usize| (loading[..devices].iter().sum::<f64>() / total * whole as f64).round() as usize;
    (0..loading.len()).map(|device| edge(device)..edge(device + 1).min(whole)).collect()
}
