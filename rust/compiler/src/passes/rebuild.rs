//! Copies a program through the builder, which folds constants, shares computations and drops checks again.
//! On the way, loads from chosen arrays are replaced by the code that computes the cell.

use rustc_hash::FxHashMap;

use crate::ir::{Block, Body, Builder, Carried, Def, Fact, Fold, FoldOp, For, Label, Op, Program, Stmt, Var, VarSet};
use crate::site::{Site, SiteKind};

pub fn simplify(program: &mut Program) {
    rebuild(program, &VarSet::default());
}

pub fn rebuild(program: &mut Program, inlined: &VarSet) {
    let mut ir = Builder::new(std::mem::take(&mut program.vars));
    let routines = program.routines.iter_mut().map(|routine| &mut routine.body);
    for body in routines.chain([&mut program.main]) {
        let (renamed, labels, producers) = Default::default();
        let mut copier = Copier { ir: &mut ir, sites: &program.sites, inlined, renamed, labels, producers };
        let start = copier.ir.mark();
        let ends = copier.block(&body.block);
        let results = copier.yielded(&body.results, ends);
        *body = Body { block: ir.take(start), results };
    }
    program.vars = ir.vars;
}

/// Takes the element's code out of the program and makes `count` copies of it, with `replacement(copy)` for `var`.
/// Returns the copies of each statement, and leaves the program all the copies' results.
pub fn copy_for_each(
    program: &mut Program,
    var: Var,
    count: usize,
    replacement: &mut dyn FnMut(&mut Builder, usize) -> Var,
) -> Vec<Block> {
    let mut ir = Builder::new(std::mem::take(&mut program.vars));
    let (start, Body { block, results }) = (ir.mark(), std::mem::take(&mut program.main));
    let mut names: Vec<FxHashMap<Var, Var>> =
        (0..count).map(|copy| FxHashMap::from_iter([(var, replacement(&mut ir, copy))])).collect();
    let (renamed, labels, producers) = Default::default();
    let mut copier =
        Copier { ir: &mut ir, sites: &program.sites, inlined: &VarSet::default(), renamed, labels, producers };
    let (mut edges, mut ends) = (vec![0], true);
    for stmt in &block {
        edges.push(copier.ir.since(start).len());
        for own in &mut names {
            std::mem::swap(&mut copier.renamed, own);
            ends = ends && copier.statement(stmt);
            std::mem::swap(&mut copier.renamed, own);
        }
    }
    for own in names {
        copier.renamed = own;
        program.main.results.extend(copier.yielded(&results, ends));
    }
    let mut all = ir.take(start);
    program.vars = ir.vars;
    let mut copies: Vec<Block> = edges.into_iter().rev().map(|edge| all.split_off(edge)).collect();
    copies.reverse();
    copies
}

struct Copier<'c, 'p> {
    ir: &'c mut Builder,
    sites: &'c [Site],
    inlined: &'c VarSet,
    renamed: FxHashMap<Var, Var>,
    /// Each label's copy, and how many jumps to it have been written.
    labels: FxHashMap<Label, (Label, usize)>,
    producers: FxHashMap<Var, &'p For>,
}

