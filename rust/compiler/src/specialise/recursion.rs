//! Functions that call themselves. They are not inlined again: the IR calls them in place, with a stack.

use std::rc::Rc;

use super::arguments::Matched;
use super::branches::reached;
use super::frames::FrameId;
use super::shape::Meeting;
use super::value::{Closure, Value};
use super::{Flow, Mode, Specialiser, Stop};
use crate::ir::{Label, Stmt, Var};

/// A function may be inside itself this often before it counts as recursive, as a helper that is handed a
/// function which uses the helper again may be.
const MOST_NESTED: usize = 3;
const MOST_TRIALS: usize = 20;
/// The form of a tree doubles with each trial, so it must be given up early.
const MOST_LEAVES: usize = 500;

/// A recursive function whose body is being specialised.
pub struct Recursion {
    closure: Rc<Closure>,
    label: Label,
    meeting: Rc<Meeting>,
    params: Vec<Value>,
    /// `None` until some path is known to return.
    result: Option<Value>,
    widened: bool,
    muffled: bool,
}

impl Specialiser<'_, '_> {
    pub fn is_recursive(&mut self, closure: &Rc<Closure>, caller: FrameId) -> Flow<bool> {
        if self.knowledge.recursive.iter().any(|function| Rc::ptr_eq(function, &closure.function)) {
            return Ok(true);
        }
        let callers = std::iter::successors(Some(caller), |&frame| self.frames[frame].caller);
        if callers.filter(|&frame| self.frames[frame].closure.as_ref() == Some(closure)).count() < MOST_NESTED {
            return Ok(false);
        }
        self.knowledge.recursive.push(closure.function.clone());
        Err(Stop::Restart)
    }

    pub fn call_recursive(&mut self, closure: &Rc<Closure>, mut matched: Matched, caller: FrameId) -> Flow<Value> {
        // R would evaluate these later or never, so R must settle any condition that they raise.
        let assumption = self.assumption("the arguments of a recursive call raise nothing");
        let mode = Mode { tentative: Some(assumption), ..self.mode };
        let first_new = self.frames.next_cell();
        let outer = std::mem::replace(&mut self.oldest_touched, first_new);
        let args = matched.formals.iter_mut().flatten().chain(&mut matched.dots);
        self.in_mode(mode, |this| args.into_iter().try_for_each(|arg| this.evaluate(arg)))?;
        if self.oldest_touched < first_new {
            return self.refuse(
                "An argument of a recursive function draws random numbers or assigns, which R does only when it is used.",
                Some("Compute it into a variable before the call."),
            );
        }
        self.oldest_touched = outer;
        match self.recursions.iter().rposition(|open| open.closure == *closure) {
            Some(open) => self.recurse(open, &matched.values()),
            None => self.define_recursive(closure, &matched, caller),
        }
    }

    fn recurse(&mut self, open: usize, values: &[Value]) -> Flow<Value> {
        let Recursion { label, meeting, params, result, .. } = &self.recursions[open];
        let (label, meeting, params, result) = (*label, meeting.clone(), params.clone(), result.clone());
        if params.len() != values.len() {
            return self.refuse("A recursive function is called with different numbers of arguments in `...`.", None);
        }
        if self.mode.muffled != self.recursions[open].muffled {
            return self.refuse(
                "A function calls itself inside `suppressWarnings`.",
                Some("Put `suppressWarnings` around the first call instead."),
            );
        }
        let mut args = Vec::new();
        for (at, (shape, value)) in params.iter().zip(values).enumerate() {
            let merged = self.merge(shape, value, &meeting)?;
            self.conform(value, &merged, &mut args)?;
            self.recursions[open].widened |= merged != *shape;
            self.recursions[open].params[at] = merged;
        }
        let mut results = Vec::new();
        let value = result.map(|shape| self.instantiate(&shape, &mut results));
        self.ir.push(Stmt::Recurse { label, args, results });
        value.map_or_else(|| self.fail("evaluation nested too deeply: infinite recursion / options(expressions=)?"), Ok)
    }

    fn define_recursive(&mut self, closure: &Rc<Closure>, matched: &Matched, caller: FrameId) -> Flow<Value> {
        let meeting = Rc::new(Meeting { widens: true, ..Meeting::at(self.ir.vars.watermark()) });
        let (label, params) = (self.ir.vars.label(), matched.values());
        self.recursions.push(Recursion {
            closure: closure.clone(),
            label,
            meeting,
            params,
            result: None,
            widened: false,
            muffled: self.mode.muffled,
        });
        let value = self.settle_recursion(self.recursions.len() - 1, matched, caller);
        self.recursions.pop();
        value
    }

    fn settle_recursion(&mut self, open: usize, matched: &Matched, caller: FrameId) -> Flow<Value> {
        let Recursion { closure, label, meeting, .. } = &self.recursions[open];
        let (closure, label, meeting) = (closure.clone(), *label, meeting.clone());
        let first_frame = self.frames.next_id();
        for _ in 0..MOST_TRIALS {
            let start = self.checkpoint();
            let shapes = self.recursions[open].params.clone();
            let mut params: Vec<Var> = Vec::new();
            let values: Vec<Value> = shapes.iter().map(|shape| self.instantiate(shape, &mut params)).collect();
            let returned = reached(self.inline(&closure, matched.with_values(&values), caller))?;
            let outer = |&cell: &_| self.frames.owner(cell) < first_frame && !self.frames.is_forgettable(cell);
            if self.frames.changes(start.trail).keys().any(outer) {
                return self.refuse(
                    "A recursive function changes a variable outside itself.",
                    Some("Pass the variable as an argument and return its new value."),
                );
            }
            let assumed = self.recursions[open].result.clone();
            let mut result = assumed.clone();
            if let Some(value) = &returned {
                let shape = self.merge(assumed.as_ref().unwrap_or(value), value, &meeting)?;
                let mut args = Vec::new();
                self.conform(value, &shape, &mut args)?;
                self.ir.push(Stmt::Jump { label, args });
                result = Some(shape);
            }
            if result.iter().chain(&self.recursions[open].params).any(|shape| shape.leaves().len() > MOST_LEAVES) {
                break;
            }
            self.recursions[open].result = result.clone();
            if std::mem::take(&mut self.recursions[open].widened) || result != assumed {
                self.restore(start);
                continue;
            }
            self.frames.undo(start.trail);
            let body = self.ir.take(start.code);
            let (mut args, mut results) = (Vec::new(), Vec::new());
            for (value, shape) in matched.values().iter().zip(&shapes) {
                self.conform(value, shape, &mut args)?;
            }
            let value = result.map(|shape| self.instantiate(&shape, &mut results));
            self.ir.push(Stmt::Recursive { label, params, args, body, results });
            return value.ok_or(Stop::Diverged);
        }
        self.refuse("The form of this recursive function's arguments or result keeps changing.", None)
    }
}
