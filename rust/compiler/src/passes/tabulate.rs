//! Computes once, into a table, the costly work on each cell of an array that an outer loop does not change, as the
//! `log(x)` of a likelihood under an optimiser.

use rustc_hash::FxHashMap;

use super::speculate::{is_costly, is_total};
use crate::ir::{Block, Builder, Def, Fact, For, Op, Program, SHORT, Stmt, Ty, Var, VarSet, walk};

/// Each takes memory, and a load in every pass.
const MOST_TABLES: usize = 3;

pub fn tabulate_invariants(program: &mut Program) {
    let mut block = std::mem::take(&mut program.main.block);
    tabulate_in(program, &mut block);
    program.main.block = block;
}

/// As if the elements were the outer loop. That pays only if the tables are then made once for all.
pub fn tabulate_for_all_elements(program: &mut Program) {
    let mut block = std::mem::take(&mut program.main.block);
    let tables = tabulate(program, &mut block, VarSet::default());
    let has_changed = !tables.is_empty();
    program.main.block = tables.into_iter().chain(block).collect();
    if has_changed {
        super::remove_dead_code(program);
    }
}

fn tabulate_in(program: &mut Program, block: &mut Block) {
    for mut stmt in std::mem::take(block) {
        let params: VarSet = stmt.params().into_iter().collect();
        let repeats = match &stmt {
            Stmt::For(each) => program.vars.fact(each.length).high > 4.0,
            _ => matches!(stmt, Stmt::Loop { .. }),
        };
        for inner in stmt.blocks_mut() {
            block.extend(repeats.then(|| tabulate(program, inner, params.clone())).into_iter().flatten());
            tabulate_in(program, inner);
        }
        block.push(stmt);
    }
}

/// A value for each index of a loop, told by how it is computed.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Formula {
    Outer(Var),
    Cell(Var),
    Op(Op, Vec<Formula>),
    Call(usize, Vec<Formula>),
}

impl Formula {
    fn size(&self) -> usize {
        match self {
            Formula::Op(_, parts) | Formula::Call(_, parts) => 1 + parts.iter().map(Formula::size).sum::<usize>(),
            _ => 1,
        }
    }

    fn reads_cell(&self) -> bool {
        match self {
            Formula::Op(_, parts) | Formula::Call(_, parts) => parts.iter().any(Formula::reads_cell),
            _ => matches!(self, Formula::Cell(_)),
        }
    }

    fn compute(&self, ir: &mut Builder, program: &Program, index: Var) -> Var {
        let mut all = |parts: &[Formula]| parts.iter().map(|part| part.compute(ir, program, index)).collect::<Vec<_>>();
        match self {
            Formula::Outer(var) => *var,
            Formula::Cell(array) => ir.binary(Op::Load, *array, index),
            Formula::Op(op, parts) => {
                let operands = all(parts);
                ir.op(*op, [0, 1, 2].map(|at| *operands.get(at).unwrap_or(&operands[0])))
            }
            Formula::Call(routine, parts) => {
                let (args, result) = (all(parts), ir.vars.bound_like(program.routines[*routine].body.results[0]));
                ir.push(Stmt::Call { routine: *routine, args, result });
                result
            }
        }
    }
}

/// Has the loops in `body` read tables, and gives the code that makes those. `inner` has the outer loop's variables.
fn tabulate(program: &mut Program, body: &mut Block, mut inner: VarSet) -> Block {
    walk(body, &mut |stmt| inner.extend(stmt.params().into_iter().chain(stmt.results())));
    let mut wanted = Vec::new();
    walk(body, &mut |stmt| {
        if let Stmt::For(each) = stmt {
            wanted
                .extend(costly_cells(program, each, &inner).into_iter().map(|found| (found, each.index, each.length)));
        }
    });
    if wanted.is_empty() {
        return Vec::new();
    }
    let mut ir = Builder::new(std::mem::take(&mut program.vars));
    let (start, mut tables, mut replaced) = (ir.mark(), FxHashMap::default(), VarSet::default());
    // The last of a chain of costly steps comes first, and makes the others needless.
    for ((var, formula), index, length) in wanted.into_iter().rev() {
        if tables.len() < MOST_TABLES || tables.contains_key(&formula) {
            let table =
                *tables.entry(formula.clone()).or_insert_with(|| make_table(&mut ir, program, &formula, length));
            *ir.vars.def_mut(var) = Def::Op(Op::Load, [table, index, table]);
            replaced.insert(var);
        }
    }
    replace_calls(body, &replaced);
    let made = ir.take(start);
    program.vars = ir.vars;
    made
}

fn costly_cells(program: &Program, each: &For, inner: &VarSet) -> Vec<(Var, Formula)> {
    let (vars, mut formulas, mut found) = (&program.vars, FxHashMap::<Var, Formula>::default(), Vec::new());
    let is_outer = |var: Var| !inner.contains(&var) && *vars.def(var) != Def::Element;
    if !is_outer(each.length) || vars.fact(each.length).high <= SHORT as f64 {
        return found;
    }
    walk(&each.body, &mut |stmt| {
        let (Stmt::Let(var) | Stmt::Call { result: var, .. }) = *stmt else { return };
        let formula_of = |var: Var| if is_outer(var) { Some(Formula::Outer(var)) } else { formulas.get(&var).cloned() };
        let parts = || stmt.operands(vars).into_iter().map(formula_of).collect::<Option<Vec<_>>>();
        let formula = match (stmt, vars.def(var)) {
            (Stmt::Call { routine, .. }, _) => parts().map(|parts| Formula::Call(*routine, parts)),
            (_, &Def::Op(Op::Load, [array, index, _])) => {
                let is_whole = index == each.index && vars.length(array) == Some(each.length);
                (is_whole && is_outer(array)).then_some(Formula::Cell(array))
            }
            (_, Def::Op(op, _)) => parts().map(|parts| Formula::Op(*op, parts)),
            _ => None,
        };
        let is_safe = |formula: &Formula| matches!(formula, Formula::Cell(_)) || is_total(program, stmt);
        if let Some(formula) = formula.filter(|formula| formula.size() <= 32 && is_safe(formula)) {
            let pays = is_costly(program, stmt) && formula.reads_cell() && vars.ty(var) == Ty::Real;
            found.extend(pays.then(|| (var, formula.clone())));
            formulas.insert(var, formula);
        }
    });
    found
}

fn make_table(ir: &mut Builder, program: &Program, formula: &Formula, length: Var) -> Var {
    let (start, index) = (ir.mark(), ir.index_below(length));
    let value = formula.compute(ir, program, index);
    let mut each = For::new(length, index, ir.take(start));
    let table = ir.add_output(&mut each, value, Fact::REAL, None).array;
    ir.push(each);
    table
}

fn replace_calls(block: &mut Block, replaced: &VarSet) {
    for stmt in block {
        match *stmt {
            Stmt::Call { result, .. } if replaced.contains(&result) => *stmt = Stmt::Let(result),
            _ => stmt.blocks_mut().for_each(|inner| replace_calls(inner, replaced)),
        }
    }
}
