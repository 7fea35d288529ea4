//! Templates: where control flow meets, one description that covers all the values that arrive.
//!
//! A template is a value with holes where the arrivals differ. `join` finds it, `Codegen::conform` converts an
//! arrival to it and lists what fills the holes, and `fill` makes a value of it again.

use std::rc::Rc;

use super::vector::{Data, Sequence, Type, Vector, item_templates};
use super::{Union, Value};
use crate::inputs::SHORT;
use crate::ir::{Def, Fact, Ty, Var, VarSet, Vars};

const MOST_ALTERNATIVES: usize = 16;
/// A vector up to this long returns to registers even if it has been in memory.
const ALWAYS_IN_REGISTERS: usize = 4;

/// The place where values meet.
#[derive(Default)]
pub struct JoinPoint {
    /// Variables before this one are in scope there. Without it, only constants are.
    pub watermark: Option<Var>,
    pub also_in_scope: VarSet,
    /// Whether it is the top of a loop, where ranges must be coarse to settle.
    pub widens: bool,
}

impl JoinPoint {
    pub fn at(watermark: Var) -> JoinPoint {
        JoinPoint { watermark: Some(watermark), ..JoinPoint::default() }
    }
}

pub fn hole(vars: &mut Vars, ty: Ty, fact: Fact) -> Var {
    vars.add(ty, Def::Hole, fact.without_limit())
}

pub fn holes(vars: &Vars, template: &Value) -> Vec<Var> {
    template.leaves().into_iter().filter(|&leaf| vars.is_hole(leaf)).collect()
}

/// The template with its holes filled from `leaves`, in order.
pub fn fill(vars: &Vars, template: &Value, leaves: &mut dyn Iterator<Item = Var>) -> Value {
    template.map_leaves(&mut |leaf| if vars.is_hole(leaf) { leaves.next().unwrap_or(leaf) } else { leaf })
}

/// A value of this template in new variables, which are added to `made`.
pub fn instantiate(vars: &mut Vars, template: &Value, made: &mut Vec<Var>) -> Value {
    let start = made.len();
    made.extend(holes(vars, template).into_iter().map(|hole| vars.bound_like(hole)));
    fill(vars, template, &mut made[start..].iter().copied())
}

/// Whether two values, neither a union, can share one template without a tag.
pub fn alike(vars: &Vars, a: &Value, b: &Value) -> bool {
    let (Value::Vector(a), Value::Vector(b)) = (a, b) else { return a == b };
    let attribute_alike = |name: &str, x: &Value| {
        let Some(y) = b.attribute(name) else { return false };
        match name {
            "class" => x == y,
            "dim" => a.dim().map(<[Var]>::len) == b.dim().map(<[Var]>::len),
            "names" if is_record(vars, a) || is_record(vars, b) => x == y && is_record(vars, a) == is_record(vars, b),
            _ => alike_throughout(vars, x, y),
        }
    };
    a.ty == b.ty
        && a.attributes.len() == b.attributes.len()
        && a.attributes.iter().all(|(name, value)| attribute_alike(name, value))
}

fn alike_throughout(vars: &Vars, a: &Value, b: &Value) -> bool {
    let fields = |value| Value::as_vector(value).and_then(Vector::fields).unwrap_or_default();
    alike(vars, a, b)
        && fields(a).len() == fields(b).len()
        && fields(a).iter().zip(fields(b)).all(|(x, y)| alike_throughout(vars, x, y))
}

fn same_order(vars: &Vars, a: &Union, b: &Union) -> bool {
    a.alternatives.len() == b.alternatives.len()
        && a.alternatives.iter().zip(&b.alternatives).all(|(x, y)| alike(vars, x, y))
}

/// Whether it is a list whose names are known, which keeps a type for each field.
fn is_record(vars: &Vars, vector: &Vector) -> bool {
    vector.fields().is_some() && vector.names().is_some_and(|names| names.is_constant(vars))
}

pub fn column_types(vars: &Vars, item: &Value) -> Vec<Ty> {
    let of_hole = |ty: Ty| if ty.is_array() { vec![ty, Ty::Int, Ty::Ints, Ty::Ints] } else { vec![ty.array()] };
    holes(vars, item).into_iter().flat_map(|hole| of_hole(vars.ty(hole))).collect()
}

