//! The contents of variables and promises, with a trail of changes so that a branch can be undone.

use std::cell::Cell;
use std::rc::Rc;

use gpuapply_syntax::{Expr, Name};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::specialise::value::{BindingId, FrameId, Promise, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Running,
    /// It has returned, but a closure still refers to it.
    Kept,
    Gone,
}

struct Owner {
    state: State,
    /// Whether its code asks how an argument was given, so that a promise must not give way to its value.
    keeps_promises: bool,
}

struct Contents {
    value: Value,
    owner: FrameId,
    promise: Option<Rc<Promise>>,
    /// The name of a variable, and whether it is the user's.
    name: Option<(Name, bool)>,
}

pub type Changes = IndexMap<BindingId, Value, FxBuildHasher>;

#[derive(Default)]
pub struct Bindings {
    owners: Vec<Owner>,
    contents: Vec<Contents>,
    trail: Vec<(BindingId, Value)>,
    /// Logs that loops read: promises evaluated, and variables read while they might be unbound.
    forced: Vec<Rc<Promise>>,
    missed: Vec<BindingId>,
    /// Bindings that were written, or read although a closure may write them. A draw counts as binding zero.
    touched: Vec<BindingId>,
    closure_escaped: bool,
}

/// A point in the trail and the logs.
#[derive(Clone, Copy)]
pub struct Moment {
    trail: usize,
    forced: usize,
    missed: usize,
    touched: usize,
    closure_escaped: bool,
    first_binding: BindingId,
    first_frame: FrameId,
}

impl Moment {
    pub fn is_after(self, binding: BindingId) -> bool {
        binding < self.first_binding
    }

    /// The first frame that is opened from then on.
    pub fn first_frame(self) -> FrameId {
        self.first_frame
    }
}

impl Bindings {
    pub fn now(&self) -> Moment {
        Moment {
            trail: self.trail.len(),
            forced: self.forced.len(),
            missed: self.missed.len(),
            touched: self.touched.len(),
            closure_escaped: self.closure_escaped,
            first_binding: BindingId(self.contents.len()),
            first_frame: FrameId(self.owners.len()),
        }
    }

    pub fn open_frame(&mut self, keeps_promises: bool) -> FrameId {
        self.owners.push(Owner { state: State::Running, keeps_promises });
        FrameId(self.owners.len() - 1)
    }

