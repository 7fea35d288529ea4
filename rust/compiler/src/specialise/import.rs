//! Turns the host's objects into abstract values whose numbers are the kernel's inputs.

use std::rc::Rc;

use gpuapply_syntax::{ExprKind, parse};
use rustc_hash::FxHashMap;

use super::frames::{Scope, Source};
use super::value::{Arg, Attributes, Closure, Data, Flavour, Opaque, Sequence, Type, Union, Value, Vector};
use super::{Flow, Specialiser, Stop};
use crate::host::{Kind, Passing};
use crate::inputs::{Answer, Input, LONGEST_EXACT_SUM, Layout, Node, Path, Question, SHORT};
use crate::ir::{Def, Fact, MAX_LENGTH, Op, Ty, Var};

/// Lists up to this long keep a type for each item. So do longer ones whose items have no common layout.
const LONGEST_RECORD: usize = 64;
const LONGEST_MIXED_LIST: usize = 4096;
/// Attributes such as names are compiled in up to this length, and values that must be known up to the next.
const LONGEST_KNOWN_LABELS: usize = 64;
const LONGEST_PINNED: usize = 1024;
const LONGEST_SOURCE: usize = 1 << 20;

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

    pub fn import_path(&mut self, path: Path, name: &str) -> Flow<Value> {
        self.inquiry.find(path).map_or(Ok(Value::Null), |node| self.import(node, name))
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

    fn import_formula(&mut self, closure: Node, name: &str) -> Flow<Value> {
        let Value::Closure(closure) = self.import_closure(closure, name)? else { return Err(Stop::Restart) };
        let frame = self.frames.open(closure.scope, closure.source.clone(), Rc::default(), None);
        Ok(Value::Formula(closure.function.body.clone(), frame))
    }

    fn import_closure(&mut self, node: Node, name: &str) -> Flow<Value> {
        let Answer::Source(text) = self.inquiry.ask(Question::Source(node)) else { return Err(Stop::Restart) };
        for (&other, value) in &self.knowledge.functions {
            let same_text = matches!(value, Value::Closure(known) if known.source.text.as_ref() == Some(&text));
            if other == node || (same_text && self.inquiry.flag(Question::SameClosure(node, other))) {
                return Ok(value.clone());
            }
        }
        if text.len() > LONGEST_SOURCE {
            return self.refuse(format!("`{name}` is longer than {LONGEST_SOURCE} bytes."), None);
        }
        let function = match parse(&text).as_deref() {
            Ok([only]) => {
                if let ExprKind::Function(function) = &only.kind {
                    Ok(function.clone())
                } else {
                    Err(None)
                }
            }
            Ok(_) => Err(None),
            Err(error) => Err(Some(error.to_string())),
        };
        let function = match function {
            Ok(function) => function,
            Err(error) => {
                let why = error.unwrap_or("it is not a function".into());
                return self.refuse(format!("The text of `{name}` cannot be read: {why}."), None);
            }
        };
        let source = Rc::new(Source { name: name.into(), text: Some(text) });
        let value =
            Value::Closure(Rc::new(Closure { function, scope: Scope::Host(node), source, flavour: Flavour::Lazy }));
        self.knowledge.functions.insert(node, value.clone());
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

    fn import_list(&mut self, node: Node, name: &str, is_record: bool) -> Flow<Vector> {
        if !is_record
            && self.inquiry.peek_length(node) > LONGEST_RECORD
            && let Some(sequence) = self.sequence_of(node)?
        {
            return Ok(Vector::new(Type::List, self.size(node, None)?, Data::Sequence(sequence)));
        }
        let length = self.exact_length(node);
        if length > LONGEST_MIXED_LIST {
            return self.refuse(format!("`{name}` is a long list whose items are of too many different kinds."), None);
        }
        let fields = (0..length).map(|at| self.import_path(Path::Item(node, at), &format!("{name}[[{}]]", at + 1)));
        let fields = fields.collect::<Flow<_>>()?;
        Ok(self.list(fields))
    }

    /// The columns of a list that came whole from the host, for when an index into it is not known.
    pub fn host_sequence(&mut self, list: &Vector) -> Flow<Option<Sequence>> {
        let same = |value: &Value| value.as_vector().is_some_and(|known| known.data == list.data);
        match self.host_lists.iter().find(|(_, value)| same(value)) {
            Some(&(node, _)) => self.sequence_of(node),
            None => Ok(None),
        }
    }

    fn sequence_of(&mut self, node: Node) -> Flow<Option<Sequence>> {
        let Answer::Layout(Some(layout)) = self.inquiry.ask(Question::Layout(node)) else { return Ok(None) };
        let mut columns = Columns { node, next: 0, of_hole: FxHashMap::default() };
        let item = self.shape_of(&layout, &mut columns, false);
        let columns = self.holes(&item).iter().flat_map(|hole| columns.of_hole[hole].clone()).collect();
        Ok(Some(Sequence { item, columns }))
    }

    fn column(&mut self, columns: &mut Columns, cell: Ty) -> Var {
        columns.next += 1;
        self.input(Input::Column(columns.node, columns.next - 1), cell.array(), Fact::unknown(cell))
    }

    fn scalar_column(&mut self, columns: &mut Columns, cell: Ty, fact: Fact) -> Var {
        let (hole, column) = (self.hole(cell, fact), self.column(columns, cell));
        columns.of_hole.insert(hole, vec![column]);
        hole
    }

    fn shape_of(&mut self, layout: &Layout, columns: &mut Columns, holds_sizes: bool) -> Value {
        let (mut vector, attributes) = match layout {
            Layout::Null => return Value::Null,
            Layout::Strings(strings) => return self.texts(strings.iter().map(Option::as_deref)).into(),
            Layout::Union(layouts) => {
                let tag = self.scalar_column(columns, Ty::Int, Fact::between(0.0, (layouts.len() - 1) as f64));
                let alternatives = layouts.iter().map(|layout| self.shape_of(layout, columns, false)).collect();
                return Value::Union(Rc::new(Union { tag, alternatives }));
            }
            Layout::Record { fields, attributes } => {
                let fields = fields.iter().map(|field| self.shape_of(field, columns, false)).collect();
                (self.list(fields), attributes)
            }
            Layout::Vector { kind, length: Some(length), attributes } => {
                let ty = atomic_type(kind);
                let fact = if holds_sizes { Fact::LENGTH } else { ty.fact() };
                let cells = (0..*length).map(|_| self.scalar_column(columns, ty.cell(), fact)).collect();
                (self.items(ty, cells), attributes)
            }
            Layout::Vector { kind, length: None, attributes } => {
                let ty = atomic_type(kind);
                let length = self.scalar_column(columns, Ty::Int, Fact::LENGTH);
                let (pool, starts) = (self.column(columns, ty.cell()), self.column(columns, Ty::Int));
                let (cells, used) = (self.hole(ty.cell().array(), ty.fact()), self.ir.unary(Op::Length, pool));
                columns.of_hole.insert(cells, vec![pool, used, starts, columns.of_hole[&length][0]]);
                (Vector::new(ty, length, Data::Array(cells)), attributes)
            }
        };
        let foreign = |(name, layout): &(String, Layout)| matches!(layout, Layout::Strings(classes) if name == "class" && !is_known_class(classes));
        for (name, layout) in attributes {
            vector.attributes.push((name.as_str().into(), self.shape_of(layout, columns, name == "dim")));
        }
        if attributes.iter().any(foreign) {
            return Value::opaque("An item of the list has a class whose methods cannot be compiled.".into(), None);
        }
        vector.into()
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

/// The host columns behind each hole of a list item's shape.
struct Columns {
    node: Node,
    next: usize,
    of_hole: FxHashMap<Var, Vec<Var>>,
}
