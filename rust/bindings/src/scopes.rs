//! Finds variables as R would, without letting R's errors through.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use extendr_api::Robj;

use crate::callbacks::Callbacks;
use crate::datum::{Datum, record};
use crate::functions;
use crate::sexp::{Binding, Sexp};

pub struct Scopes {
    callbacks: Callbacks,
    /// Stands in for the global environment, on a worker that has been sent another process's variables.
    globals: Option<Sexp>,
    /// What was found in or beyond the global environment, and so does not travel with a closure.
    found_globally: RefCell<BTreeMap<String, Robj>>,
    /// Each environment that was searched, if workers are to be sent only what was found there.
    searched: Option<RefCell<HashMap<Sexp, Searched>>>,
}

struct Searched {
    scope: Robj,
    /// By symbol.
    found: HashMap<Sexp, Robj>,
}

impl Scopes {
    pub fn new(callbacks: Callbacks, globals: Option<Sexp>, is_for_workers: bool) -> Self {
        Self { callbacks, globals, found_globally: RefCell::default(), searched: is_for_workers.then(RefCell::default) }
    }

    pub fn is_for_workers(&self) -> bool {
        self.searched.is_some()
    }

    /// A list of each `scope` that was searched, with the `symbols` that were found there and their `values`.
    pub fn searched(&self) -> Datum {
        let searched = self.searched.as_ref().map(RefCell::take).unwrap_or_default();
        Datum::list(searched.into_values().map(|Searched { scope, found }| {
            let (symbols, values): (Vec<Sexp>, Vec<Robj>) = found.into_iter().unzip();
            record!(scope = scope, symbols = Datum::list(symbols), values = Datum::list(values))
        }))
    }

    fn note_search(&self, scope: Sexp, symbol: Sexp, value: Option<&Robj>) {
        let Some(searched) = &self.searched else { return };
        let first_search = || Searched { scope: scope.protect(), found: HashMap::new() };
        let mut searched = searched.borrow_mut();
        searched.entry(scope).or_insert_with(first_search).found.extend(value.map(|value| (symbol, value.clone())));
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
        Some(Sexp::from(&self.callbacks.ask("native_symbol", [name.into()])))
    }

    /// The value in one environment. What has none to give comes back as R/callbacks.R's `unusable`.
    pub fn value_in(&self, scope: Sexp, symbol: Sexp) -> Option<Robj> {
        let unusable = |what: &str| self.callbacks.ask("unusable", [what.into()]);
        let value = match scope.binding(symbol) {
            Binding::Absent => None,
            Binding::Value(value) => Some(value.protect()),
            Binding::Missing => Some(unusable("a missing argument")),
            Binding::Active => Some(unusable("an active binding")),
            Binding::Unevaluated => Some(self.callbacks.ask("force_variable", [Datum::list([symbol]), scope.into()])),
        };
        self.note_search(scope, symbol, value.as_ref());
        value
    }

    pub fn variable(&self, start: Sexp, name: &str, functions_only: bool) -> Option<Robj> {
        let symbol = self.symbol(name)?;
        if name == "..." {
            let scope = self.outwards(start).find(|scope| !matches!(scope.binding(symbol), Binding::Absent))?;
            let dots = self.callbacks.call("force_dots", &[scope]);
            self.note_search(scope, symbol, Some(&dots));
            return Some(dots);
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
