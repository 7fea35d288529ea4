//! Turns what the engine returns into R values.

use extendr_api::Robj;
use extendr_ffi::{self as ffi, SEXP, SEXPTYPE};
use gpuapply::embed::{Condition, Explanation, Object, Outcome, Results, Values};

use crate::datum::{Datum, copied, filled, record};
use crate::sexp::{Sexp, guarded};
use crate::text::Originals;

unsafe extern "C" {
    fn Rf_installTrChar(string: SEXP) -> SEXP;
}

/// An unprotected R object. This skips extendr, whose bookkeeping is slow for millions of objects.
///
/// # Safety
/// R may raise an error, so this must run under [`guarded`].
unsafe fn build(object: &Object, strings: &Originals) -> SEXP {
    // SAFETY: each object is protected, or stored in one that is, before the next is allocated.
    unsafe {
        let built = ffi::Rf_protect(match &object.values {
            Values::Null => ffi::R_NilValue,
            Values::Logical(values) => copied(SEXPTYPE::LGLSXP, values, ffi::LOGICAL),
            Values::Integer(values) => copied(SEXPTYPE::INTSXP, values, ffi::INTEGER),
            Values::Double(values) => copied(SEXPTYPE::REALSXP, values, ffi::REAL),
            Values::Complex(values) => copied(SEXPTYPE::CPLXSXP, values, ffi::COMPLEX),
            Values::Character(texts) => filled(SEXPTYPE::STRSXP, texts, |text| strings.write(text.as_deref())),
            Values::List(items) => filled(SEXPTYPE::VECSXP, items, |item| build(item, strings)),
        });
        for (name, value) in &object.attributes {
            let name = Rf_installTrChar(ffi::Rf_protect(strings.write(Some(name))));
            ffi::Rf_setAttrib(built, name, ffi::Rf_protect(build(value, strings)));
            ffi::Rf_unprotect(2);
        }
        ffi::Rf_unprotect(1);
        built
    }
}

fn object(values: Values, attributes: Vec<(String, Object)>, strings: &Originals) -> Robj {
    let object = Object { values, attributes };
    let mut built = Robj::from(());
    // SAFETY: `build` only borrows.
    unsafe { guarded(&mut || built = Sexp(build(&object, strings)).protect()) };
    built
}

fn attribute_list(attributes: Vec<(String, Object)>, strings: &Originals) -> Robj {
    if attributes.is_empty() {
        return ().into();
    }
    let (names, values) = attributes.into_iter().map(|(name, value)| (Some(name), value)).unzip();
    let names = Object { values: Values::Character(names), attributes: Vec::new() };
    object(Values::List(values), vec![("names".to_owned(), names)], strings)
}

/// Gives a vector that nothing else refers to the attributes in a named list, without copying it.
pub fn set_attributes(vector: Sexp, attributes: Sexp) {
    let names = crate::text::all(attributes.attribute("names").unwrap_or(attributes));
    let pairs =
        names.iter().enumerate().filter_map(|(i, name)| Some((Sexp::symbol(name.as_ref()?)?, attributes.item(i))));
    let pairs: Vec<(Sexp, Sexp)> = pairs.collect();
    // SAFETY: the closure only borrows, and R checks each attribute.
    unsafe {
        guarded(&mut || {
            for (name, value) in &pairs {
                ffi::Rf_setAttrib(vector.0, name.0, value.0);
            }
        });
    }
}

/// R counts elements from one, and there may be more than an integer holds.
fn element_number(element: usize) -> f64 {
    element as f64 + 1.0
}

fn condition(condition: &Condition) -> Datum {
    record!(
        element = element_number(condition.element),
        count = condition.count as f64,
        message = condition.message.as_str(),
        exact = condition.exact,
        location = condition.location.as_ref().map(ToString::to_string)
    )
}

/// `dense` is the vector that the session last allocated.
pub fn outcome(outcome: Outcome, dense: Robj, strings: &Originals, sets_seed: bool) -> Datum {
    let Outcome { results, is_first_error, warnings, failed, failures, left_to_host, reason_left, report } = outcome;
    let error = results.as_ref().err().map(|error| {
        if is_first_error { condition(error) } else { condition(&Condition { exact: false, ..error.clone() }) }
    });
    let (values, width, attributes) = match results {
        Ok(Results::Dense { width, attributes, .. }) => (dense, Some(width as f64), attributes),
        Ok(Results::Objects(objects)) => (object(Values::List(objects), Vec::new(), strings), None, Vec::new()),
        Err(_) => (().into(), None, Vec::new()),
    };
    let seconds = report.seconds;
    record!(
        values = values,
        width = width,
        attributes = attribute_list(attributes, strings),
        error = error,
        warnings = Datum::list(warnings.iter().map(condition)),
        failed = failed.into_iter().map(element_number).collect::<Vec<_>>(),
        survived = Datum::list(failures.iter().map(condition)),
        left = left_to_host.into_iter().map(element_number).collect::<Vec<_>>(),
        reason_left = reason_left.as_ref().map(condition),
        sets_seed = sets_seed,
        schedule = report.schedule,
        cached = report.cached,
        scratch = report.scratch_bytes_per_element as f64,
        seconds = vec![seconds.compile, seconds.build, seconds.upload, seconds.kernel, seconds.download]
    )
}

pub fn explanation(explanation: Explanation) -> Datum {
    let (names, types): (Vec<String>, Vec<String>) = explanation.inputs.into_iter().unzip();
    record!(
        names = names,
        types = types,
        result = explanation.result,
        schedule = explanation.schedule,
        costliest = explanation.costliest,
        kernel = explanation.kernel_name,
        source = explanation.source
    )
}
