//! Appends statements to a block, sharing equal computations and remembering what the checks so far imply.

use rustc_hash::FxHashMap;

use super::{Block, Def, Fact, Filter, Fold, FoldOp, For, MAX_LENGTH, Op, Output, Stmt, Ty, Var, VarSet, Vars};

/// Two branches that together cost no more than this are both computed, and one result is selected.
const BRANCHLESS_COST: usize = 12;

enum Undo {
    Computed(Op, [Var; 3]),
    Refined(Var, Option<Fact>),
}

/// A point in the current block.
#[derive(Clone, Copy)]
pub struct Mark {
    statements: usize,
    undo: usize,
}

#[derive(Default)]
pub struct Builder {
    pub vars: Vars,
    block: Block,
    computed: FxHashMap<(Op, [Var; 3]), Var>,
    refined: FxHashMap<Var, Fact>,
    undo: Vec<Undo>,
    /// Computed ahead of the condition under which their ranges hold, so they must not be shared.
    speculated: VarSet,
}

impl Builder {
    pub fn new(vars: Vars) -> Builder {
        Builder { vars, ..Builder::default() }
    }

    /// Sets the code so far aside, to build another function. `resume` takes it up again.
    pub fn suspend(&mut self) -> Builder {
        let fresh = Builder::new(std::mem::take(&mut self.vars));
        std::mem::replace(self, fresh)
    }

    pub fn resume(&mut self, suspended: Builder) {
        *self = Builder { vars: std::mem::take(&mut self.vars), ..suspended };
    }

    pub fn push(&mut self, stmt: impl Into<Stmt>) {
        self.block.push(stmt.into());
    }

    pub fn extend(&mut self, block: Block) {
        self.block.extend(block);
    }

    /// Appends a block that was taken, and again shares what it computes.
    pub fn replay(&mut self, block: Block) {
        for stmt in &block {
            if let Stmt::Let(var) = *stmt
                && let Def::Op(op, operands) = *self.vars.def(var)
                && !self.vars.ty(var).is_array()
                && !self.speculated.contains(&var)
                && self.computed.insert((op, operands), var).is_none()
            {
                self.undo.push(Undo::Computed(op, operands));
            }
        }
        self.block.extend(block);
    }

    pub fn mark(&self) -> Mark {
        Mark { statements: self.block.len(), undo: self.undo.len() }
    }

    pub fn since(&self, mark: Mark) -> &[Stmt] {
        &self.block[mark.statements..]
    }

    /// Removes the statements since `mark`, and forgets what they computed and implied.
    pub fn take(&mut self, mark: Mark) -> Block {
        for undo in self.undo.drain(mark.undo..).rev() {
            match undo {
                Undo::Computed(op, operands) => drop(self.computed.remove(&(op, operands))),
                Undo::Refined(var, Some(fact)) => drop(self.refined.insert(var, fact)),
                Undo::Refined(var, None) => drop(self.refined.remove(&var)),
            }
        }
        self.block.split_off(mark.statements)
    }

    /// Removes the last statement if it passes `test`.
    pub fn pop_if(&mut self, test: impl FnOnce(&Stmt) -> bool) -> Option<Stmt> {
        self.block.pop_if(|last| test(last))
    }

    /// What is known about `var` at this point.
    pub fn fact(&self, var: Var) -> Fact {
        self.refined.get(&var).copied().unwrap_or_else(|| self.vars.fact(var))
    }

    pub fn known_bool(&self, var: Var) -> Option<bool> {
        self.known_int(var).map(|value| value != 0)
    }

    pub fn known_int(&self, var: Var) -> Option<i32> {
        let fact = self.fact(var);
        self.vars.as_int(var).or((!fact.missing && fact.low == fact.high).then_some(fact.low as i32))
    }

    pub fn int(&mut self, value: i32) -> Var {
        self.vars.int(value)
    }

    pub fn real(&mut self, value: f64) -> Var {
        self.vars.real(value)
    }

    pub fn bool(&mut self, value: bool) -> Var {
        self.vars.bool(value)
    }

