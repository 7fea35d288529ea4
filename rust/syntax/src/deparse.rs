//! Turns a tree back into text.

use logos::Logos;

use crate::operators::Precedence;
use crate::string::CONTROL_ESCAPES;
use crate::token::Token;
use crate::{Arg, Call, Expr, ExprKind, Function, format_double};

/// The text that R's `deparse()` gives, but always on one line: a block is written `{ a; b }`.
///
/// Doubles have 15 significant digits. A call that does not fit its operator, such as `` `!`(a, b) ``, is written
/// as an ordinary call.
pub fn deparse(expr: &Expr) -> String {
    deparse_with_scipen(expr, 0)
}

/// As [`deparse`], under `options(scipen)`.
pub fn deparse_with_scipen(expr: &Expr, scipen: i32) -> String {
    if let Some(name) = expr.as_symbol() {
        return name.into();
    }
    let mut writer = Writer { scipen, ..Writer::default() };
    writer.free(expr, Next::Nothing);
    writer.text
}

/// As [`deparse`], but R reads it back as the same code: doubles keep every bit, and any name is quoted if need be.
pub fn deparse_exactly(expr: &Expr) -> String {
    let mut writer = Writer { is_exact: true, ..Writer::default() };
    writer.free(expr, Next::Nothing);
    writer.text
}

/// As R labels the variables of a model: any name is quoted if need be, and constants do not show their types.
pub fn deparse_simply(expr: &Expr, scipen: i32) -> String {
    let mut writer = Writer { hides_types: true, scipen, ..Writer::default() };
    writer.free(expr, Next::Nothing);
    writer.text
}

/// R's own parser may miss the nearest double of a long decimal, but not of a hexadecimal number.
fn exact_double(value: f64) -> String {
    if !value.is_finite() || (value.abs() < 1e5 && value.fract() == 0.0 && value.to_bits() != (-0f64).to_bits()) {
        return format_double(value, 15, 0);
    }
    let (sign, bits) = (if value.is_sign_negative() { "-" } else { "" }, value.abs().to_bits());
    let (exponent, fraction) = ((bits >> 52) as i32, bits & ((1 << 52) - 1));
    format!("{sign}0x{}.{fraction:013x}p{}", u8::from(exponent > 0), exponent.max(1) - 1023)
}

/// What will be written straight after an expression, and so might be read as part of it.
#[derive(Clone, Copy, PartialEq)]
enum Next {
    Nothing,
    Else,
    Binary(Precedence),
    Postfix,
}

