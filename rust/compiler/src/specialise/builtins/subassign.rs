//! Replacing parts with `[<-`.

use super::Run::Split;
use super::stores::{set_item, without_items};
use super::subscripts::Axis;
use super::subset::Block;
use super::{Invocation, Table};
use crate::ir::{NA_INTEGER, Op, Var};
use crate::specialise::value::{Arg, Type, Value, Vector};
use crate::specialise::{Flow, Specialiser};

const UNEVEN: &str = "number of items to replace is not a multiple of replacement length";

pub const TABLE: Table = &[("[<-", "x ... value", Split(replace))];

impl Specialiser<'_, '_> {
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
    let keeps_type = this.ir.bool(call[2] != Value::Null && (value.ty == target.ty || value.ty == Type::List));
    let (both_empty, unchanged) = (this.ir.and(no_cells, no_values), call[0].clone());
    let is_idle = this.ir.and(both_empty, keeps_type);
    let is_idle = this.rarely(is_idle, "a vector that is assigned to is not empty")?;
    this.branch(is_idle, &mut |this, is_idle| if is_idle { Ok(unchanged.clone()) } else { replace_part(this, call) })
}

fn replace_part(this: &mut Specialiser, call: &Invocation) -> Flow<Value> {
    let (target, value) = (this.vector(&call[0])?, this.vector(&call[2])?);
    let ty = target.ty.max(value.ty);
    // A vector that becomes a list keeps only its names.
    let becomes_list = ty == Type::List && target.ty != Type::List;
    let target = if becomes_list { target.bare().with("names", target.names().cloned()) } else { (*target).clone() };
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

pub(super) fn replace_cells(this: &mut Specialiser, target: &Vector, subscript: &Arg, value: &Vector) -> Flow<Value> {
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
    let by_name = subscript.value.as_vector().is_some_and(|index| index.ty == Type::Character);
    if value.is_none() && by_name && list.names().is_none() {
        return Ok(list.clone().into());
    }
    let mut list = this.with_new_names(list, &subscript.value)?;
    let positions = this.assigned_positions(&list, subscript)?;
    let Some(value) = value else { return without_items(this, &list, &positions) };
    let uneven = this.check_replacement(positions.length, value)?;
    this.warn_if(uneven, UNEVEN)?;
    let positions = this.without_missing(&positions, value)?;
    let Some(count) = this.listed_length(&positions)? else {
        return this.call_library(".replace_in_turn", vec![list.into(), positions.into(), value.clone().into()]);
    };
    for step in 0..count {
        let (position, step) = (this.cell_at(&positions, step), this.ir.int(step as i32));
        let source = this.ir.binary(Op::Remainder, step, value.length);
        let item = this.item(value, source)?;
        list = set_item(this, &list, position, &item)?;
    }
    Ok(list.into())
}
