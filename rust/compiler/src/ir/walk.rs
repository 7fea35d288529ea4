//! Traversals: a statement's blocks, operands, results and effects.

use rustc_hash::FxHashSet;

use super::{Block, Body, Def, For, Label, Op, Program, Spot, Stmt, Var, Vars};
use crate::site::{Assumption, Site, SiteKind};

pub type VarSet = FxHashSet<Var>;

/// Calls `visit` on every statement at any depth, outer ones first.
pub fn walk<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        stmt.blocks().for_each(|inner| walk(inner, visit));
    }
}

/// At any depth.
pub fn count_statements(block: &[Stmt]) -> usize {
    let mut count = 0;
    walk(block, &mut |_| count += 1);
    count
}

impl For {
    pub fn yields(&self) -> Vec<Var> {
        let folded = self.folds.iter().flat_map(|fold| [fold.value, fold.when]);
        let collected =
            self.outputs.iter().flat_map(|output| output.filter.map(|f| f.keep).into_iter().chain([output.value]));
        self.carried.iter().map(|carried| carried.next).chain(folded).chain(collected).collect()
    }
}

impl Stmt {
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let (first, second) = match self {
            Stmt::If { then, otherwise, .. } => (Some(then), Some(otherwise)),
            Stmt::Region { body, .. } | Stmt::Loop { body, .. } | Stmt::Recursive { body, .. } => (Some(body), None),
            Stmt::For(each) => (Some(&each.body), None),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }

    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        let (first, second) = match self {
            Stmt::If { then, otherwise, .. } => (Some(then), Some(otherwise)),
            Stmt::Region { body, .. } | Stmt::Loop { body, .. } | Stmt::Recursive { body, .. } => (Some(body), None),
            Stmt::For(each) => (Some(&mut each.body), None),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }

    /// Whether it does more than a fixed amount of cheap work.
    pub fn is_heavy(&self, vars: &Vars) -> bool {
        match self {
            Stmt::Let(var) => vars.made_by(*var, Op::Resize).is_some(),
            Stmt::For(_) | Stmt::Loop { .. } | Stmt::Recursive { .. } | Stmt::Call { .. } => true,
            _ => self.blocks().flatten().any(|inner| inner.is_heavy(vars)),
        }
    }

    /// Whether it is one operation that is safe for any operands.
    pub fn is_total(&self, vars: &Vars) -> bool {
        matches!(self, Stmt::Let(var) if matches!(vars.def(*var), Def::Op(op, _) if op.is_total()))
    }

    pub fn jump_label(&self) -> Option<Label> {
        if let Stmt::Jump { label, .. } = *self { Some(label) } else { None }
    }

    /// Where in the user's code the statement comes from, if it defines anything.
    pub fn spot(&self, vars: &Vars) -> Option<Spot> {
        let defined = match self {
            Stmt::Let(var) | Stmt::Draw(var) | Stmt::Call { result: var, .. } => *var,
            Stmt::For(each) => each.index,
            Stmt::Loop { params, .. } => *params.first()?,
            _ => return None,
        };
        vars.provenance.spot_of(defined)
    }

    /// The variables that the statement reads before any of its blocks run.
    pub fn operands(&self, vars: &Vars) -> Vec<Var> {
        match self {
            Stmt::Let(var) => vars.operands(*var).to_vec(),
            Stmt::Check { failed: var, .. } | Stmt::If { condition: var, .. } | Stmt::Seed(var) | Stmt::Say(var) => {
                vec![*var]
            }
            Stmt::Loop { args, .. }
            | Stmt::Jump { args, .. }
            | Stmt::Recursive { args, .. }
            | Stmt::Recurse { args, .. }
            | Stmt::Call { args, .. } => args.clone(),
            Stmt::For(each) => each.carried.iter().map(|carried| carried.init).chain([each.length]).collect(),
            Stmt::Region { .. } | Stmt::Draw(_) | Stmt::Pending(_) => Vec::new(),
        }
    }

    /// The variables that a `For` reads at the end of each pass.
    pub fn yields(&self) -> Vec<Var> {
        if let Stmt::For(each) = self { each.yields() } else { Vec::new() }
    }

