//! Replacing parts with `[<-`, `[[<-` and `$<-`.

use super::Run::{Split, Whole};
use super::subscripts::Axis;
use super::subset::Block;
use super::{Invocation, Table};
use crate::ir::{Fact, NA_INTEGER, Op, Var};
use crate::specialise::value::{Arg, Data, Type, Value, Vector};
use crate::specialise::vectors::MakePair;
use crate::specialise::{Flow, Specialiser};
use crate::strings::EMPTY_STRING;

/// A vector in registers up to this long stays there when a cell at an unknown place is set.
const LONGEST_SELECTED: usize = 4;
const UNEVEN: &str = "number of items to replace is not a multiple of replacement length";

pub const TABLE: Table = &[
    ("[<-", "x ... value", Split(replace)),
    ("[[<-", "x ... value", Whole(replace_one)),
    ("$<-", "x ... value", Whole(replace_one)),
];

impl<'i, 'h> Specialiser<'i, 'h> {
    /// The vector after `count` stores, each of the value and at the index that `make` gives.
    pub fn scatter(&mut self, target: &Vector, count: Var, make: MakePair<'_, 'i, 'h>) -> Flow<Vector> {
        let data = match self.scatter_in_registers(target, count, make)? {
            Some(cells) => Data::Items(cells),
            None => {
                let array = self.array_of(target)?;
                Data::Array(self.store_each(array, count, make)?)
            }
        };
        Ok(Vector { data, ..target.clone() })
    }

    fn scatter_in_registers(
        &mut self,
        target: &Vector,
        count: Var,
        make: MakePair<'_, 'i, 'h>,
    ) -> Flow<Option<Vec<Var>>> {
        let in_memory = matches!(target.data, Data::Array(array) if !self.ir.vars.is_global(array));
        let listed = matches!(target.data, Data::Items(_)) && target.ty == Type::Character;
        let length = if listed { self.known_length(target) } else { self.unrolled(target.length, &[]) };
        let (Some(length), Some(count)) = (length, self.unrolled(count, &[])) else { return Ok(None) };
        if in_memory && length > LONGEST_SELECTED {
            return Ok(None);
        }
        let start = self.checkpoint();
        let mut cells: Vec<Var> = (0..length).map(|at| self.cell_at(target, at)).collect();
        for step in 0..count as i32 {
            let step = self.ir.int(step);
            let (index, value) = make(self, step)?;
            if self.ir.known_int(index).is_none() && length > LONGEST_SELECTED {
                self.restore(start);
                return Ok(None);
            }
            for (at, cell) in cells.iter_mut().enumerate() {
                let here = self.ir.with(Op::Equal, index, at as i32);
                *cell = self.ir.select(here, value, *cell);
            }
        }
        Ok(Some(cells))
    }

    /// The bare vector of `length`, which is not shorter, with `filler` in the new cells.
    fn padded(&mut self, vector: &Vector, old: Var, length: Var, filler: Var) -> Flow<Vector> {
        if let Data::Array(array) = vector.data
            && !self.ir.vars.is_global(array)
        {
            let (grown, added) = (self.ir.binary(Op::Resize, array, length), self.ir.binary(Op::Subtract, length, old));
            let array =
                self.store_each(grown, added, &mut |this, index| Ok((this.ir.binary(Op::Add, old, index), filler)))?;
            return Ok(Vector::new(vector.ty, length, Data::Array(array)));
        }
        self.generate(vector.ty, length, &[vector], &mut |this, index| {
            let exists = this.ir.binary(Op::Less, index, old);
            let cell = this.cell_if(vector, index, exists);
            Ok(this.ir.select(exists, cell, filler))
        })
    }

