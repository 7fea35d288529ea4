//! Shapes: where control flow meets, one description that covers all the values that arrive.
//!
//! A shape is a value with holes where the arrivals differ. `merge` finds it, `conform` converts an arrival to it
//! and lists what fills the holes, and `fill` makes a value of it again.

use std::rc::Rc;

use super::value::{Data, Sequence, Type, Union, Value, Vector};
use super::{Flow, Specialiser};
use crate::inputs::SHORT;
use crate::ir::{Def, Fact, Op, Ty, Var, VarSet};

const MOST_ALTERNATIVES: usize = 16;
/// A vector up to this long returns to registers even if it has been in memory.
const ALWAYS_IN_REGISTERS: usize = 4;

/// The place where values meet.
#[derive(Default)]
pub struct Meeting {
    /// Variables before this one are in scope there. Without it, only constants are.
    pub watermark: Option<Var>,
    pub also_in_scope: VarSet,
    /// Whether it is the top of a loop, where ranges must be coarse to settle.
    pub widens: bool,
}

impl Meeting {
    pub fn at(watermark: Var) -> Meeting {
        Meeting { watermark: Some(watermark), ..Meeting::default() }
    }
}

impl Specialiser<'_, '_> {
    pub fn hole(&mut self, ty: Ty, fact: Fact) -> Var {
        self.ir.vars.add(ty, Def::Hole, fact.without_limit())
    }

    pub fn holes(&self, shape: &Value) -> Vec<Var> {
        shape.leaves().into_iter().filter(|&leaf| self.ir.vars.is_hole(leaf)).collect()
    }

    /// The shape with its holes filled from `leaves`, in order.
    pub fn fill(&self, shape: &Value, leaves: &mut dyn Iterator<Item = Var>) -> Value {
        shape.map_leaves(&mut |leaf| if self.ir.vars.is_hole(leaf) { leaves.next().unwrap_or(leaf) } else { leaf })
    }

    /// A value of this shape in new variables, which are added to `made`.
    pub fn instantiate(&mut self, shape: &Value, made: &mut Vec<Var>) -> Value {
        let start = made.len();
        made.extend(self.holes(shape).into_iter().map(|hole| self.ir.vars.bound_like(hole)));
        self.fill(shape, &mut made[start..].iter().copied())
    }

    /// A shape that covers both. It equals `a` if that is a shape which already covers `b`.
    pub fn merge(&mut self, a: &Value, b: &Value, at: &Meeting) -> Flow<Value> {
        self.check_effort()?;
        let mut alternatives = Vec::new();
        for first in a.alternatives() {
            let partner = b.alternatives().iter().find(|second| self.alike(first, second));
            alternatives.push(self.merge_alike(first, partner.unwrap_or(first), at)?);
        }
        for second in b.alternatives() {
            if !a.alternatives().iter().any(|first| self.alike(first, second)) {
                alternatives.push(self.merge_alike(second, second, at)?);
            }
        }
        if alternatives.len() == 1 {
            return Ok(alternatives.remove(0));
        }
        if alternatives.len() > MOST_ALTERNATIVES {
            return self.refuse(
                "A variable takes too many different forms (types, sets of names or functions) here.",
                Some("Give it one type and one set of names before the loop or branch, and keep to them."),
            );
        }
        let tag = match (a, b) {
            (Value::Union(x), _) if self.ir.vars.is_hole(x.tag) && x.alternatives.len() == alternatives.len() => x.tag,
            (Value::Union(x), Value::Union(y))
                if x.tag == y.tag && self.in_scope(x.tag, at) && self.same_order(x, y) =>
            {
                x.tag
            }
            _ => self.hole(Ty::Int, Fact::between(0.0, (alternatives.len() - 1) as f64)),
        };
        Ok(Value::Union(Rc::new(Union { tag, alternatives })))
    }

    fn same_order(&self, a: &Union, b: &Union) -> bool {
        a.alternatives.len() == b.alternatives.len()
            && a.alternatives.iter().zip(&b.alternatives).all(|(x, y)| self.alike(x, y))
    }

