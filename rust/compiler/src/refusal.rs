//! Why a function cannot be compiled, and where.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// A place in one of the user's functions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The name that the function was called by.
    pub function: String,
    pub source: Arc<str>,
    /// Bytes of `source`.
    pub span: Range<usize>,
}

impl Location {
    /// The line, counted from one, on which the place starts.
    pub fn line(&self) -> usize {
        gpuapply_syntax::line_number(&self.source, self.span.start)
    }

    /// The expression at this place.
    pub fn text(&self) -> &str {
        &self.source[self.span.clone()]
    }
}

/// Shows the line with carets under the place.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let excerpt = gpuapply_syntax::excerpt(&self.source, self.span.clone(), "");
        write!(f, "In `{}`:\n{}", self.function, excerpt.unwrap_or_default())
    }
}

/// One thing that cannot be compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub reason: String,
    pub hint: Option<String>,
    pub location: Option<Location>,
}

/// Everything found that stops a function from being compiled; never empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub problems: Vec<Problem>,
}

impl Refusal {
    /// A refusal that points at no particular place.
    pub fn because(reason: impl Into<String>) -> Refusal {
        Refusal { problems: vec![Problem { reason: reason.into(), hint: None, location: None }] }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, problem) in self.problems.iter().enumerate() {
            write!(f, "{}{}", if index == 0 { "" } else { "\n\n" }, problem.reason)?;
            if let Some(location) = &problem.location {
                write!(f, "\n{location}")?;
            }
            if let Some(hint) = &problem.hint {
                write!(f, "\n{hint}")?;
            }
        }
        Ok(())
    }
}

impl std::error::Error for Refusal {}
