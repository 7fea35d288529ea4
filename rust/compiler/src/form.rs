//! How an element's result is written by the kernel, and how the host reads it back.
//!
//! A plain vector that is equally long for all elements goes straight to its place in one dense array. Otherwise
//! each element has a row of integers and a row of reals for its scalars, and appends its arrays to two pools. A
//! launch keeps those rows column by column.

use crate::host::Kind;
use crate::inputs::{Input, InputValue};
use crate::ir::{Op, Ty};

/// An integer that the host can work out from the inputs.
#[derive(Clone, Debug, PartialEq)]
pub enum Uniform {
    Constant(i32),
    Input(Input),
    LengthOf(Input, usize),
    Combined(Op, Box<[Uniform; 2]>),
}

impl Uniform {
    pub fn evaluate<'v>(&self, read: &impl Fn(Input) -> &'v InputValue<'v>) -> i32 {
        match self {
            Uniform::Constant(value) => *value,
            Uniform::Input(input) | Uniform::LengthOf(input, _) => match (read(*input), self) {
                (InputValue::Int(value), _) => *value,
                (InputValue::Ints(cells), _) => cells.len() as i32,
                (InputValue::Reals(cells), Uniform::LengthOf(_, width)) => (cells.len() / width) as i32,
                _ => 0,
            },
            Uniform::Combined(op, operands) => {
                let (a, b) = (operands[0].evaluate(read), operands[1].evaluate(read));
                match op {
                    Op::Add => a.wrapping_add(b),
                    Op::Subtract => a.wrapping_sub(b),
                    _ => a.wrapping_mul(b),
                }
            }
        }
    }
}

/// Where one scalar or array of a value is found.
#[derive(Clone, Debug, PartialEq)]
pub enum Leaf {
    Uniform(Uniform),
    Real(f64),
    Complex([f64; 2]),
    InputArray(Input),
    /// The field with this number: one that the kernel writes, or inside a sequence, one of its columns.
    Field(usize),
}

/// The structure of a value.
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Null,
    Vector { kind: Kind, contents: Contents, attributes: Vec<(String, Form)> },
    Union { tag: Leaf, alternatives: Vec<Form> },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Contents {
    Items(Vec<Leaf>),
    Range {
        length: Leaf,
        first: Leaf,
        step: Leaf,
    },
    Array {
        length: Leaf,
        cells: Leaf,
    },
    Fields(Vec<Form>),
    /// The fields of `item` are read from `columns`.
    Sequence {
        length: Leaf,
        item: Box<Form>,
        columns: Vec<Column>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    Scalars { cells: Leaf, complex: bool },
    Arrays { pool: Leaf, starts: Leaf, lengths: Leaf, complex: bool },
}

/// Where the kernel writes one value. A complex number takes two reals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ResultField {
    Int {
        column: usize,
    },
    Real {
        column: usize,
        complex: bool,
    },
    /// The integer row holds the start in the pool at `column`, and the number of pool cells after it.
    Array {
        column: usize,
        real: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum ResultLayout {
    Dense { kind: Kind, width: Uniform, attributes: Vec<(String, Form)> },
    Rows { form: Form, fields: Vec<ResultField>, integers: usize, reals: usize },
}

impl Uniform {
    fn inputs(&self, found: &mut Vec<Input>) {
        match self {
            Uniform::Constant(_) => {}
            Uniform::Input(input) | Uniform::LengthOf(input, _) => found.push(*input),
            Uniform::Combined(_, operands) => operands.iter().for_each(|operand| operand.inputs(found)),
        }
    }
}

impl Form {
    /// If the value is always a vector or list of single cells, with the same attributes: the leaf of each cell.
    pub fn flat_leaves(&self) -> Option<Vec<&Leaf>> {
        let Form::Vector { contents, attributes, .. } = self else { return None };
        let leaves = match contents {
            Contents::Items(leaves) => leaves.iter().collect(),
            Contents::Fields(fields) => fields
                .iter()
                .map(|field| field.flat_leaves().filter(|own| own.len() == 1)?.pop())
                .collect::<Option<_>>()?,
            _ => return None,
        };
        attributes.iter().all(|(_, form)| form.is_fixed()).then_some(leaves)
    }

    /// Whether it is the same for all elements.
    fn is_fixed(&self) -> bool {
        let (leaves, inner) = self.parts();
        !leaves.iter().any(|leaf| matches!(leaf, Leaf::Field(_))) && inner.into_iter().all(Form::is_fixed)
    }

    fn parts(&self) -> (Vec<&Leaf>, Vec<&Form>) {
        let (mut leaves, mut inner): (Vec<&Leaf>, Vec<&Form>) = Default::default();
        match self {
            Form::Null => {}
            Form::Union { tag, alternatives } => (leaves, inner) = (vec![tag], alternatives.iter().collect()),
            Form::Vector { contents, attributes, .. } => {
                inner.extend(attributes.iter().map(|(_, form)| form));
                match contents {
                    Contents::Items(items) => leaves.extend(items),
                    Contents::Range { length, first, step } => leaves.extend([length, first, step]),
                    Contents::Array { length, cells } => leaves.extend([length, cells]),
                    Contents::Fields(fields) => inner.extend(fields),
                    Contents::Sequence { length, item, columns } => {
                        inner.push(item);
                        leaves.push(length);
                        leaves.extend(columns.iter().flat_map(|column| match column {
                            Column::Scalars { cells, .. } => vec![cells],
                            Column::Arrays { pool, starts, lengths, .. } => vec![pool, starts, lengths],
                        }));
                    }
                }
            }
        }
        (leaves, inner)
    }

    fn inputs(&self, found: &mut Vec<Input>) {
        let (leaves, inner) = self.parts();
        for leaf in leaves {
            match leaf {
                Leaf::Uniform(uniform) => uniform.inputs(found),
                Leaf::InputArray(input) => found.push(*input),
                Leaf::Real(_) | Leaf::Complex(_) | Leaf::Field(_) => {}
            }
        }
        inner.into_iter().for_each(|form| form.inputs(found));
    }
}

impl ResultLayout {
    /// The inputs that the host needs in order to read a result.
    pub fn inputs(&self) -> Vec<Input> {
        let mut found = Vec::new();
        match self {
            ResultLayout::Dense { width, attributes, .. } => {
                width.inputs(&mut found);
                attributes.iter().for_each(|(_, form)| form.inputs(&mut found));
            }
            ResultLayout::Rows { form, .. } => form.inputs(&mut found),
        }
        found
    }

    /// The fields of a row, if each takes one cell.
    pub fn single_fields(&self) -> &[ResultField] {
        match self {
            ResultLayout::Rows { fields, integers, reals, .. } if fields.len() == integers + reals => fields,
            _ => &[],
        }
    }

    pub(crate) fn rows(form: Form, types: impl Iterator<Item = Ty>) -> ResultLayout {
        let (mut integers, mut reals) = (0, 0);
        let claim = |next: &mut usize, width: usize| std::mem::replace(next, *next + width);
        let field = |ty: Ty| match ty {
            Ty::Bool | Ty::Int => ResultField::Int { column: claim(&mut integers, 1) },
            Ty::Real => ResultField::Real { column: claim(&mut reals, 1), complex: false },
            Ty::Complex => ResultField::Real { column: claim(&mut reals, 2), complex: true },
            _ => ResultField::Array { column: claim(&mut integers, 2), real: ty != Ty::Ints },
        };
        let fields = types.map(field).collect();
        ResultLayout::Rows { form, fields, integers, reals }
    }
}
