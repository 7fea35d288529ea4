//! Fuses a producer into its consumers: an array that is only loaded from is not stored, and each load computes
//! its cell instead. That pays if the cell is cheap, or is loaded at most once.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::rebuild::rebuild;
use crate::ir::{Def, Effects, For, Label, Op, Program, Stmt, Ty, Var, VarSet, Vars, walk};
use crate::site::{Crew, Site, SiteKind};

/// A cell of this cost is as cheap to compute again as to store and load.
pub(super) const CHEAP: usize = 12;
/// The most code that copying a producer into several loads may make.
const MOST_COPIED: usize = 1500;
const LOOP_COST: usize = 100;

pub fn inline_producers(program: &mut Program) {
    let mut survey = Survey::new(program);
    survey.block(&program.main.block);
    survey.other_uses.extend(&program.main.results);
    let mut inlined: FxHashMap<Var, Weight> = FxHashMap::default();
    let mut overtaken = None;
    for producer in &survey.producers {
        let mut weight = Weight::of(program, producer.each, &inlined);
        weight.cost -= survey.saved_divisions(producer.each);
        if survey.pays_to_inline(producer, &weight, program.crew) {
            let passes_error = |_: &_| survey.passes_any(producer, &survey.events.errors);
            overtaken = overtaken.or(weight.effects.assumes.filter(passes_error));
            inlined.insert(producer.each.outputs[0].array, weight);
        }
    }
    program.has_moved_conditions |= inlined.values().any(|weight| weight.effects.signals());
    if let Some(assumption) = overtaken {
        program.doubt_errors(assumption);
    }
    let chosen: VarSet = inlined.into_keys().collect();
    if !chosen.is_empty() {
        rebuild(program, &chosen);
    }
}

pub(super) fn cost_of(vars: &Vars, block: &[Stmt]) -> usize {
    let mut cost = 0;
    walk(block, &mut |stmt| {
        cost += match stmt {
            Stmt::Let(var) => match vars.def(*var) {
                Def::Op(Op::Divide, _) if vars.ty(*var) == Ty::Real => CHEAP,
                Def::Op(op, _) => op.cost(),
                _ => CHEAP,
            },
            Stmt::For(_) | Stmt::Loop { .. } | Stmt::Recursive { .. } | Stmt::Call { .. } | Stmt::Draw(_) => LOOP_COST,
            _ => 1,
        };
    });
    cost
}

/// What computing one cell involves, counting the producers that are inlined into it.
struct Weight {
    cost: usize,
    effects: Effects,
    arrays_read: VarSet,
}

impl Weight {
    fn of(program: &Program, each: &For, inlined: &FxHashMap<Var, Weight>) -> Weight {
        let mut weight = Weight {
            cost: cost_of(&program.vars, &each.body),
            effects: program.effects(&each.body),
            arrays_read: VarSet::default(),
        };
        walk(&each.body, &mut |stmt| {
            let mut operands = stmt.operands(&program.vars);
            operands.dedup();
            for array in operands.into_iter().filter(|&var| program.vars.ty(var).is_array()) {
                weight.arrays_read.insert(array);
                if let Some(inner) = inlined.get(&array) {
                    weight.cost += inner.cost;
                    weight.effects = weight.effects.union(inner.effects);
                    weight.arrays_read.extend(&inner.arrays_read);
                }
            }
        });
        weight
    }
}

/// A statement that encloses code. Statements are numbered in the order in which they are written.
#[derive(Clone, Copy)]
struct Enclosure {
    start: usize,
    repeats: bool,
    /// The index and length of a `For`.
    counter: Option<(Var, Var)>,
    /// Whether a team could not share it out, or would run part of it twice.
    is_ordered: bool,
}

struct Producer<'p> {
    each: &'p For,
    place: usize,
    depth: usize,
}

struct Load {
    index: Var,
    is_guarded: bool,
    place: usize,
    within: Vec<Enclosure>,
}

