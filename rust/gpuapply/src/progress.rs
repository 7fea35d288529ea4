//! What has become of a job's elements so far, over all its rounds.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use gpuapply_compiler::{Crew, Options, Plan, Problem, SiteKind, Speculation};

use crate::balance::Findings;
use crate::edits::Looseness;
use crate::job::{Condition, Gathering, Job, Outcome, Report, Session};
use crate::retry::Unfinished;
use crate::storing::Store;

pub struct Progress<'j> {
    pub job: &'j Job,
    pub store: Store,
    pub report: Report,
    pub streams: Vec<u32>,
    /// The small numbers that the kernels take as arguments, once that is settled.
    pub looseness: Option<Looseness>,
    pub chose_signs: bool,
    /// Whether the first kernel was one that assumes less than the ordinary one, to spare a build.
    pub started_wary: bool,
    pub has_restarted: bool,
    error: Option<Condition>,
    is_first_error: bool,
    warnings: Vec<Condition>,
    failed: Vec<usize>,
    failures: Vec<Condition>,
    pub left: Vec<usize>,
    pub reason_left: Option<Condition>,
    /// How many elements reached code which cannot be compiled, and what the first of them met.
    pub refused: Option<(usize, Problem)>,
}

pub fn options_for(job: &Job, speculation: Speculation) -> Options {
    let setting = |name: &str| std::env::var(name).ok();
    Options {
        speculation,
        seeded: job.seeded,
        single_precision: job.single_precision,
        unoptimised: job.unoptimised || setting("GPUAPPLY_PASSES").is_some_and(|passes| passes == "none"),
        survives_errors: job.survives_errors,
        gives_rows: job.gathering == Gathering::Columns,
        crew: Crew::Alone,
        terse: false,
        loose: BTreeSet::new(),
        doubts: setting("GPUAPPLY_DOUBTS").and_then(|seed| seed.parse().ok()),
    }
}

impl<'j> Progress<'j> {
    pub fn new(job: &'j Job) -> Progress<'j> {
        let (store, report) = (Store::new(job), Report { cached: true, ..Report::default() });
        let (streams, looseness, error, warnings, failed, failures, left, reason_left, refused) = Default::default();
        Progress {
            job,
            store,
            report,
            streams,
            looseness,
            chose_signs: false,
            started_wary: false,
            has_restarted: false,
            error,
            is_first_error: true,
            warnings,
            failed,
            failures,
            left,
            reason_left,
            refused,
        }
    }

    /// Starts again, from the ordinary kernel with every number compiled in. The time spent and the random streams stay.
    pub fn restart_exactly(&mut self) {
        let Progress { report, streams, .. } = std::mem::replace(self, Progress::new(self.job));
        (self.report, self.streams, self.looseness) = (report, streams, Some(Looseness::default()));
        self.has_restarted = true;
    }

    /// Exchanges what a second run over some elements carries on: the time spent, the random streams and the output.
    pub fn swap_records(&mut self, other: &mut Progress) {
        std::mem::swap(&mut self.report, &mut other.report);
        std::mem::swap(&mut self.streams, &mut other.streams);
        std::mem::swap(&mut self.store.transcript, &mut other.store.transcript);
    }

    pub fn options(&self, speculation: Speculation) -> Options {
        let loose = self.looseness.as_ref().map(|looseness| looseness.numbers.clone()).unwrap_or_default();
        Options { loose, ..options_for(self.job, speculation) }
    }

    pub fn absorb(&mut self, plan: &Plan, findings: Findings) -> Unfinished {
        self.chose_signs |= plan.needs.sign_rule;
        let sites = plan.sites();
        let condition = |site: usize, element: usize| match sites.get(site) {
            Some(site) => Condition {
                exact: site.exact,
                location: site.location.clone(),
                ..Condition::plain(element, &site.message)
            },
            None => Condition::plain(element, "it recursed more deeply than a device allows"),
        };
        for (site, element) in
            findings.lowest.into_iter().enumerate().filter_map(|(site, lowest)| Some((site, lowest?)))
        {
            if sites[site].kind == SiteKind::Warning {
                self.warnings.push(Condition { count: findings.warned[site], ..condition(site, element) });
            } else if self.error.as_ref().is_none_or(|error| element < error.element) {
                (self.error, self.is_first_error) = (Some(condition(site, element)), plan.keeps_order());
            }
        }
        let (mut unfinished, mut failures) = (Unfinished::default(), BTreeMap::new());
        for (element, site) in
            findings.unfinished.into_iter().filter(|&(element, _)| element < self.limit()).collect::<Vec<_>>()
        {
            if let Some(SiteKind::Retry(assumption)) = sites.get(site).map(|site| site.kind) {
                unfinished.elements.push(element);
                unfinished.broken.insert(assumption);
                unfinished.reason.get_or_insert_with(|| condition(site, element));
            } else if sites.get(site).is_some_and(|site| site.kind == SiteKind::Failure) {
                self.failed.push(element);
                failures
                    .entry(site)
                    .and_modify(|known: &mut Condition| known.count += 1)
                    .or_insert_with(|| condition(site, element));
            } else if let Some(reached) = sites.get(site).filter(|site| site.kind == SiteKind::Refuse) {
                let (count, problem) = self.refused.get_or_insert_with(|| (0, reached.problem()));
                *count += 1;
                let reason = self.reason_left.is_none().then(|| Condition {
                    message: format!("it reached this: {}", problem.reason),
                    ..condition(site, element)
                });
                self.leave([element], reason);
            } else {
                self.leave([element], self.reason_left.is_none().then(|| condition(site, element)));
            }
        }
        self.failures.extend(failures.into_values());
        let message = "its result holds text that cannot be worked out on a device";
        let reason = findings.undecoded.first().map(|&element| Condition::plain(element, message));
        self.leave(findings.undecoded, reason);
        unfinished
    }

    /// R would not reach the elements from this one on.
    fn limit(&self) -> usize {
        self.error.as_ref().map_or(usize::MAX, |error| error.element)
    }

    pub fn leave(&mut self, elements: impl IntoIterator<Item = usize>, reason: Option<Condition>) {
        self.left.extend(elements);
        self.reason_left = self.reason_left.take().or(reason);
    }

    pub fn into_outcome(mut self, session: &mut dyn Session) -> Outcome {
        if self.chose_signs {
            session.note_chosen_signs();
        }
        let limit = self.limit();
        self.left.retain(|&element| element < limit);
        self.left.sort_unstable();
        self.warnings.retain(|warning| warning.element <= limit);
        self.warnings.sort_by_key(|warning| warning.element);
        self.failed.sort_unstable();
        self.failures.sort_by_key(|failure| failure.element);
        let (start, sayings) = (Instant::now(), self.store.transcript.up_to(limit));
        let results = self.error.map_or_else(|| Ok(self.store.finish(session, &self.left, &self.failed)), Err);
        self.report.seconds.download += start.elapsed().as_secs_f64();
        let reason_left = self.reason_left.filter(|_| !self.left.is_empty());
        let is_first_error = self.is_first_error;
        Outcome {
            results,
            is_first_error,
            warnings: self.warnings,
            failed: self.failed,
            failures: self.failures,
            left_to_host: self.left,
            reason_left,
            sayings,
            report: self.report,
        }
    }
}
