//! Strings as integer codes. Equal strings have equal codes, so a kernel can compare them.
//!
//! Codes from zero index a table on the host. Codes below -1 spell whole numbers, which lets a kernel compute
//! `as.character(n)`.

use indexmap::IndexSet;

use crate::ir::NA_INTEGER;

/// A string that the kernel could not work out. Observing it hands the element to the host.
pub const UNKNOWN_STRING: i32 = -1;
pub const EMPTY_STRING: i32 = 0;
/// The code of `"0"`; that of any other whole number up to [`LARGEST_SPELLED`] is this plus the number.
pub const SPELLED_ZERO: i32 = -(1 << 30);
pub const LARGEST_SPELLED: i32 = 1_000_000_000;

#[derive(Clone, Debug)]
pub struct StringTable(IndexSet<String>);

impl Default for StringTable {
    fn default() -> StringTable {
        StringTable(IndexSet::from([String::new()]))
    }
}

impl StringTable {
    pub fn code(&mut self, text: Option<&str>) -> i32 {
        let Some(text) = text else { return NA_INTEGER };
        match text.parse::<i32>() {
            Ok(number) if number.unsigned_abs() <= LARGEST_SPELLED as u32 && number.to_string() == text => {
                SPELLED_ZERO + number
            }
            _ => self.0.get_index_of(text).unwrap_or_else(|| self.0.insert_full(text.into()).0) as i32,
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = &String> {
        self.0.iter()
    }

    /// The string, which is `Some(None)` for `NA` and `None` if it is unknown.
    pub fn text(&self, code: i32) -> Option<Option<String>> {
        match code {
            NA_INTEGER => Some(None),
            UNKNOWN_STRING => None,
            ..0 => Some(Some((code - SPELLED_ZERO).to_string())),
            _ => self.0.get_index(code as usize).cloned().map(Some),
        }
    }
}
