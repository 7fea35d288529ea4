//! R values from the cells that a kernel has for them.

use gpuapply_compiler::Kind;

use crate::job::{Object, Values};

/// Gives a code's string, which is `Some(None)` for `NA` and `None` if it cannot be had.
pub type Text<'t> = &'t dyn Fn(i32) -> Option<Option<String>>;

/// Only the cells or items that suit the kind are used.
pub fn values_of(kind: &Kind, integers: Vec<i32>, reals: Vec<f64>, items: Vec<Object>, text: Text) -> Option<Values> {
    Some(match kind {
        Kind::Null => Values::Null,
        Kind::Logical => Values::Logical(integers),
        Kind::Integer => Values::Integer(integers),
        Kind::Double => Values::Double(reals),
        Kind::Complex => Values::Complex(reals.chunks(2).map(|parts| [parts[0], parts[1]]).collect()),
        Kind::Character => Values::Character(integers.into_iter().map(text).collect::<Option<_>>()?),
        _ => Values::List(items),
    })
}

pub fn attribute(name: &str, value: Object) -> Option<(String, Object)> {
    Some((name.into(), if name == "row.names" { numbered_rows(value)? } else { value }))
}

/// As in the prelude's `data-frame-row-names.R`.
const COPIES: f64 = 2_097_152.0;

fn made_up_name(row: f64) -> String {
    match ((row - row.floor()) * COPIES) as u32 {
        0 | 1 => row.floor().to_string(),
        copy => format!("{}.{}", row.floor(), copy - 1),
    }
}

/// Row names as R stores them. A kernel has integers for automatic ones, doubles for other numbers, fractions for the
/// copies of a resampled row, and `NA` for those that only R can make up.
fn numbered_rows(names: Object) -> Option<Object> {
    let numbers = match &names.values {
        Values::Integer(rows) if !rows.is_empty() && rows.iter().copied().eq(1..=rows.len() as i32) => {
            vec![i32::MIN, -(rows.len() as i32)]
        }
        Values::Double(rows) if rows.iter().any(|row| row.is_nan()) => return None,
        Values::Double(rows) if rows.iter().any(|row| row.fract() != 0.0) => {
            let values = Values::Character(rows.iter().map(|&row| Some(made_up_name(row))).collect());
            return Some(Object { values, attributes: Vec::new() });
        }
        Values::Double(rows) => rows.iter().map(|&row| row as i32).collect(),
        _ => return Some(names),
    };
    Some(Object { values: Values::Integer(numbers), attributes: Vec::new() })
}
