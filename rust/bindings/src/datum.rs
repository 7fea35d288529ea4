//! Values on their way to R. extendr's constructors let R jump over Rust frames when its memory runs out, so a value
//! is described first and then made in one guarded step.

use std::ffi::c_int;

use extendr_api::Robj;
use extendr_ffi::{self as ffi, SEXP, SEXPTYPE};

use crate::sexp::{Sexp, allocate};

pub enum Datum {
    Null,
    Flag(bool),
    Integers(Vec<i32>),
    Numbers(Vec<f64>),
    Texts(Vec<String>),
    List(Vec<Datum>),
    Record(Vec<(&'static str, Datum)>),
    Existing(Robj),
}

/// A named list, written as in R.
macro_rules! record {
    ($($name:ident = $value:expr),*) => {
        $crate::datum::Datum::Record(vec![$((stringify!($name), $value.into())),*])
    };
}
pub(crate) use record;

macro_rules! conversions {
    ($($value:ident: $from:ty => $datum:expr,)*) => {$(
        impl From<$from> for Datum {
            fn from($value: $from) -> Self {
                $datum
            }
        }
    )*};
}

conversions! {
    _nothing: () => Self::Null,
    flag: bool => Self::Flag(flag),
    integer: i32 => Self::Integers(vec![integer]),
    integers: Vec<i32> => Self::Integers(integers),
    number: f64 => Self::Numbers(vec![number]),
    numbers: Vec<f64> => Self::Numbers(numbers),
    text: &str => Self::Texts(vec![text.to_owned()]),
    text: String => Self::Texts(vec![text]),
    texts: Vec<String> => Self::Texts(texts),
    object: Robj => Self::Existing(object),
    object: Sexp => Self::Existing(object.protect()),
}

impl<T: Into<Datum>> From<Option<T>> for Datum {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl Datum {
    pub fn list(items: impl IntoIterator<Item = impl Into<Datum>>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    pub fn make(self) -> Robj {
        match self {
            Self::Existing(object) => object,
            // SAFETY: `build` only borrows.
            _ => unsafe { allocate(self.cells(), || self.build()) },
        }
    }

    fn cells(&self) -> usize {
        match self {
            Self::Null | Self::Flag(_) | Self::Existing(_) => 1,
            Self::Integers(values) => values.len(),
            Self::Numbers(values) => values.len(),
            Self::Texts(texts) => texts.len(),
            Self::List(items) => items.iter().map(Self::cells).sum(),
            Self::Record(fields) => fields.iter().map(|(_, field)| field.cells()).sum(),
        }
    }

    /// # Safety
    /// As for [`copied`].
    unsafe fn build(&self) -> SEXP {
        // SAFETY: each object is protected, or stored in one that is, before the next is allocated.
        unsafe {
            match self {
                Self::Null => ffi::R_NilValue,
                Self::Existing(object) => Sexp::from(object).0,
                Self::Flag(flag) => copied(SEXPTYPE::LGLSXP, &[i32::from(*flag)], ffi::LOGICAL),
                Self::Integers(values) => copied(SEXPTYPE::INTSXP, values, ffi::INTEGER),
                Self::Numbers(values) => copied(SEXPTYPE::REALSXP, values, ffi::REAL),
                Self::Texts(texts) => filled(SEXPTYPE::STRSXP, texts, |text| string(text)),
                Self::List(items) => filled(SEXPTYPE::VECSXP, items, |item| item.build()),
                Self::Record(fields) => {
                    let list = ffi::Rf_protect(filled(SEXPTYPE::VECSXP, fields, |(_, field)| field.build()));
                    let names = ffi::Rf_protect(filled(SEXPTYPE::STRSXP, fields, |(name, _)| string(name)));
                    ffi::Rf_setAttrib(list, ffi::R_NamesSymbol, names);
                    ffi::Rf_unprotect(2);
                    list
                }
            }
        }
    }
}

/// An unprotected vector of these values.
///
/// # Safety
/// R may raise an error, so this must run under [`allocate`]. `T` must be what vectors of this kind hold.
pub unsafe fn copied<T: Copy, Cell>(
    kind: SEXPTYPE,
    values: &[T],
    cells: unsafe extern "C" fn(SEXP) -> *mut Cell,
) -> SEXP {
    // SAFETY: the new vector has room for exactly these values.
    unsafe {
        let vector = ffi::Rf_allocVector(kind, values.len() as isize);
        if !values.is_empty() {
            cells(vector).cast::<T>().copy_from_nonoverlapping(values.as_ptr(), values.len());
        }
        vector
    }
}

/// An unprotected list or character vector, with what `cell` makes of each item.
///
/// # Safety
/// As for [`copied`]; `cell` must give what vectors of this kind hold.
pub unsafe fn filled<T>(kind: SEXPTYPE, items: &[T], cell: impl Fn(&T) -> SEXP) -> SEXP {
    // SAFETY: the vector is protected while its cells are made, and each is stored at once.
    unsafe {
        let vector = ffi::Rf_protect(ffi::Rf_allocVector(kind, items.len() as isize));
        for (index, item) in (0..).zip(items) {
            if kind == SEXPTYPE::STRSXP {
                ffi::SET_STRING_ELT(vector, index, cell(item));
            } else {
                ffi::SET_VECTOR_ELT(vector, index, cell(item));
            }
        }
        ffi::Rf_unprotect(1);
        vector
    }
}

/// An unprotected CHARSXP.
///
/// # Safety
/// As for [`copied`].
pub unsafe fn string(text: &str) -> SEXP {
    // SAFETY: the pointer and length are those of a `str`.
    unsafe { ffi::Rf_mkCharLenCE(text.as_ptr().cast(), text.len() as c_int, ffi::cetype_t::CE_UTF8) }
}
