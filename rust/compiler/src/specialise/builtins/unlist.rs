//! `unlist`.

use super::combine::{Manner, combine_forms, converting_once, is_list, part_names};
use crate::ir::{FoldOp, Op, Ty, Var};
use crate::specialise::codegen::{Branches, Codegen, Collects, Generates};
use crate::specialise::eval::Run::Split;
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Arg, Data, Type, Value, Vector, item_templates};
use crate::strings::{EMPTY_STRING, UNKNOWN_STRING};

pub const TABLE: Table = &[("unlist", "x recursive use.names @internal @forces x", Split(unlist))];

const TYPES: [Type; 6] = [Type::Logical, Type::Integer, Type::Double, Type::Complex, Type::Character, Type::List];
/// Gives the cells that one item of a list adds.
type Cells<'f, 'i, 'h> = &'f mut dyn FnMut(&mut Evaluator<'i, 'h>, &Value, Var) -> Flow<Vector>;

pub(super) fn flatten_list(this: &mut Evaluator, list: &Vector, recursive: bool, use_names: bool) -> Flow<Value> {
    let flatten = |this: &mut Evaluator, manner| flatten_in_steps(this, list, manner);
    converting_once(this, item_templates(list), Manner::new(recursive, use_names), &flatten)
}

pub(super) fn flatten_in_steps(this: &mut Evaluator, list: &Vector, manner: Manner) -> Flow<Value> {
    let names = list.names().filter(|_| manner.use_names);
    // No argument can have a missing name.
    let are_tags = |names: &Vector| this.is_constant(names) && !this.cell_fact(names).missing;
    if list.fields().is_some() && names.is_none_or(are_tags) {
        let parts = this.as_arguments(&list.clone().with("names", names.cloned()).into())?;
        return combine_forms(this, &parts, manner);
    }
    let mut forms = item_templates(list).iter().flat_map(Value::alternatives);
    if forms.any(|item| item.as_vector().is_some_and(|item| this.inherits(item, "factor"))) {
        let mut forms = item_templates(list).iter().flat_map(Value::alternatives);
        if names.is_some() || !forms.all(|item| item.as_vector().is_some_and(|item| this.inherits(item, "factor"))) {
            return this.refuse(
                "A list that holds factors can be flattened only if it has no names and holds nothing else.",
                Some("Use as.integer() or as.character() on the items."),
            );
        }
        return this.call_library(".factor_combine", vec![list.clone().into()]);
    }
    let flat = this.collect(list.length, &mut |this, index| {
        let item = Arg::of(this.item(list, index)?);
        combine_forms(this, &[item], manner)
    })?;
    let forms: Vec<Value> = item_templates(&flat).iter().flat_map(Value::alternatives).cloned().collect();
    let Some(widest) = forms.iter().filter_map(Value::as_vector).map(|vector| vector.ty).max() else {
        return Ok(Value::Null);
    };
    if widest == Type::List {
        if let Some(each) = shared_length(this, &flat).filter(|_| !manner.use_names && forms.iter().all(is_list)) {
            let length = this.multiply_lengths(each, flat.length)?;
            let joined = this.collect(length, &mut |this, index| {
                let [within, at] = [Op::Remainder, Op::Divide].map(|op| this.ir().binary(op, index, each));
                let inner = this.item(&flat, at)?;
                this.split(&inner, &mut |this, inner| this.vector(inner).and_then(|inner| this.item(&inner, within)))
            })?;
            return Ok(joined.into());
        }
        return this.refuse("A list of lists whose length is not known can only be flattened all the way.", None);
    }
    let result = flatten_cells(this, &flat, widest, &mut |this, item, _| {
        this.vector(item).and_then(|item| this.coerce(&item.bare(), widest))
    })?;
    let rank = greatest_over(this, &flat, &|item| item.as_vector().map_or(0, |vector| vector.ty as i32 + 1))?;
    let narrower = this.ir().is_not(rank, widest as i32 + 1);
    let cases =
        if this.rules_out(narrower, "a list has an item of its widest type")? { widest as usize + 1 } else { 0 };
    let mut named = greatest_over(this, &flat, &|item| {
        i32::from(names.is_some() || item.as_vector().and_then(Vector::names).is_some())
    })?;
    named = this.ir().binary(Op::Min, named, result.length);
    let mut unnamed = this.ir().with(Op::Equal, named, 0);
    if this.known_bool(unnamed).is_none() {
        unnamed = this.rarely(unnamed, "a list that can have names has them")?;
    }
    let result = this.branch(unnamed, &mut |this, unnamed| {
        let labels =
            if unnamed { None } else { Some(Vector { length: result.length, ..flat_names(this, &flat, names)? }) };
        Ok(result.clone().with("names", labels).into())
    })?;
    let occurs = |ty: Type| forms.iter().filter_map(Value::as_vector).any(|vector| vector.ty == ty);
    this.switch(rank, cases..widest as usize + 2, &mut |this, rank| match rank.checked_sub(1).map(|at| TYPES[at]) {
        Some(ty) if occurs(ty) => this
            .split(&result, &mut |this, result| Ok(this.vector(result).and_then(|all| this.coerce(&all, ty))?.into())),
        _ => Ok(Value::Null),
    })
}

