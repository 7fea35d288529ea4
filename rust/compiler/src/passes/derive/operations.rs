//! The derivative of each operation.

use std::f64::consts::{FRAC_2_SQRT_PI, LOG2_E, LOG10_E};

use super::Deriver;
use super::tangent::{Tangent, Term};
use crate::ir::{Builder, Def, Math, Op, Ty, Var};

impl Deriver<'_, '_> {
    /// The tangent of a varying value, from those of its operands.
    pub(super) fn of_definition(&mut self, var: Var) -> Tangent {
        let (op, [a, b, c]) = match self.ir.vars.def(var).clone() {
            Def::Op(op, operands) => (op, operands),
            Def::Pack(items) => {
                return self.by_direction(var, &mut |this, direction| {
                    let parts: Vec<Var> = items.iter().map(|&item| this.part(item, direction)).collect();
                    this.ir.pack(this.ir.vars.ty(var).cell(), &parts)
                });
            }
            _ => return Tangent::default(),
        };
        match op {
            Op::Load | Op::LoadIf | Op::Resize | Op::RealPart | Op::ImaginaryPart => self.linear(var, op, &[0]),
            Op::Store => self.linear(var, op, &[0, 2]),
            Op::MakeComplex | Op::ExactAdd => self.linear(var, op, &[0, 1]),
            Op::Select => self.of_choice(a, b, c),
            Op::Min | Op::Max => {
                let [low, high] = if op == Op::Min { [a, b] } else { [b, a] };
                let takes_first = self.ir.binary(Op::LessEqual, low, high);
                self.of_choice(takes_first, a, b)
            }
            Op::Vary => self.tangent(a),
            Op::ExactQuotient => {
                let of_sum = self.linear(var, op, &[0]);
                let by_divisor = partial(self.ir, Op::Divide, [a, b, c], var, 1);
                self.combined(vec![(None, of_sum), (by_divisor, self.tangent(b))])
            }
            _ => {
                let varying: Vec<usize> = (0..op.arity()).filter(|&at| self.activity.varies([a, b, c][at])).collect();
                let multiple = |at: usize| (partial(self.ir, op, [a, b, c], var, at), [a, b, c][at]);
                let multiples: Vec<_> = varying.into_iter().map(multiple).collect();
                self.combined(multiples.into_iter().map(|(factor, operand)| (factor, self.tangent(operand))).collect())
            }
        }
    }

    /// For an operation that is linear in the operands at these places: the same operation on their tangents.
    fn linear(&mut self, var: Var, op: Op, places: &[usize]) -> Tangent {
        let given = self.ir.vars.operands(var).to_vec();
        self.by_direction(var, &mut |this, direction| {
            let mut operands = given.clone();
            places.iter().for_each(|&at| operands[at] = this.part(given[at], direction));
            this.ir.op(op, std::array::from_fn(|at| *operands.get(at).unwrap_or(&operands[0])))
        })
    }

    /// Nothing of the side that is not taken gets through, even if that is NaN.
    pub(super) fn of_choice(&mut self, condition: Var, yes: Var, no: Var) -> Tangent {
        let sides = [yes, no].map(|side| self.tangent(side));
        if let Some(at) = [no, yes].iter().position(|&side| self.ir.vars.as_real(side).is_some_and(f64::is_nan)) {
            return sides[at].clone();
        }
        let rows = |tangent: &Tangent| tangent.0.iter().map(|term| term.row).collect::<Vec<_>>();
        if self.ir.vars.ty(yes) == Ty::Real && rows(&sides[0]) == rows(&sides[1]) {
            let one = self.ir.real(1.0);
            let chosen = |(yes, no): (&Term, &Term)| Term {
                factor: Some(self.ir.select(condition, yes.factor.unwrap_or(one), no.factor.unwrap_or(one))),
                row: yes.row,
            };
            return Tangent(sides[0].0.iter().zip(&sides[1].0).map(chosen).collect());
        }
        Tangent::of_row(std::array::from_fn(|direction| {
            sides.iter().any(|side| !side.products(direction).is_empty()).then(|| {
                let [yes, no] = [yes, no].map(|side| self.part(side, direction));
                self.ir.select(condition, yes, no)
            })
        }))
    }
}

