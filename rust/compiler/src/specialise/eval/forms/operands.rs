//! The data that each side of a formula plainly names, by which a model tells that both use one variable.

use gpuapply_syntax::{Expr, deparse};

use crate::specialise::eval::Evaluator;
use crate::specialise::eval::table::Run::Split;
use crate::specialise::eval::table::{Invocation, Table};
use crate::specialise::flow::Flow;
use crate::specialise::value::Value;

pub const TABLE: Table = &[(".shares_operand", "f through", Split(shares_operand))];

fn arguments(expr: &Expr) -> Vec<&Expr> {
    expr.as_call().into_iter().flat_map(|call| &call.args).filter_map(|arg| arg.value.as_ref()).collect()
}

/// The names and subscripted objects that are reached by calls of one argument, and of the functions in `through`.
fn operands(expr: &Expr, through: &[String]) -> Vec<String> {
    let Some(call) = expr.as_call() else { return expr.as_symbol().map(Into::into).into_iter().collect() };
    match (call.callee.as_symbol(), arguments(expr)) {
        (Some("$" | "["), _) => vec![deparse(expr)],
        (Some("(") | None, _) => Vec::new(),
        (Some(name), inner) if inner.len() == 1 || through.iter().any(|other| other == name) => {
            inner.into_iter().flat_map(|inner| operands(inner, through)).collect()
        }
        _ => Vec::new(),
    }
}

fn shares_operand(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let Value::Formula(formula) = &call[0] else { return this.refuse("A formula is needed here.", None) };
    let through: Vec<String> = this.known_texts(&call[1])?.into_iter().flatten().collect();
    let sides: Vec<Vec<String>> = arguments(&formula.expr).into_iter().map(|side| operands(side, &through)).collect();
    Ok(this.flag(matches!(&sides[..], [left, right] if left.iter().any(|operand| right.contains(operand)))))
}
