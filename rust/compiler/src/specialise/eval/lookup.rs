//! Finds and sets variables: in the frames being inlined, then in the host, then in the library.

use std::rc::Rc;

use gpuapply_syntax::{ExprKind, Name};

use super::Evaluator;
use super::usage::{Usage, call_to, dots_position, symbol};
use crate::inputs::{Node, Path};
use crate::prelude;
use crate::specialise::codegen::Branches;
use crate::specialise::flow::Flow;
use crate::specialise::value::{Arg, BindingId, Closure, Flavour, FrameId, Scope, Source, Type, Value};

/// Defaults may name each other in a circle.
const LONGEST_CHAIN: usize = 1000;

impl Evaluator<'_, '_> {
    pub(super) fn read(&mut self, name: &Name, frame: FrameId) -> Flow<Value> {
        if let Some(position) = dots_position(name) {
            let Some(arg) = self.dots(frame)?.get(position.wrapping_sub(1)).cloned() else {
                return self.fail(&format!("the ... list contains fewer than {position} elements"));
            };
            return self.contents(&arg.value, name);
        }
        self.read_from(Scope::Frame(frame), name)
    }

    pub(super) fn read_from(&mut self, scope: Scope, name: &Name) -> Flow<Value> {
        match self.search(scope, name, false)? {
            Some(value) => Ok(value),
            None => self.fail_beyond_handlers(&format!("object '{name}' not found")),
        }
    }

    pub(super) fn find_function(&mut self, name: &Name, frame: FrameId) -> Flow<Value> {
        match self.search(Scope::Frame(frame), name, true)? {
            Some(function) => Ok(function),
            None if self.frames[frame].source.is_prelude() => Ok(Value::Library(name.clone())),
            None => self.fail_beyond_handlers(&format!("could not find function \"{name}\"")),
        }
    }

    /// The function of this name among the variables of the calls being inlined.
    pub(super) fn local_function(&mut self, name: &Name, frame: FrameId) -> Flow<Option<Value>> {
        Ok(self.search_frames(Scope::Frame(frame), name, true)?.ok())
    }

    fn search(&mut self, scope: Scope, name: &Name, functions_only: bool) -> Flow<Option<Value>> {
        match self.search_frames(scope, name, functions_only)? {
            Ok(value) => Ok(Some(value)),
            Err(Scope::Host(closure)) => self.host_variable(closure, name, functions_only),
            Err(_) => self.library(name),
        }
    }

    /// The variable's value, or else the scope beyond the frames.
    fn search_frames(&mut self, mut scope: Scope, name: &Name, functions_only: bool) -> Flow<Result<Value, Scope>> {
        loop {
            let Scope::Frame(frame) = scope else { return Ok(Err(scope)) };
            scope = self.frames[frame].parent;
            let Some(binding) = self.own_binding(frame, name) else { continue };
            self.note_use(binding, name);
            let held = self.bindings().get(binding).clone();
            let may_be_function =
                |form: &Value| form.is_function() || matches!(form, Value::Promise(_) | Value::Opaque(_));
            if held == Value::Unbound || (functions_only && !held.alternatives().iter().any(may_be_function)) {
                continue;
            }
            let value = self.resolve(&held, scope, name, functions_only)?;
            if !functions_only || value.alternatives().iter().any(is_callable) {
                return Ok(Ok(value));
            }
        }
    }

    /// Tells the loops and promises around that a variable is read.
    pub(super) fn note_use(&mut self, binding: BindingId, name: &Name) {
        if self.frames[self.bindings().owner(binding)].usage.assigned_from_inside.contains(name) {
            self.bindings_mut().note_touched(binding);
        }
        self.note_read(binding);
        if self.bindings().may_be_unbound(binding) {
            self.bindings_mut().note_missed(binding);
        }
    }

    fn own_binding(&mut self, frame: FrameId, name: &Name) -> Option<BindingId> {
        let known = self.frames[frame].variables.get(name).copied();
        known.or_else(|| self.frames[frame].usage.assigned.contains(name).then(|| self.binding(frame, name)))
    }

