//! Finds variables as R would, without letting R's errors through.

use std::cell::RefCell;
use std::collections::BTreeMap;

use extendr_api::Robj;

use crate::callbacks::Callbacks;
use crate::functions;
use crate::sexp::{Binding, Sexp};

pub struct Scopes {
    callbacks: Callbacks,
    /// Stands in for the global environment, on a worker that has been sent another process's variables.
    globals: Option<Sexp>,
    /// What was found in or beyond the global environment, and so does not travel with a closure.
    found_globally: RefCell<BTreeMap<String, Robj>>,
}

impl Scopes {
    pub fn new(callbacks: Callbacks, globals: Option<Sexp>) -> Self {
        Self { callbacks, globals, found_globally: RefCell::default() }
    }

    pub fn found_globally(&self) -> BTreeMap<String, Robj> {
        self.found_globally.take()
    }

    /// Notes something that a worker could not find for itself.
    pub fn note_global(&self, name: &str, value: &Robj) {
        self.found_globally.borrow_mut().insert(name.to_owned(), value.clone());
    }

    /// The global environment, or what stands in for it.
    pub fn global(&self) -> Sexp {
        self.globals.unwrap_or_else(Sexp::global_environment)
    }

    pub fn outwards(&self, start: Sexp) -> impl Iterator<Item = Sexp> {
        let replace = |scope| self.globals.filter(|_| scope == Sexp::global_environment()).unwrap_or(scope);
        std::iter::successors(Some(replace(start)), move |scope| scope.parent().map(replace))
    }

    pub fn symbol(&self, name: &str) -> Option<Sexp> {
        let symbol = Sexp::symbol(name)?;
        if name.is_ascii() {
            return Some(symbol);
        }
        Some(Sexp::from(&self.callbacks.call("native_symbol", &[Sexp::from(&Robj::from(name))])))
    }

    /// The value in one environment. What has none to give comes back as R/callbacks.R's `unusable`.
    pub fn value_in(&self, scope: Sexp, symbol: Sexp) -> Option<Robj> {
        let unusable = |what: &str| self.callbacks.call("unusable", &[Sexp::from(&Robj::from(what))]);
        Some(match scope.binding(symbol) {
            Binding::Absent => return None,
            Binding::Value(value) => value.protect(),
            Binding::Missing => unusable("a missing argument"),
            Binding::Active => unusable("an active binding"),
            Binding::Unevaluated => {
                let wrapped = Robj::from(extendr_api::List::from_values([symbol.protect()]));
                self.callbacks.call("force_variable", &[Sexp::from(&wrapped), scope])
            }
        })
    }

    pub fn variable(&self, start: Sexp, name: &str, functions_only: bool) -> Option<Robj> {
        let symbol = self.symbol(name)?;
        if name == "..." {
            let scope = self.outwards(start).find(|scope| !matches!(scope.binding(symbol), Binding::Absent))?;
            return Some(self.callbacks.call("force_dots", &[scope]));
        }
        let mut global = false;
        self.outwards(start).find_map(|scope| {
            global |= scope == Sexp::global_environment();
            let value = self.value_in(scope, symbol)?;
            let found = Sexp::from(&value);
            if functions_only && !found.is_function() && unusable_reason(found).is_none() {
                return None;
            }
            if global && !functions::is_own_environment(scope, self.callbacks) {
                self.note_global(name, &value);
            }
            Some(value)
        })
    }
}

/// What a variable is, if it has no value that can be used.
pub fn unusable_reason(value: Sexp) -> Option<String> {
    (value.kind() == extendr_ffi::SEXPTYPE::EXPRSXP)
        .then(|| crate::text::first(value.attribute("gpuapply_unusable")?))?
}
