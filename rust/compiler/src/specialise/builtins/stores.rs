//! What every kind of replacement needs: storing cells, and growing a vector and its names.

use super::subassign::replace_cells;
use super::subscripts::Axis;
use crate::ir::{Fact, Op, Var};
use crate::specialise::generate::MakePair;
use crate::specialise::value::{Arg, Data, Type, Value, Vector};
use crate::specialise::{Flow, Specialiser};
use crate::strings::EMPTY_STRING;

/// A vector in registers up to this long stays there when a cell at an unknown place is set.
const LONGEST_SELECTED: usize = 4;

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
    pub(super) fn padded(&mut self, vector: &Vector, old: Var, length: Var, filler: Var) -> Flow<Vector> {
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
    pub(super) fn length_to_hold(&mut self, vector: &Vector, positions: &Vector) -> Flow<Var> {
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
    pub(super) fn with_grown_attributes(&mut self, new: Vector, old: &Vector) -> Flow<Vector> {
        let blank = self.ir.int(EMPTY_STRING);
        let names = old.vector_attribute("names").filter(|_| new.length != old.length);
        let names = names.map(|names| self.padded(names, old.length, new.length, blank)).transpose()?;
        let new = new.with_attributes_of(old);
        Ok(if names.is_some() { new.with("names", names) } else { new })
    }

    /// The vector with a cell for each name in the subscript that it lacks, where the names are known.
    pub(super) fn with_new_names(&mut self, vector: &Vector, subscript: &Value) -> Flow<Vector> {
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
    pub(super) fn place_for_name(&mut self, target: &Vector, subscript: &Value) -> Flow<Option<(Arg, Value)>> {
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
}

pub(super) fn set_item(this: &mut Specialiser, list: &Vector, position: Var, item: &Value) -> Flow<Vector> {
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

pub(super) fn without_items(this: &mut Specialiser, list: &Vector, positions: &Vector) -> Flow<Value> {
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
