//! `c`.

use std::collections::BTreeSet;

use super::unlist::flatten_in_steps;
use crate::inputs::SHORT;
use crate::ir::{Op, Var};
use crate::specialise::codegen::{Branches, Codegen, Collects, Generates};
use crate::specialise::eval::Run::Whole;
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Arg, Data, Type, Value, Vector, item_templates};
use crate::strings::{EMPTY_STRING, UNKNOWN_STRING};

const LONGEST_CONSTANT: usize = 4096;

pub const TABLE: Table = &[("c", "... recursive use.names @internal @takes factor", Whole(c))];

fn c(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (recursive, use_names) = (this.known_flag(&call[1], false)?, this.known_flag(&call[2], true)?);
    if call.dots.iter().any(|arg| arg.value == Value::Missing) {
        return this.fail("an argument is empty");
    }
    let values: Vec<Value> = call.dots.iter().map(|arg| arg.value.clone()).collect();
    converting_once(this, &values, Manner::new(recursive, use_names), &|this, manner| {
        combine_forms(this, &call.dots, manner)
    })
}

#[derive(Clone, Copy)]
pub(super) struct Manner {
    recursive: bool,
    pub use_names: bool,
    /// An empty whole has no names, but an empty part that has some gives them to the whole.
    is_whole: bool,
    /// The result is of at least this type.
    least: Type,
}

impl Manner {
    pub fn new(recursive: bool, use_names: bool) -> Manner {
        Manner { recursive, use_names, is_whole: true, least: Type::Logical }
    }
}

/// Unions and inner lists are joined in steps, by which `TRUE` could become 1 on its way to text or into a list. Where
/// the result turns out to be one of those, `join` makes it again with every value converted directly.
pub(super) fn converting_once(
    this: &mut Evaluator,
    parts: &[Value],
    manner: Manner,
    join: &dyn Fn(&mut Evaluator, Manner) -> Flow<Value>,
) -> Flow<Value> {
    let (joined, mut types) = (join(this, manner)?, BTreeSet::new());
    parts.iter().for_each(|part| add_types(part, manner.recursive, &mut types));
    let takes_steps = parts.iter().any(|part| matches!(part, Value::Union(_)) || (manner.recursive && is_list(part)));
    if !takes_steps || types.len() < 3 || types.last() < Some(&Type::Character) {
        return Ok(joined);
    }
    this.split(&joined, &mut |this, form| match form.as_vector() {
        Some(vector) if vector.ty >= Type::Character => join(this, Manner { least: vector.ty, ..manner }),
        _ => Ok(form.clone()),
    })
}

fn add_types(part: &Value, recursive: bool, types: &mut BTreeSet<Type>) {
    for form in part.alternatives().iter().filter(|form| **form != Value::Null) {
        match form.as_vector() {
            Some(list) if recursive && list.ty == Type::List => {
                item_templates(list).iter().for_each(|item| add_types(item, true, types))
            }
            vector => drop(types.insert(vector.map_or(Type::List, |vector| vector.ty))),
        }
    }
}

pub(super) fn is_list(value: &Value) -> bool {
    value.as_vector().is_some_and(|vector| vector.ty == Type::List)
}

/// Unions are taken one at a time, so that the code does not grow with the product of their alternatives.
pub(super) fn combine_forms(this: &mut Evaluator, parts: &[Arg], manner: Manner) -> Flow<Value> {
    let Some(at) = parts.iter().rposition(|part| matches!(part.value, Value::Union(_))) else {
        return combine_known(this, parts, manner);
    };
    let before = combine_forms(this, &parts[..at], Manner { is_whole: false, ..manner })?;
    let after = combine_known(this, &parts[at + 1..], Manner { is_whole: false, ..manner })?;
    this.split_all(&[before, parts[at].value.clone()], &mut |this, values| {
        let middle = Arg { value: values[1].clone(), ..parts[at].clone() };
        combine_known(this, &[Arg::of(values[0].clone()), middle, Arg::of(after.clone())], manner)
    })
}

