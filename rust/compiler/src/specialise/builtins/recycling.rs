//! The length and attributes of a binary operator's result.

use super::logic::is_structural;
use crate::ir::{Op, Var};
use crate::specialise::codegen::{Branches, Codegen, Generates};
use crate::specialise::eval::Evaluator;
use crate::specialise::flow::Flow;
use crate::specialise::value::{Type, Value, Vector};

/// Gives a cell of the result from a cell of each operand.
pub type Combine<'f, 'i, 'h> = &'f mut dyn FnMut(&mut Evaluator<'i, 'h>, Var, Var) -> Flow<Var>;

const UNEVEN: &str = "longer object length is not a multiple of shorter object length";

/// Only `arithmetic` keeps attributes other than names, `dim` and `dimnames`.
pub(super) fn zip_cells<'i, 'h>(
    this: &mut Evaluator<'i, 'h>,
    a: &Vector,
    b: &Vector,
    ty: Type,
    arithmetic: bool,
    combine: Combine<'_, 'i, 'h>,
) -> Flow<Value> {
    let (mut a, mut b) = (a.clone(), b.clone());
    if arithmetic {
        drop_single_cell_array(this, &mut a, &mut b, "array-vector")?;
        drop_single_cell_array(this, &mut b, &mut a, "vector-array")?;
    }
    let length = result_length(this, &mut a, &mut b)?;
    let result = this.generate(ty, length, &[&a, &b], &mut |this, index| {
        let (x, y) = (this.recycled(&a, index, length), this.recycled(&b, index, length));
        combine(this, x, y)
    })?;
    let mut is_series = false;
    for series in [&a, &b].into_iter().filter(|operand| operand.attribute("tsp").is_some()) {
        let is_recycled = this.ir().binary(Op::Less, series.length, length);
        this.fail_if(is_recycled, "time-series/vector length mismatch")?;
        is_series = true;
    }
    let is_array = a.dim().is_some() || b.dim().is_some();
    // Arithmetic passes on attributes that are not structural, unless its result is empty.
    let has_others = arithmetic && a.attributes.iter().chain(&b.attributes).any(|(name, _)| !is_structural(name));
    // An empty result also takes the first operand's lack of names for its names.
    let may_lose_names = arithmetic && !is_array && a.names().is_none() && b.names().is_some();
    let empty = if has_others || may_lose_names { this.ir().with(Op::Equal, length, 0) } else { this.ir().bool(false) };
    let empty = this.rarely(empty, "a vector with attributes is not empty")?;
    this.branch(empty, &mut |this, empty| {
        // R keeps the attributes if it can reuse an empty operand of integers, which depends on what else refers to it.
        if empty && has_others && ty == Type::Integer {
            return this.leave("it did arithmetic on an empty vector of integers that has attributes");
        }
        let passes_on = |name: &str| match name {
            "names" => !(is_array || (empty && may_lose_names)),
            "dim" | "dimnames" => true,
            "tsp" | "class" if is_series => true,
            _ => arithmetic && !empty,
        };
        inherit_attributes(this, result.clone(), &[&a, &b], &passes_on)
    })
}

fn drop_single_cell_array(this: &mut Codegen, array: &mut Vector, other: &mut Vector, order: &str) -> Flow<()> {
    if array.dim().is_none() || other.dim().is_some() || this.known_length(array) != Some(1) {
        return Ok(());
    }
    let single = this.ir().with(Op::Equal, other.length, 1);
    if this.known_bool(single) == Some(true) {
        return Ok(());
    }
    this.leave_if(single, "a 1 x 1 matrix met a vector that happened to have one value")?;
    let recycles = this.ir().exceeds(other.length, 1);
    let message = format!(
        "Recycling array of length 1 in {order} arithmetic is deprecated.\n  Use c() or as.vector() instead.\n"
    );
    this.warn_if(recycles, &message)?;
    array.set("dim", Value::Null);
    array.set("dimnames", Value::Null);
    other.set("names", Value::Null);
    Ok(())
}

