//! The prelude's sums and products.

use super::folds::{fold_cells, numbers, short_cells};
use crate::ir::{Fact, FoldOp, Op, Var, arithmetic_range};
use crate::specialise::codegen::{Codegen, Emitter};
use crate::specialise::eval::Run::Split;
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::{Flow, Stop};
use crate::specialise::value::{Data, Type, Value, Vector};

pub const TABLE: Table = &[
    (".sum", "x over @reads_cells", Split(sum)),
    (
        ".exact_sum",
        "x",
        Split(|this, call| {
            let terms = this.atomic(&call[0])?;
            exact_sum(this, &terms).map(|pair| this.scalar(Type::Complex, pair))
        }),
    ),
    (".exact_add", "total term", Split(|this, call| on_pair(this, call, Op::ExactAdd, Type::Complex))),
    (".exact_quotient", "total over", Split(|this, call| on_pair(this, call, Op::ExactQuotient, Type::Double))),
    (".whole_sum", "x @reads_cells", Split(whole_sum)),
    (
        ".plain_sum",
        "x @reads_cells",
        Split(|this, call| {
            let terms = numbers(this, &call[0], Type::Double)?;
            plain_sum(this, &terms).map(|total| this.scalar(Type::Double, total))
        }),
    ),
    (".product", "x @reads_cells", Split(product)),
    (".products", "columns weights", Split(products)),
];

fn on_pair(this: &mut Evaluator, call: &Invocation, op: Op, ty: Type) -> Flow<Value> {
    let (pair, real) = (this.single_as(&call[0], Type::Complex)?, this.single_as(&call[1], Type::Double)?);
    let result = this.ir().binary(op, pair, real);
    Ok(this.scalar(ty, result))
}

fn plain_sum(this: &mut Codegen, terms: &Vector) -> Flow<Var> {
    let Some(cells) = short_cells(this, terms) else { return fold_cells(this, FoldOp::Sum, terms) };
    // Starting from zero is what keeps a sum from being minus zero.
    let zero = this.ir().real(0.0);
    Ok(cells.into_iter().fold(zero, |total, cell| this.ir().binary(Op::Add, total, cell)))
}

/// The range of every partial sum, but for `NA`.
fn range_of_sums(this: &mut Codegen, terms: &Vector) -> Fact {
    let counts = Fact::between(0.0, this.fact(terms.length).high);
    arithmetic_range(Op::Multiply, this.cell_fact(terms), counts)
}

/// Whether reals hold every whole number in the range.
fn is_held_exactly(this: &Codegen, range: Fact) -> bool {
    range.low.abs().max(range.high.abs()) <= this.vars().largest_whole_real()
}

fn sum(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let terms = numbers(this, &call[0], Type::Double)?;
    let over = if call[1] == Value::Missing { this.ir().real(1.0) } else { this.single_as(&call[1], Type::Double)? };
    let (cell, range) = (this.cell_fact(&terms), range_of_sums(this, &terms));
    let rounds_once = this.fact(terms.length).high <= if this.vars().as_real(over) == Some(1.0) { 2.0 } else { 1.0 };
    let is_bounded = cell.low.is_finite() && cell.high.is_finite();
    let total = if rounds_once || (cell.whole && is_bounded && is_held_exactly(this, range)) {
        plain_sum(this, &terms).map(|total| this.ir().binary(Op::Divide, total, over))?
    } else {
        exact_sum(this, &terms).map(|pair| this.ir().binary(Op::ExactQuotient, pair, over))?
    };
    if cell.low >= 0.0 && this.fact(over).low >= 0.0 {
        this.ir().refine(total, Fact { low: 0.0, ..Fact::REAL });
    }
    Ok(this.scalar(Type::Double, total))
}

/// A complex term is a real and a small correction to it.
fn exact_sum(this: &mut Codegen, terms: &Vector) -> Flow<Var> {
    let Some(cells) = short_cells(this, terms) else { return fold_cells(this, FoldOp::ExactSum, terms) };
    let ir = this.ir();
    let (first, rest) = match (&cells[..], terms.ty) {
        ([first, rest @ ..], Type::Double) => (*first, rest),
        (all, _) => (ir.real(0.0), all),
    };
    let start = ir.exact_start(first);
    Ok(rest.iter().fold(start, |total, &cell| ir.binary(Op::ExactAdd, total, cell)))
}

