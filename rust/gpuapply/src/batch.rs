//! Runs one kernel over a set of elements, cut into launches that go to whichever device is free.

use std::ops::Range;
use std::time::{Duration, Instant};

use gpuapply_compiler::{InputValue, Inquiry, ResultLayout, SiteKind, StringTable};

use crate::cache::Entry;
use crate::decode::{Decoder, Rows};
use crate::job::{DenseBuffer, DenseKind, Job, JobError, Report, Session};
use crate::results::{Collector, DenseShape};
use crate::transfer::Upload;
use crate::worker::{Landed, Station, Worker};

const REPORTING_INTERVAL: Duration = Duration::from_millis(40);
const SHARED_WAIT: Duration = Duration::from_micros(500);

/// An *item* is a place in this list, counted from zero.
#[derive(Clone)]
pub enum Elements<'e> {
    Range(Range<usize>),
    /// In increasing order.
    Chosen(&'e [usize]),
}

impl Elements<'_> {
    fn len(&self) -> usize {
        match self {
            Elements::Range(range) => range.len(),
            Elements::Chosen(chosen) => chosen.len(),
        }
    }

    fn at(&self, item: usize) -> usize {
        match self {
            Elements::Range(range) => range.start + item,
            Elements::Chosen(chosen) => chosen[item],
        }
    }
}

#[derive(Default)]
pub struct Findings {
    /// The lowest element that met each error or warning site.
    pub lowest: Vec<Option<usize>>,
    /// Elements in increasing order, each with the site at which it gave up.
    pub unfinished: Vec<(usize, usize)>,
    pub undecoded: Vec<usize>,
}

pub struct Batch<'b> {
    pub job: &'b Job,
    pub elements: Elements<'b>,
    pub streams: &'b [u32],
    pub stations: &'b [Station],
}

