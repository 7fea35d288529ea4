//! Runs calls on devices.

use std::fmt;
use std::hash::{BuildHasher, RandomState};

use gpuapply_compiler::Host;

use super::call::Call;
use super::device::Device;
use super::error::{Error, ErrorKind};
use super::lend::with_host;
use super::output::Output;
use crate::engine::Engine;
use crate::job::{Condition, DenseBuffer, DenseKind, Job, JobError, Outcome, Results, Session, StreamState, Total};
use crate::streams::first_stream;
use crate::tally::Reduction;

/// Runs calls on one or more devices. It keeps what it has compiled, so reuse it: a call with the same code and
/// new numbers starts at once.
pub struct Runner {
    engine: Engine,
    devices: Vec<usize>,
}

impl Runner {
    /// A runner on the device that is likely to be fastest with doubles.
    ///
    /// # Errors
    ///
    /// If there is no device. The message says what to install.
    pub fn new() -> Result<Runner, Error> {
        let best = gpuapply_device::default_device().map_err(Error::device)?;
        Ok(Runner { engine: Engine::default(), devices: vec![best] })
    }

    /// A runner that shares each call's elements among these devices.
    ///
    /// # Errors
    ///
    /// If none is given.
    ///
    /// ```
    /// let devices = gpuapply::devices()?;
    /// let runner = gpuapply::Runner::on(devices.iter().filter(|device| device.has_doubles()))?;
    /// # Ok::<(), gpuapply::Error>(())
    /// ```
    pub fn on<'d>(devices: impl IntoIterator<Item = &'d Device>) -> Result<Runner, Error> {
        let mut devices: Vec<usize> = devices.into_iter().map(|device| device.0.index).collect();
        devices.sort_unstable();
        devices.dedup();
        if devices.is_empty() {
            return Err(Error::invalid("A runner needs at least one device."));
        }
        Ok(Runner { engine: Engine::default(), devices })
    }

    /// Computes every element of a call, compiling it first if need be.
    ///
    /// # Errors
    ///
    /// If the call is malformed or cannot be compiled, if the device fails, or with the R error of the lowest
    /// element that raises one.
    pub fn run(&mut self, call: &Call<'_>) -> Result<Output, Error> {
        let mut buffers = Buffers { seed: call.seed, ..Buffers::default() };
        let outcome = with_host(call, |host, job| {
            let job = Job { devices: self.devices.clone(), ..job };
            (!job.elements.is_empty()).then(|| self.run_job(host, &job, &mut buffers))
        })?;
        let Some(outcome) = outcome.transpose().map_err(|error| call.failure(error))? else {
            return Ok(Output::new(Results::Objects(Vec::new()), Vec::new(), Vec::new(), Vec::new()));
        };
        // These come before any failing element, and there is no R here to compute them.
        if let Some(mut reason) = outcome.reason_left {
            reason.message = format!("the element needs R itself, because {}", reason.message);
            return Err(Error::one(ErrorKind::Unsupported, call.diagnostic(reason)));
        }
        assert!(outcome.left_to_host.is_empty(), "elements were left without a reason");
        let results = outcome.results.map_err(|error| Error::one(ErrorKind::Runtime, call.diagnostic(error)))?;
        let results = match (results, call.reduction) {
            (Results::Totals(totals), Some(reduction)) => reduced(totals, reduction, call, &mut buffers)?,
            (results, _) => results,
        };
        let warnings = outcome.warnings.into_iter().map(|warning| call.diagnostic(warning)).collect();
        let errors = outcome.failures.into_iter().map(|error| call.diagnostic(error)).collect();
        Ok(Output::new(results, buffers.integers, buffers.doubles, warnings).with_failures(outcome.failed, errors))
    }

    /// Fused loops may meet the second of an element's errors first, so that element runs again as it is written.
    fn run_job(&mut self, host: &dyn Host, job: &Job, buffers: &mut Buffers) -> Result<Outcome, JobError> {
        let mut outcome = self.engine.run(host, job, buffers)?;
        if let (Err(error), false) = (&mut outcome.results, outcome.is_first_error) {
            let again = Job { elements: error.element..error.element + 1, unoptimised: true, ..job.clone() };
            if let Err(first) = self.engine.run(host, &again, buffers)?.results {
                *error = first;
            }
        }
        Ok(outcome)
    }
}

fn reduced(totals: Vec<Total>, reduction: Reduction, call: &Call, buffers: &mut Buffers) -> Result<Results, Error> {
    if let Some(misfit) = totals.iter().find(|total| total.kind.is_none()).or(totals.get(1)) {
        let message = "`reduce` needs numbers of one length, with the same attributes, from every element";
        return Err(Error::one(ErrorKind::Runtime, call.diagnostic(Condition::plain(misfit.first, message))));
    }
    let Some(Total { count, cells, attributes, .. }) = totals.into_iter().find(|total| !total.cells.is_empty()) else {
        return Ok(Results::Objects(Vec::new()));
    };
    buffers.doubles = cells.iter().map(|cell| cell.value(reduction, count)).collect();
    Ok(Results::Dense { kind: DenseKind::Double, width: cells.len(), attributes })
}

impl fmt::Debug for Runner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runner").field("devices", &self.devices).finish_non_exhaustive()
    }
}

/// Where one run puts its numbers.
#[derive(Default)]
struct Buffers {
    seed: Option<i32>,
    holds_doubles: bool,
    integers: Vec<i32>,
    doubles: Vec<f64>,
}

impl Session for Buffers {
    fn allocate(&mut self, kind: DenseKind, length: usize) -> DenseBuffer<'_> {
        self.holds_doubles = kind == DenseKind::Double;
        (self.integers, self.doubles) =
            if self.holds_doubles { (Vec::new(), vec![0.0; length]) } else { (vec![0; length], Vec::new()) };
        self.allocated()
    }

    fn allocated(&mut self) -> DenseBuffer<'_> {
        if self.holds_doubles {
            DenseBuffer::Doubles(&mut self.doubles)
        } else {
            DenseBuffer::Integers(&mut self.integers)
        }
    }

    fn first_stream(&mut self) -> StreamState {
        // Any words from 1 to 2^31 make a valid state.
        let fresh = || std::array::from_fn(|word| (RandomState::new().hash_one(word) >> 33) as u32 + 1);
        self.seed.map_or_else(fresh, first_stream)
    }

    fn keep_going(&mut self, _finished: usize) -> bool {
        true
    }
}
