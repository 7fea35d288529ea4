//! The parts of R's syntax that depend on the enclosing bracket: whether a newline ends an expression, and
//! whether `=` assigns or names an argument.

use logos::{Lexer, Logos};

use crate::error::{Result, SyntaxError};
use crate::token::Token;
use crate::tree::too_deep;
use crate::{MAX_DEPTH, Span};

type Located = (u32, Token, u32);

#[derive(Clone, Copy, PartialEq)]
enum Bracket {
    Block,
    Group,
    Arguments,
    Parameters,
    /// The parentheses after `if`, `for` or `while`.
    Header,
}

pub(crate) struct Tokens<'a> {
    lexer: Lexer<'a, Token>,
    brackets: Vec<Bracket>,
    /// The latest two tokens, oldest first.
    recent: [Token; 2],
    /// Whether the tokens so far could end an expression.
    after_operand: bool,
    /// A token read while looking past a newline for `else`.
    lookahead: Option<Result<Located>>,
}

impl<'a> Tokens<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let mut lexer = Token::lexer(text);
        if text.starts_with('\u{feff}') {
            lexer.bump('\u{feff}'.len_utf8());
        }
        Self { lexer, brackets: Vec::new(), recent: [Token::Newline; 2], after_operand: false, lookahead: None }
    }

    fn read(&mut self) -> Option<Result<Located>> {
        if self.lookahead.is_some() {
            return self.lookahead.take();
        }
        let token = self.lexer.next()?;
        let range = self.lexer.span();
        let (start, end) = (range.start as u32, range.end as u32);
        Some(token.map(|token| (start, token, end)).map_err(|()| self.bad_token(start)))
    }

    fn bad_token(&self, start: u32) -> SyntaxError {
        let rest = self.lexer.source().get(start as usize..).unwrap_or_default();
        let message = match rest.as_bytes() {
            [b'"' | b'\'', ..] => "this string is never closed",
            [b'`', ..] => "this backtick is never closed",
            [b'r' | b'R', b'"' | b'\'', ..] => "malformed raw string literal",
            _ => "unexpected input",
        };
        let width = rest.chars().next().map_or(0, char::len_utf8);
        SyntaxError::new(message, Span::new(start, start + width as u32))
    }

    fn newline_counts(&mut self) -> bool {
        match self.brackets.last() {
            None | Some(Bracket::Block) if self.recent[1] == Token::Namespace => true,
            None => self.after_operand,
            Some(Bracket::Block) => self.after_operand && !self.else_follows(),
            Some(_) => false,
        }
    }

    fn else_follows(&mut self) -> bool {
        loop {
            let token = self.read();
            if !matches!(token, Some(Ok((_, Token::Newline, _)))) {
                self.lookahead = token;
                return matches!(self.lookahead, Some(Ok((_, Token::Else, _))));
            }
        }
    }

    fn after_argument_name(&self) -> bool {
        use Token::*;
        matches!(self.brackets.last(), Some(Bracket::Arguments | Bracket::Parameters))
            && matches!(self.recent, [OpenParen | OpenBracket | OpenDoubleBracket | Comma, Symbol | String | Null])
    }

    fn record(&mut self, token: Token) {
        use Token::*;
        let mut ends_operand = matches!(token, Symbol | String | Constant | Null | Placeholder | Jump);
        match token {
            OpenBrace => self.brackets.push(Bracket::Block),
            OpenBracket => self.brackets.push(Bracket::Arguments),
            OpenDoubleBracket => self.brackets.extend([Bracket::Arguments; 2]),
            OpenParen => self.brackets.push(match self.recent[1] {
                Function => Bracket::Parameters,
                If | For | While => Bracket::Header,
                _ if self.after_operand => Bracket::Arguments,
                _ => Bracket::Group,
            }),
            CloseParen | CloseBrace | CloseBracket => {
                ends_operand = !matches!(self.brackets.pop(), Some(Bracket::Header | Bracket::Parameters));
            }
            _ => {}
        }
        self.after_operand = ends_operand;
        self.recent = [self.recent[1], token];
    }
}

impl Iterator for Tokens<'_> {
    type Item = Result<Located>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (start, token, end) = match self.read()? {
                Ok(located) => located,
                error => return Some(error),
            };
            let token = match token {
                Token::Newline if !self.newline_counts() => continue,
                Token::Equals if self.after_argument_name() => Token::Binds,
                token => token,
            };
            self.record(token);
            // Stop a flood of brackets before it fills memory; `[[` counts twice here.
            if self.brackets.len() > 2 * MAX_DEPTH {
                return Some(Err(too_deep(Span::new(start, end))));
            }
            return Some(Ok((start, token, end)));
        }
    }
}
