//! Syntax errors and their wording.

use crate::Span;
use crate::token::Token;

pub(crate) type ParseError = lalrpop_util::ParseError<u32, Token, SyntaxError>;
pub(crate) type Result<T> = std::result::Result<T, SyntaxError>;

/// Why some text is not R, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    pub message: String,
    pub span: Span,
}

impl SyntaxError {
    pub(crate) fn new(message: impl Into<String>, span: Span) -> Self {
        Self { message: message.into(), span }
    }

    pub(crate) fn from_parser(error: ParseError, text: &str) -> Self {
        match error {
            ParseError::User { error } => error,
            ParseError::InvalidToken { location } => Self::new("unexpected input", Span::new(location, location)),
            ParseError::UnrecognizedEof { location, .. } => {
                Self::new("unexpected end of input", Span::new(location, location))
            }
            ParseError::UnrecognizedToken { token: (start, token, end), .. }
            | ParseError::ExtraToken { token: (start, token, end) } => {
                let span = Span::new(start, end);
                let found = match token {
                    Token::Symbol => "symbol".to_owned(),
                    Token::String => "string constant".to_owned(),
                    Token::Constant => "numeric constant".to_owned(),
                    Token::Newline => "end of line".to_owned(),
                    _ => format!("'{}'", span.text(text)),
                };
                Self::new(format!("unexpected {found}"), span)
            }
        }
    }
}
