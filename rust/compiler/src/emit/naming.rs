//! The names of variables, and the comments that tie a kernel to its R code. A driver is given neither, so that
//! renaming a variable or moving a line builds nothing.

use super::Emitter;
use crate::ir::{Stmt, Var};
use crate::site::SiteKind;

const LONGEST_NAME: usize = 24;
const LONGEST_COMMENT: usize = 100;

/// The user's name as the start of a C identifier.
fn as_identifier(name: &str) -> Option<String> {
    let letters = name.chars().skip_while(|c| !c.is_ascii_alphabetic()).take(LONGEST_NAME);
    Some(letters.map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect::<String>()).filter(|c| !c.is_empty())
}

/// The user's text as one that cannot end a comment or carry it on to the next line, even by a trigraph.
fn as_comment(text: &str) -> String {
    let is_harmless = |c: char| c == ' ' || (c.is_ascii_graphic() && !"\\?".contains(c));
    let mut safe: String = text.trim().chars().map(|c| if is_harmless(c) { c } else { '.' }).collect();
    if safe.len() > LONGEST_COMMENT {
        safe.replace_range(LONGEST_COMMENT.., "...");
    }
    safe
}

impl Emitter<'_> {
    /// Variables are numbered as they are met, so that equal programs have equal text.
    pub fn name(&mut self, var: Var) -> String {
        let number = self.scope.variables.insert_full(var).0;
        let own = self.target.readable.then(|| self.r_name(var)).flatten();
        // Packed inputs are macros, whose names a function of its own must not use.
        match (own, self.scope.part.is_some()) {
            (Some(name), false) => format!("{name}_{number}"),
            (Some(name), true) => format!("{name}_u{number}"),
            (None, false) => format!("v{number}"),
            (None, true) => format!("u{number}"),
        }
    }

    pub fn r_name(&self, var: Var) -> Option<String> {
        self.vars.provenance.name_of(var).and_then(as_identifier)
    }

    pub fn routine_name(&self, routine: usize) -> String {
        format!("library_{}{routine}", as_identifier(&self.plan.program.routines[routine].name).unwrap_or_default())
    }

    /// A remark to follow an expression, of letters, digits and the like.
    pub fn aside(&self, remark: &str) -> String {
        if self.target.readable { format!(" /* {remark} */") } else { String::new() }
    }

    pub fn remark_on_check(&mut self, kind: SiteKind, message: &str) {
        if self.target.readable {
            self.line(match kind {
                SiteKind::Error | SiteKind::Failure => format!("// error: {}", as_comment(message)),
                SiteKind::Warning => format!("// warning: {}", as_comment(message)),
                SiteKind::Retry(_) => "// for a more general kernel".into(),
                SiteKind::Leave | SiteKind::Refuse => format!("// for R: {}", as_comment(message)),
            });
        }
    }

    /// Quotes the R line that a statement comes from, unless it was the last to be quoted.
    pub fn quote_line(&mut self, stmt: &Stmt) {
        if !self.target.readable || self.in_routine {
            return;
        }
        let provenance = &self.vars.provenance;
        let Some(location) = stmt.spot(self.vars).map(|spot| provenance.location(spot)) else { return };
        let (number, function) = (location.line(), &location.function);
        let line = location.source.lines().nth(number - 1).unwrap_or_default().trim();
        let quote = as_comment(&format!("{function}, line {number}: {line}"));
        if quote != self.last_quote {
            self.line(format!("// {quote}"));
            self.last_quote = quote;
        }
    }
}
