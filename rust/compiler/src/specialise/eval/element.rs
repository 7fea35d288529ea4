//! The call of `FUN` for one element.

use super::Evaluator;
use crate::host::Passing;
use crate::inputs::Path;
use crate::ir::{Def, Fact, MAX_LENGTH, Op, SHORT, Ty, Var};
use crate::specialise::codegen::{Branches, Trials};
use crate::specialise::flow::{Flow, Stop, reached};
use crate::specialise::import::bare_name;
use crate::specialise::value::{Arg, Scope, Type, Value};

/// They make a model from text, so that elements which give them different text need different code.
const FORMULA_MAKERS: [&str; 3] = ["reformulate", "as.formula", "formula"];

/// Whether each of a few elements is compiled apart, with its own item as a constant.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Apart {
    #[default]
    No,
    CouldHelp,
    Yes,
    DidNotHelp,
}

pub(super) fn makes_formula(name: &str) -> bool {
    FORMULA_MAKERS.contains(&bare_name(name))
}

impl Evaluator<'_, '_> {
    /// Whether it is worth starting again after a refusal: with the elements apart, or else once more together.
    pub fn changes_apartness(&mut self) -> bool {
        self.knowledge.apart = match self.knowledge.apart {
            Apart::CouldHelp => Apart::Yes,
            Apart::Yes => Apart::DidNotHelp,
            _ => return false,
        };
        true
    }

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
        if self.knowledge.apart != Apart::Yes {
            return self.call_for(element);
        }
        let Some(count) = self.few_elements()? else { return self.refuse("The elements are too many to part.", None) };
        self.switch(element, 0..count, &mut |this, at| {
            let element = this.ir().int(at as i32);
            this.call_for(element)
        })
    }

    /// The number of elements, if each gets an item of some short vector or list.
    fn few_elements(&mut self) -> Flow<Option<usize>> {
        let mut most = None;
        for (at, argument) in self.importer.call().arguments.iter().enumerate() {
            let node = self.importer.find(Path::Argument(at)).ok_or(Stop::Restart)?;
            match argument.passing {
                Passing::Whole => {}
                Passing::Slices(_) => return Ok(None),
                Passing::Each => match self.import(node, "X")?.as_vector().and_then(|items| self.known_length(items)) {
                    Some(length @ 1..=SHORT) => most = most.max(Some(length)),
                    _ => return Ok(None),
                },
            }
        }
        Ok(most)
    }

    fn call_for(&mut self, element: Var) -> Flow<Value> {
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
                Passing::Each if self.vars().is_constant(element) => {
                    let items = self.import(node, "X").and_then(|items| self.vector(&items))?;
                    let index = self.ir().binary(Op::Remainder, element, items.length);
                    self.list_item(&items, index)?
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
            let is_a_model = matches!(value, Value::Union(_)) && value.contains(&|it| matches!(it, Value::Formula(_)));
            if is_a_model && self.knowledge.apart == Apart::No {
                self.knowledge.apart = Apart::CouldHelp;
            }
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
