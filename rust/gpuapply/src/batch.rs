//! One plan, with all that it needs to run over a set of elements.

use gpuapply_compiler::Plan;

use crate::elements::Elements;
use crate::inputs::DeviceInputs;
use crate::job::Job;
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
}
