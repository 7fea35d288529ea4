//! When a kernel is built as a *draft*. Most first calls have little work, so the build is what the user waits for.
//! A draft's text outlasts nearly any edit of a number. Its build is shorter, since PoCL is told not to
//! optimise it and a GPU is given it in pieces. It gives the same results, and is replaced once its running
//! time begins to tell.

use gpuapply_compiler::{Plan, Workload};
use gpuapply_device::{DeviceError, DeviceInfo};

use crate::profile::Profile;

const BUILD_VARIABLE: &str = "GPUAPPLY_BUILD";
/// Roughly what an optimised build takes.
const BUILD_SECONDS: f64 = 0.1;
const BUILD_SECONDS_PER_STATEMENT: f64 = 1e-3;
/// The share of a build that a GPU's draft saves.
const SAVED_BY_PIECES: f64 = 0.4;
/// What one CPU core does in the time of a build, as far as it is worth risking in a draft.
const INSTRUCTIONS_PER_BUILD_SECOND: f64 = 2e8;
/// Below this size, the optimiser adds little to a build.
const SMALL_KERNEL: usize = 20;

pub fn build_seconds(plan: &Plan) -> f64 {
    BUILD_SECONDS + BUILD_SECONDS_PER_STATEMENT * plan.size() as f64
}

/// The terms on which one plan has drafts on one device.
#[derive(Clone, Copy)]
pub struct Drafting<'d> {
    plan: &'d Plan,
    pub skips_optimiser: bool,
}

impl<'d> Drafting<'d> {
    pub fn new(plan: &'d Plan, info: &DeviceInfo) -> Drafting<'d> {
        Drafting { plan, skips_optimiser: info.is_pocl() && plan.size() > SMALL_KERNEL }
    }

    /// The seconds for which a draft may run within one call.
    pub fn allowance(self) -> f64 {
        build_seconds(self.plan) * if self.skips_optimiser { 1.0 / 3.0 } else { 3.0 }
    }

    /// Whether drafts have run for so long that the next call should not start with one. Those who call again and
    /// again want speed, so this is soon.
    pub fn has_run_long(self, seconds: f64) -> bool {
        seconds > (self.allowance() / 30.0).max(0.005)
    }

    pub fn is_wanted(self, work: &Workload, profile: &Profile) -> Result<bool, DeviceError> {
        Ok(forced()?.map_or_else(|| self.pays(work, profile, true), |forced| forced != Forced::Optimised))
    }

    /// Whether a draft pays even if loops of unknown length make the usual number of passes.
    pub fn is_surely_wanted(self, work: &Workload, profile: &Profile) -> bool {
        self.pays(work, profile, false)
    }

    fn pays(self, work: &Workload, profile: &Profile, is_hopeful: bool) -> bool {
        let share = if self.skips_optimiser {
            1.0
        } else if work.machine.cpu {
            0.0
        } else {
            SAVED_BY_PIECES
        };
        let saved = (share * build_seconds(self.plan)).max(BUILD_SECONDS);
        !(profile.is_past_drafts || self.has_run_long(profile.draft_seconds))
            && self.plan.is_briefer_than(INSTRUCTIONS_PER_BUILD_SECOND * saved, work, is_hopeful)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Forced {
    Optimised,
    Draft,
    /// A draft of the call's terse form.
    Terse,
    /// A draft of the form that assumes nothing.
    Wary,
}

/// The kind of build that the environment asks for, if any.
pub fn forced() -> Result<Option<Forced>, DeviceError> {
    let Some(name) = std::env::var_os(BUILD_VARIABLE).filter(|name| !name.is_empty()) else { return Ok(None) };
    match name.to_str() {
        Some("optimised") => Ok(Some(Forced::Optimised)),
        Some("draft") => Ok(Some(Forced::Draft)),
        Some("terse") => Ok(Some(Forced::Terse)),
        Some("wary") => Ok(Some(Forced::Wary)),
        _ => Err(DeviceError::InvalidRequest(format!(
            "{BUILD_VARIABLE} is {name:?}, but must be draft or optimised, or terse or wary for tests"
        ))),
    }
}
