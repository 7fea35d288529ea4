//! Counted loops, with their folds and outputs.

use super::Emitter;
use crate::ir::{Carried, Fold, FoldOp, For, Stmt, Ty, Var, walk};
use crate::memory::Point;

impl Emitter<'_> {
    pub fn each(&mut self, each: &For, place: usize) {
        let column = |pick: fn(&Carried) -> Var| each.carried.iter().map(pick).collect::<Vec<_>>();
        let (params, results) = (column(|carried| carried.param), column(|carried| carried.result));
        self.start(&params, &column(|carried| carried.init), Point::Statement(place));
        let (length, index) = (self.value(each.length), self.name(each.index));
        each.folds.iter().for_each(|fold| self.start_fold(fold));
        for output in &each.outputs {
            self.reserve(output.array, &length);
            output.filter.inspect(|filter| self.define(filter.count, "0"));
        }
        self.define(each.index, "0");
        let in_strips = self.open_counted_loop(each, &index, &length);
        self.pass(each, place);
        self.lines(if in_strips { "}\n}" } else { "}" });
        for (array, filter) in each.outputs.iter().filter_map(|output| Some((output.array, output.filter?))) {
            let (count, cells) = (self.name(filter.count), self.cell_count(array));
            self.line(format!("{cells} = {};", self.cells_for(array, &count)));
        }
        for (&result, &param) in results.iter().zip(&params).filter(|(result, _)| !self.vars.ty(**result).is_array()) {
            let last = self.name(param);
            self.define(result, &last);
        }
        self.assign_arrays(&results, &params, None);
    }

    /// One pass of the body, and what it adds to the folds, outputs and state.
    pub fn pass(&mut self, each: &For, place: usize) {
        let index = self.name(each.index);
        self.c_loops.push((None, None));
        self.block(&each.body, None);
        self.c_loops.pop();
        each.folds.iter().for_each(|fold| self.step_fold(fold, &index));
        for output in &each.outputs {
            let Some(filter) = output.filter else {
                self.store(output.array, &index, output.value);
                continue;
            };
            let (keep, count) = (self.value(filter.keep), self.name(filter.count));
            self.line(format!("if ({keep}) {{"));
            self.store(output.array, &count, output.value);
            self.line(format!("{count}++;"));
            self.line("}");
        }
        let (params, nexts): (Vec<Var>, Vec<Var>) =
            each.carried.iter().map(|carried| (carried.param, carried.next)).unzip();
        self.assign(&params, &nexts, Point::EndOfPass(place));
    }

    pub fn start_fold(&mut self, fold: &Fold) {
        let start = match (fold.op, self.vars.ty(fold.value)) {
            (FoldOp::Product, _) => "1",
            (FoldOp::Least, Ty::Real) => "INFINITY",
            (FoldOp::Greatest, Ty::Real) => "-INFINITY",
            (FoldOp::Least, _) => "INT_MAX",
            (FoldOp::Greatest, _) => "-INT_MAX",
            _ => "0",
        };
        self.define(fold.result, start);
        if matches!(fold.op, FoldOp::WhichLeast | FoldOp::WhichGreatest) {
            let name = self.name(fold.result);
            self.declare("real", &format!("{name}_best"), "NAN");
        }
    }

    fn step_fold(&mut self, fold: &Fold, index: &str) {
        let (total, x) = (self.name(fold.result), self.value(fold.value));
        let (beats, loses) =
            if matches!(fold.op, FoldOp::Least | FoldOp::WhichLeast) { ("<", ">=") } else { (">", "<=") };
        let step = match (fold.op, self.vars.ty(fold.value)) {
            (FoldOp::Sum, _) => format!("{total} += {x};"),
            (FoldOp::Product, _) => format!("{total} *= {x};"),
            (FoldOp::Dot, _) => format!("{total} = fma(({x}).x, ({x}).y, {total});"),
            (FoldOp::ExactSum, _) => format!("{total} = exact_add({total}, {x});"),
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
}

pub fn has_inner_work(body: &[Stmt]) -> bool {
    let mut nests = false;
    walk(body, &mut |stmt| {
        nests |= matches!(stmt, Stmt::For(_) | Stmt::Loop { .. } | Stmt::Call { .. } | Stmt::Recurse { .. })
    });
    nests
}
