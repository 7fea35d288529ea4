//! Atomic vectors: making short ones, reading cells, and combining lengths.

use std::rc::Rc;

use super::Codegen;
use super::branches::Branches;
use super::generate::Generates;
use crate::ir::{Fact, MAX_LENGTH, Op, Ty, Var};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Data, Type, Value, Vector};

impl Codegen {
    pub fn items(&mut self, ty: Type, cells: Vec<Var>) -> Vector {
        Vector::listed(&mut self.ir.vars, ty, cells)
    }

    pub fn scalar(&mut self, ty: Type, cell: Var) -> Value {
        self.items(ty, vec![cell]).into()
    }

    pub fn constant(&mut self, ty: Type, value: i32) -> Value {
        let cell = self.ir.int(value);
        self.scalar(ty, cell)
    }

    pub fn flag(&mut self, truth: bool) -> Value {
        self.constant(Type::Logical, i32::from(truth))
    }

    pub fn texts<'t>(&mut self, texts: impl IntoIterator<Item = Option<&'t str>>) -> Vector {
        let code = |text| {
            let code = self.strings_mut().code(text);
            self.ir.int(code)
        };
        let codes = texts.into_iter().map(code).collect();
        self.items(Type::Character, codes)
    }

    pub fn text(&mut self, text: &str) -> Value {
        self.texts([Some(text)]).into()
    }

    /// The positions from one to `length`.
    pub fn positions_to(&mut self, length: Var) -> Vector {
        let one = self.ir.int(1);
        let fact = Fact { limit: Some((length, 0)), ..Fact::between(1.0, self.ir.fact(length).high.max(1.0)) };
        Vector::new(Type::Integer, length, Data::Range { first: one, step: one, fact })
    }

    /// The value as a vector; `NULL` is an empty one.
    pub fn vector(&mut self, value: &Value) -> Flow<Rc<Vector>> {
        match value {
            Value::Vector(vector) => Ok(vector.clone()),
            Value::Null => Ok(Rc::new(self.items(Type::Logical, Vec::new()))),
            Value::Opaque(opaque) => self.refuse(opaque.reason.clone(), opaque.hint.as_deref()),
            Value::Missing => self.fail_as_missing(),
            Value::Union(_) => self.refuse("The type of this value depends on the data, and here it must not.", None),
            _ => self.refuse("A function, a formula, code or an environment is used here where data is needed.", None),
        }
    }

    pub fn atomic(&mut self, value: &Value) -> Flow<Rc<Vector>> {
        let vector = self.vector(value)?;
        if vector.ty == Type::List {
            return self.refuse(
                "A list is used here where a plain vector is needed.",
                Some("Flatten it with unlist() first."),
            );
        }
        Ok(vector)
    }

    /// The type and only cell of a value that should have just one.
    pub fn single(&mut self, value: &Value) -> Flow<(Type, Var)> {
        let vector = self.atomic(value)?;
        let other = self.ir.is_not(vector.length, 1);
        if self.ir.known_bool(other) == Some(true) {
            return self.refuse("A vector is given here where only a single value can be compiled.", None);
        }
        self.leave_if(other, "a vector was given where only a single value is compiled")?;
        Ok((vector.ty, self.cell_at(&vector, 0)))
    }

    pub fn single_as(&mut self, value: &Value, ty: Type) -> Flow<Var> {
        let (from, cell) = self.single(value)?;
        self.coerce_cell(cell, from, ty)
    }

    pub fn cell_fact(&self, vector: &Vector) -> Fact {
        match &vector.data {
            Data::Items(items) => items.iter().map(|&item| self.ir.fact(item)).fold(Fact::NOTHING, Fact::union),
            Data::Range { fact, .. } => *fact,
            Data::Array(array) => self.ir.fact(*array),
            _ => Fact::REAL,
        }
    }

    pub fn cell_at(&mut self, vector: &Vector, index: usize) -> Var {
        let index = self.ir.int(index as i32);
        self.cell(vector, index)
    }

    /// The cell at an index that is in range.
    pub fn cell(&mut self, vector: &Vector, index: Var) -> Var {
        let always = self.ir.bool(true);
        let cell = self.cell_if(vector, index, always);
        if let Data::Range { fact, .. } = vector.data {
            self.ir.refine(cell, fact);
        }
        cell
    }

    /// The cell at `index` if `in_range` holds, and otherwise anything.
    pub fn cell_if(&mut self, vector: &Vector, index: Var, in_range: Var) -> Var {
        let ty = vector.ty.cell();
        let array = match &vector.data {
            Data::Items(items) => match self.ir.pick(ty, items, index) {
                Some(item) => return item,
                None => self.ir.pack(ty, items),
            },
            Data::Range { first, step, .. } => {
                let offset = self.ir.binary(Op::Multiply, index, *step);
                return self.ir.binary(Op::Add, offset, *first);
            }
            Data::Array(array) => *array,
            _ => return self.ir.vars.undefined(ty),
        };
        self.ir.op(Op::LoadIf, [array, index, in_range])
    }

    pub fn item_of(&mut self, ty: Ty, items: &[Var], index: Var) -> Var {
        self.ir.pick(ty, items, index).unwrap_or_else(|| {
            let array = self.ir.pack(ty, items);
            self.ir.binary(Op::Load, array, index)
        })
    }

    /// The cell that recycling puts at `index` of a vector of `length`.
    pub fn recycled(&mut self, vector: &Vector, index: Var, length: Var) -> Var {
        let index = if vector.length == length { index } else { self.ir.binary(Op::Remainder, index, vector.length) };
        self.cell(vector, index)
    }

    pub fn array_of(&mut self, vector: &Vector) -> Flow<Var> {
        match &vector.data {
            Data::Items(items) => Ok(self.ir.pack(vector.ty.cell(), items)),
            Data::Array(array) => Ok(*array),
            _ => self.generate_array(vector.ty.cell(), vector.length, &mut |this, index| Ok(this.cell(vector, index))),
        }
    }

    pub fn add_lengths(&mut self, a: Var, b: Var) -> Flow<Var> {
        self.combine_lengths(Op::Add, Op::AddOverflows, a, b)
    }

    pub fn multiply_lengths(&mut self, a: Var, b: Var) -> Flow<Var> {
        self.combine_lengths(Op::Multiply, Op::MultiplyOverflows, a, b)
    }

    fn combine_lengths(&mut self, op: Op, overflow: Op, a: Var, b: Var) -> Flow<Var> {
        let overflows = self.ir.binary(overflow, a, b);
        self.leave_if(overflows, "a vector was too long for a device")?;
        let length = self.ir.binary(op, a, b);
        self.limit_length(length)
    }

    pub fn limit_length(&mut self, length: Var) -> Flow<Var> {
        let too_long = self.ir.exceeds(length, MAX_LENGTH);
        self.leave_if(too_long, "a vector was too long for a device")?;
        Ok(length)
    }

    /// The only cell of a value, which may be a union, as `ty`.
    pub fn single_of_any(&mut self, value: &Value, ty: Type) -> Flow<Var> {
        let converted =
            self.split(value, &mut |this, value| this.single_as(value, ty).map(|cell| this.scalar(ty, cell)))?;
        self.single_as(&converted, ty)
    }

    /// The only cell of a value, which may be a union. Widening it would change the type of a vector that has no wide cell.
    pub fn single_of_one_type(&mut self, value: &Value) -> Flow<(Type, Var)> {
        let mut types = value.alternatives().iter().filter_map(Value::as_vector).map(|vector| vector.ty);
        let ty = types.next().unwrap_or(Type::Logical);
        if types.any(|other| other != ty) {
            return self.refuse("The type of this value depends on the data, and here it must not.", None);
        }
        Ok((ty, self.single_of_any(value, ty)?))
    }

    pub fn repeated(&mut self, ty: Type, cell: Var, length: Var) -> Flow<Vector> {
        let model = self.items(ty, vec![cell]);
        self.generate(ty, length, &[&model], &mut |_, _| Ok(cell))
    }
}
