//! Type and shape inference by abstract interpretation: runs the user's function on abstract values, inlining
//! every call, and writes down as IR what cannot be decided until an element runs.

mod arguments;
mod branches;
mod builtins;
mod calls;
mod conditions;
mod evaluate;
mod foreign;
mod frames;
mod generate;
mod gpumagic;
mod import;
mod known;
mod lookup;
mod loops;
mod recursion;
mod result;
mod routines;
mod scalars;
mod sequence;
mod shape;
mod unsupported;
mod usage;
mod value;
mod vectors;
mod views;

use std::rc::Rc;

use gpuapply_syntax::{Expr, Function, Span};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub use builtins::builtin_names;

use self::branches::{Exit, reached};
use self::frames::{Cell, FrameId, Frames, Promise, Source};
use self::usage::Usage;
use self::value::Value;
use crate::form::ResultLayout;
use crate::inputs::{Input, Inquiry, Node};
use crate::ir::{Block, Body, Builder, Mark, Program, Routine, Var};
use crate::strings::{Pattern, StringTable};
use crate::{Assumption, Options, Problem, Refusal, Site};

const MOST_RESTARTS: usize = 64;

/// Why evaluation did not reach the end of an expression.
#[derive(Debug)]
pub enum Stop {
    /// The code that was emitted jumps away or ends the element.
    Diverged,
    Refused(Box<Problem>),
    /// Something was learned that the code so far did not allow for.
    Restart,
}

pub type Flow<T> = Result<T, Stop>;

/// What outlasts a restart.
#[derive(Default)]
struct Knowledge {
    /// Host objects whose values are compiled in.
    pinned: FxHashSet<Node>,
    recursive: Vec<Rc<Function>>,
    /// Arguments that must be evaluated exactly when R would, by function name and place.
    stale_arguments: FxHashSet<(String, Span)>,
    patterns: Vec<Pattern>,
    functions: IndexMap<Node, Value, FxBuildHasher>,
    term_readers: Vec<(Expr, Rc<Function>)>,
    usages: FxHashMap<*const (), Rc<Usage>>,
}

/// Settings that hold for the extent of an expression.
#[derive(Clone, Copy, Default)]
struct Mode {
    muffled: bool,
    /// `.quietly()`: no overflow checks, and an `NA` condition is false.
    quiet: bool,
    in_routine: bool,
    /// The code runs before R would run it, so any condition sends the element to a more general kernel.
    tentative: Option<Assumption>,
    /// R would run the code, and so give its warnings, only where this holds.
    warns_if: Option<Var>,
    /// The value is of use only if it is a constant already, so no input is compiled in for it.
    constants_only: bool,
}

pub struct Specialiser<'i, 'h> {
    ir: Builder,
    inquiry: &'i mut Inquiry<'h>,
    options: &'i Options,
    knowledge: &'i mut Knowledge,
    frames: Frames,
    exits: Vec<Exit>,
    pending: Vec<Block>,
    mode: Mode,
    /// The innermost call being evaluated, and the innermost one in the user's own code.
    here: Span,
    user_place: Option<(Rc<Source>, Span)>,
    depth: usize,
    steps: usize,
    /// Logs that loops read: promises evaluated, and variables read while they might be unbound.
    forced: Vec<Rc<Promise>>,
    missed: Vec<Cell>,
    /// The oldest cell that has been written, or read although a closure may write it. Draws count as cell zero.
    oldest_touched: Cell,
    /// The promises being evaluated, each with the first frame opened since, and those that have read each cell.
    open_promises: Vec<(Rc<Promise>, FrameId)>,
    readers: FxHashMap<Cell, Vec<Rc<Promise>>>,
    must_restart: bool,
    /// An assumption that a length rests on. Fusion may put off its check, so a later error may be a false one.
    unconfirmed: Option<Assumption>,
    muffled_warnings: usize,
    closure_escaped: bool,
    broken: FxHashSet<Assumption>,
    sites: Vec<Site>,
    strings: StringTable,
    /// The codes of labels that were made from other strings, and from which no more are made.
    derived_strings: FxHashSet<i32>,
    inputs: IndexSet<Input, FxBuildHasher>,
    imported: FxHashMap<Node, Value>,
    host_lists: Vec<(Node, Value)>,
    library: FxHashMap<String, Value>,
    routines: IndexMap<routines::Signature, (Routine, value::Type), FxBuildHasher>,
    open_routines: Vec<String>,
    recursions: Vec<recursion::Recursion>,
}

