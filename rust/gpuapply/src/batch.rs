//! One plan, with all that it needs to run over a set of elements.

use gpuapply_compiler::Plan;
use gpuapply_device::DeviceKind;

use crate::elements::Elements;
use crate::inputs::DeviceInputs;
use crate::job::{DenseKind, Gathering, Job};
use crate::open_device::OpenDevice;
use crate::results::DenseShape;

/// Fewer bytes are copied in less time than it takes to make a buffer over them.
const WORTH_LENDING: usize = 256 << 10;

pub struct Batch<'b> {
    pub job: &'b Job,
    pub elements: &'b Elements<'b>,
    pub streams: &'b [u32],
    pub devices: &'b [OpenDevice],
    pub plan: &'b Plan,
    pub scalars: &'b [Option<f64>],
    /// The inputs on each of the devices.
    pub inputs: &'b [DeviceInputs<'b>],
    pub dense: Option<&'b DenseShape>,
}

impl Batch<'_> {
    /// The shape of the results, if they go one after another into the session's room.
    pub fn dense_in_room(&self) -> Option<&DenseShape> {
        self.dense.filter(|_| self.elements.are_consecutive() && self.job.gathering == Gathering::Each)
    }

    /// The bytes of an element's result, if kernels write them straight into the session's room.
    pub fn bytes_in_place(&self) -> Option<usize> {
        let is_one_cpu = matches!(self.devices, [only] if only.info().kind == DeviceKind::Cpu);
        let shape = self.dense_in_room().filter(|_| is_one_cpu && !self.job.single_precision)?;
        let bytes = shape.width * if shape.kind == DenseKind::Double { size_of::<f64>() } else { size_of::<i32>() };
        (bytes * self.elements.len() >= WORTH_LENDING).then_some(bytes)
    }
}
