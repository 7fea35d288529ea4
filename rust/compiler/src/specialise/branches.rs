//! Control flow that parts and meets again: branches, and the exits taken by `return`, `break` and `next`.

use std::ops::Range;

use indexmap::IndexSet;

use super::frames::{Cell, Changes, FrameId, State};
use super::shape::Meeting;
use super::value::Value;
use super::{Flow, Specialiser, Stop};
use crate::ir::{Block, Op, Stmt, Var, walk};

const MOST_SPECIALISATIONS: usize = 128;

/// How one path arrives where paths meet.
pub struct Edge {
    pub value: Value,
    pub changes: Changes,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExitKind {
    Return,
    Break,
    Next,
}

/// An open construct that code inside it may leave.
pub struct Exit {
    kind: ExitKind,
    frame: FrameId,
    trail: usize,
    /// Each with the number of its pending jump.
    pub edges: Vec<(usize, Edge)>,
}

/// The shapes of the value and then of each changed cell, and what each edge brings for them.
struct Join {
    cells: Vec<Cell>,
    shapes: Vec<Value>,
    arrivals: Vec<Vec<Value>>,
}

/// `None` if the code never reaches its end.
pub fn reached<T>(flow: Flow<T>) -> Flow<Option<T>> {
    match flow {
        Ok(value) => Ok(Some(value)),
        Err(Stop::Diverged) => Ok(None),
        Err(stop) => Err(stop),
    }
}

impl<'i, 'h> Specialiser<'i, 'h> {
    /// Runs `arm(true)` or `arm(false)`, as `condition` turns out.
    pub fn branch(&mut self, condition: Var, arm: &mut dyn FnMut(&mut Self, bool) -> Flow<Value>) -> Flow<Value> {
        if let Some(truth) = self.ir.known_bool(condition) {
            return arm(self, truth);
        }
        let meeting = Meeting::at(self.ir.vars.watermark());
        let (mut then, yes) = self.run_arm(condition, true, arm)?;
        let Some(yes) = yes else {
            self.guard(condition, then, true);
            return arm(self, false);
        };
        let (mut otherwise, no) = self.run_arm(condition, false, arm)?;
        let Some(no) = no else {
            self.guard(condition, otherwise, false);
            self.ir.replay(then);
            return Ok(self.follow(yes));
        };
        let join = self.join(&[&yes, &no], &meeting)?;
        let yes = self.arrive(&join, 0, &mut then)?;
        let no = self.arrive(&join, 1, &mut otherwise)?;
        let holes: Vec<Var> = join.shapes.iter().flat_map(|shape| self.holes(shape)).collect();
        let results = self.ir.either(condition, [(then, yes), (otherwise, no)], &holes);
        Ok(self.resume(&join, results))
    }

    /// Emits a block that never ends, for when `condition` is `truth`, and goes on knowing that it is not.
    fn guard(&mut self, condition: Var, block: Block, truth: bool) {
        let taken = if truth { condition } else { self.ir.not(condition) };
        match block[..] {
            [Stmt::Check { failed, site }] if self.ir.vars.as_bool(failed) == Some(true) => {
                self.ir.push(Stmt::Check { failed: taken, site });
            }
            _ => self.ir.push(Stmt::If { condition: taken, then: block, otherwise: Vec::new() }),
        }
        self.ir.learn(condition, !truth);
    }

    fn run_arm(
        &mut self,
        condition: Var,
        truth: bool,
        arm: &mut dyn FnMut(&mut Self, bool) -> Flow<Value>,
    ) -> Flow<(Block, Option<Edge>)> {
        let (mark, trail) = (self.ir.mark(), self.frames.mark());
        self.ir.learn(condition, truth);
        let outcome = reached(arm(self, truth));
        let edge = outcome?.map(|value| Edge { value, changes: self.frames.changes(trail) });
        self.frames.undo(trail);
        Ok((self.ir.take(mark), edge))
    }

