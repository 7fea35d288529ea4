//! Several consecutive elements for each work-item, their loops run as one, so that what they share is loaded once.
//! The kernel cannot say which element raised a condition, so the runtime then falls back on the plain plan.

use crate::form::ResultLayout;
use crate::ir::{Block, Def, Fact, MAX_LENGTH, Op, Stmt, Ty, Vars};
use crate::passes;
use crate::plan::{Needs, Plan};

const MOST_STATEMENTS: usize = 400;

pub fn in_lockstep(plan: &Plan, count: usize) -> Option<Plan> {
    let is_scalar = plan.program.main.results.iter().all(|&result| !plan.program.vars.ty(result).is_array());
    let is_dense = matches!(plan.result, ResultLayout::Dense { .. });
    if !is_dense
        || !is_scalar
        || plan.needs != Needs::default()
        || plan.product.is_some()
        || plan.statements() > MOST_STATEMENTS
    {
        return None;
    }
    let mut program = plan.program.clone();
    let fact = Fact::between(0.0, f64::from(MAX_LENGTH - 1));
    let [first, last] = [Def::Element, Def::LastElement].map(|def| program.vars.global(Ty::Int, def, fact));
    let copies = passes::copy_for_each(&mut program, first, count, &mut |ir, offset| {
        let element = ir.with(Op::Add, first, offset as i32);
        ir.binary(Op::Min, element, last)
    });
    program.main.block = copies.into_iter().flat_map(|copies| run_as_one(&mut program.vars, copies)).collect();
    passes::simplify(&mut program);
    passes::remove_dead_code(&mut program);
    let mut rewritten = plan.rewritten(program)?;
    rewritten.elements_per_item = count;
    Some(rewritten)
}

/// Joins the copies of one statement, if they are loops of one length.
fn run_as_one(vars: &mut Vars, copies: Block) -> Block {
    let mut joined: Block = Vec::new();
    for stmt in copies {
        match (joined.last_mut(), stmt) {
            (Some(Stmt::For(first)), Stmt::For(other)) if first.length == other.length => {
                vars.make_alias(other.index, first.index);
                first.body.extend([Stmt::Let(other.index)].into_iter().chain(other.body));
                first.any_order = false;
                first.carried.extend(other.carried);
                first.folds.extend(other.folds);
                first.outputs.extend(other.outputs);
            }
            (_, stmt) => joined.push(stmt),
        }
    }
    joined
}
