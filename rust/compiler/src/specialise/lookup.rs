//! Finds and sets variables: in the frames being inlined, then in the host, then in the library.

use std::rc::Rc;

use gpuapply_syntax::{ExprKind, Name};

use super::builtins::find_builtin;
use super::frames::{Cell, FrameId, Scope, Source};
use super::usage::{Usage, call_to, symbol};
use super::value::{Arg, Closure, Flavour, Value};
use super::{Flow, Specialiser};
use crate::inputs::{Node, Path};
use crate::prelude;

impl Specialiser<'_, '_> {
    pub fn read(&mut self, name: &Name, frame: FrameId) -> Flow<Value> {
        if let Some(position) = name.strip_prefix("..").and_then(|digits| digits.parse::<usize>().ok()) {
            let Some(arg) = self.dots(frame)?.get(position.wrapping_sub(1)).cloned() else {
                return self.fail(&format!("the ... list contains fewer than {position} elements"));
            };
            return self.contents(&arg.value, name);
        }
        self.read_from(Scope::Frame(frame), name)
    }

    pub fn read_from(&mut self, scope: Scope, name: &Name) -> Flow<Value> {
        match self.search(scope, name, false)? {
            Some(value) => Ok(value),
            None => self.fail(&format!("object '{name}' not found")),
        }
    }

    pub fn find_function(&mut self, name: &Name, frame: FrameId) -> Flow<Value> {
        match self.search(Scope::Frame(frame), name, true)? {
            Some(function) => Ok(function),
            None if self.frames[frame].source.text.is_none() => Ok(self.unsupported_function(name)),
            None => self.fail(&format!("could not find function \"{name}\"")),
        }
    }

    fn search(&mut self, mut scope: Scope, name: &Name, functions_only: bool) -> Flow<Option<Value>> {
        loop {
            let frame = match scope {
                Scope::Frame(frame) => frame,
                Scope::Host(closure) => return self.host_variable(closure, name, functions_only),
                Scope::Prelude => return self.library(name),
            };
            scope = self.frames[frame].parent;
            let Some(cell) = self.own_cell(frame, name) else { continue };
            if self.frames[frame].usage.assigned_from_inside.contains(name) {
                self.oldest_touched = self.oldest_touched.min(cell);
            }
            self.note_read(cell);
            let held = self.frames.get(cell).clone();
            if held.alternatives().contains(&Value::Unbound) {
                self.missed.push(cell);
            }
            let may_be_function =
                |form: &Value| form.is_function() || matches!(form, Value::Promise(_) | Value::Opaque(_));
            if held == Value::Unbound || (functions_only && !held.alternatives().iter().any(may_be_function)) {
                continue;
            }
            let value = self.resolve(&held, scope, name, functions_only)?;
            if !functions_only || value.alternatives().iter().any(is_callable) {
                return Ok(Some(value));
            }
        }
    }

