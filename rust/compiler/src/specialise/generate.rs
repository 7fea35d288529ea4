//! Making vectors and folds from code for one cell. Short ones are unrolled, and long ones become a loop.

use super::branches::reached;
use super::value::{Data, Type, Vector};
use super::{Flow, Specialiser};
use crate::inputs::SHORT;
use crate::ir::{Carried, Fact, FoldOp, For, Op, Ty, Var};

/// Operations on constants are worked out while compiling up to this length.
const LONGEST_FOLDED: usize = 128;

/// Gives the cell at an index, counted from zero.
pub type MakeCell<'f, 'i, 'h> = &'f mut dyn FnMut(&mut Specialiser<'i, 'h>, Var) -> Flow<Var>;
/// Gives a pair of variables for an index.
pub type MakePair<'f, 'i, 'h> = &'f mut dyn FnMut(&mut Specialiser<'i, 'h>, Var) -> Flow<(Var, Var)>;
type Step<'f, 'i, 'h> = &'f mut dyn FnMut(&mut Specialiser<'i, 'h>, Var, &[Var]) -> Flow<Vec<Var>>;

impl<'i, 'h> Specialiser<'i, 'h> {
    /// The length, if work on vectors of it made from `operands` should be done cell by cell.
    pub fn unrolled(&self, length: Var, operands: &[&Vector]) -> Option<usize> {
        let constant = !operands.is_empty() && operands.iter().all(|operand| self.is_constant(operand));
        let longest = if constant { LONGEST_FOLDED } else { SHORT };
        self.ir.known_int(length).map(|length| length as usize).filter(|&length| length <= longest)
    }

    /// A vector whose cells `make` computes from `operands`.
    pub fn generate(
        &mut self,
        ty: Type,
        length: Var,
        operands: &[&Vector],
        make: MakeCell<'_, 'i, 'h>,
    ) -> Flow<Vector> {
        let Some(count) = self.unrolled(length, operands) else {
            return Ok(Vector::new(ty, length, Data::Array(self.generate_array(ty.cell(), length, make)?)));
        };
        let mut cells = Vec::with_capacity(count);
        for at in 0..count {
            let index = self.ir.int(at as i32);
            cells.push(make(self, index)?);
        }
        Ok(self.items(ty, cells))
    }

    /// A vector with `change` applied to each cell, and no attributes.
    pub fn map(&mut self, vector: &Vector, ty: Type, change: MakeCell<'_, 'i, 'h>) -> Flow<Vector> {
        self.generate(ty, vector.length, &[vector], &mut |this, index| {
            let cell = this.cell(vector, index);
            change(this, cell)
        })
    }

    /// Builds a loop whose body changes no R variable. The body's pair comes with what it knew of the first.
    fn plain_loop(&mut self, length: Var, cell: Ty, body: MakePair<'_, 'i, 'h>) -> Flow<(For, Var, Fact, Var)> {
        let mark = self.ir.mark();
        let index = self.ir.index_below(length);
        self.ir.refine(length, Fact { low: 1.0, ..Fact::INTEGER });
        let pair = reached(body(self, index))?;
        let (first, second) = pair.unwrap_or_else(|| (self.ir.vars.undefined(cell), self.ir.bool(false)));
        let fact = self.ir.fact(first);
        Ok((For::new(length, index, self.ir.take(mark)), first, fact, second))
    }

    pub fn generate_array(&mut self, cell: Ty, length: Var, make: MakeCell<'_, 'i, 'h>) -> Flow<Var> {
        let (mut each, value, fact, _) =
            self.plain_loop(length, cell, &mut |this, index| Ok((make(this, index)?, index)))?;
        let output = self.ir.add_output(&mut each, value, fact, None);
        self.ir.push(each);
        Ok(output.array)
    }

    /// The cells that `make` gives along with a true flag.
    pub fn filter(&mut self, ty: Type, length: Var, operands: &[&Vector], make: MakePair<'_, 'i, 'h>) -> Flow<Vector> {
        if let Some(count) = self.unrolled(length, operands) {
            let start = self.checkpoint();
            let pairs = (0..count as i32).map(|at| {
                let index = self.ir.int(at);
                make(self, index).map(|(cell, keep)| (cell, self.ir.known_bool(keep)))
            });
            let pairs = pairs.collect::<Flow<Vec<_>>>()?;
            if pairs.iter().all(|(_, keep)| keep.is_some()) {
                let kept = pairs.into_iter().filter(|(_, keep)| *keep == Some(true)).map(|(cell, _)| cell);
                return Ok(self.items(ty, kept.collect()));
            }
            self.restore(start);
        }
        let (mut each, value, fact, keep) = self.plain_loop(length, ty.cell(), make)?;
        let keep = (self.ir.vars.as_bool(keep) != Some(true)).then_some(keep);
        let output = self.ir.add_output(&mut each, value, fact, keep);
        self.ir.push(each);
        Ok(Vector::new(ty, output.filter.map_or(length, |filter| filter.count), Data::Array(output.array)))
    }

