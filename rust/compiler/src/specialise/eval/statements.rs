//! Remembers how a statement such as `diag(S) <- 1`, or a loop that fills `S`, made a value that no element changes.

use std::rc::Rc;

use gpuapply_syntax::{Arg as Written, Call, Expr, ExprKind, Name};

use super::Evaluator;
use super::origins::Derivation;
use super::purity::Names;
use super::usage::{Usage, symbol};
use crate::specialise::flow::Flow;
use crate::specialise::value::{FrameId, Value};

/// These touch only the variables of the frame, of which R is given copies.
const OWN_FORMS: [&str; 7] = ["<-", "=", "for", "while", "repeat", "break", "next"];

type Variables = Vec<(Name, Value)>;

/// What a statement's text tells.
pub(super) struct Statement {
    names: Rc<Names>,
    assigned: Vec<Name>,
    counters: Vec<Name>,
}

impl Statement {
    fn of(expr: &Expr) -> Statement {
        let (mut names, mut counters) = (Names::of(expr), Vec::new());
        names.callees.retain(|name, _| !OWN_FORMS.contains(&&**name));
        visit_calls(expr, &mut |call| match (call.callee.as_symbol(), first_operand(call)) {
            (Some("for"), Some(counter)) => counters.extend(symbol(counter).cloned()),
            (Some("<-" | "="), Some(target)) => {
                let steps = std::iter::successors(target.as_call(), |step| first_operand(step)?.as_call());
                let getters = steps.filter_map(|step| step.callee.as_symbol());
                names.callees.extend(getters.map(|getter| (format!("{getter}<-").into(), false)));
            }
            _ => {}
        });
        Statement { names: Rc::new(names), assigned: Usage::of_expr(expr).assigned.into_iter().collect(), counters }
    }
}

fn first_operand(call: &Call) -> Option<&Expr> {
    call.args.first()?.value.as_ref()
}

fn visit_calls(expr: &Expr, visit: &mut impl FnMut(&Call)) {
    let Some(call) = expr.as_call() else { return };
    visit(call);
    call.args.iter().filter_map(|arg| arg.value.as_ref()).for_each(|operand| visit_calls(operand, visit));
}

/// Whether it may give a variable a value that is not that of one expression.
fn builds_in_steps(call: &Call) -> bool {
    match call.callee.as_symbol() {
        Some("<-" | "=") => first_operand(call).is_some_and(|target| target.as_call().is_some()),
        name => matches!(name, Some("for" | "while" | "repeat" | "if")),
    }
}

/// `{ statement; name }`
fn then_read(statement: &Expr, name: &Name) -> Expr {
    let named = |name: Name| Expr { kind: ExprKind::Symbol(name), span: statement.span };
    let args = [statement.clone(), named(name.clone())].map(|value| Written { name: None, value: Some(value) });
    Expr { kind: ExprKind::Call(Rc::new(Call { callee: named("{".into()), args: args.into() })), span: statement.span }
}

impl Evaluator<'_, '_> {
    pub(super) fn eval_statement(&mut self, expr: &Expr, frame: FrameId, used: bool) -> Flow<Value> {
        let call = match &expr.kind {
            ExprKind::Call(call) if builds_in_steps(call) && !self.is_in_prelude(frame) => call,
            _ => return self.eval_as(expr, frame, used),
        };
        let known = self.origins.statements.entry(Rc::as_ptr(call));
        let statement = known.or_insert_with(|| (call.clone(), Rc::new(Statement::of(expr)))).1.clone();
        let (before, start) = (self.read_by(&statement, frame), self.checkpoint());
        let value = self.eval_as(expr, frame, used)?;
        let Some((variables, varying)) = before.and_then(|before| self.sort_out(&statement, before)) else {
            return Ok(value);
        };
        if self.effects_since(start).draws {
            return Ok(value);
        }
        for name in statement.assigned.iter().filter(|&name| !varying.contains(name)) {
            // A function or a formula would read the variables later, when R's copies may be stale.
            let is_new = |made: &Value| !self.may_be_invariant(made) && !made.holds_frame(FrameId(0));
            if let Some(made) = self.held(name, frame).filter(is_new) {
                let (names, variables, varying) = (statement.names.clone(), variables.clone(), Some(varying.clone()));
                self.note_origin(&made, Derivation { expr: then_read(expr, name), frame, names, variables, varying });
            }
        }
        Ok(value)
    }

    /// What the variables that a statement names hold now, unless it is plain already that one differs by element.
    fn read_by(&self, statement: &Statement, frame: FrameId) -> Option<Variables> {
        let Names { variables, callees, .. } = &*statement.names;
        let may_serve = |name: &Name, value: &Value| {
            matches!(value, Value::Promise(_)) || statement.counters.contains(name) || self.may_be_invariant(value)
        };
        let names = variables.keys().chain(callees.keys().filter(|&name| !variables.contains_key(name)));
        let held = names.filter_map(|name| Some((name.clone(), self.held(name, frame)?)));
        held.filter(|(name, value)| variables.contains_key(name) || !matches!(value, Value::Vector(_) | Value::Null))
            .map(|(name, value)| may_serve(&name, &value).then_some((name, value)))
            .collect::<Option<_>>()
            .filter(|_| !statement.assigned.is_empty())
    }

    /// The variables that R can be given, and those that it should not need: a counter's old value, and an argument
    /// that the statement may not have evaluated.
    fn sort_out(&self, statement: &Statement, before: Variables) -> Option<(Variables, Vec<Name>)> {
        let (mut variables, mut varying) = (Vec::new(), Vec::new());
        for (name, value) in before {
            match self.evaluated(&value) {
                value if self.may_be_invariant(&value) => variables.push((name, value)),
                Value::Promise(_) => varying.push(name),
                _ if statement.counters.contains(&name) => varying.push(name),
                _ => return None,
            }
        }
        Some((variables, varying))
    }
}
