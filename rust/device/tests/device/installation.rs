use std::fs;

use gpuapply_device::{Device, DeviceError, Finding, default_device, devices, probe, unregistered_drivers};

use crate::support::{fresh_folder, isolated, stand_in, with_faults};

fn assert_unavailable(expected: DeviceError, advice: &str) {
    assert!(expected.to_string().contains(advice), "{expected}");
    assert_eq!(devices().unwrap_err(), expected);
    assert_eq!(default_device().unwrap_err(), expected);
    assert_eq!(Device::open(0).unwrap_err(), expected);
    assert_eq!(probe().findings[0], Finding::Unavailable(expected));
}

#[test]
fn every_device_passes_the_test_kernel() {
    let checks = probe().devices;
    assert_eq!(checks.len(), devices().unwrap().len());
    for (index, check) in checks.iter().enumerate() {
        assert_eq!((check.info.index, &check.outcome), (index, &Ok(())));
        assert!(!check.info.name.is_empty() && check.info.compute_units > 0 && check.info.max_buffer_size > 0);
    }
}

#[test]
fn no_loader() {
    // A file that cannot be loaded hides the system's loader.
    let folder = fresh_folder();
    fs::write(folder.join("libOpenCL.so.1"), "").unwrap();
    isolated(&[("LD_LIBRARY_PATH", folder.to_str().unwrap())], || {
        assert_unavailable(DeviceError::NoLoader, "apt install")
    });
}

#[test]
fn the_chosen_loader_is_missing() {
    isolated(&[("OPENCL_DYLIB_PATH", &stand_in("absent.so"))], || {
        assert_unavailable(DeviceError::NoLoader, "absent.so")
    });
}

#[test]
fn a_loader_that_lacks_an_entry_point() {
    isolated(&[("OPENCL_DYLIB_PATH", &stand_in("old-loader.so"))], || {
        assert_unavailable(DeviceError::MissingEntryPoint { name: "clGetPlatformInfo" }, "ocl-icd");
    });
}

#[test]
fn no_registered_driver() {
    isolated(&[("OCL_ICD_VENDORS", &stand_in("no-vendors"))], || assert_unavailable(DeviceError::NoPlatform, "pocl"));
}

#[test]
fn a_registered_library_that_offers_no_platform_is_named() {
    let library = stand_in("old-loader.so");
    isolated(&[("OCL_ICD_VENDORS", &library)], || {
        assert_unavailable(DeviceError::NoDevice { platforms: vec![library.clone()] }, "old-loader.so");
    });
}

#[test]
fn a_platform_with_no_device() {
    isolated(&[("OCL_ICD_VENDORS", &stand_in("empty-vendors"))], || {
        assert_unavailable(DeviceError::NoDevice { platforms: vec!["Empty stand-in".into()] }, "container");
    });
}

#[test]
fn an_empty_platform_hides_no_other() {
    let folder = fresh_folder();
    fs::write(folder.join("empty.icd"), stand_in("empty-driver.so")).unwrap();
    fs::write(folder.join("pocl.icd"), "libpocl.so.2").unwrap();
    isolated(&[("OCL_ICD_VENDORS", folder.to_str().unwrap())], || {
        let probe = probe();
        assert_eq!(probe.findings[0], Finding::EmptyPlatform("Empty stand-in".into()));
        assert_eq!(probe.devices[0].outcome, Ok(()));
    });
}

#[test]
fn a_driver_is_reported_until_it_is_registered() {
    let folder = fresh_folder();
    isolated(&[("OCL_ICD_VENDORS", folder.to_str().unwrap()), ("LD_LIBRARY_PATH", &stand_in("unregistered"))], || {
        let driver = unregistered_drivers().remove(0);
        assert_eq!((driver.vendor, &driver.registration), ("NVIDIA", &folder.join("nvidia.icd")));
        assert!(driver.to_string().contains(&stand_in("unregistered/libnvidia-opencl.so.1")));
        assert!(probe().findings.contains(&Finding::Unregistered(driver.clone())));
        fs::write(&driver.registration, "libnvidia-opencl.so.1\n").unwrap();
        assert!(!unregistered_drivers().contains(&driver));
    });
}

#[test]
fn a_device_without_doubles_is_tested_without_them() {
    with_faults("no-doubles", || {
        let probe = probe();
        let check = &probe.devices[0];
        assert_eq!(probe.findings[0], Finding::NoDoubles(check.info.name.clone()));
        assert_eq!((check.info.doubles, &check.outcome), (false, &Ok(())));
    });
}

#[test]
fn a_device_that_fails_the_test_kernel_is_reported() {
    with_faults("reject-build", || assert!(matches!(probe().devices[0].outcome, Err(DeviceError::Build { .. }))));
}