/// An operand that is found to be as long as the other is given the other's length variable.
fn result_length(this: &mut Codegen, a: &mut Vector, b: &mut Vector) -> Flow<Var> {
    [a.length, b.length] = [a.length, b.length].map(|length| this.ir().settled(length));
    if let Some((first, second)) = a.dim().zip(b.dim()) {
        let mut unequal = this.ir().bool(first.len() != second.len());
        for (&x, &y) in first.iter().zip(second) {
            let differ = this.ir().differ(x, y);
            unequal = this.ir().or(unequal, differ);
        }
        this.fail_if(unequal, "non-conformable arrays")?;
        b.length = a.length;
    }
    let length = match (this.known_length(a), this.known_length(b)) {
        _ if a.length == b.length => return Ok(a.length),
        (Some(0), _) => return Ok(a.length),
        (_, Some(0)) => return Ok(b.length),
        _ if a.dim().is_some() => array_length_against(this, a.length, b.length)?,
        _ if b.dim().is_some() => array_length_against(this, b.length, a.length)?,
        _ => recycled_length(this, a, b)?,
    };
    for operand in [a.length, b.length] {
        let rest = this.ir().binary(Op::Remainder, length, operand);
        let uneven = this.ir().is_not(rest, 0);
        this.warn_if(uneven, UNEVEN)?;
    }
    Ok(length)
}

fn array_length_against(this: &mut Codegen, array: Var, vector: Var) -> Flow<Var> {
    let (filled, longer, empty) =
        (this.ir().exceeds(array, 0), this.ir().binary(Op::Less, array, vector), this.ir().with(Op::Equal, vector, 0));
    let (several, odd) = (this.ir().exceeds(array, 1), this.ir().or(longer, empty));
    let (too_long, odd) = (this.ir().and(several, longer), this.ir().and(filled, odd));
    this.fail_if(too_long, "dims do not match the length of object")?;
    this.leave_if(odd, "an array met an empty or longer vector")?;
    Ok(array)
}

/// The longer length, or zero if either is.
pub(super) fn recycled_length(this: &mut Codegen, a: &mut Vector, b: &mut Vector) -> Flow<Var> {
    let (x, y) = (a.length, b.length);
    match (this.known_length(a), this.known_length(b)) {
        (Some(0), _) | (_, Some(1)) => return Ok(x),
        (_, Some(0)) | (Some(1), _) => return Ok(y),
        _ => {}
    }
    match [x, y].map(|length| this.vars().is_constant(length)) {
        [false, false] if !(this.vars().is_global(x) && this.vars().is_global(y)) => {
            let differ = this.ir().differ(x, y);
            if this.rules_out(differ, "two operands are equally long")? {
                (a.length, b.length) = (x.min(y), x.min(y));
            }
        }
        [true, false] | [false, true] => {
            let (fixed, other) = if this.vars().is_constant(x) { (x, y) } else { (y, x) };
            let shorter = this.ir().binary(Op::Less, other, fixed);
            if this.rules_out(shorter, "the operand of known length is not the longer")? {
                return Ok(other);
            }
        }
        _ => {}
    }
    let [shortest, longest] = [Op::Min, Op::Max].map(|op| this.ir().binary(op, a.length, b.length));
    let empty = this.ir().with(Op::Equal, shortest, 0);
    let empty = this.rarely(empty, "no operand is empty")?;
    Ok(this.ir().select(empty, shortest, longest))
}

/// Gives `result` the chosen attributes of each operand that is as long; earlier operands win.
pub(super) fn inherit_attributes(
    this: &mut Codegen,
    result: Vector,
    operands: &[&Vector],
    wanted: &dyn Fn(&str) -> bool,
) -> Flow<Value> {
    let Some((operand, rest)) = operands.split_first() else { return Ok(result.into()) };
    let is_new = |(name, _): &&(gpuapply_syntax::Name, Value)| wanted(name) && result.attribute(name).is_none();
    let new: Vec<_> = operand.attributes.iter().filter(is_new).cloned().collect();
    if new.is_empty() {
        return inherit_attributes(this, result, rest, wanted);
    }
    let mut as_long = this.ir().binary(Op::Equal, operand.length, result.length);
    if this.known_bool(as_long).is_none() && this.known_length(operand) == Some(1) {
        as_long = this.rarely(as_long, "a single value with attributes meets a longer vector")?;
    }
    this.branch(as_long, &mut |this, as_long| {
        let mut result = result.clone();
        result.attributes.extend(new.iter().filter(|_| as_long).cloned());
        inherit_attributes(this, result, rest, wanted)
    })
}
