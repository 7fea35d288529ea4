//! Has R evaluate a call that no element changes, once for each call of an entry point.
//!
//! R gets the call as it was written, and the function's variables that it reads. Each must be a constant, one of the
//! host's objects, or the value of another such expression.

use std::collections::BTreeMap;
use std::rc::Rc;

use gpuapply_syntax::{Call, ExprKind, Name, deparse, deparse_exactly};

use super::Evaluator;
use super::element::{Apart, makes_formula};
use super::literals::{cells_as_text, quoted_name};
use super::origins::Derivation;
use crate::host::Computed;
use crate::inputs::{Node, Path, Recipe};
use crate::prelude::Dispatching;
use crate::site::SiteKind;
use crate::specialise::codegen::Trials;
use crate::specialise::flow::{Flow, Stop, reached};
use crate::specialise::import::bare_name;
use crate::specialise::value::{Arg, Data, FrameId, Quoted, Scope, Type, Value, Vector};

/// Each is evaluated again for every call, so a function may need only so many.
const MOST_COMPUTED: usize = 500;
/// The attribute that says which frame an environment made in R stands for. R/callbacks.R knows it too.
const FRAME_TAG: &str = "gpuapply_frame";

impl Evaluator<'_, '_> {
    /// The value that R gives the call, unless it differs between elements or is not known to be pure. R's errors and
    /// warnings are raised here, for the elements that get this far.
    pub(super) fn compute_in_r(&mut self, call: &Rc<Call>, frame: FrameId) -> Flow<Option<Value>> {
        if self.mode().constants_only || self.origins.computed.len() >= MOST_COMPUTED {
            return Ok(None);
        }
        let tried = self.trial(|this| {
            let names = this.names_in(call);
            names
                .variables
                .keys()
                .chain(names.callees.keys())
                .try_for_each(|name| this.force_harmlessly(name, frame))?;
            let (derivation, mut frames) = (this.derivation(call, frame).ok_or(Stop::Declined)?, Vec::new());
            // What reads a variable may then read the item, and R must not compute the element.
            let is_formula = makes_formula(&deparse(&call.callee));
            if this.knowledge.apart == Apart::Yes && !derivation.variables.is_empty() && !is_formula {
                return Err(Stop::Declined);
            }
            let (object, warns) = match this.compute(&derivation, Some(&mut frames))? {
                Computed::Error(_) | Computed::Value { warns: true, .. } if this.mode().handlers.is_some() => {
                    return this.leave("a call that R evaluated gave a condition, which a handler may be owed");
                }
                Computed::Value { object, warns } => (object, warns),
                Computed::Error(message) => return this.fail(&message),
                Computed::NotInvariant => return Err(Stop::Declined),
            };
            let warns = this.ir().bool(warns);
            this.signal(warns, SiteKind::Warning, "a call that R evaluated gave a warning", false)?;
            let value = this.import(object, &format!("{}(...)", deparse(&call.callee)))?;
            let is_text = value.as_vector().is_some_and(|vector| vector.ty == Type::Character);
            this.origins.texts_computed += usize::from(is_text);
            this.with_own_scopes(&value, &frames)
        })?;
        Ok(tried.kept())
    }

    /// Evaluates the promises that the variable holds, unless somebody could tell.
    fn force_harmlessly(&mut self, name: &Name, frame: FrameId) -> Flow<()> {
        let held = match self.held(name, frame) {
            Some(Value::Dots(args)) => args.iter().map(|arg| arg.value.clone()).collect(),
            held => Vec::from_iter(held),
        };
        for value in &held {
            let Value::Promise(promise) = value else { continue };
            let force = |this: &mut Self| {
                reached(this.force(promise))?.filter(|_| promise.repeatable.get()).ok_or(Stop::Declined)
            };
            self.trial(force)?.kept();
        }
        // So that a loop knows of the dependence, as it does of any other read.
        let read =
            self.visible_frames(frame).filter_map(|frame| frame.variables.get(name).copied()).collect::<Vec<_>>();
        read.into_iter().for_each(|binding| self.note_use(binding, name));
        Ok(())
    }

