//! Compiled plans, each kept with its profile.

use std::sync::Arc;
use std::time::Instant;

use gpuapply_compiler::{Call, Host, Inquiry, Options, Passing, Plan, Refusal, compile};

use crate::edits::Looseness;
use crate::job::Report;
use crate::profile::Profile;

const MOST_PLANS: usize = 128;

pub struct Entry {
    signature: Vec<(Option<String>, Passing)>,
    pub options: Options,
    pub plan: Arc<Plan>,
    pub profile: Profile,
    /// For the step that computes what no element changes.
    pub setup_profile: Profile,
    /// What may be left out of the kernel's text, once that has been worked out.
    pub looseness: Option<Looseness>,
    /// The options under which the same call could not be compiled.
    pub refused_forms: Vec<Options>,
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
                        refused_forms: Vec::new(),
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

    pub fn last(&mut self) -> &mut Entry {
        self.0.last_mut().expect("an entry has been asked for")
    }

    /// Makes the last entry but one the last again.
    pub fn put_last_behind(&mut self) {
        let last = self.0.len() - 1;
        self.0.swap(last - 1, last);
    }
}
