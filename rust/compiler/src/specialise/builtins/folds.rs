//! The prelude's reductions.

use crate::inputs::LONGEST_EXACT_SUM;
use crate::ir::{FoldOp, Op, Var};
use crate::specialise::codegen::{Codegen, Generates};
use crate::specialise::eval::Run::Split;
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Type, Value, Vector};

pub const TABLE: Table = &[
    (".sum", "x over @reads_cells", Split(sum)),
    (".plain_sum .product", "x @reads_cells", Split(plain)),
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

fn numbers(this: &mut Codegen, value: &Value, at_least: Type) -> Flow<Vector> {
    let vector = this.atomic(value)?.bare();
    if vector.ty > Type::Double {
        return this.refuse(format!("This summary cannot be compiled for {} values.", vector.ty.name()), None);
    }
    this.coerce(&vector, vector.ty.max(at_least))
}

fn short_cells(this: &mut Codegen, vector: &Vector) -> Option<Vec<Var>> {
    let length = this.unrolled(vector.length, &[vector])?;
    Some((0..length).map(|at| this.cell_at(vector, at)).collect())
}

fn fold_cells(this: &mut Codegen, op: FoldOp, vector: &Vector) -> Flow<Var> {
    this.fold(op, vector.ty.cell(), vector.length, &mut |this, index| Ok(this.cell(vector, index)))
}

fn plain_fold(this: &mut Codegen, op: FoldOp, vector: &Vector) -> Flow<Var> {
    let Some(cells) = short_cells(this, vector) else { return fold_cells(this, op, vector) };
    // Starting from zero is what keeps a sum from being minus zero.
    let (step, start) = if op == FoldOp::Sum { (Op::Add, 0.0) } else { (Op::Multiply, 1.0) };
    let start = this.ir().real(start);
    Ok(cells.into_iter().fold(start, |total, cell| this.ir().binary(step, total, cell)))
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

fn sum(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let terms = numbers(this, &call[0], Type::Double)?;
    let over = if call[1] == Value::Missing { this.ir().real(1.0) } else { this.single_as(&call[1], Type::Double)? };
    let count = this.fact(terms.length);
    let total = if count.low > LONGEST_EXACT_SUM as f64 || count.high <= 2.0 {
        let total = plain_fold(this, FoldOp::Sum, &terms)?;
        this.ir().binary(Op::Divide, total, over)
    } else {
        let pair = match short_cells(this, &terms) {
            Some(cells) => exact_sum(this, &cells),
            None => fold_cells(this, FoldOp::ExactSum, &terms)?,
        };
        this.ir().binary(Op::ExactQuotient, pair, over)
    };
    Ok(this.scalar(Type::Double, total))
}

/// Knuth's two-sum recovers what each addition rounds away.
fn exact_sum(this: &mut Codegen, cells: &[Var]) -> Var {
    let (mut high, mut low) = (cells[0], this.ir().real(0.0));
    for &cell in &cells[1..] {
        let sum = this.ir().binary(Op::Add, high, cell);
        let taken = this.ir().binary(Op::Subtract, sum, high);
        let (kept, cell_lost) =
            (this.ir().binary(Op::Subtract, sum, taken), this.ir().binary(Op::Subtract, cell, taken));
        let high_lost = this.ir().binary(Op::Subtract, high, kept);
        let lost = this.ir().binary(Op::Add, high_lost, cell_lost);
        (high, low) = (sum, this.ir().binary(Op::Add, low, lost));
    }
    this.ir().binary(Op::MakeComplex, high, low)
}

fn plain(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let terms = numbers(this, &call[0], Type::Double)?;
    let total = plain_fold(this, if call.name == ".product" { FoldOp::Product } else { FoldOp::Sum }, &terms)?;
    Ok(this.scalar(Type::Double, total))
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
