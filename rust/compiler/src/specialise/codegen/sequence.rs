//! Lists whose length is known only when the element runs, stored as columns.

use super::branches::Branches;
use super::generate::Generates;
use super::{Codegen, Emitter};
use crate::ir::{Carried, Fact, For, Op, Ty, Var};
use crate::specialise::flow::Flow;
use crate::specialise::value::{
    Data, JoinPoint, Sequence, Type, Value, Vector, column_types, fill, holes, item_templates,
};

pub const LONGEST_UNROLLED: i32 = 64;

/// Gives the item at an index, counted from zero.
type MakeItem<'f, E> = &'f mut dyn FnMut(&mut E, Var) -> Flow<Value>;

impl Codegen {
    pub fn list(&mut self, fields: Vec<Value>) -> Vector {
        Vector::new(Type::List, self.ir.int(fields.len() as i32), Data::Fields(fields))
    }

    /// As `x[[index + 1]]`, for an index that is in range.
    pub fn item_at(&mut self, vector: &Vector, index: Var) -> Flow<Value> {
        match &vector.data {
            Data::Sequence(sequence) => self.read_columns(sequence, index),
            Data::Fields(fields) if fields.is_empty() => Ok(Value::Null),
            Data::Fields(fields) => match self.ir.known_int(index) {
                Some(at) => Ok(fields.get(at as usize).cloned().unwrap_or(Value::Null)),
                None => self.switch(index, 0..fields.len(), &mut |_, at| Ok(fields[at].clone())),
            },
            _ => {
                let cell = self.cell(vector, index);
                Ok(self.scalar(vector.ty, cell))
            }
        }
    }

    pub fn read_columns(&mut self, sequence: &Sequence, index: Var) -> Flow<Value> {
        let mut columns = sequence.columns.as_slice();
        let mut leaves = Vec::new();
        for hole in holes(&self.ir.vars, &sequence.item) {
            let leaf = if self.ir.vars.ty(hole).is_array() {
                let (pool, fact) = (columns[0], self.ir.vars.fact(hole));
                let [start, length] = [2, 3].map(|at| self.load_within(columns[at], index, Fact::LENGTH));
                columns = &columns[4..];
                self.generate_array(self.ir.vars.ty(hole).cell(), length, &mut |this, offset| {
                    let at = this.ir.binary(Op::Add, start, offset);
                    Ok(this.load_within(pool, at, fact))
                })?
            } else {
                let leaf = self.load_within(columns[0], index, self.ir.vars.fact(hole));
                columns = &columns[1..];
                leaf
            };
            leaves.push(leaf);
        }
        Ok(fill(&self.ir.vars, &sequence.item, &mut leaves.into_iter()))
    }

    fn load_within(&mut self, column: Var, index: Var, fact: Fact) -> Var {
        let cell = self.ir.binary(Op::Load, column, index);
        self.ir.assert_fact(cell, fact);
        cell
    }

    /// The list's columns, if its items had the template `item`.
    pub fn columns_as(&mut self, list: &Vector, item: &Value) -> Flow<Vec<Var>> {
        match &list.data {
            Data::Sequence(own) if self.without_holes(&own.item) == self.without_holes(item) => {
                return Ok(own.columns.clone());
            }
            _ => {}
        }
        let mut columns = Vec::new();
        let mut pooled = false;
        for ty in column_types(&self.ir.vars, item).into_iter().rev() {
            // A pool comes just before its count, and starts empty.
            let length = if pooled { self.ir.int(0) } else { list.length };
            pooled = !ty.is_array();
            columns.push(if pooled { self.ir.int(0) } else { self.ir.allocate(ty.cell(), length) });
        }
        columns.reverse();
        if let Some(fields) = list.fields() {
            for (at, field) in fields.iter().enumerate() {
                let index = self.ir.int(at as i32);
                columns = self.write_columns(&columns, item, index, field)?;
            }
            return Ok(columns);
        }
        self.repeat(list.length, &columns, &mut |this, index, columns| {
            let value = this.item_at(list, index)?;
            this.write_columns(columns, item, index, &value)
        })
    }

    fn without_holes(&mut self, template: &Value) -> Value {
        let blanks: Vec<Var> =
            holes(&self.ir.vars, template).iter().map(|&hole| self.ir.vars.undefined(self.ir.vars.ty(hole))).collect();
        fill(&self.ir.vars, template, &mut blanks.into_iter())
    }

    fn write_columns(&mut self, columns: &[Var], item: &Value, index: Var, value: &Value) -> Flow<Vec<Var>> {
        let mut leaves = Vec::new();
        self.conform(value, item, &mut leaves)?;
        let mut written = Vec::new();
        for leaf in leaves {
            let rest = &columns[written.len()..];
            if self.ir.vars.ty(leaf).is_array() {
                let length = self.array_length(leaf);
                written.extend(self.append_cells(rest[0], rest[1], leaf, length)?);
                written.push(self.ir.op(Op::Store, [rest[2], index, rest[1]]));
                written.push(self.ir.op(Op::Store, [rest[3], index, length]));
            } else {
                written.push(self.ir.op(Op::Store, [rest[0], index, leaf]));
            }
        }
        Ok(written)
    }

    fn array_length(&mut self, array: Var) -> Var {
        if self.ir.vars.is_undefined(array) { self.ir.int(0) } else { self.ir.unary(Op::Length, array) }
    }