struct Survey<'p> {
    vars: &'p Vars,
    sites: &'p [Site],
    place: usize,
    within: Vec<Enclosure>,
    producers: Vec<Producer<'p>>,
    loads: FxHashMap<Var, Vec<Load>>,
    other_uses: VarSet,
    consumed_at: FxHashMap<Var, Vec<usize>>,
    /// Where each enclosing statement ends, by where it starts.
    ends: FxHashMap<usize, usize>,
    label_places: FxHashMap<Label, usize>,
    /// The place of each jump, and of its label.
    jumps: Vec<(usize, usize)>,
    events: Events,
}

/// The places of what shows that a check has come late.
#[derive(Default)]
struct Events {
    errors: Vec<usize>,
    output: Vec<usize>,
    /// The loops that may not end.
    open_loops: Vec<usize>,
}

impl<'p> Survey<'p> {
    fn new(Program { vars, sites, .. }: &'p Program) -> Survey<'p> {
        let (place, within, producers, loads, other_uses, consumed_at, ends, label_places, jumps, events) =
            Default::default();
        Survey {
            vars,
            sites,
            place,
            within,
            producers,
            loads,
            other_uses,
            consumed_at,
            ends,
            label_places,
            jumps,
            events,
        }
    }

    fn block(&mut self, block: &'p [Stmt]) {
        for stmt in block {
            self.place += 1;
            let start = self.place;
            self.note_uses(stmt);
            let counter = if let Stmt::For(each) = stmt { Some((each.index, each.length)) } else { None };
            let repeats = !matches!(stmt, Stmt::If { .. } | Stmt::Region { .. });
            let is_ordered = if let Stmt::For(each) = stmt { each.is_ordered() } else { repeats };
            self.within.push(Enclosure { start, repeats, counter, is_ordered });
            stmt.blocks().for_each(|inner| self.block(inner));
            self.within.pop();
            if stmt.blocks().next().is_some() {
                self.ends.insert(start, self.place);
            }
            if let Stmt::For(each) = stmt {
                self.other_uses.extend(stmt.yields());
                if each.carried.is_empty()
                    && each.folds.is_empty()
                    && matches!(each.outputs[..], [only] if only.filter.is_none())
                {
                    self.producers.push(Producer { each, place: self.place, depth: self.within.len() });
                }
            }
        }
    }

    fn note_uses(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Let(var) => {
                if let Def::Op(op @ (Op::Load | Op::LoadIf), [array, index, _]) = *self.vars.def(*var) {
                    let load =
                        Load { index, is_guarded: op == Op::LoadIf, place: self.place, within: self.within.clone() };
                    return self.loads.entry(array).or_default().push(load);
                }
            }
            Stmt::Region { label, .. } | Stmt::Loop { label, .. } | Stmt::Recursive { label, .. } => {
                self.label_places.insert(*label, self.place);
                self.events.open_loops.extend((!matches!(stmt, Stmt::Region { .. })).then_some(self.place));
            }
            Stmt::Check { site, .. } if self.sites[*site].kind == SiteKind::Error => {
                self.events.errors.push(self.place)
            }
            Stmt::Say(_) => self.events.output.push(self.place),
            Stmt::Jump { label, .. } => self.jumps.push((self.place, self.label_places[label])),
            _ => {}
        }
        self.other_uses.extend(stmt.operands(self.vars));
        stmt.consumed(self.vars)
            .into_iter()
            .for_each(|array| self.consumed_at.entry(array).or_default().push(self.place));
    }

    fn loads_from(&self, each: &For) -> &[Load] {
        self.loads.get(&each.outputs[0].array).map_or(&[], Vec::as_slice)
    }

    /// The cost of finding a cell's row and column from its index, if every load comes with both.
    fn saved_divisions(&self, each: &For) -> usize {
        let loads = self.loads_from(each);
        let saving = |stmt: &Stmt| match *stmt {
            Stmt::Let(var) => match *self.vars.def(var) {
                Def::Op(op @ (Op::Divide | Op::Remainder), [index, rows, _]) if index == each.index => {
                    let is_known = |load: &Load| match self.vars.made_by(load.index, Op::Offset) {
                        Some([.., own]) => own == rows,
                        None => self.vars.as_int(load.index) == Some(0) || self.is_counter_below(load, rows),
                    };
                    loads.iter().all(is_known).then(|| op.cost())
                }
                _ => None,
            },
            _ => None,
        };
        each.body.iter().filter_map(saving).sum()
    }

