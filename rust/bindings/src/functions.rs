//! What is remembered between calls about R functions: which are R's own, and the text of the others.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::Hash;
use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::sync::Arc;

use extendr_api::Robj;
use gpuapply::embed::Home;

use crate::callbacks::Callbacks;
use crate::sexp::{Binding, Sexp};
use crate::text;

const OWN_PACKAGES: [&str; 10] =
    ["base", "stats", "utils", "parallel", "methods", "graphics", "grDevices", "tools", "datasets", "gpuapply"];

/// A closure's text, and the values that stand in it under made-up names.
pub struct Source {
    pub text: Arc<str>,
    pub spliced: Vec<(String, Robj)>,
}

/// Symbols, which are never collected, and their names.
type Variables = Rc<[(Sexp, String)]>;

/// Answers by address. An entry protects the objects at its addresses, so that none can be reused.
struct Memo<K, V>(RefCell<HashMap<K, (V, Vec<Robj>)>>);

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    const CAPACITY: usize = 1024;

    /// Never dropped, because R is gone by the time that the thread ends.
    fn lasting() -> ManuallyDrop<Self> {
        ManuallyDrop::new(Self(RefCell::default()))
    }

    fn get(&self, key: K, objects: &[Sexp], compute: impl FnOnce() -> V) -> V {
        if let Some((value, _)) = self.0.borrow().get(&key) {
            return value.clone();
        }
        // Both steps can run R code that comes back here, so nothing is borrowed yet.
        let value = compute();
        let protected = objects.iter().map(|object| object.protect()).collect();
        let mut entries = self.0.borrow_mut();
        if entries.len() >= Self::CAPACITY {
            entries.clear();
        }
        entries.insert(key, (value.clone(), protected));
        value
    }
}

thread_local! {
    static OWN_ENVIRONMENTS: ManuallyDrop<Memo<Sexp, bool>> = Memo::lasting();
    static BUILTIN_NAMES: ManuallyDrop<Memo<Sexp, Option<String>>> = Memo::lasting();
    static OWN_FUNCTIONS: ManuallyDrop<Memo<String, Option<Robj>>> = Memo::lasting();
    static VARIABLES: ManuallyDrop<Memo<Sexp, Variables>> = Memo::lasting();
    static PURE: ManuallyDrop<Memo<Sexp, bool>> = Memo::lasting();
    static HOMES: ManuallyDrop<Memo<Sexp, Home>> = Memo::lasting();
    static SOURCES: ManuallyDrop<Memo<[Sexp; 2], Rc<Source>>> = Memo::lasting();
}

/// Whether an environment is the namespace, or the attached exports, of one of R's own packages or of this one.
pub fn is_own_environment(environment: Sexp, callbacks: Callbacks) -> bool {
    // The base environment alone has no parent and no name. Users' frames must not be kept alive here.
    let may_be_package = environment.is_namespace() || environment.attribute("path").is_some();
    (may_be_package || environment.parent().is_none())
        && OWN_ENVIRONMENTS.with(|memo| {
            memo.get(environment, &[environment], || {
                let package = text::first(Sexp::from(&callbacks.call("package_of", &[environment])));
                package.is_some_and(|package| OWN_PACKAGES.contains(&package.as_str()))
            })
        })
}

/// The name that a function has in R's own packages, whatever name it was reached by.
pub fn builtin_name(function: Sexp, callbacks: Callbacks) -> Option<String> {
    let home = function.environment();
    if home.is_some_and(|home| !is_own_environment(home, callbacks)) {
        return None;
    }
    BUILTIN_NAMES.with(|memo| {
        memo.get(function, &[function], || {
            home.and_then(|home| name_by_address(function, home))
                .or_else(|| text::first(Sexp::from(&callbacks.call("builtin_name", &[function]))))
        })
    })
}

/// The package in whose namespace a closure was defined.
pub fn home(function: Sexp, callbacks: Callbacks) -> Option<Home> {
    let scope = function.environment()?;
    let is_top = |scope: &Sexp| scope.is_namespace() || *scope == Sexp::global_environment();
    let namespace =
        std::iter::successors(Some(scope), |scope| scope.parent()).find(is_top).filter(|top| top.is_namespace())?;
    let describe = |name| {
        let package = text::first(Sexp::from(&callbacks.call("package_of", &[namespace]))).unwrap_or_default();
        Home { comes_with_r: package != "gpuapply" && OWN_PACKAGES.contains(&package.as_str()), package, name }
    };
    // A closure that a function made is not kept alive here, since it may hold much data.
    Some(HOMES.with(|memo| match scope == namespace {
        true => memo.get(function, &[function], || describe(name_by_address(function, namespace))),
        false => memo.get(namespace, &[namespace], || describe(None)),
    }))
}

/// Unlike a search by value, this loads none of the package's other functions.
fn name_by_address(function: Sexp, namespace: Sexp) -> Option<String> {
    let list = || {
        let mut names: Vec<String> = text::all(Sexp::from(&namespace.variables())).into_iter().flatten().collect();
        names.retain(|name| name != ".Last.value");
        names.sort_unstable();
        names.into_iter().filter_map(|name| Some((Sexp::symbol(&name)?, name))).collect()
    };
    // Other environments may gain names.
    let variables =
        if namespace.is_namespace() { VARIABLES.with(|memo| memo.get(namespace, &[namespace], list)) } else { list() };
    let found =
        variables.iter().find(|(symbol, _)| matches!(namespace.binding(*symbol), Binding::Value(v) if v == function));
    found.map(|(_, name)| name.clone())
}

pub fn source(closure: Sexp, callbacks: Callbacks) -> Rc<Source> {
    let code = closure.code();
    SOURCES.with(|memo| {
        memo.get(code, &code, || {
            let answer = callbacks.call("closure_source", &[closure]);
            let [text, names, values] = [0, 1, 2].map(|index| Sexp::from(&answer).item(index));
            let names = text::all(names).into_iter().flatten();
            Rc::new(Source {
                text: text::first(text).unwrap_or_default().into(),
                spliced: names.enumerate().map(|(index, name)| (name, values.item(index).protect())).collect(),
            })
        })
    })
}

pub fn own_function(name: &str, callbacks: Callbacks) -> Option<Robj> {
    let find = || Some(callbacks.ask("own_function", [name.into()]));
    OWN_FUNCTIONS.with(|memo| memo.get(name.into(), &[], || find().filter(|found| Sexp::from(found).is_function())))
}

pub fn is_pure(function: Sexp, callbacks: Callbacks) -> bool {
    let ask = || {
        let home = home(function, callbacks);
        let name = builtin_name(function, callbacks).or(home.clone().and_then(|home| home.name)).unwrap_or_default();
        let package = home.map_or("base".into(), |home| home.package);
        callbacks.ask("is_pure", [package.into(), name.into()]).as_bool() == Some(true)
    };
    PURE.with(|memo| memo.get(function, &[function], ask))
}
