//! Chooses among the forms in which a call can be compiled, which all give the same values.

use std::sync::Arc;

use gpuapply_compiler::{Host, Inquiry, Options, Plan, Speculation, Workload};
use gpuapply_device::{DeviceError, DeviceInfo};

use crate::cache::{Cache, Entry};
use crate::drafts::{self, Drafting, Forced, build_seconds};
use crate::elements::Elements;
use crate::job::{Job, Report};
use crate::open_device::workload;

/// A plan of fewer statements builds in little more time than a second compilation takes.
const WORTH_SHRINKING: usize = 600;
/// The share of its size to which a terse form must bring a plan.
const TERSE_SHARE: f64 = 0.95;
/// How many times longer a build may take to spare a second one. Who writes a handler expects that some element needs it.
const GROWTH_FOR_HANDLERS: f64 = 1.4;
const GROWTH_FOR_SURPRISES: f64 = 1.15;

/// Some elements of a job, on one device.
#[derive(Clone, Copy)]
pub struct Occasion<'o, 'h> {
    pub host: &'h dyn Host,
    pub job: &'h Job,
    pub info: Option<&'o DeviceInfo>,
    pub elements: &'o Elements<'o>,
    pub may_assume_less: bool,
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
        let other = if let Some(crew) = plain.promising_crew(&work) {
            let beats = |entry: &Entry, own: &Workload| entry.plan.beats(plain.time(&work), own);
            self.try_form(cache, &Options { crew, ..options }, report, beats)?
        } else if let Some(forced) = drafts::forced()? {
            match forced {
                Forced::Terse => {
                    let serves = |entry: &Entry, _: &Workload| entry.plan.can_stand_for(&plain);
                    self.try_form(cache, &Options { terse: true, ..options }, report, serves)?
                }
                Forced::Wary if self.may_assume_less => {
                    let serves = |entry: &Entry, _: &Workload| entry.plan.needs.sign_rule == plain.needs.sign_rule;
                    self.try_form(cache, &Options { speculation: Speculation::None, ..options }, report, serves)?
                }
                _ => None,
            }
        } else if (plain.assumes_under_handlers() || plain.size() >= WORTH_SHRINKING)
            && self.is_brief(cache.last(), &work)
        {
            self.brief_form(cache, report)?
        } else {
            None
        };
        Ok((cache.last(), other.unwrap_or(inquiry)))
    }

    /// Assumes less where that may spare a second build for little more code, and then unrolls less.
    fn brief_form(self, cache: &mut Cache, report: &mut Report) -> Result<Option<Inquiry<'h>>, DeviceError> {
        let (plain, options) = (cache.last().plan.clone(), cache.last().options.clone());
        let mut found = None;
        for (speculation, growth) in self.warier_speculations(&plain, &options.speculation) {
            let pays = |plan: &Plan| {
                build_seconds(plan) < growth * build_seconds(&plain) && plan.needs.sign_rule == plain.needs.sign_rule
            };
            found = self.try_brief_form(cache, &Options { speculation, ..options.clone() }, report, pays)?;
            if found.is_some() {
                break;
            }
        }
        let (full, terse) = (cache.last().plan.clone(), Options { terse: true, ..cache.last().options.clone() });
        if full.size() >= WORTH_SHRINKING {
            let pays =
                |plan: &Plan| (plan.size() as f64) < TERSE_SHARE * full.size() as f64 && plan.can_stand_for(&full);
            found = self.try_brief_form(cache, &terse, report, pays)?.or(found);
        }
        if found.is_some() && cache.last().profile.is_past_drafts {
            // No other form is worth optimising.
            let Ok((entry, _)) = cache.entry(self.host, &self.job.call, &options, report) else { return Ok(found) };
            (entry.profile.is_past_drafts, found) = (true, None);
        }
        Ok(found)
    }

    /// What to try in place of `usual`, in order, and by how much each may lengthen the build.
    fn warier_speculations(self, plain: &Plan, usual: &Speculation) -> Vec<(Speculation, f64)> {
        if !self.may_assume_less || *usual == Speculation::None {
            Vec::new()
        } else if plain.assumes_under_handlers() {
            vec![(Speculation::None, GROWTH_FOR_HANDLERS), (usual.expecting_handlers(true), GROWTH_FOR_HANDLERS)]
        } else {
            // Without the optimiser, a build is too quick to insure by another compilation.
            let is_slow = self.info.is_some_and(|info| !Drafting::new(plain, info).skips_optimiser);
            Vec::from_iter(is_slow.then_some((Speculation::None, GROWTH_FOR_SURPRISES)))
        }
    }

    /// Once the drafts of a form that `pays` have run long, those of the last entry count as having done so too.
    fn try_brief_form(
        self,
        cache: &mut Cache,
        options: &Options,
        report: &mut Report,
        pays: impl FnOnce(&Plan) -> bool,
    ) -> Result<Option<Inquiry<'h>>, DeviceError> {
        if cache.last().profile.is_past_drafts {
            return Ok(None);
        }
        let mut is_spent = false;
        let serves = |entry: &Entry, work: &Workload| {
            let (pays, is_brief) = (pays(&entry.plan), self.is_brief(entry, work));
            is_spent = pays && !is_brief && entry.profile.has_tried_drafts();
            pays && is_brief
        };
        let found = self.try_form(cache, options, report, serves)?;
        cache.last().profile.is_past_drafts |= is_spent;
        Ok(found)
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