    fn own_cell(&mut self, frame: FrameId, name: &Name) -> Option<Cell> {
        let known = self.frames[frame].variables.get(name).copied();
        known.or_else(|| self.frames[frame].usage.assigned.contains(name).then(|| self.frames.cell(frame, name)))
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
            let (assumption, always) = (this.assumption("a variable is set before it is read"), this.ir.bool(true));
            if this.may_assume(assumption) {
                this.assume(assumption, always)?;
            }
            match this.search(outer, name, functions_only)? {
                Some(value) => Ok(value),
                None => this.fail(&format!("object '{name}' not found")),
            }
        })
    }

    /// The value of an argument or variable.
    pub fn contents(&mut self, held: &Value, name: &str) -> Flow<Value> {
        match held {
            Value::Promise(promise) => self.force(promise),
            Value::Missing => self.fail(&format!("argument \"{name}\" is missing, with no default")),
            Value::Dots(_) => self.fail("'...' used in an incorrect context"),
            value => Ok(value.clone()),
        }
    }

    pub fn assign(&mut self, frame: FrameId, name: &Name, value: Value) {
        let cell = self.frames.cell(frame, name);
        self.oldest_touched = self.oldest_touched.min(cell);
        self.note_change(cell);
        self.frames.set(cell, value);
    }

    /// The frame whose variable `name <<- value` sets.
    pub fn enclosing_frame(&mut self, frame: FrameId, name: &Name) -> Flow<FrameId> {
        let mut scope = self.frames[frame].parent;
        while let Scope::Frame(outer) = scope {
            match self.own_cell(outer, name).map(|cell| (cell, self.frames.get(cell).clone())) {
                Some((_, held)) if !held.alternatives().contains(&Value::Unbound) => return Ok(outer),
                Some((_, Value::Union(_))) => break,
                Some((cell, _)) => self.missed.push(cell),
                None => {}
            }
            scope = self.frames[outer].parent;
        }
        Err(super::Stop::Refused(Box::new(self.shared_write(name))))
    }

    /// Makes an enclosing variable local before a loop that updates part of it, as the first update would.
    pub fn copy_from_enclosing(&mut self, frame: FrameId, name: &Name, usage: &Usage) -> Flow<()> {
        if usage.replaced.contains(name) || self.frames[frame].usage.assigned_from_inside.contains(name) {
            return Ok(());
        }
        if let Scope::Host(closure) = self.frames[frame].parent
            && let Some(value @ Value::Vector(_)) = self.host_variable(closure, name, false)?
        {
            self.assign(frame, name, value);
        }
        Ok(())
    }

    /// What `...` stands for.
    pub fn dots(&mut self, frame: FrameId) -> Flow<Rc<[Arg]>> {
        let mut scope = Scope::Frame(frame);
        while let Scope::Frame(frame) = scope {
            if let Some(Value::Dots(args)) = self.frames[frame].variables.get("...").map(|&cell| self.frames.get(cell))
            {
                return Ok(args.clone());
            }
            scope = self.frames[frame].parent;
        }
        if let Scope::Host(closure) = scope
            && let Some(list) = self.host_variable(closure, "...", false)?
        {
            return Ok(self.as_arguments(&list)?.into());
        }
        self.fail("'...' used in an incorrect context")
    }

    /// As `missing(name)`; a default counts as missing only if `or_default`.
    pub fn is_missing(&self, frame: FrameId, name: &str, or_default: bool) -> bool {
        match self.frames[frame].variables.get(name).map(|&cell| self.frames.get(cell)) {
            Some(Value::Missing) => true,
            Some(Value::Dots(args)) => args.is_empty(),
            Some(Value::Promise(promise)) if promise.is_default => or_default,
            Some(Value::Promise(promise)) => {
                symbol(&promise.expr).is_some_and(|outer| self.is_missing(promise.frame, outer, or_default))
            }
            _ => false,
        }
    }

    pub fn host_variable(&mut self, closure: Node, name: &str, functions_only: bool) -> Flow<Option<Value>> {
        match self.inquiry.find(Path::Variable { closure, name: name.into(), functions_only }) {
            Some(node) => self.import(node, name).map(Some),
            None => self.public_library(name),
        }
    }

    /// One of the library's definitions that users may name.
    pub fn public_library(&mut self, name: &str) -> Flow<Option<Value>> {
        let private = name.starts_with('.') && !matches!(name, "...length" | ".Machine");
        if private { Ok(super::gpumagic::raw_opencl(name)) } else { self.library(name) }
    }

    pub fn library(&mut self, name: &str) -> Flow<Option<Value>> {
        if let Some(builtin) = find_builtin(name) {
            return Ok(Some(Value::Builtin(builtin)));
        }
        if let Some(value) = self.library.get(name) {
            return Ok(Some(value.clone()));
        }
        let Some(definition) = prelude::definition(name) else { return Ok(None) };
        let wrapped = |wrapper: &str| call_to(&definition, wrapper).and_then(|call| call.args.first()?.value.as_ref());
        let (expr, flavour) = match (wrapped(".routine"), wrapped(".lazy")) {
            (Some(function), _) => (function, Flavour::Routine),
            (_, Some(function)) => (function, Flavour::Lazy),
            _ => (&definition, Flavour::Strict),
        };
        let source = Rc::new(Source { name: name.into(), text: None });
        let value = if let ExprKind::Function(function) = &expr.kind {
            Value::Closure(Rc::new(Closure { function: function.clone(), scope: Scope::Prelude, source, flavour }))
        } else {
            let frame = self.frames.open(Scope::Prelude, source, Rc::default(), None);
            self.eval(expr, frame)?
        };
        if !value.holds_frame(FrameId(0)) && value.leaves().iter().all(|&leaf| self.ir.vars.is_constant(leaf)) {
            self.library.insert(name.into(), value.clone());
        }
        Ok(Some(value))
    }

    /// Calls the library's function `name`.
    pub fn call_library(&mut self, name: &str, args: Vec<Value>) -> Flow<Value> {
        let function = self.library(name)?.unwrap_or_else(|| self.unsupported_function(name));
        let frame = self.library_frame();
        self.call(&function, args.into_iter().map(Arg::of).collect(), frame)
    }

    /// A frame from which the compiler itself makes calls.
    pub fn library_frame(&mut self) -> FrameId {
        self.frames.open(Scope::Prelude, Rc::new(Source { name: String::new(), text: None }), Rc::default(), None)
    }
}

/// Whether a call would try to use the value, rather than look further for a function.
fn is_callable(value: &Value) -> bool {
    value.is_function() || matches!(value, Value::Opaque(opaque) if opaque.is_function)
}
