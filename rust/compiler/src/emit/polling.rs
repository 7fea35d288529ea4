//! Lets the host, or the failure of a lower element, stop a long element. Loops count their passes, and look once in
//! many.

use super::Emitter;
use super::loops::has_inner_work;
use crate::ir::{For, Stmt};

const PASSES_BETWEEN_LOOKS: usize = 1 << 16;
/// A pass that holds a loop or a call counts as this many.
const HEAVY_PASS: &str = "64";
/// A tight loop runs in strips of this many passes, so that a driver can still unroll it.
const STRIP: usize = 1024;

const IS_UNWANTED: &str = "IS_UNWANTED";

/// The members of a team must agree on whether to stop, or some would wait at a barrier for ever.
fn agreed(condition: &str) -> String {
    format!("team_any({condition}, cells)")
}

impl Emitter<'_> {
    /// Many elements that are each too short to look can together be long.
    pub fn poll_at_start(&mut self) {
        if self.is_split() {
            // An item that was abandoned in one phase has left nothing for the next to read.
            let is_unwanted = "member == 0 && (*stop || atomic_or(CUT_OFF, 0) > MARK)";
            self.line(format!("if ({}) continue;", agreed(is_unwanted)));
        } else if self.team_size().is_none_or(|size| size == 1) && has_inner_work(&self.plan.program.main.block) {
            self.line("if (PEEK(stop)) return;");
        }
    }

    pub fn poll(&mut self) {
        self.poll_after(HEAVY_PASS);
    }

    pub fn poll_after(&mut self, passes: &str) {
        if self.in_routine {
            return;
        }
        if !self.counts_passes() {
            return self.line(format!("if ({IS_UNWANTED}) {}", self.quit()));
        }
        let (ticks, lanes) = (self.ticks(), self.look_at_lanes());
        let look = match (self.in_shared_loop, self.team_size()) {
            (true, _) => format!("if ({IS_UNWANTED}) {}", self.give_up("ABANDONED")),
            // A group that shares items with others may have lower ones still to come.
            (false, Some(_)) if self.is_split() => {
                format!("if ({}) {}", agreed(IS_UNWANTED), self.give_up("ABANDONED"))
            }
            (false, Some(_)) => format!("if ({}) {}", agreed(IS_UNWANTED), self.quit()),
            (false, None) => format!("if ({IS_UNWANTED}) {}", self.quit()),
        };
        self.line(format!("if (({ticks} += {passes}) > {PASSES_BETWEEN_LOOKS}) {{ {ticks} = 0; {look}{lanes} }}"));
    }

    /// To look at every pass is slower to run, and quicker for NVIDIA to build. A team would need a barrier each time.
    fn counts_passes(&self) -> bool {
        !(self.is_in_pieces && self.target.has_warps) || self.team_size().is_some()
    }

    fn ticks(&self) -> &'static str {
        if self.in_shared_loop { "own_ticks" } else { "ticks" }
    }

    fn can_use_strips(&self, body: &[Stmt]) -> bool {
        let is_simple = self.in_routine || self.target.plain || self.is_in_pieces;
        !is_simple && !self.plan.memory.recurses && !has_inner_work(body)
    }

    /// Returns whether that took two C loops.
    pub fn open_endless_loop(&mut self, body: &[Stmt]) -> bool {
        self.mark_way_in(body);
        if !self.can_use_strips(body) {
            self.line("for (;;) {");
            self.send_on(body);
            self.poll();
            return false;
        }
        // Most such loops are searches, which end early in their first strip.
        self.line(format!("for (uint passes = {HEAVY_PASS};; passes = {STRIP}) {{"));
        self.send_on(body);
        self.poll_after("passes");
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
    pub fn open_counted_loop(&mut self, each: &For, place: usize, index: &str, length: &str) -> bool {
        let ends_soon = self.ends_soon(each);
        let in_strips = self.can_use_strips(&each.body) && !ends_soon;
        if in_strips {
            self.line(format!("while ({index} < {length}) {{"));
            self.line(format!("const int strip = min({length} - {index}, {STRIP}), strip_end = {index} + strip;"));
            self.poll_after("strip");
        } else if !self.in_routine && self.nesting > 1 && self.counts_passes() {
            self.line(format!("{} += min({length}, {PASSES_BETWEEN_LOOKS});", self.ticks()));
        }
        let end = if in_strips { "strip_end" } else { length };
        self.hopeful_passes(each, place, [index, end, "1"], !(in_strips || ends_soon));
        self.mark_way_in(&each.body);
        self.line(format!("for (; {index} < {end}; {index}++) {{"));
        self.send_on(&each.body);
        if has_inner_work(&each.body) || !(in_strips || ends_soon) {
            self.poll();
        }
        in_strips
    }
}
