//! A plan's inputs on one device: each an argument of the kernel or, where there are too many, packed into a buffer.

use std::borrow::Cow;
use std::sync::Arc;

use bytemuck::cast_slice;
use gpuapply_compiler::Packing;
use gpuapply_device::{Buffer, Device, DeviceError, KernelArg};

use crate::transfer::HostInput;

const WORD: usize = size_of::<u64>();
/// A packed array of more bytes than this is sent by itself, and not gathered on the host first.
const LARGE: usize = 64 << 10;
/// Such an array starts where a GPU's loads do.
const LARGE_ALIGNMENT: usize = 128;

enum Argument<'v> {
    Scalar(KernelArg<'static>),
    Own(Buffer<'v>),
    Resident(&'v Buffer<'static>),
}

#[derive(Default)]
pub struct DeviceInputs<'v> {
    pub packing: Packing,
    pub packed: Option<Buffer<'static>>,
    columns: usize,
    all: Vec<&'v HostInput<'v>>,
    arguments: Vec<Option<Argument<'v>>>,
}

impl<'v> DeviceInputs<'v> {
    /// For a kernel that would like an argument for each of this many columns too.
    pub fn beside(columns: usize) -> DeviceInputs<'v> {
        DeviceInputs { columns, ..DeviceInputs::default() }
    }

    /// Adds inputs after those that are there.
    pub fn extend(&mut self, more: &'v [HostInput<'v>], device: &Arc<Device>) -> Result<(), DeviceError> {
        self.all.extend(more);
        let weight = |input: &&HostInput| match input {
            HostInput::Scalar(_) => None,
            HostInput::Array { bytes, .. } => Some(bytes.len()),
            HostInput::Resident { .. } => Some(usize::MAX),
        };
        self.packing = Packing::new(self.all.iter().map(weight), self.columns, device.info().argument_bytes);
        self.arguments.resize_with(self.all.len(), || None);
        for (at, (argument, input)) in self.arguments.iter_mut().zip(&self.all).enumerate() {
            if !self.packing.is_argument(at) {
                *argument = None;
            } else if argument.is_none() {
                *argument = Some(match input {
                    HostInput::Scalar(scalar) => Argument::Scalar(*scalar),
                    HostInput::Array { bytes, .. } => Argument::Own(device.share(bytes)?),
                    HostInput::Resident { buffers, .. } => Argument::Resident(on_device(buffers, device)?),
                });
            }
        }
        self.packed = None;
        self.packed = self.packing.has_buffer().then(|| self.pack(device)).transpose()?;
        Ok(())
    }

    /// The input at this place, which must not be packed.
    pub fn argument(&self, at: usize) -> KernelArg<'_> {
        match self.arguments[at].as_ref().expect("the packing made it an argument") {
            Argument::Scalar(scalar) => *scalar,
            Argument::Own(buffer) => KernelArg::Buffer(buffer),
            Argument::Resident(buffer) => KernelArg::Buffer(buffer),
        }
    }

    pub fn cells(&self, at: usize) -> usize {
        match self.all[at] {
            HostInput::Scalar(_) => 1,
            HostInput::Array { cells, .. } | HostInput::Resident { cells, .. } => *cells,
        }
    }

    /// The compiler's `emit/packing.rs` describes the buffer.
    fn pack(&self, device: &Arc<Device>) -> Result<Buffer<'static>, DeviceError> {
        let mut heads: Vec<[u64; 2]> = (0..self.all.len()).map(|at| [0, self.cells(at) as u64]).collect();
        let mut arrays = Vec::new();
        for (at, input) in self.all.iter().enumerate().filter(|&(at, _)| !self.packing.is_argument(at)) {
            match input {
                HostInput::Scalar(scalar) => heads[at][0] = bits(*scalar),
                HostInput::Array { bytes, .. } => arrays.push((at, Cow::Borrowed(&**bytes))),
                HostInput::Resident { buffers, .. } => {
                    let buffer = on_device(buffers, device)?;
                    let mut bytes = vec![0; buffer.len()];
                    buffer.read(0, &mut bytes)?;
                    arrays.push((at, Cow::Owned(bytes)));
                }
            }
        }
        let (large, small): (Vec<_>, Vec<_>) = arrays.into_iter().partition(|(_, bytes)| bytes.len() > LARGE);
        let mut end = size_of_val(&heads[..]);
        for (at, bytes) in small.iter().chain(&large) {
            let start = end.next_multiple_of(if bytes.len() > LARGE { LARGE_ALIGNMENT } else { WORD });
            (heads[*at][0], end) = ((start / WORD) as u64, start + bytes.len());
        }
        let (start, mut gathered) = (|at: usize| heads[at][0] as usize * WORD, cast_slice(&heads).to_vec());
        for (at, bytes) in &small {
            gathered.resize(start(*at), 0);
            gathered.extend_from_slice(bytes);
        }
        let buffer = device.allocate(end)?;
        large.iter().try_for_each(|(at, bytes)| buffer.write(start(*at), bytes))?;
        buffer.write(0, &gathered).map(|()| buffer)
    }
}

fn on_device<'b>(
    buffers: &'b [Arc<Buffer<'static>>],
    device: &Arc<Device>,
) -> Result<&'b Buffer<'static>, DeviceError> {
    let own = buffers.iter().find(|buffer| Arc::ptr_eq(buffer.device(), device));
    own.map(|own| &**own).ok_or_else(|| DeviceError::InvalidRequest("a matrix is not on this device".into()))
}

fn bits(scalar: KernelArg) -> u64 {
    match scalar {
        KernelArg::I32(value) => (value as u32).into(),
        KernelArg::F32(value) => value.to_bits().into(),
        KernelArg::F64(value) => value.to_bits(),
        _ => unreachable!("a scalar input is an integer or a real"),
    }
}
