//! Gathers results that are rows into the columns of a table, with no value of the host's for each.

use std::ops::Range;

use gpuapply_device::DeviceError;

use crate::job::{DenseBuffer, DenseKind, Object, Results, Session, TableColumn, Values};
use crate::tally::widened;
use crate::transfer::DeviceCells;

/// Where a launch has the cells of one column.
pub enum Source {
    /// All rows have the model's.
    Same,
    /// From this one of the launch's integers or reals on.
    Numbers(usize),
    Texts(Vec<Option<String>>),
    /// The kernel wrote them to the column.
    InPlace,
}

/// One value of a row, as a place in a vector.
#[derive(Clone, Copy)]
struct Cell<'c> {
    vector: &'c Object,
    at: usize,
    /// Those that belong to its column.
    attributes: &'c [(String, Object)],
}

struct Column {
    name: String,
    /// `None` for text.
    kind: Option<DenseKind>,
    own: TableColumn,
}

pub struct Table {
    elements: Range<usize>,
    /// Those of the first row that came or is expected.
    columns: Vec<Column>,
    has_rows: bool,
    others: Vec<(usize, Object)>,
}

impl Cell<'_> {
    fn kind(self) -> Option<DenseKind> {
        self.vector.dense_kind().map(|(kind, _)| kind)
    }

    fn text(self) -> Option<String> {
        if let Values::Character(texts) = &self.vector.values { texts[self.at].clone() } else { None }
    }

    fn fits(self, column: &Column) -> bool {
        let is_gap = self.kind() == Some(DenseKind::Logical) && self.vector.number(self.at).is_nan();
        let is_like = self.kind().is_some() == column.kind.is_some() && self.attributes == column.own.attributes;
        is_like || (is_gap && self.attributes.is_empty())
    }
}

/// The names and values of a result that is one row.
fn cells_of(row: &Object) -> Option<(&[Option<String>], Vec<Cell<'_>>)> {
    let Values::Character(names) = &row.attribute("names")?.values else { return None };
    let length = |vector: &Object| match &vector.values {
        Values::Character(texts) => Some(texts.len()),
        _ => vector.dense_kind().map(|(_, length)| length),
    };
    let cells = match &row.values {
        Values::List(items) if items.iter().all(|item| length(item) == Some(1) && !has_own_shape(item)) => {
            let own = |vector| -> &[_] {
                if Object::attribute(vector, "class").is_some() { &vector.attributes } else { &[] }
            };
            items.iter().map(|vector| Cell { vector, at: 0, attributes: own(vector) }).collect()
        }
        _ if row.attributes.len() == 1 => {
            (0..length(row)?).map(|at| Cell { vector: row, at, attributes: &[] }).collect()
        }
        _ => return None,
    };
    Some((names, cells))
}

/// Whether it is an object with attributes that would not fit a longer vector.
fn has_own_shape(vector: &Object) -> bool {
    vector.attribute("class").is_some() && ["names", "dim", "tsp"].iter().any(|name| vector.attribute(name).is_some())
}

impl Table {
    pub fn new(elements: Range<usize>) -> Table {
        Table { elements, columns: Vec::new(), has_rows: false, others: Vec::new() }
    }

    /// Makes the columns for rows like `model` before any has come, and says whether it could.
    pub fn lay_out(&mut self, model: &Object, session: &mut dyn Session) -> bool {
        self.columns.is_empty() && cells_of(model).is_some_and(|(names, cells)| self.admits(names, &cells, session))
    }

    /// Drops columns for which no row came, so that a row of another kernel may lay down its own.
    pub fn forget_unused(&mut self, session: &mut dyn Session) {
        if !self.has_rows {
            self.columns.clear();
            session.allocate_columns(&[], 0);
        }
    }

    pub fn put(&mut self, element: usize, row: Object, session: &mut dyn Session) -> Result<(), DeviceError> {
        let sources = std::iter::repeat_with(|| Source::Same);
        if !self.put_all(element..element + 1, &row, sources, &[DeviceCells::NONE; 2], session)? {
            self.others.push((element, row));
        }
        Ok(())
    }

