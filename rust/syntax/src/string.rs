//! The contents of strings and backticked names.

use crate::Name;

type Result<T> = std::result::Result<T, String>;

/// The escapes that stand for a control character, with that character.
pub(crate) const CONTROL_ESCAPES: [(char, char); 7] =
    [('a', '\x07'), ('b', '\x08'), ('f', '\x0c'), ('n', '\n'), ('r', '\r'), ('t', '\t'), ('v', '\x0b')];

/// Decodes a whole quoted or raw token.
pub(crate) fn unquote(token: &str) -> Result<Name> {
    if token.contains("\r\n") { decode(&token.replace("\r\n", "\n")) } else { decode(token) }
}

fn decode(token: &str) -> Result<Name> {
    let contents: Name = if token.starts_with(['r', 'R']) {
        let fence = 2 + token[2..].bytes().take_while(|&byte| byte == b'-').count();
        token[fence + 1..token.len() - fence].into()
    } else if token.contains('\\') {
        unescape(&token[1..token.len() - 1], token.starts_with('`'))?.into()
    } else {
        token[1..token.len() - 1].into()
    };
    if contents.contains('\0') {
        return Err("nul character not allowed".into());
    }
    Ok(contents)
}

fn unescape(mut rest: &str, in_backticks: bool) -> Result<String> {
    let mut bytes = Vec::with_capacity(rest.len());
    let (mut has_byte_escape, mut has_unicode_escape) = (false, false);
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let mut chars = escape.chars();
        let letter = chars.next().ok_or("unfinished escape")?;
        rest = chars.as_str();
        match letter {
            '0'..='7' | 'x' => {
                has_byte_escape = true;
                let code = if letter == 'x' {
                    take_digits(&mut rest, 16, 2).ok_or("'\\x' used without hex digits in character string")?
                } else {
                    rest = escape;
                    take_digits(&mut rest, 8, 3).unwrap_or_default()
                };
                bytes.push(u8::try_from(code).map_err(|_| "exceeded maximum allowed octal value '\\377'")?);
            }
            'u' | 'U' if in_backticks => return Err("\\uxxxx sequences not supported inside backticks".into()),
            'u' | 'U' => {
                has_unicode_escape = true;
                bytes.extend(take_character(&mut rest, letter)?.encode_utf8(&mut [0; 4]).bytes());
            }
            '\\' | '"' | '\'' | '`' | ' ' | '\n' => bytes.push(letter as u8),
            _ => match CONTROL_ESCAPES.iter().find(|(name, _)| *name == letter) {
                Some(&(_, control)) => bytes.push(control as u8),
                None => return Err(format!("'\\{letter}' is an unrecognized escape in character string")),
            },
        }
    }
    bytes.extend(rest.bytes());
    if has_byte_escape && has_unicode_escape {
        return Err("mixing Unicode and octal/hex escapes in a string is not allowed".into());
    }
    String::from_utf8(bytes).map_err(|_| "strings that are not valid UTF-8 are not supported".into())
}

fn take_digits(rest: &mut &str, radix: u32, most: usize) -> Option<u32> {
    let count = rest.chars().take(most).take_while(|c| c.is_digit(radix)).count();
    let (digits, after) = rest.split_at(count);
    *rest = after;
    u32::from_str_radix(digits, radix).ok()
}

/// Reads what follows `\u` or `\U`, and a second escape if the two form a surrogate pair.
fn take_character(rest: &mut &str, letter: char) -> Result<char> {
    let mut code = take_code_point(rest, letter)?;
    if let (0xd800..0xdc00, &[b'\\', second @ (b'u' | b'U'), ..]) = (code, rest.as_bytes()) {
        *rest = &rest[2..];
        if let low @ 0xdc00..0xe000 = take_code_point(rest, second.into())? {
            code = 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
        }
    }
    char::from_u32(code).ok_or_else(|| format!("invalid Unicode code point {code:#x}"))
}

fn take_code_point(rest: &mut &str, letter: char) -> Result<u32> {
    let braced = rest.starts_with('{');
    *rest = &rest[usize::from(braced)..];
    let code = take_digits(rest, 16, if letter == 'u' { 4 } else { 8 })
        .ok_or_else(|| format!("'\\{letter}' used without hex digits in character string"))?;
    if braced {
        *rest = rest.strip_prefix('}').ok_or_else(|| format!("invalid \\{letter}{{xxxx}} sequence"))?;
    }
    Ok(code)
}
