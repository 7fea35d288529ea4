//! Forward-mode differentiation. Each varying value gets its tangents beside it, for all directions at once.
//!
//! It runs after fusion, so that a value which needs no array has tangents that need none.

mod activity;
mod guards;
mod loops;
mod operations;
mod statements;
mod tangent;

use rustc_hash::FxHashMap;

use self::activity::Activity;
use self::guards::Watch;
use self::tangent::Tangent;
use crate::ir::{Body, Builder, Mark, Program, Routine, Var};
use crate::refusal::{Location, Problem, Refusal};
use crate::site::Site;

/// Says whether the program had any.
pub fn take_derivatives(program: &mut Program) -> Result<bool, Refusal> {
    let derivatives = std::mem::take(&mut program.derivatives);
    let (mut derived, own_sites) = (FxHashMap::default(), program.sites.len());
    // Inner ones go first, and are plain code to those around them.
    for (number, &derivative) in derivatives.all.iter().enumerate().rev() {
        let activity = Activity::of_derivative(&program.vars, &program.routines, &program.main.block, number);
        if !activity.is_marked() {
            continue;
        }
        let watch = Watch { derivative, decisive: guards::decisive(program, own_sites) };
        let Program { vars, main, routines, sites, .. } = program;
        let mut library = Library { routines, sites, stated: &derivatives.rules, derived: &mut derived };
        let mut ir = Builder::new(std::mem::take(vars));
        Deriver::new(&mut ir, &mut library, activity, Some((number, &watch))).block(std::mem::take(&mut main.block))?;
        main.block = ir.take(Mark::default());
        *vars = ir.vars;
    }
    Ok(!derivatives.all.is_empty())
}

struct Library<'p> {
    routines: &'p mut Vec<Routine>,
    sites: &'p mut Vec<Site>,
    stated: &'p FxHashMap<(usize, usize), usize>,
    /// The slopes of rules, which are plain formulas, and so have their code differentiated.
    derived: &'p mut FxHashMap<(usize, usize), usize>,
}

struct Deriver<'d, 'p> {
    ir: &'d mut Builder,
    library: &'d mut Library<'p>,
    activity: Activity,
    /// With its number. A routine's own code has none.
    derivative: Option<(usize, &'d Watch)>,
    tangents: FxHashMap<Var, Tangent>,
}

impl<'d, 'p> Deriver<'d, 'p> {
    fn new(
        ir: &'d mut Builder,
        library: &'d mut Library<'p>,
        activity: Activity,
        derivative: Option<(usize, &'d Watch)>,
    ) -> Self {
        Deriver { ir, library, activity, derivative, tangents: FxHashMap::default() }
    }

    /// The user's code for the statement in hand.
    fn location(&self) -> Option<Location> {
        let provenance = &self.ir.vars.provenance;
        provenance.here.map(|spot| provenance.location(spot))
    }

    fn refuse<T>(&self, reason: &str, hint: &str) -> Result<T, Refusal> {
        let problem = Problem { reason: reason.into(), hint: Some(hint.into()), location: self.location() };
        Err(Refusal { problems: vec![problem] })
    }

    /// The routine and the arguments that give a call's slope in one of its own.
    fn slope_call(
        &mut self,
        routine: usize,
        by: usize,
        args: &[Var],
        value: Var,
    ) -> Result<(usize, Vec<Var>), Refusal> {
        if let Some(&rule) = self.library.stated.get(&(routine, by)) {
            return Ok((rule, [&[value], args].concat()));
        }
        if !self.library.stated.values().chain(self.library.derived.values()).any(|&formula| formula == routine) {
            let reason = "This function has no derivative in an argument that depends on the parameter.";
            return self.refuse(reason, "Hold that argument fixed, or use numDeriv for the whole function.");
        }
        if !self.library.derived.contains_key(&(routine, by)) {
            let derived = self.derived_formula(routine, by)?;
            self.library.derived.insert((routine, by), self.library.routines.len());
            self.library.routines.push(derived);
        }
        Ok((self.library.derived[&(routine, by)], args.to_vec()))
    }

    fn derived_formula(&mut self, routine: usize, by: usize) -> Result<Routine, Refusal> {
        let formula = self.library.routines[routine].clone();
        let (outer, param) = (self.ir.suspend(), formula.params[by]);
        let activity = Activity::of_parameter(&self.ir.vars, self.library.routines, &formula.body.block, param);
        let unit = Tangent::along(0, self.ir.real(1.0));
        let mut deriver = Deriver::new(self.ir, self.library, activity, None);
        deriver.tangents.insert(param, unit);
        deriver.block(formula.body.block)?;
        let results = vec![deriver.part(formula.body.results[0], 0)];
        let body = Body { block: self.ir.take(Mark::default()), results };
        self.ir.resume(outer);
        Ok(Routine { body, ..formula })
    }
}
