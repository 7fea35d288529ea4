//! Making atomic vectors and reading their cells. Short ones are built cell by cell, long ones by a loop.

use std::rc::Rc;

use super::branches::reached;
use super::value::{Data, Type, Value, Vector};
use super::{Flow, Specialiser, Stop};
use crate::inputs::SHORT;
use crate::ir::{Carried, Fact, FoldOp, For, MAX_LENGTH, Op, Ty, Var};

/// Operations on constants are worked out while compiling up to this length.
const LONGEST_FOLDED: usize = 128;
const LONGEST_LISTED: usize = 10_000;

/// Gives the cell at an index, counted from zero.
pub type MakeCell<'f, 'i, 'h> = &'f mut dyn FnMut(&mut Specialiser<'i, 'h>, Var) -> Flow<Var>;
/// Gives a pair of variables for an index.
pub type MakePair<'f, 'i, 'h> = &'f mut dyn FnMut(&mut Specialiser<'i, 'h>, Var) -> Flow<(Var, Var)>;
type Step<'f, 'i, 'h> = &'f mut dyn FnMut(&mut Specialiser<'i, 'h>, Var, &[Var]) -> Flow<Vec<Var>>;

impl<'i, 'h> Specialiser<'i, 'h> {
    pub fn items(&mut self, ty: Type, cells: Vec<Var>) -> Vector {
        Vector::new(ty, self.ir.int(cells.len() as i32), Data::Items(cells))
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
        let codes = texts.into_iter().map(|text| self.ir.int(self.strings.code(text))).collect();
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
            Value::Missing => self.fail("an argument is missing, with no default"),
            Value::Union(_) => self.refuse("The type of this value depends on the data, and here it must not.", None),
            _ => self.refuse("A function or formula is used here where data is needed.", None),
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

    pub fn known_length(&self, vector: &Vector) -> Option<usize> {
        self.ir.known_int(vector.length).map(|length| length as usize)
    }

    /// The known length of a vector whose cells the compiler must take one by one.
    pub fn listed_length(&self, vector: &Vector) -> Flow<Option<usize>> {
        match self.known_length(vector) {
            Some(length) if length > LONGEST_LISTED => {
                self.refuse(format!("At most {LONGEST_LISTED} values can be compiled here, not {length}."), None)
            }
            length => Ok(length),
        }
    }

    pub fn is_constant(&self, vector: &Vector) -> bool {
        let constant = |var: &Var| self.ir.vars.is_constant(*var);
        constant(&vector.length)
            && match &vector.data {
                Data::Items(items) => items.iter().all(constant),
                Data::Range { first, step, .. } => constant(first) && constant(step),
                Data::Array(array) => constant(array),
                Data::Fields(fields) => fields.iter().all(|field| field.leaves().iter().all(constant)),
                Data::Sequence(_) => false,
            }
    }

    /// The vector with constant cells; inputs that it depends on are compiled in.
    pub fn known(&mut self, vector: &Vector) -> Flow<Vec<Var>> {
        let cells = match self.listed_length(vector)? {
            Some(length) => (0..length).map(|at| self.cell_at(vector, at)).collect(),
            None => vec![vector.length],
        };
        let unknown: Vec<Var> = cells.iter().copied().filter(|&cell| !self.ir.vars.is_constant(cell)).collect();
        if unknown.is_empty() {
            Ok(cells)
        } else if unknown.into_iter().fold(false, |pinned, cell| self.pin(cell) | pinned) {
            Err(Stop::Restart)
        } else {
            self.refuse(
                "A value here must be known before the function runs, but it is computed as each element runs.",
                Some("Compute it outside the function and pass it in, or write it as a constant."),
            )
        }
    }

    pub fn known_texts(&mut self, value: &Value) -> Flow<Vec<Option<String>>> {
        let vector = self.atomic(value)?;
        let mut texts = Vec::new();
        for cell in self.known(&vector)? {
            let code = self.coerce_cell(cell, vector.ty, Type::Character)?;
            match self.ir.vars.as_int(code).and_then(|code| self.strings.text(code)) {
                Some(text) => texts.push(text),
                None => return self.refuse("This text cannot be worked out on a device.", None),
            }
        }
        Ok(texts)
    }

    pub fn known_text(&mut self, value: &Value) -> Flow<String> {
        match &self.known_texts(value)?[..] {
            [Some(text)] => Ok(text.clone()),
            _ => self.refuse("A single string is needed here.", None),
        }
    }

    pub fn known_flag(&mut self, value: &Value, default: bool) -> Flow<bool> {
        if *value == Value::Missing {
            return Ok(default);
        }
        let cell = self.single_as(value, Type::Logical)?;
        let vector = self.items(Type::Logical, vec![cell]);
        let known = self.known(&vector)?;
        Ok(self.ir.vars.as_int(known[0]) != Some(0))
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

    /// The length, if work on vectors of it made from `operands` should be done cell by cell.
    pub fn unrolled(&self, length: Var, operands: &[&Vector]) -> Option<usize> {
        let constant = !operands.is_empty() && operands.iter().all(|operand| self.is_constant(operand));
        let longest = if constant { LONGEST_FOLDED } else { SHORT };
        self.ir.known_int(length).map(|length| length as usize).filter(|&length| length <= longest)
    }

    /// A vector whose cells `make` computes from `operands`.
    pub fn generate(
        &mut self,
        ty: Type,
        length: Var,
        operands: &[&Vector],
        make: MakeCell<'_, 'i, 'h>,
    ) -> Flow<Vector> {
        let Some(count) = self.unrolled(length, operands) else {
            return Ok(Vector::new(ty, length, Data::Array(self.generate_array(ty.cell(), length, make)?)));
        };
        let mut cells = Vec::with_capacity(count);
        for at in 0..count {
            let index = self.ir.int(at as i32);
            cells.push(make(self, index)?);
        }
        Ok(self.items(ty, cells))
    }

    /// A vector with `change` applied to each cell, and no attributes.
    pub fn map(&mut self, vector: &Vector, ty: Type, change: MakeCell<'_, 'i, 'h>) -> Flow<Vector> {
        self.generate(ty, vector.length, &[vector], &mut |this, index| {
            let cell = this.cell(vector, index);
            change(this, cell)
        })
    }

    /// Builds a loop whose body changes no R variable. The body's pair comes with what it knew of the first.
    fn plain_loop(&mut self, length: Var, cell: Ty, body: MakePair<'_, 'i, 'h>) -> Flow<(For, Var, Fact, Var)> {
        let mark = self.ir.mark();
        let index = self.ir.index_below(length);
        self.ir.refine(length, Fact { low: 1.0, ..Fact::INTEGER });
        let pair = reached(body(self, index))?;
        let (first, second) = pair.unwrap_or_else(|| (self.ir.vars.undefined(cell), self.ir.bool(false)));
        let fact = self.ir.fact(first);
        Ok((For::new(length, index, self.ir.take(mark)), first, fact, second))
    }

    pub fn generate_array(&mut self, cell: Ty, length: Var, make: MakeCell<'_, 'i, 'h>) -> Flow<Var> {
        let (mut each, value, fact, _) =
            self.plain_loop(length, cell, &mut |this, index| Ok((make(this, index)?, index)))?;
        let output = self.ir.add_output(&mut each, value, fact, None);
        self.ir.push(each);
        Ok(output.array)
    }

    /// The cells that `make` gives along with a true flag.
    pub fn filter(&mut self, ty: Type, length: Var, operands: &[&Vector], make: MakePair<'_, 'i, 'h>) -> Flow<Vector> {
        if let Some(count) = self.unrolled(length, operands) {
            let start = self.checkpoint();
            let pairs = (0..count as i32).map(|at| {
                let index = self.ir.int(at);
                make(self, index).map(|(cell, keep)| (cell, self.ir.known_bool(keep)))
            });
            let pairs = pairs.collect::<Flow<Vec<_>>>()?;
            if pairs.iter().all(|(_, keep)| keep.is_some()) {
                let kept = pairs.into_iter().filter(|(_, keep)| *keep == Some(true)).map(|(cell, _)| cell);
                return Ok(self.items(ty, kept.collect()));
            }
            self.restore(start);
        }
        let (mut each, value, fact, keep) = self.plain_loop(length, ty.cell(), make)?;
        let keep = (self.ir.vars.as_bool(keep) != Some(true)).then_some(keep);
        let output = self.ir.add_output(&mut each, value, fact, keep);
        self.ir.push(each);
        Ok(Vector::new(ty, output.filter.map_or(length, |filter| filter.count), Data::Array(output.array)))
    }

    /// Combines the values that `make` gives, in a loop.
    pub fn fold(&mut self, op: FoldOp, cell: Ty, length: Var, make: MakeCell<'_, 'i, 'h>) -> Flow<Var> {
        let (mut each, value, fact, when) =
            self.plain_loop(length, cell, &mut |this, index| Ok((make(this, index)?, this.ir.bool(true))))?;
        let result = self.ir.add_fold(&mut each, op, value, fact, when);
        self.ir.push(each);
        Ok(result)
    }

    /// How many of the cells pass `test`.
    pub fn count(&mut self, vector: &Vector, test: MakeCell<'_, 'i, 'h>) -> Flow<Var> {
        let mut one_if_passed = |this: &mut Self, index: Var| {
            let cell = this.cell(vector, index);
            let passed = test(this, cell)?;
            Ok(this.logical_of(passed))
        };
        let Some(length) = self.unrolled(vector.length, &[vector]) else {
            return self.fold(FoldOp::Sum, Ty::Int, vector.length, &mut one_if_passed);
        };
        (0..length as i32).try_fold(self.ir.int(0), |total, at| {
            let index = self.ir.int(at);
            let passed = one_if_passed(self, index)?;
            Ok(self.ir.binary(Op::Add, total, passed))
        })
    }

    /// Whether any cell passes `test`. No loop is made if the cells' range settles it.
    pub fn any_cell(&mut self, vector: &Vector, test: MakeCell<'_, 'i, 'h>) -> Flow<Var> {
        let start = self.checkpoint();
        let model = self.ir.vars.bound(vector.ty.cell(), self.cell_fact(vector));
        let passed = test(self, model)?;
        let never = self.ir.known_bool(passed) == Some(false);
        self.restore(start);
        let count = if never { self.ir.int(0) } else { self.count(vector, test)? };
        Ok(self.ir.exceeds(count, 0))
    }

    /// Threads arrays and counts through `length` steps.
    pub fn repeat(&mut self, length: Var, inits: &[Var], step: Step<'_, 'i, 'h>) -> Flow<Vec<Var>> {
        let fresh = |this: &mut Self| -> Vec<Var> {
            let types: Vec<Ty> = inits.iter().map(|&init| this.ir.vars.ty(init)).collect();
            types
                .into_iter()
                .map(|ty| this.ir.vars.bound(ty, if ty == Ty::Int { Fact::LENGTH } else { Fact::unknown(ty) }))
                .collect()
        };
        let (params, mut nexts) = (fresh(self), self.undefined_like(inits));
        let (mut each, ..) = self.plain_loop(length, Ty::Int, &mut |this, index| {
            nexts = step(this, index, &params)?;
            Ok((index, index))
        })?;
        let results = fresh(self);
        let carried = |k: usize| Carried { param: params[k], init: inits[k], next: nexts[k], result: results[k] };
        each.carried = (0..inits.len()).map(carried).collect();
        self.ir.push(each);
        Ok(results)
    }

    /// The array after storing, for each of `count` indices, the value that `make` gives at the place that it gives.
    pub fn store_each(&mut self, array: Var, count: Var, make: MakePair<'_, 'i, 'h>) -> Flow<Var> {
        let mut fact = self.ir.vars.fact(array);
        let mut store = |this: &mut Self, index: Var, array: Var| {
            let (at, value) = make(this, index)?;
            fact = fact.union(this.ir.fact(value)).without_limit();
            Ok(this.ir.op(Op::Store, [array, at, value]))
        };
        let stored = match self.unrolled(count, &[]) {
            Some(count) => (0..count as i32).try_fold(array, |array, at| {
                let index = self.ir.int(at);
                store(self, index, array)
            })?,
            None => {
                self.repeat(count, &[array], &mut |this, index, arrays| Ok(vec![store(this, index, arrays[0])?]))?[0]
            }
        };
        if !self.ir.vars.is_global(stored) {
            self.ir.vars.narrow(stored, fact);
        }
        Ok(stored)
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
}