impl Batch<'_> {
    pub fn run(
        &self,
        entry: &mut Entry,
        inquiry: &mut Inquiry,
        session: &mut dyn Session,
        collector: &mut Collector,
        report: &mut Report,
    ) -> Result<Findings, JobError> {
        let plan = entry.plan.clone();
        let mut strings: StringTable = plan.strings.clone();
        let value = |&input| inquiry.resident(input).map_or_else(|| Ok(inquiry.value(input, &mut strings)), Err);
        let values: Vec<Result<InputValue, _>> = plan.inputs.iter().map(value).collect();
        let (start, single) = (Instant::now(), self.job.single_precision);
        let devices = || self.stations.iter().map(|station| &station.device);
        let uploads = values.iter().map(|value| match value {
            Ok(value) => Ok(Upload::of(value, single)),
            Err(resident) => Upload::resident(resident.clone(), devices(), single, session),
        });
        let uploads: Vec<Upload> = uploads.collect::<Result<_, _>>()?;
        report.seconds.upload += start.elapsed().as_secs_f64();
        let decoder = Decoder::new(&plan.result, inquiry, strings);
        let dense = decoder.dense_shape(&plan.result);
        let width = dense.as_ref().map_or(0, |shape| shape.width);
        let mut workers = Vec::new();
        for station in self.stations {
            workers.push(Worker::new(
                station,
                self,
                entry,
                &uploads,
                (width, dense.as_ref().map(|shape| shape.kind)),
                report,
            )?);
        }
        if let Elements::Range(_) = self.elements {
            collector.start(dense.clone(), session);
        }
        let mut findings = Findings { lowest: vec![None; plan.sites().len()], ..Findings::default() };
        let mut queues = self.queues();
        let (mut finished, mut limit, mut last_report) =
            (self.job.elements.len() - self.elements.len(), usize::MAX, Instant::now());
        loop {
            let patience = if workers.len() == 1 { REPORTING_INTERVAL } else { SHARED_WAIT };
            let mut busy = false;
            for (at, worker) in workers.iter_mut().enumerate() {
                let shared_by = if queues.len() == 1 { self.stations.len() } else { 1 };
                let queue = &mut queues[if shared_by > 1 { 0 } else { at }];
                queue.end = queue.end.min(limit).max(queue.start);
                worker.take_work(queue, shared_by, &entry.experience)?;
                busy |= worker.is_busy();
                let Some(landed) = worker.poll(patience, &mut entry.experience, report)? else { continue };
                finished += landed.items.len() - landed.unfinished.len();
                for (site, item) in landed.lowest.iter().enumerate().filter_map(|(site, item)| Some((site, (*item)?))) {
                    let element = self.elements.at(item);
                    findings.lowest[site] = Some(findings.lowest[site].map_or(element, |known| known.min(element)));
                    limit = if plan.sites()[site].kind == SiteKind::Error { limit.min(item) } else { limit };
                }
                findings
                    .unfinished
                    .extend(landed.unfinished.iter().map(|&(item, site)| (self.elements.at(item), site)));
                if limit == usize::MAX {
                    let start = Instant::now();
                    let undecoded =
                        self.collect(&landed, &plan.result, &decoder, dense.as_ref(), session, collector)?;
                    findings.undecoded.extend(undecoded);
                    report.seconds.download += start.elapsed().as_secs_f64();
                }
            }
            if !busy {
                break;
            }
            if last_report.elapsed() >= REPORTING_INTERVAL {
                last_report = Instant::now();
                session.keep_going(finished).then_some(()).ok_or(JobError::Cancelled)?;
            }
        }
        findings.unfinished.sort_unstable();
        Ok(findings)
    }

    /// The items for each device, or one range for all to share.
    fn queues(&self) -> Vec<Range<usize>> {
        let whole = self.elements.len();
        let Some(loading) = self.job.loading.as_ref().filter(|loading| loading.len() > 1) else {
            return std::iter::once(0..whole).collect();
        };
        let total: f64 = loading.iter().sum();
        let edge = |devices: usize| (loading[..devices].iter().sum::<f64>() / total * whole as f64).round() as usize;
        (0..loading.len()).map(|device| edge(device)..edge(device + 1).min(whole)).collect()
    }

    /// Stores a launch's results. Returns the elements whose results hold unknown text.
    fn collect(
        &self,
        landed: &Landed,
        layout: &ResultLayout,
        decoder: &Decoder,
        dense: Option<&DenseShape>,
        session: &mut dyn Session,
        collector: &mut Collector,
    ) -> Result<Vec<usize>, JobError> {
        if let (Some(shape), Elements::Range(_)) = (dense, &self.elements) {
            let cells = landed.items.start * shape.width..landed.items.end * shape.width;
            match session.allocated() {
                DenseBuffer::Integers(all) => landed.rows[0].read_integers(&mut all[cells])?,
                DenseBuffer::Doubles(all) => landed.rows[1].read_doubles(&mut all[cells])?,
            }
            let unknown = shape.attributes.is_none().then(|| landed.items.clone().map(|item| self.elements.at(item)));
            return Ok(unknown.into_iter().flatten().collect());
        }
        let rows = Rows {
            integers: landed.rows[0].integers()?,
            reals: landed.rows[1].doubles()?,
            integer_pool: landed.pools[0].integers()?,
            real_pool: landed.pools[1].doubles()?,
        };
        let mut skipped = landed.unfinished.iter().map(|&(item, _)| item).peekable();
        let mut undecoded = Vec::new();
        for (row, item) in landed.items.clone().enumerate().filter(|(_, item)| skipped.next_if_eq(item).is_none()) {
            let object = match dense {
                Some(shape) if shape.kind == DenseKind::Double => shape.object(&[], &rows.reals, row),
                Some(shape) => shape.object(&rows.integers, &[], row),
                None => decoder.row(layout, &rows, row),
            };
            match object {
                Some(object) => collector.put(self.elements.at(item), object),
                None => undecoded.push(self.elements.at(item)),
            }
        }
        Ok(undecoded)
    }
}
