//! How much code may be spent on working cell by cell, or pass by pass, in place of a loop.

use crate::inputs::SHORT;

/// Work on so few cells is never a loop.
pub const ALWAYS_UNROLLED: usize = 4;

#[derive(Clone, Copy)]
pub struct Unrolling {
    /// The cells of a vector that is not a constant.
    pub cells: usize,
    /// The statements that the cells of a `.generate()` take together.
    pub statements: usize,
    /// The variables that all passes of a short `for` or `lapply` make.
    pub variables: u32,
}

impl Unrolling {
    pub const TERSE: Unrolling = Unrolling { cells: ALWAYS_UNROLLED, statements: 50, variables: 100 };
}

impl Default for Unrolling {
    fn default() -> Unrolling {
        Unrolling { cells: SHORT, statements: 200, variables: 600 }
    }
}
