//! Abstract values: R values whose structure is known and whose numbers are IR variables.

use std::rc::Rc;

use gpuapply_syntax::{Expr, Function, Name};

use super::builtins::Builtin;
use super::frames::{FrameId, Promise, Scope, Source};
use crate::inputs::Node;
use crate::ir::{Fact, Ty, Var};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Vector(Rc<Vector>),
    Builtin(&'static Builtin),
    Closure(Rc<Closure>),
    /// One of several kinds of value; the tag says which when the element runs.
    Union(Rc<Union>),
    Formula(Expr, FrameId),
    /// Something that can be passed around but is refused when used.
    Opaque(Rc<Opaque>),
    /// The rest are the contents of variables, and never the value of an expression.
    Promise(Rc<Promise>),
    Dots(Rc<[Arg]>),
    Missing,
    Unbound,
}

/// In the order in which R promotes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    Logical,
    Integer,
    Double,
    Complex,
    Character,
    List,
}

pub type Attributes = Vec<(Name, Value)>;

#[derive(Clone, Debug, PartialEq)]
pub struct Vector {
    pub ty: Type,
    pub length: Var,
    pub data: Data,
    /// Never unions, so the rank and the presence of names are always known.
    pub attributes: Attributes,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    /// A variable for each cell.
    Items(Vec<Var>),
    /// Integers in steps of 1 or -1, of which `fact` holds.
    Range {
        first: Var,
        step: Var,
        fact: Fact,
    },
    Array(Var),
    /// A list whose length is known.
    Fields(Vec<Value>),
    Sequence(Sequence),
}

