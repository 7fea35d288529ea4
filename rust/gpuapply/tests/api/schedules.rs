//! The ways that are chosen for a large GPU.

use gpuapply::embed::{Job, with_host};
use gpuapply_compiler::{Host, Inquiry, Machine, Options, Schedule, Space, Workload, compile};

use crate::kernels::{call, script};

const GPU: Machine = Machine {
    cpu: false,
    compute_units: 132,
    largest_team: 256,
    lanes: 1,
    local_room: 47 << 10,
    local_per_unit: 220 << 10,
};

const LONG_SUM: &str = "sum((y - i * x)^2)";

struct Way {
    schedule: Schedule,
    space: Space,
    elements_per_item: usize,
}

fn way(body: &str, length: usize, elements: usize, machine: Machine) -> Way {
    let choose = |host: &dyn Host, job: Job| {
        let mut inquiry = Inquiry::new(host, &job.call);
        let plan = compile(&mut inquiry, &Options::default()).unwrap();
        let mut strings = plan.strings().clone();
        let inputs = Vec::from_iter(plan.inputs().iter().map(|&it| inquiry.value(it, &mut strings).as_scalar()));
        let work = Workload { inputs: &inputs, elements, consecutive: true, least_scratch: 0, machine, forced: None };
        let choice = plan.choose(&work);
        Way { schedule: choice.schedule, space: choice.space, elements_per_item: choice.plan.elements_per_item }
    };
    with_host(&call(&script(body), length, 1.0), choose).unwrap()
}

#[test]
fn a_large_kernel_has_its_plainest_form_only_for_brief_work() {
    let body = "optim(c(1, i), function(p) sum(abs(y - p[1] - p[2] * x)))$value + median(x * i)";
    assert_eq!(way(body, 200, 20, GPU).schedule, Schedule::Item);
    assert!(matches!(way(body, 100_000, 20, GPU).schedule, Schedule::Team { .. }));
}

#[test]
fn a_long_sum_goes_from_teams_to_lockstep_as_elements_grow() {
    let for_so_many = |elements| way(LONG_SUM, 50_000, elements, GPU);
    assert!(matches!(for_so_many(120_000).schedule, Schedule::Team { split: false, .. }));
    assert_eq!(for_so_many(300_000).elements_per_item, 2);
    assert_eq!(for_so_many(2_000_000).elements_per_item, 4);
}

#[test]
fn a_gpu_without_local_memory_is_not_filled_with_teams_of_one() {
    let machine = Machine { largest_team: 1, local_per_unit: 0, ..GPU };
    assert_eq!(way(LONG_SUM, 50_000, 120_000, machine).schedule, Schedule::Item);
}

#[test]
fn scattered_scratch_is_local_where_enough_of_it_fits() {
    let space = |body, length, machine| way(body, length, 5_000_000, machine).space;
    let (shuffle, urn) = ("sum(sample(x) * y)", "{ for (k in seq_along(x)) x[sample.int(length(x), 1)] <- k; max(x) }");
    assert_eq!(space(shuffle, 300, GPU), Space::Narrow);
    assert_eq!(space(urn, 60, GPU), Space::Local);
    assert_eq!(space(shuffle, 300, Machine { local_per_unit: 64 << 10, ..GPU }), Space::Global);
    assert_eq!(space(shuffle, 900, GPU), Space::Global);
}
