//! `tryCatch`, `withCallingHandlers`, `on.exit` and their kin.

use std::rc::Rc;

use gpuapply_syntax::{Call, Expr, Name};

use crate::inputs::Path;
use crate::specialise::codegen::{Action, Branches, Emitter, ExitKind, Exits};
use crate::specialise::eval::Evaluator;
use crate::specialise::eval::table::Run::Special;
use crate::specialise::eval::table::Table;
use crate::specialise::eval::usage::Usage;
use crate::specialise::flow::Flow;
use crate::specialise::value::{Arg, FrameId, Type, Value};

pub const TABLE: Table = &[
    ("tryCatch", "...", Special(try_catch)),
    ("withCallingHandlers", "...", Special(with_calling_handlers)),
    ("invokeRestart", "... @acts", Special(|this, call, frame, _| invoke_restart(this, call, frame, true))),
    ("tryInvokeRestart", "... @acts", Special(|this, call, frame, _| invoke_restart(this, call, frame, false))),
    ("signalCondition", "... @acts", Special(signal_condition)),
    (".has_handlers", "", Special(has_handlers)),
    ("on.exit", "@framed", Special(on_exit)),
];

/// The twins of these packages' functions raise plain errors.
const PACKAGE_CLASSES: [&str; 5] = ["rlang_", "vctrs_", "tibble_", "dplyr", "purrr_"];

type Clause = (Name, Value);

/// The handlers that the dots name, innermost first.
fn clauses(this: &mut Evaluator, dots: &[Arg]) -> Flow<Vec<Clause>> {
    let mut clauses = Vec::new();
    for arg in dots {
        let Some(class) = arg.name.clone() else {
            return this.refuse("A handler has no class.", Some("Name it, as in `error = function(e) NA`."));
        };
        if PACKAGE_CLASSES.iter().any(|prefix| class.starts_with(prefix)) {
            return this.refuse(format!("A device does not tell errors of class `{class}`."), Some("Handle `error`."));
        }
        // Even a class of the user's own may be that of a warning.
        if &*class != "error" {
            this.handle_warnings()?;
        }
        clauses.push((class, this.value_of(Some(arg))?));
    }
    if !clauses.is_empty() {
        check_warnings_are_no_errors(this)?;
    }
    Ok(clauses)
}

fn check_warnings_are_no_errors(this: &mut Evaluator) -> Flow<()> {
    let level = this.import_path(Path::Option("warn".into()), "an option")?;
    if level == Value::Null {
        return Ok(());
    }
    let level = this.atomic(&level).and_then(|level| this.coerce(&level, Type::Integer))?;
    if this.known(&level)?.into_iter().any(|level| this.known_int(level) > Some(1)) {
        let reason = "Handlers cannot be compiled while `options(warn = 2)` makes errors of warnings.";
        return this.refuse(reason, Some("Set `options(warn = 0)`, and handle `warning`."));
    }
    Ok(())
}

fn evaluate(this: &mut Evaluator, arg: Option<&Arg>, used: bool) -> Flow<Value> {
    match arg {
        Some(Arg { value: Value::Unbound, code: Some((expr, frame)), .. }) => this.eval_as(expr, *frame, used),
        Some(Arg { value: Value::Promise(promise), .. }) => this.force(promise),
        Some(Arg { value, .. }) if *value != Value::Missing => Ok(value.clone()),
        _ => this.refuse("There is no expression here to evaluate.", None),
    }
    .map(|value| if used { value } else { Value::Null })
}

/// After an error that no handler takes, a kernel runs no clean-up. So none may make the element go on.
fn check_cleanup(this: &Evaluator, code: &Expr) -> Flow<()> {
    let mentions = Usage::of_expr(code).mentions;
    match ["return", "break", "next", "on.exit"].into_iter().find(|&name| mentions.contains_key(name)) {
        Some(name) => this.refuse(format!("`{name}` cannot be compiled in `finally` or `on.exit`."), None),
        None => Ok(()),
    }
}

fn try_catch(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, used: bool) -> Flow<Value> {
    let matched = this.match_lazily(call, frame, &["expr", "...", "finally"])?;
    let mut attempt = |this: &mut Evaluator| {
        let clauses = clauses(this, &matched.dots)?;
        catching(this, &clauses, matched.formals[0].as_ref(), frame, used)
    };
    let Some(finally) = &matched.formals[2] else { return attempt(this) };
    finally.code.iter().try_for_each(|(code, _)| check_cleanup(this, code))?;
    this.with_cleanup(&mut attempt, &mut |this| evaluate(this, Some(finally), false).map(drop))
}

