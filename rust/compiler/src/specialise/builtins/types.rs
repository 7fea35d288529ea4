//! Testing and converting types.

use gpuapply_syntax::{Expr, ExprKind};

use crate::ir::Var;
use crate::specialise::codegen::{Branches, Codegen, Generates};
use crate::specialise::eval::Run::Split;
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Language, Type, Value, Vector};

pub const TABLE: Table = &[
    ("is.null", "x", Split(|this, call| Ok(this.flag(call[0] == Value::Null)))),
    ("typeof", "x", Split(type_of)),
    ("is.logical is.integer is.double is.complex is.character is.list is.function", "x", Split(has_type)),
    ("as.logical as.integer as.double as.numeric as.complex as.character", "x ... @internal", Split(convert)),
];

fn type_name(this: &mut Codegen, value: &Value) -> Flow<&'static str> {
    Ok(match value {
        Value::Null => "NULL",
        Value::Language(code) if code.class() == "name" => "symbol",
        Value::Formula(_) | Value::Language(_) => "language",
        Value::Environment(_) => "environment",
        function if function.is_function() => "closure",
        _ => this.vector(value)?.ty.name(),
    })
}

fn type_of(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    if matches!(call[0], Value::Library(_)) && !this.is_in_prelude(call.frame) {
        return this.refuse("Only R knows the type of one of its own functions.", Some("Use is.function()."));
    }
    type_name(this, &call[0]).map(|name| this.text(name))
}

fn has_type(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let wanted = if call.name == "is.function" { "closure" } else { &call.name[3..] };
    let is_factor = call[0].as_vector().is_some_and(|vector| this.inherits(vector, "factor"));
    let found = type_name(this, &call[0])?;
    Ok(this.flag(found == wanted && !is_factor))
}

fn convert(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let ty = match call.name {
        "as.logical" => Type::Logical,
        "as.integer" => Type::Integer,
        "as.complex" => Type::Complex,
        "as.character" => Type::Character,
        _ => Type::Double,
    };
    if let (Value::Language(code), Type::Character) = (&call[0], ty) {
        if let Language::Written(Expr { kind: ExprKind::Symbol(name), .. }, _) = &**code {
            return Ok(this.text(name));
        }
    }
    let vector = this.vector(if call[0] == Value::Missing { &Value::Null } else { &call[0] })?;
    if vector.ty != Type::List {
        return Ok(this.coerce(&vector.bare(), ty)?.into());
    }
    let cells = this.generate(ty, vector.length, &[], &mut |this, index| {
        let item = this.item(&vector, index)?;
        if ty == Type::Character { item_as_text(this, &item) } else { this.single_of_any(&item, ty) }
    })?;
    Ok(cells.into())
}

/// R deparses an item that is not text, so a missing number becomes the string "NA", and a name is written out.
fn item_as_text(this: &mut Codegen, item: &Value) -> Flow<Var> {
    let text = this.split(item, &mut |this, item| {
        let (ty, cell) = this.single(item)?;
        let mut code = this.coerce_cell(cell, ty, Type::Character)?;
        if ty != Type::Character {
            if item.as_vector().and_then(Vector::names).is_some() {
                return this.leave("it made text of a named number in a list");
            }
            let (missing, letters) = (this.is_na(code, Type::Character), this.string("NA"));
            code = this.ir().select(missing, letters, code);
        }
        Ok(this.scalar(Type::Character, code))
    })?;
    this.single_as(&text, Type::Character)
}
