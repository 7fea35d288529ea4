//! When a kernel is built as a *draft*. Most first calls have little work, and then the driver's optimiser takes far
//! longer than it saves. A draft gives the same results, and is replaced once its running time begins to tell.

use gpuapply_compiler::{Plan, Workload};
use gpuapply_device::DeviceError;

use crate::profile::Profile;

const BUILD_VARIABLE: &str = "GPUAPPLY_BUILD";
/// Roughly what an optimised build takes.
const BUILD_SECONDS: f64 = 0.1;
const BUILD_SECONDS_PER_STATEMENT: f64 = 1e-3;
/// What one CPU core does in the time of a build, as far as it is worth risking in a draft.
const INSTRUCTIONS_PER_BUILD_SECOND: f64 = 2e8;
/// Below this size, the optimiser adds little to a build.
const SMALL_KERNEL: usize = 20;

pub fn build_seconds(plan: &Plan) -> f64 {
    BUILD_SECONDS + BUILD_SECONDS_PER_STATEMENT * plan.size() as f64
}

/// Whether drafts have run for so long that the next call should not start with one. Those who call again and again
/// want speed, so this is soon.
pub fn has_run_long(plan: &Plan, seconds: f64) -> bool {
    seconds > (build_seconds(plan) / 100.0).max(0.005)
}

pub fn is_wanted(plan: &Plan, work: &Workload, profile: &Profile) -> Result<bool, DeviceError> {
    let is_brief = || plan.is_briefer_than(INSTRUCTIONS_PER_BUILD_SECOND * build_seconds(plan), work);
    Ok(forced()?.unwrap_or_else(|| !has_run_long(plan, profile.draft_seconds) && is_brief()))
}

pub fn skips_optimiser(plan: &Plan) -> bool {
    plan.size() > SMALL_KERNEL
}

/// Whether the environment asks for drafts, or for none.
pub fn forced() -> Result<Option<bool>, DeviceError> {
    match std::env::var_os(BUILD_VARIABLE).filter(|name| !name.is_empty()) {
        None => Ok(None),
        Some(name) if name == "draft" || name == "optimised" => Ok(Some(name == "draft")),
        Some(name) => {
            Err(DeviceError::InvalidRequest(format!("{BUILD_VARIABLE} is {name:?}, but must be draft or optimised")))
        }
    }
}