    pub fn unary(&mut self, op: Op, a: Var) -> Var {
        self.op(op, [a, a, a])
    }

    pub fn binary(&mut self, op: Op, a: Var, b: Var) -> Var {
        self.op(op, [a, b, a])
    }

    /// `op` on `a` and a constant of the same type.
    pub fn with(&mut self, op: Op, a: Var, constant: impl Into<f64>) -> Var {
        let b = self.like(a, constant.into());
        self.binary(op, a, b)
    }

    /// Whether `a` is above a constant.
    pub fn exceeds(&mut self, a: Var, constant: impl Into<f64>) -> Var {
        let b = self.like(a, constant.into());
        self.binary(Op::Less, b, a)
    }

    /// Whether `a` is not a given constant.
    pub fn is_not(&mut self, a: Var, constant: impl Into<f64>) -> Var {
        let same = self.with(Op::Equal, a, constant);
        self.not(same)
    }

    pub fn differ(&mut self, a: Var, b: Var) -> Var {
        let same = self.binary(Op::Equal, a, b);
        self.not(same)
    }

    fn like(&mut self, model: Var, constant: f64) -> Var {
        if self.vars.ty(model) == Ty::Real { self.real(constant) } else { self.int(constant as i32) }
    }

    pub fn not(&mut self, a: Var) -> Var {
        self.unary(Op::Not, a)
    }

    pub fn and(&mut self, a: Var, b: Var) -> Var {
        self.binary(Op::And, a, b)
    }

    pub fn or(&mut self, a: Var, b: Var) -> Var {
        self.binary(Op::Or, a, b)
    }

    pub fn select(&mut self, condition: Var, yes: Var, no: Var) -> Var {
        self.op(Op::Select, [condition, yes, no])
    }

    pub fn op(&mut self, op: Op, operands: [Var; 3]) -> Var {
        let operands = operands.map(|operand| self.settled(operand));
        if let Some(simpler) = self.simplify(op, operands) {
            return simpler;
        }
        let ty = op.result(operands.map(|operand| self.vars.ty(operand)));
        let fact = Fact::of(op, ty, operands, operands.map(|operand| self.fact(operand)));
        let var = if self.is_uniform(op, ty, operands) {
            let everywhere = Fact::of(op, ty, operands, operands.map(|operand| self.vars.fact(operand)));
            self.vars.global(ty, Def::Op(op, operands), everywhere)
        } else if let Some(&var) = self.computed.get(&(op, operands)) {
            var
        } else {
            self.define(op, ty, operands, fact)
        };
        self.refine(var, fact);
        self.settled(var)
    }

    fn define(&mut self, op: Op, ty: Ty, operands: [Var; 3], fact: Fact) -> Var {
        let var = self.vars.add(ty, Def::Op(op, operands), fact);
        self.block.push(Stmt::Let(var));
        let length = if op == Op::Resize { Some(operands[1]) } else { self.vars.length(operands[0]) };
        if !ty.is_array() {
            // Arrays are not shared, because a second user would turn an update in place into a copy.
            self.computed.insert((op, operands), var);
            self.undo.push(Undo::Computed(op, operands));
        } else if let Some(length) = length {
            self.vars.set_length(var, length);
        }
        var
    }

    /// Arithmetic on the sizes of inputs is the same for all elements, and the host can work it out too.
    fn is_uniform(&self, op: Op, ty: Ty, operands: [Var; 3]) -> bool {
        match op {
            Op::MakeComplex => operands.iter().all(|&part| self.vars.is_constant(part)),
            Op::Length => matches!(self.vars.def(operands[0]), Def::Input(_)),
            Op::Add | Op::Subtract | Op::Multiply if ty == Ty::Int => operands
                .iter()
                .all(|&var| self.vars.is_global(var) && !matches!(self.vars.def(var), Def::Element | Def::LastElement)),
            _ => false,
        }
    }

    /// The constant that `var` is known to equal here, or else `var`.
    pub fn settled(&mut self, var: Var) -> Var {
        match (self.vars.ty(var), self.known_int(var)) {
            _ if self.vars.is_constant(var) => var,
            (Ty::Bool, Some(value)) => self.bool(value != 0),
            (Ty::Int, Some(value)) => self.int(value),
            _ => var,
        }
    }

