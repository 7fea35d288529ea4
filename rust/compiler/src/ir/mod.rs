//! The array IR: single-assignment values under structured control flow.
//!
//! Arrays are values. One statement, [`For`], is the generate, reduce, scan and filter primitive: it runs a body
//! for each index, collects [`Output`]s, combines [`Fold`]s and threads [`Carried`] state. A loop without carried
//! state or draws may run in any order, so it can be fused or spread over a team. `sum(x * x)` starts as
//!
//! ```text
//! for i < n { a = Load(x, i); b = Multiply(a, a) } output squares <- b
//! for j < n { c = Load(squares, j) } fold total = Sum(c)
//! ```
//!
//! and fusion leaves one loop and no array. `Store` yields a new array; the memory plan makes it an update in
//! place when the old one is dead. Checks and draws are the only effects. Draws keep their order. Checks may pass
//! one another, but never output, a load that they protect, or the whole of a loop that may not end.

mod builder;
mod derivatives;
mod exact;
mod fact;
#[cfg(test)]
mod fact_tests;
mod op;
mod order;
mod print;
mod provenance;
mod vars;
mod verify;
mod walk;

pub use builder::{Builder, Mark};
pub use derivatives::{DIRECTIONS, Derivative, Derivatives, VALUE_ITSELF};
pub use fact::{Fact, MAX_LENGTH, SHORT, arithmetic_range};
pub use op::{Math, Op};
pub use provenance::{Provenance, Spot};
pub use vars::{Def, NA_INTEGER, NA_REAL_BITS, Ty, Var, Vars};
pub use verify::verify;
pub use walk::{Effects, VarSet, count_statements, effects_of, has_notes, walk};

use rustc_hash::FxHashSet;

use crate::site::{Assumption, Crew, Site, Speculation};

pub type Block = Vec<Stmt>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

#[derive(Clone, Debug)]
pub enum Stmt {
    /// Computes a variable from its definition.
    Let(Var),
    /// If `failed`, records the site and, unless that is a warning, ends the element.
    Check {
        failed: Var,
        site: usize,
    },
    If {
        condition: Var,
        then: Block,
        otherwise: Block,
    },
    /// A jump to `label` leaves the body and gives `results` their values.
    Region {
        label: Label,
        body: Block,
        results: Vec<Var>,
    },
    /// A jump to `label` starts the body again with new `params`. It is left by a jump to an outer label.
    Loop {
        label: Label,
        params: Vec<Var>,
        args: Vec<Var>,
        body: Block,
    },
    For(Box<For>),
    Jump {
        label: Label,
        args: Vec<Var>,
    },
    /// Calls a function that is defined in place. A jump to `label` returns; `Recurse` calls it again.
    Recursive {
        label: Label,
        params: Vec<Var>,
        args: Vec<Var>,
        body: Block,
        results: Vec<Var>,
    },
    Recurse {
        label: Label,
        args: Vec<Var>,
        results: Vec<Var>,
    },
    Call {
        routine: usize,
        args: Vec<Var>,
        result: Var,
    },
    Draw(Var),
    Seed(Var),
    /// Has the host make a noted call for its output. It keeps its order as a draw does, and counts as one.
    Say(Var),
    /// A jump whose arguments are not settled yet. None outlives specialisation.
    Pending(usize),
}

#[derive(Clone, Debug)]
pub struct For {
    pub length: Var,
    /// Counts from zero.
    pub index: Var,
    pub body: Block,
    pub carried: Vec<Carried>,
    pub folds: Vec<Fold>,
    pub outputs: Vec<Output>,
    /// The library's promise that no pass touches a cell of a carried array that another pass sets.
    pub any_order: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Carried {
    pub param: Var,
    pub init: Var,
    pub next: Var,
    pub result: Var,
}

#[derive(Clone, Copy, Debug)]
pub struct Fold {
    pub op: FoldOp,
    pub value: Var,
    /// Only the passes in which this holds take part.
    pub when: Var,
    /// For an extreme of reals: lets the body read the best value of the passes that this work-item has run.
    pub so_far: Option<Var>,
    pub result: Var,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FoldOp {
    Sum,
    /// Its result is the pair of `exact.rs`, as a complex number. A complex term is a real and a correction to it.
    ExactSum,
    /// The sum of integers, or `NA` if it is too large to be one.
    WholeSum,
    /// The sum of products of pairs, given as complex numbers. Each step may be fused.
    Dot,
    /// With twice the precision of a real, and no limit to its range on the way.
    Product,
    Least,
    Greatest,
    /// The first position of the extreme, counted from one, or zero.
    WhichLeast,
    WhichGreatest,
}

#[derive(Clone, Copy, Debug)]
pub struct Output {
    pub array: Var,
    pub value: Var,
    /// For a filter: whether this pass gives a value, and how many did.
    pub filter: Option<Filter>,
}

#[derive(Clone, Copy, Debug)]
pub struct Filter {
    pub keep: Var,
    pub count: Var,
}

/// Statements, and the values that they leave when they reach their end.
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub block: Block,
    pub results: Vec<Var>,
}

/// A scalar function that stays a function in the kernel.
#[derive(Clone, Debug)]
pub struct Routine {
    pub name: String,
    pub params: Vec<Var>,
    pub body: Body,
    pub draws: bool,
}

/// What one element computes.
#[derive(Clone, Debug)]
pub struct Program {
    pub vars: Vars,
    pub main: Body,
    pub routines: Vec<Routine>,
    pub sites: Vec<Site>,
    /// What a pass may assume, if it adds a check.
    pub speculation: Speculation,
    /// Whether a pass has moved a check, so that a condition may be met before another that R would give first.
    pub has_moved_conditions: bool,
    /// Whether some assumption is checked while a handler is in force.
    pub assumes_under_handlers: bool,
    /// The library's rare events that are known or assumed not to happen.
    pub ruled_out: FxHashSet<Assumption>,
    /// For teams, a loop which they can share must not be fused into one that they cannot.
    pub crew: Crew,
    /// Whether the library chose an algorithm by the crew.
    pub depends_on_crew: bool,
    pub derivatives: Derivatives,
}

impl For {
    pub fn new(length: Var, index: Var, body: Block) -> For {
        For { length, index, body, carried: Vec::new(), folds: Vec::new(), outputs: Vec::new(), any_order: false }
    }
}

impl From<For> for Stmt {
    fn from(each: For) -> Stmt {
        Stmt::For(Box::new(each))
    }
}

/// Panics if the pass has left a malformed program, from which a driver might still build a wrong kernel.
pub fn check(pass: &str, program: &Program) {
    if let Err(fault) = verify(program) {
        panic!("after the pass \"{pass}\", {fault}");
    }
}
