//! A second form of a tight loop, for a GPU, in the hope that nothing odd happens. It notes its checks and the branches
//! for odd values without taking them, so a driver can overlap several passes. If a batch of passes did meet one, the
//! state is put back and the ordinary loop goes on from there. An exact sum takes a batch's terms together, for less.

use super::Emitter;
use super::batched_sums::Sum;
use super::expressions::c_type;
use crate::ir::{Block, Def, Fold, FoldOp, For, Label, Math, Op, SHORT, Stmt, Ty, Var, Vars, count_statements};

/// The most simple instructions in a batch, and the most passes.
const LARGEST_BATCH: usize = 320;
const MOST_PASSES: usize = 4;
/// A loop at the top of an element that no team shares is likely to be long, and gets more.
const LONG_PASSES: usize = 8;
/// In a kernel of more statements, only loops inside others repay the longer build.
const SMALL_KERNEL: usize = 400;
/// A sum of fewer terms doubles too often to gain from batches.
const LONG_SUM: usize = 256;

/// Set while the hopeful form is written.
#[derive(Clone, Copy)]
pub struct Hope {
    index: Var,
    length: Var,
}

/// What is left of a body once the odd ways are taken out.
#[derive(Default)]
struct UsualWay {
    cost: usize,
    has_dropped_any: bool,
}

fn tests_for_nan(vars: &Vars, condition: Var) -> bool {
    match *vars.def(condition) {
        Def::Op(Op::IsNan, _) => true,
        Def::Op(Op::Or, [a, b, _]) => tests_for_nan(vars, a) || tests_for_nan(vars, b),
        _ => false,
    }
}

/// The value that a condition is expected to have, if one of its arms looks like that for odd values.
fn usual_truth(vars: &Vars, condition: Var, then: &Block, otherwise: &Block) -> Option<bool> {
    let is_odd = |arm: &Block| {
        arm.iter().any(|stmt| match stmt {
            Stmt::Check { failed, .. } => vars.is_constant(*failed),
            _ => matches!(stmt, Stmt::Call { .. }),
        })
    };
    match (is_odd(then), is_odd(otherwise)) {
        _ if tests_for_nan(vars, condition) => Some(false),
        (true, false) => Some(false),
        (false, true) => Some(true),
        _ => None,
    }
}

impl UsualWay {
    /// `None` if the way does more than compute scalars.
    fn add(&mut self, vars: &Vars, block: &Block) -> Option<()> {
        block.iter().try_for_each(|stmt| {
            match stmt {
                Stmt::Let(var) => match vars.def(*var) {
                    Def::Op(op, _) if !vars.ty(*var).is_array() => {
                        self.cost += op.cost();
                        self.has_dropped_any |= matches!(op, Op::Math(Math::Exp | Math::Log | Math::Log1p));
                    }
                    _ => return None,
                },
                Stmt::Check { .. } => self.has_dropped_any = true,
                Stmt::If { condition, then, otherwise } => match usual_truth(vars, *condition, then, otherwise) {
                    Some(truth) => {
                        self.has_dropped_any = true;
                        self.add(vars, if truth { then } else { otherwise })?;
                    }
                    None => [then, otherwise].into_iter().try_for_each(|arm| self.add(vars, arm))?,
                },
                Stmt::Region { body, .. } => self.add(vars, body)?,
                Stmt::Jump { .. } => {}
                _ => return None,
            }
            Some(())
        })
    }
}