    /// Ends a call, whose bindings live on only if something can still reach them.
    pub(super) fn retire<'v>(&mut self, frame: FrameId, mut results: impl Iterator<Item = &'v Value>) {
        let needed = self.closure_escaped || results.any(|value| value.holds_frame(frame));
        self.owners[frame.0].state = if needed { State::Kept } else { State::Gone };
    }

    /// Notes that a closure was stored where it may outlast any call.
    pub fn note_escape(&mut self) {
        self.closure_escaped = true;
    }

    pub fn unbound(&mut self, owner: FrameId) -> BindingId {
        self.contents.push(Contents { value: Value::Unbound, owner, promise: None, name: None });
        BindingId(self.contents.len() - 1)
    }

    pub fn variable(&mut self, owner: FrameId, name: &Name, is_users: bool) -> BindingId {
        let binding = self.unbound(owner);
        self.contents[binding.0].name = Some((name.clone(), is_users));
        binding
    }

    pub(super) fn name_of(&self, binding: BindingId) -> Option<&(Name, bool)> {
        self.contents[binding.0].name.as_ref()
    }

    pub fn promise(&mut self, owner: FrameId, expr: Expr, frame: FrameId, is_default: bool) -> Value {
        let (binding, repeatable, is_used_in_loop) = (self.unbound(owner), Cell::new(true), Cell::new(false));
        let promise = Rc::new(Promise { expr, frame, binding, is_default, repeatable, is_used_in_loop });
        self.contents[binding.0].promise = Some(promise.clone());
        Value::Promise(promise)
    }

    pub fn get(&self, binding: BindingId) -> &Value {
        &self.contents[binding.0].value
    }

    pub fn may_be_unbound(&self, binding: BindingId) -> bool {
        self.get(binding).alternatives().contains(&Value::Unbound)
    }

    pub fn set(&mut self, binding: BindingId, value: Value) {
        let old = std::mem::replace(&mut self.contents[binding.0].value, value);
        self.trail.push((binding, old));
    }

    pub fn owner(&self, binding: BindingId) -> FrameId {
        self.contents[binding.0].owner
    }

    pub fn is_alive(&self, binding: BindingId) -> bool {
        self.owners[self.owner(binding).0].state != State::Gone
    }

    /// Whether it holds the value of a promise that may be forgotten and evaluated again.
    pub fn is_forgettable(&self, binding: BindingId) -> bool {
        let contents = &self.contents[binding.0];
        let running = self.owners[contents.owner.0].state == State::Running;
        running && contents.promise.as_ref().is_some_and(|promise| promise.repeatable.get())
    }

    /// Whether it belongs to a call from before `start`, and a change to it must be carried on.
    pub fn outlasts(&self, binding: BindingId, start: Moment) -> bool {
        self.owner(binding) < start.first_frame && !self.is_forgettable(binding)
    }

    /// The present contents of the live bindings that have been set since `start`.
    pub fn changes(&self, start: Moment) -> Changes {
        let set = self.trail[start.trail..].iter().map(|(binding, _)| *binding);
        set.filter(|&binding| self.is_alive(binding)).map(|binding| (binding, self.get(binding).clone())).collect()
    }

    /// Gives the bindings what they held at `start`, for another path from there. The logs keep both paths.
    pub fn undo(&mut self, start: Moment) {
        for (binding, old) in self.trail.drain(start.trail..).rev() {
            self.contents[binding.0].value = old;
        }
    }

    /// Returns to `start` as if nothing had happened since.
    pub(super) fn roll_back(&mut self, start: Moment) {
        self.undo(start);
        self.forced.truncate(start.forced);
        self.missed.truncate(start.missed);
        self.forget_touches(start);
        self.closure_escaped = start.closure_escaped;
    }

    /// Forgets how the bindings of calls that are gone were changed since `start`.
    pub fn prune(&mut self, start: Moment) {
        let mut recent = self.trail.split_off(start.trail);
        recent.retain(|&(binding, _)| self.is_alive(binding));
        self.trail.append(&mut recent);
        let oldest = self.touched.drain(start.touched..).min();
        self.touched.extend(oldest);
    }

    /// What `binding` holds after `changes`, with a promise that has been evaluated replaced by its value.
    pub fn after(&self, changes: &Changes, binding: BindingId) -> Value {
        let read = |binding: BindingId| changes.get(&binding).unwrap_or_else(|| self.get(binding));
        match read(binding) {
            value if self.owners[self.owner(binding).0].keeps_promises => value.clone(),
            Value::Promise(promise) if !read(promise.binding).alternatives().contains(&Value::Unbound) => {
                read(promise.binding).clone()
            }
            value => value.clone(),
        }
    }

    pub fn note_forced(&mut self, promise: &Rc<Promise>) {
        self.forced.push(promise.clone());
    }

    pub fn forced_since(&self, start: Moment) -> &[Rc<Promise>] {
        &self.forced[start.forced..]
    }

    pub fn note_missed(&mut self, binding: BindingId) {
        self.missed.push(binding);
    }

    pub fn was_missed_since(&self, binding: BindingId, start: Moment) -> bool {
        self.missed[start.missed..].contains(&binding)
    }

    pub fn note_touched(&mut self, binding: BindingId) {
        self.touched.push(binding);
    }

    pub fn note_draw(&mut self) {
        self.note_touched(BindingId(0));
    }

    pub(super) fn forget_touches(&mut self, start: Moment) {
        self.touched.truncate(start.touched);
    }

    pub fn has_reassigned_since(&self, start: Moment) -> bool {
        let had_value =
            |old: &Value| !old.alternatives().iter().any(|form| matches!(form, Value::Unbound | Value::Promise(_)));
        self.trail[start.trail..].iter().any(|(binding, old)| start.is_after(*binding) && had_value(old))
    }

    /// Whether the code since `start` has drawn, or touched a variable that existed then.
    pub(super) fn has_touched_since(&self, start: Moment) -> bool {
        self.touched[start.touched..].iter().any(|&binding| binding < start.first_binding.max(BindingId(1)))
    }
}