    /// The variables that the statement defines for its own blocks.
    pub fn params(&self) -> Vec<Var> {
        match self {
            Stmt::Loop { params, .. } | Stmt::Recursive { params, .. } => params.clone(),
            Stmt::For(each) => {
                let bests = each.folds.iter().filter_map(|fold| fold.so_far);
                each.carried.iter().map(|carried| carried.param).chain([each.index]).chain(bests).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The variables that the statement defines for those after it.
    pub fn results(&self) -> Vec<Var> {
        match self {
            Stmt::Let(var) | Stmt::Draw(var) | Stmt::Call { result: var, .. } => vec![*var],
            Stmt::Region { results, .. } | Stmt::Recursive { results, .. } | Stmt::Recurse { results, .. } => {
                results.clone()
            }
            Stmt::For(each) => {
                let collected =
                    each.outputs.iter().flat_map(|out| out.filter.map(|f| f.count).into_iter().chain([out.array]));
                let folded = each.folds.iter().map(|fold| fold.result);
                each.carried.iter().map(|carried| carried.result).chain(folded).chain(collected).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Every variable that is read in the statement, at any depth.
    pub fn reads(&self, vars: &Vars) -> VarSet {
        let mut read = VarSet::default();
        walk(std::slice::from_ref(self), &mut |stmt| match stmt {
            Stmt::Let(var) => read.extend(vars.operands(*var)),
            _ => read.extend(stmt.operands(vars).into_iter().chain(stmt.yields())),
        });
        read
    }

    /// The arrays whose memory this statement itself takes over, if nothing reads them later.
    pub fn consumed(&self, vars: &Vars) -> Vec<Var> {
        let mut taken = match self {
            Stmt::Let(var) => match *vars.def(*var) {
                Def::Op(Op::Store | Op::Resize, [array, ..]) => vec![array],
                _ => Vec::new(),
            },
            _ => self.operands(vars),
        };
        taken.retain(|&var| vars.ty(var).is_array() && !vars.is_global(var));
        taken
    }
}

/// What running some statements can do, besides giving values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    pub warns: bool,
    /// It may end the element.
    pub stops: bool,
    /// It may end it with an error of R's.
    pub fails: bool,
    /// One of the assumptions that it checks.
    pub assumes: Option<Assumption>,
    pub draws: bool,
    /// It gives output, which counts as a draw too.
    pub says: bool,
    pub may_not_end: bool,
    /// It may jump to a label outside, or call back into an enclosing function.
    pub leaves: bool,
}

impl Effects {
    /// Whether R may raise a condition there. So it may where a kernel gives an element up.
    pub fn signals(self) -> bool {
        self.warns || self.stops
    }

    /// Whether running the code to its end can be told from not running it.
    pub fn any(self) -> bool {
        self.warns || self.stops || self.draws || self.leaves
    }

    /// What running both can do.
    pub fn union(self, other: Effects) -> Effects {
        Effects {
            warns: self.warns || other.warns,
            stops: self.stops || other.stops,
            fails: self.fails || other.fails,
            assumes: self.assumes.or(other.assumes),
            draws: self.draws || other.draws,
            says: self.says || other.says,
            may_not_end: self.may_not_end || other.may_not_end,
            leaves: self.leaves || other.leaves,
        }
    }
}

impl Program {
    /// The number of statements in an element's own code.
    pub fn statements(&self) -> usize {
        count_statements(&self.main.block)
    }

    /// The statements in a body and in the routines that it reaches.
    pub fn size_of(&self, body: &Body) -> usize {
        let (mut size, mut reached, mut open) = (0, FxHashSet::default(), vec![body]);
        while let Some(body) = open.pop() {
            walk(&body.block, &mut |stmt| {
                size += 1;
                if let Stmt::Call { routine, .. } = *stmt {
                    open.extend(reached.insert(routine).then(|| &self.routines[routine].body));
                }
            });
        }
        size
    }

    pub fn effects(&self, block: &[Stmt]) -> Effects {
        effects_of(block, &self.sites, &|routine| self.routines[routine].draws)
    }

    pub fn effects_of(&self, stmt: &Stmt) -> Effects {
        self.effects(std::slice::from_ref(stmt))
    }

    /// For a pass that lets an error be met before an earlier check of `assumption`. A handler might take R elsewhere
    /// at that check, so an element that fails is run again without the assumption.
    pub fn doubt_errors(&mut self, assumption: Assumption) {
        if self.assumes_under_handlers {
            let errors = self.sites.iter_mut().filter(|site| site.kind == SiteKind::Error);
            errors.for_each(|site| site.kind = SiteKind::Retry(assumption));
        }
    }
}

/// Whether the block writes notes, which belong to the launch that does so.
pub fn has_notes(vars: &Vars, block: &[Stmt]) -> bool {
    let mut found = false;
    walk(block, &mut |stmt| found |= matches!(stmt, Stmt::Let(var) if vars.made_by(*var, Op::Note).is_some()));
    found
}

/// `draws` tells whether a routine does.
pub fn effects_of(block: &[Stmt], sites: &[Site], draws: &dyn Fn(usize) -> bool) -> Effects {
    let mut effects = Effects::default();
    let mut inner: Vec<Label> = Vec::new();
    walk(block, &mut |stmt| match stmt {
        Stmt::Check { site, .. } if sites[*site].kind == SiteKind::Warning => effects.warns = true,
        Stmt::Check { site, .. } => {
            effects.stops = true;
            effects.fails |= sites[*site].kind == SiteKind::Error;
            if let SiteKind::Retry(assumption) = sites[*site].kind {
                effects.assumes.get_or_insert(assumption);
            }
        }
        Stmt::Draw(_) | Stmt::Seed(_) => effects.draws = true,
        Stmt::Say(_) => (effects.draws, effects.says) = (true, true),
        Stmt::Call { routine, .. } => effects.draws |= draws(*routine),
        Stmt::Region { label, .. } => inner.push(*label),
        Stmt::Loop { label, .. } | Stmt::Recursive { label, .. } => {
            inner.push(*label);
            effects.may_not_end = true;
        }
        Stmt::Jump { label, .. } => effects.leaves |= !inner.contains(label),
        Stmt::Recurse { label, .. } if !inner.contains(label) => {
            effects = Effects { stops: true, leaves: true, may_not_end: true, ..effects };
        }
        _ => {}
    });
    effects
}
