//! The parser and compiler must not panic, hang or overflow a thread's stack, whatever they are given.
//!
//! `GPUAPPLY_FUZZ_SECONDS=1200 cargo test -p gpuapply --test fuzz -- --nocapture` makes a long run, and
//! `GPUAPPLY_FUZZ_FIRST` sets the number of its first mutant. It needs no device.

mod mutate;

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use gpuapply::embed::with_host;
use gpuapply::{Call, Script, Value};
use gpuapply_compiler::{Forced, Inquiry, Machine, Options, Packing, Plan, Speculation, Target, Workload, compile};
use gpuapply_syntax::{ExprKind, parse};
use mutate::{Corpus, Random, visit};

const QUICK_RUN: u64 = 1500;
/// What Rust gives a new thread.
const STACK: usize = 2 << 20;
const PATIENCE: Duration = Duration::from_secs(120);

/// Mostly what the name suggests, so that the code gets past its first lines.
fn value_for(name: &str, random: &mut Random) -> Value<'static> {
    let numbers = |count: usize| Vec::from_iter((0..count).map(|at| at as f64 * 0.75 - 2.0));
    let suggested = match name {
        "i" | "j" | "k" | "n" => 0,
        _ if name.starts_with(char::is_uppercase) => 1,
        _ => 2 + random.below(3),
    };
    match if random.below(8) == 0 { random.below(10) } else { suggested } {
        0 => 3.into(),
        1 => Value::matrix(numbers(400), 20, 20).unwrap(),
        2 => 1.5.into(),
        3 | 4 => numbers(20).into(),
        5 => Value::matrix(numbers(6), 2, 3).unwrap(),
        6 => vec![true, false, true].into(),
        7 => Value::list([numbers(0), numbers(3), numbers(30)]),
        8 => Value::record([("a", 2.into()), ("b", "text".into())]),
        _ => numbers(0).into(),
    }
}

/// A call of `f` with a value for each of its arguments and free variables.
fn call_of<'s>(script: &'s Script, text: &str, random: &mut Random) -> Call<'s> {
    let (mut call, mut names, mut params) = (script.call("f").times(2), BTreeSet::new(), None);
    let statements = parse(text).unwrap();
    visit(&statements[0], &mut |expr| match &expr.kind {
        ExprKind::Symbol(name) if name.len() <= 2 || random.below(2) == 0 => drop(names.insert(name)),
        ExprKind::Function(function) => drop(params.get_or_insert(&function.params)),
        _ => {}
    });
    for (at, param) in params.into_iter().flatten().filter(|param| param.default.is_none()).enumerate() {
        let value = value_for(&param.name, random);
        call = if at == 0 { call.each(Value::list([value.clone(), value])) } else { call.arg(value) };
    }
    names.into_iter().fold(call, |call, name| call.global(name, value_for(name, random)))
}

/// The text of all that a device would be given.
fn kernels(plan: &Plan, inquiry: &mut Inquiry, machine: Machine, forced: Option<Forced>) -> String {
    let mut strings = plan.strings().clone();
    let inputs = Vec::from_iter(plan.inputs().iter().map(|&input| inquiry.value(input, &mut strings).as_scalar()));
    let work = Workload { inputs: &inputs, elements: 100, consecutive: true, least_scratch: 0, machine, forced };
    let steps = plan.worth_preparing(&work).map_or(vec![plan], |prepared| vec![&prepared.setup, &prepared.main]);
    let kernel = |step: &Plan| {
        let choice = step.choose(&work);
        let (cpu, schedule) = (machine.cpu, choice.schedule);
        let target = Target { cpu, schedule, ..Target::default() };
        choice.plan.kernel(target, &Packing::default()).text.clone()
    };
    steps.into_iter().map(kernel).collect()
}

/// How far the function gets.
fn attempt(function: &str, random: &mut Random) -> &'static str {
    let text = format!("f <- {function}");
    let Ok(script) = Script::parse(&text) else { return "rejected by the parser" };
    let options = Options {
        speculation: if random.below(2) == 0 { Speculation::None } else { Speculation::default() },
        ..Options::default()
    };
    let cpu = random.below(2) == 0;
    let machine = Machine {
        cpu,
        compute_units: 8,
        largest_team: if cpu { 1 } else { 256 },
        lanes: if cpu { 8 } else { 1 },
        local_room: 4096,
        local_per_unit: 220 << 10,
    };
    let forced = Forced::ALL.get(random.below(Forced::ALL.len() + 1)).map(|&(_, forced)| forced);
    let source = with_host(&call_of(&script, &text, random), |host, job| {
        let mut inquiry = Inquiry::new(host, &job.call);
        compile(&mut inquiry, &options).ok().map(|plan| kernels(&plan, &mut inquiry, machine, forced))
    });
    let Ok(Some(source)) = source else { return "refused" };
    assert!(source.contains("kernel"));
    "compiled"
}