impl<'p> Copier<'_, 'p> {
    fn var(&mut self, old: Var) -> Var {
        self.ir.settled(self.renamed.get(&old).copied().unwrap_or(old))
    }

    fn vars(&mut self, old: &[Var]) -> Vec<Var> {
        old.iter().map(|&var| self.var(var)).collect()
    }

    /// What a block leaves, which is nothing if it never ends.
    fn yielded(&mut self, old: &[Var], ends: bool) -> Vec<Var> {
        if ends {
            self.vars(old)
        } else {
            old.iter().map(|&var| self.ir.vars.undefined(self.ir.vars.ty(var))).collect()
        }
    }

    fn bind(&mut self, old: &[Var]) -> Vec<Var> {
        let new: Vec<Var> = old.iter().map(|&var| self.ir.vars.bound_like(var)).collect();
        self.rename(old, &new);
        new
    }

    fn rename(&mut self, old: &[Var], new: &[Var]) {
        for (&old, &new) in old.iter().zip(new) {
            self.ir.vars.provenance.pass_name(old, new);
            self.renamed.insert(old, new);
        }
    }

    fn open(&mut self, old: Label) -> Label {
        let label = self.ir.vars.label();
        self.labels.insert(old, (label, 0));
        label
    }

    /// Returns whether the end of the block can be reached.
    fn block(&mut self, block: &'p [Stmt]) -> bool {
        block.iter().all(|stmt| self.statement(stmt))
    }

    fn nested(&mut self, block: &'p [Stmt], known: Option<(Var, bool)>) -> (Block, bool) {
        let mark = self.ir.mark();
        known.inspect(|&(condition, truth)| self.ir.learn(condition, truth));
        let ends = self.block(block);
        (self.ir.take(mark), ends)
    }

    fn statement(&mut self, stmt: &'p Stmt) -> bool {
        let spot = stmt.spot(&self.ir.vars).or(self.ir.vars.provenance.here);
        let outer = std::mem::replace(&mut self.ir.vars.provenance.here, spot);
        let goes_on = self.copy(stmt);
        self.ir.vars.provenance.here = outer;
        goes_on
    }

    fn copy(&mut self, stmt: &'p Stmt) -> bool {
        let copy = match stmt {
            Stmt::Let(var) => return self.definition(*var),
            Stmt::Check { failed, site } => return self.check(*failed, *site),
            Stmt::If { condition, then, otherwise } => return self.branch(*condition, then, otherwise),
            Stmt::Region { label, body, results } => return self.region(*label, body, results),
            Stmt::For(each) => match each.outputs.first().filter(|output| self.inlined.contains(&output.array)) {
                Some(output) => {
                    self.producers.insert(output.array, each);
                    return true;
                }
                None => self.each(each).into(),
            },
            Stmt::Loop { label, params, args, body } => {
                let (label, args, params) = (self.open(*label), self.vars(args), self.bind(params));
                Stmt::Loop { label, params, args, body: self.nested(body, None).0 }
            }
            Stmt::Jump { label, args } => {
                self.labels.entry(*label).and_modify(|(_, jumps)| *jumps += 1);
                Stmt::Jump { label: self.labels[label].0, args: self.vars(args) }
            }
            Stmt::Recursive { label, params, args, body, results } => {
                let (label, args, params) = (self.open(*label), self.vars(args), self.bind(params));
                Stmt::Recursive { label, params, args, body: self.nested(body, None).0, results: self.bind(results) }
            }
            Stmt::Recurse { label, args, results } => {
                Stmt::Recurse { label: self.labels[label].0, args: self.vars(args), results: self.bind(results) }
            }
            Stmt::Call { routine, args, result } => {
                Stmt::Call { routine: *routine, args: self.vars(args), result: self.bind(&[*result])[0] }
            }
            Stmt::Draw(var) => Stmt::Draw(self.bind(&[*var])[0]),
            Stmt::Seed(var) => Stmt::Seed(self.var(*var)),
            Stmt::Say(var) => Stmt::Say(self.var(*var)),
            Stmt::Pending(_) => stmt.clone(),
        };
        self.ir.push(copy);
        !matches!(stmt, Stmt::Loop { .. } | Stmt::Jump { .. })
    }

    fn definition(&mut self, old: Var) -> bool {
        let new = match self.ir.vars.def(old).clone() {
            Def::Op(op @ (Op::Load | Op::LoadIf), [array, index, guard]) if self.producers.contains_key(&array) => {
                let guard = if op == Op::Load { self.ir.bool(true) } else { self.var(guard) };
                match self.computed_cell(self.producers[&array], index, guard) {
                    Some(cell) => cell,
                    None => return false,
                }
            }
            Def::Op(Op::Demand, [length, whole, _]) => {
                let [length, whole] = [length, whole].map(|operand| self.var(operand));
                self.ir.demand(length, whole)
            }
            Def::Op(op, operands) => {
                let operands = operands.map(|operand| self.var(operand));
                self.ir.op(op, operands)
            }
            Def::Pack(items) => {
                let items = self.vars(&items);
                self.ir.pack(self.ir.vars.ty(old).cell(), &items)
            }
            _ => old,
        };
        self.rename(&[old], &[new]);
        true
    }

    fn computed_cell(&mut self, producer: &'p For, index: Var, guard: Var) -> Option<Var> {
        let (value, index) = (producer.outputs[0].value, self.var(index));
        let (mark, nothing) = (self.ir.mark(), self.ir.vars.undefined(self.ir.vars.ty(value)));
        let always = match self.ir.known_bool(guard) {
            Some(false) => return Some(nothing),
            known => known.is_some(),
        };
        self.ir.learn(guard, true);
        let length = self.var(producer.length);
        self.ir.refine(index, Fact { limit: Some((length, -1)), ..Fact::LENGTH });
        self.renamed.insert(producer.index, index);
        let ends = self.block(&producer.body);
        let cell = self.yielded(&[value], ends);
        if always {
            return ends.then_some(cell[0]);
        }
        let body = self.ir.take(mark);
        Some(self.ir.either(guard, [(body, cell), (Vec::new(), vec![nothing])], &[value])[0])
    }

    fn check(&mut self, failed: Var, site: usize) -> bool {
        let failed = self.var(failed);
        let (known, goes_on) = (self.ir.known_bool(failed), self.sites[site].kind == SiteKind::Warning);
        if known != Some(false) {
            self.ir.push(Stmt::Check { failed, site });
        }
        if !goes_on {
            self.ir.learn(failed, false);
        }
        goes_on || known != Some(true)
    }

    fn branch(&mut self, condition: Var, then: &'p [Stmt], otherwise: &'p [Stmt]) -> bool {
        let condition = self.var(condition);
        if let Some(truth) = self.ir.known_bool(condition) {
            return self.block(if truth { then } else { otherwise });
        }
        let (then, then_ends) = self.nested(then, Some((condition, true)));
        let (otherwise, otherwise_ends) = self.nested(otherwise, Some((condition, false)));
        self.ir.push(Stmt::If { condition, then, otherwise });
        if then_ends != otherwise_ends {
            self.ir.learn(condition, then_ends);
        }
        then_ends || otherwise_ends
    }

    fn region(&mut self, old: Label, body: &'p [Stmt], results: &[Var]) -> bool {
        let (label, mark) = (self.open(old), self.ir.mark());
        self.block(body);
        let jumps = self.labels[&old].1;
        if jumps == 0 {
            return false;
        }
        if let Some(Stmt::Jump { args, .. }) = self.ir.pop_if(|last| jumps == 1 && last.jump_label() == Some(label)) {
            self.rename(results, &args);
            return true;
        }
        let body = self.ir.take(mark);
        let new = match two_way(&body, label).filter(|_| jumps == 2) {
            Some(at) => self.two_way_region(body, at, results),
            None => {
                let results = self.bind(results);
                self.ir.push(Stmt::Region { label, body, results: results.clone() });
                results
            }
        };
        self.rename(results, &new);
        true
    }

    /// Rewrites a region whose two jumps end the arms of the `If` at `at`, or its first arm and the region.
    fn two_way_region(&mut self, mut body: Block, at: usize, results: &[Var]) -> Vec<Var> {
        let rest = body.split_off(at + 1);
        let Some(Stmt::If { condition, then, mut otherwise }) = body.pop() else { unreachable!("two_way found an If") };
        otherwise.extend(rest);
        self.ir.replay(body);
        let arms = [then, otherwise].map(|mut arm| match arm.pop() {
            Some(Stmt::Jump { args, .. }) => (arm, args),
            _ => unreachable!("two_way found a jump"),
        });
        self.ir.either(condition, arms, results)
    }

    fn each(&mut self, old: &'p For) -> For {
        let length = self.var(old.length);
        let inits: Vec<Var> = old.carried.iter().map(|carried| self.var(carried.init)).collect();
        let (mark, index) = (self.ir.mark(), self.ir.index_below(length));
        self.ir.refine(length, Fact { low: 1.0, ..Fact::INTEGER });
        self.renamed.insert(old.index, index);
        let params = self.bind(&old.carried.iter().map(|carried| carried.param).collect::<Vec<_>>());
        let bests: Vec<Option<Var>> =
            old.folds.iter().map(|fold| fold.so_far.map(|var| self.bind(&[var])[0])).collect();
        let ends = self.block(&old.body);
        let nexts = self.yielded(&old.carried.iter().map(|carried| carried.next).collect::<Vec<_>>(), ends);
        let folded: Vec<Vec<Var>> = old.folds.iter().map(|fold| self.yielded(&[fold.value, fold.when], ends)).collect();
        let always = self.ir.bool(true);
        let kept = |output: &crate::ir::Output| [output.value, output.filter.map_or(always, |filter| filter.keep)];
        let collected: Vec<Vec<Var>> = old.outputs.iter().map(|output| self.yielded(&kept(output), ends)).collect();
        let mut each = For { any_order: old.any_order, ..For::new(length, index, self.ir.take(mark)) };
        for (k, carried) in old.carried.iter().enumerate() {
            each.carried.push(Carried {
                param: params[k],
                init: inits[k],
                next: nexts[k],
                result: self.bind(&[carried.result])[0],
            });
        }
        for ((fold, new), best) in old.folds.iter().zip(folded).zip(bests) {
            // The range of an integer may rest on a check that only one of two equal folds came after.
            let is_same = |other: &&Fold| {
                (other.op, other.value, other.when) == (FoldOp::ExactSum, new[0], new[1]) && fold.op == other.op
            };
            if let Some(same) = each.folds.iter().find(is_same) {
                self.rename(&[fold.result], &[same.result]);
                continue;
            }
            let result = self.ir.add_fold(&mut each, fold.op, new[0], self.ir.vars.fact(new[0]), new[1]);
            self.ir.vars.narrow(result, self.ir.vars.fact(fold.result).without_limit());
            self.rename(&[fold.result], &[result]);
            each.folds.iter_mut().last().into_iter().for_each(|added| added.so_far = best);
        }
        for (output, new) in old.outputs.iter().zip(collected) {
            let fact = self.ir.vars.fact(output.array).without_limit();
            let copy = self.ir.add_output(&mut each, new[0], fact, (new[1] != always).then_some(new[1]));
            self.rename(&[output.array], &[copy.array]);
            self.renamed
                .extend(output.filter.map(|filter| (filter.count, copy.filter.map_or(length, |new| new.count))));
        }
        each
    }
}

/// The place of an `If` whose first arm ends in a jump to `label`, as does the only other way on from it.
fn two_way(body: &[Stmt], label: Label) -> Option<usize> {
    let ends_in_jump = |block: &[Stmt]| block.last().and_then(Stmt::jump_label) == Some(label);
    body.iter().enumerate().position(|(at, stmt)| match stmt {
        Stmt::If { then, otherwise, .. } if ends_in_jump(then) => match &body[at + 1..] {
            [] => ends_in_jump(otherwise),
            rest => otherwise.is_empty() && ends_in_jump(rest),
        },
        _ => false,
    })
}