    /// The length that the vector needs in order to have all of `positions`.
    fn length_to_hold(&mut self, vector: &Vector, positions: &Vector) -> Flow<Var> {
        let (grows, highest) = self.passes_end(positions, vector.length)?;
        if self.rules_out(grows, "an assignment is not past the end")? {
            return Ok(vector.length);
        }
        if vector.dim().is_some() {
            return self.leave_if(grows, "it assigned past the end of an array").map(|()| vector.length);
        }
        let length = self.ir.binary(Op::Max, vector.length, highest);
        self.limit_length(length)
    }

    /// The attributes of `old` on `new`, which may be longer.
    fn with_grown_attributes(&mut self, new: Vector, old: &Vector) -> Flow<Vector> {
        let blank = self.ir.int(EMPTY_STRING);
        let names = old.vector_attribute("names").filter(|_| new.length != old.length);
        let names = names.map(|names| self.padded(names, old.length, new.length, blank)).transpose()?;
        let new = new.with_attributes_of(old);
        Ok(if names.is_some() { new.with("names", names) } else { new })
    }

    /// The vector with a cell for each name in the subscript that it lacks, where the names are known.
    fn with_new_names(&mut self, vector: &Vector, subscript: &Value) -> Flow<Vector> {
        let Some(wanted) = subscript.as_vector().filter(|index| index.ty == Type::Character && self.is_constant(index))
        else {
            return Ok(vector.clone());
        };
        let blank = self.ir.int(EMPTY_STRING);
        let own = vector.names().cloned().map_or_else(|| self.repeated(Type::Character, blank, vector.length), Ok)?;
        if !self.is_constant(&own) || vector.dim().is_some() {
            return Ok(vector.clone());
        }
        let mut names = self.known(&own)?;
        let before = names.len();
        for name in self.known(wanted)? {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        let added = names.len() - before;
        let filler = match vector.ty {
            _ if added == 0 => return Ok(vector.clone()),
            Type::List => self.list(vec![Value::Null; added]),
            ty => {
                let na = self.na(ty);
                self.items(ty, vec![na; added])
            }
        };
        let longer = self.concatenate(vector.ty, &[vector.bare(), filler])?.with_attributes_of(vector);
        Ok(longer.with("names", Some(self.items(Type::Character, names))))
    }

    /// If the subscript is one name that may be new: its position, and the vector's names once it has been assigned.
    fn place_for_name(&mut self, target: &Vector, subscript: &Value) -> Flow<Option<(Arg, Value)>> {
        let is_one_name = |index: &&Vector| index.ty == Type::Character && self.known_length(index) == Some(1);
        let Some(name) = subscript.as_vector().filter(is_one_name).filter(|_| target.dim().is_none()) else {
            return Ok(None);
        };
        let code = self.cell_at(name, 0);
        let position = self.position_of_name(code, Axis { extent: target.length, names: target.names() })?;
        let absent = self.is_na(position, Type::Integer);
        if self.rules_out(absent, "a name that is assigned to exists")? {
            return Ok(None);
        }
        let (end, blank) = (self.ir.with(Op::Add, target.length, 1), self.ir.int(EMPTY_STRING));
        let position = self.ir.select(absent, end, position);
        self.ir.refine(position, Fact { low: 1.0, ..Fact::INTEGER });
        let position = self.scalar(Type::Integer, position);
        let names = target.names().cloned().map_or_else(|| self.repeated(Type::Character, blank, target.length), Ok)?;
        let names = replace_cells(self, &Vector { length: target.length, ..names }, &Arg::of(position.clone()), name)?;
        Ok(Some((Arg::of(position), names)))
    }

    fn assigned_positions(&mut self, target: &Vector, subscript: &Arg) -> Flow<Vector> {
        if let Some(positions) = self.positions_of_cells(&subscript.value, target)? {
            return Ok(positions);
        }
        let positions = self.positions(subscript, Axis { extent: target.length, names: target.names() })?;
        match subscript.value.as_vector() {
            Some(index) if index.ty == Type::Character => {
                let absent = self.any_cell(&positions, &mut |this, at| Ok(this.is_na(at, Type::Integer)))?;
                self.leave_if(absent, "it added a name that is known only when running")?;
            }
            Some(index) if index.ty == Type::Logical => {
                let longer = self.ir.binary(Op::Less, target.length, index.length);
                self.leave_if(longer, "it assigned through a logical subscript longer than the vector")?;
            }
            _ => {}
        }
        Ok(positions)
    }

    /// `NA` positions are skipped, which R allows only for a single value.
    fn without_missing(&mut self, positions: &Vector, value: &Vector) -> Flow<Vector> {
        let missing = self.any_cell(positions, &mut |this, at| Ok(this.is_na(at, Type::Integer)))?;
        let several = self.ir.exceeds(value.length, 1);
        let forbidden = self.ir.and(missing, several);
        self.fail_if(forbidden, "NAs are not allowed in subscripted assignments")?;
        if self.rules_out(missing, "an assignment has no NA subscript")? {
            return Ok(positions.clone());
        }
        self.filter(Type::Integer, positions.length, &[positions], &mut |this, index| {
            let at = this.cell(positions, index);
            Ok((at, this.ir.is_not(at, NA_INTEGER)))
        })
    }

    /// Fails if there is nothing to put in `count` places. Returns whether the value does not fill them evenly.
    fn check_replacement(&mut self, count: Var, value: &Vector) -> Flow<Var> {
        let (needed, empty) = (self.ir.exceeds(count, 0), self.ir.with(Op::Equal, value.length, 0));
        let lacking = self.ir.and(needed, empty);
        self.fail_if(lacking, "replacement has length zero")?;
        let rest = self.ir.binary(Op::Remainder, count, value.length);
        Ok(self.ir.is_not(rest, 0))
    }
}

fn replace(this: &mut Specialiser, call: &Invocation) -> Flow<Value> {
    let (target, value) = (this.vector(&call[0])?, this.vector(&call[2])?);
    if call[0] == Value::Null && this.known_length(&value) == Some(0) {
        return Ok(Value::Null);
    }
    // R does not look at the subscripts when nothing goes into nothing, unless the type would change.
    let [no_cells, no_values] = [&target, &value].map(|vector| this.ir.with(Op::Equal, vector.length, 0));
    let keeps_type = this.ir.bool(value.ty == target.ty || value.ty == Type::List || call[2] == Value::Null);
    let (both_empty, unchanged) = (this.ir.and(no_cells, no_values), call[0].clone());
    let is_idle = this.ir.and(both_empty, keeps_type);
    let is_idle = this.rarely(is_idle, "a vector that is assigned to is not empty")?;
    this.branch(is_idle, &mut |this, is_idle| if is_idle { Ok(unchanged.clone()) } else { replace_part(this, call) })
}

fn replace_part(this: &mut Specialiser, call: &Invocation) -> Flow<Value> {
    let (target, value) = (this.vector(&call[0])?, this.vector(&call[2])?);
    let ty = target.ty.max(value.ty);
    let (target, value) = (this.coerce(&target, ty)?, this.coerce(&value.bare(), ty)?);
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
            let uneven = this.check_replacement(block.length, &value)?;
            this.fail_if(uneven, UNEVEN)?;
            block.length = this.ir.int(1);
            for at in 0..block.positions.len() {
                block.positions[at] = this.without_missing(&block.positions[at], &value)?;
                block.length = this.ir.binary(Op::Multiply, block.length, block.positions[at].length);
            }
            let updated = this.scatter(&target, block.length, &mut |this, index| {
                Ok((block.locate(this, index).0, this.recycled(&value, index, block.length)))
            })?;
            Ok(updated.into())
        }
    }
}

