//! R's objects and variables, as the compiler sees them. A handle is an object's address.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use extendr_api::Robj;
use extendr_ffi::{SEXP, SEXPTYPE};
use gpuapply::embed::{Computation, Computed, Handle, Home, Host, Kind, MethodSearch};

use crate::callbacks::Callbacks;
use crate::datum::Datum;
use crate::matrices::Matrices;
use crate::methods::Methods;
use crate::scopes::{self, Scopes};
use crate::sexp::Sexp;
use crate::text::{self, Originals};
use crate::{functions, sequences};

/// How the names that R/source.R makes up begin.
const SPLICED_PREFIX: &str = ".spliced";
/// The name that it gives to a body that it cannot write out.
const UNWRITTEN_BODY: &str = "its body";

pub struct RHost {
    callbacks: Callbacks,
    pub scopes: Scopes,
    methods: Methods,
    pub strings: Originals,
    pub matrices: Matrices,
    /// Whether the code calls `set.seed`, whose effect depends on R's choice of generator.
    pub sets_seed: Cell<bool>,
    /// Whether the call has a sequence that R would send to a worker as it once was.
    pub has_changed_sequence: Cell<bool>,
    /// Protects every object with a handle that the call's own arguments do not.
    kept: RefCell<Vec<Robj>>,
    /// Automatic row names too short for R to store as a range.
    short_ranges: RefCell<Vec<Handle>>,
}

pub fn handle(object: Sexp) -> Handle {
    Handle(object.0.expose_provenance())
}

pub fn object(handle: Handle) -> Sexp {
    Sexp(std::ptr::with_exposed_provenance_mut::<()>(handle.0) as SEXP)
}

/// Where a function's free names are found.
fn scope_of(function: Handle) -> Sexp {
    object(function).environment().unwrap_or_else(Sexp::global_environment)
}

impl RHost {
    pub fn new(callbacks: Callbacks, scopes: Scopes, methods: Methods) -> Self {
        Self {
            callbacks,
            scopes,
            methods,
            strings: Originals::default(),
            matrices: Matrices::new(callbacks),
            sets_seed: Cell::new(false),
            has_changed_sequence: Cell::new(false),
            kept: RefCell::default(),
            short_ranges: RefCell::default(),
        }
    }

    fn keep(&self, value: Robj) -> Handle {
        let handle = handle(Sexp::from(&value));
        self.kept.borrow_mut().push(value);
        handle
    }

    /// The vector that holds an object's values.
    fn cells(&self, handle: Handle) -> Sexp {
        self.matrices.get(object(handle)).map_or(object(handle), |matrix| matrix.cells())
    }

    fn function_kind(&self, function: Sexp) -> Kind {
        let Some(name) = functions::builtin_name(function, self.callbacks) else { return Kind::Closure };
        self.sets_seed.set(self.sets_seed.get() || name == "set.seed");
        Kind::Builtin(name)
    }

    fn spliced(&self, closure: Sexp, name: &str) -> Option<Robj> {
        if !(name.starts_with(SPLICED_PREFIX) || name == UNWRITTEN_BODY) || closure.environment().is_none() {
            return None;
        }
        let source = functions::source(closure, self.callbacks);
        source.spliced.iter().find(|(spliced, _)| spliced == name).map(|(_, value)| value.clone())
    }
}

