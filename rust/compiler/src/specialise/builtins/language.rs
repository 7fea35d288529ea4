//! Functions about calls, arguments and scope.

use std::rc::Rc;

use gpuapply_syntax::{Call, Expr, ExprKind};

use super::Run::{Special, Split, Whole};
use super::{Invocation, Table};
use crate::SiteKind;
use crate::inputs::Path;
use crate::ir::{Stmt, walk};
use crate::specialise::branches::{ExitKind, reached};
use crate::specialise::frames::{FrameId, Scope};
use crate::specialise::usage::Usage;
use crate::specialise::value::{Arg, Type, Value};
use crate::specialise::{Flow, Specialiser};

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
    ("do.call", "what args", Split(do_call)),
    ("Recall", "", Special(recall)),
    ("with #with", "", Special(with)),
    (
        "local",
        "",
        Special(|this, call, frame, _| {
            this.operands(call).and_then(|[body]| evaluate_among(this, Vec::new(), body, frame))
        }),
    ),
    (":: :::", "", Special(from_package)),
    (".again", "", Special(again)),
    (".is_harmless", "", Special(is_harmless)),
    (".argument_names", "", Special(argument_names)),
];

fn missing(this: &mut Specialiser, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let [ExprKind::Symbol(name) | ExprKind::String(Some(name))] = this.operands(call)?.map(|expr| &expr.kind) else {
        return this.fail("invalid use of 'missing'");
    };
    let held = this.frames[frame].variables.get(name).map(|&cell| this.frames.get(cell).clone());
    match held {
        None => this.fail("'missing' can only be used for arguments"),
        Some(held @ Value::Union(_)) => this.split(&held, &mut |this, form| {
            Ok(this
                .flag(matches!(form, Value::Missing) || matches!(form, Value::Promise(promise) if promise.is_default)))
        }),
        Some(_) => Ok(this.flag(this.is_missing(frame, name, true))),
    }
}

fn match_arg(this: &mut Specialiser, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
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
    let (given, choices, several) =
        (this.known_texts(&given?)?, this.known_texts(&choices?)?, this.known_flag(&several?, false)?);
    let chosen: Vec<usize> = match &given[..] {
        _ if choices.is_empty() => Vec::new(),
        [] => vec![0],
        _ if !several && given == choices => vec![0],
        [_, _, ..] if !several => return this.fail("'arg' must be of length 1"),
        _ => given.iter().flatten().filter_map(|text| super::text::partial_match(text, &choices)).collect(),
    };
    if chosen.is_empty() {
        return this.fail("'arg' should be one of the choices");
    }
    Ok(this.texts(chosen.into_iter().map(|at| choices[at].as_deref())).into())
}

