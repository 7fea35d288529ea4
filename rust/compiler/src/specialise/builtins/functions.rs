//! Calling a function that is given by name, or with its arguments in a list.

use super::unlist::{flatten_list, with_class};
use crate::specialise::eval::Run::Split;
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::Flow;
use crate::specialise::value::{FrameId, Type, Value, Vector, item_templates};

pub const TABLE: Table = &[
    ("do.call", "what args quote @forces args quote what", Split(do_call)),
    (
        ".library_function",
        "name",
        Split(|this, call| this.known_text(&call[0]).map(|name| Value::Library(name.into()))),
    ),
];

fn do_call(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (function, list) = (this.match_function(&call[0], call.frame)?, this.vector(&call[1])?);
    let quotes = this.known_flag(&call[2], false)?;
    if list.ty != Type::List {
        return this.fail("second argument must be a list");
    }
    let name = if let Value::Library(name) = &function { &**name } else { "" };
    let joined = match name {
        _ if list.fields().is_some() => None,
        "cbind" | "rbind" if has_other_method(this, name, &list, "data.frame", call.frame)? => None,
        "cbind" | "rbind" => return this.call_library(&format!(".{name}_list"), vec![call[1].clone()]),
        "c" => joined_items(this, name, &list, call.frame)?,
        "sum" | "prod" | "min" | "max" | "range" if list.names().is_none() => {
            joined_items(this, name, &list, call.frame)?
        }
        _ => None,
    };
    match joined {
        Some(all) if name == "c" => Ok(all),
        Some(all) => this.call_with(&function, &[all], call.frame),
        None => {
            let mut args = this.as_arguments(&call[1])?;
            for arg in args.iter_mut().filter(|arg| !quotes && arg.value.alternatives().iter().any(is_code)) {
                let reason = "`do.call` would evaluate the code among its arguments, which cannot be compiled.";
                arg.value = Value::opaque(reason.into(), Some("Pass the value instead."));
            }
            this.call(&function, args, call.frame)
        }
    }
}

fn is_code(value: &Value) -> bool {
    matches!(value, Value::Language(_))
}

/// Whether `generic` has a method for an item that is not of the `known` class.
fn has_other_method(this: &mut Evaluator, generic: &str, list: &Vector, known: &str, frame: FrameId) -> Flow<bool> {
    for form in item_templates(list).iter().flat_map(Value::alternatives) {
        let is_known = form.as_vector().is_some_and(|item| this.inherits(item, known));
        if !is_known && this.has_method_for(generic, form, frame)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The items end to end, unless `generic` has a method that might join them in another way.
fn joined_items(this: &mut Evaluator, generic: &str, list: &Vector, frame: FrameId) -> Flow<Option<Value>> {
    let mut forms = item_templates(list).iter().flat_map(Value::alternatives);
    let are_dates = forms.all(|form| this.explicit_classes(form) == ["Date"]);
    if !are_dates && has_other_method(this, generic, list, "factor", frame)? {
        return Ok(None);
    }
    let joined = flatten_list(this, list, false, generic == "c")?;
    if are_dates { with_class(this, &joined, "Date") } else { Ok(joined) }.map(Some)
}
