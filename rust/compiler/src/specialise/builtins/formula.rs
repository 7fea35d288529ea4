//! Model formulas that are sums of plain terms.

use std::rc::Rc;

use gpuapply_syntax::{Arg as Written, Call, Expr, ExprKind, Function, Param, deparse};

use super::Run::{Special, Split};
use super::{Invocation, Table};
use crate::specialise::frames::{FrameId, Scope};
use crate::specialise::usage::call_to;
use crate::specialise::value::{Closure, Flavour, Value};
use crate::specialise::{Flow, Specialiser};

pub const TABLE: Table = &[
    (
        "~",
        "",
        Special(|this, call, frame, _| {
            Ok(Value::Formula(Expr { kind: ExprKind::Call(call.clone()), span: this.here }, frame))
        }),
    ),
    (".formula", "f", Split(parts)),
];

struct Terms<'e> {
    intercept: bool,
    terms: Vec<&'e Expr>,
}

impl<'e> Terms<'e> {
    /// `false` if the expression is more than a sum of terms.
    fn add(&mut self, expr: &'e Expr, added: bool) -> bool {
        let operands = |call: &'e Call| call.args.iter().filter_map(|arg| arg.value.as_ref()).collect::<Vec<_>>();
        if let Some(call) = call_to(expr, "+").or(call_to(expr, "(")) {
            return operands(call).into_iter().all(|operand| self.add(operand, added));
        }
        if let Some(call) = call_to(expr, "-") {
            let operands = operands(call);
            return operands
                .iter()
                .enumerate()
                .all(|(at, operand)| self.add(operand, added != (at + 1 == operands.len())));
        }
        match &expr.kind {
            ExprKind::Double(Some(number)) if *number == 0.0 || *number == 1.0 => {
                self.intercept = (*number == 1.0) == added
            }
            ExprKind::Symbol(name) if &**name == "." => return false,
            _ if ["*", ":", "^", "/", "|", "%in%", "offset"].iter().any(|name| call_to(expr, name).is_some()) => {
                return false;
            }
            ExprKind::Symbol(_) | ExprKind::Call(_) if added => {
                if self.terms.iter().all(|term| deparse(term) != deparse(expr)) {
                    self.terms.push(expr);
                }
            }
            _ => return false,
        }
        true
    }
}

fn parts(this: &mut Specialiser, call: &Invocation) -> Flow<Value> {
    let Value::Formula(formula, frame) = &call[0] else {
        return this
            .refuse("A formula is needed here.", Some("Write the formula in the call itself, as in lm(y ~ x)."));
    };
    let [response, right] = match formula.as_call() {
        Some(tilde) => this.operands(tilde)?,
        None => return this.fail("invalid formula"),
    };
    let mut model = Terms { intercept: true, terms: Vec::new() };
    if !model.add(right, true) || model.terms.iter().any(|term| deparse(term) == deparse(response)) {
        return this.refuse(
            "Only a formula that is a sum of terms can be compiled.",
            Some("Spell out `.` and interactions, as in y ~ a + b + I(a * b)."),
        );
    }
    let labels: Vec<String> = model.terms.iter().map(|term| deparse(term)).collect();
    let readers = model.terms.iter().map(|term| reader(this, term, *frame)).collect();
    let fields = vec![
        reader(this, response, *frame),
        this.flag(model.intercept),
        this.texts(labels.iter().map(|label| Some(label.as_str()))).into(),
        this.list(readers).into(),
    ];
    let names = this.texts(["response", "intercept", "labels", "terms"].map(Some));
    Ok(this.list(fields).with("names", Some(names)).into())
}

/// `function(data) with(data, term)`, under names that the user's code cannot have.
fn reader(this: &mut Specialiser, term: &Expr, frame: FrameId) -> Value {
    let symbol = |name: &str| Expr { kind: ExprKind::Symbol(name.into()), span: term.span };
    let known =
        this.knowledge.term_readers.iter().find(|(known, _)| known == term).map(|(_, function)| function.clone());
    let function = known.unwrap_or_else(|| {
        let args = [symbol("#data"), term.clone()].map(|value| Written { name: None, value: Some(value) }).into();
        let body = Expr { kind: ExprKind::Call(Rc::new(Call { callee: symbol("#with"), args })), span: term.span };
        let function = Rc::new(Function { params: vec![Param { name: "#data".into(), default: None }], body });
        this.knowledge.term_readers.push((term.clone(), function.clone()));
        function
    });
    let source = this.frames[frame].source.clone();
    Value::Closure(Rc::new(Closure { function, scope: Scope::Frame(frame), source, flavour: Flavour::Lazy }))
}
