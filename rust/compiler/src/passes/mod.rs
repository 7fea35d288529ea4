//! Passes over the IR. `PASSES` in the crate's root gives their order.

mod dead_code;
mod inline;
mod merge;
mod rebuild;

pub use dead_code::remove_dead_code;
pub use inline::inline_producers;
pub use merge::merge_loops;
pub use rebuild::simplify;
