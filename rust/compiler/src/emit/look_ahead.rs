//! Fetches ahead where all work-items walk over the columns of a large input. Each pass would otherwise miss the cache,
//! and all warps would wait for that together. NVIDIA's own instruction for this does nothing, so the lanes of a warp
//! each load a sector.

use super::Emitter;
use crate::ir::{Def, For, Op, Stmt, Ty, Var};

/// The doubles in a sector, and those that a warp fetches at once.
const SECTOR: i32 = 4;
const FETCHED: i32 = 32 * SECTOR;
/// An input of fewer cells stays in the cache.
const CACHED_CELLS: usize = 1 << 14;

impl Emitter<'_> {
    /// The inputs of which a pass reads its own column, each with the length of that if it is from one to eight sectors.
    fn walked_inputs(&self, each: &For) -> Vec<(Var, i32)> {
        let vars = self.vars;
        let walked = |stmt: &Stmt| {
            let Stmt::Let(var) = stmt else { return None };
            let [array, index, _] = vars.made_by(*var, Op::Load)?;
            let [row, column, rows] = vars.made_by(index, Op::Offset)?;
            let is_input = matches!(vars.def(array), Def::Input(_)) && vars.ty(array) == Ty::Reals;
            let rows = vars.as_int(rows).filter(|rows| (SECTOR..=8 * SECTOR).contains(rows))?;
            (is_input && column == each.index && vars.as_int(row) == Some(0)).then_some((array, rows))
        };
        each.body.iter().filter_map(walked).collect()
    }

    /// For the start of a pass.
    pub fn look_ahead(&mut self, each: &For) {
        let target = self.target;
        if !target.has_warps || target.draft || target.plain || self.team_size().is_some() || self.in_routine {
            return;
        }
        for (array, rows) in self.walked_inputs(each) {
            let (index, cells) = (self.name(each.index), self.cell_count(array));
            let at =
                format!("min((uint){index} * {rows} + {SECTOR} * ((uint)get_local_id(0) % 32), (uint){cells} - 1)");
            let (cell, passes) = (self.cell(array, &at), 1 << (FETCHED / rows).ilog2());
            // A load that had no use would be dropped. This one is rare, and changes nothing.
            self.line(format!(
                "if ({index} % {passes} == 0 && {cells} > {CACHED_CELLS} && TO_BITS({cell}) == 1) atomic_or(CUT_OFF, 0);"
            ));
        }
    }
}
