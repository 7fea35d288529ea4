//! What every kind of replacement needs: storing cells, and growing a vector and its names.

use super::combine::concatenate;
use super::subassign::replace_cells;
use super::subscripts::passes_end;
use super::subset::gather;
use crate::inputs::SHORT;
use crate::ir::{Fact, Op, Var};
use crate::specialise::codegen::{Axis, Codegen, Generates, MakePair, Trials};
use crate::specialise::eval::Evaluator;
use crate::specialise::flow::{Flow, Stop};
use crate::specialise::value::{Arg, Data, Type, Value, Vector};
use crate::strings::EMPTY_STRING;

/// A vector in registers up to this long stays there when a cell at an unknown place is set.
const LONGEST_SELECTED: usize = 4;

/// The vector after `count` stores, each of the value and at the index that `make` gives.
pub(super) fn scatter(this: &mut Codegen, target: &Vector, count: Var, make: MakePair<'_, Codegen>) -> Flow<Vector> {
    let data = match scatter_in_registers(this, target, count, make)? {
        Some(cells) => Data::Items(cells),
        None => {
            let array = this.array_of(target)?;
            Data::Array(this.store_each(array, count, make)?)
        }
    };
    Ok(Vector { data, ..target.clone() })
}

fn scatter_in_registers(
    this: &mut Codegen,
    target: &Vector,
    count: Var,
    make: MakePair<'_, Codegen>,
) -> Flow<Option<Vec<Var>>> {
    let in_memory = target.own_array(this.vars()).is_some();
    let listed = matches!(target.data, Data::Items(_)) && target.ty == Type::Character;
    let length = if listed { this.known_length(target) } else { this.unrolled(target.length, &[]) };
    let (Some(length), Some(count)) = (length, this.unrolled(count, &[])) else { return Ok(None) };
    if in_memory && length > LONGEST_SELECTED {
        return Ok(None);
    }
    let stored = this.trial(|this| {
        let mut cells: Vec<Var> = (0..length).map(|at| this.cell_at(target, at)).collect();
        for step in 0..count as i32 {
            let step = this.ir().int(step);
            let (index, value) = make(this, step)?;
            if this.known_int(index).is_none() && length > LONGEST_SELECTED {
                return Err(Stop::Declined);
            }
            for (at, cell) in cells.iter_mut().enumerate() {
                let here = this.ir().with(Op::Equal, index, at as i32);
                *cell = this.ir().select(here, value, *cell);
            }
        }
        Ok(cells)
    })?;
    stored.unless_refused()
}

/// The bare vector of `length`, which is not shorter, with `filler` in the new cells.
pub(super) fn padded(this: &mut Codegen, vector: &Vector, old: Var, length: Var, filler: Var) -> Flow<Vector> {
    if let Some(array) = vector.own_array(this.vars()) {
        let (grown, added) = (this.ir().binary(Op::Resize, array, length), this.ir().binary(Op::Subtract, length, old));
        let array =
            this.store_each(grown, added, &mut |this, index| Ok((this.ir().binary(Op::Add, old, index), filler)))?;
        return Ok(Vector::new(vector.ty, length, Data::Array(array)));
    }
    this.generate(vector.ty, length, &[vector], &mut |this, index| {
        let exists = this.ir().binary(Op::Less, index, old);
        let cell = this.cell_if(vector, index, exists);
        Ok(this.ir().select(exists, cell, filler))
    })
}

/// The length that the vector needs in order to have all of `positions`.
pub(super) fn length_to_hold(this: &mut Codegen, vector: &Vector, positions: &Vector) -> Flow<Var> {
    let (grows, highest) = passes_end(this, positions, vector.length)?;
    if this.rules_out(grows, "an assignment is not past the end")? {
        return Ok(vector.length);
    }
    if vector.dim().is_some() {
        return this.leave_if(grows, "it assigned past the end of an array").map(|()| vector.length);
    }
    let length = this.ir().binary(Op::Max, vector.length, highest);
    this.limit_length(length)
}

/// The attributes of `old` on `new`, which may be longer.
pub(super) fn with_grown_attributes(this: &mut Codegen, new: Vector, old: &Vector) -> Flow<Vector> {
    let blank = this.ir().int(EMPTY_STRING);
    let names = old.vector_attribute("names").filter(|_| new.length != old.length);
    let names = names.map(|names| padded(this, names, old.length, new.length, blank)).transpose()?;
    let new = new.with_attributes_of(old);
    Ok(if names.is_some() { new.with("names", names) } else { new })
}

