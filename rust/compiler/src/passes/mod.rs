//! Passes over the IR. The crate's root gives their order.

mod dead_code;
mod demand;
mod derive;
mod hoist;
mod inline;
mod merge;
mod rebuild;
mod recurrence;
mod repeats;
mod screen;
mod speculate;
mod tabulate;

pub use dead_code::remove_dead_code;
pub use demand::meet_demands;
pub use derive::take_derivatives;
pub use hoist::hoist_invariants;
pub use inline::inline_producers;
pub use merge::merge_loops;
pub use rebuild::{copy_for_each, simplify};
pub use recurrence::fold_recurrences;
pub use repeats::share_repeats;
pub use screen::screen_extremes;
pub use tabulate::{tabulate_for_all_elements, tabulate_invariants};
