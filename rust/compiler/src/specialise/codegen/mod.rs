//! Writes IR for R's values: scalars, vectors, sequences, and the control flow around them. It knows no R names.
//!
//! Operations that call back, such as a branch with its arms, are in traits, so that the callback gets whichever
//! [`Emitter`] began the operation.

mod bindings;
mod branches;
mod checks;
mod conform;
mod deferring;
mod exits;
mod generate;
mod handlers;
mod known;
mod labels;
mod notes;
mod position;
mod result;
mod routines;
mod scalars;
mod sequence;
mod spelling;
mod trial;
mod unrolling;
mod vectors;
mod waiting;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use self::checks::Checks;
use self::deferring::Deferrals;
use self::exits::OpenExits;
use self::generate::simple_loop;
use self::handlers::Handlers;
use self::known::Inputs;
use self::labels::Labels;
use self::position::Position;
use self::spelling::Style;
use self::unrolling::Unrolling;
use self::waiting::{Rooms, WaitingId};
use crate::inputs::{Input, NumberStyle};
use crate::ir::{Body, Builder, Derivative, Derivatives, Fact, For, Mark, Program, Routine, Var, VarSet, Vars};
use crate::site::{Assumption, Crew, Options};
use crate::specialise::flow::Flow;
use crate::specialise::value::Type;
use crate::strings::StringTable;

pub use self::bindings::{Bindings, Changes, Moment};
pub use self::branches::Branches;
pub use self::deferring::Defers;
pub use self::exits::{ExitKind, Exits};
pub use self::generate::{Generates, MakePair};
pub use self::handlers::{Action, HandlerId, Search, simple_classes};
pub use self::labels::{Axis, partial_match};
pub use self::position::{CALL_IT_OUTSIDE, Positions};
pub use self::routines::{Parameter, Routines, Signature};
pub use self::sequence::{Collects, LONGEST_UNROLLED};
pub use self::trial::{Checkpoint, Trials, Tried};

/// Settings that hold for the extent of an expression.
#[derive(Clone, Copy, Default)]
pub struct Mode {
    /// Warnings are muffled inside the innermost handler.
    pub muffled: bool,
    /// Under `suppressMessages`.
    pub silent: bool,
    pub handlers: Option<HandlerId>,
    /// Where the library's warnings wait for their handlers.
    pub waiting: Option<WaitingId>,
    /// `.quietly()`: no overflow checks, and an `NA` condition is false.
    pub quiet: bool,
    pub in_routine: bool,
    /// The code runs before R would run it, so any condition sends the element to a more general kernel.
    pub tentative: Option<Assumption>,
    /// R would run the code, and so give its warnings, only where this holds.
    pub warns_if: Option<Var>,
    /// The value is of use only if it is a constant already, so no input is compiled in for it.
    pub constants_only: bool,
    /// The code is one of several ways, so that a refusal must not be deferred.
    pub has_other_way: bool,
    /// How many derivatives are being taken of the code.
    pub derivatives: u8,
}

/// The kernel so far.
#[derive(Default)]
pub struct Codegen {
    ir: Builder,
    bindings: Bindings,
    exits: OpenExits,
    handlers: Handlers,
    rooms: Rooms,
    mode: Mode,
    position: Position,
    checks: Checks,
    deferrals: Deferrals,
    inputs: Inputs,
    labels: Labels,
    routines: IndexMap<Signature, (Routine, Type), FxBuildHasher>,
    derivatives: Derivatives,
    /// The short arrays that were not worth unrolling.
    looped: VarSet,
    unrolling: Unrolling,
    crew: Crew,
    depends_on_crew: bool,
    gives_rows: bool,
    r_version: i32,
    style: Style,
}

/// What writes code through a [`Codegen`].
pub trait Emitter: Sized {
    fn code(&mut self) -> &mut Codegen;

