//! What the compiler can ask about a call, and what it can be told.

use std::sync::Arc;

use super::Layout;
use crate::host::{Computed, Home, Kind};

/// A host object, numbered in the order of discovery.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(pub(super) usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Path {
    Function,
    Argument(usize),
    Attribute(Node, String),
    Item(Node, usize),
    Variable { closure: Node, name: String, functions_only: bool },
    InPackage { package: String, name: String, exported: bool },
    OwnFunction(String),
    Method { name: String, caller: Option<Node>, generic: Option<Node> },
    S4Method(Node, Vec<String>),
    Option(String),
    FormulaClosure(Node),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    NumberStyle,
    Find(Path),
    Kind(Node),
    AttributeNames(Node),
    /// The object's length, or with an index, that cell of it taken as a size.
    Size(Node, Option<usize>),
    ExactLength(Node),
    Numbers(Node),
    Strings(Node),
    /// The different strings of a vector, or none if there are very many.
    DistinctStrings(Node),
    Collation(Vec<String>),
    /// Whether the first cell is `NA` or NaN.
    IsMissing(Node),
    /// Whether it is a sequence of positions that counts up in ones.
    IsRange(Node),
    IsResident(Node),
    Source(Node),
    SameClosure(Node, Node),
    Layout(Node),
    Home(Node),
    HasMethods(String),
    PlainMethodBehind(String),
    S4Signature(Node),
    IsPure(Node),
    Compute(Recipe),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    NumberStyle(NumberStyle),
    Found(Option<Node>),
    Kind(Kind),
    Names(Vec<String>),
    Exactly(usize),
    /// Equal sizes share a number, so that the compiler can rely on their being equal.
    Varying {
        number: usize,
        long: bool,
    },
    TooLong,
    /// Integers as they are; doubles by their bits.
    Numbers(Vec<i64>),
    Strings(Vec<Option<String>>),
    Flag(bool),
    Source(Arc<str>),
    Layout(Option<Layout>),
    Home(Option<Home>),
    Computed(Computed<Node>),
}

/// A [`Computation`](crate::Computation) on the objects of a call.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Recipe {
    pub code: String,
    pub variables: String,
    pub objects: Vec<Node>,
    pub scope: Node,
}

impl Path {
    /// The name that code reaches the object by.
    pub fn name(&self) -> Option<&str> {
        if let Path::Variable { name, .. } | Path::InPackage { name, .. } = self { Some(name) } else { None }
    }
}

/// The options by which R writes numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct NumberStyle {
    pub scipen: i32,
    pub decimal_mark: String,
}

impl Default for NumberStyle {
    fn default() -> NumberStyle {
        NumberStyle { scipen: 0, decimal_mark: ".".into() }
    }
}
