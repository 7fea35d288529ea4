//! Reading with `[`, `[[` and `$`.

use super::single_cells::{offset_of, position_at_least_one, positions_of_cells, single_position};
use super::subscripts::{positions_of, positions_within};
use crate::ir::{NA_INTEGER, Op, Var};
use crate::specialise::codegen::{Axis, Branches, Codegen, Collects, Generates, partial_match};
use crate::specialise::eval::Run::Split;
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Arg, Data, Type, Value, Vector};

pub const TABLE: Table = &[
    ("[", "x ... drop @internal @takes table", Split(subset)),
    ("[[", "x ... exact @internal", Split(extract)),
    ("$", "x name @internal", Split(field)),
];

/// The positions chosen along each dimension of an array.
pub struct Block {
    extents: Vec<Var>,
    pub positions: Vec<Vector>,
    pub length: Var,
}

impl Block {
    pub fn of(this: &mut Evaluator, array: &Vector, subscripts: &[Arg], complaint: &str) -> Flow<Block> {
        let Some(extents) = array.dim().filter(|dim| dim.len() == subscripts.len()) else {
            return this.fail(complaint);
        };
        let mut block = Block { extents: extents.to_vec(), positions: Vec::new(), length: this.ir().int(1) };
        for (dimension, subscript) in subscripts.iter().enumerate() {
            let positions = positions_within(
                this,
                subscript,
                Axis { extent: extents[dimension], names: array.dimnames(dimension) },
            )?;
            block.length = this.multiply_lengths(block.length, positions.length)?;
            block.positions.push(positions);
        }
        Ok(block)
    }

    /// The index in the array of the block's cell at `index`, and whether none of its positions is `NA`.
    pub fn locate(&self, this: &mut Codegen, mut index: Var) -> (Var, Var) {
        let last_varying = self.positions.iter().rposition(|positions| this.known_length(positions) != Some(1));
        let mut chosen = Vec::new();
        for (dimension, positions) in self.positions.iter().enumerate() {
            let [within, rest] = match Some(dimension) == last_varying {
                true => [index, this.ir().int(0)],
                false => [Op::Remainder, Op::Divide].map(|op| this.ir().binary(op, index, positions.length)),
            };
            chosen.push(this.cell(positions, within));
            index = rest;
        }
        let present = chosen.iter().fold(this.ir().bool(true), |present, &position| {
            let known = this.ir().is_not(position, NA_INTEGER);
            this.ir().and(present, known)
        });
        (offset_of(this, &chosen, &self.extents), present)
    }
}

/// Gives the index to read for an index of the result, and whether there is such a cell.
type Locate<'f, 'i, 'h> = &'f mut dyn FnMut(&mut Evaluator<'i, 'h>, Var) -> (Var, Var);

fn read_cells<'i, 'h>(
    this: &mut Evaluator<'i, 'h>,
    source: &Vector,
    length: Var,
    operands: &[&Vector],
    locate: Locate<'_, 'i, 'h>,
) -> Flow<Vector> {
    if source.ty == Type::List {
        return this.generate_list(length, &mut |this, index| {
            let (at, exists) = locate(this, index);
            let absent = this.ir().not(exists);
            let absent = this.rarely(absent, "a list has the items that are asked for")?;
            this.branch(absent, &mut |this, absent| if absent { Ok(Value::Null) } else { this.item(source, at) })
        });
    }
    this.generate(source.ty, length, operands, &mut |this, index| {
        let (at, exists) = locate(this, index);
        let (cell, na) = (this.cell_if(source, at, exists), this.na(source.ty));
        Ok(this.ir().select(exists, cell, na))
    })
}

