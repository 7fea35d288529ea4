//! Moves out of a loop what is the same in every pass, which a driver does for arithmetic but not for inner loops,
//! routines or checks.

use super::speculate::speculate;
use crate::ir::{Block, Def, Op, Program, Stmt, Var, VarSet, walk};

pub fn hoist_invariants(program: &mut Program) {
    let mut block = std::mem::take(&mut program.main.block);
    program.has_moved_conditions |= hoist_in(program, &mut block);
    program.main.block = block;
}

/// Returns whether an error or a warning has moved ahead of a warning.
fn hoist_in(program: &Program, block: &mut Block) -> bool {
    let mut has_overtaken = false;
    for mut stmt in std::mem::take(block) {
        stmt.blocks_mut().for_each(|inner| has_overtaken |= hoist_in(program, inner));
        has_overtaken |= hoist_from(program, &mut stmt, block);
        block.push(stmt);
    }
    has_overtaken
}

fn hoist_from(program: &Program, stmt: &mut Stmt, before: &mut Block) -> bool {
    let vars = &program.vars;
    let params: VarSet = stmt.params().into_iter().collect();
    let mut varying = params.clone();
    // Whether the statement at hand would have run in any case.
    let (body, mut is_certain) = match stmt {
        Stmt::For(each) => (&mut each.body, vars.fact(each.length).low >= 1.0),
        Stmt::Loop { body, .. } => (body, true),
        Stmt::Region { body, .. } => {
            lift_from_region(program, body, before);
            return false;
        }
        _ => return false,
    };
    let (mut has_warned, mut has_overtaken) = (false, false);
    for inner in std::mem::take(body) {
        let effects = program.effects(std::slice::from_ref(&inner));
        let is_update = matches!(inner, Stmt::Let(var) if vars.ty(var).is_array());
        let may_move = !effects.draws && !effects.leaves && !is_update && (is_certain || is_harmless(program, &inner));
        if may_move && inner.reads(vars).is_disjoint(&varying) {
            has_overtaken |= has_warned && effects.signals();
            before.push(inner);
        } else {
            has_warned |= effects.warns;
            is_certain &= !effects.stops && !effects.leaves;
            varying.extend(inner.results());
            body.push(inner);
        }
    }
    speculate(program, body, params, before);
    has_overtaken
}

/// Moves a region's first statements in front of it, from where an enclosing loop can hoist them.
fn lift_from_region(program: &Program, body: &mut Block, before: &mut Block) {
    let stays = body.iter().position(|stmt| program.effects(std::slice::from_ref(stmt)).leaves);
    before.extend(body.drain(..stays.unwrap_or(0)));
}

/// Whether it ends, raises nothing and reads only cells that exist, whatever has been checked before it.
fn is_harmless(program: &Program, stmt: &Stmt) -> bool {
    let vars = &program.vars;
    let mut counters: Vec<(Var, Var)> = Vec::new();
    let mut harmless = true;
    walk(std::slice::from_ref(stmt), &mut |inner| {
        harmless &= match inner {
            Stmt::For(each) => {
                counters.push((each.index, each.length));
                each.outputs.is_empty() && vars.is_global(each.length)
            }
            Stmt::Let(var) => match *vars.def(*var) {
                Def::Op(Op::Load, [array, index, _]) => {
                    vars.length(array).is_some_and(|length| counters.contains(&(index, length)))
                }
                Def::Op(op, _) => op.is_total(),
                _ => false,
            },
            _ => matches!(inner, Stmt::If { .. } | Stmt::Region { .. } | Stmt::Jump { .. } | Stmt::Call { .. }),
        };
    });
    harmless
}
