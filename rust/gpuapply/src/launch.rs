//! One launch: its buffers, its work size and its arguments.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use bytemuck::cast_slice;
use gpuapply_compiler::{
    Choice, EntryPoint, Numbers, Parameter, ResultField, ResultLayout, Schedule, Space, TILE, TILE_GROUP, status,
};
use gpuapply_device::{Buffer, Device, DeviceError, KernelArg, Output};

use crate::batch::Batch;
use crate::elements::Elements;
use crate::inputs::DeviceInputs;
use crate::job::{DenseKind, Gathering};
use crate::kernels::Kernels;
use crate::open_device::{OpenDevice, local_room};
use crate::pending::PendingLaunch;
use crate::profile::Profile;
use crate::transfer::{DeviceCells, literal_argument};

const GROUP_SIZE: usize = 128;
/// The work-items whose scratch is interleaved.
pub const LANES: usize = 32;
/// The work-items that fill one compute unit of a GPU.
const ITEMS_PER_UNIT: usize = 2048;
/// The scratch that stays in a GPU's cache, for each compute unit, and the fewest work-items that keep one busy.
const CACHED_BYTES_PER_UNIT: usize = 300 << 10;
const FEWEST_ITEMS_PER_UNIT: usize = 256;
const MOST_TURNS: usize = 4;
const MOST_BUFFER_BYTES: usize = 4 << 30;
const MOST_RESULT_BYTES: usize = 256 << 20;
/// Results that a CPU reads only once should still be in its cache.
const CACHED_RESULT_BYTES: usize = 16 << 20;
const SAVED_VALUE_BYTES: usize = 24;

/// Built kernels with their inputs on one device. Pairs are for integers and for reals.
pub struct Launcher<'l> {
    pub kernels: Kernels<'l>,
    open: &'l OpenDevice,
    elements: &'l Elements<'l>,
    inputs: &'l DeviceInputs<'l>,
    streams: Option<Buffer<'l>>,
    is_cpu: bool,
    width: usize,
    cell_bytes: [usize; 2],
    row_cells: [usize; 2],
    has_pool: [bool; 2],
    most_result_bytes: usize,
}

