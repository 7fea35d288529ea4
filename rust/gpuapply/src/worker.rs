//! One device's part in a batch: sizes each launch, and repeats one that ran out of room.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytemuck::cast_slice;
use gpuapply_compiler::{KERNEL_NAME, ResultLayout, Slot, Target, status};
use gpuapply_device::{Buffer, Device, DeviceError, DeviceKind, Kernel, KernelArg, Launch, Origin, StopFlag};
use indexmap::IndexMap;

use crate::batch::{Batch, Elements};
use crate::cache::{Entry, Experience};
use crate::job::{DenseKind, Job, Report};
use crate::transfer::{Cells, Upload};

/// A launch aims to take this long, which is well inside a display's watchdog.
const LAUNCH_SECONDS: f64 = 0.25;
/// Elements differ, so the time of one launch is trusted only for one this many times larger.
const GROWTH: usize = 16;
const GROUP_SIZE: usize = 128;
/// The work-items whose scratch is interleaved.
const LANES: usize = 32;
/// The work-items that fill one compute unit of a GPU.
const ITEMS_PER_UNIT: usize = 2048;
const MOST_BUFFER_BYTES: usize = 4 << 30;

pub fn target(kind: DeviceKind, job: &Job) -> Target {
    Target { cpu: kind == DeviceKind::Cpu, single_precision: job.single_precision }
}

/// An open device, and the buffers that every launch on it is given.
#[derive(Clone)]
pub struct Station {
    pub device: Arc<Device>,
    stop: Arc<StopFlag>,
    unused: Arc<Buffer<'static>>,
}

#[derive(Default)]
pub struct Stations(IndexMap<usize, Station>);

impl Stations {
    pub fn open(&mut self, index: usize) -> Result<Station, DeviceError> {
        let device = Device::open(index)?;
        if self.0.get(&index).is_none_or(|station| !Arc::ptr_eq(&station.device, &device)) {
            let (stop, unused) = (Arc::new(StopFlag::new(&device)?), Arc::new(device.allocate(8)?));
            self.0.insert(index, Station { device, stop, unused });
        }
        Ok(self.0[&index].clone())
    }
}

/// A launch that has been queued. Pairs are for integers and for reals.
struct Flight {
    launch: Launch,
    items: Range<usize>,
    status: Cells,
    unfinished: Cells,
    rows: [Cells; 2],
    pools: [Cells; 2],
    _held: ([Cells; 2], Option<Buffer<'static>>),
}

/// A launch that had all the room that it needed.
pub struct Landed {
    pub items: Range<usize>,
    /// For each site, the lowest item that met it.
    pub lowest: Vec<Option<usize>>,
    /// Items in increasing order, each with its site.
    pub unfinished: Vec<(usize, usize)>,
    pub rows: [Cells; 2],
    pub pools: [Cells; 2],
}

pub struct Worker<'w> {
    station: &'w Station,
    elements: Elements<'w>,
    kernel: Kernel,
    uploads: &'w [Upload<'w>],
    inputs: Vec<Buffer<'w>>,
    streams: Option<Buffer<'w>>,
    sites: usize,
    width: usize,
    cell_bytes: [usize; 2],
    row_cells: [usize; 2],
    has_pool: [bool; 2],
    flight: Option<Flight>,
    /// Items that this worker took and has still to run.
    owed: Range<usize>,
    last_size: usize,
}

