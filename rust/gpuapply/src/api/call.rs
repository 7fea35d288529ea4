//! A function of a script, with the arguments for all of its elements.

use gpuapply_compiler::Passing;
use indexmap::IndexMap;

use super::error::{Diagnostic, Error, ErrorKind};
use super::script::Script;
use super::value::Value;
use crate::job::{Condition, JobError};
use crate::tally::Reduction;

/// Kernels number elements with an `int`, and need some room above them.
const MOST_ELEMENTS: usize = i32::MAX as usize - (1 << 20);

/// A function to run once for each element, and its arguments in order. [`Script::call`] starts one.
///
/// The number of elements comes from [`each`](Call::each), [`columns`](Call::columns), [`rows`](Call::rows) and
/// [`times`](Call::times), which must agree: nothing is recycled. Mistakes show when the call is used.
///
/// ```
/// use gpuapply::{Runner, Script, Value};
///
/// let script = Script::parse("score <- function(column, power) sum(weights * column^power)")?;
/// let data = Value::matrix(&[1.0, 2.0, 3.0, 4.0], 2, 2)?;
/// let call = script.call("score").columns(data).named("power", 2.0).global("weights", &[1.0, 10.0]);
/// assert_eq!(Runner::new()?.run(&call)?.doubles(), Some(&[41.0, 169.0][..]));
/// # Ok::<(), gpuapply::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a call does nothing until a `Runner` runs it"]
pub struct Call<'a> {
    pub(super) script: &'a Script,
    pub(super) function: String,
    pub(super) arguments: Vec<(Option<String>, Value<'a>, Passing)>,
    pub(super) globals: IndexMap<String, Value<'a>>,
    times: Option<usize>,
    pub(super) seed: Option<i32>,
    pub(super) single_precision: bool,
    pub(super) survives_errors: bool,
    pub(super) reduction: Option<Reduction>,
}

impl Script {
    /// Starts a call of one of the script's functions.
    pub fn call<'a>(&'a self, function: &str) -> Call<'a> {
        let (arguments, globals, times, seed, single_precision, survives_errors) = Default::default();
        Call {
            script: self,
            function: function.into(),
            arguments,
            globals,
            times,
            seed,
            single_precision,
            survives_errors,
            reduction: None,
        }
    }
}

impl<'a> Call<'a> {
    fn push(mut self, name: Option<&str>, value: impl Into<Value<'a>>, passing: Passing) -> Self {
        self.arguments.push((name.filter(|name| !name.is_empty()).map(Into::into), value.into(), passing));
        self
    }

    /// Adds an argument of which each element gets one item, as in `sapply` and `mapply`.
    pub fn each(self, items: impl Into<Value<'a>>) -> Self {
        self.push(None, items, Passing::Each)
    }

    /// Adds an argument of which each element gets one row, as in `apply(matrix, 1, ...)`.
    pub fn rows(self, matrix: Value<'a>) -> Self {
        self.push(None, matrix, Passing::Slices(vec![1]))
    }

    /// Adds an argument of which each element gets one column, as in `apply(matrix, 2, ...)`.
    pub fn columns(self, matrix: Value<'a>) -> Self {
        self.push(None, matrix, Passing::Slices(vec![2]))
    }

    /// Adds an argument that every element gets whole.
    pub fn arg(self, value: impl Into<Value<'a>>) -> Self {
        self.push(None, value, Passing::Whole)
    }

    /// Adds an argument that every element gets whole, matched by name.
    pub fn named(self, name: &str, value: impl Into<Value<'a>>) -> Self {
        self.push(Some(name), value, Passing::Whole)
    }

    /// Sets a variable that all of the script's functions can read.
    pub fn global(mut self, name: &str, value: impl Into<Value<'a>>) -> Self {
        self.globals.insert(name.into(), value.into());
        self
    }

    /// Sets the number of elements, as in `replicate`.
    pub fn times(self, count: usize) -> Self {
        Call { times: Some(count), ..self }
    }

