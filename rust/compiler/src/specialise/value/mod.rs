//! Abstract values: R values whose structure is known and whose numbers are IR variables.

mod code;
mod template;
mod vector;

use std::cell::Cell;
use std::rc::Rc;

use gpuapply_syntax::{Expr, Name};

use crate::ir::Var;

pub use self::code::{BindingId, Closure, Flavour, FrameId, Language, Origin, Place, Promise, Quoted, Scope, Source};
pub use self::template::{JoinFault, JoinPoint, alike, column_types, fill, hole, holes, instantiate, join};
pub use self::vector::{Attributes, Data, Sequence, Type, Vector, item_templates};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Vector(Rc<Vector>),
    /// A function of R's own packages or of the prelude, by name. What it means is decided at each call.
    Library(Name),
    Closure(Rc<Closure>),
    /// One of several kinds of value; the tag says which when the element runs.
    Union(Rc<Union>),
    Formula(Rc<Quoted>),
    /// Code as a value, which can be shown or evaluated.
    Language(Rc<Language>),
    /// The variables of a call, as a place to evaluate code in.
    Environment(FrameId),
    /// Something that can be passed around but is refused when used.
    Opaque(Rc<Opaque>),
    /// The rest are the contents of variables, and never the value of an expression.
    Promise(Rc<Promise>),
    Dots(Rc<[Arg]>),
    Missing,
    Unbound,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Union {
    pub tag: Var,
    pub alternatives: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Opaque {
    pub reason: String,
    pub hint: Option<String>,
    pub is_function: bool,
    /// The R code that it stands for, with which it can at least be returned.
    pub code: Option<String>,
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

impl From<Vector> for Value {
    fn from(vector: Vector) -> Value {
        Value::Vector(Rc::new(vector))
    }
}

impl Value {
    pub fn opaque(reason: String, hint: Option<&str>) -> Value {
        Value::Opaque(Rc::new(Opaque { reason, hint: hint.map(Into::into), is_function: false, code: None }))
    }

    pub fn as_vector(&self) -> Option<&Vector> {
        if let Value::Vector(vector) = self { Some(vector) } else { None }
    }

    pub fn is_function(&self) -> bool {
        matches!(self, Value::Library(_) | Value::Closure(_))
    }

    /// Whether it has a class attribute.
    pub fn is_object(&self) -> bool {
        match self {
            Value::Vector(vector) => vector.attribute("class").is_some(),
            Value::Closure(closure) => !closure.classes.is_empty(),
            other => matches!(other, Value::Formula(_)),
        }
    }

    /// How many values it consists of, counted up to just past `most`.
    pub fn parts(&self, most: usize) -> usize {
        let parts = Cell::new(0);
        self.contains(&|_| parts.replace(parts.get() + 1) >= most);
        parts.get()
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
            Value::Formula(formula) => matches!(formula.scope, Scope::Frame(frame) if frame >= since),
            Value::Language(code) => code.frame() >= since,
            Value::Environment(frame) => *frame >= since,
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
