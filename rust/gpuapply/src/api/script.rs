//! R text, cut into its function definitions.

use std::ops::Range;
use std::sync::Arc;

use gpuapply_compiler::Location;
use gpuapply_syntax::{Expr, ExprKind, Span};
use indexmap::IndexMap;

use super::error::{Diagnostic, Error, ErrorKind};

/// R source that defines functions, which may call each other.
#[derive(Clone, Debug)]
pub struct Script {
    text: Arc<str>,
    pub(super) functions: IndexMap<String, Definition>,
}

#[derive(Clone, Debug)]
pub(super) struct Definition {
    /// From the word `function` on.
    pub text: Arc<str>,
    /// Where that is in the script.
    start: usize,
}

impl Script {
    /// Reads definitions of the form `name <- function(...) ...`. As in R, the last one of a name counts.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Syntax`] for text that is not R, and [`ErrorKind::Unsupported`] for any other statement at
    /// the top level.
    ///
    /// ```
    /// let error = gpuapply::Script::parse("f <- function(x) x +* 2").unwrap_err();
    /// assert_eq!(error.diagnostics()[0].span(), Some(20..21));
    /// ```
    pub fn parse(text: &str) -> Result<Script, Error> {
        // A lone CR ends a line, as it does when R reads a file. The offsets stay as they are.
        let text: &str = &text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n");
        let statements = gpuapply_syntax::parse(text).map_err(|error| {
            Error::one(ErrorKind::Syntax, Diagnostic::new(error.message).at(text, bytes(error.span)))
        })?;
        let (mut functions, mut others) = (IndexMap::new(), Vec::new());
        for statement in &statements {
            if let Some((name, span)) = definition(statement) {
                functions.insert(name.into(), Definition { text: span.text(text).into(), start: span.start as usize });
            } else {
                let other =
                    Diagnostic::new("Only definitions such as `f <- function(x) ...` may stand at the top level.");
                let hint = "Move this into a function, or pass its value with `Call::global`.";
                others.push(other.at(text, bytes(statement.span)).with_hint(Some(hint.into())));
            }
        }
        if !others.is_empty() {
            return Err(Error::new(ErrorKind::Unsupported, others));
        }
        Ok(Script { text: text.into(), functions })
    }

    /// A message about a place in one function, moved to that place in the whole text.
    pub(super) fn diagnostic(&self, message: String, place: Option<&Location>, called: &str) -> Diagnostic {
        let diagnostic = Diagnostic::new(message);
        let Some(place) = place else { return diagnostic };
        // Names only break ties: a function passed as an argument goes by another, and the first one is `FUN`.
        let alike = self.functions.iter().filter(|(_, definition)| definition.text == place.source);
        match alike.max_by_key(|(name, _)| (**name == place.function, *name == called)) {
            Some((_, Definition { start, .. })) => {
                diagnostic.at(&self.text, start + place.span.start..start + place.span.end)
            }
            None => diagnostic,
        }
    }
}

fn bytes(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

/// The name that a statement assigns a function to, and that function's place.
fn definition(statement: &Expr) -> Option<(&str, Span)> {
    let call = statement.as_call().filter(|call| matches!(call.callee.as_symbol(), Some("<-" | "=")))?;
    let [target, value] = &call.args[..] else { return None };
    let value = value.value.as_ref().filter(|value| matches!(value.kind, ExprKind::Function(_)))?;
    match &target.value.as_ref()?.kind {
        ExprKind::Symbol(name) | ExprKind::String(Some(name)) => Some((name, value.span)),
        _ => None,
    }
}