    pub fn pack(&mut self, cell: Ty, items: &[Var]) -> Var {
        let fact = items.iter().map(|&item| self.fact(item).without_limit()).fold(Fact::NOTHING, Fact::union);
        let def = Def::Pack(items.into());
        let array = if items.iter().all(|&item| self.vars.is_constant(item)) {
            self.vars.global(cell.array(), def, fact)
        } else {
            let array = self.vars.add(cell.array(), def, fact);
            self.block.push(Stmt::Let(array));
            array
        };
        let length = self.int(items.len() as i32);
        self.vars.set_length(array, length);
        array
    }

    /// An array of `length` cells that hold anything.
    pub fn allocate(&mut self, cell: Ty, length: Var) -> Var {
        let empty = self.pack(cell, &[]);
        self.binary(Op::Resize, empty, length)
    }

    /// Records that `fact` holds of `var` from here to the end of the block.
    pub fn refine(&mut self, var: Var, fact: Fact) {
        let before = self.fact(var);
        let after = before.intersect(fact);
        if after != before && !self.vars.is_constant(var) {
            let replaced = self.refined.insert(var, after);
            self.undo.push(Undo::Refined(var, replaced));
        }
    }

    /// Records that `fact` holds of `var` wherever it is in scope.
    pub fn assert_fact(&mut self, var: Var, fact: Fact) {
        self.refine(var, fact);
        if self.vars.made_by(var, Op::Load).is_some() {
            self.vars.narrow(var, fact);
        }
    }

    /// Records that `condition` is `truth` from here to the end of the block.
    pub fn learn(&mut self, condition: Var, truth: bool) {
        self.refine(condition, Fact::exactly(f64::from(u8::from(truth))));
        let Def::Op(op, [a, b, _]) = *self.vars.def(condition) else { return };
        let ty = self.vars.ty(a);
        match (op, truth) {
            (Op::Not, _) => self.learn(a, !truth),
            (Op::And, true) | (Op::Or, false) => {
                self.learn(a, truth);
                self.learn(b, truth);
            }
            (Op::Less, true) if ty == Ty::Int => self.learn_order(a, b, 1),
            (Op::Less, false) if ty == Ty::Int => self.learn_order(b, a, 0),
            (Op::Equal, true) if ty == Ty::Int => {
                self.refine(a, self.fact(b).without_limit());
                self.refine(b, self.fact(a).without_limit());
            }
            (Op::Equal, false) if ty == Ty::Int => self.learn_unequal(a, b),
            (Op::Less | Op::LessEqual, true) => {
                self.refine(a, Fact { high: self.fact(b).high, missing: false, ..Fact::REAL });
                self.refine(b, Fact { low: self.fact(a).low, missing: false, ..Fact::REAL });
            }
            (Op::IsNan, false) => self.refine(a, Fact { missing: false, ..Fact::REAL }),
            _ => {}
        }
    }

    /// Records that `lower + gap <= upper` as the machine compares.
    fn learn_order(&mut self, lower: Var, upper: Var, gap: i32) {
        let (least, most) = (self.fact(lower).machine_range().0, self.fact(upper).machine_range().1);
        let limit = (!self.vars.is_constant(upper)).then_some((upper, -gap));
        self.refine(lower, Fact { high: most - f64::from(gap), limit, ..Fact::unknown(Ty::Int) });
        let low = least + f64::from(gap);
        self.refine(upper, Fact { low, missing: low <= f64::from(i32::MIN), ..Fact::INTEGER });
    }

    fn learn_unequal(&mut self, var: Var, other: Var) {
        let mut fact = self.fact(var);
        match self.vars.as_int(other) {
            Some(super::NA_INTEGER) => fact.missing = false,
            Some(value) if f64::from(value) == fact.low => fact.low += 1.0,
            Some(value) if f64::from(value) == fact.high => fact.high -= 1.0,
            _ => {}
        }
        self.refine(var, fact);
    }

