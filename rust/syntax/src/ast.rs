//! The syntax tree. As in R itself, operators, braces and control flow are all calls: `a + b` calls `+`,
//! `x -> y` calls `<-` with its operands swapped, and `x |> f()` is `f(x)`.

use std::rc::Rc;

/// A symbol or the contents of a string.
pub type Name = Rc<str>;

/// A range of bytes in the source text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub(crate) fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    /// From the start of this span to the end of `last`.
    pub(crate) fn through(self, last: Self) -> Self {
        Self::new(self.start, last.end)
    }

    /// The text that this span covers; empty if the span does not fit `source`.
    pub fn text(self, source: &str) -> &str {
        source.get(self.start as usize..self.end as usize).unwrap_or_default()
    }
}

/// An expression; cheap to clone.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

impl Expr {
    pub fn as_symbol(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Symbol(name) => Some(name),
            _ => None,
        }
    }

    pub fn as_call(&self) -> Option<&Call> {
        match &self.kind {
            ExprKind::Call(call) => Some(call),
            _ => None,
        }
    }
}

/// `None` in a literal is that type's `NA`.
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Null,
    Logical(Option<bool>),
    Integer(Option<i32>),
    Double(Option<f64>),
    Imaginary(Option<f64>),
    String(Option<Name>),
    Symbol(Name),
    Call(Rc<Call>),
    Function(Rc<Function>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub callee: Expr,
    pub args: Vec<Arg>,
}

/// An argument in a call. It has no value where it is left empty, as in `x[, 1]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Arg {
    pub name: Option<Name>,
    pub value: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub params: Vec<Param>,
    pub body: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub name: Name,
    pub default: Option<Expr>,
}
