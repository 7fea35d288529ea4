//! Turns what the engine returns into R values.

use extendr_api::Robj;
use extendr_ffi::{self as ffi, SEXP, SEXPTYPE};
use gpuapply::embed::{Condition, Explanation, Object, Outcome, Results, TableColumn, Tally, Total, Values};

use crate::datum::{Datum, copied, filled, record};
use crate::sexp::{Sexp, guarded};
use crate::text::Originals;

unsafe extern "C" {
    fn Rf_installTrChar(string: SEXP) -> SEXP;
    fn Rf_lang2(function: SEXP, argument: SEXP) -> SEXP;
    fn Rf_eval(code: SEXP, environment: SEXP) -> SEXP;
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
        if matches!(&object.attributes[..], [(mark, _)] if mark == "#code") {
            let parse = ffi::Rf_protect(Rf_lang2(ffi::Rf_install(c"str2lang".as_ptr()), built));
            let code = Rf_eval(parse, ffi::R_BaseEnv);
            ffi::Rf_unprotect(2);
            return code;
        }
        for (name, value) in &object.attributes {
            let name = Rf_installTrChar(ffi::Rf_protect(strings.write(Some(name))));
            ffi::Rf_setAttrib(built, name, ffi::Rf_protect(build(value, strings)));
            ffi::Rf_unprotect(2);
        }
        ffi::Rf_unprotect(1);
        built
    }
}

pub fn object(values: Values, attributes: Vec<(String, Object)>, strings: &Originals) -> Robj {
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

/// The block for a table from the element `first` on. `rooms` has its columns of numbers.
fn table(first: usize, columns: Vec<(String, TableColumn)>, rooms: &[Robj], strings: &Originals) -> Datum {
    let column = |(at, (name, TableColumn { texts, attributes })): (usize, (String, TableColumn))| {
        let cells =
            texts.map_or_else(|| rooms[at].clone(), |texts| object(Values::Character(texts), Vec::new(), strings));
        set_attributes(Sexp::from(&cells), Sexp::from(&attribute_list(attributes, strings)));
        (Some(name), cells)
    };
    let (names, columns): (Vec<_>, Vec<Robj>) = columns.into_iter().enumerate().map(column).unzip();
    let labels = object(Values::Character(names), Vec::new(), strings);
    record!(element = element_number(first), labels = labels, columns = Datum::list(columns))
}

fn total(Total { first, count, kind, cells, attributes }: Total, strings: &Originals) -> Datum {
    record!(
        element = element_number(first),
        count = count as f64,
        kind = kind.map_or("other", |kind| ["logical", "integer", "double"][kind as usize]),
        width = cells.len() as f64,
        attributes = attribute_list(attributes, strings),
        tallies = cells.iter().flat_map(Tally::to_numbers).collect::<Vec<_>>()
    )
}

/// `dense` and `columns` are the session's room. The job's elements start at `first`.
pub fn outcome(
    outcome: Outcome,
    (dense, columns): (Robj, Vec<Robj>),
    first: usize,
    strings: &Originals,
    sets_seed: bool,
) -> Datum {
    let Outcome { results, is_first_error, warnings, failed, failures, left_to_host, reason_left, sayings, report } =
        outcome;
    let (mut blocks, mut valued) = (Vec::new(), Vec::new());
    let error = results.as_ref().err().map(|error| {
        if is_first_error { condition(error) } else { condition(&Condition { exact: false, ..error.clone() }) }
    });
    let (values, width, attributes) = match results {
        Ok(Results::Dense { width, attributes, .. }) => (dense, Some(width as f64), attributes),
        Ok(Results::Objects(objects)) => (object(Values::List(objects), Vec::new(), strings), None, Vec::new()),
        Ok(Results::Table { columns: named, others }) => {
            blocks.extend((!named.is_empty()).then(|| table(first, named, &columns, strings)));
            valued.extend(others.iter().map(|&(element, _)| element_number(element)));
            (
                object(Values::List(others.into_iter().map(|(_, it)| it).collect()), Vec::new(), strings),
                None,
                Vec::new(),
            )
        }
        Ok(Results::Totals(totals)) => {
            blocks.extend(totals.into_iter().map(|own| total(own, strings)));
            (().into(), None, Vec::new())
        }
        Err(_) => (().into(), None, Vec::new()),
    };
    let said_by: Vec<f64> = sayings.iter().map(|saying| element_number(saying.element)).collect();
    let (functions, arguments): (Vec<String>, Vec<Object>) =
        sayings.into_iter().map(|it| (it.function, it.arguments)).unzip();
    let seconds = report.seconds;
    record!(
        values = values,
        width = width,
        attributes = attribute_list(attributes, strings),
        blocks = Datum::List(blocks),
        valued = valued,
        said_by = said_by,
        said_with = functions,
        said = object(Values::List(arguments), Vec::new(), strings),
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
