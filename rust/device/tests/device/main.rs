//! Tests on a CPU device. A missing device is a failure.

mod buffers;
mod builds;
mod launches;
mod support;

#[cfg(target_os = "linux")]
mod faults;
#[cfg(target_os = "linux")]
mod installation;
#[cfg(target_os = "linux")]
mod process;
