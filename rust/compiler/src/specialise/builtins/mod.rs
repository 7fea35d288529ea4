//! The functions that are written in Rust. Everything else is in the prelude, on top of these.

mod arithmetic;
mod attributes;
mod combine;
mod factoring;
mod folds;
mod functions;
mod labels;
mod lists;
mod logic;
mod maths;
mod output;
mod paste;
mod primitives;
mod product;
mod ranges;
mod recycling;
mod single_cells;
mod stores;
mod subassign;
mod subassign_item;
mod subscripts;
mod subset;
mod sums;
mod tabulate;
mod text;
mod types;
mod unlist;

use crate::specialise::eval::Table;

pub const TABLES: &[(&str, Table)] = &[
    ("operators", arithmetic::TABLE),
    ("operators", logic::TABLE),
    ("operators", product::TABLE),
    ("elementary", maths::TABLE),
    ("subscripts", subset::TABLE),
    ("subscripts", subassign::TABLE),
    ("subscripts", subassign_item::TABLE),
    ("vectors", combine::TABLE),
    ("vectors", unlist::TABLE),
    ("vectors", ranges::TABLE),
    ("functions", functions::TABLE),
    ("lists", lists::TABLE),
    ("attributes", attributes::TABLE),
    ("types", types::TABLE),
    ("text", text::TABLE),
    ("text", paste::TABLE),
    ("private", tabulate::TABLE),
    ("private", primitives::TABLE),
    ("private", factoring::TABLE),
    ("private", folds::TABLE),
    ("private", sums::TABLE),
    ("private", labels::TABLE),
    ("private", output::TABLE),
];
