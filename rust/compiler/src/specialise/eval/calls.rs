//! Calls a function that has been chosen: runs a built-in, or inlines a closure.

use std::rc::Rc;

use gpuapply_syntax::{Arg as Written, Call, Expr, ExprKind};

use super::Evaluator;
use super::arguments::{Dispatch, Matched, match_arguments};
use super::forcing::Pending;
use super::options::is_option;
use super::table::{Builtin, Invocation, Run};
use super::usage::Usage;
use crate::prelude;
use crate::prelude::Forcing;
use crate::specialise::codegen::{Branches, Emitter, ExitKind, Exits, Mode};
use crate::specialise::flow::Flow;
use crate::specialise::import::bare_name;
use crate::specialise::value::{Arg, Closure, Flavour, FrameId, Scope, Value};

/// The formals through which the library is handed a function.
const HANDED: [&str; 3] = ["FUN", "f", "fn"];

pub(super) fn formals_of(closure: &Closure) -> Vec<&str> {
    closure.function.params.iter().map(|param| &*param.name).collect()
}

impl Evaluator<'_, '_> {
    pub(super) fn run_builtin(&mut self, builtin: &'static Builtin, mut args: Vec<Arg>, frame: FrameId) -> Flow<Value> {
        let (Run::Split(run) | Run::Whole(run)) = builtin.run else {
            return self.run_form_on_values(builtin, args, frame);
        };
        // Most built-ins stand for primitives.
        let is_listed = matches!(builtin.traits.forcing, Forcing::Listed(_));
        args.iter_mut().filter(|_| !is_listed).try_for_each(|arg| self.evaluate(arg))?;
        // The last argument of `[<-` and its kin is the value, whatever its name.
        let needs_name =
            builtin.formals.ends_with(&["...", "value"]) && args.iter().all(|arg| arg.name.as_deref() != Some("value"));
        if let (true, [_, .., last]) = (needs_name, &mut args[..]) {
            last.name = Some("value".into());
        }
        // Operators go by position alone.
        if builtin.name.starts_with(|first| "+-*/^%=!<>&|:".contains(first)) {
            args.iter_mut().for_each(|arg| arg.name = None);
        }
        let mut matched =
            match_arguments(&builtin.formals, args).or_else(|fault| self.mismatch(fault, Some(builtin.name)))?;
        if is_listed {
            self.force_all(Pending::new(builtin.name, &builtin.formals, &mut matched), &builtin.traits.forcing)?;
        }
        // Only a subscript may name a missing argument. The prelude passes on what it was not given.
        let names_missing = |(_, arg): (_, &Arg)| arg.value == Value::Missing && arg.code.is_some();
        if !builtin.name.starts_with('[') && !self.is_in_prelude(frame) && matched.in_order().any(names_missing) {
            return self.fail_as_missing();
        }
        let mut invoke = |this: &mut Self, values: &[Value]| {
            this.check_not_raw(builtin.name, values)?;
            if builtin.traits.reads_cells {
                values.iter().try_for_each(|value| this.check_cells_are_plain(value))?;
            }
            let (formals, dots) = (values[..builtin.formals.len()].to_vec(), matched.with_values(values).dots);
            let result = run(this, &Invocation { name: builtin.name, formals, dots, frame })?;
            this.check_holds_no_raw(builtin.name, &result).map(|()| result)
        };
        let values = matched.values();
        if matches!(builtin.run, Run::Whole(_)) { invoke(self, &values) } else { self.split_all(&values, &mut invoke) }
    }

    /// Runs a form such as `switch` or `stop` for `do.call` and its kin, with the arguments as the dots of a frame.
    fn run_form_on_values(&mut self, form: &'static Builtin, mut args: Vec<Arg>, caller: FrameId) -> Flow<Value> {
        let (Run::Special(run), ["..."]) = (form.run, &form.formals[..]) else {
            return self
                .refuse(format!("`{}` can only be compiled where it is called directly.", bare_name(form.name)), None);
        };
        let frame =
            self.open_frame(Scope::Frame(caller), self.frames[caller].source.clone(), Rc::default(), Some(caller));
        args.iter_mut().try_for_each(|arg| self.defer(arg, frame))?;
        let binding = self.binding(frame, &"...".into());
        self.bindings_mut().set(binding, Value::Dots(args.into()));
        let symbol = |name: &str| Expr { kind: ExprKind::Symbol(name.into()), span: self.here() };
        let call =
            Rc::new(Call { callee: symbol(form.name), args: vec![Written { name: None, value: Some(symbol("...")) }] });
        self.with_exit(ExitKind::Return, frame, &mut |this| run(this, &call, frame, true))
    }

    pub(super) fn call_closure(
        &mut self,
        closure: &Rc<Closure>,
        args: Vec<Arg>,
        caller: FrameId,
        dispatch: Option<Rc<Dispatch>>,
    ) -> Flow<Value> {
        if closure.source.is_prelude() {
            return self
                .prepare_twin(closure, args, dispatch, &mut |this, matched| this.run_twin(closure, matched, caller));
        }
        self.check_suits_floats(closure, &args)?;
        let mut matched = match_arguments(&formals_of(closure), args).or_else(|fault| self.mismatch(fault, None))?;
        matched.dispatch = dispatch;
        if self.is_recursive(closure, &matched, caller)? {
            return self.call_recursive(closure, matched, caller);
        }
        self.inline(closure, matched, caller)
    }