    fn is_counter_below(&self, load: &Load, length: Var) -> bool {
        load.within.iter().any(|enclosure| enclosure.counter == Some((load.index, length)))
    }

    /// The places after a producer that may run before its last cell is loaded.
    fn span(&self, producer: &Producer) -> RangeInclusive<usize> {
        let reach = |load: &Load| {
            let outermost = load.within[producer.depth..].iter().find(|enclosure| enclosure.repeats);
            outermost.map_or(load.place, |enclosure| self.ends[&enclosure.start])
        };
        producer.place + 1..=self.loads_from(producer.each).iter().map(reach).max().unwrap_or(0)
    }

    fn passes_any(&self, producer: &Producer, places: &[usize]) -> bool {
        let span = self.span(producer);
        places.iter().any(|place| span.contains(place))
    }

    /// Whether checks that end the element can be left until the cells are loaded. A loop after the last load is not
    /// in the way, since the checks of the cell that it works on have been made.
    fn can_delay_checks(&self, producer: &Producer) -> bool {
        let last_load = self.loads_from(producer.each).last().map_or(0, |load| load.place);
        !self.passes_any(producer, &self.events.output)
            && !self.events.open_loops.iter().any(|place| (producer.place + 1..last_load).contains(place))
    }

    fn pays_to_inline(&self, producer: &Producer, weight: &Weight, crew: Crew) -> bool {
        let array = producer.each.outputs[0].array;
        let Some(loads) = self.loads.get(&array).filter(|_| !self.other_uses.contains(&array)) else { return false };
        let span = self.span(producer);
        // Reading an array after its update would turn that update from a store into a copy.
        let is_updated = |read: &Var| {
            self.consumed_at.get(read).is_some_and(|places| places.iter().any(|place| span.contains(place)))
        };
        if weight.effects.draws || weight.effects.leaves || weight.arrays_read.iter().any(is_updated) {
            return false;
        }
        // A team's arrays must fit in local memory, where finding a cell is cheap beside storing a copy.
        let cheap = if crew == Crew::Team && self.only_moves_cells(producer.each) { 2 * CHEAP } else { CHEAP };
        if weight.cost <= cheap && !weight.effects.any() {
            return true;
        }
        let is_in_order = |load: &Load| load.within[producer.depth..].iter().any(|enclosure| enclosure.is_ordered);
        if crew.shares_loops() && weight.cost > CHEAP && loads.iter().any(is_in_order) {
            return false;
        }
        let once = self.are_disjoint(loads) && loads.iter().all(|load| self.is_injective(load, producer.depth))
            || matches!(&loads[..], [only] if self.is_rearranging(only, producer));
        let may_be_skipped = || self.jumps.iter().any(|(place, label)| span.contains(place) && *label < producer.place);
        once && (loads.len() == 1 || weight.cost * loads.len() <= MOST_COPIED)
            && (!weight.effects.any() || (self.cover_every_cell(loads, producer) && !may_be_skipped()))
            && (!weight.effects.stops || self.can_delay_checks(producer))
    }

    fn only_moves_cells(&self, each: &For) -> bool {
        let mut computes = false;
        walk(&each.body, &mut |stmt| {
            let Stmt::Let(var) = *stmt else { return };
            let moves = matches!(self.vars.def(var), Def::Op(Op::Load | Op::LoadIf | Op::Select, _));
            computes |= !moves && !matches!(self.vars.ty(var), Ty::Int | Ty::Bool);
        });
        !computes
    }

