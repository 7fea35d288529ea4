//! Running totals and filters in a shared loop. Each member first totals its own run of passes, and learns from the
//! others where that run starts.

use super::Emitter;
use super::folds::neutral_value;
use crate::ir::{FoldOp, For, Stmt, Ty, walk};
use crate::sharing::Sharing;
use crate::site::SiteKind;

/// The team's operation, the fields of a `Partial` that holds `value`, and the value of a `Partial` called `partial`.
fn as_partial(op: FoldOp, ty: Ty, value: &str, partial: &str) -> (&'static str, String, String) {
    let name = match (op, ty) {
        (FoldOp::ExactSum, _) => {
            return ("EXACT_SUM", format!("{value}.x, {value}.y, 0"), format!("(real2)({partial}.a, {partial}.b)"));
        }
        (FoldOp::Least, Ty::Real) => "LEAST",
        (FoldOp::Greatest, Ty::Real) => "GREATEST",
        (FoldOp::Least, _) => "LEAST_INT",
        (FoldOp::Greatest, _) => "HIGHEST_INT",
        _ => "COUNT",
    };
    match ty {
        Ty::Real => (name, format!("{value}, 0, 0"), format!("{partial}.a")),
        _ => (name, format!("0, 0, {value}"), format!("(int){partial}.c")),
    }
}

impl Emitter<'_> {
    /// Sets the totals to what they are before the member's run. Returns the code that gives them their last values.
    pub fn start_scans(&mut self, each: &For, sharing: &Sharing) -> String {
        let Some(slice) = &sharing.counted else { return String::new() };
        let filters = || each.outputs.iter().filter_map(|output| output.filter);
        let carried = sharing.scans.iter().map(|&(at, op)| (each.carried[at].param, op));
        let totals: Vec<_> = carried.chain(filters().map(|filter| (filter.count, FoldOp::Sum))).collect();
        for (at, &(total, op)) in totals.iter().enumerate() {
            let (name, ty) = (self.name(total), self.vars.ty(total));
            let none = if (op, ty) == (FoldOp::Greatest, Ty::Int) { "INT_MIN" } else { neutral_value(op, ty) };
            self.line(format!("Partial total{at} = {{{}}};", as_partial(op, ty, &name, "").1));
            self.line(format!("{name} = {none};"));
        }
        let first_place = self.place;
        self.own_passes(each, sharing, true, |this| {
            this.line("{");
            for (stmt, &is_needed) in each.body.iter().zip(slice) {
                let warns =
                    matches!(stmt, Stmt::Check { site, .. } if this.plan.sites()[*site].kind == SiteKind::Warning);
                match is_needed && !warns {
                    true => this.block(std::slice::from_ref(stmt), None),
                    false => walk(std::slice::from_ref(stmt), &mut |_| this.place += 1),
                }
            }
            for &(at, _) in &sharing.scans {
                let (total, next) = (this.name(each.carried[at].param), this.name(each.carried[at].next));
                this.line(format!("{total} = {next};"));
            }
            for filter in filters() {
                let (keep, count) = (this.value(filter.keep), this.name(filter.count));
                this.line(format!("if ({keep}) {count}++;"));
            }
            this.line("}");
        });
        // The member fails again in the loop proper, unless something before that does.
        self.line("failed_at = INT_MAX; site = -1;");
        self.place = first_place;
        let mut endings = String::new();
        for (at, (total, op)) in totals.into_iter().enumerate() {
            let (name, ty) = (self.name(total), self.vars.ty(total));
            let (team_op, own, before) = as_partial(op, ty, &name, "before");
            self.line(format!("{{ const Partial before = team_scan({team_op}, (Partial){{{own}}}, &total{at}, cells); {name} = {before}; }}"));
            endings += &format!("{name} = {};\n", as_partial(op, ty, &name, &format!("total{at}")).2);
        }
        endings
    }
}
