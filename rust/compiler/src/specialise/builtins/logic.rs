//! Comparisons and the three-valued logical operators.

use super::recycling::{inherit_attributes, zip_cells};
use crate::ir::{Op, Var};
use crate::specialise::codegen::Generates;
use crate::specialise::eval::Run::Split;
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Type, Value};

pub const TABLE: Table = &[
    ("== != < <= > >=", "e1 e2 @internal Ops", Split(compare)),
    ("& |", "e1 e2 @internal Ops", Split(connective)),
    ("!", "x @internal Ops", Split(negation)),
];

pub fn is_structural(attribute: &str) -> bool {
    matches!(attribute, "names" | "dim" | "dimnames")
}

fn compare(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (a, b) = (this.atomic(&call[0])?, this.atomic(&call[1])?);
    let (common, is_equality) = (a.ty.max(b.ty), matches!(call.name, "==" | "!="));
    if common == Type::Complex && !is_equality {
        return this.fail("invalid comparison with complex values");
    }
    zip_cells(this, &a, &b, Type::Logical, false, &mut |this, x, y| {
        let (x, y) = (this.coerce_cell(x, a.ty, common)?, this.coerce_cell(y, b.ty, common)?);
        let [x_missing, y_missing] = [x, y].map(|operand| this.is_na(operand, common));
        let missing = this.ir().or(x_missing, y_missing);
        let [x, y] = if common == Type::Character && !is_equality { collate(this, x, y)? } else { [x, y] };
        let (x, y) = if call.name.starts_with('>') { (y, x) } else { (x, y) };
        let holds = match (call.name, common) {
            ("==", _) => this.equal(x, y, common)?,
            ("!=", _) => this.equal(x, y, common).map(|same| this.ir().not(same))?,

            ("<" | ">", _) => this.ir().binary(Op::Less, x, y),
            (_, Type::Double) => this.ir().binary(Op::LessEqual, x, y),
            _ => {
                let above = this.ir().binary(Op::Less, y, x);
                this.ir().not(above)
            }
        };
        // A machine comparison with NaN is false already, which keeps the test for it off the usual path.
        let present =
            if common == Type::Double && call.name != "!=" { this.ir().bool(true) } else { this.ir().not(missing) };
        let holds = this.ir().and(holds, present);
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
fn collate(this: &mut Evaluator, x: Var, y: Var) -> Flow<[Var; 2]> {
    let texts = [x, y].map(|code| this.strings().text(this.vars().as_int(code)?)?);
    if let Some(order) = texts[0].as_ref().zip(texts[1].as_ref()).and_then(|(x, y)| agreed_order(x, y)) {
        return Ok([order, 0].map(|rank| this.ir().int(rank)));
    }
    let both = this.items(Type::Character, vec![x, y]);
    let keys = this.call_library(".collation_key", vec![both.into()])?;
    let keys = this.vector(&keys)?;
    Ok([0, 1].map(|at| this.cell_at(&keys, at)))
}

fn connective(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (a, b) = (this.vector(&call[0])?, this.vector(&call[1])?);
    if a.ty.max(b.ty) > Type::Complex {
        return this.fail("operations are possible only for numeric, logical or complex types");
    }
    zip_cells(this, &a, &b, Type::Logical, false, &mut |this, x, y| {
        let (x, y) = (this.coerce_cell(x, a.ty, Type::Logical)?, this.coerce_cell(y, b.ty, Type::Logical)?);
        Ok(this.connect(x, y, call.name == "|"))
    })
}

fn negation(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let vector = this.vector(&call[0])?;
    if vector.ty > Type::Complex || call[0] == Value::Null {
        let is_empty = this.ir().with(Op::Equal, vector.length, 0);
        this.leave_if(is_empty, "it negated an empty vector that is not of numbers")?;
        return this.fail("invalid argument type");
    }
    let result = this.map(&vector, Type::Logical, &mut |this, cell| {
        let cell = this.coerce_cell(cell, vector.ty, Type::Logical)?;
        let (truth, missing) = (this.is_false(cell), this.is_na(cell, Type::Logical));
        Ok(this.logical(truth, missing))
    })?;
    inherit_attributes(this, result, &[&vector], &|name| vector.ty == Type::Logical || is_structural(name))
}
