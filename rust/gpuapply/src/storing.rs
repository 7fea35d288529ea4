//! Takes what each launch wrote to where the job keeps it.

use gpuapply_compiler::{Leaf, Plan, ResultField, ResultLayout, SiteKind};

use crate::decode::Decoder;
use crate::elements::Elements;
use crate::job::{DenseBuffer, DenseKind, Gathering, Job, JobError, Object, Results, Session, Values};
use crate::notes::{Notes, codes_read};
use crate::objects::Text;
use crate::readback::{FinishedLaunch, Rows};
use crate::results::{Collector, DenseShape};
use crate::table::{Source, Table};
use crate::tally::widened;
use crate::totals::{Totals, add_on_device, is_for_device};
use crate::transcript::Transcript;

/// How the launches of one round are read.
pub struct Reading<'r> {
    pub job: &'r Job,
    pub elements: &'r Elements<'r>,
    pub plan: &'r Plan,
    pub decoder: &'r Decoder<'r>,
    pub dense: Option<&'r DenseShape>,
}

enum Gathered {
    Each(Collector),
    Columns(Table),
    Totals(Totals),
}

pub struct Store {
    gathered: Gathered,
    pub transcript: Transcript,
}

impl Store {
    pub fn new(job: &Job) -> Store {
        let gathered = match job.gathering {
            Gathering::Each => Gathered::Each(Collector::new(job)),
            Gathering::Columns => Gathered::Columns(Table::new(job.elements.clone())),
            Gathering::Totals => Gathered::Totals(Totals::default()),
        };
        Store { gathered, transcript: Transcript::default() }
    }

    /// For the round that runs all elements.
    pub fn start(&mut self, dense: Option<DenseShape>) {
        if let Gathered::Each(collector) = &mut self.gathered {
            collector.start(dense);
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
        let mut unworded = self.hear(finished, reading, session)?;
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
                    DenseBuffer::Integers(all) => finished.rows[0].read_integers(&mut all[cells])?,
                    DenseBuffer::Doubles(all) => finished.rows[1].read_doubles(&mut all[cells])?,
                }
            }
            (Gathered::Totals(totals), Some(shape)) => {
                if let Some((_, first)) = kept().next() {
                    add_dense(totals, finished, shape, (first, &skipped), reading.job)?;
                }
            }
            _ => unworded.extend(self.take_rows(finished, &kept, reading, session)?),
        }
        Ok(unworded)
    }

    fn hear(
        &mut self,
        finished: &FinishedLaunch,
        reading: &Reading,
        session: &mut dyn Session,
    ) -> Result<Vec<usize>, JobError> {
        if finished.last_said == 0 {
            return Ok(Vec::new());
        }
        let (pool, sites) = (finished.pools[0].integers()?, reading.plan.sites());
        let element_of = |row: usize| {
            let item = finished.items.start + row;
            let ending = finished.unfinished.binary_search_by_key(&item, |&(item, _)| item).ok();
            let has_failed =
                |at: usize| sites.get(finished.unfinished[at].1).is_some_and(|it| it.kind == SiteKind::Failure);
            ending.is_none_or(has_failed).then(|| reading.elements.at(item))
        };
        let mut notes = Notes::new(&reading.decoder.strings, &pool, reading.job.single_precision);
        Ok(self.transcript.hear((&pool, finished.last_said), element_of, &mut notes, session))
    }

    /// `kept` gives the rows that hold results, each with its element.
    fn take_rows<I: Iterator<Item = (usize, usize)>>(
        &mut self,
        finished: &FinishedLaunch,
        kept: &dyn Fn() -> I,
        reading: &Reading,
        session: &mut dyn Session,
    ) -> Result<Vec<usize>, JobError> {
        let rows = Rows::of(finished)?;
        let decode = |row: usize, text: Text| match reading.dense {
            Some(shape) => shape.object(&rows.integers, &rows.reals, row),
            None => reading.decoder.row(&reading.plan.result, &rows, row, text),
        };
        let mut notes = Notes::new(&reading.decoder.strings, &rows.integer_pool, reading.job.single_precision);
        if reading.plan.needs.notes {
            notes.word(codes_read(|text| kept().for_each(|(row, _)| drop(decode(row, text)))), session);
        }
        let text = &|code| notes.text(code);
        if let (Gathered::Columns(table), true) = (&mut self.gathered, reading.elements.are_consecutive()) {
            let (first, count) = (reading.elements.at(finished.items.start), finished.items.len());
            let model = kept().next().and_then(|(row, _)| decode(row, text));
            let sources = model.as_ref().and_then(|model| sources(reading, &rows, count, model, kept, text));
            let put = |(model, sources): (_, Vec<_>)| {
                table.put_all(first..first + count, &model, sources.into_iter(), session)
            };
            if model.zip(sources).is_some_and(put) {
                return Ok(Vec::new());
            }
        }
        let mut undecoded = Vec::new();
        for (row, element) in kept() {
            match (decode(row, text), &mut self.gathered) {
                (None, _) => undecoded.push(element),
                (Some(object), Gathered::Each(collector)) => collector.put(element, object),
                (Some(object), Gathered::Columns(table)) => table.put(element, object, session),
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

/// Where the `count` rows have each cell, if all are laid out as `model`, which is one of them.
fn sources<'s, I: Iterator<Item = (usize, usize)>>(
    reading: &Reading,
    rows: &'s Rows,
    count: usize,
    model: &Object,
    kept: &dyn Fn() -> I,
    text: Text,
) -> Option<Vec<Source<'s>>> {
    let (form, fields, integers, reals) = match (&reading.plan.result, reading.dense) {
        (ResultLayout::Rows { form, fields, integers, reals }, _) => (form, fields, *integers, *reals),
        (_, dense) => {
            let &DenseShape { kind, width, .. } = dense?;
            let source = |at: usize| match kind {
                DenseKind::Double => Source::Reals(&rows.reals[at..], width),
                _ => Source::Integers(&rows.integers[at..], width),
            };
            return Some((0..width).map(source).collect());
        }
    };
    let source = |(at, leaf): (usize, &Leaf)| {
        let Leaf::Field(field) = *leaf else { return Some(Source::Same) };
        let vector = if let Values::List(items) = &model.values { &items[at] } else { model };
        match (fields[field], &vector.values) {
            (ResultField::Int { column }, Values::Character(_)) => {
                let mut texts = vec![None; count];
                kept()
                    .try_for_each(|(row, _)| text(rows.integers[row * integers + column]).map(|it| texts[row] = it))?;
                Some(Source::Texts(texts))
            }
            (ResultField::Int { column }, _) => Some(Source::Integers(&rows.integers[column..], integers)),
            (ResultField::Real { column, .. }, _) => Some(Source::Reals(&rows.reals[column..], reals)),
            _ => None,
        }
    };
    form.flat_leaves()?.into_iter().enumerate().map(source).collect()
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
