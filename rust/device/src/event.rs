//! Watching and waiting for queued commands.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use opencl3::event as cl;

use crate::Result;
use crate::handle::{Handle, Raw, number};

/// How long to poll without sleeping, since even the shortest sleep outlasts a small kernel.
const EAGER_TIME: Duration = Duration::from_micros(300);
const LONGEST_SLEEP: Duration = Duration::from_millis(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Queued,
    Submitted,
    Running,
    Complete,
}

/// A queued command. Errors are OpenCL's codes.
#[derive(Clone)]
pub(crate) struct Event(Arc<Handle>);

impl Event {
    /// # Safety
    /// `raw` must be an event that the caller owns.
    pub(crate) unsafe fn new(raw: Raw) -> Self {
        // SAFETY: the caller's promise.
        Self(Arc::new(unsafe { Handle::new(raw, cl::release_event) }))
    }

    pub(crate) fn status(&self) -> Result<Status, i32> {
        match number(cl::get_event_data(self.0.raw(), cl::CL_EVENT_COMMAND_EXECUTION_STATUS)?) as i32 {
            cl::CL_COMPLETE => Ok(Status::Complete),
            cl::CL_RUNNING => Ok(Status::Running),
            cl::CL_SUBMITTED => Ok(Status::Submitted),
            cl::CL_QUEUED => Ok(Status::Queued),
            failure => Err(failure),
        }
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.status() == Ok(Status::Complete)
    }

    /// Whether the command, whose queue must have been flushed, completed in time.
    ///
    /// NVIDIA's own wait spins a core. Sleeping for a small share of the time so far bounds both delay and waste.
    pub(crate) fn wait_for(&self, timeout: Duration) -> Result<bool, i32> {
        let start = Instant::now();
        while self.status()? != Status::Complete {
            let waited = start.elapsed();
            if waited >= timeout {
                return Ok(false);
            } else if waited < EAGER_TIME {
                thread::yield_now();
            } else {
                thread::sleep((waited / 32).min(LONGEST_SLEEP).min(timeout - waited));
            }
        }
        Ok(true)
    }

    /// The driver's own wait, for commands that are known to be short.
    pub(crate) fn block(&self) -> Result<(), i32> {
        cl::wait_for_events(&[self.0.raw()])
    }

    /// The device time of a completed command.
    pub(crate) fn seconds(&self) -> Result<f64, i32> {
        let time = |what| cl::get_event_profiling_data(self.0.raw(), what).map(number);
        let nanoseconds = time(cl::CL_PROFILING_COMMAND_END)?.saturating_sub(time(cl::CL_PROFILING_COMMAND_START)?);
        Ok(nanoseconds as f64 / 1e9)
    }
}
