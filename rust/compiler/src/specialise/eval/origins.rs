//! Tells which values no element changes, and remembers how each came about, so that R could make it too.

use std::rc::Rc;

use gpuapply_syntax::{Call, Expr, ExprKind, Name, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Evaluator;
use super::frames::Frame;
use super::purity::Names;
use super::statements::Statement;
use crate::inputs::Node;
use crate::specialise::flow::Flow;
use crate::specialise::value::{Arg, FrameId, Quoted, Scope, Value, Vector};

/// An expression, with what the function's variables that it names held when it was evaluated.
pub(super) struct Derivation {
    pub expr: Expr,
    pub frame: FrameId,
    pub names: Rc<Names>,
    pub variables: Vec<(Name, Value)>,
    /// The others of them that had a value then. Without this list, all that have one now.
    pub varying: Option<Vec<Name>>,
}

#[derive(Default)]
pub(super) struct Origins {
    /// By the address of a value, which is kept so that no other gets it.
    derived: FxHashMap<*const Vector, (Value, Rc<Derivation>)>,
    names: FxHashMap<*const Call, (Rc<Call>, Rc<Names>)>,
    pub statements: FxHashMap<*const Call, (Rc<Call>, Rc<Statement>)>,
    pub computed: FxHashSet<Node>,
    /// How often R has been asked for a value that turned out to be text.
    pub texts_computed: usize,
    /// The formulas whose variables are being written out for R.
    pub open_formulas: Vec<Rc<Quoted>>,
}

impl Origins {
    pub fn derivation_of(&self, vector: &Rc<Vector>) -> Option<Rc<Derivation>> {
        self.derived.get(&Rc::as_ptr(vector)).map(|(_, derivation)| derivation.clone())
    }
}

impl Evaluator<'_, '_> {
    /// Evaluates an expression whose value may be kept, and remembers how it came about if no element changes it.
    pub(super) fn eval_noting_origin(&mut self, expr: &Expr, frame: FrameId) -> Flow<Value> {
        let value = self.eval(expr, frame)?;
        if let (Value::Vector(_), ExprKind::Call(call), false) = (&value, &expr.kind, self.is_in_prelude(frame)) {
            if let Some(derivation) = (!self.may_be_invariant(&value)).then(|| self.derivation(call, frame)).flatten() {
                self.note_origin(&value, derivation);
            }
        }
        Ok(value)
    }

    pub(super) fn note_origin(&mut self, value: &Value, derivation: Derivation) {
        if let Value::Vector(vector) = value {
            self.origins.derived.insert(Rc::as_ptr(vector), (value.clone(), Rc::new(derivation)));
        }
    }

    pub(super) fn may_be_invariant(&self, value: &Value) -> bool {
        match value {
            Value::Vector(vector) => {
                let mut parts =
                    vector.fields().unwrap_or_default().iter().chain(vector.attributes.iter().map(|(_, part)| part));
                let is_known =
                    || vector.fields().is_some() || self.is_constant(vector) && !self.has_unknown_text(value);
                self.origins.derived.contains_key(&Rc::as_ptr(vector))
                    || self.importer.node_of(value).is_some()
                    || (is_known() && parts.all(|part| self.may_be_invariant(part)))
            }
            Value::Dots(args) => args.iter().all(|arg| self.may_be_invariant(&arg.value)),
            Value::Null | Value::Missing | Value::Formula(_) | Value::Library(_) => true,
            _ => self.importer.node_of(value).is_some(),
        }
    }

    pub(super) fn names_in(&mut self, call: &Rc<Call>) -> Rc<Names> {
        let find =
            || (call.clone(), Rc::new(Names::of(&Expr { kind: ExprKind::Call(call.clone()), span: Span::default() })));
        self.origins.names.entry(Rc::as_ptr(call)).or_insert_with(find).1.clone()
    }

    /// The frames whose variables code in `frame` sees, from the inside out.
    pub(super) fn visible_frames(&self, frame: FrameId) -> impl Iterator<Item = &Frame> {
        let outer =
            |frame: &&Frame| if let Scope::Frame(outer) = frame.parent { Some(&self.frames[outer]) } else { None };
        std::iter::successors(Some(&self.frames[frame]), outer)
    }

    /// The value of a promise that has been evaluated, or else the same.
    pub(super) fn evaluated(&self, held: &Value) -> Value {
        match held {
            Value::Promise(promise) if !self.bindings().may_be_unbound(promise.binding) => {
                self.bindings().get(promise.binding).clone()
            }
            other => other.clone(),
        }
    }

    /// What a variable of the function holds now, with the values of promises that have been evaluated.
    pub(super) fn held(&self, name: &Name, frame: FrameId) -> Option<Value> {
        let mut held = self
            .visible_frames(frame)
            .filter_map(|frame| frame.variables.get(name))
            .map(|&binding| self.bindings().get(binding));
        Some(match held.find(|held| **held != Value::Unbound)? {
            Value::Dots(args) => {
                Value::Dots(args.iter().map(|arg| Arg { value: self.evaluated(&arg.value), ..arg.clone() }).collect())
            }
            held => self.evaluated(held),
        })
    }

    pub(super) fn is_invariant(&mut self, call: &Rc<Call>, frame: FrameId) -> bool {
        self.derivation(call, frame).is_some()
    }

    /// `None` if the call reads a variable that differs between elements.
    pub(super) fn derivation(&mut self, call: &Rc<Call>, frame: FrameId) -> Option<Derivation> {
        let (names, mut variables) = (self.names_in(call), Vec::new());
        for (name, &only_in_formula) in &names.variables {
            match self.held(name, frame) {
                Some(value) if self.may_be_invariant(&value) => variables.push((name.clone(), value)),
                Some(_) if !only_in_formula => return None,
                _ => {}
            }
        }
        for name in names.callees.keys().filter(|&name| !names.variables.contains_key(name)) {
            match self.held(name, frame) {
                None | Some(Value::Vector(_) | Value::Null) => {}
                Some(function) if self.may_be_invariant(&function) => variables.push((name.clone(), function)),
                Some(_) => return None,
            }
        }
        Some(Derivation {
            expr: Expr { kind: ExprKind::Call(call.clone()), span: self.here() },
            frame,
            names,
            variables,
            varying: None,
        })
    }
}
