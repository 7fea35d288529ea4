//! Turns any kind of subscript into positions: integers from one, which may be `NA` or past the end.

use crate::ir::{Fact, FoldOp, Op, Ty, Var};
use crate::specialise::usage::call_to;
use crate::specialise::value::{Arg, Data, Type, Value, Vector};
use crate::specialise::{Flow, Specialiser};
use crate::strings::EMPTY_STRING;

/// The dimension that a subscript selects from.
#[derive(Clone, Copy)]
pub struct Axis<'v> {
    pub extent: Var,
    pub names: Option<&'v Vector>,
}

impl Specialiser<'_, '_> {
    pub fn positions(&mut self, subscript: &Arg, axis: Axis) -> Flow<Vector> {
        if subscript.value == Value::Missing {
            return Ok(self.positions_to(axis.extent));
        }
        let index = self.vector(&subscript.value)?.bare();
        let is_negated =
            subscript.code.as_ref().and_then(|(expr, _)| call_to(expr, "-")).is_some_and(|call| call.args.len() == 1);
        match index.ty {
            Type::Logical => self.positions_of_mask(&index, axis.extent),
            Type::Integer | Type::Double => self.positions_of_numbers(&index, axis.extent, is_negated),
            Type::Character => self.map(&index, Type::Integer, &mut |this, name| this.position_of_name(name, axis)),
            ty => self.fail(&format!("invalid subscript type '{}'", ty.name())),
        }
    }

    /// The positions along one dimension of an array, which may be `NA` but not past the end.
    pub fn positions_within(&mut self, subscript: &Arg, axis: Axis) -> Flow<Vector> {
        let ty = subscript.value.as_vector().map(|index| (index.ty, index.length));
        if let Some((Type::Logical, length)) = ty {
            let too_long = self.ir.binary(Op::Less, axis.extent, length);
            self.fail_if(too_long, "(subscript) logical subscript too long")?;
        }
        let positions = self.positions(subscript, axis)?;
        let outside = match ty {
            Some((Type::Character, _)) => {
                self.any_cell(&positions, &mut |this, at| Ok(this.is_na(at, Type::Integer)))?
            }
            Some((Type::Logical, _)) | None => self.ir.bool(false),
            _ => self.passes_end(&positions, axis.extent)?.0,
        };
        let lacks_names = matches!(ty, Some((Type::Character, _))) && axis.names.is_none();
        self.signal(outside, crate::SiteKind::Error, "subscript out of bounds", !lacks_names)?;
        Ok(positions)
    }

    /// Whether any position is past `extent`, and if it can be, the highest.
    pub fn passes_end(&mut self, positions: &Vector, extent: Var) -> Flow<(Var, Var)> {
        let model = self.ir.vars.bound(Ty::Int, self.cell_fact(positions));
        let zero = self.ir.int(0);
        let highest = match positions.data {
            _ if self.ir.at_most(model, extent, 0) => zero,
            Data::Range { first, .. } => {
                let (last, filled) =
                    (self.ir.with(Op::Subtract, positions.length, 1), self.ir.exceeds(positions.length, 0));
                let last = self.cell_if(positions, last, filled);
                let highest = self.ir.binary(Op::Max, first, last);
                self.ir.select(filled, highest, zero)
            }
            _ => {
                let present = self.map(positions, Type::Integer, &mut |this, at| {
                    let missing = this.is_na(at, Type::Integer);
                    Ok(this.ir.select(missing, zero, at))
                })?;
                self.extreme(&present, FoldOp::Greatest)?
            }
        };
        Ok((self.ir.binary(Op::Less, extent, highest), highest))
    }

    fn positions_of_mask(&mut self, mask: &Vector, extent: Var) -> Flow<Vector> {
        let mut mask = mask.clone();
        let differ = self.ir.differ(mask.length, extent);
        let length =
            if self.known_length(&mask).is_none() && self.rules_out(differ, "a mask is as long as its vector")? {
                mask.length = mask.length.min(extent);
                mask.length
            } else {
                let (longest, empty) =
                    (self.ir.binary(Op::Max, mask.length, extent), self.ir.with(Op::Equal, mask.length, 0));
                self.ir.select(empty, mask.length, longest)
            };
        self.filter(Type::Integer, length, &[&mask], &mut |this, index| {
            let (flag, position) = (this.recycled(&mask, index, length), this.ir.with(Op::Add, index, 1));
            let missing = this.is_na(flag, Type::Logical);
            Ok((this.na_if(missing, position, Type::Integer), this.ir.is_not(flag, 0)))
        })
    }

