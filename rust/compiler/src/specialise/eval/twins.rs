//! Chooses between the prelude's twin of one of R's functions and that function's own source.
//!
//! The source is always right, but large, and often ends in native code. A twin is right for plain data and for the
//! classes that it declares.

use std::rc::Rc;

use gpuapply_syntax::Expr;

use super::Evaluator;
use super::arguments::{Dispatch, Matched};
use super::blame::{CONVERT_INTEGER64, INTEGER64};
use super::calls::hands_on_dots;
use super::dispatch::Caller;
use crate::prelude;
use crate::prelude::{Dispatching, Traits};
use crate::specialise::codegen::{Defers, Trials, Tried};
use crate::specialise::flow::{Flow, Stop};
use crate::specialise::import::{Original, bare_name};
use crate::specialise::value::{Arg, Closure, Data, Value};

/// Where a class attribute is kept while a twin, or native code, must take the object for plain data.
const HIDDEN_CLASS: &str = "#class";

/// The primitives that take an argument which names a missing one as not given.
const TAKE_MISSING: [&str; 4] = ["rep", "log", "round", "signif"];

/// How well a twin suits the classes of its arguments, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    /// It takes a class that an argument inherits from.
    Parent,
    /// Likewise, but the subclass has methods of its own.
    ParentWithMethods,
    None,
}

/// One call of a twin.
struct TwinCall<'c> {
    twin: &'c Rc<Closure>,
    traits: &'static Traits,
    /// The name of R's function that it stands for.
    original: &'c str,
    caller: Caller,
}

impl Evaluator<'_, '_> {
    pub(super) fn twin(&mut self, name: &str) -> Flow<Option<Rc<Closure>>> {
        Ok(if let Some(Value::Closure(twin)) = self.prelude_value(name)? { Some(twin) } else { None })
    }

    pub(super) fn call_twin(
        &mut self,
        name: &str,
        original: &str,
        args: Vec<Arg>,
        caller: Caller,
        dispatch: Option<Rc<Dispatch>>,
    ) -> Flow<Value> {
        let Some((twin, traits)) = self.twin(name)?.zip(prelude::traits(name)) else {
            return self.fail("attempt to apply non-function");
        };
        if name.starts_with('.') {
            return self.call_closure(&twin, args, caller.frame, dispatch);
        }
        let call = TwinCall { twin: &twin, traits, original, caller };
        // What stands for native code hands on the options that R's source was given.
        let has_users_options = !caller.is_prelude || self.frames[caller.frame].source.name.starts_with(".internal_");
        let mut by_fit = |this: &mut Self, matched| {
            this.check_defaults_apply(&call, &matched)?;
            if has_users_options {
                this.check_options(&twin, traits, &matched)?;
            }
            this.call_by_fit(&call, matched)
        };
        // The source of our own functions is what R does without a kernel.
        if caller.is_prelude || name.starts_with("gpuapply::") {
            return self.prepare_twin(&twin, args, dispatch, &mut by_fit);
        }
        // The twin may lack an option that the source has.
        self.either_way(
            |this| this.prepare_twin(&twin, args.clone(), dispatch.clone(), &mut by_fit),
            |this| match this.importer.original(&mut this.code, original)? {
                Original::Source(source) => this.call_closure(&source, args.clone(), caller.frame, dispatch.clone()),
                _ => Err(Stop::Declined),
            },
        )
    }

    /// An argument that names a missing one does not get the default, unless R's function asks whether it is missing.
    fn check_defaults_apply(&mut self, call: &TwinCall, matched: &Matched) -> Flow<()> {
        for (param, arg) in call.twin.function.params.iter().zip(&matched.formals) {
            let Some(Arg { value: Value::Missing, code: Some((_, written_in)), .. }) = arg else { continue };
            if param.default.is_none() || self.is_in_prelude(*written_in) {
                continue;
            }
            let asks = match self.importer.original(&mut self.code, call.original)? {
                Original::Source(source) => source.source.text.contains(&format!("missing({})", param.name)),
                Original::Primitive => TAKE_MISSING.contains(&call.original),
                Original::Absent => true,
            };
            if !asks {
                return self.leave("it passed on an argument that was missing");
            }
        }
        Ok(())
    }