fn replace_cells(this: &mut Specialiser, target: &Vector, subscript: &Arg, value: &Vector) -> Flow<Value> {
    if let Some(mask) =
        subscript.value.as_vector().filter(|mask| mask.ty == Type::Logical && mask.length == target.length)
        && this.known_length(value) == Some(1)
    {
        let replacement = this.cell_at(value, 0);
        let updated = this.generate(target.ty, target.length, &[target, mask], &mut |this, index| {
            let (flag, old) = (this.cell(mask, index), this.cell(target, index));
            let chosen = this.is_true(flag);
            Ok(this.ir.select(chosen, replacement, old))
        })?;
        return Ok(updated.with_attributes_of(target).into());
    }
    let mut target = this.with_new_names(target, &subscript.value)?;
    if let Some((position, names)) = this.place_for_name(&target, &subscript.value)? {
        let updated = replace_cells(this, &target.with("names", None::<Value>), &position, value)?;
        return this.call_library("names<-", vec![updated, names]);
    }
    let positions = this.assigned_positions(&target, subscript)?;
    let uneven = this.check_replacement(positions.length, value)?;
    let positions = this.without_missing(&positions, value)?;
    this.warn_if(uneven, UNEVEN)?;
    let length = this.length_to_hold(&target, &positions)?;
    if length != target.length {
        let na = this.na(target.ty);
        let longer = this.padded(&target, target.length, length, na)?;
        target = this.with_grown_attributes(longer, &target)?;
    }
    let updated = this.scatter(&target, positions.length, &mut |this, index| {
        let position = this.cell(&positions, index);
        Ok((this.ir.with(Op::Subtract, position, 1), this.recycled(value, index, positions.length)))
    })?;
    Ok(updated.into())
}

