//! One launch: its buffers, its work size and its arguments, and what it reports.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use bytemuck::cast_slice;
use gpuapply_compiler::{
    Choice, EntryPoint, KERNEL_NAME, PRODUCT_KERNEL_NAME, Parameter, ResultField, ResultLayout, Schedule, TILE,
    TILE_GROUP, Target, Workload, status,
};
use gpuapply_device::{Buffer, Device, DeviceError, Kernel, KernelArg, Launch, Origin};

use crate::batch::Batch;
use crate::elements::Elements;
use crate::job::{DenseKind, Report};
use crate::open_device::OpenDevice;
use crate::profile::Profile;
use crate::readback::FinishedLaunch;
use crate::room::{Demand, room_for_retry};
use crate::transfer::{DeviceCells, DeviceInput};

const GROUP_SIZE: usize = 128;
/// The work-items whose scratch is interleaved.
const LANES: usize = 32;
/// The work-items that fill one compute unit of a GPU.
const ITEMS_PER_UNIT: usize = 2048;
const MOST_TURNS: usize = 4;
const MOST_BUFFER_BYTES: usize = 4 << 30;
const MOST_RESULT_BYTES: usize = 256 << 20;
const SAVED_VALUE_BYTES: usize = 24;

/// A launch that has been queued. Pairs are for integers and for reals.
pub struct PendingLaunch {
    /// In order; the last is the one that gives the results.
    pub launches: Vec<Launch>,
    pub items: Range<usize>,
    status: DeviceCells,
    unfinished: DeviceCells,
    rows: [DeviceCells; 2],
    pools: [DeviceCells; 2],
    _working: Vec<Option<Buffer<'static>>>,
}

/// A built kernel with its inputs on one device.
pub struct Launcher<'l> {
    pub choice: Choice<'l>,
    open: &'l OpenDevice,
    elements: &'l Elements<'l>,
    inputs: &'l [DeviceInput<'l>],
    streams: Option<Buffer<'l>>,
    kernel: Kernel,
    /// The kernel of a tiled product, and the rows of the product.
    product: Option<(Kernel, usize)>,
    is_cpu: bool,
    width: usize,
    cell_bytes: [usize; 2],
    row_cells: [usize; 2],
    has_pool: [bool; 2],
}

