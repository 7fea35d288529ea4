//! The arithmetic and bitwise operators.

use super::Run::Split;
use super::{Invocation, Table};
use crate::ir::{Op, Var};
use crate::specialise::value::{Data, Type, Value, Vector};
use crate::specialise::{Flow, Specialiser};

pub const TABLE: Table = &[
    ("+ - * / ^ %% %/%", "e1 e2", Split(arithmetic)),
    ("bitwAnd bitwOr bitwXor", "a b", Split(bitwise)),
    ("bitwShiftL bitwShiftR", "a n", Split(bitwise)),
    ("bitwNot", "a", Split(bitwise)),
];

fn arithmetic(this: &mut Specialiser, call: &Invocation) -> Flow<Value> {
    let a = this.vector(&call[0])?;
    if call[1] == Value::Missing {
        if a.ty > Type::Complex || call[0] == Value::Null || !matches!(call.name, "+" | "-") {
            return this.fail("invalid argument to unary operator");
        }
        let ty = a.ty.max(Type::Integer);
        let result = if call.name == "-" { negate(this, &a, ty)? } else { a.bare() };
        return Ok(Vector { ty, ..result }.with_attributes_of(&a).into());
    }
    let b = this.vector(&call[1])?;
    let common = a.ty.max(b.ty).max(if matches!(call.name, "/" | "^") { Type::Double } else { Type::Integer });
    if common > Type::Complex {
        return this.fail("non-numeric argument to binary operator");
    }
    this.zip(&a, &b, common, true, &mut |this, x, y| {
        let (x, y) = (this.coerce_cell(x, a.ty, common)?, this.coerce_cell(y, b.ty, common)?);
        match common {
            Type::Integer => this.integer_arithmetic(call.name, x, y),
            Type::Double => real_arithmetic(this, call.name, x, y),
            _ => complex_arithmetic(this, call.name, x, y),
        }
    })
}

fn negate(this: &mut Specialiser, vector: &Vector, ty: Type) -> Flow<Vector> {
    if let Data::Range { first, step, fact } = vector.data {
        let [first, step] = [first, step].map(|part| this.ir.unary(Op::Negate, part));
        let fact = crate::ir::Fact::between(-fact.high, -fact.low);
        return Ok(Vector::new(ty, vector.length, Data::Range { first, step, fact }));
    }
    this.map(vector, ty, &mut |this, cell| {
        Ok(match ty {
            Type::Double => this.ir.unary(Op::Negate, cell),
            Type::Complex => {
                let [real, imaginary] = this.parts(cell).map(|part| this.ir.unary(Op::Negate, part));
                this.ir.binary(Op::MakeComplex, real, imaginary)
            }
            _ => {
                let (missing, negated) = (this.is_na(cell, ty), this.ir.unary(Op::Negate, cell));
                this.na_if(missing, negated, ty)
            }
        })
    })
}

fn by_library(this: &mut Specialiser, function: &str, ty: Type, x: Var, y: Var) -> Flow<Var> {
    let args = vec![this.scalar(ty, x), this.scalar(ty, y)];
    let result = this.call_library(function, args)?;
    this.single_of_any(&result, ty)
}

fn real_arithmetic(this: &mut Specialiser, name: &str, x: Var, y: Var) -> Flow<Var> {
    let op = match (name, this.ir.vars.as_real(y)) {
        ("+", _) => Op::Add,
        ("-", _) => Op::Subtract,
        ("*", _) => Op::Multiply,
        ("/", _) => Op::Divide,
        ("^", Some(1.0)) => return Ok(x),
        ("^", Some(2.0)) => return Ok(this.ir.binary(Op::Multiply, x, x)),
        ("^", _) => Op::Power,
        ("%%", _) => return by_library(this, ".real_modulo", Type::Double, x, y),
        _ => return by_library(this, ".real_quotient", Type::Double, x, y),
    };
    Ok(this.ir.binary(op, x, y))
}

fn complex_arithmetic(this: &mut Specialiser, name: &str, x: Var, y: Var) -> Flow<Var> {
    let ([a, b], [c, d]) = (this.parts(x), this.parts(y));
    let (real, imaginary) = match name {
        "+" | "-" => (real_arithmetic(this, name, a, c)?, real_arithmetic(this, name, b, d)?),
        "*" => {
            let [ac, bd, ad, bc] = [(a, c), (b, d), (a, d), (b, c)].map(|(p, q)| this.ir.binary(Op::Multiply, p, q));
            (this.ir.binary(Op::Subtract, ac, bd), this.ir.binary(Op::Add, ad, bc))
        }
        "/" => return by_library(this, ".complex_divide", Type::Complex, x, y),
        "^" => return by_library(this, ".complex_power", Type::Complex, x, y),
        _ => return this.fail("invalid operation on complex numbers"),
    };
    Ok(this.ir.binary(Op::MakeComplex, real, imaginary))
}

