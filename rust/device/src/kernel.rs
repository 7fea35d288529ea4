//! Kernels and their arguments.

use std::ffi::{CString, c_void};
use std::sync::Arc;
use std::{fmt, ptr};

use opencl3::error_codes::CL_INVALID_KERNEL_NAME;
use opencl3::kernel as cl;

use crate::error::code_name;
use crate::handle::{Handle, Raw, number, size, text};
use crate::{Buffer, Device, DeviceError, Program, Result};

#[derive(Clone, Copy, Debug)]
pub enum KernelArg<'a> {
    Buffer(&'a Buffer<'a>),
    I32(i32),
    U32(u32),
    I64(i64),
    U64(u64),
    F32(f32),
    F64(f64),
    /// Any other value, in the device's layout.
    Bytes(&'a [u8]),
    /// This many bytes of local memory for each work-group.
    Local(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Passing {
    Buffer,
    Local,
    Value,
}

/// One entry point of a program. Cheap to clone.
#[derive(Clone)]
pub struct Kernel(Arc<Shared>);

struct Shared {
    name: String,
    handle: Handle,
    context: Arc<Handle>,
    /// How each parameter is passed, where the driver says.
    parameters: Vec<Option<Passing>>,
    max_group_size: usize,
    local_memory: usize,
}

impl Kernel {
    pub(crate) fn new(program: &Program, name: &str) -> Result<Self> {
        let unknown = || DeviceError::NoSuchKernel { name: name.to_owned() };
        let failed =
            |code| if code == CL_INVALID_KERNEL_NAME { unknown() } else { DeviceError::driver("load a kernel", code) };
        let raw =
            cl::create_kernel(program.handle.raw(), &CString::new(name).map_err(|_| unknown())?).map_err(failed)?;
        // SAFETY: the kernel is new, and so ours.
        let handle = unsafe { Handle::new(raw, cl::release_kernel) };
        let limit = |what| cl::get_kernel_work_group_data(raw, program.device_id.0, what).map(size).map_err(failed);
        let count = number(cl::get_kernel_data(raw, cl::CL_KERNEL_NUM_ARGS).map_err(failed)?) as u32;
        Ok(Self(Arc::new(Shared {
            name: name.to_owned(),
            handle,
            context: program.context.clone(),
            parameters: (0..count).map(|index| passing_of(raw, index)).collect(),
            max_group_size: limit(cl::CL_KERNEL_WORK_GROUP_SIZE)?,
            local_memory: limit(cl::CL_KERNEL_LOCAL_MEM_SIZE)?,
        })))
    }

    /// The most work-items that a group of this kernel can have.
    pub fn max_group_size(&self) -> usize {
        self.0.max_group_size
    }

    pub fn parameter_count(&self) -> usize {
        self.0.parameters.len()
    }

    /// Each parameter's type as it is declared, as in `float4*`. A driver need not know them for a stored binary.
    pub fn parameter_types(&self) -> Option<Vec<String>> {
        let type_of = |index| cl::get_kernel_arg_data(self.raw(), index, cl::CL_KERNEL_ARG_TYPE_NAME).ok().map(text);
        (0..self.parameter_count() as u32).map(type_of).collect()
    }

    pub(crate) fn raw(&self) -> Raw {
        self.0.handle.raw()
    }

    pub(crate) fn refusal(&self, reason: impl fmt::Display) -> DeviceError {
        DeviceError::InvalidRequest(format!("cannot launch the kernel {:?}: {reason}", self.0.name))
    }

    /// Refuses what a driver might crash on, or answer with a stale argument.
    pub(crate) fn check_arguments(&self, device: &Device, arguments: &[KernelArg]) -> Result<()> {
        if !Arc::ptr_eq(&self.0.context, &device.context) {
            return Err(self.refusal("it was built for another device"));
        }
        if arguments.len() != self.parameter_count() {
            return Err(self.refusal(format!(
                "it takes {} arguments, not {}",
                self.parameter_count(),
                arguments.len()
            )));
        }
        let mut local_memory = self.0.local_memory;
        for ((argument, expected), place) in arguments.iter().zip(&self.0.parameters).zip(1..) {
            let given = match argument {
                KernelArg::Buffer(buffer) if !ptr::eq(&*buffer.device, device) => {
                    return Err(self.refusal(format!("argument {place} is on another device")));
                }
                KernelArg::Buffer(_) => Passing::Buffer,
                KernelArg::Local(bytes) => {
                    local_memory = local_memory.saturating_add(*bytes);
                    Passing::Local
                }
                _ => Passing::Value,
            };
            let needed = match expected.filter(|&expected| expected != given) {
                None => continue,
                Some(Passing::Buffer) => "a buffer",
                Some(Passing::Local) => "local memory",
                Some(Passing::Value) => "a single value",
            };
            return Err(self.refusal(format!("argument {place} must be {needed}")));
        }
        let available = device.info().local_memory;
        if local_memory > available {
            return Err(
                self.refusal(format!("it needs {local_memory} bytes of local memory and the device has {available}"))
            );
        }
        Ok(())
    }

    /// # Safety
    /// The arguments must have been checked, and the device's timeline must be locked until the launch is queued.
    pub(crate) unsafe fn set_arguments(&self, arguments: &[KernelArg]) -> Result<()> {
        fn span<T: ?Sized>(value: &T) -> (usize, *const c_void) {
            (size_of_val(value), ptr::from_ref(value).cast())
        }
        for (argument, index) in arguments.iter().zip(0..) {
            let memory;
            let (bytes, value) = match argument {
                KernelArg::Buffer(buffer) => {
                    memory = buffer.raw();
                    span(&memory)
                }
                KernelArg::I32(value) => span(value),
                KernelArg::U32(value) => span(value),
                KernelArg::I64(value) => span(value),
                KernelArg::U64(value) => span(value),
                KernelArg::F32(value) => span(value),
                KernelArg::F64(value) => span(value),
                KernelArg::Bytes(value) => span(*value),
                KernelArg::Local(bytes) => ((*bytes).max(1), ptr::null()),
            };
            // SAFETY: the driver copies the value before it returns, and the lock keeps other threads off the kernel.
            unsafe { cl::set_kernel_arg(self.raw(), index, bytes, value) }
                .map_err(|code| self.refusal(format!("argument {} does not fit ({})", index + 1, code_name(code))))?;
        }
        Ok(())
    }
}

fn passing_of(kernel: Raw, index: u32) -> Option<Passing> {
    match number(cl::get_kernel_arg_data(kernel, index, cl::CL_KERNEL_ARG_ADDRESS_QUALIFIER).ok()?) as u32 {
        cl::CL_KERNEL_ARG_ADDRESS_GLOBAL | cl::CL_KERNEL_ARG_ADDRESS_CONSTANT => Some(Passing::Buffer),
        cl::CL_KERNEL_ARG_ADDRESS_LOCAL => Some(Passing::Local),
        cl::CL_KERNEL_ARG_ADDRESS_PRIVATE => Some(Passing::Value),
        _ => None,
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Kernel").field(&self.0.name).finish()
    }
}
