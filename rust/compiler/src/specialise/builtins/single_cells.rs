//! Subscripts that pick one cell at a time: those of `[[`, and the rows of a matrix subscript.

use super::subscripts::whole_index;
use crate::ir::{Fact, Op, Var};
use crate::specialise::codegen::{Axis, Codegen, Generates};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Type, Value, Vector};

/// The index of the cell at these positions, one for each dimension.
pub(super) fn offset_of(this: &mut Codegen, positions: &[Var], extents: &[Var]) -> Var {
    positions.iter().zip(extents).rev().fold(this.ir().int(0), |offset, (&position, &extent)| {
        let within = this.ir().with(Op::Subtract, position, 1);
        this.ir().op(Op::Offset, [within, offset, extent])
    })
}

/// If the subscript is a matrix with a column for each dimension of `array`, the positions of those cells.
pub(super) fn positions_of_cells(this: &mut Codegen, subscript: &Value, array: &Vector) -> Flow<Option<Vector>> {
    let (Some(index), Some(extents)) = (subscript.as_vector(), array.dim()) else { return Ok(None) };
    let Some(&[rows, columns]) = index.dim().filter(|_| index.ty != Type::Logical) else { return Ok(None) };
    let fits = this.ir().with(Op::Equal, columns, extents.len() as i32);
    if this.known_bool(fits) != Some(true) {
        return this.leave_if(fits, "a matrix subscript happened to have a column for each dimension").map(|()| None);
    }
    let assumption = this.assumption("a matrix subscript holds no zero or NA");
    let is_plain = index.ty == Type::Character || (this.may_assume(assumption) && !this.is_constant(index));
    let positions = this.generate(Type::Integer, rows, &[index], &mut |this, row| {
        // The first zero or NA of a row stands for all of it, and what follows is not looked at.
        let (mut chosen, mut odd, mut is_open) = (Vec::new(), this.ir().int(0), this.ir().bool(true));
        for (dimension, &extent) in extents.iter().enumerate() {
            let column = this.ir().int(dimension as i32);
            let at = this.ir().op(Op::Offset, [row, column, rows]);
            let cell = this.cell(index, at);
            if index.ty >= Type::Complex {
                chosen.push(single_position(this, cell, index.ty, Axis { extent, names: array.dimnames(dimension) })?);
                continue;
            }
            let position = whole_index(this, cell, index.ty);
            let below = this.ir().with(Op::Less, position, 1);
            if is_plain {
                this.assume(assumption, below)?;
            }
            let (zero, missing) = (this.ir().with(Op::Equal, position, 0), this.is_na(position, Type::Integer));
            let ir = this.ir();
            let (ends, beyond) = (ir.or(zero, missing), ir.binary(Op::Less, extent, position));
            let (outside, goes_on) = (ir.or(below, beyond), ir.not(ends));
            odd = ir.select(is_open, position, odd);
            is_open = ir.and(is_open, goes_on);
            let (is_wrong, first) = (ir.and(is_open, outside), ir.int(1));
            this.fail_if(is_wrong, "subscript out of bounds")?;
            chosen.push(this.ir().select(is_open, position, first));
        }
        let offset = offset_of(this, &chosen, extents);
        let position = this.ir().with(Op::Add, offset, 1);
        Ok(this.ir().select(is_open, position, odd))
    })?;
    if is_plain {
        return Ok(Some(positions));
    }
    let kept = this.filter(Type::Integer, positions.length, &[&positions], &mut |this, row| {
        let position = this.cell(&positions, row);
        Ok((position, this.ir().is_not(position, 0)))
    });
    kept.map(Some)
}

/// The position that one number or name selects, as in `[[`. It is in range.
pub(super) fn single_position(this: &mut Codegen, cell: Var, ty: Type, axis: Axis) -> Flow<Var> {
    let position = position_at_least_one(this, cell, ty, axis)?;
    let (beyond, unknown) = (this.ir().binary(Op::Less, axis.extent, position), this.is_na(position, Type::Integer));
    let outside = this.ir().or(beyond, unknown);
    this.fail_if(outside, "subscript out of bounds")?;
    Ok(position)
}

/// As `single_position`, but it may be past the end, or `NA` for that or for a name that is not there.
pub(super) fn position_at_least_one(this: &mut Codegen, cell: Var, ty: Type, axis: Axis) -> Flow<Var> {
    if ty == Type::Character {
        return this.position_of_name(cell, axis);
    }
    if ty > Type::Double {
        return this.fail("invalid subscript type");
    }
    let given = whole_index(this, cell, ty);
    let odd = this.ir().with(Op::Less, given, 1);
    if this.rules_out(odd, "a subscript that picks one cell is positive")? {
        return Ok(given);
    }
    // Leaving out one of two picks the other.
    let (missing, ir) = (this.is_na(given, Type::Integer), this.ir());
    let (is_pair, negative) = (ir.with(Op::Equal, axis.extent, 2), ir.with(Op::Less, given, 0));
    let (present, other) = (ir.not(missing), ir.with(Op::Add, given, 3));
    let excludes = [is_pair, negative].into_iter().fold(present, |all, test| ir.and(all, test));
    let position = ir.select(excludes, other, given);
    let below = ir.with(Op::Less, position, 1);
    let picks_none = ir.and(below, present);
    this.fail_if(picks_none, "attempt to select other than one element")?;
    this.ir().refine(position, Fact { low: 1.0, ..Fact::INTEGER.or_missing() });
    Ok(position)
}
