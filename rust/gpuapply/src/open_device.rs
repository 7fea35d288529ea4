//! Open devices, and what the compiler needs to know about each.

use std::sync::{Arc, OnceLock};

use bytemuck::cast_slice;
use gpuapply_compiler::{Choice, Forced, Machine, Target, Workload};
use gpuapply_device::{Buffer, Device, DeviceError, DeviceInfo, DeviceKind, StopFlag};
use indexmap::IndexMap;

use crate::elements::Elements;
use crate::streams::leap_table;

const SCHEDULE_VARIABLE: &str = "GPUAPPLY_SCHEDULE";

/// An open device, and the buffers that every launch on it is given.
#[derive(Clone)]
pub struct OpenDevice {
    pub device: Arc<Device>,
    pub stop: Arc<StopFlag>,
    pub unused: Arc<Buffer<'static>>,
    leaps: Arc<OnceLock<Buffer<'static>>>,
}

impl OpenDevice {
    pub fn info(&self) -> &DeviceInfo {
        self.device.info()
    }

    /// The table with which the members of a team skip draws.
    pub fn leaps(&self) -> Result<&Buffer<'static>, DeviceError> {
        match self.leaps.get() {
            Some(table) => Ok(table),
            None => self.device.upload(cast_slice(&leap_table())).map(|table| self.leaps.get_or_init(|| table)),
        }
    }
}

#[derive(Default)]
pub struct OpenDevices(IndexMap<usize, OpenDevice>);

impl OpenDevices {
    pub fn has(&self, index: usize) -> bool {
        self.0.contains_key(&index)
    }

    pub fn open(&mut self, index: usize) -> Result<OpenDevice, DeviceError> {
        let device = Device::open(index)?;
        device.info().check_fitness()?;
        if self.0.get(&index).is_none_or(|open| !Arc::ptr_eq(&open.device, &device)) {
            let (stop, unused) = (Arc::new(StopFlag::new(&device)?), Arc::new(device.allocate(8)?));
            self.0.insert(index, OpenDevice { device, stop, unused, leaps: Arc::default() });
        }
        Ok(self.0[&index].clone())
    }
}

/// `scalars` are those among the plan's inputs.
pub fn workload<'w>(
    info: Option<&DeviceInfo>,
    scalars: &'w [Option<f64>],
    elements: &Elements,
) -> Result<Workload<'w>, DeviceError> {
    Ok(Workload {
        inputs: scalars,
        elements: elements.len(),
        consecutive: elements.are_consecutive(),
        least_scratch: 0,
        machine: machine(info),
        forced: forced_schedule()?,
    })
}

/// Without a device, a middling GPU is described.
fn machine(info: Option<&DeviceInfo>) -> Machine {
    let Some(info) = info else {
        let (local_room, local_per_unit) = (32 << 10, 64 << 10);
        return Machine { cpu: false, compute_units: 64, largest_team: 256, lanes: 1, local_room, local_per_unit };
    };
    Machine {
        cpu: info.kind == DeviceKind::Cpu,
        compute_units: info.compute_units,
        // Where local memory is only emulated, so are barriers. They gain nothing, and PoCL crashes on some.
        largest_team: if info.kind != DeviceKind::Cpu && info.has_local_memory { info.max_group_size } else { 1 },
        // PoCL does not vectorise work-items that loop or branch, and Intel's runtime gains less than lanes do.
        lanes: if info.is_cpu_with_recent_clang() { info.double_lanes.clamp(4, 8) } else { 1 },
        local_room: local_room(info),
        // OpenCL tells only what one group may have.
        local_per_unit: match info.compute_capability {
            _ if !info.has_local_memory => 0,
            [9 | 10, _] => 220 << 10,
            [8, 0] => 156 << 10,
            [7, 0] | [(8..), _] => 92 << 10,
            _ => info.local_memory,
        },
    }
}

/// The local memory that is left for a team's scratch, beside what it takes to combine values.
pub fn local_room(info: &DeviceInfo) -> usize {
    info.local_memory.saturating_sub(if is_nvidia(info) { 1 << 10 } else { 8 << 10 })
}

fn is_nvidia(info: &DeviceInfo) -> bool {
    info.platform_name.starts_with("NVIDIA")
}

pub fn target(info: Option<&DeviceInfo>, choice: Choice, single_precision: bool) -> Target {
    let is_nvidia = info.is_some_and(is_nvidia);
    let keeps_nan = is_nvidia && !single_precision;
    let (cpu, declares_builtins) = (machine(info).cpu, info.is_some_and(DeviceInfo::can_skip_declarations));
    Target {
        cpu,
        single_precision,
        keeps_nan,
        rounds_anything: is_nvidia,
        has_warps: is_nvidia,
        has_clang_vectors: info.is_some_and(DeviceInfo::is_cpu_with_recent_clang),
        matrix_rows: match info.filter(|_| is_nvidia && !single_precision).map(|info| info.compute_capability) {
            Some([9 | 10, 0]) => 16,
            Some([8, 0]) => 8,
            _ => 0,
        },
        schedule: choice.schedule,
        space: choice.space,
        lanes: choice.lanes,
        declares_builtins,
        ..Target::default()
    }
}

/// The schedule that the environment asks for, if any.
fn forced_schedule() -> Result<Option<Forced>, DeviceError> {
    let Some(name) = std::env::var_os(SCHEDULE_VARIABLE).filter(|name| !name.is_empty()) else { return Ok(None) };
    let found = Forced::ALL.iter().find(|(known, _)| name == *known).map(|&(_, forced)| Some(forced));
    found.ok_or_else(|| {
        let known = Forced::ALL.map(|(known, _)| known).join(", ");
        DeviceError::InvalidRequest(format!("{SCHEDULE_VARIABLE} is {name:?}, but must be one of {known}"))
    })
}
