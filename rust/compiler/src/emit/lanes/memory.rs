//! Arrays in lanes. Where the lanes are elements, a cell of scratch is a vector, and a slot has one place for all of
//! them but a length for each. The first cell belongs to no slot, and takes the stores of lanes that are off.

use super::values::{picked, wide_type};
use crate::emit::Emitter;
use crate::emit::arrays::{MOST_LISTED_CELLS, Place};
use crate::ir::{Def, Op, Ty, Var};
use crate::memory::Point;

impl Place {
    fn wide_cell(&self, index: &str) -> String {
        format!("ALL_{}({}.at + {index})", self.cells, self.slot)
    }

    fn cell_type(&self) -> Ty {
        if self.cells == "INTS" { Ty::Int } else { Ty::Real }
    }
}

impl Emitter<'_> {
    /// The vector at an index, if the array's cells are vectors.
    fn wide_cell(&mut self, array: Var, index: &str) -> Option<String> {
        match (self.place(array), self.vars.def(array)) {
            (Some(place), _) => self.is_across().then(|| place.wide_cell(index)),
            (_, Def::Pack(_)) if self.varies(array) => Some(format!("{}[{index}]", self.name(array))),
            _ => None,
        }
    }

    /// Whether the cells are scalars side by side in a buffer.
    fn is_contiguous(&self, array: Var) -> bool {
        let is_made = self.place(array).is_some() || self.plan.memory.direct == Some(array);
        matches!(self.vars.def(array), Def::Input(_) | Def::Product) || (is_made && !self.is_across())
    }

    pub(super) fn read_in_lanes(&mut self, var: Var, op: Op, operands: [Var; 3]) {
        let [array, index, guard] = operands;
        if !self.varies(var) {
            let (value, name) = (self.operation(op, operands), self.name(var));
            if !(self.is_across() && self.is_divided() && self.place(array).is_some()) {
                return self.define(var, &value);
            }
            self.define(var, "0");
            return self.line(format!("{{ const int lane = first_lane(on); {name} = {value}; }}"));
        }
        if op == Op::Length || self.vars.ty(array) == Ty::Complexes {
            return self.define_lane_by_lane(var, op, operands);
        }
        let mask = if op == Op::Load { "on".into() } else { format!("(on & {})", self.wide(guard)) };
        let ty = wide_type(self.vars.ty(var));
        if !self.varies(index) {
            let at = self.folded_value(index, MOST_LISTED_CELLS);
            let cell = self.wide_cell(array, &at).unwrap_or_else(|| format!("({ty})({})", self.cell(array, &at)));
            let value = if op == Op::Load { cell } else { format!("ANY({mask}) ? {cell} : ({ty})(0)") };
            return self.define_in_lanes(var, Some(&value));
        }
        self.define_in_lanes(var, None);
        let (name, indices, mut gather) = (self.name(var), self.wide(index), String::new());
        if self.is_consecutive(index) && self.is_contiguous(array) {
            let first = self.first_lane_value(index);
            gather =
                format!("if (!ANY(~{mask})) {name} = *(global const Loose{ty}*)&{}; else ", self.cell(array, &first));
        }
        let (places, cell) = self.scattered_cells(array, &indices, &mask);
        self.line(format!("{gather}{{ const Ints at = {places}; EVERY_LANE {name}[lane] = {cell}; }}"));
    }

    /// A vector to be called `at`, and the cell that it then gives each lane. Those outside the mask get the first of
    /// the buffer, which even that of an empty array has.
    fn scattered_cells(&mut self, array: Var, indices: &str, mask: &str) -> (String, String) {
        let Some(Place { slot, cells }) = self.place(array) else {
            return (format!("{mask} & {indices}"), self.cell(array, "at[lane]"));
        };
        let (places, cell) =
            (format!("{mask} & ({indices} + {slot}.at)"), format!("{}[at[lane]]", cells.to_lowercase()));
        (if self.is_across() { format!("({places}) * WIDTH + IOTA") } else { places }, cell)
    }

    /// `mask` is "on" unless the index varies.
    pub(super) fn store_in_lanes(&mut self, array: Var, index: Var, value: Var, mask: &str) {
        let (ty, is_complex) = (self.vars.ty(array).cell(), self.vars.ty(array) == Ty::Complexes);
        if let Some(place) = self.place(array).filter(|_| self.is_across() && !is_complex) {
            let values = self.wide_number(value);
            let line = if self.varies(index) {
                let indices = self.wide(index);
                let ((places, cell), ty) = (self.scattered_cells(array, &indices, mask), wide_type(ty));
                format!("{{ const Ints at = {places}; const {ty} all = {values}; EVERY_LANE {cell} = all[lane]; }}")
            } else {
                let cell = place.wide_cell(&self.folded_value(index, MOST_LISTED_CELLS));
                format!("{cell} = {};", if self.is_divided() { picked(ty, mask, &values, &cell) } else { values })
            };
            return self.line(line);
        }
        if self.is_consecutive(index) && self.is_contiguous(array) && !is_complex {
            let first = self.first_lane_value(index);
            let (cell, values) = (self.cell(array, &first), self.wide_number(value));
            self.line(format!("if (!ANY(~{mask})) *(global Loose{}*)&{cell} = {values}; else", wide_type(ty)));
        }
        let at = self.value(index);
        self.line(format!("EACH_LANE({mask}) {{"));
        self.store(array, &at, value);
        self.line("}");
    }

    pub(super) fn define_array_in_lanes(&mut self, array: Var, point: Point) {
        match (self.vars.def(array), self.place(array)) {
            (Def::Pack(items), _) if self.varies(array) => {
                let parts: &[&str] = if self.vars.ty(array) == Ty::Complexes { &[".x", ".y"] } else { &[""] };
                let cells = items.iter().flat_map(|&item| parts.iter().map(move |part| (item, part)));
                let cells: Vec<String> = cells.map(|(item, part)| self.wide_number(item) + part).collect();
                let (ty, name) = (wide_type(self.vars.ty(array)), self.name(array));
                self.line(format!("const {ty} {name}[] = {{{}}};", cells.join(", ")));
            }
            (&Def::Op(op, [source, operand, value]), Some(place)) => {
                let is_new = op == Op::Resize && self.is_empty(source);
                if !is_new {
                    self.hand_on(&[(place, source)], &self.plan.memory.live_after[&point]);
                }
                match op {
                    Op::Store => self.store_in_lanes(array, operand, value, "on"),
                    _ => self.reserve_in_lanes(array, operand, !is_new),
                }
            }
            _ => self.define_array(array, point),
        }
    }

    /// Gives the array a length in each running lane. It `keeps` its cells, or else they hold anything.
    pub(super) fn reserve_in_lanes(&mut self, array: Var, count: Var, keeps: bool) {
        let Some(place) = self.place(array) else { return };
        let most = if self.varies(count) { format!("highest(on, {})", self.wide(count)) } else { self.value(count) };
        self.make_room(&place, &self.cells_for(array, &most), keeps);
        self.set_lengths(array, count);
    }

    fn make_room(&mut self, Place { slot, cells }: &Place, most: &str, keeps: bool) {
        self.line(match keeps || self.is_divided() {
            true => format!("{{ const long most = {most}; GROW({cells}, ALL_{cells}, {slot}, most) }}"),
            false => format!("{{ const long most = {most}; RESERVE({cells}, {slot}, most); }}"),
        });
    }

    pub(super) fn set_lengths(&mut self, array: Var, count: Var) {
        let Some(Place { slot, .. }) = self.place(array) else { return };
        let (counts, factor) = (self.wide(count), if self.vars.ty(array) == Ty::Complexes { "2 * " } else { "" });
        self.line(format!("{slot}_lengths = pick_ints(on, {factor}{counts}, {slot}_lengths);"));
    }

    pub fn swap_in_lanes(&mut self, first: &Place, second: &Place) {
        let (a, b, cells, ty) = (&first.slot, &second.slot, first.cells, wide_type(first.cell_type()));
        self.line(match self.is_divided() {
            true => format!("EXCHANGE({cells}, ALL_{cells}, {ty}, pick_{}, {a}, {b})", ty.to_lowercase()),
            false => format!("SWAP_LANES({a}, {b})"),
        });
    }

    /// `holder` is where the source is now, if it is in a slot.
    pub fn copy_in_lanes(&mut self, target: &Place, holder: Option<&Place>, source: Var) {
        let (ty, slot) = (target.cell_type(), &target.slot);
        let (lengths, cell) = match holder {
            Some(from) => (format!("{}_lengths", from.slot), from.wide_cell("k")),
            None => (
                format!("(Ints)((int)({}))", self.cell_count(source)),
                self.wide_cell(source, "k")
                    .unwrap_or_else(|| format!("({})({})", wide_type(ty), self.cell(source, "k"))),
            ),
        };
        self.line(format!("{{ const int copied = highest(on, {lengths});"));
        self.make_room(target, "copied", false);
        let own = target.wide_cell("k");
        let value = if self.is_divided() { picked(ty, "on", &cell, &own) } else { cell };
        self.line(format!("for (int k = 0; k < copied; k++) {own} = {value};"));
        self.line(format!("{slot}_lengths = pick_ints(on, {lengths}, {slot}_lengths); }}"));
    }
}
