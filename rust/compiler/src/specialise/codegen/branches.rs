//! Control flow that parts and meets again.

use std::ops::Range;

use indexmap::IndexSet;

use super::bindings::Changes;
use super::deferring::Defers;
use super::{Codegen, Emitter};
use crate::ir::{Block, Op, Stmt, Var, Vars};
use crate::specialise::flow::{Flow, reached};
use crate::specialise::value::{BindingId, JoinPoint, Value, fill, holes};

const MOST_SPECIALISATIONS: usize = 128;

/// How one path arrives where paths meet.
pub(super) struct Edge {
    pub value: Value,
    pub changes: Changes,
}

/// The templates of the value and then of each changed binding, and what each edge brings for them.
pub(super) struct Join {
    bindings: Vec<BindingId>,
    templates: Vec<Value>,
    arrivals: Vec<Vec<Value>>,
}

impl Join {
    pub fn holes(&self, vars: &Vars) -> Vec<Var> {
        self.templates.iter().flat_map(|template| holes(vars, template)).collect()
    }
}

pub trait Branches: Emitter {
    /// Runs `arm(true)` or `arm(false)`, as `condition` turns out.
    fn branch(&mut self, condition: Var, arm: &mut dyn FnMut(&mut Self, bool) -> Flow<Value>) -> Flow<Value> {
        if let Some(truth) = self.code().ir.known_bool(condition) {
            return arm(self, truth);
        }
        let join_point = JoinPoint::at(self.code().ir.vars.watermark());
        let (then, yes) = run_arm(self, condition, true, arm)?;
        let Some(yes) = yes else {
            self.code().guard(condition, then, true);
            return arm(self, false);
        };
        let (otherwise, no) = run_arm(self, condition, false, arm)?;
        let Some(no) = no else {
            self.code().guard(condition, otherwise, false);
            self.code().ir.replay(then);
            return Ok(self.code().follow(yes));
        };
        self.code().join_arms(condition, [(then, yes), (otherwise, no)], &join_point)
    }

    /// Runs `case(k)` for the `k` that `index` equals, which is one of `cases`.
    fn switch(
        &mut self,
        index: Var,
        cases: Range<usize>,
        case: &mut dyn FnMut(&mut Self, usize) -> Flow<Value>,
    ) -> Flow<Value> {
        if cases.len() <= 1 {
            return case(self, cases.start);
        }
        let middle = cases.start + cases.len() / 2;
        let lower = self.code().ir.with(Op::Less, index, middle as i32);
        self.branch(lower, &mut |this, lower| {
            this.switch(index, if lower { cases.start..middle } else { middle..cases.end }, case)
        })
    }

    /// Runs `body` on the value, once for each alternative if it is a union.
    fn split(&mut self, value: &Value, body: &mut dyn FnMut(&mut Self, &Value) -> Flow<Value>) -> Flow<Value> {
        let Value::Union(union) = value else { return body(self, value) };
        self.among_paths(|this| {
            this.switch(union.tag, 0..union.alternatives.len(), &mut |this, tag| {
                this.optional_path(|this| body(this, &union.alternatives[tag]))
            })
        })
    }

    /// Runs `body` on values none of which is a union.
    fn split_all(&mut self, values: &[Value], body: &mut dyn FnMut(&mut Self, &[Value]) -> Flow<Value>) -> Flow<Value> {
        let Some(at) = values.iter().position(|value| matches!(value, Value::Union(_))) else {
            return body(self, values);
        };
        let mut tags = IndexSet::new();
        let independent = values.iter().filter(|value| matches!(value, Value::Union(union) if tags.insert(union.tag)));
        if independent.fold(1, |count, value| value.alternatives().len().saturating_mul(count)) > MOST_SPECIALISATIONS {
            return self.code().refuse(
                "Too many arguments of this call have a type or template that depends on the data.",
                Some("Convert them first, for instance with as.numeric()."),
            );
        }
        self.split(&values[at], &mut |this, alternative| {
            let mut chosen = values.to_vec();
            chosen[at] = alternative.clone();
            this.split_all(&chosen, body)
        })
    }
}

impl<E: Emitter> Branches for E {}

fn run_arm<E: Emitter>(
    emitter: &mut E,
    condition: Var,
    truth: bool,
    arm: &mut dyn FnMut(&mut E, bool) -> Flow<Value>,
) -> Flow<(Block, Option<Edge>)> {
    let start = emitter.code().checkpoint();
    emitter.code().ir.learn(condition, truth);
    let outcome = reached(arm(emitter, truth))?;
    let code = emitter.code();
    let edge = outcome.map(|value| Edge { value, changes: code.bindings.changes(start.bindings) });
    code.bindings.undo(start.bindings);
    Ok((code.ir.take(start.code), edge))
}

impl Codegen {
    fn join_arms(&mut self, condition: Var, arms: [(Block, Edge); 2], join_point: &JoinPoint) -> Flow<Value> {
        let [(mut then, yes), (mut otherwise, no)] = arms;
        let join = self.join(&[&yes, &no], join_point)?;
        let yes = self.arrive(&join, 0, &mut then)?;
        let no = self.arrive(&join, 1, &mut otherwise)?;
        let models = join.holes(&self.ir.vars);
        let results = self.ir.either(condition, [(then, yes), (otherwise, no)], &models);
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

    /// Goes on from the end of an edge.
    pub(super) fn follow(&mut self, edge: Edge) -> Value {
        edge.changes.into_iter().for_each(|(binding, value)| self.bindings.set(binding, value));
        edge.value
    }

    pub(super) fn join(&mut self, edges: &[&Edge], join_point: &JoinPoint) -> Flow<Join> {
        let mut bindings: IndexSet<BindingId> = edges.iter().flat_map(|edge| edge.changes.keys().copied()).collect();
        let everywhere = |binding: &BindingId| edges.iter().all(|edge| edge.changes.contains_key(binding));
        bindings.retain(|binding| {
            self.bindings.is_alive(*binding) && (everywhere(binding) || !self.bindings.is_forgettable(*binding))
        });
        let brought = |edge: &&Edge| {
            let contents = bindings.iter().map(|&binding| self.bindings.after(&edge.changes, binding));
            std::iter::once(edge.value.clone()).chain(contents).collect()
        };
        let arrivals: Vec<Vec<Value>> = edges.iter().map(brought).collect();
        let templates =
            (0..=bindings.len()).map(|at| self.common_item(arrivals.iter().map(|values| &values[at]), join_point));
        Ok(Join { templates: templates.collect::<Flow<_>>()?, bindings: bindings.into_iter().collect(), arrivals })
    }

    /// Appends to `block` the conversions for one arrival, and returns what it passes.
    pub(super) fn arrive(&mut self, join: &Join, arrival: usize, block: &mut Block) -> Flow<Vec<Var>> {
        let (mark, mut leaves) = (self.ir.mark(), Vec::new());
        for (value, template) in join.arrivals[arrival].iter().zip(&join.templates) {
            self.conform(value, template, &mut leaves)?;
        }
        block.extend(self.ir.take(mark));
        Ok(leaves)
    }

    pub(super) fn resume(&mut self, join: &Join, results: Vec<Var>) -> Value {
        let mut results = results.into_iter();
        let value = fill(&self.ir.vars, &join.templates[0], &mut results);
        for (&binding, template) in join.bindings.iter().zip(&join.templates[1..]) {
            let contents = fill(&self.ir.vars, template, &mut results);
            self.bindings.set(binding, contents);
        }
        value
    }
}
