//! `c`.

use super::Run::Whole;
use super::{Invocation, Table};
use crate::inputs::SHORT;
use crate::ir::{Op, Var};
use crate::specialise::value::{Arg, Data, Type, Value, Vector};
use crate::specialise::{Flow, Specialiser};
use crate::strings::{EMPTY_STRING, UNKNOWN_STRING};

const LONGEST_CONSTANT: usize = 4096;

pub const TABLE: Table = &[("c", "... recursive use.names", Whole(c))];

fn c(this: &mut Specialiser, call: &Invocation) -> Flow<Value> {
    let (recursive, use_names) = (this.known_flag(&call[1], false)?, this.known_flag(&call[2], true)?);
    if call.dots.iter().any(|arg| arg.value == Value::Missing) {
        return this.fail("an argument is empty");
    }
    this.combine(&call.dots, recursive, use_names)
}

impl Specialiser<'_, '_> {
    /// Unions are taken one at a time, so that the code does not grow with the product of their alternatives.
    pub(super) fn combine(&mut self, parts: &[Arg], recursive: bool, use_names: bool) -> Flow<Value> {
        let Some(at) = parts.iter().rposition(|part| matches!(part.value, Value::Union(_))) else {
            return self.combine_known(parts, recursive, use_names);
        };
        let before = self.combine(&parts[..at], recursive, use_names)?;
        let after = self.combine_known(&parts[at + 1..], recursive, use_names)?;
        self.split_all(&[before, parts[at].value.clone()], &mut |this, values| {
            let middle = Arg { value: values[1].clone(), ..parts[at].clone() };
            this.combine_known(&[Arg::of(values[0].clone()), middle, Arg::of(after.clone())], recursive, use_names)
        })
    }

    fn combine_known(&mut self, parts: &[Arg], recursive: bool, use_names: bool) -> Flow<Value> {
        let is_list = |part: &Arg| part.value.as_vector().is_some_and(|vector| vector.ty == Type::List);
        if recursive && parts.iter().any(is_list) {
            let flat = parts.iter().map(|part| match &part.value {
                Value::Vector(list) if is_list(part) => {
                    self.check_nested_names(part, list)?;
                    Ok(Arg { value: self.unlist(list, true, use_names)?, ..part.clone() })
                }
                _ => Ok(part.clone()),
            });
            let flat = flat.collect::<Flow<Vec<_>>>()?;
            return self.combine(&flat, false, use_names);
        }
        let is_factor = |part: &Arg| part.value.as_vector().is_some_and(|vector| self.inherits(vector, "factor"));
        if !parts.is_empty() && parts.iter().all(|part| is_factor(part) && part.name.is_none()) && use_names {
            let factors = self.list(parts.iter().map(|part| part.value.clone()).collect());
            return self.call_library(".factor_combine", vec![factors.into()]);
        }
        let mut vectors = Vec::new();
        for part in parts.iter().filter(|part| part.value != Value::Null) {
            let vector = match &part.value {
                Value::Vector(vector) if self.inherits(vector, "factor") => {
                    return self.refuse(
                        "A factor can be combined only with other factors, and without names, on a device.",
                        Some("Use as.integer() or as.character() first."),
                    );
                }
                Value::Vector(vector) => (**vector).clone(),
                Value::Opaque(_) => (*self.vector(&part.value)?).clone(),
                function => self.list(vec![function.clone()]),
            };
            vectors.push((part.name.as_deref(), vector));
        }
        let Some(ty) = vectors.iter().map(|(_, vector)| vector.ty).max() else { return Ok(Value::Null) };
        let converted = vectors.iter().map(|(_, vector)| self.coerce(&vector.bare(), ty)).collect::<Flow<Vec<_>>>()?;
        let result = self.concatenate(ty, &converted)?;
        let is_named = |(tag, vector): &(Option<&str>, Vector)| tag.is_some() || vector.names().is_some();
        if !use_names || !vectors.iter().any(is_named) {
            return Ok(result.into());
        }
        let names = vectors.iter().map(|(tag, vector)| self.part_names(*tag, vector)).collect::<Flow<Vec<_>>>()?;
        let names = Vector { length: result.length, ..self.concatenate(Type::Character, &names)? };
        let empty = self.ir.with(Op::Equal, result.length, 0);
        let empty = self.rarely(empty, "what is combined is not empty")?;
        self.branch(empty, &mut |_, empty| Ok(result.clone().with("names", (!empty).then(|| names.clone())).into()))
    }

    /// R numbers the unnamed items of a partly named inner list in a way of its own.
    pub(super) fn check_nested_names(&mut self, part: &Arg, list: &Vector) -> Flow<()> {
        let Some(names) = list.names().filter(|_| part.name.is_some()) else { return Ok(()) };
        let blank = self.any_cell(names, &mut |this, name| Ok(this.ir.with(Op::Equal, name, EMPTY_STRING)))?;
        self.leave_if(blank, "it flattened a list inside a list that was only partly named")
    }

