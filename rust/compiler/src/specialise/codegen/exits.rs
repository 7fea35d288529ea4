//! The exits taken by `return`, `break` and `next`.

use super::bindings::Moment;
use super::branches::Edge;
use super::{Codegen, Emitter};
use crate::ir::{Block, Mark, Stmt, Var, walk};
use crate::specialise::flow::{Flow, Stop, reached};
use crate::specialise::value::{FrameId, JoinPoint, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExitKind {
    Return,
    Break,
    Next,
}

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
        code.close_exit(exit, outcome?, mark, watermark)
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

    fn jump(&mut self, value: Value, start: Moment) -> (usize, Edge) {
        let id = self.exits.taken();
        self.ir.push(Stmt::Pending(id));
        self.exits.pending.push(Vec::new());
        (id, Edge { value, changes: self.bindings.changes(start) })
    }

    fn close_exit(&mut self, exit: Exit, outcome: Option<Value>, mark: Mark, watermark: Var) -> Flow<Value> {
        let Exit { kind, frame, start, mut edges } = exit;
        if kind == ExitKind::Return {
            self.bindings.retire(frame, outcome.iter().chain(edges.iter().map(|(_, edge)| &edge.value)));
        }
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
