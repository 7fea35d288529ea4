//! Exact sums that take the terms of several passes together, by a shorter step where `cl/sums.cl` allows one.

use super::Emitter;
use crate::ir::Fold;

pub struct Sum {
    name: String,
    /// If no term can be, their signs need no watching.
    may_be_negative: bool,
}

impl Emitter<'_> {
    pub fn batched_sum(&mut self, fold: &Fold) -> Sum {
        Sum { name: self.name(fold.result), may_be_negative: self.vars.fact(fold.value).low < 0.0 }
    }

    /// The shorter step is tried only if the condition `is_long` holds.
    pub fn start_sums(&mut self, sums: &[Sum], is_long: &str) {
        if !sums.is_empty() {
            self.line(format!("const bool is_long = {is_long};"));
        }
        for Sum { name, .. } in sums.iter().filter(|sum| sum.may_be_negative) {
            self.line(format!("Signs signs_{name} = is_long ? NO_SIGNS : BOTH_SIGNS;"));
        }
    }

    pub fn start_batch(&mut self, sums: &[Sum], passes: usize) {
        sums.iter().for_each(|sum| self.line(format!("real terms_{}[{passes}] = {{0}};", sum.name)));
    }

    /// Sums without negative terms share one branch, so that their steps can overlap.
    pub fn add_batch(&mut self, sums: &[Sum], passes: usize) {
        let (mut is_quick, mut quick, mut careful) = (String::from("is_long"), String::new(), String::new());
        for Sum { name, may_be_negative } in sums {
            let arguments = format!("{name}, terms_{name}, {passes}");
            if *may_be_negative {
                self.line(format!("{name} = exact_add_batch({arguments}, &signs_{name});"));
                continue;
            }
            self.line(format!("const real2 quick_{name} = add_smaller({arguments});"));
            is_quick += &format!(" & is_near(quick_{name}, {name})");
            quick += &format!("{name} = quick_{name};\n");
            careful += &format!("{name} = add_any({arguments});\n");
        }
        if !quick.is_empty() {
            self.lines(&format!("if ({is_quick}) {{\n{quick}}} else {{\n{careful}}}"));
        }
    }
}
