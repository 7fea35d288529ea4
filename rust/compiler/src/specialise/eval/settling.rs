//! Loops. The body is specialised again until the templates of the variables that it changes settle.

use std::rc::Rc;

use gpuapply_syntax::Name;

use super::Evaluator;
use super::usage::Usage;
use crate::inputs::SHORT;
use crate::ir::{Block, Carried, Fact, For, Stmt, Ty, Var};
use crate::specialise::codegen::{Changes, Checkpoint, Moment, Trials};
use crate::specialise::flow::{Flow, Stop, reached};
use crate::specialise::value::{
    BindingId, Data, FrameId, JoinPoint, Promise, Type, Value, Vector, alike, hole, instantiate,
};

const MOST_TRIALS: usize = 40;

/// What the text of an R loop tells about it.
pub struct LoopText {
    pub frame: FrameId,
    pub usage: Rc<Usage>,
    /// The variable of a `for`, which each pass sets before anything reads it.
    pub variable: Option<Name>,
}

/// A body whose templates have settled.
struct Settled<T> {
    index: Var,
    body: Block,
    templates: Changes,
    params: Vec<Var>,
    /// What a pass that reaches its end yields, leaves in the bindings, and passes on for the templates' holes.
    end: Option<(T, Changes, Vec<Var>)>,
}

/// What the variables that a loop carries are taken to be.
#[derive(Default)]
struct Guess {
    templates: Changes,
    /// Those that only the text suggested.
    unconfirmed: Vec<BindingId>,
}

/// One run of the body under a guess.
struct Pass<T> {
    start: Checkpoint,
    index: Var,
    params: Vec<Var>,
    yielded: Option<T>,
    /// What the body itself set, and that together with the guess.
    assigned: Changes,
    changes: Changes,
}

type Body<'f, S, T> = &'f mut dyn FnMut(&mut S, Var) -> Flow<T>;

impl Evaluator<'_, '_> {
    /// Makes a loop of `length` passes and moves on to the state after it. The caller adds its outputs and must
    /// push it before anything else.
    pub(super) fn counted_loop<T>(
        &mut self,
        length: Var,
        text: Option<&LoopText>,
        body: Body<'_, Self, T>,
    ) -> Flow<(For, Option<T>)> {
        let Settled { index, body, templates, params, end } = self.settle(length, text, body)?;
        let inits = self.conform_bindings(&templates, &Changes::default())?;
        let mut each = For::new(length, index, body);
        let surely_runs = self.fact(length).low >= 1.0;
        let (yielded, last, nexts) = match end {
            Some((yielded, last, nexts)) => (Some(yielded), last, nexts),
            None => (None, Changes::default(), self.undefined_like(&params)),
        };
        let mut results = Vec::new();
        for (&binding, template) in &templates {
            let after = instantiate(self.vars_mut(), template, &mut results);
            self.name_after(&after, binding);
            let reachable = |form: &&Value| last.get(&binding).is_some_and(|last| alike(self.vars(), last, form));
            let narrowed = after.alternatives().iter().find(reachable).filter(|_| surely_runs).cloned();
            self.bindings_mut().set(binding, narrowed.unwrap_or(after));
        }
        let carried = |k: usize| Carried { param: params[k], init: inits[k], next: nexts[k], result: results[k] };
        each.carried = (0..params.len()).map(carried).collect();
        Ok((each, yielded))
    }

    /// Emits a loop that only an exit ends.
    pub(super) fn endless_loop(&mut self, text: &LoopText, body: &mut dyn FnMut(&mut Self) -> Flow<()>) -> Flow<Value> {
        let unused = self.ir().int(1);
        let Settled { mut body, templates, params, end, .. } =
            self.settle(unused, Some(text), &mut |this, _| body(this))?;
        let args = self.conform_bindings(&templates, &Changes::default())?;
        let label = self.vars_mut().label();
        body.extend(end.map(|(_, _, args)| Stmt::Jump { label, args }));
        self.ir().push(Stmt::Loop { label, params, args, body });
        Err(Stop::Diverged)
    }

