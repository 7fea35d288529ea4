//! How each kind of fold starts, takes a value, is shared with a team and ends.

use super::Emitter;
use super::expressions::c_type;
use crate::ir::{Fold, FoldOp, For, Ty};

/// Floats that are added plainly lose about a third of their digits over this many terms.
const MOST_PLAIN_FLOATS: f64 = 1024.0;

/// One value for a team to combine: its operation, its fields as a `Partial`, and the code that takes it from one.
pub struct Share {
    pub op: &'static str,
    pub fields: String,
    pub take: String,
}

pub fn neutral_value(op: FoldOp, ty: Ty) -> &'static str {
    match (op, ty) {
        (FoldOp::Least, Ty::Real) => "INFINITY",
        (FoldOp::Greatest, Ty::Real) => "-INFINITY",
        (FoldOp::Least, _) => "INT_MAX",
        (FoldOp::Greatest, _) => "-INT_MAX",
        _ => "0",
    }
}

impl Emitter<'_> {
    /// Whether it is a plain sum that would stall in single precision.
    fn is_steadied(&self, fold: &Fold, each: &For) -> bool {
        let is_plain = matches!(fold.op, FoldOp::Sum | FoldOp::Dot) && self.vars.ty(fold.result) == Ty::Real;
        is_plain && self.vars.are_single() && self.vars.fact(each.length).high > MOST_PLAIN_FLOATS
    }

    pub fn start_fold(&mut self, fold: &Fold, each: &For) {
        self.define(fold.result, neutral_value(fold.op, self.vars.ty(fold.value)));
        // A loop with a fold never holds a recursive call, so this need not be saved.
        self.companion(fold, each).inspect(|(ty, name, first)| self.line(format!("{ty} {name} = {first};")));
    }

    /// The type, name and first value of what a fold keeps beside its result.
    fn companion(&mut self, fold: &Fold, each: &For) -> Option<(&'static str, String, &'static str)> {
        let (ty, suffix, first) = match fold.op {
            FoldOp::WhichLeast | FoldOp::WhichGreatest => ("real", "_best", "NAN"),
            FoldOp::WholeSum => ("long", "_wide", "0"),
            FoldOp::Product => ("Product", "_wide", "{1, 0, 0}"),
            _ if self.is_steadied(fold, each) => ("real2", "_wide", "0"),
            _ => return None,
        };
        Some((ty, self.name(fold.result) + suffix, first))
    }

    /// The types and names of the variables that its steps change.
    pub fn state_of_fold(&mut self, fold: &Fold, each: &For) -> Vec<(&'static str, String)> {
        let total = (c_type(self.vars.ty(fold.result)), self.name(fold.result));
        self.companion(fold, each).map(|(ty, name, _)| (ty, name)).into_iter().chain([total]).collect()
    }

    pub fn show_best(&mut self, fold: &Fold) {
        if let Some(so_far) = fold.so_far {
            let is_position = matches!(fold.op, FoldOp::WhichLeast | FoldOp::WhichGreatest);
            let best = self.name(fold.result) + if is_position { "_best" } else { "" };
            self.define(so_far, &best);
        }
    }

    pub fn step_fold(&mut self, fold: &Fold, each: &For) {
        let (total, x, index) = (self.name(fold.result), self.value(fold.value), self.name(each.index));
        let (beats, loses) =
            if matches!(fold.op, FoldOp::Least | FoldOp::WhichLeast) { ("<", ">=") } else { (">", "<=") };
        let is_steadied = self.is_steadied(fold, each);
        let step = match (fold.op, self.vars.ty(fold.value)) {
            (FoldOp::Sum, _) if is_steadied => format!("{total}_wide = steady_add({total}_wide, {x}, 1);"),
            (FoldOp::Dot, _) if is_steadied => format!("{total}_wide = steady_add({total}_wide, ({x}).x, ({x}).y);"),
            (FoldOp::Sum, _) => format!("{total} += {x};"),
            (FoldOp::Dot, _) => format!("{total} = fma(({x}).x, ({x}).y, {total});"),
            (FoldOp::WholeSum, _) => format!("{total}_wide += {x};"),
            (FoldOp::Product, _) => format!("{total}_wide = product_join({total}_wide, (Product){{{x}, 0, 0}});"),
            _ if self.hope.is_some() && self.adds_by_batch(fold) => format!("terms_{total}[lag] = {x};"),
            (FoldOp::ExactSum, Ty::Real) => format!("{total} = exact_add({total}, {x});"),
            (FoldOp::ExactSum, _) => format!("{total} = exact_add_parts({total}, {x});"),
            // The best so far starts as NaN, against which any number wins.
            (FoldOp::WhichLeast | FoldOp::WhichGreatest, _) => {
                format!(
                    "if (!({x} {loses} {total}_best) && {x} == {x}) {{ {total}_best = {x}; {total} = {index} + 1; }}"
                )
            }
            _ if !self.vars.fact(fold.value).missing => format!("if ({x} {beats} {total}) {total} = {x};"),
            (_, Ty::Real) => format!("if ({x} {beats} {total} || ({x} != {x} && !is_na({total}))) {total} = {x};"),
            _ => format!("if ({x} == NA_INTEGER || ({x} {beats} {total} && {total} != NA_INTEGER)) {total} = {x};"),
        };
        let when = self.value(fold.when);
        self.line(if when == "true" { step } else { format!("if ({when}) {{ {step} }}") });
    }

    pub fn share_fold(&mut self, fold: &Fold, each: &For) -> Share {
        let (total, is_int) = (self.name(fold.result), self.vars.ty(fold.result) == Ty::Int);
        let is_steadied = self.is_steadied(fold, each);
        let op = match (fold.op, is_int) {
            (FoldOp::Sum | FoldOp::Dot | FoldOp::WholeSum, false) => "SUM",
            (FoldOp::Sum | FoldOp::Dot | FoldOp::WholeSum, true) => "COUNT",
            (FoldOp::ExactSum, _) => "EXACT_SUM",
            (FoldOp::Product, _) => "PRODUCT",
            (FoldOp::Least, true) => "LEAST_INT",
            (FoldOp::Least, false) => "LEAST",
            (FoldOp::Greatest, true) => "GREATEST_INT",
            (FoldOp::Greatest, false) => "GREATEST",
            (FoldOp::WhichLeast, _) => "WHICH_LEAST",
            (FoldOp::WhichGreatest, _) => "WHICH_GREATEST",
        };
        let wide = format!("{total}_wide");
        let (fields, take) = match fold.op {
            FoldOp::ExactSum => (format!("{total}.x, {total}.y, 0"), format!("{total} = (real2)(all.a, all.b);")),
            FoldOp::WhichLeast | FoldOp::WhichGreatest => {
                (format!("{total}_best, 0, {total}"), format!("{total} = all.c;"))
            }
            FoldOp::WholeSum => (format!("0, 0, {wide}"), format!("{wide} = all.c;")),
            FoldOp::Product => (
                format!("{wide}.high, {wide}.low, {wide}.exponent"),
                format!("{wide} = (Product){{all.a, all.b, all.c}};"),
            ),
            _ if is_steadied => (format!("{wide}.x, 0, 0"), format!("{wide}.x = all.a;")),
            _ if is_int => (format!("0, 0, {total}"), format!("{total} = all.c;")),
            _ => (format!("{total}, 0, 0"), format!("{total} = all.a;")),
        };
        Share { op, fields, take }
    }

    pub fn end_fold(&mut self, fold: &Fold, each: &For) {
        let total = self.name(fold.result);
        self.lines(&match fold.op {
            FoldOp::WholeSum => format!("{total} = whole_total({total}_wide);"),
            FoldOp::Product => format!("{total} = product_total({total}_wide);"),
            _ if self.is_steadied(fold, each) => format!("{total} = {total}_wide.x;"),
            _ => String::new(),
        });
    }
}