    /// The first position with this name, or `NA`.
    pub fn position_of_name(&mut self, name: Var, axis: Axis) -> Flow<Var> {
        let na = self.na(Type::Integer);
        let Some(names) = axis.names else { return Ok(na) };
        let is_it = |this: &mut Self, index: Var| {
            let own = this.cell(names, index);
            this.equal(own, name, Type::Character)
        };
        let listed = if let Data::Items(items) = &names.data {
            Some(items.len()).filter(|_| self.ir.vars.is_constant(name))
        } else {
            None
        };
        let found = match listed.or(self.unrolled(axis.extent, &[])) {
            Some(count) => (0..count as i32).rev().try_fold(na, |later, at| {
                let (index, position) = (self.ir.int(at), self.ir.int(at + 1));
                is_it(self, index).map(|here| self.ir.select(here, position, later))
            })?,
            None => {
                let position = self.fold(FoldOp::Least, Ty::Int, axis.extent, &mut |this, index| {
                    let (position, nowhere) = (this.ir.with(Op::Add, index, 1), this.ir.int(i32::MAX));
                    is_it(this, index).map(|here| this.ir.select(here, position, nowhere))
                })?;
                self.ir.refine(position, Fact { low: 1.0, ..Fact::INTEGER });
                let absent = self.ir.with(Op::Equal, position, i32::MAX);
                self.ir.select(absent, na, position)
            }
        };
        let (blank, missing) = (self.ir.with(Op::Equal, name, EMPTY_STRING), self.is_na(name, Type::Character));
        let unmatchable = self.ir.or(blank, missing);
        Ok(self.ir.select(unmatchable, na, found))
    }

    /// A number as an index: truncated, `NA` unless finite, and no further out than an integer can be.
    pub fn whole_index(&mut self, cell: Var, ty: Type) -> Var {
        if ty != Type::Double {
            return cell;
        }
        let (integer, outside) = self.truncate(cell);
        let size = self.ir.unary(Op::Math(crate::ir::Math::Abs), cell);
        let finite = self.ir.with(Op::LessEqual, size, f64::MAX);
        let (far, positive) = (self.ir.and(outside, finite), self.ir.exceeds(cell, 0));
        let [highest, lowest] = [i32::MAX, -i32::MAX].map(|edge| self.ir.int(edge));
        let edge = self.ir.select(positive, highest, lowest);
        self.ir.select(far, edge, integer)
    }

    fn positions_of_numbers(&mut self, index: &Vector, extent: Var, is_negated: bool) -> Flow<Vector> {
        let fact = self.cell_fact(index);
        let assumption = self.assumption("a subscript has the sign that it is written with");
        let (positive, negative) = (fact.low >= 1.0, fact.high <= -1.0 && !fact.missing);
        if !positive
            && !negative
            && self.may_assume(assumption)
            && !self.is_constant(index)
            && (is_negated || fact.high >= 1.0)
        {
            let signed = self.assume_sign(index, is_negated, assumption)?;
            return if is_negated { self.all_but(&signed, extent) } else { Ok(signed) };
        }
        let whole = match index.ty {
            Type::Double => {
                self.map(index, Type::Integer, &mut |this, cell| Ok(this.whole_index(cell, Type::Double)))?
            }
            _ => index.clone(),
        };
        if positive || (self.mode.in_routine && !is_negated && !negative) {
            return Ok(whole);
        }
        let is_negative = |this: &mut Self, at: Var| {
            let (below, present) = (this.ir.with(Op::Less, at, 0), this.ir.is_not(at, crate::ir::NA_INTEGER));
            this.ir.and(below, present)
        };
        let excludes = if negative {
            self.ir.exceeds(whole.length, 0)
        } else {
            self.any_cell(&whole, &mut |this, at| Ok(is_negative(this, at)))?
        };
        let positions = self.branch(excludes, &mut |this, excludes| {
            if !excludes {
                return Ok(this
                    .filter(Type::Integer, whole.length, &[&whole], &mut |this, index| {
                        let at = this.cell(&whole, index);
                        Ok((at, this.ir.is_not(at, 0)))
                    })?
                    .into());
            }
            let mixed = this.any_cell(&whole, &mut |this, at| {
                let (above, missing) = (this.ir.exceeds(at, 0), this.is_na(at, Type::Integer));
                Ok(this.ir.or(above, missing))
            })?;
            this.fail_if(mixed, "only 0's may be mixed with negative subscripts")?;
            this.all_but(&whole, extent).map(Value::from)
        })?;
        Ok((*self.vector(&positions)?).clone())
    }

