//! Removes what neither reaches the result nor has an effect, including values that only feed themselves round
//! a loop.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Block, Body, Fold, FoldOp, For, Label, Program, Stmt, Var, VarSet, Vars, walk};

pub fn remove_dead_code(program: &mut Program) {
    let draws: Vec<bool> = program.routines.iter().map(|routine| routine.draws).collect();
    for Body { block, results } in
        program.routines.iter_mut().map(|routine| &mut routine.body).chain([&mut program.main])
    {
        let mut liveness = Liveness::new(&mut program.vars, &draws, block);
        liveness.live.extend(results.iter());
        let mut known = usize::MAX;
        while known != liveness.live.len() + liveness.needed.len() {
            known = liveness.live.len() + liveness.needed.len();
            liveness.mark(block);
        }
        liveness.sweep(block);
    }
}

struct Liveness<'p> {
    vars: &'p mut Vars,
    draws: &'p [bool],
    live: VarSet,
    needed: FxHashSet<Label>,
    /// The variables that a jump to each label sets.
    targets: FxHashMap<Label, Vec<Var>>,
}

impl<'p> Liveness<'p> {
    fn new(vars: &'p mut Vars, draws: &'p [bool], block: &Block) -> Liveness<'p> {
        let (mut targets, mut left) = (FxHashMap::default(), FxHashSet::default());
        let mut needed = FxHashSet::default();
        walk(block, &mut |stmt| match stmt {
            Stmt::Region { label, results: set, .. } | Stmt::Recursive { label, results: set, .. } => {
                targets.insert(*label, set.clone());
            }
            Stmt::Loop { label, params, body, .. } => {
                left.clear();
                walk(body, &mut |inner| left.extend(inner.jump_label()));
                // Nothing may run after a loop that has no way out.
                if !left.iter().any(|outer| targets.contains_key(outer)) {
                    needed.insert(*label);
                }
                targets.insert(*label, params.clone());
            }
            _ => {}
        });
        Liveness { vars, draws, live: VarSet::default(), needed, targets }
    }

    /// Marks what the needed statements read. Returns whether there are any.
    fn mark(&mut self, block: &Block) -> bool {
        block.iter().rev().fold(false, |any, stmt| self.mark_statement(stmt) | any)
    }

    fn mark_statement(&mut self, stmt: &Stmt) -> bool {
        let mut needed = match stmt {
            Stmt::Let(var) => self.live.contains(var),
            _ => stmt.results().iter().any(|result| self.live.contains(result)),
        };
        match stmt {
            Stmt::Jump { label, args } => return self.mark_jump(*label, args),
            Stmt::For(each) => return (self.mark_loop(each) || needed) && self.keep(&[each.length]),
            Stmt::Region { label, body, .. } | Stmt::Loop { label, body, .. } => {
                self.needed.extend(needed.then_some(label));
                let inside = self.mark(body);
                self.needed.extend(inside.then_some(label));
                return self.mark_jump(*label, &stmt.operands(self.vars));
            }
            Stmt::Recursive { label, body, results, .. } => {
                self.needed.insert(*label);
                self.live.extend(results);
                self.mark(body);
                needed = true;
            }
            Stmt::If { then, otherwise, .. } => needed = self.mark(then) | self.mark(otherwise),
            Stmt::Call { routine, .. } => needed |= self.draws[*routine],
            Stmt::Let(_) => {}
            _ => needed = true,
        }
        needed && self.keep(&stmt.operands(self.vars))
    }

    fn keep(&mut self, vars: &[Var]) -> bool {
        self.live.extend(vars);
        true
    }

    fn mark_jump(&mut self, label: Label, args: &[Var]) -> bool {
        for (arg, target) in args.iter().zip(&self.targets[&label]) {
            if self.live.contains(target) {
                self.live.insert(*arg);
            }
        }
        self.needed.contains(&label)
    }

    fn mark_loop(&mut self, each: &For) -> bool {
        for carried in &each.carried {
            if self.live.contains(&carried.result) || self.live.contains(&carried.param) {
                self.keep(&[carried.param, carried.init, carried.next]);
            }
        }
        for fold in &each.folds {
            if self.live.contains(&fold.result) {
                self.keep(&[fold.value, fold.when]);
            }
        }
        for output in &each.outputs {
            let stored = self.live.contains(&output.array) && self.keep(&[output.value]);
            if let Some(filter) = output.filter.filter(|filter| stored || self.live.contains(&filter.count)) {
                self.keep(&[filter.keep]);
            }
        }
        self.mark(&each.body)
    }

    fn sweep(&mut self, block: &mut Block) {
        block.retain_mut(|stmt| {
            stmt.blocks_mut().for_each(|inner| self.sweep(inner));
            match stmt {
                Stmt::Let(var) => self.live.contains(var),
                Stmt::Call { routine, result, .. } => self.draws[*routine] || self.live.contains(result),
                Stmt::If { then, otherwise, .. } => !then.is_empty() || !otherwise.is_empty(),
                Stmt::Jump { label, args } | Stmt::Region { label, results: args, .. } => self.sweep_jump(*label, args),
                Stmt::Loop { label, params, args, .. } => {
                    self.sweep_jump(*label, params) & self.sweep_jump(*label, args)
                }
                Stmt::For(each) => self.sweep_loop(each),
                _ => true,
            }
        });
    }

    fn sweep_jump(&self, label: Label, args: &mut Vec<Var>) -> bool {
        let mut targets = self.targets[&label].iter();
        args.retain(|_| targets.next().is_some_and(|target| self.live.contains(target)));
        self.needed.contains(&label)
    }

    fn sweep_loop(&mut self, each: &mut For) -> bool {
        each.carried.retain(|carried| self.live.contains(&carried.param));
        each.folds.retain(|fold| self.live.contains(&fold.result));
        for filter in
            each.outputs.iter().filter(|output| !self.live.contains(&output.array)).filter_map(|output| output.filter)
        {
            if self.live.contains(&filter.count) {
                each.folds.push(Fold {
                    op: FoldOp::Sum,
                    value: self.vars.int(1),
                    when: filter.keep,
                    so_far: None,
                    result: filter.count,
                });
            }
        }
        each.outputs.retain(|output| self.live.contains(&output.array));
        !(each.body.is_empty() && each.carried.is_empty() && each.folds.is_empty() && each.outputs.is_empty())
    }
}
