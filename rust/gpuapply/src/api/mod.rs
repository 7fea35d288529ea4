//! The public interface: a host made of R text and Rust slices, over the engine that the R package uses too.

mod call;
mod device;
mod error;
mod host;
mod output;
mod runner;
mod script;
mod value;

pub use call::{Call, with_host};
pub use device::{Device, devices};
pub use error::{Diagnostic, Error, ErrorKind};
pub use output::Output;
pub use runner::Runner;
pub use script::Script;
pub use value::Value;
