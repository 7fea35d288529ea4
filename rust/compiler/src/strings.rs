//! Strings as integer codes. Equal strings have equal codes, so a kernel can compare them.
//!
//! Codes from zero index a table on the host. The lowest codes spell whole numbers, which lets a kernel compute
//! `as.character(n)`. The highest stand for a whole number within fixed text, as in `paste0("b", n)`. The codes just
//! below zero are the exception: their strings are unknown or [noted](crate::wording), and cannot be compared.

use indexmap::IndexSet;

use crate::ir::NA_INTEGER;
use crate::wording::{FIRST_WORDING, LAST_NOTE, Wording};

/// A string that the kernel could not work out. Observing it hands the element to the host.
pub const UNKNOWN_STRING: i32 = -1;
pub const EMPTY_STRING: i32 = 0;
/// The code of `"0"`; that of any other whole number up to [`LARGEST_SPELLED`] is this plus the number.
pub const SPELLED_ZERO: i32 = -(1 << 30);
pub const LARGEST_SPELLED: i32 = 1_000_000_000;

/// The codes of one pattern are its first plus a number below this.
pub const PATTERN_SIZE: i32 = 1 << 24;
const FIRST_PATTERN: i32 = 1 << 30;
const MOST_PATTERNS: usize = 63;

/// The text before and after the last run of digits in a string.
pub type Pattern = (String, String);

#[derive(Clone, Debug)]
pub struct StringTable {
    listed: IndexSet<String>,
    patterns: Vec<Pattern>,
    wordings: Vec<Wording>,
}

impl Default for StringTable {
    fn default() -> StringTable {
        StringTable::with_patterns(Vec::new())
    }
}

fn number_in((before, after): &Pattern, text: &str) -> Option<i32> {
    let digits = text.strip_prefix(before.as_str())?.strip_suffix(after.as_str())?;
    digits.parse().ok().filter(|number| (0..PATTERN_SIZE).contains(number) && number.to_string() == digits)
}

impl StringTable {
    pub(crate) fn with_patterns(patterns: Vec<Pattern>) -> StringTable {
        StringTable { listed: IndexSet::from([String::new()]), patterns, wordings: Vec::new() }
    }

    pub fn code(&mut self, text: Option<&str>) -> i32 {
        let Some(text) = text else { return NA_INTEGER };
        let is_spelled = |number: &i32| number.unsigned_abs() <= LARGEST_SPELLED as u32 && number.to_string() == text;
        let in_pattern = |(at, pattern)| Some(FIRST_PATTERN + at * PATTERN_SIZE + number_in(pattern, text)?);
        let spelled = text.parse::<i32>().ok().filter(is_spelled).map(|number| SPELLED_ZERO + number);
        let unlisted = spelled.or_else(|| (0..).zip(&self.patterns).find_map(in_pattern));
        unlisted.unwrap_or_else(|| {
            self.listed.get_index_of(text).unwrap_or_else(|| self.listed.insert_full(text.into()).0) as i32
        })
    }

    /// The string, which is `Some(None)` for `NA` and `None` if it is unknown or noted.
    pub fn text(&self, code: i32) -> Option<Option<String>> {
        match code {
            NA_INTEGER => Some(None),
            LAST_NOTE..=UNKNOWN_STRING => None,
            _ if code < 0 => Some(Some((code - SPELLED_ZERO).to_string())),
            FIRST_PATTERN.. => {
                let (before, after) = self.patterns.get(((code - FIRST_PATTERN) / PATTERN_SIZE) as usize)?;
                Some(Some(format!("{before}{}{after}", code % PATTERN_SIZE)))
            }
            _ => self.listed.get_index(code as usize).cloned().map(Some),
        }
    }

    /// The code of the pattern's string for zero. `None` if there is no room for the pattern, or if its strings could
    /// have another code too.
    pub(crate) fn add_pattern(&mut self, pattern: &Pattern) -> Option<i32> {
        let (before, after) = pattern;
        let is_digit = |letter: char| letter.is_ascii_digit();
        if before.ends_with(is_digit) || after.contains(is_digit) || (after.is_empty() && matches!(&**before, "" | "-"))
        {
            return None;
        }
        let at = self.patterns.iter().position(|known| known == pattern).unwrap_or(self.patterns.len());
        if at == MOST_PATTERNS {
            return None;
        }
        if at == self.patterns.len() {
            self.patterns.push(pattern.clone());
        }
        Some(FIRST_PATTERN + at as i32 * PATTERN_SIZE)
    }

    /// Whether one of the pattern's strings got its code before the pattern was added.
    pub(crate) fn lists_any(&self, pattern: &Pattern) -> bool {
        self.listed.iter().any(|text| number_in(pattern, text).is_some())
    }

    pub(crate) fn root_of(&mut self, wording: Wording) -> i32 {
        let known = self.wordings.iter().position(|known| *known == wording);
        let at = known.unwrap_or(self.wordings.len());
        self.wordings.extend(known.is_none().then_some(wording));
        FIRST_WORDING + at as i32
    }

    pub fn wording(&self, root: i32) -> Option<&Wording> {
        self.wordings.get(usize::try_from(root - FIRST_WORDING).ok()?)
    }

    pub fn texts(&self) -> impl Iterator<Item = &String> {
        self.listed.iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_has_one_code_however_it_is_made() {
        let mut table = StringTable::default();
        let zero = table.add_pattern(&("b".into(), "x".into())).unwrap();
        assert_eq!(table.code(Some("b12x")), zero + 12);
        for text in ["b12x", "b012x", "b-1x", "b+1x", "bx", "b99999999x", "-3", ""] {
            let code = table.code(Some(text));
            assert_eq!(table.text(code), Some(Some(text.into())));
        }
        assert_eq!(table.add_pattern(&("b1".into(), "x".into())), None);
        assert_eq!(table.add_pattern(&("-".into(), String::new())), None);
    }
}