    /// Combines the values that `make` gives, in a loop.
    pub fn fold(&mut self, op: FoldOp, cell: Ty, length: Var, make: MakeCell<'_, 'i, 'h>) -> Flow<Var> {
        let (mut each, value, fact, when) =
            self.plain_loop(length, cell, &mut |this, index| Ok((make(this, index)?, this.ir.bool(true))))?;
        let result = self.ir.add_fold(&mut each, op, value, fact, when);
        self.ir.push(each);
        Ok(result)
    }

    /// How many of the cells pass `test`.
    pub fn count(&mut self, vector: &Vector, test: MakeCell<'_, 'i, 'h>) -> Flow<Var> {
        let mut one_if_passed = |this: &mut Self, index: Var| {
            let cell = this.cell(vector, index);
            let passed = test(this, cell)?;
            Ok(this.logical_of(passed))
        };
        let Some(length) = self.unrolled(vector.length, &[vector]) else {
            return self.fold(FoldOp::Sum, Ty::Int, vector.length, &mut one_if_passed);
        };
        (0..length as i32).try_fold(self.ir.int(0), |total, at| {
            let index = self.ir.int(at);
            let passed = one_if_passed(self, index)?;
            Ok(self.ir.binary(Op::Add, total, passed))
        })
    }

    /// Whether any cell passes `test`. No loop is made if the cells' range settles it.
    pub fn any_cell(&mut self, vector: &Vector, test: MakeCell<'_, 'i, 'h>) -> Flow<Var> {
        let start = self.checkpoint();
        let model = self.ir.vars.bound(vector.ty.cell(), self.cell_fact(vector));
        let passed = test(self, model)?;
        let never = self.ir.known_bool(passed) == Some(false);
        self.restore(start);
        let count = if never { self.ir.int(0) } else { self.count(vector, test)? };
        Ok(self.ir.exceeds(count, 0))
    }

    /// Threads arrays and counts through `length` steps.
    pub fn repeat(&mut self, length: Var, inits: &[Var], step: Step<'_, 'i, 'h>) -> Flow<Vec<Var>> {
        let fresh = |this: &mut Self| -> Vec<Var> {
            let types: Vec<Ty> = inits.iter().map(|&init| this.ir.vars.ty(init)).collect();
            types
                .into_iter()
                .map(|ty| this.ir.vars.bound(ty, if ty == Ty::Int { Fact::LENGTH } else { Fact::unknown(ty) }))
                .collect()
        };
        let (params, mut nexts) = (fresh(self), self.undefined_like(inits));
        let (mut each, ..) = self.plain_loop(length, Ty::Int, &mut |this, index| {
            nexts = step(this, index, &params)?;
            Ok((index, index))
        })?;
        let results = fresh(self);
        let carried = |k: usize| Carried { param: params[k], init: inits[k], next: nexts[k], result: results[k] };
        each.carried = (0..inits.len()).map(carried).collect();
        self.ir.push(each);
        Ok(results)
    }

    /// The array after storing, for each of `count` indices, the value that `make` gives at the place that it gives.
    pub fn store_each(&mut self, array: Var, count: Var, make: MakePair<'_, 'i, 'h>) -> Flow<Var> {
        let mut fact = self.ir.vars.fact(array);
        let mut store = |this: &mut Self, index: Var, array: Var| {
            let (at, value) = make(this, index)?;
            fact = fact.union(this.ir.fact(value)).without_limit();
            Ok(this.ir.op(Op::Store, [array, at, value]))
        };
        let stored = match self.unrolled(count, &[]) {
            Some(count) => (0..count as i32).try_fold(array, |array, at| {
                let index = self.ir.int(at);
                store(self, index, array)
            })?,
            None => {
                self.repeat(count, &[array], &mut |this, index, arrays| Ok(vec![store(this, index, arrays[0])?]))?[0]
            }
        };
        if !self.ir.vars.is_global(stored) {
            self.ir.vars.narrow(stored, fact);
        }
        Ok(stored)
    }
}
