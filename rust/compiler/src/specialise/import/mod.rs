//! Turns the host's objects into abstract values whose numbers are the kernel's inputs.

mod elements;
mod functions;
mod lists;
mod methods;
mod models;

use std::rc::Rc;

use gpuapply_syntax::Name;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::host::{Call, Computed, Kind};
use crate::inputs::{Answer, Input, Inquiry, MODERATE, Node, Path, Question, Recipe, SHORT};
use crate::ir::{Fact, MAX_LENGTH, Op, Ty, Var};
use crate::specialise::codegen::{Codegen, Trials, Tried};
use crate::specialise::flow::{Flow, Stop};
use crate::specialise::value::{Attributes, Closure, Data, Type, Value, Vector};

pub use self::functions::{Original, bare_name};
pub use self::models::TermsObject;

/// Attributes such as names are compiled in up to this length, and values that must be known up to the next.
const LONGEST_KNOWN_LABELS: usize = 64;
const LONGEST_PINNED: usize = 1024;

fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Closure(a), Value::Closure(b)) => Rc::ptr_eq(a, b),
        (Value::Formula(a), Value::Formula(b)) => Rc::ptr_eq(a, b),
        (Value::Opaque(a), Value::Opaque(b)) => Rc::ptr_eq(a, b),
        _ => false,
    }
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

/// Asks the host about its objects. Every question becomes a guard of the plan.
pub struct Importer<'i, 'h> {
    inquiry: &'i mut Inquiry<'h>,
    imported: FxHashMap<Node, Value>,
    /// The objects that the imported vectors stand for.
    nodes: FxHashMap<*const Vector, Node>,
    host_lists: Vec<(Node, Value)>,
    /// What the user calls each object that has a class.
    classed: FxHashMap<Node, String>,
    nesting: lists::Nesting,
    /// The functions that were imported by name.
    named: FxHashMap<Name, Node>,
    functions: IndexMap<Node, Rc<Closure>, FxBuildHasher>,
}

impl<'i, 'h> Importer<'i, 'h> {
    pub fn new(inquiry: &'i mut Inquiry<'h>) -> Self {
        let (imported, nodes, host_lists, classed, nesting, named, functions) = Default::default();
        Importer { inquiry, imported, nodes, host_lists, classed, nesting, named, functions }
    }

    /// For a new kernel. Functions are kept, since what was learned about them goes by their addresses.
    pub fn restarted(self) -> Self {
        Importer { functions: self.functions, ..Importer::new(self.inquiry) }
    }