/// The sum of the terms that are not `NA`, or `NA` if that is too large for an integer; and how many are.
fn whole_sum(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let terms = numbers(this, &call[0], Type::Integer)?;
    let always_fits = range_of_sums(this, &terms).fits_integer();
    let parts = |this: &mut Codegen, cell: Var| {
        let (missing, zero) = (this.is_na(cell, Type::Integer), this.ir().int(0));
        let (term, known) = (this.ir().select(missing, zero, cell), this.fact(cell).union(Fact::exactly(0.0)));
        let fact = Fact { missing: false, ..known.without_limit() };
        this.ir().refine(term, fact);
        (term, fact, this.logical_of(missing))
    };
    if let Some(cells) = short_cells(this, &terms) {
        let (mut total, mut absent, mut overflows) = (this.ir().int(0), this.ir().int(0), this.ir().bool(false));
        for cell in cells {
            let ((term, _, missing), ir) = (parts(this, cell), this.ir());
            let here = ir.binary(Op::AddOverflows, total, term);
            (total, absent) = (ir.binary(Op::Add, total, term), ir.binary(Op::Add, absent, missing));
            overflows = ir.or(overflows, here);
        }
        if this.rules_out(overflows, "a short sum of integers does not overflow")? {
            return Ok(this.items(Type::Integer, vec![total, absent]).into());
        }
    }
    // One loop takes both, so that the terms can be fused into it.
    let (mut each, made) = this.each_pass(terms.length, &mut |this, index| {
        let cell = this.cell(&terms, index);
        Ok(parts(this, cell))
    })?;
    let (ir, op) = (this.ir(), if always_fits { FoldOp::Sum } else { FoldOp::WholeSum });
    let (zero, always) = (ir.int(0), ir.bool(true));
    let (term, fact, missing) = made.unwrap_or((zero, Fact::exactly(0.0), zero));
    let total = ir.add_fold(&mut each, op, term, fact, always);
    let absent = if missing == zero {
        zero
    } else {
        ir.add_fold(&mut each, FoldOp::Sum, missing, Fact::between(0.0, 1.0), always)
    };
    ir.push(each);
    Ok(this.items(Type::Integer, vec![total, absent]).into())
}

fn product(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let factors = numbers(this, &call[0], Type::Double)?;
    let Some(cells) = short_cells(this, &factors) else {
        return fold_cells(this, FoldOp::Product, &factors).map(|total| this.scalar(Type::Double, total));
    };
    let is_exact = |this: &Codegen, var: Var| this.fact(var).whole && is_held_exactly(this, this.fact(var));
    let (mut total, mut is_plain) = (this.ir().real(1.0), true);
    for (at, &cell) in cells.iter().enumerate() {
        is_plain &= at < 2 || is_exact(this, total);
        total = this.ir().binary(Op::Multiply, total, cell);
    }
    if is_plain {
        Ok(this.scalar(Type::Double, total))
    } else {
        this.call_library(".short_product", vec![factors.into()])
    }
}

/// For each of a list of columns, the plain sums of its products with those up to it, all from one loop.
fn products(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let list = this.vector(&call[0])?;
    let Data::Fields(columns) = &list.data else { return this.refuse("The columns of a model are not known.", None) };
    let columns = columns.iter().map(|column| numbers(this, column, Type::Double)).collect::<Flow<Vec<_>>>()?;
    let weights = (call[1] != Value::Null).then(|| numbers(this, &call[1], Type::Double)).transpose()?;
    let (mut each, pairs) = this.each_pass(columns[0].length, &mut |this, index| {
        let cells: Vec<Var> = columns.iter().map(|column| this.cell(column, index)).collect();
        let weight = weights.as_ref().map(|weights| this.cell(weights, index));
        let pairs_up_to = |at: usize| {
            let weighted = weight.map_or(cells[at], |weight| this.ir().binary(Op::Multiply, weight, cells[at]));
            cells[..=at].iter().map(|&cell| this.ir().binary(Op::MakeComplex, cell, weighted)).collect()
        };
        Ok((0..cells.len()).map(pairs_up_to).collect::<Vec<Vec<Var>>>())
    })?;
    let (always, mut sums) = (this.ir().bool(true), Vec::new());
    for pairs in pairs.ok_or(Stop::Diverged)? {
        let add = |pair: Var| this.ir().add_fold(&mut each, FoldOp::Dot, pair, Fact::REAL, always);
        let totals = pairs.into_iter().map(add).collect();
        sums.push(this.items(Type::Double, totals).into());
    }
    this.ir().push(each);
    Ok(this.list(sums).into())
}
