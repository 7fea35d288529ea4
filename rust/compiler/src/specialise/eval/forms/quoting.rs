//! Code as a value. It can be shown, and evaluated where it was written, so that the names which a function's text
//! mentions stay all that it can reach.

use std::rc::Rc;

use gpuapply_syntax::{Arg as Written, Call, Expr, ExprKind, Name, deparse_exactly};

use super::scopes::evaluate_among;
use crate::specialise::eval::Evaluator;
use crate::specialise::eval::frames::Frame;
use crate::specialise::eval::table::Run::{Special, Split};
use crate::specialise::eval::table::{Invocation, Table};
use crate::specialise::eval::usage::{Usage, call_to};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Arg, Data, FrameId, Language, Opaque, Type, Value};

/// R breaks longer code into lines.
pub(super) const LONGEST_DEPARSED: usize = 55;
/// Likewise for `deparse1`.
const LONGEST_LINE: usize = 490;

pub const TABLE: Table = &[
    ("quote", "", Special(|this, call, frame, _| this.operands(call).and_then(|[expr]| quoted(this, expr, frame)))),
    ("substitute", "@framed", Special(substitute)),
    ("match.call", "@framed", Special(match_call)),
    ("sys.call", "@framed", Special(|_, _, _, _| Ok(unavailable("`sys.call()`")))),
    ("parent.frame", "@acts", Special(parent_frame)),
    ("eval", "expr envir enclos @acts", Split(eval)),
    ("deparse deparse1", "expr ...", Split(deparsed)),
    (".written_text", "", Special(written_text)),
    (".written_call", "", Special(written_call)),
    (".call_parts", "call", Split(call_parts)),
];

fn unavailable(what: &str) -> Value {
    Value::opaque(format!("{what} gives code that is not available on a device."), None)
}

fn language(code: Language) -> Value {
    Value::Language(Rc::new(code))
}

/// A literal stands for itself.
fn quoted(this: &mut Evaluator, expr: &Expr, frame: FrameId) -> Flow<Value> {
    match expr.kind {
        ExprKind::Symbol(_) | ExprKind::Call(_) | ExprKind::Function(_) => {
            Ok(language(Language::Written(expr.clone(), frame)))
        }
        _ => this.eval(expr, frame),
    }
}

/// The code of an argument, which the variable `name` holds in `frame`.
fn code_of(this: &mut Evaluator, arg: &Arg, name: Name, frame: FrameId) -> Flow<Value> {
    match &arg.code {
        Some((expr, written_in)) if !this.is_in_prelude(*written_in) => quoted(this, expr, *written_in),
        _ if this.frames[frame].usage.changes(&name) => Ok(unavailable("An argument that is assigned to")),
        _ => Ok(language(Language::Unwritten(name, frame))),
    }
}

fn substitute(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let [expr] = this.operands(call)?;
    let Frame { closure, supplied, .. } = &this.frames[frame];
    let formal = closure.as_ref().and_then(|closure| {
        closure.function.params.iter().enumerate().find(|(_, param)| Some(&*param.name) == expr.as_symbol())
    });
    let (Some((at, param)), Some(supplied)) = (formal, supplied) else {
        return Ok(unavailable("`substitute` of anything but an argument"));
    };
    let (name, default, arg) = (param.name.clone(), param.default.clone(), supplied.formals[at].clone());
    let held = this.bindings().get(this.frames[frame].variables[&name]);
    // The object of a method is a value from the start.
    let is_as_given = matches!(held, Value::Promise(_))
        || (arg.as_ref().is_some_and(|arg| arg.value == *held)
            && closure.as_ref().is_some_and(|closure| precedes_changes(expr, &name, &closure.function.body)));
    match (arg, default) {
        _ if this.frames[frame].usage.changes(&name) && !is_as_given => {
            Ok(unavailable("An argument that is assigned to"))
        }
        (Some(arg), _) if arg.value != Value::Missing => code_of(this, &arg, name, frame),
        (_, Some(default)) => quoted(this, &default, frame),
        _ => Ok(unavailable("A missing argument")),
    }
}

