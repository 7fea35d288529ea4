//! R's tokens. They carry no values: a literal is decoded from its text when its node is built.

use logos::{Lexer, Logos};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(skip r"[ \t\r\f\u{1680}\u{2000}-\u{2006}\u{2008}-\u{200a}\u{205f}\u{3000}]+")]
#[logos(skip r"#[^\n]*")]
#[logos(subpattern wide = r"[^\x00-\x7f\u{1680}\u{2000}-\u{206f}\u{3000}]")]
pub enum Token {
    #[regex(r"([A-Za-z]|(?&wide))([A-Za-z0-9._]|(?&wide))*", classify_word)]
    #[regex(r"\.(([A-Za-z._]|(?&wide))([A-Za-z0-9._]|(?&wide))*)?", classify_word)]
    #[token("`", close_quote)]
    Symbol,
    #[regex(r#"["']"#, close_quote)]
    #[regex(r#"[rR]["']"#, close_raw_string)]
    String,
    // A number with an unfinished exponent is taken whole, so that it is reported as malformed.
    #[regex(r"([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]*)?[Li]?")]
    #[regex(r"0[xX][0-9a-fA-F.]*([pP][+-]?[0-9]*)?[Li]?")]
    Constant,
    Null,
    #[token("_")]
    Placeholder,
    #[token("\\")]
    Function,
    If,
    Else,
    For,
    In,
    While,
    Repeat,
    Jump,
    /// An operator that only stands between two operands.
    #[regex(r"<-|<<-|:=|->|->>|\|\|?|&&?|[<>]=?|[=!]=|\*\*?|/|\^|:|\|>|%[^%\n]*%")]
    Binary,
    /// An operator that may also stand before a single operand.
    #[regex(r"[-+~?]")]
    BinaryOrUnary,
    #[token("!")]
    Not,
    #[token("=")]
    Equals,
    /// The `=` after the name of an argument or a parameter; the layout stage tells it from assignment.
    Binds,
    #[regex("[$@]")]
    Member,
    #[regex(":::?")]
    Namespace,
    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token("[")]
    OpenBracket,
    #[token("[[")]
    OpenDoubleBracket,
    #[token("]")]
    CloseBracket,
    #[token(",")]
    Comma,
    #[token(";")]
    Semicolon,
    #[token("\n")]
    Newline,
}

/// Reserved words are matched here because the generated lexer mistakes a prefix such as `NA_` for one of them.
fn classify_word(lexer: &mut Lexer<Token>) -> Result<Token, ()> {
    Ok(match lexer.slice() {
        "TRUE" | "FALSE" | "Inf" | "NaN" => Token::Constant,
        "NA" | "NA_integer_" | "NA_real_" | "NA_character_" | "NA_complex_" => Token::Constant,
        "NULL" => Token::Null,
        "function" => Token::Function,
        "if" => Token::If,
        "else" => Token::Else,
        "for" => Token::For,
        "in" => Token::In,
        "while" => Token::While,
        "repeat" => Token::Repeat,
        "break" | "next" => Token::Jump,
        word if word.chars().all(|c| c.is_ascii() || c.is_alphanumeric()) => Token::Symbol,
        _ => return Err(()),
    })
}

/// Extends the token to the unescaped twin of the quote that began it.
fn close_quote(lexer: &mut Lexer<Token>) -> bool {
    let quote = lexer.slice().as_bytes()[0];
    let mut bytes = lexer.remainder().bytes().enumerate();
    while let Some((index, byte)) = bytes.next() {
        if byte == quote {
            lexer.bump(index + 1);
            return true;
        }
        if byte == b'\\' {
            bytes.next();
        }
    }
    false
}

/// Extends `r"` over the rest of a string such as `r"--(text)--"`.
fn close_raw_string(lexer: &mut Lexer<Token>) -> bool {
    let rest = lexer.remainder();
    let dashes = rest.bytes().take_while(|&byte| byte == b'-').count();
    let bracket = match rest.as_bytes().get(dashes) {
        Some(b'(') => ')',
        Some(b'[') => ']',
        Some(b'{') => '}',
        _ => return false,
    };
    let closer = format!("{bracket}{}{}", &rest[..dashes], &lexer.slice()[1..]);
    rest.find(&closer).map(|index| lexer.bump(index + closer.len())).is_some()
}
