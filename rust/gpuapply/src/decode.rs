//! Rebuilds R values from what a kernel wrote.

use gpuapply_compiler::{
    Column, Contents, Form, Input, InputValue, Inquiry, Kind, Leaf, ResultField, ResultLayout, StringTable, Uniform,
};
use indexmap::IndexMap;

use crate::job::{DenseKind, Object};
use crate::objects::{Text, attribute, values_of};
use crate::readback::Rows;
use crate::results::DenseShape;

/// The cells of one leaf.
#[derive(Clone, Copy)]
enum Cells<'c> {
    Integer(i32),
    Real(f64),
    Complex([f64; 2]),
    Integers(&'c [i32]),
    Reals(&'c [f64]),
}

impl<'c> Cells<'c> {
    fn integer(self, at: usize) -> i32 {
        match self {
            Cells::Integer(value) => value,
            Cells::Integers(cells) => cells[at],
            _ => 0,
        }
    }

    fn part(self, start: usize, length: usize) -> Cells<'c> {
        match self {
            Cells::Integers(cells) => Cells::Integers(&cells[start..start + length]),
            Cells::Reals(cells) => Cells::Reals(&cells[start..start + length]),
            scalar => scalar,
        }
    }

    fn append_to(self, integers: &mut Vec<i32>, reals: &mut Vec<f64>) {
        match self {
            Cells::Integer(value) => integers.push(value),
            Cells::Real(value) => reals.push(value),
            Cells::Complex(parts) => reals.extend(parts),
            Cells::Integers(cells) => integers.extend(cells),
            Cells::Reals(cells) => reals.extend(cells),
        }
    }
}

pub struct Decoder<'h> {
    inputs: IndexMap<Input, InputValue<'h>>,
    pub strings: StringTable,
}

impl<'h> Decoder<'h> {
    pub fn new(layout: &ResultLayout, inquiry: &mut Inquiry<'h>, mut strings: StringTable) -> Decoder<'h> {
        let inputs = layout.inputs().into_iter().map(|input| (input, inquiry.value(input, &mut strings))).collect();
        Decoder { inputs, strings }
    }

    pub fn dense_shape(&self, layout: &ResultLayout) -> Option<DenseShape> {
        let ResultLayout::Dense { kind, width, attributes } = layout else { return None };
        let kind = match kind {
            Kind::Logical => DenseKind::Logical,
            Kind::Integer => DenseKind::Integer,
            _ => DenseKind::Double,
        };
        let attributes = self.attributes(attributes, &[], &|code| self.strings.text(code));
        Some(DenseShape { kind, width: self.uniform(width) as usize, attributes })
    }

    /// `None` if the value holds text that the kernel could not work out.
    pub fn row(&self, layout: &ResultLayout, rows: &Rows, row: usize, text: Text) -> Option<Object> {
        let ResultLayout::Rows { form, fields, .. } = layout else { return None };
        let (integer, real) =
            (|column| rows.integers[column * rows.count + row], |column| rows.reals[column * rows.count + row]);
        let read = |field: &ResultField| match *field {
            ResultField::Int { column } => Cells::Integer(integer(column)),
            ResultField::Real { column, complex: false } => Cells::Real(real(column)),
            ResultField::Real { column, complex: true } => Cells::Complex([real(column), real(column + 1)]),
            ResultField::Array { column, real } => {
                let pool = if real { Cells::Reals(&rows.real_pool) } else { Cells::Integers(&rows.integer_pool) };
                pool.part(integer(column) as usize, integer(column + 1) as usize)
            }
        };
        self.object(form, &fields.iter().map(read).collect::<Vec<_>>(), text)
    }

    fn uniform(&self, uniform: &Uniform) -> i32 {
        uniform.evaluate(&|input| &self.inputs[&input])
    }

    fn leaf<'c>(&'c self, leaf: &Leaf, written: &[Cells<'c>]) -> Cells<'c> {
        match leaf {
            Leaf::Uniform(uniform) => Cells::Integer(self.uniform(uniform)),
            Leaf::Real(value) => Cells::Real(*value),
            Leaf::Complex(parts) => Cells::Complex(*parts),
            Leaf::Field(field) => written[*field],
            Leaf::InputArray(input) => match &self.inputs[input] {
                InputValue::Ints(cells) => Cells::Integers(cells),
                InputValue::Reals(cells) => Cells::Reals(cells),
                _ => Cells::Integer(0),
            },
        }
    }

    fn attributes<'c>(
        &'c self,
        forms: &[(String, Form)],
        written: &[Cells<'c>],
        text: Text,
    ) -> Option<Vec<(String, Object)>> {
        let decode = |(name, form): &(String, Form)| attribute(name, self.object(form, written, text)?);
        forms.iter().map(decode).collect()
    }

    fn object<'c>(&'c self, form: &Form, written: &[Cells<'c>], text: Text) -> Option<Object> {
        let number = |leaf: &Leaf| self.leaf(leaf, written).integer(0);
        let (kind, contents, attributes) = match form {
            Form::Null => return Some(Object::NULL),
            Form::Union { tag, alternatives } => {
                return self.object(&alternatives[number(tag) as usize], written, text);
            }
            Form::Vector { kind, contents, attributes } => {
                (kind, contents, self.attributes(attributes, written, text)?)
            }
        };
        let (mut integers, mut reals, mut items) = (Vec::new(), Vec::new(), Vec::new());
        match contents {
            Contents::Items(leaves) => {
                leaves.iter().for_each(|leaf| self.leaf(leaf, written).append_to(&mut integers, &mut reals))
            }
            Contents::Range { length, first, step } => {
                integers.extend((0..number(length)).map(|at| number(first) + at * number(step)))
            }
            Contents::Array { length, cells } => {
                let count = number(length) as usize * (1 + usize::from(*kind == Kind::Complex));
                self.leaf(cells, written).part(0, count).append_to(&mut integers, &mut reals);
            }
            Contents::Fields(fields) => {
                items = fields.iter().map(|field| self.object(field, written, text)).collect::<Option<_>>()?
            }
            Contents::Sequence { length, item, columns } => {
                for at in 0..number(length) as usize {
                    let own: Vec<Cells> = columns.iter().map(|column| self.column(column, at, written)).collect();
                    items.push(self.object(item, &own, text)?);
                }
            }
        }
        let values = values_of(kind, integers, reals, items, text)?;
        Some(Object { values, attributes })
    }

    fn column<'c>(&'c self, column: &Column, at: usize, written: &[Cells<'c>]) -> Cells<'c> {
        let (cells, start, length, complex) = match column {
            Column::Scalars { cells, complex } => (cells, at, 1, complex),
            Column::Arrays { pool, starts, lengths, complex } => {
                let [start, length] = [starts, lengths].map(|leaf| self.leaf(leaf, written).integer(at) as usize);
                (pool, start, length, complex)
            }
        };
        let width = 1 + usize::from(*complex);
        self.leaf(cells, written).part(start * width, length * width)
    }
}
