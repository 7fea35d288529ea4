//! What the items of a host list have in common, and the list flattened into columns accordingly.

use super::{InputValue, SHORT, cells};
use crate::host::{Handle, Host, Kind};
use crate::strings::StringTable;

const MOST_ALTERNATIVES: usize = 8;
const DEEPEST: usize = 8;
const MOST_FIELDS: usize = 64;

/// The columns of a layout come in the order in which its parts are listed here. A vector of known length has one
/// for each cell. Any other has one of lengths, then the pool of all cells, then where each item's cells start.
#[derive(Clone, Debug, PartialEq)]
pub enum Layout {
    Null,
    /// The same in every item.
    Strings(Vec<Option<String>>),
    Vector {
        kind: Kind,
        length: Option<usize>,
        attributes: Vec<(String, Layout)>,
    },
    Record {
        fields: Vec<Layout>,
        attributes: Vec<(String, Layout)>,
    },
    /// A column of tags, then those of each alternative.
    Union(Vec<Layout>),
}

impl Layout {
    /// `None` if the list holds functions or other objects, or too many kinds of item.
    pub(super) fn of_items(host: &dyn Host, list: Handle) -> Option<Layout> {
        let mut items = (0..host.length(list)).map(|index| Layout::of(host, host.item(list, index), 0));
        let first = items.next().unwrap_or(Some(Layout::Null))?;
        items.try_fold(first, |common, item| common.merge(item?))
    }

    fn of(host: &dyn Host, object: Handle, depth: usize) -> Option<Layout> {
        let kind = host.kind(object);
        match kind {
            Kind::Null => return Some(Layout::Null),
            Kind::Closure | Kind::Builtin(_) | Kind::Other(_) => return None,
            _ if depth > DEEPEST => return None,
            _ => {}
        }
        let length = host.length(object);
        let mut attributes = Vec::new();
        for name in host.attribute_names(object) {
            let value = host.attribute(object, &name)?;
            let fixed = name == "class" || (name == "names" && kind == Kind::List);
            let layout = if fixed { Layout::Strings(host.strings(value)) } else { Layout::of(host, value, depth + 1)? };
            attributes.push((name, layout));
        }
        if kind != Kind::List {
            return Some(Layout::Vector { kind, length: (length <= SHORT).then_some(length), attributes });
        }
        let field = |index| Layout::of(host, host.item(object, index), depth + 1).filter(|_| length <= MOST_FIELDS);
        Some(Layout::Record { fields: (0..length).map(field).collect::<Option<_>>()?, attributes })
    }

    /// Whether the two can share columns. Within attributes, nothing may turn into a union.
    fn alike(&self, other: &Layout, in_attribute: bool) -> bool {
        let attributes_alike = |a: &[(String, Layout)], b: &[(String, Layout)]| {
            let same_rank = |x: &Layout, y: &Layout| x == y;
            a.len() == b.len()
                && a.iter().zip(b).all(|((name, x), (other, y))| {
                    name == other && x.alike(y, true) && (name != "dim" || same_rank(x, y))
                })
        };
        match (self, other) {
            (Layout::Vector { kind, attributes, .. }, Layout::Vector { kind: other, attributes: others, .. }) => {
                kind == other && attributes_alike(attributes, others)
            }
            (Layout::Record { fields, attributes }, Layout::Record { fields: theirs, attributes: others }) => {
                fields.len() == theirs.len()
                    && attributes_alike(attributes, others)
                    && (!in_attribute || fields.iter().zip(theirs).all(|(x, y)| x.alike(y, true)))
            }
            _ => self == other,
        }
    }

    fn merge(self, item: Layout) -> Option<Layout> {
        let merge_all = |a: Vec<(String, Layout)>, b: Vec<(String, Layout)>| {
            a.into_iter().zip(b).map(|((name, x), (_, y))| Some((name, x.merge(y)?))).collect::<Option<Vec<_>>>()
        };
        match (self, item) {
            (Layout::Union(mut alternatives), item) => {
                match alternatives.iter().position(|known| known.alike(&item, false)) {
                    Some(at) => {
                        alternatives[at] = std::mem::replace(&mut alternatives[at], Layout::Null).merge(item)?
                    }
                    None => alternatives.push(item),
                }
                (alternatives.len() <= MOST_ALTERNATIVES).then_some(Layout::Union(alternatives))
            }
            (known, item) if !known.alike(&item, false) => Some(Layout::Union(vec![known, item])),
            (Layout::Vector { kind, length, attributes }, Layout::Vector { length: other, attributes: others, .. }) => {
                let length = length.filter(|_| length == other);
                Some(Layout::Vector { kind, length, attributes: merge_all(attributes, others)? })
            }
            (Layout::Record { fields, attributes }, Layout::Record { fields: theirs, attributes: others }) => {
                let fields = fields.into_iter().zip(theirs).map(|(x, y)| x.merge(y)).collect::<Option<_>>()?;
                Some(Layout::Record { fields, attributes: merge_all(attributes, others)? })
            }
            (same, _) => Some(same),
        }
    }

