//! Loops. The body is specialised again until the shapes of the variables that it changes settle.

use std::rc::Rc;

use gpuapply_syntax::Name;

use super::branches::reached;
use super::frames::{Cell, Changes, FrameId, Promise};
use super::shape::Meeting;
use super::usage::Usage;
use super::value::{Data, Type, Value, Vector};
use super::{Flow, Specialiser, Stop};
use crate::inputs::SHORT;
use crate::ir::{Block, Carried, Fact, For, Stmt, Ty, Var};

const MOST_TRIALS: usize = 40;

/// What the text of an R loop tells about it.
pub struct LoopText {
    pub frame: FrameId,
    pub usage: Rc<Usage>,
    /// The variable of a `for`, which each pass sets before anything reads it.
    pub variable: Option<Name>,
}

/// A body whose shapes have settled.
struct Settled<T> {
    index: Var,
    body: Block,
    shapes: Changes,
    params: Vec<Var>,
    /// What a pass that reaches its end yields, leaves in the cells, and passes on for the shapes' holes.
    end: Option<(T, Changes, Vec<Var>)>,
}

type Body<'f, S, T> = &'f mut dyn FnMut(&mut S, Var) -> Flow<T>;

impl Specialiser<'_, '_> {
    /// Makes a loop of `length` passes and moves on to the state after it. The caller adds its outputs and must
    /// push it before anything else.
    pub fn counted_loop<T>(
        &mut self,
        length: Var,
        text: Option<&LoopText>,
        body: Body<'_, Self, T>,
    ) -> Flow<(For, Option<T>)> {
        let Settled { index, body, shapes, params, end } = self.settle(length, text, body)?;
        let inits = self.conform_cells(&shapes, &Changes::default())?;
        let mut each = For::new(length, index, body);
        let surely_runs = self.ir.fact(length).low >= 1.0;
        let (yielded, last, nexts) = match end {
            Some((yielded, last, nexts)) => (Some(yielded), last, nexts),
            None => (None, Changes::default(), self.undefined_like(&params)),
        };
        let mut results = Vec::new();
        for (&cell, shape) in &shapes {
            let after = self.instantiate(shape, &mut results);
            let reachable = |form: &&Value| last.get(&cell).is_some_and(|last| self.alike(last, form));
            let narrowed = after.alternatives().iter().find(reachable).filter(|_| surely_runs).cloned();
            self.frames.set(cell, narrowed.unwrap_or(after));
        }
        let carried = |k: usize| Carried { param: params[k], init: inits[k], next: nexts[k], result: results[k] };
        each.carried = (0..params.len()).map(carried).collect();
        Ok((each, yielded))
    }

    /// Emits a loop that only an exit ends.
    pub fn endless_loop(&mut self, text: &LoopText, body: &mut dyn FnMut(&mut Self) -> Flow<()>) -> Flow<Value> {
        let unused = self.ir.int(1);
        let Settled { mut body, shapes, params, end, .. } =
            self.settle(unused, Some(text), &mut |this, _| body(this))?;
        let args = self.conform_cells(&shapes, &Changes::default())?;
        let label = self.ir.vars.label();
        body.extend(end.map(|(_, _, args)| Stmt::Jump { label, args }));
        self.ir.push(Stmt::Loop { label, params, args, body });
        Err(Stop::Diverged)
    }

    pub fn undefined_like(&mut self, models: &[Var]) -> Vec<Var> {
        models.iter().map(|&model| self.ir.vars.undefined(self.ir.vars.ty(model))).collect()
    }

    fn conform_cells(&mut self, shapes: &Changes, changes: &Changes) -> Flow<Vec<Var>> {
        let mut leaves = Vec::new();
        for (&cell, shape) in shapes {
            self.conform(&self.frames.after(changes, cell), shape, &mut leaves)?;
        }
        Ok(leaves)
    }

