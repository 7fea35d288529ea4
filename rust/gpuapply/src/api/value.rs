//! R values, borrowed from Rust slices or given back by a run.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::OnceLock;

use super::error::Error;
use crate::job::{Object, Values};

/// An R vector, matrix or list.
///
/// Scalars, slices, arrays and `Vec`s of `f64`, `i32` and `bool` convert into it, as do `&str` and ranges such as
/// `1..=n`. Slices of numbers are borrowed and ranges take no memory. As in R, `i32::MIN` is the integer `NA`.
#[derive(Clone, Debug)]
pub struct Value<'a> {
    pub(super) cells: Cells<'a>,
    pub(super) attributes: Vec<(String, Value<'a>)>,
}

#[derive(Clone, Debug)]
pub(super) enum Cells<'a> {
    Null,
    Logical(Vec<i32>),
    Integer(Cow<'a, [i32]>),
    /// Written out only if someone asks for a slice.
    Range(RangeInclusive<i32>, OnceLock<Vec<i32>>),
    Double(Cow<'a, [f64]>),
    Complex(Vec<[f64; 2]>),
    Character(Vec<Option<String>>),
    List(Vec<Value<'a>>),
}

impl<'a> Value<'a> {
    pub(super) fn plain(cells: Cells<'a>) -> Value<'a> {
        Value { cells, attributes: Vec::new() }
    }

    fn with(mut self, name: &str, cells: Cells<'a>) -> Value<'a> {
        self.attributes = vec![(name.into(), Value::plain(cells))];
        self
    }

    /// A matrix whose cells lie column by column, as in R.
    ///
    /// # Errors
    ///
    /// If there are not `rows * columns` cells.
    pub fn matrix(cells: impl Into<Value<'a>>, rows: usize, columns: usize) -> Result<Value<'a>, Error> {
        let cells = cells.into();
        match (i32::try_from(rows), i32::try_from(columns)) {
            (Ok(height), Ok(width)) if rows.checked_mul(columns) == Some(cells.len()) => {
                Ok(cells.with("dim", Cells::Integer(vec![height, width].into())))
            }
            _ => Err(Error::invalid(format!("{} cells do not make a {rows} by {columns} matrix.", cells.len()))),
        }
    }

    /// A list without names, whose items may differ in length.
    pub fn list(items: impl IntoIterator<Item = impl Into<Value<'a>>>) -> Value<'a> {
        Value::plain(Cells::List(items.into_iter().map(Into::into).collect()))
    }

    /// A list with names, for R code to read with `$`.
    pub fn record(fields: impl IntoIterator<Item = (impl Into<String>, Value<'a>)>) -> Value<'a> {
        let (names, items): (_, Vec<Value>) = fields.into_iter().map(|(name, item)| (Some(name.into()), item)).unzip();
        Value::list(items).with("names", Cells::Character(names))
    }

    /// The number of cells or items, as R's `length`.
    pub fn len(&self) -> usize {
        match &self.cells {
            Cells::Null => 0,
            Cells::Logical(cells) => cells.len(),
            Cells::Integer(cells) => cells.len(),
            Cells::Range(range, _) => range.size_hint().0,
            Cells::Double(cells) => cells.len(),
            Cells::Complex(cells) => cells.len(),
            Cells::Character(cells) => cells.len(),
            Cells::List(items) => items.len(),
        }
    }

    /// Whether the length is zero, as it is for `NULL`.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The cells of a double vector. `NA` is a NaN.
    pub fn doubles(&self) -> Option<&[f64]> {
        if let Cells::Double(cells) = &self.cells { Some(cells) } else { None }
    }

    /// The cells of an integer vector, or of a logical one as zeros and ones. `NA` is `i32::MIN`.
    pub fn integers(&self) -> Option<&[i32]> {
        match &self.cells {
            Cells::Logical(cells) => Some(cells),
            Cells::Integer(cells) => Some(cells),
            Cells::Range(range, cells) => Some(cells.get_or_init(|| range.clone().collect())),
            _ => None,
        }
    }

    /// The real and imaginary parts of a complex vector.
    pub fn complexes(&self) -> Option<&[[f64; 2]]> {
        if let Cells::Complex(cells) = &self.cells { Some(cells) } else { None }
    }

    /// The cells of a character vector. `NA` is `None`.
    pub fn strings(&self) -> Option<&[Option<String>]> {
        if let Cells::Character(cells) = &self.cells { Some(cells) } else { None }
    }

    /// The items of a list.
    pub fn items(&self) -> Option<&[Value<'a>]> {
        if let Cells::List(items) = &self.cells { Some(items) } else { None }
    }

    /// The item of a list that has exactly this name.
    pub fn field(&self, name: &str) -> Option<&Value<'a>> {
        let names = self.attribute("names")?.strings()?;
        self.items()?.get(names.iter().position(|own| own.as_deref() == Some(name))?)
    }

    /// An attribute, such as `"names"` or `"dim"`.
    pub fn attribute(&self, name: &str) -> Option<&Value<'a>> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    pub(super) fn from_object(object: Object) -> Value<'a> {
        let cells = match object.values {
            Values::Null => Cells::Null,
            Values::Logical(cells) => Cells::Logical(cells),
            Values::Integer(cells) => Cells::Integer(cells.into()),
            Values::Double(cells) => Cells::Double(cells.into()),
            Values::Complex(cells) => Cells::Complex(cells),
            Values::Character(cells) => Cells::Character(cells),
            Values::List(items) => Cells::List(items.into_iter().map(Value::from_object).collect()),
        };
        let attributes = object.attributes.into_iter().map(|(name, value)| (name, Value::from_object(value)));
        Value { cells, attributes: attributes.collect() }
    }
}

macro_rules! conversions {
    ($($cell:ty => $cells:expr),*) => {$(
        impl<'a> From<&'a [$cell]> for Value<'a> {
            fn from(cells: &'a [$cell]) -> Self {
                Value::plain($cells(Cow::Borrowed(cells)))
            }
        }

        impl<'a, const N: usize> From<&'a [$cell; N]> for Value<'a> {
            fn from(cells: &'a [$cell; N]) -> Self {
                cells.as_slice().into()
            }
        }

        impl<'a> From<&'a Vec<$cell>> for Value<'a> {
            fn from(cells: &'a Vec<$cell>) -> Self {
                cells.as_slice().into()
            }
        }

        impl From<Vec<$cell>> for Value<'_> {
            fn from(cells: Vec<$cell>) -> Self {
                Value::plain($cells(Cow::Owned(cells)))
            }
        }

        impl From<$cell> for Value<'_> {
            fn from(cell: $cell) -> Self {
                vec![cell].into()
            }
        }
    )*};
}

conversions!(f64 => Cells::Double, i32 => Cells::Integer, bool => logical);

fn logical(cells: Cow<'_, [bool]>) -> Cells<'static> {
    Cells::Logical(cells.iter().copied().map(i32::from).collect())
}

impl From<RangeInclusive<i32>> for Value<'_> {
    fn from(range: RangeInclusive<i32>) -> Self {
        Value::plain(Cells::Range(range, OnceLock::new()))
    }
}

impl From<&str> for Value<'_> {
    fn from(text: &str) -> Self {
        Value::plain(Cells::Character(vec![Some(text.into())]))
    }
}
