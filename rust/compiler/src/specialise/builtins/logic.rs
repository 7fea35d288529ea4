//! Comparisons and the three-valued logical operators.

use super::Run::Split;
use super::{Invocation, Table};
use crate::ir::{Op, Var};
use crate::specialise::value::{Type, Value};
use crate::specialise::{Flow, Specialiser};

pub const TABLE: Table =
    &[("== != < <= > >=", "e1 e2", Split(compare)), ("& |", "e1 e2", Split(connective)), ("!", "x", Split(negation))];

pub fn is_structural(attribute: &str) -> bool {
    matches!(attribute, "names" | "dim" | "dimnames")
}

fn compare(this: &mut Specialiser, call: &Invocation) -> Flow<Value> {
    let (a, b) = (this.atomic(&call[0])?, this.atomic(&call[1])?);
    let (common, is_equality) = (a.ty.max(b.ty), matches!(call.name, "==" | "!="));
    if common == Type::Complex && !is_equality {
        return this.fail("invalid comparison with complex values");
    }
    this.zip(&a, &b, Type::Logical, false, &mut |this, x, y| {
        let (x, y) = (this.coerce_cell(x, a.ty, common)?, this.coerce_cell(y, b.ty, common)?);
        let [x_missing, y_missing] = [x, y].map(|operand| this.is_na(operand, common));
        let missing = this.ir.or(x_missing, y_missing);
        let [x, y] = if common == Type::Character && !is_equality { collate(this, x, y)? } else { [x, y] };
        let (x, y) = if call.name.starts_with('>') { (y, x) } else { (x, y) };
        let holds = match (call.name, common) {
            ("==", _) => this.equal(x, y, common)?,
            ("!=", _) => this.equal(x, y, common).map(|same| this.ir.not(same))?,

            ("<" | ">", _) => this.ir.binary(Op::Less, x, y),
            (_, Type::Double) => this.ir.binary(Op::LessEqual, x, y),
            _ => {
                let above = this.ir.binary(Op::Less, y, x);
                this.ir.not(above)
            }
        };
        // A machine comparison with NaN is false already, which keeps the test for it off the usual path.
        let present =
            if common == Type::Double && call.name != "!=" { this.ir.bool(true) } else { this.ir.not(missing) };
        let holds = this.ir.and(holds, present);
        Ok(this.logical(holds, missing))
    })
}

/// The order of two strings, if every locale agrees on it.
fn agreed_order(x: &str, y: &str) -> Option<i32> {
    let difference = x.bytes().zip(y.bytes()).find(|(p, q)| p != q);
    let agreed = difference.is_none_or(|(p, q)| p.is_ascii_alphanumeric() && q.is_ascii_alphanumeric());
    (agreed && x.cmp(y) == x.to_lowercase().cmp(&y.to_lowercase())).then(|| x.cmp(y) as i32)
}

/// Two integers that compare as the strings do.
fn collate(this: &mut Specialiser, x: Var, y: Var) -> Flow<[Var; 2]> {
    let texts = [x, y].map(|code| this.strings.text(this.ir.vars.as_int(code)?)?);
    if let [Some(x), Some(y)] = &texts
        && let Some(order) = agreed_order(x, y)
    {
        return Ok([order, 0].map(|rank| this.ir.int(rank)));
    }
    let both = this.items(Type::Character, vec![x, y]);
    let keys = this.call_library(".collation_key", vec![both.into()])?;
    let keys = this.vector(&keys)?;
    Ok([0, 1].map(|at| this.cell_at(&keys, at)))
}

impl Specialiser<'_, '_> {
    /// Whether two cells are the same, as a machine compares them.
    pub fn equal(&mut self, x: Var, y: Var, ty: Type) -> Flow<Var> {
        if ty == Type::Character {
            self.observe_string(x)?;
            self.observe_string(y)?;
        }
        if ty != Type::Complex {
            return Ok(self.ir.binary(Op::Equal, x, y));
        }
        let ([a, b], [c, d]) = (self.parts(x), self.parts(y));
        let (real, imaginary) = (self.ir.binary(Op::Equal, a, c), self.ir.binary(Op::Equal, b, d));
        Ok(self.ir.and(real, imaginary))
    }

    /// `x | y` if `decisive` is true, and otherwise `x & y`.
    pub fn connect(&mut self, x: Var, y: Var, decisive: bool) -> Var {
        let neutral = self.ir.with(Op::Equal, x, i32::from(!decisive));
        if self.ir.known_bool(neutral) == Some(true) {
            return y;
        }
        let [x_true, y_true] = [x, y].map(|operand| self.is_true(operand));
        let [x_false, y_false] = [x, y].map(|operand| self.is_false(operand));
        let (truth, falsity) = match decisive {
            true => (self.ir.or(x_true, y_true), self.ir.and(x_false, y_false)),
            false => (self.ir.and(x_true, y_true), self.ir.or(x_false, y_false)),
        };
        let [x_missing, y_missing] = [x, y].map(|operand| self.is_na(operand, Type::Logical));
        let (any_missing, open) = (self.ir.or(x_missing, y_missing), self.ir.not(falsity));
        let missing = self.ir.and(any_missing, open);
        self.logical(truth, missing)
    }
}

fn connective(this: &mut Specialiser, call: &Invocation) -> Flow<Value> {
    let (a, b) = (this.vector(&call[0])?, this.vector(&call[1])?);
    if a.ty.max(b.ty) > Type::Complex {
        return this.fail("operations are possible only for numeric, logical or complex types");
    }
    this.zip(&a, &b, Type::Logical, false, &mut |this, x, y| {
        let (x, y) = (this.coerce_cell(x, a.ty, Type::Logical)?, this.coerce_cell(y, b.ty, Type::Logical)?);
        Ok(this.connect(x, y, call.name == "|"))
    })
}

fn negation(this: &mut Specialiser, call: &Invocation) -> Flow<Value> {
    let vector = this.vector(&call[0])?;
    if vector.ty > Type::Complex || call[0] == Value::Null {
        return this.fail("invalid argument type");
    }
    let result = this.map(&vector, Type::Logical, &mut |this, cell| {
        let cell = this.coerce_cell(cell, vector.ty, Type::Logical)?;
        let (truth, missing) = (this.is_false(cell), this.is_na(cell, Type::Logical));
        Ok(this.logical(truth, missing))
    })?;
    this.inherit(result, &[&vector], &|name| vector.ty == Type::Logical || is_structural(name))
}