    fn settle<T>(&mut self, length: Var, text: Option<&LoopText>, body: Body<'_, Self, T>) -> Flow<Settled<T>> {
        let mut shapes = Changes::default();
        if let Some(text) = text {
            self.guess_shapes(text, &mut shapes)?;
        }
        let mut guessed: Vec<Cell> = shapes.keys().copied().collect();
        let (first_frame, first_cell) = (self.frames.next_id(), self.frames.next_cell());
        let mut tried_early: Vec<Cell> = Vec::new();
        for _ in 0..MOST_TRIALS {
            let start = self.checkpoint();
            let (forced, missed) = (self.forced.len(), self.missed.len());
            let index = self.ir.index_below(length);
            self.ir.refine(length, Fact { low: 1.0, ..Fact::INTEGER });
            let mut params = Vec::new();
            for (&cell, shape) in &shapes {
                let value = self.instantiate(shape, &mut params);
                self.frames.set(cell, value);
            }
            let inside = self.frames.mark();
            let yielded = reached(body(self, index));
            let yielded = yielded?;
            let assigned = self.frames.changes(inside);
            let changes = self.frames.changes(start.trail);
            self.frames.undo(start.trail);

            let is_early = |promise: &&Rc<Promise>| {
                promise.cell < first_cell
                    && self.frames.is_forgettable(promise.cell)
                    && !tried_early.contains(&promise.cell)
            };
            let early: Vec<Rc<Promise>> = self.forced[forced..].iter().filter(is_early).cloned().collect();
            if !early.is_empty() {
                self.restore(start);
                tried_early.extend(early.iter().map(|promise| promise.cell));
                early.iter().try_for_each(|promise| self.force_early(promise))?;
                shapes.clear();
                text.map_or(Ok(()), |text| self.guess_shapes(text, &mut shapes))?;
                guessed = shapes.keys().copied().collect();
                continue;
            }

            let mut stable = true;
            if yielded.is_some() {
                for cell in std::mem::take(&mut guessed).into_iter().filter(|cell| !assigned.contains_key(cell)) {
                    stable &= shapes.shift_remove(&cell).is_none();
                }
                let meeting = Meeting { widens: true, ..Meeting::at(index) };
                let outer = |cell: &Cell| self.frames.owner(*cell) < first_frame && !self.frames.is_forgettable(*cell);
                let (temporary, mut carried): (Vec<Cell>, Vec<Cell>) =
                    assigned.keys().copied().filter(outer).partition(|&cell| self.is_temporary(cell, text, missed));
                // A function that outlasts its pass may read any of the variables later.
                if text.is_some_and(|text| carried.iter().any(|cell| assigned[cell].holds_frame(text.frame))) {
                    carried.extend(temporary);
                }
                for cell in carried {
                    let before =
                        shapes.get(&cell).cloned().unwrap_or_else(|| self.frames.after(&Changes::default(), cell));
                    let merged = self.merge(&before, &self.frames.after(&changes, cell), &meeting)?;
                    if merged == before {
                        continue;
                    }
                    if stable && !shapes.contains_key(&cell) && self.is_loop_variable(cell, text) {
                        self.instantiate(&merged, &mut params);
                    } else {
                        stable = false;
                    }
                    shapes.insert(cell, merged);
                }
            }
            if stable {
                let end = match yielded {
                    Some(yielded) => Some((yielded, changes.clone(), self.conform_cells(&shapes, &changes)?)),
                    None => None,
                };
                return Ok(Settled { index, body: self.ir.take(start.code), shapes, params, end });
            }
            self.restore(start);
        }
        self.refuse("The form of a variable keeps changing from one pass of this loop to the next.", None)
    }

    fn is_loop_variable(&self, cell: Cell, text: Option<&LoopText>) -> bool {
        text.is_some_and(|text| {
            text.variable.as_ref().and_then(|name| self.frames[text.frame].variables.get(name)) == Some(&cell)
        })
    }

    /// Whether each pass sets the variable before reading it, and nothing outside the loop mentions it.
    fn is_temporary(&self, cell: Cell, text: Option<&LoopText>, missed_since: usize) -> bool {
        let Some(text) = text else { return false };
        let frame = &self.frames[text.frame];
        let Some(name) = text.usage.assigned.iter().find(|&name| frame.variables.get(name) == Some(&cell)) else {
            return false;
        };
        let starts_afresh = text.variable.as_ref() == Some(name)
            || (*self.frames.get(cell) == Value::Unbound && !self.missed[missed_since..].contains(&cell));
        starts_afresh && frame.usage.mentions.get(name) == text.usage.mentions.get(name)
    }

    /// Guesses that the numbers in assigned variables vary while their form stays, which usually saves a trial.
    fn guess_shapes(&mut self, text: &LoopText, shapes: &mut Changes) -> Flow<()> {
        for name in text.usage.assigned.iter().filter(|&name| text.variable.as_ref() != Some(name)) {
            let cell = self.frames.cell(text.frame, name);
            if *self.frames.get(cell) == Value::Unbound && text.usage.updated.contains(name) {
                self.copy_from_enclosing(text.frame, name, &text.usage)?;
            }
            if let Value::Vector(vector) = self.frames.after(&Changes::default(), cell)
                && vector.ty <= Type::Complex
                && (text.usage.updated.contains(name)
                    || self.known_length(&vector).is_some_and(|n| (1..=SHORT).contains(&n)))
            {
                shapes.insert(cell, self.with_varying_cells(&vector).into());
            }
        }
        Ok(())
    }

    fn with_varying_cells(&mut self, vector: &Vector) -> Vector {
        let ty: Ty = vector.ty.cell();
        let fact = self.cell_fact(vector).widen(ty);
        let fact = match vector.ty {
            Type::Integer => Fact { high: Fact::INTEGER.high, ..fact },
            Type::Logical => Fact { low: 0.0, ..fact },
            _ => fact,
        };
        let in_memory = matches!(vector.data, Data::Array(array) if !self.ir.vars.is_global(array));
        let data = match self.ir.vars.as_int(vector.length).filter(|&length| length as usize <= SHORT) {
            Some(length) if !in_memory || length == 1 => {
                Data::Items((0..length).map(|_| self.hole(ty, fact)).collect())
            }
            _ => Data::Array(self.hole(ty.array(), fact)),
        };
        Vector { data, ..vector.clone() }
    }
}