fn setting(name: &str) -> Option<u64> {
    env::var(name).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number")))
}

#[test]
fn mutants_are_compiled_or_refused() {
    let corpus = Corpus::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/conformance/cases"));
    let (seconds, first) = (setting("GPUAPPLY_FUZZ_SECONDS"), setting("GPUAPPLY_FUZZ_FIRST").unwrap_or(0));
    let (start, (started, starts)) = (Instant::now(), channel());
    // An overflow ends the process, and this file then names its cause.
    let latest = Path::new(env!("CARGO_TARGET_TMPDIR")).join("latest-mutant.R");
    let fuzz = move || {
        let mut counts = BTreeMap::new();
        let goes_on = |number: &u64| seconds.map_or(number - first < QUICK_RUN, |end| start.elapsed().as_secs() < end);
        for number in (first..).take_while(goes_on) {
            let mut random = Random(number.wrapping_mul(0x9E37_79B9_7F4A_7C15));
            let function = corpus.mutant(&mut random);
            let listing = format!("# mutant {number}\n{function}");
            fs::write(&latest, &listing).unwrap();
            started.send(listing.clone()).unwrap();
            let outcome = catch_unwind(AssertUnwindSafe(|| attempt(&function, &mut random)));
            *counts.entry(outcome.inspect_err(|_| eprintln!("{listing}")).unwrap_or("panicked")).or_insert(0) += 1;
        }
        counts
    };
    let worker = thread::Builder::new().stack_size(STACK).spawn(fuzz).unwrap();
    let mut listing = String::new();
    loop {
        match starts.recv_timeout(PATIENCE) {
            Ok(next) => listing = next,
            Err(RecvTimeoutError::Timeout) => panic!("this one hangs:\n{listing}"),
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    let counts: BTreeMap<&str, usize> = worker.join().unwrap();
    println!("{counts:?} in {:.0?}", start.elapsed());
    assert!(!counts.contains_key("panicked") && counts.contains_key("compiled"), "{counts:?}");
}

#[test]
fn huge_constant_lengths_are_refused_promptly() {
    for body in
        ["inherits(x, 1:2e9)", "do.call(list, vector('list', 2e9))", "dim(x) <- 1:2e9", "x <- list(); x[1:2e9] <- 1"]
    {
        let script = Script::parse(&format!("f <- function(x) {{ {body} }}")).unwrap();
        let error = script.call("f").each(1..=2).opencl_c().unwrap_err();
        assert_eq!(error.kind(), gpuapply::ErrorKind::Unsupported, "{body}");
    }
}

#[test]
fn lists_that_keep_doubling_are_refused() {
    let straight = "q <- list(q, q); ".repeat(60);
    for body in [&straight, "for (t in 1:60) if (x > t) q <- list(append(q, t), q) else if (x < 0) q <- q[-1]"] {
        let script = Script::parse(&format!("f <- function(x) {{ q <- x; {body}; q }}")).unwrap();
        let error = script.call("f").each(1..=2).opencl_c().unwrap_err();
        assert_eq!(error.kind(), gpuapply::ErrorKind::Unsupported, "{body}");
    }
}

#[test]
fn deep_nesting_fits_the_stack() {
    let forms = [
        "-(#)",
        "x + #",
        "if (x > 1) # else x",
        "x[#]",
        "list(#)",
        "(function(x) #)(x)",
        "(function(y) y)(#)",
        "sapply(x, function(x) #)",
        "ifelse(x > 1, #, x)",
        "switch(x, #)",
        "x > 1 && #",
        "x[1] <- #",
        "for (i in x) #",
    ];
    let nest = move || {
        for (form, depth) in forms.into_iter().flat_map(|form| [100, 240, 340, 690, 990].map(|depth| (form, depth))) {
            let body = (0..depth).fold("x".to_string(), |inner, _| form.replace('#', &inner));
            let Ok(script) = Script::parse(&format!("f <- function(x) {body}")) else { continue };
            match script.call("f").each(1..=2).opencl_c() {
                Ok(source) => assert!(source.contains("kernel")),
                Err(error) => assert_eq!(error.kind(), gpuapply::ErrorKind::Unsupported, "{form} at depth {depth}"),
            }
        }
    };
    thread::Builder::new().stack_size(STACK).spawn(nest).unwrap().join().unwrap();
}
