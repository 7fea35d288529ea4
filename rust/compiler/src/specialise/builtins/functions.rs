//! Calling a function that is given by name, or with its arguments in a list.

use super::unlist::flatten_list;
use crate::specialise::eval::Run::Split;
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Type, Value};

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
    // Values are never evaluated again, so quoting them changes nothing.
    this.known_flag(&call[2], false)?;
    if list.ty != Type::List {
        return this.fail("second argument must be a list");
    }
    let name = if let Value::Library(name) = &function { &**name } else { "" };
    match name {
        "cbind" | "rbind" if list.fields().is_none() => {
            this.call_library(&format!(".{name}_list"), vec![call[1].clone()])
        }
        "c" if list.fields().is_none() => flatten_list(this, &list, false, true),
        "sum" | "prod" | "min" | "max" | "range" if list.fields().is_none() && list.names().is_none() => {
            let all = flatten_list(this, &list, false, false)?;
            this.call_with(&function, &[all], call.frame)
        }
        _ => this.as_arguments(&call[1]).and_then(|args| this.call(&function, args, call.frame)),
    }
}
