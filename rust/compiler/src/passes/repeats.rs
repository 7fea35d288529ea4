//! Computes a repeated reduction or routine call once, as for the mean in `mean(x) / var(x)`. The builder already
//! does this for single operations.

use std::mem::{Discriminant, discriminant};

use rustc_hash::FxHashMap;

use crate::ir::{Block, Def, FoldOp, Op, Program, Stmt, Var, walk};

pub fn share_repeats(program: &mut Program) {
    let mut block = std::mem::take(&mut program.main.block);
    share_in(program, &mut block, &mut FxHashMap::default(), &mut FxHashMap::default());
    program.main.block = block;
}

/// A statement's structure, the same for two statements that differ only in their own variables.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Token {
    Statement(Discriminant<Stmt>),
    Op(Op),
    Fold(FoldOp),
    Routine(usize),
    Outer(Var),
    Own(usize),
}

fn share_in(
    program: &mut Program,
    block: &mut Block,
    seen: &mut FxHashMap<Vec<Token>, Vec<Vec<Var>>>,
    same: &mut FxHashMap<Var, Var>,
) {
    let mut own = Vec::new();
    for mut stmt in std::mem::take(block) {
        let Some(tokens) = describe(program, &stmt, same) else {
            stmt.blocks_mut().for_each(|inner| share_in(program, inner, seen, same));
            block.push(stmt);
            continue;
        };
        // A reduction that was hoisted past a check keeps the range that it had behind it, which need not hold here.
        let claims_no_more = |(&earlier, own): (&Var, Var)| {
            let [earlier, own] = [earlier, own].map(|var| program.vars.fact(var).without_limit());
            matches!(stmt, Stmt::Let(_)) || earlier.union(own) == earlier
        };
        let is_same = |results: &&Vec<Var>| results.iter().zip(stmt.results()).all(claims_no_more);
        let Some(earlier) = seen.get(&tokens).into_iter().flatten().find(is_same) else {
            seen.entry(tokens.clone()).or_default().push(stmt.results());
            own.push(tokens);
            block.push(stmt);
            continue;
        };
        for (result, &value) in stmt.results().into_iter().zip(earlier) {
            program.vars.make_alias(result, value);
            same.insert(result, value);
            block.push(Stmt::Let(result));
        }
    }
    for tokens in own {
        seen.get_mut(&tokens).and_then(Vec::pop);
    }
}

/// `None` unless it is a scalar operation, a call, or a reduction of straight code, and has no effect.
fn describe(program: &Program, stmt: &Stmt, same: &FxHashMap<Var, Var>) -> Option<Vec<Token>> {
    let vars = &program.vars;
    let (mut tokens, mut own, mut is_plain) = (Vec::new(), FxHashMap::default(), true);
    let mut read = Vec::new();
    walk(std::slice::from_ref(stmt), &mut |inner| {
        tokens.push(Token::Statement(discriminant(inner)));
        match inner {
            Stmt::Let(var) => match vars.def(*var) {
                Def::Op(op, _) if !vars.ty(*var).is_array() => tokens.push(Token::Op(*op)),
                _ => is_plain = false,
            },
            Stmt::Call { routine, .. } if !program.routines[*routine].draws => tokens.push(Token::Routine(*routine)),
            Stmt::For(each) if std::ptr::eq(inner, stmt) && each.carried.is_empty() && each.outputs.is_empty() => {
                tokens.extend(each.folds.iter().map(|fold| Token::Fold(fold.op)));
            }
            _ => is_plain = false,
        }
        for var in inner.params().into_iter().chain(inner.results()) {
            own.insert(var, own.len());
        }
        read.extend(inner.operands(vars).into_iter().chain(inner.yields()));
    });
    tokens.extend(
        read.iter().map(|var| own.get(var).map_or(Token::Outer(*same.get(var).unwrap_or(var)), |&at| Token::Own(at))),
    );
    is_plain.then_some(tokens)
}
