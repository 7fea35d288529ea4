//! Gathers the elements' results, keeping them in one dense array for as long as they are all alike.

use std::ops::Range;

use crate::job::{DenseBuffer, DenseKind, Job, Object, Results, Session, Values};
use crate::tally::{NA_REAL, widened};

#[derive(Clone, Debug)]
pub struct DenseShape {
    pub kind: DenseKind,
    pub width: usize,
    /// `None` if they hold text that the kernel could not work out.
    pub attributes: Option<Vec<(String, Object)>>,
}

impl Object {
    pub(crate) const NULL: Object = Object { values: Values::Null, attributes: Vec::new() };

    pub(crate) fn bare(values: Values) -> Object {
        Object { values, attributes: Vec::new() }
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<&Object> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, attribute)| attribute)
    }

    /// The cell at this place as a double, or `NA` if the cells are not numbers.
    pub(crate) fn number(&self, at: usize) -> f64 {
        match &self.values {
            Values::Logical(cells) | Values::Integer(cells) => widened(cells[at]),
            Values::Double(cells) => cells[at],
            _ => NA_REAL,
        }
    }

    pub(crate) fn dense_kind(&self) -> Option<(DenseKind, usize)> {
        match &self.values {
            Values::Logical(cells) => Some((DenseKind::Logical, cells.len())),
            Values::Integer(cells) => Some((DenseKind::Integer, cells.len())),
            Values::Double(cells) => Some((DenseKind::Double, cells.len())),
            _ => None,
        }
    }
}

impl DenseShape {
    /// The value in one row of a dense array.
    pub fn object(&self, integers: &[i32], doubles: &[f64], row: usize) -> Option<Object> {
        let cells = row * self.width..(row + 1) * self.width;
        let values = match self.kind {
            DenseKind::Logical => Values::Logical(integers[cells].into()),
            DenseKind::Integer => Values::Integer(integers[cells].into()),
            DenseKind::Double => Values::Double(doubles[cells].into()),
        };
        Some(Object { values, attributes: self.attributes.clone()? })
    }

    fn holds(&self, object: &Object, promote: bool) -> bool {
        let fits = |(kind, width): (DenseKind, usize)| {
            width == self.width && (kind == self.kind || (promote && kind < self.kind))
        };
        object.dense_kind().is_some_and(fits) && self.attributes.as_ref() == Some(&object.attributes)
    }

    fn write(&self, buffer: &mut DenseBuffer, row: usize, object: &Object) {
        let cells = row * self.width..(row + 1) * self.width;
        match (buffer, &object.values) {
            (DenseBuffer::Integers(all), Values::Logical(values) | Values::Integer(values)) => {
                all[cells].copy_from_slice(values)
            }
            (DenseBuffer::Doubles(all), Values::Double(values)) => all[cells].copy_from_slice(values),
            (DenseBuffer::Doubles(all), Values::Logical(values) | Values::Integer(values)) => {
                all[cells].iter_mut().zip(values).for_each(|(cell, &value)| *cell = widened(value));
            }
            _ => {}
        }
    }
}

pub struct Collector {
    elements: Range<usize>,
    promote: bool,
    /// The shape of what the first kernel wrote straight into the session's array.
    dense: Option<DenseShape>,
    /// The other results, each with its row.
    objects: Vec<(usize, Object)>,
}

impl Collector {
    pub fn new(job: &Job) -> Collector {
        Collector { elements: job.elements.clone(), promote: job.promote, dense: None, objects: Vec::new() }
    }

    pub fn start(&mut self, dense: Option<DenseShape>) {
        self.dense = dense;
    }

    pub fn put(&mut self, element: usize, object: Object) {
        self.objects.push((element - self.elements.start, object));
    }

    /// The elements in `left` and `failed` have no result.
    pub fn finish(self, session: &mut dyn Session, left: &[usize], failed: &[usize]) -> Results {
        let first = self.elements.start;
        let results = self.gather(session, left, failed);
        if let Results::Dense { width, .. } = results {
            let rows = failed.iter().map(|element| (element - first) * width..(element - first + 1) * width);
            match session.allocated() {
                DenseBuffer::Integers(all) => rows.for_each(|cells| all[cells].fill(i32::MIN)),
                DenseBuffer::Doubles(all) => rows.for_each(|cells| all[cells].fill(NA_REAL)),
            }
        }
        results
    }

    fn gather(self, session: &mut dyn Session, left: &[usize], failed: &[usize]) -> Results {
        let count = self.elements.len();
        if failed.len() == count {
            return Results::Objects(vec![Object::NULL; count]);
        }
        // Promoting to the first kernel's type is right only if some element really has that type.
        let promote = self.promote && self.objects.len() + failed.len() < count;
        let mut all = match &self.dense {
            Some(shape) if left.is_empty() && self.objects.iter().all(|(_, object)| shape.holds(object, promote)) => {
                return dense(shape, session.allocated(), self.objects.iter().map(|(row, object)| (*row, object)));
            }
            Some(shape) => {
                let (integers, doubles): (&[i32], &[f64]) = match session.allocated() {
                    DenseBuffer::Integers(cells) => (cells, &[]),
                    DenseBuffer::Doubles(cells) => (&[], cells),
                };
                (0..count).map(|row| shape.object(integers, doubles, row).unwrap_or(Object::NULL)).collect()
            }
            None => vec![Object::NULL; count],
        };
        self.objects.into_iter().for_each(|(row, object)| all[row] = object);
        left.iter().chain(failed).for_each(|element| all[element - self.elements.start] = Object::NULL);
        let widest = all.iter().filter_map(Object::dense_kind).max().filter(|&(_, width)| width > 0);
        let kept = || self.elements.clone().zip(&all).filter(|(element, _)| failed.binary_search(element).is_err());
        let attributes = kept().next().map(|(_, object)| object.attributes.clone());
        let shape = widest.map(|(kind, width)| DenseShape { kind, width, attributes });
        match shape.filter(|shape| kept().all(|(_, object)| shape.holds(object, self.promote))) {
            Some(shape) => dense(&shape, session.allocate(shape.kind, shape.width * count), all.iter().enumerate()),
            None => Results::Objects(all),
        }
    }
}

fn dense<'o>(
    shape: &DenseShape,
    mut buffer: DenseBuffer,
    objects: impl Iterator<Item = (usize, &'o Object)>,
) -> Results {
    objects.for_each(|(row, object)| shape.write(&mut buffer, row, object));
    Results::Dense { kind: shape.kind, width: shape.width, attributes: shape.attributes.clone().unwrap_or_default() }
}