/// Without a value, the items are removed.
fn replace_items(this: &mut Specialiser, list: &Vector, subscript: &Arg, value: Option<&Vector>) -> Flow<Value> {
    let mut list = this.with_new_names(list, &subscript.value)?;
    let positions = this.assigned_positions(&list, subscript)?;
    let Some(value) = value else { return without_items(this, &list, &positions) };
    let uneven = this.check_replacement(positions.length, value)?;
    this.warn_if(uneven, UNEVEN)?;
    let positions = this.without_missing(&positions, value)?;
    let Some(count) = this.listed_length(&positions)? else {
        return this.refuse(
            "The number of list items replaced here must be known.",
            Some("Replace them one at a time with `[[`."),
        );
    };
    for step in 0..count {
        let (position, step) = (this.cell_at(&positions, step), this.ir.int(step as i32));
        let source = this.ir.binary(Op::Remainder, step, value.length);
        let item = this.item(value, source)?;
        list = set_item(this, &list, position, &item)?;
    }
    Ok(list.into())
}

fn without_items(this: &mut Specialiser, list: &Vector, positions: &Vector) -> Flow<Value> {
    let (_, highest) = this.passes_end(positions, list.length)?;
    let gap = this.ir.with(Op::Add, list.length, 1);
    let pads = this.ir.binary(Op::Less, gap, highest);
    this.leave_if(pads, "it removed an item far past the end of a list")?;
    let kept = this.filter(Type::Integer, list.length, &[positions], &mut |this, index| {
        let position = this.ir.with(Op::Add, index, 1);
        let removed = this.any_cell(positions, &mut |this, at| Ok(this.ir.binary(Op::Equal, at, position)))?;
        Ok((position, this.ir.not(removed)))
    })?;
    let names = list.names().map(|names| this.gather(names, list.length, &kept)).transpose()?;
    Ok(this.gather(list, list.length, &kept)?.with_attributes_of(list).with("names", names).into())
}

fn set_item(this: &mut Specialiser, list: &Vector, position: Var, item: &Value) -> Flow<Vector> {
    let positions = this.items(Type::Integer, vec![position]);
    let length = this.length_to_hold(list, &positions)?;
    let updated = match (list.fields(), this.ir.known_int(position)) {
        (Some(fields), Some(position)) if position as usize <= fields.len() + crate::inputs::SHORT => {
            let mut fields = fields.to_vec();
            fields.resize(fields.len().max(position as usize), Value::Null);
            fields[position as usize - 1] = item.clone();
            this.list(fields)
        }
        _ => {
            let index = this.ir.with(Op::Subtract, position, 1);
            this.with_item(list, length, index, item)?
        }
    };
    this.with_grown_attributes(updated, list)
}

