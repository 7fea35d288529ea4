//! Which loops the members of a team can share out, and how. The team owns the element's arrays.

use std::fmt;

use rustc_hash::FxHashMap;

use crate::ir::{Def, FoldOp, For, Op, Program, SHORT, Stmt, Var, VarSet, walk};
use crate::memory::MemoryPlan;

/// A loop of up to this many light passes takes less time than combining a team's values.
const FEW_PASSES: f64 = 4.0;

#[derive(Default)]
pub struct Sharing {
    /// The uniform numbers that each pass draws.
    pub draws: usize,
    /// The running totals, by their places among the carried values.
    pub scans: Vec<(usize, FoldOp)>,
    /// If there are running totals or filters: for each statement of the body, whether it is needed to count them up.
    pub counted: Option<Vec<bool>>,
    /// Whether several groups can share it, since it leaves nothing but folds and the result.
    pub can_split: bool,
}

impl Sharing {
    /// Whether each member takes consecutive passes. Otherwise neighbours take neighbouring ones.
    pub fn is_in_runs(&self) -> bool {
        self.draws > 0 || self.counted.is_some()
    }
}

/// Why a loop cannot be shared out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Obstacle {
    UnknownPasses,
    UnevenDraws,
    Twister,
    Vectors,
    CarriedValue,
    Recursion,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Obstacle::UnknownPasses => "only its own passes tell when it ends",
            Obstacle::UnevenDraws => "its passes do not all draw as many random numbers",
            Obstacle::Twister => "it draws after `set.seed`",
            Obstacle::Vectors => "a pass makes a vector, or may change cells that another uses",
            Obstacle::CarriedValue => "each pass needs a value from the one before",
            Obstacle::Recursion => "the function is recursive",
        })
    }
}

pub fn obstacle(program: &Program, memory: &MemoryPlan, has_twister: bool, each: &For) -> Option<Obstacle> {
    if memory.recurses {
        Some(Obstacle::Recursion)
    } else {
        Analysis { program, memory, has_twister }.sharing(each).err()
    }
}

/// The outermost loops that can be shared, by their indices.
pub fn shared_loops(program: &Program, memory: &MemoryPlan, has_twister: bool) -> FxHashMap<Var, Sharing> {
    let mut found = FxHashMap::default();
    if !memory.recurses {
        Analysis { program, memory, has_twister }.search(&program.main.block, &mut found);
    }
    found
}

struct Analysis<'p> {
    program: &'p Program,
    memory: &'p MemoryPlan,
    has_twister: bool,
}

