//! `unlist`.

use super::Run::Split;
use super::{Invocation, Table};
use crate::ir::{FoldOp, Op, Ty, Var};
use crate::specialise::shape::item_shapes;
use crate::specialise::value::{Arg, Data, Type, Value, Vector};
use crate::specialise::{Flow, Specialiser};
use crate::strings::{EMPTY_STRING, UNKNOWN_STRING};

pub const TABLE: Table = &[("unlist", "x recursive use.names", Split(unlist))];

const TYPES: [Type; 6] = [Type::Logical, Type::Integer, Type::Double, Type::Complex, Type::Character, Type::List];
/// Gives the cells that one item of a list adds.
type Cells<'f, 'i, 'h> = &'f mut dyn FnMut(&mut Specialiser<'i, 'h>, &Value, Var) -> Flow<Vector>;

impl<'i, 'h> Specialiser<'i, 'h> {
    pub fn unlist(&mut self, list: &Vector, recursive: bool, use_names: bool) -> Flow<Value> {
        let names = list.names().filter(|_| use_names);
        if list.fields().is_some() && names.is_none_or(|names| self.is_constant(names)) {
            let parts = self.as_arguments(&list.clone().with("names", names.cloned()).into())?;
            return self.combine(&parts, recursive, use_names);
        }
        let mut forms = item_shapes(list).iter().flat_map(Value::alternatives);
        if forms.any(|item| item.as_vector().is_some_and(|item| self.inherits(item, "factor"))) {
            let mut forms = item_shapes(list).iter().flat_map(Value::alternatives);
            if names.is_some() || !forms.all(|item| item.as_vector().is_some_and(|item| self.inherits(item, "factor")))
            {
                return self.refuse(
                    "A list that holds factors can be flattened only if it has no names and holds nothing else.",
                    Some("Use as.integer() or as.character() on the items."),
                );
            }
            return self.call_library(".factor_combine", vec![list.clone().into()]);
        }
        let flat = self.collect(list.length, &mut |this, index| {
            let item = Arg::of(this.item(list, index)?);
            this.combine(&[item], recursive, use_names)
        })?;
        let forms: Vec<Value> = item_shapes(&flat).iter().flat_map(Value::alternatives).cloned().collect();
        let Some(widest) = forms.iter().filter_map(Value::as_vector).map(|vector| vector.ty).max() else {
            return Ok(Value::Null);
        };
        if widest == Type::List {
            let is_list = |form: &Value| form.as_vector().is_some_and(|vector| vector.ty == Type::List);
            if let Some(each) = self.shared_length(&flat).filter(|_| !use_names && forms.iter().all(is_list)) {
                let length = self.multiply_lengths(each, flat.length)?;
                let joined = self.collect(length, &mut |this, index| {
                    let [within, at] = [Op::Remainder, Op::Divide].map(|op| this.ir.binary(op, index, each));
                    let inner = this.item(&flat, at)?;
                    this.split(&inner, &mut |this, inner| {
                        this.vector(inner).and_then(|inner| this.item(&inner, within))
                    })
                })?;
                return Ok(joined.into());
            }
            return self.refuse("A list of lists whose length is not known can only be flattened all the way.", None);
        }
        let result = self.flatten(&flat, widest, &mut |this, item, _| {
            this.vector(item).and_then(|item| this.coerce(&item.bare(), widest))
        })?;
        let rank = self.greatest_over(&flat, &|item| item.as_vector().map_or(0, |vector| vector.ty as i32 + 1))?;
        let narrower = self.ir.is_not(rank, widest as i32 + 1);
        let cases =
            if self.rules_out(narrower, "a list has an item of its widest type")? { widest as usize + 1 } else { 0 };
        let mut named = self.greatest_over(&flat, &|item| {
            i32::from(names.is_some() || item.as_vector().and_then(Vector::names).is_some())
        })?;
        named = self.ir.binary(Op::Min, named, result.length);
        let mut unnamed = self.ir.with(Op::Equal, named, 0);
        if self.ir.known_bool(unnamed).is_none() {
            unnamed = self.rarely(unnamed, "a list that can have names has them")?;
        }
        let result = self.branch(unnamed, &mut |this, unnamed| {
            let labels =
                if unnamed { None } else { Some(Vector { length: result.length, ..this.flat_names(&flat, names)? }) };
            Ok(result.clone().with("names", labels).into())
        })?;
        let occurs = |ty: Type| forms.iter().filter_map(Value::as_vector).any(|vector| vector.ty == ty);
        self.dispatch(rank, cases..widest as usize + 2, &mut |this, rank| match rank.checked_sub(1).map(|at| TYPES[at])
        {
            Some(ty) if occurs(ty) => this.split(&result, &mut |this, result| {
                Ok(this.vector(result).and_then(|all| this.coerce(&all, ty))?.into())
            }),
            _ => Ok(Value::Null),
        })
    }

