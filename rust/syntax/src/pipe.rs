//! Rewrites `x |> f()` as `f(x)`, as R's parser does.

use std::rc::Rc;

use crate::error::{Result, SyntaxError};
use crate::operators::Precedence;
use crate::tree::{Node, Summary};
use crate::{Arg, Call, Expr, ExprKind, Span};

pub(crate) fn placeholder(span: Span) -> Node {
    Node { summary: Summary { placeholders: 1, ..Summary::default() }, ..Node::symbol("_", span) }
}

/// The same name in backticks is an ordinary symbol, and has a wider span.
fn is_placeholder(expr: &Expr) -> bool {
    expr.as_symbol() == Some("_") && expr.span.end - expr.span.start == 1
}

pub(crate) fn without_placeholder(node: Node) -> Result<Expr> {
    if node.summary.placeholders > 0 {
        return Err(SyntaxError::new("invalid use of pipe placeholder", node.expr.span));
    }
    Ok(node.expr)
}

pub(crate) fn apply(input: Node, stage: Node, span: Span) -> Result<Node> {
    let error = |message: &str| SyntaxError::new(message, stage.expr.span);
    let ExprKind::Call(call) = stage.expr.kind else {
        return Err(error("The pipe operator requires a function call as RHS"));
    };
    let mut call = Rc::unwrap_or_clone(call);
    let mut levels = 1;
    match stage.summary.placeholders {
        0 => {
            if let Some(name) = call.callee.as_symbol().filter(|name| is_syntax(name)) {
                return Err(error(&format!("function '{name}' not supported in RHS call of a pipe")));
            }
            call.args.insert(0, Arg { name: None, value: Some(input.expr) });
        }
        1 => {
            let named = call.args.iter().position(|arg| arg.name.is_some() && holds_placeholder(arg));
            let slot = match named {
                Some(index) => Some(&mut call.args[index]),
                None => head_of_extraction(&mut call, &mut levels),
            };
            slot.ok_or_else(|| error("pipe placeholder can only be used as a named argument"))?.value =
                Some(input.expr);
        }
        _ => return Err(error("pipe placeholder may only appear once")),
    }
    let depth = stage.summary.depth.max(input.summary.depth + levels);
    let summary = Summary { depth, placeholders: input.summary.placeholders, is_equals: false };
    Node::new(ExprKind::Call(Rc::new(call)), span, summary)
}

fn holds_placeholder(arg: &Arg) -> bool {
    arg.value.as_ref().is_some_and(is_placeholder)
}

/// Finds the `_` in a chain such as `_$a[1]`, and adds the calls passed on the way to `levels`.
fn head_of_extraction<'a>(mut call: &'a mut Call, levels: &mut u16) -> Option<&'a mut Arg> {
    while matches!(call.callee.as_symbol(), Some("$" | "@" | "[" | "[[")) {
        let object = call.args.first_mut()?;
        if holds_placeholder(object) {
            return Some(object);
        }
        let ExprKind::Call(inner) = &mut object.value.as_mut()?.kind else { break };
        call = Rc::make_mut(inner);
        *levels += 1;
    }
    None
}

fn is_syntax(name: &str) -> bool {
    match name {
        "(" | "{" | "[" | "[[" | "$" | "@" | "!" | "::" | ":::" | "%%" | "%/%" | "%*%" => true,
        "if" | "for" | "while" | "repeat" | "break" | "next" | "return" | "function" => true,
        ":=" => false,
        _ => !name.starts_with('%') && Precedence::of_binary(name).is_some(),
    }
}