/// Why values have no common template.
pub enum JoinFault {
    TooManyForms,
    TooLarge,
}

type Joined<T> = Result<T, JoinFault>;

/// A template that covers both. It equals `a` if that is a template which already covers `b`. It gives up once the
/// variables pass `limit`.
pub fn join(vars: &mut Vars, a: &Value, b: &Value, at: &JoinPoint, limit: Var) -> Joined<Value> {
    Joiner { vars, at, limit }.merge(a, b)
}

struct Joiner<'j> {
    vars: &'j mut Vars,
    at: &'j JoinPoint,
    limit: Var,
}

impl Joiner<'_> {
    fn merge(&mut self, a: &Value, b: &Value) -> Joined<Value> {
        if self.vars.watermark() > self.limit {
            return Err(JoinFault::TooLarge);
        }
        let mut alternatives = Vec::new();
        for first in a.alternatives() {
            let partner = b.alternatives().iter().find(|second| alike(self.vars, first, second));
            alternatives.push(self.merge_alike(first, partner.unwrap_or(first))?);
        }
        for second in b.alternatives() {
            if !a.alternatives().iter().any(|first| alike(self.vars, first, second)) {
                alternatives.push(self.merge_alike(second, second)?);
            }
        }
        if alternatives.len() == 1 {
            return Ok(alternatives.remove(0));
        }
        if alternatives.len() > MOST_ALTERNATIVES {
            return Err(JoinFault::TooManyForms);
        }
        let tag = match (a, b) {
            (Value::Union(x), _) if self.vars.is_hole(x.tag) && x.alternatives.len() == alternatives.len() => x.tag,
            (Value::Union(x), Value::Union(y))
                if x.tag == y.tag && self.in_scope(x.tag) && same_order(self.vars, x, y) =>
            {
                x.tag
            }
            _ => hole(self.vars, Ty::Int, Fact::between(0.0, (alternatives.len() - 1) as f64)),
        };
        Ok(Value::Union(Rc::new(Union { tag, alternatives })))
    }

    fn merge_alike(&mut self, a: &Value, b: &Value) -> Joined<Value> {
        let (Value::Vector(x), Value::Vector(y)) = (a, b) else { return Ok(a.clone()) };
        let length = self.merge_leaf(x.length, y.length);
        let data = if x.ty == Type::List { self.merge_lists(x, y)? } else { self.merge_cells(x, y, length) };
        let mut attributes = Vec::new();
        for (name, value) in &x.attributes {
            attributes.push((name.clone(), self.merge(value, y.attribute(name).unwrap_or(value))?));
        }
        let mut merged = Vector { ty: x.ty, length, data, attributes };
        if let Some(extents) = x.dim().zip(y.dim()).filter(|_| merged.dim().is_none()) {
            let extents = extents.0.iter().zip(extents.1).map(|(&p, &q)| self.merge_leaf(p, q)).collect();
            merged.set("dim", Vector::listed(self.vars, Type::Integer, extents).into());
        }
        Ok(merged.into())
    }

    fn in_scope(&self, var: Var) -> bool {
        let vars = &self.vars;
        match self.at.watermark {
            _ if vars.is_hole(var) => false,
            Some(watermark) => var < watermark || vars.is_global(var) || self.at.also_in_scope.contains(&var),
            None => vars.is_constant(var) && !vars.ty(var).is_array(),
        }
    }

    fn merge_leaf(&mut self, a: Var, b: Var) -> Var {
        if a == b && self.in_scope(a) {
            return a;
        }
        self.cover(Some(a), self.vars.ty(a), self.vars.fact(a).union(self.vars.fact(b)))
    }

    /// A hole for values of which `fact` holds: `known`, if that is one already.
    fn cover(&mut self, known: Option<Var>, ty: Ty, fact: Fact) -> Var {
        let fact = fact.without_limit();
        match known {
            Some(hole) if self.vars.is_hole(hole) && self.vars.fact(hole) == fact => hole,
            _ => hole(self.vars, ty, if self.at.widens { fact.widen(ty) } else { fact }),
        }
    }

    fn merge_cells(&mut self, a: &Vector, b: &Vector, length: Var) -> Data {
        let fact = self.lasting_fact(a).union(self.lasting_fact(b));
        let short = self.vars.as_int(length).map(|length| length as usize).filter(|&length| length <= SHORT);
        let in_memory = |vector: &Vector| vector.own_array(self.vars).is_some();
        let in_registers = short.filter(|&length| length <= ALWAYS_IN_REGISTERS || !(in_memory(a) || in_memory(b)));
        match (&a.data, &b.data) {
            (Data::Array(x), Data::Array(y)) if x == y && self.in_scope(*x) => return a.data.clone(),
            (Data::Items(x), Data::Items(y)) if x == y && x.iter().all(|&item| self.in_scope(item)) => {
                return a.data.clone();
            }
            (Data::Range { first, step, fact: before }, Data::Range { first: other, step: other_step, .. })
                if self.at.watermark.is_some() =>
            {
                let fact = if self.at.widens && fact.without_limit() != before.without_limit() {
                    fact.widen(Ty::Int)
                } else {
                    fact
                };
                let (first, step) = (self.merge_leaf(*first, *other), self.merge_leaf(*step, *other_step));
                let unchanged = a.data == b.data && a.length == length && self.in_scope(first) && self.in_scope(step);
                return Data::Range { first, step, fact: if unchanged { fact } else { fact.without_limit() } };
            }
            _ => {}
        }
        let Some(length) = in_registers else {
            let known = if let Data::Array(array) = a.data { Some(array) } else { None };
            return Data::Array(self.cover(known, a.ty.cell().array(), fact));
        };
        let item =
            |vector: &Vector, at: usize| if let Data::Items(items) = &vector.data { Some(items[at]) } else { None };
        let merged = (0..length).map(|index| match (item(a, index), item(b, index)) {
            (Some(x), Some(y)) => self.merge_leaf(x, y),
            (Some(x), None) => self.cover(Some(x), a.ty.cell(), self.vars.fact(x).union(self.lasting_fact(b))),
            _ => self.cover(None, a.ty.cell(), fact),
        });
        Data::Items(merged.collect())
    }

    /// What holds of a vector's cells wherever it is in scope.
    fn lasting_fact(&self, vector: &Vector) -> Fact {
        let facts = |vars: &[Var]| vars.iter().map(|&var| self.vars.fact(var)).fold(Fact::NOTHING, Fact::union);
        match &vector.data {
            Data::Items(items) => facts(items),
            Data::Array(array) => facts(&[*array]),
            Data::Range { fact, .. } => *fact,
            _ => Fact::NOTHING,
        }
    }

    fn merge_lists(&mut self, a: &Vector, b: &Vector) -> Joined<Data> {
        if let Some((x, y)) = a.fields().zip(b.fields()).filter(|(x, y)| x.len() == y.len()) {
            return Ok(Data::Fields(x.iter().zip(y).map(|(x, y)| self.merge(x, y)).collect::<Joined<_>>()?));
        }
        let mut items = item_templates(a).iter().chain(item_templates(b));
        let first = items.next().unwrap_or(&Value::Null);
        let item = items.try_fold(self.merge(first, first)?, |common, item| self.merge(&common, item))?;
        let fresh = self.column_holes(&item);
        let columns = match (&a.data, &b.data) {
            (Data::Sequence(x), y) if x.item == item => {
                let theirs = if let Data::Sequence(y) = y { Some(y).filter(|y| y.item == item) } else { None };
                let kept = |at_column: usize, column: Var| {
                    let shared = theirs.is_some_and(|y| y.columns[at_column] == column);
                    self.vars.is_hole(column) || (shared && self.in_scope(column))
                };
                x.columns
                    .iter()
                    .zip(fresh)
                    .enumerate()
                    .map(|(k, (&old, new))| if kept(k, old) { old } else { new })
                    .collect()
            }
            _ => fresh,
        };
        Ok(Data::Sequence(Sequence { item, columns }))
    }

    fn column_holes(&mut self, item: &Value) -> Vec<Var> {
        let types = column_types(self.vars, item);
        types
            .into_iter()
            .map(|ty| hole(self.vars, ty, if ty.is_array() { Fact::unknown(ty) } else { Fact::LENGTH }))
            .collect()
    }
}
