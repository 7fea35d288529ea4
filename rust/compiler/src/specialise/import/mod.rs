//! Turns the host's objects into abstract values whose numbers are the kernel's inputs.

mod call;
mod functions;
mod lists;

use std::rc::Rc;

use super::value::{Attributes, Data, Opaque, Type, Value, Vector};
use super::{Flow, Specialiser};
use crate::host::Kind;
use crate::inputs::{Answer, Input, LONGEST_EXACT_SUM, Node, Path, Question, SHORT};
use crate::ir::{Def, Fact, MAX_LENGTH, Op, Ty, Var};

/// Attributes such as names are compiled in up to this length, and values that must be known up to the next.
const LONGEST_KNOWN_LABELS: usize = 64;
const LONGEST_PINNED: usize = 1024;

/// The classes whose methods the library has.
fn is_known_class(classes: &[Option<String>]) -> bool {
    let classes: Vec<&str> = classes.iter().flatten().map(String::as_str).collect();
    matches!(classes[..], ["data.frame" | "factor" | "table"] | ["ordered", "factor"])
        || matches!(classes[..], ["lm" | "qr" | "family"] | ["glm" | "aov", "lm"])
}

fn atomic_type(kind: &Kind) -> Type {
    match kind {
        Kind::Logical => Type::Logical,
        Kind::Integer => Type::Integer,
        Kind::Complex => Type::Complex,
        Kind::Character => Type::Character,
        _ => Type::Double,
    }
}

impl Specialiser<'_, '_> {
    pub fn import_path(&mut self, path: Path, name: &str) -> Flow<Value> {
        self.inquiry.find(path).map_or(Ok(Value::Null), |node| self.import(node, name))
    }

    fn input(&mut self, input: Input, ty: Ty, fact: Fact) -> Var {
        let number = self.inputs.insert_full(input).0;
        self.ir.vars.global(ty, Def::Input(number), fact)
    }

    pub fn host_classes(&mut self, node: Node) -> Vec<Option<String>> {
        let classed = self.inquiry.names(Question::AttributeNames(node)).iter().any(|name| name == "class");
        let class = if classed { self.inquiry.find(Path::Attribute(node, "class".into())) } else { None };
        class.map(|class| self.inquiry.strings(class)).unwrap_or_default()
    }

    /// `name` is what the user calls the object.
    pub fn import(&mut self, node: Node, name: &str) -> Flow<Value> {
        if let Some(value) = self.imported.get(&node) {
            return Ok(value.clone());
        }
        let value = match self.inquiry.kind(node) {
            Kind::Null => Value::Null,
            Kind::Closure => self.import_closure(node, name)?,
            Kind::Builtin(name) => self.public_library(&name)?.unwrap_or_else(|| self.unsupported_function(&name)),
            Kind::Other(what) => match self.inquiry.find(Path::FormulaClosure(node)) {
                Some(closure) => self.import_formula(closure, name)?,
                None => Value::opaque(format!("`{name}` is {what}, which cannot be used on a device."), None),
            },
            kind => self.import_vector(node, &kind, name, SHORT)?,
        };
        self.imported.insert(node, value.clone());
        Ok(value)
    }

    fn import_vector(&mut self, node: Node, kind: &Kind, name: &str, known_strings: usize) -> Flow<Value> {
        let classes = self.host_classes(node);
        if !classes.is_empty() && !is_known_class(&classes) {
            let class = classes[0].clone().unwrap_or_default();
            let is_frame = classes.iter().flatten().any(|class| class == "data.frame");
            let plain = match class.as_str() {
                _ if is_frame => "as.data.frame",
                "ts" | "Date" | "POSIXct" | "difftime" => "as.numeric",
                _ => "unclass",
            };
            return Ok(Value::Opaque(Rc::new(Opaque {
                reason: format!("`{name}` has the class \"{class}\", whose methods cannot be compiled."),
                hint: Some(format!("If its plain contents are what you mean, pass {plain}({name}) instead.")),
                classed: Some(node),
                is_function: false,
            })));
        }
        self.import_contents(node, kind, name, known_strings, true)
    }

    pub fn import_contents(
        &mut self,
        node: Node,
        kind: &Kind,
        name: &str,
        known_strings: usize,
        classed: bool,
    ) -> Flow<Value> {
        let attributes = self
            .import_attributes(node, name, &|attribute| classed || matches!(attribute, "names" | "dim" | "dimnames"))?;
        let ty = atomic_type(kind);
        let mut vector = if *kind == Kind::List {
            self.import_list(node, name, attributes.iter().any(|(attribute, _)| &**attribute == "class") || !classed)?
        } else if self.knowledge.pinned.contains(&node)
            || (ty == Type::Character && self.inquiry.peek_length(node) <= known_strings)
        {
            self.known_cells(node, ty)
        } else {
            let dim = attributes.iter().find(|(attribute, _)| &**attribute == "dim");
            let length = match dim.and_then(|(_, dim)| dim.as_vector()).map(|dim| &dim.data) {
                Some(Data::Items(extents)) => self.host_product(node, &extents.clone())?,
                _ => self.size(node, None)?,
            };
            self.import_cells(node, ty, length)
        };
        vector.attributes = attributes;
        let value = Value::from(vector);
        if *kind == Kind::List {
            self.host_lists.push((node, value.clone()));
        }
        Ok(value)
    }

    fn host_product(&mut self, node: Node, extents: &[Var]) -> Flow<Var> {
        if self.inquiry.peek_length(node) > MAX_LENGTH as usize {
            return self.size(node, None);
        }
        let one = self.ir.int(1);
        Ok(extents.iter().fold(one, |product, &extent| self.ir.binary(Op::Multiply, product, extent)))
    }

