use std::{mem, ptr};

use gpuapply_device::{Device, DeviceError, KernelArg, StopFlag, devices, set_cache_folder};

use crate::support::{SOURCE, TINY_SOURCE, add, device, folder, fresh_folder, isolated, kernel};

fn handlers() -> Vec<usize> {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only reads.
    let handler = |signal| unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        action.sa_sigaction
    };
    (1..32).map(handler).collect()
}

#[test]
fn signal_handlers_survive() {
    let cache = fresh_folder();
    for own_handler in ["0", "1"] {
        isolated(&[("POCL_SIGFPE_HANDLER", own_handler), ("POCL_CACHE_DIR", cache.to_str().unwrap())], || {
            let before = handlers();
            devices().unwrap();
            assert_eq!(handlers(), before);
            assert_eq!(add(&device(), &[1], 1).unwrap(), [2]);
            assert_eq!(handlers(), before);
        });
    }
}

#[test]
fn signal_handlers_survive_compiling_at_launch() {
    let cache = fresh_folder().join("pocl");
    for _ in 0..2 {
        isolated(&[("POCL_SIGFPE_HANDLER", "0"), ("POCL_CACHE_DIR", cache.to_str().unwrap())], || {
            // The second process finds the program built, and meets only a new size of group.
            let group = if folder().join("own").exists() { 2 } else { 1 };
            set_cache_folder(Some(folder().join("own")));
            let (before, device) = (handlers(), device());
            let (program, buffer) = (device.build(TINY_SOURCE, "").unwrap(), device.allocate(1).unwrap());
            device.launch(&program.kernel("seven").unwrap(), &[KernelArg::Buffer(&buffer)], 2, group).unwrap();
            device.finish().unwrap();
            assert_eq!(handlers(), before);
        });
    }
}

#[test]
fn a_forked_child_is_refused_and_leaves_the_driver_alone() {
    isolated(&[], || {
        let (device, bytes) = (device(), vec![0; 8]);
        let (spin, stop) = (kernel(&device, "spin"), StopFlag::new(&device).unwrap());
        let (shared, stopped) = (device.share(&bytes).unwrap(), device.allocate(1).unwrap());
        let launch = device.launch(&spin, &[stop.buffer(), &stopped].map(KernelArg::Buffer), 1, 1).unwrap();
        // SAFETY: the child only uses this crate and the allocator, and then exits without unwinding.
        let child = unsafe { libc::fork() };
        if child == 0 {
            // SAFETY: the alarm only turns a hang into a failure.
            unsafe { libc::alarm(20) };
            let outcomes = [
                devices().err(),
                Device::open(0).err(),
                device.allocate(1).err(),
                device.build(SOURCE, "").err(),
                device.finish().err(),
                launch.wait().err(),
                stopped.read(0, &mut [0]).err(),
                stop.raise().err(),
            ];
            drop((launch, shared, stopped, stop, spin, device));
            // SAFETY: exiting at once is always allowed.
            unsafe { libc::_exit(outcomes.iter().any(|error| *error != Some(DeviceError::ForkedChild)).into()) };
        }
        let mut status = -1;
        // SAFETY: the child is ours, and `status` is writable.
        unsafe { libc::waitpid(child, &mut status, 0) };
        stop.raise().unwrap();
        assert_eq!(status, 0);
        assert_eq!(add(&device, &[1], 1).unwrap(), [2]);
    });
}
