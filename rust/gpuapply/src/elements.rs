//! The elements of a job that one kernel is to run.

use std::ops::Range;

/// An *item* is a place in this list, counted from zero.
#[derive(Clone)]
pub enum Elements<'e> {
    Range(Range<usize>),
    /// In increasing order.
    Chosen(&'e [usize]),
}

impl Elements<'_> {
    pub fn are_consecutive(&self) -> bool {
        matches!(self, Elements::Range(_))
    }

    pub fn len(&self) -> usize {
        match self {
            Elements::Range(range) => range.len(),
            Elements::Chosen(chosen) => chosen.len(),
        }
    }

    pub fn at(&self, item: usize) -> usize {
        match self {
            Elements::Range(range) => range.start + item,
            Elements::Chosen(chosen) => chosen[item],
        }
    }
}
