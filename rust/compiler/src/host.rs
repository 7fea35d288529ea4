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

/// The package in which a closure was defined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home {
    pub package: String,
    /// Its name there, unless another function made it.
    pub name: Option<String>,
    /// Whether the package is a part of R.
    pub comes_with_r: bool,
}

/// The search for one S3 method.
#[derive(Clone, Copy, Debug)]
pub struct MethodSearch<'a> {
    /// As in `mean.Date`.
    pub name: &'a str,
    /// The closure in whose environment the generic was called, unless one of R's own functions called it.
    pub caller: Option<Handle>,
    /// The generic, unless it is one of R's own.
    pub generic: Option<Handle>,
}

/// R code for the host to evaluate once.
#[derive(Clone, Copy, Debug)]
pub struct Computation<'a> {
    pub code: &'a str,
    /// Gives the environment of the code's own variables. It may use `.objects[[k]]`, and `.varies()` for a value that
    /// must not be read.
    pub variables: &'a str,
    pub objects: &'a [Handle],
    /// The closure in whose environment other names are found.
    pub scope: Handle,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Computed<T> {
    Value {
        object: T,
        warns: bool,
    },
    Error(String),
    /// It drew, printed or read what varies, so that running it once is not the same as running it each time.
    NotInvariant,
}

/// The classes whose methods R may try for plain data.
pub const IMPLICIT_CLASSES: [&str; 9] =
    ["matrix", "array", "numeric", "double", "integer", "logical", "character", "list", "default"];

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
    /// The value of `package::name`, or if it need not be `exported`, of `package:::name`.
    fn lookup_in_package(&self, package: &str, name: &str, exported: bool) -> Option<Handle>;
    /// Whether two closures have the same code and environment.
    fn same_closure(&self, first: Handle, second: Handle) -> bool;
    /// The S3 method that R would find.
    fn method(&self, search: MethodSearch<'_>) -> Option<Handle>;
    /// Whether the class has a method for any of the generics.
    fn has_methods(&self, class: &str, generics: &[&str]) -> bool;
    /// A method for plain vectors or matrices, of one of `generics` and not R's own, that R's `function` may reach.
    fn plain_method_behind(&self, function: &str, generics: &[&str]) -> Option<String>;
    /// The function of this name in R's own packages, exported or not.
    fn own_function(&self, _name: &str) -> Option<Handle> {
        None
    }
    /// `None` for a primitive, and for a closure that is in no package.
    fn home(&self, _function: Handle) -> Option<Home> {
        None
    }
    /// The formals on which an S4 generic dispatches.
    fn s4_signature(&self, _generic: Handle) -> Vec<String> {
        Vec::new()
    }
    /// The method that an S4 generic selects for arguments of these classes.
    fn s4_method(&self, _generic: Handle, _classes: &[String]) -> Option<Handle> {
        None
    }
    /// Whether a package's function is known to do nothing but give a value, an error or warnings.
    fn is_pure(&self, _function: Handle) -> bool {
        false
    }
    fn compute(&self, _computation: Computation<'_>) -> Computed<Handle> {
        Computed::NotInvariant
    }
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