    /// The greatest `score` of any item, or zero.
    fn greatest_over(&mut self, list: &Vector, score: &dyn Fn(&Value) -> i32) -> Flow<Var> {
        let (filled, zero) = (self.ir.exceeds(list.length, 0), self.ir.int(0));
        let scores: Vec<i32> = item_shapes(list).iter().flat_map(Value::alternatives).map(score).collect();
        let greatest = if scores.iter().all(|score| *score == scores[0]) {
            self.ir.int(scores[0])
        } else {
            self.fold(FoldOp::Greatest, Ty::Int, list.length, &mut |this, index| {
                let item = this.item(list, index)?;
                let score = this.split(&item, &mut |this, item| Ok(this.constant(Type::Integer, score(item))))?;
                this.single_as(&score, Type::Integer)
            })?
        };
        Ok(self.ir.select(filled, greatest, zero))
    }

    fn flat_names(&mut self, list: &Vector, outer: Option<&Vector>) -> Flow<Vector> {
        self.flatten(list, Type::Character, &mut |this, item, index| {
            let item = this.vector(item)?;
            let inner = this.part_names(None, &item)?;
            let Some(outer) = outer else { return Ok(inner) };
            let (tag, unknown) = (this.cell(outer, index), this.ir.int(UNKNOWN_STRING));
            let (untagged, single) =
                (this.ir.with(Op::Equal, tag, EMPTY_STRING), this.ir.with(Op::Equal, item.length, 1));
            this.map(&inner, Type::Character, &mut |this, own| {
                let unnamed = this.ir.with(Op::Equal, own, EMPTY_STRING);
                let plain = this.ir.and(single, unnamed);
                let joined = this.ir.select(plain, tag, unknown);
                Ok(this.ir.select(untagged, own, joined))
            })
        })
    }

    fn flatten(&mut self, list: &Vector, ty: Type, cells: Cells<'_, 'i, 'h>) -> Flow<Vector> {
        let mut cells_of = |this: &mut Self, index: Var| {
            let item = this.item(list, index)?;
            let cells = this.split(&item, &mut |this, item| cells(this, item, index).map(Value::from))?;
            this.vector(&cells)
        };
        if let Some(each) = self.shared_length(list) {
            let length = self.multiply_lengths(each, list.length)?;
            return self.generate(ty, length, &[], &mut |this, index| {
                let [within, item] = [Op::Remainder, Op::Divide].map(|op| this.ir.binary(op, index, each));
                cells_of(this, item).map(|cells| this.cell(&cells, within))
            });
        }
        let inits = [self.ir.pack(ty.cell(), &[]), self.ir.int(0)];
        let joined = self.repeat(list.length, &inits, &mut |this, index, state| {
            let cells = cells_of(this, index)?;
            let array = this.array_of(&cells)?;
            this.append_cells(state[0], state[1], array, cells.length).map(Vec::from)
        })?;
        Ok(Vector::new(ty, joined[1], Data::Array(joined[0])))
    }

    /// The length of every item, if that is known to be one variable.
    pub fn shared_length(&mut self, list: &Vector) -> Option<Var> {
        let zero = self.ir.int(0);
        let length_of =
            |item: &Value| if *item == Value::Null { Some(zero) } else { item.as_vector().map(|vector| vector.length) };
        let mut lengths = item_shapes(list).iter().flat_map(Value::alternatives).map(length_of);
        let first = lengths.next()??;
        (!self.ir.vars.is_hole(first) && lengths.all(|length| length == Some(first))).then_some(first)
    }
}

fn unlist(this: &mut Specialiser, call: &Invocation) -> Flow<Value> {
    let (recursive, use_names) = (this.known_flag(&call[1], true)?, this.known_flag(&call[2], true)?);
    match &*this.vector(&call[0])? {
        list if list.ty == Type::List => this.unlist(list, recursive, use_names),
        _ => Ok(call[0].clone()),
    }
}