fn combine_known(this: &mut Evaluator, parts: &[Arg], manner: Manner) -> Flow<Value> {
    let Manner { recursive, use_names, is_whole, least } = manner;
    if recursive && parts.iter().any(|part| is_list(&part.value)) {
        let flat = parts.iter().map(|part| match &part.value {
            Value::Vector(list) if list.ty == Type::List => {
                let value = flatten_in_steps(this, list, Manner { is_whole: true, ..manner })?;
                check_nested_names(this, part, &value)?;
                Ok(Arg { value, ..part.clone() })
            }
            _ => Ok(part.clone()),
        });
        let flat = flat.collect::<Flow<Vec<_>>>()?;
        return combine_forms(this, &flat, Manner { recursive: false, ..manner });
    }
    let is_factor = |part: &Arg| part.value.as_vector().is_some_and(|vector| this.inherits(vector, "factor"));
    if !parts.is_empty() && parts.iter().all(|part| is_factor(part) && part.name.is_none()) && use_names {
        let factors = this.list(parts.iter().map(|part| part.value.clone()).collect());
        return this.call_library(".factor_combine", vec![factors.into()]);
    }
    let mut vectors = Vec::new();
    for part in parts.iter().filter(|part| part.value != Value::Null) {
        let vector = match &part.value {
            Value::Vector(vector) if this.inherits(vector, "factor") => {
                return this.refuse(
                    "A factor can be combined only with other factors, and without names, on a device.",
                    Some("Use as.integer() or as.character() first."),
                );
            }
            Value::Vector(vector) => (**vector).clone(),
            Value::Opaque(_) => (*this.vector(&part.value)?).clone(),
            function => this.list(vec![function.clone()]),
        };
        vectors.push((part.name.as_deref(), vector));
    }
    let Some(ty) = vectors.iter().map(|(_, vector)| vector.ty.max(least)).max() else { return Ok(Value::Null) };
    let converted = vectors.iter().map(|(_, vector)| this.coerce(&vector.bare(), ty)).collect::<Flow<Vec<_>>>()?;
    let result = concatenate(this, ty, &converted)?;
    let is_named = |(tag, vector): &(Option<&str>, Vector)| tag.is_some() || vector.names().is_some();
    if !use_names || !vectors.iter().any(is_named) {
        return Ok(result.into());
    }
    let names = vectors.iter().map(|(tag, vector)| part_names(this, *tag, vector)).collect::<Flow<Vec<_>>>()?;
    let names = Vector { length: result.length, ..concatenate(this, Type::Character, &names)? };
    if !is_whole {
        return Ok(result.with("names", Some(names)).into());
    }
    let empty = this.ir().with(Op::Equal, result.length, 0);
    let empty = this.rarely(empty, "what is combined is not empty")?;
    this.branch(empty, &mut |_, empty| Ok(result.clone().with("names", (!empty).then(|| names.clone())).into()))
}

/// R numbers the unnamed items of a partly named inner list in a way of its own.
fn check_nested_names(this: &mut Codegen, part: &Arg, flat: &Value) -> Flow<()> {
    let is_named_list = |value: &Value| is_list(value) && value.as_vector().and_then(Vector::names).is_some();
    if part.name.is_none() || !part.value.contains(&is_named_list) {
        return Ok(());
    }
    let mut check = |this: &mut Codegen, form: &Value| {
        let Some(names) = form.as_vector().and_then(Vector::names) else { return Ok(Value::Null) };
        let blank = this.any_cell(names, &mut |this, name| Ok(this.ir().with(Op::Equal, name, EMPTY_STRING)))?;
        this.leave_if(blank, "it flattened a list inside a list that was only partly named").map(|()| Value::Null)
    };
    this.split(flat, &mut check).map(drop)
}