/// A state to which a trial can return.
struct Checkpoint {
    code: Mark,
    trail: usize,
    edges: Vec<usize>,
}

pub struct Specialised {
    pub program: Program,
    pub inputs: Vec<Input>,
    pub strings: StringTable,
    pub result: ResultLayout,
    pub described_inputs: Vec<(String, String)>,
    pub described_result: String,
}

pub fn specialise(inquiry: &mut Inquiry<'_>, options: &Options) -> Result<Specialised, Refusal> {
    let mut knowledge = Knowledge::default();
    for _ in 0..MOST_RESTARTS {
        let mut specialiser = Specialiser::new(inquiry, options, &mut knowledge);
        match specialiser.run() {
            Ok(specialised) => return Ok(specialised),
            Err(Stop::Refused(problem)) => return Err(specialiser.with_other_problems(*problem)),
            Err(Stop::Restart | Stop::Diverged) => {}
        }
    }
    Err(Refusal::because("The function needs too many of its inputs to be known before it runs."))
}

impl<'i, 'h> Specialiser<'i, 'h> {
    fn new(inquiry: &'i mut Inquiry<'h>, options: &'i Options, knowledge: &'i mut Knowledge) -> Self {
        let strings = StringTable::with_patterns(knowledge.patterns.clone());
        Specialiser {
            ir: Builder::default(),
            inquiry,
            options,
            knowledge,
            frames: Frames::default(),
            exits: Vec::new(),
            pending: Vec::new(),
            mode: Mode::default(),
            here: Span::default(),
            user_place: None,
            depth: 0,
            steps: 0,
            forced: Vec::new(),
            missed: Vec::new(),
            oldest_touched: Cell(usize::MAX),
            open_promises: Vec::new(),
            readers: FxHashMap::default(),
            must_restart: false,
            unconfirmed: None,
            muffled_warnings: 0,
            closure_escaped: false,
            broken: FxHashSet::default(),
            sites: Vec::new(),
            strings,
            derived_strings: FxHashSet::default(),
            inputs: IndexSet::default(),
            imported: FxHashMap::default(),
            host_lists: Vec::new(),
            library: FxHashMap::default(),
            routines: IndexMap::default(),
            open_routines: Vec::new(),
            recursions: Vec::new(),
        }
    }

    fn run(&mut self) -> Flow<Specialised> {
        let start = self.ir.mark();
        let value = reached(self.call_for_element())?;
        if self.must_restart {
            return Err(Stop::Restart);
        }
        let (result, results) = self.lay_out_result(value.as_ref())?;
        let described_inputs = self.describe_inputs();
        let described_result = value.map_or("always an error".into(), |value| self.describe(&value));
        let mut block = self.ir.take(start);
        self.settle_jumps(&mut block);
        let program = Program {
            vars: std::mem::take(&mut self.ir.vars),
            main: Body { block, results },
            routines: self.routines.drain(..).map(|(_, (routine, _))| routine).collect(),
            sites: std::mem::take(&mut self.sites),
        };
        let (inputs, strings) = (self.inputs.drain(..).collect(), std::mem::take(&mut self.strings));
        Ok(Specialised { program, inputs, strings, result, described_inputs, described_result })
    }

    fn checkpoint(&self) -> Checkpoint {
        let edges = self.exits.iter().map(|exit| exit.edges.len()).collect();
        Checkpoint { code: self.ir.mark(), trail: self.frames.mark(), edges }
    }

    fn restore(&mut self, checkpoint: Checkpoint) {
        self.ir.take(checkpoint.code);
        self.frames.undo(checkpoint.trail);
        self.exits.iter_mut().zip(checkpoint.edges).for_each(|(exit, count)| exit.edges.truncate(count));
    }

    /// Runs `body`; if it is refused, undoes it and gives the reason.
    fn attempt<T>(&mut self, body: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<Result<T, Box<Problem>>> {
        let start = self.checkpoint();
        match body(self) {
            Err(Stop::Refused(problem)) if !self.is_exhausted() => {
                self.restore(start);
                Ok(Err(problem))
            }
            other => other.map(Ok),
        }
    }

    fn in_mode<T>(&mut self, mode: Mode, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.mode, mode);
        let result = body(self);
        self.mode = outer;
        result
    }

    /// The usage of the code at `address`, which must outlive the compilation.
    fn usage<T>(&mut self, address: &T, analyse: impl FnOnce(&T) -> Usage) -> Rc<Usage> {
        self.knowledge
            .usages
            .entry(std::ptr::from_ref(address).cast())
            .or_insert_with(|| Rc::new(analyse(address)))
            .clone()
    }
}
