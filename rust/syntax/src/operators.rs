//! Operator precedence, by the shunting-yard method.
//!
//! R lets a loosely binding prefix follow any operator, as in `a * if (b) c else d + e`, which a grammar with one
//! rule for each level cannot express without conflicts. So `if (b)`, `function(x)` and the loop headers are all
//! treated as prefix operators here, and `else` as an infix operator that turns one prefix into another.

use crate::error::{Result, SyntaxError};
use crate::tree::{Node, Parameters, too_deep};
use crate::{MAX_DEPTH, Span, pipe};

/// From loosest to tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Help,
    /// The body of a function, a loop or a branch.
    Body,
    Equals,
    LeftAssign,
    RightAssign,
    Formula,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Special,
    Range,
    Sign,
    Power,
}

impl Precedence {
    pub fn of_binary(operator: &str) -> Option<Self> {
        Some(match operator {
            "?" => Self::Help,
            "=" => Self::Equals,
            "<-" | "<<-" | ":=" => Self::LeftAssign,
            "->" | "->>" => Self::RightAssign,
            "~" => Self::Formula,
            "|" | "||" => Self::Or,
            "&" | "&&" => Self::And,
            "<" | ">" | "<=" | ">=" | "==" | "!=" => Self::Comparison,
            "+" | "-" => Self::Sum,
            "*" | "/" => Self::Product,
            "|>" => Self::Special,
            ":" => Self::Range,
            "^" | "**" => Self::Power,
            _ if operator.len() > 1 && operator.starts_with('%') && operator.ends_with('%') => Self::Special,
            _ => return None,
        })
    }

    pub fn of_unary(operator: &str) -> Option<Self> {
        Some(match operator {
            "?" => Self::Help,
            "~" => Self::Formula,
            "!" => Self::Not,
            "+" | "-" => Self::Sign,
            _ => return None,
        })
    }

    pub fn groups_to_the_right(self) -> bool {
        matches!(self, Self::Equals | Self::LeftAssign | Self::Power)
    }
}

/// An operation that lacks only its last operand.
pub struct Pending {
    operator: Span,
    precedence: Precedence,
    form: Form,
}

enum Form {
    Binary(Node),
    /// A unary operator or a keyword, with the operands that it already has.
    Prefix(Vec<Node>),
    Function(Parameters),
}

impl Pending {
    /// A unary operator, or a keyword with the contents of its header.
    pub fn prefix(text: &str, operator: Span, operands: Vec<Node>) -> Self {
        let precedence = Precedence::of_unary(operator.text(text)).unwrap_or(Precedence::Body);
        Self { operator, precedence, form: Form::Prefix(operands) }
    }

    pub fn function(keyword: Span, params: Parameters) -> Self {
        Self { operator: keyword, precedence: Precedence::Body, form: Form::Function(params) }
    }

    fn complete(self, text: &str, last: Node) -> Result<Node> {
        let name = self.operator.text(text);
        match self.form {
            Form::Function(params) => {
                let span = self.operator.through(last.expr.span);
                params.with_body(last, span)
            }
            Form::Prefix(operands) => {
                let span = self.operator.through(last.expr.span);
                Node::operation(name, self.operator, operands.into_iter().chain([last]), span)
            }
            Form::Binary(first) => {
                let span = first.expr.span.through(last.expr.span);
                let (name, operands) = match name {
                    "|>" => return pipe::apply(first, last, span),
                    "->" => ("<-", [last, first]),
                    "->>" => ("<<-", [last, first]),
                    "**" => ("^", [first, last]),
                    _ => (name, [first, last]),
                };
                let mut node = Node::operation(name, self.operator, operands, span)?;
                node.summary.is_equals = name == "=";
                Ok(node)
            }
        }
    }
}

/// The unfinished operations of one expression, outermost first.
#[derive(Default)]
pub struct OperatorStack(Vec<Pending>);

impl OperatorStack {
    pub fn push(mut self, pending: Pending) -> Result<Self> {
        if self.0.len() == MAX_DEPTH {
            return Err(too_deep(pending.operator));
        }
        self.0.push(pending);
        Ok(self)
    }

    /// Takes an operand and the infix operator after it.
    pub fn infix(mut self, text: &str, mut operand: Node, operator: Span) -> Result<Self> {
        let name = operator.text(text);
        let unexpected = || SyntaxError::new(format!("unexpected '{name}'"), operator);
        if name == "else" {
            return self.attach_else(text, operand)?.ok_or_else(unexpected);
        }
        let precedence = Precedence::of_binary(name).ok_or_else(unexpected)?;
        let binds_first = |top: &Pending| {
            top.precedence > precedence || (top.precedence == precedence && !precedence.groups_to_the_right())
        };
        while let Some(top) = self.pop_if(binds_first) {
            if precedence == Precedence::Comparison && top.precedence == precedence {
                return Err(unexpected());
            }
            operand = top.complete(text, operand)?;
        }
        self.push(Pending { operator, precedence, form: Form::Binary(operand) })
    }

    fn pop_if(&mut self, test: impl FnOnce(&Pending) -> bool) -> Option<Pending> {
        if self.0.last().is_some_and(test) { self.0.pop() } else { None }
    }

    /// Ends the first branch of the nearest `if` that has no `else` yet, if there is one.
    fn attach_else(mut self, text: &str, mut operand: Node) -> Result<Option<Self>> {
        while let Some(mut top) = self.0.pop() {
            match &mut top.form {
                Form::Prefix(operands) if operands.len() == 1 && top.operator.text(text) == "if" => {
                    operands.push(operand);
                    return self.push(top).map(Some);
                }
                _ => operand = top.complete(text, operand)?,
            }
        }
        Ok(None)
    }

    pub fn finish(self, text: &str, operand: Node) -> Result<Node> {
        self.0.into_iter().rev().try_fold(operand, |operand, pending| pending.complete(text, operand))
    }
}