    /// Adds `length` cells to a pool of which `used` are taken; returns the pool and the new count.
    pub fn append_cells(&mut self, pool: Var, used: Var, cells: Var, length: Var) -> Flow<[Var; 2]> {
        let total = self.add_lengths(used, length)?;
        let grown = self.ir.binary(Op::Resize, pool, total);
        let pool = self.store_each(grown, length, &mut |this, index| {
            Ok((this.ir.binary(Op::Add, used, index), this.ir.binary(Op::Load, cells, index)))
        })?;
        Ok([pool, total])
    }

    /// The list with `value` at `index`, first lengthened to `length` with `NULL`s. Attributes are dropped.
    pub fn with_item(&mut self, list: &Vector, length: Var, index: Var, value: &Value) -> Flow<Vector> {
        let after_last = self.ir.at_most(index, list.length, 0);
        let padding = (length != list.length && !after_last).then_some(&Value::Null);
        let here = JoinPoint::at(self.ir.vars.watermark());
        let item = self.common_item(item_templates(list).iter().chain([value]).chain(padding), &here)?;
        let mut columns = self.columns_as(list, &item)?;
        if length != list.length {
            let types = column_types(&self.ir.vars, &item);
            for at in 0..columns.len() {
                if types[at].is_array() && types.get(at + 1).is_none_or(|next| next.is_array()) {
                    columns[at] = self.ir.binary(Op::Resize, columns[at], length);
                }
            }
        }
        if padding.is_some() {
            let gap = self.ir.binary(Op::Subtract, length, list.length);
            columns = self.repeat(gap, &columns, &mut |this, offset, columns| {
                let at = this.ir.binary(Op::Add, list.length, offset);
                this.write_columns(columns, &item, at, &Value::Null)
            })?;
        }
        let columns = self.write_columns(&columns, &item, index, value)?;
        Ok(Vector::new(Type::List, length, Data::Sequence(Sequence { item, columns })))
    }

    /// Extends a loop so that it gathers each pass's `array` into the four columns of an array hole.
    fn pool_in_loop(&mut self, each: &mut For, array: Var) -> Flow<[Var; 4]> {
        let ty = self.ir.vars.ty(array);
        let inits = [self.ir.pack(ty.cell(), &[]), self.ir.int(0)];
        let params = [self.ir.vars.bound(ty, Fact::unknown(ty)), self.ir.vars.bound(Ty::Int, Fact::LENGTH)];
        let mark = self.ir.mark();
        let length = self.array_length(array);
        let nexts = self.append_cells(params[0], params[1], array, length)?;
        each.body.extend(self.ir.take(mark));
        let results = params.map(|param| self.ir.vars.bound_like(param));
        each.carried.extend((0..2).map(|k| Carried {
            param: params[k],
            init: inits[k],
            next: nexts[k],
            result: results[k],
        }));
        let [starts, lengths] =
            [params[1], length].map(|value| self.ir.add_output(each, value, Fact::LENGTH, None).array);
        Ok([results[0], results[1], starts, lengths])
    }
}

pub trait Collects: Emitter {
    /// The list of `length` items, made one after another in straight code.
    fn collect_unrolled(&mut self, length: usize, make: MakeItem<'_, Self>) -> Flow<Vector> {
        let mut fields = Vec::new();
        for at in 0..length {
            let index = self.code().ir.int(at as i32);
            fields.push(make(self, index)?);
        }
        Ok(self.code().list(fields))
    }

    /// The list of `length` items, made by a loop.
    fn collect(&mut self, length: Var, make: MakeItem<'_, Self>) -> Flow<Vector> {
        let first_frame = self.code().bindings.now().first_frame();
        let mut watermark = self.code().ir.vars.watermark();
        let (mut each, made) = self.each_pass(length, &mut |this, index| {
            watermark = index;
            let value = make(this, index)?;
            if value.holds_frame(first_frame) {
                return this
                    .code()
                    .refuse("A list of functions is made by a loop here.", Some("Call each function as it is made."));
            }
            let item = this.code().merge(&value, &value, &JoinPoint::at(watermark))?;
            let mut leaves = Vec::new();
            this.code().conform(&value, &item, &mut leaves)?;
            Ok((item, leaves))
        })?;
        let code = self.code();
        let (item, leaves) = made.unwrap_or((Value::Null, Vec::new()));
        let mut columns = Vec::new();
        for leaf in leaves {
            if code.ir.vars.ty(leaf).is_array() {
                columns.extend(code.pool_in_loop(&mut each, leaf)?);
            } else {
                columns.push(code.ir.add_output(&mut each, leaf, code.ir.vars.fact(leaf), None).array);
            }
        }
        code.ir.push(each);
        Ok(Vector::new(Type::List, length, Data::Sequence(Sequence { item, columns })))
    }

    /// The list of `length` items, in straight code if it is short.
    fn generate_list(&mut self, length: Var, make: MakeItem<'_, Self>) -> Flow<Vector> {
        match self.code().ir.known_int(length).filter(|&length| length <= LONGEST_UNROLLED) {
            Some(length) => self.collect_unrolled(length as usize, make),
            None => self.collect(length, make),
        }
    }
}

impl<E: Emitter> Collects for E {}
