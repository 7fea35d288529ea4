//! Lazy arguments. One that nobody could tell from a second evaluation may be evaluated early, or again.

use std::rc::Rc;

use gpuapply_syntax::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Evaluator;
use super::usage::Usage;
use crate::specialise::codegen::{Branches, Emitter, Mode, Trials};
use crate::specialise::flow::{Flow, Stop, reached};
use crate::specialise::value::{BindingId, FrameId, Promise, Value};

#[derive(Default)]
pub(super) struct Promises {
    /// Those being evaluated, each with the first frame opened since, and those that have read each binding.
    open: Vec<(Rc<Promise>, FrameId)>,
    readers: FxHashMap<BindingId, Vec<Rc<Promise>>>,
    /// Arguments that must be evaluated exactly when R would, by function name and place.
    stale: FxHashSet<(String, Span)>,
    must_restart: bool,
}

impl Promises {
    pub fn restarted(self) -> Promises {
        Promises { stale: self.stale, ..Promises::default() }
    }

    /// Whether the code so far relied on an argument that turned out to go stale.
    pub fn must_restart(&self) -> bool {
        self.must_restart
    }
}

impl Evaluator<'_, '_> {
    pub(super) fn force(&mut self, promise: &Rc<Promise>) -> Flow<Value> {
        let held = self.bindings().get(promise.binding).clone();
        if !held.alternatives().contains(&Value::Unbound) {
            return Ok(held);
        }
        let value = self.split(&held, &mut |this, form| match form {
            Value::Unbound => this.evaluate_promise(promise),
            known => Ok(known.clone()),
        })?;
        self.bindings_mut().set(promise.binding, value.clone());
        if !promise.repeatable.get() {
            self.bindings_mut().note_touched(promise.binding);
        }
        self.bindings_mut().note_forced(promise);
        Ok(value)
    }

    fn evaluate_promise(&mut self, promise: &Rc<Promise>) -> Flow<Value> {
        let start = self.checkpoint();
        let first_frame = start.bindings.first_frame();
        let quiet = self.mode().quiet && self.frames[promise.frame].source.is_prelude();
        self.promises.open.push((promise.clone(), first_frame));
        let value =
            self.in_mode(Mode { quiet, ..self.mode() }, |this| this.eval_noting_origin(&promise.expr, promise.frame));
        self.promises.open.pop();
        let footprint = self.footprint_since(start);
        let goes_stale = self.promises.stale.contains(&self.place_of(promise));
        let may_go_stale = promise.is_default && {
            let usage = &self.frames[promise.frame].usage;
            Usage::of_expr(&promise.expr).mentions.keys().any(|name| usage.changes(name))
        };
        let would_warn = (self.mode().muffled || self.handles_warnings()) && footprint.muffles_warnings;
        if footprint.is_ordered
            || would_warn
            || goes_stale
            || may_go_stale
            || value.as_ref().is_ok_and(|value| value.holds_frame(first_frame))
        {
            promise.repeatable.set(false);
        }
        value
    }

    fn place_of(&self, promise: &Promise) -> (String, Span) {
        (self.frames[promise.frame].source.name.clone(), promise.expr.span)
    }

    /// Notes that the promises being evaluated depend on a variable.
    pub(super) fn note_read(&mut self, binding: BindingId) {
        let owner = self.bindings().owner(binding);
        for (promise, _) in self.promises.open.iter().filter(|(_, first_frame)| owner < *first_frame) {
            self.promises.readers.entry(binding).or_default().push(promise.clone());
        }
    }

    /// A promise that was evaluated early, or may be evaluated again, is wrong once a variable that it read changes.
    pub(super) fn note_change(&mut self, binding: BindingId) {
        for promise in self.promises.readers.remove(&binding).unwrap_or_default() {
            let is_forgotten = self.bindings().may_be_unbound(promise.binding);
            let was_relied_on = promise.repeatable.replace(false) && (is_forgotten || promise.is_used_in_loop.get());
            if was_relied_on && self.bindings().is_alive(promise.binding) {
                self.promises.must_restart |= self.promises.stale.insert(self.place_of(&promise));
            }
        }
    }

    /// Evaluates a promise ahead of a loop that uses it, so that its value is fixed throughout the loop.
    pub(super) fn force_early(&mut self, promise: &Rc<Promise>) -> Flow<()> {
        promise.is_used_in_loop.set(true);
        let assumption = self.assumption(("evaluating an argument early is harmless", promise.expr.span));
        if !self.mode().in_routine && !self.may_assume(assumption) {
            return Ok(());
        }
        let mode = Mode { tentative: Some(assumption), ..self.mode() };
        let early =
            self.trial(|this| reached(this.in_mode(mode, |this| this.force(promise)))?.ok_or(Stop::Declined))?;
        early.unless_refused().map(drop)
    }
}
