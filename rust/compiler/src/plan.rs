//! A compiled call: the optimised program, and what a runtime must know to run it.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexMap;

use crate::emit::{self, Target};
use crate::form::ResultLayout;
use crate::host::{Call, Host};
use crate::inputs::{Guards, Input, Inquiry};
use crate::ir::{Def, Program, Stmt, Ty, Var, walk};
use crate::memory::MemoryPlan;
use crate::schedule::{Product, Rewritings};
use crate::specialise::Specialised;
use crate::strings::StringTable;
use crate::{Location, Refusal};

/// Past this many statements, a driver takes minutes to build a kernel.
const MOST_STATEMENTS: usize = 200_000;
const MOST_INPUTS: usize = 400;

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

impl Speculation {
    pub(crate) fn covers(&self, assumption: Assumption) -> bool {
        matches!(self, Speculation::AllBut(broken) if !broken.contains(&assumption))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub speculation: Speculation,
    /// Whether the caller fixed the random streams, so that `set.seed` must be refused.
    pub seeded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    Error,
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

/// What a kernel uses, besides its inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    pub stream: bool,
    pub twister: bool,
    pub integer_scratch: bool,
    pub real_scratch: bool,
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
    pub(crate) memory: MemoryPlan,
    /// The variable for each of the kernel's inputs.
    pub(crate) input_vars: Vec<Var>,
    pub result: ResultLayout,
    pub needs: Needs,
    pub(crate) product: Option<Product>,
    pub elements_per_item: usize,
    pub(crate) rewritings: Rewritings,
    sources: Mutex<IndexMap<Target, Arc<str>>>,
}

impl Plan {
    pub(crate) fn new(specialised: Specialised, guards: Guards) -> Result<Plan, Refusal> {
        let Specialised { program, inputs, strings, result, described_inputs, described_result } = specialised;
        let input_vars = inputs_read(&program);
        if program.statements() > MOST_STATEMENTS {
            return Err(Refusal::because("With every call inlined, the function is too large to compile."));
        }
        if input_vars.len() > MOST_INPUTS {
            return Err(Refusal::because(format!("The function reads more than {MOST_INPUTS} separate objects.")));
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
        crate::check("rewrite", &program);
        let memory = MemoryPlan::new(&program, matches!(result, ResultLayout::Dense { .. }))?;
        let (needs, rewritings, sources) = (needs(&program, &memory), Rewritings::default(), Mutex::default());
        Ok(Plan {
            origin,
            program,
            memory,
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

    /// The launches that come before the last when groups share an element, and the values that each group leaves.
    pub fn split_loops(&self) -> (usize, usize) {
        emit::split_loops(&self.program, &self.memory)
    }

    /// The objects of `call`, if this plan is right for it.
    pub fn accepts<'h>(&self, host: &'h dyn Host, call: &'h Call) -> Option<Inquiry<'h>> {
        Inquiry::confirm(host, call, &self.origin.guards)
    }

    pub fn statements(&self) -> usize {
        self.program.statements()
    }

    pub fn sites(&self) -> &[Site] {
        &self.program.sites
    }

    /// The OpenCL C source.
    pub fn kernel(&self, target: Target) -> Arc<str> {
        let mut sources = self.sources.lock().unwrap_or_else(PoisonError::into_inner);
        sources.entry(target).or_insert_with(|| emit::kernel(self, target).into()).clone()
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
    let (mut twister, mut recurses) = (false, false);
    walk(&program.main.block, &mut |stmt| {
        twister |= matches!(stmt, Stmt::Seed(_));
        recurses |= matches!(stmt, Stmt::Recurse { .. });
    });
    let mut unseeded = program.main.block.iter().take_while(|stmt| !matches!(stmt, Stmt::Seed(_)));
    let stream = unseeded.any(|stmt| program.effects(std::slice::from_ref(stmt)).draws);
    let integer_scratch = twister || recurses || memory.slots.contains(&Ty::Ints);
    Needs { stream, twister, integer_scratch, real_scratch: recurses || memory.slots.contains(&Ty::Reals) }
}