    /// The names that `c(tag = vector)` has.
    pub(super) fn part_names(&mut self, tag: Option<&str>, vector: &Vector) -> Flow<Vector> {
        let (blank, inner) = (self.ir.int(EMPTY_STRING), vector.names());
        let Some(tag) = tag else {
            return inner.map_or_else(
                || self.repeated(Type::Character, blank, vector.length),
                |names| Ok(Vector { length: vector.length, ..names.bare() }),
            );
        };
        let single = self.ir.with(Op::Equal, vector.length, 1);
        let longest = self.known_length(vector).filter(|&length| length <= LONGEST_CONSTANT);
        let mut name_at = |this: &mut Self, index: Var| {
            let own = inner.map_or(blank, |names| this.cell(names, index));
            let text = this.ir.vars.as_int(own).and_then(|code| this.strings.text(code));
            let numbered = inner.is_none() && this.ir.known_int(index).is_none();
            let code = match (text, this.ir.known_int(index)) {
                (Some(None), _) => this.strings.code(Some(&format!("{tag}.NA"))),
                (Some(Some(own)), _) if !own.is_empty() => this.strings.code(Some(&format!("{tag}.{own}"))),
                (Some(_), Some(at)) => this.strings.code(Some(&format!("{tag}{}", at + 1))),
                _ => UNKNOWN_STRING,
            };
            let (unnamed, mut code) = (this.ir.with(Op::Equal, own, EMPTY_STRING), this.ir.int(code));
            if numbered {
                let number = this.ir.with(Op::Add, index, 1);
                let number = this.coerce_cell(number, Type::Integer, Type::Character)?;
                code = this.number_within((tag.into(), String::new()), number)?.unwrap_or(code);
            }
            let (plain, tag) = (this.ir.and(single, unnamed), this.ir.int(this.strings.code(Some(tag))));
            Ok(this.ir.select(plain, tag, code))
        };
        let Some(length) = longest else { return self.generate(Type::Character, vector.length, &[], &mut name_at) };
        let codes = (0..length as i32).map(|at| {
            let index = self.ir.int(at);
            name_at(self, index)
        });
        let codes = codes.collect::<Flow<_>>()?;
        Ok(self.items(Type::Character, codes))
    }

    pub fn repeated(&mut self, ty: Type, cell: Var, length: Var) -> Flow<Vector> {
        let model = self.items(ty, vec![cell]);
        self.generate(ty, length, &[&model], &mut |_, _| Ok(cell))
    }

    /// Joins vectors of one type, without attributes.
    pub fn concatenate(&mut self, ty: Type, parts: &[Vector]) -> Flow<Vector> {
        let parts: Vec<&Vector> = parts.iter().filter(|part| self.known_length(part) != Some(0)).collect();
        if let [only] = parts[..] {
            return Ok(only.bare());
        }
        if ty == Type::List {
            return self.concatenate_lists(&parts);
        }
        let zero = self.ir.int(0);
        let length = parts.iter().try_fold(zero, |total, part| self.add_lengths(total, part.length))?;
        let listed = parts
            .iter()
            .all(|part| self.is_constant(part) || (ty == Type::Character && matches!(part.data, Data::Items(_))));
        if self
            .ir
            .known_int(length)
            .is_some_and(|length| length as usize <= if listed { LONGEST_CONSTANT } else { SHORT })
        {
            let places =
                parts.iter().flat_map(|&part| (0..self.known_length(part).unwrap_or(0)).map(move |at| (part, at)));
            let cells = places.collect::<Vec<_>>().into_iter().map(|(part, at)| self.cell_at(part, at)).collect();
            return Ok(self.items(ty, cells));
        }
        // Extending the first part lets `x <- c(x, value)` grow in place.
        let (mut array, mut used, rest) = match &parts[0].data {
            Data::Array(first) if !self.ir.vars.is_global(*first) => {
                (self.ir.binary(Op::Resize, *first, length), parts[0].length, &parts[1..])
            }
            _ => (self.ir.allocate(ty.cell(), length), zero, &parts[..]),
        };
        for part in rest {
            array = self.store_each(array, part.length, &mut |this, index| {
                Ok((this.ir.binary(Op::Add, used, index), this.cell(part, index)))
            })?;
            used = self.ir.binary(Op::Add, used, part.length);
        }
        Ok(Vector::new(ty, length, Data::Array(array)))
    }

    fn concatenate_lists(&mut self, parts: &[&Vector]) -> Flow<Vector> {
        let mut joined = self.list(Vec::new());
        for &part in parts {
            joined = match (joined.fields(), part.fields()) {
                (Some(first), Some(second)) => self.list([first, second].concat()),
                (None, Some(fields)) => fields.iter().try_fold(joined, |list, field| {
                    let one = self.ir.int(1);
                    let length = self.add_lengths(list.length, one)?;
                    self.with_item(&list, length, list.length, field)
                })?,
                _ => {
                    let length = self.add_lengths(joined.length, part.length)?;
                    self.collect(length, &mut |this, index| {
                        let (is_first, later) = (
                            this.ir.binary(Op::Less, index, joined.length),
                            this.ir.binary(Op::Subtract, index, joined.length),
                        );
                        this.branch(is_first, &mut |this, is_first| {
                            if is_first { this.item(&joined, index) } else { this.item(part, later) }
                        })
                    })?
                }
            };
        }
        Ok(joined)
    }
}
