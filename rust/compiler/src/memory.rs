//! The memory plan. Each array that an element makes lives in a *slot*: a place in the element's scratch that
//! grows when it is too small and is otherwise reused. Arrays that are never live together share a slot, so memory
//! is bounded by the live values however long a loop runs. An array that is not needed again hands its slot on
//! instead of being copied, which is what makes `x[i] <- v` an update in place.

use petgraph::graphmap::UnGraphMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::ir::{Block, Def, For, Label, Program, Stmt, Ty, Var, VarSet, Vars, count_statements, walk};
use crate::refusal::Refusal;

/// A point at which arrays may be handed on, named by its statement's place in the order of writing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Point {
    Statement(usize),
    EndOfPass(usize),
}

pub struct MemoryPlan {
    /// Whether each slot is in the integer or the real scratch.
    pub slots: Vec<Ty>,
    pub slot_of: FxHashMap<Var, usize>,
    /// What is still needed after each point: arrays in slots and, where there is recursion, scalars too.
    pub live_after: FxHashMap<Point, VarSet>,
    /// The array that is written straight into the dense result.
    pub direct: Option<Var>,
    pub recurses: bool,
}

impl MemoryPlan {
    pub fn new(program: &Program, dense: bool) -> Result<MemoryPlan, Refusal> {
        let (mut recurses, mut statements) = (false, 0);
        walk(&program.main.block, &mut |stmt| {
            recurses |= matches!(stmt, Stmt::Recursive { .. });
            statements += 1;
        });
        let direct = program.main.results.first().copied().filter(|&array| dense && is_only_returned(program, array));
        let (conflicts, affinities, live_after, labels) = Default::default();
        let mut liveness = Liveness {
            vars: &program.vars,
            recurses,
            direct,
            place: statements,
            conflicts,
            affinities,
            live_after,
            labels,
        };
        for routine in &program.routines {
            let mut uses_scratch = false;
            let owns = |var: &Var| program.vars.ty(*var).is_array() && !matches!(program.vars.def(*var), Def::Pack(_));
            walk(&routine.body.block, &mut |stmt| {
                uses_scratch |= stmt.results().iter().chain(&stmt.params()).any(owns)
            });
            if uses_scratch {
                return Err(Refusal::because(format!("The library routine `{}` makes a long vector.", routine.name)));
            }
        }
        let mut live = VarSet::default();
        liveness.read(&program.main.results, &mut live);
        liveness.block(&program.main.block, &mut live);
        let (slots, slot_of) = liveness.colour();
        Ok(MemoryPlan { slots, slot_of, live_after: liveness.live_after, direct, recurses })
    }
}

fn is_only_returned(program: &Program, array: Var) -> bool {
    let makes = |stmt: &Stmt| matches!(stmt, Stmt::For(each) if each.outputs.iter().any(|out| out.array == array && out.filter.is_none()));
    program.main.block.iter().any(makes)
        && program.main.block.iter().all(|stmt| !stmt.reads(&program.vars).contains(&array))
}

struct Liveness<'p> {
    vars: &'p Vars,
    recurses: bool,
    direct: Option<Var>,
    /// Counts down, because the analysis runs backwards.
    place: usize,
    conflicts: UnGraphMap<Var, (), FxBuildHasher>,
    affinities: UnGraphMap<Var, (), FxBuildHasher>,
    live_after: FxHashMap<Point, VarSet>,
    /// What a jump to each label sets, and what else is live there.
    labels: FxHashMap<Label, (Vec<Var>, VarSet)>,
}

