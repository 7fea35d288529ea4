//! Folds the table of a dynamic programme, such as an edit distance, whose cells each need only the three before them
//! and of which only the last line is read. One line is kept, and several more at a time pass through registers.

mod rewrite;

use rustc_hash::FxHashMap;

use crate::ir::{Block, Def, For, Op, Program, SHORT, Stmt, Var, VarSet, Vars, walk};
use crate::site::Assumption;

/// That the table is set only on its edges beforehand, and read only in its last line afterwards.
const EDGES_SUFFICE: Assumption = Assumption(0x7461_626C_6573);

/// The line that the outer loop is at, and the place in that line.
type Coordinates = [Var; 2];

/// Two loops that fill a table, from the second cell of its second line on.
struct Recurrence {
    /// The places in their block of the loop that makes the blank table, and of the outer loop.
    blank: usize,
    outer: usize,
    rows: Var,
    /// Whether a line is a row, and not a column.
    by_rows: bool,
    /// The loads in the inner loop, each with how many lines and places before the new cell it is.
    neighbours: Vec<(Var, [usize; 2])>,
    /// The table as it is before the loops, and in the inner one.
    early: VarSet,
    inner: VarSet,
}

pub fn fold_recurrences(program: &mut Program) {
    if !program.speculation.covers(EDGES_SUFFICE) {
        return;
    }
    let mut block = std::mem::take(&mut program.main.block);
    let has_changed = fold_in(program, &mut block, &program.main.results.clone());
    program.main.block = block;
    if has_changed {
        // This also gives each copy of the inner loop's body its own variables.
        super::simplify(program);
        super::remove_dead_code(program);
    }
}

/// `yields` are what the block leaves.
fn fold_in(program: &mut Program, block: &mut Block, yields: &[Var]) -> bool {
    if let Some(found) = (0..block.len()).find_map(|at| Recurrence::find(program, block, at, yields)) {
        found.rewrite(program, block);
        return true;
    }
    block.iter_mut().any(|stmt| {
        let yields = stmt.yields();
        stmt.blocks_mut().any(|inner| fold_in(program, inner, &yields))
    })
}

/// The loop, if all that it gives is one array.
fn filling(stmt: &Stmt) -> Option<&For> {
    let Stmt::For(each) = stmt else { return None };
    (each.carried.len() == 1 && each.folds.is_empty() && each.outputs.is_empty()).then_some(each)
}

/// A load's or a store's result, array and index.
fn access(vars: &Vars, stmt: &Stmt) -> Option<[Var; 3]> {
    let Stmt::Let(var) = *stmt else { return None };
    vars.made_by(var, Op::Load).or(vars.made_by(var, Op::Store)).map(|[array, index, _]| [var, array, index])
}

/// The constant that is added to `counter` to give `var`.
fn lead(vars: &Vars, var: Var, counter: Var) -> Option<i32> {
    let Some([base, step, _]) = vars.made_by(var, Op::Add) else { return (var == counter).then_some(0) };
    lead(vars, base, counter)?.checked_add(vars.as_int(step)?)
}

/// Adds the later forms of the arrays in `forms`. `None` if one is used for anything but loads and stores.
fn follow(vars: &Vars, block: &[Stmt], forms: &mut VarSet, through_loops: bool) -> Option<Vec<[Var; 3]>> {
    let (mut accesses, mut targets, mut is_plain) = (Vec::new(), FxHashMap::default(), true);
    let mut joins: Vec<(Var, Var)> = Vec::new();
    walk(block, &mut |stmt| match (stmt, access(vars, stmt)) {
        (_, Some([var, array, index])) if forms.contains(&array) => {
            forms.extend(vars.ty(var).is_array().then_some(var));
            accesses.push([var, array, index]);
        }
        (Stmt::Region { label, results, .. }, _) => drop(targets.insert(*label, results)),
        (Stmt::Jump { label, args }, _) if targets.contains_key(label) => {
            for (&arg, &target) in args.iter().zip(targets[label]) {
                forms.extend(forms.contains(&arg).then_some(target));
                joins.push((arg, target));
            }
        }
        (Stmt::For(each), _) if through_loops => {
            for carried in &each.carried {
                forms.extend(
                    [carried.param, carried.result]
                        .map(|var| forms.contains(&carried.init).then_some(var))
                        .into_iter()
                        .flatten(),
                );
                joins.push((carried.next, carried.param));
            }
        }
        _ => is_plain &= stmt.operands(vars).iter().all(|operand| !forms.contains(operand)),
    });
    (is_plain && joins.iter().all(|(from, to)| forms.contains(from) == forms.contains(to))).then_some(accesses)
}

