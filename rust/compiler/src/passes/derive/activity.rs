//! Finds the directions in which each value may vary. In the others it needs no tangent.

use rustc_hash::FxHashMap;

use crate::ir::{DIRECTIONS, Def, Label, Op, Routine, Stmt, Ty, Var, VarSet, Vars, walk};

/// Beside a bit for each direction: the value depends on a draw.
const DRAWN: u32 = 1 << DIRECTIONS;

#[derive(Default)]
pub struct Activity {
    bits: FxHashMap<Var, u32>,
    /// What a jump to each label sets.
    targets: FxHashMap<Label, Vec<Var>>,
    /// The parameters of each recursive function.
    params: FxHashMap<Label, Vec<Var>>,
    /// What is read by more than a comparison.
    valued: VarSet,
    is_marked: bool,
}

impl Activity {
    pub fn of_derivative(vars: &Vars, routines: &[Routine], block: &[Stmt], number: usize) -> Activity {
        Activity::default().settled(vars, routines, block, Some(number))
    }

    pub fn of_parameter(vars: &Vars, routines: &[Routine], block: &[Stmt], param: Var) -> Activity {
        Activity { bits: FxHashMap::from_iter([(param, 1)]), ..Activity::default() }
            .settled(vars, routines, block, None)
    }

    /// Whether any of the derivative's code is left.
    pub fn is_marked(&self) -> bool {
        self.is_marked
    }

    pub fn directions(&self, var: Var) -> impl Iterator<Item = usize> + use<> {
        let bits = self.bits_of(var);
        (0..DIRECTIONS).filter(move |direction| bits >> direction & 1 == 1)
    }

    pub fn varies(&self, var: Var) -> bool {
        self.bits_of(var) & !DRAWN != 0
    }

    pub fn is_fixed_draw(&self, var: Var) -> bool {
        self.bits_of(var) == DRAWN
    }

    pub fn is_only_compared(&self, var: Var) -> bool {
        !self.valued.contains(&var)
    }

    pub fn targets(&self, label: Label) -> Vec<Var> {
        self.targets[&label].clone()
    }

    pub fn params(&self, label: Label) -> Vec<Var> {
        self.params[&label].clone()
    }

    fn bits_of(&self, var: Var) -> u32 {
        self.bits.get(&var).copied().unwrap_or(0)
    }

    fn settled(mut self, vars: &Vars, routines: &[Routine], block: &[Stmt], number: Option<usize>) -> Activity {
        let mut flows = Vec::new();
        walk(block, &mut |stmt| self.add_flows(vars, routines, stmt, number, &mut flows));
        flows.retain(|&(_, to)| matches!(vars.ty(to).cell(), Ty::Real | Ty::Complex));
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for &(from, to) in &flows {
                let bits = self.bits_of(from) | self.bits_of(to);
                has_grown |= bits != 0 && self.bits.insert(to, bits) != Some(bits);
            }
        }
        self
    }

    /// A flow is a value and one that is made from it.
    fn add_flows(
        &mut self,
        vars: &Vars,
        routines: &[Routine],
        stmt: &Stmt,
        number: Option<usize>,
        flows: &mut Vec<(Var, Var)>,
    ) {
        let operands = stmt.operands(vars);
        if !matches!(stmt, Stmt::Let(var) if vars.ty(*var) == Ty::Bool) {
            self.valued.extend(operands.iter().copied().chain(stmt.yields()));
        }
        let mut in_pairs = |from: &[Var], to: &[Var]| flows.extend(from.iter().copied().zip(to.iter().copied()));
        match stmt {
            &Stmt::Let(var) => {
                let direction_of = |op| number.and_then(|number| vars.direction_of(var, op, number));
                let (varied, slope) = (direction_of(Op::Vary), direction_of(Op::Slope));
                self.is_marked |= varied.or(slope).is_some();
                self.bits.extend(varied.map(|direction| (var, 1 << direction)));
                let is_flat = matches!(vars.def(var), Def::Op(Op::Math(math), _) if math.rounds());
                if varied.or(slope).is_none() && !is_flat {
                    in_pairs(&operands, &vec![var; operands.len()]);
                }
            }
            &Stmt::Call { routine, result, .. } => {
                self.bits.extend(routines[routine].draws.then_some((result, DRAWN)));
                in_pairs(&operands, &vec![result; operands.len()]);
            }
            Stmt::Draw(var) => drop(self.bits.insert(*var, DRAWN)),
            Stmt::Region { label, results, .. } => drop(self.targets.insert(*label, results.clone())),
            Stmt::Loop { label, params, args, .. } => {
                self.targets.insert(*label, params.clone());
                in_pairs(args, params);
            }
            Stmt::Recursive { label, params, args, results, .. } => {
                self.targets.insert(*label, results.clone());
                self.params.insert(*label, params.clone());
                in_pairs(args, params);
            }
            Stmt::Jump { label, args } => in_pairs(args, &self.targets[label]),
            Stmt::Recurse { label, args, results } => {
                in_pairs(args, &self.params[label]);
                in_pairs(&self.targets[label], results);
            }
            Stmt::For(each) => {
                for carried in &each.carried {
                    in_pairs(
                        &[carried.init, carried.next, carried.param],
                        &[carried.param, carried.param, carried.result],
                    );
                }
                each.folds.iter().for_each(|fold| in_pairs(&[fold.value], &[fold.result]));
                each.outputs.iter().for_each(|output| in_pairs(&[output.value], &[output.array]));
            }
            _ => {}
        }
    }
}
