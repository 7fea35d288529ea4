//! Notices the small sizes and literals that change from one version of a call to the next. They shape a kernel, so
//! each new value would mean a build. While calls are brief, they are made arguments instead.

use std::collections::BTreeSet;
use std::sync::Arc;

use gpuapply_compiler::{Likeness, Packing, Plan, SHORT, Target};
use indexmap::IndexMap;

use crate::drafts::Drafting;

const MOST_FUNCTIONS: usize = 64;
const MOST_VERSIONS: usize = 4;

struct History {
    first: Vec<f64>,
    /// The places of the numbers that have had two values.
    varied: BTreeSet<usize>,
    /// The latest versions that ran as they were written.
    exact: Vec<Arc<Plan>>,
    /// The time that the others have run for.
    loose_seconds: f64,
}

/// The values not to compile in, and the function that they are for.
#[derive(Clone, Debug, Default)]
pub struct Looseness {
    pub numbers: BTreeSet<usize>,
    skeleton: u64,
}

#[derive(Default)]
pub struct Edits(IndexMap<u64, History>);

impl Edits {
    /// Takes note of a plan that is about to run for the first time.
    pub fn note(&mut self, plan: &Arc<Plan>) -> Looseness {
        let Likeness { skeleton, numbers } = plan.likeness();
        if self.0.len() == MOST_FUNCTIONS && !self.0.contains_key(&skeleton) {
            self.0.shift_remove_index(0);
        }
        let (varied, exact) = Default::default();
        let history =
            self.0.entry(skeleton).or_insert(History { first: numbers.clone(), varied, exact, loose_seconds: 0.0 });
        history.varied.extend((0..numbers.len()).filter(|&at| Some(&numbers[at]) != history.first.get(at)));
        let is_varied = |small: &usize| history.varied.iter().any(|&at| numbers.get(at) == Some(&(*small as f64)));
        let numbers: BTreeSet<usize> = (2..=SHORT).filter(is_varied).collect();
        let draft =
            |plan: &Plan| plan.kernel(Target { draft: true, cpu: true, ..Target::default() }, &Packing::default());
        if !numbers.is_empty() && history.exact.iter().all(|earlier| draft(earlier).text != draft(plan).text) {
            return Looseness { numbers, skeleton };
        }
        history.exact.insert(0, plan.clone());
        history.exact.truncate(MOST_VERSIONS);
        Looseness::default()
    }

    pub fn still_pays(&self, looseness: &Looseness, drafting: Drafting) -> bool {
        self.0.get(&looseness.skeleton).is_some_and(|history| !drafting.has_run_long(history.loose_seconds))
    }

    /// Counts the kernel's time against a loose version, which is for ever if it could not do the work.
    pub fn charge(&mut self, looseness: &Looseness, seconds: f64) {
        self.0.entry(looseness.skeleton).and_modify(|history| history.loose_seconds += seconds);
    }
}
