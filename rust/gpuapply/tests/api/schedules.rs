//! The ways that are chosen for a large GPU.

use gpuapply::embed::{Job, with_host};
use gpuapply_compiler::{Host, Inquiry, Machine, Options, Space, Workload, compile};

use crate::kernels::{call, script};

const GPU: Machine = Machine {
    cpu: false,
    compute_units: 132,
    largest_team: 256,
    lanes: 1,
    local_room: 47 << 10,
    local_per_unit: 220 << 10,
};

fn choice(body: &str, length: usize, elements: usize, machine: Machine) -> (String, Space) {
    let choose = |host: &dyn Host, job: Job| {
        let mut inquiry = Inquiry::new(host, &job.call);
        let plan = compile(&mut inquiry, &Options::default()).unwrap();
        let mut strings = plan.strings().clone();
        let inputs = Vec::from_iter(plan.inputs().iter().map(|&it| inquiry.value(it, &mut strings).as_scalar()));
        let work = Workload { inputs: &inputs, elements, consecutive: true, least_scratch: 0, machine, forced: None };
        let choice = plan.choose(&work);
        (choice.to_string(), choice.space)
    };
    with_host(&call(&script(body), length, 1.0), choose).unwrap()
}

#[test]
fn a_large_kernel_has_its_plainest_form_only_for_brief_work() {
    let body = "optim(c(1, i), function(p) sum(abs(y - p[1] - p[2] * x)))$value + median(x * i)";
    assert_eq!(choice(body, 200, 20, GPU).0, "one work-item per element");
    assert!(choice(body, 100_000, 20, GPU).0.contains(" of "));
}

#[test]
fn a_long_sum_goes_from_teams_to_lockstep_as_elements_grow() {
    let way = |elements| choice("sum((y - i * x)^2)", 50_000, elements, GPU).0;
    assert!(way(120_000).starts_with("a team of"), "{}", way(120_000));
    assert_eq!(way(300_000), "2 elements per work-item");
    assert_eq!(way(2_000_000), "4 elements per work-item");
}

#[test]
fn scattered_scratch_is_local_where_enough_of_it_fits() {
    let space = |body, length, machine| choice(body, length, 5_000_000, machine).1;
    let (shuffle, urn) = ("sum(sample(x) * y)", "{ for (k in seq_along(x)) x[sample.int(length(x), 1)] <- k; max(x) }");
    assert_eq!(space(shuffle, 300, GPU), Space::Narrow);
    assert_eq!(space(urn, 60, GPU), Space::Local);
    assert_eq!(space(shuffle, 300, Machine { local_per_unit: 64 << 10, ..GPU }), Space::Global);
    assert_eq!(space(shuffle, 900, GPU), Space::Global);
}
