//! The library's scalar routines, which are compiled once and stay functions in the kernel.

use std::rc::Rc;

use super::arguments::Matched;
use super::frames::Cell;
use super::value::{Closure, Type, Value};
use super::{Flow, Mode, Specialiser};
use crate::ir::{Body, Routine, Stmt, Var, walk};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Parameter {
    Passed(Type),
    CompiledIn(Type, Var),
    Absent,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    name: String,
    parameters: Vec<Parameter>,
}

impl Specialiser<'_, '_> {
    pub fn call_routine(&mut self, closure: &Rc<Closure>, matched: Matched) -> Flow<Value> {
        let (mut parameters, mut args) = (Vec::new(), Vec::new());
        for value in matched.values() {
            if value == Value::Missing {
                parameters.push(Parameter::Absent);
                continue;
            }
            let (ty, cell) = self.single(&value)?;
            if matches!(ty, Type::Logical | Type::Character) && self.ir.vars.is_constant(cell) {
                parameters.push(Parameter::CompiledIn(ty, cell));
            } else {
                parameters.push(Parameter::Passed(ty));
                args.push(cell);
            }
        }
        let signature = Signature { name: closure.source.name.clone(), parameters };
        let routine = match self.routines.get_index_of(&signature) {
            Some(routine) => routine,
            None => self.compile_routine(closure, &matched, signature)?,
        };
        let (compiled, ty) = &self.routines[routine];
        let (ty, model) = (*ty, compiled.body.results[0]);
        if compiled.draws {
            self.oldest_touched = Cell(0);
        }
        let result = self.ir.vars.bound_like(model);
        self.ir.push(Stmt::Call { routine, args, result });
        Ok(self.scalar(ty, result))
    }

    fn compile_routine(&mut self, closure: &Rc<Closure>, matched: &Matched, signature: Signature) -> Flow<usize> {
        if self.open_routines.contains(&signature.name) {
            return self.refuse(format!("The library routine `{}` calls itself.", signature.name), None);
        }
        let mut params = Vec::new();
        let mut value_of = |parameter: &Parameter| match *parameter {
            Parameter::Absent => Value::Missing,
            Parameter::CompiledIn(ty, cell) => self.scalar(ty, cell),
            Parameter::Passed(ty) => {
                params.push(self.ir.vars.bound(ty.cell(), ty.fact()));
                self.scalar(ty, params[params.len() - 1])
            }
        };
        let values: Vec<Value> = signature.parameters.iter().map(&mut value_of).collect();
        let outer = self.ir.suspend();
        let (start, touched) = (self.ir.mark(), self.oldest_touched);
        self.open_routines.push(signature.name.clone());
        let result = self.in_mode(Mode { quiet: true, in_routine: true, ..Mode::default() }, |this| {
            let caller = this.library_frame();
            let value = this.inline(closure, matched.with_values(&values), caller)?;
            this.single_widest(&value)
        });
        self.open_routines.pop();
        self.oldest_touched = touched;
        let mut block = self.ir.take(start);
        self.ir.resume(outer);
        let (ty, cell) = result?;
        self.settle_jumps(&mut block);
        let mut draws = false;
        walk(&block, &mut |stmt| match stmt {
            Stmt::Call { routine, .. } => draws |= self.routines[*routine].0.draws,
            other => draws |= matches!(other, Stmt::Draw(_)),
        });
        let routine =
            Routine { name: signature.name.clone(), params, body: Body { block, results: vec![cell] }, draws };
        Ok(self.routines.insert_full(signature, (routine, ty)).0)
    }
}
