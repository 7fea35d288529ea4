//! Text that only the host can make. A kernel writes *notes* of the numbers, and the host words them afterwards.
//!
//! A note is three integers in a launch's pool: the code of the note before it, and the bits of one value. A chain of
//! notes starts from a *root*, which says how its values are read, and its last code stands for the whole.

use crate::host::Kind;

/// The code of the note that starts the pool. One that starts `n` cells later has this less `n`.
pub const FIRST_NOTE: i32 = -2;
pub const LAST_NOTE: i32 = -70_000_000;

/// The root of strings that are joined.
pub const JOINED: i32 = 0;
/// The root of a call's chain and a position among the strings that it gives.
pub const PICKED: i32 = 1;
/// The roots from this one on are those of [`Wording`]s.
pub const FIRST_WORDING: i32 = 2;

/// A call of one of base R's functions, with the values of its arguments in a chain.
#[derive(Clone, Debug, PartialEq)]
pub struct Wording {
    pub function: String,
    /// With their names, which may be empty.
    pub arguments: Vec<(String, Shape)>,
    /// Whether each argument is one cell, with no note of its length, and many calls may be made as one.
    pub is_elementwise: bool,
}

/// How a value lies in a chain: its length and cells or its fields, and then its attributes.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub kind: Kind,
    pub fields: Vec<Shape>,
    pub attributes: Vec<(String, Shape)>,
}

impl Shape {
    pub(crate) fn bare(kind: Kind) -> Shape {
        Shape { kind, fields: Vec::new(), attributes: Vec::new() }
    }
}
