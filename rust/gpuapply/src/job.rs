//! One run over many elements: what is asked for and what comes back.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use bytemuck::cast_slice_mut;
use gpuapply_compiler::{Call, Handle, Location, Refusal};
use gpuapply_device::{Buffer, Device, DeviceError, Output, fault_in};

use crate::tally::Tally;

/// The state of an L'Ecuyer-CMRG generator, as in `.Random.seed[-1]`.
pub type StreamState = [u32; 6];

#[derive(Clone, Debug)]
pub struct Job {
    pub call: Call,
    /// The elements to compute, counted from zero. Never empty.
    pub elements: Range<usize>,
    /// Indices into the device list. Never empty.
    pub devices: Vec<usize>,
    /// Each device's share of the elements; without it, chunks go to whichever device is free.
    pub loading: Option<Vec<f64>>,
    /// Whether the user gave a seed, in which case `set.seed` inside the function is refused.
    pub seeded: bool,
    /// Whether logical, integer and double results may be merged into their common type, as `sapply` does.
    pub promote: bool,
    pub single_precision: bool,
    /// Whether to skip the passes that move code, so that conditions are met in R's order.
    pub unoptimised: bool,
    /// Whether an error ends only its own element.
    pub survives_errors: bool,
    pub gathering: Gathering,
}

/// What is kept of the elements' results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Gathering {
    #[default]
    Each,
    /// The columns of a table of which they are the rows.
    Columns,
    Totals,
}

/// The embedding program's part in a run. All calls come from the thread that started it.
pub trait Session {
    /// Room for a dense result. A later request replaces an earlier one.
    fn allocate(&mut self, kind: DenseKind, length: usize) -> DenseBuffer<'_>;
    /// The room that was last allocated.
    fn allocated(&mut self) -> DenseBuffer<'_>;
    /// Some bytes of that room or of a column's, for a kernel to write. A run drops this, which waits for the kernel,
    /// before it asks for room again or ends.
    fn lend(
        &mut self,
        _: &Arc<Device>,
        _column: Option<usize>,
        _bytes: Range<usize>,
    ) -> Option<Result<Output<'static>, DeviceError>> {
        None
    }
    /// Makes room for the columns of a table that hold numbers, which are those that have a kind.
    fn allocate_columns(&mut self, _kinds: &[Option<DenseKind>], _length: usize) {}
    /// Replaces the room of one column, and what it holds.
    fn reallocate_column(&mut self, _at: usize, _: DenseKind, _length: usize) {}
    /// The room of each column, which is empty for text.
    fn columns(&mut self) -> Vec<DenseBuffer<'_>> {
        Vec::new()
    }
    /// The strings that one of base R's functions gives for each list of arguments, where it gives nothing else.
    fn word(&mut self, _function: &str, calls: Vec<Object>) -> Vec<Option<Vec<String>>> {
        vec![None; calls.len()]
    }
    /// The stream of element zero; each later element's is 2^127 steps on. Asked at most once, and only
    /// when the function draws from it.
    fn first_stream(&mut self) -> StreamState;
    /// Called at most once, as a run ends, if its kernels chose the signs of eigenvectors or singular vectors.
    fn note_chosen_signs(&mut self) {}
    /// Called every few tens of milliseconds with the number of finished elements. `false` cancels the run.
    fn keep_going(&mut self, finished: usize) -> bool;
    /// Likewise, while a driver builds a kernel.
    fn keep_building(&mut self) -> bool {
        true
    }
    /// The values of an object that the host calls resident, on this device and in this type.
    fn resident(&mut self, _: Handle, _: &Arc<Device>, _: CellType) -> Result<Arc<Buffer<'static>>, DeviceError> {
        Err(DeviceError::InvalidRequest("this session keeps nothing on a device".into()))
    }
}

/// How a kernel expects the values of an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellType {
    Int,
    Float,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DenseKind {
    Logical,
    Integer,
    Double,
}

pub enum DenseBuffer<'a> {
    Integers(&'a mut [i32]),
    Doubles(&'a mut [f64]),
}

impl<'a> DenseBuffer<'a> {
    /// Readies as much fresh memory as can be without keeping an interrupt waiting.
    pub fn fault_in(all: impl IntoIterator<Item = Self>) {
        let mut allowed = 256 << 20;
        fault_in(all.into_iter().map(|room| {
            let bytes: &'a mut [u8] = match room {
                DenseBuffer::Integers(cells) => cast_slice_mut(cells),
                DenseBuffer::Doubles(cells) => cast_slice_mut(cells),
            };
            let length = bytes.len().min(allowed);
            allowed -= length;
            &mut bytes[..length]
        }));
    }
}