impl<'w> Worker<'w> {
    pub fn new(
        station: &'w Station,
        batch: &Batch<'w>,
        entry: &mut Entry,
        uploads: &'w [Upload<'w>],
        (width, kind): (usize, Option<DenseKind>),
        report: &mut Report,
    ) -> Result<Worker<'w>, DeviceError> {
        let (device, start) = (&station.device, Instant::now());
        if !device.info().doubles && !batch.job.single_precision {
            return Err(DeviceError::InvalidRequest(format!(
                "{} has no double precision. Choose another device, or ask for single precision",
                device.info().name
            )));
        }
        let source = entry.source(target(device.info().kind, batch.job));
        report.seconds.compile += start.elapsed().as_secs_f64();
        let start = Instant::now();
        let (program, origin) = device.build_with_origin(&source, "-w")?;
        let kernel = program.kernel(KERNEL_NAME)?;
        report.cached &= origin != Origin::Built;
        report.seconds.build += start.elapsed().as_secs_f64();
        let start = Instant::now();
        let arrays = uploads
            .iter()
            .filter_map(|upload| if let Upload::Array { bytes, .. } = upload { Some(bytes) } else { None });
        let inputs = arrays.map(|bytes| device.share(bytes)).collect::<Result<_, _>>()?;
        let streams = entry.plan.needs.stream.then(|| device.share(cast_slice(batch.streams))).transpose()?;
        report.seconds.upload += start.elapsed().as_secs_f64();
        let (row_cells, has_pool) = match &entry.plan.result {
            ResultLayout::Rows { slots, integers, reals, .. } => {
                let pooled =
                    |wanted: bool| slots.iter().any(|slot| matches!(slot, Slot::Array { real, .. } if *real == wanted));
                ([*integers, *reals], [pooled(false), pooled(true)])
            }
            ResultLayout::Dense { .. } => {
                (if kind == Some(DenseKind::Double) { [0, width] } else { [width, 0] }, [false; 2])
            }
        };
        let (elements, sites) = (batch.elements.clone(), entry.plan.sites().len());
        let cell_bytes = [4, if batch.job.single_precision { 4 } else { 8 }];
        Ok(Worker {
            station,
            elements,
            kernel,
            uploads,
            inputs,
            streams,
            sites,
            width,
            cell_bytes,
            row_cells,
            has_pool,
            flight: None,
            owed: 0..0,
            last_size: usize::MAX,
        })
    }

    pub fn is_busy(&self) -> bool {
        self.flight.is_some()
    }

    fn is_cpu(&self) -> bool {
        self.station.device.info().kind == DeviceKind::Cpu
    }

    /// The most that one buffer may take. A launch has several, besides the inputs.
    fn budget(&self) -> usize {
        let info = self.station.device.info();
        (info.global_memory / 12).min(info.max_buffer_size).min(MOST_BUFFER_BYTES)
    }

    /// Launches what is owed, or else the next items of `queue`, which `shared_by` workers draw on.
    pub fn take_work(
        &mut self,
        queue: &mut Range<usize>,
        shared_by: usize,
        experience: &Experience,
    ) -> Result<(), DeviceError> {
        if self.is_busy() {
            return Ok(());
        }
        if self.owed.is_empty() {
            let info = self.station.device.info();
            let wave = info.compute_units * if self.is_cpu() { 1 } else { ITEMS_PER_UNIT / 2 };
            let timed =
                experience.seconds_per_item.get(&info.index).map_or(0, |seconds| (LAUNCH_SECONDS / seconds) as usize);
            let fair = if shared_by > 1 { queue.len().div_ceil(2 * shared_by) } else { usize::MAX };
            let size = timed.min(self.last_size.saturating_mul(GROWTH)).min(fair).max(wave);
            // A small remainder would leave most of the device idle.
            let size =
                if queue.len() <= size + size / 4 && shared_by == 1 { queue.len() } else { size.min(queue.len()) };
            self.owed = queue.start..queue.start + size;
            queue.start += size;
        }
        if !self.owed.is_empty() {
            let per_item = |kind: usize| {
                self.row_cells[kind].max(usize::from(self.has_pool[kind]) * experience.pool_cells_per_item[kind])
            };
            let bytes = [0, 1].map(|kind| per_item(kind) * self.cell_bytes[kind]).into_iter().fold(8, usize::max);
            let end = self.owed.end.min(self.owed.start + (self.budget().min(1 << 30) / bytes).max(1));
            self.flight = Some(self.launch(self.owed.start..end, experience)?);
        }
        Ok(())
    }

    /// The numbers of work-items in all and in a group, and of those whose scratch is interleaved.
    fn work_size(&self, items: usize, scratch_bytes: usize) -> Result<[usize; 3], DeviceError> {
        let info = self.station.device.info();
        let affordable = self.budget().checked_div(scratch_bytes).unwrap_or(usize::MAX);
        if scratch_bytes > info.max_buffer_size.min(info.global_memory / 2) || scratch_bytes / 4 >= i32::MAX as usize {
            let reason = format!("one element needs {scratch_bytes} bytes of working memory");
            return Err(DeviceError::Allocation { device: info.name.clone(), reason });
        }
        let group = GROUP_SIZE.min(self.kernel.max_group_size());
        if self.is_cpu() || affordable < group {
            return Ok([items.min(info.compute_units).min(affordable).max(1), 1, 1]);
        }
        let in_flight = if scratch_bytes == 0 { items } else { items.min(info.compute_units * ITEMS_PER_UNIT) };
        // Small groups spread a few elements over more compute units.
        let group = if items < info.compute_units * group { LANES.min(group) } else { group };
        let lanes = if group.is_multiple_of(LANES) { LANES } else { 1 };
        Ok([in_flight.next_multiple_of(group).min(affordable / group * group), group, lanes])
    }

    fn launch(&self, items: Range<usize>, experience: &Experience) -> Result<Flight, DeviceError> {
        let Station { device, stop, unused } = self.station;
        let (count, room) = (items.len(), experience.scratch_cells);
        let [global, group, lanes] =
            self.work_size(count, (room[0] * self.cell_bytes[0]).max(room[1] * self.cell_bytes[1]))?;
        let pair = |cells: &dyn Fn(usize) -> usize| -> Result<[Cells; 2], DeviceError> {
            Ok([
                Cells::allocate(device, cells(0), self.cell_bytes[0])?,
                Cells::allocate(device, cells(1), self.cell_bytes[1])?,
            ])
        };
        let scratch = pair(&|kind| room[kind] * global)?;
        let rows = pair(&|kind| self.row_cells[kind] * count)?;
        let pools = pair(&|kind| {
            usize::from(self.has_pool[kind]) * (experience.pool_cells_per_item[kind] * count).min(i32::MAX as usize)
        })?;
        let (status, unfinished) =
            (Cells::allocate(device, status::SITES + self.sites, 4)?, Cells::allocate(device, 2 * count, 4)?);
        status.buffer.iter().try_for_each(|buffer| buffer.write(0, &vec![0; buffer.len()]))?;
        let (first, chosen) = match &self.elements {
            Elements::Range(range) => ((range.start + items.start) as i32, None),
            Elements::Chosen(all) => {
                let chosen: Vec<i32> = all[items.clone()].iter().map(|&element| element as i32).collect();
                (-1, Some(device.upload(cast_slice(&chosen))?))
            }
        };
        let number = |number: usize| KernelArg::I32(number as i32);
        let buffer = |buffer| KernelArg::Buffer(Option::as_ref(buffer).unwrap_or(unused));
        let batch = (count / (global * 64)).max(1);
        let mut arguments = vec![KernelArg::I32(first), number(count), number(batch), buffer(&chosen)];
        arguments.extend([
            buffer(&status.buffer),
            buffer(&unfinished.buffer),
            KernelArg::Buffer(stop.buffer()),
            buffer(&self.streams),
        ]);
        arguments.extend([
            buffer(&scratch[0].buffer),
            number(room[0]),
            buffer(&scratch[1].buffer),
            number(room[1]),
            number(lanes),
        ]);
        arguments.extend([buffer(&rows[0].buffer), buffer(&rows[1].buffer), number(self.width)]);
        arguments.extend(pools.iter().flat_map(|pool| [buffer(&pool.buffer), number(pool.count)]));
        let mut inputs = self.inputs.iter().map(KernelArg::Buffer);
        for upload in self.uploads {
            match upload {
                Upload::Scalar(scalar) => arguments.push(*scalar),
                Upload::Array { cells, .. } => arguments.extend(inputs.next().into_iter().chain([number(*cells)])),
                Upload::Resident { buffers, cells } => {
                    let own = buffers.iter().find(|buffer| Arc::ptr_eq(buffer.device(), device));
                    arguments.extend(own.map(|own| KernelArg::Buffer(own)).into_iter().chain([number(*cells)]));
                }
            }
        }
        let launch = device.launch(&self.kernel, &arguments, global, group)?;
        Ok(Flight { launch, items, status, unfinished, rows, pools, _held: (scratch, chosen) })
    }

    /// Waits a while for the launch. If it ran out of room, its items stay owed and `experience` asks for more.
    pub fn poll(
        &mut self,
        patience: Duration,
        experience: &mut Experience,
        report: &mut Report,
    ) -> Result<Option<Landed>, DeviceError> {
        let Some(seconds) = self.flight.as_ref().map(|flight| flight.launch.wait_for(patience)).transpose()?.flatten()
        else {
            return Ok(None);
        };
        let Some(Flight { items, status, mut unfinished, rows, mut pools, _held: (scratch, _), .. }) =
            self.flight.take()
        else {
            return Ok(None);
        };
        drop(scratch);
        report.seconds.kernel += seconds;
        let status = status.integers()?;
        let mut had_room = true;
        for (kind, (scratch, pool)) in
            [(status::INTEGER_SCRATCH, status::INTEGER_POOL), (status::REAL_SCRATCH, status::REAL_POOL)]
                .into_iter()
                .enumerate()
        {
            let (asked, used) = (status[scratch] as usize, status[pool] as u32 as usize);
            if asked > 0 {
                experience.scratch_cells[kind] =
                    (asked + asked / 8).max(2 * experience.scratch_cells[kind]).next_multiple_of(16);
            }
            if used > pools[kind].count {
                experience.pool_cells_per_item[kind] = 2 * used.div_ceil(items.len());
            }
            had_room &= asked == 0 && used <= pools[kind].count;
            pools[kind].count = used;
        }
        if !had_room {
            return Ok(None);
        }
        let scratch_bytes = (0..2).map(|kind| experience.scratch_cells[kind] * self.cell_bytes[kind]).sum();
        report.scratch_bytes_per_element = report.scratch_bytes_per_element.max(scratch_bytes);
        experience.seconds_per_item.insert(self.station.device.info().index, seconds.max(1e-6) / items.len() as f64);
        (self.owed.start, self.last_size) = (items.end, items.len());
        unfinished.count = 2 * status[status::UNFINISHED] as usize;
        let mut unfinished: Vec<(usize, usize)> = unfinished
            .integers()?
            .chunks(2)
            .map(|entry| (items.start + entry[0] as usize, entry[1] as usize))
            .collect();
        unfinished.sort_unstable();
        let lowest = status[status::SITES..]
            .iter()
            .map(|&mark| (mark > 0).then(|| items.start + (i32::MAX - mark) as usize))
            .collect();
        Ok(Some(Landed { items, lowest, unfinished, rows, pools }))
    }
}

/// Stops a launch that is abandoned, before the memory that it uses goes.
impl Drop for Worker<'_> {
    fn drop(&mut self) {
        if let Some(flight) = self.flight.take() {
            // Any failure here is the device's, and the next job reports it.
            let _ =
                self.station.stop.raise().and_then(|()| flight.launch.wait()).and_then(|_| self.station.stop.clear());
        }
    }
}