    /// The value of a variable that may be a promise, or bound only on some paths.
    fn resolve(&mut self, held: &Value, outer: Scope, name: &Name, functions_only: bool) -> Flow<Value> {
        let is_plain =
            |form: &Value| !matches!(form, Value::Promise(_) | Value::Missing | Value::Unbound | Value::Dots(_));
        if held.alternatives().iter().all(is_plain) {
            return Ok(held.clone());
        }
        self.split(held, &mut |this, form| {
            if *form != Value::Unbound {
                return this.contents(form, name);
            }
            let (assumption, always) = (this.assumption("a variable is set before it is read"), this.ir().bool(true));
            if this.may_assume(assumption) {
                this.assume(assumption, always)?;
            }
            match this.search(outer, name, functions_only)? {
                Some(value) => Ok(value),
                None => this.fail_beyond_handlers(&format!("object '{name}' not found")),
            }
        })
    }

    /// The value of an argument or variable.
    pub(super) fn contents(&mut self, held: &Value, name: &str) -> Flow<Value> {
        match held {
            Value::Promise(promise) => self.force(promise),
            Value::Missing => self.fail_beyond_handlers(&format!("argument \"{name}\" is missing, with no default")),
            Value::Dots(_) => self.fail("'...' used in an incorrect context"),
            value => Ok(value.clone()),
        }
    }

    pub(super) fn assign(&mut self, frame: FrameId, name: &Name, value: Value) {
        let binding = self.binding(frame, name);
        self.bindings_mut().note_touched(binding);
        self.note_change(binding);
        self.name_after(&value, binding);
        self.bindings_mut().set(binding, value);
    }

    /// The frame whose variable `name <<- value` sets.
    pub(super) fn enclosing_frame(&mut self, frame: FrameId, name: &Name) -> Flow<FrameId> {
        let mut scope = self.frames[frame].parent;
        while let Scope::Frame(outer) = scope {
            match self.own_binding(outer, name).map(|binding| (binding, self.bindings().get(binding).clone())) {
                Some((_, held)) if !held.alternatives().contains(&Value::Unbound) => return Ok(outer),
                Some((_, Value::Union(_))) => break,
                Some((binding, _)) => self.bindings_mut().note_missed(binding),
                None => {}
            }
            scope = self.frames[outer].parent;
        }
        let (reason, hint) = shared_write(name);
        self.refuse_for_good(reason, hint)
    }

    /// Makes an enclosing variable local before a loop that updates part of it, as the first update would.
    pub(super) fn copy_from_enclosing(&mut self, frame: FrameId, name: &Name, usage: &Usage) -> Flow<()> {
        if usage.replaced.contains(name) || self.frames[frame].usage.assigned_from_inside.contains(name) {
            return Ok(());
        }
        let Scope::Host(closure) = self.frames[frame].parent else { return Ok(()) };
        if let Some(value @ Value::Vector(_)) = self.host_variable(closure, name, false)? {
            self.assign(frame, name, value);
        }
        Ok(())
    }

    /// What `...` stands for.
    pub(super) fn dots(&mut self, frame: FrameId) -> Flow<Rc<[Arg]>> {
        let mut scope = Scope::Frame(frame);
        while let Scope::Frame(frame) = scope {
            if let Some(Value::Dots(args)) =
                self.frames[frame].variables.get("...").map(|&binding| self.bindings().get(binding))
            {
                return Ok(args.clone());
            }
            scope = self.frames[frame].parent;
        }
        let outer = if let Scope::Host(closure) = scope { self.host_variable(closure, "...", false)? } else { None };
        if let Some(list) = outer {
            return Ok(self.as_arguments(&list)?.into());
        }
        self.fail("'...' used in an incorrect context")
    }

    /// Whether the variable is an argument without a value, or names one. A default is a value.
    pub(super) fn is_missing(&self, frame: FrameId, name: &str) -> bool {
        match self.passed_on(frame, name) {
            Some(Value::Dots(args)) => args.is_empty(),
            held => held == Some(&Value::Missing),
        }
    }

    /// What a variable holds, once promises that only name another variable have been followed.
    pub(super) fn passed_on(&self, frame: FrameId, name: &str) -> Option<&Value> {
        let contents = |frame, name: &str| Some(self.bindings().get(*self.frames[frame].variables.get(name)?));
        let named = |held: &&Value| match held {
            Value::Promise(promise) => contents(promise.frame, symbol(&promise.expr)?),
            _ => None,
        };
        std::iter::successors(contents(frame, name), named).take(LONGEST_CHAIN).last()
    }

