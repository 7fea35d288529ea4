//! Range analysis: what is known about a number before it is computed.

use super::{Math, Op, Ty, Var};
use crate::wording::LAST_NOTE;

/// The longest vector. It leaves room to add small offsets to a position without overflow.
pub const MAX_LENGTH: i32 = i32::MAX - (1 << 20);

/// Sizes up to this are compiled in, so that short vectors can live in registers.
pub const SHORT: usize = 16;

const INT_MAX: f64 = i32::MAX as f64;

/// The value is missing (`NA` or NaN), if that is allowed, or else lies from `low` to `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fact {
    pub low: f64,
    pub high: f64,
    pub missing: bool,
    /// It has no fractional part.
    pub whole: bool,
    /// It is at most this variable plus this offset.
    pub limit: Option<(Var, i32)>,
}

impl Fact {
    pub const NOTHING: Fact = Fact::between(f64::INFINITY, f64::NEG_INFINITY);
    pub const LENGTH: Fact = Fact::between(0.0, MAX_LENGTH as f64);
    pub const INTEGER: Fact = Fact::between(-INT_MAX, INT_MAX);
    /// Of a noted string, which is unknown if there were too many notes.
    pub const NOTE: Fact = Fact::between(LAST_NOTE as f64, -1.0);
    pub const REAL: Fact = Fact { missing: true, whole: false, ..Fact::between(f64::NEG_INFINITY, f64::INFINITY) };

    /// A whole number that is not missing.
    pub const fn between(low: f64, high: f64) -> Fact {
        Fact { low, high, missing: false, whole: true, limit: None }
    }

    pub fn exactly(value: f64) -> Fact {
        if value.is_nan() {
            Fact::NOTHING.or_missing()
        } else {
            Fact { whole: value == value.trunc(), ..Fact::between(value, value) }
        }
    }

    pub fn unknown(ty: Ty) -> Fact {
        match ty.cell() {
            Ty::Bool => Fact::between(0.0, 1.0),
            Ty::Int => Fact::INTEGER.or_missing(),
            _ => Fact::REAL,
        }
    }

    pub fn or_missing(self) -> Fact {
        Fact { missing: true, ..self }
    }

