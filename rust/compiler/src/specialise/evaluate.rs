//! Evaluates expressions and promises.

use std::rc::Rc;

use gpuapply_syntax::{Call, Expr, ExprKind, Span};

use super::branches::reached;
use super::builtins::Run;
use super::frames::{Cell, FrameId, Promise, Scope};
use super::usage::{Usage, symbol};
use super::value::{Closure, Flavour, Type, Value};
use super::{Flow, Mode, Specialiser};
use crate::ir::{NA_INTEGER, NA_REAL_BITS, Op};

/// The deepest nesting of calls, counting those inside the functions that are inlined.
const DEEPEST: usize = 700;
const MOST_STEPS: usize = 4_000_000;
/// Trials that are taken back count too.
const MOST_VARIABLES: u32 = 3_000_000;
/// Lists that hold themselves twice over double with each step, and every part is compiled separately.
const MOST_PARTS: usize = 20_000;

impl Specialiser<'_, '_> {
    pub fn eval(&mut self, expr: &Expr, frame: FrameId) -> Flow<Value> {
        self.eval_as(expr, frame, true)
    }

    /// If the value is not `used`, anything may be returned.
    pub fn eval_as(&mut self, expr: &Expr, frame: FrameId, used: bool) -> Flow<Value> {
        let na = f64::from_bits(NA_REAL_BITS);
        Ok(match &expr.kind {
            ExprKind::Null => Value::Null,
            ExprKind::Logical(value) => self.constant(Type::Logical, value.map_or(NA_INTEGER, i32::from)),
            ExprKind::Integer(value) => self.constant(Type::Integer, value.unwrap_or(NA_INTEGER)),
            ExprKind::Double(value) => {
                let number = self.ir.real(value.unwrap_or(na));
                self.scalar(Type::Double, number)
            }
            ExprKind::Imaginary(value) => {
                let (real, imaginary) = (self.ir.real(value.map_or(na, |_| 0.0)), self.ir.real(value.unwrap_or(na)));
                let number = self.ir.binary(Op::MakeComplex, real, imaginary);
                self.scalar(Type::Complex, number)
            }
            ExprKind::String(text) => self.texts([text.as_deref()]).into(),
            ExprKind::Symbol(name) => self.at_place(expr.span, frame, false, |this| this.read(name, frame))?,
            ExprKind::Function(function) => {
                let source = self.frames[frame].source.clone();
                let scope = Scope::Frame(frame);
                Value::Closure(Rc::new(Closure { function: function.clone(), scope, source, flavour: Flavour::Lazy }))
            }
            ExprKind::Call(call) => self.at_place(expr.span, frame, true, |this| this.eval_call(call, frame, used))?,
        })
    }

    pub fn is_exhausted(&self) -> bool {
        self.steps > MOST_STEPS || self.ir.vars.watermark().0 > MOST_VARIABLES
    }

    /// Refuses a function that has taken too much work to compile.
    pub fn check_effort(&self) -> Flow<()> {
        if self.depth > DEEPEST || self.is_exhausted() {
            let limit = if self.depth > DEEPEST { "nested too deeply" } else { "too large" };
            return self.refuse(format!("With every call inlined, the function is {limit} to compile."), None);
        }
        Ok(())
    }

    fn at_place(
        &mut self,
        span: Span,
        frame: FrameId,
        is_call: bool,
        body: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        self.steps += usize::from(is_call);
        self.check_effort()?;
        let source = &self.frames[frame].source;
        let outer_user = source.text.is_some().then(|| self.user_place.replace((source.clone(), span)));
        let outer = std::mem::replace(&mut self.here, span);
        self.depth += 1;
        let result = body(self).and_then(|value| if is_call { self.of_bounded_size(value) } else { Ok(value) });
        self.depth -= 1;
        self.here = outer;
        if let Some(outer_user) = outer_user {
            self.user_place = outer_user;
        }
        result
    }

    fn of_bounded_size(&self, value: Value) -> Flow<Value> {
        let parts = std::cell::Cell::new(0);
        if value.contains(&|_| parts.replace(parts.get() + 1) >= MOST_PARTS) {
            return self.refuse(format!("A list here has more than {MOST_PARTS} parts of different forms."), None);
        }
        Ok(value)
    }

