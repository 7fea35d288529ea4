//! The points at which the derivative of the code that runs need not be that of the function.

use super::Deriver;
use crate::ir::{Block, DIRECTIONS, Def, Derivative, Math, Op, Program, Stmt, Var, VarSet, walk};
use crate::passes::remove_dead_code;
use crate::refusal::Refusal;
use crate::site::Site;

pub struct Watch {
    pub derivative: Derivative,
    pub decisive: VarSet,
}

/// The definitions that matter to more than the checks at the first `sites`, which are R's own.
pub fn decisive(program: &Program, sites: usize) -> VarSet {
    fn drop_checks(block: &mut Block, sites: usize) {
        block.retain(|stmt| !matches!(stmt, Stmt::Check { site, .. } if *site < sites));
        block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| drop_checks(inner, sites));
    }
    let (mut unchecked, mut found) = (program.clone(), VarSet::default());
    drop_checks(&mut unchecked.main.block, sites);
    remove_dead_code(&mut unchecked);
    walk(&unchecked.main.block, &mut |stmt| found.extend(stmt.results()));
    found
}

impl Deriver<'_, '_> {
    /// Adds the checks that the definition of `var` needs.
    pub(super) fn guard(&mut self, var: Var) -> Result<(), Refusal> {
        let (Def::Op(op, [a, b, _]), Some((_, Watch { derivative, decisive }))) =
            (self.ir.vars.def(var).clone(), self.derivative)
        else {
            return Ok(());
        };
        let is_infinite = |side: Var| self.ir.vars.as_real(side).is_some_and(f64::is_infinite);
        let varies = self.activity.varies(a) || self.activity.varies(b);
        if !varies || !decisive.contains(&var) || is_infinite(a) || is_infinite(b) {
            return Ok(());
        }
        let has_fixed_draw = self.activity.is_fixed_draw(a) || self.activity.is_fixed_draw(b);
        match op {
            Op::Less | Op::LessEqual if derivative.draws && has_fixed_draw => return self.refuse_draw(),
            Op::Less | Op::LessEqual | Op::Min | Op::Max => self.check_for_tie(a, b),
            Op::Math(Math::Abs) if !self.activity.is_only_compared(var) => {
                let zero = self.ir.real(0.0);
                self.check_for_tie(a, zero);
            }
            Op::Equal => self.check_special_point(var, [a, b], derivative.special_point),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn refuse_draw<T>(&self) -> Result<T, Refusal> {
        self.refuse(
            "This draw depends on the parameter in a way that has no derivative.",
            "Draw outside the function, or shift and scale a draw that is fixed, as in mu + sigma * rnorm(n).",
        )
    }

    pub(super) fn check_for_tie(&mut self, a: Var, b: Var) {
        if let Some(site) = self.derivative.and_then(|(_, watch)| watch.derivative.tie) {
            let failed = self.ir.binary(Op::Equal, a, b);
            self.ir.push(Stmt::Check { failed, site });
        }
    }

    /// Two numbers that are equal here and part at once lead to code that says nothing of the points around.
    fn check_special_point(&mut self, are_equal: Var, [a, b]: [Var; 2], site: usize) {
        let (mark, mut failed) = (self.ir.mark(), self.ir.bool(false));
        for direction in 0..DIRECTIONS {
            let [a, b] = [a, b].map(|side| self.part(side, direction));
            let differ = self.ir.differ(a, b);
            failed = self.ir.or(failed, differ);
        }
        self.library.sites.push(Site { location: self.location(), ..self.library.sites[site].clone() });
        self.ir.push(Stmt::Check { failed, site: self.library.sites.len() - 1 });
        let then = self.ir.take(mark);
        self.ir.push(Stmt::If { condition: are_equal, then, otherwise: Vec::new() });
    }
}
