//! The prelude's counts and extremes.

use crate::ir::{FoldOp, Op, Var};
use crate::specialise::codegen::{Codegen, Generates};
use crate::specialise::eval::Run::Split;
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Type, Value, Vector};

pub const TABLE: Table = &[
    (
        ".count",
        "mask",
        Split(|this, call| {
            let mask = this.atomic(&call[0])?;
            this.count(&mask, &mut |this, flag| Ok(this.is_true(flag))).map(|count| this.scalar(Type::Integer, count))
        }),
    ),
    (".least", "x @reads_cells", Split(|this, call| extreme(this, call, FoldOp::Least))),
    (".greatest", "x @reads_cells", Split(|this, call| extreme(this, call, FoldOp::Greatest))),
    (".which_least", "x @reads_cells", Split(|this, call| which_extreme(this, call, FoldOp::WhichLeast))),
    (".which_greatest", "x @reads_cells", Split(|this, call| which_extreme(this, call, FoldOp::WhichGreatest))),
];

pub(super) fn numbers(this: &mut Codegen, value: &Value, at_least: Type) -> Flow<Vector> {
    let vector = this.atomic(value)?.bare();
    if vector.ty > Type::Double {
        return this.refuse(format!("This summary cannot be compiled for {} values.", vector.ty.name()), None);
    }
    this.coerce(&vector, vector.ty.max(at_least))
}

pub(super) fn short_cells(this: &mut Codegen, vector: &Vector) -> Option<Vec<Var>> {
    let length = this.unrolled(vector.length, &[vector])?;
    Some((0..length).map(|at| this.cell_at(vector, at)).collect())
}

pub(super) fn fold_cells(this: &mut Codegen, op: FoldOp, vector: &Vector) -> Flow<Var> {
    this.fold(op, vector.ty.cell(), vector.length, &mut |this, index| Ok(this.cell(vector, index)))
}

/// The least or greatest cell. `NA` wins over NaN, and that over numbers.
pub(super) fn extreme_cell(this: &mut Codegen, vector: &Vector, op: FoldOp) -> Flow<Var> {
    let Some(cells) = short_cells(this, vector) else { return fold_cells(this, op, vector) };
    let (is_real, sign) = (vector.ty == Type::Double, if op == FoldOp::Least { 1 } else { -1 });
    let far_end =
        if is_real { this.ir().real(f64::INFINITY * f64::from(sign)) } else { this.ir().int(i32::MAX * sign) };
    let better = |best: Var, cell: Var| {
        let cell_missing = this.is_na(cell, vector.ty);
        if !is_real {
            let chosen = this.ir().binary(if op == FoldOp::Least { Op::Min } else { Op::Max }, best, cell);
            let best_missing = this.is_na(best, vector.ty);
            let missing = this.ir().or(best_missing, cell_missing);
            return this.na_if(missing, chosen, vector.ty);
        }
        let beats = if op == FoldOp::Least {
            this.ir().binary(Op::Less, cell, best)
        } else {
            this.ir().binary(Op::Less, best, cell)
        };
        let settled = this.ir().unary(Op::IsNa, best);
        let open = this.ir().not(settled);
        let spoils = this.ir().and(cell_missing, open);
        let replaces = this.ir().or(beats, spoils);
        this.ir().select(replaces, cell, best)
    };
    Ok(cells.into_iter().reduce(better).unwrap_or(far_end))
}

fn extreme(this: &mut Evaluator, call: &Invocation, op: FoldOp) -> Flow<Value> {
    let vector = numbers(this, &call[0], Type::Integer)?;
    extreme_cell(this, &vector, op).map(|cell| this.scalar(vector.ty, cell))
}

fn which_extreme(this: &mut Evaluator, call: &Invocation, op: FoldOp) -> Flow<Value> {
    let vector = numbers(this, &call[0], Type::Double)?;
    let Some(cells) = short_cells(this, &vector) else {
        return fold_cells(this, op, &vector).map(|position| this.scalar(Type::Integer, position));
    };
    let (mut position, mut best) = (this.ir().int(0), this.ir().real(0.0));
    for (at, cell) in cells.into_iter().enumerate() {
        let beats = if op == FoldOp::WhichLeast {
            this.ir().binary(Op::Less, cell, best)
        } else {
            this.ir().binary(Op::Less, best, cell)
        };
        let (missing, none_yet) = (this.ir().unary(Op::IsNan, cell), this.ir().with(Op::Equal, position, 0));
        let present = this.ir().not(missing);
        let (is_first, here) = (this.ir().and(none_yet, present), this.ir().int(at as i32 + 1));
        let replaces = this.ir().or(beats, is_first);
        (position, best) = (this.ir().select(replaces, here, position), this.ir().select(replaces, cell, best));
    }
    Ok(this.scalar(Type::Integer, position))
}