    fn eval_call(&mut self, call: &Rc<Call>, frame: FrameId, used: bool) -> Flow<Value> {
        let callee = match symbol(&call.callee) {
            Some(name) => self.find_function(name, frame)?,
            None => self.eval(&call.callee, frame)?,
        };
        if let Value::Builtin(builtin) = callee
            && let Run::Special(run) = builtin.run
        {
            return run(self, call, frame, used);
        }
        let args = self.arguments(&call.args, frame, symbol(&call.callee).is_some_and(|name| &**name == "$"))?;
        // The library calls what it was handed as `f` or `FUN`.
        let was_passed = symbol(&call.callee).is_some_and(|name| matches!(&**name, "f" | "FUN" | "combine" | "test"));
        let caller = if was_passed { self.caller_of_passed(&callee, frame) } else { frame };
        self.call(&callee, args, caller)
    }

    pub fn force(&mut self, promise: &Rc<Promise>) -> Flow<Value> {
        let held = self.frames.get(promise.cell).clone();
        if !held.alternatives().contains(&Value::Unbound) {
            return Ok(held);
        }
        let value = self.split(&held, &mut |this, form| match form {
            Value::Unbound => this.evaluate_promise(promise),
            known => Ok(known.clone()),
        })?;
        self.frames.set(promise.cell, value.clone());
        if !promise.repeatable.get() {
            self.oldest_touched = self.oldest_touched.min(promise.cell);
        }
        self.forced.push(promise.clone());
        Ok(value)
    }

    fn evaluate_promise(&mut self, promise: &Rc<Promise>) -> Flow<Value> {
        let exits_taken = |this: &Self| this.exits.iter().map(|exit| exit.edges.len()).sum::<usize>();
        let (first_new, first_frame, exits) = (self.frames.next_cell(), self.frames.next_id(), exits_taken(self));
        let outer = std::mem::replace(&mut self.oldest_touched, first_new);
        let quiet = self.mode.quiet && self.frames[promise.frame].source.text.is_none();
        let muffled_warnings = self.muffled_warnings;
        self.open_promises.push((promise.clone(), first_frame));
        let value = self.in_mode(Mode { quiet, ..self.mode }, |this| this.eval(&promise.expr, promise.frame));
        self.open_promises.pop();
        let touched = self.oldest_touched < first_new || exits_taken(self) != exits;
        self.oldest_touched = self.oldest_touched.min(outer);
        let goes_stale = self.knowledge.stale_arguments.contains(&self.place_of(promise));
        let may_go_stale = promise.is_default && {
            let usage = &self.frames[promise.frame].usage;
            Usage::of_expr(&promise.expr).mentions.keys().any(|name| usage.changes(name))
        };
        let would_warn = self.mode.muffled && self.muffled_warnings != muffled_warnings;
        if touched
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
    pub fn note_read(&mut self, cell: Cell) {
        let owner = self.frames.owner(cell);
        for (promise, _) in self.open_promises.iter().filter(|(_, first_frame)| owner < *first_frame) {
            self.readers.entry(cell).or_default().push(promise.clone());
        }
    }

    /// A promise that was evaluated early, or may be evaluated again, is wrong once a variable that it read changes.
    pub fn note_change(&mut self, cell: Cell) {
        for promise in self.readers.remove(&cell).unwrap_or_default() {
            let is_forgotten = self.frames.get(promise.cell).alternatives().contains(&Value::Unbound);
            let was_relied_on = promise.repeatable.replace(false) && (is_forgotten || promise.is_used_in_loop.get());
            if was_relied_on && self.frames.is_alive(promise.cell) {
                self.must_restart |= self.knowledge.stale_arguments.insert(self.place_of(&promise));
            }
        }
    }

    /// Evaluates a promise ahead of a loop that uses it, so that its value is fixed throughout the loop.
    pub fn force_early(&mut self, promise: &Rc<Promise>) -> Flow<()> {
        promise.is_used_in_loop.set(true);
        let assumption = self.assumption(("evaluating an argument early is harmless", promise.expr.span));
        if !self.mode.in_routine && !self.may_assume(assumption) {
            return Ok(());
        }
        let start = self.checkpoint();
        let mode = Mode { tentative: Some(assumption), ..self.mode };
        if reached(self.in_mode(mode, |this| this.force(promise)))?.is_none() {
            self.restore(start);
        }
        Ok(())
    }
}
