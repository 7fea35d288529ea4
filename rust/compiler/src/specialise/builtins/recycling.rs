//! The length and attributes of a binary operator's result.

use super::logic::is_structural;
use crate::ir::{Op, Var};
use crate::specialise::value::{Type, Value, Vector};
use crate::specialise::{Flow, Specialiser};

/// Gives a cell of the result from a cell of each operand.
pub type Combine<'f, 'i, 'h> = &'f mut dyn FnMut(&mut Specialiser<'i, 'h>, Var, Var) -> Flow<Var>;

const UNEVEN: &str = "longer object length is not a multiple of shorter object length";

impl<'i, 'h> Specialiser<'i, 'h> {
    /// Only `arithmetic` keeps attributes other than names, `dim` and `dimnames`.
    pub fn zip(
        &mut self,
        a: &Vector,
        b: &Vector,
        ty: Type,
        arithmetic: bool,
        combine: Combine<'_, 'i, 'h>,
    ) -> Flow<Value> {
        let (mut a, mut b) = (a.clone(), b.clone());
        if arithmetic {
            self.drop_single_cell_array(&mut a, &mut b, "array-vector")?;
            self.drop_single_cell_array(&mut b, &mut a, "vector-array")?;
        }
        let length = self.result_length(&mut a, &mut b)?;
        let result = self.generate(ty, length, &[&a, &b], &mut |this, index| {
            let (x, y) = (this.recycled(&a, index, length), this.recycled(&b, index, length));
            combine(this, x, y)
        })?;
        let is_array = a.dim().is_some() || b.dim().is_some();
        // Arithmetic passes on attributes that are not structural, unless its result is empty.
        let has_others = arithmetic && a.attributes.iter().chain(&b.attributes).any(|(name, _)| !is_structural(name));
        let empty = if has_others { self.ir.with(Op::Equal, length, 0) } else { self.ir.bool(false) };
        let empty = self.rarely(empty, "a vector with attributes is not empty")?;
        self.branch(empty, &mut |this, empty| {
            let passes_on = |name: &str| match name {
                "names" => !is_array,
                "dim" | "dimnames" => true,
                _ => arithmetic && !empty,
            };
            this.inherit(result.clone(), &[&a, &b], &passes_on)
        })
    }

    fn drop_single_cell_array(&mut self, array: &mut Vector, other: &mut Vector, order: &str) -> Flow<()> {
        if array.dim().is_none() || other.dim().is_some() || self.known_length(array) != Some(1) {
            return Ok(());
        }
        let single = self.ir.with(Op::Equal, other.length, 1);
        if self.ir.known_bool(single) == Some(true) {
            return Ok(());
        }
        self.leave_if(single, "a 1 x 1 matrix met a vector that happened to have one value")?;
        let recycles = self.ir.exceeds(other.length, 1);
        let message = format!(
            "Recycling array of length 1 in {order} arithmetic is deprecated.\n  Use c() or as.vector() instead.\n"
        );
        self.warn_if(recycles, &message)?;
        array.set("dim", Value::Null);
        array.set("dimnames", Value::Null);
        other.set("names", Value::Null);
        Ok(())
    }

    /// An operand that is found to be as long as the other is given the other's length variable.
    fn result_length(&mut self, a: &mut Vector, b: &mut Vector) -> Flow<Var> {
        [a.length, b.length] = [a.length, b.length].map(|length| self.ir.settled(length));
        if let Some((first, second)) = a.dim().zip(b.dim()) {
            let mut unequal = self.ir.bool(first.len() != second.len());
            for (&x, &y) in first.iter().zip(second) {
                let differ = self.ir.differ(x, y);
                unequal = self.ir.or(unequal, differ);
            }
            self.fail_if(unequal, "non-conformable arrays")?;
            b.length = a.length;
        }
        let length = match (self.known_length(a), self.known_length(b)) {
            _ if a.length == b.length => return Ok(a.length),
            (Some(0), _) => return Ok(a.length),
            (_, Some(0)) => return Ok(b.length),
            _ if a.dim().is_some() => self.array_length_against(a.length, b.length)?,
            _ if b.dim().is_some() => self.array_length_against(b.length, a.length)?,
            _ => self.recycled_length(a, b)?,
        };
        for operand in [a.length, b.length] {
            let rest = self.ir.binary(Op::Remainder, length, operand);
            let uneven = self.ir.is_not(rest, 0);
            self.warn_if(uneven, UNEVEN)?;
        }
        Ok(length)
    }

    fn array_length_against(&mut self, array: Var, vector: Var) -> Flow<Var> {
        let (filled, longer, empty) =
            (self.ir.exceeds(array, 0), self.ir.binary(Op::Less, array, vector), self.ir.with(Op::Equal, vector, 0));
        let (several, odd) = (self.ir.exceeds(array, 1), self.ir.or(longer, empty));
        let (too_long, odd) = (self.ir.and(several, longer), self.ir.and(filled, odd));
        self.fail_if(too_long, "dims do not match the length of object")?;
        self.leave_if(odd, "an array met an empty or longer vector")?;
        Ok(array)
    }

    /// The longer length, or zero if either is.
    pub fn recycled_length(&mut self, a: &mut Vector, b: &mut Vector) -> Flow<Var> {
        let (x, y) = (a.length, b.length);
        match (self.known_length(a), self.known_length(b)) {
            (Some(0), _) | (_, Some(1)) => return Ok(x),
            (_, Some(0)) | (Some(1), _) => return Ok(y),
            _ => {}
        }
        match [x, y].map(|length| self.ir.vars.is_constant(length)) {
            [false, false] if !(self.ir.vars.is_global(x) && self.ir.vars.is_global(y)) => {
                let differ = self.ir.differ(x, y);
                if self.rules_out(differ, "two operands are equally long")? {
                    (a.length, b.length) = (x.min(y), x.min(y));
                }
            }
            [true, false] | [false, true] => {
                let (fixed, other) = if self.ir.vars.is_constant(x) { (x, y) } else { (y, x) };
                let shorter = self.ir.binary(Op::Less, other, fixed);
                if self.rules_out(shorter, "the operand of known length is not the longer")? {
                    return Ok(other);
                }
            }
            _ => {}
        }
        let [shortest, longest] = [Op::Min, Op::Max].map(|op| self.ir.binary(op, a.length, b.length));
        let empty = self.ir.with(Op::Equal, shortest, 0);
        let empty = self.rarely(empty, "no operand is empty")?;
        Ok(self.ir.select(empty, shortest, longest))
    }

    /// Gives `result` the chosen attributes of each operand that is as long; earlier operands win.
    pub fn inherit(&mut self, result: Vector, operands: &[&Vector], wanted: &dyn Fn(&str) -> bool) -> Flow<Value> {
        let Some((operand, rest)) = operands.split_first() else { return Ok(result.into()) };
        let is_new = |(name, _): &&(gpuapply_syntax::Name, Value)| wanted(name) && result.attribute(name).is_none();
        let new: Vec<_> = operand.attributes.iter().filter(is_new).cloned().collect();
        if new.is_empty() {
            return self.inherit(result, rest, wanted);
        }
        let mut as_long = self.ir.binary(Op::Equal, operand.length, result.length);
        if self.ir.known_bool(as_long).is_none() && self.known_length(operand) == Some(1) {
            as_long = self.rarely(as_long, "a single value with attributes meets a longer vector")?;
        }
        self.branch(as_long, &mut |this, as_long| {
            let mut result = result.clone();
            result.attributes.extend(new.iter().filter(|_| as_long).cloned());
            this.inherit(result, rest, wanted)
        })
    }
}