    /// Fixes the random numbers: each element draws what it would in R under `future_sapply(future.seed = seed)`.
    /// Without a seed, every run draws new numbers.
    ///
    /// ```
    /// use gpuapply::{Runner, Script};
    ///
    /// let script = Script::parse("roll <- function() sum(sample(6, 10, replace = TRUE))")?;
    /// let (call, mut runner) = (script.call("roll").times(1000).seed(42), Runner::new()?);
    /// assert_eq!(runner.run(&call)?.integers().unwrap(), runner.run(&call)?.integers().unwrap());
    /// # Ok::<(), gpuapply::Error>(())
    /// ```
    pub fn seed(self, seed: i32) -> Self {
        Call { seed: Some(seed), ..self }
    }

    /// Computes with 32-bit floats, for a device that lacks doubles. Results then have about seven digits.
    pub fn single_precision(self) -> Self {
        Call { single_precision: true, ..self }
    }

    /// Lets the other elements go on when one raises an error. Its numbers are `NA`, and any other result is `NULL`.
    ///
    /// ```
    /// use gpuapply::{Runner, Script};
    ///
    /// let script = Script::parse("f <- function(n) if (n == 2L) stop('even') else n")?;
    /// let output = Runner::new()?.run(&script.call("f").each(1..=3).na_on_error())?;
    /// assert_eq!((output.integers(), output.failed()), (Some(&[1, i32::MIN, 3][..]), &[1][..]));
    /// assert_eq!(output.errors()[0].message(), "even");
    /// # Ok::<(), gpuapply::Error>(())
    /// ```
    pub fn na_on_error(self) -> Self {
        Call { survives_errors: true, ..self }
    }

    /// Combines the elements' numbers cell by cell, and keeps nothing else. The output then holds one result, of
    /// doubles, or none if no element gave any. It is the same on any devices, and leaves out elements that failed.
    ///
    /// ```
    /// use gpuapply::{Reduction, Runner, Script};
    ///
    /// let script = Script::parse("f <- function(n) c(n, n > 2)")?;
    /// let output = Runner::new()?.run(&script.call("f").each(1..=4).reduce(Reduction::Mean))?;
    /// assert_eq!(output.doubles(), Some(&[2.5, 0.5][..]));
    /// # Ok::<(), gpuapply::Error>(())
    /// ```
    pub fn reduce(self, reduction: Reduction) -> Self {
        Call { reduction: Some(reduction), ..self }
    }

    pub(super) fn element_count(&self) -> Result<usize, Error> {
        let mut counts = Vec::from_iter(self.times);
        for (_, value, passing) in &self.arguments {
            match (passing, value.attribute("dim").and_then(Value::integers)) {
                (Passing::Whole, _) => {}
                (Passing::Each, _) => counts.push(value.len()),
                (Passing::Slices(margins), Some(dim @ [_, _])) => counts.push(dim[margins[0] - 1] as usize),
                (Passing::Slices(_), _) => return Err(Error::invalid("`rows` and `columns` need a `Value::matrix`.")),
            }
        }
        counts.dedup();
        match counts[..] {
            [] => Err(Error::invalid("The call has no elements: use `each`, `rows`, `columns` or `times`.")),
            [count] if count <= MOST_ELEMENTS => Ok(count),
            [count] => Err(Error::invalid(format!("The call has {count} elements; the limit is {MOST_ELEMENTS}."))),
            [one, other, ..] => {
                Err(Error::invalid(format!("The arguments disagree on the number of elements: {one} and {other}.")))
            }
        }
    }

    pub(super) fn diagnostic(&self, condition: Condition) -> Diagnostic {
        let place = condition.location.as_ref();
        self.script.diagnostic(condition.message, place, &self.function).in_element(condition.element)
    }

    pub(super) fn failure(&self, error: JobError) -> Error {
        match error {
            JobError::Refused(refusal) => {
                let diagnostics = refusal.problems.into_iter().map(|problem| {
                    let place = problem.location.as_ref();
                    self.script.diagnostic(problem.reason, place, &self.function).with_hint(problem.hint)
                });
                Error::new(ErrorKind::Unsupported, diagnostics.collect())
            }
            other => Error::one(ErrorKind::Device, Diagnostic::new(other.to_string())),
        }
    }
}
