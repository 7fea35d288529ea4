//! The public interface: a host made of R text and Rust slices, over the engine that the R package uses too.

mod call;
mod device;
mod error;
mod host;
mod lend;
mod output;
mod runner;
mod script;
mod value;

pub use call::Call;
pub use device::{Device, devices};
pub use error::{Diagnostic, Error, ErrorKind};
pub use lend::with_host;
pub use output::Output;
pub use runner::Runner;
pub use script::Script;
pub use value::Value;