    /// Whether two values, neither a union, can share one shape without a tag.
    pub fn alike(&self, a: &Value, b: &Value) -> bool {
        let (Value::Vector(a), Value::Vector(b)) = (a, b) else { return a == b };
        let attribute_alike = |name: &str, x: &Value| {
            let Some(y) = b.attribute(name) else { return false };
            match name {
                "class" => x == y,
                "dim" => a.dim().map(<[Var]>::len) == b.dim().map(<[Var]>::len),
                "names" if self.is_record(a) || self.is_record(b) => x == y && self.is_record(a) == self.is_record(b),
                _ => self.alike_throughout(x, y),
            }
        };
        a.ty == b.ty
            && a.attributes.len() == b.attributes.len()
            && a.attributes.iter().all(|(name, value)| attribute_alike(name, value))
    }

    fn alike_throughout(&self, a: &Value, b: &Value) -> bool {
        let fields = |value| Value::as_vector(value).and_then(Vector::fields).unwrap_or_default();
        self.alike(a, b)
            && fields(a).len() == fields(b).len()
            && fields(a).iter().zip(fields(b)).all(|(x, y)| self.alike_throughout(x, y))
    }

    /// Whether it is a list whose names are known, which keeps a type for each field.
    fn is_record(&self, vector: &Vector) -> bool {
        vector.fields().is_some() && vector.names().is_some_and(|names| self.is_constant(names))
    }

    fn merge_alike(&mut self, a: &Value, b: &Value, at: &Meeting) -> Flow<Value> {
        let (Value::Vector(x), Value::Vector(y)) = (a, b) else { return Ok(a.clone()) };
        let length = self.merge_leaf(x.length, y.length, at);
        let data = if x.ty == Type::List { self.merge_lists(x, y, at)? } else { self.merge_cells(x, y, length, at) };
        let mut attributes = Vec::new();
        for (name, value) in &x.attributes {
            attributes.push((name.clone(), self.merge(value, y.attribute(name).unwrap_or(value), at)?));
        }
        let mut merged = Vector { ty: x.ty, length, data, attributes };
        if let Some(extents) = x.dim().zip(y.dim()).filter(|_| merged.dim().is_none()) {
            let extents = extents.0.iter().zip(extents.1).map(|(&p, &q)| self.merge_leaf(p, q, at)).collect();
            merged.set("dim", self.items(Type::Integer, extents).into());
        }
        Ok(merged.into())
    }

    fn in_scope(&self, var: Var, at: &Meeting) -> bool {
        let vars = &self.ir.vars;
        match at.watermark {
            _ if vars.is_hole(var) => false,
            Some(watermark) => var < watermark || vars.is_global(var) || at.also_in_scope.contains(&var),
            None => vars.is_constant(var) && !vars.ty(var).is_array(),
        }
    }

    fn merge_leaf(&mut self, a: Var, b: Var, at: &Meeting) -> Var {
        if a == b && self.in_scope(a, at) {
            return a;
        }
        self.cover(Some(a), self.ir.vars.ty(a), self.ir.vars.fact(a).union(self.ir.vars.fact(b)), at)
    }

    /// A hole for values of which `fact` holds: `known`, if that is one already.
    fn cover(&mut self, known: Option<Var>, ty: Ty, fact: Fact, at: &Meeting) -> Var {
        let fact = fact.without_limit();
        match known {
            Some(hole) if self.ir.vars.is_hole(hole) && self.ir.vars.fact(hole) == fact => hole,
            _ => self.hole(ty, if at.widens { fact.widen(ty) } else { fact }),
        }
    }

