//! Reading and setting attributes.

use std::rc::Rc;

use super::ranges::count_from;
use super::stores::padded;
use super::subset::gather;
use crate::inputs::Path;
use crate::ir::Op;
use crate::specialise::codegen::{Branches, Codegen, partial_match};
use crate::specialise::eval::Run::Split;
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Closure, Type, Value, Vector};
use crate::strings::EMPTY_STRING;

pub const TABLE: Table = &[
    ("length", "x @internal", Split(|this, call| length_of(this, &call[0]))),
    ("names dim dimnames", "x @internal", Split(|this, call| get(this, &call[0], call.name))),
    ("attr", "x which exact", Split(attr)),
    (
        "names<- dim<- dimnames<-",
        "x value @internal",
        Split(|this, call| set(this, &call[0], &call.name[..call.name.len() - 2], &call[1])),
    ),
    ("attr<-", "x which value", Split(set_any)),
    ("class<-", "x value", Split(set_class)),
    ("oldClass<-", "x value", Split(|this, call| set(this, &call[0], "class", &call[1]))),
    ("oldClass", "x", Split(|this, call| get(this, &call[0], "class"))),
    ("is.object", "x", Split(is_object)),
    ("unclass", "x", Split(|this, call| set(this, &call[0], "class", &Value::Null))),
    (
        "class",
        "x",
        Split(|this, call| {
            class_of(this, &call[0]).map(|class| this.texts(class.iter().map(|name| Some(name.as_str()))).into())
        }),
    ),
    ("inherits", "x what which @forces x what which", Split(inherits)),
    (".attribute_names", "x", Split(attribute_names)),
];

pub(super) fn length_of(this: &mut Codegen, value: &Value) -> Flow<Value> {
    let length = if value.is_function() { this.ir().int(1) } else { this.vector(value)?.length };
    let length = this.ir().settled(length);
    Ok(this.scalar(Type::Integer, length))
}

fn attribute_names(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let vector = this.vector(&call[0])?;
    Ok(this.texts(vector.attributes.iter().map(|(name, _)| Some(&**name))).into())
}

fn is_object(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    if matches!(call[0], Value::Opaque(_)) {
        this.vector(&call[0])?;
    }
    Ok(this.flag(call[0].is_object()))
}

/// As `length(x)`, with any method.
pub(super) fn dispatched_length(this: &mut Evaluator, value: &Value) -> Flow<Value> {
    if value.is_object() { this.call_library("length", vec![value.clone()]) } else { length_of(this, value) }
}

fn get(this: &mut Evaluator, value: &Value, name: &str) -> Flow<Value> {
    if name == "class" && value.is_object() {
        let classes = this.explicit_classes(value);
        return Ok(this.texts(classes.iter().map(|class| Some(class.as_str()))).into());
    }
    if value.is_function() {
        let Some(function) = this.importer().node_of(value) else { return Ok(Value::Null) };
        return this.import_path(Path::Attribute(function, name.into()), &format!("the attribute \"{name}\""));
    }
    let vector = this.vector(value)?;
    Ok(match name {
        "names" => vector.names().map_or(Value::Null, |names| Vector { length: vector.length, ..names.clone() }.into()),
        _ => vector.attribute(name).cloned().unwrap_or(Value::Null),
    })
}

fn attr(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (mut name, exact) = (this.known_text(&call[1])?, this.known_flag(&call[2], false)?);
    let own: Vec<_> = call[0]
        .as_vector()
        .iter()
        .flat_map(|vector| &vector.attributes)
        .map(|(name, _)| Some(name.to_string()))
        .collect();
    if let Some(at) = partial_match(&name, &own).filter(|_| !exact) {
        name = own[at].clone().unwrap_or(name);
    }
    if name == "row.names" && !this.is_in_prelude(call.frame) {
        return this.call_library(".frame_stored_rows", vec![call[0].clone()]);
    }
    get(this, &call[0], &name)
}

fn class_of(this: &mut Codegen, value: &Value) -> Flow<Vec<String>> {
    let implicit: &[&str] = match value {
        Value::Null => &["NULL"],
        object if object.is_object() => return Ok(this.explicit_classes(object)),
        Value::Language(code) => &[code.class()],
        Value::Environment(_) => &["environment"],
        function if function.is_function() => &["function"],
        _ => match &*this.vector(value)? {
            vector if vector.dim().is_some_and(|dim| dim.len() == 2) => &["matrix", "array"],
            vector if vector.dim().is_some() => &["array"],
            vector if vector.ty == Type::Double => &["numeric"],
            vector => &[vector.ty.name()],
        },
    };
    Ok(implicit.iter().map(ToString::to_string).collect())
}