    fn conform_bindings(&mut self, templates: &Changes, changes: &Changes) -> Flow<Vec<Var>> {
        let mut leaves = Vec::new();
        for (&binding, template) in templates {
            let value = self.bindings().after(changes, binding);
            self.conform(&value, template, &mut leaves)?;
        }
        Ok(leaves)
    }

    fn settle<T>(&mut self, length: Var, text: Option<&LoopText>, body: Body<'_, Self, T>) -> Flow<Settled<T>> {
        let mut guess = self.first_guess(text)?;
        let before = self.bindings().now();
        let mut tried_early: Vec<BindingId> = Vec::new();
        for _ in 0..MOST_TRIALS {
            let mut early = Vec::new();
            let tried = self.trial(|this| {
                let pass = this.run_pass(length, &guess.templates, body)?;
                let is_early = |promise: &&Rc<Promise>| {
                    before.is_after(promise.binding)
                        && this.bindings().is_forgettable(promise.binding)
                        && !tried_early.contains(&promise.binding)
                };
                early.extend(this.bindings().forced_since(pass.start.bindings).iter().filter(is_early).cloned());
                if early.is_empty() { this.close_pass(pass, &mut guess, text, before) } else { Err(Stop::Declined) }
            })?;
            if let Some(settled) = tried.unless_refused()? {
                return Ok(settled);
            }
            if !early.is_empty() {
                tried_early.extend(early.iter().map(|promise| promise.binding));
                early.iter().try_for_each(|promise| self.force_early(promise))?;
                guess = self.first_guess(text)?;
            }
        }
        self.refuse("The form of a variable keeps changing from one pass of this loop to the next.", None)
    }

    fn run_pass<T>(&mut self, length: Var, templates: &Changes, body: Body<'_, Self, T>) -> Flow<Pass<T>> {
        let start = self.checkpoint();
        let index = self.ir().index_below(length);
        self.ir().refine(length, Fact { low: 1.0, ..Fact::INTEGER });
        let mut params = Vec::new();
        for (&binding, template) in templates {
            let value = instantiate(self.vars_mut(), template, &mut params);
            self.name_after(&value, binding);
            self.bindings_mut().set(binding, value);
        }
        let inside = self.bindings().now();
        let yielded = reached(body(self, index))?;
        let (assigned, changes) = (self.bindings().changes(inside), self.bindings().changes(start.bindings));
        self.bindings_mut().undo(start.bindings);
        Ok(Pass { start, index, params, yielded, assigned, changes })
    }

    /// The loop's body if the guess covers what the pass leaves. Otherwise it widens the guess and declines.
    fn close_pass<T>(
        &mut self,
        pass: Pass<T>,
        Guess { templates, unconfirmed }: &mut Guess,
        text: Option<&LoopText>,
        before: Moment,
    ) -> Flow<Settled<T>> {
        let Pass { start, index, mut params, yielded, assigned, changes } = pass;
        let Some(yielded) = yielded else {
            let (body, templates) = (self.ir().take(start.code), std::mem::take(templates));
            return Ok(Settled { index, body, templates, params, end: None });
        };
        let mut stable = true;
        for binding in unconfirmed.drain(..).filter(|binding| !assigned.contains_key(binding)) {
            stable &= templates.shift_remove(&binding).is_none();
        }
        let join_point = JoinPoint { widens: true, ..JoinPoint::at(index) };
        let outer = assigned.keys().copied().filter(|&binding| self.bindings().outlasts(binding, before));
        let (temporary, mut carried): (Vec<BindingId>, Vec<BindingId>) =
            outer.partition(|&binding| self.is_temporary(binding, text, start.bindings));
        // A function that outlasts its pass may read any of the variables later.
        if text.is_some_and(|text| carried.iter().any(|binding| assigned[binding].holds_frame(text.frame))) {
            carried.extend(temporary);
        }
        for binding in carried {
            let known = templates.get(&binding).cloned();
            let known = known.unwrap_or_else(|| self.bindings().after(&Changes::default(), binding));
            let merged = self.code.merge(&known, &self.code.bindings().after(&changes, binding), &join_point)?;
            if merged == known {
                continue;
            }
            if stable && !templates.contains_key(&binding) && self.is_loop_variable(binding, text) {
                instantiate(self.vars_mut(), &merged, &mut params);
            } else {
                stable = false;
            }
            templates.insert(binding, merged);
        }
        if !stable {
            return Err(Stop::Declined);
        }
        let nexts = self.conform_bindings(templates, &changes)?;
        let (body, templates) = (self.ir().take(start.code), std::mem::take(templates));
        Ok(Settled { index, body, templates, params, end: Some((yielded, changes, nexts)) })
    }

