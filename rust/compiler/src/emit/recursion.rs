//! Recursion with an explicit stack, which OpenCL C lacks.
//!
//! A call saves the caller's live scalars in a frame and swaps the function's slots with the frame's. Frames form a
//! list in the integer scratch and are never freed, so the next call at the same depth reuses the frame and the
//! room of its slots. Arguments and results pass through variables and slots that no frame saves.

use super::Emitter;
use super::arrays::{Place, scratch_macro};
use super::expressions::c_type;
use crate::ir::{Label, Stmt, Ty, Var, VarSet, walk};
use crate::memory::Point;

/// R stops at this depth unless `options(expressions)` says otherwise, so deeper calls are left to it.
pub const DEEPEST: usize = 5000;

/// A frame starts with: the next frame, the frame before, its place in the real scratch, and the return point.
const HEADER: usize = 4;

#[derive(Clone)]
pub struct Function {
    name: String,
    params: Vec<Var>,
    results: Vec<Var>,
    own: VarSet,
    slots: Vec<usize>,
    /// For each call so far, the code that takes a return back to it.
    returns: String,
    /// The most integer and real cells that a call saves.
    saved: [usize; 2],
}

impl Emitter<'_> {
    pub fn recursive(&mut self, stmt: &Stmt, point: Point) {
        let Stmt::Recursive { label, params, args, body, results } = stmt else { return };
        let mut own: VarSet = params.iter().copied().collect();
        walk(body, &mut |inner| own.extend(inner.results().into_iter().chain(inner.params())));
        let mut slots: Vec<usize> = own.iter().filter_map(|var| self.plan.memory.slot_of.get(var).copied()).collect();
        slots.sort_unstable();
        slots.dedup();
        let name = format!("call{}", self.calls.len());
        self.declarations.push(format!("int {name}_frame = -1, {name}_first = -1, {name}_from = 0;"));
        for (kind, passed) in [("in", params), ("out", results)] {
            for (at, &var) in passed.iter().enumerate() {
                let (ty, blank) =
                    if self.vars.ty(var).is_array() { ("Slot", "{0, 0, 0}") } else { (c_type(self.vars.ty(var)), "0") };
                self.declarations.push(format!("{ty} {name}_{kind}{at} = {blank};"));
            }
        }
        let function = Function {
            name: name.clone(),
            params: params.clone(),
            results: results.clone(),
            own,
            slots,
            returns: String::new(),
            saved: [0, 0],
        };
        self.send(&format!("{name}_in"), args, point);
        self.line(format!("{name}_from = 0;"));
        self.mark_way_in(body);
        self.calls.insert(*label, function);
        self.line(format!("{name}:;"));
        self.send_on(body);
        self.poll();
        self.receive(&format!("{name}_in"), params);
        self.block(body, None);
        let Function { returns, saved: [integers, reals], .. } = self.calls[label].clone();
        self.declarations.push(format!("const int {name}_integers = {integers}, {name}_reals = {reals};"));
        self.line(format!("{name}_return:;"));
        self.lines(&returns);
        self.receive(&format!("{name}_out"), results);
    }

    fn send(&mut self, prefix: &str, values: &[Var], point: Point) {
        let mut moves = Vec::new();
        for (at, &var) in values.iter().enumerate() {
            if self.vars.ty(var).is_array() {
                moves.push((Place { slot: format!("{prefix}{at}"), cells: scratch_macro(self.vars.ty(var)) }, var));
            } else {
                let value = self.value(var);
                self.line(format!("{prefix}{at} = {value};"));
            }
        }
        self.hand_on(&moves, &self.plan.memory.live_after[&point]);
    }

    fn receive(&mut self, prefix: &str, targets: &[Var]) {
        for (at, &var) in targets.iter().enumerate() {
            match self.place(var) {
                Some(place) => self.line(format!("SWAP({}, {prefix}{at})", place.slot)),
                None => self.define(var, &format!("{prefix}{at}")),
            }
        }
    }

    pub fn return_from(&mut self, label: Label, values: &[Var], point: Point) {
        let name = self.calls[&label].name.clone();
        self.send(&format!("{name}_out"), values, point);
        self.line(format!("goto {name}_return;"));
    }

    /// Each variable that a call must keep, and its cell in the frame; then how many cells of each kind that takes.
    fn frame_cells(&mut self, function: &Function, point: Point) -> (Vec<(String, String)>, [usize; 2]) {
        let mut live: Vec<Var> = self.plan.memory.live_after[&point].intersection(&function.own).copied().collect();
        live.sort();
        let (mut integers, mut reals) = (vec![], vec![]);
        for var in live.into_iter().filter(|&var| !self.vars.ty(var).is_array()) {
            let name = self.name(var);
            match self.vars.ty(var) {
                Ty::Complex => reals.extend([format!("{name}.x"), format!("{name}.y")]),
                Ty::Real => reals.push(name),
                _ => integers.push(name),
            }
        }
        // A function inside this one may be part way through its own calls.
        integers.extend(
            self.calls
                .values()
                .map(|other| format!("{}_from", other.name))
                .filter(|from| *from != format!("{}_from", function.name)),
        );
        integers.sort();
        let (frame, first) = (format!("{}_frame", function.name), HEADER + 3 * function.slots.len());
        let sizes = [first + integers.len(), reals.len()];
        let in_integers =
            integers.into_iter().enumerate().map(|(at, name)| (name, format!("INTS({frame} + {})", first + at)));
        let in_reals =
            reals.into_iter().enumerate().map(|(at, name)| (name, format!("REALS(INTS({frame} + 2) + {at})")));
        (
            in_integers
                .chain(in_reals)
                .chain([(format!("{}_from", function.name), format!("INTS({frame} + 3)"))])
                .collect(),
            sizes,
        )
    }

    pub fn recurse(&mut self, label: Label, args: &[Var], results: &[Var], place: usize) {
        let (mut function, point) = (self.calls[&label].clone(), Point::Statement(place));
        let (cells, sizes) = self.frame_cells(&function, point);
        function.saved = [0, 1].map(|kind| function.saved[kind].max(sizes[kind]));
        let Function { name, slots, params, results: declared, .. } = &function;
        debug_assert_eq!((params.len(), declared.len()), (args.len(), results.len()));
        self.send(&format!("{name}_in"), args, point);
        self.line(format!("if (++depth > {DEEPEST}) {{ site = TOO_DEEP; goto ended; }}"));
        self.line(format!("PUSH_FRAME({name})"));
        let swap_slots = |this: &mut Self| {
            slots
                .iter()
                .enumerate()
                .for_each(|(at, slot)| this.line(format!("SWAP_SAVED(s{slot}, {name}_frame + {})", HEADER + 3 * at)));
        };
        cells.iter().for_each(|(variable, cell)| self.line(format!("{cell} = {variable};")));
        swap_slots(self);
        self.lines(&format!("{name}_from = {place};\ngoto {name};\nresume{place}:;\nresume = 0;"));
        self.receive(&format!("{name}_out"), results);
        // The caller's variables come back first, since the loops on the way test them.
        let back = self.captured(|this| {
            this.line(format!("if ({name}_from == {place}) {{"));
            swap_slots(this);
            cells.iter().for_each(|(variable, cell)| this.line(format!("{variable} = {cell};")));
            this.line(format!("{name}_frame = INTS({name}_frame + 1); depth--;"));
            this.lines(&format!("resume = {place};\ngoto {name};\n}}"));
        });
        function.returns += &back;
        self.calls.insert(label, function);
    }
}
