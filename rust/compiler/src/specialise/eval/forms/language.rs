//! Functions about calls and arguments.

use std::rc::Rc;

use gpuapply_syntax::{Call, ExprKind, deparse};

use crate::inputs::Path;
use crate::specialise::codegen::{Axis, Branches, partial_match};
use crate::specialise::eval::Evaluator;
use crate::specialise::eval::table::Run::{Special, Whole};
use crate::specialise::eval::table::Table;
use crate::specialise::eval::usage::assigned_name;
use crate::specialise::flow::Flow;
use crate::specialise::value::{Arg, FrameId, Type, Value};

/// R breaks longer code into lines.
const LONGEST_DEPARSED: usize = 55;

pub const TABLE: Table = &[
    ("missing", "", Special(missing)),
    (
        "invisible force",
        "x",
        Whole(|_, call| Ok(if call[0] == Value::Missing { Value::Null } else { call[0].clone() })),
    ),
    (
        "...length",
        "",
        Special(|this, _, frame, _| this.dots(frame).map(|dots| this.constant(Type::Integer, dots.len() as i32))),
    ),
    ("match.arg", "", Special(match_arg)),
    ("match.fun", "FUN descend", Whole(|this, call| this.match_function(&call[0], call.frame))),
    ("Recall", "", Special(recall)),
    (":: :::", "", Special(from_package)),
    (".argument_names", "", Special(argument_names)),
    (".argument_texts", "", Special(argument_texts)),
];

fn missing(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let [ExprKind::Symbol(name) | ExprKind::String(Some(name))] = this.operands(call)?.map(|expr| &expr.kind) else {
        return this.fail("invalid use of 'missing'");
    };
    let held = this.frames[frame].variables.get(name).map(|&binding| this.bindings().get(binding).clone());
    match held {
        None => this.fail("'missing' can only be used for arguments"),
        Some(held @ Value::Union(_)) => this.split(&held, &mut |this, form| {
            Ok(this
                .flag(matches!(form, Value::Missing) || matches!(form, Value::Promise(promise) if promise.is_default)))
        }),
        Some(_) => {
            let is_missing = this.is_missing(frame, name, true);
            Ok(this.flag(is_missing))
        }
    }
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
    let (given, choices, several) = (given?, this.known_texts(&choices?)?, this.known_flag(&several?, false)?);
    let Some(given) = this.texts_if_known(&given)? else {
        let code = this.single_as(&given, Type::Character)?;
        let names = this.texts(choices.iter().map(Option::as_deref));
        let position = this.position_of_name(code, Axis { extent: names.length, names: Some(&names) })?;
        let absent = this.is_na(position, Type::Integer);
        this.leave_if(absent, "`match.arg` was given other than one of its choices in full")?;
        return Ok(this.scalar(Type::Character, code));
    };
    let chosen: Vec<usize> = match &given[..] {
        _ if choices.is_empty() => Vec::new(),
        [] => vec![0],
        _ if !several && given == choices => vec![0],
        [_, _, ..] if !several => return this.fail("'arg' must be of length 1"),
        _ => given.iter().flatten().filter_map(|text| partial_match(text, &choices)).collect(),
    };
    if chosen.is_empty() {
        return this.fail("'arg' should be one of the choices");
    }
    Ok(this.texts(chosen.into_iter().map(|at| choices[at].as_deref())).into())
}

impl Evaluator<'_, '_> {
    /// A function, or the one that a string names for the user who wrote the call.
    pub fn match_function(&mut self, value: &Value, frame: FrameId) -> Flow<Value> {
        match value {
            Value::Vector(vector) if vector.ty == Type::Character => {
                let name = self.known_text(value)?;
                let mut callers = std::iter::successors(Some(frame), |&frame| self.frames[frame].caller);
                let written_in = callers.find(|&frame| self.host_closure(frame).is_some()).unwrap_or(frame);
                self.find_function(&name.into(), written_in)
            }
            Value::Vector(_) | Value::Null | Value::Missing => {
                self.fail("'FUN' is not a function, character or symbol")
            }
            _ => Ok(value.clone()),
        }
    }
}

fn recall(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let Some(closure) = this.frames[frame].closure.clone() else {
        return this.fail("'Recall' called from outside a closure");
    };
    let args = this.arguments(&call.args, frame, false)?;
    this.call(&Value::Closure(closure), args, frame)
}

fn from_package(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let [Some(package), Some(name)] = this.operands(call)?.map(assigned_name) else {
        return this.fail("bad namespace name");
    };
    let path = |closure| Path::InPackage { closure, package: package.to_string(), name: name.to_string() };
    let found = match this.host_closure(frame).and_then(|closure| this.importer.find(path(closure))) {
        Some(node) => Some(this.import(node, name)?),
        None if ["base", "stats", "utils"].contains(&&**package) => this.public_library(name)?,
        None => None,
    };
    found.map_or_else(|| this.fail(&format!("'{name}' is not an exported object from 'namespace:{package}'")), Ok)
}

fn argument_names(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let args = this.arguments(&call.args, frame, false)?;
    let names = args.iter().map(|arg| arg.name.as_deref().or(arg.code.as_ref().and_then(|(expr, _)| expr.as_symbol())));
    Ok(this.texts(names.map(|name| Some(name.unwrap_or("")))).into())
}

fn argument_texts(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let text = |arg: &Arg| {
        let expr = &arg.code.as_ref()?.0;
        let text = expr.as_symbol().map_or_else(|| deparse(expr), Into::into);
        (text.len() <= LONGEST_DEPARSED && !text.contains(['{', '\n'])).then_some(text)
    };
    let args = this.arguments(&call.args, frame, false)?;
    let code = |arg| this.string_or_unknown(text(arg));
    let codes = args.iter().map(code).collect();
    Ok(this.items(Type::Character, codes).into())
}