    /// Matches the arguments of one of the prelude's functions. Unless it is lazy, evaluates them, and goes on once
    /// for each combination of their forms.
    pub(super) fn prepare_twin(
        &mut self,
        twin: &Closure,
        mut args: Vec<Arg>,
        dispatch: Option<Rc<Dispatch>>,
        go_on: &mut dyn FnMut(&mut Self, Matched) -> Flow<Value>,
    ) -> Flow<Value> {
        let (formals, name) = (formals_of(twin), &twin.source.name);
        if prelude::traits(name).and_then(|traits| traits.positional_from).is_some_and(|from| self.r_version() >= from)
        {
            args.iter_mut().for_each(|arg| arg.name = None);
        }
        let mut matched =
            match_arguments(&formals, args).or_else(|fault| self.mismatch(fault, Some(bare_name(name))))?;
        matched.dispatch = dispatch;
        let forcing = prelude::traits(name).map_or(&Forcing::ByFormals, |traits| &traits.forcing);
        let mut pending = Pending::new(name, &formals, &mut matched);
        if twin.flavour == Flavour::Lazy {
            if matches!(forcing, Forcing::Listed(_)) {
                self.force_sure(&mut pending, forcing, None)?;
            }
            // R looks at an option only when it comes to it.
            self.force_unsure(pending.only(|formal| is_option(twin, formal)))?;
            return go_on(self, matched);
        }
        // What the library only hands on to a function is evaluated when that function uses it.
        self.force_all(if hands_on_dots(twin) { pending.with_lazy_dots(forcing) } else { pending }, forcing)?;
        let lazy_dots = if hands_on_dots(twin) { std::mem::take(&mut matched.dots) } else { Vec::new() };
        self.split_all(&matched.values(), &mut |this, values| {
            let mut matched = matched.with_values(values);
            matched.dots.extend(lazy_dots.iter().cloned());
            go_on(this, matched)
        })
    }

    pub(super) fn run_twin(&mut self, twin: &Rc<Closure>, matched: Matched, caller: FrameId) -> Flow<Value> {
        self.check_views(&twin.source.name, caller)?;
        self.check_view_subscripts(&twin.source.name, &matched)?;
        if twin.flavour == Flavour::Routine {
            self.call_as_routine(twin, matched)
        } else {
            self.inline(twin, matched, caller)
        }
    }

    pub(super) fn inline(&mut self, closure: &Rc<Closure>, matched: Matched, caller: FrameId) -> Flow<Value> {
        let function = &closure.function;
        let usage = self.usage(&**function, Usage::of_function);
        let frame = self.open_frame(closure.scope, closure.source.clone(), usage, Some(caller));
        self.frames[frame].closure = Some(closure.clone());
        self.frames[frame].dispatch = matched.dispatch.clone();
        let start = self.bindings().now();
        let quiet = self.mode().quiet && closure.source.is_prelude();
        let mut matched = Some(matched);
        let result = self.in_mode(Mode { quiet, ..self.mode() }, |this| {
            this.with_exit(ExitKind::Return, frame, &mut |this| {
                matched.take().map_or(Ok(()), |matched| this.bind(closure, matched, frame))?;
                this.eval_body(&function.body, frame)
            })
        });
        self.bindings_mut().prune(start);
        result
    }

    fn bind(&mut self, closure: &Closure, mut matched: Matched, frame: FrameId) -> Flow<()> {
        matched.formals.iter_mut().flatten().chain(&mut matched.dots).try_for_each(|arg| self.defer(arg, frame))?;
        if self.frames[frame].usage.inspects_call {
            self.frames[frame].supplied = Some(matched.clone());
        }
        if let Some(dispatch) = &matched.dispatch {
            self.bind_dispatch(dispatch, frame);
        }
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
            self.name_after(&value, binding);
            self.bindings_mut().set(binding, value);
        }
        Ok(())
    }

    /// Gives a method the variables that tell how it was reached.
    fn bind_dispatch(&mut self, dispatch: &Dispatch, frame: FrameId) {
        let generic = std::slice::from_ref(&dispatch.generic);
        for (name, texts) in [(".Generic", Some(generic)), (".Method", Some(&dispatch.methods)), (".Class", None)] {
            if self.frames[frame].usage.mentions.contains_key(name) {
                let value = match texts {
                    Some(texts) => self.texts(texts.iter().map(|text| Some(&**text))).into(),
                    None => Value::opaque(format!("`{name}` cannot be compiled."), Some("Use class(x).")),
                };
                let binding = self.binding(frame, &name.into());
                self.bindings_mut().set(binding, value);
            }
        }
    }
}

/// Whether a public function of the prelude passes its dots to a function that it was handed.
pub(super) fn hands_on_dots(twin: &Closure) -> bool {
    !twin.source.name.starts_with('.') && twin.function.params.iter().any(|param| HANDED.contains(&&*param.name))
}
