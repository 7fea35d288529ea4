//! Finds, from the syntax alone, the other calls in the user's code that cannot be compiled.

use gpuapply_syntax::{Call, Expr, ExprKind, Name, Span};

use crate::inputs::Path;
use crate::refusal::{Problem, Refusal};
use crate::specialise::eval::{Advice, Evaluator, Usage, assigned_name, call_to, shared_write, symbol};
use crate::specialise::value::{Closure, Origin, Place, Scope, Value};

const MOST_PROBLEMS: usize = 20;

/// The function in a call such as `sapply(x, f)`.
fn passed_function(call: &Call) -> Option<&Expr> {
    let position = match &**symbol(&call.callee)? {
        "mapply" | "Map" | "Reduce" | "Filter" | "do.call" => 0,
        "sapply" | "lapply" | "vapply" => 1,
        "apply" | "tapply" | "outer" => 2,
        _ => return None,
    };
    let named = call.args.iter().find(|arg| arg.name.as_deref() == Some("FUN"));
    named.or(call.args.get(position).filter(|arg| arg.name.is_none()))?.value.as_ref()
}

/// Adds to `first` every other call of an unsupported function in the user's code.
pub fn with_other_problems(evaluator: &mut Evaluator, first: Problem) -> Refusal {
    let mut problems = vec![first];
    // The search meets more functions as it goes.
    for number in 0.. {
        let Some(closure) = evaluator.importer().closure(number).cloned() else { break };
        if closure.source.origin != Origin::User {
            continue;
        }
        let whole = Expr { kind: ExprKind::Function(closure.function.clone()), span: closure.function.body.span };
        Search { evaluator, closure: &closure, locals: Vec::new(), problems: &mut problems }.visit(&whole);
    }
    problems.truncate(MOST_PROBLEMS);
    Refusal { problems }
}

struct Search<'s, 'i, 'h> {
    evaluator: &'s mut Evaluator<'i, 'h>,
    closure: &'s Closure,
    locals: Vec<Name>,
    problems: &'s mut Vec<Problem>,
}

impl Search<'_, '_, '_> {
    fn visit(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Function(function) => {
                let outer = self.locals.len();
                self.locals.extend(function.params.iter().map(|param| param.name.clone()));
                self.locals.extend(Usage::of_function(function).assigned);
                let defaults = function.params.iter().filter_map(|param| param.default.as_ref());
                defaults.chain([&function.body]).for_each(|inner| self.visit(inner));
                self.locals.truncate(outer);
            }
            ExprKind::Call(call) => self.visit_call(expr, call),
            _ => {}
        }
    }

    fn visit_call(&mut self, expr: &Expr, call: &Call) {
        let passed = passed_function(call).map(|function| (function, function.span));
        for (function, span) in [(&call.callee, expr.span)].into_iter().chain(passed) {
            match self.named_function(function) {
                Some(Value::Opaque(opaque)) => self.note(opaque.reason.clone(), opaque.hint.as_deref(), span),
                Some(Value::Library(name)) => {
                    if let Some(Advice { reason, hint }) = self.evaluator.certain_refusal(&name) {
                        self.note(reason, Some(hint), span);
                    }
                }
                _ => {}
            }
        }
        let written = call_to(expr, "<<-").and_then(|call| assigned_name(call.args.first()?.value.as_ref()?));
        if let Some((reason, hint)) = written.filter(|name| !self.locals.contains(name)).map(|name| shared_write(name))
        {
            self.note(reason, Some(hint), expr.span);
        }
        if symbol(&call.callee).is_none() && call_to(&call.callee, "::").is_none() {
            self.visit(&call.callee);
        }
        // R itself evaluates the text of a condition, and a formula is not evaluated as written.
        if !matches!(call.callee.as_symbol(), Some("stop" | "warning" | "~")) {
            call.args.iter().filter_map(|arg| arg.value.as_ref()).for_each(|inner| self.visit(inner));
        }
    }

    fn note(&mut self, reason: String, hint: Option<&str>, span: Span) {
        if self.problems.iter().all(|known| known.reason != reason) {
            let location = Some(Place { source: self.closure.source.clone(), span }.location());
            self.problems.push(Problem { reason, hint: hint.map(Into::into), location });
        }
    }

    fn named_function(&mut self, callee: &Expr) -> Option<Value> {
        let Scope::Host(closure) = self.closure.scope else { return None };
        if let Some(name) = symbol(callee).filter(|name| !self.locals.contains(name)) {
            return self.evaluator.host_variable(closure, name, true).ok()?;
        }
        let names: Vec<&Name> =
            call_to(callee, "::")?.args.iter().filter_map(|arg| symbol(arg.value.as_ref()?)).collect();
        let [package, name] = names[..] else { return None };
        let path = Path::InPackage { package: package.to_string(), name: name.to_string(), exported: true };
        self.evaluator.import_path(path, name).ok()
    }
}
