//! Holds the range analysis to what the operations really give, on seeded random operands.

use super::{Fact, Math, Op, Ty, Var};

const TRIALS: usize = 20_000;
const REALS: [f64; 14] =
    [0.0, 0.1, 0.5, 1.0, 1.5, 3.0, 1e-320, 1e-40, 16_777_217.0, 2_147_483_647.5, 1e17, 3e38, 1e308, f64::INFINITY];
const INTEGERS: [f64; 8] = [0.0, 1.0, 2.0, 7.0, 46_341.0, 65_536.0, 16_777_217.0, 2_147_483_647.0];

struct Random(u64);

impl Random {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }

    /// A value, which is NaN if it is missing, and a fact that holds of it.
    fn operand(&mut self, pool: &[f64]) -> (f64, Fact) {
        let mut three = [0; 3].map(|_| pool[self.below(pool.len())] * [1.0, -1.0][self.below(2)]);
        three.sort_by(f64::total_cmp);
        let value = three[self.below(3)];
        let whole = value == value.trunc() && (pool == INTEGERS || self.below(2) == 0);
        let fact = Fact { whole, missing: self.below(4) == 0, ..Fact::between(three[0], three[2]) };
        (if fact.missing && pool == REALS && self.below(2) == 0 { f64::NAN } else { value }, fact)
    }
}

fn holds(fact: Fact, value: f64) -> bool {
    if value.is_nan() {
        fact.missing
    } else {
        fact.low <= value && value <= fact.high && (!fact.whole || value == value.trunc())
    }
}

fn on_reals(op: Op, x: f64, y: f64) -> f64 {
    match op {
        Op::Add => x + y,
        Op::Subtract => x - y,
        Op::Multiply => x * y,
        Op::Divide => x / y,
        Op::Negate => -x,
        Op::Math(math) => math.apply(x).unwrap(),
        _ => x,
    }
}

/// `None` where the result is one that must not be used.
fn on_integers(op: Op, [x, y, z]: [i64; 3]) -> Option<i64> {
    let result = match op {
        Op::Add => x + y,
        Op::Subtract => x - y,
        Op::Multiply => x * y,
        Op::Offset if 0 <= x && x < z && y >= 0 => x + y * z,
        Op::Negate => -x,
        Op::Divide if x >= 0 && y >= 1 => x / y,
        Op::Remainder if x >= 0 && y >= 1 => x % y,
        Op::Min => x.min(y),
        Op::Max => x.max(y),
        Op::BitAnd => x & y,
        _ => return None,
    };
    Some(result).filter(|result| result.abs() <= i64::from(i32::MAX))
}

#[test]
fn a_real_result_lies_within_its_fact_in_both_precisions() {
    let maths = [Math::Abs, Math::Floor, Math::Ceil, Math::Trunc, Math::Rint, Math::Sqrt, Math::Exp, Math::Log];
    let ops = [Op::Add, Op::Subtract, Op::Multiply, Op::Divide, Op::Negate].into_iter().chain(maths.map(Op::Math));
    let mut random = Random(1);
    for op in ops {
        for trial in 0..TRIALS {
            let (is_single, is_repeated) = (trial % 2 == 0, trial % 7 == 0);
            let round = |(value, fact): (f64, Fact)| match is_single {
                true => (f64::from(value as f32), fact.in_single_precision()),
                false => (value, fact),
            };
            let (x, a) = round(random.operand(&REALS));
            let (y, b) = if is_repeated { (x, a) } else { round(random.operand(&REALS)) };
            let operands = [Var(0), Var(u32::from(!is_repeated)), Var(0)];
            let (value, fact) = round((on_reals(op, x, y), Fact::of(op, Ty::Real, operands, [a, b, a])));
            assert!(holds(fact, value), "{op:?} of {x} in {a:?} and {y} in {b:?} is {value}, not in {fact:?}");
        }
    }
}

#[test]
fn an_integer_result_lies_within_its_fact_and_below_its_limit() {
    use Op::*;
    let mut random = Random(2);
    for op in [Add, Subtract, Multiply, Offset, Negate, Divide, Remainder, Min, Max, BitAnd] {
        for _ in 0..TRIALS {
            let operands = [0; 3].map(|_| random.operand(&INTEGERS));
            let Some(value) = on_integers(op, operands.map(|(value, _)| value as i64)) else { continue };
            let fact = Fact::of(op, Ty::Int, [0, 1, 2].map(Var), operands.map(|(_, fact)| fact));
            let limit = fact.limit.map_or(f64::INFINITY, |(var, by)| operands[var.0 as usize].0 + f64::from(by));
            assert!(holds(fact, value as f64) && value as f64 <= limit, "{op:?} of {operands:?} is not in {fact:?}");
        }
    }
}

#[test]
fn conversions_unions_and_widening_keep_a_value_within_its_fact() {
    let mut random = Random(3);
    for _ in 0..TRIALS {
        let ((x, real), (n, integer), (_, other)) =
            (random.operand(&REALS), random.operand(&INTEGERS), random.operand(&REALS));
        let of = |op: Op, ty: Ty, fact: Fact| Fact::of(op, ty, [Var(0); 3], [fact; 3]);
        assert!(
            x.is_nan() || x.abs() > f64::from(i32::MAX) || holds(of(Op::ToInt, Ty::Int, real), x.trunc()),
            "{real:?}"
        );
        assert!(holds(of(Op::ToReal, Ty::Real, integer).in_single_precision(), f64::from(n as f32)), "{integer:?}");
        assert!(holds(real.union(other), x) && holds(integer.widen(Ty::Int), n), "{real:?} {other:?} {integer:?}");
        assert!(!holds(other, x) || holds(real.intersect(other), x), "{real:?} {other:?}");
    }
}
