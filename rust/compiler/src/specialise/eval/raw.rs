//! Raw vectors, as far as the bits of integers need them.
//!
//! One is a vector of integers with the class `raw`, for which the prelude has a few methods, and an attribute that
//! cannot be returned. No other built-in may see it, so it is never taken for the integers.

use super::Evaluator;
use super::table::Run::Split;
use super::table::Table;
use crate::specialise::flow::Flow;
use crate::specialise::value::{Value, Vector};

const MARK: &str = "#raw";
const REASON: &str = "A raw vector can only be subscripted, reversed, compared or converted to numbers.";
const HINT: &str = "Convert it first with as.integer().";

pub const TABLE: Table = &[
    (".raw", "bytes", Split(|this, call| this.vector(&call[0]).map(|bytes| this.as_raw(&bytes)))),
    (
        ".raw_bytes",
        "x",
        Split(|_, call| {
            Ok(call[0].as_vector().filter(|vector| is_raw(vector)).map_or(Value::Null, |raw| raw.bare().into()))
        }),
    ),
];

pub(super) fn is_raw(vector: &Vector) -> bool {
    vector.attribute(MARK).is_some()
}

impl Evaluator<'_, '_> {
    pub(super) fn as_raw(&mut self, bytes: &Vector) -> Value {
        let mark = Value::opaque(REASON.into(), Some(HINT));
        bytes.bare().with("class", Some(self.text("raw"))).with(MARK, Some(mark)).into()
    }

    /// Refuses to hand a raw vector to a built-in that does not know it.
    pub(super) fn check_not_raw(&self, builtin: &str, arguments: &[Value]) -> Flow<()> {
        let has_raw = arguments.iter().flat_map(Value::alternatives).filter_map(Value::as_vector).any(is_raw);
        if has_raw && !matches!(builtin, ".raw_bytes" | "length") { self.refuse(REASON, Some(HINT)) } else { Ok(()) }
    }

    /// Only `lapply()` could put one in a list without handing it to a built-in.
    pub(super) fn check_holds_no_raw(&self, builtin: &str, result: &Value) -> Flow<()> {
        let holds_raw = builtin == ".each" && result.contains(&|part| part.as_vector().is_some_and(is_raw));
        if holds_raw { self.refuse(REASON, Some(HINT)) } else { Ok(()) }
    }
}