    fn is_loop_variable(&self, binding: BindingId, text: Option<&LoopText>) -> bool {
        text.is_some_and(|text| {
            text.variable.as_ref().and_then(|name| self.frames[text.frame].variables.get(name)) == Some(&binding)
        })
    }

    /// Whether each pass sets the variable before reading it, and nothing outside the loop mentions it.
    fn is_temporary(&self, binding: BindingId, text: Option<&LoopText>, start: Moment) -> bool {
        let Some(text) = text else { return false };
        let frame = &self.frames[text.frame];
        let Some(name) = text.usage.assigned.iter().find(|&name| frame.variables.get(name) == Some(&binding)) else {
            return false;
        };
        let starts_afresh = text.variable.as_ref() == Some(name)
            || (*self.bindings().get(binding) == Value::Unbound && !self.bindings().was_missed_since(binding, start));
        // A formula that is made from text may name any variable.
        let makes_formulas =
            ["as.formula", "formula", "reformulate"].iter().any(|&name| frame.usage.mentions.contains_key(name));
        starts_afresh && !makes_formulas && frame.usage.mentions.get(name) == text.usage.mentions.get(name)
    }

    /// Guesses that the numbers in assigned variables vary while their form stays, which usually saves a trial.
    fn first_guess(&mut self, text: Option<&LoopText>) -> Flow<Guess> {
        let Some(text) = text else { return Ok(Guess::default()) };
        let mut templates = Changes::default();
        for name in text.usage.assigned.iter().filter(|&name| text.variable.as_ref() != Some(name)) {
            let binding = self.binding(text.frame, name);
            if *self.bindings().get(binding) == Value::Unbound && text.usage.updated.contains(name) {
                self.copy_from_enclosing(text.frame, name, &text.usage)?;
            }
            let Value::Vector(vector) = self.bindings().after(&Changes::default(), binding) else { continue };
            let is_short = self.known_length(&vector).is_some_and(|n| (1..=SHORT).contains(&n));
            if vector.ty <= Type::Complex && (text.usage.updated.contains(name) || is_short) {
                templates.insert(binding, self.with_varying_cells(&vector).into());
            }
        }
        Ok(Guess { unconfirmed: templates.keys().copied().collect(), templates })
    }

    fn with_varying_cells(&mut self, vector: &Vector) -> Vector {
        let ty: Ty = vector.ty.cell();
        let fact = self.cell_fact(vector).widen(ty);
        let fact = match vector.ty {
            Type::Integer => Fact { high: Fact::INTEGER.high, ..fact },
            Type::Logical => Fact { low: 0.0, ..fact },
            _ => fact,
        };
        let in_memory = vector.own_array(self.vars()).is_some();
        let data = match self.vars().as_int(vector.length).filter(|&length| length as usize <= SHORT) {
            Some(length) if !in_memory || length == 1 => {
                Data::Items((0..length).map(|_| hole(self.vars_mut(), ty, fact)).collect())
            }
            _ => Data::Array(hole(self.vars_mut(), ty.array(), fact)),
        };
        Vector { data, ..vector.clone() }
    }
}
