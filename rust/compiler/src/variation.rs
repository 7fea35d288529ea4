//! What differs among the lanes of a vector that run the same code, as in Pharr and Mark (2012), "ispc". All else is
//! *uniform*: the same in the lanes that are running, so it is computed once and its branches need no masks.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Def, For, Label, Op, Program, Routine, Stmt, Ty, Var, VarSet, Vars, walk};

/// A routine of more statements than this, with those that it calls, is run for one lane at a time.
const LARGEST_IN_LANES: usize = 400;

#[derive(Default)]
pub struct Variation {
    /// Whether each lane is an element, with arrays of its own.
    pub is_across: bool,
    /// Scalars that may differ, and arrays whose cells may.
    varying: VarSet,
    /// Arrays whose lengths may differ.
    ragged: VarSet,
    /// Integers that go up by one from each lane to the next.
    consecutive: VarSet,
    /// The labels at which some lanes may wait for others.
    divergent: FxHashSet<Label>,
}

impl Variation {
    /// Where each lane runs an element.
    pub fn across_elements(program: &Program) -> Variation {
        Variation { is_across: true, ..Variation::default() }.settled(program, &program.main.block)
    }

    /// Where each lane runs a pass of the loop.
    pub fn across_passes(program: &Program, each: &For, are_consecutive: bool) -> Variation {
        let varying = each.folds.iter().filter_map(|fold| fold.so_far).chain([each.index]).collect();
        let consecutive = are_consecutive.then_some(each.index).into_iter().collect();
        Variation { varying, consecutive, ..Variation::default() }.settled(program, &each.body)
    }

    /// Where the lanes call a routine together, with arguments of which these vary.
    pub fn in_routine(program: &Program, routine: &Routine, arguments: &[bool]) -> Variation {
        let varying = routine.params.iter().zip(arguments).filter_map(|(&param, varies)| varies.then_some(param));
        Variation { varying: varying.collect(), ..Variation::default() }.settled(program, &routine.body.block)
    }

    pub fn varies(&self, vars: &Vars, var: Var) -> bool {
        self.varying.contains(&var) || self.is_element(vars, var)
    }

    pub fn is_consecutive(&self, vars: &Vars, var: Var) -> bool {
        self.consecutive.contains(&var) || self.is_element(vars, var)
    }

    pub fn diverges(&self, label: Label) -> bool {
        self.divergent.contains(&label)
    }

    fn is_element(&self, vars: &Vars, var: Var) -> bool {
        self.is_across && *vars.def(var) == Def::Element
    }

    fn settled(self, program: &Program, block: &[Stmt]) -> Variation {
        let mut analysis = Analysis { program, found: self, frames: Vec::new(), sources: FxHashMap::default() };
        let size = |found: &Variation| found.varying.len() + found.ragged.len() + found.divergent.len();
        let mut known = usize::MAX;
        while std::mem::replace(&mut known, size(&analysis.found)) != size(&analysis.found) {
            analysis.block(block);
        }
        let (mut found, vars) = (analysis.found, &program.vars);
        walk(block, &mut |stmt| {
            let Stmt::Let(var) = *stmt else { return };
            let varying: Vec<Var> = vars.operands(var).iter().copied().filter(|&it| found.varies(vars, it)).collect();
            let follows = match (vars.def(var), &varying[..]) {
                (Def::Op(Op::Add, _), &[only]) => Some(only),
                (Def::Op(Op::Subtract | Op::Offset, [first, ..]), &[only]) if only == *first => Some(only),
                _ => None,
            };
            if vars.ty(var) == Ty::Int && follows.is_some_and(|only| found.is_consecutive(vars, only)) {
                found.consecutive.insert(var);
            }
        });
        found
    }
}

impl Program {
    /// Whether lanes run the routine together. A large one would take long to build, and its lanes would part ways.
    pub fn runs_in_lanes(&self, routine: usize) -> bool {
        self.size_of(&self.routines[routine].body) <= LARGEST_IN_LANES
    }
}

/// A statement around the one at hand.
struct Frame<'p> {
    /// Its label, and the variables that a jump to that sets.
    destination: Option<(Label, &'p [Var])>,
    /// Whether some lanes that entered it may wait while others run.
    divides: bool,
    repeats: bool,
}

struct Analysis<'p> {
    program: &'p Program,
    found: Variation,
    frames: Vec<Frame<'p>>,
    /// What the first jump to a divergent label gave each of its variables.
    sources: FxHashMap<Var, Var>,
}

impl<'p> Analysis<'p> {
    fn varies(&self, var: Var) -> bool {
        self.found.varies(&self.program.vars, var)
    }

    fn mark_if(&mut self, varies: bool, var: Var) {
        self.found.varying.extend(varies.then_some(var));
    }

