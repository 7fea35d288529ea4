//! Making vectors and folds from code for one cell. Short ones are unrolled, and long ones become a loop.

use super::trial::{Checkpoint, Trials};
use super::unrolling::ALWAYS_UNROLLED;
use super::{Codegen, Emitter};
use crate::inputs::SHORT;
use crate::ir::{Carried, Fact, FoldOp, For, Op, Ty, Var, count_statements};
use crate::specialise::flow::{Flow, Stop, reached};
use crate::specialise::value::{Data, Type, Vector};

/// Operations on constants are worked out while compiling up to this length.
const LONGEST_FOLDED: usize = 128;

/// Gives the cell at an index, counted from zero.
type MakeCell<'f, E> = &'f mut dyn FnMut(&mut E, Var) -> Flow<Var>;
/// Gives a pair of variables for an index.
pub type MakePair<'f, E> = &'f mut dyn FnMut(&mut E, Var) -> Flow<(Var, Var)>;
type Step<'f, E> = &'f mut dyn FnMut(&mut E, Var, &[Var]) -> Flow<Vec<Var>>;

impl Codegen {
    /// The length, if work on vectors of it made from `operands` should be done cell by cell.
    pub fn unrolled(&self, length: Var, operands: &[&Vector]) -> Option<usize> {
        let constant = !operands.is_empty() && operands.iter().all(|operand| self.is_constant(operand));
        // What reads a short vector that a loop made is a loop too, so that the two can fuse.
        let is_looped =
            |operand: &&Vector| operand.own_array(&self.ir.vars).is_some_and(|it| self.looped.contains(&it));
        let longest = match operands.iter().any(is_looped) {
            true => ALWAYS_UNROLLED,
            false if constant => LONGEST_FOLDED,
            false => self.unrolling.cells,
        };
        self.ir.known_int(length).map(|length| length as usize).filter(|&length| length <= longest)
    }

    /// The variables that a short loop of R's may make when it is unrolled.
    pub fn unrolled_size(&self) -> u32 {
        self.unrolling.variables
    }

    /// A vector of the cells that a loop has made.
    pub fn made_by_loop(&mut self, ty: Type, length: Var, array: Var) -> Vector {
        self.looped.extend(self.ir.known_int(length).is_some_and(|length| length as usize <= SHORT).then_some(array));
        Vector::new(ty, length, Data::Array(array))
    }

    /// Whether `count` cells like the `made` ones since `start` would be too much code.
    pub fn is_too_long_to_unroll(&self, start: Checkpoint, made: usize, count: usize) -> bool {
        let size = count_statements(self.ir.since(start.code));
        !self.mode.in_routine && count > ALWAYS_UNROLLED && size * count > self.unrolling.statements * made
    }

    pub fn undefined_like(&mut self, models: &[Var]) -> Vec<Var> {
        models.iter().map(|&model| self.ir.vars.undefined(self.ir.vars.ty(model))).collect()
    }
}

/// Builds a loop whose body changes no R variable.
pub(super) fn simple_loop<E: Emitter, T>(
    emitter: &mut E,
    length: Var,
    body: &mut dyn FnMut(&mut E, Var) -> Flow<T>,
) -> Flow<(For, Option<T>)> {
    let mark = emitter.code().ir.mark();
    let index = emitter.code().ir.index_below(length);
    emitter.code().ir.refine(length, Fact { low: 1.0, ..Fact::INTEGER });
    let mode = emitter.code().mode_for_a_pass();
    let yielded = reached(emitter.in_mode(mode, |this| body(this, index)))?;
    let code = emitter.code();
    let warnings = if yielded.is_some() { code.end_pass(mode)? } else { Vec::new() };
    let mut each = For::new(length, index, code.ir.take(mark));
    each.carried = warnings.into_iter().map(|warning| code.carry_out(warning)).collect::<Flow<_>>()?;
    Ok((each, yielded))
}

/// A simple loop that gives a pair, which comes with what the body knew of the first.
fn cell_loop<E: Emitter>(emitter: &mut E, length: Var, cell: Ty, body: MakePair<'_, E>) -> Flow<(For, Var, Fact, Var)> {
    let (each, made) = simple_loop(emitter, length, &mut |this, index| {
        body(this, index).map(|(first, second)| (first, this.code().fact(first), second))
    })?;
    let ir = &mut emitter.code().ir;
    let (first, fact, second) = made.unwrap_or_else(|| (ir.vars.undefined(cell), Fact::NOTHING, ir.bool(false)));
    Ok((each, first, fact, second))
}

pub trait Generates: Emitter {
    /// A vector whose cells `make` computes from `operands`.
    fn generate(&mut self, ty: Type, length: Var, operands: &[&Vector], make: MakeCell<'_, Self>) -> Flow<Vector> {
        let Some(count) = self.code().unrolled(length, operands) else {
            return self
                .generate_array(ty.cell(), length, make)
                .map(|array| self.code().made_by_loop(ty, length, array));
        };
        let mut cells = Vec::with_capacity(count);
        for at in 0..count {
            let index = self.code().ir.int(at as i32);
            cells.push(make(self, index)?);
        }
        Ok(self.code().items(ty, cells))
    }

    /// A vector with `change` applied to each cell, and no attributes.
    fn map(&mut self, vector: &Vector, ty: Type, change: MakeCell<'_, Self>) -> Flow<Vector> {
        self.generate(ty, vector.length, &[vector], &mut |this, index| {
            let cell = this.code().cell(vector, index);
            change(this, cell)
        })
    }

