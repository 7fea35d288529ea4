//! Replacing parts with `[<-`.

use super::single_cells::positions_of_cells;
use super::stores::{
    length_to_hold, padded, place_for_name, scatter, set_item, with_grown_attributes, with_new_names, without_items,
};
use super::subscripts::{passes_end, positions_of};
use super::subset::Block;
use crate::ir::{NA_INTEGER, Op, Var};
use crate::specialise::codegen::{Axis, Branches, Codegen, Generates};
use crate::specialise::eval::Run::Split;
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Arg, Type, Value, Vector};

const UNEVEN: &str = "number of items to replace is not a multiple of replacement length";

pub const TABLE: Table = &[("[<-", "x ... value @internal", Split(replace))];

type Assign<'f, 'i, 'h> = &'f mut dyn FnMut(&mut Evaluator<'i, 'h>, &Vector, &Vector) -> Flow<Value>;

/// Calls `assign` with the target and the positions, once the target has grown as a mask or new names make it.
fn at_positions<'i, 'h>(
    this: &mut Evaluator<'i, 'h>,
    target: &Vector,
    subscript: &Arg,
    assign: Assign<'_, 'i, 'h>,
) -> Flow<Value> {
    if let Some(positions) = positions_of_cells(this, &subscript.value, target)? {
        return assign(this, target, &positions);
    }
    let positions = positions_of(this, subscript, Axis { extent: target.length, names: target.names() })?;
    let grows = match subscript.value.as_vector() {
        Some(index) if index.ty == Type::Character => {
            this.any_cell(&positions, &mut |this, at| Ok(this.is_na(at, Type::Integer)))?
        }
        Some(index) if index.ty == Type::Logical => this.ir().binary(Op::Less, target.length, index.length),
        _ => this.ir().bool(false),
    };
    if this.rules_out(grows, "a subscript adds no name, and a mask is no longer than its vector")? {
        return assign(this, target, &positions);
    }
    if target.dim().is_some() {
        this.leave_if(grows, "it assigned past the end of an array")?;
        return assign(this, target, &positions);
    }
    let grown =
        this.call_library(".grown_for", vec![target.bare().into(), names_or_null(target), subscript.value.clone()])?;
    this.split(&grown, &mut |this, grown| {
        let [longer, added] =
            this.vector(grown).map(|parts| [0, 1].map(|at| parts.fields().map(|fields| fields[at].clone())))?;
        let longer = this.vector(&longer.unwrap_or(Value::Null))?;
        let names = longer.names().cloned();
        let longer = longer.bare().with_attributes_of(target).with("names", names);
        match added {
            Some(Value::Vector(named)) => assign(this, &longer, &named),
            _ => assign(this, &longer, &positions),
        }
    })
}

fn names_or_null(vector: &Vector) -> Value {
    vector.names().cloned().map_or(Value::Null, Value::from)
}

/// `NA` positions are skipped, which R allows only for a single value.
fn without_missing(this: &mut Codegen, positions: &Vector, value: &Vector) -> Flow<Vector> {
    let missing = this.any_cell(positions, &mut |this, at| Ok(this.is_na(at, Type::Integer)))?;
    let several = this.ir().exceeds(value.length, 1);
    let forbidden = this.ir().and(missing, several);
    this.fail_if(forbidden, "NAs are not allowed in subscripted assignments")?;
    if this.rules_out(missing, "an assignment has no NA subscript")? {
        return Ok(positions.clone());
    }
    this.filter(Type::Integer, positions.length, &[positions], &mut |this, index| {
        let at = this.cell(positions, index);
        Ok((at, this.ir().is_not(at, NA_INTEGER)))
    })
}

/// Fails if there is nothing to put in `count` places. Returns whether the value does not fill them evenly.
fn check_replacement(this: &mut Codegen, count: Var, value: &Vector) -> Flow<Var> {
    let (needed, empty) = (this.ir().exceeds(count, 0), this.ir().with(Op::Equal, value.length, 0));
    let lacking = this.ir().and(needed, empty);
    this.fail_if(lacking, "replacement has length zero")?;
    let rest = this.ir().binary(Op::Remainder, count, value.length);
    Ok(this.ir().is_not(rest, 0))
}