impl<'l> Launcher<'l> {
    /// `at` is the device's place among the batch's.
    pub fn new(batch: &'l Batch<'l>, at: usize, kernels: Kernels<'l>) -> Result<Launcher<'l>, DeviceError> {
        let (open, plan, target) = (&batch.devices[at], kernels.choice.plan, kernels.target);
        let width = batch.dense.map_or(0, |shape| shape.width);
        let (row_cells, mut has_pool) = match &plan.result {
            ResultLayout::Rows { fields, integers, reals, .. } => {
                let pooled = |wanted: bool| {
                    fields.iter().any(|field| matches!(field, ResultField::Array { real, .. } if *real == wanted))
                };
                ([*integers, *reals], [pooled(false), pooled(true)])
            }
            _ if batch.dense.is_some_and(|shape| shape.kind == DenseKind::Double) => ([0, width], [false; 2]),
            _ => ([width, 0], [false; 2]),
        };
        has_pool[0] |= plan.needs.notes;
        let is_consumed = target.cpu && batch.job.gathering != Gathering::Each && batch.lent.is_empty();
        let streams = plan.needs.stream.then(|| open.device.share(cast_slice(batch.streams))).transpose()?;
        let (elements, inputs, cell_bytes) =
            (batch.elements, &batch.inputs[at], [4, if target.single_precision { 4 } else { 8 }]);
        Ok(Launcher {
            kernels,
            open,
            elements,
            inputs,
            streams,
            is_cpu: target.cpu,
            width,
            cell_bytes,
            row_cells,
            has_pool,
            most_result_bytes: if is_consumed { CACHED_RESULT_BYTES } else { MOST_RESULT_BYTES },
        })
    }

    fn device(&self) -> &Arc<Device> {
        &self.open.device
    }

    /// The elements that keep the whole device busy.
    pub fn wave(&self) -> usize {
        let items = self.device().info().compute_units * if self.is_cpu { 1 } else { ITEMS_PER_UNIT / 2 };
        let wave = (items * self.kernels.choice.plan.elements_per_item * self.side_by_side())
            .div_ceil(self.kernels.team_size().unwrap_or(1) * self.kernels.choice.parts);
        if self.kernels.product.is_some() { wave.next_multiple_of(TILE[1]) } else { wave }
    }

    /// The items that a work-item runs at once, each with its own scratch.
    fn side_by_side(&self) -> usize {
        if self.kernels.choice.schedule == Schedule::Lanes { self.kernels.choice.lanes } else { 1 }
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
        let product = self.kernels.product.as_ref().map_or(0, |(_, rows)| rows * self.cell_bytes[1]);
        let bytes = self.result_bytes_per_element(profile).max(product).max(8);
        let fitting = (self.budget().min(MOST_RESULT_BYTES) / bytes).max(1);
        let fitting = fitting.min((self.most_result_bytes / bytes).max(MOST_TURNS * self.wave()));
        // Work-items that take one element after another drift apart, and then no longer load their scratch together.
        let has_global_scratch = !self.has_local_scratch() && self.scratch_cells(profile) != [0, 0];
        let takes_turns = !self.is_cpu && self.kernels.team_size().is_none() && has_global_scratch;
        let in_step = MOST_TURNS * self.device().info().compute_units * ITEMS_PER_UNIT;
        if takes_turns { fitting.min(in_step) } else { fitting }
    }

    fn has_local_scratch(&self) -> bool {
        self.kernels.choice.space != Space::Global
    }

    /// The bytes of integers and of reals that one element's scratch takes.
    fn scratch_bytes(&self, profile: &Profile) -> [usize; 2] {
        let [integers, reals] = self.scratch_cells(profile);
        [integers * self.kernels.choice.space.integer_bytes(), reals * self.cell_bytes[1]]
    }

    fn scratch_cells(&self, profile: &Profile) -> [usize; 2] {
        profile.room.scratch_for(self.kernels.choice.plan.needs)
    }

    pub fn scratch_bytes_per_element(&self, profile: &Profile) -> usize {
        self.scratch_bytes(profile).iter().sum()
    }

    /// Scattered accesses that miss the cache cost more than more work-items gain.
    fn items_per_unit(&self, wanted: usize, profile: &Profile) -> usize {
        let cached = CACHED_BYTES_PER_UNIT / self.scratch_bytes_per_element(profile).max(1) / GROUP_SIZE * GROUP_SIZE;
        let can_fit = (FEWEST_ITEMS_PER_UNIT..ITEMS_PER_UNIT).contains(&cached) && self.kernels.team_size().is_none();
        let is_crowded = !self.is_cpu && wanted > cached * self.device().info().compute_units;
        if can_fit && is_crowded && self.kernels.choice.plan.scatters() { cached } else { ITEMS_PER_UNIT }
    }

    /// The numbers of work-items in all and in a group, and of those whose scratch is interleaved.
    fn work_size(&self, items: usize, scratch_bytes: usize, profile: &Profile) -> Result<[usize; 3], DeviceError> {
        let (info, team) = (self.device().info(), self.kernels.team_size());
        let scratch_bytes = if self.has_local_scratch() { 0 } else { scratch_bytes };
        let affordable =
            self.budget().checked_div(scratch_bytes).unwrap_or(usize::MAX).saturating_mul(team.unwrap_or(1));
        if scratch_bytes > info.max_buffer_size.min(info.global_memory / 2) || scratch_bytes / 4 >= i32::MAX as usize {
            let reason = format!("one element needs {scratch_bytes} bytes of working memory");
            return Err(DeviceError::Allocation { device: info.name.clone(), reason });
        }
        let usual = profile
            .largest_group
            .get(&info.index)
            .map_or(GROUP_SIZE, |&size| size)
            .min(self.kernels.main.max_group_size());
        let (wanted, group) = match team {
            Some(size) => (items * self.kernels.choice.parts * size, size),
            None if self.is_cpu || affordable < usual => (items.min(info.compute_units), 1),
            None if self.has_local_scratch() => {
                let has_room = 2 * LANES * self.scratch_bytes_per_element(profile) <= local_room(info) / 2;
                (items, usual.min(if has_room { 2 * LANES } else { LANES }))
            }
            // Small groups spread a few elements over more compute units.
            None if items < info.compute_units * usual => (items, LANES.min(usual)),
            None => (items, usual),
        };
        let per_unit = self.items_per_unit(wanted, profile);
        let in_flight = if scratch_bytes == 0 { wanted } else { wanted.min(info.compute_units * per_unit) };
        let lanes = if group % LANES == 0 { LANES } else { 1 };
        Ok([in_flight.next_multiple_of(group).min((affordable / group).max(1) * group), group, lanes])
    }

    /// Any `outputs` take a dense result, or each field of a row, in place of the device's buffers.
    pub fn launch(
        &self,
        items: Range<usize>,
        outputs: Vec<Output<'static>>,
        profile: &Profile,
    ) -> Result<PendingLaunch, DeviceError> {
        let (OpenDevice { device, stop, unused, .. }, Choice { plan, parts, .. }) = (self.open, self.kernels.choice);
        let (per_item, room) = (plan.elements_per_item, self.scratch_cells(profile));
        let count = items.len().div_ceil(per_item);
        let (together, bytes) = (self.side_by_side(), self.scratch_bytes(profile));
        let [global, group, lanes] =
            self.work_size(count.div_ceil(together), together * bytes[0].max(bytes[1]), profile)?;
        let pair = |cells: &dyn Fn(usize) -> usize| -> Result<[DeviceCells; 2], DeviceError> {
            Ok([
                DeviceCells::allocate(device, cells(0), self.cell_bytes[0])?,
                DeviceCells::allocate(device, cells(1), self.cell_bytes[1])?,
            ])
        };
        let owners =
            if self.has_local_scratch() { 0 } else { together * global / self.kernels.team_size().unwrap_or(1) };
        let shares_loops = self.kernels.team_size().is_some() || self.kernels.choice.lanes > together;
        let leaps = (plan.needs.stream && shares_loops).then(|| self.open.leaps()).transpose()?;
        let scratch = pair(&|kind| room[kind] * owners)?.map(|cells| cells.buffer);
        let rows = pair(&|kind| if outputs.is_empty() { self.row_cells[kind] * count * per_item } else { 0 })?;
        let pools = pair(&|kind| {
            usize::from(self.has_pool[kind]) * (profile.room.pool_cells_per_item[kind] * count).min(i32::MAX as usize)
        })?;
        let marks = self.kernels.team_size().map_or(0, |_| count * status::marks_per_item(plan.sites()));
        let tallies = if marks > 0 { status::MOST_TALLIES + marks } else { count.min(status::MOST_TALLIES) };
        let (status, unfinished) = (
            DeviceCells::allocate(device, status::tallies(plan.sites().len()) + tallies, 4)?,
            DeviceCells::allocate(device, 2 * count, 4)?,
        );
        status.buffer.iter().try_for_each(|buffer| buffer.write(0, &vec![0; buffer.len()]))?;
        let (phases, saved_values) = if parts > 1 { plan.split_loops() } else { (0, 0) };
        let saved = DeviceCells::allocate(device, count * saved_values * parts, SAVED_VALUE_BYTES)?.buffer;
        let product_cells = self.kernels.product.as_ref().map_or(0, |(_, rows)| rows * count);
        let product = DeviceCells::allocate(device, product_cells, self.cell_bytes[1])?.buffer;
        let (first, chosen) = match self.elements {
            Elements::Range(range) => (KernelArg::I32((range.start + items.start) as i32), None),
            Elements::Chosen(all) => {
                let chosen: Vec<i32> = all[items.clone()].iter().map(|&element| element as i32).collect();
                (KernelArg::I32(-1), Some(device.upload(cast_slice(&chosen))?))
            }
        };

        let source = &self.kernels.source;
        let number = |number: usize| KernelArg::I32(number as i32);
        let buffer = |buffer| KernelArg::Buffer(Option::as_ref(buffer).unwrap_or(unused));
        let written = |at: usize, kind: Numbers| {
            outputs.get(at).map_or(buffer(&rows[kind as usize].buffer), |output| KernelArg::Buffer(output.buffer()))
        };
        let argument = |parameter: Parameter, phase: usize| match parameter {
            Parameter::First => first,
            Parameter::Count => number(count),
            Parameter::Elements => number(items.len()),
            Parameter::Batch => number((count / (global * 64)).max(1).next_multiple_of(together)),
            Parameter::Chosen => buffer(&chosen),
            Parameter::Status => buffer(&status.buffer),
            Parameter::Unfinished => buffer(&unfinished.buffer),
            Parameter::Stop => KernelArg::Buffer(stop.buffer()),
            Parameter::Streams => buffer(&self.streams),
            Parameter::Leaps => KernelArg::Buffer(leaps.unwrap_or(unused)),
            Parameter::Scratch(kind) if self.has_local_scratch() => {
                KernelArg::Local(bytes[kind as usize] * group / self.kernels.team_size().unwrap_or(1))
            }
            Parameter::Scratch(kind) => buffer(&scratch[kind as usize]),
            Parameter::ScratchRoom(kind) => number(room[kind as usize]),
            Parameter::Lanes => number(lanes),
            Parameter::Rows(kind) if self.width == 0 || self.row_cells[kind as usize] == 0 => {
                buffer(&rows[kind as usize].buffer)
            }
            Parameter::Rows(kind) => written(0, kind),
            Parameter::Column(at, kind) => written(at, kind),
            Parameter::Width if self.width == 0 && outputs.is_empty() => number(count),
            Parameter::Width => number(self.width * per_item),
            Parameter::Pool(kind) => buffer(&pools[kind as usize].buffer),
            Parameter::PoolRoom(kind) => number(pools[kind as usize].count),
            Parameter::Product => buffer(&product),
            Parameter::Saved => buffer(&saved),
            Parameter::Parts => number(parts),
            Parameter::Phase => number(phase),
            Parameter::Tables => buffer(&self.kernels.tables),
            Parameter::Literals => buffer(&self.kernels.literals),
            Parameter::Literal(at) => literal_argument(source.arguments[at], self.kernels.target.single_precision),
            Parameter::Packed => buffer(&self.inputs.packed),
            Parameter::Input(at) => self.inputs.argument(at),
            Parameter::InputLength(at) => number(self.inputs.cells(at)),
        };
        let arguments = |entry: EntryPoint, phase: usize| -> Vec<KernelArg> {
            entry.parameters(plan, &self.inputs.packing, source).map(|parameter| argument(parameter, phase)).collect()
        };
        let (mut launches, mut tasks, queued) = (Vec::new(), count * (phases * parts + 1), Instant::now());
        if let Some((kernel, rows)) = &self.kernels.product {
            let (tiles, group) =
                (rows.div_ceil(TILE[0]) * count.div_ceil(TILE[1]), if self.is_cpu { 1 } else { TILE_GROUP });
            launches.push(device.launch(kernel, &arguments(EntryPoint::Product, 0), tiles * group, group)?);
            tasks += tiles;
        }
        for phase in 0..=phases {
            let global = if phases > 0 && phase == phases { global.min(count * group) } else { global };
            launches.push(device.launch(&self.kernels.main, &arguments(EntryPoint::Main, phase), global, group)?);
        }
        Ok(PendingLaunch {
            launches,
            queued,
            items,
            tasks,
            status,
            unfinished,
            rows,
            outputs,
            pools,
            _working: scratch.into_iter().chain([saved, product, chosen]).collect(),
        })
    }
}
