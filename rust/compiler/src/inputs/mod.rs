//! Everything that the compiler learns from the host is a recorded question and answer. A compiled plan serves
//! any later call that gives the same answers, and the same questions lead to that call's data.

mod layout;
mod likeness;
mod questions;

use std::borrow::Cow;
use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use layout::Layout;
pub use likeness::Likeness;
pub use questions::{Answer, Node, NumberStyle, Path, Question, Recipe};

use crate::host::{Call, Computation, Computed, Handle, Host, Kind, MethodSearch};
pub use crate::ir::SHORT;
use crate::ir::{MAX_LENGTH, NA_INTEGER};
use crate::strings::StringTable;

/// A kernel knows which sizes are at most this, and so needs fewer checks for overflow and for a stop.
pub const MODERATE: usize = 4096;
const MOST_DISTINCT: usize = 1024;

/// Where a kernel argument comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    Size(usize),
    /// A small number that is not compiled in.
    Loose(usize),
    Length(Node),
    Scalar(Node),
    RangeStart(Node),
    Array(Node),
    /// One of the columns into which a list is flattened.
    Column(Node, usize),
}

impl Input {
    pub fn is_scalar(self) -> bool {
        !matches!(self, Input::Array(_) | Input::Column(..))
    }
}

#[derive(Clone, Debug)]
pub enum InputValue<'h> {
    Int(i32),
    Real(f64),
    Ints(Cow<'h, [i32]>),
    /// Complex numbers are interleaved.
    Reals(Cow<'h, [f64]>),
}

/// The library's functions that dispatch.
#[derive(Default)]
pub struct Generics {
    /// With their groups.
    pub all: Vec<&'static str>,
    /// Those that look for a method even if there is no class attribute.
    pub of_plain_data: Vec<&'static str>,
}

static NO_GENERICS: Generics = Generics { all: Vec::new(), of_plain_data: Vec::new() };

pub struct Guards {
    generics: &'static Generics,
    asked: Vec<(Question, Answer)>,
}

/// The objects of one call.
pub struct Inquiry<'h> {
    host: &'h dyn Host,
    pub(crate) call: &'h Call,
    pub(crate) generics: &'static Generics,
    handles: Vec<Handle>,
    sizes: IndexSet<usize, FxBuildHasher>,
    layouts: FxHashMap<Node, Layout>,
    columns: FxHashMap<Node, Vec<InputValue<'h>>>,
    asked: IndexMap<Question, Answer, FxBuildHasher>,
}

