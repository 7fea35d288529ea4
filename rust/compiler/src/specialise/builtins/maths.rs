//! Elementary functions of each cell.

use super::arithmetic::magnitude;
use super::logic::is_structural;
use super::recycling::inherit_attributes;
use crate::ir::{Math, Op, Var};
use crate::specialise::codegen::{Codegen, Generates};
use crate::specialise::eval::Run::Split;
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Type, Value, Vector};

pub const TABLE: Table = &[
    (
        "abs sqrt exp expm1 log1p log2 log10 floor ceiling trunc sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh",
        "x @internal Math",
        Split(elementary),
    ),
    ("is.na is.nan", "x @internal", Split(is_missing)),
    ("Re Im", "z @internal Complex", Split(part)),
];

fn math_named(name: &str) -> Math {
    match name {
        "abs" => Math::Abs,
        "sqrt" => Math::Sqrt,
        "exp" => Math::Exp,
        "expm1" => Math::Expm1,
        "log1p" => Math::Log1p,
        "log2" => Math::Log2,
        "log10" => Math::Log10,
        "floor" => Math::Floor,
        "ceiling" => Math::Ceil,
        "trunc" => Math::Trunc,
        "sin" => Math::Sin,
        "cos" => Math::Cos,
        "tan" => Math::Tan,
        "asin" => Math::Asin,
        "acos" => Math::Acos,
        "atan" => Math::Atan,
        "sinh" => Math::Sinh,
        "cosh" => Math::Cosh,
        "tanh" => Math::Tanh,
        "asinh" => Math::Asinh,
        "acosh" => Math::Acosh,
        _ => Math::Atanh,
    }
}

/// Whether `x` is a number for which the function is NaN.
fn outside_domain(this: &mut Codegen, math: Math, x: Var) -> Var {
    let size = |this: &mut Codegen| this.ir().unary(Op::Math(Math::Abs), x);
    let (tested, bound, above) = match math {
        Math::Sqrt | Math::Log2 | Math::Log10 => (x, 0.0, false),
        Math::Log1p => (x, -1.0, false),
        Math::Acosh => (x, 1.0, false),
        Math::Asin | Math::Acos | Math::Atanh => (size(this), 1.0, true),
        Math::Sin | Math::Cos | Math::Tan => (size(this), f64::MAX, true),
        _ => return this.ir().bool(false),
    };
    if above { this.ir().exceeds(tested, bound) } else { this.ir().with(Op::Less, tested, bound) }
}

fn elementary(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (vector, math) = (this.vector(&call[0])?, math_named(call.name));
    let result = match vector.ty {
        _ if vector.ty > Type::Complex || call[0] == Value::Null => {
            return this.fail("non-numeric argument to mathematical function");
        }
        Type::Complex => complex_function(this, call.name, &vector)?,
        Type::Logical | Type::Integer if math == Math::Abs => this.map(&vector, Type::Integer, &mut |this, cell| {
            let (missing, size) = (this.is_na(cell, Type::Integer), magnitude(this, cell));
            Ok(this.na_if(missing, size, Type::Integer))
        })?,
        ty => this.map(&vector, Type::Double, &mut |this, cell| {
            let x = this.coerce_cell(cell, ty, Type::Double)?;
            let outside = outside_domain(this, math, x);
            this.warn_if(outside, "NaNs produced")?;
            Ok(this.ir().unary(Op::Math(math), x))
        })?,
    };
    Ok(result.with_attributes_of(&vector).into())
}

fn complex_function(this: &mut Evaluator, name: &str, vector: &Vector) -> Flow<Vector> {
    let function = format!(".complex_{name}");
    if !crate::prelude::defines(&function) {
        return this.refuse(format!("`{name}` cannot be compiled for complex numbers."), None);
    }
    let ty = if name == "abs" { Type::Double } else { Type::Complex };
    this.map(vector, ty, &mut |this, cell| {
        let z = this.scalar(Type::Complex, cell);
        let result = this.call_library(&function, vec![z])?;
        this.single_of_any(&result, ty)
    })
}

fn is_missing(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    if call.name == "is.na" && call[0].as_vector().is_some_and(|vector| vector.ty == Type::List) {
        return this.call_library(".is_na_item", vec![call[0].clone()]);
    }
    let vector = this.atomic(&call[0])?;
    let result = this.map(&vector, Type::Logical, &mut |this, cell| {
        let mut missing = this.is_na(cell, vector.ty);
        if call.name == "is.nan" {
            let reals = match vector.ty {
                Type::Double => vec![cell],
                Type::Complex => this.parts(cell).into(),
                _ => Vec::new(),
            };
            missing = reals.into_iter().fold(this.ir().bool(false), |any, real| {
                let [nan, na] = [Op::IsNan, Op::IsNa].map(|test| this.ir().unary(test, real));
                let other = this.ir().not(na);
                let found = this.ir().and(nan, other);
                this.ir().or(any, found)
            });
        }
        Ok(this.logical_of(missing))
    })?;
    inherit_attributes(this, result, &[&vector], &is_structural)
}

fn part(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let vector = this.vector(&call[0])?;
    if vector.ty > Type::Complex || call[0] == Value::Null || this.is_factor(&call[0]) {
        return this.fail("non-numeric argument to function");
    }
    let result = this.map(&vector, Type::Double, &mut |this, cell| match (vector.ty, call.name) {
        (Type::Complex, name) => Ok(this.parts(cell)[usize::from(name == "Im")]),
        (ty, "Re") => this.coerce_cell(cell, ty, Type::Double),
        _ => Ok(this.ir().real(0.0)),
    })?;
    Ok(result.with_attributes_of(&vector).into())
}
