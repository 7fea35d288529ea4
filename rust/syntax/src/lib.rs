//! A parser for R, with source spans.

mod ast;

pub use ast::*;