/// The cells at `positions`, without attributes; `NA` where there is none.
pub(super) fn gather(this: &mut Evaluator, source: &Vector, length: Var, positions: &Vector) -> Flow<Vector> {
    let is_one = |var: Var| this.vars().as_int(var) == Some(1);
    if matches!(positions.data, Data::Range { first, step, .. } if is_one(first) && is_one(step))
        && positions.length == length
    {
        return Ok(Vector { length, ..source.bare() });
    }
    read_cells(this, source, positions.length, &[source, positions], &mut |this, index| {
        let position = this.cell(positions, index);
        let (valid, beyond) = (this.ir().exceeds(position, 0), this.ir().binary(Op::Less, length, position));
        let within = this.ir().not(beyond);
        (this.ir().with(Op::Subtract, position, 1), this.ir().and(valid, within))
    })
}

fn subset(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    if call[0] == Value::Null {
        return Ok(Value::Null);
    }
    let (source, drop) = (this.vector(&call[0])?, this.known_flag(&call[2], true)?);
    match &call.dots[..] {
        [] | [Arg { value: Value::Missing, .. }] => Ok(table_class(this, &source)
            .map_or(call[0].clone(), |class| (*source).clone().with("class", Some(class)).into())),
        [subscript] if source.dim().is_none_or(|dim| dim.len() > 1) => {
            let positions = flat_positions(this, subscript, &source)?;
            let names = source.names().map(|names| gather(this, names, source.length, &positions)).transpose()?;
            let class = table_class(this, &source).filter(|_| source.dim().is_none());
            Ok(gather(this, &source, source.length, &positions)?.with("names", names).with("class", class).into())
        }
        [subscript] => {
            let positions = flat_positions(this, subscript, &source)?;
            let cells = gather(this, &source, source.length, &positions)?;
            let mut short = this.ir().with(Op::Less, positions.length, 2);
            short = if drop { this.rarely(short, "part of a table has several cells")? } else { this.ir().bool(false) };
            let labelled = Labelled {
                labels: vec![source.names().map(|names| gather(this, names, source.length, &positions)).transpose()?],
                cells,
                source: &source,
            };
            this.branch(short, &mut |this, short| match short {
                true => Ok(labelled.cells.clone().with("names", labelled.labels[0].clone()).into()),
                false => labelled.as_array(this, &[(0, positions.length)]),
            })
        }
        subscripts => {
            let block = Block::of(this, &source, subscripts, "incorrect number of dimensions")?;
            let cells = read_cells(this, &source, block.length, &[], &mut |this, index| block.locate(this, index))?;
            let mut labels = Vec::new();
            for (dimension, positions) in block.positions.iter().enumerate() {
                let names = source.dimnames(dimension).filter(|_| this.known_length(positions) != Some(0));
                labels.push(names.map(|names| gather(this, names, block.extents[dimension], positions)).transpose()?);
            }
            let extents: Vec<(usize, Var)> =
                block.positions.iter().map(|positions| positions.length).enumerate().collect();
            let labelled = Labelled { cells, labels, source: &source };
            labelled.without_empty_labels(this, 0, &|this, labelled| match drop {
                true => labelled.dropping(this, &[], &extents),
                false => labelled.as_array(this, &extents),
            })
        }
    }
}

/// The positions that a lone subscript selects, which may be a matrix with a row for each cell.
fn flat_positions(this: &mut Evaluator, subscript: &Arg, source: &Vector) -> Flow<Vector> {
    match positions_of_cells(this, &subscript.value, source)? {
        Some(positions) => Ok(positions),
        None => positions_of(this, subscript, Axis { extent: source.length, names: source.names() }),
    }
}

/// Part of a table, if it keeps the rank or is still a matrix, is a table. Before R 4.6 it is of no subclass.
fn table_class(this: &mut Codegen, source: &Vector) -> Option<Value> {
    let class = source.attribute("class").filter(|_| this.inherits(source, "table"))?;
    Some(if this.r_version() < 406 { this.text("table") } else { class.clone() })
}

