//! The parts of the language that decide when and where code is evaluated.

mod assignment;
mod callbacks;
mod control;
mod derivatives;
mod formula;
mod generics;
mod handlers;
mod language;
mod masks;
mod natives;
mod operands;
mod pipe;
mod quoting;
mod real_parts;
mod scopes;
mod signals;
mod stock;
mod wording;

use super::table::Table;

pub const TABLES: &[(&str, Table)] = &[
    ("control", control::TABLE),
    ("control", assignment::TABLE),
    ("control", signals::TABLE),
    ("conditions", handlers::TABLE),
    ("functions", language::TABLE),
    ("functions", formula::TABLE),
    ("functions", scopes::TABLE),
    ("functions", generics::TABLE),
    ("functions", quoting::TABLE),
    ("private", derivatives::TABLE),
    ("private", callbacks::TABLE),
    ("private", masks::TABLE),
    ("private", natives::TABLE),
    ("private", operands::TABLE),
    ("private", pipe::TABLE),
    ("private", real_parts::TABLE),
    ("private", stock::TABLE),
    ("private", super::raw::TABLE),
];
