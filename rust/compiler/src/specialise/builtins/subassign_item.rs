//! Replacing one item with `[[<-` and `$<-`.

use super::single_cells::position_at_least_one;
use super::stores::{place_for_name, set_item, with_new_names, without_items};
use super::subassign::replace_cells;
use super::subset::{index_of_cell, only_subscript};
use crate::ir::{Fact, Op};
use crate::specialise::codegen::{Axis, Branches};
use crate::specialise::eval::Run::Whole;
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Arg, Type, Value};

pub const TABLE: Table =
    &[("[[<- $<-", "x ... value @internal", Whole(replace_one)), (".with_item", "x i value", Whole(with_item))];

fn with_item(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let position = this.single_as(&call[1], Type::Integer)?;
    this.ir().refine(position, Fact { low: 1.0, ..Fact::INTEGER });
    this.split(&call[0], &mut |this, list| {
        let list = this.vector(list)?;
        set_item(this, &list, position, &call[2]).map(Value::from)
    })
}

/// The value is split only where it must be, so that a list can hold a union.
fn replace_one(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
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
        this.call(&Value::Library(call.name.into()), args, call.frame)
    })
}

fn replace_known(this: &mut Evaluator, target: &Value, subscripts: &[Arg], value: &Value, name: &str) -> Flow<Value> {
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
        let (empty, long) = (this.ir().with(Op::Equal, length, 0), this.ir().exceeds(length, 1));
        this.fail_if(empty, "replacement has length zero")?;
        this.fail_if(long, "more elements supplied than there are to replace")?;
    }
    let position = if let [subscript] = subscripts {
        let (index_type, cell) = only_subscript(this, subscript)?;
        if *value == Value::Null && index_type == Type::Character && target.names().is_none() {
            return Ok(target.into());
        }
        target = with_new_names(this, &target, &subscript.value)?;
        let new = if *value == Value::Null { None } else { place_for_name(this, &target, &subscript.value)? };
        if let Some((position, names)) = new {
            let updated = replace_known(this, &target.with("names", None::<Value>).into(), &[position], value, name)?;
            return this.call_library("names<-", vec![updated, names]);
        }
        let position =
            position_at_least_one(this, cell, index_type, Axis { extent: target.length, names: target.names() })?;
        let absent = this.is_na(position, Type::Integer);
        match index_type {
            Type::Character | Type::Double if *value == Value::Null => {}
            Type::Character => this.leave_if(absent, "it added a name to an array")?,
            _ => this.fail_if(absent, "[[ ]] subscript out of bounds")?,
        }
        position
    } else {
        let index = index_of_cell(this, &target, subscripts)?;
        this.ir().with(Op::Add, index, 1)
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