    pub fn call(&self) -> &'h Call {
        self.inquiry.call
    }

    pub fn find(&mut self, path: Path) -> Option<Node> {
        self.inquiry.find(path)
    }

    pub fn is_resident(&mut self, node: Node) -> bool {
        self.inquiry.flag(Question::IsResident(node))
    }

    /// The different strings of an object, if it holds strings and not very many.
    pub fn distinct_strings(&mut self, node: Node) -> Vec<String> {
        let is_text = self.inquiry.kind(node) == Kind::Character;
        if is_text { self.inquiry.names(Question::DistinctStrings(node)) } else { Vec::new() }
    }

    /// For each string, how many of the others sort before it.
    pub fn collate(&mut self, texts: Vec<String>) -> Vec<i32> {
        let Answer::Numbers(ranks) = self.inquiry.ask(Question::Collation(texts)) else { return Vec::new() };
        ranks.into_iter().map(|rank| rank as i32).collect()
    }

    /// Whether reading the variable twice gives the same, as far as its kind tells.
    pub fn is_steady(&mut self, node: Node) -> bool {
        !matches!(self.inquiry.kind(node), Kind::Other(what) if what.contains("active binding"))
    }

    /// The value of an attribute that is one integer.
    pub fn integer_attribute(&mut self, node: Node, name: &str) -> Option<i64> {
        let attribute = self.inquiry.find(Path::Attribute(node, name.into()))?;
        let Answer::Numbers(numbers) = self.inquiry.ask(Question::Numbers(attribute)) else { return None };
        numbers.first().copied()
    }

    /// What the host makes of the recipe. It is asked again for each call.
    pub fn compute(&mut self, recipe: Recipe) -> Computed<Node> {
        let Answer::Computed(computed) = self.inquiry.ask(Question::Compute(recipe)) else {
            return Computed::NotInvariant;
        };
        computed
    }

    /// The variable for an argument of the kernel that comes from `node`.
    fn input(&mut self, code: &mut Codegen, input: Input, node: Node, ty: Ty, fact: Fact) -> Var {
        let may_pin = self.inquiry.peek_length(node) <= LONGEST_PINNED && self.inquiry.kind(node) != Kind::List;
        code.input(input, may_pin.then_some(node), ty, fact)
    }

    pub fn import_path(&mut self, code: &mut Codegen, path: Path, name: &str) -> Flow<Value> {
        self.inquiry.find(path).map_or(Ok(Value::Null), |node| self.import(code, node, name))
    }

    fn host_classes(&mut self, node: Node) -> Vec<Option<String>> {
        let classed = self.inquiry.names(Question::AttributeNames(node)).iter().any(|name| name == "class");
        let class = if classed { self.inquiry.find(Path::Attribute(node, "class".into())) } else { None };
        class.map(|class| self.inquiry.strings(class)).unwrap_or_default()
    }

    /// `name` is what the user calls the object.
    pub fn import(&mut self, code: &mut Codegen, node: Node, name: &str) -> Flow<Value> {
        if let Some(value) = self.imported.get(&node) {
            return Ok(value.clone());
        }
        let value = match self.inquiry.kind(node) {
            Kind::Null => Value::Null,
            Kind::Closure => self.import_function(code, node, name)?,
            Kind::Builtin(name) => self.import_own_function(node, &name),
            Kind::Other(what) => match self.import_formula(code, node, name)? {
                Some(formula) => Value::Formula(Rc::new(formula)),
                None => Value::opaque(format!("`{name}` is {what}, which cannot be used on a device."), None),
            },
            // What is refused here may never be read.
            kind => match code.trial(|code| self.import_part(code, node, &kind, name))? {
                Tried::Kept(value) => value,
                Tried::Refused(found) => Value::opaque(found.problem.reason, found.problem.hint.as_deref()),
                Tried::Declined => return Err(Stop::Declined),
            },
        };
        code.name_cells(&value, name, false);
        if let Value::Vector(vector) = &value {
            self.nodes.insert(Rc::as_ptr(vector), node);
        }
        self.classed.extend(value.is_object().then(|| (node, name.to_owned())));
        self.imported.insert(node, value.clone());
        Ok(value)
    }

    /// What the user calls an object of the host's that has a class.
    pub fn name_of(&self, value: &Value) -> Option<&str> {
        self.classed.get(&self.node_of(value)?).map(String::as_str)
    }

    /// The host's object that the value is, if it has not been changed.
    pub fn node_of(&self, value: &Value) -> Option<Node> {
        match value {
            Value::Vector(vector) => self.nodes.get(&Rc::as_ptr(vector)).copied(),
            Value::Library(name) => self.named.get(name).copied(),
            _ => self.imported.iter().filter(|(_, known)| is_same(known, value)).map(|(&node, _)| node).min(),
        }
    }

    fn import_vector(
        &mut self,
        code: &mut Codegen,
        node: Node,
        kind: &Kind,
        name: &str,
        known_strings: usize,
    ) -> Flow<Value> {
        let attributes = self.import_attributes(code, node, name, &|_| true)?;
        let ty = atomic_type(kind);
        // Native code can make one, but no result could be given that class again.
        if ty != Type::Integer && self.host_classes(node).contains(&Some("factor".into())) {
            return code.refuse(format!("`{name}` is a factor whose codes are not integers."), None);
        }
        let mut vector = if *kind == Kind::List {
            self.import_list(code, node, name, &attributes)?
        } else if code.is_pinned(node) || (ty == Type::Character && self.inquiry.peek_length(node) <= known_strings) {
            self.known_cells(code, node, ty)
        } else {
            let dim = attributes.iter().find(|(attribute, _)| &**attribute == "dim");
            let length = match dim.and_then(|(_, dim)| dim.as_vector()).map(|dim| &dim.data) {
                Some(Data::Items(extents)) => self.host_product(code, node, &extents.clone())?,
                _ => self.size(code, node, None)?,
            };
            self.import_cells(code, node, ty, length)
        };
        vector.attributes = attributes;
        let value = Value::from(vector);
        if *kind == Kind::List {
            self.host_lists.push((node, value.clone()));
        }
        Ok(value)
    }

    fn host_product(&mut self, code: &mut Codegen, node: Node, extents: &[Var]) -> Flow<Var> {
        if self.inquiry.peek_length(node) > MAX_LENGTH as usize {
            return self.size(code, node, None);
        }
        let one = code.ir().int(1);
        Ok(extents.iter().fold(one, |product, &extent| code.ir().binary(Op::Multiply, product, extent)))
    }

    fn import_cells(&mut self, code: &mut Codegen, node: Node, ty: Type, length: Var) -> Vector {
        let data = match (code.vars().as_int(length), ty) {
            (Some(0), _) => Data::Items(Vec::new()),
            (Some(1), Type::Logical) => return self.known_cells(code, node, ty),
            (Some(1), Type::Integer | Type::Double) => {
                let fact = Fact { missing: self.inquiry.flag(Question::IsMissing(node)), ..ty.fact() };
                Data::Items(vec![self.input(code, Input::Scalar(node), node, ty.cell(), fact)])
            }
            _ => self.host_cells(code, node, ty),
        };
        if let Data::Array(array) = data {
            code.vars_mut().set_length(array, length);
        }
        Vector::new(ty, length, data)
    }

    fn host_cells(&mut self, code: &mut Codegen, node: Node, ty: Type) -> Data {
        if ty == Type::Integer && self.inquiry.flag(Question::IsRange(node)) {
            let fact = Fact::between(1.0, f64::from(MAX_LENGTH));
            return Data::Range {
                first: self.input(code, Input::RangeStart(node), node, Ty::Int, fact),
                step: code.ir().int(1),
                fact,
            };
        }
        Data::Array(self.input(code, Input::Array(node), node, ty.cell().array(), ty.fact()))
    }

    fn known_cells(&mut self, code: &mut Codegen, node: Node, ty: Type) -> Vector {
        if ty == Type::Character {
            let strings = self.inquiry.strings(node);
            return code.texts(strings.iter().map(Option::as_deref));
        }
        let Answer::Numbers(numbers) = self.inquiry.ask(Question::Numbers(node)) else {
            return code.items(ty, Vec::new());
        };
        let cell = |&bits: &i64| {
            if ty.cell() == Ty::Int { code.ir().int(bits as i32) } else { code.ir().real(f64::from_bits(bits as u64)) }
        };
        let mut cells: Vec<Var> = numbers.iter().map(cell).collect();
        if ty == Type::Complex {
            cells = cells.chunks(2).map(|parts| code.ir().binary(Op::MakeComplex, parts[0], parts[1])).collect();
        }
        code.items(ty, cells)
    }

    fn size(&mut self, code: &mut Codegen, node: Node, cell: Option<usize>) -> Flow<Var> {
        match self.inquiry.ask(Question::Size(node, cell)) {
            Answer::Exactly(size) => Ok(code.loose_number(size as f64).unwrap_or_else(|| code.ir().int(size as i32))),
            Answer::Varying { number, long } => {
                let (low, high) = if long { (MODERATE, MAX_LENGTH as usize) } else { (SHORT, MODERATE) };
                Ok(self.input(code, Input::Size(number), node, Ty::Int, Fact::between(low as f64 + 1.0, high as f64)))
            }
            _ => {
                code.refuse(format!("A vector has more than {MAX_LENGTH} values."), Some("Split the data into parts."))
            }
        }
    }

    fn exact_length(&mut self, node: Node) -> usize {
        if let Answer::Exactly(length) = self.inquiry.ask(Question::ExactLength(node)) { length } else { 0 }
    }

    fn import_attributes(
        &mut self,
        code: &mut Codegen,
        node: Node,
        owner: &str,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Flow<Attributes> {
        let mut attributes = Attributes::new();
        let is_list = self.inquiry.kind(node) == Kind::List;
        for name in self.inquiry.names(Question::AttributeNames(node)).into_iter().filter(|name| wanted(name)) {
            let Some(attribute) = self.inquiry.find(Path::Attribute(node, name.clone())) else { continue };
            let value = match self.inquiry.kind(attribute) {
                _ if name == "dim" && !code.is_pinned(attribute) => {
                    let extents = (0..self.exact_length(attribute)).map(|cell| self.size(code, attribute, Some(cell)));
                    let extents = extents.collect::<Flow<_>>()?;
                    let names = self.import_path(code, Path::Attribute(attribute, "names".into()), owner)?;
                    code.items(Type::Integer, extents).with("names", Some(names)).into()
                }
                Kind::Character if name != "row.names" => {
                    let known = if is_list { LONGEST_PINNED } else { LONGEST_KNOWN_LABELS };
                    self.import_vector(code, attribute, &Kind::Character, owner, known)?
                }
                _ => self.import(code, attribute, &format!("attr({owner}, \"{name}\")"))?,
            };
            attributes.push((name.into(), value));
        }
        Ok(attributes)
    }
}
