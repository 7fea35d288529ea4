//! The host's lists: short ones item by item, long ones as columns.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Importer, atomic_type};
use crate::host::Kind;
use crate::inputs::{Answer, Input, Layout, Node, Path, Question, SHORT};
use crate::ir::{Fact, Op, Ty, Var};
use crate::specialise::codegen::Codegen;
use crate::specialise::flow::Flow;
use crate::specialise::value::{Attributes, Data, Sequence, Type, Union, Value, Vector, hole, holes};

/// Lists up to this long keep a type for each item. So do longer ones whose items have no common layout.
const LONGEST_RECORD: usize = 64;
const LONGEST_MIXED_LIST: usize = 4096;

const DEEPEST: usize = 100;
/// A list that holds another twice over is small in R, but doubles here with each level.
const MOST_PARTS: usize = 100_000;

/// How far the import of one object has gone into its items and attributes.
#[derive(Default)]
pub(super) struct Nesting {
    depth: usize,
    parts: usize,
}

/// The host columns behind each hole of a list item's template.
struct Columns {
    node: Node,
    next: usize,
    of_hole: FxHashMap<Var, Vec<Var>>,
}

impl Importer<'_, '_> {
    /// Imports a vector or a list, which may lie inside another.
    pub(super) fn import_part(&mut self, code: &mut Codegen, node: Node, kind: &Kind, name: &str) -> Flow<Value> {
        let Nesting { depth, parts } = self.nesting;
        let parts = if depth == 0 { 0 } else { parts };
        // An object that is within the limits must have its attributes.
        let slack = if name.starts_with("attr(") { 2 } else { 1 };
        if depth > slack * DEEPEST || parts > slack * MOST_PARTS {
            let whole = name.split(['$', '[']).next().unwrap_or(name);
            let reason = format!("`{whole}` is nested over {DEEPEST} deep, or has over {MOST_PARTS} separate parts.");
            return code.refuse(reason, Some("Take out what the function needs before the call."));
        }
        self.nesting = Nesting { depth: depth + 1, parts: parts + 1 };
        let value = self.import_vector(code, node, kind, name, SHORT);
        self.nesting.depth = depth;
        value
    }

    pub(super) fn import_list(
        &mut self,
        code: &mut Codegen,
        node: Node,
        name: &str,
        attributes: &Attributes,
    ) -> Flow<Vector> {
        let attribute = |wanted: &str| attributes.iter().find(|(name, _)| &**name == wanted).map(|(_, value)| value);
        let is_record = attribute("class").is_some();
        let is_long = !is_record && self.inquiry.peek_length(node) > LONGEST_RECORD;
        if let Some(sequence) = if is_long { self.sequence_of(code, node)? } else { None } {
            return Ok(Vector::new(Type::List, self.size(code, node, None)?, Data::Sequence(sequence)));
        }
        let length = self.exact_length(node);
        if length > LONGEST_MIXED_LIST {
            return code.refuse(format!("`{name}` is a long list whose items are of too many different kinds."), None);
        }
        let labels = attribute("names").and_then(Value::as_vector).map(|names| code.constant_texts(names));
        let fields = (0..length).map(|at| {
            let item = match labels.as_ref().and_then(|labels| labels.get(at)).filter(|label| !label.is_empty()) {
                Some(label) => format!("{name}${label}"),
                None => format!("{name}[[{}]]", at + 1),
            };
            self.import_path(code, Path::Item(node, at), &item)
        });
        let fields = fields.collect::<Flow<_>>()?;
        Ok(code.list(fields))
    }

    /// The columns of a list that came whole from the host, for when an index into it is not known.
    pub fn host_sequence(&mut self, code: &mut Codegen, list: &Vector) -> Flow<Option<Sequence>> {
        let same = |value: &Value| value.as_vector().is_some_and(|known| known.data == list.data);
        match self.host_lists.iter().find(|(_, value)| same(value)) {
            Some(&(node, _)) => self.sequence_of(code, node),
            None => Ok(None),
        }
    }

    pub(super) fn sequence_of(&mut self, code: &mut Codegen, node: Node) -> Flow<Option<Sequence>> {
        let Answer::Layout(Some(layout)) = self.inquiry.ask(Question::Layout(node)) else { return Ok(None) };
        let mut columns = Columns { node, next: 0, of_hole: FxHashMap::default() };
        let item = self.template_of(code, &layout, &mut columns, false);
        let columns = holes(code.vars(), &item).iter().flat_map(|hole| columns.of_hole[hole].clone()).collect();
        Ok(Some(Sequence { item, columns }))
    }

    fn column(&mut self, code: &mut Codegen, columns: &mut Columns, cell: Ty) -> Var {
        columns.next += 1;
        code.input(Input::Column(columns.node, columns.next - 1), None, cell.array(), Fact::unknown(cell))
    }

    fn scalar_column(&mut self, code: &mut Codegen, columns: &mut Columns, cell: Ty, fact: Fact) -> Var {
        let (hole, column) = (hole(code.vars_mut(), cell, fact), self.column(code, columns, cell));
        columns.of_hole.insert(hole, vec![column]);
        hole
    }

    fn template_of(&mut self, code: &mut Codegen, layout: &Layout, columns: &mut Columns, holds_sizes: bool) -> Value {
        let (mut vector, attributes) = match layout {
            Layout::Null => return Value::Null,
            Layout::Strings(strings) => return code.texts(strings.iter().map(Option::as_deref)).into(),
            Layout::Union(layouts) => {
                let tag = self.scalar_column(code, columns, Ty::Int, Fact::between(0.0, (layouts.len() - 1) as f64));
                let alternatives =
                    layouts.iter().map(|layout| self.template_of(code, layout, columns, false)).collect();
                return Value::Union(Rc::new(Union { tag, alternatives }));
            }
            Layout::Record { fields, attributes } => {
                let fields = fields.iter().map(|field| self.template_of(code, field, columns, false)).collect();
                (code.list(fields), attributes)
            }
            Layout::Vector { kind, length: Some(length), attributes } => {
                let ty = atomic_type(kind);
                let fact = if holds_sizes { Fact::LENGTH } else { ty.fact() };
                let cells = (0..*length).map(|_| self.scalar_column(code, columns, ty.cell(), fact)).collect();
                (code.items(ty, cells), attributes)
            }
            Layout::Vector { kind, length: None, attributes } => {
                let ty = atomic_type(kind);
                let length = self.scalar_column(code, columns, Ty::Int, Fact::LENGTH);
                let (pool, starts) = (self.column(code, columns, ty.cell()), self.column(code, columns, Ty::Int));
                let (cells, used) =
                    (hole(code.vars_mut(), ty.cell().array(), ty.fact()), code.ir().unary(Op::Length, pool));
                columns.of_hole.insert(cells, vec![pool, used, starts, columns.of_hole[&length][0]]);
                (Vector::new(ty, length, Data::Array(cells)), attributes)
            }
        };
        for (name, layout) in attributes {
            vector.attributes.push((name.as_str().into(), self.template_of(code, layout, columns, name == "dim")));
        }
        vector.into()
    }
}
