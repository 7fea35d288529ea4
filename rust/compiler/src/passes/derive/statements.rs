//! Writes each statement again, with tangents beside the values that it defines and passes on.

use super::Deriver;
use super::tangent::Tangent;
use crate::ir::{Block, Fact, Op, Stmt, VALUE_ITSELF, Var};
use crate::refusal::Refusal;

impl Deriver<'_, '_> {
    pub(super) fn block(&mut self, block: Block) -> Result<(), Refusal> {
        for stmt in block {
            let spot = stmt.spot(&self.ir.vars).or(self.ir.vars.provenance.here);
            let outer = std::mem::replace(&mut self.ir.vars.provenance.here, spot);
            self.statement(stmt)?;
            self.ir.vars.provenance.here = outer;
        }
        Ok(())
    }

    fn nested(&mut self, block: Block) -> Result<Block, Refusal> {
        let mark = self.ir.mark();
        self.block(block)?;
        Ok(self.ir.take(mark))
    }

    fn statement(&mut self, stmt: Stmt) -> Result<(), Refusal> {
        let written = match stmt {
            Stmt::Let(var) => return self.definition(var),
            Stmt::Call { routine, args, result } => return self.call(routine, args, result),
            Stmt::For(each) => return self.each(*each),
            Stmt::If { condition, then, otherwise } => {
                Stmt::If { condition, then: self.nested(then)?, otherwise: self.nested(otherwise)? }
            }
            Stmt::Region { label, body, results } => {
                Stmt::Region { label, body: self.nested(body)?, results: self.bound(&results, &results) }
            }
            Stmt::Loop { label, params, args, body } => {
                let (args, params) = (self.passed(&args, &params), self.bound(&params, &params));
                Stmt::Loop { label, params, args, body: self.nested(body)? }
            }
            Stmt::Jump { label, args } => Stmt::Jump { label, args: self.passed(&args, &self.activity.targets(label)) },
            Stmt::Recursive { label, params, args, body, results } => {
                let (args, params) = (self.passed(&args, &params), self.bound(&params, &params));
                Stmt::Recursive {
                    label,
                    params,
                    args,
                    body: self.nested(body)?,
                    results: self.bound(&results, &results),
                }
            }
            Stmt::Recurse { label, args, results } => {
                let args = self.passed(&args, &self.activity.params(label));
                Stmt::Recurse { label, args, results: self.bound(&results, &self.activity.targets(label)) }
            }
            other => other,
        };
        self.ir.push(written);
        Ok(())
    }

    /// The arguments, and then their tangents in the directions in which their targets vary.
    fn passed(&mut self, args: &[Var], targets: &[Var]) -> Vec<Var> {
        let mut all = args.to_vec();
        for (&arg, &target) in args.iter().zip(targets) {
            self.activity.directions(target).for_each(|direction| all.push(self.part(arg, direction)));
        }
        all
    }

    /// The variables, and then new ones for their tangents in the directions in which their models vary.
    pub(super) fn bound(&mut self, vars: &[Var], models: &[Var]) -> Vec<Var> {
        let mut all = vars.to_vec();
        for (&var, &model) in vars.iter().zip(models) {
            let tangent = self.by_direction(model, &mut |this, _| {
                all.push(this.ir.vars.bound(this.ir.vars.ty(var), Fact::REAL));
                all[all.len() - 1]
            });
            self.tangents.insert(var, tangent);
        }
        all
    }

    fn definition(&mut self, var: Var) -> Result<(), Refusal> {
        let direction_of = |op| self.derivative.and_then(|(number, _)| self.ir.vars.direction_of(var, op, number));
        let operands = self.ir.vars.operands(var).to_vec();
        if let Some(direction) = direction_of(Op::Vary) {
            if self.activity.varies(operands[0]) {
                return self.refuse("A function takes its own derivative here.", "Write each order out by itself.");
            }
            self.tangents.insert(var, Tangent::along(direction, operands[1]));
            self.ir.vars.make_alias(var, operands[0]);
            self.ir.push(Stmt::Let(var));
        } else if let Some(direction) = direction_of(Op::Slope) {
            let slope = if direction == VALUE_ITSELF { operands[0] } else { self.part(operands[0], direction) };
            self.ir.vars.make_alias(var, slope);
            self.ir.push(Stmt::Let(var));
        } else {
            // An array is updated in place only if nothing reads it afterwards, and its tangent may read its length.
            let is_array = self.ir.vars.ty(var).is_array();
            self.ir.extend(Vec::from_iter((!is_array).then_some(Stmt::Let(var))));
            if self.activity.varies(var) {
                let tangent = self.of_definition(var);
                self.tangents.insert(var, tangent);
            }
            self.ir.extend(Vec::from_iter(is_array.then_some(Stmt::Let(var))));
            self.guard(var)?;
        }
        Ok(())
    }

    fn call(&mut self, routine: usize, args: Vec<Var>, result: Var) -> Result<(), Refusal> {
        self.ir.push(Stmt::Call { routine, args: args.clone(), result });
        let varying: Vec<usize> = (0..args.len()).filter(|&at| self.activity.varies(args[at])).collect();
        if !varying.is_empty() && self.library.routines[routine].draws {
            return self.refuse_draw();
        }
        let mut multiples = Vec::new();
        for at in if self.activity.varies(result) { varying } else { Vec::new() } {
            let (rule, given) = self.slope_call(routine, at, &args, result)?;
            let slope = self.ir.vars.bound(self.ir.vars.ty(result), Fact::REAL);
            self.ir.push(Stmt::Call { routine: rule, args: given, result: slope });
            multiples.push((Some(slope), self.tangent(args[at])));
        }
        let tangent = self.combined(multiples);
        self.tangents.insert(result, tangent);
        Ok(())
    }
}
