//! A compiled call: the optimised program, and what a runtime must know to run it.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::counts::RecentCounts;
use crate::form::ResultLayout;
use crate::host::{Call, Host};
use crate::inputs::{Guards, Input, Inquiry, Likeness};
use crate::ir::{self, Block, Def, For, Op, Program, SHORT, Stmt, Ty, Var, walk};
use crate::memory::MemoryPlan;
use crate::refusal::Refusal;
use crate::sharing::{Sharing, shared_loops};
use crate::site::{Site, SiteKind};
use crate::specialise::Specialised;
use crate::strings::StringTable;
use crate::target::{KernelSource, Packing, Target};
use crate::variation::Variation;

/// Past this many statements, a driver takes minutes to build a kernel.
const MOST_STATEMENTS: usize = 200_000;

/// The library's routine that gives each eigenvector and singular vector its sign. A call whose value is unused is gone.
const SIGN_RULE: &str = ".sign_by_rule";

/// What a kernel uses, besides its inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    pub stream: bool,
    pub twister: bool,
    pub integer_scratch: bool,
    pub real_scratch: bool,
    /// Whether it writes notes or output to the pool of integers.
    pub notes: bool,
    pub output: bool,
    /// Whether it uses vectors whose signs it chose by a rule that is not LAPACK's.
    pub sign_rule: bool,
}

impl Needs {
    pub fn scratch(self) -> bool {
        self.integer_scratch || self.real_scratch
    }
}

/// Types and shapes in words.
pub struct Description {
    /// By name.
    pub inputs: Vec<(String, String)>,
    pub result: String,
}

/// What a plan shares with its rewritings.
struct Origin {
    guards: Guards,
    inputs: Vec<Input>,
    strings: StringTable,
    description: Description,
}

pub struct Plan {
    origin: Arc<Origin>,
    pub(crate) program: Program,
    size: usize,
    pub(crate) memory: MemoryPlan,
    shared_loops: OnceLock<FxHashMap<Var, Sharing>>,
    variation: OnceLock<Variation>,
    pub(crate) recent_counts: RecentCounts,
    /// The variable for each of the kernel's inputs.
    pub(crate) input_vars: Vec<Var>,
    pub result: ResultLayout,
    pub needs: Needs,
    pub(crate) product: Option<Product>,
    pub elements_per_item: usize,
    pub(crate) rewritings: Rewritings,
    pub(crate) sources: Mutex<IndexMap<(Target, Packing), Arc<KernelSource>>>,
}

/// Straight code for one cell of a factor.
#[derive(Clone)]
pub struct Factor {
    pub block: Block,
    pub value: Var,
}

#[derive(Clone)]
pub struct Product {
    pub rows: Var,
    pub inner: Var,
    pub row: Var,
    pub step: Var,
    /// Depends on the row and the step.
    pub shared: Factor,
    /// Depends on the element and the step.
    pub own: Factor,
}

/// A plan in two steps.
pub struct Prepared {
    pub setup: Plan,
    /// Its inputs go on, after the plain plan's, with one for each slot of the setup's result.
    pub main: Plan,
}

/// The elements that a work-item may run in lockstep, the most first.
pub const LOCKSTEPS: [usize; 2] = [4, 2];

/// Rewritings of a plan, each made when it is first considered.
#[derive(Default)]
pub struct Rewritings {
    pub tiled: OnceLock<Option<Box<Plan>>>,
    pub lockstep: [OnceLock<Option<Box<Plan>>>; LOCKSTEPS.len()],
    pub prepared: OnceLock<Option<Box<Prepared>>>,
}

impl Plan {
    pub(crate) fn new(specialised: Specialised, guards: Guards) -> Result<Plan, Refusal> {
        let Specialised { program, inputs, strings, result, described_inputs, described_result } = specialised;
        let input_vars = inputs_read(&program);
        if program.statements() > MOST_STATEMENTS {
            return Err(Refusal::because("With every call inlined, the function is too large to compile."));
        }
        let number =
            |var: &Var| if let Def::Input(number) = *program.vars.def(*var) { Some(inputs[number]) } else { None };
        let inputs = input_vars.iter().filter_map(number).collect();
        let description = Description { inputs: described_inputs, result: described_result };
        let origin = Arc::new(Origin { guards, inputs, strings, description });
        Plan::assemble(origin, program, input_vars, result)
    }

