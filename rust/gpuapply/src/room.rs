//! The memory that a launch is given, and the decision to repeat the launch with more. Pairs are for integers and for
//! reals.

use gpuapply_compiler::Needs;

const TIGHT_CELLS: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Room {
    /// For each work-item or team in flight.
    pub scratch_cells: [usize; 2],
    /// For results whose lengths vary.
    pub pool_cells_per_item: [usize; 2],
}

impl Default for Room {
    fn default() -> Room {
        Room { scratch_cells: [128; 2], pool_cells_per_item: [16; 2] }
    }
}

impl Room {
    /// The scratch for a plan with these needs.
    pub fn scratch_for(&self, needs: Needs) -> [usize; 2] {
        let [integers, reals] = self.scratch_cells;
        [usize::from(needs.integer_scratch) * integers, usize::from(needs.real_scratch) * reals]
    }
}

/// What a launch asked for.
pub struct Demand {
    pub items: usize,
    /// The most scratch that an element wanted and did not get, or zero.
    pub denied_scratch_cells: [usize; 2],
    pub pool_cells: [usize; 2],
}

/// The room to repeat a launch with, or `None` if it had enough. Its pools held `pool_capacity` cells.
pub fn room_for_retry(mut room: Room, pool_capacity: [usize; 2], demand: &Demand) -> Option<Room> {
    let mut fell_short = false;
    for (cells, denied) in room.scratch_cells.iter_mut().zip(demand.denied_scratch_cells) {
        if denied > 0 {
            // An element stops at its first denial and may want more later, so doubling bounds the repeats.
            // Scratch that might fit a team's local memory grows by less.
            let least = if *cells < TIGHT_CELLS { *cells + *cells / 4 } else { 2 * *cells };
            *cells = (denied + denied / 8).max(least).next_multiple_of(16);
            fell_short = true;
        }
    }
    for ((cells, wanted), capacity) in room.pool_cells_per_item.iter_mut().zip(demand.pool_cells).zip(pool_capacity) {
        if wanted > capacity {
            *cells = 2 * wanted.div_ceil(demand.items);
            fell_short = true;
        }
    }
    fell_short.then_some(room)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROOM: Room = Room { scratch_cells: [128, 256], pool_cells_per_item: [16, 16] };

    fn retry(denied_scratch_cells: [usize; 2], pool_cells: [usize; 2]) -> Option<Room> {
        room_for_retry(ROOM, [160; 2], &Demand { items: 10, denied_scratch_cells, pool_cells })
    }

    #[test]
    fn a_launch_that_fills_its_pools_exactly_is_not_repeated() {
        assert_eq!(retry([0, 0], [160, 160]), None);
    }

    #[test]
    fn scratch_that_ran_out_grows_by_a_share_and_has_a_margin() {
        assert_eq!(retry([129, 0], [0, 0]), Some(Room { scratch_cells: [160, 256], ..ROOM }));
        assert_eq!(retry([0, 8001], [0, 0]), Some(Room { scratch_cells: [128, 9008], ..ROOM }));
    }

    #[test]
    fn a_pool_that_overflowed_gets_twice_what_an_item_asked_for() {
        assert_eq!(retry([0, 0], [160, 161]), Some(Room { pool_cells_per_item: [16, 34], ..ROOM }));
    }

    #[test]
    fn one_repeat_mends_every_shortage() {
        assert_eq!(
            retry([129, 257], [1000, 0]),
            Some(Room { scratch_cells: [160, 320], pool_cells_per_item: [200, 16] })
        );
    }
}
