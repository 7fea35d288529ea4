//! Decides which of the session's rooms a CPU's kernel writes in place, so that no result is copied.

use gpuapply_compiler::{Numbers, ResultField};
use gpuapply_device::DeviceKind;

use crate::elements::Elements;
use crate::job::{DenseKind, Job};
use crate::open_device::OpenDevice;
use crate::results::DenseShape;

/// Fewer bytes are copied in less time than it takes to make a buffer over them.
const WORTH_LENDING: usize = 256 << 10;

/// A column of a table, or else the dense result, with the bytes that an element takes there.
pub struct Lent {
    pub column: Option<usize>,
    pub bytes: usize,
}

pub fn can_lend(job: &Job, elements: &Elements, devices: &[OpenDevice]) -> bool {
    let is_one_cpu = matches!(devices, [only] if only.info().kind == DeviceKind::Cpu);
    is_one_cpu && elements.are_consecutive() && !job.single_precision
}

impl Lent {
    pub fn dense(shape: &DenseShape) -> Lent {
        let cell = if shape.kind == DenseKind::Double { size_of::<f64>() } else { size_of::<i32>() };
        Lent { column: None, bytes: shape.width * cell }
    }

    pub fn column(column: usize, field: ResultField) -> Lent {
        let bytes = if Numbers::of(field) == Numbers::Reals { size_of::<f64>() } else { size_of::<i32>() };
        Lent { column: Some(column), bytes }
    }

    pub fn pays(&self, elements: &Elements) -> bool {
        self.bytes * elements.len() >= WORTH_LENDING
    }
}
