//! R's strings, in whatever encoding, as UTF-8.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_int};

use extendr_api::Robj;
use extendr_ffi::{self as ffi, SEXP, SEXPTYPE};

use crate::datum;
use crate::sexp::{Sexp, sheltered};

unsafe extern "C" {
    fn Rf_translateCharUTF8(string: SEXP) -> *const c_char;
    fn Rf_getCharCE(string: SEXP) -> c_int;
}

const MARKED_AS_BYTES: c_int = 3;

/// A byte that is not valid text stands as the private-use character this far on, so unequal strings stay unequal.
const STRAY_BYTES: u32 = 0x10_FF00;

fn decode(string: SEXP) -> Option<String> {
    // SAFETY: `string` is a live CHARSXP, and the only kind that R refuses to translate is not passed to it.
    let bytes = unsafe {
        if string == ffi::R_NaString {
            return None;
        }
        let own = CStr::from_ptr(ffi::R_CHAR(string)).to_bytes();
        if own.is_ascii() || Rf_getCharCE(string) == MARKED_AS_BYTES {
            own
        } else {
            // R writes what it cannot translate as "<e9>".
            let translated = CStr::from_ptr(sheltered(|| Rf_translateCharUTF8(string))).to_bytes();
            let brackets = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'<').count();
            if brackets(translated) == brackets(own) { translated } else { own }
        }
    };
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().filter_map(|&byte| char::from_u32(STRAY_BYTES + u32::from(byte))));
    }
    Some(text)
}

pub fn cells<'a>(vector: Sexp) -> &'a [SEXP] {
    // SAFETY: a character vector holds pointers to strings, and callers use them at once.
    if vector.kind() == SEXPTYPE::STRSXP { unsafe { vector.values(vector.length()) } } else { &[] }
}

/// The strings of a character vector; none for any other object.
pub fn all(vector: Sexp) -> Vec<Option<String>> {
    cells(vector).iter().map(|&string| decode(string)).collect()
}

pub fn first(vector: Sexp) -> Option<String> {
    decode(*cells(vector).first()?)
}

/// The non-ASCII strings that a call has read, so that results can hold the very same ones.
#[derive(Default)]
pub struct Originals(RefCell<HashMap<String, Robj>>);

impl Originals {
    pub fn read(&self, vector: Sexp) -> Vec<Option<String>> {
        let texts = all(vector);
        for (text, &string) in texts.iter().zip(cells(vector)) {
            if let Some(text) = text.as_ref().filter(|text| !text.is_ascii() && !self.0.borrow().contains_key(*text)) {
                let original = Sexp(string).protect();
                self.0.borrow_mut().insert(text.clone(), original);
            }
        }
        texts
    }

    /// The unprotected CHARSXP for a text.
    ///
    /// # Safety
    /// R may raise an error, so this must run under [`crate::sexp::allocate`].
    pub unsafe fn write(&self, text: Option<&str>) -> SEXP {
        let original = text.and_then(|text| self.0.borrow().get(text).map(Sexp::from));
        // SAFETY: the caller catches R's error.
        unsafe {
            match (original, text) {
                (Some(original), _) => original.0,
                (None, Some(text)) => datum::string(text),
                (None, None) => ffi::R_NaString,
            }
        }
    }
}