/// Whether nothing in `code` can have assigned to `name` when `part` of it is reached.
fn precedes_changes(part: &Expr, name: &Name, code: &Expr) -> bool {
    let changes = |code: &Expr| Usage::of_expr(code).changes(name);
    let Some(call) = call_to(code, "{").or_else(|| call_to(code, "if")) else { return !changes(code) };
    let pieces: Vec<&Expr> = call.args.iter().flat_map(|arg| &arg.value).collect();
    let holds_part = |piece: &&Expr| piece.span.start <= part.span.start && part.span.end <= piece.span.end;
    pieces.iter().position(holds_part).is_some_and(|at| {
        let earlier = if call_to(code, "if").is_some() { at.min(1) } else { at };
        !pieces[..earlier].iter().any(|piece| changes(piece)) && precedes_changes(part, name, pieces[at])
    })
}

/// A stand-in for `match.call()`, which can be returned if the running function was called by its own name.
fn written_call(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let [reason] = this.operands(call)?;
    let reason = this.eval(reason, frame).and_then(|reason| this.known_text(&reason))?.to_string();
    let code = matched_call(this, frame).map(|code| deparse_exactly(&code)).filter(|text| !text.contains(".spliced"));
    Ok(Value::Opaque(Rc::new(Opaque { reason, hint: None, is_function: false, code })))
}

fn matched_call(this: &Evaluator, frame: FrameId) -> Option<Expr> {
    let Frame { closure, supplied, .. } = &this.frames[frame];
    let (written, supplied) = (this.call_by_own_name(frame)?, supplied.as_ref()?);
    if written.args.iter().any(|arg| arg.value.as_ref().and_then(Expr::as_symbol) == Some("...")) {
        return None;
    }
    let mut given = Vec::new();
    for (param, arg) in closure.as_ref()?.function.params.iter().zip(&supplied.formals) {
        match &*param.name {
            "..." => given.extend(supplied.dots.iter().map(|arg| (arg.name.clone(), arg))),
            _ => given.extend(arg.iter().map(|arg| (Some(param.name.clone()), arg))),
        }
    }
    let as_written = |(name, arg): (Option<Name>, &Arg)| Some(Written { name, value: Some(arg.code.clone()?.0) });
    let args = given.into_iter().map(as_written).collect::<Option<_>>()?;
    Some(Expr {
        kind: ExprKind::Call(Rc::new(Call { callee: written.callee.clone(), args })),
        span: written.callee.span,
    })
}

/// The code of an argument of the running function, if it is short and not the prelude's own.
fn written_text(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let ([name], Frame { closure, supplied, .. }) = (this.operands(call)?, &this.frames[frame]);
    let text = closure.as_ref().zip(supplied.as_ref()).and_then(|(closure, supplied)| {
        let at = closure.function.params.iter().position(|param| Some(&*param.name) == name.as_symbol())?;
        let (expr, written_in) = supplied.formals[at].as_ref()?.code.as_ref()?;
        let text = expr.as_symbol().map_or_else(|| this.deparse(expr), String::from);
        let is_plain = text.len() <= LONGEST_LINE && !text.contains(['{', '\n']) && !text.contains(".spliced");
        (is_plain && !this.is_in_prelude(*written_in)).then_some(text)
    });
    let code = this.string_or_unknown(text);
    Ok(this.scalar(Type::Character, code))
}

fn match_call(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let is_plain = call.args.is_empty() && this.frames[frame].supplied.is_some();
    Ok(if is_plain { language(Language::Call(frame)) } else { unavailable("`match.call` with arguments") })
}