    /// As `mark_if`, and an array's length may differ too.
    fn mark_wholly_if(&mut self, varies: bool, var: Var) {
        self.mark_if(varies, var);
        self.found.ragged.extend((varies && self.program.vars.ty(var).is_array()).then_some(var));
    }

    fn flow(&mut self, source: Var, target: Var) {
        self.mark_if(self.varies(source), target);
        self.mark_wholly_if(self.found.ragged.contains(&source), target);
    }

    fn block(&mut self, block: &'p [Stmt]) {
        block.iter().for_each(|stmt| self.statement(stmt));
    }

    fn within(&mut self, frame: Frame<'p>, stmt: &'p Stmt) {
        self.frames.push(frame);
        stmt.blocks().for_each(|inner| self.block(inner));
        self.frames.pop();
    }

    fn statement(&mut self, stmt: &'p Stmt) {
        match stmt {
            Stmt::Let(var) => self.definition(*var),
            Stmt::If { condition, .. } => {
                self.within(Frame { destination: None, divides: self.varies(*condition), repeats: false }, stmt)
            }
            Stmt::Region { label, results: targets, .. } | Stmt::Loop { label, params: targets, .. } => {
                let args = stmt.operands(&self.program.vars);
                args.into_iter().zip(targets).for_each(|(arg, &param)| self.flow(arg, param));
                let (divides, repeats) = (self.found.diverges(*label), matches!(stmt, Stmt::Loop { .. }));
                self.within(Frame { destination: Some((*label, targets)), divides, repeats }, stmt);
            }
            Stmt::For(each) => self.each(stmt, each),
            Stmt::Jump { label, args } => self.jump(*label, args),
            Stmt::Call { routine, args, result } => {
                let varies = self.program.routines[*routine].draws || args.iter().any(|&arg| self.varies(arg));
                self.mark_if(varies, *result);
            }
            Stmt::Draw(var) => self.mark_if(true, *var),
            _ => {}
        }
    }

    fn definition(&mut self, var: Var) {
        let vars = &self.program.vars;
        match *vars.def(var) {
            Def::Op(Op::Length, [array, ..]) => return self.mark_if(self.found.ragged.contains(&array), var),
            Def::Op(Op::Resize, [_, length, _]) => self.mark_wholly_if(self.varies(length), var),
            Def::Op(Op::Store, [array, ..]) => self.flow(array, var),
            _ => {}
        }
        self.mark_if(vars.operands(var).iter().any(|&operand| self.varies(operand)), var);
    }

    fn jump(&mut self, label: Label, args: &[Var]) {
        let vars = &self.program.vars;
        let targets_of = |frame: &Frame<'p>| frame.destination.filter(|(own, _)| *own == label);
        let found = self.frames.iter().enumerate().find_map(|(at, frame)| Some((at, targets_of(frame)?.1)));
        let Some((at, targets)) = found else { return };
        let (divides, repeats) = self.frames[at + 1..]
            .iter()
            .fold((false, false), |(divides, repeats), frame| (divides || frame.divides, repeats || frame.repeats));
        self.found.divergent.extend(divides.then_some(label));
        // A lane that brings no array cannot speak for the length or the cells of the others'.
        let matters = |arg: Var| !vars.is_undefined(arg) || vars.ty(arg).is_array();
        for (&arg, &target) in args.iter().zip(targets).filter(|(arg, _)| matters(**arg)) {
            self.flow(arg, target);
            // Lanes that arrive apart still agree if all bring one variable, which has had only one value.
            let disagrees = *self.sources.entry(target).or_insert(arg) != arg || (repeats && !vars.is_global(arg));
            self.mark_wholly_if(disagrees && self.found.diverges(label), target);
        }
    }

    fn each(&mut self, stmt: &'p Stmt, each: &'p For) {
        let divides = self.varies(each.length);
        for carried in &each.carried {
            self.flow(carried.init, carried.param);
            self.flow(carried.next, carried.param);
            self.mark_if(divides, carried.param);
            self.flow(carried.param, carried.result);
            self.mark_wholly_if(divides, carried.result);
        }
        for fold in &each.folds {
            let varies = divides || self.varies(fold.value) || self.varies(fold.when);
            fold.so_far.into_iter().chain([fold.result]).for_each(|var| self.mark_if(varies, var));
        }
        for output in &each.outputs {
            let is_ragged = divides || output.filter.is_some_and(|filter| self.varies(filter.keep));
            output.filter.inspect(|filter| self.mark_if(is_ragged, filter.count));
            self.mark_wholly_if(is_ragged, output.array);
            self.mark_if(self.varies(output.value), output.array);
        }
        self.within(Frame { destination: None, divides, repeats: true }, stmt);
    }
}
