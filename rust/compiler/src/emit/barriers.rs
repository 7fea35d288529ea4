//! Barriers between a team's accesses to its arrays. Outside shared loops every member reads and the first one writes.
//! A barrier is written only before an access that might clash with one since the last barrier.

use std::collections::BTreeSet;

use super::Emitter;
use crate::ir::{Def, Op, Stmt, Var, walk};

/// Sets of slots.
#[derive(Clone, Default)]
pub struct Accesses {
    read: BTreeSet<usize>,
    /// By the first member, and by any.
    written: BTreeSet<usize>,
    written_by_all: BTreeSet<usize>,
}

impl Accesses {
    pub fn add(&mut self, more: &Accesses) {
        self.read.extend(&more.read);
        self.written.extend(&more.written);
        self.written_by_all.extend(&more.written_by_all);
    }

    fn clashes_with(&self, other: &Accesses) -> bool {
        let one_way = |a: &Accesses, b: &Accesses| {
            let meets_all =
                [&b.read, &b.written, &b.written_by_all].iter().any(|set| !set.is_disjoint(&a.written_by_all));
            meets_all || !a.written.is_disjoint(&b.read)
        };
        one_way(self, other) || one_way(other, self)
    }
}

impl Emitter<'_> {
    /// Whether this code is run by several members alike.
    pub fn is_in_unison(&self) -> bool {
        self.team_size().is_some_and(|size| size > 1) && !self.in_shared_loop && !self.in_routine
    }

    pub fn barrier(&mut self) {
        if self.is_in_unison() {
            self.line("SYNC;");
            self.unsynchronised = Accesses::default();
        }
    }

    /// Comes before code that makes these accesses.
    pub fn prepare_for(&mut self, accesses: &Accesses) {
        if self.unsynchronised.clashes_with(accesses) {
            self.barrier();
        }
        self.unsynchronised.add(accesses);
    }

    pub fn prepare_to_read(&mut self, arrays: &[Var]) {
        let read = arrays.iter().filter_map(|array| self.plan.memory.slot_of.get(array).copied()).collect();
        self.prepare_for(&Accesses { read, ..Accesses::default() });
    }

    pub fn prepare_to_write(&mut self, array: Var) {
        let written = self.plan.memory.slot_of.get(&array).copied().into_iter().collect();
        self.prepare_for(&Accesses { written, ..Accesses::default() });
    }

    /// All that the statement may access, apart from copies, which have barriers of their own.
    pub fn accesses(&self, stmt: &Stmt) -> Accesses {
        let (mut all, slot) = (Accesses::default(), |array: &Var| self.plan.memory.slot_of.get(array).copied());
        if !self.is_in_unison() {
            return all;
        }
        walk(std::slice::from_ref(stmt), &mut |inner| match inner {
            Stmt::Let(var) => match self.vars.def(*var) {
                Def::Op(Op::Load | Op::LoadIf, [array, ..]) => all.read.extend(slot(array)),
                Def::Op(Op::Store, _) => all.written.extend(slot(var)),
                _ => {}
            },
            Stmt::For(each) => {
                let outputs = each.outputs.iter().map(|output| &output.array);
                match self.shares(each) {
                    true => all
                        .written_by_all
                        .extend(outputs.chain(each.carried.iter().map(|it| &it.param)).filter_map(slot)),
                    false => all.written.extend(outputs.filter_map(slot)),
                }
            }
            _ => {}
        });
        all
    }
}
