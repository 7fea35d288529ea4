//! What a run gives back.

use super::error::Diagnostic;
use super::value::{Cells, Value};
use crate::job::{DenseKind, Object, Results, Values};

/// The results of all elements, in order, and their warnings.
///
/// Results that are numbers of one shape lie end to end in one slice, in their common type as with `sapply`.
/// [`get`](Output::get) reads a result of any shape.
///
/// ```
/// use gpuapply::{Runner, Script};
///
/// let script = Script::parse("f <- function(n) list(steps = seq_len(n), half = n / 2)")?;
/// let output = Runner::new()?.run(&script.call("f").each(1..=3))?;
/// let last = output.get(2).unwrap();
/// assert_eq!(last.field("steps").unwrap().integers(), Some(&[1, 2, 3][..]));
/// assert_eq!(output.doubles(), None);
/// # Ok::<(), gpuapply::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Output {
    /// A list with an item for each element, unless `shape` says how to cut it.
    all: Value<'static>,
    shape: Option<Shape>,
    warnings: Vec<Diagnostic>,
    failed: Vec<usize>,
    errors: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
struct Shape {
    width: usize,
    attributes: Vec<(String, Value<'static>)>,
}

impl Output {
    pub(super) fn new(results: Results, integers: Vec<i32>, doubles: Vec<f64>, warnings: Vec<Diagnostic>) -> Output {
        let (values, shape) = match results {
            Results::Objects(objects) => (Values::List(objects), None),
            Results::Dense { kind, width, attributes } => {
                let attributes = Value::from_object(Object { values: Values::Null, attributes }).attributes;
                let values = match kind {
                    DenseKind::Logical => Values::Logical(integers),
                    DenseKind::Integer => Values::Integer(integers),
                    DenseKind::Double => Values::Double(doubles),
                };
                (values, Some(Shape { width, attributes }))
            }
            Results::Table { .. } | Results::Totals(_) => unreachable!("the runner gives one result for each item"),
        };
        let all = Value::from_object(Object { values, attributes: Vec::new() });
        Output { all, shape, warnings, failed: Vec::new(), errors: Vec::new() }
    }

    pub(super) fn with_failures(self, failed: Vec<usize>, errors: Vec<Diagnostic>) -> Output {
        Output { failed, errors, ..self }
    }

    /// The elements that raised an error under [`na_on_error`](super::Call::na_on_error), in order.
    pub fn failed(&self) -> &[usize] {
        &self.failed
    }

    /// Their errors: one for each place in the code, at the lowest element that met it.
    pub fn errors(&self) -> &[Diagnostic] {
        &self.errors
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.all.len() / self.width().unwrap_or(1)
    }

    /// Whether the call had no elements.
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// How many numbers each element gave, if all gave numbers of one shape.
    pub fn width(&self) -> Option<usize> {
        self.shape.as_ref().map(|shape| shape.width)
    }

    /// All results, if they are doubles of one shape, or there are none. `NA` is a NaN.
    pub fn doubles(&self) -> Option<&[f64]> {
        if self.is_empty() { Some(&[]) } else { self.all.doubles() }
    }

    /// All results, if they are integers or logicals of one shape, or there are none. `NA` is `i32::MIN`.
    pub fn integers(&self) -> Option<&[i32]> {
        if self.is_empty() { Some(&[]) } else { self.all.integers() }
    }

    /// One element's result with its attributes, counted from zero.
    pub fn get(&self, element: usize) -> Option<Value<'_>> {
        let Some(Shape { width, attributes }) = &self.shape else { return self.all.items()?.get(element).cloned() };
        let cells = match &self.all.cells {
            Cells::Logical(all) => Cells::Logical(all.chunks(*width).nth(element)?.into()),
            Cells::Integer(all) => Cells::Integer(all.chunks(*width).nth(element)?.into()),
            _ => Cells::Double(self.all.doubles()?.chunks(*width).nth(element)?.into()),
        };
        Some(Value { cells, attributes: attributes.clone() })
    }

    /// R's warnings: one for each place in the code, at the lowest element that met it.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}
