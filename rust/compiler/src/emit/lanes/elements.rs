//! A work-item that runs consecutive elements in its lanes. Elements are pure, so when some fail a check, the others
//! start again without them. That keeps the masks out of the way of the checks.

use crate::emit::Emitter;
use crate::variation::Variation;

/// After this many looks at the stop flag, a lane that has waited through all of them might be one that would fail.
const MOST_IDLE_LOOKS: usize = 1 << 13;

impl Emitter<'_> {
    pub fn elements_in_lanes(&mut self) {
        self.in_lanes(Variation::across_elements(&self.plan.program), Self::group_of_elements);
    }

    fn group_of_elements(&mut self) {
        let body = self.captured(|this| {
            this.block(&this.plan.program.main.block, None);
            this.lines("const int first_item = item;\nEACH_LANE(on) {\nconst int item = first_item + lane;");
            this.point_at_result();
            this.write_result();
            this.line("}");
        });
        self.lines(
            "const int element = first + item;
            const Ints lane_elements = element + IOTA;
            Mask wanted = IOTA < end - item, failing = 0;
            Ints sites = -1;
            int site = -1;
            long INTS_top, REALS_top;",
        );
        let words = 0..self.scope.warnings.len().div_ceil(32);
        words.clone().for_each(|word| self.line(format!("Ints lanes_warned{word} = 0;")));
        self.point_at_result();
        self.poll_at_start();
        self.start_attempt();
        self.text += &body;
        self.lines(&format!(
            "break;
            failed:
            sites = pick_ints(failing, site, sites);
            wanted &= ({}) ? IOTA < first_lane(failing) : ~failing;
            }}
            finished += min(end - item, WIDTH);",
            self.is_error()
        ));
        let warned: String = words.clone().map(|word| format!(" | (lanes_warned{word} != 0)")).collect();
        self.lines(&format!(
            "const int first_item = item;
            if (ANY((sites >= 0){warned})) for (int lane = 0; lane < WIDTH; lane++) {{
            const int item = first_item + lane, site = sites[lane];"
        ));
        words.for_each(|word| self.line(format!("const uint warned{word} = lanes_warned{word}[lane];")));
        self.report_sites();
        self.line("}");
        self.report_scratch();
    }

    fn start_attempt(&mut self) {
        self.lines("while (ANY(wanted)) {\nMask on = wanted;\nconst int lane = first_lane(on);\nint idle_looks = 0;");
        self.line("INTS_top = REALS_top = 1;");
        for slot in 0..self.plan.memory.slots.len() {
            self.line(format!("Slot s{slot} = {{0, 0, 0}}; Ints s{slot}_lengths = 0;"));
        }
        if self.plan.needs.stream {
            self.line("Flock state = {0}, *const flock = &state;");
            self.line("EACH_LANE(on) set_stream(flock, lane, stream_start(element + lane, streams));");
        }
    }

    /// Part of a look at the stop flag. An element that never ends must not hold up an earlier one's error.
    pub fn look_at_lanes(&self) -> String {
        match self.is_across() {
            true => format!(
                " idle_looks = on[lane] ? 0 : idle_looks + 1; if (idle_looks > {MOST_IDLE_LOOKS}) {{ WITHOUT_LANES; return; }}"
            ),
            false => String::new(),
        }
    }
}
