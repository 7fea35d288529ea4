//! Chooses among the forms in which a call can be compiled, which all give the same values.

use std::sync::Arc;

use gpuapply_compiler::{Host, Inquiry, Options, Plan, Speculation, Workload};
use gpuapply_device::{DeviceError, DeviceInfo};

use crate::cache::{Cache, Entry};
use crate::drafts::{self, Drafting, Forced};
use crate::elements::Elements;
use crate::job::{Job, Report};
use crate::open_device::workload;

/// A plan of fewer statements builds in little more time than a second compilation takes.
const WORTH_SHRINKING: usize = 600;
/// The share of its size to which a terse form must bring a plan.
const TERSE_SHARE: f64 = 0.95;
/// How many times larger a kernel may be, to spare the second one that a handler's first use would need.
const GENERAL_GROWTH: f64 = 1.4;

/// Some elements of a job, on one device.
#[derive(Clone, Copy)]
pub struct Occasion<'o, 'h> {
    pub host: &'h dyn Host,
    pub job: &'h Job,
    pub info: Option<&'o DeviceInfo>,
    pub elements: &'o Elements<'o>,
    pub may_start_general: bool,
}

impl<'h> Occasion<'_, 'h> {
    /// The entry of the `plain` plan, which must be the last that was asked for, or that of a form which would be done
    /// sooner: one for a crew if the work is long, or one that spares the driver if it is brief.
    pub fn best_form<'c>(
        self,
        cache: &'c mut Cache,
        (plain, mut inquiry): (Arc<Plan>, Inquiry<'h>),
        report: &mut Report,
    ) -> Result<(&'c mut Entry, Inquiry<'h>), DeviceError> {
        let inputs = scalars(&plain, &mut inquiry);
        let (work, options) = (workload(self.info, &inputs, self.elements)?, cache.last().options.clone());
        let may_be_general = self.may_start_general && plain.assumes_under_handlers();
        let other = if let Some(crew) = plain.promising_crew(&work) {
            let beats = |entry: &Entry, own: &Workload| entry.plan.beats(plain.time(&work), own);
            self.try_form(cache, &Options { crew, ..options }, report, beats)?
        } else if let Some(forced) = drafts::forced()? {
            let serves = |entry: &Entry, _: &Workload| entry.plan.can_stand_for(&plain);
            let terse = Options { terse: true, ..options };
            if forced == Forced::Terse { self.try_form(cache, &terse, report, serves)? } else { None }
        } else if (may_be_general || plain.size() >= WORTH_SHRINKING) && self.is_brief(cache.last(), &work) {
            self.brief_form(cache, &plain, may_be_general, report)?
        } else {
            None
        };
        Ok((cache.last(), other.unwrap_or(inquiry)))
    }

    /// Who writes a handler expects that some element needs it, so the kernel that assumes nothing is tried first.
    fn brief_form(
        self,
        cache: &mut Cache,
        plain: &Plan,
        may_be_general: bool,
        report: &mut Report,
    ) -> Result<Option<Inquiry<'h>>, DeviceError> {
        let options = cache.last().options.clone();
        let general = may_be_general.then(|| Options { speculation: Speculation::None, ..options.clone() });
        let terse = (plain.size() >= WORTH_SHRINKING).then_some(Options { terse: true, ..options });
        for form in general.into_iter().chain(terse) {
            let mut is_spent = false;
            let serves = |entry: &Entry, work: &Workload| {
                let (plan, share) = (&entry.plan, entry.plan.size() as f64 / plain.size() as f64);
                let pays = match form.terse {
                    true => share < TERSE_SHARE && plan.can_stand_for(plain),
                    false => share < GENERAL_GROWTH && plan.needs.sign_rule == plain.needs.sign_rule,
                };
                let is_brief = self.is_brief(entry, work);
                is_spent = pays && !is_brief && entry.profile.draft_seconds > 0.0;
                pays && is_brief
            };
            if let Some(inquiry) = self.try_form(cache, &form, report, serves)? {
                return Ok(Some(inquiry));
            }
            if is_spent {
                cache.last().profile.draft_seconds = f64::INFINITY;
                break;
            }
        }
        Ok(None)
    }

    /// Leaves last in the cache the form for `options` if it `serves`, and otherwise the entry that was last before.
    fn try_form(
        self,
        cache: &mut Cache,
        options: &Options,
        report: &mut Report,
        serves: impl FnOnce(&Entry, &Workload) -> bool,
    ) -> Result<Option<Inquiry<'h>>, DeviceError> {
        if cache.last().refused_forms.contains(options) {
            return Ok(None);
        }
        let Ok((entry, mut inquiry)) = cache.entry(self.host, &self.job.call, options, report) else {
            cache.last().refused_forms.push(options.clone());
            return Ok(None);
        };
        let inputs = scalars(&entry.plan, &mut inquiry);
        if serves(entry, &workload(self.info, &inputs, self.elements)?) {
            return Ok(Some(inquiry));
        }
        cache.put_last_behind();
        Ok(None)
    }

    /// A worse form cannot be replaced within a call, as a draft can, so the usual estimate must be brief too.
    fn is_brief(self, entry: &Entry, work: &Workload) -> bool {
        let is_brief = |info| Drafting::new(&entry.plan, info).is_surely_wanted(work, &entry.profile);
        work.forced.is_none() && self.info.is_some_and(is_brief)
    }
}

/// The scalars among a plan's inputs, which is all that choosing a schedule needs.
pub fn scalars(plan: &Plan, inquiry: &mut Inquiry) -> Vec<Option<f64>> {
    let mut strings = plan.strings().clone();
    plan.inputs()
        .iter()
        .map(|&input| input.is_scalar().then(|| inquiry.value(input, &mut strings).as_scalar())?)
        .collect()
}
