//! Takes what each launch wrote to where the job keeps it.

use gpuapply_compiler::{ResultField, SiteKind};

use crate::columns::{blank_row, lent_columns, take_columns};
use crate::job::{DenseBuffer, DenseKind, Gathering, Job, JobError, Object, Results, Session};
use crate::lending::Lent;
use crate::notes::{Notes, codes_read};
use crate::objects::Text;
use crate::readback::{FinishedLaunch, Rows};
use crate::reading::Reading;
use crate::results::{Collector, DenseShape};
use crate::table::Table;
use crate::tally::widened;
use crate::totals::{Totals, add_on_device, is_for_device};
use crate::transcript::Transcript;

enum Gathered {
    Each(Collector),
    Columns(Table),
    Totals(Totals),
}

pub struct Store {
    gathered: Gathered,
    pub transcript: Transcript,
    /// Elements that failed in a kernel whose checks were moved, so that their output may not be R's. It is not kept.
    pub unheard: Vec<usize>,
}

impl Store {
    pub fn new(job: &Job) -> Store {
        let gathered = match job.gathering {
            Gathering::Each => Gathered::Each(Collector::new(job)),
            Gathering::Columns => Gathered::Columns(Table::new(job.elements.clone())),
            Gathering::Totals => Gathered::Totals(Totals::default()),
        };
        Store { gathered, transcript: Transcript::default(), unheard: Vec::new() }
    }

    /// For the round that runs all elements.
    pub fn start(&mut self, dense: Option<DenseShape>) {
        if let Gathered::Each(collector) = &mut self.gathered {
            collector.start(dense);
        }
    }

    /// The rooms that kernels should write in place. They have arguments for the fields in `columns`.
    pub fn rooms_to_lend(
        &mut self,
        columns: &[ResultField],
        reading: &Reading,
        session: &mut dyn Session,
    ) -> Vec<Lent> {
        let pays = |lent: &Lent| lent.pays(reading.elements);
        match &mut self.gathered {
            Gathered::Each(_) => reading.dense.map(Lent::dense).filter(pays).into_iter().collect(),
            Gathered::Columns(table) => lent_columns(columns, reading)
                .filter(|lent| lent.iter().any(pays))
                .filter(|_| blank_row(reading).is_some_and(|model| table.lay_out(&model, session)))
                .unwrap_or_default(),
            Gathered::Totals(_) => Vec::new(),
        }
    }

    pub fn end_round(&mut self, session: &mut dyn Session) {
        if let Gathered::Columns(table) = &mut self.gathered {
            table.forget_unused(session);
        }
    }

    /// Returns the elements whose results or output hold text that cannot be made.
    pub fn take(
        &mut self,
        finished: &FinishedLaunch,
        has_failed: bool,
        reading: &Reading,
        session: &mut dyn Session,
    ) -> Result<Vec<usize>, JobError> {
        let pool = finished.pools[0].integers()?;
        let mut unworded = self.hear(finished, &pool, reading, session);
        if has_failed {
            return Ok(unworded);
        }
        let elements = || finished.items.clone().map(|item| reading.elements.at(item));
        // A flag for each row that holds no result, unless all do.
        let mut skipped = Vec::new();
        if !(finished.unfinished.is_empty() && unworded.is_empty()) {
            skipped.extend(elements().map(|element| u8::from(unworded.binary_search(&element).is_ok())));
            finished.unfinished.iter().for_each(|&(item, _)| skipped[item - finished.items.start] = 1);
        }
        let kept = || elements().enumerate().filter(|&(row, _)| skipped.get(row).is_none_or(|&flag| flag == 0));
        match (&mut self.gathered, reading.dense) {
            (_, Some(DenseShape { attributes: None, .. })) => unworded.extend(kept().map(|(_, element)| element)),
            (Gathered::Each(_), Some(shape)) if reading.elements.are_consecutive() => {
                let cells = finished.items.start * shape.width..finished.items.end * shape.width;
                match session.allocated() {
                    _ if finished.is_in_place => {}
                    DenseBuffer::Integers(all) => finished.rows[0].read_integers(0, &mut all[cells])?,
                    DenseBuffer::Doubles(all) => finished.rows[1].read_doubles(0, &mut all[cells])?,
                }
            }
            (Gathered::Totals(totals), Some(shape)) => {
                if let Some((_, first)) = kept().next() {
                    add_dense(totals, finished, shape, (first, &skipped), reading.job)?;
                }
            }
            _ => unworded.extend(self.take_rows(finished, pool, &kept, reading, session)?),
        }
        Ok(unworded)
    }