fn replace(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (target, value) = (this.vector(&call[0])?, this.vector(&call[2])?);
    if call[0] == Value::Null && this.known_length(&value) == Some(0) {
        return Ok(Value::Null);
    }
    // R does not look at the subscripts when nothing goes into nothing, unless the type would change.
    let [no_cells, no_values] = [&target, &value].map(|vector| this.ir().with(Op::Equal, vector.length, 0));
    let keeps_type = this.ir().bool(call[2] != Value::Null && (value.ty == target.ty || value.ty == Type::List));
    let (both_empty, unchanged) = (this.ir().and(no_cells, no_values), call[0].clone());
    let is_idle = this.ir().and(both_empty, keeps_type);
    let is_idle = this.rarely(is_idle, "a vector that is assigned to is not empty")?;
    this.branch(is_idle, &mut |this, is_idle| if is_idle { Ok(unchanged.clone()) } else { replace_part(this, call) })
}

/// R makes an array a vector when it is assigned to by a new name, and before 4.6 by any name.
fn loses_shape(this: &mut Evaluator, target: &Vector, subscripts: &[Arg]) -> Flow<Var> {
    let is_names = |index: &Vector| index.ty == Type::Character && index.dim().is_none_or(|dim| dim.len() != 2);
    let is_by_name = target.dim().is_some() && matches!(subscripts, [it] if it.value.as_vector().is_some_and(is_names));
    if !is_by_name || this.r_version() < 406 {
        return Ok(this.ir().bool(is_by_name));
    }
    let positions = positions_of(this, &subscripts[0], Axis { extent: target.length, names: target.names() })?;
    let grows = this.any_cell(&positions, &mut |this, at| Ok(this.is_na(at, Type::Integer)))?;
    this.rarely(grows, "a subscript adds no name to an array")
}

fn unshaped(array: &Vector) -> Vector {
    let names = array.names().map(|names| Vector { length: array.length, ..names.clone() });
    array.clone().with("dim", None::<Value>).with("dimnames", None::<Value>).with("names", names)
}

fn replace_part(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (target, value) = (this.vector(&call[0])?, this.vector(&call[2])?);
    // A vector that becomes a list keeps only its names.
    let becomes_list = value.ty == Type::List && target.ty != Type::List;
    let target = if becomes_list { target.bare().with("names", target.names().cloned()) } else { (*target).clone() };
    let loses_shape = loses_shape(this, &target, &call.dots)?;
    this.branch(loses_shape, &mut |this, loses_shape| {
        replace_in(this, &if loses_shape { unshaped(&target) } else { target.clone() }, &value, call)
    })
}

fn replace_in(this: &mut Evaluator, target: &Vector, value: &Vector, call: &Invocation) -> Flow<Value> {
    let ty = target.ty.max(value.ty);
    let (target, value) = (this.coerce(target, ty)?, this.coerce(&value.bare(), ty)?);
    let everything = [Arg::of(Value::Missing)];
    let subscripts = if call.dots.is_empty() { &everything[..] } else { &call.dots };
    match subscripts {
        [subscript] if ty == Type::List => {
            replace_items(this, &target, subscript, (call[2] != Value::Null).then_some(&value))
        }
        _ if ty == Type::List => this.refuse("A block of a matrix of lists cannot be replaced on a device.", None),
        [subscript] => replace_cells(this, &target, subscript, &value),
        _ => {
            let mut block = Block::of(this, &target, subscripts, "incorrect number of subscripts on matrix")?;
            let uneven = check_replacement(this, block.length, &value)?;
            this.fail_if(uneven, UNEVEN)?;
            block.length = this.ir().int(1);
            for at in 0..block.positions.len() {
                block.positions[at] = without_missing(this, &block.positions[at], &value)?;
                block.length = this.ir().binary(Op::Multiply, block.length, block.positions[at].length);
            }
            let updated = scatter(this, &target, block.length, &mut |this, index| {
                Ok((block.locate(this, index).0, this.recycled(&value, index, block.length)))
            })?;
            Ok(updated.into())
        }
    }
}

