//! Measures the default device: `cargo run --release -p gpuapply-device --example measure [MEGABYTES [CACHE_FOLDER]]`.

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, thread};

use gpuapply_device::{Device, KernelArg, Program, StopFlag, default_device, probe, set_cache_folder, set_max_threads};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const SOURCE: &str = "
kernel void increment(global const uchar *x, global uchar *y, volatile global int *stop) {
    y[get_global_id(0)] = x[get_global_id(0)] + 1 + *stop;
}
kernel void spin(volatile global int *stop, long passes) {
    for (long pass = 0; pass < passes && !*stop; pass++) {}
}";

fn main() -> Outcome {
    let megabytes: usize = env::args().nth(1).map_or(Ok(256), |text| text.parse())?;
    set_cache_folder(env::args_os().nth(2).map(Into::into));
    let device = Device::open(default_device()?)?;
    println!("{:?}", device.info());
    let start = Instant::now();
    let (program, origin) = device.build_with_origin(SOURCE, "")?;
    println!("build ({origin:?}): {:.1?}", start.elapsed());
    small_calls(&device, &program)?;
    for (threads, bytes) in [(8, megabytes << 20), (4, megabytes << 20), (1, megabytes << 20), (8, 8 << 20)] {
        set_max_threads(threads);
        transfers(&device, bytes + 48, threads)?;
    }
    stopping(&device, &program)?;
    let probe = probe();
    probe.findings.iter().for_each(|finding| println!("{finding}"));
    probe.devices.iter().for_each(|check| println!("test kernel on {}: {:?}", check.info.name, check.outcome));
    Ok(())
}

fn small_calls(device: &Arc<Device>, program: &Program) -> Outcome {
    let mut times = Vec::new();
    for round in 0..1000 {
        let (values, mut results) = (vec![round as u8; 64], vec![0; 64]);
        let start = Instant::now();
        {
            let (input, mut output) = (device.share(&values)?, device.output(&mut results)?);
            let stop = StopFlag::new(device)?;
            let arguments = [&input, output.buffer(), stop.buffer()].map(KernelArg::Buffer);
            device.launch(&program.kernel("increment")?, &arguments, 64, 64)?.wait()?;
            output.fetch()?;
        }
        times.push(start.elapsed());
        assert_eq!(results, [(round + 1) as u8; 64]);
    }
    let first = times[0];
    times.sort();
    println!("small call: first {first:.1?}, median {:.1?}, 99th percentile {:.1?}", times[500], times[990]);
    Ok(())
}

fn transfers(device: &Arc<Device>, bytes: usize, threads: usize) -> Outcome {
    let source: Vec<u8> = (0..bytes).map(|place| (place % 251) as u8).collect();
    let buffer = device.allocate(bytes)?;
    let rate = |start: Instant| bytes as f64 / start.elapsed().as_secs_f64() / 1e9;
    let (mut up, mut down) = (Vec::new(), Vec::new());
    for _ in 0..4 {
        let start = Instant::now();
        buffer.write(0, &source)?;
        up.push(rate(start));
        let mut fresh = vec![0; bytes];
        let start = Instant::now();
        buffer.read(0, &mut fresh)?;
        down.push(rate(start));
        assert!(fresh == source);
    }
    println!("{} MB, at most {threads} threads, GB/s: up {up:.1?}, down {down:.1?}", bytes >> 20);
    Ok(())
}

/// The loop is bounded, and sized to end by itself in about two seconds.
fn stopping(device: &Arc<Device>, program: &Program) -> Outcome {
    let (kernel, stop) = (program.kernel("spin")?, StopFlag::new(device)?);
    let spin = |passes| device.launch(&kernel, &[KernelArg::Buffer(stop.buffer()), KernelArg::I64(passes)], 1, 1);
    let passes = (2.0 * 1e6 / spin(1_000_000)?.wait()?) as i64;
    let (bytes, mut back) = (vec![1; 16 << 20], vec![0; 16 << 20]);
    let other = device.upload(&bytes)?;
    for _ in 0..2 {
        let launch = spin(passes)?;
        thread::sleep(Duration::from_millis(100));
        let start = Instant::now();
        other.write(0, &bytes)?;
        other.read(0, &mut back)?;
        println!("16 MB each way beside a kernel: {:.1?}, the kernel then {:?}", start.elapsed(), launch.status()?);
        let start = Instant::now();
        stop.raise()?;
        let seconds = launch.wait()?;
        println!("stopped {:.1?} after the flag was raised, having run for {seconds:.3} s", start.elapsed());
        stop.clear()?;
    }
    Ok(())
}
