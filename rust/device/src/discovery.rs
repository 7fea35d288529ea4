//! Finds the devices, once for each process.

use std::sync::OnceLock;

use cl3::platform::{CL_PLATFORM_NAME, get_platform_data, get_platform_ids};
use opencl3::device as cl;
use opencl3::error_codes::CL_PLATFORM_NOT_FOUND_KHR;

use crate::handle::{Raw, number, size, text};
use crate::process::{SignalGuard, refuse_forked_child, watch_for_forks};
use crate::registry::Registry;
use crate::{DeviceError, Result, pocl};

/// From the extension `cl_nv_device_attribute_query`.
const COMPUTE_CAPABILITY: [u32; 2] = [0x4000, 0x4001];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceKind {
    Cpu,
    Gpu,
    Other,
}

/// What a device says about itself. Indices count from zero and sizes are in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceInfo {
    /// The place in [`devices`].
    pub index: usize,
    pub platform_index: usize,
    pub index_in_platform: usize,
    pub name: String,
    pub vendor: String,
    pub platform_name: String,
    pub kind: DeviceKind,
    pub doubles: bool,
    /// Whether single-precision division and square roots can be asked to round correctly.
    pub exact_single_division: bool,
    /// Why it cannot build or run OpenCL C 1.2 with 64-bit integers, if it cannot.
    pub flaw: Option<&'static str>,
    pub opencl_version: String,
    pub driver_version: String,
    pub global_memory: usize,
    pub max_buffer_size: usize,
    pub local_memory: usize,
    /// Whether local memory is separate hardware rather than a part of global memory.
    pub has_local_memory: bool,
    /// Whether global memory is the host's, as on a CPU or an integrated GPU.
    pub unified_memory: bool,
    pub compute_units: usize,
    pub clock_mhz: usize,
    /// The doubles in one of its vector registers.
    pub double_lanes: usize,
    /// NVIDIA's major and minor number for the card's generation, or zeros.
    pub compute_capability: [usize; 2],
    pub max_group_size: usize,
    /// The room for all of a kernel's arguments.
    pub argument_bytes: usize,
}

impl DeviceInfo {
    pub fn is_pocl(&self) -> bool {
        crate::pocl::is_pocl(&self.platform_name)
    }

    /// Whether the driver is known to honour [`SKIP_DECLARATIONS`](crate::SKIP_DECLARATIONS).
    pub fn can_skip_declarations(&self) -> bool {
        self.is_pocl()
            && self.driver_version.split_once('.').is_some_and(|(major, _)| ["3", "4", "5", "6", "7"].contains(&major))
    }

    /// Whether builds side by side gain nothing, as with PoCL, or crash, as with Oclgrind.
    pub fn builds_in_turn(&self) -> bool {
        self.is_pocl() || self.name.starts_with("Oclgrind")
    }

    /// Whether it is a CPU whose driver is known to be built on Clang 14 or later.
    pub fn is_cpu_with_recent_clang(&self) -> bool {
        let major = self.driver_version.split('.').next().and_then(|major| major.parse::<u32>().ok());
        let first = match self.platform_name.as_str() {
            "Intel(R) OpenCL" => 2023,
            _ if self.is_pocl() => 3,
            _ => return false,
        };
        self.kind == DeviceKind::Cpu && major.is_some_and(|major| major >= first)
    }

    pub fn check_fitness(&self) -> Result<()> {
        self.flaw.map_or(Ok(()), |reason| Err(DeviceError::Unfit { device: self.name.clone(), reason }))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct DeviceId(pub(crate) Raw);

// SAFETY: the id of a root device is a constant that is valid on every thread.
unsafe impl Send for DeviceId {}
// SAFETY: as for `Send`.
unsafe impl Sync for DeviceId {}

#[derive(Default)]
pub(crate) struct Inventory {
    pub(crate) devices: Vec<(DeviceId, DeviceInfo)>,
    /// The names of the platforms that offer no device.
    pub(crate) empty_platforms: Vec<String>,
}

/// Every device of every platform. Never empty.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    Ok(inventory()?.devices.iter().map(|(_, info)| info.clone()).collect())
}

pub(crate) fn inventory() -> Result<&'static Inventory> {
    static INVENTORY: OnceLock<Result<Inventory>> = OnceLock::new();
    // Having no device is as true in a forked child, and more useful to know.
    if let Some(Err(error)) = INVENTORY.get() {
        return Err(error.clone());
    }
    refuse_forked_child()?;
    INVENTORY.get_or_init(discover).as_ref().map_err(Clone::clone)
}

