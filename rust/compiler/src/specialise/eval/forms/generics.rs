//! The calls through which R code dispatches.

use std::rc::Rc;

use gpuapply_syntax::{Call, Expr, ExprKind};
use indexmap::IndexSet;

use crate::inputs::{Node, Path};
use crate::specialise::codegen::{Branches, ExitKind};
use crate::specialise::eval::Evaluator;
use crate::specialise::eval::arguments::{Dispatch, Matched, first_argument};
use crate::specialise::eval::calls::formals_of;
use crate::specialise::eval::dispatch::Caller;
use crate::specialise::eval::table::Run::{Special, Split};
use crate::specialise::eval::table::{Invocation, Table};
use crate::specialise::eval::usage::may_read_unset;
use crate::specialise::flow::Flow;
use crate::specialise::import::bare_name;
use crate::specialise::value::{Arg, Closure, FrameId, Scope, Value};

pub const TABLE: Table = &[
    ("UseMethod", "@framed", Special(use_method)),
    ("NextMethod", "@framed", Special(next_method)),
    ("standardGeneric", "@framed", Special(standard_generic)),
    (".has_method", "generic x", Split(has_method)),
];

/// The function that runs in `frame`, how it was called, and from where.
fn running(this: &mut Evaluator, frame: FrameId, form: &str) -> Flow<(Rc<Closure>, Matched, FrameId)> {
    let frame = &this.frames[frame];
    match (frame.closure.clone(), frame.supplied.clone(), frame.caller) {
        (Some(closure), Some(supplied), Some(caller)) => Ok((closure, supplied, caller)),
        _ => this.refuse(format!("`{form}` can be compiled only directly in a function's body."), None),
    }
}

/// The value of the argument that a generic dispatches on, as it was given.
fn first_value(this: &mut Evaluator, closure: &Closure, supplied: &Matched, frame: FrameId) -> Flow<Value> {
    let Some(formal) = closure.function.params.first() else {
        return this.fail("generic 'function' is not a function");
    };
    let args = supplied.arguments();
    match first_argument(&formal.name, &args).map(|at| this.value_of(Some(&args[at]))).transpose()? {
        Some(Value::Missing) => this.read(&formal.name, frame),
        given => Ok(given.unwrap_or(Value::Null)),
    }
}

/// The host's closure in whose environment a generic was made, unless it is one of R's own.
fn definer(this: &mut Evaluator, frame: FrameId) -> Option<Node> {
    this.host_closure(frame).filter(|&closure| !this.importer.is_own(closure))
}

fn use_method(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let (closure, supplied, caller) = running(this, frame, "UseMethod")?;
    let matched = this.match_lazily(call, frame, &["generic", "object"])?;
    let generic = this.value_of(matched.formals[0].as_ref()).and_then(|generic| this.known_text(&generic))?;
    let object = match &matched.formals[1] {
        Some(object) => this.value_of(Some(object))?,
        None => first_value(this, &closure, &supplied, frame)?,
    };
    let definer = definer(this, frame);
    let value = this.split(&object, &mut |this, object| {
        let dispatch = Dispatch { definer, ..this.start_dispatch(&generic, object, caller)? };
        let classes = dispatch.classes_left.clone();
        let Some(method) = this.next_method(dispatch, true)? else { return no_method(this, &generic, &classes) };
        check_no_variable_is_forwarded(this, &closure, &method.function, frame)?;
        // The method sees only the form that it was chosen for.
        let mut args = supplied.arguments();
        if let (None, Some(at)) = (&matched.formals[1], first_argument(&closure.function.params[0].name, &args)) {
            args[at].value = if args[at].value == Value::Missing { Value::Missing } else { object.clone() };
        }
        this.call_method(method, args, Caller { frame: caller, is_prelude: false })
    })?;
    this.exit(ExitKind::Return, frame, value)
}

/// Before R 4.4, a method starts with the variables that its generic has made.
fn check_no_variable_is_forwarded(this: &mut Evaluator, generic: &Closure, method: &Value, frame: FrameId) -> Flow<()> {
    let (Value::Closure(method), ..404) = (method, this.r_version()) else { return Ok(()) };
    let is_formal = |name: &str| [generic, method].iter().any(|function| formals_of(function).contains(&name));
    let mut made = this.frames[frame].usage.assigned.iter();
    match made.find(|&name| !is_formal(name) && may_read_unset(&method.function, name)) {
        Some(name) => this.refuse(
            format!("The generic sets `{name}`, which this version of R hands on to the method."),
            Some("Set it in the method, or pass it as an argument."),
        ),
        None => Ok(()),
    }
}

fn has_method(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let generic = this.known_text(&call[0])?;
    let found = call[1].is_object() && {
        let dispatch = this.start_dispatch(&generic, &call[1], call.frame)?;
        this.next_method(dispatch, false)?.is_some()
    };
    Ok(this.flag(found))
}

fn no_method(this: &mut Evaluator, generic: &str, classes: &[String]) -> Flow<Value> {
    let classes = if let [only] = classes { only.clone() } else { format!("c('{}')", classes.join("', '")) };
    this.fail(&format!("no applicable method for '{generic}' applied to an object of class \"{classes}\""))
}

