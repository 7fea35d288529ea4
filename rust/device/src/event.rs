//! Watching and waiting for queued commands.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use opencl3::event as cl;

use crate::Result;
use crate::handle::{Handle, Raw, number};

/// How long to poll without sleeping, since even the shortest sleep outlasts a small kernel.
const EAGER_TIME: Duration = Duration::from_micros(300);
const LONGEST_SLEEP: Duration = Duration::from_millis(2);
/// A command that was seen under way for this long is timed well enough to judge the device's clock by.
const TELLING_NANOSECONDS: u64 = 2_000_000;
/// A device's clock is wrong if the host's shows this many times as much.
const MOST_CLOCK_RATIO: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Queued,
    Submitted,
    Running,
    Complete,
}

/// A queued command. Errors are OpenCL's codes.
#[derive(Clone)]
pub(crate) struct Event(Arc<Command>);

struct Command {
    handle: Handle,
    queued: Instant,
    /// The nanoseconds after `queued` at which it was last seen not to be complete.
    pending_for: AtomicU64,
    was_awaited: AtomicBool,
}

impl Event {
    /// # Safety
    /// `raw` must be an event that the caller owns.
    pub(crate) unsafe fn new(raw: Raw) -> Self {
        // SAFETY: the caller's promise.
        let handle = unsafe { Handle::new(raw, cl::release_event) };
        let (pending_for, was_awaited) = Default::default();
        Self(Arc::new(Command { handle, queued: Instant::now(), pending_for, was_awaited }))
    }

    pub(crate) fn status(&self) -> Result<Status, i32> {
        let age = self.0.queued.elapsed();
        let status = number(cl::get_event_data(self.0.handle.raw(), cl::CL_EVENT_COMMAND_EXECUTION_STATUS)?) as i32;
        if status != cl::CL_COMPLETE {
            self.0.pending_for.fetch_max(age.as_nanos() as u64, Ordering::Relaxed);
        }
        match status {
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
                thread::sleep((waited / 128).min(LONGEST_SLEEP).min(timeout - waited));
            }
        }
        // Only the driver's own wait promises that the command's writes can be seen.
        self.block().map(|()| true)
    }

    /// The driver's own wait, for commands that are known to be short.
    pub(crate) fn block(&self) -> Result<(), i32> {
        if !self.0.was_awaited.load(Ordering::Acquire) {
            cl::wait_for_events(&[self.0.handle.raw()])?;
            self.0.was_awaited.store(true, Ordering::Release);
        }
        Ok(())
    }

    /// The device time of a completed command. Apple's driver counts in ticks that are far longer than nanoseconds,
    /// so the time is scaled to the host's clock where the two disagree.
    pub(crate) fn seconds(&self) -> Result<f64, i32> {
        let time = |what| cl::get_event_profiling_data(self.0.handle.raw(), what).map(number);
        let end = time(cl::CL_PROFILING_COMMAND_END)?;
        let mut running = end.saturating_sub(time(cl::CL_PROFILING_COMMAND_START)?) as f64;
        let by_host = self.0.pending_for.load(Ordering::Relaxed);
        if by_host >= TELLING_NANOSECONDS {
            let by_device = end.saturating_sub(time(cl::CL_PROFILING_COMMAND_QUEUED)?);
            if by_device < by_host / MOST_CLOCK_RATIO {
                let share = if by_device == 0 { 1.0 } else { (running / by_device as f64).min(1.0) };
                running = share * by_host as f64;
            }
        }
        Ok(running / 1e9)
    }
}