    /// Makes a loop of `length` passes. The caller adds its outputs and must push it before anything else.
    fn each_pass<T>(&mut self, length: Var, body: &mut dyn FnMut(&mut Self, Var) -> Flow<T>) -> Flow<(For, Option<T>)> {
        simple_loop(self, length, body)
    }

    fn in_mode<T>(&mut self, mode: Mode, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.code().mode, mode);
        let result = body(self);
        self.code().mode = outer;
        result
    }
}

impl Emitter for Codegen {
    fn code(&mut self) -> &mut Codegen {
        self
    }
}

impl Codegen {
    pub fn new(options: &Options, r_version: i32, style: NumberStyle) -> Codegen {
        let ir = Builder::new(Vars::new(options.single_precision));
        Codegen {
            ir,
            checks: Checks::new(options.speculation.clone(), options.doubts),
            inputs: Inputs::new(options.loose.clone()),
            unrolling: if options.terse { Unrolling::TERSE } else { Unrolling::default() },
            crew: options.crew,
            depends_on_crew: false,
            gives_rows: options.gives_rows,
            r_version,
            style: Style::new(style),
            ..Codegen::default()
        }
    }

    /// An empty kernel that keeps what this one learned.
    pub fn restarted(self) -> Codegen {
        let (checks, inputs, labels) = (self.checks.restarted(), self.inputs.restarted(), self.labels.restarted());
        Codegen {
            ir: Builder::new(Vars::new(self.ir.vars.are_single())),
            style: self.style,
            checks,
            deferrals: self.deferrals.restarted(),
            inputs,
            labels,
            unrolling: self.unrolling,
            crew: self.crew,
            depends_on_crew: self.depends_on_crew,
            gives_rows: self.gives_rows,
            r_version: self.r_version,
            ..Codegen::default()
        }
    }

    /// The program that ends by writing `results`, with its inputs and strings.
    pub fn finish(mut self, results: Vec<Var>) -> (Program, Vec<Input>, StringTable) {
        let mut block = self.ir.take(Mark::default());
        self.settle_jumps(&mut block);
        let program = Program {
            vars: self.ir.vars,
            main: Body { block, results },
            routines: self.routines.into_values().map(|(routine, _)| routine).collect(),
            speculation: self.checks.speculation(),
            assumes_under_handlers: self.checks.assumes_under_handlers,
            ruled_out: std::mem::take(&mut self.checks.ruled_out),
            sites: self.checks.into_sites(),
            has_moved_conditions: false,
            crew: self.crew,
            depends_on_crew: self.depends_on_crew,
            derivatives: self.derivatives,
        };
        (program, self.inputs.into_list(), self.labels.into_table())
    }

    pub fn ir(&mut self) -> &mut Builder {
        &mut self.ir
    }

    pub fn vars(&self) -> &Vars {
        &self.ir.vars
    }

    pub fn vars_mut(&mut self) -> &mut Vars {
        &mut self.ir.vars
    }

    /// What holds of the variable at this point.
    pub fn fact(&self, var: Var) -> Fact {
        self.ir.fact(var)
    }

    pub fn known_bool(&self, var: Var) -> Option<bool> {
        self.ir.known_bool(var)
    }

    pub fn known_int(&self, var: Var) -> Option<i32> {
        self.ir.known_int(var)
    }

    pub fn bindings(&self) -> &Bindings {
        &self.bindings
    }

    pub fn bindings_mut(&mut self) -> &mut Bindings {
        &mut self.bindings
    }

    /// The number of a derivative, whose sites are to be filled in.
    pub fn new_derivative(&mut self) -> usize {
        self.derivatives.all.push(Derivative::default());
        self.derivatives.all.len() - 1
    }

    pub fn derivatives_mut(&mut self) -> &mut Derivatives {
        &mut self.derivatives
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    pub fn ask_crew(&mut self) -> Crew {
        self.depends_on_crew = true;
        self.crew
    }

    pub fn r_version(&self) -> i32 {
        self.r_version
    }
}
