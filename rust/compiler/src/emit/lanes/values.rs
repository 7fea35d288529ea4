//! Scalars that vary, as vectors.

use crate::emit::Emitter;
use crate::ir::{Def, Fact, Math, Op, Ty, Var};

pub fn wide_type(ty: Ty) -> &'static str {
    match ty {
        Ty::Bool => "Mask",
        Ty::Int | Ty::Ints => "Ints",
        Ty::Complex => "Pairs",
        _ => "Reals",
    }
}

/// `yes` in the lanes of `mask`, and `no` in the others.
pub fn picked(ty: Ty, mask: &str, yes: &str, no: &str) -> String {
    format!("pick_{}({mask}, {yes}, {no})", wide_type(if ty == Ty::Bool { Ty::Int } else { ty }).to_lowercase())
}

impl Emitter<'_> {
    /// The value of a varying scalar in the lane `lane`.
    pub fn lane_value(&mut self, var: Var) -> String {
        let name = self.wide(var);
        match self.vars.ty(var) {
            Ty::Bool => format!("({name}[lane] != 0)"),
            Ty::Complex => format!("(real2)({name}.x[lane], {name}.y[lane])"),
            _ => format!("{name}[lane]"),
        }
    }

    /// The value in every lane.
    pub(super) fn wide(&mut self, var: Var) -> String {
        if self.varies(var) {
            return if *self.vars.def(var) == Def::Element { "lane_elements".into() } else { self.name(var) };
        }
        let value = self.value(var);
        match self.vars.ty(var) {
            Ty::Bool => format!("(Mask)(-(int)({value}))"),
            Ty::Complex => format!("pairs_of({value})"),
            ty => format!("({})({value})", wide_type(ty)),
        }
    }

    /// As `wide`, with one for true.
    pub(super) fn wide_number(&mut self, var: Var) -> String {
        let value = self.wide(var);
        if self.vars.ty(var) == Ty::Bool { format!("(-{value})") } else { value }
    }

    /// The value of `source`, as the variable `target` holds it.
    pub(super) fn value_for(&mut self, target: Var, source: Var) -> String {
        if self.varies(target) { self.wide(source) } else { self.value(source) }
    }

    /// Declares a vector or a scalar, as the variable needs, and gives it its first value or else zero.
    pub(super) fn define_in_lanes(&mut self, var: Var, value: Option<&str>) {
        if !self.varies(var) {
            return self.define(var, value.unwrap_or("0"));
        }
        let (ty, name) = (self.vars.ty(var), self.name(var));
        let zero = if ty == Ty::Complex { "{0}" } else { "0" };
        self.line(format!("{} {name} = {};", wide_type(ty), value.unwrap_or(zero)));
    }

    /// The statement that gives a varying scalar a value in the lane `lane`.
    pub(super) fn set_lane(&mut self, var: Var, value: &str) -> String {
        let name = self.name(var);
        match self.vars.ty(var) {
            Ty::Bool => format!("{name}[lane] = -(int)({value});"),
            Ty::Complex => format!("{{ const real2 own = {value}; {name}.x[lane] = own.x; {name}.y[lane] = own.y; }}"),
            _ => format!("{name}[lane] = {value};"),
        }
    }

    pub(super) fn define_lane_by_lane(&mut self, var: Var, op: Op, operands: [Var; 3]) {
        self.define_in_lanes(var, None);
        let value = self.operation(op, operands);
        let statement = self.set_lane(var, &value);
        self.line(format!("EACH_LANE(on) {statement}"));
    }

    /// For a varying result of scalars.
    pub(super) fn operate_in_lanes(&mut self, var: Var, op: Op, operands: [Var; 3]) {
        let Some(value) = self.wide_operation(op, operands) else { return self.define_lane_by_lane(var, op, operands) };
        self.define_in_lanes(var, Some(&value));
        if self.is_consecutive(var) {
            let [a, b, c] = operands.map(|operand| self.first_lane_value(operand));
            let first = match op {
                Op::Add => format!("(uint){a} + {b}"),
                Op::Subtract => format!("(uint){a} - {b}"),
                _ => format!("{a} + (uint){b} * {c}"),
            };
            let name = self.first_lane_value(var);
            self.line(format!("const int {name} = {first};"));
        }
    }

    pub(super) fn is_consecutive(&self, var: Var) -> bool {
        self.holds(|variation| variation.is_consecutive(self.vars, var))
    }

    /// Of a uniform or consecutive integer.
    pub(super) fn first_lane_value(&mut self, var: Var) -> String {
        match *self.vars.def(var) {
            Def::Element => "element".into(),
            _ if self.is_consecutive(var) => format!("{}_first", self.name(var)),
            _ => self.value(var),
        }
    }

    /// The same bits as `operation` gives in each lane, if there is a vector form.
    fn wide_operation(&mut self, op: Op, operands: [Var; 3]) -> Option<String> {
        let (ty, second) = (self.vars.ty(operands[0]), operands[1]);
        let is_whole_division = matches!(op, Op::Divide | Op::Remainder) && ty == Ty::Int;
        if let Some(divisor) = self.vars.as_int(second).filter(|&it| it > 0 && is_whole_division && !self.target.draft)
        {
            let symbol = if op == Op::Divide { "/" } else { "%" };
            return Some(format!("AS(Ints, AS(Uints, {}) {symbol} {divisor}u)", self.wide(operands[0])));
        }
        if let Some(factor) = self.reciprocal(second).filter(|_| op == Op::Divide) {
            return Some(format!("{} * {factor}", self.wide(operands[0])));
        }
        let [a, b, c] = [0, 1, 2].map(|at| if at < op.arity() { self.wide(operands[at]) } else { String::new() });
        let infix = |symbol: &str| format!("{a} {symbol} {b}");
        let test = |symbol: &str| format!("TO(Mask, {a} {symbol} {b})");
        let overflows = |symbol: &str| format!("passes_integers(TO(Reals, {a}) {symbol} TO(Reals, {b}))");
        let call = |function: &str| format!("lanes_{function}({a}, {b})");
        Some(match op {
            Op::Add => infix("+"),
            Op::Subtract => infix("-"),
            Op::Multiply => infix("*"),
            Op::Divide if ty == Ty::Real => infix("/"),
            Op::Divide => call("quotient"),
            Op::Remainder => format!("{a} - {b} * {}", call("quotient")),
            Op::Negate => format!("-{a}"),
            Op::Min => format!("{b} < {a} ? {b} : {a}"),
            Op::Max => format!("{a} < {b} ? {b} : {a}"),
            Op::Offset => format!("{a} + {b} * {c}"),
            Op::AddOverflows => match self.overflow_test(second) {
                Some(beyond) => format!("{a} {beyond}"),
                None => overflows("+"),
            },
            Op::MultiplyOverflows => overflows("*"),
            Op::BitAnd | Op::And => infix("&"),
            Op::BitOr | Op::Or => infix("|"),
            Op::BitXor => infix("^"),
            Op::ShiftLeft => format!("{a} << ({b} & 31)"),
            Op::ShiftRight => format!("AS(Ints, AS(Uints, {a}) >> AS(Uints, {b} & 31))"),
            Op::Less => test("<"),
            Op::LessEqual => test("<="),
            Op::Equal => test("=="),
            Op::IsNan => format!("TO(Mask, {a} != {a})"),
            Op::IsNa => format!("lanes_are_na({a})"),
            Op::Not => format!("~{a}"),
            Op::Select if self.varies(operands[0]) => picked(self.vars.ty(second), &a, &b, &c),
            Op::Select => format!("{} ? {b} : {c}", self.value(operands[0])),
            Op::ToReal => format!("TO(Reals, {})", self.wide_number(operands[0])),
            // A lane that is off may hold a number that does not fit, and then its cast is undefined.
            Op::ToInt if Fact { whole: true, ..self.vars.fact(operands[0]) }.fits_integer() => {
                format!("TO(Ints, pick_reals(on, {a}, 0))")
            }
            Op::ToInt => format!("lanes_saturated({a})"),
            Op::Math(math) => format!("{}({a})", wide_function(math)?),
            Op::Power => format!("lanes_power({a}, {b}, on)"),
            Op::Fma => format!("fma({a}, {b}, {c})"),
            Op::ExactAdd if self.vars.ty(second) == Ty::Real => call("exact_add"),
            Op::ExactAdd => call("exact_add_parts"),
            Op::ExactQuotient => match self.exact_factor(second) {
                Some(factor) => format!("lanes_exact_times({a}, {factor})"),
                None => call("exact_quotient"),
            },
            Op::MakeComplex => format!("(Pairs){{{a}, {b}}}"),
            Op::RealPart => format!("{a}.x"),
            Op::ImaginaryPart => format!("{a}.y"),
            _ => return None,
        })
    }
}

fn wide_function(math: Math) -> Option<String> {
    match math {
        Math::Abs => Some("ABSOLUTE".into()),
        Math::Sqrt => Some("sqrt".into()),
        _ if math.rounds() => Some(format!("{math:?}").to_uppercase()),
        _ => math.is_our_own().then(|| format!("lanes_{math:?}").to_lowercase()),
    }
}
