//! Takes a product of a shared matrix with each element's vector out of the element's code. For all elements
//! together that is a product of two matrices, which a kernel of its own computes in tiles.

use super::Workload;
use super::sizes::Sizes;
use crate::ir::{Def, Fact, FoldOp, For, Op, Program, Stmt, Ty, Var, VarSet};
use crate::passes;
use crate::plan::{Factor, Plan, Product};
use crate::site::SiteKind;

/// With fewer rows or elements, most of a tile would be empty.
const SMALLEST: f64 = 32.0;
const LEAST_WORK: f64 = 1e7;

impl Product {
    pub(super) fn is_large(&self, plan: &Plan, work: &Workload) -> bool {
        let mut sizes = Sizes::new(plan, work);
        let ([rows, inner], elements) =
            ([self.rows, self.inner].map(|size| sizes.typical(size).unwrap_or(0.0)), work.elements as f64);
        rows.min(elements) >= SMALLEST && rows * inner * elements >= LEAST_WORK
    }
}

impl Plan {
    /// The cells that the tiled product has for each element, if there is one.
    pub fn product_rows(&self, work: &Workload) -> Option<usize> {
        Sizes::new(self, work).typical(self.product.as_ref()?.rows).map(|rows| rows as usize)
    }
}

pub fn tiled(plan: &Plan) -> Option<Plan> {
    let block = &plan.program.main.block;
    let (place, at, product) = block.iter().enumerate().find_map(|(place, stmt)| {
        let Stmt::For(outer) = stmt else { return None };
        (0..outer.body.len()).find_map(|at| Some((place, at, recognise(&plan.program, &block[..place], outer, at)?)))
    })?;
    let mut program = plan.program.clone();
    let Stmt::For(outer) = &mut program.main.block[place] else { return None };
    let (total, cells) = (outer.body[at].results()[0], program.vars.global(Ty::Reals, Def::Product, Fact::REAL));
    *program.vars.def_mut(total) = Def::Op(Op::Load, [cells, outer.index, cells]);
    outer.body[at] = Stmt::Let(total);
    passes::remove_dead_code(&mut program);
    let mut rewritten = plan.rewritten(program)?;
    rewritten.product = Some(product);
    Some(rewritten)
}

fn recognise(program: &Program, before: &[Stmt], outer: &For, at: usize) -> Option<Product> {
    let (Stmt::For(inner), vars) = (&outer.body[at], &program.vars) else { return None };
    let ([fold], [], []) = (&inner.folds[..], &inner.carried[..], &inner.outputs[..]) else { return None };
    let is_size = |var: Var| matches!(vars.def(var), Def::Int(_) | Def::Input(_));
    if fold.op != FoldOp::Dot
        || vars.as_bool(fold.when) != Some(true)
        || !is_size(outer.length)
        || !is_size(inner.length)
    {
        return None;
    }
    let around = program.effects(&outer.body[..at]);
    if around.stops || around.leaves || program.effects(&inner.body).any() {
        return None;
    }
    let [a, b, _] = vars.made_by(fold.value, Op::MakeComplex)?;
    let code: Vec<&Stmt> = before.iter().chain(&outer.body[..at]).chain(&inner.body).collect();
    let factor = |value: Var, is_own: bool| {
        let given = if is_own { vec![inner.index] } else { vec![inner.index, outer.index] };
        slice(program, &code, value, &given, is_own)
    };
    let (shared, own) = factor(a, false).zip(factor(b, true)).or_else(|| factor(b, false).zip(factor(a, true)))?;
    Some(Product { rows: outer.length, inner: inner.length, row: outer.index, step: inner.index, shared, own })
}

/// The scalar statements that compute `value` from the `given` variables, with the checks that may protect them.
fn slice(program: &Program, code: &[&Stmt], value: Var, given: &[Var], may_use_element: bool) -> Option<Factor> {
    let vars = &program.vars;
    let depends_on_element = |checked: Var| slice(program, &scalars_only(code), checked, &[], false).is_none();
    let (mut needed, mut block) = (VarSet::from_iter([value]), Vec::new());
    for &stmt in code.iter().rev() {
        let is_wanted = match stmt {
            Stmt::Let(var) => !vars.ty(*var).is_array() && needed.remove(var),
            Stmt::Check { failed, site } => {
                program.sites[*site].kind != SiteKind::Warning && (may_use_element || !depends_on_element(*failed))
            }
            _ if program.effects_of(stmt).stops => return None,
            _ => false,
        };
        if is_wanted {
            needed.extend(stmt.operands(vars));
            block.push(stmt.clone());
        }
    }
    block.reverse();
    let is_at_hand = |var: &Var| {
        given.contains(var) || (vars.is_global(*var) && (may_use_element || *vars.def(*var) != Def::Element))
    };
    needed.iter().all(is_at_hand).then_some(Factor { block, value })
}

fn scalars_only<'s>(code: &[&'s Stmt]) -> Vec<&'s Stmt> {
    code.iter().copied().filter(|stmt| matches!(stmt, Stmt::Let(_))).collect()
}
