//! What the compiler may ask of the program that embeds it, and the description of one call.

use std::sync::Arc;

/// Names one of the host's objects until the call ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle(pub usize);

/// What an object is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    Logical,
    Integer,
    Double,
    Complex,
    Character,
    List,
    /// A function written in R, by the user or in a contributed package.
    Closure,
    /// A function of R's own packages (base, stats, utils and so on) or of gpuapply, by its name there.
    Builtin(String),
    /// Anything else, described to fit "`x` is ...": "an environment", "an active binding".
    Other(String),
}

/// The objects and variables of the embedding program. Logical and integer `NA` is `i32::MIN`.
pub trait Host {
    fn kind(&self, object: Handle) -> Kind;
    fn length(&self, object: Handle) -> usize;
    /// The names of a vector's or list's attributes, as `names(attributes(x))` has them.
    fn attribute_names(&self, object: Handle) -> Vec<String>;
    /// An attribute. Automatic `row.names` are an integer vector for which `range_start` answers;
    /// other numbered rows are a double vector.
    fn attribute(&self, object: Handle, name: &str) -> Option<Handle>;
    /// An item of a list, counted from zero.
    fn item(&self, list: Handle, index: usize) -> Handle;
    /// The values of a logical or integer vector.
    fn integers(&self, object: Handle) -> &[i32];
    /// The values of a double vector, or the interleaved parts of a complex one.
    fn doubles(&self, object: Handle) -> &[f64];
    fn strings(&self, object: Handle) -> Vec<Option<String>>;
    /// The first value of an integer vector that is known, without reading it, to count up in ones.
    fn range_start(&self, object: Handle) -> Option<i32>;
    /// Whether a vector's values are on a device already, so that a kernel has no need of `integers` or `doubles`.
    fn is_resident(&self, _object: Handle) -> bool {
        false
    }
    /// A closure's text, `function(...) ...`, which must parse back to exactly the same numbers.
    fn source(&self, closure: Handle) -> Arc<str>;
    /// The value that `name` has in a closure's environment; for a call, only functions count.
    fn lookup(&self, closure: Handle, name: &str, functions_only: bool) -> Option<Handle>;
    /// The value of `package::name`.
    fn lookup_in_package(&self, closure: Handle, package: &str, name: &str) -> Option<Handle>;
    /// Whether two closures have the same code and environment.
    fn same_closure(&self, first: Handle, second: Handle) -> bool;
    /// The S3 methods for `generic` that R's own packages did not define and that a call from `closure` could
    /// reach, among those for `classes`. Returns the first one's name.
    fn foreign_method(&self, closure: Handle, generic: &str, classes: &[&str]) -> Option<String>;
    /// The R whose answers are wanted where versions differ, as 100 times the major version plus the minor.
    fn r_version(&self) -> i32 {
        402
    }
    /// The value of `getOption(name)`, or `None` for R's default.
    fn option(&self, _name: &str) -> Option<Handle> {
        None
    }
    /// For a model formula, a closure with the formula's environment whose body is the formula.
    fn formula_closure(&self, _object: Handle) -> Option<Handle> {
        None
    }
    /// For each string, how many of the others sort before it.
    fn collate(&self, texts: &[String]) -> Vec<i32> {
        texts.iter().map(|text| texts.iter().filter(|&other| other < text).count() as i32).collect()
    }
}

/// How an argument reaches each element's call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passing {
    Whole,
    /// Element `i` gets `x[[i]]`, recycled.
    Each,
    /// Element `i` gets the `i`th slice of an array over these margins, counted from one, as in `apply`.
    Slices(Vec<usize>),
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub name: Option<String>,
    pub value: Handle,
    pub passing: Passing,
}

/// The call that is made once for each element.
#[derive(Clone, Debug)]
pub struct Call {
    pub function: Handle,
    pub arguments: Vec<Argument>,
}
