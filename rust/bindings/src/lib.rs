//! The native half of the R package. R checks arguments and raises conditions; this crate computes and returns
//! values. Nothing else in the workspace sees an R object.

#![allow(improper_ctypes, reason = "`SEXP` points to an opaque struct, which the lint takes for a Rust one")]

mod callbacks;
mod datum;
mod devices;
mod elements;
mod failure;
mod functions;
mod host;
mod kernels;
mod matrices;
mod methods;
mod request;
mod resident;
mod results;
mod scopes;
mod sequences;
mod session;
mod sexp;
mod text;
mod totals;

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use extendr_api::prelude::*;
use gpuapply::embed::{Engine, Location, vocabulary};

use crate::datum::{Datum, record};
use crate::failure::{Failure, answer};
use crate::request::Request;
use crate::session::RSession;
use crate::sexp::Sexp;

thread_local! {
    /// The engines not in use. Never dropped, because the driver may be gone by the time that the thread ends.
    static IDLE_ENGINES: ManuallyDrop<RefCell<Vec<Engine>>> = ManuallyDrop::default();
}

/// Lends the process's engine. Forcing a promise can start a run inside a run, which gets a second one.
/// An engine that a panic has passed through is not used again.
fn with_engine<T>(body: impl FnOnce(&mut Engine) -> T) -> T {
    let mut engine = IDLE_ENGINES.with(|idle| idle.borrow_mut().pop()).unwrap_or_default();
    let result = body(&mut engine);
    IDLE_ENGINES.with(|idle| idle.borrow_mut().push(engine));
    result
}

#[extendr]
fn run_job(request: Robj) -> Robj {
    answer(|| {
        let request = Request(Sexp::from(&request));
        let (host, job) = (request.host(), request.job());
        let mut session = RSession::new(request.callbacks(), &host.matrices, &host.strings);
        let outcome = if request.flag("recompile") {
            Engine::default().run(&host, &job, &mut session)
        } else {
            with_engine(|engine| engine.run(&host, &job, &mut session))
        }?;
        Ok(results::outcome(
            outcome,
            (session.dense, session.columns),
            job.elements.start,
            &host.strings,
            host.sets_seed.get(),
        ))
    })
}

/// The explanation or the failure, with what the compiler came across on its way.
#[extendr]
fn explain_job(request: Robj) -> Robj {
    answer(|| {
        let request = Request(Sexp::from(&request));
        let (host, job) = (request.host(), request.job());
        let explained = with_engine(|engine| {
            if request.flag("distribute") {
                engine.look_ahead(&host, &job);
            }
            engine.explain(&host, &job)
        });
        let (names, values): (Vec<String>, Vec<Robj>) = host.scopes.found_globally().into_iter().unzip();
        Ok(record!(
            explanation = explained.map_or_else(|error| Failure::from(error).into(), results::explanation),
            sets_seed = host.sets_seed.get(),
            global_names = names,
            global_values = Datum::list(values),
            searched = host.scopes.searched(),
            has_changed_sequence = host.has_changed_sequence.get()
        ))
    })
}

#[extendr]
fn list_hand_overs(request: Robj) -> Robj {
    answer(|| {
        let request = Request(Sexp::from(&request));
        let found = with_engine(|engine| engine.hand_overs(&request.host(), &request.job()));
        let place = |at: &Location| format!("{}, line {}", at.function, at.line());
        let (places, reasons): (Vec<String>, Vec<String>) = found
            .into_iter()
            .map(|problem| (problem.location.as_ref().map(place).unwrap_or_default(), problem.reason))
            .unzip();
        Ok(record!(place = places, reason = reasons))
    })
}

#[extendr]
fn list_vocabulary() -> Robj {
    answer(|| {
        let (names, topics): (Vec<String>, Vec<String>) = vocabulary().into_iter().unzip();
        Ok(record!(name = names, topic = topics))
    })
}

#[extendr]
fn set_attributes(vector: Robj, attributes: Robj) -> Robj {
    answer(|| {
        results::set_attributes(Sexp::from(&vector), Sexp::from(&attributes));
        Ok(().into())
    })
}

#[extendr]
fn skip_streams(state: Robj, count: f64) -> Robj {
    answer(|| {
        let state = session::stream_state(&state).expect("a stream has six integers");
        Ok(gpuapply::embed::skip_streams(state, count as u64).map(|word| word as i32).to_vec().into())
    })
}

/// `text` if a correctly rounding parser reads it as `value`, and otherwise the shortest text that it does.
#[extendr]
fn exact_number(value: f64, text: &str) -> Robj {
    answer(|| Ok(if text.parse() == Ok(value) { text.into() } else { format!("{value:?}").into() }))
}

extendr_module! {
    mod gpuapply;
    use devices;
    use kernels;
    use resident;
    use totals;
    fn run_job;
    fn explain_job;
    fn list_hand_overs;
    fn list_vocabulary;
    fn set_attributes;
    fn skip_streams;
    fn exact_number;
}
