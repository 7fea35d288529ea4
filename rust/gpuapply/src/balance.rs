//! Runs a batch, cut into launches that go to whichever device is free.

use std::ops::Range;
use std::time::{Duration, Instant};

use bytemuck::cast_slice_mut;
use gpuapply_compiler::SiteKind;
use gpuapply_device::{DeviceError, DeviceKind, fault_in};

use crate::batch::Batch;
use crate::job::{DenseBuffer, JobError, Report, Session};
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
    /// Elements in increasing order, each with the site at which it gave up.
    pub unfinished: Vec<(usize, usize)>,
    pub undecoded: Vec<usize>,
}

/// Is handed each launch's results.
type Store<'s> = &'s mut dyn FnMut(&FinishedLaunch, &mut dyn Session) -> Result<(), JobError>;

pub fn run_batch(
    batch: &Batch,
    profile: &mut Profile,
    session: &mut dyn Session,
    report: &mut Report,
    store: Store,
) -> Result<Findings, JobError> {
    let (elements, sites, devices) = (batch.elements, batch.plan.sites(), batch.devices.len());
    let mut workers =
        (0..devices).map(|at| Worker::new(batch, at, profile, report)).collect::<Result<Vec<_>, DeviceError>>()?;
    if elements.are_consecutive() {
        report.schedule = workers[0].schedule();
    }
    let mut findings = Findings { lowest: vec![None; sites.len()], ..Findings::default() };
    let mut queues = queues(batch);
    let (shared_by, patience) =
        (if queues.len() == 1 { devices } else { 1 }, if devices == 1 { REPORTING_INTERVAL } else { SHARED_WAIT });
    let mut done = if elements.are_consecutive() { 0 } else { batch.job.elements.len() - elements.len() };
    let (mut failed, mut busy, mut last_report) = (false, true, Instant::now());
    let mut unallocated = batch.dense.filter(|_| elements.are_consecutive());
    while std::mem::take(&mut busy) {
        for (at, worker) in workers.iter_mut().enumerate() {
            let finished = worker.poll(patience, profile, report)?;
            for (site, item) in finished.iter().flat_map(|finished| finished.lowest.iter().enumerate()) {
                let Some(item) = *item else { continue };
                findings.lowest[site] = findings.lowest[site].into_iter().chain([elements.at(item)]).min();
                if sites[site].kind == SiteKind::Error {
                    failed = true;
                    queues.iter_mut().for_each(|queue| queue.end = queue.end.min(item).max(queue.start));
                }
            }
            // The next launch runs while this one's results are read.
            worker.take_work(&mut queues[if shared_by > 1 { 0 } else { at }], shared_by, profile)?;
            busy |= worker.is_busy();
            let Some(finished) = finished else { continue };
            done += finished.items.len() - finished.unfinished.len();
            findings.unfinished.extend(finished.unfinished.iter().map(|&(item, site)| (elements.at(item), site)));
            if !failed {
                let start = Instant::now();
                store(&finished, session)?;
                report.seconds.download += start.elapsed().as_secs_f64();
            }
        }
        if let Some(shape) = unallocated.take() {
            allocate_result(batch, shape, session);
        }
        if busy && last_report.elapsed() >= REPORTING_INTERVAL {
            last_report = Instant::now();
            session.keep_going(done).then_some(()).ok_or(JobError::Cancelled)?;
        }
    }
    findings.unfinished.sort_unstable();
    Ok(findings)
}

/// Called once the first launches are under way, so that the host's garbage collection and page faults overlap them.
fn allocate_result(batch: &Batch, shape: &DenseShape, session: &mut dyn Session) {
    let room = session.allocate(shape.kind, shape.width * batch.elements.len());
    if batch.devices.iter().all(|open| open.info().kind != DeviceKind::Cpu) {
        fault_in(first_bytes(match room {
            DenseBuffer::Integers(cells) => cast_slice_mut(cells),
            DenseBuffer::Doubles(cells) => cast_slice_mut(cells),
        }));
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

/// As much as can be made ready without keeping an interrupt waiting.
fn first_bytes(all: &mut [u8]) -> &mut [u8] {
    let length = all.len().min(256 << 20);
    &mut all[..length]
}