    fn merge_cells(&mut self, a: &Vector, b: &Vector, length: Var, at: &Meeting) -> Data {
        let fact = self.lasting_fact(a).union(self.lasting_fact(b));
        let short = self.ir.vars.as_int(length).map(|length| length as usize).filter(|&length| length <= SHORT);
        let in_memory = |vector: &Vector| matches!(vector.data, Data::Array(array) if !self.ir.vars.is_global(array));
        let in_registers = short.filter(|&length| length <= ALWAYS_IN_REGISTERS || !(in_memory(a) || in_memory(b)));
        match (&a.data, &b.data) {
            (Data::Array(x), Data::Array(y)) if x == y && self.in_scope(*x, at) => return a.data.clone(),
            (Data::Items(x), Data::Items(y)) if x == y && x.iter().all(|&item| self.in_scope(item, at)) => {
                return a.data.clone();
            }
            (Data::Range { first, step, fact: before }, Data::Range { first: other, step: other_step, .. })
                if at.watermark.is_some() =>
            {
                let fact = if at.widens && fact.without_limit() != before.without_limit() {
                    fact.widen(Ty::Int)
                } else {
                    fact
                };
                let (first, step) = (self.merge_leaf(*first, *other, at), self.merge_leaf(*step, *other_step, at));
                let unchanged =
                    a.data == b.data && a.length == length && self.in_scope(first, at) && self.in_scope(step, at);
                return Data::Range { first, step, fact: if unchanged { fact } else { fact.without_limit() } };
            }
            _ => {}
        }
        let Some(length) = in_registers else {
            let known = if let Data::Array(array) = a.data { Some(array) } else { None };
            return Data::Array(self.cover(known, a.ty.cell().array(), fact, at));
        };
        let item =
            |vector: &Vector, at: usize| if let Data::Items(items) = &vector.data { Some(items[at]) } else { None };
        let merged = (0..length).map(|index| match (item(a, index), item(b, index)) {
            (Some(x), Some(y)) => self.merge_leaf(x, y, at),
            (Some(x), None) => self.cover(Some(x), a.ty.cell(), self.ir.vars.fact(x).union(self.lasting_fact(b)), at),
            _ => self.cover(None, a.ty.cell(), fact, at),
        });
        Data::Items(merged.collect())
    }

    /// What holds of a vector's cells wherever it is in scope.
    fn lasting_fact(&self, vector: &Vector) -> Fact {
        let facts = |vars: &[Var]| vars.iter().map(|&var| self.ir.vars.fact(var)).fold(Fact::NOTHING, Fact::union);
        match &vector.data {
            Data::Items(items) => facts(items),
            Data::Array(array) => facts(&[*array]),
            Data::Range { fact, .. } => *fact,
            _ => Fact::NOTHING,
        }
    }

