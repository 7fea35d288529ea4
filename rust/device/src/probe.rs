//! Says why a device is missing or unfit.

use std::fmt;

use crate::discovery::inventory;
use crate::registry::Registry;
use crate::{Device, DeviceError, DeviceInfo, KernelArg, Result, UnregisteredDriver, pocl, unregistered_drivers};

const TEST_KERNEL: &str = "
#ifdef DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
#else
typedef float real;
#endif
kernel void squares(global const uchar *x, global uint *y) {
    real value = x[get_global_id(0)];
    y[get_global_id(0)] = (uint)(value * value);
}";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Probe {
    pub findings: Vec<Finding>,
    pub devices: Vec<DeviceCheck>,
}

/// Something amiss. Displays as a message with its remedy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    /// There is no device at all: no loader, a missing entry point, no platform, or only empty or broken ones.
    Unavailable(DeviceError),
    /// A driver that cannot be used, besides any that `Unavailable` names.
    BrokenDriver(DeviceError),
    Unregistered(UnregisteredDriver),
    /// This platform has no device, though another has.
    EmptyPlatform(String),
    /// This device has no double precision.
    NoDoubles(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceCheck {
    pub info: DeviceInfo,
    /// How a test kernel fared, in double precision if the device has it.
    pub outcome: Result<()>,
}

/// Examines the installation and tries every device. A faulty driver can crash, so call this in a process of its own.
pub fn probe() -> Probe {
    let (mut findings, mut devices) = (Vec::new(), Vec::new());
    match inventory() {
        Err(error) => findings.push(Finding::Unavailable(error)),
        Ok(found) => {
            findings.extend(found.empty_platforms.iter().map(|name| {
                let fault = pocl::is_pocl(name).then(pocl::cache_fault).flatten();
                fault.map_or_else(|| Finding::EmptyPlatform(name.clone()), Finding::BrokenDriver)
            }));
            for (_, info) in &found.devices {
                findings.extend((!info.doubles).then(|| Finding::NoDoubles(info.name.clone())));
                devices.push(DeviceCheck { info: info.clone(), outcome: run_test_kernel(info) });
            }
        }
    }
    for fault in Registry::read().unloadable() {
        if !findings.contains(&Finding::Unavailable(fault.clone())) {
            findings.push(Finding::BrokenDriver(fault));
        }
    }
    findings.extend(unregistered_drivers().into_iter().map(Finding::Unregistered));
    Probe { findings, devices }
}

fn run_test_kernel(info: &DeviceInfo) -> Result<()> {
    info.check_fitness()?;
    let device = Device::open(info.index)?;
    let kernel = device.build(TEST_KERNEL, if info.doubles { "-DDOUBLES" } else { "" })?.kernel("squares")?;
    let values: Vec<u8> = (0..=255).collect();
    let expected: Vec<u8> = values.iter().flat_map(|&value| u32::from(value).pow(2).to_ne_bytes()).collect();
    let mut squares = vec![0; expected.len()];
    let (input, output) = (device.upload(&values)?, device.upload(&squares)?);
    device.launch_grid(&kernel, &[KernelArg::Buffer(&input), KernelArg::Buffer(&output)], &[values.len()], None)?;
    output.read(0, &mut squares)?;
    if squares == expected { Ok(()) } else { Err(DeviceError::WrongAnswer { device: info.name.clone() }) }
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unavailable(error) | Self::BrokenDriver(error) => error.fmt(formatter),
            Self::Unregistered(driver) => driver.fmt(formatter),
            Self::EmptyPlatform(name) => write!(
                formatter,
                "the OpenCL driver {name} offers no device. Check that its card is visible to this user or container."
            ),
            Self::NoDoubles(name) => {
                write!(formatter, "{name} has no double precision. Choose another device, or ask for single precision.")
            }
        }
    }
}
