//! The library's scalar routines, which are compiled once and stay functions in the kernel.

use std::rc::Rc;

use super::Evaluator;
use super::arguments::Matched;
use crate::specialise::codegen::{Parameter, Routines, Signature};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Closure, Type, Value};

impl Evaluator<'_, '_> {
    pub(super) fn call_as_routine(&mut self, closure: &Rc<Closure>, matched: Matched) -> Flow<Value> {
        let (mut parameters, mut args) = (Vec::new(), Vec::new());
        for value in matched.values() {
            if value == Value::Missing {
                parameters.push(Parameter::Absent);
                continue;
            }
            let (ty, cell) = self.single(&value)?;
            if matches!(ty, Type::Logical | Type::Character) && self.vars().is_constant(cell) {
                parameters.push(Parameter::CompiledIn(ty, cell));
            } else {
                let is_count = ty == Type::Integer && self.fact(cell).machine_range().0 >= 0.0;
                parameters.push(if is_count { Parameter::Count } else { Parameter::Passed(ty) });
                args.push(cell);
            }
        }
        let signature = Signature { name: closure.source.name.clone(), parameters };
        self.call_routine(signature, args, |this, values| {
            let name = &closure.source.name;
            if this.open_routines.contains(name) {
                return this.refuse(format!("The library routine `{name}` calls itself."), None);
            }
            this.open_routines.push(name.clone());
            let caller = this.library_frame();
            let value = this.inline(closure, matched.with_values(values), caller);
            this.open_routines.pop();
            value
        })
    }
}
