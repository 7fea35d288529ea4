//! Values that must be known while compiling. The inputs that they depend on are compiled in.

use super::value::{Data, Type, Value, Vector};
use super::{Flow, Specialiser, Stop};
use crate::ir::Var;

const LONGEST_LISTED: usize = 10_000;

impl Specialiser<'_, '_> {
    pub fn known_length(&self, vector: &Vector) -> Option<usize> {
        self.ir.known_int(vector.length).map(|length| length as usize)
    }

    /// The known length of a vector whose cells the compiler must take one by one.
    pub fn listed_length(&self, vector: &Vector) -> Flow<Option<usize>> {
        match self.known_length(vector) {
            Some(length) if length > LONGEST_LISTED => {
                self.refuse(format!("At most {LONGEST_LISTED} values can be compiled here, not {length}."), None)
            }
            length => Ok(length),
        }
    }

    pub fn is_constant(&self, vector: &Vector) -> bool {
        let constant = |var: &Var| self.ir.vars.is_constant(*var);
        constant(&vector.length)
            && match &vector.data {
                Data::Items(items) => items.iter().all(constant),
                Data::Range { first, step, .. } => constant(first) && constant(step),
                Data::Array(array) => constant(array),
                Data::Fields(fields) => fields.iter().all(|field| field.leaves().iter().all(constant)),
                Data::Sequence(_) => false,
            }
    }

    /// The vector with constant cells; inputs that it depends on are compiled in.
    pub fn known(&mut self, vector: &Vector) -> Flow<Vec<Var>> {
        let cells = match self.listed_length(vector)? {
            Some(length) => (0..length).map(|at| self.cell_at(vector, at)).collect(),
            None => vec![vector.length],
        };
        let unknown: Vec<Var> = cells.iter().copied().filter(|&cell| !self.ir.vars.is_constant(cell)).collect();
        if unknown.is_empty() {
            Ok(cells)
        } else if unknown.into_iter().fold(false, |pinned, cell| self.pin(cell) | pinned) {
            Err(Stop::Restart)
        } else {
            self.refuse(
                "A value here must be known before the function runs, but it is computed as each element runs.",
                Some("Compute it outside the function and pass it in, or write it as a constant."),
            )
        }
    }

    pub fn known_texts(&mut self, value: &Value) -> Flow<Vec<Option<String>>> {
        let vector = self.atomic(value)?;
        let mut texts = Vec::new();
        for cell in self.known(&vector)? {
            let code = self.coerce_cell(cell, vector.ty, Type::Character)?;
            match self.ir.vars.as_int(code).and_then(|code| self.strings.text(code)) {
                Some(text) => texts.push(text),
                None => return self.refuse("This text cannot be worked out on a device.", None),
            }
        }
        Ok(texts)
    }

    pub fn known_text(&mut self, value: &Value) -> Flow<String> {
        match &self.known_texts(value)?[..] {
            [Some(text)] => Ok(text.clone()),
            _ => self.refuse("A single string is needed here.", None),
        }
    }

    pub fn known_flag(&mut self, value: &Value, default: bool) -> Flow<bool> {
        if *value == Value::Missing {
            return Ok(default);
        }
        let cell = self.single_as(value, Type::Logical)?;
        let vector = self.items(Type::Logical, vec![cell]);
        let known = self.known(&vector)?;
        Ok(self.ir.vars.as_int(known[0]) != Some(0))
    }
}