impl Host for RHost {
    fn kind(&self, handle: Handle) -> Kind {
        let value = object(handle);
        if let Some(matrix) = self.matrices.get(value) {
            return if matrix.resident.element.is_integer() { Kind::Integer } else { Kind::Double };
        }
        if self.scopes.is_for_workers() && sequences::is_changed(value) {
            self.has_changed_sequence.set(true);
        }
        let other = |what: &str| Kind::Other(what.to_owned());
        match value.kind() {
            // The methods package masks base R's function with a generic, whose default it is.
            _ if value.is_s4() && value.attribute("generic").and_then(text::first).as_deref() == Some("kronecker") => {
                Kind::Builtin("kronecker".into())
            }
            _ if value.is_s4() && value.attribute("generic").is_some() && value.is_function() => Kind::Closure,
            _ if value.is_s4() => other(if value.is_function() { "an S4 function" } else { "an S4 object" }),
            _ if value.is_function() => self.function_kind(value),
            SEXPTYPE::NILSXP => Kind::Null,
            SEXPTYPE::LGLSXP => Kind::Logical,
            SEXPTYPE::INTSXP => Kind::Integer,
            SEXPTYPE::REALSXP => Kind::Double,
            SEXPTYPE::CPLXSXP => Kind::Complex,
            SEXPTYPE::STRSXP => Kind::Character,
            SEXPTYPE::VECSXP => Kind::List,
            SEXPTYPE::ENVSXP => other("an environment"),
            SEXPTYPE::LANGSXP if value.attribute(".Environment").is_some() => other("a formula"),
            SEXPTYPE::LANGSXP => other("a call"),
            SEXPTYPE::SYMSXP => other("a symbol"),
            SEXPTYPE::LISTSXP => other("a pairlist"),
            SEXPTYPE::RAWSXP => other("a raw vector"),
            SEXPTYPE::EXTPTRSXP => other("an external pointer"),
            SEXPTYPE::EXPRSXP => scopes::unusable_reason(value).map_or_else(|| other("an expression"), Kind::Other),
            _ => other("one of R's internal objects"),
        }
    }

    fn length(&self, handle: Handle) -> usize {
        self.matrices.get(object(handle)).map_or_else(|| object(handle).length(), |matrix| matrix.resident.length())
    }

    fn attribute_names(&self, handle: Handle) -> Vec<String> {
        if let Some(matrix) = self.matrices.get(object(handle)) {
            return matrix.attribute_names();
        }
        let names = object(handle).attribute_names();
        let mut names: Vec<String> = text::all(Sexp::from(&names)).into_iter().flatten().collect();
        names.sort_by_key(|name| name != "names");
        names
    }

    fn attribute(&self, handle: Handle, name: &str) -> Option<Handle> {
        if let Some(matrix) = self.matrices.get(object(handle)) {
            return matrix.attribute(name).map(self::handle);
        }
        let value = object(handle).attribute(name)?;
        let numbers_rows = name == "row.names" && value.kind() == SEXPTYPE::INTSXP;
        let attribute = self.keep(if numbers_rows {
            self.callbacks.call("row_numbers", &[object(handle)])
        } else {
            value.protect()
        });
        if numbers_rows && object(attribute).kind() == SEXPTYPE::INTSXP && object(attribute).length() <= 2 {
            self.short_ranges.borrow_mut().push(attribute);
        }
        Some(attribute)
    }

    fn item(&self, list: Handle, index: usize) -> Handle {
        let item = object(list).item(index);
        if object(list).is_altrep() { self.keep(item.protect()) } else { handle(item) }
    }

    fn integers(&self, handle: Handle) -> &[i32] {
        let vector = self.cells(handle);
        assert!(matches!(vector.kind(), SEXPTYPE::LGLSXP | SEXPTYPE::INTSXP), "not a vector of integers");
        // SAFETY: the type is right, and R copies a vector that we refer to rather than change it.
        unsafe { vector.values(vector.length()) }
    }

    fn doubles(&self, handle: Handle) -> &[f64] {
        let vector = self.cells(handle);
        let parts = match vector.kind() {
            SEXPTYPE::REALSXP => 1,
            SEXPTYPE::CPLXSXP => 2,
            _ => panic!("not a vector of doubles"),
        };
        // SAFETY: as for integers.
        unsafe { vector.values(vector.length() * parts) }
    }

    fn strings(&self, handle: Handle) -> Vec<Option<String>> {
        self.strings.read(object(handle))
    }

    fn range_start(&self, handle: Handle) -> Option<i32> {
        sequences::range_start(object(handle)).or_else(|| self.short_ranges.borrow().contains(&handle).then_some(1))
    }

    fn is_resident(&self, handle: Handle) -> bool {
        self.matrices.get(object(handle)).is_some()
    }

    fn source(&self, closure: Handle) -> Arc<str> {
        functions::source(object(closure), self.callbacks).text.clone()
    }