impl Emitter<'_> {
    pub fn adds_by_batch(&self, fold: &Fold) -> bool {
        let is_exact = fold.op == FoldOp::ExactSum && self.vars.ty(fold.value) == Ty::Real;
        is_exact && !self.target.single_precision && self.plan.statements() < SMALL_KERNEL
    }

    /// The passes in a batch, if the loop is to have a hopeful form, and whether that is only for its sums.
    fn batch_size(&self, each: &For) -> Option<(usize, bool)> {
        let (vars, target) = (self.vars, self.target);
        let is_nested = !self.scope.c_loops.is_empty() || self.scope.part.is_some();
        let is_modest = target.cpu || target.draft || target.plain || self.plan.memory.recurses;
        let suits_kernel = !(is_modest || self.in_routine || self.is_in_unison())
            && (is_nested || self.plan.statements() < SMALL_KERNEL);
        let suits_loop = vars.fact(each.length).high > SHORT as f64
            && each.carried.iter().all(|carried| !vars.ty(carried.param).is_array())
            && each.folds.iter().all(|fold| fold.so_far.is_none())
            && each.outputs.iter().all(|output| output.filter.is_none());
        let mut way = UsualWay::default();
        let is_plain = suits_kernel && suits_loop && way.add(vars, &each.body).is_some();
        let fitting = LARGEST_BATCH / way.cost.max(1);
        let is_main = !is_nested && !self.in_shared_loop && self.plan.elements_per_item <= 2;
        let passes = if is_main && fitting >= LONG_PASSES { LONG_PASSES } else { fitting.min(MOST_PASSES) };
        let may_be_long = vars.fact(each.length).high > LONG_SUM as f64;
        let gains = way.has_dropped_any || (may_be_long && each.folds.iter().any(|fold| self.adds_by_batch(fold)));
        (is_plain && gains && passes > 1 && !self.plan.program.effects(&each.body).leaves)
            .then_some((passes, !way.has_dropped_any))
    }

    /// Moves `cursor` over as many batches before `end` as meet nothing odd.
    pub fn hopeful_passes(&mut self, each: &For, place: usize, [cursor, end, step]: [&str; 3], polls: bool) {
        let Some((passes, is_for_sums)) = self.batch_size(each) else { return };
        let mut state = Vec::new();
        for carried in &each.carried {
            state.push((c_type(self.vars.ty(carried.param)), self.name(carried.param)));
        }
        each.folds.iter().for_each(|fold| state.extend(self.state_of_fold(fold, each)));
        let sums: Vec<&Fold> = each.folds.iter().filter(|fold| self.adds_by_batch(fold)).collect();
        let sums: Vec<Sum> = sums.into_iter().map(|fold| self.batched_sum(fold)).collect();
        let is_long = format!("({end} - {cursor}) / {step} > {LONG_SUM}");
        self.line(if is_for_sums { format!("if ({is_long}) {{") } else { "{".into() });
        self.start_sums(&sums, &is_long);
        self.line(format!("for (; {cursor} < {end} - {} * {step}; {cursor} += {passes} * {step}) {{", passes - 1));
        self.start_batch(&sums, passes);
        if polls {
            self.poll_after(&passes.to_string());
        }
        state.iter().for_each(|(ty, name)| self.line(format!("const {ty} kept_{name} = {name};")));
        let index = self.name(each.index);
        self.lines(&format!(
            "const int lead = {cursor};
            bool odd = false;
            #pragma unroll
            for (int lag = 0; lag < {passes}; lag++) {{
            const int {index} = lead + lag * {step};"
        ));
        let first_place = self.place;
        self.hope = Some(Hope { index: each.index, length: each.length });
        self.pass(each, place);
        (self.hope, self.place) = (None, first_place);
        let restored: String = state.iter().map(|(_, name)| format!("{name} = kept_{name}; ")).collect();
        self.lines(&format!("}}\nif (odd) {{ {restored}break; }}"));
        self.add_batch(&sums, passes);
        self.lines("}\n}");
    }

    fn usual_case(&mut self, result: Var, operand: Var, [test, function]: [&str; 2]) {
        let operand = self.value(operand);
        self.line(format!("odd |= !{test}({operand});"));
        self.define(result, &format!("{function}({operand})"));
        self.place += 1;
    }

    pub fn statement_in_hope(&mut self, stmt: &Stmt, hope: Hope, tail: Option<Label>) {
        let vars = self.vars;
        let note = |this: &mut Self, condition: Var, negation: &str| {
            let condition = this.value(condition);
            this.line(format!("odd |= {negation}{condition};"));
            this.place += 1;
        };
        match stmt {
            Stmt::Check { failed, .. } => note(self, *failed, ""),
            Stmt::If { condition, then, otherwise } => {
                let Some(truth) = usual_truth(vars, *condition, then, otherwise) else {
                    return self.statement_in_place(stmt, tail);
                };
                note(self, *condition, if truth { "!" } else { "" });
                self.place += if truth { 0 } else { count_statements(then) };
                self.line("{");
                self.block(if truth { then } else { otherwise }, tail);
                self.line("}");
                self.place += if truth { count_statements(otherwise) } else { 0 };
            }
            Stmt::Let(var) => match *vars.def(*var) {
                // A check that is only noted no longer protects a load.
                Def::Op(op @ (Op::Load | Op::LoadIf), operands) if !hope.is_in_range(vars, operands) => {
                    let cell = self.operation(op, operands);
                    self.define(*var, &format!("odd ? ({})0 : ({cell})", c_type(vars.ty(*var))));
                    self.place += 1;
                }
                Def::Op(Op::Math(Math::Exp), [x, ..]) if self.has_own_exponential() => {
                    self.usual_case(*var, x, ["is_modest_exponent", "modest_exp"])
                }
                Def::Op(Op::Math(Math::Log), [x, ..]) if self.has_own_logarithm() => {
                    self.usual_case(*var, x, ["is_positive_normal", "normal_log"])
                }
                Def::Op(Op::Math(Math::Log1p), [x, ..]) if self.has_own_logarithm() => {
                    self.usual_case(*var, x, ["is_modest_increase", "modest_log1p"])
                }
                _ => self.statement_in_place(stmt, tail),
            },
            _ => self.statement_in_place(stmt, tail),
        }
    }
}

impl Hope {
    fn is_in_range(self, vars: &Vars, [array, index, _]: [Var; 3]) -> bool {
        index == self.index && vars.length(array) == Some(self.length)
    }
}
