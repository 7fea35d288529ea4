//! Whether a caller could tell a real result from a complex one with the same real parts, read from its text.

use std::rc::Rc;

use gpuapply_syntax::{Call, Expr, ExprKind, Function, Name};
use indexmap::IndexSet;

use crate::specialise::eval::Evaluator;
use crate::specialise::eval::table::Run::Special;
use crate::specialise::eval::table::Table;
use crate::specialise::eval::usage::symbol;
use crate::specialise::flow::Flow;
use crate::specialise::value::{FrameId, Value};

pub const TABLE: Table =
    &[(".is_taken_as_real", "", Special(|this, _, frame, _| is_taken_as_real(this, frame).map(|is| this.flag(is))))];

fn is_taken_as_real(this: &mut Evaluator, frame: FrameId) -> Flow<bool> {
    let Some(caller) = this.frames[frame].caller else { return Ok(false) };
    let (Some(call), Some(closure)) = (this.call_by_own_name(frame).cloned(), this.frames[caller].closure.clone())
    else {
        return Ok(false);
    };
    let mut trace = Trace { source: Some(call), ..Trace::default() };
    loop {
        let known = trace.holders.len();
        trace.function(&closure.function);
        if trace.holders.len() == known {
            break;
        }
    }
    if trace.is_seen || !trace.is_found {
        return Ok(false);
    }
    for name in trace.trusted {
        if trace.defined.contains(&name) || this.find_function(&name, caller)? != Value::Library(name) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Follows the value of one call through the function that makes it.
#[derive(Default)]
struct Trace {
    source: Option<Rc<Call>>,
    /// The variables that may hold it, or something computed from it.
    holders: IndexSet<Name>,
    /// The functions that it goes through, which must be R's own.
    trusted: IndexSet<Name>,
    /// Every argument and variable, since one may hide such a function.
    defined: IndexSet<Name>,
    /// Whether the call is in the function's text, which one that `eval` runs may not be.
    is_found: bool,
    /// Whether it reaches code that may depend on its type.
    is_seen: bool,
}

impl Trace {
    fn function(&mut self, function: &Function) {
        self.defined.extend(function.params.iter().map(|param| param.name.clone()));
        self.hand_over(function.params.iter().filter_map(|param| param.default.as_ref()).chain([&function.body]));
    }

    fn hand_over<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) {
        for expr in exprs {
            self.is_seen |= self.carries(expr);
        }
    }

    fn carries(&mut self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Symbol(name) => return self.holders.contains(name),
            ExprKind::Call(call) => return self.call_carries(call),
            ExprKind::Function(function) => self.function(function),
            _ => {}
        }
        false
    }

    fn each_carries(&mut self, exprs: &[&Expr]) -> Vec<bool> {
        exprs.iter().map(|expr| self.carries(expr)).collect()
    }

    fn call_carries(&mut self, call: &Rc<Call>) -> bool {
        let args: Vec<&Expr> = call.args.iter().filter_map(|arg| arg.value.as_ref()).collect();
        let name = symbol(&call.callee);
        let (is_given, is_passed_on) = match (name.map_or("", |name| name), &args[..]) {
            ("Re" | "Mod" | "abs", [number]) => (self.carries(number), false),
            ("$", [list, _]) => (self.carries(list), true),
            ("[" | "[[", [whole, subscripts @ ..]) => {
                self.hand_over(subscripts.iter().copied());
                (self.carries(whole), true)
            }
            ("if", [condition, arms @ ..]) => {
                self.hand_over([*condition]);
                (self.each_carries(arms).contains(&true), true)
            }
            ("(" | "+" | "-" | "*" | "/" | "%*%" | "sum" | "prod", _) => {
                (self.each_carries(&args).contains(&true), true)
            }
            ("{", _) => (self.each_carries(&args).last() == Some(&true), true),
            ("for" | "while" | "repeat", [header @ .., body]) => {
                self.hand_over(header.iter().copied());
                (self.carries(body), false)
            }
            ("<-" | "=", [Expr { kind: ExprKind::Symbol(target), .. }, value]) => {
                let is_given = self.carries(value);
                self.defined.insert(target.clone());
                self.holders.extend(is_given.then(|| target.clone()));
                (is_given, true)
            }
            _ => {
                self.hand_over(args.into_iter().chain(name.is_none().then_some(&call.callee)));
                let is_source = self.source.as_ref().is_some_and(|source| Rc::ptr_eq(call, source));
                self.is_found |= is_source;
                return is_source;
            }
        };
        self.trusted.extend(name.filter(|_| is_given).cloned());
        is_given && is_passed_on
    }
}