/// As in R, a handler runs under those that are listed after it.
fn catching(this: &mut Evaluator, clauses: &[Clause], expr: Option<&Arg>, frame: FrameId, used: bool) -> Flow<Value> {
    let [inner @ .., (class, handler)] = clauses else { return evaluate(this, expr, used) };
    let target = this.library_frame();
    let mode = this.handling(class, Action::Exit(target));
    this.with_detours(
        &[(ExitKind::Catch, target)],
        &mut |this| this.in_mode(mode, |this| catching(this, inner, expr, frame, used)),
        &mut |this, _, condition| {
            this.call_with(handler, &[condition], frame).map(|value| if used { value } else { Value::Null })
        },
    )
}

fn with_calling_handlers(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, used: bool) -> Flow<Value> {
    let matched = this.match_lazily(call, frame, &["expr", "..."])?;
    let mut mode = this.mode();
    for (class, handler) in clauses(this, &matched.dots)?.into_iter().rev() {
        mode = this.in_mode(mode, |this| this.handling(&class, Action::Call(handler, frame)));
    }
    this.in_mode(mode, |this| evaluate(this, matched.formals[0].as_ref(), used))
}

fn has_handlers(this: &mut Evaluator, _: &Rc<Call>, _: FrameId, _: bool) -> Flow<Value> {
    let has_any = this.mode().handlers.is_some();
    Ok(this.flag(has_any))
}

fn invoke_restart(this: &mut Evaluator, call: &Call, frame: FrameId, must_exist: bool) -> Flow<Value> {
    let matched = this.match_lazily(call, frame, &["r"])?;
    let name = this.value_of(matched.formals[0].as_ref())?;
    match &*this.known_text(&name)? {
        "muffleWarning" => this.muffle()?,
        "muffleMessage" => {}
        other => return this.refuse(format!("The restart \"{other}\" cannot be compiled."), Some("Use tryCatch().")),
    }
    if must_exist { this.fail("no such 'restart' found") } else { Ok(Value::Null) }
}

fn signal_condition(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let matched = this.match_lazily(call, frame, &["cond", "call"])?;
    let condition = this.value_of(matched.formals[0].as_ref())?;
    this.note_warning();
    this.split(&condition, &mut |this, condition| match condition.is_object() {
        true => this.show_to_handlers(condition, false).map(|_| Value::Null),
        false => this.refuse("`signalCondition` is given something that is no condition.", None),
    })
}

fn on_exit(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    if this.frames[frame].closure.is_none() || !this.frames[frame].usage.mentions.contains_key("on.exit") {
        return this.refuse("`on.exit` can be compiled only in the body of a function.", None);
    }
    let matched = this.match_lazily(call, frame, &["expr", "add", "after"])?;
    let mut flag = |at: usize, default| {
        this.value_of(matched.formals[at].as_ref()).and_then(|value| this.known_flag(&value, default))
    };
    let (adds, is_last) = (flag(1, false)?, flag(2, true)?);
    for earlier in this.frames[frame].cleanups.clone().iter().filter(|_| !adds) {
        let binding = this.binding(frame, &earlier.0);
        this.bindings_mut().set(binding, Value::Unbound);
        this.bindings_mut().note_touched(binding);
    }
    let Some(Arg { code: Some((code, _)), .. }) = &matched.formals[0] else { return Ok(Value::Null) };
    check_cleanup(this, code)?;
    let name: Name = format!("on.exit at {}", code.span.start).into();
    let binding = this.binding(frame, &name);
    if *this.bindings().get(binding) != Value::Unbound {
        return this.refuse("`on.exit` adds the same code more than once.", Some("Call it outside the loop."));
    }
    this.bindings_mut().set(binding, Value::Null);
    this.bindings_mut().note_touched(binding);
    let cleanups = &mut this.frames[frame].cleanups;
    if cleanups.iter().all(|known| known.0 != name) {
        cleanups.insert(if is_last { cleanups.len() } else { 0 }, Rc::new((name, code.clone())));
    }
    Ok(Value::Null)
}