fn discover() -> Result<Inventory> {
    watch_for_forks();
    let _signals = SignalGuard::new();
    check_loader()?;
    let platforms = match get_platform_ids() {
        Ok(platforms) => platforms,
        Err(CL_PLATFORM_NOT_FOUND_KHR) => Vec::new(),
        Err(code) => return Err(DeviceError::driver("list its platforms", code)),
    };
    let mut found = Inventory::default();
    for (platform_index, platform) in platforms.into_iter().enumerate() {
        let name = get_platform_data(platform, CL_PLATFORM_NAME).map(text).unwrap_or_default();
        let before = found.devices.len();
        // One broken driver must not hide the devices of the others.
        let ids = cl::get_device_ids(platform, cl::CL_DEVICE_TYPE_ALL).unwrap_or_default();
        for (index_in_platform, id) in ids.into_iter().enumerate() {
            if let Ok(info) = describe(id, found.devices.len(), platform_index, index_in_platform, &name) {
                found.devices.push((DeviceId(id), info));
            }
        }
        if found.devices.len() == before {
            found.empty_platforms.push(name);
        }
    }
    if found.devices.is_empty() { Err(why_no_device(found.empty_platforms)) } else { Ok(found) }
}

fn why_no_device(mut platforms: Vec<String>) -> DeviceError {
    let registry = Registry::read();
    let pocl_fault = platforms.iter().any(|name| pocl::is_pocl(name)).then(pocl::cache_fault).flatten();
    if let Some(fault) = pocl_fault.or_else(|| registry.unloadable().next()) {
        return fault;
    }
    // A driver whose card is missing may load and yet offer no platform.
    if platforms.is_empty() {
        platforms.extend(registry.drivers.into_iter().map(|driver| driver.library));
    }
    if platforms.is_empty() { DeviceError::NoPlatform } else { DeviceError::NoDevice { platforms } }
}

fn describe(
    id: Raw,
    index: usize,
    platform_index: usize,
    index_in_platform: usize,
    platform_name: &str,
) -> Result<DeviceInfo, i32> {
    let query = |what| cl::get_device_data(id, what);
    let kind = match number(query(cl::CL_DEVICE_TYPE)?) {
        bits if bits & cl::CL_DEVICE_TYPE_CPU != 0 => DeviceKind::Cpu,
        bits if bits & cl::CL_DEVICE_TYPE_GPU != 0 => DeviceKind::Gpu,
        _ => DeviceKind::Other,
    };
    Ok(DeviceInfo {
        index,
        platform_index,
        index_in_platform,
        name: text(query(cl::CL_DEVICE_NAME)?),
        vendor: text(query(cl::CL_DEVICE_VENDOR)?),
        platform_name: platform_name.to_owned(),
        kind,
        doubles: query(cl::CL_DEVICE_DOUBLE_FP_CONFIG).map_or(0, number) != 0,
        exact_single_division: query(cl::CL_DEVICE_SINGLE_FP_CONFIG).map_or(0, number)
            & cl::CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
            != 0,
        flaw: flaw(id),
        opencl_version: text(query(cl::CL_DEVICE_VERSION)?),
        driver_version: text(query(cl::CL_DRIVER_VERSION)?),
        global_memory: size(query(cl::CL_DEVICE_GLOBAL_MEM_SIZE)?),
        max_buffer_size: size(query(cl::CL_DEVICE_MAX_MEM_ALLOC_SIZE)?),
        local_memory: size(query(cl::CL_DEVICE_LOCAL_MEM_SIZE)?),
        has_local_memory: number(query(cl::CL_DEVICE_LOCAL_MEM_TYPE)?) == u64::from(cl::CL_LOCAL),
        unified_memory: kind == DeviceKind::Cpu || query(cl::CL_DEVICE_HOST_UNIFIED_MEMORY).map_or(0, number) != 0,
        compute_units: size(query(cl::CL_DEVICE_MAX_COMPUTE_UNITS)?),
        clock_mhz: query(cl::CL_DEVICE_MAX_CLOCK_FREQUENCY).map_or(0, size),
        double_lanes: query(cl::CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE).map_or(0, size),
        compute_capability: COMPUTE_CAPABILITY
            .map(|what| if platform_name.starts_with("NVIDIA") { query(what).map_or(0, size) } else { 0 }),
        max_group_size: size(query(cl::CL_DEVICE_MAX_WORK_GROUP_SIZE)?),
        argument_bytes: size(query(cl::CL_DEVICE_MAX_PARAMETER_SIZE)?),
    })
}