    fn lookup(&self, closure: Handle, name: &str, functions_only: bool) -> Option<Handle> {
        let spliced = self.spliced(object(closure), name);
        Some(self.keep(spliced.or_else(|| self.scopes.variable(scope_of(closure), name, functions_only))?))
    }

    fn lookup_in_package(&self, package: &str, name: &str, exported: bool) -> Option<Handle> {
        let found = self.callbacks.ask("package_value", [package.into(), name.into(), exported.into()]);
        let found = Sexp::from(&found);
        (found.length() == 1).then(|| self.keep(found.item(0).protect()))
    }

    fn same_closure(&self, first: Handle, second: Handle) -> bool {
        object(first).identical(object(second))
    }

    fn method(&self, MethodSearch { name, caller, generic }: MethodSearch<'_>) -> Option<Handle> {
        Some(self.keep(self.methods.find(&self.scopes, name, caller.map(scope_of), generic.map(scope_of))?))
    }

    fn has_methods(&self, class: &str, generics: &[&str]) -> bool {
        self.methods.exist_for(&self.scopes, class, generics)
    }

    fn plain_method_behind(&self, function: &str, generics: &[&str]) -> Option<String> {
        let is_reached = |(_, generic): &&(String, String)| {
            self.callbacks.ask("may_reach", [function.into(), generic.as_str().into()]).as_bool() == Some(true)
        };
        self.methods.for_plain_data(&self.scopes, generics).iter().find(is_reached).map(|(name, _)| name.clone())
    }

    fn own_function(&self, name: &str) -> Option<Handle> {
        Some(self.keep(functions::own_function(name, self.callbacks)?))
    }

    fn home(&self, function: Handle) -> Option<Home> {
        let home = functions::home(object(function), self.callbacks)?;
        // An S4 generic has an environment of its own, which may lie in any namespace.
        Some(Home { comes_with_r: home.comes_with_r || object(function).is_s4(), ..home })
    }

    fn s4_signature(&self, generic: Handle) -> Vec<String> {
        text::all(Sexp::from(&self.callbacks.call("s4_signature", &[object(generic)]))).into_iter().flatten().collect()
    }

    fn s4_method(&self, generic: Handle, classes: &[String]) -> Option<Handle> {
        let method = self.callbacks.ask("s4_method", [object(generic).into(), classes.to_vec().into()]);
        Sexp::from(&method).is_function().then(|| self.keep(method))
    }

    fn is_pure(&self, function: Handle) -> bool {
        functions::is_pure(object(function), self.callbacks)
    }

    fn compute(&self, Computation { code, variables, objects, scope }: Computation<'_>) -> Computed<Handle> {
        let objects = Datum::list(objects.iter().map(|&handle| object(handle)));
        let answer =
            self.callbacks.ask("compute_once", [code.into(), variables.into(), objects, scope_of(scope).into()]);
        let [outcome, value] = [0, 1].map(|index| Sexp::from(&answer).item(index));
        match text::first(outcome).as_deref() {
            Some("error") => Computed::Error(text::first(value).unwrap_or_default()),
            Some("varies") => Computed::NotInvariant,
            outcome => Computed::Value { object: self.keep(value.protect()), warns: outcome == Some("warning") },
        }
    }

    fn r_version(&self) -> i32 {
        self.callbacks.call("r_version", &[]).as_integer().unwrap_or_default()
    }

    fn option(&self, name: &str) -> Option<Handle> {
        Some(self.keep(self.callbacks.ask("option_value", [name.into()])))
    }

    fn formula_closure(&self, handle: Handle) -> Option<Handle> {
        let formula = object(handle);
        (formula.kind() == SEXPTYPE::LANGSXP && formula.attribute(".Environment").is_some())
            .then(|| self.keep(self.callbacks.ask("formula_closure", [Datum::list([formula])])))
    }

    fn collate(&self, texts: &[String]) -> Vec<i32> {
        self.integers(self.keep(self.callbacks.ask("collation_ranks", [texts.to_vec().into()]))).to_vec()
    }
}
