//! The OpenCL devices of this computer.

use gpuapply_device::{DeviceInfo, DeviceKind};

use super::error::Error;

/// An OpenCL device, from [`devices`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Device(pub(super) DeviceInfo);

/// Every device of every installed driver; at least one.
///
/// # Errors
///
/// If there is none. The message says what to install.
pub fn devices() -> Result<Vec<Device>, Error> {
    Ok(gpuapply_device::devices().map_err(Error::device)?.into_iter().map(Device).collect())
}

impl Device {
    /// The name that the driver gives it.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The name of its driver's platform, such as "NVIDIA CUDA".
    pub fn platform(&self) -> &str {
        &self.0.platform_name
    }

    /// Whether it is a GPU.
    pub fn is_gpu(&self) -> bool {
        self.0.kind == DeviceKind::Gpu
    }

    /// Whether it has doubles. If not, calls need [`Call::single_precision`](crate::Call::single_precision).
    pub fn has_doubles(&self) -> bool {
        self.0.doubles
    }

    /// The size of its global memory.
    pub fn memory_bytes(&self) -> usize {
        self.0.global_memory
    }
}
