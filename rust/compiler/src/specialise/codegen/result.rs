//! Decides how the function's value leaves the kernel, and describes values in words.

use std::rc::Rc;

use super::Codegen;
use super::trial::Trials;
use crate::form::{Column, Contents, Form, Leaf, ResultLayout, Uniform};
use crate::ir::{Def, Fact, Op, Ty, Var};
use crate::specialise::flow::{Flow, Stop};
use crate::specialise::value::{Data, JoinPoint, Type, Value, Vector, holes, item_templates};
use crate::strings::UNKNOWN_STRING;

const WIDEST_ROW: usize = 128;

/// The only attribute of a string that the host is to parse.
const CODE_MARK: &str = "#code";

impl Codegen {
    /// The layout, and the variables that the kernel writes: a dense result's cells or array, or one for each field.
    pub fn lay_out_result(&mut self, value: Option<&Value>) -> Flow<(ResultLayout, Vec<Var>)> {
        let value = value.unwrap_or(&Value::Null);
        if self.has_unknown_text(value) {
            return self.refuse(
                "The result holds text, as values or as names, that cannot be built on a device.",
                Some("Return the numbers, with unname() if need be, and make the text afterwards."),
            );
        }
        if let Some(dense) = self.trial(|this| this.dense_result(value))?.unless_refused()? {
            return Ok(dense);
        }
        let mut written = Vec::new();
        let value = if self.gives_rows { self.cell_by_cell(value) } else { value.clone() };
        let form = self.form(&value, &mut written)?;
        Ok((ResultLayout::rows(form, written.iter().map(|&var| self.ir.vars.ty(var))), written))
    }

    /// The value with a variable for each cell of its short vectors, which then needs no pool.
    fn cell_by_cell(&mut self, value: &Value) -> Value {
        let Some(vector) = value.as_vector() else { return value.clone() };
        let data = match (&vector.data, self.known_length(vector)) {
            (Data::Fields(fields), _) => Data::Fields(fields.iter().map(|field| self.cell_by_cell(field)).collect()),
            (Data::Array(_) | Data::Range { .. }, Some(length @ ..=WIDEST_ROW)) => {
                Data::Items((0..length).map(|at| self.cell_at(vector, at)).collect())
            }
            _ => return value.clone(),
        };
        Vector { data, ..vector.clone() }.into()
    }

    /// Declines unless all elements give numbers of one width, with attributes that the host can work out.
    fn dense_result(&mut self, value: &Value) -> Flow<(ResultLayout, Vec<Var>)> {
        let vector =
            value.as_vector().filter(|vector| vector.ty <= Type::Double && !self.gives_rows).ok_or(Stop::Declined)?;
        let width = self.uniform(vector.length).filter(|_| self.ir.fact(vector.length).low >= 1.0);
        let (width, mut written) = (width.ok_or(Stop::Declined)?, Vec::new());
        let attributes = self.attribute_forms(vector, &mut written)?;
        if !written.is_empty() {
            return Err(Stop::Declined);
        }
        let cells = if let Data::Items(items) = &vector.data { items.clone() } else { vec![self.array_of(vector)?] };
        Ok((ResultLayout::Dense { kind: vector.ty.kind(), width, attributes }, cells))
    }

    /// Whether the host would have to compute every element for the sake of a string.
    pub fn has_unknown_text(&self, value: &Value) -> bool {
        self.has_text(value, &|fact| fact.low == f64::from(UNKNOWN_STRING) && fact.high == fact.low && !fact.missing)
    }

    /// Whether the value has a string that is unknown or noted, and so of no use to the kernel itself.
    pub fn has_unread_text(&self, value: &Value) -> bool {
        self.has_text(value, &|fact| !fact.is_empty() && fact.low >= Fact::NOTE.low && fact.high <= Fact::NOTE.high)
    }

