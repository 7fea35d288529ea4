//! Device discovery and settings, for R/devices.R. Ids count from one.

use extendr_api::prelude::*;
use gpuapply::embed::device::{self, DeviceInfo, DeviceKind};

use crate::datum::{Datum, record};
use crate::failure::{answer, with_remedy};

fn describe(info: &DeviceInfo) -> Datum {
    let kind = match info.kind {
        DeviceKind::Cpu => "CPU",
        DeviceKind::Gpu => "GPU",
        DeviceKind::Other => "other",
    };
    record!(
        id = info.index as i32 + 1,
        platform = info.platform_index as i32 + 1,
        device = info.index_in_platform as i32 + 1,
        deviceName = info.name.as_str(),
        deviceType = kind,
        globalMemory = info.global_memory as f64,
        localMemory = info.local_memory as f64,
        haslocalMemory = info.has_local_memory,
        opencl_version = info.opencl_version.as_str(),
        compute_unit_num = info.compute_units as i32,
        work_group_size = info.max_group_size as f64,
        doubles = info.doubles,
        vendor = info.vendor.as_str(),
        platformName = info.platform_name.as_str(),
        driver_version = info.driver_version.as_str()
    )
}

#[extendr]
fn list_devices() -> Robj {
    answer(|| {
        let devices = Datum::list(device::devices()?.iter().map(describe));
        Ok(record!(devices = devices, default = device::default_device()? as i32 + 1))
    })
}

#[extendr]
fn unregistered_drivers() -> Robj {
    answer(|| Ok(device::unregistered_drivers().iter().map(ToString::to_string).collect::<Vec<_>>().into()))
}

/// A faulty driver can crash here, so R calls this in a process of its own.
#[extendr]
fn probe_devices() -> Robj {
    answer(|| {
        let probe = device::probe();
        let findings: Vec<String> = probe.findings.iter().map(with_remedy).collect();
        let checks = probe.devices.iter().map(|check| {
            let problem = check.outcome.as_ref().err().map(ToString::to_string);
            record!(info = describe(&check.info), problem = problem)
        });
        Ok(record!(findings = findings, checks = Datum::list(checks)))
    })
}

/// An empty `cache_folder` turns the cache off, and zero `threads` lifts the limit.
#[extendr]
fn configure_devices(cache_folder: &str, threads: i32) -> Robj {
    answer(|| {
        device::set_cache_folder((!cache_folder.is_empty()).then(|| cache_folder.into()));
        device::set_max_threads(usize::try_from(threads).ok().filter(|&threads| threads > 0).unwrap_or(usize::MAX));
        Ok(().into())
    })
}

extendr_module! {
    mod devices;
    fn list_devices;
    fn unregistered_drivers;
    fn probe_devices;
    fn configure_devices;
}