/// An R value.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    pub values: Values,
    /// In an order in which R accepts them: `dim` comes before `dimnames`.
    pub attributes: Vec<(String, Object)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    Null,
    Logical(Vec<i32>),
    Integer(Vec<i32>),
    Double(Vec<f64>),
    Complex(Vec<[f64; 2]>),
    Character(Vec<Option<String>>),
    List(Vec<Object>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Results {
    /// Every element gave `width` values, at least one, with these attributes. They lie one element after
    /// another in the room that the session last allocated.
    Dense { kind: DenseKind, width: usize, attributes: Vec<(String, Object)> },
    /// One object for each element; `NULL` for those that failed or are left to the host.
    Objects(Vec<Object>),
    /// A cell of each column for each element, and the results that are not in those, with their elements. The rows of
    /// those, and of elements that failed or are left to the host, hold anything.
    Table { columns: Vec<(String, TableColumn)>, others: Vec<(usize, Object)> },
    /// One for each form of result, in the order of their first elements.
    Totals(Vec<Total>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct TableColumn {
    /// `None` for numbers, which are in the session's room for this column.
    pub texts: Option<Vec<Option<String>>>,
    pub attributes: Vec<(String, Object)>,
}

/// The results that have one length and the same attributes, combined cell by cell.
#[derive(Clone, Debug, PartialEq)]
pub struct Total {
    /// The lowest of their elements.
    pub first: usize,
    pub count: usize,
    /// The widest of their types, or `None` if they are not numbers.
    pub kind: Option<DenseKind>,
    pub cells: Vec<Tally>,
    pub attributes: Vec<(String, Object)>,
}

/// A call of one of base R's functions that an element made for its output.
#[derive(Clone, Debug, PartialEq)]
pub struct Saying {
    pub element: usize,
    pub function: String,
    /// A list.
    pub arguments: Object,
}

/// An error, a warning or a hand-over to the host, at one place in the code.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    /// The lowest element that met it, counted from zero.
    pub element: usize,
    /// How many elements met it. Of warnings with one message, one has the count for all.
    pub count: usize,
    pub message: String,
    /// Whether `message` is all of R's text. If not, running the element in R gives the rest.
    pub exact: bool,
    pub location: Option<Location>,
}

impl Condition {
    /// One that the runtime itself words, for one element.
    pub(crate) fn plain(element: usize, message: impl Into<String>) -> Condition {
        Condition { element, count: 1, message: message.into(), exact: true, location: None }
    }
}

/// Together they cover a run's time on the clock. They exceed it where work overlaps.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Seconds {
    pub compile: f64,
    pub build: f64,
    pub upload: f64,
    pub kernel: f64,
    pub download: f64,
}

impl Seconds {
    /// Counts as uploading what no part has claimed of the `whole`, which is mostly making buffers and queueing work.
    pub(crate) fn account_for(&mut self, whole: Duration) {
        let claimed = self.compile + self.build + self.upload + self.kernel + self.download;
        self.upload += (whole.as_secs_f64() - claimed).max(0.0);
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub schedule: String,
    /// Whether the call needed neither compiling nor building.
    pub cached: bool,
    pub seconds: Seconds,
    /// The scratch memory that each element in flight was given.
    pub scratch_bytes_per_element: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// The results, or the error of the lowest failing element.
    pub results: Result<Results, Condition>,
    /// Whether that error is sure to be the first that R would meet in its element. If not, R or an unoptimised job
    /// tells which is, and which warnings come before it.
    pub is_first_error: bool,
    /// In the order of their elements, up to the failing one.
    pub warnings: Vec<Condition>,
    /// If the job survives errors: the elements that failed, in order, and their errors. A dense result has `NA` for them.
    pub failed: Vec<usize>,
    pub failures: Vec<Condition>,
    /// The elements, in order and below any failing one, that met something no kernel has code for.
    pub left_to_host: Vec<usize>,
    /// Why the first of those was left.
    pub reason_left: Option<Condition>,
    /// The first calls for output, in order, up to those of the failing element.
    pub sayings: Vec<Saying>,
    pub report: Report,
}

/// What the compiler made of a job.
#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    /// Each argument and captured variable, with its inferred type and shape.
    pub inputs: Vec<(String, String)>,
    pub result: String,
    pub schedule: String,
    /// The line that seems to cost most, its code, and how that is run. Empty if no line does any work.
    pub costliest: Vec<String>,
    pub kernel_name: String,
    pub source: String,
}

#[derive(Debug, thiserror::Error)]
pub enum JobError {
    #[error("{0}")]
    Refused(Refusal),
    #[error(transparent)]
    Device(#[from] DeviceError),
    #[error("the run was cancelled")]
    Cancelled,
}