    fn call_by_fit(&mut self, call: &TwinCall, matched: Matched) -> Flow<Value> {
        let name = &call.twin.source.name;
        let own_dots = if hands_on_dots(call.twin) { &[] } else { &matched.dots[..] };
        let (mut fit, mut culprit) = (Fit::Exact, Vec::new());
        for arg in matched.formals.iter().flatten().chain(own_dots).filter(|arg| arg.value.as_vector().is_some()) {
            let classes = self.explicit_classes(&arg.value);
            let own = self.fit(call, &classes);
            if own > fit {
                (fit, culprit) = (own, classes);
            }
        }
        let is_closure = !call.traits.takes_any() && !matches!(call.traits.dispatching, Dispatching::Internal(_));
        let method = (is_closure && !call.caller.is_prelude).then(|| self.importer.plain_method_behind(name)).flatten();
        if fit == Fit::Exact && method.is_none() {
            return self.run_hiding(call, matched, &|class| call.traits.ignores.contains(&class));
        }
        let source = match self.importer.original(&mut self.code, call.original)? {
            Original::Source(source) if !is_only_native(&source.function.body) => source,
            // Native code dispatches no further.
            Original::Source(_) | Original::Primitive if !self.has_stock_methods(&culprit) => {
                return self.run_hiding(call, matched, &|_| true);
            }
            _ if matches!(fit, Fit::Parent | Fit::ParentWithMethods) && method.is_none() => {
                return self.run_for_subclass(call, matched, &culprit);
            }
            _ => return self.refuse_misfit(name, &culprit, method),
        };
        let from_source = |this: &mut Self| {
            this.call_closure(&source, matched.arguments(), call.caller.frame, matched.dispatch.clone())
        };
        let by_twin = |this: &mut Self| this.run_for_subclass(call, matched.clone(), &culprit);
        match fit {
            Fit::Parent if method.is_none() => self.either_way(by_twin, from_source),
            Fit::ParentWithMethods if method.is_none() => {
                self.first_way(from_source)?.map_or_else(|| by_twin(self), Ok)
            }
            _ => match self.trial(from_source)? {
                Tried::Kept(value) => Ok(value),
                Tried::Refused(obstacle) if !self.points_here(&obstacle) => Err(Stop::Refused(obstacle)),
                _ => self.refuse_misfit(name, &culprit, method),
            },
        }
    }

    /// `second` if the library itself refuses `first`, whose refusal stands if both fail.
    fn either_way(
        &mut self,
        first: impl FnOnce(&mut Self) -> Flow<Value>,
        second: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        match self.trial(first)? {
            Tried::Kept(value) => Ok(value),
            Tried::Declined => Err(Stop::Declined),
            Tried::Refused(obstacle) if self.arose_here(&obstacle) && !obstacle.is_final => {
                self.first_way(second)?.ok_or(Stop::Refused(obstacle))
            }
            Tried::Refused(obstacle) => Err(Stop::Refused(obstacle)),
        }
    }

    fn fit(&mut self, call: &TwinCall, classes: &[String]) -> Fit {
        if call.traits.takes_any() || classes.is_empty() {
            return Fit::Exact;
        }
        let builtins = self.builtins;
        let is_declared = |class: &str| builtins.is_stock_class(class) || call.traits.ignores.contains(&class);
        let has_methods = classes.iter().any(|class| !is_declared(class) && self.importer.has_methods(class));
        let is_taken = classes.iter().any(|class| call.traits.takes(class));
        if !self.has_stock_methods(classes) {
            return match (has_methods, is_taken) {
                (false, _) => Fit::Exact,
                (true, true) => Fit::ParentWithMethods,
                (true, false) => Fit::None,
            };
        }
        let is_subclass = !has_operators(&classes[0]);
        match (is_taken || call.caller.is_prelude, has_methods) {
            (false, _) => Fit::None,
            (true, true) => Fit::ParentWithMethods,
            (true, false) if is_subclass => Fit::Parent,
            (true, false) => Fit::Exact,
        }
    }

    /// Whether the prelude gives an object of these classes a meaning of its own, as it does a factor.
    fn has_stock_methods(&self, classes: &[String]) -> bool {
        classes.iter().any(|class| self.builtins.is_stock_class(class) && has_operators(class))
    }

    /// A twin knows nothing of a subclass, so it cannot tell whether its result should have it.
    fn run_for_subclass(&mut self, call: &TwinCall, matched: Matched, classes: &[String]) -> Flow<Value> {
        let value = self.run_twin(call.twin, matched, call.caller.frame)?;
        let has_lost_it = |part: &Value| {
            let own = self.explicit_classes(part);
            own != classes && own.last().is_some_and(|class| classes.contains(class))
        };
        if value.contains(&has_lost_it) { self.refuse_misfit(&call.twin.source.name, classes, None) } else { Ok(value) }
    }