    /// Stores rows that have the names, types and attributes of `model`, and says whether that fits the columns.
    pub fn put_all(
        &mut self,
        elements: Range<usize>,
        model: &Object,
        sources: impl Iterator<Item = Source>,
        [integers, reals]: &[DeviceCells; 2],
        session: &mut dyn Session,
    ) -> Result<bool, DeviceError> {
        let Some((_, cells)) = cells_of(model).filter(|(names, cells)| self.admits(names, cells, session)) else {
            return Ok(false);
        };
        for (at, (column, cell)) in self.columns.iter_mut().zip(&cells).enumerate() {
            widen(column, cell.kind(), (at, self.elements.len()), session);
        }
        let rooms = session.columns();
        if rooms.len() != self.columns.len() {
            return Ok(false);
        }
        let rows = || elements.start - self.elements.start..elements.end - self.elements.start;
        let (mut integer_runs, mut real_runs) = (Vec::new(), Vec::new());
        for (((column, cell), source), room) in self.columns.iter_mut().zip(cells).zip(sources).zip(rooms) {
            match (&mut column.own.texts, room, source) {
                (.., Source::InPlace) => {}
                (Some(texts), _, Source::Texts(own)) => {
                    texts[rows()].iter_mut().zip(own).for_each(|(to, from)| *to = from)
                }
                (Some(texts), ..) => texts[rows()].fill(cell.text()),
                (_, DenseBuffer::Integers(all), Source::Numbers(start)) => integer_runs.push((start, &mut all[rows()])),
                (_, DenseBuffer::Doubles(all), Source::Numbers(start)) if cell.kind() == Some(DenseKind::Double) => {
                    real_runs.push((start, &mut all[rows()]))
                }
                (_, room, Source::Numbers(start)) => {
                    let mut narrow = vec![0; rows().len()];
                    integers.read_integers(start, &mut narrow)?;
                    fill(room, rows(), narrow.into_iter().map(widened));
                }
                (_, room, _) => fill(room, rows(), std::iter::repeat(cell.vector.number(cell.at))),
            }
        }
        integers.read_runs(integer_runs)?;
        reals.read_runs_of_doubles(real_runs)?;
        self.has_rows = true;
        Ok(true)
    }

    /// Whether a row fits the columns, which the first with good names lays down.
    fn admits(&mut self, names: &[Option<String>], cells: &[Cell], session: &mut dyn Session) -> bool {
        let is_good = |(at, name): (usize, &Option<String>)| {
            name.as_ref().is_some_and(|name| !name.is_empty()) && !names[..at].contains(name)
        };
        if self.columns.is_empty() && names.iter().enumerate().all(is_good) {
            let column = |(name, cell): (&String, &Cell)| {
                let texts = cell.kind().is_none().then(|| vec![None; self.elements.len()]);
                let own = TableColumn { texts, attributes: cell.attributes.into() };
                Column { name: name.clone(), kind: cell.kind(), own }
            };
            self.columns = names.iter().flatten().zip(cells).map(column).collect();
            let kinds: Vec<_> = self.columns.iter().map(|column| column.kind).collect();
            session.allocate_columns(&kinds, self.elements.len());
        }
        let own_names = self.columns.iter().map(|column| Some(&column.name));
        !cells.is_empty()
            && own_names.eq(names.iter().map(Option::as_ref))
            && cells.iter().zip(&self.columns).all(|(cell, column)| cell.fits(column))
    }

    pub fn finish(self) -> Results {
        let columns = self.columns.into_iter().map(|column| (column.name, column.own)).collect();
        Results::Table { columns, others: self.others }
    }
}

/// Gives a column of numbers the `wanted` type, if that is wider than its own.
fn widen(column: &mut Column, wanted: Option<DenseKind>, (at, length): (usize, usize), session: &mut dyn Session) {
    let Some((_, kind)) = column.kind.zip(wanted).filter(|(own, wanted)| wanted > own) else { return };
    let Some(DenseBuffer::Integers(cells)) = session.columns().into_iter().nth(at) else { return };
    let cells = cells.to_vec();
    session.reallocate_column(at, kind, length);
    fill(session.columns().swap_remove(at), 0..length, cells.into_iter().map(widened));
    column.kind = Some(kind);
}

fn fill(room: DenseBuffer, rows: Range<usize>, numbers: impl Iterator<Item = f64>) {
    let narrowed = |number: f64| if number.is_nan() { i32::MIN } else { number as i32 };
    match room {
        DenseBuffer::Doubles(all) => all[rows].iter_mut().zip(numbers).for_each(|(to, from)| *to = from),
        DenseBuffer::Integers(all) => all[rows].iter_mut().zip(numbers).for_each(|(to, from)| *to = narrowed(from)),
    }
}