/// The value is split only where it must be, so that a list can hold a union.
fn replace_one(this: &mut Specialiser, call: &Invocation) -> Flow<Value> {
    let is_list =
        |form: &Value| form.as_vector().is_some_and(|list| list.ty == Type::List && list.attribute("class").is_none());
    let stays_whole = call[0].alternatives().iter().all(is_list) && !call[2].alternatives().contains(&Value::Null);
    let mut operands = vec![call[0].clone(), if stays_whole { Value::Null } else { call[2].clone() }];
    operands.extend(call.dots.iter().map(|arg| arg.value.clone()));
    let splits = operands.iter().any(|operand| matches!(operand, Value::Union(_)));
    this.split_all(&operands, &mut |this, operands| {
        let value = if stays_whole { &call[2] } else { &operands[1] };
        let subscripts: Vec<Arg> = operands[2..].iter().cloned().map(Arg::of).collect();
        if !splits {
            return replace_known(this, &operands[0], &subscripts, value, call.name);
        }
        // Called anew, because an alternative may have a method.
        let args = [vec![Arg::of(operands[0].clone())], subscripts, vec![Arg::named("value", value.clone())]].concat();
        let again = this.library(call.name)?.unwrap_or(Value::Null);
        this.call(&again, args, call.frame)
    })
}

fn replace_known(this: &mut Specialiser, target: &Value, subscripts: &[Arg], value: &Value, name: &str) -> Flow<Value> {
    let mut target = match target {
        Value::Null if *value == Value::Null => return Ok(Value::Null),
        Value::Null => this.list(Vec::new()),
        other => (*this.vector(other)?).clone(),
    };
    let ty = value.as_vector().map_or(Type::List, |value| value.ty).max(target.ty);
    if target.ty != Type::List {
        if name == "$<-" || (ty == Type::List && *value != Value::Null) {
            return this
                .refuse("This assignment would turn a plain vector into a list.", Some("Start from list() instead."));
        }
        let length = this.vector(value)?.length;
        let (empty, long) = (this.ir.with(Op::Equal, length, 0), this.ir.exceeds(length, 1));
        this.fail_if(empty, "replacement has length zero")?;
        this.fail_if(long, "more elements supplied than there are to replace")?;
    }
    let position = if let [subscript] = subscripts {
        let (index_type, cell) = this.only_subscript(subscript)?;
        target = this.with_new_names(&target, &subscript.value)?;
        if *value != Value::Null
            && let Some((position, names)) = this.place_for_name(&target, &subscript.value)?
        {
            let updated = replace_known(this, &target.with("names", None::<Value>).into(), &[position], value, name)?;
            return this.call_library("names<-", vec![updated, names]);
        }
        let position =
            this.position_at_least_one(cell, index_type, Axis { extent: target.length, names: target.names() })?;
        let absent = this.is_na(position, Type::Integer);
        this.leave_if(absent, "it added a name that is known only when running")?;
        position
    } else {
        let index = this.index_of_cell(&target, subscripts)?;
        this.ir.with(Op::Add, index, 1)
    };
    let positions = this.items(Type::Integer, vec![position]);
    match value {
        Value::Null => without_items(this, &target, &positions),
        _ if target.ty == Type::List => Ok(set_item(this, &target, position, value)?.into()),
        _ => {
            let (target, cell) = (this.coerce(&target, ty)?, this.single_as(value, ty)?);
            let value = this.items(ty, vec![cell]);
            replace_cells(this, &target, &Arg::of(positions.into()), &value)
        }
    }
}