/// How a call is written.
enum Notation<'a> {
    Binary(Precedence, &'a Expr, &'a Expr),
    Unary(Precedence, &'a Expr),
    /// `$`, `@`, `::` and `:::`.
    Member(&'a Expr, &'a Expr),
    Index(&'a Expr),
    Group(&'a Expr),
    Block,
    If(&'a Expr, &'a Expr, Option<&'a Expr>),
    For(&'a Expr, &'a Expr, &'a Expr),
    While(&'a Expr, &'a Expr),
    Repeat(&'a Expr),
    Jump,
    Plain,
}

fn operand(arg: &Arg) -> Option<&Expr> {
    arg.value.as_ref().filter(|_| arg.name.is_none())
}

fn is_word(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Symbol(_) | ExprKind::String(Some(_)))
}

impl<'a> Notation<'a> {
    fn of(name: &str, call: &'a Call) -> Self {
        if matches!(name, "[" | "[[") && call.args.len() > 1 {
            return operand(&call.args[0]).map_or(Self::Plain, Self::Index);
        }
        let Some(operands) = call.args.iter().map(operand).collect::<Option<Vec<_>>>() else { return Self::Plain };
        match (name, &operands[..]) {
            ("{", _) => Self::Block,
            ("(", &[inner]) => Self::Group(inner),
            ("$" | "@", &[object, member]) if is_word(member) => Self::Member(object, member),
            ("::" | ":::", &[package, member]) if is_word(package) && is_word(member) => Self::Member(package, member),
            ("if", &[condition, yes]) => Self::If(condition, yes, None),
            ("if", &[condition, yes, no]) => Self::If(condition, yes, Some(no)),
            ("for", &[variable, over, body]) if variable.as_symbol().is_some() => Self::For(variable, over, body),
            ("while", &[condition, body]) => Self::While(condition, body),
            ("repeat", &[body]) => Self::Repeat(body),
            ("break" | "next", []) => Self::Jump,
            // R writes the first two as ordinary calls, and the rest would be read back under other names.
            ("?" | ":=" | "->" | "->>" | "**" | "|>", _) => Self::Plain,
            (_, &[only]) => Precedence::of_unary(name).map_or(Self::Plain, |level| Self::Unary(level, only)),
            (_, &[left, right]) if is_one_token(name, &[Token::Binary, Token::BinaryOrUnary, Token::Equals]) => {
                Precedence::of_binary(name).map_or(Self::Plain, |level| Self::Binary(level, left, right))
            }
            _ => Self::Plain,
        }
    }

    /// Whether the call would come apart between an operator of level `after` and `next`.
    fn needs_parentheses(&self, after: Precedence, next: Next) -> bool {
        match *self {
            Self::Binary(level, ..) => {
                level < after
                    || (level == after && !level.groups_to_the_right())
                    || loses_last_operand(level, next)
                    || (next == Next::Binary(level) && (level.groups_to_the_right() || level == Precedence::Comparison))
            }
            Self::Unary(level, _) => loses_last_operand(level, next),
            Self::If(_, _, None) if next == Next::Else => true,
            Self::If(..) | Self::For(..) | Self::While(..) | Self::Repeat(_) => {
                loses_last_operand(Precedence::Body, next)
            }
            _ => false,
        }
    }
}

fn loses_last_operand(level: Precedence, next: Next) -> bool {
    match next {
        Next::Nothing | Next::Else => false,
        Next::Binary(following) => following > level,
        Next::Postfix => true,
    }
}

fn is_one_token(text: &str, kinds: &[Token]) -> bool {
    let mut lexer = Token::lexer(text);
    matches!(lexer.next(), Some(Ok(token)) if kinds.contains(&token)) && lexer.slice() == text
}

#[derive(Default)]
struct Writer {
    text: String,
    is_exact: bool,
    scipen: i32,
    hides_types: bool,
}

impl Writer {
    fn put(&mut self, text: &str) -> &mut Self {
        self.text.push_str(text);
        self
    }

    /// An argument or a condition, where a bare `=` would not assign.
    fn value(&mut self, expr: &Expr) -> &mut Self {
        if expr.as_call().is_none_or(|call| call.callee.as_symbol() != Some("=")) {
            return self.free(expr, Next::Nothing);
        }
        self.put("(").free(expr, Next::Nothing).put(")")
    }

    /// An expression with no operator before it.
    fn free(&mut self, expr: &Expr, next: Next) -> &mut Self {
        self.expr(expr, Precedence::Body, next)
    }

    fn expr(&mut self, expr: &Expr, after: Precedence, next: Next) -> &mut Self {
        match &expr.kind {
            ExprKind::Call(call) => {
                let name = call.callee.as_symbol().unwrap_or_default();
                let notation = Notation::of(name, call);
                if notation.needs_parentheses(after, next) {
                    self.put("(").call(name, call, &notation, Next::Nothing).put(")")
                } else {
                    self.call(name, call, &notation, next)
                }
            }
            ExprKind::Function(function) if loses_last_operand(Precedence::Body, next) => {
                self.put("(").function(function, Next::Nothing).put(")")
            }
            ExprKind::Function(function) => self.function(function, next),
            ExprKind::Symbol(name) => self.name(name),
            ExprKind::String(Some(text)) => self.quoted(text, '"'),
            constant => self.constant(constant),
        }
    }

    fn constant(&mut self, constant: &ExprKind) -> &mut Self {
        match *constant {
            ExprKind::Logical(Some(value)) => self.put(if value { "TRUE" } else { "FALSE" }),
            ExprKind::Integer(Some(value)) if self.hides_types => self.put(&value.to_string()),
            ExprKind::Integer(None) | ExprKind::Double(None) | ExprKind::Imaginary(None) | ExprKind::String(None)
                if self.hides_types =>
            {
                self.put("NA")
            }
            ExprKind::Integer(Some(value)) => self.put(&value.to_string()).put("L"),
            ExprKind::Double(Some(value)) if self.is_exact => self.put(&exact_double(value)),
            ExprKind::Imaginary(Some(value)) if self.is_exact => self.put(&exact_double(value)).put("i"),
            ExprKind::Double(Some(value)) => self.put(&format_double(value, 15, self.scipen)),
            ExprKind::Imaginary(Some(value)) => self.put(&format!("0+{}i", format_double(value, 15, self.scipen))),
            ExprKind::Logical(None) => self.put("NA"),
            ExprKind::Integer(None) => self.put("NA_integer_"),
            ExprKind::Double(None) => self.put("NA_real_"),
            ExprKind::Imaginary(None) => self.put("NA_complex_"),
            ExprKind::String(None) => self.put("NA_character_"),
            _ => self.put("NULL"),
        }
    }

    fn call(&mut self, name: &str, call: &Call, notation: &Notation, next: Next) -> &mut Self {
        match *notation {
            Notation::Binary(level, left, right) => {
                let gap = if matches!(name, "/" | "^" | ":" | "%%" | "%/%") { "" } else { " " };
                self.free(left, Next::Binary(level)).put(gap).put(name).put(gap).expr(right, level, next)
            }
            Notation::Unary(level, only) => self.put(name).expr(only, level, next),
            Notation::Member(object, member) => self.free(object, Next::Postfix).put(name).free(member, next),
            Notation::Index(object) => {
                let close = if name == "[" { "]" } else { "]]" };
                self.free(object, Next::Postfix).put(name).args(&call.args[1..]).put(close)
            }
            Notation::Group(inner) => self.put("(").free(inner, Next::Nothing).put(")"),
            Notation::Block => self.block(&call.args),
            Notation::If(condition, yes, no) => {
                self.put("if (").value(condition).put(") ");
                match no {
                    Some(no) => self.free(yes, Next::Else).put(" else ").free(no, next),
                    None => self.free(yes, next),
                }
            }
            Notation::For(variable, over, body) => {
                self.put("for (").value(variable).put(" in ").value(over).put(") ").free(body, next)
            }
            Notation::While(condition, body) => self.put("while (").value(condition).put(") ").free(body, next),
            Notation::Repeat(body) => self.put("repeat ").free(body, next),
            Notation::Jump => self.put(name),
            Notation::Plain => self.free(&call.callee, Next::Postfix).put("(").args(&call.args).put(")"),
        }
    }

    fn block(&mut self, statements: &[Arg]) -> &mut Self {
        self.put("{");
        for (index, statement) in statements.iter().filter_map(operand).enumerate() {
            self.put(if index == 0 { " " } else { "; " }).free(statement, Next::Nothing);
        }
        self.put(" }")
    }

    fn args(&mut self, args: &[Arg]) -> &mut Self {
        for (index, arg) in args.iter().enumerate() {
            self.put(if index == 0 { "" } else { ", " });
            if let Some(name) = &arg.name {
                self.name(name).put(" = ");
            }
            if let Some(value) = &arg.value {
                self.value(value);
            }
        }
        self
    }

    fn function(&mut self, function: &Function, next: Next) -> &mut Self {
        self.put("function(");
        for (index, param) in function.params.iter().enumerate() {
            self.put(if index == 0 { "" } else { ", " }).name(&param.name);
            if let Some(default) = &param.default {
                self.put(" = ").value(default);
            }
        }
        self.put(") ").free(&function.body, next)
    }

    fn name(&mut self, name: &str) -> &mut Self {
        if !name.starts_with('`') && is_one_token(name, &[Token::Symbol]) {
            self.put(name)
        } else {
            self.quoted(name, '`')
        }
    }

    fn quoted(&mut self, text: &str, quote: char) -> &mut Self {
        self.text.push(quote);
        for c in text.chars() {
            match CONTROL_ESCAPES.iter().find(|(_, control)| *control == c) {
                Some(&(letter, _)) => self.text.extend(['\\', letter]),
                None if c == quote || c == '\\' => self.text.extend(['\\', c]),
                None if c.is_ascii_control() => self.text.push_str(&format!("\\{:03o}", u32::from(c))),
                None if c.is_control() && quote == '"' => self.text.push_str(&format!("\\u{:04x}", u32::from(c))),
                None => self.text.push(c),
            }
        }
        self.text.push(quote);
        self
    }
}
