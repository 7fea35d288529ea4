//! Trying code and taking it back, and telling what a stretch of code has done.
//!
//! Only what is true on any path outlasts a trial: strings, sites, inputs, routines and broken assumptions.

use super::bindings::Moment;
use super::checks::ChecksMark;
use super::{Codegen, Emitter};
use crate::ir::{Effects, Mark, Stmt, effects_of, walk};
use crate::specialise::flow::{Flow, Obstacle, Stop, reached};

/// How a trial ended. Unless it was kept, nothing of it remains.
#[must_use]
pub enum Tried<T> {
    Kept(T),
    Declined,
    Refused(Box<Obstacle>),
}

impl<T> Tried<T> {
    pub fn kept(self) -> Option<T> {
        if let Tried::Kept(value) = self { Some(value) } else { None }
    }

    /// For a trial whose refusal no other way would avoid.
    pub fn unless_refused(self) -> Flow<Option<T>> {
        if let Tried::Refused(obstacle) = self { Err(Stop::Refused(obstacle)) } else { Ok(self.kept()) }
    }
}

/// A point in the writing of the kernel.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    pub code: Mark,
    pub bindings: Moment,
    exits_taken: usize,
    checks: ChecksMark,
}

/// What a stretch of code does besides giving a value.
pub struct Footprint {
    /// It draws, leaves by an exit, or touches a variable from before, so it matters when and how often it runs.
    pub is_ordered: bool,
    pub muffles_warnings: bool,
}

impl Codegen {
    pub fn checkpoint(&self) -> Checkpoint {
        let (code, bindings) = (self.ir.mark(), self.bindings.now());
        Checkpoint { code, bindings, exits_taken: self.exits.taken(), checks: self.checks.mark() }
    }

    fn roll_back(&mut self, start: Checkpoint) {
        self.ir.take(start.code);
        self.bindings.roll_back(start.bindings);
        self.exits.roll_back(start.exits_taken);
        self.checks.roll_back(start.checks);
    }

    pub fn footprint_since(&self, start: Checkpoint) -> Footprint {
        Footprint {
            is_ordered: self.bindings.has_touched_since(start.bindings) || self.exits.has_left_since(start.exits_taken),
            muffles_warnings: self.checks.has_muffled_since(start.checks),
        }
    }

    /// Whether the code since then draws, or gives another value to a variable that had one.
    pub fn has_acted_since(&self, start: Checkpoint) -> bool {
        self.bindings.has_touched_since(start.bindings)
            && (self.may_draw_since(start) || self.bindings.has_reassigned_since(start.bindings))
    }

    /// A call back into an enclosing function may do whatever that one does.
    fn may_draw_since(&self, start: Checkpoint) -> bool {
        let (effects, mut recurses) = (self.effects_since(start), false);
        walk(self.ir.since(start.code), &mut |stmt| recurses |= matches!(stmt, Stmt::Recurse { .. }));
        effects.draws || (recurses && effects.leaves)
    }

    pub fn effects_since(&self, start: Checkpoint) -> Effects {
        self.effects(self.ir.since(start.code))
    }

    pub(super) fn effects(&self, block: &[Stmt]) -> Effects {
        effects_of(block, self.checks.sites(), &|routine| self.routines[routine].0.draws)
    }
}

pub trait Trials: Emitter {
    /// Runs `body`, and takes all of it back if it is refused or declines.
    fn trial<T>(&mut self, body: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<Tried<T>> {
        let start = self.code().checkpoint();
        let tried = match body(self) {
            Err(Stop::Declined) => Tried::Declined,
            Err(Stop::Refused(obstacle)) if !self.code().is_exhausted() => Tried::Refused(obstacle),
            other => return other.map(Tried::Kept),
        };
        self.code().roll_back(start);
        Ok(tried)
    }

    /// What `body` gives, if it reaches its end. Its code is taken back in any case.
    fn probe<T>(&mut self, body: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<Option<T>> {
        let mut found = None;
        self.trial::<()>(|this| {
            found = reached(body(this))?;
            Err(Stop::Declined)
        })
        .map(|_| found)
    }
}

impl<E: Emitter> Trials for E {}