    /// With `frames`, the variables are as they are now, so that a formula made in R may stand for one made here.
    fn compute(&mut self, derivation: &Derivation, mut frames: Option<&mut Vec<FrameId>>) -> Flow<Computed<Node>> {
        let Derivation { expr, frame, names, variables, varying } = derivation;
        let scope = self.host_closure(*frame).ok_or(Stop::Declined)?;
        let is_local = |name: &Name| {
            variables
                .iter()
                .any(|(own, value)| own == name && (value.is_function() || !names.callees.contains_key(name)))
        };
        if !self.names_only_pure(names, scope, &is_local, &mut Vec::new())? || self.has_local_methods(*frame) {
            return Err(Stop::Declined);
        }
        // Text may name any of the function's variables, so R must know which ones it cannot have.
        let locals = self.visible_frames(*frame).flat_map(|frame| frame.variables.keys());
        let unlisted = locals.filter(|&name| !names.variables.contains_key(name) && !names.callees.contains_key(name));
        let is_own =
            |name: &&Name| varying.as_ref().map_or_else(|| self.held(name, *frame).is_some(), |own| own.contains(name));
        let own = names.variables.keys().filter(is_own).chain(varying.iter().flatten());
        let mut bound: BTreeMap<Name, String> =
            unlisted.chain(own).map(|name| (name.clone(), ".varies()".into())).collect();
        let (mut objects, mut dots) = (Vec::new(), String::new());
        for (name, value) in variables {
            match value {
                Value::Dots(args) => dots = self.arguments_as_text(args, &mut objects, frames.as_deref_mut())?,
                _ => drop(bound.insert(name.clone(), self.as_text(value, &mut objects, frames.as_deref_mut())?)),
            }
        }
        // A value that was spliced into the function's code has no variable in R.
        for name in names.variables.keys().chain(names.callees.keys()).filter(|name| name.starts_with(".spliced")) {
            let spliced =
                self.importer.find(Path::Variable { closure: scope, name: name.to_string(), functions_only: false });
            bound.extend(spliced.map(|node| (name.clone(), reference(node, &mut objects))));
        }
        let has_dots = bound.remove("...").is_some();
        let formals: Vec<String> = bound.keys().map(|name| quoted_name(name)).collect();
        let values: Vec<String> = bound.into_values().collect();
        let (formals, values) = (formals.join(", "), values.join(", "));
        let mut variables = format!(
            "(function({formals}) function({}) environment())({values})({dots})",
            if has_dots { "..." } else { "" }
        );
        if let Some(frames) = frames {
            variables = format!("structure({variables}, {FRAME_TAG} = {}L)", frames.len());
            frames.push(*frame);
        }
        let computed = self.importer.compute(Recipe { code: deparse_exactly(expr), variables, objects, scope });
        if let Computed::Value { object, .. } = computed {
            self.origins.computed.insert(object);
        }
        Ok(computed)
    }

    fn arguments_as_text(
        &mut self,
        args: &[Arg],
        objects: &mut Vec<Node>,
        mut frames: Option<&mut Vec<FrameId>>,
    ) -> Flow<String> {
        let mut texts = Vec::new();
        for arg in args {
            let tag = arg.name.as_deref().map_or(String::new(), |name| format!("{} = ", quoted_name(name)));
            texts.push(tag + &self.as_text(&arg.value, objects, frames.as_deref_mut())?);
        }
        Ok(texts.join(", "))
    }

    /// What `package::function` gives for these values, if no element changes them and it raises no condition.
    pub fn call_in_r(&mut self, function: &str, args: &[Arg]) -> Flow<Option<Value>> {
        let is_invariant = args.iter().all(|arg| self.may_be_invariant(&arg.value));
        if !is_invariant || self.mode().constants_only || self.origins.computed.len() >= MOST_COMPUTED {
            return Ok(None);
        }
        let tried = self.trial(|this| {
            let (scope, mut objects) = (this.importer.find(Path::Function).ok_or(Stop::Declined)?, Vec::new());
            let dots = this.arguments_as_text(args, &mut objects, None)?;
            let variables = format!("(function() function(...) environment())()({dots})");
            let recipe = Recipe { code: format!("{function}(...)"), variables, objects, scope };
            let Computed::Value { object, warns: false } = this.importer.compute(recipe) else {
                return Err(Stop::Declined);
            };
            this.origins.computed.insert(object);
            this.import(object, &format!("{}(...)", bare_name(function)))
        })?;
        Ok(tried.kept())
    }

    /// R would not see a method that is defined inside the function.
    fn has_local_methods(&self, frame: FrameId) -> bool {
        let mut variables = self.visible_frames(frame).flat_map(|frame| &frame.variables);
        variables.any(|(name, &binding)| {
            let is_method = |(at, _)| {
                at > 0
                    && self.builtins.traits(&name[..at]).is_some_and(|traits| traits.dispatching != Dispatching::Never)
            };
            matches!(self.bindings().get(binding), Value::Closure(_)) && name.match_indices('.').any(is_method)
        })
    }

