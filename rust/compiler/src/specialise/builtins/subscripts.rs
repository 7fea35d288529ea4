//! Turns any kind of subscript into positions: integers from one, which may be `NA` or past the end.

use super::folds::extreme_cell;
use crate::inputs::SHORT;
use crate::ir::{Fact, FoldOp, Math, NA_INTEGER, Op, Ty, Var};
use crate::site::{Assumption, SiteKind};
use crate::specialise::codegen::{Axis, Branches, Codegen, Generates};
use crate::specialise::eval::{Evaluator, call_to};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Arg, Data, Type, Value, Vector};

pub(super) fn positions_of(this: &mut Evaluator, subscript: &Arg, axis: Axis) -> Flow<Vector> {
    if subscript.value == Value::Missing {
        return Ok(this.positions_to(axis.extent));
    }
    let index = this.vector(&subscript.value)?.bare();
    let is_negated =
        subscript.code.as_ref().and_then(|(expr, _)| call_to(expr, "-")).is_some_and(|call| call.args.len() == 1);
    match index.ty {
        Type::Logical => positions_of_mask(this, &index, axis.extent),
        Type::Integer | Type::Double => positions_of_numbers(this, &index, axis.extent, is_negated),
        Type::Character => positions_of_names(this, &index, axis),
        ty => this.fail(&format!("invalid subscript type '{}'", ty.name())),
    }
}

fn positions_of_names(this: &mut Evaluator, wanted: &Vector, axis: Axis) -> Flow<Vector> {
    let may_be_long = |vector: &Vector| this.fact(vector.length).high > SHORT as f64 && !this.is_constant(vector);
    let Some(names) = axis.names.filter(|names| may_be_long(wanted) && this.fact(names.length).high > SHORT as f64)
    else {
        return this.map(wanted, Type::Integer, &mut |this, name| this.position_of_name(name, axis));
    };
    let positions = this.call_library(".set_look_up", vec![wanted.clone().into(), names.bare().into()])?;
    Ok(Vector { length: wanted.length, ..(*this.vector(&positions)?).clone() })
}

/// The positions along one dimension of an array, which may be `NA` but not past the end.
pub(super) fn positions_within(this: &mut Evaluator, subscript: &Arg, axis: Axis) -> Flow<Vector> {
    let ty = subscript.value.as_vector().map(|index| (index.ty, index.length));
    if let Some((Type::Logical, length)) = ty {
        let too_long = this.ir().binary(Op::Less, axis.extent, length);
        this.fail_if(too_long, "(subscript) logical subscript too long")?;
    }
    let positions = positions_of(this, subscript, axis)?;
    let outside = match ty {
        Some((Type::Character, _)) => this.any_cell(&positions, &mut |this, at| Ok(this.is_na(at, Type::Integer)))?,
        Some((Type::Logical, _)) | None => this.ir().bool(false),
        _ => passes_end(this, &positions, axis.extent)?.0,
    };
    let lacks_names = matches!(ty, Some((Type::Character, _))) && axis.names.is_none();
    this.signal(outside, SiteKind::Error, "subscript out of bounds", !lacks_names)?;
    Ok(positions)
}

/// Whether any position is past `extent`, and if it can be, the highest.
pub(super) fn passes_end(this: &mut Codegen, positions: &Vector, extent: Var) -> Flow<(Var, Var)> {
    let fact = this.cell_fact(positions);
    let model = this.vars_mut().bound(Ty::Int, fact);
    let zero = this.ir().int(0);
    let highest = match positions.data {
        _ if this.ir().at_most(model, extent, 0) => zero,
        Data::Range { first, .. } => {
            let (last, filled) =
                (this.ir().with(Op::Subtract, positions.length, 1), this.ir().exceeds(positions.length, 0));
            let last = this.cell_if(positions, last, filled);
            let highest = this.ir().binary(Op::Max, first, last);
            this.ir().select(filled, highest, zero)
        }
        _ => {
            let present = this.map(positions, Type::Integer, &mut |this, at| {
                let missing = this.is_na(at, Type::Integer);
                Ok(this.ir().select(missing, zero, at))
            })?;
            extreme_cell(this, &present, FoldOp::Greatest)?
        }
    };
    Ok((this.ir().binary(Op::Less, extent, highest), highest))
}

