//! What an element is reckoned to run for the sizes of one call.

use std::sync::{Arc, Mutex, PoisonError};

const MOST_REMEMBERED: usize = 8;

/// Instructions, the accesses to scratch among them, and those at places that differ from element to element.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub instructions: f64,
    pub accesses: f64,
    pub astray: f64,
}

impl Cost {
    pub fn of(instructions: f64) -> Cost {
        Cost { instructions, ..Cost::default() }
    }

    pub fn plus(self, other: Cost) -> Cost {
        Cost {
            instructions: self.instructions + other.instructions,
            accesses: self.accesses + other.accesses,
            astray: self.astray + other.astray,
        }
    }

    pub fn times(self, factor: f64) -> Cost {
        Cost {
            instructions: self.instructions * factor,
            accesses: self.accesses * factor,
            astray: self.astray * factor,
        }
    }

    pub fn at(self, [access, astray]: [f64; 2]) -> f64 {
        self.instructions + access * self.accesses + astray * self.astray
    }
}

/// A loop that a team can share out.
pub struct Spreadable {
    /// How often it is entered, how many passes it makes, and the cost of one.
    pub entries: f64,
    pub passes: f64,
    pub pass: Cost,
    /// The values that a team combines, and what else it costs one to share the loop.
    pub combined: f64,
    pub set_up: f64,
    pub can_split: bool,
    /// The loads in a pass that are scattered if neighbours run different elements, and if they run different passes.
    pub scattered: [f64; 2],
}

#[derive(Default)]
pub struct Counts {
    /// The cost outside the loops that can be spread.
    pub serial: Cost,
    pub loops: Vec<Spreadable>,
    /// In top-level loops of one length for all elements: the cost, and the loads that are the same for all.
    pub uniform: f64,
    pub shared_loads: f64,
    /// The integers and the reals in an element's scratch.
    pub scratch_cells: [usize; 2],
}

/// All that a plan's counts depend on.
#[derive(PartialEq)]
pub struct Basis {
    /// The bits of the scalar inputs.
    pub inputs: Vec<Option<u64>>,
    pub elements: usize,
    pub is_for_cpu: bool,
    pub is_hopeful: bool,
}

/// Choosing a schedule asks for the same counts many times, and so does the next call.
#[derive(Default)]
pub struct RecentCounts(Mutex<Vec<(Basis, Arc<Counts>)>>);

impl RecentCounts {
    pub fn get_or_count(&self, basis: Basis, count: impl FnOnce() -> Counts) -> Arc<Counts> {
        let mut recent = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let at = recent.iter().position(|(known, _)| *known == basis);
        let (basis, counts) = at.map_or_else(|| (basis, count().into()), |at| recent.remove(at));
        recent.insert(0, (basis, Arc::clone(&counts)));
        recent.truncate(MOST_REMEMBERED);
        counts
    }
}
