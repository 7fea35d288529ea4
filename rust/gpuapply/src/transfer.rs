//! Numbers on their way to and from a device, in its precision.

use std::borrow::Cow;
use std::sync::Arc;

use bytemuck::{cast_slice, cast_slice_mut};
use gpuapply_compiler::{Handle, InputValue, Kind, double_precision, single_precision};
use gpuapply_device::{Buffer, Device, DeviceError, KernelArg};

use crate::job::{CellType, Session};

/// One of a kernel's inputs.
pub enum Upload<'v> {
    Scalar(KernelArg<'static>),
    Array {
        bytes: Cow<'v, [u8]>,
        cells: usize,
    },
    /// The host's own buffers, one on each device.
    Resident {
        buffers: Vec<Arc<Buffer<'static>>>,
        cells: usize,
    },
}

impl<'v> Upload<'v> {
    pub fn resident<'d>(
        (object, kind, cells): (Handle, Kind, usize),
        devices: impl Iterator<Item = &'d Arc<Device>>,
        single: bool,
        session: &mut dyn Session,
    ) -> Result<Upload<'v>, DeviceError> {
        let cell = match kind {
            Kind::Double if single => CellType::Float,
            Kind::Double => CellType::Double,
            _ => CellType::Int,
        };
        let buffers = devices.map(|device| session.resident(object, device, cell)).collect::<Result<_, _>>()?;
        Ok(Upload::Resident { buffers, cells })
    }

    pub fn of(value: &'v InputValue, single: bool) -> Upload<'v> {
        match value {
            InputValue::Int(value) => Upload::Scalar(KernelArg::I32(*value)),
            InputValue::Real(value) if single => Upload::Scalar(KernelArg::F32(single_precision(*value))),
            InputValue::Real(value) => Upload::Scalar(KernelArg::F64(*value)),
            InputValue::Ints(cells) => Upload::Array { bytes: cast_slice(cells).into(), cells: cells.len() },
            InputValue::Reals(cells) if single => Upload::Array {
                bytes: cells.iter().flat_map(|&cell| single_precision(cell).to_ne_bytes()).collect(),
                cells: cells.len(),
            },
            InputValue::Reals(cells) => Upload::Array { bytes: cast_slice(cells).into(), cells: cells.len() },
        }
    }
}

/// An input on one device. Arrays come with their numbers of cells.
pub enum Held<'v> {
    Scalar(KernelArg<'static>),
    Own(Buffer<'v>, usize),
    Resident(&'v Buffer<'static>, usize),
}

impl<'v> Held<'v> {
    pub fn all(uploads: &'v [Upload<'v>], device: &Arc<Device>) -> Result<Vec<Held<'v>>, DeviceError> {
        let hold = |upload: &'v Upload<'v>| match upload {
            Upload::Scalar(scalar) => Ok(Held::Scalar(*scalar)),
            Upload::Array { bytes, cells } => Ok(Held::Own(device.share(bytes)?, *cells)),
            Upload::Resident { buffers, cells } => {
                let own = buffers.iter().find(|buffer| Arc::ptr_eq(buffer.device(), device));
                own.map(|own| Held::Resident(own, *cells))
                    .ok_or(DeviceError::InvalidRequest("a matrix is not on this device".into()))
            }
        };
        uploads.iter().map(hold).collect()
    }

    pub fn arguments(&self) -> impl Iterator<Item = KernelArg<'_>> {
        let (first, cells) = match self {
            Held::Scalar(scalar) => (*scalar, None),
            Held::Own(buffer, cells) => (KernelArg::Buffer(buffer), Some(*cells)),
            Held::Resident(buffer, cells) => (KernelArg::Buffer(buffer), Some(*cells)),
        };
        std::iter::once(first).chain(cells.map(|cells| KernelArg::I32(cells as i32)))
    }
}

/// Integers or reals on a device. There is no buffer for none.
pub struct Cells {
    pub buffer: Option<Buffer<'static>>,
    pub count: usize,
    cell_bytes: usize,
}

impl Cells {
    pub fn allocate(device: &Arc<Device>, count: usize, cell_bytes: usize) -> Result<Cells, DeviceError> {
        let buffer = (count > 0).then(|| device.allocate(count * cell_bytes)).transpose()?;
        Ok(Cells { buffer, count, cell_bytes })
    }

    fn read(&self, bytes: &mut [u8]) -> Result<(), DeviceError> {
        self.buffer.as_ref().filter(|_| !bytes.is_empty()).map_or(Ok(()), |buffer| buffer.read(0, bytes))
    }

    pub fn read_integers(&self, into: &mut [i32]) -> Result<(), DeviceError> {
        self.read(cast_slice_mut(into))
    }

    pub fn read_doubles(&self, into: &mut [f64]) -> Result<(), DeviceError> {
        if self.cell_bytes == size_of::<f64>() {
            return self.read(cast_slice_mut(into));
        }
        let mut singles = vec![0f32; into.len()];
        self.read(cast_slice_mut(&mut singles))?;
        into.iter_mut().zip(singles).for_each(|(double, single)| *double = double_precision(single));
        Ok(())
    }

    pub fn integers(&self) -> Result<Vec<i32>, DeviceError> {
        let mut cells = vec![0; self.count];
        self.read_integers(&mut cells).map(|()| cells)
    }

    pub fn doubles(&self) -> Result<Vec<f64>, DeviceError> {
        let mut cells = vec![0.0; self.count];
        self.read_doubles(&mut cells).map(|()| cells)
    }
}
