//! The host's closures and formulas, which arrive as text.

use crate::inputs::{Answer, Node, Question};
use crate::specialise::frames::{Scope, Source};
use crate::specialise::value::{Closure, Flavour, Value};
use crate::specialise::{Flow, Specialiser, Stop};
use gpuapply_syntax::{ExprKind, parse};
use std::rc::Rc;

const LONGEST_SOURCE: usize = 1 << 20;

impl Specialiser<'_, '_> {
    pub(super) fn import_formula(&mut self, closure: Node, name: &str) -> Flow<Value> {
        let Value::Closure(closure) = self.import_closure(closure, name)? else { return Err(Stop::Restart) };
        let frame = self.frames.open(closure.scope, closure.source.clone(), Rc::default(), None);
        Ok(Value::Formula(closure.function.body.clone(), frame))
    }

    pub(super) fn import_closure(&mut self, node: Node, name: &str) -> Flow<Value> {
        let Answer::Source(text) = self.inquiry.ask(Question::Source(node)) else { return Err(Stop::Restart) };
        for (&other, value) in &self.knowledge.functions {
            let same_text = matches!(value, Value::Closure(known) if known.source.text.as_ref() == Some(&text));
            if other == node || (same_text && self.inquiry.flag(Question::SameClosure(node, other))) {
                return Ok(value.clone());
            }
        }
        if text.len() > LONGEST_SOURCE {
            return self.refuse(format!("`{name}` is longer than {LONGEST_SOURCE} bytes."), None);
        }
        let function = match parse(&text).as_deref() {
            Ok([only]) => {
                if let ExprKind::Function(function) = &only.kind {
                    Ok(function.clone())
                } else {
                    Err(None)
                }
            }
            Ok(_) => Err(None),
            Err(error) => Err(Some(error.to_string())),
        };
        let function = match function {
            Ok(function) => function,
            Err(error) => {
                let why = error.unwrap_or("it is not a function".into());
                return self.refuse(format!("The text of `{name}` cannot be read: {why}."), None);
            }
        };
        let source = Rc::new(Source { name: name.into(), text: Some(text) });
        let value =
            Value::Closure(Rc::new(Closure { function, scope: Scope::Host(node), source, flavour: Flavour::Lazy }));
        self.knowledge.functions.insert(node, value.clone());
        Ok(value)
    }
}
