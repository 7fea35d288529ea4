//! The host's closures, which arrive as text.

use std::rc::Rc;

use gpuapply_syntax::{Expr, ExprKind, parse};

use super::Importer;
use crate::host::{Home, Kind};
use crate::inputs::{Answer, Node, Path, Question};
use crate::specialise::codegen::Codegen;
use crate::specialise::flow::{Flow, Stop};
use crate::specialise::value::{Closure, Origin, Scope, Source, Value};

const LONGEST_SOURCE: usize = 1 << 20;

/// What R itself has under one of the library's names.
pub enum Original {
    Source(Rc<Closure>),
    Primitive,
    /// There is no R, or it has no such function.
    Absent,
}

/// A function's name without its package.
pub fn bare_name(name: &str) -> &str {
    name.split_once("::").filter(|(package, _)| !package.is_empty()).map_or(name, |(_, bare)| bare)
}

impl Importer<'_, '_> {
    /// R's own functions go by their names. Those with a leading dot get a package too, since the prelude's private
    /// names look like that.
    pub(super) fn import_own_function(&mut self, node: Node, name: &str) -> Value {
        if !name.starts_with('.') {
            return self.by_name(node, name);
        }
        let package = self.home(node).map_or("base".into(), |home| home.package);
        self.by_name(node, &format!("{package}::{name}"))
    }

    /// A function that a package has under a name goes by `package::name`, and its text is read only if need be.
    pub(super) fn import_function(&mut self, code: &mut Codegen, node: Node, name: &str) -> Flow<Value> {
        match self.package_home(node) {
            Some(Home { package, name: Some(name), .. }) => Ok(self.by_name(node, &format!("{package}::{name}"))),
            _ => self.import_closure(code, node, name).map(Value::Closure),
        }
    }

    fn by_name(&mut self, node: Node, name: &str) -> Value {
        self.named.entry(name.into()).or_insert(node);
        Value::Library(name.into())
    }

    pub fn home(&mut self, function: Node) -> Option<Home> {
        if let Answer::Home(home) = self.inquiry.ask(Question::Home(function)) { home } else { None }
    }

    /// The package of a function that the user did not write. One that `FUN` is in counts as the user's own.
    fn package_home(&mut self, function: Node) -> Option<Home> {
        let home = self.home(function)?;
        let users = self.inquiry.find(Path::Function).and_then(|main| self.home(main));
        (home.comes_with_r || users.is_none_or(|users| users.package != home.package)).then_some(home)
    }

    /// The host's function behind one of the library's names.
    pub fn function_named(&mut self, name: &str) -> Option<Node> {
        self.named.get(name).copied().or_else(|| self.inquiry.find(Path::OwnFunction(name.into())))
    }

    pub fn original(&mut self, code: &mut Codegen, name: &str) -> Flow<Original> {
        let Some(node) = self.function_named(name) else { return Ok(Original::Absent) };
        match self.home(node) {
            Some(Home { package, .. }) => {
                self.import_closure(code, node, &format!("{package}::{}", bare_name(name))).map(Original::Source)
            }
            None if self.inquiry.find(Path::OwnFunction(bare_name(name).into())).is_some() => Ok(Original::Primitive),
            None => Ok(Original::Absent),
        }
    }

    /// Whether the host knows its function of this name to be pure.
    pub fn is_pure(&mut self, name: &str) -> bool {
        self.function_named(name).is_some_and(|node| self.inquiry.flag(Question::IsPure(node)))
    }

    /// The closures met so far, in order.
    pub fn closure(&self, number: usize) -> Option<&Rc<Closure>> {
        self.functions.get_index(number).map(|(_, closure)| closure)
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
        let origin = match self.home(node) {
            Some(home) if self.is_own(node) => Origin::Package(home.package),
            _ => self.package_home(node).map_or(Origin::User, |home| Origin::Package(home.package)),
        };
        let source = Rc::new(Source { name: name.into(), origin, text });
        let classes = self.host_classes(node).into_iter().flatten().collect();
        let closure = Rc::new(Closure { classes, ..Closure::new(function, Scope::Host(node), source) });
        self.functions.insert(node, closure.clone());
        Ok(closure)
    }

    pub fn is_function(&mut self, node: Node) -> bool {
        matches!(self.inquiry.kind(node), Kind::Closure | Kind::Builtin(_))
    }
}
