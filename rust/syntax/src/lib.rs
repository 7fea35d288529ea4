//! A parser for R, with source spans.
//!
//! The lexer cuts the text into tokens, the layout stage decides which newlines count, the grammar finds the
//! brackets and the runs of operators, and an operator stack applies R's precedence to each run.

mod ast;
mod deparse;
mod error;
mod excerpt;
mod format;
mod layout;
mod number;
mod operators;
mod pipe;
mod string;
mod token;
mod tree;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar
);

pub use ast::*;
pub use deparse::{deparse, deparse_exactly, deparse_simply, deparse_with_scipen};
pub use error::SyntaxError;
pub use excerpt::{excerpt, line_number};
pub use format::format_double;
pub use tree::MAX_DEPTH;

/// Parses a sequence of R expressions.
///
/// # Errors
///
/// Besides what R itself rejects, it is an error to nest deeper than [`MAX_DEPTH`], to write a string whose
/// escapes do not form UTF-8, or to pass 4 GiB of text or more.
pub fn parse(text: &str) -> Result<Vec<Expr>, SyntaxError> {
    if u32::try_from(text.len()).is_err() {
        return Err(SyntaxError::new("the source is too long", Span::default()));
    }
    let statements = grammar::ProgramParser::new()
        .parse(text, layout::Tokens::new(text))
        .map_err(|error| SyntaxError::from_parser(error, text))?;
    statements.into_iter().map(pipe::without_placeholder).collect()
}
