//! The places where a kernel reports on an element, and what it may assume.

use std::collections::BTreeSet;

use crate::refusal::{Location, Problem};

/// Something that a kernel takes for granted at one place, such as that a subscript is positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Assumption(pub u64);

/// Which assumptions a kernel may make.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Speculation {
    AllBut(BTreeSet<Assumption>),
    None,
}

impl Default for Speculation {
    fn default() -> Speculation {
        Speculation::AllBut(BTreeSet::new())
    }
}

/// Stands for every assumption that one of the library's checks under a handler passes.
pub(crate) const NO_HANDLER_IS_NEEDED: Assumption = Assumption(0);

impl Speculation {
    /// The same, but with or without code that takes each failed check to its handler.
    pub fn expecting_handlers(&self, is_expected: bool) -> Speculation {
        let Speculation::AllBut(broken) = self else { return Speculation::None };
        let others = broken.iter().copied().filter(|&assumption| assumption != NO_HANDLER_IS_NEEDED);
        Speculation::AllBut(others.chain(is_expected.then_some(NO_HANDLER_IS_NEEDED)).collect())
    }

    pub(crate) fn covers(&self, assumption: Assumption) -> bool {
        matches!(self, Speculation::AllBut(broken) if !broken.contains(&assumption))
    }
}

/// What will run the code. The library has algorithms that suit each, and all give the same values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Crew {
    #[default]
    Alone,
    /// Members that share out an element's loops.
    Team,
    /// Lanes that share out an element's loops, but not its sorts, scans or filters.
    LoopLanes,
    /// Lanes that run an element each, and are fastest where all take the same steps.
    Lanes,
}

impl Crew {
    pub(crate) fn shares_loops(self) -> bool {
        matches!(self, Crew::Team | Crew::LoopLanes)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Crew::Alone => "alone",
            Crew::Team => "team",
            Crew::LoopLanes => "loop lanes",
            Crew::Lanes => "lanes",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub speculation: Speculation,
    /// Whether the caller fixed the random streams, so that `set.seed` must be refused.
    pub seeded: bool,
    pub single_precision: bool,
    /// Whether to skip the passes that move code, so that conditions are met in R's order.
    pub unoptimised: bool,
    /// Whether an error ends only its own element.
    pub survives_errors: bool,
    /// Whether the results are the rows of a table, and so are written column by column.
    pub gives_rows: bool,
    pub crew: Crew,
    /// Whether to prefer less code to faster code.
    pub terse: bool,
    /// Small sizes and literals of these values are not compiled in, so that the kernel's text serves others too.
    pub loose: BTreeSet<usize>,
    /// For tests: a seed that picks half of the assumptions, which are then not made.
    pub doubts: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    Error,
    /// An error after which the other elements go on. The passes know it as an `Error`.
    Failure,
    Warning,
    /// The element must be run by a kernel that does not make this assumption.
    Retry(Assumption),
    /// No kernel has code for what the element met.
    Leave,
    /// The element reached code that cannot be compiled. The message is the reason, then a line of advice.
    Refuse,
}

/// A place where a kernel may report on an element.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    pub kind: SiteKind,
    pub message: String,
    /// Whether the message is all of R's text.
    pub exact: bool,
    pub location: Option<Location>,
}

pub(crate) const NEEDS_GENERAL_CODE: &str = "it needs more general code than could be compiled";

impl Site {
    /// For an assumption that belongs to no one place in the code.
    pub(crate) fn assuming(assumption: Assumption) -> Site {
        Site { kind: SiteKind::Retry(assumption), message: NEEDS_GENERAL_CODE.into(), exact: true, location: None }
    }

    /// What cannot be compiled at a site of the kind [`SiteKind::Refuse`].
    pub fn problem(&self) -> Problem {
        let mut lines = self.message.splitn(2, '\n').map(String::from);
        Problem { reason: lines.next().unwrap_or_default(), hint: lines.next(), location: self.location.clone() }
    }
}
