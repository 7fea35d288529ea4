//! The call of `FUN` for one element, and the description of what it was given.

use super::{atomic_type, is_known_class};
use crate::host::{Kind, Passing};
use crate::inputs::{Answer, Input, Node, Path, Question};
use crate::ir::{Def, Fact, MAX_LENGTH, Op, Ty, Var};
use crate::specialise::frames::Scope;
use crate::specialise::value::{Arg, Data, Type, Value, Vector};
use crate::specialise::{Flow, Specialiser, Stop};
use std::rc::Rc;

impl Specialiser<'_, '_> {
    pub fn call_for_element(&mut self) -> Flow<Value> {
        let element = self.ir.vars.global(Ty::Int, Def::Element, Fact::between(0.0, f64::from(MAX_LENGTH - 1)));
        let function = self.import_path(Path::Function, "FUN")?;
        let call = self.inquiry.call;
        let recycles = call.arguments.iter().filter(|argument| argument.passing == Passing::Each).count() > 1;
        let mut args = Vec::new();
        for (at, argument) in call.arguments.iter().enumerate() {
            let node = self.inquiry.find(Path::Argument(at)).ok_or(Stop::Restart)?;
            let value = match &argument.passing {
                Passing::Whole => {
                    self.import(node, argument.name.as_deref().unwrap_or(&format!("argument {}", at + 1)))?
                }
                Passing::Each => self.import_each(node, element, recycles)?,
                Passing::Slices(margins) => {
                    let margins = margins.iter().map(|&margin| self.ir.int(margin as i32)).collect();
                    let (margins, position) =
                        (self.items(Type::Integer, margins).into(), self.ir.with(Op::Add, element, 1));
                    let args = vec![self.import(node, "X")?, margins, self.scalar(Type::Integer, position)];
                    self.call_library(".slice", args)?
                }
            };
            args.push(Arg { name: argument.name.as_deref().map(Into::into), value, code: None });
        }
        let frame = self.library_frame();
        if let Some(closure) = self.inquiry.find(Path::Function) {
            self.frames[frame].parent = Scope::Host(closure);
            self.check_resident_writes(&function, closure)?;
        }
        self.call(&function, args, frame)
    }

    fn import_each(&mut self, node: Node, element: Var, recycles: bool) -> Flow<Value> {
        let length = self.input(Input::Length(node), Ty::Int, Fact::between(1.0, f64::from(MAX_LENGTH)));
        let index = if recycles { self.ir.binary(Op::Remainder, element, length) } else { element };
        let kind = self.inquiry.kind(node);
        let classes = self.host_classes(node);
        let whole = match kind {
            _ if !classes.is_empty() && !is_known_class(&classes) => None,
            Kind::List => self.sequence_of(node)?.map(|items| Vector::new(Type::List, length, Data::Sequence(items))),
            Kind::Logical | Kind::Integer | Kind::Double | Kind::Complex | Kind::Character => {
                let ty = atomic_type(&kind);
                let mut vector = Vector::new(ty, length, self.host_cells(node, ty));
                if classes.iter().flatten().any(|class| class == "factor") {
                    vector.attributes = self.import_attributes(node, "X", &|name| name != "names")?;
                }
                Some(vector)
            }
            _ => None,
        };
        let whole = match whole {
            Some(whole) => Rc::new(whole),
            None => {
                let imported = self.import(node, "X")?;
                self.vector(&imported)?
            }
        };
        self.list_item(&whole, index)
    }

    /// The arguments and captured data that were used, by name, with their types and shapes.
    pub fn describe_inputs(&mut self) -> Vec<(String, String)> {
        let call = self.inquiry.call;
        let name_of = |path: &Path| match path {
            Path::Argument(at) => Some(call.arguments[*at].name.clone().unwrap_or(format!("argument {}", at + 1))),
            Path::Variable { name, functions_only: false, .. } => Some(name.clone()),
            _ => None,
        };
        let mut described = Vec::new();
        for (question, answer) in self.inquiry.guards() {
            if let (Question::Find(path), Answer::Found(Some(node))) = (&question, answer)
                && let Some(name) = name_of(path)
            {
                let each = format!("one item of a {:?} vector", self.inquiry.kind(node)).to_lowercase();
                described.push((name, self.imported.get(&node).map_or(each, |value| self.describe(value))));
            }
        }
        described
    }
}
