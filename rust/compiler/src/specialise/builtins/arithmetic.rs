//! The arithmetic and bitwise operators.

use super::logic::is_structural;
use super::recycling::zip_cells;
use crate::ir::{Fact, Op, Var};
use crate::specialise::codegen::{Codegen, Emitter, Generates, Mode};
use crate::specialise::eval::Run::Split;
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Data, Type, Value, Vector};

pub const TABLE: Table = &[
    ("+ - * / ^ %% %/%", "e1 e2 @internal Ops", Split(arithmetic)),
    ("bitwAnd bitwOr bitwXor", "a b @forces a b", Split(bitwise)),
    ("bitwShiftL bitwShiftR", "a n @forces a n", Split(bitwise)),
    ("bitwNot", "a", Split(bitwise)),
];

fn arithmetic(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let a = this.vector(&call[0])?;
    if call[1] == Value::Missing {
        if a.ty > Type::Complex || call[0] == Value::Null || !matches!(call.name, "+" | "-") {
            return this.fail("invalid argument to unary operator");
        }
        let ty = a.ty.max(Type::Integer);
        let result = if call.name == "-" { negate(this, &a, ty)? } else { a.bare() };
        let mut result = Vector { ty, ..result }.with_attributes_of(&a);
        result.attributes.retain(|(name, _)| a.ty != Type::Logical || is_structural(name));
        return Ok(result.into());
    }
    let b = this.vector(&call[1])?;
    let common = a.ty.max(b.ty).max(if matches!(call.name, "/" | "^") { Type::Double } else { Type::Integer });
    if common > Type::Complex {
        return this.fail("non-numeric argument to binary operator");
    }
    zip_cells(this, &a, &b, common, true, &mut |this, x, y| {
        let (x, y) = (this.coerce_cell(x, a.ty, common)?, this.coerce_cell(y, b.ty, common)?);
        match common {
            Type::Integer => integer_arithmetic(this, call.name, x, y),
            Type::Double => real_arithmetic(this, call.name, x, y),
            _ => complex_arithmetic(this, call.name, x, y),
        }
    })
}

fn negate(this: &mut Codegen, vector: &Vector, ty: Type) -> Flow<Vector> {
    if let Data::Range { first, step, fact } = vector.data {
        let [first, step] = [first, step].map(|part| this.ir().unary(Op::Negate, part));
        let fact = Fact::between(-fact.high, -fact.low);
        return Ok(Vector::new(ty, vector.length, Data::Range { first, step, fact }));
    }
    this.map(vector, ty, &mut |this, cell| {
        Ok(match ty {
            Type::Double => this.ir().unary(Op::Negate, cell),
            Type::Complex => {
                let [real, imaginary] = this.parts(cell).map(|part| this.ir().unary(Op::Negate, part));
                this.ir().binary(Op::MakeComplex, real, imaginary)
            }
            _ => {
                let (missing, negated) = (this.is_na(cell, ty), this.ir().unary(Op::Negate, cell));
                this.na_if(missing, negated, ty)
            }
        })
    })
}

fn by_library(this: &mut Evaluator, function: &str, ty: Type, x: Var, y: Var) -> Flow<Var> {
    let args = vec![this.scalar(ty, x), this.scalar(ty, y)];
    let result = this.call_library(function, args)?;
    this.single_of_any(&result, ty)
}

fn real_arithmetic(this: &mut Evaluator, name: &str, x: Var, y: Var) -> Flow<Var> {
    let op = match (name, this.vars().as_real(y)) {
        ("+", _) => Op::Add,
        ("-", _) => Op::Subtract,
        ("*", _) => Op::Multiply,
        ("/", _) => Op::Divide,
        ("^", Some(1.0)) => return Ok(x),
        ("^", Some(2.0)) => return Ok(this.ir().binary(Op::Multiply, x, x)),
        ("^", _) => Op::Power,
        ("%%", _) => return by_library(this, ".real_modulo", Type::Double, x, y),
        _ => return by_library(this, ".real_quotient", Type::Double, x, y),
    };
    Ok(this.ir().binary(op, x, y))
}

fn complex_arithmetic(this: &mut Evaluator, name: &str, x: Var, y: Var) -> Flow<Var> {
    let ([a, b], [c, d]) = (this.parts(x), this.parts(y));
    let (real, imaginary) = match name {
        "+" | "-" => (real_arithmetic(this, name, a, c)?, real_arithmetic(this, name, b, d)?),
        "*" => {
            let [ac, bd, ad, bc] = [(a, c), (b, d), (a, d), (b, c)].map(|(p, q)| this.ir().binary(Op::Multiply, p, q));
            (this.ir().binary(Op::Subtract, ac, bd), this.ir().binary(Op::Add, ad, bc))
        }
        "/" => return by_library(this, ".complex_divide", Type::Complex, x, y),
        "^" => return by_library(this, ".complex_power", Type::Complex, x, y),
        _ => return this.fail("invalid operation on complex numbers"),
    };
    Ok(this.ir().binary(Op::MakeComplex, real, imaginary))
}

