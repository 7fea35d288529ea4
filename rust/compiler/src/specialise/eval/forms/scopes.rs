//! Functions that choose where, when or how often code is evaluated.

use std::rc::Rc;

use gpuapply_syntax::{Call, Expr, Name};

use crate::prelude::{Dispatching, Traits};
use crate::specialise::codegen::{Branches, Emitter, ExitKind, Exits, Mode, Trials};
use crate::specialise::eval::Evaluator;
use crate::specialise::eval::dispatch::Caller;
use crate::specialise::eval::table::Run::{Special, Split};
use crate::specialise::eval::table::{Invocation, Table};
use crate::specialise::eval::usage::{Usage, symbol};
use crate::specialise::flow::{Flow, Stop, reached};
use crate::specialise::value::{Arg, FrameId, Scope, Type, Value};

pub const TABLE: Table = &[
    ("with #with", "", Special(with)),
    (
        "local",
        "",
        Special(|this, call, frame, _| {
            this.operands(call).and_then(|[body]| evaluate_among(this, Vec::new(), body, frame))
        }),
    ),
    (".again", "", Special(again)),
    (".is_harmless", "", Special(is_harmless)),
    (".among", "", Special(among)),
    ("get", "x @acts", Split(get)),
    (".callers_variable", "name @acts", Split(callers_variable)),
    ("rm", "@acts", Special(remove)),
];

fn with(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let matched = this.match_lazily(call, frame, &["data", "expr"])?;
    let data = this.value_of(matched.formals[0].as_ref())?;
    let Some((body, _)) =
        matched.formals[1].as_ref().and_then(|arg| arg.code.as_ref()).filter(|(_, place)| *place == frame)
    else {
        return this.refuse("`with` needs its expression to be written in the call.", None);
    };
    this.split(&data, &mut |this, data| {
        let generic = Traits { dispatching: Dispatching::Always, ..Traits::default() };
        let caller = Caller { frame, is_prelude: !data.is_object() };
        if let Some(method) =
            this.method_for("with", &generic, data, caller)?.filter(|method| !method.is_covered_by(&generic))
        {
            let mut matched = matched.clone();
            matched.formals[0].iter_mut().for_each(|arg| arg.value = data.clone());
            return this.call_method(method, matched.arguments(), caller);
        }
        if data.as_vector().is_some_and(|vector| vector.ty != Type::List) {
            return this.fail("invalid 'envir' argument");
        }
        let fields = this.as_arguments(data)?;
        evaluate_among(this, fields, body, frame)
    })
}

pub(super) fn evaluate_among(this: &mut Evaluator, fields: Vec<Arg>, body: &Expr, outer: FrameId) -> Flow<Value> {
    let frame = among_frame(this, fields, body, outer);
    this.with_exit(ExitKind::Return, frame, &mut |this| this.eval(body, frame))
}

pub(super) fn among_frame(this: &mut Evaluator, fields: Vec<Arg>, body: &Expr, outer: FrameId) -> FrameId {
    let (source, usage) = (this.frames[outer].source.clone(), Rc::new(Usage::of_expr(body)));
    let frame = this.open_frame(Scope::Frame(outer), source, usage, Some(outer));
    for Arg { name, value, .. } in fields.into_iter().rev() {
        name.inspect(|name| this.assign(frame, name, value));
    }
    frame
}

/// Only variables outside the function, since loops are compiled on the knowledge of which names the code mentions.
fn get(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let name: Name = this.known_text(&call[0])?.into();
    let mut scope = Scope::Frame(call.frame);
    while let Scope::Frame(frame) = scope {
        let frame = &this.frames[frame];
        if frame.source.is_prelude() || frame.usage.changes(&name) || frame.variables.contains_key(&name) {
            return this.refuse(
                "`get` can be compiled only where it is called directly, for a variable outside the function.",
                Some("Use the variable itself, or keep the values in a list."),
            );
        }
        scope = frame.parent;
    }
    this.read_from(scope, &name)
}

/// A loop may forget a variable that no later code mentions, so one of the function's own must surely have a value.
fn callers_variable(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let name: Name = this.known_text(&call[0])?.into();
    let caller = this.frames[call.frame].caller.unwrap_or(call.frame);
    let mut scope = Scope::Frame(caller);
    while let Scope::Frame(frame) = scope {
        let frame = &this.frames[frame];
        let held = frame.variables.get(&name).map(|&binding| this.bindings().get(binding));
        let is_bound = held.is_some_and(|held| !held.alternatives().contains(&Value::Unbound));
        if frame.source.is_prelude() || (!is_bound && frame.usage.changes(&name)) {
            return this.refuse(format!("R looks for `{name}` by its name here."), Some("Pass it as an argument."));
        }
        if is_bound {
            break;
        }
        scope = frame.parent;
    }
    this.read(&name, caller)
}