impl Recurrence {
    fn find(program: &Program, block: &[Stmt], at: usize, yields: &[Var]) -> Option<Recurrence> {
        let (vars, outer) = (&program.vars, filling(&block[at])?);
        let (last, lead_in) = outer.body.split_last()?;
        let (inner, table) = (filling(last)?, outer.carried[0]);
        let effects = program.effects(&outer.body);
        let is_nest = (inner.carried[0].init, inner.carried[0].result) == (table.param, table.next)
            && !outer.own_variables().contains(&inner.length)
            && lead_in.iter().all(|stmt| !stmt.reads(vars).contains(&table.param))
            && vars.fact(inner.length).high.min(vars.fact(outer.length).high) > SHORT as f64;
        if !is_nest || effects.draws || effects.leaves || !vars.ty(table.param).is_array() {
            return None;
        }
        let mut forms = VarSet::from_iter([inner.carried[0].param]);
        let accesses =
            follow(vars, &inner.body, &mut forms, false).filter(|_| forms.contains(&inner.carried[0].next))?;
        let [row, _, rows] = vars.made_by(accesses.first()?[2], Op::Offset)?;
        let (by_rows, mut neighbours) = (lead(vars, row, outer.index).is_some(), Vec::new());
        for [var, _, index] in accesses {
            let [line, place] = coordinates(vars, index, rows, by_rows)?;
            let leads = [lead(vars, line, outer.index)?, lead(vars, place, inner.index)?];
            let [Ok(up @ 0..=1), Ok(left @ 0..=1)] = leads.map(|lead| usize::try_from(1 - i64::from(lead))) else {
                return None;
            };
            match vars.ty(var).is_array() {
                true if [up, left] != [0, 0] => return None,
                true => {}
                false => neighbours.push((var, [up, left])),
            }
        }
        let (blank, early) = blank_table(vars, &block[..at], table.init, rows)?;
        // The blank table will be made to fit the rows, so their number must be known by then.
        let are_rows_late =
            block[blank..at].iter().any(|stmt| stmt.results().contains(&rows)) || outer.own_variables().contains(&rows);
        let read_later: VarSet =
            block[at + 1..].iter().flat_map(|stmt| stmt.reads(vars)).chain(yields.iter().copied()).collect();
        let is_kept_apart = early.is_disjoint(&read_later)
            && outer.body.iter().all(|stmt| stmt.reads(vars).is_disjoint(&early))
            && !inner.body.iter().any(|stmt| stmt.reads(vars).contains(&table.param))
            && !yields.contains(&table.result);
        let found = Recurrence { blank, outer: at, rows, by_rows, neighbours, early, inner: forms };
        (is_kept_apart && !are_rows_late && found.reads_one_line(vars, &block[at + 1..], table.result)).then_some(found)
    }

    /// Whether the finished table is only loaded from, in lines that no loop moves through.
    fn reads_one_line(&self, vars: &Vars, block: &[Stmt], table: Var) -> bool {
        let (mut moving, mut holds) = (VarSet::default(), true);
        walk(block, &mut |stmt| {
            moving.extend(stmt.params());
            if stmt.operands(vars).iter().any(|operand| moving.contains(operand)) || stmt.blocks().next().is_some() {
                moving.extend(stmt.results());
            }
            holds &= match access(vars, stmt).filter(|[var, array, _]| *array == table && !vars.ty(*var).is_array()) {
                Some([.., index]) => coordinates(vars, index, self.rows, self.by_rows)
                    .map_or(!moving.contains(&index), |[line, _]| !moving.contains(&line)),
                None => !stmt.operands(vars).contains(&table) && !stmt.yields().contains(&table),
            };
        });
        holds
    }
}

fn coordinates(vars: &Vars, index: Var, rows: Var, by_rows: bool) -> Option<Coordinates> {
    let [row, column, _] = vars.made_by(index, Op::Offset).filter(|[.., own]| *own == rows)?;
    Some(if by_rows { [row, column] } else { [column, row] })
}

/// The place of the loop that fills a table with one value, and the table's forms from there on, if `table` is among
/// them and only the first row and column seem to be used.
fn blank_table(vars: &Vars, block: &[Stmt], table: Var, rows: Var) -> Option<(usize, VarSet)> {
    (0..block.len()).rev().find_map(|at| {
        let Stmt::For(each) = &block[at] else { return None };
        let (&[output], true) = (&each.outputs[..], each.body.is_empty()) else { return None };
        let is_blank =
            each.carried.is_empty() && each.folds.is_empty() && output.filter.is_none() && output.value != each.index;
        let mut forms = VarSet::from_iter([output.array]);
        let accesses =
            follow(vars, &block[at + 1..], &mut forms, true).filter(|_| is_blank && forms.contains(&table))?;
        let is_on_edge = |&[.., index]: &[Var; 3]| match *vars.def(index) {
            Def::Op(Op::Offset, [row, _, own]) => vars.as_int(row) == Some(0) && own == rows,
            // The first column, unless the table is indexed as a vector.
            _ => true,
        };
        accesses.iter().all(is_on_edge).then_some((at, forms))
    })
}
