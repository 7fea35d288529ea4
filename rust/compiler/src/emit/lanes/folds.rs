//! Folds of which each lane keeps its own, by the same steps as `emit/folds.rs`.

use super::values::{picked, wide_type};
use crate::emit::Emitter;
use crate::emit::folds::neutral_value;
use crate::ir::{Fold, FoldOp, For, Ty, Var};

impl Emitter<'_> {
    fn totals(&mut self, fold: &Fold) -> String {
        format!("{}_lanes", self.name(fold.result))
    }

    pub(super) fn start_fold_in_lanes(&mut self, fold: &Fold) {
        let totals = self.totals(fold);
        let neutral = neutral_value(fold.op, self.vars.ty(fold.value));
        self.line(match fold.op {
            FoldOp::WhichLeast | FoldOp::WhichGreatest => {
                format!("Ints {totals} = 0; Reals {totals}_best = (real)NAN;")
            }
            FoldOp::WholeSum => format!("Longs {totals} = 0;"),
            FoldOp::Product => format!("Product {totals}[WIDTH]; EVERY_LANE {totals}[lane] = (Product){{1, 0, 0}};"),
            FoldOp::ExactSum => format!("Pairs {totals} = {{0}};"),
            _ if self.vars.ty(fold.result) == Ty::Real => format!("Reals {totals} = (real){neutral};"),
            _ => format!("{} {totals} = {neutral};", wide_type(self.vars.ty(fold.result))),
        });
    }

    pub(super) fn show_best_in_lanes(&mut self, fold: &Fold) {
        let is_position = matches!(fold.op, FoldOp::WhichLeast | FoldOp::WhichGreatest);
        let best = self.totals(fold) + if is_position { "_best" } else { "" };
        fold.so_far.inspect(|&so_far| self.define_in_lanes(so_far, Some(&best)));
    }

    pub(super) fn step_fold_in_lanes(&mut self, fold: &Fold, index: Var, is_masked: bool) {
        let (totals, x, when) = (self.totals(fold), self.wide_number(fold.value), self.wide(fold.when));
        let (ty, is_always) = (self.vars.ty(fold.result), self.vars.as_bool(fold.when) == Some(true));
        let mask = if is_masked { format!("(on & {when})") } else { when };
        let update = |next: String| match is_always && !is_masked {
            true => format!("{totals} = {next};"),
            false => format!("{totals} = {};", picked(ty, &mask, &next, &totals)),
        };
        let take_if = |wins: String| format!("{totals} = {};", picked(ty, &format!("{mask} & ({wins})"), &x, &totals));
        let (beats, loses) =
            if matches!(fold.op, FoldOp::Least | FoldOp::WhichLeast) { ("<", ">=") } else { (">", "<=") };
        let step = match (fold.op, self.vars.ty(fold.value)) {
            (FoldOp::Sum, _) => update(format!("{totals} + {x}")),
            (FoldOp::Dot, _) => update(format!("fma({x}.x, {x}.y, {totals})")),
            (FoldOp::WholeSum, _) => format!("{totals} += TO(Longs, {x} & {mask});"),
            (FoldOp::Product, _) => {
                format!(
                    "EACH_LANE(on & {mask}) {totals}[lane] = product_join({totals}[lane], (Product){{({x})[lane], 0, 0}});"
                )
            }
            (FoldOp::ExactSum, Ty::Real) => update(format!("lanes_exact_add({totals}, {x})")),
            (FoldOp::ExactSum, _) => update(format!("lanes_exact_add_parts({totals}, {x})")),
            (FoldOp::WhichLeast | FoldOp::WhichGreatest, _) => format!(
                "{{ const Reals x = TO(Reals, {x}); const Mask wins = {mask} & TO(Mask, ~(x {loses} {totals}_best) & (x == x)); \
                 {totals}_best = pick_reals(wins, x, {totals}_best); {totals} = pick_ints(wins, {} + 1, {totals}); }}",
                self.wide(index)
            ),
            _ if !self.vars.fact(fold.value).missing => take_if(format!("TO(Mask, {x} {beats} {totals})")),
            (_, Ty::Real) => {
                take_if(format!("TO(Mask, {x} {beats} {totals}) | (TO(Mask, {x} != {x}) & ~lanes_are_na({totals}))"))
            }
            _ => take_if(format!("({x} == NA_INTEGER) | (({x} {beats} {totals}) & ({totals} != NA_INTEGER))")),
        };
        self.line(step);
    }

    pub(super) fn end_fold_in_lanes(&mut self, fold: &Fold) {
        let (totals, result) = (self.totals(fold), self.name(fold.result));
        let finish = match fold.op {
            FoldOp::WholeSum => "whole_total",
            FoldOp::Product => "product_total",
            _ => return self.define_in_lanes(fold.result, Some(&totals)),
        };
        self.define_in_lanes(fold.result, None);
        self.line(format!("EACH_LANE(on) {result}[lane] = {finish}({totals}[lane]);"));
    }

    /// Adds what the lanes have to the scalar fold, as the members of a team would.
    pub(super) fn join_lanes(&mut self, fold: &Fold, each: &For) {
        let (totals, share) = (self.totals(fold), self.share_fold(fold, each));
        let own = match fold.op {
            FoldOp::ExactSum => format!("{totals}.x[lane], {totals}.y[lane], 0"),
            FoldOp::WhichLeast | FoldOp::WhichGreatest => format!("{totals}_best[lane], 0, {totals}[lane]"),
            FoldOp::Product => format!("{totals}[lane].high, {totals}[lane].low, {totals}[lane].exponent"),
            _ if self.vars.ty(fold.result) == Ty::Int => format!("0, 0, {totals}[lane]"),
            _ => format!("{totals}[lane], 0, 0"),
        };
        let (fields, op, mut take) = (share.fields, share.op, share.take);
        // Groups go on to compare their positions by the values there.
        if matches!(fold.op, FoldOp::WhichLeast | FoldOp::WhichGreatest) {
            take += &format!(" {}_best = all.a;", self.name(fold.result));
        }
        self.line(format!(
            "{{ Partial all = {{{fields}}}; EVERY_LANE all = combine({op}, all, (Partial){{{own}}}); {take} }}"
        ));
    }
}
