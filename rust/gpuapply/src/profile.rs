//! What the runs of a plan have taught about its memory and speed.

use gpuapply_compiler::Speculation;
use indexmap::{IndexMap, IndexSet};

use crate::room::Room;

#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub room: Room,
    /// By device.
    pub seconds_per_item: IndexMap<usize, f64>,
    /// The devices whose drivers took only the plainest kernel.
    pub rejected_by: IndexSet<usize>,
    /// The speculation to start from, because many elements broke this plan's assumptions.
    pub better_speculation: Option<Speculation>,
}
