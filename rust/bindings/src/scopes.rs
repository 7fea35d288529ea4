//! Finds variables and S3 methods as R would, without letting R's errors through.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use extendr_api::Robj;

use crate::callbacks::Callbacks;
use crate::functions;
use crate::sexp::{Binding, Sexp};

pub struct Scopes {
    callbacks: Callbacks,
    /// Stands in for the global environment, on a worker that has been sent another process's variables.
    globals: Option<Sexp>,
    /// Where R's own packages register the methods of their generics.
    method_tables: Sexp,
    /// For each environment, those from it outwards in which others may have put methods.
    method_homes: RefCell<HashMap<Sexp, Rc<[Robj]>>>,
    /// What was found in or beyond the global environment, and so does not travel with a closure.
    found_globally: RefCell<BTreeMap<String, Robj>>,
}

impl Scopes {
    pub fn new(callbacks: Callbacks, globals: Option<Sexp>, method_tables: Sexp) -> Self {
        Self { callbacks, globals, method_tables, method_homes: RefCell::default(), found_globally: RefCell::default() }
    }

    pub fn found_globally(&self) -> BTreeMap<String, Robj> {
        self.found_globally.take()
    }

    fn outwards(&self, start: Sexp) -> impl Iterator<Item = Sexp> {
        let replace = |scope| self.globals.filter(|_| scope == Sexp::global_environment()).unwrap_or(scope);
        std::iter::successors(Some(replace(start)), move |scope| scope.parent().map(replace))
    }

    fn symbol(&self, name: &str) -> Option<Sexp> {
        let symbol = Sexp::symbol(name)?;
        if name.is_ascii() {
            return Some(symbol);
        }
        Some(Sexp::from(&self.callbacks.call("native_symbol", &[Sexp::from(&Robj::from(name))])))
    }

    /// The value in one environment. What has none to give comes back as R/callbacks.R's `unusable`.
    fn value_in(&self, scope: Sexp, symbol: Sexp) -> Option<Robj> {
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
                self.found_globally.borrow_mut().insert(name.to_owned(), value.clone());
            }
            Some(value)
        })
    }

    /// Whether someone other than R has defined this method where a call from `start` would find it.
    pub fn has_foreign_method(&self, start: Sexp, name: &str) -> bool {
        let Some(symbol) = self.symbol(name) else { return false };
        let homes = self.method_homes(start);
        let defined = homes.iter().filter_map(|home| self.value_in(home.into(), symbol)).any(|value| {
            let value = Sexp::from(&value);
            let imported = || functions::builtin_name(value, self.callbacks).as_deref() == Some(name);
            unusable_reason(value).is_some() || (value.is_function() && !imported())
        });
        defined
            || (0..self.method_tables.length()).any(|index| {
                self.value_in(self.method_tables.item(index), symbol).is_some_and(|method| {
                    let home = Sexp::from(&method).environment();
                    !home.is_some_and(|home| functions::is_own_environment(home, self.callbacks))
                })
            })
    }

    fn method_homes(&self, start: Sexp) -> Rc<[Robj]> {
        if let Some(homes) = self.method_homes.borrow().get(&start) {
            return homes.clone();
        }
        let foreign = self.outwards(start).filter(|&scope| !functions::is_own_environment(scope, self.callbacks));
        let homes: Rc<[Robj]> = foreign.map(Sexp::protect).collect();
        self.method_homes.borrow_mut().insert(start, homes.clone());
        homes
    }
}

/// What a variable is, if it has no value that can be used.
pub fn unusable_reason(value: Sexp) -> Option<String> {
    (value.kind() == extendr_ffi::SEXPTYPE::EXPRSXP)
        .then(|| crate::text::first(value.attribute("gpuapply_unusable")?))?
}
