//! The functions that are written in Rust, as the evaluator sees them.

use std::rc::Rc;

use gpuapply_syntax::Call;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Evaluator;
use crate::inputs::Generics;
use crate::prelude;
use crate::prelude::{Dispatching, Traits};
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
    pub(super) traits: Traits,
    pub run: Run,
}

/// Names, formals and then tags as in the prelude, each separated by spaces, and the code that they share.
pub type Table = &'static [(&'static str, &'static str, Run)];

/// What keeps a function from being compiled, where more can be said than that the library lacks it.
pub struct Advice {
    pub reason: String,
    pub hint: &'static str,
}

type Advise = fn(&str) -> Option<Advice>;

pub struct Builtins {
    by_name: FxHashMap<&'static str, Builtin>,
    pub(super) advise: Advise,
    generics: Generics,
    /// The classes that the whole library allows for.
    stock_classes: FxHashSet<&'static str>,
}

impl Builtins {
    /// The functions in `tables`, each under its topic.
    pub fn new(tables: &[(&'static str, Table)], advise: Advise) -> Builtins {
        let mut by_name = FxHashMap::default();
        for &(topic, table) in tables {
            for &(names, formals, run) in table {
                for name in names.split(' ') {
                    let (traits, formals) = (Traits::parse(formals), formals.split('@').next().unwrap_or_default());
                    by_name.insert(
                        name,
                        Builtin { name, topic, formals: formals.split_whitespace().collect(), traits, run },
                    );
                }
            }
        }
        let (mut generics, mut stock_classes) = (Generics::default(), FxHashSet::default());
        let own = by_name.values().map(|builtin| (builtin.name, builtin.traits.clone()));
        for (name, traits) in own.chain(prelude::all_traits().map(|(name, traits)| (name, traits.clone()))) {
            stock_classes.extend(traits.makes);
            match traits.dispatching {
                Dispatching::Never => {}
                Dispatching::Always => generics.of_plain_data.push(name),
                Dispatching::Internal(group) => generics.all.extend(group.into_iter().chain([name])),
            }
        }
        generics.all.extend(&generics.of_plain_data);
        generics.all.sort_unstable();
        generics.all.dedup();
        Builtins { by_name, advise, generics, stock_classes }
    }

    pub fn generics(&self) -> &Generics {
        &self.generics
    }

    pub(super) fn is_stock_class(&self, class: &str) -> bool {
        self.stock_classes.contains(class)
    }

    /// What the built-in or the prelude's function of this name declares.
    pub(super) fn traits(&self, name: &str) -> Option<&Traits> {
        self.find(name).map(|builtin| &builtin.traits).or_else(|| prelude::traits(name))
    }

    pub(super) fn find(&self, name: &str) -> Option<&Builtin> {
        self.by_name.get(name)
    }

    /// The names and topics of those that users can call.
    pub fn public_names(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.by_name
            .values()
            .filter(|builtin| prelude::is_public(builtin.name))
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