    pub fn host_variable(&mut self, closure: Node, name: &str, functions_only: bool) -> Flow<Option<Value>> {
        match self.importer.find(Path::Variable { closure, name: name.into(), functions_only }) {
            Some(node) => self.import(node, name).map(Some),
            None => self.public_library(name),
        }
    }

    /// As `package::name`, or `package:::name` if it need not be `exported`.
    pub(super) fn package_value(&mut self, package: &str, name: &str, exported: bool) -> Flow<Value> {
        match self.importer.find(Path::InPackage { package: package.into(), name: name.into(), exported }) {
            Some(node) => self.import(node, name),
            None => self.fail(&format!("'{name}' is not an exported object from 'namespace:{package}'")),
        }
    }

    /// One of the library's definitions that users may name.
    fn public_library(&mut self, name: &str) -> Flow<Option<Value>> {
        let private = name.starts_with('.') && !matches!(name, "...length" | ".Machine");
        if private { Ok(super::gpumagic::raw_opencl(name)) } else { self.library(&name.into()) }
    }

    /// The library's function or constant of this name.
    fn library(&mut self, name: &Name) -> Flow<Option<Value>> {
        if self.builtins.find(name).is_some() {
            return Ok(Some(Value::Library(name.clone())));
        }
        let value = self.prelude_value(name)?;
        Ok(value.map(|value| if matches!(value, Value::Closure(_)) { Value::Library(name.clone()) } else { value }))
    }

    pub(super) fn prelude_value(&mut self, name: &str) -> Flow<Option<Value>> {
        if let Some(value) = self.prelude.get(name) {
            return Ok(Some(value.clone()));
        }
        let Some(definition) = prelude::definition(name) else { return Ok(None) };
        let wrapped = |wrapper: &str| call_to(&definition, wrapper).and_then(|call| call.args.first()?.value.as_ref());
        let (expr, flavour) = match (wrapped(".routine"), wrapped(".lazy")) {
            (Some(function), _) => (function, Flavour::Routine),
            (_, Some(function)) => (function, Flavour::Lazy),
            _ => (&definition, Flavour::Strict),
        };
        let source = Source::in_prelude(name);
        let value = if let ExprKind::Function(function) = &expr.kind {
            Value::Closure(Rc::new(Closure { flavour, ..Closure::new(function.clone(), Scope::Prelude, source) }))
        } else {
            let frame = self.open_frame(Scope::Prelude, source, Rc::default(), None);
            self.eval(expr, frame)?
        };
        if !value.holds_frame(FrameId(0)) && value.leaves().iter().all(|&leaf| self.vars().is_constant(leaf)) {
            self.prelude.insert(name.into(), value.clone());
        }
        Ok(Some(value))
    }

    /// Whether the library has this function.
    pub(super) fn has_function(&self, name: &str) -> bool {
        self.builtins.find(name).is_some() || prelude::defines(name)
    }

    /// A function, or the one that a string names for the user who wrote the call.
    pub fn match_function(&mut self, value: &Value, frame: FrameId) -> Flow<Value> {
        match value {
            Value::Vector(vector) if vector.ty == Type::Character => {
                let name = self.known_text(value)?;
                let mut callers = std::iter::successors(Some(frame), |&frame| self.frames[frame].caller);
                let written_in = callers.find(|&frame| self.host_closure(frame).is_some()).unwrap_or(frame);
                self.find_function(&name.into(), written_in)
            }
            Value::Vector(_) | Value::Null | Value::Missing => {
                self.fail("'FUN' is not a function, character or symbol")
            }
            _ => Ok(value.clone()),
        }
    }
}

/// Whether a call would try to use the value, rather than look further for a function.
fn is_callable(value: &Value) -> bool {
    value.is_function() || matches!(value, Value::Opaque(opaque) if opaque.is_function)
}

/// Why `name <<- value` cannot be compiled for a variable outside the function, and what to write instead.
pub fn shared_write(name: &str) -> (String, &'static str) {
    (
        format!(
            "`<<-` changes `{name}` outside the function, but the elements run at the same time and share nothing."
        ),
        "Return the value from each element and combine the results afterwards, with sum() or cumsum() for instance.",
    )
}
