//! The pure operations. They know nothing of `NA`: integer arithmetic on it, or past the range, gives a value
//! that must not be used.

use super::Ty;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Subtract,
    Multiply,
    /// On integers, only for a dividend of at least zero and a divisor of at least one.
    Divide,
    Remainder,
    Negate,
    Min,
    Max,
    /// `row + column * rows`, where the row is known to be below `rows`.
    Offset,
    AddOverflows,
    MultiplyOverflows,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    Less,
    /// For reals only; on integers it is the negation of `Less`.
    LessEqual,
    Equal,
    IsNan,
    /// Whether a real is `NA` rather than another NaN or a number.
    IsNa,
    And,
    Or,
    Not,
    Select,
    ToReal,
    ToInt,
    Math(Math),
    Power,
    Atan2,
    Hypot,
    Fma,
    Ldexp,
    Ilogb,
    /// An integer from zero up, the same for values that `match()` takes for equal.
    Hash,
    /// An exact sum and one more term, as [`FoldOp::ExactSum`](super::FoldOp::ExactSum) takes it.
    ExactAdd,
    /// An exact sum, divided by a real and rounded once.
    ExactQuotient,
    /// How many leading cells are read of the array that the next branch gives, which `passes/demand.rs` works out,
    /// or zero for all. Its operands are the array's length and that of the array that it is made from.
    Demand,
    /// Adds an integer or a real to a chain of [notes](crate::wording), and gives the longer chain's code.
    Note,
    /// A real that changes at the rate of the second operand, in the direction of a derivative that the third names.
    Vary,
    /// The rate at which a real changes in a direction. `passes/derive` replaces these two.
    Slope,
    MakeComplex,
    RealPart,
    ImaginaryPart,
    Load,
    /// A load that happens only if its third operand holds.
    LoadIf,
    Length,
    /// The array with another length; new cells hold anything.
    Resize,
    Store,
}

/// A function of one real. Each passes a NaN through unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Math {
    Abs,
    Floor,
    Ceil,
    Trunc,
    Rint,
    Sqrt,
    Exp,
    Expm1,
    Log,
    Log1p,
    Log2,
    Log10,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Erfc,
}

impl Math {
    pub fn rounds(self) -> bool {
        matches!(self, Math::Floor | Math::Ceil | Math::Trunc | Math::Rint)
    }

    /// Whether a CPU is given code of ours for it, which has a form for vectors.
    pub fn is_our_own(self) -> bool {
        use Math::*;
        matches!(self, Exp | Expm1 | Tanh | Log | Log1p | Sin | Cos | Erfc)
    }

    /// The value, where the standard library is as accurate as C's.
    pub fn apply(self, x: f64) -> Option<f64> {
        let function: fn(f64) -> f64 = match self {
            Math::Abs => f64::abs,
            Math::Floor => f64::floor,
            Math::Ceil => f64::ceil,
            Math::Trunc => f64::trunc,
            Math::Rint => f64::round_ties_even,
            Math::Sqrt => f64::sqrt,
            Math::Exp => f64::exp,
            Math::Expm1 => f64::exp_m1,
            Math::Log => f64::ln,
            Math::Log1p => f64::ln_1p,
            Math::Log2 => f64::log2,
            Math::Log10 => f64::log10,
            Math::Sin => f64::sin,
            Math::Cos => f64::cos,
            Math::Tan => f64::tan,
            Math::Asin => f64::asin,
            Math::Acos => f64::acos,
            Math::Atan => f64::atan,
            Math::Sinh => f64::sinh,
            Math::Cosh => f64::cosh,
            Math::Tanh => f64::tanh,
            Math::Asinh | Math::Acosh | Math::Atanh | Math::Erfc => return None,
        };
        Some(if x.is_nan() { x } else { function(x) })
    }
}

impl Op {
    pub fn arity(self) -> usize {
        use Op::*;
        match self {
            Negate | IsNan | IsNa | Not | ToReal | ToInt | Math(_) | Ilogb | Hash => 1,
            RealPart | ImaginaryPart | Length => 1,
            Offset | Select | Fma | Vary | LoadIf | Store => 3,
            _ => 2,
        }
    }

    pub fn result(self, operands: [Ty; 3]) -> Ty {
        use Op::*;
        match self {
            AddOverflows | MultiplyOverflows | Less | LessEqual | Equal | IsNan | IsNa => Ty::Bool,
            Select => operands[1],
            ToReal | ExactQuotient | RealPart | ImaginaryPart => Ty::Real,
            ToInt | Ilogb | Hash | Length => Ty::Int,
            MakeComplex => Ty::Complex,
            Load | LoadIf => operands[0].cell(),
            _ => operands[0],
        }
    }

    /// Roughly how many simple instructions it takes.
    pub fn cost(self) -> usize {
        match self {
            Op::Math(math) if math.rounds() || math == Math::Abs => 1,
            Op::Math(_) | Op::Power | Op::Atan2 | Op::Hypot | Op::ExactQuotient | Op::Resize | Op::Note => 30,
            Op::Divide | Op::Remainder | Op::Ldexp | Op::Ilogb | Op::Hash | Op::ExactAdd | Op::Store => 8,
            _ => 1,
        }
    }

    /// Whether it takes about as long as a logarithm.
    pub fn is_costly(self) -> bool {
        self.cost() >= Op::Math(Math::Log).cost()
    }

    /// Whether the lanes of a vector do it together.
    pub fn has_form_for_lanes(self) -> bool {
        match self {
            Op::Math(math) => math.is_our_own() || math.rounds() || matches!(math, Math::Abs | Math::Sqrt),
            _ => !matches!(self, Op::Atan2 | Op::Hypot | Op::Ldexp | Op::Ilogb | Op::Hash | Op::Note),
        }
    }

    /// Whether it is safe to compute for any operands, even where the program would not have.
    pub fn is_total(self) -> bool {
        !matches!(self, Op::Load | Op::LoadIf | Op::Length | Op::Resize | Op::Store | Op::Note)
    }
}
