//! `:`, `seq_len` and `seq_along`, which store nothing.

use super::attributes::dispatched_length;
use crate::ir::{Fact, MAX_LENGTH, Math, Op, Var};
use crate::specialise::codegen::{Branches, Codegen, Generates};
use crate::specialise::eval::Run::Split;
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Data, Type, Value, Vector};

/// An end this close to a whole number of steps is reached.
const FUZZ: f64 = f32::EPSILON as f64;

pub const TABLE: Table = &[
    (":", "from to", Split(colon)),
    (
        "seq_len",
        "length.out",
        Split(|this, call| {
            let length = count_from(this, &call[0], "argument must be coercible to non-negative integer")?;
            Ok(this.positions_to(length).into())
        }),
    ),
    (
        "seq_along",
        "along.with",
        Split(|this, call| {
            let length = match &call[0] {
                object if object.is_object() => {
                    dispatched_length(this, object).and_then(|length| count_from(this, &length, "invalid length"))?
                }
                plain => this.vector(plain)?.length,
            };
            Ok(this.positions_to(length).into())
        }),
    ),
];

/// A length that the user gave; `complaint` is the error if it is not one.
pub(super) fn count_from(this: &mut Codegen, value: &Value, complaint: &str) -> Flow<Var> {
    let (ty, cell) = only_cell(this, value, complaint)?;
    let count = if ty == Type::Double {
        let (huge, valid) = (this.ir().exceeds(cell, MAX_LENGTH), this.ir().exceeds(cell, -1));
        let invalid = this.ir().not(valid);
        this.fail_if(invalid, complaint)?;
        this.leave_if(huge, "a vector was too long for a device")?;
        let count = this.ir().unary(Op::ToInt, cell);
        this.ir().refine(count, Fact::LENGTH);
        count
    } else {
        let count = this.coerce_cell(cell, ty, Type::Integer)?;
        let invalid = this.ir().with(Op::Less, count, 0);
        this.fail_if(invalid, complaint)?;
        count
    };
    this.limit_length(count).map(|count| this.ir().settled(count))
}

fn only_cell(this: &mut Codegen, value: &Value, if_empty: &str) -> Flow<(Type, Var)> {
    let vector = this.atomic(value)?;
    let (empty, long) = (this.ir().with(Op::Equal, vector.length, 0), this.ir().exceeds(vector.length, 1));
    this.fail_if(empty, if_empty)?;
    this.leave_if(long, "a length or the end of a range had more than one value")?;
    Ok((vector.ty, this.cell_at(&vector, 0)))
}

fn colon(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    if this.is_factor(&call[0]) && this.is_factor(&call[1]) {
        return this.refuse("`:` cannot be compiled for two factors.", Some("Use interaction()."));
    }
    let mut end = |value: &Value| -> Flow<Var> {
        let (ty, cell) = only_cell(this, value, "argument of length 0")?;
        let missing = this.is_na(cell, ty);
        this.fail_if(missing, "NA/NaN argument")?;
        this.coerce_cell(cell, ty, Type::Double)
    };
    let (from, to) = (end(&call[0])?, end(&call[1])?);
    let mut descends = this.ir().binary(Op::Less, to, from);
    if this.vars().as_real(from).is_some_and(|from| from == 0.0 || from == 1.0 || from == 2.0) {
        descends = this.rarely(descends, "a range from a small constant counts up")?;
    }
    let [from_is_integer, to_is_integer] = [from, to].map(|end| is_integer(this, end));
    let both = this.ir().and(from_is_integer, to_is_integer);
    let other = this.ir().not(both);
    if this.rules_out(other, "the ends of a range are whole")? {
        return integer_range(this, from, to, descends);
    }
    let gap = this.ir().binary(Op::Subtract, to, from);
    let gap = this.ir().unary(Op::Math(Math::Abs), gap);
    let steps = this.ir().with(Op::Add, gap, FUZZ);
    let (steps, too_long) = (this.ir().unary(Op::Math(Math::Floor), steps), this.ir().exceeds(gap, MAX_LENGTH - 2));
    this.leave_if(too_long, "a vector was too long for a device")?;
    let [down, up] = [-1.0, 1.0].map(|step| this.ir().real(step));
    let step = this.ir().select(descends, down, up);
    let last = this.ir().op(Op::Fma, [steps, step, from]);
    let last_is_integer = is_integer(this, last);
    let is_integer = this.ir().and(from_is_integer, last_is_integer);
    this.branch(is_integer, &mut |this, is_integer| {
        if is_integer {
            return integer_range(this, from, last, descends);
        }
        let steps = this.ir().unary(Op::ToInt, steps);
        let length = this.ir().with(Op::Add, steps, 1);
        this.ir().refine(length, Fact { low: 1.0, ..Fact::LENGTH });
        let reals = this.generate(Type::Double, length, &[], &mut |this, index| {
            let index = this.ir().unary(Op::ToReal, index);
            Ok(this.ir().op(Op::Fma, [index, step, from]))
        })?;
        Ok(reals.into())
    })
}

fn is_integer(this: &mut Codegen, real: Var) -> Var {
    let (size, floor) = (this.ir().unary(Op::Math(Math::Abs), real), this.ir().unary(Op::Math(Math::Floor), real));
    let (fits, whole) =
        (this.ir().with(Op::Less, size, f64::from(i32::MAX) + 1.0), this.ir().binary(Op::Equal, floor, real));
    this.ir().and(fits, whole)
}

fn integer_range(this: &mut Codegen, from: Var, to: Var, descends: Var) -> Flow<Value> {
    let [first, last] = [from, to].map(|end| this.ir().unary(Op::ToInt, end));
    let (low, high) = (this.ir().select(descends, last, first), this.ir().select(descends, first, last));
    let negated = this.ir().unary(Op::Negate, low);
    let overflows = this.ir().binary(Op::AddOverflows, high, negated);
    this.leave_if(overflows, "a vector was too long for a device")?;
    let steps = this.ir().binary(Op::Subtract, high, low);
    let too_long = this.ir().exceeds(steps, MAX_LENGTH - 1);
    this.leave_if(too_long, "a vector was too long for a device")?;
    let length = this.ir().with(Op::Add, steps, 1);
    this.ir().refine(length, Fact { low: 1.0, ..Fact::LENGTH });
    let [down, up] = [-1, 1].map(|step| this.ir().int(step));
    let step = this.ir().select(descends, down, up);
    let limit = (!this.vars().is_constant(high)).then_some((high, 0));
    let fact = Fact { limit, ..Fact::between(this.fact(low).low, this.fact(high).high) };
    Ok(Vector::new(Type::Integer, this.ir().settled(length), Data::Range { first, step, fact }).into())
}
