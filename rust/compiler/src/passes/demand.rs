//! Tells the library how many leading cells of a sorted array are read, as in `order(d)[1:k]`, so that it can select
//! those and not sort the rest.

use rustc_hash::FxHashMap;

use crate::ir::{Block, Builder, Def, MAX_LENGTH, Op, Program, Stmt, Var, VarSet, Vars, walk};

/// The library sorts everything if more are wanted. Where that is known now, it saves building a second kernel.
const MOST_SELECTED: i32 = 128;

pub fn meet_demands(program: &mut Program) {
    let uses = Uses::of(program);
    if uses.has_demands {
        let mut ir = Builder::new(std::mem::take(&mut program.vars));
        let mut block = std::mem::take(&mut program.main.block);
        meet_in(&mut ir, program, &uses, &mut block, &mut VarSet::default());
        (program.vars, program.main.block) = (ir.vars, block);
        // What only the way that is not taken read can now be fused.
        super::simplify(program);
        super::remove_dead_code(program);
        super::inline_producers(program);
        super::remove_dead_code(program);
    }
}

#[derive(Default)]
struct Uses {
    has_demands: bool,
    /// The indices at which each array is loaded.
    indices: FxHashMap<Var, Vec<Var>>,
    others: VarSet,
    /// The length of each loop, by its index.
    lengths: FxHashMap<Var, Var>,
}

impl Uses {
    fn of(program: &Program) -> Uses {
        let (vars, mut uses) = (&program.vars, Uses::default());
        uses.others.extend(&program.main.results);
        walk(&program.main.block, &mut |stmt| {
            match stmt {
                Stmt::Let(var) => match *vars.def(*var) {
                    Def::Op(Op::Load | Op::LoadIf, [array, index, _]) => {
                        return uses.indices.entry(array).or_default().push(index);
                    }
                    Def::Op(Op::Demand, _) => uses.has_demands = true,
                    _ => {}
                },
                Stmt::For(each) => drop(uses.lengths.insert(each.index, each.length)),
                _ => {}
            }
            uses.others.extend(stmt.operands(vars).into_iter().chain(stmt.yields()));
        });
        uses
    }
}

/// `known` has the variables that are in scope.
fn meet_in(ir: &mut Builder, program: &Program, uses: &Uses, block: &mut Block, known: &mut VarSet) {
    let (mut rest, mut defined) = (std::mem::take(block).into_iter(), Vec::new());
    while let Some(mut stmt) = rest.next() {
        let (params, results) = (stmt.params(), stmt.results());
        if let Some([length, whole, _]) = results.first().and_then(|&var| ir.vars.made_by(var, Op::Demand)) {
            let (start, arrays) = (ir.mark(), chosen_arrays(program, &ir.vars, results[0], rest.as_slice()));
            let growing = FxHashMap::default();
            let count = Bounds { ir, uses, known, sizes: [length, whole], growing, patience: 1000 }.cells_read(&arrays);
            let count = count.unwrap_or_else(|| ir.int(0));
            ir.vars.make_alias(results[0], count);
            block.extend(ir.take(start));
        }
        known.extend(&params);
        stmt.blocks_mut().for_each(|inner| meet_in(ir, program, uses, inner, known));
        forget(known, &params);
        known.extend(&results);
        defined.extend(results);
        block.push(stmt);
    }
    forget(known, &defined);
}

fn forget(known: &mut VarSet, vars: &[Var]) {
    for var in vars {
        known.remove(var);
    }
}

/// The arrays that the branches on `demand` give, if they leave in no other way.
fn chosen_arrays(program: &Program, vars: &Vars, demand: Var, following: &[Stmt]) -> Vec<Var> {
    let mut dependent = VarSet::from_iter([demand]);
    for stmt in following {
        if stmt.reads(vars).is_disjoint(&dependent) {
            continue;
        }
        let arrays: Vec<Var> = stmt.results().into_iter().filter(|&result| vars.ty(result).is_array()).collect();
        match stmt {
            _ if program.effects_of(stmt).leaves => break,
            Stmt::Region { .. } if !arrays.is_empty() => return arrays,
            _ => dependent.extend(stmt.results()),
        }
    }
    Vec::new()
}

