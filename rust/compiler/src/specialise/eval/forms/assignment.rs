//! `<-` and `<<-`, to a variable or through replacement functions.

use std::rc::Rc;

use gpuapply_syntax::{Call, Expr, ExprKind, Name};

use crate::specialise::eval::Evaluator;
use crate::specialise::eval::table::Run::Special;
use crate::specialise::eval::table::Table;
use crate::specialise::eval::usage::{assigned_name, call_to, symbol};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Arg, FrameId, Scope, Value};

pub const TABLE: Table = &[
    ("<- =", "@framed", Special(|this, call, frame, _| assign(this, call, frame, false))),
    ("<<-", "@acts", Special(|this, call, frame, _| assign(this, call, frame, true))),
];

fn assign(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, enclosing: bool) -> Flow<Value> {
    let [target, source] = this.operands(call)?;
    let Some(name) = assigned_name(target) else { return this.fail("invalid (do_set) left-hand side to assignment") };
    let value = this.eval_noting_origin(source, frame)?;
    let owner = if enclosing { this.enclosing_frame(frame, name)? } else { frame };
    if enclosing && value.holds_frame(FrameId(0)) {
        this.bindings_mut().note_escape();
    }
    let new = match target.kind {
        ExprKind::Call(_) => {
            let old = this.read_from(Scope::Frame(owner), name)?;
            let mut path = Vec::new();
            path_to(target, &mut path);
            replace(this, &path, old, &value, frame)?
        }
        _ => value.clone(),
    };
    this.assign(owner, name, new);
    Ok(value)
}

/// The calls in a target such as `x$a[1]`, from the variable outwards.
fn path_to<'e>(target: &'e Expr, path: &mut Vec<&'e Call>) {
    if let ExprKind::Call(call) = &target.kind {
        call.args.first().and_then(|arg| arg.value.as_ref()).inspect(|inner| path_to(inner, path));
        path.push(call);
    }
}

/// `whole` with the part at the end of `path` replaced.
fn replace(this: &mut Evaluator, path: &[&Call], whole: Value, value: &Value, frame: FrameId) -> Flow<Value> {
    let Some((step, rest)) = path.split_first() else { return Ok(value.clone()) };
    let qualified =
        call_to(&step.callee, "::").and_then(|call| Some((call, symbol(call.args.get(1)?.value.as_ref()?)?)));
    let Some(getter) = symbol(&step.callee).or(qualified.map(|(_, name)| name)) else {
        return this.refuse("This form of assignment cannot be compiled.", None);
    };
    let call = |this: &mut Evaluator, name: &Name, part: Option<Value>| {
        let function = match qualified.and_then(|(call, _)| symbol(call.args[0].value.as_ref()?)) {
            Some(package) => this.package_value(package, name, true)?,
            None => this.find_function(name, frame)?,
        };
        let mut args = vec![Arg::of(whole.clone())];
        args.extend(this.arguments(&step.args[1..], frame, &**getter == "$")?);
        args.extend(part.map(|part| Arg::named("value", part)));
        this.call(&function, args, frame)
    };
    let start = this.checkpoint();
    let old_part = if rest.is_empty() { Value::Null } else { call(this, getter, None)? };
    // Whether the part that was read changes too depends on R's reference counts.
    if this.has_acted_since(start) {
        let reason = "R evaluates the inner subscripts of this assignment twice, and they draw or assign.";
        return this.refuse(reason, Some("Keep the subscript in a variable."));
    }
    let new_part = replace(this, rest, old_part, value, frame)?;
    call(this, &format!("{getter}<-").into(), Some(new_part))
}
