//! What a solver needs to know about the code that it is handed.

use std::rc::Rc;

use gpuapply_syntax::{Arg, Call, Expr, ExprKind, Name};
use indexmap::IndexSet;

use crate::specialise::eval::Evaluator;
use crate::specialise::eval::table::Run::{Special, Split};
use crate::specialise::eval::table::{Invocation, Table};
use crate::specialise::flow::Flow;
use crate::specialise::value::{FrameId, Quoted, Value};

pub const TABLE: Table =
    &[(".without_acting", "", Special(without_acting)), (".formula_variables", "f except", Split(formula_variables))];

/// Evaluates code that R would run at other points or another number of times, so it must not draw or assign.
fn without_acting(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let [code, reason] = this.operands(call)?;
    let reason = this.eval(reason, frame).and_then(|reason| this.known_text(&reason))?;
    let start = this.checkpoint();
    let value = this.eval(code, frame)?;
    if this.has_acted_since(start) {
        return this.refuse(reason, Some("Draw or assign in a statement of its own, before the solver is called."));
    }
    Ok(value)
}

/// `~ list(x = x, y = y)` for a formula's variables, in the formula's scope.
fn formula_variables(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let Value::Formula(formula) = &call[0] else { return this.refuse("A formula is needed here.", None) };
    let except: Vec<String> = this.known_texts(&call[1])?.into_iter().flatten().collect();
    let mut names = IndexSet::new();
    collect_variables(&formula.expr, &mut names);
    names.retain(|name| !except.iter().any(|other| **other == **name));

    let written = |kind| Expr { kind, span: formula.expr.span };
    let call_of = |function: &str, args| {
        written(ExprKind::Call(Rc::new(Call { callee: written(ExprKind::Symbol(function.into())), args })))
    };
    let item = |name: Name| Arg { name: Some(name.clone()), value: Some(written(ExprKind::Symbol(name))) };
    let list = call_of("list", names.into_iter().map(item).collect());
    let expr = call_of("~", vec![Arg { name: None, value: Some(list) }]);
    Ok(Value::Formula(Rc::new(Quoted { expr, object: None, ..Quoted::clone(formula) })))
}

/// As `all.vars()`, but without the names after `$` and `::`, which are no variables.
fn collect_variables(expr: &Expr, names: &mut IndexSet<Name>) {
    match &expr.kind {
        ExprKind::Symbol(name) => drop(names.insert(name.clone())),
        ExprKind::Call(call) => {
            let count = match call.callee.as_symbol() {
                Some("::" | ":::") => 0,
                Some("$" | "@") => 1,
                _ => call.args.len(),
            };
            let values = call.args.iter().take(count).filter_map(|arg| arg.value.as_ref());
            values.for_each(|value| collect_variables(value, names));
        }
        _ => {}
    }
}
