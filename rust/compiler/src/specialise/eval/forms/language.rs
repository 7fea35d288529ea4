//! Functions about calls and arguments.

use std::rc::Rc;

use gpuapply_syntax::{Call, ExprKind};

use super::quoting::LONGEST_DEPARSED;
use crate::ir::{Op, Var};
use crate::specialise::codegen::{Axis, Branches, partial_match};
use crate::specialise::eval::Evaluator;
use crate::specialise::eval::arguments::Matched;
use crate::specialise::eval::table::Run::{Special, Split, Whole};
use crate::specialise::eval::table::{Invocation, Table};
use crate::specialise::eval::usage::{assigned_name, dots_position};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Arg, FrameId, Origin, Type, Value, Vector};

pub const TABLE: Table = &[
    ("missing", "@framed", Special(missing)),
    (
        "invisible force",
        "x",
        Whole(|_, call| Ok(if call[0] == Value::Missing { Value::Null } else { call[0].clone() })),
    ),
    (
        "...length base::...length",
        "@framed",
        Special(|this, _, frame, _| this.dots(frame).map(|dots| this.constant(Type::Integer, dots.len() as i32))),
    ),
    ("match.arg", "@framed", Special(match_arg)),
    ("match.fun", "FUN descend", Whole(|this, call| this.match_function(&call[0], call.frame))),
    ("Recall", "@framed", Special(recall)),
    ("::", "", Special(|this, call, _, _| from_package(this, call, true))),
    (":::", "", Special(|this, call, _, _| from_package(this, call, false))),
    (".caller", "", Special(caller)),
    ("nargs", "@framed", Special(nargs)),
    ("hasArg", "@framed", Special(has_argument)),
    ("base::...elt", "n @framed", Split(dots_item)),
    ("base::...names", "@framed", Split(dots_names)),
    (".argument_names", "", Special(argument_names)),
    (".argument_texts", "", Special(argument_texts)),
];

fn missing(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let [ExprKind::Symbol(name) | ExprKind::String(Some(name))] = this.operands(call)?.map(|expr| &expr.kind) else {
        return this.fail("invalid use of 'missing'");
    };
    if let Some(position) = dots_position(name) {
        let held = this.dots(frame)?.get(position.wrapping_sub(1)).map_or(Value::Missing, |arg| arg.value.clone());
        return is_missing(this, &held, true);
    }
    is_formal_missing(this, name, frame)
}

fn is_formal_missing(this: &mut Evaluator, name: &str, frame: FrameId) -> Flow<Value> {
    let Some(&binding) = this.frames[frame].variables.get(name) else {
        return this.fail("'missing' can only be used for arguments");
    };
    let held = this.bindings().get(binding).clone();
    is_missing(this, &held, true)
}

/// A default counts as missing only for the function that it `is_own` to, and not for one that it is passed to.
fn is_missing(this: &mut Evaluator, held: &Value, is_own: bool) -> Flow<Value> {
    this.split(held, &mut |this, form| match form {
        Value::Promise(promise) if promise.is_default => Ok(this.flag(is_own)),
        Value::Promise(promise) => {
            let outer = promise.expr.as_symbol().and_then(|name| this.passed_on(promise.frame, name));
            is_missing(this, &outer.cloned().unwrap_or(Value::Null), false)
        }
        Value::Dots(args) => Ok(this.flag(args.is_empty())),
        form => Ok(this.flag(*form == Value::Missing)),
    })
}

fn match_arg(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let matched = this.match_lazily(call, frame, &["arg", "choices", "several.ok"])?;
    let [given, mut choices, several] = [0, 1, 2].map(|at| this.value_of(matched.formals[at].as_ref()));
    if matches!(choices, Ok(Value::Missing)) {
        let name = matched.formals[0].as_ref().and_then(|arg| arg.code.as_ref()?.0.as_symbol());
        let closure = this.frames[frame].closure.clone();
        let param = closure
            .as_ref()
            .and_then(|closure| closure.function.params.iter().find(|param| Some(&*param.name) == name));
        let Some(default) = param.and_then(|param| param.default.as_ref()) else {
            return this.refuse("`match.arg` needs an argument whose default lists the choices.", None);
        };
        choices = this.eval(default, frame);
    }
    let (given, listed, several) = (given?, choices?, this.known_flag(&several?, false)?);
    let (choices, has_names) = (this.known_texts(&listed)?, listed.as_vector().and_then(Vector::names).is_some());
    let with_names = |this: &mut Evaluator, texts: Vector, positions: Vec<Var>| {
        let positions = this.items(Type::Integer, positions).into();
        if has_names { this.call_library("[", vec![listed.clone(), positions]) } else { Ok(texts.into()) }
    };
    let is_null = given == Value::Null;
    if given.as_vector().is_some_and(|given| given.ty != Type::Character) {
        return this.fail("'arg' must be NULL or a character vector");
    }
    let Some(given) = this.texts_if_known(&given)? else {
        let code = this.single_as(&given, Type::Character)?;
        let names = this.texts(choices.iter().map(Option::as_deref));
        let position = this.position_of_name(code, Axis { extent: names.length, names: Some(&names) })?;
        let absent = this.is_na(position, Type::Integer);
        this.leave_if(absent, "`match.arg` was given other than one of its choices in full")?;
        let text = this.items(Type::Character, vec![code]);
        return with_names(this, text, vec![position]);
    };
    let chosen: Vec<usize> = match &given[..] {
        _ if choices.is_empty() => Vec::new(),
        [] if is_null => vec![0],
        _ if !several && given == choices => vec![0],
        [_, _, ..] if !several => return this.fail("'arg' must be of length 1"),
        _ => given.iter().flatten().filter_map(|text| partial_match(text, &choices)).collect(),
    };
    if chosen.is_empty() {
        return this.fail("'arg' should be one of the choices");
    }
    let texts = this.texts(chosen.iter().map(|&at| choices[at].as_deref()));
    let positions = chosen.iter().map(|&at| this.ir().int(at as i32 + 1)).collect();
    with_names(this, texts, positions)
}

