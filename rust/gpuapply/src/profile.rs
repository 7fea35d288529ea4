//! What the runs of a plan have taught about its memory and speed.

use gpuapply_compiler::Speculation;
use indexmap::{IndexMap, IndexSet};

use crate::room::Room;

#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub room: Room,
    /// By device.
    pub seconds_per_item: IndexMap<usize, f64>,
    /// The time that the plan's drafts have run for.
    pub draft_seconds: f64,
    /// The devices whose drivers took only the plainest kernel.
    pub rejected_by: IndexSet<usize>,
    /// For each device that refused to launch a group, the size to try instead.
    pub largest_group: IndexMap<usize, usize>,
    /// The speculation to start from, because many elements broke this plan's assumptions.
    pub better_speculation: Option<Speculation>,
}

impl Profile {
    /// After a failure the sizes that were learned may be more than a device has, and would fail smaller jobs too.
    /// The slower ways that were fallen back on did not help.
    pub fn forget_sizes(&mut self) {
        self.room = Room::default();
        self.rejected_by.clear();
        self.largest_group.clear();
    }
}