impl Specialiser<'_, '_> {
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

fn do_call(this: &mut Specialiser, call: &Invocation) -> Flow<Value> {
    let (function, list) = (this.match_function(&call[0], call.frame)?, this.vector(&call[1])?);
    if list.ty != Type::List {
        return this.fail("second argument must be a list");
    }
    let name = match &function {
        Value::Builtin(builtin) => builtin.name,
        Value::Closure(closure) if closure.scope == Scope::Prelude => &closure.source.name,
        _ => "",
    };
    match name {
        "cbind" | "rbind" if list.fields().is_none() => {
            this.call_library(&format!(".{name}_list"), vec![call[1].clone()])
        }
        "c" if list.fields().is_none() => this.unlist(&list, false, true),
        "sum" | "prod" | "min" | "max" | "range" if list.fields().is_none() && list.names().is_none() => {
            let all = this.unlist(&list, false, false)?;
            this.call_with(&function, &[all], call.frame)
        }
        _ => this.as_arguments(&call[1]).and_then(|args| this.call(&function, args, call.frame)),
    }
}

fn recall(this: &mut Specialiser, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let Some(closure) = this.frames[frame].closure.clone() else {
        return this.fail("'Recall' called from outside a closure");
    };
    let args = this.arguments(&call.args, frame, false)?;
    this.call(&Value::Closure(closure), args, frame)
}

fn with(this: &mut Specialiser, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let matched = this.match_lazily(call, frame, &["data", "expr"])?;
    let data = this.value_of(matched.formals[0].as_ref())?;
    let Some(Arg { value: Value::Unbound, code: Some((body, _)), .. }) = &matched.formals[1] else {
        return this.refuse("`with` needs its expression to be written in the call.", None);
    };
    this.split(&data, &mut |this, data| {
        if data.as_vector().is_some_and(|vector| vector.ty != Type::List) {
            return this.fail("invalid 'envir' argument");
        }
        let fields = this.as_arguments(data)?;
        evaluate_among(this, fields, body, frame)
    })
}

fn evaluate_among(this: &mut Specialiser, fields: Vec<Arg>, body: &Expr, outer: FrameId) -> Flow<Value> {
    let (source, usage) = (this.frames[outer].source.clone(), Rc::new(Usage::of_expr(body)));
    let frame = this.frames.open(Scope::Frame(outer), source, usage, Some(outer));
    for Arg { name, value, .. } in fields.into_iter().rev() {
        name.inspect(|name| this.assign(frame, name, value));
    }
    this.with_exit(ExitKind::Return, frame, &mut |this| this.eval(body, frame))
}

fn from_package(this: &mut Specialiser, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let [Some(package), Some(name)] = this.operands(call)?.map(crate::specialise::usage::assigned_name) else {
        return this.fail("bad namespace name");
    };
    let path = |closure| Path::InPackage { closure, package: package.to_string(), name: name.to_string() };
    let found = match this.host_closure(frame).and_then(|closure| this.inquiry.find(path(closure))) {
        Some(node) => Some(this.import(node, name)?),
        None if ["base", "stats", "utils"].contains(&&**package) => this.public_library(name)?,
        None => None,
    };
    found.map_or_else(|| this.fail(&format!("'{name}' is not an exported object from 'namespace:{package}'")), Ok)
}

/// What the prelude's variable named in the call holds, unevaluated.
pub fn held_by(this: &mut Specialiser, call: &Call, mut frame: FrameId) -> Flow<Value> {
    let [name] = this.operands(call)?.map(Expr::as_symbol);
    loop {
        match (name.and_then(|name| this.frames[frame].variables.get(name)), this.frames[frame].parent) {
            (Some(&cell), _) => return Ok(this.frames.get(cell).clone()),
            (None, Scope::Frame(outer)) => frame = outer,
            _ => return this.refuse("The library names an argument that it does not have.", None),
        }
    }
}

/// Evaluates a lazy argument afresh, as the body of a function.
fn again(this: &mut Specialiser, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    match held_by(this, call, frame)? {
        Value::Promise(promise) => evaluate_among(this, Vec::new(), &promise.expr, promise.frame),
        held => this.contents(&held, "expr"),
    }
}

/// Evaluates a lazy argument if nobody could tell that it had been, and says whether it did.
fn is_harmless(this: &mut Specialiser, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let promise = match held_by(this, call, frame)? {
        Value::Promise(promise) => promise,
        held => return Ok(this.flag(held != Value::Missing)),
    };
    let (start, touched) = (this.checkpoint(), this.oldest_touched);
    let ends = matches!(this.attempt(|this| reached(this.force(&promise)))?, Ok(Some(_)));
    let mut harmless = ends && promise.repeatable.get();
    walk(this.ir.since(start.code), &mut |stmt| match stmt {
        Stmt::Check { site, .. } => harmless &= matches!(this.sites[*site].kind, SiteKind::Retry(_) | SiteKind::Leave),
        other => harmless &= !matches!(other, Stmt::Loop { .. } | Stmt::Recursive { .. } | Stmt::Recurse { .. }),
    });
    if !harmless {
        this.restore(start);
        this.oldest_touched = touched;
    }
    Ok(this.flag(harmless))
}

fn argument_names(this: &mut Specialiser, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let args = this.arguments(&call.args, frame, false)?;
    let names = args.iter().map(|arg| arg.name.as_deref().or(arg.code.as_ref().and_then(|(expr, _)| expr.as_symbol())));
    Ok(this.texts(names.map(|name| Some(name.unwrap_or("")))).into())
}