/// A list of like items. `item` has a hole wherever they may differ. A scalar hole is one column; an array hole
/// is four: a pool of cells, how much of it is used, and each item's start and length.
#[derive(Clone, Debug, PartialEq)]
pub struct Sequence {
    pub item: Value,
    pub columns: Vec<Var>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Union {
    pub tag: Var,
    pub alternatives: Vec<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavour {
    Lazy,
    /// Arguments are evaluated at the call, and the body never sees a union among them.
    Strict,
    Routine,
}

#[derive(Clone, Debug)]
pub struct Closure {
    pub function: Rc<Function>,
    pub scope: Scope,
    pub source: Rc<Source>,
    pub flavour: Flavour,
}

impl PartialEq for Closure {
    fn eq(&self, other: &Closure) -> bool {
        Rc::ptr_eq(&self.function, &other.function) && self.scope == other.scope
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Opaque {
    pub reason: String,
    pub hint: Option<String>,
    /// A host object with a class of its own, whose contents some functions can still read.
    pub classed: Option<Node>,
    pub is_function: bool,
}

/// An argument of a call.
#[derive(Clone, Debug, PartialEq)]
pub struct Arg {
    pub name: Option<Name>,
    /// `Unbound` until `code` has been evaluated or made a promise.
    pub value: Value,
    pub code: Option<(Expr, FrameId)>,
}

impl Arg {
    pub fn of(value: Value) -> Arg {
        Arg { name: None, value, code: None }
    }

    pub fn named(name: &str, value: Value) -> Arg {
        Arg { name: Some(name.into()), value, code: None }
    }
}

impl Type {
    /// The IR type of a cell. Logicals and string codes are integers.
    pub fn cell(self) -> Ty {
        match self {
            Type::Double => Ty::Real,
            Type::Complex => Ty::Complex,
            _ => Ty::Int,
        }
    }

    pub fn fact(self) -> Fact {
        if self == Type::Logical { Fact::between(0.0, 1.0).or_missing() } else { Fact::unknown(self.cell()) }
    }

    pub fn name(self) -> &'static str {
        ["logical", "integer", "double", "complex", "character", "list"][self as usize]
    }
}

impl From<Vector> for Value {
    fn from(vector: Vector) -> Value {
        Value::Vector(Rc::new(vector))
    }
}

impl Vector {
    pub fn new(ty: Type, length: Var, data: Data) -> Vector {
        Vector { ty, length, data, attributes: Vec::new() }
    }

    pub fn attribute(&self, name: &str) -> Option<&Value> {
        self.attributes.iter().find(|(found, _)| &**found == name).map(|(_, value)| value)
    }

    pub fn vector_attribute(&self, name: &str) -> Option<&Vector> {
        self.attribute(name)?.as_vector()
    }

    /// Sets an attribute without checking it; `NULL` removes it.
    pub fn set(&mut self, name: &str, value: Value) {
        match self.attributes.iter().position(|(found, _)| &**found == name) {
            Some(at) if value == Value::Null => drop(self.attributes.remove(at)),
            Some(at) => self.attributes[at].1 = value,
            None if value == Value::Null => {}
            None => self.attributes.push((name.into(), value)),
        }
    }

    pub fn with(mut self, name: &str, value: Option<impl Into<Value>>) -> Vector {
        self.set(name, value.map_or(Value::Null, Into::into));
        self
    }

    pub fn with_attributes_of(self, model: &Vector) -> Vector {
        Vector { attributes: model.attributes.clone(), ..self }
    }

    pub fn bare(&self) -> Vector {
        Vector::new(self.ty, self.length, self.data.clone())
    }

    pub fn dim(&self) -> Option<&[Var]> {
        if let Data::Items(extents) = &self.vector_attribute("dim")?.data { Some(extents) } else { None }
    }

    /// The labels along one dimension.
    pub fn dimnames(&self, dimension: usize) -> Option<&Vector> {
        self.vector_attribute("dimnames")?.fields()?.get(dimension)?.as_vector()
    }

    /// As `names()`, which takes them from the `dimnames` of a one-dimensional array.
    pub fn names(&self) -> Option<&Vector> {
        if self.dim().is_some_and(|dim| dim.len() == 1) { self.dimnames(0) } else { self.vector_attribute("names") }
    }

    pub fn fields(&self) -> Option<&[Value]> {
        if let Data::Fields(fields) = &self.data { Some(fields) } else { None }
    }
}

impl Value {
    pub fn opaque(reason: String, hint: Option<&str>) -> Value {
        Value::Opaque(Rc::new(Opaque { reason, hint: hint.map(Into::into), classed: None, is_function: false }))
    }

    pub fn as_vector(&self) -> Option<&Vector> {
        if let Value::Vector(vector) = self { Some(vector) } else { None }
    }

    pub fn is_function(&self) -> bool {
        matches!(self, Value::Builtin(_) | Value::Closure(_))
    }

    pub fn alternatives(&self) -> &[Value] {
        if let Value::Union(union) = self { &union.alternatives } else { std::slice::from_ref(self) }
    }

    /// Whether `test` holds of the value or of anything inside it.
    pub fn contains(&self, test: &impl Fn(&Value) -> bool) -> bool {
        test(self)
            || match self {
                Value::Union(union) => union.alternatives.iter().any(|inner| inner.contains(test)),
                Value::Vector(vector) => {
                    let in_data = match &vector.data {
                        Data::Fields(fields) => fields.iter().any(|field| field.contains(test)),
                        Data::Sequence(sequence) => sequence.item.contains(test),
                        _ => false,
                    };
                    in_data || vector.attributes.iter().any(|(_, inner)| inner.contains(test))
                }
                _ => false,
            }
    }

    /// Whether it refers to the variables of a call inside the compiled code.
    pub fn holds_frame(&self, since: FrameId) -> bool {
        self.contains(&|inner| match inner {
            Value::Closure(closure) => matches!(closure.scope, Scope::Frame(frame) if frame >= since),
            Value::Formula(_, frame) => *frame >= since,
            _ => false,
        })
    }

    /// The same value with each variable replaced, in a fixed order. A sequence's `item` is left alone.
    pub fn map_leaves(&self, replace: &mut dyn FnMut(Var) -> Var) -> Value {
        match self {
            Value::Union(union) => {
                let tag = replace(union.tag);
                let alternatives = union.alternatives.iter().map(|inner| inner.map_leaves(replace)).collect();
                Value::Union(Rc::new(Union { tag, alternatives }))
            }
            Value::Vector(vector) => {
                let length = replace(vector.length);
                let data = match &vector.data {
                    Data::Items(items) => Data::Items(items.iter().map(|&item| replace(item)).collect()),
                    Data::Range { first, step, fact } => {
                        Data::Range { first: replace(*first), step: replace(*step), fact: *fact }
                    }
                    Data::Array(array) => Data::Array(replace(*array)),
                    Data::Fields(fields) => {
                        Data::Fields(fields.iter().map(|field| field.map_leaves(replace)).collect())
                    }
                    Data::Sequence(Sequence { item, columns }) => {
                        let columns = columns.iter().map(|&column| replace(column)).collect();
                        Data::Sequence(Sequence { item: item.clone(), columns })
                    }
                };
                let attributes =
                    vector.attributes.iter().map(|(name, inner)| (name.clone(), inner.map_leaves(replace))).collect();
                Vector { ty: vector.ty, length, data, attributes }.into()
            }
            other => other.clone(),
        }
    }

    pub fn leaves(&self) -> Vec<Var> {
        let mut leaves = Vec::new();
        self.map_leaves(&mut |leaf| {
            leaves.push(leaf);
            leaf
        });
        leaves
    }
}