    /// Runs `case(k)` for the `k` that `index` equals, which is one of `cases`.
    pub fn dispatch(
        &mut self,
        index: Var,
        cases: Range<usize>,
        case: &mut dyn FnMut(&mut Self, usize) -> Flow<Value>,
    ) -> Flow<Value> {
        if cases.len() <= 1 {
            return case(self, cases.start);
        }
        let middle = cases.start + cases.len() / 2;
        let lower = self.ir.with(Op::Less, index, middle as i32);
        self.branch(lower, &mut |this, lower| {
            this.dispatch(index, if lower { cases.start..middle } else { middle..cases.end }, case)
        })
    }

    /// Runs `body` on the value, once for each alternative if it is a union.
    pub fn split(&mut self, value: &Value, body: &mut dyn FnMut(&mut Self, &Value) -> Flow<Value>) -> Flow<Value> {
        let Value::Union(union) = value else { return body(self, value) };
        self.dispatch(union.tag, 0..union.alternatives.len(), &mut |this, tag| body(this, &union.alternatives[tag]))
    }

    /// Runs `body` on values none of which is a union.
    pub fn split_all(
        &mut self,
        values: &[Value],
        body: &mut dyn FnMut(&mut Self, &[Value]) -> Flow<Value>,
    ) -> Flow<Value> {
        let Some(at) = values.iter().position(|value| matches!(value, Value::Union(_))) else {
            return body(self, values);
        };
        let mut tags = IndexSet::new();
        let independent = values.iter().filter(|value| matches!(value, Value::Union(union) if tags.insert(union.tag)));
        if independent.fold(1, |count, value| value.alternatives().len().saturating_mul(count)) > MOST_SPECIALISATIONS {
            return self.refuse(
                "Too many arguments of this call have a type or shape that depends on the data.",
                Some("Convert them first, for instance with as.numeric()."),
            );
        }
        self.split(&values[at], &mut |this, alternative| {
            let mut chosen = values.to_vec();
            chosen[at] = alternative.clone();
            this.split_all(&chosen, body)
        })
    }

    /// Leaves the innermost open construct of this kind in `frame`.
    pub fn exit<T>(&mut self, kind: ExitKind, frame: FrameId, value: Value) -> Flow<T> {
        let Some(at) = self.exits.iter().rposition(|exit| exit.kind == kind && exit.frame == frame) else {
            return self.refuse("There is no loop or function here for this to leave.", None);
        };
        let edge = Edge { value, changes: self.frames.changes(self.exits[at].trail) };
        self.exits[at].edges.push((self.pending.len(), edge));
        self.ir.push(Stmt::Pending(self.pending.len()));
        self.pending.push(Vec::new());
        Err(Stop::Diverged)
    }