fn remove(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    for arg in &call.args {
        let name = arg.value.as_ref().and_then(symbol).filter(|_| arg.name.is_none());
        let own = &this.frames[frame];
        let is_column = |name: &Name| own.closure.is_none() && own.variables.contains_key(name);
        let is_own = |name: &&Name| own.usage.replaced.contains(*name) || is_column(name);
        let Some(name) = name.filter(is_own) else {
            return this
                .refuse("`rm` can be compiled only for the function's own variables, by name.", Some("Leave it out."));
        };
        let binding = this.binding(frame, name);
        let held = this.bindings().get(binding).clone();
        if held.alternatives().contains(&Value::Unbound) {
            this.bindings_mut().note_missed(binding);
        }
        this.split(&held, &mut |this, form| {
            let absent = this.ir().bool(*form == Value::Unbound);
            this.warn_if(absent, &format!("object '{name}' not found")).map(|()| Value::Null)
        })?;
        this.assign(frame, name, Value::Unbound);
    }
    Ok(Value::Null)
}

/// What the prelude's variable named in the call holds, unevaluated.
pub fn held_by(this: &mut Evaluator, name: &Expr, mut frame: FrameId) -> Flow<Value> {
    let name = name.as_symbol();
    loop {
        match (name.and_then(|name| this.frames[frame].variables.get(name)), this.frames[frame].parent) {
            (Some(&binding), _) => return Ok(this.bindings().get(binding).clone()),
            (None, Scope::Frame(outer)) => frame = outer,
            _ => return this.refuse("The library names an argument that it does not have.", None),
        }
    }
}

/// The value of a lazy argument that came without code. One of the entry point's had some, which R would run here.
pub(super) fn without_code(this: &mut Evaluator, held: &Value) -> Flow<Value> {
    if this.importer().is_argument(held) {
        let reason = "An argument that was passed through `...` is used as code here, and only its value is known.";
        return this
            .refuse_for_good(reason.into(), "Write it inside the function, as in `function(d) subset(d, x > 1)`.");
    }
    this.contents(held, "expr")
}

/// Evaluates a lazy argument afresh, as the body of a function.
fn again(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let [name] = this.operands(call)?;
    match held_by(this, name, frame)? {
        Value::Promise(promise) => evaluate_among(this, Vec::new(), &promise.expr, promise.frame),
        held => without_code(this, &held),
    }
}

/// Evaluates a lazy argument, or each of `...` into a list, with the items of a list as variables.
fn among(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let [data, name] = this.operands(call)?;
    let (data, held) = (this.eval(data, frame)?, held_by(this, name, frame)?);
    this.split(&data, &mut |this, data| {
        let fields = this.as_arguments(data)?;
        let evaluate = |this: &mut Evaluator, held: &Value| match held {
            Value::Promise(promise) => evaluate_among(this, fields.clone(), &promise.expr, promise.frame),
            held => without_code(this, held),
        };
        let Value::Dots(args) = &held else { return evaluate(this, &held) };
        let values = args.iter().map(|arg| evaluate(this, &arg.value)).collect::<Flow<_>>()?;
        let names = this.texts(args.iter().map(|arg| Some(arg.name.as_deref().unwrap_or(""))));
        Ok(this.list(values).with("names", Some(names)).into())
    })
}

/// Evaluates a lazy argument if nobody could tell that it had been, and says whether it did. Its warnings are given
/// only where the second argument holds.
fn is_harmless(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let [name, needed] = this.operands(call)?;
    let promise = match held_by(this, name, frame)? {
        Value::Promise(promise) => promise,
        held => return Ok(this.flag(held != Value::Missing)),
    };
    let needed = this.eval(needed, frame).and_then(|needed| this.single_as(&needed, Type::Logical))?;
    let needed = this.is_true(needed);
    let warns_if = Some(this.mode().warns_if.map_or(needed, |outer| this.ir().and(outer, needed)));
    let tried = this.trial(|this| {
        let start = this.checkpoint();
        let value = this.in_mode(Mode { warns_if, ..this.mode() }, |this| reached(this.force(&promise)))?;
        // Another promise keeps its value, and would not warn when it is really needed.
        let mut forced = this.bindings().forced_since(start.bindings).iter();
        let may_warn = forced.all(|other| other.binding >= promise.binding || other.expr.as_call().is_none());
        let effects = this.effects_since(start);
        let can_tell = effects.fails || effects.may_not_end || (effects.warns && !may_warn);
        value.filter(|_| promise.repeatable.get() && !can_tell).ok_or(Stop::Declined)
    })?;
    Ok(this.flag(tried.kept().is_some()))
}
