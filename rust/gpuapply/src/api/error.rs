//! What went wrong, and where in the script.

use std::fmt;
use std::ops::Range;

use gpuapply_device::DeviceError;
use gpuapply_syntax::{excerpt, line_number};

/// Why a script could not be read, compiled or run. It prints with the lines at fault.
///
/// ```
/// use gpuapply::{ErrorKind, Script};
///
/// let text = "f <- function(i) {\n  cat(i)\n  i\n}";
/// let error = Script::parse(text)?.call("f").each(1..=3).opencl_c().unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Unsupported);
/// let first = &error.diagnostics()[0];
/// assert_eq!((first.line(), &text[first.span().unwrap()]), (Some(2), "cat(i)"));
/// # Ok::<(), gpuapply::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    diagnostics: Vec<Diagnostic>,
}

/// The stage at which an [`Error`] arose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text is not R.
    Syntax,
    /// The call is malformed: it names no function of the script, say, or its sizes disagree.
    InvalidCall,
    /// The code cannot be compiled, or an element met a case that no kernel has code for.
    Unsupported,
    /// An element raised an R error.
    Runtime,
    /// There is no device, or it failed.
    Device,
}

impl Error {
    pub(super) fn new(kind: ErrorKind, diagnostics: Vec<Diagnostic>) -> Error {
        Error { kind, diagnostics }
    }

    pub(super) fn one(kind: ErrorKind, diagnostic: Diagnostic) -> Error {
        Error::new(kind, vec![diagnostic])
    }

    pub(super) fn invalid(message: impl Into<String>) -> Error {
        Error::one(ErrorKind::InvalidCall, Diagnostic::new(message))
    }

    pub(super) fn device(error: DeviceError) -> Error {
        Error::one(ErrorKind::Device, Diagnostic::new(error.to_string()))
    }

    /// The stage at which it arose.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Every fault that was found; at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n"))
    }
}

impl std::error::Error for Error {}

/// One fault or warning. Its wording may change between releases.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    message: String,
    hint: Option<String>,
    element: Option<usize>,
    place: Option<Place>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Place {
    span: Range<usize>,
    line: usize,
    /// The line, above carets under the span.
    excerpt: String,
}

impl Diagnostic {
    pub(super) fn new(message: impl Into<String>) -> Diagnostic {
        Diagnostic { message: message.into(), hint: None, element: None, place: None }
    }

    pub(super) fn with_hint(self, hint: Option<String>) -> Diagnostic {
        Diagnostic { hint, ..self }
    }

    pub(super) fn in_element(self, element: usize) -> Diagnostic {
        Diagnostic { element: Some(element), ..self }
    }

    pub(super) fn at(self, text: &str, span: Range<usize>) -> Diagnostic {
        let line = line_number(text, span.start);
        let Some(excerpt) = excerpt(text, span.clone(), &format!("{line} | ")) else { return self };
        Diagnostic { place: Some(Place { span, line, excerpt }), ..self }
    }

    /// What is wrong. In an R error or warning, `...` stands for text that is computed at run time.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to try instead.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }

    /// The lowest element that met it, counted from zero.
    pub fn element(&self) -> Option<usize> {
        self.element
    }

    /// The bytes at fault, in the text given to [`Script::parse`](crate::Script::parse).
    pub fn span(&self) -> Option<Range<usize>> {
        self.place.as_ref().map(|place| place.span.clone())
    }

    /// The line on which the span starts, counted from one.
    pub fn line(&self) -> Option<usize> {
        self.place.as_ref().map(|place| place.line)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(element) = self.element {
            write!(f, "At index {element}: ")?;
        }
        f.write_str(&self.message)?;
        self.place.iter().map(|place| &place.excerpt).chain(&self.hint).try_for_each(|part| write!(f, "\n{part}"))
    }
}
