//! Finds S3 methods as R would: from the call outwards to the top level, then among those registered for the
//! generic, then further out. Attached packages are passed over.

use std::cell::OnceCell;

use extendr_api::Robj;
use gpuapply::embed::IMPLICIT_CLASSES;

use crate::callbacks::Callbacks;
use crate::functions;
use crate::scopes::{Scopes, unusable_reason};
use crate::sexp::{Binding, Sexp};

thread_local! {
    /// The name of each method for plain data, and its generic. Symbols are never collected.
    static PLAIN_METHODS: OnceCell<Vec<(Sexp, String, String)>> = const { OnceCell::new() };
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
        let candidates = || {
            let of_generic =
                |&generic: &&str| IMPLICIT_CLASSES.map(|class| ([generic, class].join("."), generic.to_owned()));
            let named = generics.iter().flat_map(of_generic);
            named.filter_map(|(name, generic)| Some((Sexp::symbol(&name)?, name, generic))).collect()
        };
        self.plain.get_or_init(|| {
            PLAIN_METHODS.with(|all| {
                let found =
                    all.get_or_init(candidates).iter().filter(|(symbol, ..)| self.may_be_foreign(scopes, *symbol));
                let foreign = found.filter(|(symbol, name, _)| {
                    self.at_top_level(scopes, *symbol, name).is_some_and(|method| !self.is_own(&method))
                });
                foreign.map(|(_, name, generic)| (name.clone(), generic.clone())).collect()
            })
        })
    }

    /// A quick test, since every call makes it for hundreds of names.
    fn may_be_foreign(&self, scopes: &Scopes, symbol: Sexp) -> bool {
        self.own_tables().chain([scopes.global()]).any(|scope| match scope.binding(symbol) {
            Binding::Absent => false,
            Binding::Value(method) => {
                !method.environment().is_some_and(|home| functions::is_own_environment(home, self.callbacks))
            }
            _ => true,
        })
    }
}

/// Where the methods of a generic that was defined in `scope` are registered.
fn table_of(scopes: &Scopes, scope: Sexp) -> Option<Sexp> {
    let top = scopes.outwards(scope).find(|&scope| scope == scopes.global() || scope.is_namespace())?;
    let table = scopes.value_in(top, Sexp::symbol(".__S3MethodsTable__.")?)?;
    Some(Sexp::from(&table)).filter(|table| table.kind() == extendr_ffi::SEXPTYPE::ENVSXP)
}