fn positions_of_mask(this: &mut Codegen, mask: &Vector, extent: Var) -> Flow<Vector> {
    let mut mask = mask.clone();
    let differ = this.ir().differ(mask.length, extent);
    let length = if this.known_length(&mask).is_none() && this.rules_out(differ, "a mask is as long as its vector")? {
        mask.length = mask.length.min(extent);
        mask.length
    } else {
        let (longest, empty) =
            (this.ir().binary(Op::Max, mask.length, extent), this.ir().with(Op::Equal, mask.length, 0));
        this.ir().select(empty, mask.length, longest)
    };
    this.filter(Type::Integer, length, &[&mask], &mut |this, index| {
        let (flag, position) = (this.recycled(&mask, index, length), this.ir().with(Op::Add, index, 1));
        let missing = this.is_na(flag, Type::Logical);
        Ok((this.na_if(missing, position, Type::Integer), this.ir().is_not(flag, 0)))
    })
}

/// A number as an index: truncated, `NA` unless finite, and no further out than an integer can be.
pub(super) fn whole_index(this: &mut Codegen, cell: Var, ty: Type) -> Var {
    if ty != Type::Double {
        return cell;
    }
    let (integer, outside) = this.truncate(cell);
    let size = this.ir().unary(Op::Math(Math::Abs), cell);
    let finite = this.ir().with(Op::Less, size, f64::INFINITY);
    let (far, positive) = (this.ir().and(outside, finite), this.ir().exceeds(cell, 0));
    let [highest, lowest] = [i32::MAX, -i32::MAX].map(|edge| this.ir().int(edge));
    let edge = this.ir().select(positive, highest, lowest);
    this.ir().select(far, edge, integer)
}

fn positions_of_numbers(this: &mut Codegen, index: &Vector, extent: Var, is_negated: bool) -> Flow<Vector> {
    let fact = this.cell_fact(index);
    let assumption = this.assumption("a subscript has the sign that it is written with");
    let (positive, negative) = (fact.low >= 1.0, fact.high <= -1.0 && !fact.missing);
    if !positive
        && !negative
        && this.may_assume(assumption)
        && !this.is_constant(index)
        && (is_negated || fact.high >= 1.0)
    {
        let signed = assume_sign(this, index, is_negated, assumption)?;
        return if is_negated { all_but(this, &signed, extent) } else { Ok(signed) };
    }
    let whole = match index.ty {
        Type::Double => this.map(index, Type::Integer, &mut |this, cell| Ok(whole_index(this, cell, Type::Double)))?,
        _ => index.clone(),
    };
    if positive || (this.mode().in_routine && !is_negated && !negative) {
        return Ok(whole);
    }
    let is_negative = |this: &mut Codegen, at: Var| {
        let (below, present) = (this.ir().with(Op::Less, at, 0), this.ir().is_not(at, NA_INTEGER));
        this.ir().and(below, present)
    };
    let excludes = if negative {
        this.ir().exceeds(whole.length, 0)
    } else {
        this.any_cell(&whole, &mut |this, at| Ok(is_negative(this, at)))?
    };
    let positions = this.branch(excludes, &mut |this, excludes| {
        if !excludes {
            return Ok(this
                .filter(Type::Integer, whole.length, &[&whole], &mut |this, index| {
                    let at = this.cell(&whole, index);
                    Ok((at, this.ir().is_not(at, 0)))
                })?
                .into());
        }
        let mixed = this.any_cell(&whole, &mut |this, at| {
            let (above, missing) = (this.ir().exceeds(at, 0), this.is_na(at, Type::Integer));
            Ok(this.ir().or(above, missing))
        })?;
        this.fail_if(mixed, "only 0's may be mixed with negative subscripts")?;
        all_but(this, &whole, extent).map(Value::from)
    })?;
    Ok((*this.vector(&positions)?).clone())
}

