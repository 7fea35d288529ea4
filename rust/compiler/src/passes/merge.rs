//! Merges a loop into a later one that reads its outputs cell by cell. Unlike inlining, this suits producers that
//! draw, carry state, filter or have several consumers.

use rustc_hash::FxHashMap;

use super::inline::{CHEAP, cost_of};
use crate::ir::{Block, Def, Effects, Fact, Filter, FoldOp, For, Op, Program, Stmt, Ty, Var, VarSet, walk};
use crate::site::SiteKind;

pub fn merge_loops(program: &mut Program) {
    let mut block = std::mem::take(&mut program.main.block);
    Merger { program, same_index: FxHashMap::default() }.block(&mut block);
    program.main.block = block;
}

struct Merger<'p> {
    program: &'p mut Program,
    /// The index of each loop that was merged, and that of the loop that it went into.
    same_index: FxHashMap<Var, Var>,
}

/// A consumer's loads, and the producer's value for each.
type Loads = Vec<(Var, Var)>;

/// Where a producer can go.
struct Match {
    consumer: usize,
    /// The statements in between that need the producer, and so must follow the merged loop.
    displaced: Vec<usize>,
    loads: Loads,
    /// The condition under which the consumer runs, if it runs over a filter's output.
    keep: Option<Var>,
}

