//! Tells from its text whether code can do nothing but give a value, an error or warnings.

use gpuapply_syntax::{Call, Expr, ExprKind, Name};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Evaluator;
use super::usage::{Usage, assigned_name, call_to, dots_position, symbol};
use crate::inputs::{Node, Path};
use crate::prelude::Purity;
use crate::specialise::flow::Flow;
use crate::specialise::value::{Scope, Value};

/// What a piece of code names.
#[derive(Default)]
pub(super) struct Names {
    /// The variables that it reads, each with whether only a formula does.
    pub variables: IndexMap<Name, bool, FxBuildHasher>,
    /// The functions that it calls, each with whether only a function that is written in it does.
    pub callees: IndexMap<Name, bool, FxBuildHasher>,
    from_packages: Vec<Path>,
    /// It calls a function that is computed, or that is held in one of its own variables.
    calls_unknown: bool,
}

/// Where in a piece of code an expression stands.
#[derive(Clone, Copy, Default)]
struct Within<'w> {
    formula: bool,
    /// The variables of the functions around it.
    locals: Option<&'w [Name]>,
}

impl Names {
    pub fn of(expr: &Expr) -> Names {
        let mut names = Names::default();
        names.visit(expr, Within::default());
        names
    }

    fn visit(&mut self, expr: &Expr, within: Within) {
        match &expr.kind {
            ExprKind::Symbol(name) if dots_position(name).is_some() => {
                self.visit(&Expr { kind: ExprKind::Symbol("...".into()), span: expr.span }, within)
            }
            ExprKind::Symbol(name) if !within.locals.is_some_and(|locals| locals.contains(name)) => {
                *self.variables.entry(name.clone()).or_insert(true) &= within.formula;
            }
            ExprKind::Function(function) => {
                let own = function.params.iter().map(|param| param.name.clone());
                let locals: Vec<Name> = within.locals.unwrap_or_default().iter().cloned().chain(own).collect();
                let defaults = function.params.iter().filter_map(|param| param.default.as_ref());
                let within = Within { locals: Some(&locals), ..within };
                defaults.chain([&function.body]).for_each(|inner| self.visit(inner, within));
                self.calls_unknown |=
                    Usage::of_function(function).assigned.iter().any(|name| self.callees.contains_key(name));
            }
            ExprKind::Call(call) => self.visit_call(call, within),
            _ => {}
        }
    }

    fn visit_call(&mut self, call: &Call, within: Within) {
        let mut operands: Vec<&Expr> = call.args.iter().filter_map(|arg| arg.value.as_ref()).collect();
        match symbol(&call.callee) {
            Some(name) if within.locals.is_some_and(|locals| locals.contains(name)) => self.calls_unknown = true,
            Some(name) => *self.callees.entry(name.clone()).or_insert(true) &= within.locals.is_some(),
            None if ["::", ":::"].iter().any(|name| call_to(&call.callee, name).is_some()) => {
                self.visit(&call.callee, within)
            }
            None => self.calls_unknown = true,
        }
        match (call.callee.as_symbol(), &operands[..]) {
            (Some(colons @ ("::" | ":::")), [package, name]) => {
                let [package, name] =
                    [package, name].map(|part| assigned_name(part).map_or(String::new(), |name| name.to_string()));
                return self.from_packages.push(Path::InPackage { package, name, exported: colons == "::" });
            }
            (Some("$" | "@"), _) => operands.truncate(1),
            _ => {}
        }
        let formula = within.formula || call.callee.as_symbol() == Some("~");
        operands.into_iter().for_each(|operand| self.visit(operand, Within { formula, ..within }));
    }
}

impl Evaluator<'_, '_> {
    /// Whether every function that the code names is pure, where `scope` has those that are not `is_local`.
    /// `seen` lists the user's functions that are being checked.
    pub(super) fn names_only_pure(
        &mut self,
        names: &Names,
        scope: Node,
        is_local: &dyn Fn(&Name) -> bool,
        seen: &mut Vec<Node>,
    ) -> Flow<bool> {
        if names.calls_unknown {
            return Ok(false);
        }
        let find =
            |name: &Name, functions_only| Path::Variable { closure: scope, name: name.to_string(), functions_only };
        let callees = names
            .callees
            .iter()
            .filter(|(name, _)| !is_local(name))
            .map(|(name, &nested)| (find(name, true), Some(nested)));
        let variables = names.variables.keys().filter(|name| !is_local(name)).map(|name| (find(name, false), None));
        for (path, called_in_function) in
            callees.chain(variables).chain(names.from_packages.iter().map(|path| (path.clone(), None)))
        {
            let is_pure = match self.importer.find(path.clone()) {
                Some(node) if self.importer.is_function(node) => {
                    let function = self.import(node, path.name().unwrap_or_default())?;
                    self.is_pure_function(&function, called_in_function == Some(true), seen)?
                }
                Some(node) => called_in_function.is_none() && self.importer.is_steady(node),
                // A variable that is nowhere may be a column of the data.
                None => called_in_function.is_none(),
            };
            if !is_pure {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `in_function` says that the call stands in a function of its own, whose variables and arguments it may use.
    pub(super) fn is_pure_function(&mut self, function: &Value, in_function: bool, seen: &mut Vec<Node>) -> Flow<bool> {
        match function {
            Value::Library(name) => Ok(match self.builtins.traits(name) {
                Some(traits) => traits.purity == Purity::Pure || (traits.purity == Purity::Framed && in_function),
                None => self.importer.is_pure(name),
            }),
            Value::Closure(closure) => {
                let Scope::Host(scope) = closure.scope else { return Ok(false) };
                if seen.contains(&scope) {
                    return Ok(true);
                }
                seen.push(scope);
                let whole =
                    Expr { kind: ExprKind::Function(closure.function.clone()), span: closure.function.body.span };
                self.names_only_pure(&Names::of(&whole), scope, &|_| false, seen)
            }
            _ => Ok(false),
        }
    }
}