fn flaw(id: Raw) -> Option<&'static str> {
    let says = |what| cl::get_device_data(id, what).map(text).unwrap_or_default();
    let denies = |what| cl::get_device_data(id, what).map(number) == Ok(0);
    let is_old =
        |version: String, name: &str| ["1.0", "1.1"].iter().any(|old| version.starts_with(&format!("{name} {old}")));
    if is_old(says(cl::CL_DEVICE_VERSION), "OpenCL") || is_old(says(cl::CL_DEVICE_OPENCL_C_VERSION), "OpenCL C") {
        Some("its OpenCL is older than 1.2")
    } else if denies(cl::CL_DEVICE_AVAILABLE) {
        Some("it is not available")
    } else if denies(cl::CL_DEVICE_COMPILER_AVAILABLE) {
        Some("its driver has no compiler")
    } else if says(cl::CL_DEVICE_PROFILE) == "EMBEDDED_PROFILE"
        && !says(cl::CL_DEVICE_EXTENSIONS).contains("cles_khr_int64")
    {
        Some("it has no 64-bit integers")
    } else {
        None
    }
}

/// The loader that the environment asks for instead of the system's.
pub(crate) fn chosen_loader() -> Option<String> {
    std::env::var("OPENCL_DYLIB_PATH").ok().filter(|paths| !paths.is_empty())
}

/// Checks for every entry point that this crate calls, so that none turns out to be missing in the middle of a job.
fn check_loader() -> Result<()> {
    let loader = cl3::load_library().as_ref().map_err(|_| DeviceError::NoLoader)?;
    // opencl3 falls back on the system's loader, which would quietly run on devices that were not asked for.
    if let Some(paths) = chosen_loader() {
        // SAFETY: opencl3 has just tried to load these same libraries.
        if !paths.split(';').any(|path| unsafe { cl3::OpenClRuntime::load(path) }.is_ok()) {
            return Err(DeviceError::NoLoader);
        }
    }
    macro_rules! require {
        ($($has:ident)*) => {$(
            if !loader.$has() {
                return Err(DeviceError::MissingEntryPoint { name: stringify!($has).trim_start_matches("has_") });
            }
        )*};
    }
    require! {
        has_clGetPlatformIDs has_clGetPlatformInfo has_clGetDeviceIDs has_clGetDeviceInfo has_clCreateContext
        has_clReleaseContext has_clCreateCommandQueue has_clReleaseCommandQueue has_clCreateBuffer
        has_clReleaseMemObject has_clCreateProgramWithSource has_clCreateProgramWithBinary has_clBuildProgram
        has_clGetProgramInfo has_clGetProgramBuildInfo has_clReleaseProgram has_clCreateKernel has_clGetKernelInfo
        has_clGetKernelArgInfo has_clGetKernelWorkGroupInfo has_clSetKernelArg has_clReleaseKernel
        has_clEnqueueNDRangeKernel has_clEnqueueReadBuffer has_clEnqueueWriteBuffer has_clEnqueueFillBuffer
        has_clEnqueueMapBuffer has_clEnqueueUnmapMemObject has_clFlush has_clWaitForEvents has_clGetEventInfo
        has_clGetEventProfilingInfo has_clReleaseEvent
    }
    Ok(())
}