/// As `as.list(match.call())`.
fn call_parts(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let frame = if let Value::Language(code) = &call[0] {
        Some(code.frame()).filter(|&frame| **code == Language::Call(frame))
    } else {
        None
    };
    let running = frame
        .and_then(|frame| Some((frame, this.frames[frame].closure.clone()?, this.frames[frame].supplied.clone()?)));
    let Some((frame, closure, supplied)) = running else {
        return this.refuse("Only the call that `match.call()` gives can be taken apart on a device.", None);
    };
    let (mut names, mut parts) = (vec![Name::from("")], vec![unavailable("The name of the function called")]);
    for (param, arg) in closure.function.params.iter().zip(&supplied.formals) {
        if &*param.name == "..." {
            for (at, arg) in supplied.dots.iter().enumerate() {
                names.push(arg.name.clone().unwrap_or_default());
                parts.push(language(Language::Unwritten(format!("..{}", at + 1).into(), frame)));
            }
        } else if let Some(arg) = arg.as_ref().filter(|arg| arg.value != Value::Missing) {
            names.push(param.name.clone());
            // An argument that came through the caller's dots was written elsewhere.
            let code = arg.code.clone().filter(|(_, written_in)| Some(*written_in) == this.frames[frame].caller);
            parts.push(code_of(this, &Arg { code, ..arg.clone() }, param.name.clone(), frame)?);
        }
    }
    let names = names.iter().any(|name| !name.is_empty()).then(|| this.texts(names.iter().map(|name| Some(&**name))));
    Ok(this.list(parts).with("names", names).into())
}

fn parent_frame(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let Frame { closure, caller, .. } = &this.frames[frame];
    let caller = caller.filter(|_| closure.is_some() && call.args.is_empty());
    Ok(caller.map_or_else(|| unavailable("`parent.frame` here"), Value::Environment))
}

fn eval(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let code = match &call[0] {
        Value::Language(code) => code,
        Value::Opaque(_) | Value::Missing => return this.vector(&call[0]).map(Value::Vector),
        value => return Ok(value.clone()),
    };
    let is_data = call[1] == Value::Null || call[1].as_vector().is_some_and(|data| data.ty == Type::List);
    let place = match &call[1 + usize::from(is_data)] {
        Value::Missing => Some(call.frame),
        Value::Environment(frame) => Some(*frame),
        _ => None,
    };
    match &**code {
        Language::Unwritten(name, frame) if !is_data && place == this.frames[*frame].caller => this.read(name, *frame),
        Language::Written(expr, frame) if place == Some(*frame) && is_data => {
            this.as_arguments(&call[1]).and_then(|fields| evaluate_among(this, fields, expr, *frame))
        }
        Language::Written(expr, frame)
            if place == Some(*frame) && !Usage::of_expr(expr).mentions.contains_key("return") =>
        {
            this.eval(expr, *frame)
        }
        _ => this.refuse_for_good(
            "`eval` can be compiled only for code that it runs where that code was written.".into(),
            "Use ordinary variables and arguments, or keep the values in a list.",
        ),
    }
}

/// What `substitute` gives for an argument that is a number.
fn known_double(this: &mut Evaluator, value: &Value) -> Option<f64> {
    let vector = value.as_vector().filter(|vector| vector.ty == Type::Double && vector.attributes.is_empty())?;
    let Data::Items(items) = &vector.data else { return None };
    let &[cell] = &items[..] else { return None };
    this.ir().vars.as_real(cell).filter(|number| number.is_finite() && number.is_sign_positive())
}

fn deparsed(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let text = match &call[0] {
        Value::Language(code) => match &**code {
            Language::Written(expr, _) => Some(this.deparse(expr)),
            _ => None,
        },
        Value::Formula(formula) => Some(this.deparse(&formula.expr)),
        Value::Opaque(_) => None,
        other => match known_double(this, other) {
            Some(number) => Some(this.deparse(&Expr { kind: ExprKind::Double(Some(number)), span: this.here() })),
            None => return this.refuse(format!("`{}` can be compiled only for code.", call.name), None),
        },
    };
    let has_options = call.dots.iter().any(|arg| !matches!(arg.name.as_deref(), Some("nlines" | "collapse")));
    let longest = if call.name == "deparse1" { LONGEST_LINE } else { LONGEST_DEPARSED };
    let is_exact = |text: &String| text.len() <= longest && !text.contains(['{', '\n']) && !text.contains(".spliced");
    let code = this.string_or_unknown(text.filter(|text| is_exact(text) && !has_options));
    Ok(this.scalar(Type::Character, code))
}
