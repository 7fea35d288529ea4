//! The errors, warnings and assumptions that the kernel checks later.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Codegen;
use crate::ir::{Stmt, Var};
use crate::refusal::Problem;
use crate::site::{Assumption, NEEDS_GENERAL_CODE, Site, SiteKind, Speculation};
use crate::specialise::flow::{Flow, Stop};

#[derive(Default)]
pub(super) struct Checks {
    speculation: Speculation,
    broken: FxHashSet<Assumption>,
    /// The seed by which a test gives up half of the assumptions.
    doubts: Option<u64>,
    sites: Vec<Site>,
    /// The numbers of the sites at each span.
    at_place: FxHashMap<Option<Range<usize>>, Vec<usize>>,
    /// An assumption that a length rests on. Fusion may put off its check, so a later error may be a false one.
    unconfirmed: Option<Assumption>,
    /// How many warnings could have been met that a second evaluation might not treat alike.
    muffled_warnings: usize,
    /// Whether some handler may see warnings, so that it matters how often each is given.
    handles_warnings: bool,
    pub assumes_under_handlers: bool,
    pub ruled_out: FxHashSet<Assumption>,
}

#[derive(Clone, Copy)]
pub(super) struct ChecksMark {
    unconfirmed: Option<Assumption>,
    muffled_warnings: usize,
}

impl Checks {
    pub fn new(speculation: Speculation, doubts: Option<u64>) -> Checks {
        Checks { speculation, doubts, ..Checks::default() }
    }

    pub fn restarted(self) -> Checks {
        Checks { handles_warnings: self.handles_warnings, ..Checks::new(self.speculation, self.doubts) }
    }

    pub fn sites(&self) -> &[Site] {
        &self.sites
    }

    pub fn speculation(&self) -> Speculation {
        self.speculation.clone()
    }

    pub fn into_sites(self) -> Vec<Site> {
        self.sites
    }

    pub fn mark(&self) -> ChecksMark {
        ChecksMark { unconfirmed: self.unconfirmed, muffled_warnings: self.muffled_warnings }
    }

    pub fn roll_back(&mut self, mark: ChecksMark) {
        (self.unconfirmed, self.muffled_warnings) = (mark.unconfirmed, mark.muffled_warnings);
    }

    pub fn has_muffled_since(&self, mark: ChecksMark) -> bool {
        self.muffled_warnings != mark.muffled_warnings
    }
}

impl Codegen {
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

    pub(super) fn refuse_when_reached<T>(&mut self, Problem { reason, hint, location }: Problem) -> Flow<T> {
        let message = [Some(reason), hint].into_iter().flatten().collect::<Vec<_>>().join("\n");
        let kind = self.mode.tentative.map_or(SiteKind::Refuse, SiteKind::Retry);
        let always = self.ir.bool(true);
        self.check(always, Site { kind, message, exact: true, location });
        Err(Stop::Diverged)
    }

    fn check(&mut self, failed: Var, site: Site) -> Var {
        let Checks { sites, at_place, .. } = &mut self.checks;
        let here = at_place.entry(site.location.as_ref().map(|location| location.span.clone())).or_default();
        let site = here.iter().copied().find(|&seen| sites[seen] == site).unwrap_or_else(|| {
            here.push(sites.len());
            sites.push(site);
            sites.len() - 1
        });
        let failed = self.ir.settled(failed);
        self.ir.push(Stmt::Check { failed, site });
        failed
    }

    pub fn signal(&mut self, failed: Var, kind: SiteKind, message: &str, exact: bool) -> Flow<()> {
        let is_warning = kind == SiteKind::Warning;
        let failed = self.mode.warns_if.filter(|_| is_warning).map_or(failed, |runs| self.ir.and(runs, failed));
        let known = self.ir.known_bool(failed);
        if known == Some(false) || (is_warning && self.mode.quiet) {
            return Ok(());
        }
        // Code that runs early may belong under a handler that is not in force yet.
        let is_early = self.checks.handles_warnings && self.mode.tentative.is_some();
        if is_warning {
            self.note_warning();
            if self.mode.muffled && !is_early {
                return Ok(());
            }
        }
        let is_offered = self.mode.handlers.is_some() && (is_warning || kind == SiteKind::Error) && !is_early;
        if is_offered && self.offer(failed, kind, message, exact)? {
            return Ok(());
        }
        if self.mode.in_routine {
            return if known.is_some() && kind == SiteKind::Error {
                self.refuse(format!("A library routine fails: {message}."), None)
            } else {
                Ok(())
            };
        }
        let kind = match (kind, self.mode.tentative.or(self.checks.unconfirmed.filter(|_| kind == SiteKind::Error))) {
            (SiteKind::Retry(_), _) | (_, None) => kind,
            (_, Some(assumption)) => SiteKind::Retry(assumption),
        };
        self.checks.assumes_under_handlers |= self.mode.handlers.is_some() && matches!(kind, SiteKind::Retry(_));
        let failed = self.check(failed, Site { kind, message: message.into(), exact, location: self.location() });
        match kind {
            SiteKind::Warning => Ok(()),
            _ if known == Some(true) => Err(Stop::Diverged),
            _ => {
                self.ir.learn(failed, false);
                Ok(())
            }
        }
    }

    pub fn note_warning(&mut self) {
        self.checks.muffled_warnings += usize::from(self.mode.muffled || self.checks.handles_warnings);
    }

    pub fn handles_warnings(&self) -> bool {
        self.checks.handles_warnings
    }

    /// Starts again, the first time, since the code so far may repeat a warning.
    pub fn handle_warnings(&mut self) -> Flow<()> {
        if std::mem::replace(&mut self.checks.handles_warnings, true) { Ok(()) } else { Err(Stop::Restart) }
    }

    /// The assumption because of which a condition that is met here may not be R's.
    pub fn doubt(&self) -> Option<Assumption> {
        self.mode.tentative.or(self.checks.unconfirmed)
    }

    pub fn may_assume(&self, assumption: Assumption) -> bool {
        let Checks { speculation, broken, doubts, .. } = &self.checks;
        let is_doubted = doubts.is_some_and(|seed| FxBuildHasher.hash_one((seed, assumption)).count_ones() % 2 == 0);
        !self.mode.in_routine && speculation.covers(assumption) && !broken.contains(&assumption) && !is_doubted
    }

    /// Goes on as if `failed` were false; an element for which it is true is run again without the assumption.
    pub fn assume(&mut self, assumption: Assumption, failed: Var) -> Flow<()> {
        self.signal(failed, SiteKind::Retry(assumption), NEEDS_GENERAL_CODE, true)
    }

    /// False if this kernel assumes that `condition` never holds, or else `condition`.
    pub fn rarely(&mut self, condition: Var, about: &'static str) -> Flow<Var> {
        let assumption = self.assumption(about);
        match self.ir.known_bool(condition) {
            Some(true) => drop(self.checks.broken.insert(assumption)),
            None if self.may_assume(assumption) => self.assume(assumption, condition)?,
            _ => {}
        }
        self.checks.ruled_out.extend((self.ir.known_bool(condition) == Some(false)).then_some(assumption));
        Ok(self.ir.settled(condition))
    }

    /// Whether the code may go on as if `condition` were false.
    pub fn rules_out(&mut self, condition: Var, about: &'static str) -> Flow<bool> {
        let condition = self.rarely(condition, about)?;
        Ok(self.ir.known_bool(condition) == Some(false))
    }

    /// Notes that the check of an assumption may run later than the code that follows it.
    pub fn leave_unconfirmed(&mut self, assumption: Assumption) {
        self.checks.unconfirmed = Some(assumption);
    }
}
