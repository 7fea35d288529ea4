use std::os::unix::process::ExitStatusExt;

use gpuapply_device::{Device, DeviceError, DeviceKind, KernelArg, devices, set_max_threads};

use crate::builds::build_and_run;
use crate::launches::{TWO_THREADS, check_stop_flag};
use crate::support::{
    TINY_SOURCE, add, assert_passed, device, fresh_folder, in_child, isolated, kernel, pattern, rerun, stand_in,
    with_faults,
};

fn is_allocation_failure<T>(outcome: Result<T, DeviceError>) -> bool {
    matches!(outcome, Err(DeviceError::Allocation { .. }))
}

#[test]
fn a_rejected_build_is_not_remembered() {
    with_faults("reject-build=1", || {
        let error = device().build(TINY_SOURCE, "").unwrap_err();
        assert!(error.to_string().contains("the stand-in rejects this kernel"), "{error}");
        device().build(TINY_SOURCE, "").unwrap();
    });
}

#[test]
fn a_stored_binary_serves_unless_it_is_rejected() {
    let folder = fresh_folder();
    if in_child() {
        return assert_eq!(format!("{:?}", build_and_run(folder, "")), std::env::var("ORIGIN").unwrap());
    }
    let loader = stand_in("faulty-loader.so");
    for (faults, origin) in [("", "Built"), ("", "Disk"), ("reject-binary", "Built")] {
        assert_passed(&rerun(&[("OPENCL_DYLIB_PATH", &loader), ("STAND_IN_FAULTS", faults), ("ORIGIN", origin)]));
    }
}

#[test]
fn a_passing_shortage_of_memory_is_tried_again() {
    with_faults("fail-allocation=1,fail-launch=1", || assert_eq!(add(&device(), &[1, 2], 1).unwrap(), [2, 3]));
}

#[test]
fn a_lasting_shortage_of_memory_is_an_error() {
    with_faults("fail-allocation", || {
        assert!(is_allocation_failure(device().allocate(8)));
        assert_eq!(device().bytes_in_use(), 0);
    });
}

#[test]
fn a_launch_without_memory_is_an_error() {
    with_faults("fail-launch", || {
        assert!(is_allocation_failure(add(&device(), &[1], 1)));
        assert!(!device().is_lost());
    });
}

#[test]
fn released_buffers_are_reused() {
    with_faults("", || {
        drop(device().allocate(1000).unwrap());
        // SAFETY: this process runs one test, and the driver has no work under way.
        unsafe { std::env::set_var("STAND_IN_FAULTS", "fail-allocation") };
        drop(device().allocate(1001).unwrap());
        assert!(is_allocation_failure(device().allocate(5000)));
        assert!(is_allocation_failure(device().allocate(1000)), "a failure empties the pool");
    });
}

#[test]
fn the_limits_of_a_small_device_are_kept() {
    with_faults("memory=150000,max-buffer=100000", || {
        let device = device();
        assert!(is_allocation_failure(device.allocate(100_001)));
        assert!(is_allocation_failure(device.share(&vec![0; 100_001])));
        let first = device.allocate(100_000).unwrap();
        assert!(is_allocation_failure(device.allocate(50_001)));
        let _second = device.allocate(50_000).unwrap();
        drop(first);
        device.allocate(100_000).unwrap();
    });
}

#[test]
fn a_lost_device_names_the_watchdog_and_can_be_opened_again() {
    with_faults("lose-device=1", || {
        let device = device();
        let buffer = device.allocate(16).unwrap();
        let launch = device.launch(&kernel(&device, "address"), &[KernelArg::Buffer(&buffer); 2], 1, 1).unwrap();
        let error = launch.wait().unwrap_err();
        assert!(matches!(error, DeviceError::Lost { .. }) && error.to_string().contains("watchdog"), "{error}");
        assert_eq!(buffer.read(0, &mut [0]), Err(error));
        drop((buffer, launch));
        assert_eq!(add(&Device::open(device.info().index).unwrap(), &[1], 1).unwrap(), [2]);
    });
}

#[test]
fn a_failed_kernel_gives_no_result() {
    with_faults("lose-device", || assert!(matches!(add(&device(), &[1], 1), Err(DeviceError::Lost { .. }))));
}

#[test]
fn a_driver_that_crashes_is_seen_from_outside() {
    if in_child() {
        // SAFETY: this only removes Rust's own handler, which would ignore a signal that is raised by hand.
        unsafe { libc::signal(libc::SIGSEGV, libc::SIG_DFL) };
        return drop(devices());
    }
    let child = rerun(&[("OPENCL_DYLIB_PATH", &stand_in("faulty-loader.so")), ("STAND_IN_FAULTS", "crash")]);
    assert_eq!(child.status.signal(), Some(libc::SIGSEGV));
}

#[test]
fn large_transfers_through_pinned_memory_are_exact() {
    with_faults("gpu", || {
        let device = device();
        assert_eq!(device.info().kind, DeviceKind::Gpu);
        for (threads, length) in [(0, 7_000_003), (8, 1 << 20), (8, 4 << 20), (8, 21_000_001)] {
            set_max_threads(threads);
            let (bytes, buffer) = (pattern(length), device.allocate(length + 3).unwrap());
            buffer.write(3, &bytes).unwrap();
            let mut back = vec![0; length - 1];
            buffer.read(4, &mut back).unwrap();
            assert!(back == bytes[1..], "{length} bytes");
        }
    });
}

#[test]
fn large_transfers_do_without_pinned_memory_if_they_must() {
    with_faults("gpu,max-buffer=3000000", || {
        let bytes = pattern(3_000_000);
        assert!(add(&device(), &bytes, 0).unwrap() == bytes);
    });
}

#[test]
fn an_output_on_a_gpu_is_fetched_in_parts() {
    with_faults("gpu", || {
        let (device, mut sums) = (device(), [0; 6]);
        {
            let (input, mut output) = (device.share(&[1, 2, 3, 4, 5, 6]).unwrap(), device.output(&mut sums).unwrap());
            let arguments = [KernelArg::Buffer(&input), KernelArg::Buffer(output.buffer()), KernelArg::I32(10)];
            let launch = device.launch(&kernel(&device, "add"), &arguments, 6, 1).unwrap();
            output.fetch_after(&launch, 2..4).unwrap();
            assert!(matches!(output.fetch_after(&launch, 4..7), Err(DeviceError::InvalidRequest(_))));
        }
        assert_eq!(sums, [0, 0, 13, 14, 0, 0]);
    });
}

#[test]
fn a_raised_flag_stops_an_integrated_gpu() {
    let loader = stand_in("faulty-loader.so");
    let environment = [[("OPENCL_DYLIB_PATH", loader.as_str()), ("STAND_IN_FAULTS", "gpu")], TWO_THREADS].concat();
    isolated(&environment, || check_stop_flag(&device()));
}
