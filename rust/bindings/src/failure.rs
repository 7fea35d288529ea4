//! Failures go back to R as values, which R/conditions.R raises: no R error or Rust panic may cross the border.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, Once};

use extendr_api::Robj;
use gpuapply::embed::device::DeviceError;
use gpuapply::embed::{JobError, Refusal};

use crate::datum::{Datum, record};

pub enum Failure {
    Refused(Refusal),
    Device(String),
    /// A smaller job might succeed.
    OutOfDeviceMemory(String),
    Interrupted,
    Panic(String),
}

impl From<DeviceError> for Failure {
    fn from(error: DeviceError) -> Self {
        match error {
            DeviceError::Allocation { .. } => Self::OutOfDeviceMemory(error.to_string()),
            _ => Self::Device(with_remedy(&error)),
        }
    }
}

impl From<JobError> for Failure {
    fn from(error: JobError) -> Self {
        match error {
            JobError::Refused(refusal) => Self::Refused(refusal),
            JobError::Device(error) => error.into(),
            JobError::Cancelled => Self::Interrupted,
        }
    }
}

impl From<Failure> for Datum {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Refused(refusal) => {
                let problems = refusal.problems.iter().map(|problem| {
                    let place = problem.location.as_ref();
                    record!(
                        reason = problem.reason.as_str(),
                        hint = problem.hint.as_deref(),
                        fun = place.map(|place| place.function.as_str()),
                        line = place.map(|place| place.line() as i32),
                        expression = place.map(|place| place.text())
                    )
                });
                record!(failure = "refused", message = refusal.to_string(), problems = Datum::list(problems))
            }
            Failure::Device(message) => record!(failure = "device", message = message.replace('\0', "")),
            Failure::OutOfDeviceMemory(message) => {
                record!(failure = "device", message = message.replace('\0', ""), out_of_memory = true)
            }
            Failure::Interrupted => record!(failure = "interrupted"),
            Failure::Panic(message) => record!(failure = "panic", message = message.replace('\0', "")),
        }
    }
}

/// A message, with R's way to follow its advice.
pub fn with_remedy(problem: &impl ToString) -> String {
    let message = problem.to_string();
    if message.contains("no double precision") {
        format!("{}: `gpuMagic.setOptions(default.float = \"float\")`.", message.trim_end_matches('.'))
    } else {
        message
    }
}

/// Ends the native call from a place that cannot return an error.
pub fn abandon(failure: Failure) -> ! {
    panic::resume_unwind(Box::new(failure))
}

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

/// The value of `body`, or a description of its failure or panic.
pub fn answer(body: impl FnOnce() -> Result<Datum, Failure>) -> Robj {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if let Ok(mut last) = LAST_PANIC.lock() {
                *last = panic.to_string();
            }
            if std::env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0") {
                print(panic);
            }
        }));
    });
    let result = panic::catch_unwind(AssertUnwindSafe(|| body().map(Datum::make))).unwrap_or_else(|payload| {
        Err(match payload.downcast::<Failure>() {
            Ok(failure) => *failure,
            Err(_) => Failure::Panic(LAST_PANIC.lock().map(|last| last.clone()).unwrap_or_default()),
        })
    });
    result.unwrap_or_else(|failure| Datum::from(failure).make())
}