fn either_na(this: &mut Codegen, x: Var, y: Var) -> Var {
    let [x, y] = [x, y].map(|operand| this.is_na(operand, Type::Integer));
    this.ir().or(x, y)
}

fn integer_arithmetic(this: &mut Codegen, name: &str, x: Var, y: Var) -> Flow<Var> {
    let missing = either_na(this, x, y);
    let (result, overflows) = match name {
        "+" => (this.ir().binary(Op::Add, x, y), this.ir().binary(Op::AddOverflows, x, y)),
        "-" => {
            let negated = this.ir().unary(Op::Negate, y);
            (this.ir().binary(Op::Subtract, x, y), this.ir().binary(Op::AddOverflows, x, negated))
        }
        "*" => (this.ir().binary(Op::Multiply, x, y), this.ir().binary(Op::MultiplyOverflows, x, y)),
        _ => {
            let (result, by_zero) = (floor_divide(this, name == "%%", x, y), this.ir().with(Op::Equal, y, 0));
            let missing = this.ir().or(missing, by_zero);
            return Ok(this.na_if(missing, result, Type::Integer));
        }
    };
    if this.mode().quiet {
        return Ok(this.na_if(missing, result, Type::Integer));
    }
    let present = this.ir().not(missing);
    let overflows = this.ir().and(overflows, present);
    let overflows = this.rarely(overflows, "integers do not overflow")?;
    this.warn_if(overflows, "NAs produced by integer overflow")?;
    let missing = this.ir().or(missing, overflows);
    Ok(this.na_if(missing, result, Type::Integer))
}

pub(super) fn magnitude(this: &mut Codegen, integer: Var) -> Var {
    let fact = this.fact(integer);
    if fact.low >= 0.0 {
        return integer;
    }
    let negated = this.ir().unary(Op::Negate, integer);
    let size = this.ir().binary(Op::Max, integer, negated);
    this.ir().refine(size, Fact::between(0.0, fact.high.max(-fact.low)).or_missing());
    size
}

/// Rounds down. The result is of no use if an operand is `NA` or the divisor is zero.
fn floor_divide(this: &mut Codegen, remainder: bool, x: Var, y: Var) -> Var {
    let is_negative = |this: &mut Codegen, var: Var| match this.fact(var).low >= 0.0 {
        true => this.ir().bool(false),
        false => this.ir().with(Op::Less, var, 0),
    };
    let (x_negative, y_negative) = (is_negative(this, x), is_negative(this, y));
    let (top, bottom) = (magnitude(this, x), magnitude(this, y));
    let [quotient, rest] = [Op::Divide, Op::Remainder].map(|op| this.ir().binary(op, top, bottom));
    let y_positive = this.ir().not(y_negative);
    let (opposite, inexact) = (this.ir().select(x_negative, y_positive, y_negative), this.ir().is_not(rest, 0));
    let rounds_away = this.ir().and(opposite, inexact);
    let (size, negative) = if remainder {
        let complement = this.ir().binary(Op::Subtract, bottom, rest);
        let size = this.ir().select(rounds_away, complement, rest);
        let high = (this.fact(bottom).high - 1.0).max(0.0);
        // The remainder may have been simplified to the dividend itself, which may be `NA`.
        this.ir().refine(size, Fact::between(0.0, high).or_missing());
        (size, y_negative)
    } else {
        let larger = this.ir().with(Op::Add, quotient, 1);
        (this.ir().select(rounds_away, larger, quotient), opposite)
    };
    let negated = this.ir().unary(Op::Negate, size);
    this.ir().select(negative, negated, size)
}

fn bitwise(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let all_bits = this.constant(Type::Integer, -1);
    let (a, b) =
        (this.atomic(&call[0])?.bare(), this.atomic(if call.name == "bitwNot" { &all_bits } else { &call[1] })?.bare());
    let is_number = |ty: Type| matches!(ty, Type::Integer | Type::Double);
    if !is_number(a.ty) || !(is_number(b.ty) || call.name.starts_with("bitwShift")) {
        return this.fail("unsupported operand types");
    }
    let op = match call.name {
        "bitwAnd" => Op::BitAnd,
        "bitwOr" => Op::BitOr,
        "bitwShiftL" => Op::ShiftLeft,
        "bitwShiftR" => Op::ShiftRight,
        _ => Op::BitXor,
    };
    let (a, b) = (this.coerce(&a, Type::Integer)?, this.coerce(&b, Type::Integer)?);
    let mode = Mode { muffled: true, ..this.mode() };
    this.in_mode(mode, |this| {
        zip_cells(this, &a, &b, Type::Integer, false, &mut |this, x, y| {
            let mut missing = either_na(this, x, y);
            if matches!(op, Op::ShiftLeft | Op::ShiftRight) {
                let (negative, wide) = (this.ir().with(Op::Less, y, 0), this.ir().exceeds(y, 31));
                let outside = this.ir().or(negative, wide);
                missing = this.ir().or(missing, outside);
            }
            let result = this.ir().binary(op, x, y);
            Ok(this.na_if(missing, result, Type::Integer))
        })
    })
}