impl<'h> Inquiry<'h> {
    pub fn new(host: &'h dyn Host, call: &'h Call) -> Inquiry<'h> {
        let (sizes, layouts, columns, asked) = Default::default();
        Inquiry { host, call, generics: &NO_GENERICS, handles: Vec::new(), sizes, layouts, columns, asked }
    }

    /// The call's objects, if it answers as the one did that `guards` came from.
    pub fn confirm(host: &'h dyn Host, call: &'h Call, guards: &Guards) -> Option<Inquiry<'h>> {
        let mut inquiry = Inquiry { generics: guards.generics, ..Inquiry::new(host, call) };
        guards.asked.iter().all(|(question, answer)| inquiry.answer(question) == *answer).then_some(inquiry)
    }

    pub(crate) fn guards(&self) -> Guards {
        // A plan that does without a value of the host's is right whether or not the host could give one.
        let matters = |(_, answer): &(Question, Answer)| *answer != Answer::Computed(Computed::NotInvariant);
        Guards { generics: self.generics, asked: self.asked.clone().into_iter().filter(matters).collect() }
    }

    /// The code that the host has evaluated, with its values.
    pub(crate) fn computed(&self) -> impl Iterator<Item = (&str, Node)> {
        self.asked.iter().filter_map(|asked| match asked {
            (Question::Compute(recipe), Answer::Computed(Computed::Value { object, .. })) => {
                Some((&*recipe.code, *object))
            }
            _ => None,
        })
    }

    /// The objects found so far, in order.
    pub(crate) fn found(&self) -> impl Iterator<Item = (&Path, Node)> {
        self.asked.iter().filter_map(|asked| match asked {
            (Question::Find(path), Answer::Found(Some(node))) => Some((path, *node)),
            _ => None,
        })
    }

    pub(crate) fn ask(&mut self, question: Question) -> Answer {
        if let Some(answer) = self.asked.get(&question) {
            return answer.clone();
        }
        let answer = self.answer(&question);
        self.asked.insert(question, answer.clone());
        answer
    }

    pub(crate) fn find(&mut self, path: Path) -> Option<Node> {
        if let Answer::Found(node) = self.ask(Question::Find(path)) { node } else { None }
    }

    pub(crate) fn kind(&mut self, node: Node) -> Kind {
        if let Answer::Kind(kind) = self.ask(Question::Kind(node)) { kind } else { Kind::Null }
    }

    pub(crate) fn flag(&mut self, question: Question) -> bool {
        self.ask(question) == Answer::Flag(true)
    }

    pub(crate) fn names(&mut self, question: Question) -> Vec<String> {
        if let Answer::Names(names) = self.ask(question) { names } else { Vec::new() }
    }

    pub(crate) fn strings(&mut self, node: Node) -> Vec<Option<String>> {
        if let Answer::Strings(strings) = self.ask(Question::Strings(node)) { strings } else { Vec::new() }
    }

    /// Unrecorded, because it cannot change while a plan lasts.
    pub(crate) fn r_version(&self) -> i32 {
        self.host.r_version()
    }

    /// The length, unrecorded: only for choosing between ways that are all correct.
    pub(crate) fn peek_length(&self, node: Node) -> usize {
        self.host.length(self.handles[node.0])
    }

    /// Unrecorded. Whoever relies on it must ask [`Question::NumberStyle`] too.
    pub(crate) fn peek_number_style(&self) -> NumberStyle {
        let (host, usual) = (self.host, NumberStyle::default());
        let option = |name: &str| host.option(name).filter(|&option| host.length(option) == 1);
        let scipen = option("scipen").and_then(|option| match host.kind(option) {
            Kind::Double => Some(host.doubles(option)[0] as i32),
            Kind::Integer | Kind::Logical => Some(host.integers(option)[0]),
            _ => None,
        });
        let mark = option("OutDec").filter(|&option| host.kind(option) == Kind::Character);
        let decimal_mark = mark.and_then(|mark| host.strings(mark).pop().flatten());
        NumberStyle { scipen: scipen.unwrap_or(usual.scipen), decimal_mark: decimal_mark.unwrap_or(usual.decimal_mark) }
    }

    fn answer(&mut self, question: &Question) -> Answer {
        let host = self.host;
        let handle = |node: &Node| self.handles[node.0];
        match question {
            Question::Find(path) => Answer::Found(self.follow(path).map(|found| self.node(found))),
            Question::Kind(node) => Answer::Kind(host.kind(handle(node))),
            Question::AttributeNames(node) => Answer::Names(host.attribute_names(handle(node))),
            Question::Size(node, None) => self.classify(host.length(handle(node))),
            Question::Size(node, Some(cell)) => self.classify(host.integers(handle(node))[*cell] as usize),
            Question::ExactLength(node) => Answer::Exactly(host.length(handle(node))),
            Question::Numbers(node) => Answer::Numbers(match host.kind(handle(node)) {
                Kind::Double | Kind::Complex => host.doubles(handle(node)).iter().map(|x| x.to_bits() as i64).collect(),
                _ => host.integers(handle(node)).iter().map(|&x| i64::from(x)).collect(),
            }),
            Question::Strings(node) => Answer::Strings(host.strings(handle(node))),
            Question::DistinctStrings(node) => {
                let distinct: BTreeSet<String> = host.strings(handle(node)).into_iter().flatten().collect();
                Answer::Names(if distinct.len() > MOST_DISTINCT { Vec::new() } else { distinct.into_iter().collect() })
            }
            Question::Collation(texts) => Answer::Numbers(host.collate(texts).into_iter().map(i64::from).collect()),
            Question::NumberStyle => Answer::NumberStyle(self.peek_number_style()),
            Question::IsMissing(node) => Answer::Flag(match host.kind(handle(node)) {
                Kind::Double => host.doubles(handle(node))[0].is_nan(),
                _ => host.integers(handle(node))[0] == NA_INTEGER,
            }),
            Question::IsRange(node) => {
                let fits = |first: i32| first >= 1 && first as usize + host.length(handle(node)) <= MAX_LENGTH as usize;
                Answer::Flag(host.range_start(handle(node)).is_some_and(fits))
            }
            Question::IsResident(node) => Answer::Flag(host.is_resident(handle(node))),
            Question::Source(node) => Answer::Source(host.source(handle(node))),
            Question::SameClosure(first, second) => Answer::Flag(host.same_closure(handle(first), handle(second))),
            Question::Layout(node) => {
                let layout = Layout::of_items(host, handle(node));
                self.layouts.extend(layout.clone().map(|layout| (*node, layout)));
                Answer::Layout(layout)
            }
            Question::Home(node) => Answer::Home(host.home(handle(node))),
            Question::HasMethods(class) => Answer::Flag(host.has_methods(class, &self.generics.all)),
            Question::PlainMethodBehind(function) => {
                Answer::Names(host.plain_method_behind(function, &self.generics.of_plain_data).into_iter().collect())
            }
            Question::S4Signature(node) => Answer::Names(host.s4_signature(handle(node))),
            Question::IsPure(node) => Answer::Flag(host.is_pure(handle(node))),
            Question::Compute(Recipe { code, variables, objects, scope }) => {
                let objects: Vec<Handle> = objects.iter().map(handle).collect();
                let computed = host.compute(Computation { code, variables, objects: &objects, scope: handle(scope) });
                Answer::Computed(match computed {
                    Computed::Value { object, warns } => Computed::Value { object: self.node(object), warns },
                    Computed::Error(message) => Computed::Error(message),
                    Computed::NotInvariant => Computed::NotInvariant,
                })
            }
        }
    }

    fn node(&mut self, object: Handle) -> Node {
        self.handles.push(object);
        Node(self.handles.len() - 1)
    }

    fn follow(&self, path: &Path) -> Option<Handle> {
        let handle = |node: &Node| self.handles[node.0];
        match path {
            Path::Function => Some(self.call.function),
            Path::Argument(index) => self.call.arguments.get(*index).map(|argument| argument.value),
            Path::Attribute(node, name) => self.host.attribute(handle(node), name),
            Path::Item(node, index) => Some(self.host.item(handle(node), *index)),
            Path::Variable { closure, name, functions_only } => {
                self.host.lookup(handle(closure), name, *functions_only)
            }
            Path::InPackage { package, name, exported } => self.host.lookup_in_package(package, name, *exported),
            Path::OwnFunction(name) => self.host.own_function(name),
            Path::Method { name, caller, generic } => {
                let [caller, generic] = [caller, generic].map(|node| node.as_ref().map(handle));
                self.host.method(MethodSearch { name, caller, generic })
            }
            Path::S4Method(generic, classes) => self.host.s4_method(handle(generic), classes),
            Path::Option(name) => self.host.option(name),
            Path::FormulaClosure(node) => self.host.formula_closure(handle(node)),
        }
    }

    fn classify(&mut self, size: usize) -> Answer {
        match size {
            0..=SHORT => Answer::Exactly(size),
            _ if size > MAX_LENGTH as usize => Answer::TooLong,
            _ => Answer::Varying { number: self.sizes.insert_full(size).0, long: size > MODERATE },
        }
    }

    /// The object, its kind and its length, if the data for this argument is on a device already.
    pub fn resident(&self, input: Input) -> Option<(Handle, Kind, usize)> {
        let Input::Array(node) = input else { return None };
        let object = self.handles[node.0];
        self.host.is_resident(object).then(|| (object, self.host.kind(object), self.host.length(object)))
    }

    /// The data for a kernel argument. Strings become codes in `strings`.
    pub fn value(&mut self, input: Input, strings: &mut StringTable) -> InputValue<'h> {
        let host = self.host;
        match input {
            Input::Size(number) => InputValue::Int(self.sizes[number] as i32),
            Input::Loose(number) => InputValue::Int(number as i32),
            Input::Length(node) => InputValue::Int(self.peek_length(node) as i32),
            Input::RangeStart(node) => InputValue::Int(host.range_start(self.handles[node.0]).unwrap_or(1)),
            Input::Scalar(node) => match cells(host, self.handles[node.0], strings) {
                InputValue::Ints(cells) => InputValue::Int(cells[0]),
                InputValue::Reals(cells) => InputValue::Real(cells[0]),
                scalar => scalar,
            },
            Input::Array(node) => cells(host, self.handles[node.0], strings),
            Input::Column(node, index) => {
                let flatten = || self.layouts[&node].flatten(host, self.handles[node.0], strings);
                self.columns.entry(node).or_insert_with(flatten)[index].clone()
            }
        }
    }
}

fn cells<'h>(host: &'h dyn Host, object: Handle, strings: &mut StringTable) -> InputValue<'h> {
    match host.kind(object) {
        Kind::Double | Kind::Complex => InputValue::Reals(host.doubles(object).into()),
        Kind::Character => {
            InputValue::Ints(host.strings(object).iter().map(|text| strings.code(text.as_deref())).collect())
        }
        _ => InputValue::Ints(host.integers(object).into()),
    }
}