    fn hear(
        &mut self,
        finished: &FinishedLaunch,
        pool: &[i32],
        Reading { job, elements, plan, decoder, .. }: &Reading,
        session: &mut dyn Session,
    ) -> Vec<usize> {
        if !plan.needs.output {
            return Vec::new();
        }
        let (sites, keeps_order) = (plan.sites(), plan.keeps_order());
        let is_failure = |site: usize| sites.get(site).is_some_and(|site| site.kind == SiteKind::Failure);
        if !keeps_order {
            let failed = finished.unfinished.iter().filter(|&&(_, site)| is_failure(site));
            self.unheard.extend(failed.map(|&(item, _)| elements.at(item)));
        }
        let element_of = |row: usize| {
            let item = finished.items.start + row;
            let ending = finished.unfinished.binary_search_by_key(&item, |&(item, _)| item).ok();
            ending.is_none_or(|at| keeps_order && is_failure(finished.unfinished[at].1)).then(|| elements.at(item))
        };
        let mut notes = Notes::new(&decoder.strings, pool, job.single_precision);
        self.transcript.hear((pool, finished.last_said), element_of, &mut notes, session)
    }

    /// `kept` gives the rows that hold results, each with its element.
    fn take_rows<I: Iterator<Item = (usize, usize)>>(
        &mut self,
        finished: &FinishedLaunch,
        integer_pool: Vec<i32>,
        kept: &dyn Fn() -> I,
        reading: &Reading,
        session: &mut dyn Session,
    ) -> Result<Vec<usize>, JobError> {
        if let Gathered::Columns(table) = &mut self.gathered {
            if take_columns(table, finished, kept, reading, session)? {
                return Ok(Vec::new());
            }
        }
        let rows = Rows::of(finished, integer_pool)?;
        let decode = |row: usize, text: Text| match reading.dense {
            Some(shape) => shape.object(&rows.integers, &rows.reals, row),
            None => reading.decoder.row(&reading.plan.result, &rows, row, text),
        };
        let mut notes = Notes::new(&reading.decoder.strings, &rows.integer_pool, reading.job.single_precision);
        if reading.plan.needs.notes {
            notes.word(codes_read(|text| kept().for_each(|(row, _)| drop(decode(row, text)))), session);
        }
        let text = &|code| notes.text(code);
        let mut undecoded = Vec::new();
        for (row, element) in kept() {
            match (decode(row, text), &mut self.gathered) {
                (None, _) => undecoded.push(element),
                (Some(object), Gathered::Each(collector)) => collector.put(element, object),
                (Some(object), Gathered::Columns(table)) => table.put(element, object, session)?,
                (Some(object), Gathered::Totals(totals)) => totals.add(element, &object),
            }
        }
        Ok(undecoded)
    }

    /// The elements in `left` and `failed` have no result.
    pub fn finish(self, session: &mut dyn Session, left: &[usize], failed: &[usize]) -> Results {
        match self.gathered {
            Gathered::Each(collector) => collector.finish(session, left, failed),
            Gathered::Columns(table) => table.finish(),
            Gathered::Totals(totals) => Results::Totals(totals.finish()),
        }
    }
}

/// `first` is the lowest element whose row is not `skipped`.
fn add_dense(
    totals: &mut Totals,
    finished: &FinishedLaunch,
    shape: &DenseShape,
    (first, skipped): (usize, &[u8]),
    job: &Job,
) -> Result<(), JobError> {
    let (rows, is_double) = (finished.items.len(), shape.kind == DenseKind::Double);
    let model = shape.object(&vec![0; shape.width], &vec![0.0; shape.width], 0).unwrap_or(Object::NULL);
    let cells = &mut totals.of(&model, first, rows - skipped.iter().filter(|&&flag| flag > 0).count()).cells;
    let results = &finished.rows[usize::from(is_double)];
    let suits_device = is_for_device(rows, job.elements.len() * shape.width) && !(is_double && job.single_precision);
    if let Some(buffer) = results.buffer.as_ref().filter(|_| suits_device) {
        return Ok(add_on_device(cells, buffer, shape.kind, rows, skipped)?);
    }
    let numbers = if is_double { results.doubles()? } else { results.integers()?.into_iter().map(widened).collect() };
    for (row, numbers) in numbers.chunks(shape.width).take(rows).enumerate() {
        if skipped.get(row).is_none_or(|&flag| flag == 0) {
            cells.iter_mut().zip(numbers).for_each(|(cell, &number)| cell.add(number));
        }
    }
    Ok(())
}