    /// Runs `body`, which may leave early by `exit`. A `Return` also ends `frame`.
    pub fn with_exit(
        &mut self,
        kind: ExitKind,
        frame: FrameId,
        body: &mut dyn FnMut(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        let (mark, trail, watermark) = (self.ir.mark(), self.frames.mark(), self.ir.vars.watermark());
        self.exits.push(Exit { kind, frame, trail, edges: Vec::new() });
        let outcome = reached(body(self));
        let mut edges = self.exits.pop().map(|exit| exit.edges).unwrap_or_default();
        let outcome = outcome?;
        if kind == ExitKind::Return {
            self.retire(frame, outcome.iter().chain(edges.iter().map(|(_, edge)| &edge.value)));
        }
        match outcome {
            _ if edges.is_empty() => return outcome.ok_or(Stop::Diverged),
            Some(value) => {
                edges.push((self.pending.len(), Edge { value, changes: self.frames.changes(trail) }));
                self.ir.push(Stmt::Pending(self.pending.len()));
                self.pending.push(Vec::new());
            }
            None => {}
        }
        self.frames.undo(trail);
        if edges.len() == 1 && self.ir.pop_if(|last| matches!(last, Stmt::Pending(id) if *id == edges[0].0)).is_some() {
            return Ok(self.follow(edges.remove(0).1));
        }
        let block = self.ir.take(mark);
        self.close_region(block, &edges, Meeting::at(watermark))
    }

    fn close_region(&mut self, mut before: Block, edges: &[(usize, Edge)], mut meeting: Meeting) -> Flow<Value> {
        // What comes before the first jump stays outside the region, and so stays in scope after it.
        let jumps = |stmt: &Stmt| {
            let mut found = false;
            walk(std::slice::from_ref(stmt), &mut |inner| {
                found |= matches!(inner, Stmt::Pending(id) if *id >= edges[0].0)
            });
            found
        };
        let body = before.split_off(before.iter().position(jumps).unwrap_or(0));
        meeting.also_in_scope = before.iter().flat_map(Stmt::results).collect();
        self.ir.replay(before);
        let join = self.join(&edges.iter().map(|(_, edge)| edge).collect::<Vec<_>>(), &meeting)?;
        let label = self.ir.vars.label();
        for (arrival, (id, _)) in edges.iter().enumerate() {
            let mut block = Vec::new();
            let args = self.arrive(&join, arrival, &mut block)?;
            block.push(Stmt::Jump { label, args });
            self.pending[*id] = block;
        }
        let holes: Vec<Var> = join.shapes.iter().flat_map(|shape| self.holes(shape)).collect();
        let results: Vec<Var> = holes.into_iter().map(|hole| self.ir.vars.bound_like(hole)).collect();
        self.ir.push(Stmt::Region { label, body, results: results.clone() });
        Ok(self.resume(&join, results))
    }

    fn retire<'v>(&mut self, frame: FrameId, mut results: impl Iterator<Item = &'v Value>) {
        let needed = self.closure_escaped || results.any(|value| value.holds_frame(frame));
        self.frames[frame].state = if needed { State::Kept } else { State::Gone };
    }

    /// Goes on from the end of an edge.
    fn follow(&mut self, edge: Edge) -> Value {
        edge.changes.into_iter().for_each(|(cell, value)| self.frames.set(cell, value));
        edge.value
    }

    fn join(&mut self, edges: &[&Edge], meeting: &Meeting) -> Flow<Join> {
        let mut cells: IndexSet<Cell> = edges.iter().flat_map(|edge| edge.changes.keys().copied()).collect();
        let everywhere = |cell: &Cell| edges.iter().all(|edge| edge.changes.contains_key(cell));
        cells.retain(|cell| self.frames.is_alive(*cell) && (everywhere(cell) || !self.frames.is_forgettable(*cell)));
        let brought = |edge: &&Edge| {
            let contents = cells.iter().map(|&cell| self.frames.after(&edge.changes, cell));
            std::iter::once(edge.value.clone()).chain(contents).collect()
        };
        let arrivals: Vec<Vec<Value>> = edges.iter().map(brought).collect();
        let shapes = (0..=cells.len()).map(|at| self.common_item(arrivals.iter().map(|values| &values[at]), meeting));
        Ok(Join { shapes: shapes.collect::<Flow<_>>()?, cells: cells.into_iter().collect(), arrivals })
    }

    /// Appends to `block` the conversions for one arrival, and returns what it passes.
    fn arrive(&mut self, join: &Join, arrival: usize, block: &mut Block) -> Flow<Vec<Var>> {
        let (mark, mut leaves) = (self.ir.mark(), Vec::new());
        for (value, shape) in join.arrivals[arrival].iter().zip(&join.shapes) {
            self.conform(value, shape, &mut leaves)?;
        }
        block.extend(self.ir.take(mark));
        Ok(leaves)
    }

    fn resume(&mut self, join: &Join, results: Vec<Var>) -> Value {
        let mut results = results.into_iter();
        let value = self.fill(&join.shapes[0], &mut results);
        for (&cell, shape) in join.cells.iter().zip(&join.shapes[1..]) {
            let contents = self.fill(shape, &mut results);
            self.frames.set(cell, contents);
        }
        value
    }

    /// Replaces each pending jump with its code.
    pub fn settle_jumps(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            if let Stmt::Pending(id) = stmt {
                block.append(&mut self.pending[id]);
            } else {
                stmt.blocks_mut().for_each(|inner| self.settle_jumps(inner));
                block.push(stmt);
            }
        }
    }
}