    pub fn without_limit(self) -> Fact {
        Fact { limit: None, ..self }
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn is_finite(self) -> bool {
        !self.missing && self.low > f64::NEG_INFINITY && self.high < f64::INFINITY
    }

    /// Whether it is surely a whole number that an integer can hold.
    pub fn fits_integer(self) -> bool {
        !self.missing && self.whole && self.low >= -INT_MAX && self.high <= INT_MAX
    }

    /// The least and greatest values as a machine compares integers, for which `NA` is the lowest.
    pub fn machine_range(self) -> (f64, f64) {
        let na = f64::from(i32::MIN);
        if self.missing { (na, self.high.max(na)) } else { (self.low, self.high) }
    }

    pub fn union(self, other: Fact) -> Fact {
        let limit = match (self.is_empty(), other.is_empty()) {
            (true, _) => other.limit,
            (_, true) => self.limit,
            _ => self.limit.filter(|_| self.limit == other.limit),
        };
        Fact {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            missing: self.missing || other.missing,
            whole: self.whole && other.whole,
            limit,
        }
    }

    pub fn intersect(self, other: Fact) -> Fact {
        Fact {
            low: self.low.max(other.low),
            high: self.high.min(other.high),
            missing: self.missing && other.missing,
            whole: self.whole || other.whole,
            limit: other.limit.or(self.limit),
        }
    }

    /// Allows for a value that is rounded to a float, or flushed to zero.
    pub fn in_single_precision(self) -> Fact {
        let below = |x: f64| match x as f32 {
            near if near.abs() < f32::MIN_POSITIVE => {
                if x < 0.0 {
                    -f32::MIN_POSITIVE
                } else {
                    0.0
                }
            }
            near if f64::from(near) > x => {
                f32::from_bits(if near > 0.0 { near.to_bits() - 1 } else { near.to_bits() + 1 })
            }
            near => near,
        };
        Fact { low: below(self.low).into(), high: (-below(-self.high)).into(), ..self }
    }

    /// A coarser fact from a short list, so that loops reach a fixed point in a pass or two.
    pub fn widen(self, ty: Ty) -> Fact {
        if ty.cell() != Ty::Int {
            return Fact::unknown(ty);
        }
        let low = [1.0, 0.0].into_iter().find(|&step| self.low >= step).unwrap_or(-INT_MAX);
        let high = [1.0, f64::from(MAX_LENGTH)].into_iter().find(|&step| self.high <= step).unwrap_or(INT_MAX);
        Fact { missing: self.missing, ..Fact::between(low, high) }
    }

    /// What follows for the result of `op`, of type `ty`, from the facts about its operands.
    pub fn of(op: Op, ty: Ty, operands: [Var; 3], [a, b, c]: [Fact; 3]) -> Fact {
        match (op, ty) {
            (Op::Select, _) => b.union(c),
            (Op::Load | Op::LoadIf | Op::Resize, _) => a,
            (Op::Store, _) => a.union(c),
            (Op::Length, _) => Fact::LENGTH,
            (_, Ty::Int) => {
                let fact = integer_fact(op, operands, [a, b, c]);
                Fact { low: fact.low.max(-INT_MAX), high: fact.high.min(INT_MAX), ..fact }
            }
            (_, Ty::Real) => real_fact(op, operands, a, b),
            _ => Fact::unknown(ty),
        }
    }
}

/// The range of a sum, difference or product of two ranges.
pub fn arithmetic_range(op: Op, a: Fact, b: Fact) -> Fact {
    if a.is_empty() || b.is_empty() {
        return Fact::NOTHING;
    }
    match op {
        Op::Add => Fact::between(a.low + b.low, a.high + b.high),
        Op::Subtract => Fact::between(a.low - b.high, a.high - b.low),
        _ => {
            let corners = [a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high];
            corners.into_iter().map(|corner| Fact::between(corner, corner)).fold(Fact::NOTHING, Fact::union)
        }
    }
}

fn integer_fact(op: Op, [x, y, _]: [Var; 3], [a, b, c]: [Fact; 3]) -> Fact {
    let shifted = |by: f64| {
        let (base, offset) = a.limit.unwrap_or((x, 0));
        let total = f64::from(offset) + by;
        (total.abs() < 1e6).then_some((base, total as i32))
    };
    match op {
        Op::Add => Fact { limit: shifted(b.high), ..arithmetic_range(op, a, b) },
        Op::Subtract => Fact { limit: shifted(-b.low), ..arithmetic_range(op, a, b) },
        Op::Multiply => arithmetic_range(op, a, b),
        Op::Offset => arithmetic_range(Op::Add, a, arithmetic_range(Op::Multiply, b, c)),
        Op::Negate => Fact::between(-a.high, -a.low),
        Op::Divide => {
            let high = (a.high.max(0.0) / b.low.max(1.0)).floor();
            Fact::between((a.low.max(0.0) / b.high.max(1.0)).floor(), high)
        }
        Op::Remainder => Fact { limit: Some((y, -1)), ..Fact::between(0.0, a.high.min(b.high - 1.0).max(0.0)) },
        Op::Min => Fact { limit: b.limit.or(Some((y, 0))), ..Fact::between(a.low.min(b.low), a.high.min(b.high)) },
        Op::Max => Fact::between(a.low.max(b.low), a.high.max(b.high)),
        Op::BitAnd if b.low >= 0.0 => Fact::between(0.0, b.high),
        Op::BitAnd if a.low >= 0.0 => Fact::between(0.0, a.high),
        Op::BitOr | Op::BitXor if a.machine_range().0 >= 0.0 && b.machine_range().0 >= 0.0 => {
            Fact::between(0.0, a.high + b.high)
        }
        Op::ShiftRight if !b.missing && b.low >= 1.0 && b.high <= 31.0 => {
            let most = if a.machine_range().0 >= 0.0 { a.high } else { f64::from(u32::MAX) };
            Fact::between(0.0, (most / b.low.exp2()).floor())
        }
        Op::Note => Fact::NOTE,
        Op::Hash => Fact::between(0.0, INT_MAX),
        Op::ToInt => Fact::between(a.low.trunc(), a.high.trunc()),
        _ => Fact::unknown(Ty::Int),
    }
}

fn real_fact(op: Op, [x, y, _]: [Var; 3], a: Fact, b: Fact) -> Fact {
    let within = |low: f64, high: f64| Fact { low, high, ..Fact::REAL };
    match op {
        Op::ToReal => Fact::between(a.low, a.high),
        Op::Negate => Fact { low: -a.high, high: -a.low, limit: None, ..a },
        Op::Add | Op::Subtract | Op::Multiply => {
            let whole = a.whole && b.whole;
            let bounded = |fact: Fact| fact.low.is_finite() && fact.high.is_finite();
            if bounded(a) && bounded(b) {
                Fact { whole, missing: a.missing || b.missing, ..arithmetic_range(op, a, b) }
            } else if (op == Op::Multiply && x == y) || (op != Op::Subtract && a.low >= 0.0 && b.low >= 0.0) {
                Fact { whole, ..within(0.0, f64::INFINITY) }
            } else {
                Fact { whole, ..Fact::REAL }
            }
        }
        Op::Divide if a.is_finite() && b.is_finite() && b.low > 0.0 && !a.is_empty() && !b.is_empty() => {
            let (low, high) = ((a.low / b.low).min(a.low / b.high), (a.high / b.low).max(a.high / b.high));
            Fact { missing: false, ..within(low, high) }
        }
        Op::Math(math) if math.rounds() => Fact { low: a.low.floor(), high: a.high.ceil(), whole: true, ..a },
        Op::Math(Math::Abs) => Fact { low: a.low.max(-a.high).max(0.0), high: a.high.max(-a.low), ..a },
        Op::Math(Math::Exp) => Fact { missing: a.missing, ..within(0.0, f64::INFINITY) },
        Op::Math(Math::Sqrt) => Fact { missing: a.missing || a.low < 0.0, ..within(0.0, a.high.max(1.0)) },
        _ => Fact::REAL,
    }
}
