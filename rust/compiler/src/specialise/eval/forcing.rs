//! The order in which a function of the library evaluates its arguments, which is that of R's own function.
//!
//! R's order follows from how its function happens to be written, and shows as soon as two arguments draw. A twin
//! declares it with `@forces` where it is not that of the formals.

use super::Evaluator;
use super::arguments::{Matched, match_arguments};
use crate::prelude::Forcing;
use crate::specialise::flow::Flow;
use crate::specialise::import::bare_name;
use crate::specialise::value::{Arg, Value};

/// Stands for the first argument of the call, whatever its formal.
const FIRST: &str = "..1";

/// The arguments of one call of `function`, each under its formal's name.
pub(super) struct Pending<'a> {
    function: &'a str,
    formals: &'a [&'a str],
    /// In the order of the call.
    args: Vec<(&'a str, &'a mut Arg)>,
}

impl<'a> Pending<'a> {
    pub fn new(function: &'a str, formals: &'a [&'a str], matched: &'a mut Matched) -> Pending<'a> {
        let args = matched.in_order_mut().map(|(formal, arg)| (formal.map_or("...", |at| formals[at]), arg)).collect();
        Pending { function, formals, args }
    }

    /// Leaves out the dots, unless `forcing` names them.
    pub fn with_lazy_dots(mut self, forcing: &Forcing) -> Pending<'a> {
        let is_listed = matches!(forcing, Forcing::Listed(steps) if steps.contains(&"..."));
        self.args.retain(|(formal, _)| is_listed || *formal != "...");
        self
    }

    pub fn only(mut self, is_kept: impl Fn(&str) -> bool) -> Pending<'a> {
        self.args.retain(|(formal, _)| is_kept(formal));
        self
    }

    /// The positions of the arguments that R is sure to evaluate, in its order.
    fn sure(&self, forcing: &Forcing) -> Vec<usize> {
        let steps = match forcing {
            Forcing::AsWritten => return (0..self.args.len()).collect(),
            Forcing::ByFormals => self.formals,
            Forcing::Listed(steps) => steps,
        };
        let is_given = |formal: &str| self.args.iter().any(|(own, _)| *own == formal);
        let mut sure = Vec::with_capacity(self.args.len());
        for step in steps {
            // `a/b` is `a`, unless `b` is given.
            let formal = step.split('/').next().unwrap_or_default();
            let is_meant = |&at: &usize| self.args[at].0 == formal || (formal == FIRST && at == 0);
            sure.extend((0..self.args.len()).filter(is_meant).filter(|_| !step.split('/').skip(1).any(is_given)));
        }
        sure
    }
}

impl Evaluator<'_, '_> {
    pub(super) fn force_all(&mut self, mut pending: Pending, forcing: &Forcing) -> Flow<()> {
        self.force_sure(&mut pending, forcing, None)?;
        self.force_unsure(pending)
    }

    /// Evaluates what is left. R might skip these, repeat them or leave them until later, so they must not draw or assign.
    pub(super) fn force_unsure(&mut self, pending: Pending) -> Flow<()> {
        for (formal, arg) in pending.args {
            if matches!(arg.value, Value::Unbound | Value::Promise(_)) {
                let start = self.checkpoint();
                self.evaluate(arg)?;
                if self.has_acted_since(start) {
                    let function = bare_name(pending.function);
                    let reason = format!("R does not always evaluate the argument `{formal}` of `{function}` here.");
                    return self
                        .refuse(reason, Some("Draw or assign in a statement of its own, and pass the variable."));
                }
            }
        }
        Ok(())
    }

    /// Evaluates what a generic does before the argument that it dispatches on, as `sort` does `decreasing`.
    pub(super) fn force_before_dispatch(
        &mut self,
        function: &str,
        formals: &[&str],
        forcing: &Forcing,
        args: &mut [Arg],
    ) -> Flow<()> {
        if !matches!(forcing, Forcing::Listed(steps) if steps.first() != formals.first()) {
            return Ok(());
        }
        let Ok(mut matched) = match_arguments(formals, args.to_vec()) else { return Ok(()) };
        self.force_sure(&mut Pending::new(function, formals, &mut matched), forcing, formals.first().copied())?;
        args.clone_from_slice(&matched.arguments());
        Ok(())
    }

    /// Evaluates the arguments that R is sure to, or only those that come before the formal `until`.
    pub(super) fn force_sure(&mut self, pending: &mut Pending, forcing: &Forcing, until: Option<&str>) -> Flow<()> {
        for at in pending.sure(forcing) {
            let (formal, arg) = &mut pending.args[at];
            if until == Some(*formal) {
                break;
            }
            self.evaluate(arg)?;
        }
        Ok(())
    }
}
