//! Decides what every call reaches: a closure, an S3 method, a built-in, the prelude's twin of one of R's functions,
//! that function's own source, a value that R computes once, or a refusal.

use std::rc::Rc;

use gpuapply_syntax::Call;

use super::Evaluator;
use super::arguments::{Dispatch, first_argument};
use super::calls::formals_of;
use super::element::{Apart, makes_formula};
use super::floats::takes_differences;
use super::methods::Method;
use super::table::{Advice, Run};
use super::usage::{Usage, symbol};
use crate::prelude;
use crate::prelude::{Dispatching, Forcing, Traits};
use crate::specialise::codegen::{Branches, CALL_IT_OUTSIDE, Trials, Tried};
use crate::specialise::flow::{Flow, Stop};
use crate::specialise::import::Original;
use crate::specialise::value::{Arg, FrameId, Value};

/// Where a function of the library is called from.
#[derive(Clone, Copy)]
pub(super) struct Caller {
    pub frame: FrameId,
    /// The prelude names the function for its own ends, and not on anyone's behalf.
    pub is_prelude: bool,
}

impl Evaluator<'_, '_> {
    /// `caller` is the frame in which the call was written.
    pub fn call(&mut self, callee: &Value, args: Vec<Arg>, caller: FrameId) -> Flow<Value> {
        match callee {
            Value::Library(name) => self.call_named(name, args, Caller { frame: caller, is_prelude: false }),
            Value::Closure(closure) => self.call_closure(closure, args, caller, None),
            Value::Union(_) => self.split(callee, &mut |this, callee| this.call(callee, args.clone(), caller)),
            Value::Opaque(opaque) => self.refuse(opaque.reason.clone(), opaque.hint.as_deref()),
            // R would look further for a function of a name that only some elements have given to data.
            _ => self.fail_beyond_handlers("attempt to apply non-function"),
        }
    }

    pub fn call_with(&mut self, callee: &Value, values: &[Value], caller: FrameId) -> Flow<Value> {
        self.call(callee, values.iter().cloned().map(Arg::of).collect(), caller)
    }

    /// Calls the library's function `name` as the prelude would.
    pub fn call_library(&mut self, name: &str, args: Vec<Value>) -> Flow<Value> {
        let frame = self.library_frame();
        self.call_named(name, args.into_iter().map(Arg::of).collect(), Caller { frame, is_prelude: true })
    }

    /// Evaluates a call as it is written.
    pub(super) fn eval_call(&mut self, call: &Rc<Call>, frame: FrameId, used: bool) -> Flow<Value> {
        let written = symbol(&call.callee);
        let callee = match written {
            // A generic that dispatches on its dots holds a form of this function that is written in R.
            Some(name) if &**name == "standardGeneric" && self.is_s4_generic(frame) => Value::Library(name.clone()),
            Some(name) => self.find_function(name, frame)?,
            None => self.eval(&call.callee, frame)?,
        };
        let after_dollar = written.is_some_and(|name| &**name == "$");
        let Value::Library(name) = &callee else {
            return self.arguments(&call.args, frame, after_dollar).and_then(|args| self.call(&callee, args, frame));
        };
        if let Some(Run::Special(run)) = self.builtins.find(name).map(|builtin| builtin.run) {
            return run(self, call, frame, used);
        }
        let caller = Caller { frame, is_prelude: self.is_in_prelude(frame) && written == Some(name) };
        let compile = |this: &mut Self| {
            this.arguments(&call.args, frame, after_dollar).and_then(|args| this.call_named(name, args, caller))
        };
        if self.is_in_prelude(frame) {
            return compile(self);
        }
        let outer = self.frames[frame].calling.replace(call.clone());
        let value = self.compile_or_compute(name, call, frame, compile);
        self.frames[frame].calling = outer;
        value
    }

    fn is_s4_generic(&mut self, frame: FrameId) -> bool {
        self.host_closure(frame).is_some_and(|closure| !self.importer.s4_signature(closure).is_empty())
    }