    fn run_hiding(&mut self, call: &TwinCall, mut matched: Matched, hides: &dyn Fn(&str) -> bool) -> Flow<Value> {
        let own_dots = if hands_on_dots(call.twin) { &mut [] } else { &mut matched.dots[..] };
        let has_hidden = self.hide_classes(matched.formals.iter_mut().flatten().chain(own_dots), hides);
        let value = self.run_twin(call.twin, matched, call.caller.frame)?;
        Ok(if has_hidden { with_classes_shown(&value) } else { value })
    }

    /// Hides the class of each argument that has one which `hides`, and says whether there was any.
    pub(super) fn hide_classes<'a>(
        &self,
        args: impl Iterator<Item = &'a mut Arg>,
        hides: &dyn Fn(&str) -> bool,
    ) -> bool {
        let mut has_hidden = false;
        for arg in args {
            let classes = self.explicit_classes(&arg.value);
            let is_hidden = classes.iter().any(|class| hides(class)) && !self.has_stock_methods(&classes);
            if let (Value::Vector(vector), true) = (&mut arg.value, is_hidden) {
                Rc::make_mut(vector).rename_attribute("class", HIDDEN_CLASS);
                has_hidden = true;
            }
        }
        has_hidden
    }

    /// Refuses an object whose cells the prelude is about to read, although R might go through a method.
    pub(super) fn check_cells_are_plain(&mut self, value: &Value) -> Flow<()> {
        let classes = self.explicit_classes(value);
        if classes.iter().any(|class| self.builtins.is_stock_class(class)) {
            return Ok(());
        }
        match classes.iter().find(|class| self.importer.has_methods(class)) {
            Some(class) => self.refuse(
                format!(
                    "An object of class \"{class}\" is used here, and its methods cannot be compiled for this call."
                ),
                Some(if class == INTEGER64 {
                    CONVERT_INTEGER64
                } else {
                    "If its plain contents are what you mean, convert it first with as.numeric() or unclass()."
                }),
            ),
            None => Ok(()),
        }
    }

    fn refuse_misfit<T>(&self, name: &str, classes: &[String], method: Option<String>) -> Flow<T> {
        let (what, plain) = match (method, classes.last().map(String::as_str)) {
            (Some(method), _) => {
                let reason = format!("The method `{method}` may change what `{name}` means here.");
                return self.refuse(reason, Some("Give the method another name, or remove it."));
            }
            (_, Some("factor")) if has_operators(&classes[0]) => ("a factor".into(), "as.integer"),
            (_, Some(INTEGER64)) => ("an integer64".into(), "as.numeric"),
            (_, Some("data.frame")) if classes.len() == 1 => ("a data frame".into(), "as.matrix"),
            (_, last) => {
                let plain = if last == Some("data.frame") { "as.data.frame" } else { "unclass" };
                (format!("an object of class \"{}\"", classes[0]), plain)
            }
        };
        let hint = format!("Convert it first, for instance with {plain}().");
        self.refuse(format!("`{}` cannot be compiled for {what}.", bare_name(name)), Some(&hint))
    }
}

fn has_operators(class: &str) -> bool {
    prelude::defines(&format!("Ops.{class}"))
}

/// Whether a function's body does nothing but hand its arguments to native code.
fn is_only_native(body: &Expr) -> bool {
    let Some(call) = body.as_call() else { return false };
    let mut operands = call.args.iter().filter_map(|arg| arg.value.as_ref());
    let is_simple = |expr: &Expr| expr.as_call().is_none();
    match (call.callee.as_symbol(), call.args.len()) {
        (Some("{"), 1) => operands.all(is_only_native),
        (Some(".Internal"), 1) => operands
            .filter_map(Expr::as_call)
            .flat_map(|inner| &inner.args)
            .filter_map(|arg| arg.value.as_ref())
            .all(is_simple),
        (Some(".Call" | ".External"), _) => operands.all(is_simple),
        _ => false,
    }
}

pub(super) fn with_classes_shown(value: &Value) -> Value {
    let mut shown = value.clone();
    match &mut shown {
        Value::Union(union) => {
            Rc::make_mut(union).alternatives.iter_mut().for_each(|form| *form = with_classes_shown(form))
        }
        Value::Vector(vector) => {
            let vector = Rc::make_mut(vector);
            vector.rename_attribute(HIDDEN_CLASS, "class");
            vector.attributes.iter_mut().for_each(|(_, attribute)| *attribute = with_classes_shown(attribute));
            match &mut vector.data {
                Data::Fields(fields) => fields.iter_mut().for_each(|field| *field = with_classes_shown(field)),
                Data::Sequence(sequence) => sequence.item = with_classes_shown(&sequence.item),
                _ => {}
            }
        }
        _ => {}
    }
    shown
}
