//! Builds the tree for the grammar, and keeps it shallow enough to walk and drop by recursion.

use std::collections::HashSet;
use std::rc::Rc;

use crate::error::{Result, SyntaxError};
use crate::{Arg, Call, Expr, ExprKind, Function, Name, Param, Span, number, string};

/// The deepest that calls and functions may nest. Each operator in a chain such as `a + b + c` is one level.
pub const MAX_DEPTH: usize = 1000;

pub(crate) fn too_deep(span: Span) -> SyntaxError {
    SyntaxError::new(format!("the expression is nested more than {MAX_DEPTH} levels deep"), span)
}

/// What the parser needs to know about a subtree without walking it.
#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub depth: u16,
    /// How many `_` still wait for a pipe.
    pub placeholders: u8,
    /// Whether the outermost operator is `=`, which may not be an argument or a condition.
    pub is_equals: bool,
}

impl Summary {
    fn include(&mut self, child: Summary) {
        self.depth = self.depth.max(child.depth + 1);
        self.placeholders = self.placeholders.saturating_add(child.placeholders);
    }
}

pub struct Node {
    pub expr: Expr,
    pub summary: Summary,
}

impl Node {
    pub fn new(kind: ExprKind, span: Span, summary: Summary) -> Result<Self> {
        if usize::from(summary.depth) > MAX_DEPTH {
            return Err(too_deep(span));
        }
        Ok(Self { expr: Expr { kind, span }, summary })
    }

    pub fn leaf(kind: ExprKind, span: Span) -> Self {
        Self { expr: Expr { kind, span }, summary: Summary::default() }
    }

    pub fn symbol(name: impl Into<Name>, span: Span) -> Self {
        Self::leaf(ExprKind::Symbol(name.into()), span)
    }

    pub fn constant(text: &str, span: Span) -> Result<Self> {
        let kind = number::constant(span.text(text)).ok_or_else(|| SyntaxError::new("malformed number", span))?;
        Ok(Self::leaf(kind, span))
    }

    pub fn string(text: &str, span: Span) -> Result<Self> {
        let contents = string::unquote(span.text(text)).map_err(|message| SyntaxError::new(message, span))?;
        Ok(Self::leaf(ExprKind::String(Some(contents)), span))
    }

    /// A call to `name`, which is written at `name_span`, with unnamed operands.
    pub fn operation(
        name: &str,
        name_span: Span,
        operands: impl IntoIterator<Item = Node>,
        span: Span,
    ) -> Result<Self> {
        let operands = operands.into_iter();
        let mut args = Arguments { list: Vec::with_capacity(operands.size_hint().0), ..Arguments::default() };
        operands.for_each(|operand| args.push(None, Some(operand)));
        args.apply(Self::symbol(name, name_span), span)
    }

    pub fn call(mut callee: Node, mut args: Arguments, end: u32) -> Result<Self> {
        if let ExprKind::String(Some(name)) = callee.expr.kind {
            callee.expr.kind = ExprKind::Symbol(non_empty(name, callee.expr.span)?);
        }
        if let [Arg { name: None, value: None }] = args.list[..] {
            args.list.clear();
        }
        let span = Span::new(callee.expr.span.start, end);
        args.apply(callee, span)
    }

    pub fn index(text: &str, object: Node, bracket: Span, mut args: Arguments, end: u32) -> Result<Self> {
        let span = Span::new(object.expr.span.start, end);
        args.summary.include(object.summary);
        args.list.insert(0, Arg { name: None, value: Some(object.expr) });
        args.apply(Self::symbol(bracket.text(text), bracket), span)
    }

    /// A binary operation that is written as it is named.
    pub fn binary(text: &str, left: Node, operator: Span, right: Node) -> Result<Self> {
        let span = left.expr.span.through(right.expr.span);
        Self::operation(operator.text(text), operator, [left, right], span)
    }

    pub fn without_equals(self) -> Result<Self> {
        match self.expr.as_call() {
            Some(call) if self.summary.is_equals => Err(SyntaxError::new("unexpected '='", call.callee.span)),
            _ => Ok(self),
        }
    }
}

/// The name that a symbol, a string or `NULL` spells.
pub(crate) fn name(text: &str, span: Span) -> Result<Name> {
    let token = span.text(text);
    if !token.ends_with(['`', '"', '\'']) {
        return Ok(token.into());
    }
    non_empty(string::unquote(token).map_err(|message| SyntaxError::new(message, span))?, span)
}

fn non_empty(name: Name, span: Span) -> Result<Name> {
    if name.is_empty() {
        return Err(SyntaxError::new("attempt to use zero-length variable name", span));
    }
    Ok(name)
}

#[derive(Default)]
pub struct Arguments {
    list: Vec<Arg>,
    summary: Summary,
}

impl Arguments {
    pub fn push(&mut self, name: Option<Name>, value: Option<Node>) {
        let value = value.map(|node| {
            self.summary.include(node.summary);
            node.expr
        });
        self.list.push(Arg { name, value });
    }

    fn apply(mut self, callee: Node, span: Span) -> Result<Node> {
        self.summary.include(callee.summary);
        Node::new(ExprKind::Call(Rc::new(Call { callee: callee.expr, args: self.list })), span, self.summary)
    }
}

#[derive(Default)]
pub struct Parameters {
    list: Vec<Param>,
    summary: Summary,
}

impl Parameters {
    pub fn new(text: &str, written: Vec<(Span, Option<Node>)>) -> Result<Self> {
        let mut params = Self::default();
        let mut seen = HashSet::with_capacity(written.len());
        for (span, default) in written {
            let name = name(text, span)?;
            if !seen.insert(name.clone()) {
                return Err(SyntaxError::new(format!("repeated formal argument '{name}'"), span));
            }
            let default = default.map(|node| {
                params.summary.include(node.summary);
                node.expr
            });
            params.list.push(Param { name, default });
        }
        Ok(params)
    }

    pub fn with_body(mut self, body: Node, span: Span) -> Result<Node> {
        self.summary.include(body.summary);
        Node::new(ExprKind::Function(Rc::new(Function { params: self.list, body: body.expr })), span, self.summary)
    }
}