/// The cells read from an array, and the labels along each of its dimensions.
#[derive(Clone)]
struct Labelled<'v> {
    cells: Vector,
    labels: Vec<Option<Vector>>,
    source: &'v Vector,
}

impl Labelled<'_> {
    /// Goes on with no labels for each dimension, from `first` on, along which nothing was selected.
    fn without_empty_labels(
        &self,
        this: &mut Codegen,
        first: usize,
        finish: &dyn Fn(&mut Codegen, &Labelled) -> Flow<Value>,
    ) -> Flow<Value> {
        let labelled = |at: usize| Some((at, self.labels[at].as_ref()?.length));
        let Some((at, length)) = (first..self.labels.len()).find_map(labelled) else { return finish(this, self) };
        let empty = this.ir().with(Op::Equal, length, 0);
        let empty = this.rarely(empty, "a selection from a labelled dimension is not empty")?;
        this.branch(empty, &mut |this, empty| {
            let mut rest = self.clone();
            rest.labels[at].take_if(|_| empty);
            rest.without_empty_labels(this, at + 1, finish)
        })
    }

    /// Drops those of the `open` dimensions whose extent is one.
    fn dropping(&self, this: &mut Codegen, kept: &[(usize, Var)], open: &[(usize, Var)]) -> Flow<Value> {
        let unlabelled = self.labels.iter().all(Option::is_none);
        let may_stay = open.iter().filter(|(_, extent)| this.known_int(*extent) != Some(1)).count();
        if unlabelled && kept.len() + may_stay <= 1 {
            return Ok(self.cells.clone().into());
        }
        let Some((&next, rest)) = open.split_first() else {
            let mut all_labels = self.labels.iter().flatten();
            return match kept {
                [] => Ok(self
                    .cells
                    .clone()
                    .with("names", all_labels.next().filter(|_| all_labels.next().is_none()).cloned())
                    .into()),
                [(only, _)] => Ok(self.cells.clone().with("names", self.labels[*only].clone()).into()),
                _ => self.as_array(this, kept),
            };
        };
        let single = this.ir().with(Op::Equal, next.1, 1);
        let single = if this.known_bool(single).is_some() {
            single
        } else {
            this.rarely(single, "a selection is not just one row or column")?
        };
        this.branch(single, &mut |this, single| match single {
            true => self.dropping(this, kept, rest),
            false => self.dropping(this, &[kept, &[next]].concat(), rest),
        })
    }

    fn as_array(&self, this: &mut Codegen, dimensions: &[(usize, Var)]) -> Flow<Value> {
        let dim = this.items(Type::Integer, dimensions.iter().map(|&(_, extent)| extent).collect());
        let dim = dim.with("names", self.axis_titles(this, "dim", dimensions));
        let mut result = self.cells.clone().with("dim", Some(dim));
        let keeps_all = dimensions.len() == self.labels.len() && self.source.attribute("dimnames").is_some();
        if keeps_all || dimensions.iter().any(|&(at, _)| self.labels[at].is_some()) {
            let labels =
                dimensions.iter().map(|&(at, _)| self.labels[at].clone().map_or(Value::Null, Into::into)).collect();
            let titles = self.axis_titles(this, "dimnames", dimensions);
            result.set("dimnames", this.list(labels).with("names", titles).into());
        }
        Ok(result.with("class", table_class(this, self.source)).into())
    }

    /// The names that an attribute of the source has for these dimensions.
    fn axis_titles(&self, this: &mut Codegen, attribute: &str, dimensions: &[(usize, Var)]) -> Option<Vector> {
        let titles = self.source.vector_attribute(attribute)?.names()?;
        let codes = dimensions.iter().map(|&(at, _)| this.cell_at(titles, at)).collect();
        Some(this.items(Type::Character, codes))
    }
}