fn recall(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let Some(closure) = this.frames[frame].closure.clone() else {
        return this.fail("'Recall' called from outside a closure");
    };
    let args = this.arguments(&call.args, frame, false)?;
    this.call(&Value::Closure(closure), args, frame)
}

fn from_package(this: &mut Evaluator, call: &Call, exported: bool) -> Flow<Value> {
    let [Some(package), Some(name)] = this.operands(call)?.map(assigned_name) else {
        return this.fail("bad namespace name");
    };
    this.package_value(package, name, exported)
}

fn supplied(this: &Evaluator, frame: FrameId) -> Flow<Matched> {
    let supplied = this.frames[frame].supplied.clone();
    supplied.map_or_else(|| this.refuse("This can be compiled only directly in a function's body.", None), Ok)
}

/// Who wrote the call of the running function.
fn caller(this: &mut Evaluator, _: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let origin = this.frames[frame].caller.map(|caller| this.frames[caller].source.origin.clone());
    Ok(this.text(match origin {
        Some(Origin::User) => "user",
        Some(Origin::Package(_)) => "package",
        _ => "prelude",
    }))
}

fn nargs(this: &mut Evaluator, _: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let count = supplied(this, frame)?.in_order().count();
    Ok(this.constant(Type::Integer, count as i32))
}

fn has_argument(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let ([name], supplied) = (this.operands(call)?.map(assigned_name), supplied(this, frame)?);
    let Some(name) = name else { return this.fail("invalid 'name' argument") };
    let closure = this.frames[frame].closure.as_ref();
    if closure.is_some_and(|closure| closure.function.params.iter().any(|param| param.name == *name)) {
        return is_formal_missing(this, name, frame).and_then(|missing| this.call_library("!", vec![missing]));
    }
    Ok(this.flag(supplied.dots.iter().any(|arg| arg.name.as_ref() == Some(name))))
}

fn dots_item(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (position, count) = (this.single_as(&call[0], Type::Integer)?, this.dots(call.frame)?.len());
    let (low, high) = (this.ir().with(Op::Less, position, 1), this.ir().exceeds(position, count as i32));
    let outside = this.ir().or(low, high);
    this.fail_if(outside, "the ... list contains too few elements")?;
    this.switch(position, 1..count + 1, &mut |this, at| this.read(&format!("..{at}").into(), call.frame))
}

fn dots_names(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let dots = this.dots(call.frame)?;
    let names = dots.iter().map(|arg| Some(arg.name.as_deref().unwrap_or("")));
    Ok(if dots.iter().any(|arg| arg.name.is_some()) { this.texts(names).into() } else { Value::Null })
}

fn argument_names(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let args = this.arguments(&call.args, frame, false)?;
    let names = args.iter().map(|arg| arg.name.as_deref().or(arg.code.as_ref().and_then(|(expr, _)| expr.as_symbol())));
    Ok(this.texts(names.map(|name| Some(name.unwrap_or("")))).into())
}

fn argument_texts(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let text = |this: &Evaluator, arg: &Arg| {
        let text = this.deparse(&arg.code.as_ref()?.0);
        (text.len() <= LONGEST_DEPARSED && !text.contains(['{', '\n'])).then_some(text)
    };
    let args = this.arguments(&call.args, frame, false)?;
    let code = |arg| {
        let written = text(this, arg);
        this.string_or_unknown(written)
    };
    let codes = args.iter().map(code).collect();
    Ok(this.items(Type::Character, codes).into())
}
