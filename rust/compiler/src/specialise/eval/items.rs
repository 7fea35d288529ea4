//! The items of lists, whose columns may have to be asked of the host.

use super::Evaluator;
use super::raw::is_raw;
use crate::ir::Var;
use crate::specialise::flow::Flow;
use crate::specialise::value::{Value, Vector};

impl Evaluator<'_, '_> {
    /// As `x[[index + 1]]`, for an index that is in range.
    pub fn item(&mut self, vector: &Vector, index: Var) -> Flow<Value> {
        if is_raw(vector) {
            let byte = self.item_at(vector, index)?;
            return self.vector(&byte).map(|byte| self.as_raw(&byte));
        }
        let is_unsettled = vector.fields().is_some_and(|fields| !fields.is_empty()) && self.known_int(index).is_none();
        let columns = if is_unsettled { self.importer.host_sequence(&mut self.code, vector)? } else { None };
        match columns {
            Some(sequence) => self.read_columns(&sequence, index),
            None => self.item_at(vector, index),
        }
    }

    /// As `as.list(x)[[index + 1]]`: the items of a factor stay factors.
    pub fn list_item(&mut self, vector: &Vector, index: Var) -> Flow<Value> {
        let item = self.item(vector, index)?;
        let Some(cell) = item.as_vector().filter(|_| self.inherits(vector, "factor")) else { return Ok(item) };
        let kept = |name| vector.attribute(name).cloned();
        Ok(cell.clone().with("levels", kept("levels")).with("class", kept("class")).into())
    }
}