pub(super) fn replace_cells(this: &mut Evaluator, target: &Vector, subscript: &Arg, value: &Vector) -> Flow<Value> {
    let mask = subscript.value.as_vector().filter(|mask| mask.ty == Type::Logical && mask.length == target.length);
    if let Some(mask) = mask.filter(|_| this.known_length(value) == Some(1)) {
        let replacement = this.cell_at(value, 0);
        let updated = this.generate(target.ty, target.length, &[target, mask], &mut |this, index| {
            let (flag, old) = (this.cell(mask, index), this.cell(target, index));
            let chosen = this.is_true(flag);
            Ok(this.ir().select(chosen, replacement, old))
        })?;
        return Ok(updated.with_attributes_of(target).into());
    }
    let target = with_new_names(this, target, &subscript.value)?;
    if let Some((position, names)) = place_for_name(this, &target, &subscript.value)? {
        let updated = replace_cells(this, &target.with("names", None::<Value>), &position, value)?;
        return this.call_library("names<-", vec![updated, names]);
    }
    at_positions(this, &target, subscript, &mut |this, target, positions| store_cells(this, target, positions, value))
}

fn store_cells(this: &mut Evaluator, target: &Vector, positions: &Vector, value: &Vector) -> Flow<Value> {
    let mut target = target.clone();
    let uneven = check_replacement(this, positions.length, value)?;
    let positions = without_missing(this, positions, value)?;
    this.warn_if(uneven, UNEVEN)?;
    let length = length_to_hold(this, &target, &positions)?;
    if length != target.length {
        let na = this.na(target.ty);
        let longer = padded(this, &target, target.length, length, na)?;
        target = with_grown_attributes(this, longer, &target)?;
    }
    let updated = scatter(this, &target, positions.length, &mut |this, index| {
        let position = this.cell(&positions, index);
        Ok((this.ir().with(Op::Subtract, position, 1), this.recycled(value, index, positions.length)))
    })?;
    Ok(updated.into())
}

/// Without a value, the items are removed.
fn replace_items(this: &mut Evaluator, list: &Vector, subscript: &Arg, value: Option<&Vector>) -> Flow<Value> {
    let by_name = subscript.value.as_vector().is_some_and(|index| index.ty == Type::Character);
    if value.is_none() && by_name && list.names().is_none() {
        return Ok(list.clone().into());
    }
    let list = with_new_names(this, list, &subscript.value)?;
    at_positions(this, &list, subscript, &mut |this, list, positions| match value {
        Some(value) => store_items(this, list, positions, value),
        None => remove_items(this, list, positions),
    })
}

/// The list first grows to hold every position.
fn remove_items(this: &mut Evaluator, list: &Vector, positions: &Vector) -> Flow<Value> {
    let (_, highest) = passes_end(this, positions, list.length)?;
    let next = this.ir().with(Op::Add, list.length, 1);
    let pads = this.ir().binary(Op::Less, next, highest);
    if this.rules_out(pads, "no item is removed far past the end of a list")? {
        return without_items(this, list, positions);
    }
    let length = this.ir().binary(Op::Max, list.length, highest);
    let length = this.scalar(Type::Integer, length);
    let longer = this.call_library(".grown_to", vec![list.bare().into(), names_or_null(list), length])?;
    this.split(&longer, &mut |this, longer| {
        let longer = this.vector(longer)?;
        without_items(this, &longer.bare().with_attributes_of(list).with("names", longer.names().cloned()), positions)
    })
}

fn store_items(this: &mut Evaluator, list: &Vector, positions: &Vector, value: &Vector) -> Flow<Value> {
    let mut list = list.clone();
    let uneven = check_replacement(this, positions.length, value)?;
    this.warn_if(uneven, UNEVEN)?;
    let positions = without_missing(this, positions, value)?;
    let Some(count) = this.listed_length(&positions)? else {
        return this.call_library(".replace_in_turn", vec![list.into(), positions.into(), value.clone().into()]);
    };
    for step in 0..count {
        let (position, step) = (this.cell_at(&positions, step), this.ir().int(step as i32));
        let source = this.ir().binary(Op::Remainder, step, value.length);
        let item = this.item(value, source)?;
        list = set_item(this, &list, position, &item)?;
    }
    Ok(list.into())
}