    /// R computes an invariant call that has no twin, that turns out not to compile, that works on text of R's, or
    /// that would magnify a difference in the last digits.
    fn compile_or_compute(
        &mut self,
        name: &str,
        call: &Rc<Call>,
        frame: FrameId,
        compile: impl Fn(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        if let Some(tolerance) = self.tolerance_for_floats(name, call, frame)? {
            return Ok(tolerance);
        }
        if makes_formula(name) && self.knowledge.apart == Apart::No && !self.is_invariant(call, frame) {
            self.knowledge.apart = Apart::CouldHelp;
        }
        // A generic may reach a method of the user's, and only compiling it shows whether that is pure.
        let prefers_r = !self.has_function(name) && self.importer.is_pure(name) && !self.is_generic(name)?;
        if prefers_r {
            return self.compute_in_r(call, frame)?.map_or_else(|| compile(self), Ok);
        }
        let (texts_before, mut is_for_r) = (self.origins.texts_computed, false);
        let tried = self.trial(|this| {
            let value = compile(this)?;
            let is_better_in_r = this.origins.texts_computed > texts_before || takes_differences(name);
            is_for_r = is_better_in_r && this.is_invariant(call, frame);
            if is_for_r { Err(Stop::Declined) } else { Ok(value) }
        })?;
        match tried {
            Tried::Declined if is_for_r => self.compute_in_r(call, frame)?.map_or_else(
                // R would decline the calls around this one too, so they need not be compiled twice.
                || compile(self).inspect(|_| self.origins.texts_computed = texts_before),
                Ok,
            ),
            Tried::Kept(value) if self.has_unread_text(&value) => Ok(self.compute_in_r(call, frame)?.unwrap_or(value)),
            Tried::Kept(value) => Ok(value),
            Tried::Refused(obstacle) if obstacle.is_final => Err(Stop::Refused(obstacle)),
            Tried::Refused(obstacle) => self.compute_in_r(call, frame)?.ok_or(Stop::Refused(obstacle)),
            Tried::Declined => Err(Stop::Declined),
        }
    }

    fn is_generic(&mut self, name: &str) -> Flow<bool> {
        let Original::Source(closure) = self.importer.original(&mut self.code, name)? else { return Ok(false) };
        Ok(self.usage(&*closure.function, Usage::of_function).mentions.contains_key("UseMethod"))
    }

    fn call_named(&mut self, name: &str, mut args: Vec<Arg>, caller: Caller) -> Flow<Value> {
        if caller.is_prelude {
            return self.dispatch(name, args, caller);
        }
        self.then_warn(|this| this.dispatch(name, std::mem::take(&mut args), caller))
    }

    /// Calls a function of the library, or the method that R would choose in its place.
    fn dispatch(&mut self, name: &str, mut args: Vec<Arg>, caller: Caller) -> Flow<Value> {
        let builtins = self.builtins;
        let Some(traits) = builtins.traits(name) else { return self.call_original(name, args, caller.frame, None) };
        if let Some(generic) = traits.alias_of {
            return self.dispatch(generic, args, caller);
        }
        let operands = self.evaluate_operands(name, traits, &mut args)?;
        let values: Vec<Value> = operands.iter().map(|&at| args[at].value.clone()).collect();
        let mut has_method = false;
        for form in values.iter().flat_map(Value::alternatives) {
            has_method |= self.method_for(name, traits, form, caller)?.is_some();
        }
        if !has_method {
            return self.call_default(name, args, caller, None);
        }
        self.split_all(&values, &mut |this, values| {
            let mut args = args.clone();
            operands.iter().zip(values).for_each(|(&at, value)| args[at].value = value.clone());
            let Some(method) = this.method_for_operands(name, traits, values, caller)? else {
                return this.call_default(name, args, caller, None);
            };
            if method.dispatch.group == Some("Summary") && args.iter().all(|arg| arg.name.as_deref() != Some("na.rm")) {
                args.push(Arg::named("na.rm", this.flag(false)));
            }
            this.call_method(method, args, caller)
        })
    }

    /// Evaluates the arguments whose classes choose the method, and gives their positions.
    fn evaluate_operands(&mut self, name: &str, traits: &Traits, args: &mut [Arg]) -> Flow<Vec<usize>> {
        let operands = match traits.dispatching {
            Dispatching::Internal(Some("bind")) => {
                args.iter_mut()
                    .filter(|arg| arg.name.as_deref() == Some("deparse.level"))
                    .try_for_each(|arg| self.evaluate(arg))?;
                (0..args.len()).collect()
            }
            Dispatching::Never => return Ok(Vec::new()),
            Dispatching::Internal(Some("matrixOps")) if self.r_version() < 403 => return Ok(Vec::new()),
            Dispatching::Internal(Some("Ops" | "matrixOps")) => (0..args.len().min(2)).collect(),
            _ => {
                let twin = self.twin(name)?;
                let builtin = self.builtins.find(name).filter(|_| matches!(traits.forcing, Forcing::Listed(_)));
                let formals = twin.as_deref().map(formals_of).or(builtin.map(|builtin| builtin.formals.clone()));
                let formals = formals.unwrap_or_else(|| vec!["..."]);
                let operand = first_argument(formals.first().unwrap_or(&"..."), args);
                match (&traits.forcing, operand) {
                    (Forcing::AsWritten, Some(at)) => args[..at].iter_mut().try_for_each(|arg| self.evaluate(arg))?,
                    (forcing, _) => self.force_before_dispatch(name, &formals, forcing, args)?,
                }
                Vec::from_iter(operand)
            }
        };
        operands.iter().try_for_each(|&at| self.evaluate(&mut args[at]))?;
        Ok(operands)
    }

    fn operand_values(&mut self, name: &str, traits: &Traits, args: &mut [Arg]) -> Flow<Vec<Value>> {
        Ok(self.evaluate_operands(name, traits, args)?.into_iter().map(|at| args[at].value.clone()).collect())
    }

    pub(super) fn call_method(&mut self, method: Method, mut args: Vec<Arg>, caller: Caller) -> Flow<Value> {
        let dispatch = Some(Rc::new(method.dispatch.clone()));
        let builtins = self.builtins;
        let operands: Vec<Value> = args.iter().take(2).map(|arg| arg.value.clone()).collect();
        match &method.function {
            Value::Closure(closure) => self.call_closure(closure, args, caller.frame, dispatch),
            Value::Library(name)
                if prelude::traits(name).is_some_and(|traits| traits.dispatching == Dispatching::Never) =>
            {
                self.call_twin(name, name, args, caller, dispatch)
            }
            Value::Library(name) if builtins.traits(name).is_none() => {
                let generic = &method.dispatch.generic;
                if let Some(traits) = builtins.traits(generic) {
                    let operands = self.operand_values(generic, traits, &mut args)?;
                    if self.twin_stands_for(&method, traits, &operands)? {
                        return self.call_default(generic, args, caller, Some(&method));
                    }
                }
                self.call_original(name, args, caller.frame, dispatch)
            }
            other => self.call(other, args, caller.frame),
        }
        .map_err(|stop| self.blame_object(stop, &operands))
    }

    /// Calls a function of the library without looking for a method. It stands in for R's own `method`, if given.
    pub(super) fn call_default(
        &mut self,
        name: &str,
        args: Vec<Arg>,
        caller: Caller,
        method: Option<&Method>,
    ) -> Flow<Value> {
        let builtins = self.builtins;
        if let Some(builtin) = builtins.find(name) {
            return self.run_builtin(builtin, args, caller.frame);
        }
        let original = match (method.map(|method| &method.function), builtins.traits(name)) {
            (Some(Value::Library(own)), _) => own.to_string(),
            (_, Some(traits)) if traits.dispatching == Dispatching::Always => format!("{name}.default"),
            (_, Some(_)) => name.into(),
            (_, None) => return self.call_original(name, args, caller.frame, None),
        };
        self.call_twin(name, &original, args, caller, method.map(|method| Rc::new(method.dispatch.clone())))
    }

    /// Calls a function that the library lacks, by compiling its source.
    fn call_original(
        &mut self,
        name: &str,
        mut args: Vec<Arg>,
        caller: FrameId,
        dispatch: Option<Rc<Dispatch>>,
    ) -> Flow<Value> {
        let builtins = self.builtins;
        let generic = name.strip_suffix(".default").and_then(|generic| Some((generic, builtins.traits(generic)?)));
        if let Some((generic, traits)) = generic {
            let operands = self.operand_values(generic, traits, &mut args)?;
            let has_object = operands.iter().flat_map(Value::alternatives).any(Value::is_object);
            if !has_object && self.twin_is_default(generic, &operands)? {
                return self.call_default(generic, args, Caller { frame: caller, is_prelude: false }, None);
            }
        }
        let advice = (builtins.advise)(name);
        let is_worth_trying = advice.is_none() || self.is_generic(name)?;
        let source = match self.importer.original(&mut self.code, name)? {
            Original::Source(source) if is_worth_trying => source,
            _ => return self.refuse_function(name),
        };
        match self.trial(|this| this.call_closure(&source, args, caller, dispatch))? {
            Tried::Kept(value) => Ok(value),
            Tried::Declined => Err(Stop::Declined),
            Tried::Refused(obstacle) if advice.is_some() && self.points_here(&obstacle) => self.refuse_function(name),
            Tried::Refused(mut obstacle) => {
                obstacle.is_final |= self.is_in_users_code() && !self.importer.is_pure(name);
                Err(Stop::Refused(obstacle))
            }
        }
    }

    fn refuse_function<T>(&mut self, name: &str) -> Flow<T> {
        let advice = (self.builtins.advise)(name).unwrap_or_else(|| advice_for_absent(name));
        if self.importer.is_pure(name) {
            self.refuse(advice.reason, Some(advice.hint))
        } else {
            self.refuse_for_good(advice.reason, advice.hint)
        }
    }

    /// Why no call of this function can be compiled, if its name alone tells.
    pub fn certain_refusal(&mut self, name: &str) -> Option<Advice> {
        if self.has_function(name) || self.importer.is_pure(name) {
            return None;
        }
        let has_source = matches!(self.importer.original(&mut self.code, name), Ok(Original::Source(_)));
        (self.builtins.advise)(name).or_else(|| (!has_source).then(|| advice_for_absent(name)))
    }
}

fn advice_for_absent(name: &str) -> Advice {
    let reason = format!("`{}` is not among the functions that can be compiled.", name.trim_start_matches("base::"));
    Advice { reason, hint: CALL_IT_OUTSIDE }
}
