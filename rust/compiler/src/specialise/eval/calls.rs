//! Calls a function value by inlining it.

use std::rc::Rc;

use gpuapply_syntax::Expr;

use super::Evaluator;
use super::arguments::{Matched, match_arguments};
use super::table::{Builtin, Invocation, Run};
use super::usage::Usage;
use crate::specialise::codegen::{Branches, Emitter, ExitKind, Exits, Mode};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Arg, Closure, Flavour, FrameId, Value};

/// The formals through which the library is handed a function.
const HANDED: [&str; 3] = ["FUN", "f", "fn"];

impl Evaluator<'_, '_> {
    /// `caller` is the frame in which the call was written.
    pub fn call(&mut self, callee: &Value, args: Vec<Arg>, caller: FrameId) -> Flow<Value> {
        match callee {
            Value::Library(name) => match self.builtins.find(name) {
                Some(builtin) => self.call_builtin(builtin, args, caller),
                None => match self.prelude_value(name)? {
                    Some(Value::Closure(closure)) => self.call_closure(&closure, args, caller),
                    _ => self.refuse_function(name),
                },
            },
            Value::Closure(closure) => self.call_closure(closure, args, caller),
            Value::Union(_) => self.split(callee, &mut |this, callee| this.call(callee, args.clone(), caller)),
            Value::Opaque(opaque) => self.refuse(opaque.reason.clone(), opaque.hint.as_deref()),
            _ => self.fail("attempt to apply non-function"),
        }
    }

    pub fn call_with(&mut self, callee: &Value, values: &[Value], caller: FrameId) -> Flow<Value> {
        self.call(callee, values.iter().cloned().map(Arg::of).collect(), caller)
    }

    fn call_builtin(&mut self, builtin: &'static Builtin, mut args: Vec<Arg>, frame: FrameId) -> Flow<Value> {
        let (Run::Split(run) | Run::Whole(run)) = builtin.run else {
            return self.refuse(format!("`{}` can only be compiled where it is called directly.", builtin.name), None);
        };
        args.iter_mut().try_for_each(|arg| self.evaluate(arg))?;
        // The last argument of `[<-` and its kin is the value, whatever its name.
        let needs_name =
            builtin.formals.ends_with(&["...", "value"]) && args.iter().all(|arg| arg.name.as_deref() != Some("value"));
        if let (true, [_, .., last]) = (needs_name, &mut args[..]) {
            last.name = Some("value".into());
        }
        let matched = match match_arguments(&builtin.formals, args) {
            Ok(matched) => matched,
            Err(mismatch) => return self.mismatch(mismatch, Some(builtin.name)),
        };
        let invoke = |this: &mut Self, values: &[Value]| {
            let Matched { dots, .. } = matched.with_values(values);
            let call =
                Invocation { name: builtin.name, formals: values[..builtin.formals.len()].to_vec(), dots, frame };
            this.check_dispatch(builtin.name, values, frame)?;
            this.call_method(builtin, &call)?.map_or_else(|| run(this, &call), Ok)
        };
        let mut values = matched.values();
        self.see_through_classes(builtin.name, &mut values)?;
        if matches!(builtin.run, Run::Whole(_)) {
            invoke(self, &values)
        } else {
            self.split_all(&values, &mut { invoke })
        }
    }

    /// Calls the library's function `name`.
    pub fn call_library(&mut self, name: &str, args: Vec<Value>) -> Flow<Value> {
        let frame = self.library_frame();
        self.call(&Value::Library(name.into()), args.into_iter().map(Arg::of).collect(), frame)
    }

    fn call_closure(&mut self, closure: &Rc<Closure>, args: Vec<Arg>, caller: FrameId) -> Flow<Value> {
        let formals: Vec<&str> = closure.function.params.iter().map(|param| &*param.name).collect();
        let in_library = closure.source.is_prelude();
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
                this.call_as_routine(closure, matched)
            } else {
                this.inline(closure, matched, caller)
            }
        })
    }

    pub(super) fn inline(&mut self, closure: &Rc<Closure>, matched: Matched, caller: FrameId) -> Flow<Value> {
        let function = &closure.function;
        let usage = self.usage(&**function, Usage::of_function);
        let frame = self.open_frame(closure.scope, closure.source.clone(), usage, Some(caller));
        self.frames[frame].closure = Some(closure.clone());
        let start = self.bindings().now();
        let quiet = self.mode().quiet && closure.source.is_prelude();
        let mut matched = Some(matched);
        let result = self.in_mode(Mode { quiet, ..self.mode() }, |this| {
            this.with_exit(ExitKind::Return, frame, &mut |this| {
                matched.take().map_or(Ok(()), |matched| this.bind(closure, matched, frame))?;
                this.eval(&function.body, frame)
            })
        });
        self.bindings_mut().prune(start);
        result
    }

    fn bind(&mut self, closure: &Closure, mut matched: Matched, frame: FrameId) -> Flow<()> {
        matched.formals.iter_mut().flatten().chain(&mut matched.dots).try_for_each(|arg| self.defer(arg, frame))?;
        for (param, arg) in closure.function.params.iter().zip(matched.formals) {
            let value = match (arg.map_or(Value::Missing, |arg| arg.value), &param.default) {
                _ if &*param.name == "..." => Value::Dots(std::mem::take(&mut matched.dots).into()),
                (Value::Missing, Some(default)) => self.bindings_mut().promise(frame, default.clone(), frame, true),
                (value, _) => value,
            };
            let is_literal = |expr: &Expr| expr.as_symbol().is_none() && expr.as_call().is_none();
            match &value {
                Value::Promise(promise)
                    if promise.is_default && promise.frame == frame && is_literal(&promise.expr) =>
                {
                    let literal = self.eval(&promise.expr, frame)?;
                    self.bindings_mut().set(promise.binding, literal);
                }
                _ => {}
            }
            let binding = self.binding(frame, &param.name);
            self.bindings_mut().set(binding, value);
        }
        Ok(())
    }
}