    /// The subscript as integers, all at least one or, if `negative`, all at most minus one.
    fn assume_sign(&mut self, index: &Vector, negative: bool, assumption: crate::Assumption) -> Flow<Vector> {
        let (low, high) = if negative { (-i32::MAX, -1) } else { (1, i32::MAX) };
        let signed = Fact::between(f64::from(low), f64::from(high));
        let check = |this: &mut Self, cell: Var| {
            let outside = if index.ty == Type::Double {
                let [low, high] = [low, high].map(|edge| this.ir.real(f64::from(edge)));
                let (above, below) =
                    (this.ir.binary(Op::LessEqual, low, cell), this.ir.binary(Op::LessEqual, cell, high));
                let inside = this.ir.and(above, below);
                this.ir.not(inside)
            } else {
                let (below, above) = (this.ir.with(Op::Less, cell, low), this.ir.exceeds(cell, high));
                this.ir.or(below, above)
            };
            this.assume(assumption, outside)
        };
        if let Data::Range { first, step, fact } = index.data
            && self.ir.fact(index.length).low >= 1.0
        {
            let last = self.ir.with(Op::Subtract, index.length, 1);
            let always = self.ir.bool(true);
            let last = self.cell_if(index, last, always);
            check(self, first).and_then(|()| check(self, last))?;
            return Ok(Vector::new(
                Type::Integer,
                index.length,
                Data::Range { first, step, fact: signed.intersect(fact) },
            ));
        }
        if negative {
            // Excluding nothing selects nothing.
            let empty = self.ir.with(Op::Equal, index.length, 0);
            self.assume(assumption, empty)?;
        }
        if self.unrolled(index.length, &[index]).is_none() {
            self.unconfirmed = Some(assumption);
        }
        self.map(index, Type::Integer, &mut |this, cell| {
            check(this, cell)?;
            Ok(if index.ty == Type::Double { this.ir.unary(Op::ToInt, cell) } else { cell })
        })
    }

    /// The positions that `excluded`, a non-empty vector of integers of at most zero, leaves.
    fn all_but(&mut self, excluded: &Vector, extent: Var) -> Flow<Vector> {
        let few = self.unrolled(excluded.length, &[excluded]);
        let dropped: Vec<Var> = (0..few.unwrap_or(0)).map(|at| self.cell_at(excluded, at)).collect();
        let dropped: Vec<Var> = dropped.into_iter().map(|cell| self.ir.unary(Op::Negate, cell)).collect();
        if let [only] = dropped[..] {
            let beyond = self.ir.binary(Op::Less, extent, only);
            let none = self.ir.with(Op::Less, only, 1);
            let misses = self.ir.or(beyond, none);
            if self.rules_out(misses, "an excluded position exists")? {
                return self.all_but_one(only, extent);
            }
        }
        if few.is_some() {
            return self.filter(Type::Integer, extent, &[excluded], &mut |this, index| {
                let position = this.ir.with(Op::Add, index, 1);
                let keep = dropped.iter().fold(this.ir.bool(true), |keep, &gone| {
                    let other = this.ir.differ(position, gone);
                    this.ir.and(keep, other)
                });
                Ok((position, keep))
            });
        }
        // Exclusions that are out of range go to a spare cell at the front.
        let (one, zero) = (self.ir.int(1), self.ir.int(0));
        let cells = self.ir.with(Op::Add, extent, 1);
        let kept = self.generate_array(Ty::Int, cells, &mut |_, _| Ok(one))?;
        let kept = self.store_each(kept, excluded.length, &mut |this, index| {
            let cell = this.cell(excluded, index);
            let position = this.ir.unary(Op::Negate, cell);
            let beyond = this.ir.binary(Op::Less, extent, position);
            Ok((this.ir.select(beyond, zero, position), zero))
        })?;
        self.filter(Type::Integer, extent, &[], &mut |this, index| {
            let position = this.ir.with(Op::Add, index, 1);
            let flag = this.ir.binary(Op::Load, kept, position);
            Ok((position, this.is_true(flag)))
        })
    }

