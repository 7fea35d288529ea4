//! Vectors such as `1:n`, which R keeps as a length, a start and a step until something needs their cells. Native code,
//! as in data.table, may then change the cells and leave that description behind.

use extendr_ffi::{self as ffi, SEXPTYPE};

use crate::sexp::Sexp;

/// The start and the step. R has no test for the class, but no other keeps just these beside the length.
fn description(vector: Sexp) -> Option<(f64, f64)> {
    if !vector.is_altrep() || !matches!(vector.kind(), SEXPTYPE::INTSXP | SEXPTYPE::REALSXP) {
        return None;
    }
    // SAFETY: the vector is an ALTREP object.
    let state = Sexp(unsafe { ffi::R_altrep_data1(vector.0) });
    if state.kind() != SEXPTYPE::REALSXP || state.length() != 3 {
        return None;
    }
    // SAFETY: checked above, and the numbers are copied at once.
    let &[length, first, step] = (unsafe { state.values::<f64>(3) }) else { return None };
    (length == vector.length() as f64 && length > 0.0 && step.abs() == 1.0).then_some((first, step))
}

/// Whether it has cells that differ from its description.
pub fn is_changed(vector: Sexp) -> bool {
    let Some((first, step)) = description(vector) else { return false };
    let differs = |(at, cell): (usize, f64)| cell != first + step * at as f64;
    // SAFETY: the cells exist, are of the type matched, and are used at once.
    unsafe {
        !ffi::DATAPTR_OR_NULL(vector.0).is_null()
            && match vector.kind() {
                SEXPTYPE::INTSXP => {
                    vector.values::<i32>(vector.length()).iter().copied().map(f64::from).enumerate().any(differs)
                }
                _ => vector.values::<f64>(vector.length()).iter().copied().enumerate().any(differs),
            }
    }
}

/// The first value of an integer `from:to` that counts up.
pub fn range_start(vector: Sexp) -> Option<i32> {
    let (first, _) = description(vector).filter(|&(_, step)| step == 1.0 && vector.kind() == SEXPTYPE::INTSXP)?;
    let last = vector.length() - 1;
    // SAFETY: it is an integer vector with these cells.
    let ends = [0, last].map(|at| f64::from(unsafe { ffi::INTEGER_ELT(vector.0, at as isize) }));
    (ends == [first, first + last as f64] && !is_changed(vector)).then_some(first as i32)
}
