//! The host's closures and formulas, which arrive as text.

use std::rc::Rc;

use gpuapply_syntax::{Expr, ExprKind, parse};

use super::Importer;
use crate::inputs::{Answer, Node, Question};
use crate::specialise::codegen::Codegen;
use crate::specialise::flow::{Flow, Stop};
use crate::specialise::value::{Closure, Flavour, Origin, Quoted, Scope, Source, Value};

const LONGEST_SOURCE: usize = 1 << 20;

impl Importer<'_, '_> {
    /// The closures met so far, in order.
    pub fn closure(&self, number: usize) -> Option<&Rc<Closure>> {
        self.functions.get_index(number).map(|(_, closure)| closure)
    }

    pub(super) fn import_formula(&mut self, code: &mut Codegen, closure: Node, name: &str) -> Flow<Value> {
        let closure = self.import_closure(code, closure, name)?;
        let (expr, source) = (closure.function.body.clone(), closure.source.clone());
        Ok(Value::Formula(Rc::new(Quoted { expr, scope: closure.scope, source })))
    }

    pub(super) fn import_closure(&mut self, code: &mut Codegen, node: Node, name: &str) -> Flow<Rc<Closure>> {
        let Answer::Source(text) = self.inquiry.ask(Question::Source(node)) else { return Err(Stop::Restart) };
        for (&other, known) in &self.functions {
            if other == node || (known.source.text == text && self.inquiry.flag(Question::SameClosure(node, other))) {
                return Ok(known.clone());
            }
        }
        if text.len() > LONGEST_SOURCE {
            return code.refuse(format!("`{name}` is longer than {LONGEST_SOURCE} bytes."), None);
        }
        let function = match parse(&text).as_deref() {
            Ok([Expr { kind: ExprKind::Function(function), .. }]) => Ok(function.clone()),
            Ok(_) => Err("it is not a function".into()),
            Err(error) => Err(error.to_string()),
        };
        let function =
            function.or_else(|why| code.refuse(format!("The text of `{name}` cannot be read: {why}."), None))?;
        let source = Rc::new(Source { name: name.into(), origin: Origin::User, text });
        let closure = Rc::new(Closure { function, scope: Scope::Host(node), source, flavour: Flavour::Lazy });
        self.functions.insert(node, closure.clone());
        Ok(closure)
    }
}
