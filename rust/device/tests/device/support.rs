use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{Arc, OnceLock};
use std::{env, fs, thread};

use gpuapply_device::{Device, DeviceError, Kernel, KernelArg, default_device};

/// One program for most tests, since builds are slow.
pub const SOURCE: &str = "
kernel void add(global const uchar *x, global uchar *y, int amount) {
    y[get_global_id(0)] = x[get_global_id(0)] + amount;
}
kernel void address(global const uchar *x, global ulong *y) { y[0] = (ulong)x; y[1] = (ulong)y; }
kernel void scalars(global long *y, int a, uint b, long c, ulong d, float e, short f, local long *shared) {
    shared[0] = (long)a + b + c + d + (long)e + f;
    y[0] = shared[0];
}
kernel void spin(volatile global int *stop, global uchar *stopped) {
    for (long pass = 0; pass < 50000000000L && !*stop; pass++) {}
    *stopped = *stop;
}";

pub const TINY_SOURCE: &str = "kernel void seven(global uchar *y) { *y = 7; }";

pub fn device() -> Arc<Device> {
    Device::open(default_device().unwrap()).unwrap()
}

pub fn kernel(device: &Device, name: &str) -> Kernel {
    device.build(SOURCE, "").unwrap().kernel(name).unwrap()
}

pub fn pattern(length: usize) -> Vec<u8> {
    (0..length).map(|place| (place % 251) as u8).collect()
}

/// Runs the `add` kernel from a shared input to an output.
pub fn add(device: &Arc<Device>, values: &[u8], amount: i32) -> Result<Vec<u8>, DeviceError> {
    let kernel = device.build(SOURCE, "")?.kernel("add")?;
    let mut sums = vec![0; values.len()];
    {
        let (input, mut output) = (device.share(values)?, device.output(&mut sums)?);
        let arguments = [KernelArg::Buffer(&input), KernelArg::Buffer(output.buffer()), KernelArg::I32(amount)];
        device.launch(&kernel, &arguments, values.len(), 1)?;
        output.fetch()?;
    }
    Ok(sums)
}

fn test_name() -> String {
    thread::current().name().unwrap().to_owned()
}

/// The calling test's own folder, which its children share.
pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(test_name().replace("::", "-"))
}

pub fn in_child() -> bool {
    env::var_os("TEST_IN_CHILD").is_some()
}

/// Empties the test's folder, unless this is a child.
pub fn fresh_folder() -> PathBuf {
    if !in_child() {
        let _ = fs::remove_dir_all(folder());
        fs::create_dir_all(folder()).unwrap();
    }
    folder()
}

/// The path of something that `tests/stand-ins/build` makes.
pub fn stand_in(name: &str) -> String {
    static BUILT: OnceLock<PathBuf> = OnceLock::new();
    let folder = BUILT.get_or_init(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("stand-ins");
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/stand-ins/build");
        assert!(in_child() || Command::new("sh").arg(script).arg(&folder).status().unwrap().success());
        folder
    });
    folder.join(name).to_str().unwrap().to_owned()
}

/// Runs the calling test again in a new process.
pub fn rerun(environment: &[(&str, &str)]) -> Output {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", &test_name(), "--nocapture", "--test-threads=2"]).env("TEST_IN_CHILD", "1");
    command.envs(environment.iter().copied()).output().unwrap()
}

pub fn assert_passed(child: &Output) {
    let report = [&child.stdout, &child.stderr].map(|bytes| String::from_utf8_lossy(bytes)).concat();
    assert!(child.status.success() && report.contains("1 passed"), "{}\n{report}", child.status);
}

/// Runs `test` in a new process with this environment.
pub fn isolated(environment: &[(&str, &str)], test: impl FnOnce()) {
    if in_child() { test() } else { assert_passed(&rerun(environment)) }
}

pub fn with_faults(faults: &str, test: impl FnOnce()) {
    isolated(&[("OPENCL_DYLIB_PATH", &stand_in("faulty-loader.so")), ("STAND_IN_FAULTS", faults)], test);
}
