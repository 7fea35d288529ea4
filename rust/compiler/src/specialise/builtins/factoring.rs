//! Factorisations that R does itself, once, so that their signs and ties are its own.

use crate::specialise::eval::Run::Split;
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::Flow;
use crate::specialise::value::Value;

pub const TABLE: Table = &[(".by_r", ".function ...", Split(by_r))];

fn by_r(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let function = this.known_text(&call[0])?;
    Ok(this.call_in_r(&function, &call.dots)?.unwrap_or(Value::Null))
}