    /// A variable that counts from zero to below `length`.
    pub fn index_below(&mut self, length: Var) -> Var {
        let high = (self.fact(length).high.min(f64::from(MAX_LENGTH)) - 1.0).max(0.0);
        self.vars.bound(Ty::Int, Fact { limit: Some((length, -1)), ..Fact::between(0.0, high) })
    }

    /// Adds an output to a loop and returns its array. `fact` is what the body knew about `value`.
    pub fn add_output(&mut self, each: &mut For, value: Var, fact: Fact, keep: Option<Var>) -> Output {
        let array = self.vars.bound(self.vars.ty(value).array(), fact);
        let at_most = Fact { limit: Some((each.length, 0)), ..Fact::between(0.0, self.fact(each.length).high) };
        let filter = keep.map(|keep| Filter { keep, count: self.vars.bound(Ty::Int, at_most) });
        self.vars.set_length(array, filter.map_or(each.length, |filter| filter.count));
        each.outputs.push(Output { array, value, filter });
        Output { array, value, filter }
    }

    /// Adds a fold to a loop and returns its result. `fact` is what the body knew about `value`.
    pub fn add_fold(&mut self, each: &mut For, op: FoldOp, value: Var, fact: Fact, when: Var) -> Var {
        let ty = self.vars.ty(value);
        let length = self.fact(each.length);
        let position = Fact { limit: Some((each.length, 0)), ..Fact::between(0.0, length.high) };
        let never_empty = length.low >= 1.0 && self.vars.as_bool(when) == Some(true);
        let result = match op {
            FoldOp::WhichLeast | FoldOp::WhichGreatest => self.vars.bound(Ty::Int, position),
            FoldOp::Dot => self.vars.bound(Ty::Real, Fact::REAL),
            FoldOp::ExactSum => self.vars.bound(Ty::Complex, Fact::REAL),
            FoldOp::Sum if ty == Ty::Int && fact.low >= 0.0 && fact.high <= 1.0 => self.vars.bound(ty, position),
            FoldOp::Least | FoldOp::Greatest if never_empty => self.vars.bound(ty, fact),
            FoldOp::Least | FoldOp::Greatest => {
                self.vars.bound(ty, Fact { missing: fact.missing, ..Fact::unknown(ty) })
            }
            _ => self.vars.bound(ty, Fact::unknown(ty)),
        };
        each.folds.push(Fold { op, value, when, result });
        result
    }

    /// Runs one of two blocks and returns the values that it leaves; `models` give their types and ranges.
    pub fn either(&mut self, condition: Var, arms: [(Block, Vec<Var>); 2], models: &[Var]) -> Vec<Var> {
        let [(mut then, yes), (mut otherwise, no)] = arms;
        let scalar = models.iter().all(|&model| !self.vars.ty(model).is_array());
        if scalar && self.branchless_cost(&then).saturating_add(self.branchless_cost(&otherwise)) <= BRANCHLESS_COST {
            self.speculated.extend(then.iter().chain(&otherwise).flat_map(Stmt::results));
            self.block.extend(then.into_iter().chain(otherwise));
            return yes.into_iter().zip(no).map(|(yes, no)| self.select(condition, yes, no)).collect();
        }
        let label = self.vars.label();
        then.push(Stmt::Jump { label, args: yes });
        otherwise.push(Stmt::Jump { label, args: no });
        let results: Vec<Var> = models.iter().map(|&model| self.vars.bound_like(model)).collect();
        self.push(Stmt::Region {
            label,
            body: vec![Stmt::If { condition, then, otherwise }],
            results: results.clone(),
        });
        results
    }

    /// The cost of running a block whether or not it is needed; huge if that is not safe.
    pub fn branchless_cost(&self, block: &[Stmt]) -> usize {
        let cost = |stmt: &Stmt| match stmt {
            Stmt::Let(var) => match self.vars.def(*var) {
                Def::Op(Op::Divide | Op::Remainder, _) => usize::MAX,
                Def::Op(op, _) if op.is_total() => op.cost(),
                _ => usize::MAX,
            },
            _ => usize::MAX,
        };
        block.iter().map(cost).fold(0, usize::saturating_add)
    }
}
