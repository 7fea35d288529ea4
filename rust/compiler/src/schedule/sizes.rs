//! Typical values of an element's sizes, from the inputs of a call.

use rustc_hash::FxHashMap;

use super::Workload;
use crate::ir::{Def, Op, Stmt, Ty, Var, walk};
use crate::plan::Plan;

/// The cells of an array whose length cannot be told.
const USUAL_CELLS: f64 = 32.0;
/// A bound from here on is a precaution, and says nothing about the size that it bounds.
const FAR_BOUND: f64 = 1e5;

/// What a variable that no operation defines follows.
#[derive(Clone, Copy)]
enum Source {
    /// It runs up to this.
    Counter(Var),
    /// It counts those that a filter keeps of so many.
    Kept(Var),
}

pub struct Sizes<'s> {
    plan: &'s Plan,
    work: &'s Workload<'s>,
    /// Whether a size that cannot be told is taken to be the usual choice, and small.
    pub is_hopeful: bool,
    sources: FxHashMap<Var, Source>,
    /// The length of each array that is made.
    made: Vec<(Var, Var)>,
    known: FxHashMap<Var, Option<f64>>,
}

impl<'s> Sizes<'s> {
    pub fn new(plan: &'s Plan, work: &'s Workload<'s>) -> Sizes<'s> {
        let (mut sources, mut made) = (FxHashMap::default(), Vec::new());
        walk(&plan.program.main.block, &mut |stmt| match stmt {
            Stmt::For(each) => {
                sources.insert(each.index, Source::Counter(each.length));
                let counts = each.outputs.iter().filter_map(|output| Some(output.filter?.count));
                sources.extend(counts.map(|count| (count, Source::Kept(each.length))));
                made.extend(each.outputs.iter().map(|output| (output.array, each.length)));
                made.extend(each.carried.iter().filter_map(|it| Some((it.param, plan.program.vars.length(it.init)?))));
            }
            Stmt::Let(var) => {
                made.extend(plan.program.vars.made_by(*var, Op::Resize).map(|[_, length, _]| (*var, length)))
            }
            _ => {}
        });
        Sizes { plan, work, is_hopeful: false, sources, made, known: FxHashMap::default() }
    }

    pub fn typical(&mut self, var: Var) -> Option<f64> {
        if let Some(&known) = self.known.get(&var) {
            return known;
        }
        let vars = &self.plan.program.vars;
        let size = match (vars.def(var).clone(), self.sources.get(&var).copied()) {
            (_, Some(Source::Counter(length))) => self.typical(length).map(|length| length / 2.0),
            // Often they are the few distinct values of a vector.
            (_, Some(Source::Kept(length))) if self.is_hopeful => self.typical(length).map(f64::sqrt),
            (_, Some(Source::Kept(length))) => self.typical(length),
            (Def::Int(value), _) => Some(f64::from(value)),
            (Def::Real(bits), _) => Some(f64::from_bits(bits)),
            (Def::Element, _) => Some(self.work.elements as f64 / 2.0),
            (Def::Input(_), _) => {
                self.plan.input_vars.iter().position(|&input| input == var).and_then(|at| *self.work.inputs.get(at)?)
            }
            (Def::Op(Op::Select, [condition, yes, no]), _) => self.chosen(condition, yes, no),
            (Def::Op(Op::ToInt | Op::ToReal, [inner, ..]), _) => self.typical(inner),
            (Def::Op(Op::Negate, [inner, ..]), _) => self.typical(inner).map(|inner| -inner),
            (Def::Op(Op::ShiftRight, [whole, by, _]), _) => {
                self.typical(whole).zip(self.typical(by)).map(|(whole, by)| (whole / by.exp2()).floor())
            }
            (Def::Op(Op::Math(math), [inner, ..]), _) => self.typical(inner).and_then(|inner| math.apply(inner)),
            (Def::Op(Op::Min, [a, b, _]), _) => self.one_of([a, b], f64::min),
            (Def::Op(Op::Max, [a, b, _]), _) => self.one_of([a, b], f64::max).filter(|&size| size > 1.0),
            // As in the rows that are left below a pivot.
            (Def::Op(Op::Subtract, [a, b, _]), _) if !self.is_hopeful && self.typical(b).is_none() => {
                self.typical(a).filter(|&whole| whole > 1.0).map(|whole| whole / 2.0)
            }
            (Def::Op(op @ (Op::Add | Op::Subtract | Op::Multiply | Op::Divide), [a, b, _]), _) => {
                self.typical(a).zip(self.typical(b)).map(|(a, b)| match op {
                    Op::Add => a + b,
                    Op::Subtract => a - b,
                    Op::Multiply => a * b,
                    _ => a / b,
                })
            }
            _ => {
                let limit = vars.fact(var).limit.filter(|(limit, _)| *limit < var);
                limit.and_then(|(limit, _)| self.bound(limit)).map(|most| most / 2.0)
            }
        };
        let size = size.filter(|size| size.is_finite());
        self.known.insert(var, size);
        size
    }

    fn chosen(&mut self, condition: Var, yes: Var, no: Var) -> Option<f64> {
        if let Some([a, b, _]) = self.plan.program.vars.made_by(condition, Op::Less) {
            match self.typical(a).zip(self.typical(b)) {
                Some((a, b)) => return self.typical(if a < b { yes } else { no }),
                // The lesser of two may be far below the one that is known, as a rank is below the rows.
                None if [yes, no] == [a, b] => return None,
                None => {}
            }
        }
        let are_known = self.typical(yes).and(self.typical(no)).is_some();
        self.one_of([yes, no], f64::max).filter(|_| !self.is_hopeful || are_known)
    }

    /// Where only one side can be told, it stands for both.
    fn one_of(&mut self, [a, b]: [Var; 2], pick: fn(f64, f64) -> f64) -> Option<f64> {
        match self.typical(a).zip(self.typical(b)) {
            Some((a, b)) => Some(pick(a, b)),
            None => self.bound(a).or_else(|| self.bound(b)),
        }
    }

    fn bound(&mut self, var: Var) -> Option<f64> {
        self.typical(var).filter(|size| size.abs() < FAR_BOUND || !self.plan.program.vars.is_constant(var))
    }

    /// The passes of a loop that halves or doubles an integer, as searches and sorts do, or that adds up what a filter
    /// keeps until it has enough, where that can be seen.
    pub fn passes(&mut self, stmt: &Stmt) -> Option<f64> {
        let (Stmt::Loop { body, params, .. }, vars) = (stmt, &self.plan.program.vars) else { return None };
        let (mut is_logarithmic, mut tops_up) = (false, false);
        let is_kept = |var: &Var| matches!(self.sources.get(var), Some(Source::Kept(_)));
        walk(body, &mut |inner| {
            let Stmt::Let(var) = inner else { return };
            let terms = vars.made_by(*var, Op::Add);
            tops_up |=
                terms.is_some_and(|terms| terms.iter().any(is_kept) && terms.iter().any(|it| params.contains(it)));
            is_logarithmic |= match *vars.def(*var) {
                Def::Op(Op::Add, [a, b, _]) => a == b && params.contains(&a) && vars.ty(a) == Ty::Int,
                Def::Op(Op::ShiftRight, [_, by, _]) => vars.as_int(by) == Some(1),
                Def::Op(Op::Divide, [_, by, _]) => vars.as_int(by) == Some(2),
                _ => false,
            };
        });
        is_logarithmic.then_some(8.0).or(tops_up.then_some(2.0))
    }

    /// The integers and the reals that the slots take together.
    pub fn scratch_cells(&mut self) -> [usize; 2] {
        let (memory, vars) = (&self.plan.memory, &self.plan.program.vars);
        let mut largest = vec![0.0_f64; memory.slots.len()];
        let lengths = memory.slot_of.keys().filter_map(|&array| Some((array, vars.length(array)?)));
        for (array, length) in lengths.chain(self.made.clone()) {
            let width = if vars.ty(array) == Ty::Complexes { 2.0 } else { 1.0 };
            if let Some((&slot, cells)) = memory.slot_of.get(&array).zip(self.typical(length)) {
                largest[slot] = largest[slot].max(width * cells);
            }
        }
        // Slots are swapped, so one whose arrays cannot be told is likely to be as large as another.
        [Ty::Ints, Ty::Reals].map(|ty| {
            let own =
                || largest.iter().zip(&memory.slots).filter(move |(_, kind)| **kind == ty).map(|(&cells, _)| cells);
            let most = own().fold(USUAL_CELLS, f64::max);
            own().map(|cells| if cells > 0.0 { cells } else { most }).sum::<f64>().min(f64::from(i32::MAX)) as usize
        })
    }
}