impl Analysis<'_> {
    fn search(&self, block: &[Stmt], found: &mut FxHashMap<Var, Sharing>) {
        for stmt in block {
            let own = if let Stmt::For(each) = stmt { self.sharing(each).ok().map(|own| (each, own)) } else { None };
            let most = own.as_ref().map_or(0.0, |(each, _)| self.program.vars.fact(each.length).high);
            let known = found.len();
            // A short loop leaves the team to the loops inside it, if there are any.
            if most <= SHORT as f64 {
                stmt.blocks().for_each(|inner| self.search(inner, found));
            }
            let is_worth_it =
                |each: &For| most > FEW_PASSES || each.body.iter().any(|inner| inner.is_heavy(&self.program.vars));
            if let Some((each, own)) = own.filter(|(each, _)| found.len() == known && is_worth_it(each)) {
                found.insert(each.index, own);
            }
        }
    }

    fn sharing(&self, each: &For) -> Result<Sharing, Obstacle> {
        let (program, vars) = (self.program, &self.program.vars);
        let draws = program.fixed_draws(&each.body).ok_or(Obstacle::UnevenDraws)?;
        match () {
            _ if draws > 0 && self.has_twister => return Err(Obstacle::Twister),
            _ if program.effects(&each.body).leaves => return Err(Obstacle::UnknownPasses),
            _ if !self.writes_apart(each) => return Err(Obstacle::Vectors),
            _ => {}
        }
        let (mut scans, mut terms) = (Vec::new(), Vec::new());
        for (at, carried) in each.carried.iter().enumerate().filter(|(_, carried)| !vars.ty(carried.param).is_array()) {
            let (op, term) = carried.as_scan(vars).ok_or(Obstacle::CarriedValue)?;
            scans.push((at, op));
            terms.push(term);
        }
        terms.extend(each.outputs.iter().filter_map(|output| Some(output.filter?.keep)));
        let counted = if terms.is_empty() {
            None
        } else {
            Some(self.counting_slice(each, &terms).ok_or(Obstacle::CarriedValue)?)
        };
        let stores = each.outputs.iter().any(|output| Some(output.array) != self.memory.direct);
        Ok(Sharing { draws, scans, can_split: draws == 0 && each.carried.is_empty() && !stores, counted })
    }

    /// Whether the body makes no array, and updates those that it carries only in place and in cells of its own.
    fn writes_apart(&self, each: &For) -> bool {
        let (vars, slot) = (&self.program.vars, |var: Var| self.memory.slot_of.get(&var).copied());
        let arrays = || each.carried.iter().filter(|carried| vars.ty(carried.param).is_array());
        let mut indices: FxHashMap<Option<usize>, Vec<Var>> = arrays().map(|it| (slot(it.param), Vec::new())).collect();
        let mut is_in_place = arrays().all(|carried| slot(carried.next) == slot(carried.param));
        let mut targets = FxHashMap::default();
        let stays = |from: &[Var], to: &[Var]| {
            from.iter().zip(to).all(|(&from, &to)| slot(from) == slot(to) || slot(to).is_none())
        };
        walk(&each.body, &mut |stmt| {
            is_in_place &= match stmt {
                Stmt::Let(var) => match *vars.def(*var) {
                    Def::Op(op @ (Op::Load | Op::LoadIf | Op::Store), [array, index, _]) => {
                        let is_carried = indices.get_mut(&slot(array)).map(|used| used.push(index)).is_some();
                        op != Op::Store || (is_carried && slot(*var) == slot(array))
                    }
                    _ => slot(*var).is_none(),
                },
                Stmt::For(inner) => {
                    let stays = |it: &crate::ir::Carried| {
                        stays(&[it.init, it.next, it.param], &[it.param, it.param, it.result])
                    };
                    inner.outputs.is_empty() && inner.carried.iter().all(stays)
                }
                Stmt::Region { label, results, .. } => targets.insert(*label, results).is_none(),
                Stmt::Loop { label, params, args, .. } => {
                    targets.insert(*label, params).is_none() && stays(args, params)
                }
                Stmt::Jump { label, args } => targets.get(label).is_some_and(|targets| stays(args, targets)),
                _ => true,
            };
        });
        is_in_place && (each.any_order || indices.values().all(|used| each.keeps_passes_apart(vars, used)))
    }

    /// The statements that give the `terms` and the running totals, with the checks that make them safe. `None` if a
    /// term needs a total.
    fn counting_slice(&self, each: &For, terms: &[Var]) -> Option<Vec<bool>> {
        let vars = &self.program.vars;
        let mut late: VarSet = each.carried.iter().map(|carried| carried.param).collect();
        let is_late = |stmt: &Stmt| {
            let is_late = !stmt.reads(vars).is_disjoint(&late) || self.program.effects_of(stmt).draws;
            late.extend(stmt.results().into_iter().filter(|_| is_late));
            is_late
        };
        let lateness: Vec<bool> = each.body.iter().map(is_late).collect();
        let (mut needed, mut slice) = (terms.iter().copied().collect::<VarSet>(), vec![false; each.body.len()]);
        let mut needs_checks = false;
        for (at, stmt) in each.body.iter().enumerate().rev() {
            let protects = needs_checks && self.program.effects_of(stmt).stops;
            if protects || stmt.results().iter().any(|result| needed.contains(result)) {
                slice[at] = Some(true).filter(|_| !lateness[at])?;
                needed.extend(stmt.reads(vars));
                needs_checks |= !stmt.is_total(vars);
            }
            slice[at] |= each.carried.iter().any(|it| !vars.ty(it.next).is_array() && stmt.results() == [it.next]);
        }
        terms.iter().all(|term| !late.contains(term)).then_some(slice)
    }
}