    fn has_text(&self, value: &Value, unknown: &dyn Fn(Fact) -> bool) -> bool {
        let Value::Vector(vector) = value else { return false };
        let own = match &vector.data {
            Data::Items(items) if vector.ty == Type::Character => items.iter().any(|&item| unknown(self.ir.fact(item))),
            _ => vector.ty == Type::Character && unknown(self.cell_fact(vector)),
        };
        let attributes = vector.attributes.iter().map(|(_, attribute)| attribute);
        own || item_templates(vector).iter().chain(attributes).any(|inner| self.has_text(inner, unknown))
    }

    fn uniform(&self, var: Var) -> Option<Uniform> {
        let vars = &self.ir.vars;
        match *vars.def(var) {
            _ if !vars.is_global(var) || vars.ty(var) != Ty::Int => None,
            Def::Int(value) => Some(Uniform::Constant(value)),
            Def::Input(number) => Some(Uniform::Input(self.inputs.get(number))),
            Def::Op(Op::Length, [array, ..]) => match *vars.def(array) {
                Def::Input(number) => {
                    Some(Uniform::LengthOf(self.inputs.get(number), 1 + usize::from(vars.ty(array) == Ty::Complexes)))
                }
                _ => None,
            },
            Def::Op(op, [a, b, _]) => Some(Uniform::Combined(op, Box::new([self.uniform(a)?, self.uniform(b)?]))),
            _ => None,
        }
    }

    fn leaf(&self, var: Var, written: &mut Vec<Var>) -> Leaf {
        match (self.uniform(var), self.ir.vars.def(var)) {
            (Some(uniform), _) => Leaf::Uniform(uniform),
            (_, Def::Real(bits)) => Leaf::Real(f64::from_bits(*bits)),
            (_, &Def::Op(Op::MakeComplex, [re, im, _])) if self.ir.vars.is_constant(var) => {
                Leaf::Complex([re, im].map(|part| self.ir.vars.as_real(part).unwrap_or(f64::NAN)))
            }
            (_, Def::Input(number)) if self.ir.vars.ty(var).is_array() => Leaf::InputArray(self.inputs.get(*number)),
            _ => Leaf::Field(written.iter().position(|&known| known == var).unwrap_or_else(|| {
                written.push(var);
                written.len() - 1
            })),
        }
    }

    fn attribute_forms(&mut self, vector: &Vector, written: &mut Vec<Var>) -> Flow<Vec<(String, Form)>> {
        let mut attributes = vector.attributes.clone();
        attributes.sort_by_key(|(name, _)| &**name != "dim");
        attributes.iter().map(|(name, value)| Ok((name.to_string(), self.form(value, written)?))).collect()
    }

    fn form(&mut self, value: &Value, written: &mut Vec<Var>) -> Flow<Form> {
        let vector = match value {
            Value::Null => return Ok(Form::Null),
            Value::Vector(vector) => vector,
            Value::Union(union) => {
                let tag = self.leaf(union.tag, written);
                let mut alternatives = Vec::new();
                for (at, inner) in union.alternatives.iter().enumerate() {
                    // Inside a list's item, which is a template, nothing is converted.
                    let inner = if value.leaves().iter().any(|&leaf| self.ir.vars.is_hole(leaf)) {
                        inner.clone()
                    } else {
                        let taken = self.ir.with(Op::Equal, union.tag, at as i32);
                        self.emptied_unless(taken, inner)
                    };
                    alternatives.push(self.form(&inner, written)?);
                }
                return Ok(Form::Union { tag, alternatives });
            }
            Value::Opaque(opaque) => {
                let Some(code) = &opaque.code else {
                    return self.refuse(opaque.reason.clone(), opaque.hint.as_deref());
                };
                let (text, mark) = (self.texts([Some(code.as_str())]), self.flag(true));
                return self.form(&text.with(CODE_MARK, Some(mark)).into(), written);
            }
            _ => {
                return self.refuse(
                    "The function returns a function, a formula or other code.",
                    Some("Return numbers, or lists of them."),
                );
            }
        };
        let contents = match &vector.data {
            Data::Items(items) => Contents::Items(items.iter().map(|&item| self.leaf(item, written)).collect()),
            Data::Range { first, step, .. } => {
                let [length, first, step] = [vector.length, *first, *step].map(|var| self.leaf(var, written));
                Contents::Range { length, first, step }
            }
            Data::Array(array) => {
                Contents::Array { length: self.leaf(vector.length, written), cells: self.leaf(*array, written) }
            }
            Data::Fields(fields) => {
                Contents::Fields(fields.iter().map(|field| self.form(field, written)).collect::<Flow<_>>()?)
            }
            Data::Sequence(sequence) => self.sequence_contents(vector, &sequence.item, written)?,
        };
        Ok(Form::Vector { kind: vector.ty.kind(), contents, attributes: self.attribute_forms(vector, written)? })
    }

