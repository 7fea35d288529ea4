//! Tells the stock objects that a twin was written for from those that someone has edited.

use crate::specialise::eval::Evaluator;
use crate::specialise::eval::table::Run::Split;
use crate::specialise::eval::table::{Invocation, Table};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Type, Value};

pub const TABLE: Table = &[
    (
        ".stand_in_reason",
        "x",
        Split(|this, call| Ok(this.text(if let Value::Opaque(opaque) = &call[0] { &opaque.reason } else { "" }))),
    ),
    (
        ".library_name",
        "f",
        Split(|this, call| Ok(this.text(if let Value::Library(name) = &call[0] { name } else { "" }))),
    ),
    (".are_as_made", "items maker", Split(are_as_made)),
    (".package_version", "name", Split(package_version)),
];

fn package_version(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let name = this.known_text(&call[0])?;
    let version = this.importer.package_version(&name);
    Ok(this.constant(Type::Integer, version))
}

fn are_as_made(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (items, maker) = (this.as_arguments(&call[0])?, this.known_text(&call[1])?);
    let names: Vec<String> = items.iter().map(|item| format!("{:?}", item.name.as_deref().unwrap_or(""))).collect();
    let values: Vec<Value> = items.into_iter().map(|item| item.value).collect();
    let verdict = this.importer.are_as_made(&values, &format!("{maker}[c({})]", names.join(", ")));
    Ok(this.flag(verdict))
}
