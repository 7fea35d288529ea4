//! Builds on threads of their own. No driver can cancel a build, but the caller can stop waiting for one, and a later
//! request for the same program takes it up.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use crate::process::{BusyThread, outlast_busy_threads};
use crate::{Device, DeviceError, Origin, Program, Result, disk_cache, lock};

/// Drivers recurse deeply on large kernels. Pages that they do not reach cost nothing.
const STACK_BYTES: usize = 256 << 20;

/// Runs on the building thread once a program is built, to make a driver finish what it leaves to the first launch.
pub type Rehearsal = Box<dyn FnOnce(&Arc<Device>, &Program) -> Result<()> + Send>;

pub type Built = Result<(Arc<Program>, Origin)>;

pub(crate) struct Progress {
    source: String,
    flags: String,
    outcome: Mutex<Option<Built>>,
    ended: Condvar,
}

/// A build that has been started. Dropping this does not stop it.
pub struct Build(Arc<Progress>);

impl Device {
    /// As [`build_with_origin`](Self::build_with_origin), but returns at once.
    pub fn start_build(self: &Arc<Self>, source: &str, flags: &str, rehearsal: Option<Rehearsal>) -> Result<Build> {
        self.check()?;
        let mut running = lock(&self.builds);
        if let Some(same) = running.iter().find(|other| other.flags == flags && other.source == source) {
            return Ok(Build(same.clone()));
        }
        let (source, flags, outcome, ended) = (source.into(), flags.into(), Mutex::default(), Condvar::new());
        let progress = Arc::new(Progress { source, flags, outcome, ended });
        let (device, own, busy) = (self.clone(), progress.clone(), BusyThread::new());
        let work = move || {
            let built = device.build_with_origin(&own.source, &own.flags).and_then(|(program, origin)| {
                rehearsal.map_or(Ok(()), |rehearse| rehearse(&device, &program)).map(|()| (program, origin))
            });
            lock(&device.builds).retain(|other| !Arc::ptr_eq(other, &own));
            drop((device, busy));
            *lock(&own.outcome) = Some(built);
            own.ended.notify_all();
        };
        let spawned = thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
        spawned
            .map_err(|error| DeviceError::InvalidRequest(format!("no thread could be started for a build: {error}")))?;
        running.push(progress.clone());
        Ok(Build(progress))
    }

    /// A build that is still running, if the driver would hold launches back until it ends.
    pub fn obstructing_build(&self) -> Option<Build> {
        self.info().is_pocl().then(|| lock(&self.builds).first().cloned().map(Build))?
    }

    /// Makes PoCL read its library, which its first build in a process waits for. A program in its cache needs no
    /// library and would only be held up, so nothing is done for a `purpose` that was met in an earlier process.
    pub fn warm_up(self: &Arc<Self>, purpose: &str) {
        let stamp = disk_cache::Entry::new(self.info(), purpose, "met");
        if self.info().is_pocl() && stamp.as_ref().is_none_or(|stamp| stamp.load().is_none()) {
            stamp.inspect(|stamp| stamp.store(|| Some(Vec::new())));
            // PoCL knows a program by its text, and this one must be new to it.
            let source = format!("kernel void warm_up_{:x}(void) {{}}", disk_cache::digest(purpose.as_bytes()));
            let _ = self.start_build(&source, crate::SKIP_DECLARATIONS, None);
        }
    }
}

impl Build {
    /// `None` if it has not ended within `timeout`.
    pub fn wait_for(&self, timeout: Duration) -> Option<Built> {
        let waited = self.0.ended.wait_timeout_while(lock(&self.0.outcome), timeout, |outcome| outcome.is_none());
        waited.unwrap_or_else(PoisonError::into_inner).0.clone()
    }
}

impl Drop for Build {
    fn drop(&mut self) {
        if lock(&self.0.outcome).is_none() {
            outlast_busy_threads();
        }
    }
}