fn next_method(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let (closure, supplied, _) = running(this, frame, "NextMethod")?;
    let matched = this.match_lazily(call, frame, &["generic", "object", "..."])?;
    let dispatch = match this.frames[frame].dispatch.clone() {
        Some(dispatch) => (*dispatch).clone(),
        None => dispatch_by_name(this, &closure, &supplied, matched.formals[0].as_ref(), frame)?,
    };
    let mut args = Vec::new();
    for (formal, arg) in supplied.in_order() {
        // The next method sees what this one has assigned to its formals.
        let name =
            formal.map(|at| &closure.function.params[at].name).filter(|name| this.frames[frame].usage.changes(name));
        let code = name.map(|name| (Expr { kind: ExprKind::Symbol(name.clone()), span: this.here() }, frame));
        args.push(if code.is_some() {
            Arg { name: arg.name.clone(), value: Value::Unbound, code }
        } else {
            arg.clone()
        });
    }
    for extra in matched.dots {
        match args.iter_mut().find(|arg| arg.name.is_some() && arg.name == extra.name) {
            Some(known) => *known = extra,
            None => args.push(extra),
        }
    }
    let (generic, caller) = (dispatch.generic.clone(), Caller { frame, is_prelude: this.is_in_prelude(frame) });
    let is_library = dispatch.definer.is_none();
    match this.next_method(Dispatch { caller: frame, ..dispatch }, true)? {
        Some(method) => this.call_method(method, args, caller),
        None if is_library => this.call_default(&generic, args, caller, None),
        None => this.fail("no more methods for NextMethod()"),
    }
}

/// Where the search stands for a method that was called directly, going by its name.
fn dispatch_by_name(
    this: &mut Evaluator,
    method: &Closure,
    supplied: &Matched,
    generic: Option<&Arg>,
    frame: FrameId,
) -> Flow<Dispatch> {
    let (object, name) = (first_value(this, method, supplied, frame)?, bare_name(&method.source.name));
    let mut dispatch = this.start_dispatch("", &object, frame)?;
    let generic_for = |(at, class): (usize, &String)| Some((at, name.strip_suffix(class)?.strip_suffix('.')?));
    let found = dispatch.classes_left.iter().enumerate().find_map(generic_for);
    let Some((at, _)) = found.filter(|_| matches!(method.scope, Scope::Host(_) | Scope::Prelude)) else {
        return this
            .refuse("`NextMethod` is used in a function that was not called as a method.", Some("Call the generic."));
    };
    dispatch.classes_left.drain(..=at);
    dispatch.generic = match this.value_of(generic)? {
        Value::Missing | Value::Null => {
            return this.refuse(
                "`NextMethod` does not name its generic, in a method that is called directly.",
                Some("Call the generic."),
            );
        }
        given => this.known_text(&given)?,
    };
    dispatch.definer = match this.find_function(&dispatch.generic.as_str().into(), frame)? {
        Value::Library(name) if bare_name(&name) == &*name => None,
        generic => this.importer.node_of(&generic),
    };
    Ok(dispatch)
}

/// Calls the S4 method for the arguments' classes. Objects of S4 classes are refused when they are looked at.
fn standard_generic(this: &mut Evaluator, _: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let (closure, supplied, caller) = running(this, frame, "standardGeneric")?;
    let Scope::Host(generic) = closure.scope else { return this.refuse("An S4 generic is made here.", None) };
    let (mut formals, mut values) = (Vec::new(), Vec::new());
    for name in this.importer.s4_signature(generic) {
        let Some(at) = closure.function.params.iter().position(|param| *param.name == name && name != "...") else {
            return dispatch_on_dots(this, generic, &supplied, caller);
        };
        formals.push(at);
        values.push(this.value_of(supplied.formals[at].as_ref())?);
    }
    let value = this.split_all(&values, &mut |this, values| {
        let classes = values.iter().map(|value| s4_class(this, value)).collect::<Flow<_>>()?;
        let mut supplied = supplied.clone();
        for (&at, value) in formals.iter().zip(values) {
            supplied.formals[at].iter_mut().for_each(|arg| arg.value = value.clone());
        }
        call_s4_method(this, generic, classes, supplied.arguments(), caller)
    })?;
    this.exit(ExitKind::Return, frame, value)
}

/// A generic such as BiocGenerics' `cbind` or `paste`, whose method must suit all of the dots.
fn dispatch_on_dots(this: &mut Evaluator, generic: Node, supplied: &Matched, caller: FrameId) -> Flow<Value> {
    let mut classes = IndexSet::new();
    for arg in &supplied.dots {
        for form in this.value_of(Some(arg))?.alternatives() {
            classes.insert(s4_class(this, form)?);
        }
    }
    let mut methods =
        classes.iter().map(|class| this.import_path(Path::S4Method(generic, vec![class.clone()]), "the method"));
    let first = methods.next().transpose()?;
    if methods.collect::<Flow<Vec<_>>>()?.iter().any(|other| Some(other) != first.as_ref()) {
        return this.refuse("The arguments of this S4 generic have different methods.", None);
    }
    call_s4_method(this, generic, vec![classes.pop().unwrap_or("missing".into())], supplied.arguments(), caller)
}

fn call_s4_method(
    this: &mut Evaluator,
    generic: Node,
    classes: Vec<String>,
    args: Vec<Arg>,
    caller: FrameId,
) -> Flow<Value> {
    match this.import_path(Path::S4Method(generic, classes), "the method")? {
        Value::Null => this.fail("unable to find an inherited method"),
        method => this.call(&method, args, caller),
    }
}

fn s4_class(this: &mut Evaluator, value: &Value) -> Flow<String> {
    if *value == Value::Missing {
        return Ok("missing".into());
    }
    let class = this.dispatch_classes(value)?.swap_remove(0);
    Ok(if class == "double" && !value.is_object() { "numeric".into() } else { class })
}