impl Specialiser<'_, '_> {
    fn either_na(&mut self, x: Var, y: Var) -> Var {
        let [x, y] = [x, y].map(|operand| self.is_na(operand, Type::Integer));
        self.ir.or(x, y)
    }

    fn integer_arithmetic(&mut self, name: &str, x: Var, y: Var) -> Flow<Var> {
        let missing = self.either_na(x, y);
        let (result, overflows) = match name {
            "+" => (self.ir.binary(Op::Add, x, y), self.ir.binary(Op::AddOverflows, x, y)),
            "-" => {
                let negated = self.ir.unary(Op::Negate, y);
                (self.ir.binary(Op::Subtract, x, y), self.ir.binary(Op::AddOverflows, x, negated))
            }
            "*" => (self.ir.binary(Op::Multiply, x, y), self.ir.binary(Op::MultiplyOverflows, x, y)),
            _ => {
                let (result, by_zero) = (self.floor_divide(name == "%%", x, y), self.ir.with(Op::Equal, y, 0));
                let missing = self.ir.or(missing, by_zero);
                return Ok(self.na_if(missing, result, Type::Integer));
            }
        };
        if self.mode.quiet {
            return Ok(self.na_if(missing, result, Type::Integer));
        }
        let present = self.ir.not(missing);
        let overflows = self.ir.and(overflows, present);
        let overflows = self.rarely(overflows, "integers do not overflow")?;
        self.warn_if(overflows, "NAs produced by integer overflow")?;
        let missing = self.ir.or(missing, overflows);
        Ok(self.na_if(missing, result, Type::Integer))
    }

    pub fn magnitude(&mut self, integer: Var) -> Var {
        let fact = self.ir.fact(integer);
        if fact.low >= 0.0 {
            return integer;
        }
        let negated = self.ir.unary(Op::Negate, integer);
        let size = self.ir.binary(Op::Max, integer, negated);
        self.ir.refine(size, crate::ir::Fact::between(0.0, fact.high.max(-fact.low)).or_missing());
        size
    }

    /// Rounds down. The result is of no use if an operand is `NA` or the divisor is zero.
    fn floor_divide(&mut self, remainder: bool, x: Var, y: Var) -> Var {
        let is_negative = |this: &mut Self, var: Var| match this.ir.fact(var).low >= 0.0 {
            true => this.ir.bool(false),
            false => this.ir.with(Op::Less, var, 0),
        };
        let (x_negative, y_negative) = (is_negative(self, x), is_negative(self, y));
        let (top, bottom) = (self.magnitude(x), self.magnitude(y));
        let [quotient, rest] = [Op::Divide, Op::Remainder].map(|op| self.ir.binary(op, top, bottom));
        let y_positive = self.ir.not(y_negative);
        let (opposite, inexact) = (self.ir.select(x_negative, y_positive, y_negative), self.ir.is_not(rest, 0));
        let rounds_away = self.ir.and(opposite, inexact);
        let (size, negative) = if remainder {
            let complement = self.ir.binary(Op::Subtract, bottom, rest);
            let size = self.ir.select(rounds_away, complement, rest);
            let high = (self.ir.fact(bottom).high - 1.0).max(0.0);
            // The remainder may have been simplified to the dividend itself, which may be `NA`.
            self.ir.refine(size, crate::ir::Fact::between(0.0, high).or_missing());
            (size, y_negative)
        } else {
            let larger = self.ir.with(Op::Add, quotient, 1);
            (self.ir.select(rounds_away, larger, quotient), opposite)
        };
        let negated = self.ir.unary(Op::Negate, size);
        self.ir.select(negative, negated, size)
    }
}

fn bitwise(this: &mut Specialiser, call: &Invocation) -> Flow<Value> {
    let all_bits = this.constant(Type::Integer, -1);
    let (a, b) =
        (this.atomic(&call[0])?.bare(), this.atomic(if call.name == "bitwNot" { &all_bits } else { &call[1] })?.bare());
    if [a.ty, b.ty].iter().any(|ty| !matches!(ty, Type::Integer | Type::Double)) {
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
    let mode = crate::specialise::Mode { muffled: true, ..this.mode };
    this.in_mode(mode, |this| {
        this.zip(&a, &b, Type::Integer, false, &mut |this, x, y| {
            let mut missing = this.either_na(x, y);
            if matches!(op, Op::ShiftLeft | Op::ShiftRight) {
                let (negative, wide) = (this.ir.with(Op::Less, y, 0), this.ir.exceeds(y, 31));
                let outside = this.ir.or(negative, wide);
                missing = this.ir.or(missing, outside);
            }
            let result = this.ir.binary(op, x, y);
            Ok(this.na_if(missing, result, Type::Integer))
        })
    })
}
