//! Calls into the package's R code, for what R does best. The functions are in R/callbacks.R and R/source.R.

use extendr_api::Robj;

use crate::datum::Datum;
use crate::failure::{Failure, abandon};
use crate::sexp::{self, Sexp};

/// The environment that R keeps for one native call. Its parent is the package's namespace.
#[derive(Clone, Copy)]
pub struct Callbacks(pub Sexp);

impl Callbacks {
    /// Calls the named function on the call's environment and `arguments`. `None` means an interrupt, since
    /// these functions catch their own errors.
    pub fn try_call(self, name: &str, arguments: &[Sexp]) -> Option<Robj> {
        let name = Sexp::symbol(name).expect("callbacks have plain names");
        sexp::try_call(name, &[&[self.0], arguments].concat(), self.0)
    }

    pub fn call(self, name: &str, arguments: &[Sexp]) -> Robj {
        self.try_call(name, arguments).unwrap_or_else(|| abandon(Failure::Interrupted))
    }

    /// As [`call`](Self::call), with arguments that have yet to be made.
    pub fn ask<const N: usize>(self, name: &str, arguments: [Datum; N]) -> Robj {
        let arguments = arguments.map(Datum::make);
        self.call(name, &arguments.each_ref().map(Sexp::from))
    }
}
