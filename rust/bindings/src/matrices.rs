//! A `gpuMatrix` as compiled code sees it: a plain matrix whose cells are on a device already.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use extendr_api::Robj;

use crate::callbacks::Callbacks;
use crate::failure::{Failure, abandon};
use crate::resident::Resident;
use crate::sexp::Sexp;
use crate::text;

pub struct Matrix {
    pub resident: Rc<Resident>,
    /// A named list.
    attributes: Robj,
    /// Fetched only if the compiler has to know the values, as for a single number.
    cells: OnceCell<Robj>,
}

impl Matrix {
    pub fn attribute_names(&self) -> Vec<String> {
        Sexp::from(&self.attributes)
            .attribute("names")
            .map(text::all)
            .unwrap_or_default()
            .into_iter()
            .flatten()
            .collect()
    }

    pub fn attribute(&self, name: &str) -> Option<Sexp> {
        Some(Sexp::from(&self.attributes).item(self.attribute_names().iter().position(|own| own == name)?))
    }

    pub fn cells(&self) -> Sexp {
        self.cells.get_or_init(|| self.resident.download().unwrap_or_else(|failure| abandon(failure))).into()
    }
}

/// The matrices that one call has come across.
pub struct Matrices {
    callbacks: Callbacks,
    known: RefCell<HashMap<Sexp, Rc<Matrix>>>,
}

impl Matrices {
    pub fn new(callbacks: Callbacks) -> Self {
        Self { callbacks, known: RefCell::default() }
    }

    /// `None` for any other object. The object must outlive the call.
    pub fn get(&self, object: Sexp) -> Option<Rc<Matrix>> {
        if !object.is_s4() || object.attribute("gpuAddress").is_none() {
            return None;
        }
        if let Some(matrix) = self.known.borrow().get(&object) {
            return Some(matrix.clone());
        }
        let answer = self.callbacks.call("gpu_matrix_parts", &[object]);
        let parts = Sexp::from(&answer);
        if parts.length() == 0 {
            return None;
        }
        let Some(resident) = Resident::behind(parts.item(0)) else {
            abandon(Failure::Device(text::first(parts.item(1)).unwrap_or_default()))
        };
        resident.wait().unwrap_or_else(|failure| abandon(failure));
        let matrix = Rc::new(Matrix { resident, attributes: parts.item(1).protect(), cells: OnceCell::new() });
        self.known.borrow_mut().insert(object, matrix.clone());
        Some(matrix)
    }
}
