//! Runs a job: first with a kernel that assumes the ordinary, then again with more general ones for the elements
//! that broke an assumption.

use std::borrow::Cow;
use std::time::Instant;

use gpuapply_compiler::{
    Host, HotLine, Inquiry, KERNEL_NAME, Kind, Packing, Plan, Problem, Refusal, Site, Speculation, Target,
};
use gpuapply_device::{Device, DeviceError};

use crate::building;
use crate::cache::{Cache, Entry};
use crate::drafts::Drafting;
use crate::edits::{Edits, Looseness};
use crate::elements::Elements;
use crate::forms::{Occasion, scalars};
use crate::job::{Condition, Explanation, Gathering, Job, JobError, Outcome, Report, Session};
use crate::open_device::{OpenDevice, OpenDevices, target, workload};
use crate::progress::{Progress, options_for};
use crate::retry::{History, Unfinished, is_better_start, is_rare, next_retry};
use crate::round::{Round, after_preparing};
use crate::streams::stream_table;

/// Keeps compiled plans and open devices from one job to the next.
#[derive(Default)]
pub struct Engine {
    cache: Cache,
    devices: OpenDevices,
    edits: Edits,
}

impl Engine {
    pub fn run(&mut self, host: &dyn Host, job: &Job, session: &mut dyn Session) -> Result<Outcome, JobError> {
        let (mut progress, start) = (Progress::new(job), Instant::now());
        self.warm_up(host, job);
        progress.report.seconds.build += start.elapsed().as_secs_f64();
        let mut ending = self.run_rounds(host, session, &mut progress, None);
        let falls_short = matches!(ending, Err(JobError::Refused(_))) || !progress.left.is_empty();
        // Where more paths meet, less is known, so a warier kernel can leave elements that the ordinary one computes.
        let mut has_failed = progress.started_wary && falls_short;
        if let Some(looseness) = progress.looseness.take().filter(|looseness| !looseness.numbers.is_empty()) {
            // Some code can be compiled only where those numbers are known, and only there can R factor a matrix.
            has_failed = falls_short || progress.chose_signs;
            self.edits.charge(&looseness, if has_failed { f64::INFINITY } else { progress.report.seconds.kernel });
        }
        if has_failed {
            progress.restart_exactly();
            ending = self.run_rounds(host, session, &mut progress, None);
        }
        ending?;
        self.hear_failures(host, session, &mut progress)?;
        let mut outcome = progress.into_outcome(session);
        outcome.report.seconds.account_for(start.elapsed());
        Ok(outcome)
    }

    /// Lets each driver get ready for its first build while the function is compiled. Any fault shows again later.
    fn warm_up(&mut self, host: &dyn Host, job: &Job) {
        for &index in &job.devices {
            if !self.devices.has(index) && host.kind(job.call.function) == Kind::Closure {
                self.devices.open(index).iter().for_each(|open| open.device.warm_up(&host.source(job.call.function)));
            }
        }
    }

    /// Runs the elements whose output was not kept as they are written, for that output alone. What cannot be run so is
    /// left to the host.
    fn hear_failures(
        &mut self,
        host: &dyn Host,
        session: &mut dyn Session,
        progress: &mut Progress,
    ) -> Result<(), JobError> {
        let mut unheard = std::mem::take(&mut progress.store.unheard);
        if unheard.is_empty() {
            return Ok(());
        }
        unheard.sort_unstable();
        let job = Job { unoptimised: true, gathering: Gathering::Each, ..progress.job.clone() };
        let mut again = Progress::new(&job);
        again.looseness = Some(Looseness::default());
        again.swap_records(progress);
        let ending = self.run_rounds(host, session, &mut again, Some(&unheard));
        again.swap_records(progress);
        match ending {
            Ok(()) => progress.leave(again.left, again.reason_left),
            Err(JobError::Cancelled) => return ending,
            Err(error) => progress.leave(unheard.clone(), Some(Condition::plain(unheard[0], error.to_string()))),
        }
        Ok(())
    }

