//! R's part in a run: room for the result, text, the random stream, interrupts and progress.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use extendr_api::prelude::*;
use extendr_ffi::{self as ffi, SEXPTYPE};
use gpuapply::embed::device::{Buffer, Device, DeviceError, Output};
use gpuapply::embed::{CellType, DenseBuffer, DenseKind, Handle, Object, Session, StreamState, Values};

use crate::callbacks::Callbacks;
use crate::datum::Datum;
use crate::failure::{Failure, abandon};
use crate::host;
use crate::matrices::Matrices;
use crate::results;
use crate::sexp::{Jump, Sexp, allocate, check_interrupt};
use crate::text::Originals;

const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub struct RSession<'m> {
    callbacks: Callbacks,
    matrices: &'m Matrices,
    strings: &'m Originals,
    pub dense: Robj,
    pub columns: Vec<Robj>,
    last_poll: Instant,
}

impl<'m> RSession<'m> {
    pub fn new(callbacks: Callbacks, matrices: &'m Matrices, strings: &'m Originals) -> Self {
        Self { callbacks, matrices, strings, dense: ().into(), columns: Vec::new(), last_poll: Instant::now() }
    }
}

pub fn stream_state(state: &Robj) -> Option<StreamState> {
    let state: [i32; 6] = state.as_integer_slice()?.try_into().ok()?;
    Some(state.map(|word| word as u32))
}

fn type_of(kind: DenseKind) -> SEXPTYPE {
    match kind {
        DenseKind::Logical => SEXPTYPE::LGLSXP,
        DenseKind::Integer => SEXPTYPE::INTSXP,
        DenseKind::Double => SEXPTYPE::REALSXP,
    }
}

fn vector(kind: DenseKind, length: usize) -> Robj {
    // SAFETY: the closure owns nothing while R allocates. The memory is left untouched for the download.
    unsafe { allocate(length, || ffi::Rf_allocVector(type_of(kind), length as isize)) }
}

/// Of `NULL`, or of a vector that `vector` made.
fn cells(vector: &mut Robj) -> DenseBuffer<'_> {
    let vector = Sexp::from(&*vector);
    // SAFETY: the vector is ours alone, is of the type matched, and lives as long as this borrow.
    unsafe {
        match (vector.kind(), vector.length()) {
            (SEXPTYPE::REALSXP, 0) => DenseBuffer::Doubles(&mut []),
            (_, 0) => DenseBuffer::Integers(&mut []),
            (SEXPTYPE::REALSXP, n) => DenseBuffer::Doubles(std::slice::from_raw_parts_mut(ffi::REAL(vector.0), n)),
            (_, n) => DenseBuffer::Integers(std::slice::from_raw_parts_mut(ffi::INTEGER(vector.0), n)),
        }
    }
}

impl Session for RSession<'_> {
    fn allocate(&mut self, kind: DenseKind, length: usize) -> DenseBuffer<'_> {
        self.dense = ().into();
        self.dense = vector(kind, length);
        self.allocated()
    }

    fn allocated(&mut self) -> DenseBuffer<'_> {
        cells(&mut self.dense)
    }

    fn allocate_columns(&mut self, kinds: &[Option<DenseKind>], length: usize) {
        self.columns = kinds.iter().map(|kind| kind.map_or_else(|| ().into(), |kind| vector(kind, length))).collect();
        DenseBuffer::fault_in(self.columns());
    }

    fn reallocate_column(&mut self, at: usize, kind: DenseKind, length: usize) {
        self.columns[at] = vector(kind, length);
    }

    fn columns(&mut self) -> Vec<DenseBuffer<'_>> {
        self.columns.iter_mut().map(cells).collect()
    }

    fn word(&mut self, function: &str, calls: Vec<Object>) -> Vec<Option<Vec<String>>> {
        let calls = results::object(Values::List(calls), Vec::new(), self.strings);
        let worded = self.callbacks.ask("word_calls", [function.into(), calls.into()]);
        let texts = |texts: Sexp| self.strings.read(texts).into_iter().collect();
        let worded = Sexp::from(&worded);
        (0..worded.length())
            .map(|at| Some(worded.item(at)).filter(|it| it.kind() == SEXPTYPE::STRSXP).and_then(texts))
            .collect()
    }

    fn lend(
        &mut self,
        device: &Arc<Device>,
        column: Option<usize>,
        bytes: Range<usize>,
    ) -> Option<std::result::Result<Output<'static>, DeviceError>> {
        let (start, length) = match cells(column.map_or(Some(&mut self.dense), |at| self.columns.get_mut(at))?) {
            DenseBuffer::Integers(cells) => (cells.as_mut_ptr().cast::<u8>(), size_of_val(cells)),
            DenseBuffer::Doubles(cells) => (cells.as_mut_ptr().cast::<u8>(), size_of_val(cells)),
        };
        // SAFETY: the bytes lie in the vector, which R does not move and the session keeps. A run gives up what is
        // lent before it reaches the vector in any other way.
        let room = (bytes.end <= length)
            .then(|| unsafe { std::slice::from_raw_parts_mut(start.add(bytes.start), bytes.len()) });
        room.map(|room| device.output(room))
    }

    fn first_stream(&mut self) -> StreamState {
        let state = self.callbacks.call("first_stream", &[]);
        // R has noted why it has no stream to give.
        stream_state(&state).unwrap_or_else(|| abandon(Failure::Interrupted))
    }

    fn note_chosen_signs(&mut self) {
        self.callbacks.call("note_chosen_signs", &[]);
    }

    fn resident(
        &mut self,
        object: Handle,
        device: &Arc<Device>,
        cell: CellType,
    ) -> std::result::Result<Arc<Buffer<'static>>, DeviceError> {
        self.matrices.get(host::object(object)).expect("the host called it resident").resident.view(device, cell)
    }

    fn keep_going(&mut self, finished: usize) -> bool {
        self.poll(finished as f64)
    }

    fn keep_building(&mut self) -> bool {
        self.poll(f64::NAN)
    }
}

impl RSession<'_> {
    /// `finished` is NaN during a build.
    fn poll(&mut self, finished: f64) -> bool {
        if self.last_poll.elapsed() < POLL_INTERVAL {
            return true;
        }
        self.last_poll = Instant::now();
        match check_interrupt() {
            Ok(()) => {
                let finished = Datum::from(finished).make();
                self.callbacks.try_call("note_progress", &[Sexp::from(&finished)]).is_some()
            }
            Err(Jump::Interrupt) => false,
            Err(Jump::Error(error)) => {
                self.callbacks.try_call("note_error", &[Sexp::from(&error)]);
                false
            }
        }
    }
}
