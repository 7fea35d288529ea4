//! Writes OpenCL C 1.2. No name or string of the user's reaches the source that a driver is given.

mod arrays;
mod barriers;
mod batched_sums;
mod expressions;
mod folds;
mod hopeful;
mod kernel;
mod lanes;
mod lifetimes;
mod literals;
mod look_ahead;
mod loops;
mod naming;
mod notes;
mod packing;
mod parameters;
mod parts;
mod pieces;
mod polling;
mod product;
mod recursion;
mod repetition;
mod reports;
mod resuming;
mod returning;
mod routines;
mod scans;
mod scratch;
mod statements;
mod support;
mod tables;
mod team;

use std::collections::BTreeSet;
use std::sync::{Arc, PoisonError};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub use parameters::{EntryPoint, Numbers, Parameter};
pub use product::{TILE, TILE_GROUP};
pub use reports::status;

use crate::form::ResultField;
use crate::ir::{Label, Var, Vars};
use crate::plan::Plan;
use crate::target::{KernelSource, Literal, Packing, Schedule, Target};

pub const KERNEL_NAME: &str = "gpuapply";
pub const PRODUCT_KERNEL_NAME: &str = "gpuapply_product";

/// A draft of fewer statements builds quickly as it is.
const SMALL_DRAFT: usize = 150;

impl Plan {
    /// The OpenCL C source.
    pub fn kernel(&self, target: Target, packing: &Packing) -> Arc<KernelSource> {
        let mut sources = self.sources.lock().unwrap_or_else(PoisonError::into_inner);
        sources.entry((target, packing.clone())).or_insert_with(|| kernel::kernel(self, target, packing).into()).clone()
    }
}

struct Emitter<'p> {
    plan: &'p Plan,
    vars: &'p Vars,
    target: Target,
    /// Whether the text is for a GPU's driver to build quickly. It has no switch for that, and its time grows faster
    /// than a function's size. So loops stay rolled, and all that is large is a function of its own.
    is_in_pieces: bool,
    text: String,
    depth: usize,
    /// The number of the statement being written, as the memory plan counts.
    place: usize,
    in_routine: bool,
    /// Whether it is inside a statement that recurs.
    in_copy: bool,
    scope: Scope,
    /// The places of the statements that are written as functions, and those functions.
    repeated: FxHashSet<usize>,
    pieces: pieces::Pieces,
    parts: parts::Parts,
    tables: tables::Tables,
    literals: literals::Literals,
    /// The fields of the result that are written through parameters of their own.
    columns: &'p [ResultField],
    last_quote: String,
    /// With recursion, variables are declared at the top, because a return jumps into blocks.
    declarations: Vec<String>,
    calls: FxHashMap<Label, recursion::Function>,
    /// How many blocks enclose the statement being written.
    nesting: usize,
    /// Whether it is inside a loop that a team shares out.
    in_shared_loop: bool,
    /// What the team may have accessed since its last barrier.
    unsynchronised: barriers::Accesses,
    /// The loops that several groups share, and the values that they leave, up to here.
    split_so_far: (usize, usize),
    /// Set while the code is for the lanes of a vector.
    lanes: Option<lanes::Lanes>,
    lane_routines: lanes::LaneRoutines,
    hope: Option<hopeful::Hope>,
}

/// The names within the kernel, or within one of its parts.
#[derive(Default)]
struct Scope {
    /// For a part, the slots that it uses.
    part: Option<IndexSet<usize>>,
    variables: IndexSet<Var, FxBuildHasher>,
    labels: FxHashMap<Label, statements::Destination>,
    jumped_to: BTreeSet<usize>,
    /// For each open C loop, the labels that `continue` and `break` reach.
    c_loops: Vec<(Option<Label>, Option<Label>)>,
    /// Warning sites, in the order of their bits.
    warnings: Vec<usize>,
    /// The number of the label to which a member goes when it fails in a shared loop.
    failure: Option<usize>,
    first_literal: usize,
    numbers_used: usize,
}

impl Scope {
    fn fresh_number(&mut self) -> usize {
        self.numbers_used += 1;
        self.numbers_used - 1
    }
}

impl<'p> Emitter<'p> {
    fn new(plan: &'p Plan, target: Target) -> Emitter<'p> {
        // A return from a recursive call, and the next phase of a split loop, must find their places in one function.
        let is_one_piece =
            target.plain || plan.memory.recurses || matches!(target.schedule, Schedule::Team { split: true, .. });
        let is_in_pieces = target.draft && !target.cpu && plan.size() > SMALL_DRAFT;
        let repeated = if is_one_piece { FxHashSet::default() } else { repetition::repeated(&plan.program) };
        let pieces = if is_in_pieces && !is_one_piece { pieces::pieces(plan, &repeated) } else { Default::default() };
        let (text, scope, parts, tables, literals, last_quote, declarations, calls) = Default::default();
        Emitter {
            plan,
            vars: &plan.program.vars,
            target,
            is_in_pieces,
            text,
            depth: 0,
            place: 0,
            in_routine: false,
            in_copy: false,
            scope,
            repeated,
            pieces,
            parts,
            tables,
            literals,
            columns: &[],
            last_quote,
            declarations,
            calls,
            nesting: 0,
            in_shared_loop: false,
            unsynchronised: barriers::Accesses::default(),
            split_so_far: (0, 0),
            lanes: None,
            hope: None,
            lane_routines: lanes::LaneRoutines::default(),
        }
    }

    /// Writes a line, indenting by the braces that begin and end lines.
    fn line(&mut self, line: impl AsRef<str>) {
        let line = line.as_ref();
        self.depth -= usize::from(line.starts_with('}'));
        let rolled = (self.is_in_pieces && line.contains("for (")).then(|| line.replace("for (", "ROLLED for ("));
        self.text.extend(std::iter::repeat_n("  ", self.depth).chain([rolled.as_deref().unwrap_or(line), "\n"]));
        self.depth += usize::from(line.ends_with('{') && !line.starts_with("//"));
    }

    fn lines(&mut self, lines: &str) {
        lines.lines().for_each(|line| self.line(line.trim_start()));
    }

    /// The text that `write` adds, taken out again.
    fn captured(&mut self, write: impl FnOnce(&mut Self)) -> String {
        let before = std::mem::take(&mut self.text);
        write(self);
        std::mem::replace(&mut self.text, before)
    }
}

/// A double as a float, with `NA` still told from NaN.
pub fn single_precision(value: f64) -> f32 {
    let is_na = value.is_nan() && value.to_bits() as u32 == crate::ir::NA_REAL_BITS as u32;
    if is_na { f32::from_bits(SINGLE_NA_BITS) } else { value as f32 }
}

/// The inverse of [`single_precision`].
pub fn double_precision(value: f32) -> f64 {
    let is_na = value.to_bits() << 1 == SINGLE_NA_BITS << 1;
    if is_na { f64::from_bits(crate::ir::NA_REAL_BITS) } else { f64::from(value) }
}

const SINGLE_NA_BITS: u32 = 0x7FC0_07A2;
