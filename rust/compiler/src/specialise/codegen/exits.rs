//! The exits taken by `return`, `break`, `next` and conditions.

use indexmap::IndexSet;

use super::bindings::Moment;
use super::branches::Edge;
use super::{Codegen, Emitter};
use crate::ir::{Block, Mark, Stmt, Var, walk};
use crate::specialise::flow::{Flow, Stop, reached};
use crate::specialise::value::{FrameId, JoinPoint, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ExitKind {
    Return,
    Break,
    Next,
    Catch,
    Muffle,
}

type Target = (ExitKind, FrameId);

/// An open construct that code inside it may leave.
struct Exit {
    kind: ExitKind,
    frame: FrameId,
    start: Moment,
    /// Each with the number of its pending jump.
    edges: Vec<(usize, Edge)>,
}

#[derive(Default)]
pub(super) struct OpenExits {
    open: Vec<Exit>,
    /// The code of each jump, once its arguments are settled.
    pending: Vec<Block>,
}

impl OpenExits {
    /// How many jumps have been written.
    pub fn taken(&self) -> usize {
        self.pending.len()
    }

    /// Whether a later jump than the first `taken` leaves a construct that is still open.
    pub fn has_left_since(&self, taken: usize) -> bool {
        self.taken() > taken && self.open.iter().any(|exit| exit.edges.last().is_some_and(|(id, _)| *id >= taken))
    }

    pub fn roll_back(&mut self, taken: usize) {
        self.open.iter_mut().for_each(|exit| exit.edges.retain(|(id, _)| *id < taken));
    }
}

pub trait Exits: Emitter {
    /// Runs `body`, which may leave early by [`Codegen::exit`]. A `Return` also ends `frame`.
    fn with_exit(
        &mut self,
        kind: ExitKind,
        frame: FrameId,
        body: &mut dyn FnMut(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        let code = self.code();
        let (mark, start, watermark) = (code.ir.mark(), code.bindings.now(), code.ir.vars.watermark());
        code.exits.open.push(Exit { kind, frame, start, edges: Vec::new() });
        let outcome = reached(body(self));
        let code = self.code();
        let exit = code.exits.open.pop().expect("it was pushed above");
        let outcome = outcome?;
        if kind == ExitKind::Return {
            code.bindings.retire(frame, outcome.iter().chain(exit.edges.iter().map(|(_, edge)| &edge.value)));
        }
        code.close_exit(exit.edges, outcome, start, mark, watermark)
    }

    /// Runs `body`. If that leaves for one of `targets`, `detour` gets the value instead, and gives the result.
    fn with_detours(
        &mut self,
        targets: &[Target],
        body: &mut dyn FnMut(&mut Self) -> Flow<Value>,
        detour: &mut dyn FnMut(&mut Self, Target, Value) -> Flow<Value>,
    ) -> Flow<Value> {
        let code = self.code();
        let (mark, start, watermark) = (code.ir.mark(), code.bindings.now(), code.ir.vars.watermark());
        let outer = code.exits.open.len();
        code.exits.open.extend(targets.iter().map(|&(kind, frame)| Exit { kind, frame, start, edges: Vec::new() }));
        let outcome = reached(body(self));
        let (taken, mut outcome) = (self.code().exits.open.split_off(outer), outcome?);
        let mut ends = Vec::new();
        for Exit { kind, frame, edges, .. } in taken.into_iter().filter(|exit| !exit.edges.is_empty()) {
            ends.extend(outcome.map(|value| self.code().jump(value, start)));
            let value = self.code().close_exit(edges, None, start, mark, watermark)?;
            outcome = reached(detour(self, (kind, frame), value))?;
        }
        self.code().close_exit(ends, outcome, start, mark, watermark)
    }

    /// Runs `body`, and then `clean_up` however that is left.
    fn with_cleanup(
        &mut self,
        body: &mut dyn FnMut(&mut Self) -> Flow<Value>,
        clean_up: &mut dyn FnMut(&mut Self) -> Flow<()>,
    ) -> Flow<Value> {
        let open = self.code().exits.open.iter().map(|exit| (exit.kind, exit.frame));
        let targets = Vec::from_iter(open.collect::<IndexSet<Target>>());
        let value = self.with_detours(&targets, body, &mut |this, (kind, frame), value| {
            clean_up(this)?;
            this.code().exit(kind, frame, value)
        })?;
        clean_up(self).map(|()| value)
    }
}

impl<E: Emitter> Exits for E {}

impl Codegen {
    /// Leaves the innermost open construct of this kind in `frame`.
    pub fn exit<T>(&mut self, kind: ExitKind, frame: FrameId, value: Value) -> Flow<T> {
        let Some(at) = self.exits.open.iter().rposition(|exit| exit.kind == kind && exit.frame == frame) else {
            return self.refuse("There is no loop or function here for this to leave.", None);
        };
        let edge = self.jump(value, self.exits.open[at].start);
        self.exits.open[at].edges.push(edge);
        Err(Stop::Diverged)
    }

    pub fn is_open(&self, kind: ExitKind) -> bool {
        self.exits.open.iter().any(|exit| exit.kind == kind)
    }

    fn jump(&mut self, value: Value, start: Moment) -> (usize, Edge) {
        let id = self.exits.taken();
        self.ir.push(Stmt::Pending(id));
        self.exits.pending.push(Vec::new());
        (id, Edge { value, changes: self.bindings.changes(start) })
    }

    fn close_exit(
        &mut self,
        mut edges: Vec<(usize, Edge)>,
        outcome: Option<Value>,
        start: Moment,
        mark: Mark,
        watermark: Var,
    ) -> Flow<Value> {
        if edges.is_empty() {
            return outcome.ok_or(Stop::Diverged);
        }
        edges.extend(outcome.map(|value| self.jump(value, start)));
        self.bindings.undo(start);
        if edges.len() == 1 && self.ir.pop_if(|last| matches!(last, Stmt::Pending(id) if *id == edges[0].0)).is_some() {
            return Ok(self.follow(edges.remove(0).1));
        }
        let block = self.ir.take(mark);
        self.close_region(block, &edges, JoinPoint::at(watermark))
    }

    fn close_region(&mut self, mut before: Block, edges: &[(usize, Edge)], mut join_point: JoinPoint) -> Flow<Value> {
        // What comes before the first jump stays outside the region, and so stays in scope after it.
        let jumps = |stmt: &Stmt| {
            let mut found = false;
            walk(std::slice::from_ref(stmt), &mut |inner| {
                found |= matches!(inner, Stmt::Pending(id) if *id >= edges[0].0)
            });
            found
        };
        let body = before.split_off(before.iter().position(jumps).unwrap_or(0));
        join_point.also_in_scope = before.iter().flat_map(Stmt::results).collect();
        self.ir.replay(before);
        let join = self.join(&edges.iter().map(|(_, edge)| edge).collect::<Vec<_>>(), &join_point)?;
        let label = self.ir.vars.label();
        for (arrival, (id, _)) in edges.iter().enumerate() {
            let mut block = Vec::new();
            let args = self.arrive(&join, arrival, &mut block)?;
            block.push(Stmt::Jump { label, args });
            self.exits.pending[*id] = block;
        }
        let holes = join.holes(&self.ir.vars);
        let results: Vec<Var> = holes.into_iter().map(|hole| self.ir.vars.bound_like(hole)).collect();
        self.ir.push(Stmt::Region { label, body, results: results.clone() });
        Ok(self.resume(&join, results))
    }

    /// Replaces each pending jump with its code.
    pub(super) fn settle_jumps(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            if let Stmt::Pending(id) = stmt {
                block.append(&mut self.exits.pending[id]);
            } else {
                stmt.blocks_mut().for_each(|inner| self.settle_jumps(inner));
                block.push(stmt);
            }
        }
    }
}