/// Writes the code for bounds at the place of a demand.
struct Bounds<'b> {
    ir: &'b mut Builder,
    uses: &'b Uses,
    known: &'b VarSet,
    /// The array's length, and that of the one that it is made from.
    sizes: [Var; 2],
    growing: FxHashMap<Var, bool>,
    /// How many more variables may be looked at. A value that is used twice is looked at twice.
    patience: usize,
}

impl Bounds<'_> {
    fn cells_read(&mut self, arrays: &[Var]) -> Option<Var> {
        let &[array] = arrays else { return None };
        let (mut most, uses) = (self.ir.real(0.0), self.uses);
        for &index in uses.indices.get(&array).filter(|_| !uses.others.contains(&array))? {
            let bound = self.upper(index)?;
            most = self.greater(most, bound);
        }
        if self.ir.vars.fact(most).low >= MOST_SELECTED.into() {
            return None;
        }
        // The library must be able to hold one cell, and never needs more than there are.
        let (cells, whole) = (self.ir.with(Op::Add, most, 1), self.ir.unary(Op::ToReal, self.sizes[1]));
        let (is_within, one) = (self.ir.binary(Op::Less, cells, whole), self.ir.int(1));
        let cells = self.ir.select(is_within, cells, whole);
        let cells = self.ir.unary(Op::ToInt, cells);
        let cells = self.ir.binary(Op::Max, cells, one);
        Some(self.ir.with(Op::Min, cells, MAX_LENGTH))
    }

    fn greater(&mut self, a: Var, b: Var) -> Var {
        let is_less = self.ir.binary(Op::Less, a, b);
        self.ir.select(is_less, b, a)
    }

    /// A real that the integer never exceeds where it is used, and that does not grow with the array.
    fn upper(&mut self, var: Var) -> Option<Var> {
        self.patience = self.patience.checked_sub(1)?;
        if let Some(value) = self.here(var).filter(|_| !self.grows(var)) {
            return Some(self.ir.unary(Op::ToReal, value));
        }
        if let Some(&length) = self.uses.lengths.get(&var) {
            return self.upper(length).map(|length| self.ir.with(Op::Subtract, length, 1));
        }
        let Def::Op(op, [a, b, c]) = *self.ir.vars.def(var) else { return None };
        match op {
            Op::Add => self.upper(a).zip(self.upper(b)).map(|(a, b)| self.ir.binary(Op::Add, a, b)),
            Op::Min => self.upper(a).or_else(|| self.upper(b)),
            Op::Max => self.upper(a).zip(self.upper(b)).map(|(a, b)| self.greater(a, b)),
            Op::Select => self.upper(b).zip(self.upper(c)).map(|(b, c)| self.greater(b, c)),
            _ => None,
        }
    }

    /// The value of a variable that may be computed only later.
    fn here(&mut self, var: Var) -> Option<Var> {
        self.patience = self.patience.checked_sub(1)?;
        match *self.ir.vars.def(var) {
            _ if self.ir.vars.is_global(var) || self.known.contains(&var) => Some(var),
            Def::Op(op, [a, b, c]) if op.is_total() && op != Op::Demand => {
                let operands = [self.here(a)?, self.here(b)?, self.here(c)?];
                Some(self.ir.op(op, operands))
            }
            _ => None,
        }
    }

    /// Whether it is likely to be a share of the array's length, as the place of a median is.
    fn grows(&mut self, var: Var) -> bool {
        if let Some(&grows) = self.growing.get(&var) {
            return grows;
        }
        let operands = self.ir.vars.operands(var).to_vec();
        let growing: Vec<bool> = operands.into_iter().map(|operand| self.grows(operand)).collect();
        let grows = match (self.ir.vars.def(var), &growing[..]) {
            _ if self.sizes.contains(&var) => true,
            // A choice that depends on the length is taken to be for the lesser.
            (Def::Op(Op::Min, _), &[a, b]) | (Def::Op(Op::Select, _), &[true, a, b]) => a && b,
            _ => growing.contains(&true),
        };
        self.growing.insert(var, grows);
        grows
    }
}
