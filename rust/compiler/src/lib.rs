//! Compiles R functions to OpenCL C. It needs neither R nor a device: it asks a [`Host`] about the objects of a
//! call and gives a [`Plan`], from which kernels are written for a [`Target`].
//!
//! This crate is a part of `gpuapply` and promises no stable interface.

mod counts;
mod emit;
mod form;
mod host;
mod inputs;
mod ir;
mod memory;
mod passes;
mod plan;
mod prelude;
mod refusal;
mod schedule;
mod sharing;
mod site;
mod specialise;
mod strings;
mod target;
mod variation;
mod wording;

pub use emit::{
    EntryPoint, KERNEL_NAME, Numbers, PRODUCT_KERNEL_NAME, Parameter, TILE, TILE_GROUP, double_precision,
    single_precision, status,
};
pub use form::{Column, Contents, Form, Leaf, ResultField, ResultLayout, Uniform};
pub use host::{
    Argument, Call, Computation, Computed, Handle, Home, Host, IMPLICIT_CLASSES, Kind, MethodSearch, Passing,
};
pub use inputs::{Input, InputValue, Inquiry, Likeness, SHORT};
pub use plan::{Description, Needs, Plan, Prepared};
pub use prelude::mentions as library_mentions;
pub use refusal::{Location, Problem, Refusal};
pub use schedule::{Choice, Forced, HotLine, Machine, Workload};
pub use site::{Assumption, Crew, Options, Site, SiteKind, Speculation};
pub use strings::StringTable;
pub use target::{KernelSource, Literal, MOST_OWN_LOCAL_BYTES, Packing, Schedule, Space, Target};
pub use wording::{FIRST_NOTE, JOINED, LAST_NOTE, PICKED, Shape, Wording};

use std::fmt::Display;

use ir::Program;

/// A pass, and its name for when it leaves a malformed program.
type Pass = (&'static str, fn(&mut Program));

const FUSING_PASSES: &[Pass] = &[
    ("remove dead code", passes::remove_dead_code),
    // Before fusion, so that lengths which turn out equal are one variable.
    ("simplify", passes::simplify),
    ("remove dead code", passes::remove_dead_code),
    ("inline producers", passes::inline_producers),
    ("remove dead code", passes::remove_dead_code),
    // After some inlining, so that it sees through a gather.
    ("meet demands", passes::meet_demands),
    // Inlining exposes index arithmetic that lets more be inlined.
    ("inline producers", passes::inline_producers),
    ("remove dead code", passes::remove_dead_code),
    ("merge loops", passes::merge_loops),
    ("simplify", passes::simplify),
    ("remove dead code", passes::remove_dead_code),
];

const TIDYING_PASSES: &[Pass] = &[("simplify", passes::simplify), ("remove dead code", passes::remove_dead_code)];

const MOVING_PASSES: &[Pass] = &[
    ("hoist invariants", passes::hoist_invariants),
    ("tabulate invariants", passes::tabulate_invariants),
    ("share repeats", passes::share_repeats),
    ("simplify", passes::simplify),
    ("remove dead code", passes::remove_dead_code),
    ("fold recurrences", passes::fold_recurrences),
    // Last, since it hides a sum behind a branch.
    ("screen extremes", passes::screen_extremes),
];

/// The whole pipeline, short of the OpenCL C, which [`Plan::kernel`] writes for each kind of device.
pub fn compile(inquiry: &mut Inquiry<'_>, options: &Options) -> Result<Plan, Refusal> {
    compile_watched(inquiry, options, &mut |_, _| {})
}

/// As [`compile`], and shows `watch` each pass's name and the IR that it leaves.
pub fn compile_watched(
    inquiry: &mut Inquiry<'_>,
    options: &Options,
    watch: &mut dyn FnMut(&str, &dyn Display),
) -> Result<Plan, Refusal> {
    let mut specialised = specialise::specialise(inquiry, options)?;
    // The finished program is always checked. A debug build also finds the pass that is to blame.
    let mut run = |passes: &[Pass], program: &mut Program| {
        for (name, pass) in passes {
            pass(program);
            if cfg!(debug_assertions) {
                ir::check(name, program);
            }
            watch(name, program);
        }
    };
    let (program, optimises) = (&mut specialised.program, !options.unoptimised);
    run(&[("specialise", |_| {})], program);
    run(if optimises { FUSING_PASSES } else { &FUSING_PASSES[..1] }, program);
    if passes::take_derivatives(program)? {
        run(&[("take derivatives", |_| {})], program);
        run(if optimises { FUSING_PASSES } else { TIDYING_PASSES }, program);
    }
    run(if optimises { MOVING_PASSES } else { &[] }, program);
    let sites = program.sites.iter_mut();
    sites
        .filter(|site| options.survives_errors && site.kind == SiteKind::Error)
        .for_each(|site| site.kind = SiteKind::Failure);
    Plan::new(specialised, inquiry.guards())
}

/// The name and topic of everything that compiled code may use, by name.
pub fn vocabulary() -> Vec<(String, String)> {
    let all = specialise::builtin_names().chain(prelude::public_names());
    let mut named: Vec<(String, String)> = all.map(|(name, topic)| (name.into(), topic.replace('-', " "))).collect();
    named.sort();
    named.dedup_by(|a, b| a.0 == b.0);
    named
}