/// The vector with a cell for each name in the subscript that it lacks, where the names are known.
pub(super) fn with_new_names(this: &mut Evaluator, vector: &Vector, subscript: &Value) -> Flow<Vector> {
    let Some(wanted) = subscript.as_vector().filter(|index| index.ty == Type::Character && this.is_constant(index))
    else {
        return Ok(vector.clone());
    };
    let blank = this.ir().int(EMPTY_STRING);
    let own = vector.names().cloned().map_or_else(|| this.repeated(Type::Character, blank, vector.length), Ok)?;
    if !this.is_constant(&own) || vector.dim().is_some() {
        return Ok(vector.clone());
    }
    let mut names = this.known(&own)?;
    let before = names.len();
    let wanted = this.known(wanted)?;
    // These match no name, not even themselves.
    if wanted.contains(&blank) || wanted.contains(&this.na(Type::Character)) {
        return Ok(vector.clone());
    }
    for name in wanted {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    let added = names.len() - before;
    let filler = match vector.ty {
        _ if added == 0 => return Ok(vector.clone()),
        Type::List => this.list(vec![Value::Null; added]),
        ty => {
            let na = this.na(ty);
            this.items(ty, vec![na; added])
        }
    };
    let longer = concatenate(this, vector.ty, &[vector.bare(), filler])?.with_attributes_of(vector);
    Ok(longer.with("names", Some(this.items(Type::Character, names))))
}

/// If the subscript is one name that may be new: its position, and the vector's names once it has been assigned.
pub(super) fn place_for_name(this: &mut Evaluator, target: &Vector, subscript: &Value) -> Flow<Option<(Arg, Value)>> {
    let is_one_name = |index: &&Vector| index.ty == Type::Character && this.known_length(index) == Some(1);
    let Some(name) = subscript.as_vector().filter(is_one_name).filter(|_| target.dim().is_none()) else {
        return Ok(None);
    };
    let code = this.cell_at(name, 0);
    let position = this.position_of_name(code, Axis { extent: target.length, names: target.names() })?;
    let absent = this.is_na(position, Type::Integer);
    if this.rules_out(absent, "a name that is assigned to exists")? {
        return Ok(None);
    }
    let (end, blank) = (this.ir().with(Op::Add, target.length, 1), this.ir().int(EMPTY_STRING));
    let position = this.ir().select(absent, end, position);
    this.ir().refine(position, Fact { low: 1.0, ..Fact::INTEGER });
    let position = this.scalar(Type::Integer, position);
    let names = target.names().cloned().map_or_else(|| this.repeated(Type::Character, blank, target.length), Ok)?;
    let names = replace_cells(this, &Vector { length: target.length, ..names }, &Arg::of(position.clone()), name)?;
    Ok(Some((Arg::of(position), names)))
}

pub(super) fn set_item(this: &mut Codegen, list: &Vector, position: Var, item: &Value) -> Flow<Vector> {
    let positions = this.items(Type::Integer, vec![position]);
    let length = length_to_hold(this, list, &positions)?;
    let updated = match (list.fields(), this.known_int(position)) {
        (Some(fields), Some(position)) if position as usize <= fields.len() + SHORT => {
            let mut fields = fields.to_vec();
            fields.resize(fields.len().max(position as usize), Value::Null);
            fields[position as usize - 1] = item.clone();
            this.list(fields)
        }
        _ => {
            let index = this.ir().with(Op::Subtract, position, 1);
            this.with_item(list, length, index, item)?
        }
    };
    with_grown_attributes(this, updated, list)
}

pub(super) fn without_items(this: &mut Evaluator, list: &Vector, positions: &Vector) -> Flow<Value> {
    if list.dim().is_some() {
        return this.leave("it removed items from a list that has dimensions");
    }
    let kept = this.filter(Type::Integer, list.length, &[positions], &mut |this, index| {
        let position = this.ir().with(Op::Add, index, 1);
        let removed = this.any_cell(positions, &mut |this, at| Ok(this.ir().binary(Op::Equal, at, position)))?;
        Ok((position, this.ir().not(removed)))
    })?;
    let names = list.names().map(|names| gather(this, names, list.length, &kept)).transpose()?;
    Ok(gather(this, list, list.length, &kept)?.with_attributes_of(list).with("names", names).into())
}
