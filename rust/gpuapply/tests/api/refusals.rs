//! Whole refusals, as users read them. To add one, add a script to refusals.txt, run this test with
//! `GPUAPPLY_UPDATE_SNAPSHOTS=1`, and read the difference.

use std::{env, fs};

use gpuapply::Script;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/api/refusals.txt");
const BETWEEN_CASES: &str = "\n========\n";
const BEFORE_MESSAGE: &str = "\n--------\n";

fn refusal(text: &str) -> String {
    let compiled = Script::parse(text).and_then(|script| script.call("f").each(1..=20).seed(1).opencl_c());
    let Err(error) = compiled else { panic!("this compiles:\n{text}") };
    format!("{:?}: {error}", error.kind())
}

#[test]
fn refusals_read_as_recorded() {
    let recorded = fs::read_to_string(FILE).unwrap().replace("\r\n", "\n");
    let cases: Vec<&str> = recorded.trim_end().split(BETWEEN_CASES).collect();
    let scripts = cases.iter().map(|case| case.split_once(BEFORE_MESSAGE).map_or(*case, |(script, _)| script));
    let now: Vec<String> = scripts.map(|script| format!("{script}{BEFORE_MESSAGE}{}", refusal(script))).collect();
    if env::var_os("GPUAPPLY_UPDATE_SNAPSHOTS").is_some() {
        return fs::write(FILE, now.join(BETWEEN_CASES) + "\n").unwrap();
    }
    for (now, recorded) in now.iter().zip(cases) {
        assert!(now == recorded, "recorded:\n{recorded}\n\nnow:\n{now}");
    }
}