impl Merger<'_> {
    fn block(&mut self, block: &mut Block) {
        block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| self.block(inner));
        for start in (0..block.len()).rev() {
            let mut producer = start;
            while let Some(found) = self.find_consumer(block, producer) {
                producer = self.merge(block, producer, found);
            }
        }
    }

    fn find_consumer(&self, block: &Block, at: usize) -> Option<Match> {
        let Stmt::For(producer) = &block[at] else { return None };
        let effects = self.program.effects_of(&block[at]);
        if producer.outputs.is_empty() || effects.leaves {
            return None;
        }
        let vars = &self.program.vars;
        let read = block[at].reads(vars);
        let mut dependent: VarSet = block[at].results().into_iter().collect();
        let (mut displaced, mut displaced_effects) = (Vec::new(), Effects::default());
        for (place, stmt) in block.iter().enumerate().skip(at + 1) {
            let (own, mut updates_input) = (self.program.effects_of(stmt), false);
            walk(std::slice::from_ref(stmt), &mut |inner| {
                updates_input |= inner.consumed(vars).iter().any(|array| read.contains(array))
            });
            let delayed = effects.union(displaced_effects);
            let reorders = (own.draws && delayed.draws) || (own.says && delayed.stops) || (own.stops && delayed.says);
            if own.leaves || updates_input || reorders {
                return None;
            }
            if stmt.reads(vars).is_disjoint(&dependent) {
                // A displaced check may be what makes this statement safe, and the producer's what makes it end.
                let needs_checks = displaced_effects.stops || (effects.stops && own.may_not_end);
                if !needs_checks || stmt.is_total(vars) {
                    continue;
                }
            } else if let Some((loads, keep)) = self
                .reads_in_step(producer, stmt, &dependent)
                .filter(|_| !self.program.crew.shares_loops() || self.can_still_be_shared(producer, stmt))
                .filter(|(loads, _)| !displaced_effects.stops || self.is_safe_unchecked(stmt, loads))
            {
                return Some(Match { consumer: place, displaced, loads, keep });
            }
            displaced.push(place);
            dependent.extend(stmt.results());
            displaced_effects = displaced_effects.union(own);
        }
        None
    }

    /// Whether a team loses nothing if the two become one loop. It runs twice what leads up to a scan or a filter.
    fn can_still_be_shared(&self, producer: &For, stmt: &Stmt) -> bool {
        let (Stmt::For(consumer), program) = (stmt, &*self.program) else { return false };
        let is_shareable = |each: &For| {
            let are_scans =
                each.any_order || each.carried.iter().all(|carried| carried.as_scan(&program.vars).is_some());
            are_scans && program.fixed_draws(&each.body).is_some()
        };
        let is_light = |each: &For| !each.is_ordered() && cost_of(&program.vars, &each.body) <= CHEAP;
        let filters = producer.outputs.iter().any(|output| output.filter.is_some());
        match (is_shareable(producer), is_shareable(consumer)) {
            (true, true) if filters => {
                !consumer.is_ordered() && consumer.outputs.is_empty() && consumer.carried.is_empty()
            }
            (true, true) => !consumer.is_ordered() || is_light(producer),
            (true, false) => is_light(producer),
            (false, is_shareable) => !is_shareable,
        }
    }

    fn canonical(&self, index: Var) -> Var {
        std::iter::successors(Some(index), |index| self.same_index.get(index).copied()).last().unwrap_or(index)
    }

    /// The loads from the producer, if `stmt` is a loop that needs nothing of it but the cell at its own index.
    fn reads_in_step(&self, producer: &For, stmt: &Stmt, dependent: &VarSet) -> Option<(Loads, Option<Var>)> {
        let Stmt::For(consumer) = stmt else { return None };
        let vars = &self.program.vars;
        let filter =
            producer.outputs.iter().filter_map(|output| output.filter).find(|filter| filter.count == consumer.length);
        let keep = filter.map(|filter| filter.keep);
        let is_index = |var: Var| self.canonical(var) == consumer.index;
        let is_obstacle = |var: &Var| dependent.contains(var) || (keep.is_some() && is_index(*var));
        let (mut loads, mut in_step) = (Vec::new(), keep.is_some() || consumer.length == producer.length);
        walk(&consumer.body, &mut |inner| {
            let definition = if let Stmt::Let(var) = inner { Some((var, vars.def(*var))) } else { None };
            if let Some((var, &Def::Op(op, [array, index, guard]))) = definition {
                let output = producer
                    .outputs
                    .iter()
                    .find(|output| output.array == array && output.filter.map(|own| own.keep) == keep);
                match output {
                    Some(output)
                        if is_index(index) && (op == Op::Load || (op == Op::LoadIf && !is_obstacle(&guard))) =>
                    {
                        return loads.push((*var, output.value));
                    }
                    _ if self.same_index.contains_key(var) => return,
                    _ => {}
                }
            }
            in_step &= !inner.operands(vars).iter().chain(&inner.yields()).any(is_obstacle);
        });
        let inits = consumer.carried.iter().map(|carried| &carried.init);
        let counts_positions =
            consumer.folds.iter().any(|fold| matches!(fold.op, FoldOp::WhichLeast | FoldOp::WhichGreatest));
        in_step &= !inits.chain(&stmt.yields()).any(is_obstacle);
        in_step &= keep.is_none() || !counts_positions;
        (in_step && !loads.is_empty()).then_some((loads, keep))
    }

    /// Whether the loop does no harm if it runs ahead of checks that might have ended the element.
    fn is_safe_unchecked(&self, stmt: &Stmt, loads: &[(Var, Var)]) -> bool {
        let mut safe = true;
        walk(stmt.blocks().next().map_or(&[], Vec::as_slice), &mut |inner| {
            safe &= match inner {
                Stmt::Let(var) => inner.is_total(&self.program.vars) || loads.iter().any(|(load, _)| load == var),
                Stmt::Check { site, .. } => self.program.sites[*site].kind != SiteKind::Error,
                other => matches!(other, Stmt::If { .. } | Stmt::Region { .. } | Stmt::Jump { .. }),
            };
        });
        safe
    }

    /// Returns where the merged loop is.
    fn merge(&mut self, block: &mut Block, at: usize, found: Match) -> usize {
        let mut moved = found.displaced.iter().chain([&at]);
        self.program.has_moved_conditions |= moved.any(|&place| self.program.effects_of(&block[place]).signals());
        let mut overtaking = (at + 1..=found.consumer).filter(|place| !found.displaced.contains(place));
        let assumes = self.program.effects_of(&block[at]).assumes;
        if let Some(assumption) =
            assumes.filter(|_| overtaking.any(|place| self.program.effects_of(&block[place]).fails))
        {
            self.program.doubt_errors(assumption);
        }
        let mut taken: Vec<Option<Stmt>> = block.drain(at..=found.consumer).map(Some).collect();
        let (Some(Stmt::For(producer)), Some(Some(Stmt::For(mut consumer)))) = (taken[0].take(), taken.pop()) else {
            unreachable!("find_consumer matched two loops")
        };
        let after: Block = found.displaced.iter().filter_map(|place| taken[place - at].take()).collect();
        let before: Block = taken.into_iter().flatten().collect();
        for (alias, value) in found.loads.into_iter().chain([(producer.index, consumer.index)]) {
            self.program.vars.make_alias(alias, value);
        }
        self.same_index.insert(producer.index, consumer.index);
        found.keep.inspect(|&keep| self.run_only_if(&mut consumer, keep));
        let For { length, index, body, carried, folds, outputs, .. } = *producer;
        consumer.any_order &= carried.is_empty();
        consumer.length = length;
        consumer.body.splice(0..0, [Stmt::Let(index)].into_iter().chain(body));
        consumer.carried.extend(carried);
        consumer.folds.extend(folds);
        consumer.outputs.extend(outputs);
        let merged = at + before.len();
        block.splice(at..at, before.into_iter().chain([Stmt::For(consumer)]).chain(after));
        merged
    }

    fn run_only_if(&mut self, each: &mut For, keep: Var) {
        let vars = &mut self.program.vars;
        let (mut taken, mut skipped, mut results) = (Vec::new(), Vec::new(), Vec::new());
        let (always, never) = (vars.bool(true), vars.bool(false));
        for output in &mut each.outputs {
            output.filter.get_or_insert(Filter { keep: always, count: vars.bound(Ty::Int, Fact::LENGTH) });
        }
        let mut route = |var: &mut Var, otherwise: Option<Var>| {
            let ty = vars.ty(*var);
            taken.push(*var);
            skipped.push(otherwise.unwrap_or_else(|| vars.undefined(ty)));
            *var = vars.bound(ty, Fact::unknown(ty));
            results.push(*var);
        };
        each.carried.iter_mut().for_each(|carried| route(&mut carried.next, Some(carried.param)));
        for fold in &mut each.folds {
            route(&mut fold.value, None);
            route(&mut fold.when, Some(never));
        }
        for output in &mut each.outputs {
            route(&mut output.value, None);
            output.filter.iter_mut().for_each(|filter| route(&mut filter.keep, Some(never)));
        }
        let label = vars.label();
        let mut then = std::mem::take(&mut each.body);
        then.push(Stmt::Jump { label, args: taken });
        let body = vec![Stmt::If { condition: keep, then, otherwise: vec![Stmt::Jump { label, args: skipped }] }];
        each.body = vec![Stmt::Region { label, body, results }];
    }
}
