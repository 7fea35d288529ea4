//! Where an element's scratch lies, and how its cells are laid out.

use super::Emitter;
use super::arrays::Place;
use crate::target::{MOST_OWN_LOCAL_BYTES, Schedule, Space};

impl Emitter<'_> {
    pub fn scratch_macros(&self) -> String {
        let (schedule, space) = (self.target.schedule, self.target.space);
        let lanes = if self.target.cpu || self.team_size().is_some() { "1" } else { "lanes" };
        let cell = match schedule {
            Schedule::Lanes => "((size_t)(uint)(index) * WIDTH + lane)",
            Schedule::Team { .. } if space != Space::Global => "(index)",
            // The scratch that is interleaved fits one buffer, and so has fewer than 2^32 cells.
            _ => "((uint)(index) * (uint)LANES)",
        };
        format!(
            "#define LANES {lanes}\n#define SCRATCH {}\n#define CELL(index) {cell}\ntypedef {} Whole;\n",
            if space == Space::Global { "global" } else { "local" },
            if space == Space::Narrow { "short" } else { "int" }
        )
    }

    pub fn point_at_scratch(&mut self) {
        self.line(match (self.target.schedule, self.target.space) {
            (Schedule::Lanes, _) => "const size_t lane = 0, run = get_global_id(0) * WIDTH;",
            (Schedule::Team { .. }, Space::Global) => "const size_t lane = 0, run = get_group_id(0);",
            (Schedule::Team { .. }, _) => "const size_t lane = 0, run = 0;",
            (Schedule::Item, Space::Global) => {
                "const size_t lane = get_global_id(0) % LANES, run = get_global_id(0) - lane;"
            }
            (Schedule::Item, _) => "const uint lane = get_local_id(0) % LANES, run = get_local_id(0) - lane;",
        });
        self.line("SCRATCH Whole* const ints = int_scratch + run * INTS_room + lane;");
        self.line("SCRATCH real* const reals = real_scratch + run * REALS_room + lane;");
    }

    /// One statement that writes a cell. A value that is too wide for it asks for more than local memory gives.
    pub fn write_cell(&self, place: &Place, index: &str, value: &str) -> String {
        let write = format!("{} = {value};", place.cell(index));
        if self.target.space != Space::Narrow || place.cells != "INTS" {
            return write;
        }
        let cells = MOST_OWN_LOCAL_BYTES / Space::Narrow.integer_bytes() + 1;
        format!("if ((uint)({value}) + 0x8000 > 0xFFFF) {{ INTS_top = {cells}; goto out_of_scratch; }} else {write}")
    }
}
