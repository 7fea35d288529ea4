//! The arguments that differ between elements, and the description of all that the function was given.

use std::rc::Rc;

use super::{Importer, atomic_type};
use crate::host::{Kind, Passing};
use crate::inputs::{Input, Node, Path};
use crate::ir::{Fact, MAX_LENGTH, Op, Ty, Var};
use crate::specialise::codegen::Codegen;
use crate::specialise::flow::Flow;
use crate::specialise::value::{Data, Type, Value, Vector};

impl Importer<'_, '_> {
    /// The list or vector whose items the elements get, and the index of this element's.
    pub fn import_each(
        &mut self,
        code: &mut Codegen,
        node: Node,
        element: Var,
        recycles: bool,
    ) -> Flow<(Rc<Vector>, Var)> {
        let length = code.input(Input::Length(node), None, Ty::Int, Fact::between(1.0, f64::from(MAX_LENGTH)));
        let index = if recycles { code.ir().binary(Op::Remainder, element, length) } else { element };
        let kind = self.inquiry.kind(node);
        let classes = self.host_classes(node);
        let whole = match kind {
            Kind::List => {
                self.sequence_of(code, node)?.map(|items| Vector::new(Type::List, length, Data::Sequence(items)))
            }
            Kind::Logical | Kind::Integer | Kind::Double | Kind::Complex | Kind::Character => {
                let ty = atomic_type(&kind);
                let mut vector = Vector::new(ty, length, self.host_cells(code, node, ty));
                if classes.iter().flatten().any(|class| class == "factor") {
                    vector.attributes = self.import_attributes(code, node, "X", &|name| name != "names")?;
                }
                Some(vector)
            }
            _ => None,
        };
        let whole = match whole {
            Some(whole) => Rc::new(whole),
            None => {
                let imported = self.import(code, node, "X")?;
                code.vector(&imported)?
            }
        };
        Ok((whole, index))
    }

    /// Whether the value is an argument that every element gets whole.
    pub fn is_argument(&self, value: &Value) -> bool {
        let node = self.node_of(value);
        self.inquiry.found().any(|(path, found)| matches!(path, Path::Argument(_)) && Some(found) == node)
    }

    /// The arguments and captured data that were used, by name, with their types and templates.
    pub fn describe_inputs(&mut self, code: &Codegen) -> Vec<(String, String)> {
        let call = self.inquiry.call;
        let name_of = |path: &Path| match path {
            Path::Argument(at) => {
                let given = &call.arguments[*at];
                Some((given.name.clone().unwrap_or(format!("argument {}", at + 1)), given.passing != Passing::Whole))
            }
            Path::Variable { name, functions_only: false, .. } => Some((name.clone(), false)),
            _ => None,
        };
        let mut named: Vec<_> = self.inquiry.found().filter_map(|(path, node)| Some((name_of(path)?, node))).collect();
        let computed = self.inquiry.computed().filter(|(_, node)| self.imported.contains_key(node));
        named.extend(computed.map(|(code, node)| ((format!("{code}, which R evaluates"), false), node)));
        let mut described = Vec::new();
        for ((name, is_looped_over), node) in named {
            let text = match self.imported.get(&node) {
                Some(value) => code.describe(value),
                None if is_looped_over => format!("one item of a {:?} vector", self.inquiry.kind(node)).to_lowercase(),
                None => "not read on the device".into(),
            };
            described.push((name, text));
        }
        described
    }
}
