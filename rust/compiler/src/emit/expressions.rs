//! Scalars as C expressions.

use super::{Emitter, Literal};
use crate::ir::{Def, Fact, Math, NA_INTEGER, NA_REAL_BITS, Op, Ty, Var};

pub fn c_type(ty: Ty) -> &'static str {
    match ty {
        Ty::Bool => "bool",
        Ty::Int | Ty::Ints => "int",
        Ty::Complex => "real2",
        _ => "real",
    }
}

impl Emitter<'_> {
    pub fn value(&mut self, var: Var) -> String {
        match *self.vars.def(var) {
            _ if self.varies(var) => self.lane_value(var),
            Def::Bool(truth) => truth.to_string(),
            Def::Int(value) if self.is_editable(var) => self.literal(Literal::Int(value)),
            Def::Real(bits) if self.is_editable(var) => self.literal(Literal::Real(f64::from_bits(bits))),
            Def::Int(NA_INTEGER) => "NA_INTEGER".into(),
            Def::Int(value) if value < 0 => format!("({value})"),
            Def::Int(value) => value.to_string(),
            Def::Real(bits) => self.real_literal(f64::from_bits(bits)),
            Def::Undefined => format!("({})0", c_type(self.vars.ty(var))),
            Def::Element => "element".into(),
            Def::LastElement => "last".into(),
            Def::Op(op, operands) if self.vars.is_global(var) => format!("({})", self.operation(op, operands)),
            _ => self.name(var),
        }
    }

    pub fn real_literal(&self, value: f64) -> String {
        let size = if self.target.single_precision { f64::from(value.abs() as f32) } else { value.abs() };
        let text = match size {
            _ if value.is_nan() => {
                return if value.to_bits() as u32 == NA_REAL_BITS as u32 { "NA_REAL" } else { "(real)NAN" }.into();
            }
            f64::INFINITY => "(real)INFINITY".into(),
            _ if self.target.single_precision => format!("{:?}f", size as f32),
            _ => format!("{size:?}"),
        };
        if value.is_sign_negative() { format!("(-{text})") } else { text }
    }

    /// Declares a scalar and gives it its first value.
    pub fn define(&mut self, var: Var, value: &str) {
        let name = self.name(var);
        self.declare(c_type(self.vars.ty(var)), &name, value);
    }

    pub fn declare(&mut self, ty: &str, name: &str, value: &str) {
        if self.plan.memory.recurses && !self.in_routine {
            self.declarations.push(format!("{ty} {name} = 0;"));
            self.line(format!("{name} = {value};"));
        } else {
            self.line(format!("{ty} {name} = {value};"));
        }
    }

    pub fn operation(&mut self, op: Op, operands: [Var; 3]) -> String {
        let ty = self.vars.ty(operands[0]);
        if ty.is_array() {
            return self.array_read(op, operands);
        }
        if let Some(special) = self.with_constant(op, operands).or_else(|| self.choice_of_constants(op, operands)) {
            return special;
        }
        let pays_to_fold = |at: usize| match op {
            Op::Divide | Op::Remainder => at == 1,
            _ => matches!(op, Op::BitAnd | Op::BitOr | Op::BitXor | Op::ShiftLeft | Op::ShiftRight),
        };
        let [a, b, c] = [0, 1, 2].map(|at| match at < op.arity() {
            true => self.folded_value(operands[at], if pays_to_fold(at) { i32::MAX as usize } else { 0 }),
            false => String::new(),
        });
        let infix = |symbol: &str| format!("{a} {symbol} {b}");
        let call = |function: &str| format!("{function}({a}, {b})");
        // An overflow gives a value that is not used, but a C compiler may assume that it cannot happen at all.
        let is_safe = |this: &Self| {
            operands[..op.arity()].iter().all(|&var| !this.vars.fact(var).missing) && this.stays_in_range(op, operands)
        };
        match (op, ty) {
            (Op::Add | Op::Subtract | Op::Multiply, _) => {
                let symbol = if op == Op::Add {
                    "+"
                } else if op == Op::Subtract {
                    "-"
                } else {
                    "*"
                };
                if ty == Ty::Real || is_safe(self) {
                    infix(symbol)
                } else {
                    format!("(int)((uint){a} {symbol} (uint){b})")
                }
            }
            (Op::Divide, Ty::Real) => infix("/"),
            (Op::Divide | Op::Remainder, _) => {
                let divisor = if self.vars.as_int(operands[1]).is_some_and(|divisor| divisor > 0) {
                    b
                } else {
                    format!("max({b}, 1)")
                };
                format!("(int)((uint){a} {} (uint){divisor})", if op == Op::Divide { "/" } else { "%" })
            }
            (Op::Negate, Ty::Real) => format!("-{a}"),
            (Op::Negate, _) => format!("(int)-(uint){a}"),
            (Op::Min, _) => call("min"),
            (Op::Max, _) => call("max"),
            (Op::Offset, _) => format!("{a} + {b} * {c}"),
            (Op::AddOverflows, _) => call("add_overflows"),
            (Op::MultiplyOverflows, _) => call("multiply_overflows"),
            // `&` and `|` widen a bool to an int. LLVM 15 miscompiles that for AVX-512 once it has packed several into
            // a vector, so a CPU gets the operators that stay one bit wide.
            (Op::And, _) if self.target.cpu => infix("&&"),
            (Op::Or, _) if self.target.cpu => infix("||"),
            (Op::BitAnd | Op::And, _) => infix("&"),
            (Op::BitOr | Op::Or, _) => infix("|"),
            (Op::BitXor, _) => infix("^"),
            (Op::ShiftLeft, _) => format!("(int)((uint){a} << ({b} & 31))"),
            (Op::ShiftRight, _) => format!("(int)((uint){a} >> ({b} & 31))"),
            (Op::Less, _) => infix("<"),
            (Op::LessEqual, _) => infix("<="),
            (Op::Equal, _) => infix("=="),
            (Op::IsNan, _) => format!("{a} != {a}"),
            (Op::IsNa, _) => format!("is_na({a})"),
            (Op::Not, _) => format!("!{a}"),
            (Op::Select, _) => format!("{a} ? {b} : {c}"),
            (Op::ToReal, _) => format!("(real){a}"),
            // A cast of a value that does not fit is undefined to an optimiser, whatever the hardware does.
            (Op::ToInt, _) if Fact { whole: true, ..self.vars.fact(operands[0]) }.fits_integer() => format!("(int){a}"),
            (Op::ToInt, _) => format!("convert_int_sat({a})"),
            (Op::Math(math), _) => self.math(math, operands[0], &a),
            (Op::Power, _) => call("r_power"),
            (Op::Atan2 | Op::Hypot, _) => format!(
                "isnan({a}) ? {a} : isnan({b}) && !isinf({a}) ? {b} : {}",
                call(if op == Op::Atan2 { "atan2" } else { "hypot" })
            ),
            (Op::Fma, _) => format!("fma({a}, {b}, {c})"),
            (Op::Ldexp, _) => call("ldexp"),
            (Op::Ilogb, _) => format!("ilogb({a})"),
            (Op::Note, _) if self.vars.ty(operands[1]) == Ty::Real => call("NOTE_REAL"),
            (Op::Note, _) => format!("NOTE({a}, {b}, 0)"),
            (Op::Hash, Ty::Real) => format!("hash_real({a})"),
            (Op::Hash, _) => format!("hash_bits({a})"),
            (Op::ExactAdd, _) if self.vars.ty(operands[1]) == Ty::Real => call("exact_add"),
            (Op::ExactAdd, _) => call("exact_add_parts"),
            (Op::ExactQuotient, _) => call("exact_quotient"),
            // Without the passes, everything is made.
            (Op::Demand, _) => "0".into(),
            (Op::Vary | Op::Slope, _) => unreachable!("derivatives have been taken"),
            (Op::MakeComplex, _) => format!("(real2)({a}, {b})"),
            (Op::RealPart, _) => format!("({a}).x"),
            (Op::ImaginaryPart, _) => format!("({a}).y"),
            (Op::Load | Op::LoadIf | Op::Length | Op::Resize | Op::Store, _) => unreachable!("{op:?} takes an array"),
        }
    }

    /// A cheaper form of an operation whose second operand is a constant.
    fn with_constant(&mut self, op: Op, [a, b, _]: [Var; 3]) -> Option<String> {
        match op {
            Op::AddOverflows => self.overflow_test(b).map(|beyond| format!("{} {beyond}", self.value(a))),
            Op::Divide => self.reciprocal(b).map(|factor| format!("{} * {factor}", self.value(a))),
            Op::ExactQuotient => self.exact_factor(b).map(|factor| format!("exact_times({}, {factor})", self.value(a))),
            _ => None,
        }
    }

    /// For a constant, the end of a comparison that holds of the integers to which it cannot be added.
    pub fn overflow_test(&mut self, constant: Var) -> Option<String> {
        let step = self.vars.as_int(constant)?;
        let (sign, limit) = if step >= 0 { (">", i32::MAX - step) } else { ("<", (-i32::MAX).saturating_sub(step)) };
        let limit = if self.is_editable(constant) { self.literal(Literal::Int(limit)) } else { limit.to_string() };
        Some(format!("{sign} {limit}"))
    }

    /// The factor that stands in for a divisor, if there is one.
    pub fn reciprocal(&mut self, divisor: Var) -> Option<String> {
        let factor = self.vars.exact_reciprocal(divisor).filter(|_| !self.target.draft)?;
        Some(if self.is_editable(divisor) { self.literal(Literal::Real(factor)) } else { self.real_literal(factor) })
    }

    /// Likewise for the divisor of an exact sum.
    pub fn exact_factor(&self, divisor: Var) -> Option<String> {
        let factor = self.vars.exact_reciprocal(divisor).filter(|factor| (1.0 / 16.0..=1.0).contains(factor))?;
        Some(self.real_literal(factor))
    }

    fn stays_in_range(&self, op: Op, [a, b, _]: [Var; 3]) -> bool {
        crate::ir::arithmetic_range(op, self.vars.fact(a), self.vars.fact(b)).fits_integer()
    }

    pub fn has_own_functions(&self) -> bool {
        self.target.cpu && !self.target.single_precision && !self.target.plain
    }

    pub fn has_own_exponential(&self) -> bool {
        !self.target.cpu && !self.target.single_precision && !self.target.plain
    }

    pub fn has_own_logarithm(&self) -> bool {
        self.has_own_exponential() && self.target.has_warps
    }

    fn math(&self, math: Math, operand: Var, x: &str) -> String {
        let function = match math {
            Math::Abs => "fabs".into(),
            _ if math.is_our_own() && self.has_own_functions() => {
                return format!("{}({x})", format!("own_{math:?}").to_lowercase());
            }
            Math::Exp if self.has_own_exponential() => return format!("any_exp({x})"),
            Math::Log if self.has_own_logarithm() => return format!("any_log({x})"),
            Math::Log1p if self.has_own_logarithm() => return format!("any_log1p({x})"),
            _ if math.rounds() && !self.target.rounds_anything => format!("safe_{math:?}").to_lowercase(),
            Math::Log2 | Math::Log10 => format!("r_{math:?}").to_lowercase(),
            _ => format!("{math:?}").to_lowercase(),
        };
        let keeps_nan = math.rounds()
            || (self.target.keeps_nan && matches!(math, Math::Exp | Math::Log | Math::Sin))
            || matches!(math, Math::Abs | Math::Sqrt)
            || !self.vars.fact(operand).missing;
        if keeps_nan { format!("{function}({x})") } else { format!("KEEP_NAN({function}, {x})") }
    }
}