/// The names that `c(tag = vector)` has.
pub(super) fn part_names(this: &mut Codegen, tag: Option<&str>, vector: &Vector) -> Flow<Vector> {
    let (blank, inner) = (this.ir().int(EMPTY_STRING), vector.names());
    let Some(tag) = tag else {
        return inner.map_or_else(
            || this.repeated(Type::Character, blank, vector.length),
            |names| Ok(Vector { length: vector.length, ..names.bare() }),
        );
    };
    let single = this.ir().with(Op::Equal, vector.length, 1);
    let longest = this.known_length(vector).filter(|&length| length <= LONGEST_CONSTANT);
    let mut name_at = |this: &mut Codegen, index: Var| {
        let own = inner.map_or(blank, |names| this.cell(names, index));
        let text = this.vars().as_int(own).and_then(|code| this.strings().text(code));
        let numbered = inner.is_none() && this.known_int(index).is_none();
        let code = match (text, this.known_int(index)) {
            (Some(None), _) => this.strings_mut().code(Some(&format!("{tag}.NA"))),
            (Some(Some(own)), _) if !own.is_empty() => this.strings_mut().code(Some(&format!("{tag}.{own}"))),
            (Some(_), Some(at)) => this.strings_mut().code(Some(&format!("{tag}{}", at + 1))),
            _ => UNKNOWN_STRING,
        };
        let (unnamed, mut code) = (this.ir().with(Op::Equal, own, EMPTY_STRING), this.ir().int(code));
        if numbered {
            let number = this.ir().with(Op::Add, index, 1);
            let number = this.coerce_cell(number, Type::Integer, Type::Character)?;
            code = this.number_within((tag.into(), String::new()), number)?.unwrap_or(code);
        }
        let (plain, tag) = (this.ir().and(single, unnamed), this.string(tag));
        Ok(this.ir().select(plain, tag, code))
    };
    let Some(length) = longest else { return this.generate(Type::Character, vector.length, &[], &mut name_at) };
    let codes = (0..length as i32).map(|at| {
        let index = this.ir().int(at);
        name_at(this, index)
    });
    let codes = codes.collect::<Flow<_>>()?;
    Ok(this.items(Type::Character, codes))
}

/// Joins vectors of one type, without attributes.
pub(super) fn concatenate(this: &mut Evaluator, ty: Type, parts: &[Vector]) -> Flow<Vector> {
    let parts: Vec<&Vector> = parts.iter().filter(|part| this.known_length(part) != Some(0)).collect();
    if let [only] = parts[..] {
        return Ok(only.bare());
    }
    if ty == Type::List {
        return concatenate_lists(this, &parts);
    }
    let zero = this.ir().int(0);
    let length = parts.iter().try_fold(zero, |total, part| this.add_lengths(total, part.length))?;
    let listed = parts
        .iter()
        .all(|part| this.is_constant(part) || (ty == Type::Character && matches!(part.data, Data::Items(_))));
    if this.known_int(length).is_some_and(|length| length as usize <= if listed { LONGEST_CONSTANT } else { SHORT }) {
        let places = parts.iter().flat_map(|&part| (0..this.known_length(part).unwrap_or(0)).map(move |at| (part, at)));
        let cells = places.collect::<Vec<_>>().into_iter().map(|(part, at)| this.cell_at(part, at)).collect();
        return Ok(this.items(ty, cells));
    }
    // Extending the first part lets `x <- c(x, value)` grow in place.
    let (mut array, mut used, rest) = match &parts[0].data {
        Data::Array(first) if !this.vars().is_global(*first) => {
            (this.ir().binary(Op::Resize, *first, length), parts[0].length, &parts[1..])
        }
        _ => (this.ir().allocate(ty.cell(), length), zero, &parts[..]),
    };
    for part in rest {
        array = this.store_each(array, part.length, &mut |this, index| {
            Ok((this.ir().binary(Op::Add, used, index), this.cell(part, index)))
        })?;
        used = this.ir().binary(Op::Add, used, part.length);
    }
    Ok(Vector::new(ty, length, Data::Array(array)))
}

fn concatenate_lists(this: &mut Evaluator, parts: &[&Vector]) -> Flow<Vector> {
    let mut joined = this.list(Vec::new());
    for &part in parts {
        joined = match (joined.fields(), part.fields()) {
            (Some(first), Some(second)) => this.list([first, second].concat()),
            (None, Some(fields)) => fields.iter().try_fold(joined, |list, field| {
                let one = this.ir().int(1);
                let length = this.add_lengths(list.length, one)?;
                this.with_item(&list, length, list.length, field)
            })?,
            _ => {
                let length = this.add_lengths(joined.length, part.length)?;
                this.collect(length, &mut |this, index| {
                    let (is_first, later) = (
                        this.ir().binary(Op::Less, index, joined.length),
                        this.ir().binary(Op::Subtract, index, joined.length),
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
