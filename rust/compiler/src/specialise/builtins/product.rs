//! The matrix product, as a generate over a sum, so that it fuses with what reads it.

use crate::ir::{FoldOp, Op, Ty, Var};
use crate::specialise::codegen::{Branches, Codegen, Generates};
use crate::specialise::eval::Run::Split;
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Type, Value, Vector};
use crate::strings::EMPTY_STRING;

pub const TABLE: Table = &[("%*%", "x y @internal matrixOps", Split(product))];

fn matrix_dim(vector: &Vector) -> Option<[Var; 2]> {
    vector.dim()?.try_into().ok()
}

fn product(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (a, b) = (this.vector(&call[0])?, this.vector(&call[1])?);
    match a.ty.max(b.ty) {
        Type::Complex => return this.refuse("`%*%` cannot be compiled for complex numbers.", None),
        ty if ty > Type::Complex || (0..2).any(|at| call[at] == Value::Null || this.is_factor(&call[at])) => {
            return this.fail("requires numeric/complex matrix/vector arguments");
        }
        _ => {}
    }
    let one = this.ir().int(1);
    // A vector is a row on the left and a column on the right, unless only the other way conforms.
    let (left, right) = (matrix_dim(&a).unwrap_or([one, a.length]), matrix_dim(&b).unwrap_or([b.length, one]));
    let unequal = this.ir().differ(left[1], right[0]);
    let (other_left, other_right) = match (matrix_dim(&a), matrix_dim(&b)) {
        (None, Some(_)) => ([a.length, one], right),
        (_, None) => (left, [one, b.length]),
        _ => (left, right),
    };
    let fits = this.ir().binary(Op::Equal, other_left[1], other_right[0]);
    let turned = this.ir().and(unequal, fits);
    let turned = this.rarely(turned, "a vector in a product lies the usual way")?;
    this.branch(turned, &mut |this, turned| match turned {
        true => multiply(this, &a, other_left, &b, other_right),
        false => this.fail_if(unequal, "non-conformable arguments").and_then(|()| multiply(this, &a, left, &b, right)),
    })
}

fn multiply(
    this: &mut Codegen,
    a: &Vector,
    [rows, inner]: [Var; 2],
    b: &Vector,
    [_, columns]: [Var; 2],
) -> Flow<Value> {
    let length = this.multiply_lengths(rows, columns)?;
    let inner = this.ir().settled(inner);
    let result = this.generate(Type::Double, length, &[], &mut |this, index| {
        let [row, column] = [Op::Remainder, Op::Divide].map(|op| this.ir().binary(op, index, rows));
        let factors = |this: &mut Codegen, k: Var| -> Flow<[Var; 2]> {
            let (left, right) =
                (this.ir().op(Op::Offset, [row, k, rows]), this.ir().op(Op::Offset, [k, column, inner]));
            let (x, y) = (this.cell(a, left), this.cell(b, right));
            Ok([this.coerce_cell(x, a.ty, Type::Double)?, this.coerce_cell(y, b.ty, Type::Double)?])
        };
        let Some(terms) = this.unrolled(inner, &[]) else {
            return this.fold(FoldOp::Dot, Ty::Real, inner, &mut |this, k| {
                factors(this, k).map(|[x, y]| this.ir().binary(Op::MakeComplex, x, y))
            });
        };
        let mut total = None;
        for k in 0..terms as i32 {
            let k = this.ir().int(k);
            let [x, y] = factors(this, k)?;
            total = Some(match total {
                Some(total) => this.ir().op(Op::Fma, [x, y, total]),
                None => this.ir().binary(Op::Multiply, x, y),
            });
        }
        Ok(total.unwrap_or_else(|| this.ir().real(0.0)))
    })?;
    let result = result.with("dim", Some(this.items(Type::Integer, vec![rows, columns])));
    let is_labelled_line =
        |operand: &Vector| operand.dim().is_some_and(|dim| dim.len() == 1) && operand.names().is_some();
    if !is_labelled_line(a) && !is_labelled_line(b) {
        return Ok(labelled(this, &result, [a, b], false));
    }
    let is_outer = this.ir().with(Op::Equal, inner, 1);
    let is_outer = this.rarely(is_outer, "a product with a one-dimensional array is not an outer one")?;
    this.branch(is_outer, &mut |this, is_outer| Ok(labelled(this, &result, [a, b], is_outer)))
}

/// A one-dimensional array lends its labels only to an outer product.
fn labelled(this: &mut Codegen, product: &Vector, [a, b]: [&Vector; 2], is_outer: bool) -> Value {
    let lenders = [(a, 0), (b, 1)].map(|(operand, side)| match operand.dim().map(<[Var]>::len) {
        Some(2) => Some((operand, side)),
        Some(1) if is_outer => Some((operand, 0)),
        _ => None,
    });
    let labels = lenders.map(|lender| lender.and_then(|(operand, axis)| operand.dimnames(axis)).cloned());
    let has_dimnames = labels.iter().any(Option::is_some);
    let titles = lenders.map(|lender| {
        let (operand, axis) = lender?;
        Some(this.cell_at(operand.vector_attribute("dimnames")?.names()?, axis))
    });
    let (blank, has_titles) = (this.ir().int(EMPTY_STRING), titles.iter().any(Option::is_some));
    let titles = has_titles.then(|| this.items(Type::Character, titles.map(|title| title.unwrap_or(blank)).into()));
    let labels = labels.map(|side| side.map_or(Value::Null, Into::into));
    let dimnames = has_dimnames.then(|| this.list(labels.into()).with("names", titles));
    product.clone().with("dimnames", dimnames).into()
}