impl<'l> Launcher<'l> {
    /// `at` is the device's place among the batch's.
    pub fn build(
        batch: &'l Batch<'l>,
        at: usize,
        choice: Choice<'l>,
        target: Target,
        work: &Workload,
        report: &mut Report,
    ) -> Result<Launcher<'l>, DeviceError> {
        let (open, plan, start) = (&batch.devices[at], choice.plan, Instant::now());
        let source = plan.kernel(target);
        report.seconds.compile += start.elapsed().as_secs_f64();
        let start = Instant::now();
        let (program, origin) = open.device.build_with_origin(&source, if target.plain { "" } else { "-w" })?;
        let kernel = program.kernel(KERNEL_NAME)?;
        let product = plan
            .product_rows(work)
            .map(|rows| program.kernel(PRODUCT_KERNEL_NAME).map(|kernel| (kernel, rows)))
            .transpose()?;
        report.cached &= origin != Origin::Built;
        report.seconds.build += start.elapsed().as_secs_f64();
        let width = batch.dense.map_or(0, |shape| shape.width);
        let (row_cells, has_pool) = match &plan.result {
            ResultLayout::Rows { fields, integers, reals, .. } => {
                let pooled = |wanted: bool| {
                    fields.iter().any(|field| matches!(field, ResultField::Array { real, .. } if *real == wanted))
                };
                ([*integers, *reals], [pooled(false), pooled(true)])
            }
            _ if batch.dense.is_some_and(|shape| shape.kind == DenseKind::Double) => ([0, width], [false; 2]),
            _ => ([width, 0], [false; 2]),
        };
        let streams = plan.needs.stream.then(|| open.device.share(cast_slice(batch.streams))).transpose()?;
        let (elements, inputs, cell_bytes) =
            (batch.elements, &batch.inputs[at][..], [4, if target.single_precision { 4 } else { 8 }]);
        Ok(Launcher {
            choice,
            open,
            elements,
            inputs,
            streams,
            kernel,
            product,
            is_cpu: target.cpu,
            width,
            cell_bytes,
            row_cells,
            has_pool,
        })
    }

    fn device(&self) -> &Arc<Device> {
        &self.open.device
    }

    /// Whether the driver can run the groups that the schedule calls for.
    pub fn fits(&self) -> bool {
        let tiles_fit =
            self.is_cpu || self.product.as_ref().is_none_or(|(kernel, _)| kernel.max_group_size() >= TILE_GROUP);
        tiles_fit && self.team_size().unwrap_or(1) <= self.kernel.max_group_size()
    }

    fn team_size(&self) -> Option<usize> {
        if let Schedule::Team { size, .. } = self.choice.schedule { Some(size) } else { None }
    }

    /// The elements that keep the whole device busy.
    pub fn wave(&self) -> usize {
        let items = self.device().info().compute_units * if self.is_cpu { 1 } else { ITEMS_PER_UNIT / 2 };
        let wave =
            (items * self.choice.plan.elements_per_item).div_ceil(self.team_size().unwrap_or(1) * self.choice.parts);
        if self.product.is_some() { wave.next_multiple_of(TILE[1]) } else { wave }
    }

    /// The most that one buffer may take. A launch has several, besides the inputs.
    fn budget(&self) -> usize {
        let info = self.device().info();
        (info.global_memory / 12).min(info.max_buffer_size).min(MOST_BUFFER_BYTES)
    }

    pub fn result_bytes_per_element(&self, profile: &Profile) -> usize {
        let cells = |kind: usize| {
            self.row_cells[kind].max(usize::from(self.has_pool[kind]) * profile.room.pool_cells_per_item[kind])
        };
        (cells(0) * self.cell_bytes[0]).max(cells(1) * self.cell_bytes[1])
    }

    /// The most elements whose results fit one launch's buffers.
    pub fn capacity(&self, profile: &Profile) -> usize {
        let product = self.product.as_ref().map_or(0, |(_, rows)| rows * self.cell_bytes[1]);
        let bytes = self.result_bytes_per_element(profile).max(product).max(8);
        let fitting = (self.budget().min(MOST_RESULT_BYTES) / bytes).max(1);
        // Work-items that take one element after another drift apart, and then no longer load their scratch together.
        let takes_turns = !self.is_cpu && self.scratch_cells(profile) != [0, 0];
        let in_step = MOST_TURNS * self.device().info().compute_units * ITEMS_PER_UNIT;
        if takes_turns { fitting.min(in_step) } else { fitting }
    }

    fn scratch_cells(&self, profile: &Profile) -> [usize; 2] {
        let needs = self.choice.plan.needs;
        [
            usize::from(needs.integer_scratch) * profile.room.scratch_cells[0],
            usize::from(needs.real_scratch) * profile.room.scratch_cells[1],
        ]
    }

    /// The numbers of work-items in all and in a group, and of those whose scratch is interleaved.
    fn work_size(&self, items: usize, scratch_bytes: usize) -> Result<[usize; 3], DeviceError> {
        let (info, team) = (self.device().info(), self.team_size());
        let affordable = self.budget().checked_div(scratch_bytes).unwrap_or(usize::MAX);
        if scratch_bytes * team.unwrap_or(1) > info.max_buffer_size.min(info.global_memory / 2)
            || scratch_bytes / 4 >= i32::MAX as usize
        {
            let reason = format!("one element needs {scratch_bytes} bytes of working memory");
            return Err(DeviceError::Allocation { device: info.name.clone(), reason });
        }
        let usual = GROUP_SIZE.min(self.kernel.max_group_size());
        let (wanted, group) = match team {
            Some(size) => (items * self.choice.parts * size, size),
            None if self.is_cpu || affordable < usual => (items.min(info.compute_units), 1),
            // Small groups spread a few elements over more compute units.
            None if items < info.compute_units * usual => (items, LANES.min(usual)),
            None => (items, usual),
        };
        let in_flight = if scratch_bytes == 0 { wanted } else { wanted.min(info.compute_units * ITEMS_PER_UNIT) };
        let lanes = if group % LANES == 0 { LANES } else { 1 };
        Ok([in_flight.next_multiple_of(group).min((affordable / group).max(1) * group), group, lanes])
    }

    pub fn launch(&self, items: Range<usize>, profile: &Profile) -> Result<PendingLaunch, DeviceError> {
        let (OpenDevice { device, stop, unused }, Choice { plan, parts, .. }) = (self.open, self.choice);
        let (per_item, room) = (plan.elements_per_item, self.scratch_cells(profile));
        let count = items.len().div_ceil(per_item);
        let [global, group, lanes] =
            self.work_size(count, (room[0] * self.cell_bytes[0]).max(room[1] * self.cell_bytes[1]))?;
        let pair = |cells: &dyn Fn(usize) -> usize| -> Result<[DeviceCells; 2], DeviceError> {
            Ok([
                DeviceCells::allocate(device, cells(0), self.cell_bytes[0])?,
                DeviceCells::allocate(device, cells(1), self.cell_bytes[1])?,
            ])
        };
        let scratch = pair(&|kind| room[kind] * global)?.map(|cells| cells.buffer);
        let rows = pair(&|kind| self.row_cells[kind] * count * per_item)?;
        let pools = pair(&|kind| {
            usize::from(self.has_pool[kind]) * (profile.room.pool_cells_per_item[kind] * count).min(i32::MAX as usize)
        })?;
        let (status, unfinished) = (
            DeviceCells::allocate(device, status::SITES + plan.sites().len(), 4)?,
            DeviceCells::allocate(device, 2 * count, 4)?,
        );
        status.buffer.iter().try_for_each(|buffer| buffer.write(0, &vec![0; buffer.len()]))?;
        let (phases, saved_values) = if parts > 1 { plan.split_loops() } else { (0, 0) };
        let saved = DeviceCells::allocate(device, count * saved_values * parts, SAVED_VALUE_BYTES)?.buffer;
        let product_cells = self.product.as_ref().map_or(0, |(_, rows)| rows * count);
        let product = DeviceCells::allocate(device, product_cells, self.cell_bytes[1])?.buffer;
        let (first, chosen) = match self.elements {
            Elements::Range(range) => (KernelArg::I32((range.start + items.start) as i32), None),
            Elements::Chosen(all) => {
                let chosen: Vec<i32> = all[items.clone()].iter().map(|&element| element as i32).collect();
                (KernelArg::I32(-1), Some(device.upload(cast_slice(&chosen))?))
            }
        };

        let number = |number: usize| KernelArg::I32(number as i32);
        let buffer = |buffer| KernelArg::Buffer(Option::as_ref(buffer).unwrap_or(unused));
        let argument = |parameter: Parameter, phase: usize| match parameter {
            Parameter::First => first,
            Parameter::Count => number(count),
            Parameter::Elements => number(items.len()),
            Parameter::Batch => number((count / (global * 64)).max(1)),
            Parameter::Chosen => buffer(&chosen),
            Parameter::Status => buffer(&status.buffer),
            Parameter::Unfinished => buffer(&unfinished.buffer),
            Parameter::Stop => KernelArg::Buffer(stop.buffer()),
            Parameter::Streams => buffer(&self.streams),
            Parameter::Scratch(kind) => buffer(&scratch[kind as usize]),
            Parameter::ScratchRoom(kind) => number(room[kind as usize]),
            Parameter::Lanes => number(lanes),
            Parameter::Rows(kind) => buffer(&rows[kind as usize].buffer),
            Parameter::Width => number(self.width * per_item),
            Parameter::Pool(kind) => buffer(&pools[kind as usize].buffer),
            Parameter::PoolRoom(kind) => number(pools[kind as usize].count),
            Parameter::Product => buffer(&product),
            Parameter::Saved => buffer(&saved),
            Parameter::Parts => number(parts),
            Parameter::Phase => number(phase),
            Parameter::Input(at) => self.inputs[at].argument(),
            Parameter::InputLength(at) => number(self.inputs[at].cells()),
        };
        let arguments = |entry: EntryPoint, phase: usize| -> Vec<KernelArg> {
            entry.parameters(plan).map(|parameter| argument(parameter, phase)).collect()
        };
        let mut launches = Vec::new();
        if let Some((kernel, rows)) = &self.product {
            let (tiles, group) =
                (rows.div_ceil(TILE[0]) * count.div_ceil(TILE[1]), if self.is_cpu { 1 } else { TILE_GROUP });
            launches.push(device.launch(kernel, &arguments(EntryPoint::Product, 0), tiles * group, group)?);
        }
        for phase in 0..=phases {
            let global = if phases > 0 && phase == phases { global.min(count * group) } else { global };
            launches.push(device.launch(&self.kernel, &arguments(EntryPoint::Main, phase), global, group)?);
        }
        Ok(PendingLaunch {
            launches,
            items,
            status,
            unfinished,
            rows,
            pools,
            _working: scratch.into_iter().chain([saved, product, chosen]).collect(),
        })
    }

    /// Reads the report of a finished launch. If it ran out of room, `profile` asks for more instead.
    pub fn finish(
        &self,
        pending: PendingLaunch,
        profile: &mut Profile,
        report: &mut Report,
    ) -> Result<Option<FinishedLaunch>, DeviceError> {
        let PendingLaunch { items, status, mut unfinished, rows, mut pools, .. } = pending;
        let (status, room) = (status.integers()?, self.scratch_cells(profile));
        let counts = |places: [usize; 2]| places.map(|place| status[place] as u32 as usize);
        let demand = Demand {
            items: items.len(),
            denied_scratch_cells: counts([status::INTEGER_SCRATCH, status::REAL_SCRATCH]),
            pool_cells: counts([status::INTEGER_POOL, status::REAL_POOL]),
        };
        if let Some(more) = room_for_retry(profile.room, [pools[0].count, pools[1].count], &demand) {
            profile.room = more;
            return Ok(None);
        }
        [pools[0].count, pools[1].count] = demand.pool_cells;
        let scratch_bytes = room[0] * self.cell_bytes[0] + room[1] * self.cell_bytes[1];
        report.scratch_bytes_per_element = report.scratch_bytes_per_element.max(scratch_bytes);
        unfinished.count = 2 * status[status::UNFINISHED] as usize;
        let entry = |entry: &[i32]| (items.start + entry[0] as usize, entry[1] as usize);
        let mut unfinished: Vec<(usize, usize)> = unfinished.integers()?.chunks(2).map(entry).collect();
        unfinished.sort_unstable();
        let lowest = status[status::SITES..]
            .iter()
            .map(|&mark| (mark > 0).then(|| items.start + (i32::MAX - mark) as usize))
            .collect();
        Ok(Some(FinishedLaunch { items, lowest, unfinished, rows, pools }))
    }
}
