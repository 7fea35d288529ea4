//! Making lists and applying a function to their items.

use super::attributes::dispatched_length;
use super::folds::extreme_cell;
use super::logic::is_structural;
use super::ranges::count_from;
use super::recycling::inherit_attributes;
use super::unlist::shared_length;
use crate::inputs::SHORT;
use crate::ir::{FoldOp, Op, Ty, Var};
use crate::specialise::codegen::{Branches, Collects, Defers, Generates, LONGEST_UNROLLED};
use crate::specialise::eval::Run::{Split, Whole};
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::{Flow, Stop};
use crate::specialise::value::{Arg, Data, Sequence, Type, Value, Vector, item_templates};
use crate::strings::EMPTY_STRING;

pub const TABLE: Table = &[
    ("list", "...", Whole(list)),
    ("vector", "mode length @forces mode length", Split(vector)),
    (".each", "X FUN", Split(each)),
    ("lengths", "x use.names @internal @forces x use.names", Split(lengths)),
    (".common_length", "items", Split(common_length)),
];

fn list(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    if call.dots.iter().any(|arg| arg.value == Value::Missing) {
        return this.fail("an argument is empty");
    }
    let named = call.dots.iter().any(|arg| arg.name.is_some());
    let names = named.then(|| this.texts(call.dots.iter().map(|arg| Some(arg.name.as_deref().unwrap_or("")))));
    Ok(this.list(call.dots.iter().map(|arg| arg.value.clone()).collect()).with("names", names).into())
}

fn vector(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let mode = if call[0] == Value::Missing { "logical".into() } else { this.known_text(&call[0])? };
    let length = if call[1] == Value::Missing {
        this.ir().int(0)
    } else {
        count_from(this, &call[1], "invalid 'length' argument")?
    };
    let zero = this.ir().int(0);
    let ty = match mode.as_str() {
        "logical" => Type::Logical,
        "integer" => Type::Integer,
        "numeric" | "double" => Type::Double,
        "complex" => Type::Complex,
        "character" => Type::Character,
        "list" => {
            return Ok(match this.known_int(length).filter(|&length| length <= LONGEST_UNROLLED) {
                Some(length) => this.list(vec![Value::Null; length as usize]).into(),
                None => {
                    Vector::new(Type::List, length, Data::Sequence(Sequence { item: Value::Null, columns: Vec::new() }))
                        .into()
                }
            });
        }
        _ => return this.refuse(format!("A vector of mode \"{mode}\" cannot be made on a device."), None),
    };
    let cell =
        if ty == Type::Character { this.ir().int(EMPTY_STRING) } else { this.coerce_cell(zero, Type::Integer, ty)? };
    Ok(this.generate(ty, length, &[], &mut |_, _| Ok(cell))?.into())
}

fn each(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (items, function) = (this.vector(&call[0])?, this.match_function(&call[1], call.frame)?);
    let apply = |this: &mut Evaluator, index: Var| {
        let item = this.list_item(&items, index)?;
        this.call(&function, vec![Arg::of(item)], call.frame)
    };
    let looped = |this: &mut Evaluator| this.collect(items.length, &mut |this, index| apply(this, index));
    let unrolled = |this: &mut Evaluator, length: usize, budget: u32| {
        this.collect_unrolled(length, &mut |this, index| {
            let start = this.vars().watermark().0;
            let value = apply(this, index)?;
            let fits = this.vars().watermark().0 - start <= budget / length as u32;
            if fits { Ok(value) } else { Err(Stop::Declined) }
        })
    };
    let is_mixed = items.fields().is_some_and(|fields| items.names().is_some() || fields.len() <= SHORT);
    let results = match this.known_length(&items) {
        Some(length) if length <= 1 || is_mixed || (items.ty == Type::Character && this.is_constant(&items)) => {
            unrolled(this, length, u32::MAX)?
        }
        Some(length) if length <= LONGEST_UNROLLED as usize || items.fields().is_some() => {
            let budget = if length <= SHORT { this.unrolled_size() } else { 0 };
            match this.first_way(|this| unrolled(this, length, budget))? {
                Some(results) => results,
                None => this.first_way(looped)?.map_or_else(|| unrolled(this, length, u32::MAX), Ok)?,
            }
        }
        _ => looped(this)?,
    };
    Ok(results.with("names", items.names().cloned()).into())
}

fn item_length(this: &mut Evaluator, list: &Vector, index: Var) -> Flow<Var> {
    let item = this.item(list, index)?;
    let length = this.split(&item, &mut |this, item| dispatched_length(this, item))?;
    this.single_as(&length, Type::Integer)
}

fn lengths(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (list, use_names) = (this.vector(&call[0])?, this.known_flag(&call[1], true)?);
    let result = this.generate(Type::Integer, list.length, &[], &mut |this, index| item_length(this, &list, index))?;
    inherit_attributes(this, result, &[&list], &|name| name == "dim" || (use_names && is_structural(name)))
}

fn common_length(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let list = this.vector(&call[0])?;
    let is_classed = item_templates(&list).iter().flat_map(Value::alternatives).any(Value::is_object);
    if let Some(length) = shared_length(this, &list).filter(|_| !is_classed) {
        return Ok(this.scalar(Type::Integer, length));
    }
    let lengths = this.generate(Type::Integer, list.length, &[], &mut |this, index| item_length(this, &list, index))?;
    let (shortest, longest) =
        (extreme_cell(this, &lengths, FoldOp::Least)?, extreme_cell(this, &lengths, FoldOp::Greatest)?);
    let (same, none) = (this.ir().binary(Op::Equal, shortest, longest), this.ir().int(-1));
    let common = this.ir().select(same, shortest, none);
    debug_assert_eq!(this.vars().ty(common), Ty::Int);
    Ok(this.scalar(Type::Integer, common))
}