    /// An alternative that is not taken holds nothing, so its lists must have no items to convert.
    fn emptied_unless(&mut self, taken: Var, value: &Value) -> Value {
        let mut emptied = value.clone();
        match &mut emptied {
            Value::Union(union) => {
                for inner in &mut Rc::make_mut(union).alternatives {
                    *inner = self.emptied_unless(taken, inner);
                }
            }
            Value::Vector(list) if list.ty == Type::List => match Rc::make_mut(list) {
                Vector { data: Data::Fields(fields), .. } => {
                    fields.iter_mut().for_each(|field| *field = self.emptied_unless(taken, field));
                }
                Vector { length, .. } => {
                    let zero = self.ir.int(0);
                    *length = self.ir.select(taken, *length, zero);
                }
            },
            _ => {}
        }
        emptied
    }

    fn sequence_contents(&mut self, list: &Vector, item: &Value, written: &mut Vec<Var>) -> Flow<Contents> {
        // Whatever the items share but the host cannot work out must become a column too.
        let item = self.merge(item, item, &JoinPoint::default())?;
        let is_template = Value::from(list.clone()).leaves().iter().any(|&leaf| self.ir.vars.is_hole(leaf));
        let stored = match &list.data {
            Data::Sequence(own) if is_template && own.item == item => own.columns.clone(),
            _ if is_template => {
                return self.refuse("This list of lists is too irregular to return.", Some("Flatten the inner lists."));
            }
            _ => self.columns_as(list, &item)?,
        };
        let (mut fields, mut columns, mut stored) = (holes(&self.ir.vars, &item), Vec::new(), stored.as_slice());
        for &hole in &fields {
            let (ty, mut leaf) = (self.ir.vars.ty(hole), |at: usize| self.leaf(stored[at], written));
            let complex = ty.cell() == Ty::Complex;
            columns.push(match ty.is_array() {
                true => Column::Arrays { pool: leaf(0), starts: leaf(2), lengths: leaf(3), complex },
                false => Column::Scalars { cells: leaf(0), complex },
            });
            stored = &stored[if ty.is_array() { 4 } else { 1 }..];
        }
        let item = Box::new(self.form(&item, &mut fields)?);
        Ok(Contents::Sequence { length: self.leaf(list.length, written), item, columns })
    }

    /// For instance `double[n1, 4]`, where `n1` is a size that may differ from call to call.
    pub fn describe(&self, value: &Value) -> String {
        let size = |&var: &Var| match *self.ir.vars.def(var) {
            Def::Int(size) => size.to_string(),
            Def::Input(number) => format!("n{number}"),
            _ => "?".into(),
        };
        match value {
            Value::Null => "NULL".into(),
            Value::Union(union) => {
                union.alternatives.iter().map(|inner| self.describe(inner)).collect::<Vec<_>>().join(" or ")
            }
            Value::Vector(vector) => match &vector.data {
                Data::Fields(fields) => {
                    format!("list({})", fields.iter().map(|field| self.describe(field)).collect::<Vec<_>>().join(", "))
                }
                Data::Sequence(sequence) => {
                    format!("list[{}] of {}", size(&vector.length), self.describe(&sequence.item))
                }
                _ => {
                    let extents: Vec<String> = vector.dim().unwrap_or(&[vector.length]).iter().map(size).collect();
                    format!("{}[{}]", vector.ty.name(), extents.join(", "))
                }
            },
            function if function.is_function() => "function".into(),
            _ => "not usable on a device".into(),
        }
    }
}