    fn assemble(
        origin: Arc<Origin>,
        program: Program,
        input_vars: Vec<Var>,
        result: ResultLayout,
    ) -> Result<Plan, Refusal> {
        ir::check("rewrite", &program);
        let memory = MemoryPlan::new(&program, matches!(result, ResultLayout::Dense { .. }))?;
        let (needs, rewritings, sources) = (needs(&program, &memory), Rewritings::default(), Mutex::default());
        Ok(Plan {
            origin,
            size: program.size_of(&program.main),
            program,
            memory,
            shared_loops: OnceLock::new(),
            variation: OnceLock::new(),
            recent_counts: RecentCounts::default(),
            input_vars,
            result,
            needs,
            product: None,
            elements_per_item: 1,
            rewritings,
            sources,
        })
    }

    /// A plan with the same inputs that runs `program` instead.
    pub(crate) fn with_result(&self, program: Program, result: ResultLayout) -> Option<Plan> {
        Plan::assemble(self.origin.clone(), program, self.input_vars.clone(), result).ok()
    }

    /// A plan with the same inputs and result that runs `program` instead.
    pub(crate) fn rewritten(&self, program: Program) -> Option<Plan> {
        Some(Plan { product: self.product.clone(), ..self.with_result(program, self.result.clone())? })
    }

    /// What the kernel reads, in the order of its [`Parameter::Input`](crate::Parameter::Input)s.
    pub fn inputs(&self) -> &[Input] {
        &self.origin.inputs
    }

    pub fn strings(&self) -> &StringTable {
        &self.origin.strings
    }

    pub fn description(&self) -> &Description {
        &self.origin.description
    }

    /// The objects of `call`, if this plan is right for it.
    pub fn accepts<'h>(&self, host: &'h dyn Host, call: &'h Call) -> Option<Inquiry<'h>> {
        Inquiry::confirm(host, call, &self.origin.guards)
    }

    pub fn statements(&self) -> usize {
        self.program.statements()
    }

