use std::sync::Arc;
use std::thread;
use std::time::Duration;

use gpuapply_device::KernelArg::{Buffer, Bytes, F32, F64, I32, I64, Local, U32, U64};
use gpuapply_device::{Device, DeviceError, Status, StopFlag};

use crate::support::{add, device, isolated, kernel, pattern};

#[test]
fn every_kind_of_argument_arrives() {
    let device = device();
    let (sum, short) = (device.allocate(8).unwrap(), (-300_i16).to_ne_bytes());
    let arguments =
        [Buffer(&sum), I32(-1), U32(1 << 31), I64(1 << 40), U64(1 << 50), F32(20.5), Bytes(&short), Local(8)];
    let launch = device.launch(&kernel(&device, "scalars"), &arguments, 1, 1).unwrap();
    assert!(launch.wait().unwrap() >= 0.0);
    assert_eq!(launch.status(), Ok(Status::Complete));
    let mut bytes = [0; 8];
    sum.read_after(&launch, 0, &mut bytes).unwrap();
    assert_eq!(i64::from_ne_bytes(bytes), -1 + (1 << 31) + (1 << 40) + (1 << 50) + 20 - 300);

    let halve = device.build("kernel void halve(global double *y, double x) { *y = x / 2; }", "").unwrap();
    device.launch(&halve.kernel("halve").unwrap(), &[Buffer(&sum), F64(0.2)], 1, 1).unwrap();
    sum.read(0, &mut bytes).unwrap();
    assert_eq!(f64::from_ne_bytes(bytes), 0.1);
}

#[test]
fn bad_launches_are_refused_with_the_reason() {
    let device = device();
    let (add, scalars, buffer) = (kernel(&device, "add"), kernel(&device, "scalars"), device.allocate(8).unwrap());
    let (x, too_many) = (Buffer(&buffer), 2 * add.max_group_size());
    let greedy = [x, I32(0), U32(0), I64(0), U64(0), F32(0.0), Bytes(&[0; 2]), Local(usize::MAX)];
    for (outcome, reason) in [
        (device.launch(&add, &[x, x], 1, 1), "takes 3 arguments, not 2"),
        (device.launch(&add, &[x, I64(8), I32(0)], 1, 1), "argument 2 must be a buffer"),
        (device.launch(&add, &[x, x, x], 1, 1), "argument 3 must be a single value"),
        (device.launch(&add, &[x, x, F64(0.0)], 1, 1), "argument 3 does not fit"),
        (device.launch(&add, &[x, x, I32(0)], 0, 1), "positive"),
        (device.launch(&add, &[x, x, I32(0)], 8, 0), "do not divide"),
        (device.launch(&add, &[x, x, I32(0)], 8, 3), "do not divide"),
        (device.launch(&add, &[x, x, I32(0)], too_many, too_many), "a group can have"),
        (device.launch(&scalars, &greedy, 1, 1), "bytes of local memory"),
    ] {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn threads_can_share_a_kernel() {
    thread::scope(|scope| {
        for amount in 1..4 {
            scope.spawn(move || {
                (0..50).for_each(|_| assert_eq!(add(&device(), &[0; 16], amount).unwrap(), [amount as u8; 16]))
            });
        }
    });
}

/// Stops a kernel that would run for many seconds, twice, with transfers going on beside it.
pub fn check_stop_flag(device: &Arc<Device>) {
    let (spin, stop) = (kernel(device, "spin"), StopFlag::new(device).unwrap());
    let (stopped, other) = (device.upload(&[0]).unwrap(), device.allocate(100_000).unwrap());
    for _ in 0..2 {
        let launch = device.launch(&spin, &[Buffer(stop.buffer()), Buffer(&stopped)], 1, 1).unwrap();
        while launch.status() != Ok(Status::Running) {
            assert_eq!(launch.wait_for(Duration::from_millis(5)), Ok(None));
        }
        assert_eq!(launch.wait_for(Duration::from_millis(30)), Ok(None));
        let mut bytes = pattern(other.len());
        other.write(0, &bytes).unwrap();
        other.read(0, &mut bytes).unwrap();
        assert_eq!(device.last_status(), Ok(Status::Running));
        stop.raise().unwrap();
        device.finish().unwrap();
        assert_eq!(device.last_status(), Ok(Status::Complete));
        stopped.read(0, &mut bytes[..1]).unwrap();
        assert_eq!(bytes[0], 1);
        stop.clear().unwrap();
    }
}

/// The test of overlap needs a thread for the kernel and one for the transfer.
pub const TWO_THREADS: [(&str, &str); 2] = [("POCL_MAX_PTHREAD_COUNT", "2"), ("POCL_PTHREAD_MIN_THREADS", "2")];

#[test]
fn a_raised_flag_stops_a_running_kernel() {
    isolated(&TWO_THREADS, || check_stop_flag(&device()));
}

#[test]
fn two_devices_work_apart() {
    isolated(&[("POCL_DEVICES", "pthread pthread")], || {
        let (first, second) = (Device::open(0).unwrap(), Device::open(1).unwrap());
        assert!(Arc::ptr_eq(&first, &Device::open(0).unwrap()));
        assert!(matches!(Device::open(99), Err(DeviceError::NoSuchDevice { index: 99, .. })));
        assert_eq!((add(&first, &[1], 1).unwrap(), add(&second, &[1], 2).unwrap()), (vec![2], vec![3]));
        let buffer = first.allocate(16).unwrap();
        for owner in [&first, &second] {
            let error = second.launch(&kernel(owner, "address"), &[Buffer(&buffer); 2], 1, 1).unwrap_err();
            assert!(error.to_string().contains("another device"), "{error}");
        }
    });
}