    pub(super) fn flatten(&self, host: &dyn Host, list: Handle, strings: &mut StringTable) -> Vec<InputValue<'static>> {
        let mut writer = ColumnWriter { host, strings, columns: Vec::new(), next: 0 };
        for index in 0..host.length(list) {
            writer.next = 0;
            writer.write(self, Some(host.item(list, index)));
        }
        writer.columns
    }
}

struct ColumnWriter<'a> {
    host: &'a dyn Host,
    strings: &'a mut StringTable,
    columns: Vec<InputValue<'static>>,
    next: usize,
}

impl ColumnWriter<'_> {
    /// Appends one item. An alternative that the item does not take has no object, and gets zeros.
    fn write(&mut self, layout: &Layout, object: Option<Handle>) {
        let host = self.host;
        let attributes = match layout {
            Layout::Null | Layout::Strings(_) => return,
            Layout::Union(alternatives) => {
                let own = object.and_then(|object| Layout::of(host, object, 0));
                let tag = own.and_then(|own| alternatives.iter().position(|known| known.alike(&own, false)));
                self.append(&InputValue::Ints(vec![tag.unwrap_or(0) as i32].into()), 0..1);
                for (index, alternative) in alternatives.iter().enumerate() {
                    self.write(alternative, object.filter(|_| tag == Some(index)));
                }
                return;
            }
            Layout::Record { fields, attributes } => {
                for (index, field) in fields.iter().enumerate() {
                    self.write(field, object.map(|object| host.item(object, index)));
                }
                attributes
            }
            Layout::Vector { kind, length, attributes } => {
                self.write_cells(kind, *length, object);
                attributes
            }
        };
        for (name, attribute) in attributes {
            self.write(attribute, object.and_then(|object| host.attribute(object, name)));
        }
    }

    fn write_cells(&mut self, kind: &Kind, fixed: Option<usize>, object: Option<Handle>) {
        let width = if *kind == Kind::Complex { 2 } else { 1 };
        let length = object.map_or(fixed.unwrap_or(0), |object| self.host.length(object));
        let data = match (object, kind) {
            (Some(object), _) => cells(self.host, object, self.strings),
            (None, Kind::Double | Kind::Complex) => InputValue::Reals(vec![0.0; length * width].into()),
            (None, _) => InputValue::Ints(vec![0; length].into()),
        };
        if fixed.is_some() {
            for cell in 0..length {
                self.append(&data, cell * width..(cell + 1) * width);
            }
            return;
        }
        self.append(&InputValue::Ints(vec![length as i32].into()), 0..1);
        let start = self.append(&data, 0..length * width) / width;
        self.append(&InputValue::Ints(vec![start as i32].into()), 0..1);
    }

    /// Appends part of `data` to the next column and returns where it starts there.
    fn append(&mut self, data: &InputValue<'_>, part: std::ops::Range<usize>) -> usize {
        if self.next == self.columns.len() {
            let real = matches!(data, InputValue::Reals(_));
            self.columns.push(if real { InputValue::Reals(vec![].into()) } else { InputValue::Ints(vec![].into()) });
        }
        self.next += 1;
        match (&mut self.columns[self.next - 1], data) {
            (InputValue::Ints(column), InputValue::Ints(data)) => extend(column.to_mut(), &data[part]),
            (InputValue::Reals(column), InputValue::Reals(data)) => extend(column.to_mut(), &data[part]),
            _ => unreachable!("a column keeps its type"),
        }
    }
}

fn extend<T: Copy>(column: &mut Vec<T>, cells: &[T]) -> usize {
    column.extend_from_slice(cells);
    column.len() - cells.len()
}
