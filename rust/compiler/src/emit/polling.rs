//! Lets the host stop a long element. Loops count their passes, and look at the stop flag once in many.

use super::Emitter;
use super::loops::has_inner_work;
use crate::ir::{For, Stmt};

const PASSES_BETWEEN_LOOKS: usize = 1 << 16;
/// A pass that holds a loop or a call counts as this many.
const HEAVY_PASS: &str = "64";
/// A tight loop runs in strips of this many passes, so that a driver can still unroll it.
const STRIP: usize = 1024;

impl Emitter<'_> {
    pub fn poll(&mut self) {
        self.poll_after(HEAVY_PASS);
    }

    pub fn poll_after(&mut self, passes: &str) {
        if self.in_routine {
            return;
        }
        self.polls = true;
        let (ticks, look) = match (self.shared_loop, self.team_size()) {
            (Some(_), _) => (self.ticks(), format!("if (*stop) {}", self.give_up("TOO_DEEP"))),
            // The members of a team must agree, or some would wait at a barrier for ever.
            (None, Some(_)) => (self.ticks(), "if (team_reduce(SUM, (Partial){0, 0, *stop}, cells).c) return;".into()),
            (None, None) => (self.ticks(), "if (*stop) return;".into()),
        };
        self.line(format!("if (({ticks} += {passes}) > {PASSES_BETWEEN_LOOKS}) {{ {ticks} = 0; {look} }}"));
    }

    fn ticks(&self) -> &'static str {
        if self.shared_loop.is_some() { "own_ticks" } else { "ticks" }
    }

    fn can_use_strips(&self, body: &[Stmt]) -> bool {
        !self.in_routine && !self.target.plain && !self.plan.memory.recurses && !has_inner_work(body)
    }

    /// Returns whether that took two C loops.
    pub fn open_endless_loop(&mut self, body: &[Stmt]) -> bool {
        self.line("for (;;) {");
        if !self.can_use_strips(body) {
            self.poll();
            return false;
        }
        self.poll_after(&STRIP.to_string());
        if body.len() < 40 && !self.target.cpu {
            self.line("#pragma unroll 4");
        }
        self.line(format!("for (int pass = 0; pass < {STRIP}; pass++) {{"));
        true
    }

    /// Whether a loop makes few passes, or has no state and is bounded by the size of an array that it uses.
    pub fn ends_soon(&self, each: &For) -> bool {
        let mut reads = each.body.iter().flat_map(|stmt| stmt.reads(self.vars));
        let uses_array = !each.outputs.is_empty() || reads.any(|var| self.vars.ty(var).is_array());
        self.vars.fact(each.length).high <= 4.0 * STRIP as f64 || (each.carried.is_empty() && uses_array)
    }

    /// Returns whether that took two C loops. A tight loop that ends soon only counts its passes.
    pub fn open_counted_loop(&mut self, each: &For, index: &str, length: &str) -> bool {
        let ends_soon = self.ends_soon(each);
        let in_strips = self.can_use_strips(&each.body) && !ends_soon;
        if in_strips {
            self.line(format!("while ({index} < {length}) {{"));
            self.line(format!("const int strip = min({length} - {index}, {STRIP}), strip_end = {index} + strip;"));
            self.poll_after("strip");
        } else if !self.in_routine && self.nesting > 1 {
            self.line(format!("{} += min({length}, {PASSES_BETWEEN_LOOKS});", self.ticks()));
        }
        self.line(format!("for (; {index} < {}; {index}++) {{", if in_strips { "strip_end" } else { length }));
        if has_inner_work(&each.body) || !(in_strips || ends_soon) {
            self.poll();
        }
        in_strips
    }
}
