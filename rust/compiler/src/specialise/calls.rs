//! Calls a function value by inlining it.

use std::rc::Rc;

use super::arguments::{Matched, match_arguments};
use super::branches::ExitKind;
use super::frames::FrameId;
use super::usage::Usage;
use super::value::{Arg, Closure, Flavour, Value};
use super::{Flow, Mode, Specialiser};

/// The formals through which the library is handed a function.
const HANDED: [&str; 3] = ["FUN", "f", "fn"];

impl Specialiser<'_, '_> {
    /// `caller` is the frame in which the call was written.
    pub fn call(&mut self, callee: &Value, args: Vec<Arg>, caller: FrameId) -> Flow<Value> {
        match callee {
            Value::Builtin(builtin) => self.call_builtin(builtin, args, caller),
            Value::Closure(closure) => self.call_closure(closure, args, caller),
            Value::Union(_) => self.split(callee, &mut |this, callee| this.call(callee, args.clone(), caller)),
            Value::Opaque(opaque) => self.refuse(opaque.reason.clone(), opaque.hint.as_deref()),
            _ => self.fail("attempt to apply non-function"),
        }
    }

    pub fn call_with(&mut self, callee: &Value, values: &[Value], caller: FrameId) -> Flow<Value> {
        self.call(callee, values.iter().cloned().map(Arg::of).collect(), caller)
    }

    fn call_closure(&mut self, closure: &Rc<Closure>, args: Vec<Arg>, caller: FrameId) -> Flow<Value> {
        let formals: Vec<&str> = closure.function.params.iter().map(|param| &*param.name).collect();
        let in_library = closure.source.text.is_none();
        let mut matched = match match_arguments(&formals, args) {
            Ok(matched) => matched,
            Err(mismatch) => return self.mismatch(mismatch, in_library.then_some(&closure.source.name)),
        };
        if !in_library && self.is_recursive(closure, caller)? {
            return self.call_recursive(closure, matched, caller);
        }
        if closure.flavour == Flavour::Lazy {
            return self.inline(closure, matched, caller);
        }
        self.check_views(&closure.source.name, caller)?;
        // What the library only hands on to a function is evaluated when that function uses it.
        let hands_on = !closure.source.name.starts_with('.') && formals.iter().any(|formal| HANDED.contains(formal));
        let lazy_dots = if hands_on { std::mem::take(&mut matched.dots) } else { Vec::new() };
        let dots_at = formals.iter().position(|&formal| formal == "...").unwrap_or(formals.len());
        let (before, after) = matched.formals.split_at_mut(dots_at);
        let in_order = before.iter_mut().flatten().chain(&mut matched.dots).chain(after.iter_mut().flatten());
        in_order.into_iter().try_for_each(|arg| self.evaluate(arg))?;
        let mut values = matched.values();
        self.see_through_classes(&closure.source.name, &mut values)?;
        self.split_all(&values, &mut |this, values| {
            this.check_dispatch(&closure.source.name, values, caller)?;
            let mut matched = matched.with_values(values);
            this.check_view_subscripts(&closure.source.name, &matched)?;
            matched.dots.extend(lazy_dots.iter().cloned());
            if closure.flavour == Flavour::Routine {
                this.call_routine(closure, matched)
            } else {
                this.inline(closure, matched, caller)
            }
        })
    }

    pub fn inline(&mut self, closure: &Rc<Closure>, matched: Matched, caller: FrameId) -> Flow<Value> {
        let function = &closure.function;
        let usage = self.usage(&**function, Usage::of_function);
        let frame = self.frames.open(closure.scope, closure.source.clone(), usage, Some(caller));
        self.frames[frame].closure = Some(closure.clone());
        let trail = self.frames.mark();
        let quiet = self.mode.quiet && closure.source.text.is_none();
        let mut matched = Some(matched);
        let result = self.in_mode(Mode { quiet, ..self.mode }, |this| {
            this.with_exit(ExitKind::Return, frame, &mut |this| {
                matched.take().map_or(Ok(()), |matched| this.bind(closure, matched, frame))?;
                this.eval(&function.body, frame)
            })
        });
        self.frames.prune(trail);
        result
    }

    fn bind(&mut self, closure: &Closure, mut matched: Matched, frame: FrameId) -> Flow<()> {
        matched.formals.iter_mut().flatten().chain(&mut matched.dots).try_for_each(|arg| self.defer(arg, frame))?;
        for (param, arg) in closure.function.params.iter().zip(matched.formals) {
            let value = match (arg.map_or(Value::Missing, |arg| arg.value), &param.default) {
                _ if &*param.name == "..." => Value::Dots(std::mem::take(&mut matched.dots).into()),
                (Value::Missing, Some(default)) => self.frames.promise(frame, default.clone(), frame, true),
                (value, _) => value,
            };
            let literal_default = param
                .default
                .as_ref()
                .is_some_and(|default| default.as_symbol().is_none() && default.as_call().is_none());
            if let Value::Promise(promise) = &value
                && promise.is_default
                && promise.frame == frame
                && literal_default
            {
                let literal = self.eval(&promise.expr, frame)?;
                self.frames.set(promise.cell, literal);
            }
            let cell = self.frames.cell(frame, &param.name);
            self.frames.set(cell, value);
        }
        Ok(())
    }
}

impl Matched {
    /// The formals' values, `Missing` where there is none, and then those of the dots.
    pub fn values(&self) -> Vec<Value> {
        let formals = self.formals.iter().map(|arg| arg.as_ref().map_or(Value::Missing, |arg| arg.value.clone()));
        formals.chain(self.dots.iter().map(|arg| arg.value.clone())).collect()
    }

    pub fn with_values(&self, values: &[Value]) -> Matched {
        let replace = |arg: &Arg, value: &Value| Arg { value: value.clone(), ..arg.clone() };
        let formals = self.formals.iter().zip(values).map(|(arg, value)| arg.as_ref().map(|arg| replace(arg, value)));
        let dots = self.dots.iter().zip(&values[self.formals.len()..]).map(|(arg, value)| replace(arg, value));
        Matched { formals: formals.collect(), dots: dots.collect() }
    }
}
