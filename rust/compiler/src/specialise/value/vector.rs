//! Vectors and lists.

use std::hash::Hash;

use gpuapply_syntax::Name;

use super::Value;
use crate::host::Kind;
use crate::ir::{Fact, Ty, Var, Vars};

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

    pub fn kind(self) -> Kind {
        [Kind::Logical, Kind::Integer, Kind::Double, Kind::Complex, Kind::Character, Kind::List][self as usize].clone()
    }

    pub fn name(self) -> &'static str {
        ["logical", "integer", "double", "complex", "character", "list"][self as usize]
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

    /// Where the new name is taken, the attribute that has it stays and the other goes.
    pub fn rename_attribute(&mut self, old: &str, new: &str) {
        if self.attribute(new).is_some() {
            return self.set(old, Value::Null);
        }
        self.attributes.iter_mut().filter(|(name, _)| &**name == old).for_each(|(name, _)| *name = new.into());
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

    pub fn listed(vars: &mut Vars, ty: Type, cells: Vec<Var>) -> Vector {
        Vector::new(ty, vars.int(cells.len() as i32), Data::Items(cells))
    }

    pub fn is_constant(&self, vars: &Vars) -> bool {
        let constant = |var: &Var| vars.is_constant(*var);
        constant(&self.length)
            && match &self.data {
                Data::Items(items) => items.iter().all(constant),
                Data::Range { first, step, .. } => constant(first) && constant(step),
                Data::Array(array) => constant(array),
                Data::Fields(fields) => fields.iter().all(|field| field.leaves().iter().all(constant)),
                Data::Sequence(_) => false,
            }
    }

    /// Its cells, if they are in the element's own memory.
    pub fn own_array(&self, vars: &Vars) -> Option<Var> {
        match self.data {
            Data::Array(array) if !vars.is_global(array) => Some(array),
            _ => None,
        }
    }
}

/// The fields of a list, or the one template that they share.
pub fn item_templates(list: &Vector) -> &[Value] {
    match &list.data {
        Data::Fields(fields) => fields,
        Data::Sequence(sequence) => std::slice::from_ref(&sequence.item),
        _ => &[],
    }
}
