//! Takes costly work that is the same in every pass out of a loop's branches, as the `lgamma(shape)` of a density. It
//! is then done even if no pass would have reached it, so it must be safe for any operands.

use crate::ir::{Block, Def, Op, Program, SHORT, Stmt, Var, VarSet, Vars, walk};

/// `varying` has the loop's own variables.
pub(super) fn speculate(program: &Program, body: &mut Block, mut varying: VarSet, before: &mut Block) {
    let (vars, mut invariant) = (&program.vars, Vec::new());
    walk(body, &mut |stmt| {
        if is_total(program, stmt) && stmt.operands(vars).iter().all(|operand| !varying.contains(operand)) {
            invariant.push(stmt);
        } else {
            varying.extend(stmt.params().into_iter().chain(stmt.results()));
        }
    });
    let mut moved = VarSet::default();
    for stmt in invariant.into_iter().rev() {
        if is_costly(program, stmt) || moved.contains(&stmt.results()[0]) {
            moved.extend(stmt.results().into_iter().chain(stmt.operands(vars)));
        }
    }
    if !moved.is_empty() {
        extract(body, &moved, before);
    }
}

fn extract(block: &mut Block, moved: &VarSet, before: &mut Block) {
    for mut stmt in std::mem::take(block) {
        match stmt {
            Stmt::Let(var) | Stmt::Call { result: var, .. } if moved.contains(&var) => before.push(stmt),
            _ => {
                stmt.blocks_mut().for_each(|inner| extract(inner, moved, before));
                block.push(stmt);
            }
        }
    }
}

pub(super) fn is_costly(program: &Program, stmt: &Stmt) -> bool {
    match *stmt {
        Stmt::Let(var) => matches!(*program.vars.def(var), Def::Op(op, _) if op.is_costly()),
        Stmt::Call { .. } => true,
        _ => false,
    }
}

/// Whether it gives one scalar soon, whatever its operands are.
pub(super) fn is_total(program: &Program, stmt: &Stmt) -> bool {
    match *stmt {
        Stmt::Let(var) => !program.vars.ty(var).is_array() && stmt.is_total(&program.vars),
        Stmt::Call { routine, .. } => is_total_routine(program, routine),
        _ => false,
    }
}

fn is_total_routine(program: &Program, routine: usize) -> bool {
    is_safe_anywhere(&program.vars, &program.routines[routine].body.block, |stmt| match stmt {
        Stmt::For(each) => program.vars.fact(each.length).high <= (4 * SHORT) as f64,
        _ => is_total(program, stmt),
    })
}

/// Whether the block has no effect and reads only cells that exist, whatever has been checked before it. `allows`
/// judges each `For` and each call.
pub(super) fn is_safe_anywhere(vars: &Vars, block: &[Stmt], allows: impl Fn(&Stmt) -> bool) -> bool {
    let (mut counters, mut is_safe) = (Vec::<(Var, Var)>::new(), true);
    walk(block, &mut |stmt| {
        is_safe &= match stmt {
            Stmt::For(each) => {
                counters.push((each.index, each.length));
                allows(stmt)
            }
            Stmt::Let(var) => match vars.made_by(*var, Op::Load) {
                Some([array, index, _]) => vars.length(array).is_some_and(|length| counters.contains(&(index, length))),
                None => stmt.is_total(vars),
            },
            Stmt::Call { .. } => allows(stmt),
            _ => matches!(stmt, Stmt::If { .. } | Stmt::Region { .. } | Stmt::Jump { .. }),
        };
    });
    is_safe
}
