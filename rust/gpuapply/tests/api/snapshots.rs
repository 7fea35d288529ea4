//! Kernels and IR as they stand, so that a change to them is seen and read. `INSTA_UPDATE=always` records them anew.

use std::fmt::Write;

use gpuapply::embed::with_host;
use gpuapply::{Call, Script, Value};
use gpuapply_compiler::{Inquiry, Options, compile_watched};

const PROGRAMS: &str = include_str!("snapshots.R");

fn long(length: usize) -> Value<'static> {
    vec![1.0; length].into()
}

fn matrix(rows: usize, columns: usize) -> Value<'static> {
    Value::matrix(long(rows * columns), rows, columns).unwrap()
}

fn call<'s>(script: &'s Script, name: &str, arguments: Vec<Value<'static>>) -> Call<'s> {
    arguments.into_iter().fold(script.call(name).each(1..=100).seed(1), Call::arg)
}

#[test]
fn kernels_of_the_workloads() {
    let script = Script::parse(PROGRAMS).unwrap();
    let workloads = [
        ("mandelbrot", vec![10.into(), 5000.into()]),
        ("epidemic_ode", vec![long(100), long(100), 2000.into()]),
        ("l1_grid", vec![matrix(10_000, 4), long(10_000), matrix(4, 100)]),
        ("matmul", vec![matrix(100, 100), matrix(100, 100)]),
        ("nearest", vec![matrix(16, 20_000), matrix(16, 100)]),
        ("density", vec![long(10_000), long(100), 0.25.into()]),
        ("few_long", vec![long(100_000), long(100_000), long(100)]),
        ("column_t", vec![matrix(1000, 100)]),
        ("permutation", vec![long(200)]),
        ("bootstrap_median", vec![long(5001)]),
        ("asian_option", vec![252.into()]),
    ];
    for (name, arguments) in workloads {
        insta::assert_snapshot!(name, call(&script, name, arguments).opencl_c().unwrap());
    }
}

#[test]
fn kernels_of_the_language() {
    let script = Script::parse(PROGRAMS).unwrap();
    let names = "early_exits growing_vector lazy_arguments ragged_lists recursion labelled data_frame_rows conditions";
    for name in names.split(' ') {
        insta::assert_snapshot!(name, call(&script, name, vec![long(200)]).opencl_c().unwrap());
    }
}

#[test]
fn ir_after_each_pass() {
    let script = Script::parse(PROGRAMS).unwrap();
    for name in ["fused_sum", "shared_work", "filtered_scan"] {
        let passes = with_host(&call(&script, name, vec![long(200)]), |host, job| {
            let (mut passes, mut last) = (String::new(), String::new());
            let mut record = |pass: &str, program: &dyn std::fmt::Display| {
                let before = std::mem::replace(&mut last, program.to_string());
                writeln!(passes, "== {pass}\n{}", if before == last { "no change\n" } else { &last }).unwrap();
            };
            compile_watched(&mut Inquiry::new(host, &job.call), &Options::default(), &mut record).unwrap();
            passes
        });
        insta::assert_snapshot!(name, passes.unwrap());
    }
}
