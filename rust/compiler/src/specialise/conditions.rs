//! Refusals now, and the errors, warnings and assumptions that the kernel checks later.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use super::{Flow, Specialiser, Stop};
use crate::ir::{Stmt, Var};
use crate::{Assumption, Location, Problem, Site, SiteKind};

impl Specialiser<'_, '_> {
    fn location(&self) -> Option<Location> {
        let (source, span) = self.user_place.as_ref()?;
        let span = span.start as usize..span.end as usize;
        Some(Location { function: source.name.clone(), source: source.text.clone()?, span })
    }

    pub fn problem(&self, reason: impl Into<String>, hint: Option<&str>) -> Problem {
        Problem { reason: reason.into(), hint: hint.map(Into::into), location: self.location() }
    }

    pub fn refuse<T>(&self, reason: impl Into<String>, hint: Option<&str>) -> Flow<T> {
        Err(Stop::Refused(Box::new(self.problem(reason, hint))))
    }

    /// Raises an error here. R supplies the exact words by running the element again.
    pub fn fail<T>(&mut self, message: &str) -> Flow<T> {
        let always = self.ir.bool(true);
        self.fail_if(always, message)?;
        Err(Stop::Diverged)
    }

    pub fn fail_if(&mut self, failed: Var, message: &str) -> Flow<()> {
        self.signal(failed, SiteKind::Error, message, false)
    }

    pub fn warn_if(&mut self, failed: Var, message: &str) -> Flow<()> {
        self.signal(failed, SiteKind::Warning, message, true)
    }

    /// Hands the element to the host; `event` completes "because ...".
    pub fn leave_if(&mut self, failed: Var, event: &str) -> Flow<()> {
        self.signal(failed, SiteKind::Leave, event, true)
    }

    pub fn signal(&mut self, failed: Var, kind: SiteKind, message: &str, exact: bool) -> Flow<()> {
        let is_warning = kind == SiteKind::Warning;
        let failed = self.mode.warns_if.filter(|_| is_warning).map_or(failed, |runs| self.ir.and(runs, failed));
        let known = self.ir.known_bool(failed);
        self.muffled_warnings += usize::from(is_warning && self.mode.muffled && known != Some(false));
        if known == Some(false) || (is_warning && (self.mode.muffled || self.mode.quiet)) {
            return Ok(());
        }
        if self.mode.in_routine {
            return if known.is_some() && kind == SiteKind::Error {
                self.refuse(format!("A library routine fails: {message}."), None)
            } else {
                Ok(())
            };
        }
        let kind = match (kind, self.mode.tentative.or(self.unconfirmed.filter(|_| kind == SiteKind::Error))) {
            (SiteKind::Retry(_), _) | (_, None) => kind,
            (_, Some(assumption)) => SiteKind::Retry(assumption),
        };
        let site = Site { kind, message: message.into(), exact, location: self.location() };
        let site = self.sites.iter().position(|seen| *seen == site).unwrap_or_else(|| {
            self.sites.push(site);
            self.sites.len() - 1
        });
        let failed = self.ir.settled(failed);
        self.ir.push(Stmt::Check { failed, site });
        match kind {
            SiteKind::Warning => Ok(()),
            _ if known == Some(true) => Err(Stop::Diverged),
            _ => {
                self.ir.learn(failed, false);
                Ok(())
            }
        }
    }

    /// Names an assumption made at this place in a way that holds from one compilation to the next.
    pub fn assumption(&self, about: impl Hash) -> Assumption {
        let user = self.user_place.as_ref().map(|(source, span)| (&source.name, *span));
        Assumption(FxBuildHasher.hash_one((user, self.here, about)))
    }

    pub fn may_assume(&self, assumption: Assumption) -> bool {
        !self.mode.in_routine && self.options.speculation.covers(assumption) && !self.broken.contains(&assumption)
    }

    /// Goes on as if `failed` were false; an element for which it is true is run again without the assumption.
    pub fn assume(&mut self, assumption: Assumption, failed: Var) -> Flow<()> {
        self.signal(failed, SiteKind::Retry(assumption), "it needs more general code than could be compiled", true)
    }

    /// False if this kernel assumes that `condition` never holds, or else `condition`.
    pub fn rarely(&mut self, condition: Var, about: &'static str) -> Flow<Var> {
        let assumption = self.assumption(about);
        match self.ir.known_bool(condition) {
            Some(true) => drop(self.broken.insert(assumption)),
            None if self.may_assume(assumption) => self.assume(assumption, condition)?,
            _ => {}
        }
        Ok(self.ir.settled(condition))
    }

    /// Whether the code may go on as if `condition` were false.
    pub fn rules_out(&mut self, condition: Var, about: &'static str) -> Flow<bool> {
        let condition = self.rarely(condition, about)?;
        Ok(self.ir.known_bool(condition) == Some(false))
    }
}