fn inherits(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (own, wanted) = (class_of(this, &call[0])?, this.known_texts(&call[1])?);
    if call[1] == Value::Null {
        return this.fail("'what' must be a character vector");
    }
    if call[2].as_vector().is_some_and(|which| which.ty != Type::Logical) {
        return this.fail("'which' must be a length 1 logical vector");
    }
    if this.known_flag(&call[2], false)? {
        let position =
            |class: &Option<String>| own.iter().position(|own| Some(own) == class.as_ref()).map_or(0, |at| at + 1);
        let positions = wanted.iter().map(|class| this.ir().int(position(class) as i32)).collect();
        return Ok(this.items(Type::Integer, positions).into());
    }
    Ok(this.flag(wanted.iter().flatten().any(|class| own.contains(class))))
}

fn set_any(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    match &*this.known_text(&call[1])? {
        // The prelude has a form of its own for these.
        "row.names" if !this.is_in_prelude(call.frame) => {
            this.call_library(".frame_store_rows", vec![call[0].clone(), call[2].clone()])
        }
        "dim" => reshape_keeping_names(this, call),
        name => set(this, &call[0], name, &call[2]),
    }
}

/// Of the ways to set dimensions, only `dim<-` takes the names away.
fn reshape_keeping_names(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let shaped = set(this, &call[0], "dim", &call[2])?;
    let Some(names) = call[0].as_vector().and_then(|target| target.attribute("names")) else { return Ok(shaped) };
    // `structure` makes them the labels of a lone dimension, but `attr<-` leaves them beside it.
    if shaped.as_vector().and_then(Vector::dim).is_some_and(|dim| dim.len() == 1) && !this.is_in_prelude(call.frame) {
        return this.leave("it gave one dimension to a vector that has names");
    }
    set(this, &shaped, "names", names)
}

/// The name of a plain type converts the value instead.
fn set_class(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let plain =
        ["numeric", "double", "integer", "logical", "character", "complex", "list", "function", "matrix", "array"];
    let class = match &this.known_as_texts(&call[1])?[..] {
        [Some(class)] if plain.contains(&class.as_str()) => call[1].clone(),
        [Some(first), Some(second)] if first == "matrix" && second == "array" && this.r_version() >= 403 => {
            this.text("matrix")
        }
        _ => return set(this, &call[0], "class", &call[1]),
    };
    let unclassed = set(this, &call[0], "class", &Value::Null)?;
    this.call_library(".as_plain_class", vec![unclassed, class])
}

fn set(this: &mut Evaluator, target: &Value, name: &str, value: &Value) -> Flow<Value> {
    if *target == Value::Null {
        return if *value == Value::Null { Ok(Value::Null) } else { this.fail("attempt to set an attribute on NULL") };
    }
    match target {
        Value::Closure(closure) if name == "class" => {
            let classes = this.known_texts(value)?.into_iter().flatten().collect();
            return Ok(Value::Closure(Rc::new(Closure { classes, ..Closure::clone(closure) })));
        }
        Value::Library(_) if name == "class" && *value == Value::Null => return Ok(target.clone()),
        _ => {}
    }
    let mut vector = (*this.vector(target)?).clone();
    let checked = match name {
        "names" if vector.dim().is_some_and(|dim| dim.len() == 1) => {
            let names = (*value != Value::Null).then(|| checked_names(this, &vector, value)).transpose()?;
            let dimnames = names.map_or(Value::Null, |names| this.list(vec![names]).into());
            return set(this, target, "dimnames", &dimnames);
        }
        "dim" => {
            ["names", "dimnames"].iter().for_each(|dropped| vector.set(dropped, Value::Null));
            if *value == Value::Null { Value::Null } else { checked_dim(this, &vector, value)? }
        }
        _ if *value == Value::Null => Value::Null,
        "names" => checked_names(this, &vector, value)?,
        "dimnames" => return with_dimnames(this, &vector, value),
        "class" if value.as_vector().is_some_and(|classes| classes.ty != Type::Character) => {
            return this.fail("attempt to set invalid 'class' attribute");
        }
        "class" => checked_class(this, value)?,
        "tsp" => {
            let rows = this.scalar(Type::Integer, vector.dim().map_or(vector.length, |dim| dim[0]));
            this.call_library(".series_times", vec![value.clone(), rows])?
        }
        _ if value.contains(&|inner| matches!(inner, Value::Union(_))) => {
            return this.refuse("The type of this attribute depends on the data, and it must not.", None);
        }
        _ => value.clone(),
    };
    vector.set(name, checked);
    Ok(vector.into())
}