    /// The statements that a driver is given: the element's own, and those of the routines that it reaches.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn assumes_under_handlers(&self) -> bool {
        self.program.assumes_under_handlers
    }

    /// Whether this form of a call leaves the host no more to do than `other` does. Loops hide constants, without which
    /// some text cannot be made, R is not asked to factor a matrix, and the library can guess wrongly what is rare.
    pub fn can_stand_for(&self, other: &Plan) -> bool {
        let (own, theirs) = (self.hand_overs(), other.hand_overs());
        let is_shared =
            |site: &&Site| theirs.iter().any(|it| (&it.message, &it.location) == (&site.message, &site.location));
        let for_host = |plan: &Plan| (plan.needs.notes, plan.needs.sign_rule);
        let is_new_guess = |site: &Site| {
            matches!(site.kind, SiteKind::Retry(event)
                if self.program.ruled_out.contains(&event) && !other.program.ruled_out.contains(&event))
        };
        for_host(self) == for_host(other) && own.iter().all(is_shared) && !self.program.sites.iter().any(is_new_guess)
    }

    /// How a team shares out the loop, if it does.
    pub(crate) fn sharing(&self, each: &For) -> Option<&Sharing> {
        self.shared_loops.get_or_init(|| shared_loops(&self.program, &self.memory, self.needs.twister)).get(&each.index)
    }

    /// Whether the lanes of a vector can share out the loop's passes, and there may be enough of those.
    pub(crate) fn fits_lanes(&self, each: &For) -> bool {
        let is_long = self.program.vars.fact(each.length).high > SHORT as f64;
        is_long && self.sharing(each).is_some_and(|sharing| sharing.counted.is_none())
    }

    /// What differs among elements that run side by side.
    pub(crate) fn variation(&self) -> &Variation {
        self.variation.get_or_init(|| Variation::across_elements(&self.program))
    }

    /// Whether those store to different places of their scratch, as a shuffle does.
    pub fn scatters(&self) -> bool {
        let (vars, mut scatters) = (&self.program.vars, false);
        walk(&self.program.main.block, &mut |stmt| {
            let Stmt::Let(var) = stmt else { return };
            scatters |= vars.made_by(*var, Op::Store).is_some_and(|[_, index, _]| self.variation().varies(vars, index));
        });
        scatters
    }

    pub fn likeness(&self) -> Likeness {
        self.origin.guards.likeness()
    }

    pub fn has_product(&self) -> bool {
        self.product.is_some()
    }

    /// Whether an element's error is the one that R would meet first, and comes after just the warnings and output
    /// that R gives.
    pub fn keeps_order(&self) -> bool {
        !self.program.has_moved_conditions || (self.checked_sites().count() < 2 && !self.needs.output)
    }

    /// The sites, among those left in the kernel, at which it hands an element to the host.
    pub fn hand_overs(&self) -> Vec<&Site> {
        let hands_over = |site: &&Site| matches!(site.kind, SiteKind::Leave | SiteKind::Refuse);
        self.checked_sites().filter(hands_over).collect()
    }

    fn checked_sites(&self) -> impl Iterator<Item = &Site> {
        let mut met = BTreeSet::new();
        walk(&self.program.main.block, &mut |stmt| {
            if let Stmt::Check { site, .. } = stmt {
                met.insert(*site);
            }
        });
        met.into_iter().map(|site| &self.sites()[site])
    }

    /// Whether any value is other than a logical or an integer.
    pub fn uses_reals(&self) -> bool {
        let Program { vars, main, routines, .. } = &self.program;
        let is_real = |var: &Var| matches!(vars.ty(*var).cell(), Ty::Real | Ty::Complex);
        let mut open = Vec::new();
        for body in routines.iter().map(|routine| &routine.body).chain([main]) {
            open.extend(&body.results);
            walk(&body.block, &mut |stmt| open.extend([stmt.operands(vars), stmt.yields(), stmt.results()].concat()));
        }
        let mut seen = BTreeSet::new();
        while let Some(var) = open.pop() {
            if is_real(&var) {
                return true;
            }
            open.extend(vars.operands(var).iter().filter(|&&operand| seen.insert(operand)));
        }
        false
    }

    pub fn sites(&self) -> &[Site] {
        &self.program.sites
    }

    /// The optimised IR, as text.
    pub fn intermediate(&self) -> String {
        self.program.to_string()
    }
}

fn inputs_read(program: &Program) -> Vec<Var> {
    let vars = &program.vars;
    let mut open = program.main.results.clone();
    open.extend(program.main.block.iter().flat_map(|stmt| stmt.reads(vars)));
    let mut found = BTreeSet::new();
    while let Some(var) = open.pop() {
        match vars.def(var) {
            Def::Input(number) => drop(found.insert((*number, var))),
            Def::Op(..) if vars.is_global(var) => open.extend(vars.operands(var)),
            _ => {}
        }
    }
    found.into_iter().map(|(_, var)| var).collect()
}

fn needs(program: &Program, memory: &MemoryPlan) -> Needs {
    let (mut twister, mut recurses, mut output, mut sign_rule) = (false, false, false, false);
    walk(&program.main.block, &mut |stmt| {
        twister |= matches!(stmt, Stmt::Seed(_));
        output |= matches!(stmt, Stmt::Say(_));
        sign_rule |= matches!(stmt, Stmt::Call { routine, .. } if program.routines[*routine].name == SIGN_RULE);
        recurses |= matches!(stmt, Stmt::Recurse { .. });
    });
    let (unseeded, mut stream) = (program.main.block.split(|stmt| matches!(stmt, Stmt::Seed(_))).next(), false);
    walk(unseeded.unwrap_or_default(), &mut |stmt| {
        stream |= matches!(stmt, Stmt::Draw(_) | Stmt::Seed(_))
            || matches!(stmt, Stmt::Call { routine, .. } if program.routines[*routine].draws);
    });
    let notes = output || ir::has_notes(&program.vars, &program.main.block);
    let integer_scratch = twister || recurses || memory.slots.contains(&Ty::Ints);
    Needs {
        stream,
        twister,
        integer_scratch,
        real_scratch: recurses || memory.slots.contains(&Ty::Reals),
        notes,
        output,
        sign_rule,
    }
}
