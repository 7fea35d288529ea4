//! Hands a call to the compiler and the engine.

use std::panic::resume_unwind;
use std::thread;

use gpuapply_compiler::{Argument, Host};

use super::call::Call;
use super::error::{Diagnostic, Error, ErrorKind};
use super::host::ScriptHost;
use crate::engine::Engine;
use crate::job::{Gathering, Job};

const COMPILER_STACK: usize = 32 << 20;

impl Call<'_> {
    /// The OpenCL C that a GPU would be given. It needs no device and no driver. The text, and the kernel's
    /// arguments, may change between releases.
    ///
    /// # Errors
    ///
    /// If the call is malformed or the code cannot be compiled.
    pub fn opencl_c(&self) -> Result<String, Error> {
        let explained = with_host(self, |host, job| Engine::default().explain(host, &job))?;
        explained.map(|explanation| explanation.source).map_err(|error| self.failure(error))
    }
}

/// Lends a call in the form that the compiler and the engine take. The job has no devices yet, and may be empty.
///
/// `body` runs on a thread of its own, because the most deeply nested code needs more stack than a caller may have.
pub fn with_host<T: Send>(call: &Call<'_>, body: impl FnOnce(&dyn Host, Job) -> T + Send) -> Result<T, Error> {
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(COMPILER_STACK).spawn_scoped(scope, || lend(call, body));
        let unstarted =
            |error| Error::one(ErrorKind::Device, Diagnostic::new(format!("No thread could start: {error}.")));
        worker.map_err(unstarted)?.join().unwrap_or_else(|panic| resume_unwind(panic))
    })
}

fn lend<T>(call: &Call<'_>, body: impl FnOnce(&dyn Host, Job) -> T) -> Result<T, Error> {
    let host = ScriptHost::new(call);
    let function = host.function(&call.function);
    let function =
        function.ok_or_else(|| Error::invalid(format!("The script does not define `{}`.", call.function)))?;
    if call.seed == Some(i32::MIN) {
        return Err(Error::invalid("The seed cannot be `i32::MIN`, which is `NA` in R."));
    }
    let arguments = call.arguments.iter().map(|(name, value, passing)| Argument {
        name: name.clone(),
        value: host.handle(value),
        passing: passing.clone(),
    });
    let job = Job {
        call: gpuapply_compiler::Call { function, arguments: arguments.collect() },
        elements: 0..call.element_count()?,
        devices: Vec::new(),
        loading: None,
        seeded: call.seed.is_some(),
        promote: true,
        single_precision: call.single_precision,
        unoptimised: false,
        survives_errors: call.survives_errors,
        gathering: call.reduction.map_or(Gathering::Each, |_| Gathering::Totals),
    };
    Ok(body(&host, job))
}
