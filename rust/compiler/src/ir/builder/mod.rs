//! Appends statements to a block, sharing equal computations.

mod control;
mod learn;
mod simplify;
mod truth;

use rustc_hash::FxHashMap;

use super::{Block, Def, Fact, Op, SHORT, Stmt, Ty, Var, VarSet, Vars};

enum Undo {
    Computed(Op, [Var; 3]),
    Refined(Var, Option<Fact>),
}

/// A point in the current block; by default, its start.
#[derive(Clone, Copy, Default)]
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
            let Stmt::Let(var) = *stmt else { continue };
            let Def::Op(op, operands) = *self.vars.def(var) else { continue };
            if !self.vars.ty(var).is_array()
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
        if self.block.last().is_some_and(test) { self.block.pop() } else { None }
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
            return self.with_origin_of(simpler, op, operands);
        }
        let ty = op.result(operands.map(|operand| self.vars.ty(operand)));
        let fact = Fact::of(op, ty, operands, operands.map(|operand| self.fact(operand)));
        let fact = self.vars.rounded(ty, fact);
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

    /// A constant that is folded from the user's literals is one of them too. So is a large integer made a real.
    fn with_origin_of(&mut self, folded: Var, op: Op, operands: [Var; 3]) -> Var {
        let Some(value) = self.vars.as_real(folded).filter(|_| !operands.contains(&folded)) else { return folded };
        let is_size = op == Op::ToReal && value.abs() > SHORT as f64;
        let is_users = is_size || operands.iter().any(|&operand| self.vars.is_from_literal(operand));
        if is_users { self.vars.literal(value) } else { folded }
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

    /// Each is for one array, so it is neither shared nor folded.
    pub fn demand(&mut self, length: Var, whole: Var) -> Var {
        let var = self.vars.add(Ty::Int, Def::Op(Op::Demand, [length, whole, length]), Fact::LENGTH);
        self.block.push(Stmt::Let(var));
        var
    }

    /// An array of `length` cells that hold anything.
    pub fn allocate(&mut self, cell: Ty, length: Var) -> Var {
        let empty = self.pack(cell, &[]);
        self.binary(Op::Resize, empty, length)
    }
}
