//! A compiled call: the optimised program, and what a runtime must know to run it.

use std::collections::BTreeSet;

use crate::emit::{self, Target};
use crate::form::ResultLayout;
use crate::host::{Call, Host};
use crate::inputs::{Guards, Input, Inquiry};
use crate::ir::{Def, Program, Stmt, Ty, Var, walk};
use crate::memory::MemoryPlan;
use crate::specialise::Specialised;
use crate::strings::StringTable;
use crate::{Location, Refusal};

/// Past this many statements, a driver takes minutes to build a kernel.
const MOST_STATEMENTS: usize = 200_000;
const MOST_INPUTS: usize = 400;

/// Something that a kernel takes for granted at one place, such as that a subscript is positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Assumption(pub(crate) u64);

/// Which assumptions a kernel may make.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trust {
    AllBut(BTreeSet<Assumption>),
    None,
}

impl Default for Trust {
    fn default() -> Trust {
        Trust::AllBut(BTreeSet::new())
    }
}

impl Trust {
    pub(crate) fn covers(&self, assumption: Assumption) -> bool {
        matches!(self, Trust::AllBut(broken) if !broken.contains(&assumption))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub trust: Trust,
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

pub struct Plan {
    guards: Guards,
    pub(crate) program: Program,
    pub(crate) memory: MemoryPlan,
    /// The variable for each of `inputs`.
    pub(crate) input_vars: Vec<Var>,
    /// The kernel's arguments after the fixed ones. An array is followed by its length.
    pub inputs: Vec<Input>,
    pub strings: StringTable,
    pub result: ResultLayout,
    pub needs: Needs,
    /// Names, with their types and shapes in words.
    pub described_inputs: Vec<(String, String)>,
    pub described_result: String,
}

impl Plan {
    pub(crate) fn new(specialised: Specialised, guards: Guards) -> Result<Plan, Refusal> {
        let Specialised { program, inputs, strings, result, described_inputs, described_result } = specialised;
        let mut statements = 0;
        walk(&program.main.block, &mut |_| statements += 1);
        let input_vars = inputs_read(&program);
        if statements > MOST_STATEMENTS {
            return Err(Refusal::because("With every call inlined, the function is too large to compile."));
        }
        if input_vars.len() > MOST_INPUTS {
            return Err(Refusal::because(format!("The function reads more than {MOST_INPUTS} separate objects.")));
        }
        let number =
            |var: &Var| if let Def::Input(number) = *program.vars.def(*var) { Some(inputs[number]) } else { None };
        let inputs = input_vars.iter().filter_map(number).collect();
        let memory = MemoryPlan::new(&program, matches!(result, ResultLayout::Dense { .. }))?;
        let needs = needs(&program, &memory);
        Ok(Plan {
            guards,
            program,
            memory,
            input_vars,
            inputs,
            strings,
            result,
            needs,
            described_inputs,
            described_result,
        })
    }

    /// The objects of `call`, if this plan is right for it.
    pub fn accepts<'h>(&self, host: &'h dyn Host, call: &'h Call) -> Option<Inquiry<'h>> {
        Inquiry::confirm(host, call, &self.guards)
    }

    pub fn sites(&self) -> &[Site] {
        &self.program.sites
    }

    /// The OpenCL C source.
    pub fn kernel(&self, target: Target) -> String {
        emit::kernel(self, target)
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