    fn import_cells(&mut self, node: Node, ty: Type, length: Var) -> Vector {
        let data = match (self.ir.vars.as_int(length), ty) {
            (Some(0), _) => Data::Items(Vec::new()),
            (Some(1), Type::Logical) => return self.known_cells(node, ty),
            (Some(1), Type::Integer | Type::Double) => {
                let fact = Fact { missing: self.inquiry.flag(Question::IsMissing(node)), ..ty.fact() };
                Data::Items(vec![self.input(Input::Scalar(node), ty.cell(), fact)])
            }
            _ => self.host_cells(node, ty),
        };
        if let Data::Array(array) = data {
            self.ir.vars.set_length(array, length);
        }
        Vector::new(ty, length, data)
    }

    fn host_cells(&mut self, node: Node, ty: Type) -> Data {
        if ty == Type::Integer && self.inquiry.flag(Question::IsRange(node)) {
            let fact = Fact::between(1.0, f64::from(MAX_LENGTH));
            return Data::Range {
                first: self.input(Input::RangeStart(node), Ty::Int, fact),
                step: self.ir.int(1),
                fact,
            };
        }
        Data::Array(self.input(Input::Array(node), ty.cell().array(), ty.fact()))
    }

    fn known_cells(&mut self, node: Node, ty: Type) -> Vector {
        if ty == Type::Character {
            let strings = self.inquiry.strings(node);
            return self.texts(strings.iter().map(Option::as_deref));
        }
        let Answer::Numbers(numbers) = self.inquiry.ask(Question::Numbers(node)) else {
            return self.items(ty, Vec::new());
        };
        let cell = |&bits: &i64| {
            if ty.cell() == Ty::Int { self.ir.int(bits as i32) } else { self.ir.real(f64::from_bits(bits as u64)) }
        };
        let mut cells: Vec<Var> = numbers.iter().map(cell).collect();
        if ty == Type::Complex {
            cells = cells.chunks(2).map(|parts| self.ir.binary(Op::MakeComplex, parts[0], parts[1])).collect();
        }
        self.items(ty, cells)
    }

    fn size(&mut self, node: Node, cell: Option<usize>) -> Flow<Var> {
        match self.inquiry.ask(Question::Size(node, cell)) {
            Answer::Exactly(size) => Ok(self.ir.int(size as i32)),
            Answer::Varying { number, long } => {
                let (low, high) =
                    if long { (LONGEST_EXACT_SUM, MAX_LENGTH as usize) } else { (SHORT, LONGEST_EXACT_SUM) };
                Ok(self.input(Input::Size(number), Ty::Int, Fact::between(low as f64 + 1.0, high as f64)))
            }
            _ => {
                self.refuse(format!("A vector has more than {MAX_LENGTH} values."), Some("Split the data into parts."))
            }
        }
    }

    fn exact_length(&mut self, node: Node) -> usize {
        if let Answer::Exactly(length) = self.inquiry.ask(Question::ExactLength(node)) { length } else { 0 }
    }

    fn import_attributes(&mut self, node: Node, owner: &str, wanted: &dyn Fn(&str) -> bool) -> Flow<Attributes> {
        let mut attributes = Attributes::new();
        let is_list = self.inquiry.kind(node) == Kind::List;
        for name in self.inquiry.names(Question::AttributeNames(node)).into_iter().filter(|name| wanted(name)) {
            let Some(attribute) = self.inquiry.find(Path::Attribute(node, name.clone())) else { continue };
            let value = match self.inquiry.kind(attribute) {
                _ if name == "dim" && !self.knowledge.pinned.contains(&attribute) => {
                    let extents = (0..self.exact_length(attribute)).map(|cell| self.size(attribute, Some(cell)));
                    let extents = extents.collect::<Flow<_>>()?;
                    self.items(Type::Integer, extents).into()
                }
                Kind::Character if name != "row.names" => {
                    let known = if is_list { LONGEST_PINNED } else { LONGEST_KNOWN_LABELS };
                    self.import_vector(attribute, &Kind::Character, owner, known)?
                }
                _ => self.import(attribute, &format!("attr({owner}, \"{name}\")"))?,
            };
            attributes.push((name.into(), value));
        }
        Ok(attributes)
    }

    /// Arranges for the inputs behind `var` to be compiled in. `false` if it depends on anything else.
    pub fn pin(&mut self, var: Var) -> bool {
        if self.mode.constants_only {
            return false;
        }
        let (mut open, mut nodes, mut seen) = (vec![var], Vec::new(), crate::ir::VarSet::default());
        while let Some(var) = open.pop() {
            match *self.ir.vars.def(var) {
                _ if self.ir.vars.is_constant(var) || !seen.insert(var) => {}
                Def::Op(..) | Def::Pack(_) => open.extend(self.ir.vars.operands(var)),
                Def::Input(number) => match self.inputs[number] {
                    Input::Scalar(node) | Input::Array(node) | Input::RangeStart(node) => nodes.push(node),
                    Input::Size(size) => nodes.extend(self.inquiry.owners_of_size(size)),
                    Input::Length(_) | Input::Column(..) => return false,
                },
                _ => return false,
            }
        }
        nodes
            .retain(|node| self.inquiry.peek_length(*node) <= LONGEST_PINNED && self.inquiry.kind(*node) != Kind::List);
        nodes.into_iter().fold(false, |any, node| self.knowledge.pinned.insert(node) | any)
    }
}