impl Liveness<'_> {
    fn is_in_slot(&self, var: Var) -> bool {
        // A private array would not outlast a recursive call.
        let is_private = matches!(self.vars.def(var), Def::Pack(_)) && !self.recurses;
        self.vars.ty(var).is_array() && !self.vars.is_global(var) && !is_private && Some(var) != self.direct
    }

    fn read(&self, vars: &[Var], live: &mut VarSet) {
        let is_tracked = |&&var: &&Var| {
            self.is_in_slot(var) || (self.recurses && !self.vars.is_global(var) && !self.vars.ty(var).is_array())
        };
        live.extend(vars.iter().filter(is_tracked));
    }

    /// Defines `vars` together, at a point where `live` is needed afterwards.
    fn define(&mut self, vars: &[Var], live: &mut VarSet) {
        let arrays: Vec<Var> = vars.iter().copied().filter(|&var| self.is_in_slot(var)).collect();
        live.extend(&arrays);
        for &array in &arrays {
            self.conflicts.add_node(array);
            for &other in live.iter().filter(|&&other| other != array && self.vars.ty(other).is_array()) {
                self.conflicts.add_edge(array, other, ());
            }
        }
        live.retain(|var| !vars.contains(var));
    }

    fn hand_on(&mut self, point: Point, sources: &[Var], targets: &[Var], live: &mut VarSet) {
        self.live_after.insert(point, live.clone());
        for (&source, &target) in sources.iter().zip(targets) {
            if self.is_in_slot(source) && self.is_in_slot(target) {
                self.affinities.add_edge(source, target, ());
            }
        }
        self.read(sources, live);
    }

    /// Adds what a repeated body needs from outside: what it reads, and what is live where it may jump to.
    fn needed_throughout(&self, stmt: &Stmt, live: &mut VarSet) {
        let (mut read, mut defined) = (stmt.yields(), stmt.params());
        for block in stmt.blocks() {
            walk(block, &mut |inner| {
                read.extend(inner.operands(self.vars).into_iter().chain(inner.yields()));
                defined.extend(inner.results().into_iter().chain(inner.params()));
                if let Stmt::Jump { label, .. } = inner {
                    read.extend(self.labels.get(label).into_iter().flat_map(|(_, there)| there));
                }
            });
        }
        let defined: VarSet = defined.into_iter().collect();
        read.retain(|var| !defined.contains(var));
        self.read(&read, live);
    }

    fn block(&mut self, block: &Block, live: &mut VarSet) {
        for stmt in block.iter().rev() {
            let place = self.place - count_statements(std::slice::from_ref(stmt));
            self.statement(stmt, place, live);
            self.place = place;
        }
    }

    fn statement(&mut self, stmt: &Stmt, place: usize, live: &mut VarSet) {
        let point = Point::Statement(place);
        self.define(&stmt.results(), live);
        match stmt {
            Stmt::Let(var) if self.is_in_slot(*var) => {
                self.hand_on(point, &stmt.consumed(self.vars), &[*var], live);
                self.read(self.vars.operands(*var), live);
            }
            Stmt::If { condition, then, otherwise } => {
                let mut other = live.clone();
                self.block(otherwise, &mut other);
                self.block(then, live);
                live.extend(other);
                self.read(&[*condition], live);
            }
            Stmt::Region { label, body, results } => {
                self.labels.insert(*label, (results.clone(), live.clone()));
                self.block(body, live);
            }
            Stmt::Jump { label, args } => {
                let (targets, there) = self.labels[label].clone();
                *live = there;
                self.hand_on(point, args, &targets, live);
            }
            Stmt::Loop { label, params, args, body } | Stmt::Recursive { label, params, args, body, .. } => {
                if matches!(stmt, Stmt::Loop { .. }) {
                    live.clear();
                }
                self.needed_throughout(stmt, live);
                let targets = if matches!(stmt, Stmt::Loop { .. }) { params.clone() } else { stmt.results() };
                self.labels.insert(*label, (targets, live.clone()));
                self.block(body, &mut live.clone());
                self.define(params, live);
                self.hand_on(point, args, params, live);
            }
            Stmt::Recurse { args, .. } => self.hand_on(point, args, &[], live),
            Stmt::For(each) => self.each(stmt, each, place, live),
            _ => self.read(&stmt.operands(self.vars), live),
        }
    }

    fn each(&mut self, stmt: &Stmt, each: &For, place: usize, live: &mut VarSet) {
        let column = |pick: fn(&crate::ir::Carried) -> Var| each.carried.iter().map(pick).collect::<Vec<_>>();
        let params = column(|carried| carried.param);
        self.hand_on(Point::Statement(place), &params, &column(|carried| carried.result), &mut live.clone());
        self.needed_throughout(stmt, live);
        let outside = live.clone();
        let in_progress: Vec<Var> =
            stmt.results().into_iter().filter(|result| each.carried.iter().all(|own| own.result != *result)).collect();
        self.read(&in_progress, live);
        self.read(&[each.length, each.index], live);
        let mut inside = live.clone();
        self.hand_on(Point::EndOfPass(place), &column(|carried| carried.next), &params, &mut inside);
        self.read(&stmt.yields(), &mut inside);
        self.block(&each.body, &mut inside);
        self.define(&[params.clone(), in_progress].concat(), live);
        *live = outside;
        self.read(&[each.length], live);
        self.hand_on(Point::Statement(place), &column(|carried| carried.init), &params, live);
    }

    /// Gives each array a slot that none of its conflicts has, preferring that of an array that it is handed from.
    fn colour(&self) -> (Vec<Ty>, FxHashMap<Var, usize>) {
        let (mut slots, mut slot_of) = (Vec::new(), FxHashMap::<Var, usize>::default());
        let mut arrays: Vec<Var> = self.conflicts.nodes().collect();
        arrays.sort();
        for array in arrays {
            let scratch = if self.vars.ty(array) == Ty::Ints { Ty::Ints } else { Ty::Reals };
            let taken: Vec<usize> =
                self.conflicts.neighbors(array).filter_map(|other| slot_of.get(&other).copied()).collect();
            let preferred = self.affinities.neighbors(array).filter_map(|other| slot_of.get(&other).copied());
            let free = preferred.chain(0..slots.len()).find(|slot| slots[*slot] == scratch && !taken.contains(slot));
            let slot = free.unwrap_or_else(|| {
                slots.push(scratch);
                slots.len() - 1
            });
            slot_of.insert(array, slot);
        }
        (slots, slot_of)
    }
}
