//! `stop`, `warning` and their kin.

use std::rc::Rc;

use gpuapply_syntax::{Call, deparse};

use super::wording::{value_of_part, work_out};
use crate::site::SiteKind;
use crate::specialise::codegen::{Branches, Defers, Emitter, Generates, Mode, Trials, simple_classes};
use crate::specialise::eval::Evaluator;
use crate::specialise::eval::table::Run::Special;
use crate::specialise::eval::table::Table;
use crate::specialise::flow::{Flow, Stop};
use crate::specialise::value::{Arg, FrameId, Origin, Type, Value};

pub const TABLE: Table = &[
    (
        "stop .stop_as_r",
        "...",
        Special(|this, call, frame, _| signal(this, call, frame, SiteKind::Error).and(Err(Stop::Diverged))),
    ),
    ("warning", "...", Special(|this, call, frame, used| warning(this, call, frame, used))),
    ("stopifnot", "...", Special(stop_if_not)),
    (
        "suppressWarnings",
        "",
        Special(|this, call, frame, used| within(this, call, frame, used, Mode { muffled: true, ..this.mode() })),
    ),
    (
        "suppressMessages",
        "",
        Special(|this, call, frame, used| within(this, call, frame, used, Mode { silent: true, ..this.mode() })),
    ),
    (
        "suppressPackageStartupMessages",
        "",
        Special(|this, call, frame, used| within(this, call, frame, used, this.mode())),
    ),
    (
        ".quietly",
        "",
        Special(|this, call, frame, used| within(this, call, frame, used, Mode { quiet: true, ..this.mode() })),
    ),
];

fn within(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, used: bool, mode: Mode) -> Flow<Value> {
    let [inner] = this.operands(call)?;
    this.in_mode(mode, |this| this.eval_as(inner, frame, used))
}

/// The text of an argument of `stop` or `warning`, if it is a constant. Nothing of its evaluation remains.
fn constant_text(this: &mut Evaluator, arg: &Arg) -> Flow<Option<String>> {
    let text = this.in_mode(Mode { constants_only: true, ..this.mode() }, |this| {
        this.probe(|this| {
            let value = this.value_of(Some(arg))?;
            let is_plain = value.as_vector().is_some_and(|text| text.attribute("class").is_none());
            if is_plain { this.known_as_texts(&value) } else { Err(Stop::Declined) }
        })
    })?;
    Ok(text.map(|texts| texts.iter().map(|text| text.as_deref().unwrap_or("NA")).collect()))
}

/// Only constant text is kept. R supplies the rest by running the element again.
fn signal(this: &mut Evaluator, call: &Call, frame: FrameId, kind: SiteKind) -> Flow<Option<String>> {
    let matched = this.match_lazily(call, frame, &["...", "call.", "immediate.", "noBreaks.", "domain"])?;
    if this.mode().handlers.is_some() && !this.is_in_prelude(frame) {
        let flag = this.value_of(matched.formals[1].as_ref())?;
        let has_call = !flag.as_vector().is_some_and(|flag| this.is_constant(flag)) || this.known_flag(&flag, true)?;
        return signal_to_handlers(this, &matched.dots, has_call, frame, kind);
    }
    let parts = matched.dots.iter().map(|arg| constant_text(this, arg)).collect::<Flow<Vec<_>>>()?;
    if kind == SiteKind::Warning && this.frames[frame].source.origin == Origin::User {
        let mut computed = matched.dots.iter().zip(&parts).filter(|(_, text)| text.is_none());
        computed.try_for_each(|(part, _)| work_out(this, part))?;
    }
    let complete = parts.iter().all(Option::is_some);
    let message: String = parts.into_iter().map(|part| part.unwrap_or("...".into())).collect();
    let is_vouched_for = this.mode().handlers.is_some() && call.callee.as_symbol() == Some(".stop_as_r");
    let is_r_words = kind == SiteKind::Warning || is_vouched_for;
    let exact = complete && (is_r_words || this.frames[frame].source.origin == Origin::User);
    let always = this.ir().bool(true);
    this.signal(always, kind, &message, exact)?;
    Ok(complete.then_some(message))
}

/// A handler may look at the text, and the element may go on, so the arguments are evaluated as R evaluates them.
fn signal_to_handlers(
    this: &mut Evaluator,
    dots: &[Arg],
    has_call: bool,
    frame: FrameId,
    kind: SiteKind,
) -> Flow<Option<String>> {
    let parts = dots.iter().map(|part| value_of_part(this, part)).collect::<Flow<Vec<_>>>()?;
    this.split_all(&parts, &mut |this, parts| {
        if let [condition @ Value::Vector(object)] = parts {
            if this.inherits(object, "condition") {
                return this.raise(condition, kind, "...", false);
            }
        }
        let parts: Value = this.list(parts.to_vec()).into();
        let joined = this.first_way(|this| this.call_library(".joined_parts", vec![parts]))?;
        let message = joined.unwrap_or_else(|| this.wording("", false));
        let text = message.as_vector().and_then(|message| this.constant_texts(message).pop());
        let exact = text.is_some() && this.frames[frame].source.origin == Origin::User;
        let condition = this.condition(message, has_call, &simple_classes(kind));
        this.raise(&condition, kind, text.as_deref().unwrap_or("..."), exact)
    })?;
    Ok(None)
}

fn warning(this: &mut Evaluator, call: &Call, frame: FrameId, used: bool) -> Flow<Value> {
    Ok(match signal(this, call, frame, SiteKind::Warning)? {
        _ if !used => Value::Null,
        Some(message) => this.text(&message),
        None => this.constant(Type::Character, crate::strings::UNKNOWN_STRING),
    })
}

fn stop_if_not(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    for arg in this.arguments(&call.args, frame, false)? {
        let message = match (arg.name.as_deref(), &arg.code) {
            (Some(name @ ("exprs" | "exprObject" | "local")), _) => {
                return this.refuse(format!("`stopifnot` cannot be compiled with the argument `{name}`."), None);
            }
            (Some(name), _) => name.to_string(),
            (None, code) => {
                format!("{} is not TRUE", code.as_ref().map_or("a condition".into(), |(expr, _)| deparse(expr)))
            }
        };
        let (value, exact) = (this.value_of(Some(&arg))?, arg.name.is_some() && this.mode().handlers.is_some());
        this.split(&value, &mut |this, value| {
            let checks = this.vector(value)?;
            if checks.ty != Type::Logical || *value == Value::Null {
                return this.fail(&message);
            }
            let failed = this.any_cell(&checks, &mut |this, check| Ok(this.ir().is_not(check, 1)))?;
            this.signal(failed, SiteKind::Error, &message, exact).map(|()| Value::Null)
        })?;
    }
    Ok(Value::Null)
}
