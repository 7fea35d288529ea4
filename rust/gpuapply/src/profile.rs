//! What the runs of a plan have taught about its memory and speed.

use gpuapply_compiler::Speculation;
use indexmap::{IndexMap, IndexSet};

use crate::room::Room;

/// An estimate may be far too high, so more than this must be asked for by an element.
const MOST_EXPECTED_CELLS: usize = 1 << 16;

#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub room: Room,
    /// The scratch that the latest call was expected to need.
    pub expected_cells: [usize; 2],
    /// By device.
    pub seconds_per_item: IndexMap<usize, f64>,
    /// The time that the plan's drafts have run for.
    pub draft_seconds: f64,
    /// Whether the plan gets no more drafts, however briefly they have run.
    pub is_past_drafts: bool,
    /// The devices whose drivers took only the plainest kernel.
    pub rejected_by: IndexSet<usize>,
    /// For each device that refused to launch a group, the size to try instead.
    pub largest_group: IndexMap<usize, usize>,
    /// The speculation to start from, because many elements broke this plan's assumptions.
    pub better_speculation: Option<Speculation>,
}

impl Profile {
    pub fn has_tried_drafts(&self) -> bool {
        self.is_past_drafts || self.draft_seconds > 0.0
    }

    /// What was learned about the scratch holds only for calls of the same sizes.
    pub fn expect_scratch(&mut self, cells: [usize; 2]) {
        if std::mem::replace(&mut self.expected_cells, cells) != cells {
            self.room.scratch_cells = cells.map(|cells| cells.clamp(16, MOST_EXPECTED_CELLS).next_multiple_of(4));
        }
    }

    /// After a failure the sizes that were learned may be more than a device has, and would fail smaller jobs too.
    /// The slower ways that were fallen back on did not help.
    pub fn forget_sizes(&mut self) {
        (self.room, self.expected_cells) = Default::default();
        self.rejected_by.clear();
        self.largest_group.clear();
    }
}