/// The type and cell of the only value in a `[[` subscript.
pub(super) fn only_subscript(this: &mut Codegen, subscript: &Arg) -> Flow<(Type, Var)> {
    let index = this.vector(&subscript.value)?;
    let (empty, long) = (this.ir().with(Op::Equal, index.length, 0), this.ir().exceeds(index.length, 1));
    this.fail_if(empty, "attempt to select less than one element")?;
    this.leave_if(long, "`[[` was given more than one value")?;
    Ok((index.ty, this.cell_at(&index, 0)))
}

/// The index of the one cell that `[[i, j]]` selects.
pub(super) fn index_of_cell(this: &mut Codegen, array: &Vector, subscripts: &[Arg]) -> Flow<Var> {
    let Some(extents) = array.dim().filter(|dim| dim.len() == subscripts.len()) else {
        return this.fail("incorrect number of subscripts");
    };
    let mut positions = Vec::new();
    for (dimension, &extent) in extents.iter().enumerate() {
        let (ty, cell) = only_subscript(this, &subscripts[dimension])?;
        positions.push(single_position(this, cell, ty, Axis { extent, names: array.dimnames(dimension) })?);
    }
    Ok(offset_of(this, &positions, extents))
}

fn extract(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    if call[0] == Value::Null {
        return Ok(Value::Null);
    }
    let source = this.vector(&call[0])?;
    if !this.known_flag(&call[2], true)? {
        return this.refuse("`[[` cannot be compiled with `exact = FALSE`.", Some("Use `$`, or the full name."));
    }
    let [subscript] = &call.dots[..] else {
        let index = index_of_cell(this, &source, &call.dots)?;
        return this.item(&source, index);
    };
    let path = subscript.value.as_vector().filter(|path| source.ty == Type::List && path.ty != Type::List);
    if let Some((path, depth @ 2..)) = path.and_then(|path| Some((path, this.known_length(path)?))) {
        return (0..depth).try_fold(call[0].clone(), |part, at| {
            let step = this.cell_at(path, at);
            let step = this.scalar(path.ty, step);
            let absent = this.ir().bool(part == Value::Null);
            this.leave_if(absent, "`[[` followed a path that the list lacks")?;
            this.call_library("[[", vec![part, step])
        });
    }
    let (ty, cell) = only_subscript(this, subscript)?;
    let axis = Axis { extent: source.length, names: source.names() };
    let position = if source.ty == Type::List {
        let position = position_at_least_one(this, cell, ty, axis)?;
        let beyond = this.ir().binary(Op::Less, source.length, position);
        let is_number = this.ir().bool(ty != Type::Character);
        let beyond = this.ir().and(beyond, is_number);
        this.fail_if(beyond, "subscript out of bounds").map(|()| position)?
    } else {
        single_position(this, cell, ty, axis)?
    };
    let absent = this.is_na(position, Type::Integer);
    let absent = this.rarely(absent, "a list has the name that is asked for")?;
    this.branch(absent, &mut |this, absent| {
        let index = this.ir().with(Op::Subtract, position, 1);
        if absent { Ok(Value::Null) } else { this.item(&source, index) }
    })
}

fn field(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    if call[0] == Value::Null {
        return Ok(Value::Null);
    }
    let (source, name) = (this.vector(&call[0])?, this.known_text(&call[1])?);
    if source.ty != Type::List {
        return this.fail("$ operator is invalid for atomic vectors");
    }
    let Some(names) = source.names() else { return Ok(Value::Null) };
    let index = match this.texts_if_known(&names.clone().into())? {
        Some(names) => match partial_match(&name, &names) {
            Some(at) => this.ir().int(at as i32),
            None => return Ok(Value::Null),
        },
        None => {
            let code = this.string(&name);
            let position = this.position_of_name(code, Axis { extent: source.length, names: Some(names) })?;
            let absent = this.is_na(position, Type::Integer);
            this.leave_if(absent, "`$` found no exact match among names that are known only when running")?;
            this.ir().with(Op::Subtract, position, 1)
        }
    };
    this.item(&source, index)
}