    /// Whether each pass of the loops around the load reads another cell.
    fn is_injective(&self, load: &Load, depth: usize) -> bool {
        let mut parts = vec![load.index];
        let mut next = 0;
        while let Some(&part) = parts.get(next) {
            match *self.vars.def(part) {
                Def::Op(Op::Offset, [row, column, _]) => parts.extend([row, column]),
                Def::Op(Op::Add | Op::Subtract, [a, b, _]) => {
                    parts.push(a.max(b));
                    parts.extend(self.vars.is_global(a.max(b)).then_some(a.min(b)));
                }
                _ => {}
            }
            next += 1;
        }
        let varies = |enclosure: &Enclosure| enclosure.counter.is_some_and(|(index, _)| parts.contains(&index));
        load.within[depth..].iter().filter(|enclosure| enclosure.repeats).all(varies)
    }

    /// Whether the load runs no more often than there are cells, at a place that arithmetic gives, as in a transpose.
    fn is_rearranging(&self, load: &Load, producer: &Producer) -> bool {
        let mut loops = load.within[producer.depth..].iter().filter(|enclosure| enclosure.repeats);
        let (Some(Enclosure { counter: Some((index, passes)), .. }), None) = (loops.next(), loops.next()) else {
            return false;
        };
        let cells = producer.each.length;
        let is_shorter = self.vars.made_by(*passes, Op::Min).is_some_and(|[a, b, _]| a == cells || b == cells);
        let (mut open, mut seen) = (vec![load.index], VarSet::default());
        while let Some(part) = open.pop() {
            match *self.vars.def(part) {
                _ if part <= *index || self.vars.is_global(part) || !seen.insert(part) => {}
                Def::Op(op, _) if op.is_total() => open.extend(self.vars.operands(part)),
                _ => return false,
            }
        }
        *passes == cells || is_shorter
    }

    /// The constant row or column, or the constant index, that sets a load apart.
    fn fixed_part(&self, load: &Load) -> Option<(bool, i32)> {
        let (row, column) = self
            .vars
            .made_by(load.index, Op::Offset)
            .map_or((load.index, None), |[row, column, _]| (row, Some(column)));
        match (self.vars.as_int(row), column.map(|column| self.vars.as_int(column))) {
            (Some(row), _) => Some((true, row)),
            (None, Some(column)) => column.map(|column| (false, column)),
            (None, None) => Some((false, 0)),
        }
    }

    fn are_disjoint(&self, loads: &[Load]) -> bool {
        let parts: Option<Vec<(bool, i32)>> = loads.iter().map(|load| self.fixed_part(load)).collect();
        loads.len() == 1
            || parts.is_some_and(|parts| {
                parts.iter().enumerate().all(|(at, part)| part.0 == parts[0].0 && !parts[..at].contains(part))
            })
    }

    /// Whether the loads, which are disjoint, surely read the whole array.
    fn cover_every_cell(&self, loads: &[Load], producer: &Producer) -> bool {
        let length = producer.each.length;
        loads.iter().all(|load| {
            let counters: Option<Vec<(Var, Var)>> =
                load.within[producer.depth..].iter().map(|enclosure| enclosure.counter).collect();
            let Some(counters) = counters.filter(|_| !load.is_guarded) else { return false };
            let extent = |part: Var| counters.iter().find(|(index, _)| *index == part).map(|&(_, length)| length);
            let Some([row, column, rows]) = self.vars.made_by(load.index, Op::Offset) else {
                return loads.len() == 1 && extent(load.index) == Some(length);
            };
            let all_rows = match self.vars.as_int(row) {
                Some(_) => {
                    self.vars.as_int(rows) == Some(loads.len() as i32)
                        && load.within.last().map(|inner| inner.start)
                            == loads[0].within.last().map(|inner| inner.start)
                }
                None => loads.len() == 1 && extent(row) == Some(rows),
            };
            let factors = self.vars.made_by(length, Op::Multiply).map(|[a, b, _]| [a, b]);
            all_rows
                && extent(column)
                    .is_some_and(|columns| factors == Some([rows, columns]) || factors == Some([columns, rows]))
        })
    }
}