/// The subscript as integers, all at least one or, if `negative`, all at most minus one.
fn assume_sign(this: &mut Codegen, index: &Vector, negative: bool, assumption: Assumption) -> Flow<Vector> {
    let (low, high) = if negative { (-i32::MAX, -1) } else { (1, i32::MAX) };
    let signed = Fact::between(f64::from(low), f64::from(high));
    let check = |this: &mut Codegen, cell: Var| {
        let outside = if index.ty == Type::Double {
            let [low, high] = [low, high].map(|edge| this.ir().real(f64::from(edge)));
            let (above, below) =
                (this.ir().binary(Op::LessEqual, low, cell), this.ir().binary(Op::LessEqual, cell, high));
            let inside = this.ir().and(above, below);
            this.ir().not(inside)
        } else {
            let (below, above) = (this.ir().with(Op::Less, cell, low), this.ir().exceeds(cell, high));
            this.ir().or(below, above)
        };
        this.assume(assumption, outside)
    };
    if let (&Data::Range { first, step, fact }, true) = (&index.data, this.fact(index.length).low >= 1.0) {
        let last = this.ir().with(Op::Subtract, index.length, 1);
        let always = this.ir().bool(true);
        let last = this.cell_if(index, last, always);
        check(this, first).and_then(|()| check(this, last))?;
        return Ok(Vector::new(Type::Integer, index.length, Data::Range { first, step, fact: signed.intersect(fact) }));
    }
    if negative {
        // Excluding nothing selects nothing.
        let empty = this.ir().with(Op::Equal, index.length, 0);
        this.assume(assumption, empty)?;
    }
    if this.unrolled(index.length, &[index]).is_none() {
        this.leave_unconfirmed(assumption);
    }
    this.map(index, Type::Integer, &mut |this, cell| {
        check(this, cell)?;
        Ok(if index.ty == Type::Double { this.ir().unary(Op::ToInt, cell) } else { cell })
    })
}

/// The positions that `excluded`, a non-empty vector of integers of at most zero, leaves.
fn all_but(this: &mut Codegen, excluded: &Vector, extent: Var) -> Flow<Vector> {
    let few = this.unrolled(excluded.length, &[excluded]);
    let dropped: Vec<Var> = (0..few.unwrap_or(0)).map(|at| this.cell_at(excluded, at)).collect();
    let dropped: Vec<Var> = dropped.into_iter().map(|cell| this.ir().unary(Op::Negate, cell)).collect();
    if let [only] = dropped[..] {
        let beyond = this.ir().binary(Op::Less, extent, only);
        let none = this.ir().with(Op::Less, only, 1);
        let misses = this.ir().or(beyond, none);
        if this.rules_out(misses, "an excluded position exists")? {
            return all_but_one(this, only, extent);
        }
    }
    if few.is_some() {
        return this.filter(Type::Integer, extent, &[excluded], &mut |this, index| {
            let position = this.ir().with(Op::Add, index, 1);
            let keep = dropped.iter().fold(this.ir().bool(true), |keep, &gone| {
                let other = this.ir().differ(position, gone);
                this.ir().and(keep, other)
            });
            Ok((position, keep))
        });
    }
    // Exclusions that are out of range go to a spare cell at the front.
    let (one, zero) = (this.ir().int(1), this.ir().int(0));
    let cells = this.ir().with(Op::Add, extent, 1);
    let kept = this.generate_array(Ty::Int, cells, &mut |_, _| Ok(one))?;
    let kept = this.store_each(kept, excluded.length, &mut |this, index| {
        let cell = this.cell(excluded, index);
        let position = this.ir().unary(Op::Negate, cell);
        let beyond = this.ir().binary(Op::Less, extent, position);
        Ok((this.ir().select(beyond, zero, position), zero))
    })?;
    this.filter(Type::Integer, extent, &[], &mut |this, index| {
        let position = this.ir().with(Op::Add, index, 1);
        let flag = this.ir().binary(Op::Load, kept, position);
        Ok((position, this.is_true(flag)))
    })
}

fn all_but_one(this: &mut Codegen, gone: Var, extent: Var) -> Flow<Vector> {
    let length = this.ir().with(Op::Subtract, extent, 1);
    this.ir().refine(length, Fact::LENGTH);
    let fact = Fact { limit: Some((extent, 0)), ..Fact::between(1.0, this.fact(extent).high) };
    if gone == extent || this.known_int(gone) == Some(1) {
        let (first, step) = (this.ir().int(if gone == extent { 1 } else { 2 }), this.ir().int(1));
        return Ok(Vector::new(Type::Integer, length, Data::Range { first, step, fact }));
    }
    let model = this.items(Type::Integer, vec![gone]);
    this.generate(Type::Integer, length, &[&model], &mut |this, index| {
        let [own, next] = [1, 2].map(|offset| this.ir().with(Op::Add, index, offset));
        let before = this.ir().binary(Op::Less, own, gone);
        let position = this.ir().select(before, own, next);
        this.ir().refine(position, fact);
        Ok(position)
    })
}
