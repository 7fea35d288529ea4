//! Numbers on their way to and from a device, in its precision.

use std::borrow::Cow;
use std::sync::Arc;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use gpuapply_compiler::{Handle, InputValue, Kind, Literal, double_precision, single_precision};
use gpuapply_device::{Buffer, Device, DeviceError, KernelArg};

use crate::job::{CellType, Session};

/// One of a kernel's inputs.
pub enum HostInput<'v> {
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

impl<'v> HostInput<'v> {
    pub fn resident<'d>(
        (object, kind, cells): (Handle, Kind, usize),
        devices: impl Iterator<Item = &'d Arc<Device>>,
        single: bool,
        session: &mut dyn Session,
    ) -> Result<HostInput<'v>, DeviceError> {
        let cell = match kind {
            Kind::Double if single => CellType::Float,
            Kind::Double => CellType::Double,
            _ => CellType::Int,
        };
        let buffers = devices.map(|device| session.resident(object, device, cell)).collect::<Result<_, _>>()?;
        Ok(HostInput::Resident { buffers, cells })
    }

    pub fn of(value: &'v InputValue, single: bool) -> HostInput<'v> {
        match value {
            InputValue::Int(value) => HostInput::Scalar(KernelArg::I32(*value)),
            InputValue::Real(value) if single => HostInput::Scalar(KernelArg::F32(single_precision(*value))),
            InputValue::Real(value) => HostInput::Scalar(KernelArg::F64(*value)),
            InputValue::Ints(cells) => HostInput::Array { bytes: cast_slice(cells).into(), cells: cells.len() },
            InputValue::Reals(cells) if single => HostInput::Array {
                bytes: cells.iter().flat_map(|&cell| single_precision(cell).to_ne_bytes()).collect(),
                cells: cells.len(),
            },
            InputValue::Reals(cells) => HostInput::Array { bytes: cast_slice(cells).into(), cells: cells.len() },
        }
    }
}

/// Integers or reals on a device. There is no buffer for none.
pub struct DeviceCells {
    pub buffer: Option<Buffer<'static>>,
    pub count: usize,
    cell_bytes: usize,
}

impl DeviceCells {
    pub const NONE: DeviceCells = DeviceCells { buffer: None, count: 0, cell_bytes: 0 };

    pub fn allocate(device: &Arc<Device>, count: usize, cell_bytes: usize) -> Result<DeviceCells, DeviceError> {
        let buffer = (count > 0).then(|| device.allocate(count * cell_bytes)).transpose()?;
        Ok(DeviceCells { buffer, count, cell_bytes })
    }

    pub fn bytes(&self) -> usize {
        self.count * self.cell_bytes
    }

    /// Fills each run with the cells from its place on, as they are.
    pub fn read_runs<T: Pod>(&self, runs: Vec<(usize, &mut [T])>) -> Result<(), DeviceError> {
        let parts: Vec<_> = runs
            .into_iter()
            .filter(|(_, run)| !run.is_empty())
            .map(|(first, run)| (first * self.cell_bytes, cast_slice_mut(run)))
            .collect();
        self.buffer.as_ref().filter(|_| !parts.is_empty()).map_or(Ok(()), |buffer| buffer.read_parts(parts))
    }

    pub fn read_runs_of_doubles(&self, runs: Vec<(usize, &mut [f64])>) -> Result<(), DeviceError> {
        if self.cell_bytes == size_of::<f64>() {
            return self.read_runs(runs);
        }
        for (first, run) in runs {
            let mut singles = vec![0f32; run.len()];
            self.read_runs(vec![(first, &mut singles[..])])?;
            run.iter_mut().zip(singles).for_each(|(double, single)| *double = double_precision(single));
        }
        Ok(())
    }

    pub fn read_integers(&self, first: usize, into: &mut [i32]) -> Result<(), DeviceError> {
        self.read_runs(vec![(first, into)])
    }

    pub fn read_doubles(&self, first: usize, into: &mut [f64]) -> Result<(), DeviceError> {
        self.read_runs_of_doubles(vec![(first, into)])
    }

    pub fn integers(&self) -> Result<Vec<i32>, DeviceError> {
        let mut cells = vec![0; self.count];
        self.read_integers(0, &mut cells).map(|()| cells)
    }

    pub fn doubles(&self) -> Result<Vec<f64>, DeviceError> {
        let mut cells = vec![0.0; self.count];
        self.read_doubles(0, &mut cells).map(|()| cells)
    }
}

pub fn literal_argument(literal: Literal, single: bool) -> KernelArg<'static> {
    match literal {
        Literal::Int(value) => KernelArg::I32(value),
        Literal::Real(value) if single => KernelArg::F32(single_precision(value)),
        Literal::Real(value) => KernelArg::F64(value),
    }
}
