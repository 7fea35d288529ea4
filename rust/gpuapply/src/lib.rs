//! Runs ordinary R functions on any OpenCL GPU or CPU. It needs an OpenCL driver at run time, and no R.
//!
//! A [`Script`] holds R function definitions, a [`Call`] gives one of them its arguments, and a [`Runner`] compiles
//! the call and computes its elements in parallel.
//!
//! ```
//! use gpuapply::{Runner, Script};
//!
//! let script = Script::parse("moment <- function(k, x) mean((x - mean(x))^k)")?;
//! let x = [1.0, 2.0, 3.0, 6.0];
//! let output = Runner::new()?.run(&script.call("moment").each(1..=3).arg(&x))?;
//! assert_eq!(output.doubles(), Some(&[0.0, 3.5, 4.5][..]));
//! # Ok::<(), gpuapply::Error>(())
//! ```
//!
//! The results are those of R. Code that cannot be compiled gives an [`Error`] that points into the script.

mod api;
mod balance;
mod batch;
mod building;
mod cache;
mod columns;
mod decode;
mod drafts;
mod edits;
mod elements;
mod engine;
mod forms;
mod inputs;
mod job;
mod kernels;
mod launch;
mod lending;
mod notes;
mod objects;
mod open_device;
mod overlap;
mod pending;
mod profile;
mod progress;
mod readback;
mod reading;
mod results;
mod retry;
mod room;
mod round;
mod storing;
mod streams;
mod table;
mod tally;
mod totals;
mod transcript;
mod transfer;
mod worker;

pub use api::{Call, Device, Diagnostic, Error, ErrorKind, Output, Runner, Script, Value, devices};
pub use tally::Reduction;

/// What the R package is built on. It may change in any release.
#[doc(hidden)]
pub mod embed {
    pub use gpuapply_compiler::single_precision;
    pub use gpuapply_compiler::{
        Argument, Call, Handle, Host, IMPLICIT_CLASSES, Kind, Location, Passing, Problem, Refusal, vocabulary,
    };
    pub use gpuapply_compiler::{Computation, Computed, Home, MethodSearch};
    pub use gpuapply_device as device;

    pub use crate::api::with_host;
    pub use crate::engine::Engine;
    pub use crate::job::*;
    pub use crate::streams::{first_stream, skip_streams};
    pub use crate::tally::Tally;
}