fn labels(this: &mut Evaluator, value: &Value) -> Flow<Rc<Vector>> {
    let text = this.call_library("as.character", vec![value.clone()])?;
    this.vector(&text)
}

fn checked_names(this: &mut Evaluator, vector: &Vector, value: &Value) -> Flow<Value> {
    let names = labels(this, value)?;
    let (longer, shorter) = (
        this.ir().binary(Op::Less, vector.length, names.length),
        this.ir().binary(Op::Less, names.length, vector.length),
    );
    this.fail_if(longer, "'names' attribute must be the same length as the vector")?;
    if this.rules_out(shorter, "there is a name for each value")? {
        let length = if this.vars().is_constant(names.length) { names.length } else { vector.length };
        return Ok(Vector { length, ..names.bare() }.into());
    }
    let all = this.positions_to(vector.length);
    Ok(gather(this, &names, names.length, &all)?.into())
}

fn checked_dim(this: &mut Codegen, vector: &Vector, value: &Value) -> Flow<Value> {
    let given = this.atomic(value)?;
    if given.dim().is_some() {
        return this.leave("the extents of an array were in an array themselves");
    }
    let Some(rank) = this.listed_length(&given)?.filter(|&rank| rank > 0) else {
        return this.refuse("The number of an array's dimensions must be known before the function runs.", None);
    };
    let (mut extents, mut product) = (Vec::new(), this.ir().int(1));
    for at in 0..rank {
        let cell = this.cell_at(&given, at);
        let extent = this.scalar(given.ty, cell);
        extents.push(count_from(this, &extent, "the dims contain missing or negative values")?);
        product = this.multiply_lengths(product, extents[at])?;
    }
    let mismatch = this.ir().differ(product, vector.length);
    this.fail_if(mismatch, "dims do not match the length of object")?;
    Ok(this.items(Type::Integer, extents).with("names", given.vector_attribute("names").cloned()).into())
}

fn with_dimnames(this: &mut Evaluator, array: &Vector, value: &Value) -> Flow<Value> {
    let given = this.vector(value)?;
    if value.is_object() {
        return this.refuse("A list with a class cannot be compiled as `dimnames`.", Some("Use unclass() on it."));
    }
    if given.ty == Type::List && given.fields().is_none() {
        return this.refuse("The length of this list of `dimnames` is not known until the function runs.", None);
    }
    let (Some(extents), Some(fields)) = (array.dim(), given.fields()) else {
        return this.fail(if array.dim().is_none() {
            "'dimnames' applied to non-array"
        } else {
            "'dimnames' must be a list"
        });
    };
    if fields.len() > extents.len() {
        return this.fail("length of 'dimnames' must match that of 'dims'");
    }
    let mut checked = vec![Value::Null; extents.len()];
    for (at, field) in fields.iter().enumerate().filter(|(_, field)| **field != Value::Null) {
        // Unlike `names<-`, it asks no method for the text, so that a date becomes its number.
        let plain = field.as_vector().filter(|_| field.is_object() && !this.is_factor(field));
        let names = labels(this, &plain.map_or(field.clone(), |object| object.bare().into()))?;
        let empty = this.ir().with(Op::Equal, names.length, 0);
        let empty = this.rarely(empty, "a dimension that is labelled is not empty")?;
        checked[at] = this.branch(empty, &mut |this, empty| {
            if empty {
                return Ok(Value::Null);
            }
            let mismatch = this.ir().differ(names.length, extents[at]);
            this.fail_if(mismatch, "length of 'dimnames' not equal to array extent")?;
            // R converts other types, but takes strings as they are.
            let own = field.as_vector().filter(|given| given.ty == Type::Character && !field.is_object());
            Ok(names
                .bare()
                .with("names", own.filter(|own| own.dim().is_none()).and_then(|own| own.names().cloned()))
                .into())
        })?;
    }
    let (blank, rank) = (this.ir().int(EMPTY_STRING), this.ir().int(extents.len() as i32));
    let mut titles = given.names().cloned();
    if let Some(short) = titles.as_mut().filter(|_| fields.len() < extents.len()) {
        *short = padded(this, short, given.length, rank, blank)?;
    }
    this.split_all(&checked, &mut |this, checked| {
        let dimnames = (!fields.is_empty()).then(|| this.list(checked.to_vec()).with("names", titles.clone()));
        Ok(array.clone().with("dimnames", dimnames).into())
    })
}

fn checked_class(this: &mut Codegen, value: &Value) -> Flow<Value> {
    let classes = this.known_texts(value)?;
    Ok(if classes.is_empty() { Value::Null } else { this.texts(classes.iter().map(Option::as_deref)).into() })
}
