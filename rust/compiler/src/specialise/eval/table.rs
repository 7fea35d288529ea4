//! The functions that are written in Rust, as the evaluator sees them.

use std::rc::Rc;

use gpuapply_syntax::Call;
use rustc_hash::FxHashMap;

use super::{Evaluator, forms};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Arg, FrameId, Value};

/// Gets the call as written, its frame, and whether its value is used.
type Special = fn(&mut Evaluator<'_, '_>, &Rc<Call>, FrameId, bool) -> Flow<Value>;
type Strict = fn(&mut Evaluator<'_, '_>, &Invocation) -> Flow<Value>;

#[derive(Clone, Copy, Debug)]
pub enum Run {
    Special(Special),
    /// Runs once for each combination of the alternatives of its arguments.
    Split(Strict),
    /// Takes unions as they are.
    Whole(Strict),
}

#[derive(Debug)]
pub struct Builtin {
    pub name: &'static str,
    topic: &'static str,
    pub(super) formals: Vec<&'static str>,
    pub run: Run,
}

/// Names and formals, each separated by spaces, and the code that they share.
pub type Table = &'static [(&'static str, &'static str, Run)];

/// Why a function cannot be compiled, and what to write instead.
pub type Advise = fn(&str) -> (String, &'static str);

pub struct Builtins {
    by_name: FxHashMap<&'static str, Builtin>,
    pub(super) advise: Advise,
}

impl Builtins {
    /// The evaluator's own forms, and the functions in `tables`, each under its topic.
    pub fn new(tables: &[(&'static str, Table)], advise: Advise) -> Builtins {
        let mut by_name = FxHashMap::default();
        for &(topic, table) in forms::TABLES.iter().chain(tables) {
            for &(names, formals, run) in table {
                for name in names.split(' ') {
                    by_name.insert(name, Builtin { name, topic, formals: formals.split_whitespace().collect(), run });
                }
            }
        }
        Builtins { by_name, advise }
    }

    pub(super) fn find(&self, name: &str) -> Option<&Builtin> {
        self.by_name.get(name)
    }

    /// The names and topics of those that users can call.
    pub fn public_names(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let is_public = |name: &str| name == "...length" || !name.starts_with(['.', '#']);
        self.by_name
            .values()
            .filter(move |builtin| is_public(builtin.name))
            .map(|builtin| (builtin.name, builtin.topic))
    }
}

/// A call of a strict built-in. Indexing gives a formal's value, which is `Missing` if there is none.
pub struct Invocation {
    pub name: &'static str,
    pub(super) formals: Vec<Value>,
    pub dots: Vec<Arg>,
    pub frame: FrameId,
}

impl std::ops::Index<usize> for Invocation {
    type Output = Value;

    fn index(&self, formal: usize) -> &Value {
        &self.formals[formal]
    }
}
