//! Finds S3 methods as R would: from the call outwards to the top level, then among those registered for the
//! generic, then further out. Attached packages are passed over.

use std::cell::OnceCell;
use std::collections::HashMap;

use extendr_api::Robj;
use extendr_ffi::{SEXP, SEXPTYPE};
use gpuapply::embed::IMPLICIT_CLASSES;

use crate::callbacks::Callbacks;
use crate::functions;
use crate::scopes::{Scopes, unusable_reason};
use crate::sexp::{Binding, Sexp};
use crate::text;

thread_local! {
    /// The symbol, name and generic of each method for plain data, by R's string for it. Symbols are never collected.
    static PLAIN_METHODS: OnceCell<HashMap<SEXP, (Sexp, String, String)>> = const { OnceCell::new() };
}

pub struct Methods {
    callbacks: Callbacks,
    /// Where R's own packages register the methods of their generics.
    own_tables: Sexp,
    /// The methods for plain data that are not R's own, each with its generic.
    plain: OnceCell<Vec<(String, String)>>,
}

impl Methods {
    pub fn new(callbacks: Callbacks, own_tables: Sexp) -> Methods {
        Methods { callbacks, own_tables, plain: OnceCell::new() }
    }

    fn own_tables(&self) -> impl Iterator<Item = Sexp> {
        (0..self.own_tables.length()).map(|index| self.own_tables.item(index))
    }

    /// `caller` and `generic` are environments, or `None` for those of R's own functions.
    pub fn find(&self, scopes: &Scopes, name: &str, caller: Option<Sexp>, generic: Option<Sexp>) -> Option<Robj> {
        let (symbol, global) = (scopes.symbol(name)?, scopes.global());
        let in_scope = |scope: Sexp| {
            let value = scopes.value_in(scope, symbol)?;
            (Sexp::from(&value).is_function() || unusable_reason(Sexp::from(&value)).is_some()).then_some(value)
        };
        let outwards = || scopes.outwards(caller.unwrap_or_else(Sexp::base_namespace));
        let top = outwards().position(|scope| scope == global || scope.is_namespace()).map_or(usize::MAX, |at| at + 1);
        let registered = || match generic {
            Some(generic) => table_of(scopes, generic).and_then(in_scope),
            None => self.own_tables().find_map(in_scope),
        };
        let further = || {
            let has_global = outwards().take(top).any(|scope| scope == global);
            let between = outwards().skip(top).take_while(|&scope| !has_global && scope != global);
            between.chain([global, Sexp::base_namespace()]).find_map(in_scope)
        };
        let method = outwards().take(top).find_map(in_scope).or_else(registered).or_else(further)?;
        let is_local = || outwards().take(top - 1).any(|scope| in_scope(scope).is_some());
        if !self.is_own(&method) && !is_local() {
            scopes.note_global(name, &method);
        }
        Some(method)
    }

    fn is_own(&self, method: &Robj) -> bool {
        Sexp::from(method).is_function() && functions::builtin_name(Sexp::from(method), self.callbacks).is_some()
    }

    /// The method as R's own functions would find it.
    fn at_top_level(&self, scopes: &Scopes, symbol: Sexp, name: &str) -> Option<Robj> {
        let is_bound = |scope: Sexp| !matches!(scope.binding(symbol), Binding::Absent);
        self.own_tables().chain([scopes.global()]).any(is_bound).then(|| self.find(scopes, name, None, None))?
    }

    pub fn exist_for(&self, scopes: &Scopes, class: &str, generics: &[&str]) -> bool {
        let mut names = generics.iter().map(|generic| [generic, class].join("."));
        names.any(|name| scopes.symbol(&name).and_then(|symbol| self.at_top_level(scopes, symbol, &name)).is_some())
    }

    /// The methods of `generics`, which are the same in every call, that others have written for plain data.
    pub fn for_plain_data(&self, scopes: &Scopes, generics: &[&str]) -> &[(String, String)] {
        let of_generic = |&generic: &&str| {
            IMPLICIT_CLASSES.map(|class| {
                let name = [generic, class].join(".");
                let symbol = Sexp::symbol(&name)?;
                Some((symbol.name(), (symbol, name, generic.to_owned())))
            })
        };
        self.plain.get_or_init(|| {
            PLAIN_METHODS.with(|all| {
                let (all, mut foreign) =
                    (all.get_or_init(|| generics.iter().flat_map(of_generic).flatten().collect()), Vec::new());
                // Every call does this, and listing a scope is far quicker than asking it for each of those names.
                for scope in self.own_tables().chain([scopes.global()]) {
                    let names = scope.variables();
                    let bound = text::cells(Sexp::from(&names)).iter().filter_map(|name| all.get(name));
                    for (_, name, generic) in bound.filter(|(symbol, ..)| self.may_be_foreign(scope.binding(*symbol))) {
                        if self.find(scopes, name, None, None).is_some_and(|method| !self.is_own(&method)) {
                            foreign.push((name.clone(), generic.clone()));
                        }
                    }
                }
                foreign.sort_unstable();
                foreign
            })
        })
    }

    /// A quick test, which most of R's own methods fail.
    fn may_be_foreign(&self, binding: Binding) -> bool {
        let Binding::Value(method) = binding else { return true };
        !method.environment().is_some_and(|home| functions::is_own_environment(home, self.callbacks))
    }
}

/// Where the methods of a generic that was defined in `scope` are registered.
fn table_of(scopes: &Scopes, scope: Sexp) -> Option<Sexp> {
    let top = scopes.outwards(scope).find(|&scope| scope == scopes.global() || scope.is_namespace())?;
    let table = scopes.value_in(top, Sexp::symbol(".__S3MethodsTable__.")?)?;
    Some(Sexp::from(&table)).filter(|table| table.kind() == SEXPTYPE::ENVSXP)
}
