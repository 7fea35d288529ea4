//! Values that hold R code, and where that code was written.

use std::cell::Cell;
use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;

use gpuapply_syntax::{Expr, Function, Name, Span};

use crate::inputs::Node;
use crate::refusal::Location;

/// One call that is being inlined. Later calls have higher numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FrameId(pub usize);

/// Holds one variable, or the value of one promise. Later bindings have higher numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BindingId(pub usize);

/// Where a function's free names are looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Frame(FrameId),
    /// The environment of one of the host's closures.
    Host(Node),
    Prelude,
}

/// Who wrote some code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    User,
    Package(String),
    Prelude,
}

/// A top-level function.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub origin: Origin,
    /// Empty in the prelude, whose text users never see.
    pub text: Arc<str>,
}

impl Source {
    pub fn in_prelude(name: &str) -> Rc<Source> {
        Rc::new(Source { name: name.into(), origin: Origin::Prelude, text: "".into() })
    }

    pub fn is_prelude(&self) -> bool {
        self.origin == Origin::Prelude
    }
}

/// A span, with the function whose text it is in.
#[derive(Clone, Debug)]
pub struct Place {
    pub source: Rc<Source>,
    pub span: Span,
}

impl Place {
    pub fn location(&self) -> Location {
        let span = self.span.start as usize..self.span.end as usize;
        Location { function: self.source.name.clone(), source: self.source.text.clone(), span }
    }
}

/// An expression that is kept as it was written.
#[derive(Clone, Debug)]
pub struct Quoted {
    pub expr: Expr,
    pub scope: Scope,
    pub source: Rc<Source>,
    /// The host's object and its classes, for a formula that is more than a plain one, such as a `terms` object.
    pub object: Option<(Node, Vec<String>)>,
}

impl PartialEq for Quoted {
    fn eq(&self, other: &Quoted) -> bool {
        self.scope == other.scope && self.expr == other.expr && self.object == other.object
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavour {
    Lazy,
    /// Arguments are evaluated at the call, and the body never sees a union among them.
    Strict,
    Routine,
}

#[derive(Clone, Debug)]
pub struct Closure {
    pub function: Rc<Function>,
    pub scope: Scope,
    pub source: Rc<Source>,
    pub flavour: Flavour,
    pub classes: Vec<String>,
}

impl Closure {
    pub fn new(function: Rc<Function>, scope: Scope, source: Rc<Source>) -> Closure {
        Closure { function, scope, source, flavour: Flavour::Lazy, classes: Vec::new() }
    }
}

impl PartialEq for Closure {
    fn eq(&self, other: &Closure) -> bool {
        Rc::ptr_eq(&self.function, &other.function) && self.scope == other.scope && self.classes == other.classes
    }
}

/// An argument that is evaluated when first used.
#[derive(Debug)]
pub struct Promise {
    pub expr: Expr,
    pub frame: FrameId,
    pub binding: BindingId,
    pub is_default: bool,
    /// Whether evaluating it again, or earlier, would give the same value and change nothing.
    pub repeatable: Cell<bool>,
    /// Whether a loop has relied on that.
    pub is_used_in_loop: Cell<bool>,
}

impl PartialEq for Promise {
    fn eq(&self, other: &Promise) -> bool {
        self.binding == other.binding
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Language {
    /// An expression, and the call in whose code it stands.
    Written(Expr, FrameId),
    /// An argument whose text is not known. The variable of this name in the call has its value.
    Unwritten(Name, FrameId),
    /// A call with its arguments matched, as `match.call()` gives it.
    Call(FrameId),
}

impl Language {
    /// As `class()`.
    pub fn class(&self) -> &'static str {
        let Language::Written(expr, _) = self else { return "call" };
        let callee = expr.as_call().and_then(|call| call.callee.as_symbol());
        let own = ["if", "while", "for", "=", "<-", "(", "{"].into_iter().find(|&name| callee == Some(name));
        own.unwrap_or(if expr.as_symbol().is_some() { "name" } else { "call" })
    }

    pub fn frame(&self) -> FrameId {
        let (Language::Written(_, frame) | Language::Unwritten(_, frame) | Language::Call(frame)) = self;
        *frame
    }
}
