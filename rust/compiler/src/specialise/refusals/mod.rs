//! The words of refusals, and the search for everything that would be refused.

mod advice;
mod search;

pub use self::advice::advise;
pub use self::search::with_other_problems;
