//! Moves out of a loop what is the same in every pass, which a driver does for arithmetic but not for inner loops,
//! routines or checks.

use super::speculate::{is_safe_anywhere, speculate};
use crate::ir::{Block, Program, Stmt, VarSet};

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
    // Whether the statement at hand would have run in any case, and before any output.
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
        let effects = program.effects_of(&inner);
        let is_update = matches!(inner, Stmt::Let(var) if vars.ty(var).is_array());
        let may_move = !effects.draws && !effects.leaves && !is_update && (is_certain || is_harmless(program, &inner));
        if may_move && inner.reads(vars).is_disjoint(&varying) {
            has_overtaken |= has_warned && effects.signals();
            before.push(inner);
        } else {
            has_warned |= effects.warns;
            is_certain &= !effects.stops && !effects.leaves && !effects.says;
            varying.extend(inner.results());
            body.push(inner);
        }
    }
    speculate(program, body, params, before);
    has_overtaken
}

/// Moves a region's first statements in front of it, from where an enclosing loop can hoist them.
fn lift_from_region(program: &Program, body: &mut Block, before: &mut Block) {
    let stays = body.iter().position(|stmt| program.effects_of(stmt).leaves);
    before.extend(body.drain(..stays.unwrap_or(0)));
}

fn is_harmless(program: &Program, stmt: &Stmt) -> bool {
    is_safe_anywhere(&program.vars, std::slice::from_ref(stmt), |inner| match inner {
        Stmt::For(each) => each.outputs.is_empty() && program.vars.is_global(each.length),
        _ => true,
    })
}
