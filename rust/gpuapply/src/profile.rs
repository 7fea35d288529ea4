//! What the runs of a plan have taught about its memory and speed.

use gpuapply_compiler::Speculation;
use indexmap::{IndexMap, IndexSet};

pub const FIRST_SCRATCH_CELLS: usize = 128;
pub const FIRST_POOL_CELLS: usize = 16;

/// Pairs are for integers and for reals.
#[derive(Clone, Debug)]
pub struct Profile {
    pub scratch_cells: [usize; 2],
    pub pool_cells_per_item: [usize; 2],
    /// By device.
    pub seconds_per_item: IndexMap<usize, f64>,
    /// The devices whose drivers took only the plainest kernel.
    pub rejected_by: IndexSet<usize>,
    /// The speculation to start from, because many elements broke this plan's assumptions.
    pub better_speculation: Option<Speculation>,
}

impl Default for Profile {
    fn default() -> Profile {
        let (seconds_per_item, rejected_by, better_speculation) = Default::default();
        Profile {
            scratch_cells: [FIRST_SCRATCH_CELLS; 2],
            pool_cells_per_item: [FIRST_POOL_CELLS; 2],
            seconds_per_item,
            rejected_by,
            better_speculation,
        }
    }
}
