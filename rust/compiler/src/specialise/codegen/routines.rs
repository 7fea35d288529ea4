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
    let (code, mut params) = (emitter.code(), Vec::new());
    let mut passed = |code: &mut Codegen, ty: Type, fact: Fact| {
        params.push(code.ir.vars.bound(ty.cell(), fact));
        code.scalar(ty, params[params.len() - 1])
    };
    let value_of = |parameter: &Parameter| match *parameter {
        Parameter::Absent => Value::Missing,
        Parameter::CompiledIn(ty, cell) => code.scalar(ty, cell),
        Parameter::Passed(ty) => passed(code, ty, ty.fact()),
        Parameter::Count => passed(code, Type::Integer, Fact { low: 0.0, ..Fact::INTEGER }),
    };
    let values: Vec<Value> = signature.parameters.iter().map(value_of).collect();
    let outer = code.ir.suspend();
    let start = code.checkpoint();
    let result = emitter.in_mode(Mode { quiet: true, in_routine: true, ..Mode::default() }, |this| {
        body(this, &values).and_then(|value| this.code().single_widest(&value))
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
