//! The way back to the place of a recursive call. OpenCL does not promise that a `goto` may enter a loop, so a
//! return goes in by the head of its function and of each loop around the call, and each head sends it on. The
//! variable `resume` holds the number of the call's statement meanwhile, and is otherwise zero.

use super::Emitter;
use crate::ir::{Stmt, walk};

impl Emitter<'_> {
    /// Whether the statements call a function that is open around them.
    fn calls_back(&self, block: &[Stmt]) -> bool {
        let mut found = false;
        if self.plan.memory.recurses {
            walk(block, &mut |stmt| {
                found |= matches!(stmt, Stmt::Recurse { label, .. } if self.calls.contains_key(label))
            });
        }
        found
    }

    /// Comes just before the head of the loop or function whose body is to be written next.
    pub fn mark_way_in(&mut self, body: &[Stmt]) {
        if self.calls_back(body) {
            self.line(format!("resume{}:;", self.place - 1));
        }
    }

    /// Comes just after that head.
    pub fn send_on(&mut self, body: &[Stmt]) {
        if !self.calls_back(body) {
            return;
        }
        let (mut next, mut ways) = (self.place, Vec::new());
        self.find_ways(body, &mut next, &mut ways);
        for place in ways.into_iter().rev() {
            self.line(format!("if (resume >= {place}) goto resume{place};"));
        }
    }

    /// Lists the calls in a block, and the outermost loops and functions that hold others. `next` counts statements.
    fn find_ways(&self, block: &[Stmt], next: &mut usize, ways: &mut Vec<usize>) {
        for stmt in block {
            let alone = std::slice::from_ref(stmt);
            if matches!(stmt, Stmt::If { .. } | Stmt::Region { .. }) {
                *next += 1;
                stmt.blocks().for_each(|inner| self.find_ways(inner, next, ways));
            } else {
                ways.extend(self.calls_back(alone).then_some(*next));
                walk(alone, &mut |_| *next += 1);
            }
        }
    }
}
