//! Scalar functions that are written once and stay functions in the kernel.

use std::hash::Hash;

use super::{Codegen, Emitter, Mode};
use crate::ir::{Body, Fact, Routine, Stmt, Var};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Type, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Parameter {
    Passed(Type),
    /// An integer from zero up.
    Count,
    CompiledIn(Type, Var),
    Absent,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub name: String,
    pub parameters: Vec<Parameter>,
}

impl Codegen {
    pub fn routine(&self, number: usize) -> (&Signature, &Routine) {
        let (signature, (routine, _)) = self.routines.get_index(number).expect("a call has its routine");
        (signature, routine)
    }

    /// A value of which only what the parameter says is known.
    pub fn stand_in(&mut self, parameter: &Parameter) -> Value {
        let (ty, fact) = match *parameter {
            Parameter::Absent => return Value::Missing,
            Parameter::CompiledIn(ty, cell) => return self.scalar(ty, cell),
            Parameter::Passed(ty) => (ty, ty.fact()),
            Parameter::Count => (Type::Integer, Fact { low: 0.0, ..Fact::INTEGER }),
        };
        let cell = self.ir.vars.bound(ty.cell(), fact);
        self.scalar(ty, cell)
    }
}

pub trait Routines: Emitter {
    /// Calls the routine with this signature. If it is new, `body` gives its value from those of its parameters.
    fn call_routine(
        &mut self,
        signature: Signature,
        args: Vec<Var>,
        body: impl FnOnce(&mut Self, &[Value]) -> Flow<Value>,
    ) -> Flow<Value> {
        let routine = match self.code().routines.get_index_of(&signature) {
            Some(routine) => routine,
            None => define(self, signature, body)?,
        };
        let code = self.code();
        let (compiled, ty) = &code.routines[routine];
        let (ty, model) = (*ty, compiled.body.results[0]);
        if compiled.draws {
            code.bindings.note_draw();
        }
        let result = code.ir.vars.bound_like(model);
        code.ir.push(Stmt::Call { routine, args, result });
        Ok(code.scalar(ty, result))
    }
}

impl<E: Emitter> Routines for E {}

fn define<E: Emitter>(
    emitter: &mut E,
    signature: Signature,
    body: impl FnOnce(&mut E, &[Value]) -> Flow<Value>,
) -> Flow<usize> {
    let code = emitter.code();
    let values: Vec<Value> = signature.parameters.iter().map(|parameter| code.stand_in(parameter)).collect();
    let cells = values.iter().filter_map(Value::as_vector).map(|scalar| code.cell_at(scalar, 0)).collect::<Vec<_>>();
    let params = cells.into_iter().filter(|&cell| !code.ir.vars.is_global(cell)).collect();
    let outer = code.ir.suspend();
    let start = code.checkpoint();
    let result = emitter.in_mode(Mode { quiet: true, in_routine: true, ..Mode::default() }, |this| {
        body(this, &values).and_then(|value| this.code().single_of_one_type(&value))
    });
    let code = emitter.code();
    code.bindings.forget_touches(start.bindings);
    let mut block = code.ir.take(start.code);
    code.ir.resume(outer);
    let (ty, cell) = result?;
    code.settle_jumps(&mut block);
    let draws = code.effects(&block).draws;
    let routine = Routine { name: signature.name.clone(), params, body: Body { block, results: vec![cell] }, draws };
    Ok(code.routines.insert_full(signature, (routine, ty)).0)
}