    /// R code for an invariant value. It declines for any other.
    fn as_text(
        &mut self,
        value: &Value,
        objects: &mut Vec<Node>,
        mut frames: Option<&mut Vec<FrameId>>,
    ) -> Flow<String> {
        if value.is_function() && !self.is_pure_function(value, false, &mut Vec::new())? {
            return Err(Stop::Declined);
        }
        let known = match value {
            Value::Library(name) => self.importer.function_named(name),
            _ => self.importer.node_of(value),
        };
        let derivation = match value {
            _ if known.is_some() => None,
            Value::Null => return Ok("NULL".into()),
            Value::Missing => return Ok(String::new()),
            Value::Formula(formula) => return self.formula_as_text(formula, objects, frames),
            Value::Vector(vector) => match self.origins.derivation_of(vector) {
                Some(derivation) => {
                    frames = None;
                    Some(derivation)
                }
                None => return self.vector_as_text(vector, objects, frames),
            },
            _ => None,
        };
        match derivation.map(|derivation| self.compute(&derivation, frames)).transpose()? {
            Some(Computed::Value { object, .. }) => Ok(reference(object, objects)),
            _ => known.map(|node| reference(node, objects)).ok_or(Stop::Declined),
        }
    }

    /// A formula reads its variables when it is used, so it has them only with `frames`. One of them may hold the
    /// formula itself, which then has none.
    fn formula_as_text(
        &mut self,
        formula: &Rc<Quoted>,
        objects: &mut Vec<Node>,
        frames: Option<&mut Vec<FrameId>>,
    ) -> Flow<String> {
        let (ExprKind::Call(call), Scope::Frame(frame)) = (&formula.expr.kind, formula.scope) else {
            return Err(Stop::Declined);
        };
        let frames = frames.filter(|_| !self.origins.open_formulas.contains(formula));
        let mut derivation = self.derivation(call, frame).ok_or(Stop::Declined)?;
        derivation.variables.retain(|_| frames.is_some());
        self.origins.open_formulas.push(formula.clone());
        let computed = self.compute(&derivation, frames);
        self.origins.open_formulas.pop();
        let Computed::Value { object, .. } = computed? else { return Err(Stop::Declined) };
        Ok(reference(object, objects))
    }

    fn vector_as_text(
        &mut self,
        vector: &Vector,
        objects: &mut Vec<Node>,
        mut frames: Option<&mut Vec<FrameId>>,
    ) -> Flow<String> {
        let mut text = match vector.fields() {
            Some(fields) => {
                let items = fields.iter().map(|field| self.as_text(field, objects, frames.as_deref_mut()));
                format!("list({})", items.collect::<Flow<Vec<_>>>()?.join(", "))
            }
            None => cells_as_text(self, vector).ok_or(Stop::Declined)?,
        };
        let mut attributes = vector.attributes.clone();
        attributes.sort_by_key(|(name, _)| (&**name != "dim", &**name == "class"));
        for (name, value) in &attributes {
            let mut value_text = self.as_text(value, objects, None)?;
            if &**name == "row.names" && value.as_vector().is_some_and(|rows| rows.ty == Type::Double) {
                value_text =
                    format!("if (isTRUE(all({value_text} %% 1 == 0))) as.integer({value_text}) else .varies()");
            }
            text = format!("`attr<-`({text}, {name:?}, {value_text})");
        }
        Ok(text)
    }

    /// The value, with each formula that R made among the function's variables moved to the function's own frame.
    fn with_own_scopes(&mut self, value: &Value, frames: &[FrameId]) -> Flow<Value> {
        match value {
            Value::Formula(formula) => {
                let Scope::Host(closure) = formula.scope else { return Ok(value.clone()) };
                let frame = self.importer.integer_attribute(closure, FRAME_TAG).and_then(|at| frames.get(at as usize));
                Ok(frame.map_or(value.clone(), |&frame| {
                    Value::Formula(Rc::new(Quoted { scope: Scope::Frame(frame), ..Quoted::clone(formula) }))
                }))
            }
            Value::Vector(list)
                if list.attribute("class").is_none()
                    && list
                        .fields()
                        .is_some_and(|fields| fields.iter().any(|field| matches!(field, Value::Formula(_)))) =>
            {
                let fields = list.fields().unwrap_or_default().iter().map(|field| self.with_own_scopes(field, frames));
                Ok(Vector { data: Data::Fields(fields.collect::<Flow<_>>()?), ..Vector::clone(list) }.into())
            }
            _ => Ok(value.clone()),
        }
    }
}

fn reference(object: Node, objects: &mut Vec<Node>) -> String {
    objects.push(object);
    format!(".objects[[{}L]]", objects.len())
}
