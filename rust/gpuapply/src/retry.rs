//! Decides which kernel gets the elements that broke an assumption.

use std::collections::BTreeSet;

use gpuapply_compiler::{Assumption, Speculation};

use crate::job::Condition;

/// Up to this many elements go straight to the most general kernel, since its speed hardly matters for them.
const FEW_ELEMENTS: usize = 1000;
/// The most general form of a kernel above this size can take a driver minutes to build.
const LARGE_KERNEL: usize = 1200;
/// Rounds that drop only the assumptions that were broken.
const MOST_AIMED_ROUNDS: usize = 6;
const MOST_ROUNDS: usize = 12;

/// Elements that must be run again, the assumptions that they broke, and the first one's complaint.
#[derive(Default)]
pub struct Unfinished {
    pub elements: Vec<usize>,
    pub broken: BTreeSet<Assumption>,
    pub reason: Option<Condition>,
    /// The size of the kernel that left them.
    pub statements: usize,
}

/// What has been tried for one job.
pub struct History {
    pub rounds: usize,
    /// What is still assumed after the last round that ran.
    pub speculation: Speculation,
    pub general_is_refused: bool,
}

#[derive(Debug, PartialEq)]
pub struct Retry {
    /// What the next kernel may assume.
    pub speculation: Speculation,
    /// Whether there is nothing left to try once it has run.
    pub is_last: bool,
}

/// `None` if no element is unfinished, or if those that are must be left to the host.
pub fn next_retry(history: &History, unfinished: &Unfinished) -> Option<Retry> {
    let Speculation::AllBut(broken) = &history.speculation else { return None };
    if unfinished.elements.is_empty() || history.rounds >= MOST_ROUNDS {
        return None;
    }
    let has_learned = !unfinished.broken.is_subset(broken);
    let general_is_cheap = unfinished.elements.len() <= FEW_ELEMENTS && unfinished.statements <= LARGE_KERNEL;
    if (general_is_cheap || history.rounds > MOST_AIMED_ROUNDS || !has_learned) && !history.general_is_refused {
        return Some(Retry { speculation: Speculation::None, is_last: true });
    }
    Some(Retry { speculation: Speculation::AllBut(broken | &unfinished.broken), is_last: !has_learned })
}

/// Whether later jobs should start from the speculation that finished this one, whose first round left `retried` of
/// its `elements`.
pub fn is_better_start(speculation: &Speculation, retried: usize, elements: usize) -> bool {
    match speculation {
        Speculation::None => retried * 2 > elements && elements > FEW_ELEMENTS,
        // Dropping a few assumptions costs less than a second round, in which elements cannot run in lanes.
        Speculation::AllBut(_) => retried * 20 > elements,
    }
}

/// Whether so few elements reached code which cannot be compiled that the host may compute them. If more did, the
/// call is refused, since it would only seem to run on a device.
pub fn is_rare(refused: usize, elements: usize) -> bool {
    refused * 10 <= elements
}

#[cfg(test)]
mod tests {
    use super::*;

    const MANY: usize = FEW_ELEMENTS + 1;
    const GENERAL: Option<Retry> = Some(Retry { speculation: Speculation::None, is_last: true });

    fn all_but(broken: &[u64]) -> Speculation {
        Speculation::AllBut(broken.iter().copied().map(Assumption).collect())
    }

    fn after(rounds: usize, dropped: &[u64]) -> History {
        History { rounds, speculation: all_but(dropped), general_is_refused: false }
    }

    fn broke(assumption: u64, elements: usize) -> Unfinished {
        let broken = BTreeSet::from([Assumption(assumption)]);
        Unfinished { elements: (0..elements).collect(), broken, reason: None, statements: LARGE_KERNEL }
    }

    fn aimed(dropped: &[u64]) -> Option<Retry> {
        Some(Retry { speculation: all_but(dropped), is_last: false })
    }

    #[test]
    fn a_few_elements_go_straight_to_the_general_kernel_unless_it_is_large() {
        assert_eq!(next_retry(&after(1, &[]), &broke(7, FEW_ELEMENTS)), GENERAL);
        let large = Unfinished { statements: LARGE_KERNEL + 1, ..broke(7, 1) };
        assert_eq!(next_retry(&after(1, &[]), &large), aimed(&[7]));
    }

    #[test]
    fn many_elements_drop_only_what_was_broken_for_a_few_rounds() {
        assert_eq!(next_retry(&after(MOST_AIMED_ROUNDS, &[3]), &broke(7, MANY)), aimed(&[3, 7]));
        assert_eq!(next_retry(&after(MOST_AIMED_ROUNDS + 1, &[3]), &broke(7, MANY)), GENERAL);
    }

    #[test]
    fn a_round_that_taught_nothing_is_followed_by_the_last() {
        assert_eq!(next_retry(&after(2, &[7]), &broke(7, MANY)), GENERAL);
        let refused = History { general_is_refused: true, ..after(2, &[7]) };
        assert_eq!(next_retry(&refused, &broke(7, MANY)), Some(Retry { speculation: all_but(&[7]), is_last: true }));
    }

    #[test]
    fn without_a_general_kernel_aimed_rounds_go_on_to_the_limit() {
        let refused = |rounds| History { general_is_refused: true, ..after(rounds, &[]) };
        assert_eq!(next_retry(&refused(MOST_ROUNDS - 1), &broke(7, 1)), aimed(&[7]));
        assert_eq!(next_retry(&refused(MOST_ROUNDS), &broke(7, 1)), None);
    }

    #[test]
    fn nothing_follows_a_clean_round_or_the_general_kernel() {
        assert_eq!(next_retry(&after(1, &[]), &Unfinished::default()), None);
        assert_eq!(next_retry(&History { speculation: Speculation::None, ..after(2, &[]) }, &broke(7, 1)), None);
    }

    #[test]
    fn later_jobs_start_elsewhere_only_if_many_elements_were_retried() {
        assert!(is_better_start(&all_but(&[7]), 6, 100));
        assert!(!is_better_start(&all_but(&[7]), 5, 100));
        assert!(!is_better_start(&Speculation::None, MANY, 2 * MANY));
        assert!(is_better_start(&Speculation::None, MANY, MANY));
        // A small job takes the general kernel for convenience, which says nothing about a large one.
        assert!(!is_better_start(&Speculation::None, FEW_ELEMENTS, FEW_ELEMENTS));
    }
}
