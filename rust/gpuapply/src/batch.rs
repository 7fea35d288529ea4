//! One plan, with all that it needs to run over a set of elements.

use gpuapply_compiler::Plan;

use crate::elements::Elements;
use crate::inputs::DeviceInputs;
use crate::job::{Gathering, Job};
use crate::lending::Lent;
use crate::open_device::OpenDevice;
use crate::results::DenseShape;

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
    pub lent: &'b [Lent],
}

impl Batch<'_> {
    /// The shape of the results, if they go one after another into the session's room.
    pub fn dense_in_room(&self) -> Option<&DenseShape> {
        self.dense.filter(|_| self.elements.are_consecutive() && self.job.gathering == Gathering::Each)
    }
}
