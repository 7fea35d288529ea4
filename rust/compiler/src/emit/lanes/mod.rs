//! Code for the lanes of a CPU's vectors, which run elements (`elements.rs`) or the passes of a loop (`passes.rs`).
//!
//! The mask `on` holds the lanes that are running, and code runs only while there is one. A variable that varies is a
//! vector. Where `lane` is defined, the scalar emitter's text for it is that one lane's value, so whatever has no
//! vector form is done by a loop over lanes.

mod control;
mod elements;
mod folds;
mod loops;
mod memory;
mod passes;
mod routines;
mod values;

pub use routines::LaneRoutines;

use super::Emitter;
use super::support::elementary;
use crate::ir::{Label, Var};
use crate::variation::Variation;

pub struct Lanes {
    variation: Variation,
    /// The numbers of the places where lanes are waiting, the innermost last.
    waits: Vec<usize>,
    /// The loops that are open.
    loops: Vec<Label>,
    /// The regions at whose ends no lane can be waiting yet, each with the number of C loops around it.
    unreached: Vec<(Label, usize)>,
}

impl Emitter<'_> {
    /// The support code for vectors.
    pub fn lanes_support(&self) -> String {
        let width = self.target.lanes;
        if width <= 1 {
            return String::new();
        }
        let iota = (0..width).map(|lane| lane.to_string()).collect::<Vec<_>>().join(", ");
        let types = [("double", "Reals"), ("int", "Ints"), ("uint", "Uints"), ("long", "Longs"), ("ulong", "Ulongs")];
        let declared = "PURE Reals fma(Reals, Reals, Reals);\nPURE Reals sqrt(Reals);\n";
        let parts: [&str; 7] = [
            &format!("#define WIDTH {width}\n#define IOTA ((Ints)({iota}))"),
            &types.map(|(cell, name)| format!("typedef {cell}{width} {name};\n")).concat(),
            if self.target.declares_builtins { declared } else { "" },
            match self.target.has_clang_vectors {
                true => include_str!("../cl/lanes_by_clang.cl"),
                false => include_str!("../cl/lanes_by_standard.cl"),
            },
            include_str!("../cl/lanes.cl"),
            &elementary("Reals", "Ulongs", "lanes_"),
            include_str!("../cl/lane_numbers.cl"),
        ];
        parts.join("\n")
    }

    fn in_lanes(&mut self, variation: Variation, write: impl FnOnce(&mut Self)) {
        let outer =
            self.lanes.replace(Lanes { variation, waits: Vec::new(), loops: Vec::new(), unreached: Vec::new() });
        write(self);
        self.lanes = outer;
    }

    fn own_lanes(&mut self) -> &mut Lanes {
        self.lanes.as_mut().expect("this code is written only for lanes")
    }

    fn holds(&self, test: impl FnOnce(&Variation) -> bool) -> bool {
        self.lanes.as_ref().is_some_and(|lanes| test(&lanes.variation))
    }

    pub fn varies(&self, var: Var) -> bool {
        self.holds(|variation| variation.varies(self.vars, var))
    }

    /// Whether each lane is an element, with its own column of the scratch.
    pub fn is_across(&self) -> bool {
        self.holds(|variation| variation.is_across)
    }

    /// Whether a lane that is off may be wanted again, so that its cells and its stream must be left as they are.
    fn is_divided(&self) -> bool {
        !self.is_across() || self.lanes.as_ref().is_some_and(|lanes| !lanes.waits.is_empty())
    }
}