/// The greatest `score` of any item, or zero.
fn greatest_over(this: &mut Evaluator, list: &Vector, score: &dyn Fn(&Value) -> i32) -> Flow<Var> {
    let (filled, zero) = (this.ir().exceeds(list.length, 0), this.ir().int(0));
    let scores: Vec<i32> = item_templates(list).iter().flat_map(Value::alternatives).map(score).collect();
    let greatest = if scores.iter().all(|score| *score == scores[0]) {
        this.ir().int(scores[0])
    } else {
        this.fold(FoldOp::Greatest, Ty::Int, list.length, &mut |this, index| {
            let item = this.item(list, index)?;
            let score = this.split(&item, &mut |this, item| Ok(this.constant(Type::Integer, score(item))))?;
            this.single_as(&score, Type::Integer)
        })?
    };
    Ok(this.ir().select(filled, greatest, zero))
}

fn flat_names(this: &mut Evaluator, list: &Vector, outer: Option<&Vector>) -> Flow<Vector> {
    flatten_cells(this, list, Type::Character, &mut |this, item, index| {
        let item = this.vector(item)?;
        let inner = part_names(this, None, &item)?;
        let Some(outer) = outer else { return Ok(inner) };
        let (tag, unknown) = (this.cell(outer, index), this.ir().int(UNKNOWN_STRING));
        let (untagged, single) =
            (this.ir().with(Op::Equal, tag, EMPTY_STRING), this.ir().with(Op::Equal, item.length, 1));
        this.map(&inner, Type::Character, &mut |this, own| {
            let unnamed = this.ir().with(Op::Equal, own, EMPTY_STRING);
            let plain = this.ir().and(single, unnamed);
            let joined = this.ir().select(plain, tag, unknown);
            Ok(this.ir().select(untagged, own, joined))
        })
    })
}

fn flatten_cells<'i, 'h>(
    this: &mut Evaluator<'i, 'h>,
    list: &Vector,
    ty: Type,
    cells: Cells<'_, 'i, 'h>,
) -> Flow<Vector> {
    let mut cells_of = |this: &mut Evaluator<'i, 'h>, index: Var| {
        let item = this.item(list, index)?;
        let cells = this.split(&item, &mut |this, item| cells(this, item, index).map(Value::from))?;
        this.vector(&cells)
    };
    if let Some(each) = shared_length(this, list) {
        let length = this.multiply_lengths(each, list.length)?;
        return this.generate(ty, length, &[], &mut |this, index| {
            let [within, item] = [Op::Remainder, Op::Divide].map(|op| this.ir().binary(op, index, each));
            cells_of(this, item).map(|cells| this.cell(&cells, within))
        });
    }
    let inits = [this.ir().pack(ty.cell(), &[]), this.ir().int(0)];
    let joined = this.repeat(list.length, &inits, &mut |this, index, state| {
        let cells = cells_of(this, index)?;
        let array = this.array_of(&cells)?;
        this.append_cells(state[0], state[1], array, cells.length).map(Vec::from)
    })?;
    Ok(Vector::new(ty, joined[1], Data::Array(joined[0])))
}

/// The length of every item, if that is known to be one variable.
pub(super) fn shared_length(this: &mut Codegen, list: &Vector) -> Option<Var> {
    let zero = this.ir().int(0);
    let length_of =
        |item: &Value| if *item == Value::Null { Some(zero) } else { item.as_vector().map(|vector| vector.length) };
    let mut lengths = item_templates(list).iter().flat_map(Value::alternatives).map(length_of);
    let first = lengths.next()??;
    (!this.vars().is_hole(first) && lengths.all(|length| length == Some(first))).then_some(first)
}

fn unlist(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (recursive, use_names) = (this.known_flag(&call[1], true)?, this.known_flag(&call[2], true)?);
    let list = this.vector(&call[0])?;
    if list.ty != Type::List {
        return Ok(call[0].clone());
    }
    let flat = flatten_list(this, &list, recursive, use_names)?;
    // Unlike `c`, it keeps no order among the levels.
    let is_ordered = |form: &Value| form.as_vector().is_some_and(|factor| this.inherits(factor, "ordered"));
    if flat.alternatives().iter().any(is_ordered) { with_class(this, &flat, "factor") } else { Ok(flat) }
}

/// Gives the class to each form of the value but `NULL`.
pub(super) fn with_class(this: &mut Codegen, value: &Value, class: &str) -> Flow<Value> {
    this.split(value, &mut |this, form| {
        Ok(form.as_vector().map_or(Value::Null, |vector| vector.clone().with("class", Some(this.text(class))).into()))
    })
}
