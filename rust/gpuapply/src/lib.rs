//! Runs ordinary R functions on any OpenCL GPU or CPU.

mod batch;
mod cache;
mod decode;
mod engine;
mod job;
mod results;
mod streams;
mod transfer;
mod worker;

/// What the R package is built on. It may change in any release.
#[doc(hidden)]
pub mod embed {
    pub use gpuapply_compiler::single_precision;
    pub use gpuapply_compiler::{Argument, Call, Handle, Host, Kind, Location, Passing, Problem, Refusal, vocabulary};
    pub use gpuapply_device as device;

    pub use crate::engine::Engine;
    pub use crate::job::*;
    pub use crate::streams::first_stream;
}
