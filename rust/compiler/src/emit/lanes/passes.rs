//! Loops whose passes run in lanes, as they would among the members of a team.

use crate::emit::Emitter;
use crate::ir::For;
use crate::variation::Variation;

impl Emitter<'_> {
    pub fn has_passes_in_lanes(&self, each: &For) -> bool {
        self.target.lanes > 1 && self.lanes.is_none() && !self.in_routine && self.plan.fits_lanes(each)
    }

    pub fn each_with_passes_in_lanes(&mut self, each: &For, place: usize) {
        let length = self.begin_loop(each, place);
        self.lines(&format!("{{\nconst int from = 0, to = {length};"));
        self.passes_in_lanes(each, place);
        self.line("}");
        self.finish_loop(each);
    }

    /// Runs the passes between `from` and `to`. Lanes that draw take runs of passes, and others neighbouring ones.
    pub fn passes_in_lanes(&mut self, each: &For, place: usize) {
        let draws = self.plan.sharing(each).map_or(0, |sharing| sharing.draws);
        self.in_lanes(Variation::across_passes(&self.plan.program, each, draws == 0), |this| {
            each.folds.iter().for_each(|fold| this.start_fold_in_lanes(fold));
            let (index, first) = (this.name(each.index), format!("{}_first", this.name(each.index)));
            let (end, step, stride) = if draws == 0 { ("to", "WIDTH", "1") } else { ("min(span, to)", "1", "span") };
            if draws > 0 {
                this.lines(&format!(
                    "const int span = (uint)(to + WIDTH - 1) / WIDTH | 1;
                    Flock own_flock, *const flock = &own_flock;
                    for (int lane = 0; lane < WIDTH; lane++) set_stream(flock, lane, stream_leap(random->stream, {draws}UL * span * lane, leaps));
                    random->stream = stream_leap(random->stream, {draws}UL * to, leaps);"
                ));
            }
            this.line(format!("for (int {first} = from; {first} < {end}; {first} += {step}) {{"));
            this.line(format!("const Ints {index} = {first} + IOTA * {stride};"));
            this.line(format!("Mask on = {index} < to;"));
            this.poll_after("WIDTH");
            this.pass_in_lanes(each, place, Some(""));
            this.line("}");
            each.folds.iter().for_each(|fold| this.join_lanes(fold, each));
        });
    }
}
