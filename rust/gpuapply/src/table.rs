//! Gathers results that are rows into the columns of a table, with no value of the host's for each.

use std::ops::Range;

use gpuapply_device::DeviceError;

use crate::job::{DenseBuffer, DenseKind, Object, Results, Session, TableColumn, Values};
use crate::tally::widened;
use crate::transfer::DeviceCells;

/// Where a launch has the cells of one column.
pub enum Source<'s> {
    /// All rows have the model's.
    Same,
    /// From this cell on.
    Numbers(&'s DeviceCells, usize),
    Texts(Vec<Option<String>>),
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
    /// Those of the first row that came, if any has.
    columns: Vec<Column>,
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
        Table { elements, columns: Vec::new(), others: Vec::new() }
    }

    pub fn put(&mut self, element: usize, row: Object, session: &mut dyn Session) -> Result<(), DeviceError> {
        if !self.put_all(element..element + 1, &row, std::iter::repeat_with(|| Source::Same), session)? {
            self.others.push((element, row));
        }
        Ok(())
    }

    /// Stores rows that have the names, types and attributes of `model`, and says whether that fits the columns.
    pub fn put_all<'s>(
        &mut self,
        elements: Range<usize>,
        model: &Object,
        sources: impl Iterator<Item = Source<'s>>,
        session: &mut dyn Session,
    ) -> Result<bool, DeviceError> {
        let Some((_, cells)) = cells_of(model).filter(|(names, cells)| self.admits(names, cells, session)) else {
            return Ok(false);
        };
        let (length, first) = (self.elements.len(), self.elements.start);
        let rows = || elements.start - first..elements.end - first;
        for (at, ((column, cell), source)) in self.columns.iter_mut().zip(cells).zip(sources).enumerate() {
            if let Some(texts) = &mut column.own.texts {
                match source {
                    Source::Texts(own) => texts[rows()].iter_mut().zip(own).for_each(|(to, from)| *to = from),
                    _ => texts[rows()].fill(cell.text()),
                }
                continue;
            }
            match (room_for(column, cell, (at, length), session), source) {
                (None, _) => return Ok(false),
                (Some(DenseBuffer::Integers(all)), Source::Numbers(cells, start)) => {
                    cells.read_integers(start, &mut all[rows()])?
                }
                (Some(DenseBuffer::Doubles(all)), Source::Numbers(cells, start))
                    if cell.kind() == Some(DenseKind::Double) =>
                {
                    cells.read_doubles(start, &mut all[rows()])?
                }
                (Some(room), Source::Numbers(cells, start)) => {
                    let mut integers = vec![0; rows().len()];
                    cells.read_integers(start, &mut integers)?;
                    fill(room, rows(), integers.into_iter().map(widened));
                }
                (Some(room), _) => fill(room, rows(), std::iter::repeat(cell.vector.number(cell.at))),
            }
        }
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

/// The room of a column of numbers, whose type is first widened if the cell's is wider.
fn room_for<'s>(
    column: &mut Column,
    cell: Cell,
    (at, length): (usize, usize),
    session: &'s mut dyn Session,
) -> Option<DenseBuffer<'s>> {
    let (before, kind) = (column.kind?, column.kind.max(cell.kind())?);
    if kind > before {
        let DenseBuffer::Integers(cells) = session.column(at, before, length)? else { return None };
        let cells = cells.to_vec();
        fill(session.column(at, kind, length)?, 0..length, cells.into_iter().map(widened));
        column.kind = Some(kind);
    }
    session.column(at, kind, length)
}

fn fill(room: DenseBuffer, rows: Range<usize>, numbers: impl Iterator<Item = f64>) {
    let narrowed = |number: f64| if number.is_nan() { i32::MIN } else { number as i32 };
    match room {
        DenseBuffer::Doubles(all) => all[rows].iter_mut().zip(numbers).for_each(|(to, from)| *to = from),
        DenseBuffer::Integers(all) => all[rows].iter_mut().zip(numbers).for_each(|(to, from)| *to = narrowed(from)),
    }
}