    fn all_but_one(&mut self, gone: Var, extent: Var) -> Flow<Vector> {
        let length = self.ir.with(Op::Subtract, extent, 1);
        self.ir.refine(length, Fact::LENGTH);
        let fact = Fact { limit: Some((extent, 0)), ..Fact::between(1.0, self.ir.fact(extent).high) };
        if gone == extent || self.ir.known_int(gone) == Some(1) {
            let (first, step) = (self.ir.int(if gone == extent { 1 } else { 2 }), self.ir.int(1));
            return Ok(Vector::new(Type::Integer, length, Data::Range { first, step, fact }));
        }
        let model = self.items(Type::Integer, vec![gone]);
        self.generate(Type::Integer, length, &[&model], &mut |this, index| {
            let [own, next] = [1, 2].map(|offset| this.ir.with(Op::Add, index, offset));
            let before = this.ir.binary(Op::Less, own, gone);
            let position = this.ir.select(before, own, next);
            this.ir.refine(position, fact);
            Ok(position)
        })
    }

    /// If the subscript is a matrix with a column for each dimension of `array`, the positions of those cells.
    pub fn positions_of_cells(&mut self, subscript: &Value, array: &Vector) -> Flow<Option<Vector>> {
        let (Some(index), Some(extents)) = (subscript.as_vector(), array.dim()) else { return Ok(None) };
        let Some(&[rows, columns]) = index.dim().filter(|_| index.ty != Type::Logical) else { return Ok(None) };
        let fits = self.ir.with(Op::Equal, columns, extents.len() as i32);
        if self.ir.known_bool(fits) != Some(true) {
            return self
                .leave_if(fits, "a matrix subscript happened to have a column for each dimension")
                .map(|()| None);
        }
        let positions = self.generate(Type::Integer, rows, &[index], &mut |this, row| {
            let mut chosen = Vec::new();
            for (dimension, &extent) in extents.iter().enumerate() {
                let column = this.ir.int(dimension as i32);
                let at = this.ir.op(Op::Offset, [row, column, rows]);
                let cell = this.cell(index, at);
                chosen.push(this.single_position(cell, index.ty, Axis { extent, names: array.dimnames(dimension) })?);
            }
            let offset = this.offset_of(&chosen, extents);
            Ok(this.ir.with(Op::Add, offset, 1))
        })?;
        Ok(Some(positions))
    }

    /// The position that one number or name selects, as in `[[`. It is in range.
    pub fn single_position(&mut self, cell: Var, ty: Type, axis: Axis) -> Flow<Var> {
        let position = self.position_at_least_one(cell, ty, axis)?;
        let (beyond, unknown) = (self.ir.binary(Op::Less, axis.extent, position), self.is_na(position, Type::Integer));
        let outside = self.ir.or(beyond, unknown);
        self.fail_if(outside, "subscript out of bounds")?;
        Ok(position)
    }

    /// As `single_position`, but it may be past the end, or `NA` for a name that is not there.
    pub fn position_at_least_one(&mut self, cell: Var, ty: Type, axis: Axis) -> Flow<Var> {
        if ty == Type::Character {
            return self.position_of_name(cell, axis);
        }
        if ty > Type::Double {
            return self.fail("invalid subscript type");
        }
        let position = self.whole_index(cell, ty);
        let odd = self.ir.with(Op::Less, position, 1);
        self.leave_if(odd, "a subscript that must pick one cell was zero, negative or NA")?;
        Ok(position)
    }
}
