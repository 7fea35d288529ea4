//! Counted loops, with their folds and outputs.

use super::Emitter;
use crate::ir::{For, Stmt, Var, walk};
use crate::memory::Point;

impl Emitter<'_> {
    pub fn each(&mut self, each: &For, place: usize) {
        let pending = self.unsynchronised.clone();
        let (length, index) = (self.begin_loop(each, place), self.name(each.index));
        self.unsynchronised = pending;
        self.define(each.index, "0");
        let in_strips = self.open_counted_loop(each, place, &index, &length);
        self.look_ahead(each);
        self.pass(each, place);
        self.lines(if in_strips { "}\n}" } else { "}" });
        self.finish_loop(each);
    }

    /// Starts the carried values, folds and outputs. Returns the number of passes.
    pub fn begin_loop(&mut self, each: &For, place: usize) -> String {
        let (params, inits): (Vec<Var>, Vec<Var>) = each.carried.iter().map(|it| (it.param, it.init)).unzip();
        self.start(&params, &inits, Point::Statement(place));
        let length = self.value(each.length);
        each.folds.iter().for_each(|fold| self.start_fold(fold, each));
        for output in &each.outputs {
            self.reserve(output.array, &length);
            output.filter.inspect(|filter| self.define(filter.count, "0"));
        }
        length
    }

    pub fn finish_loop(&mut self, each: &For) {
        let (params, results): (Vec<Var>, Vec<Var>) = each.carried.iter().map(|it| (it.param, it.result)).unzip();
        each.folds.iter().for_each(|fold| self.end_fold(fold, each));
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
        each.folds.iter().for_each(|fold| self.show_best(fold));
        self.scope.c_loops.push((None, None));
        self.block(&each.body, None);
        self.scope.c_loops.pop();
        each.folds.iter().for_each(|fold| self.step_fold(fold, each));
        for output in &each.outputs {
            // A barrier must not depend on a filter's branch.
            self.prepare_to_write(output.array);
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
}

pub fn has_inner_work(body: &[Stmt]) -> bool {
    let mut nests = false;
    walk(body, &mut |stmt| {
        nests |= matches!(stmt, Stmt::For(_) | Stmt::Loop { .. } | Stmt::Call { .. } | Stmt::Recurse { .. })
    });
    nests
}