    fn merge_lists(&mut self, a: &Vector, b: &Vector, at: &Meeting) -> Flow<Data> {
        if let Some((x, y)) = a.fields().zip(b.fields()).filter(|(x, y)| x.len() == y.len()) {
            return Ok(Data::Fields(x.iter().zip(y).map(|(x, y)| self.merge(x, y, at)).collect::<Flow<_>>()?));
        }
        let item = self.common_item(item_shapes(a).iter().chain(item_shapes(b)), at)?;
        let fresh = self.column_holes(&item);
        let columns = match (&a.data, &b.data) {
            (Data::Sequence(x), y) if x.item == item => {
                let theirs = if let Data::Sequence(y) = y { Some(y).filter(|y| y.item == item) } else { None };
                let kept = |at_column: usize, column: Var| {
                    let shared = theirs.is_some_and(|y| y.columns[at_column] == column);
                    self.ir.vars.is_hole(column) || (shared && self.in_scope(column, at))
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

    /// One shape for all of a list's items.
    pub fn common_item<'v>(&mut self, mut items: impl Iterator<Item = &'v Value>, at: &Meeting) -> Flow<Value> {
        let first = items.next().unwrap_or(&Value::Null);
        let start = self.merge(first, first, at)?;
        items.try_fold(start, |common, item| self.merge(&common, item, at))
    }

    fn column_holes(&mut self, item: &Value) -> Vec<Var> {
        let types = self.column_types(item);
        types
            .into_iter()
            .map(|ty| self.hole(ty, if ty.is_array() { Fact::unknown(ty) } else { Fact::LENGTH }))
            .collect()
    }

    /// Converts `value` to `shape` and appends what fills the shape's holes.
    pub fn conform(&mut self, value: &Value, shape: &Value, leaves: &mut Vec<Var>) -> Flow<()> {
        self.check_effort()?;
        match (value, shape) {
            (_, Value::Union(target)) => self.conform_union(value, target, leaves),
            (Value::Vector(vector), Value::Vector(target)) => {
                self.conform_leaf(vector.length, target.length, leaves);
                self.conform_data(vector, &target.data, leaves)?;
                for (name, inner) in &target.attributes {
                    self.conform(vector.attribute(name).unwrap_or(&Value::Null), inner, leaves)?;
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn conform_leaf(&self, leaf: Var, target: Var, leaves: &mut Vec<Var>) {
        if self.ir.vars.is_hole(target) {
            leaves.push(leaf);
        }
    }

    fn conform_data(&mut self, vector: &Vector, target: &Data, leaves: &mut Vec<Var>) -> Flow<()> {
        match (target, &vector.data) {
            (Data::Items(items), _) => {
                for (index, &item) in items.iter().enumerate() {
                    if self.ir.vars.is_hole(item) {
                        leaves.push(self.cell_at(vector, index));
                    }
                }
            }
            (Data::Range { first, step, .. }, Data::Range { first: own, step: own_step, .. }) => {
                self.conform_leaf(*own, *first, leaves);
                self.conform_leaf(*own_step, *step, leaves);
            }
            (Data::Array(array), _) if self.ir.vars.is_hole(*array) => leaves.push(self.array_of(vector)?),
            (Data::Fields(shapes), Data::Fields(fields)) => {
                fields.iter().zip(shapes).try_for_each(|(field, shape)| self.conform(field, shape, leaves))?;
            }
            (Data::Sequence(sequence), _) if sequence.columns.iter().any(|&column| self.ir.vars.is_hole(column)) => {
                for (own, &column) in self.columns_as(vector, &sequence.item)?.into_iter().zip(&sequence.columns) {
                    self.conform_leaf(own, column, leaves);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn conform_union(&mut self, value: &Value, target: &Union, leaves: &mut Vec<Var>) -> Flow<()> {
        let own_tag = if let Value::Union(union) = value { union.tag } else { self.ir.int(0) };
        let sources: Vec<Option<usize>> = (target.alternatives.iter())
            .map(|shape| value.alternatives().iter().position(|own| self.alike(own, shape)))
            .collect();
        if self.ir.vars.is_hole(target.tag) {
            let mut tags = vec![own_tag; value.alternatives().len()];
            let mut renumbered = false;
            for (tag, source) in sources.iter().enumerate().filter_map(|(tag, source)| Some((tag, (*source)?))) {
                tags[source] = self.ir.int(tag as i32);
                renumbered |= tag != source;
            }
            leaves.push(if renumbered { self.item_of(Ty::Int, &tags, own_tag) } else { own_tag });
        }
        for (shape, source) in target.alternatives.iter().zip(sources) {
            let holes = self.holes(shape);
            let nothing: Vec<Var> = holes.iter().map(|&hole| self.ir.vars.undefined(self.ir.vars.ty(hole))).collect();
            let Some(source) = source else {
                leaves.extend(nothing);
                continue;
            };
            let (mark, mut own) = (self.ir.mark(), Vec::new());
            self.conform(&value.alternatives()[source], shape, &mut own)?;
            let conversion = self.ir.take(mark);
            let taken = self.ir.with(Op::Equal, own_tag, source as i32);
            if conversion.is_empty() || self.ir.known_bool(taken) == Some(true) {
                self.ir.extend(conversion);
                leaves.extend(own);
            } else {
                // An alternative that is not taken holds nothing, so it must not be converted.
                leaves.extend(self.ir.either(taken, [(conversion, own), (Vec::new(), nothing)], &holes));
            }
        }
        Ok(())
    }
}

/// The fields of a list, or the one shape that they share.
pub fn item_shapes(list: &Vector) -> &[Value] {
    match &list.data {
        Data::Fields(fields) => fields,
        Data::Sequence(sequence) => std::slice::from_ref(&sequence.item),
        _ => &[],
    }
}