    /// Runs the `chosen` elements, or all, until none is unfinished or no kernel is left to try.
    fn run_rounds(
        &mut self,
        host: &dyn Host,
        session: &mut dyn Session,
        progress: &mut Progress,
        chosen: Option<&[usize]>,
    ) -> Result<(), JobError> {
        let (job, mut speculation) = (progress.job, Speculation::default());
        let mut unfinished = self.round(host, session, progress, &mut speculation, chosen)?;
        let retried = unfinished.elements.len();
        let mut history = History { rounds: 1, speculation, general_is_refused: false };
        while let Some(mut retry) = next_retry(&history, &unfinished) {
            history.rounds += 1;
            match self.round(host, session, progress, &mut retry.speculation, Some(&unfinished.elements)) {
                Ok(rest) if retry.is_last => (unfinished, history.speculation) = (rest, Speculation::None),
                Ok(rest) => (unfinished, history.speculation) = (rest, retry.speculation),
                Err(JobError::Refused(_)) if retry.speculation == Speculation::None => {
                    history.general_is_refused = true
                }
                Err(JobError::Refused(refusal)) => {
                    if let Some(reason) = &mut unfinished.reason {
                        reason.message = format!("it reached this: {refusal}");
                    }
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        if let Some((_, problem)) = progress.refused.take().filter(|&(count, _)| !is_rare(count, job.elements.len())) {
            return Err(JobError::Refused(Refusal { problems: vec![problem] }));
        }
        if unfinished.elements.is_empty() && is_better_start(&history.speculation, retried, job.elements.len()) {
            let ordinary = progress.options(Speculation::default());
            let (entry, _) =
                self.cache.entry(host, &job.call, &ordinary, &mut progress.report).map_err(JobError::Refused)?;
            entry.profile.better_speculation = Some(history.speculation.expecting_handlers(false));
        }
        progress.leave(unfinished.elements, unfinished.reason);
        Ok(())
    }

    /// Runs the `chosen` elements, or all. The first round may start from the speculation that ended an earlier job.
    fn round(
        &mut self,
        host: &dyn Host,
        session: &mut dyn Session,
        progress: &mut Progress,
        speculation: &mut Speculation,
        chosen: Option<&[usize]>,
    ) -> Result<Unfinished, JobError> {
        let job = progress.job;
        let options = progress.options(speculation.clone());
        let (entry, mut inquiry) =
            self.cache.entry(host, &job.call, &options, &mut progress.report).map_err(JobError::Refused)?;
        if progress.looseness.is_none() {
            let looseness = entry.looseness.get_or_insert_with(|| self.edits.note(&entry.plan)).clone();
            let is_loose =
                !looseness.numbers.is_empty() && pays_to_loosen(&self.edits, &looseness, job, entry, &mut inquiry)?;
            progress.looseness = Some(if is_loose { looseness } else { Looseness::default() });
            if is_loose {
                return self.round(host, session, progress, speculation, chosen);
            }
        }
        if let Some(better) =
            entry.profile.better_speculation.clone().filter(|better| chosen.is_none() && better != speculation)
        {
            match self.round(host, session, progress, &mut better.clone(), None) {
                Err(JobError::Refused(_)) => {}
                other => return other.inspect(|_| *speculation = better),
            }
            let (entry, _) =
                self.cache.entry(host, &job.call, &options, &mut progress.report).map_err(JobError::Refused)?;
            entry.profile.better_speculation = None;
            return self.round(host, session, progress, speculation, None);
        }
        let (plain, start) = (entry.plan.clone(), Instant::now());
        let devices: Vec<OpenDevice> =
            job.devices.iter().map(|&device| self.devices.open(device)).collect::<Result<_, _>>()?;
        while let Some(build) = devices.iter().find_map(|open| open.device.obstructing_build()) {
            // How it ended matters only to whoever asks for that program.
            building::wait(&build, session)?.ok();
        }
        progress.report.seconds.build += start.elapsed().as_secs_f64();
        let elements = chosen.map_or(Elements::Range(job.elements.clone()), Elements::Chosen);
        let may_assume_less = chosen.is_none() && !progress.has_restarted;
        let occasion = Occasion { host, job, info: Some(devices[0].info()), elements: &elements, may_assume_less };
        let (entry, mut inquiry) = occasion.best_form(&mut self.cache, (plain, inquiry), &mut progress.report)?;
        if entry.options.speculation != *speculation {
            (*speculation, progress.started_wary) = (entry.options.speculation.clone(), true);
        }
        let job = &*with_precision_for(job, &entry.plan, &devices)?;
        if entry.plan.needs.stream && progress.streams.is_empty() {
            progress.streams = stream_table(session.first_stream());
        }
        let round = Round { job, elements, streams: &progress.streams, devices: &devices };
        let findings = round.run(entry, &mut inquiry, session, &mut progress.store, &mut progress.report);
        let findings = findings.inspect_err(|_| entry.forget_sizes())?;
        Ok(Unfinished { statements: entry.plan.statements(), ..progress.absorb(&entry.plan, findings) })
    }

    /// Asks the host for all that running an element again could need. A refusal only ends the asking.
    pub fn look_ahead(&mut self, host: &dyn Host, job: &Job) {
        let options = options_for(job, Speculation::None);
        let _ = self.cache.entry(host, &job.call, &options, &mut Report::default());
    }

    /// What could make the host compute an element, however general a kernel it is given to.
    pub fn hand_overs(&mut self, host: &dyn Host, job: &Job) -> Vec<Problem> {
        let mut found = Vec::new();
        for speculation in [Speculation::None, Speculation::default()] {
            match self.cache.entry(host, &job.call, &options_for(job, speculation), &mut Report::default()) {
                Ok((entry, _)) => return entry.plan.hand_overs().into_iter().map(Site::problem).chain(found).collect(),
                Err(refusal) => found.extend(refusal.problems),
            }
        }
        found
    }

    pub fn explain(&mut self, host: &dyn Host, job: &Job) -> Result<Explanation, JobError> {
        let options = options_for(job, Speculation::default());
        let (entry, inquiry) =
            self.cache.entry(host, &job.call, &options, &mut Report::default()).map_err(JobError::Refused)?;
        let device = job.devices.first().map(|&device| Device::open(device)).transpose()?;
        let (info, elements) = (device.as_ref().map(|device| device.info()), Elements::Range(job.elements.clone()));
        let plain = (entry.plan.clone(), inquiry);
        let occasion = Occasion { host, job, info, elements: &elements, may_assume_less: false };
        let (entry, mut inquiry) = occasion.best_form(&mut self.cache, plain, &mut Report::default())?;
        let inputs = scalars(&entry.plan, &mut inquiry);
        let work = workload(info, &inputs, &elements)?;
        let prepared = entry.plan.worth_preparing(&work);
        let choice = prepared.map_or(&*entry.plan, |prepared| &prepared.main).choose(&work);
        let weights = entry.plan.inputs().iter().map(|input| (!input.is_scalar()).then_some(0));
        let packing = Packing::new(weights, 0, info.map_or(0, |info| info.argument_bytes));
        let usual = target(info, choice, job.single_precision);
        let readable = Target { readable: true, declares_builtins: false, ..usual };
        Ok(Explanation {
            inputs: entry.plan.description().inputs.clone(),
            result: entry.plan.description().result.clone(),
            schedule: prepared.map_or(choice.to_string(), |_| after_preparing(&choice.to_string())),
            costliest: choice.hot_line(&work).map_or(Vec::new(), in_words),
            kernel_name: KERNEL_NAME.into(),
            source: choice.plan.kernel(readable, &packing).text.clone(),
        })
    }
}

fn in_words(HotLine { location, share, manner }: HotLine) -> Vec<String> {
    let (number, tenths) = (location.line(), (10.0 * share).round().max(1.0));
    let code = location.source.lines().nth(number - 1).unwrap_or_default().trim();
    vec![format!("{}, line {number}, with about {tenths}0% of the work", location.function), code.into(), manner]
}

fn pays_to_loosen(
    edits: &Edits,
    looseness: &Looseness,
    job: &Job,
    entry: &Entry,
    inquiry: &mut Inquiry,
) -> Result<bool, DeviceError> {
    let (device, inputs) = (Device::open(job.devices[0])?, scalars(&entry.plan, inquiry));
    let work = workload(Some(device.info()), &inputs, &Elements::Range(job.elements.clone()))?;
    let drafting = Drafting::new(&entry.plan, device.info());
    Ok(edits.still_pays(looseness, drafting) && drafting.is_wanted(&work, &entry.profile)?)
}

/// A plan on integers alone gives the same results with floats for the types that it never uses.
fn with_precision_for<'j>(job: &'j Job, plan: &Plan, devices: &[OpenDevice]) -> Result<Cow<'j, Job>, DeviceError> {
    match devices.iter().map(OpenDevice::info).find(|info| !info.doubles && !job.single_precision) {
        None => Ok(Cow::Borrowed(job)),
        Some(_) if !plan.uses_reals() => Ok(Cow::Owned(Job { single_precision: true, ..job.clone() })),
        Some(info) => Err(DeviceError::InvalidRequest(format!(
            "{} has no double precision. Choose another device, or ask for single precision",
            info.name
        ))),
    }
}
