//! Answers the compiler's questions from a script and the values of one call.

use std::cell::RefCell;
use std::sync::Arc;

use gpuapply_compiler::{Handle, Host, IMPLICIT_CLASSES, Kind, MethodSearch, library_mentions};

use super::call::Call;
use super::value::{Cells, Value};

/// R has methods for these that change what arithmetic or subscripts mean, and without R they cannot be read.
const CLASSES_THAT_NEED_R: [&str; 12] = [
    "Date",
    "POSIXct",
    "POSIXlt",
    "difftime",
    "ts",
    "mts",
    "numeric_version",
    "octmode",
    "hexmode",
    "roman",
    "noquote",
    "dendrogram",
];

/// The first handles are the script's functions, in order. The rest are other objects, as they are asked for.
pub(super) struct ScriptHost<'c> {
    call: &'c Call<'c>,
    objects: RefCell<Vec<Object<'c>>>,
}

#[derive(Clone)]
enum Object<'c> {
    Value(&'c Value<'c>),
    /// A function that the script does not define. The compiler either has it or refuses it by name.
    Builtin(String),
}

impl<'c> ScriptHost<'c> {
    pub fn new(call: &'c Call<'c>) -> ScriptHost<'c> {
        ScriptHost { call, objects: RefCell::default() }
    }

    pub fn handle(&self, value: &'c Value<'c>) -> Handle {
        self.add(Object::Value(value))
    }

    pub fn function(&self, name: &str) -> Option<Handle> {
        self.call.script.functions.get_index_of(name).map(Handle)
    }

    fn add(&self, object: Object<'c>) -> Handle {
        let mut objects = self.objects.borrow_mut();
        objects.push(object);
        Handle(self.call.script.functions.len() + objects.len() - 1)
    }

    fn object(&self, handle: Handle) -> Option<Object<'c>> {
        Some(self.objects.borrow()[handle.0.checked_sub(self.call.script.functions.len())?].clone())
    }

    fn value(&self, handle: Handle) -> Option<&'c Value<'c>> {
        if let Object::Value(value) = self.object(handle)? { Some(value) } else { None }
    }
}

impl Host for ScriptHost<'_> {
    fn kind(&self, object: Handle) -> Kind {
        match self.object(object) {
            None => Kind::Closure,
            Some(Object::Builtin(name)) => Kind::Builtin(name),
            Some(Object::Value(value)) => match value.cells {
                Cells::Null => Kind::Null,
                Cells::Logical(_) => Kind::Logical,
                Cells::Integer(_) | Cells::Range(..) => Kind::Integer,
                Cells::Double(_) => Kind::Double,
                Cells::Complex(_) => Kind::Complex,
                Cells::Character(_) => Kind::Character,
                Cells::List(_) => Kind::List,
            },
        }
    }

    fn length(&self, object: Handle) -> usize {
        self.value(object).map_or(1, Value::len)
    }

    fn attribute_names(&self, object: Handle) -> Vec<String> {
        self.value(object).iter().flat_map(|value| &value.attributes).map(|(name, _)| name.clone()).collect()
    }

    fn attribute(&self, object: Handle, name: &str) -> Option<Handle> {
        Some(self.handle(self.value(object)?.attribute(name)?))
    }

    fn item(&self, list: Handle, index: usize) -> Handle {
        self.handle(&self.value(list).and_then(Value::items).unwrap_or_default()[index])
    }

    fn integers(&self, object: Handle) -> &[i32] {
        self.value(object).and_then(Value::integers).unwrap_or_default()
    }

    fn doubles(&self, object: Handle) -> &[f64] {
        let cells = self.value(object).and_then(|value| value.doubles().or(value.complexes().map(<[_]>::as_flattened)));
        cells.unwrap_or_default()
    }

    fn strings(&self, object: Handle) -> Vec<Option<String>> {
        self.value(object).and_then(Value::strings).unwrap_or_default().to_vec()
    }

    fn range_start(&self, object: Handle) -> Option<i32> {
        if let Cells::Range(range, _) = &self.value(object)?.cells { Some(*range.start()) } else { None }
    }

    fn source(&self, closure: Handle) -> Arc<str> {
        self.call.script.functions[closure.0].text.clone()
    }

    fn lookup(&self, _closure: Handle, name: &str, functions_only: bool) -> Option<Handle> {
        let global = self.call.globals.get(name).filter(|_| !functions_only);
        let own = global.map(|value| self.handle(value)).or_else(|| self.function(name));
        own.or_else(|| functions_only.then(|| self.add(Object::Builtin(name.into()))))
    }

    fn lookup_in_package(&self, package: &str, name: &str, _exported: bool) -> Option<Handle> {
        let is_own = matches!(package, "base" | "stats" | "utils");
        Some(self.add(Object::Builtin(if is_own { name.into() } else { format!("{package}::{name}") })))
    }

    fn same_closure(&self, first: Handle, second: Handle) -> bool {
        first == second
    }

    fn method(&self, search: MethodSearch<'_>) -> Option<Handle> {
        let needs_r = search.name.rsplit_once('.').is_some_and(|(_, class)| CLASSES_THAT_NEED_R.contains(&class));
        self.function(search.name).or_else(|| needs_r.then(|| self.add(Object::Builtin(search.name.into()))))
    }

    /// Without R's source, the library's own form of the function has to tell what it reaches.
    fn plain_method_behind(&self, function: &str, generics: &[&str]) -> Option<String> {
        let reached = generics.iter().filter(|&&generic| generic != function && library_mentions(function, generic));
        let mut methods = reached.flat_map(|generic| IMPLICIT_CLASSES.map(|class| format!("{generic}.{class}")));
        methods.find(|method| self.function(method).is_some())
    }

    fn has_methods(&self, class: &str, generics: &[&str]) -> bool {
        let is_defined = |generic: &&str| self.function(&format!("{generic}.{class}")).is_some();
        CLASSES_THAT_NEED_R.contains(&class) || generics.iter().any(is_defined)
    }
}