/// The slope of `value` in the operand `at`; `None` for one.
fn partial(ir: &mut Builder, op: Op, [a, b, _]: [Var; 3], value: Var, at: usize) -> Option<Var> {
    Some(match (op, at) {
        (Op::Add, _) | (Op::Subtract, 0) | (Op::Fma, 2) => return None,
        (Op::Subtract | Op::Negate, _) => ir.real(-1.0),
        (Op::Multiply | Op::Fma, _) => [b, a][at],
        (Op::Divide, 0) => over(ir, 1.0, b),
        (Op::Divide, _) => {
            let inverse = over(ir, -1.0, b);
            ir.binary(Op::Multiply, value, inverse)
        }
        (Op::Power, _) => of_power(ir, a, b, value, at),
        (Op::Hypot, _) => ir.binary(Op::Divide, [a, b][at], value),
        (Op::Atan2, _) => {
            let (across, radius) = (if at == 0 { b } else { ir.unary(Op::Negate, a) }, ir.binary(Op::Hypot, a, b));
            let cosine = ir.binary(Op::Divide, across, radius);
            ir.binary(Op::Divide, cosine, radius)
        }
        (Op::Ldexp, _) => {
            let one = ir.real(1.0);
            ir.binary(Op::Ldexp, one, b)
        }
        (Op::Math(math), _) => of_function(ir, math, a, value),
        _ => unreachable!("{op:?} makes no real from a real"),
    })
}

/// `a^0` is flat even at zero, and so is `0^b` for a positive `b`.
fn of_power(ir: &mut Builder, a: Var, b: Var, value: Var, at: usize) -> Var {
    let (size, zero) = (ir.unary(Op::Math(Math::Abs), a), ir.real(0.0));
    let (is_flat, slope) = if at == 0 {
        let (lower, other) = (ir.with(Op::Subtract, b, 1.0), ir.unary(Op::Math(Math::Abs), b));
        let (power, both) = (ir.binary(Op::Power, a, lower), ir.binary(Op::Add, size, other));
        (ir.binary(Op::LessEqual, both, zero), ir.binary(Op::Multiply, b, power))
    } else {
        let (is_zero, is_positive) = (ir.binary(Op::LessEqual, size, zero), ir.exceeds(b, 0.0));
        let log = ir.unary(Op::Math(Math::Log), a);
        (ir.and(is_zero, is_positive), ir.binary(Op::Multiply, value, log))
    };
    ir.select(is_flat, zero, slope)
}

fn of_function(ir: &mut Builder, math: Math, x: Var, value: Var) -> Var {
    let apply = |ir: &mut Builder, math: Math, x: Var| ir.unary(Op::Math(math), x);
    let (one, square) = (ir.real(1.0), ir.binary(Op::Multiply, x, x));
    let (above, below) = (ir.binary(Op::Add, one, x), ir.binary(Op::Subtract, one, x));
    // 1 - x^2, without its cancellation.
    let gap = ir.binary(Op::Multiply, above, below);
    let (numerator, denominator) = match math {
        Math::Abs => {
            let (is_above, is_below) = (ir.exceeds(x, 0.0), ir.with(Op::Less, x, 0.0));
            let (zero, minus_one) = (ir.real(0.0), ir.real(-1.0));
            let otherwise = ir.select(is_below, minus_one, zero);
            return ir.select(is_above, one, otherwise);
        }
        Math::Exp => return value,
        Math::Expm1 => return apply(ir, Math::Exp, x),
        Math::Sin => return apply(ir, Math::Cos, x),
        Math::Sinh => return apply(ir, Math::Cosh, x),
        Math::Cosh => return apply(ir, Math::Sinh, x),
        Math::Cos => {
            let sine = apply(ir, Math::Sin, x);
            return ir.unary(Op::Negate, sine);
        }
        Math::Erfc => {
            let exponent = ir.unary(Op::Negate, square);
            let bell = apply(ir, Math::Exp, exponent);
            return ir.with(Op::Multiply, bell, -FRAC_2_SQRT_PI);
        }
        Math::Tan | Math::Tanh => {
            let cosine = apply(ir, if math == Math::Tan { Math::Cos } else { Math::Cosh }, x);
            let secant = over(ir, 1.0, cosine);
            return ir.binary(Op::Multiply, secant, secant);
        }
        Math::Sqrt => (0.5, value),
        Math::Log => (1.0, x),
        Math::Log1p => (1.0, above),
        Math::Log2 => (LOG2_E, x),
        Math::Log10 => (LOG10_E, x),
        Math::Asin => (1.0, apply(ir, Math::Sqrt, gap)),
        Math::Acos => (-1.0, apply(ir, Math::Sqrt, gap)),
        Math::Atan => (1.0, ir.binary(Op::Add, one, square)),
        Math::Asinh => (1.0, ir.binary(Op::Hypot, one, x)),
        Math::Acosh => (1.0, apply(ir, Math::Sinh, value)),
        Math::Atanh => (1.0, gap),
        Math::Floor | Math::Ceil | Math::Trunc | Math::Rint => return ir.real(0.0),
    };
    over(ir, numerator, denominator)
}

fn over(ir: &mut Builder, numerator: f64, denominator: Var) -> Var {
    let numerator = ir.real(numerator);
    ir.binary(Op::Divide, numerator, denominator)
}
