//! magrittr's pipe.

use std::rc::Rc;

use gpuapply_syntax::{Arg as Written, Call, Expr, ExprKind};

use crate::specialise::codegen::{ExitKind, Exits};
use crate::specialise::eval::Evaluator;
use crate::specialise::eval::table::Run::Special;
use crate::specialise::eval::table::Table;
use crate::specialise::eval::usage::Usage;
use crate::specialise::flow::Flow;
use crate::specialise::value::{FrameId, Scope, Value};

pub const TABLE: Table = &[("magrittr::%>%", "@acts", Special(pipe))];

fn pipe(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let [left, right] = this.operands(call)?;
    if left.as_symbol() == Some(".") {
        return this
            .refuse("A pipeline that starts with a dot makes a function.", Some("Write it with `function(x)`."));
    }
    let step = with_dot(right);
    let (source, usage) = (this.frames[frame].source.clone(), Rc::new(Usage::of_expr(&step)));
    let inner = this.open_frame(Scope::Frame(frame), source, usage, Some(frame));
    this.with_exit(ExitKind::Return, inner, &mut |this| {
        let (dot, value) =
            (this.binding(inner, &".".into()), this.bindings_mut().promise(inner, left.clone(), frame, false));
        this.bindings_mut().set(dot, value);
        this.eval(&step, inner)
    })
}

/// The right side as a call that has the dot among its arguments, unless it is in braces.
fn with_dot(right: &Expr) -> Expr {
    let dot = Written { name: None, value: Some(Expr { kind: ExprKind::Symbol(".".into()), span: right.span }) };
    let is_dot = |arg: &Written| arg.value.as_ref().and_then(Expr::as_symbol) == Some(".");
    let call = match right.as_call().map(|call| (call, call.callee.as_symbol())) {
        None | Some((_, Some("(" | "::" | ":::"))) => Call { callee: right.clone(), args: vec![dot] },
        Some((call, name)) if name == Some("{") || call.args.iter().any(is_dot) => return right.clone(),
        Some((call, _)) => Call { callee: call.callee.clone(), args: [&[dot], &call.args[..]].concat() },
    };
    Expr { kind: ExprKind::Call(Rc::new(call)), span: right.span }
}
