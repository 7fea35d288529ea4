//! Arrays: inputs, constant tables, private arrays, and slots in the element's scratch.

use super::Emitter;
use super::expressions::c_type;
use crate::inputs::SHORT;
use crate::ir::{Def, Op, Ty, Var, VarSet};
use crate::memory::Point;

/// The cells of the largest matrix that is worked on cell by cell.
pub const MOST_LISTED_CELLS: usize = SHORT * SHORT;

/// A slot's variable, and the macro that reaches its cells.
#[derive(Clone, PartialEq)]
pub struct Place {
    pub slot: String,
    pub cells: &'static str,
}

pub fn scratch_macro(ty: Ty) -> &'static str {
    if ty.cell() == Ty::Int { "INTS" } else { "REALS" }
}

impl Place {
    pub fn cell(&self, index: &str) -> String {
        format!("{}({}.at + {index})", self.cells, self.slot)
    }
}

impl Emitter<'_> {
    pub fn place(&self, array: Var) -> Option<Place> {
        let slot = self.plan.memory.slot_of.get(&array).filter(|_| !self.in_routine)?;
        Some(Place { slot: self.slot_name(*slot), cells: scratch_macro(self.vars.ty(array)) })
    }

    pub fn slot_name(&self, slot: usize) -> String {
        match self.scope.part.as_ref().and_then(|own| own.get_index_of(&slot)) {
            // There the slots are in memory anyway, so a part takes their addresses.
            Some(own) if self.is_in_pieces => format!("(*s{own})"),
            own => format!("s{}", own.unwrap_or(slot)),
        }
    }

    /// A complex number takes two cells.
    pub fn cells_for(&self, array: Var, count: &str) -> String {
        if self.vars.ty(array) == Ty::Complexes { format!("2L * {count}") } else { count.into() }
    }

    pub fn cell_count(&mut self, array: Var) -> String {
        match (self.place(array), self.vars.def(array)) {
            (Some(place), _) if self.is_across() => format!("{}_lengths[lane]", place.slot),
            (Some(place), _) => format!("{}.length", place.slot),
            (_, Def::Pack(items)) => self.cells_for(array, &items.len().to_string()),
            (_, Def::Input(_)) => format!("{}_length", self.name(array)),
            _ => "0".into(),
        }
    }

    pub fn is_empty(&mut self, array: Var) -> bool {
        self.cell_count(array) == "0" || matches!(self.vars.def(array), Def::Pack(items) if items.is_empty())
    }

    pub fn cell(&mut self, array: Var, index: &str) -> String {
        match (self.place(array), self.vars.def(array)) {
            (Some(place), _) => place.cell(index),
            _ if self.plan.memory.direct == Some(array) => {
                format!("result[{}{index}]", if self.is_across() { "(size_t)lane * width + " } else { "" })
            }
            (_, Def::Product) => format!("own_product[{index}]"),
            (_, Def::Undefined) => "0".into(),
            (_, Def::Pack(items)) if items.is_empty() => "0".into(),
            (_, Def::Pack(_)) if self.vars.is_global(array) => self.table_cell(array, index),
            _ => format!("{}[{index}]{}", self.name(array), if self.varies(array) { "[lane]" } else { "" }),
        }
    }

    pub fn array_read(&mut self, op: Op, [array, index, guard]: [Var; 3]) -> String {
        let is_complex = self.vars.ty(array) == Ty::Complexes;
        if op == Op::Length {
            return format!("(int)({}){}", self.cell_count(array), if is_complex { " / 2" } else { "" });
        }
        let index = self.folded_value(index, MOST_LISTED_CELLS);
        let cell = match is_complex {
            true => format!(
                "(real2)({}, {})",
                self.cell(array, &format!("2 * {index}")),
                self.cell(array, &format!("2 * {index} + 1"))
            ),
            false => self.cell(array, &index),
        };
        if op == Op::Load {
            cell
        } else {
            format!("{} ? {cell} : ({})0", self.value(guard), c_type(self.vars.ty(array).cell()))
        }
    }

    pub fn store(&mut self, array: Var, index: &str, value: Var) {
        self.prepare_to_write(array);
        let value = self.value(value);
        let line = match (self.vars.ty(array), self.place(array)) {
            (Ty::Complexes, _) => {
                let [real, imaginary] = [0, 1].map(|part| self.cell(array, &format!("2 * {index} + {part}")));
                format!("{real} = ({value}).x; {imaginary} = ({value}).y;")
            }
            (_, Some(place)) => self.write_cell(&place, index, &value),
            (_, None) => format!("{} = {value};", self.cell(array, index)),
        };
        let is_private = matches!(self.vars.def(array), Def::Pack(_)) && self.place(array).is_none();
        self.line(if self.is_in_unison() && !is_private { format!("if (member == 0) {{ {line} }}") } else { line });
    }

    /// The head of a loop over cells `k`, which a team shares.
    pub fn over_cells(&self, count: &str) -> String {
        let (first, step) = if self.is_in_unison() { ("member", "TEAM") } else { ("0", "1") };
        format!("for (int k = {first}; k < {count}; k += {step})")
    }

    pub fn reserve(&mut self, array: Var, count: &str) {
        if let Some(Place { slot, cells }) = self.place(array) {
            let name = self.target.readable.then(|| self.r_name(array)).flatten();
            let aside = name.map(|name| self.aside(&name)).unwrap_or_default();
            self.line(format!("RESERVE({cells}, {slot}{aside}, {});", self.cells_for(array, count)));
        }
    }

    pub fn define_array(&mut self, array: Var, point: Point) {
        match (self.vars.def(array), self.place(array)) {
            (Def::Pack(items), place) => {
                if place.is_none() {
                    let (ty, name, cells) = (c_type(self.vars.ty(array)), self.name(array), self.cell_count(array));
                    self.line(format!("{ty} {name}[{cells}];"));
                }
                self.reserve(array, &items.len().to_string());
                items.iter().enumerate().for_each(|(at, &item)| self.store(array, &at.to_string(), item));
            }
            (&Def::Op(op, [source, operand, value]), Some(place)) => {
                let operand = self.folded_value(operand, if op == Op::Store { MOST_LISTED_CELLS } else { 0 });
                if op == Op::Resize && self.is_empty(source) {
                    return self.reserve(array, &operand);
                }
                self.hand_on(&[(place.clone(), source)], &self.plan.memory.live_after[&point]);
                match op {
                    Op::Store => self.store(array, &operand, value),
                    _ => {
                        let (Place { cells, slot }, count) = (place, self.cells_for(array, &operand));
                        let (sync, each) =
                            (if self.is_in_unison() { " SYNC;" } else { "" }, self.over_cells("old.length"));
                        self.lines(&format!(
                            "{{\nconst Slot old = {slot};\nRESERVE({cells}, {slot}, {count});
                            if ({slot}.at != old.at) {{{sync} {each} {cells}({slot}.at + k) = {cells}(old.at + k);{sync} }}\n}}"
                        ));
                    }
                }
            }
            _ => unreachable!("an array that is computed has a slot"),
        }
    }

    /// Gives each place the contents of its array, all at once. Arrays that are not `kept` give up their slots.
    pub fn hand_on(&mut self, moves: &[(Place, Var)], kept: &VarSet) {
        let mut holders: Vec<Option<Place>> = moves.iter().map(|(_, source)| self.place(*source)).collect();
        let is_moved =
            |at: usize| !kept.contains(&moves[at].1) && moves[..at].iter().all(|(_, earlier)| *earlier != moves[at].1);
        let (moved, copied): (Vec<usize>, Vec<usize>) =
            (0..moves.len()).partition(|&at| holders[at].is_some() && is_moved(at));
        for at in moved {
            let target = &moves[at].0;
            let Some(from) = holders[at].clone().filter(|from| from != target) else { continue };
            self.barrier();
            match self.is_across() {
                true => self.swap_in_lanes(target, &from),
                false => self.line(format!("SWAP({}, {})", target.slot, from.slot)),
            }
            for holder in holders.iter_mut().flatten() {
                if *holder == from {
                    *holder = target.clone();
                } else if holder == target {
                    *holder = from.clone();
                }
            }
        }
        for at in copied.into_iter().filter(|&at| !self.vars.is_undefined(moves[at].1)) {
            let (target, source) = &moves[at];
            if self.is_across() {
                self.copy_in_lanes(target, holders[at].as_ref(), *source);
                continue;
            }
            let (count, cell) = match &holders[at] {
                Some(from) => (format!("{}.length", from.slot), from.cell("k")),
                None => (self.cell_count(*source), self.cell(*source, "k")),
            };
            self.line(format!("RESERVE({}, {}, {count});", target.cells, target.slot));
            self.barrier();
            self.line(format!("{} {}", self.over_cells(&count), self.write_cell(target, "k", &cell)));
            self.barrier();
        }
    }
}
