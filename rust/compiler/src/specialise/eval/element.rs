//! The call of `FUN` for one element.

use super::Evaluator;
use crate::host::Passing;
use crate::inputs::Path;
use crate::ir::{Def, Fact, MAX_LENGTH, Op, Ty};
use crate::specialise::codegen::{Branches, Trials};
use crate::specialise::flow::{Flow, Stop, reached};
use crate::specialise::value::{Arg, Scope, Type, Value};

impl Evaluator<'_, '_> {
    /// The value of `FUN`, unless every path ends in an error.
    pub fn run_element(&mut self) -> Flow<Option<Value>> {
        let value = reached(self.call_for_element().and_then(|value| self.without_unusable_forms(value)))?;
        if self.promises.must_restart() { Err(Stop::Restart) } else { Ok(value) }
    }

    /// A form that cannot be returned matters only to the elements that have it.
    fn without_unusable_forms(&mut self, value: Value) -> Flow<Value> {
        if !value.contains(&|part| !matches!(part, Value::Null | Value::Vector(_) | Value::Union(_))) {
            return Ok(value);
        }
        self.split(&value, &mut |this, form| {
            let laid_out = this.trial::<()>(|this| this.lay_out_result(Some(form)).and(Err(Stop::Declined)))?;
            laid_out.unless_refused().map(|_| form.clone())
        })
    }

    fn call_for_element(&mut self) -> Flow<Value> {
        let element = self.vars_mut().global(Ty::Int, Def::Element, Fact::between(0.0, f64::from(MAX_LENGTH - 1)));
        let function = self.import_path(Path::Function, "FUN")?;
        let call = self.importer.call();
        let recycles = call.arguments.iter().filter(|argument| argument.passing == Passing::Each).count() > 1;
        let mut args = Vec::new();
        for (at, argument) in call.arguments.iter().enumerate() {
            let node = self.importer.find(Path::Argument(at)).ok_or(Stop::Restart)?;
            let value = match &argument.passing {
                Passing::Whole => {
                    self.import(node, argument.name.as_deref().unwrap_or(&format!("argument {}", at + 1)))?
                }
                Passing::Each => {
                    let (items, index) = self.importer.import_each(&mut self.code, node, element, recycles)?;
                    self.list_item(&items, index)?
                }
                Passing::Slices(margins) => {
                    let margins = margins.iter().map(|&margin| self.ir().int(margin as i32)).collect();
                    let (margins, position) =
                        (self.items(Type::Integer, margins).into(), self.ir().with(Op::Add, element, 1));
                    let args = vec![self.import(node, "X")?, margins, self.scalar(Type::Integer, position)];
                    self.call_library(".slice", args)?
                }
            };
            args.push(Arg { name: argument.name.as_deref().map(Into::into), value, code: None });
        }
        let frame = self.library_frame();
        if let Some(closure) = self.importer.find(Path::Function) {
            self.frames[frame].parent = Scope::Host(closure);
            self.check_resident_writes(&function, closure)?;
        }
        self.call(&function, args, frame)
    }
}
