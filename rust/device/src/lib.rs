//! OpenCL device discovery, buffers, builds and launches.
//!
//! The OpenCL loader is opened at run time, on first use, and only OpenCL 1.2 calls are made.
//!
//! Work on a device takes effect in the order in which it is asked for. Launches, fills and small writes are queued
//! and return at once. Reads and large writes wait only for earlier work on the same buffer, so they overlap kernels
//! that use other buffers.
//!
//! Kernels are trusted: one that writes out of bounds or divides an integer by zero on a CPU device does so in this
//! process.
//!
//! ```
//! use gpuapply_device::{Device, KernelArg, default_device};
//!
//! let device = Device::open(default_device()?)?;
//! let program = device.build("kernel void count(global uchar *x) { x[get_global_id(0)] = get_global_id(0); }", "")?;
//! let buffer = device.allocate(4)?;
//! device.launch(&program.kernel("count")?, &[KernelArg::Buffer(&buffer)], 4, 1)?;
//! let mut counted = [0; 4];
//! buffer.read(0, &mut counted)?;
//! assert_eq!(counted, [0, 1, 2, 3]);
//! # Ok::<(), gpuapply_device::DeviceError>(())
//! ```

mod background;
mod borrowed;
mod buffer;
mod device;
mod discovery;
mod disk_cache;
mod error;
mod event;
mod handle;
mod host_memory;
mod kernel;
mod launch;
mod merit;
mod output;
mod pocl;
mod pool;
mod probe;
mod process;
mod program;
mod registry;
mod stop_flag;
mod transfer;
mod vendors;

pub use background::{Build, Built, Rehearsal};
pub use buffer::Buffer;
pub use device::Device;
pub use discovery::{DeviceInfo, DeviceKind, devices};
pub use disk_cache::set_cache_folder;
pub use error::DeviceError;
pub use event::Status;
pub use host_memory::{fault_in, set_max_threads};
pub use kernel::{Kernel, KernelArg};
pub use launch::Launch;
pub use merit::default_device;
pub use output::Output;
pub use pocl::SKIP_DECLARATIONS;
pub use probe::{DeviceCheck, Finding, Probe, probe};
pub use program::{Origin, Program};
pub use stop_flag::StopFlag;
pub use vendors::{UnregisteredDriver, unregistered_drivers};

use std::sync::{Mutex, MutexGuard, PoisonError};

type Result<T, E = DeviceError> = std::result::Result<T, E>;

/// Nothing here is left half-updated by a panic, so poisoning is ignored.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

const _: () = {
    const fn shareable<T: Send + Sync>() {}
    shareable::<(Device, Buffer, Output, Program, Kernel, KernelArg, Launch, StopFlag, DeviceError, Probe)>();
};
