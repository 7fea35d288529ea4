//! Counted loops that all lanes run, each for as many passes as it needs.

use crate::emit::Emitter;
use crate::ir::{Fold, For, Output, Stmt, Var};
use crate::memory::Point;

impl Emitter<'_> {
    pub(super) fn each_in_lanes(&mut self, stmt: &Stmt, each: &For, place: usize) {
        let (params, inits): (Vec<Var>, Vec<Var>) = each.carried.iter().map(|it| (it.param, it.init)).unzip();
        self.start_in_lanes(&params, &inits, Point::Statement(place));
        let (wide_folds, folds): (Vec<Fold>, Vec<Fold>) = each.folds.iter().partition(|fold| self.varies(fold.result));
        folds.iter().for_each(|fold| self.start_fold(fold, each));
        wide_folds.iter().for_each(|fold| self.start_fold_in_lanes(fold));
        for output in &each.outputs {
            self.reserve_in_lanes(output.array, each.length, false);
            output.filter.inspect(|filter| self.define_in_lanes(filter.count, None));
        }
        self.define(each.index, "0");
        if self.varies(each.length) {
            self.uneven_passes(stmt, each, place);
        } else {
            let length = self.value(each.length);
            self.passes_up_to(each, &length, |this| this.pass_in_lanes(each, place, None));
        }
        folds.iter().for_each(|fold| self.end_fold(fold, each));
        wide_folds.iter().for_each(|fold| self.end_fold_in_lanes(fold));
        for (array, filter) in each.outputs.iter().filter_map(|output| Some((output.array, output.filter?))) {
            self.set_lengths(array, filter.count);
        }
        let results: Vec<Var> = each.carried.iter().map(|carried| carried.result).collect();
        for (result, param) in self.scalars(&results).zip(self.scalars(&params)) {
            let last = self.value_for(result, param);
            self.define_in_lanes(result, Some(&last));
        }
        self.assign_arrays(&results, &params, None);
    }

    fn passes_up_to(&mut self, each: &For, length: &str, pass: impl FnOnce(&mut Self)) {
        let index = self.name(each.index);
        let in_strips = self.open_counted_loop(each, self.place, &index, length);
        pass(self);
        self.lines(if in_strips { "}\n}" } else { "}" });
    }

    fn uneven_passes(&mut self, stmt: &Stmt, each: &For, place: usize) {
        let (number, lengths, index) = (self.scope.fresh_number(), self.wide(each.length), self.name(each.index));
        let (entered, arrived) = (format!("entered{number}"), format!("arrived{number}"));
        self.line(format!("Mask {entered} = on, {arrived} = 0;"));
        self.while_others_wait(|this| {
            this.line(format!("const int most{number} = highest(on, {lengths});"));
            this.passes_up_to(each, &format!("most{number}"), |this| {
                this.line(format!("{arrived} |= on & ({lengths} <= {index}); on &= {lengths} > {index};"));
                if this.plan.program.effects(&each.body).leaves {
                    let give_way = this.give_way();
                    this.line(format!("if (!ANY(on)) {give_way}"));
                }
                this.pass_in_lanes(each, place, Some(""));
            });
            this.line(format!("{arrived} |= on;"));
        });
        self.rejoin(stmt, &entered, &arrived);
    }

    /// One pass of the body, and what it adds to the folds, outputs and state. `masked` is as for `assign_in_lanes`.
    pub(super) fn pass_in_lanes(&mut self, each: &For, place: usize, masked: Option<&str>) {
        let is_wide = |this: &Self, fold: &Fold| this.varies(fold.result) || this.varies(each.index);
        for fold in &each.folds {
            if is_wide(self, fold) { self.show_best_in_lanes(fold) } else { self.show_best(fold) }
        }
        self.scope.c_loops.push((None, None));
        self.block(&each.body, None);
        self.scope.c_loops.pop();
        for fold in &each.folds {
            match is_wide(self, fold) {
                true => self.step_fold_in_lanes(fold, each.index, masked.is_some()),
                false => self.step_fold(fold, each),
            }
        }
        each.outputs.iter().for_each(|output| self.collect_in_lanes(output, each.index));
        let (params, nexts): (Vec<Var>, Vec<Var>) = each.carried.iter().map(|it| (it.param, it.next)).unzip();
        self.assign_in_lanes(&params, &nexts, Point::EndOfPass(place), masked);
    }

    fn collect_in_lanes(&mut self, output: &Output, index: Var) {
        let Some(filter) = output.filter else { return self.store_in_lanes(output.array, index, output.value, "on") };
        let count = self.name(filter.count);
        if self.varies(filter.count) {
            let keep = self.wide(filter.keep);
            self.store_in_lanes(output.array, filter.count, output.value, &format!("(on & {keep})"));
            self.line(format!("{count} -= on & {keep};"));
        } else {
            let keep = self.value(filter.keep);
            self.line(format!("if ({keep}) {{"));
            self.store_in_lanes(output.array, filter.count, output.value, "on");
            self.lines(&format!("{count}++;\n}}"));
        }
    }
}
