//! Compiled plans, each kept with its profile.

use std::sync::Arc;
use std::time::Instant;

use gpuapply_compiler::{Call, Host, Inquiry, Options, Passing, Plan, Refusal, compile};
use gpuapply_device::{DeviceError, DeviceInfo};

use crate::edits::Looseness;
use crate::elements::Elements;
use crate::job::{Job, Report};
use crate::open_device::workload;
use crate::profile::Profile;

const MOST_PLANS: usize = 128;

pub struct Entry {
    signature: Vec<(Option<String>, Passing)>,
    options: Options,
    pub plan: Arc<Plan>,
    pub profile: Profile,
    /// For the step that computes what no element changes.
    pub setup_profile: Profile,
    /// What may be left out of the kernel's text, once that has been worked out.
    pub looseness: Option<Looseness>,
    has_no_other_crew: bool,
}

impl Entry {
    pub fn forget_sizes(&mut self) {
        self.profile.forget_sizes();
        self.setup_profile.forget_sizes();
    }
}

/// The most recently used entry is last.
#[derive(Default)]
pub struct Cache(Vec<Entry>);

impl Cache {
    /// The entry for a call, compiled if need be, and the call's objects.
    pub fn entry<'h>(
        &mut self,
        host: &'h dyn Host,
        call: &'h Call,
        options: &Options,
        report: &mut Report,
    ) -> Result<(&mut Entry, Inquiry<'h>), Refusal> {
        let start = Instant::now();
        let signature: Vec<_> =
            call.arguments.iter().map(|argument| (argument.name.clone(), argument.passing.clone())).collect();
        let mut candidates = self
            .0
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, entry)| entry.signature == signature && entry.options == *options);
        let (entry, inquiry) = match candidates.find_map(|(at, entry)| Some((at, entry.plan.accepts(host, call)?))) {
            Some((at, inquiry)) => (self.0.remove(at), inquiry),
            None => {
                report.cached = false;
                let mut inquiry = Inquiry::new(host, call);
                let refused = |_: &Refusal| report.seconds.compile += start.elapsed().as_secs_f64();
                let plan = Arc::new(compile(&mut inquiry, options).inspect_err(refused)?);
                let (profile, setup_profile) = Default::default();
                (
                    Entry {
                        signature,
                        options: options.clone(),
                        plan,
                        profile,
                        setup_profile,
                        looseness: None,
                        has_no_other_crew: false,
                    },
                    inquiry,
                )
            }
        };
        if self.0.len() >= MOST_PLANS {
            self.0.remove(0);
        }
        self.0.push(entry);
        report.seconds.compile += start.elapsed().as_secs_f64();
        let last = self.0.len() - 1;
        Ok((&mut self.0[last], inquiry))
    }

    /// The entry of the `plain` plan, which must be the last that was asked for, or that of the same call compiled for
    /// teams, if it would run these elements sooner on this device.
    pub fn best_form<'h>(
        &mut self,
        host: &'h dyn Host,
        job: &'h Job,
        options: &Options,
        (plain, mut inquiry): (Arc<Plan>, Inquiry<'h>),
        (info, elements): (Option<&DeviceInfo>, &Elements),
        report: &mut Report,
    ) -> Result<(&mut Entry, Inquiry<'h>), DeviceError> {
        let inputs = scalars(&plain, &mut inquiry);
        let work = workload(info, &inputs, elements)?;
        if let Some(crew) = plain.promising_crew(&work).filter(|_| !self.last().has_no_other_crew) {
            match self.entry(host, &job.call, &Options { crew, ..options.clone() }, report) {
                Ok((entry, mut own)) => {
                    let inputs = scalars(&entry.plan, &mut own);
                    if entry.plan.beats(plain.time(&work), &workload(info, &inputs, elements)?) {
                        return Ok((self.last(), own));
                    }
                    let last = self.0.len() - 1;
                    self.0.swap(last - 1, last);
                }
                Err(_) => self.last().has_no_other_crew = true,
            }
        }
        Ok((self.last(), inquiry))
    }

    fn last(&mut self) -> &mut Entry {
        self.0.last_mut().expect("an entry has been asked for")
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