    fn generate_array(&mut self, cell: Ty, length: Var, make: MakeCell<'_, Self>) -> Flow<Var> {
        let (mut each, value, fact, _) =
            cell_loop(self, length, cell, &mut |this, index| Ok((make(this, index)?, index)))?;
        let output = self.code().ir.add_output(&mut each, value, fact, None);
        self.code().ir.push(each);
        Ok(output.array)
    }

    /// The cells that `make` gives along with a true flag.
    fn filter(&mut self, ty: Type, length: Var, operands: &[&Vector], make: MakePair<'_, Self>) -> Flow<Vector> {
        if let Some(count) = self.code().unrolled(length, operands) {
            let listed = self.trial(|this| {
                let mut pairs = Vec::new();
                for at in 0..count as i32 {
                    let index = this.code().ir.int(at);
                    pairs.push(make(this, index).map(|(cell, keep)| (cell, this.code().known_bool(keep)))?);
                }
                let kept = pairs.iter().filter(|(_, keep)| *keep == Some(true)).map(|&(cell, _)| cell);
                pairs.iter().all(|(_, keep)| keep.is_some()).then(|| kept.collect()).ok_or(Stop::Declined)
            })?;
            if let Some(kept) = listed.unless_refused()? {
                return Ok(self.code().items(ty, kept));
            }
        }
        let (mut each, value, fact, keep) = cell_loop(self, length, ty.cell(), make)?;
        let keep = (self.code().ir.vars.as_bool(keep) != Some(true)).then_some(keep);
        let output = self.code().ir.add_output(&mut each, value, fact, keep);
        self.code().ir.push(each);
        Ok(Vector::new(ty, output.filter.map_or(length, |filter| filter.count), Data::Array(output.array)))
    }

    /// Combines the values that `make` gives, in a loop.
    fn fold(&mut self, op: FoldOp, cell: Ty, length: Var, make: MakeCell<'_, Self>) -> Flow<Var> {
        let (mut each, value, fact, when) =
            cell_loop(self, length, cell, &mut |this, index| Ok((make(this, index)?, this.code().ir.bool(true))))?;
        let result = self.code().ir.add_fold(&mut each, op, value, fact, when);
        self.code().ir.push(each);
        Ok(result)
    }

    /// How many of the cells pass `test`.
    fn count(&mut self, vector: &Vector, test: MakeCell<'_, Self>) -> Flow<Var> {
        let mut one_if_passed = |this: &mut Self, index: Var| {
            let cell = this.code().cell(vector, index);
            let passed = test(this, cell)?;
            Ok(this.code().logical_of(passed))
        };
        let Some(length) = self.code().unrolled(vector.length, &[vector]) else {
            return self.fold(FoldOp::Sum, Ty::Int, vector.length, &mut one_if_passed);
        };
        (0..length as i32).try_fold(self.code().ir.int(0), |total, at| {
            let index = self.code().ir.int(at);
            let passed = one_if_passed(self, index)?;
            Ok(self.code().ir.binary(Op::Add, total, passed))
        })
    }

    /// Whether any cell passes `test`. No loop is made if the cells' range settles it.
    fn any_cell(&mut self, vector: &Vector, test: MakeCell<'_, Self>) -> Flow<Var> {
        let settled = self.probe(|this| {
            let fact = this.code().cell_fact(vector);
            let model = this.code().ir.vars.bound(vector.ty.cell(), fact);
            test(this, model).map(|passed| this.code().known_bool(passed))
        })?;
        let never = settled == Some(Some(false));
        let count = if never { self.code().ir.int(0) } else { self.count(vector, test)? };
        Ok(self.code().ir.exceeds(count, 0))
    }

    /// Threads arrays and counts through `length` steps.
    fn repeat(&mut self, length: Var, inits: &[Var], step: Step<'_, Self>) -> Flow<Vec<Var>> {
        let fresh = |this: &mut Self| -> Vec<Var> {
            let types: Vec<Ty> = inits.iter().map(|&init| this.code().ir.vars.ty(init)).collect();
            types
                .into_iter()
                .map(|ty| this.code().ir.vars.bound(ty, if ty == Ty::Int { Fact::LENGTH } else { Fact::unknown(ty) }))
                .collect()
        };
        let (params, mut nexts) = (fresh(self), self.code().undefined_like(inits));
        let (mut each, ..) = cell_loop(self, length, Ty::Int, &mut |this, index| {
            nexts = step(this, index, &params)?;
            Ok((index, index))
        })?;
        let results = fresh(self);
        let carried = |k: usize| Carried { param: params[k], init: inits[k], next: nexts[k], result: results[k] };
        each.carried.extend((0..inits.len()).map(carried));
        self.code().ir.push(each);
        Ok(results)
    }

    /// The array after storing, for each of `count` indices, the value that `make` gives at the place that it gives.
    fn store_each(&mut self, array: Var, count: Var, make: MakePair<'_, Self>) -> Flow<Var> {
        let mut fact = self.code().ir.vars.fact(array);
        let mut store = |this: &mut Self, index: Var, array: Var| {
            let (at, value) = make(this, index)?;
            fact = fact.union(this.code().ir.fact(value)).without_limit();
            Ok(this.code().ir.op(Op::Store, [array, at, value]))
        };
        let stored = match self.code().unrolled(count, &[]) {
            Some(count) => (0..count as i32).try_fold(array, |array, at| {
                let index = self.code().ir.int(at);
                store(self, index, array)
            })?,
            None => {
                self.repeat(count, &[array], &mut |this, index, arrays| Ok(vec![store(this, index, arrays[0])?]))?[0]
            }
        };
        if !self.code().ir.vars.is_global(stored) {
            self.code().ir.vars.narrow(stored, fact);
        }
        Ok(stored)
    }
}

impl<E: Emitter> Generates for E {}
