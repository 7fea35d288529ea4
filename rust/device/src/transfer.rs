//! Moves bytes between the host and a device.
//!
//! A GPU reaches full speed only from pinned memory, which one thread cannot fill fast enough. So a large transfer is
//! cut into chunks that several threads take in turn. Each has a lane of two pinned slots, and copies through one while
//! the device works on the other.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::{mem, ptr, slice, thread};

use opencl3::command_queue as cl;
use opencl3::memory::{CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_WRITE};
use opencl3::types::{CL_BLOCKING, CL_NON_BLOCKING};

use crate::event::Event;
use crate::handle::Handle;
use crate::host_memory::{CHUNK, LEAST_CHUNK, MOST_THREADS, copy_parts, threads_for};
use crate::pool::Block;
use crate::process::{is_forked_child, prefer_huge_pages};
use crate::{Device, DeviceKind, Result, lock};

/// The most bytes that a write copies aside rather than wait for the device.
pub(crate) const SMALL_WRITE: usize = 64 << 10;
const MOST_PENDING_WRITES: usize = 256;

/// Each lane gets two chunks or more, so that it copies one while the device works on the other.
fn chunk_for(bytes: usize) -> usize {
    (bytes / (4 * threads_for(bytes))).next_power_of_two().clamp(LEAST_CHUNK, CHUNK)
}

/// The data of queued writes, oldest first, which must stay put until the device has taken it.
#[derive(Default)]
pub(crate) struct PendingWrites(VecDeque<(Event, Vec<u8>)>);

impl Drop for PendingWrites {
    fn drop(&mut self) {
        for (event, data) in self.0.drain(..) {
            if is_forked_child() || !event.is_complete() {
                mem::forget(data);
            }
        }
    }
}

impl Device {
    pub(crate) fn queue_write(&self, block: &Block, offset: usize, bytes: &[u8]) -> Result<()> {
        let data = bytes.to_vec();
        let mut timeline = lock(&self.timeline);
        while timeline.writes.0.front().is_some_and(|(event, _)| event.is_complete()) {
            timeline.writes.0.pop_front();
        }
        // SAFETY: `data` is kept until the event is complete.
        let event = self.attempt("write a buffer", || unsafe {
            enqueue_write(&self.compute_queue, block, CL_NON_BLOCKING, offset, data.as_ptr(), data.len())
        })?;
        *lock(&block.last_use) = Some(event.clone());
        timeline.last_command = Some(event.clone());
        timeline.writes.0.push_back((event.clone(), data));
        let crowded = timeline.writes.0.len() > MOST_PENDING_WRITES;
        drop(timeline);
        if crowded { self.wait(&event) } else { Ok(()) }
    }

    /// Writes without regard to the compute queue, and waits until that is done.
    pub(crate) fn send(&self, block: &Block, offset: usize, bytes: &[u8]) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        self.attempt("write a buffer", || {
            let chunk = chunk_for(bytes.len());
            let chunks = Mutex::new((offset..).step_by(chunk).zip(bytes.chunks(chunk)));
            self.in_lanes(bytes.len(), |lane| lane.send(block, || lock(&chunks).next())).unwrap_or_else(|| {
                // SAFETY: the write blocks.
                unsafe { enqueue_write(&self.transfer_queue, block, CL_BLOCKING, offset, bytes.as_ptr(), bytes.len()) }?
                    .block()
            })
        })
    }

    /// Reads without regard to the compute queue.
    pub(crate) fn receive(&self, block: &Block, offset: usize, bytes: &mut [u8]) -> Result<()> {
        let length = bytes.len();
        if length == 0 {
            return Ok(());
        }
        prefer_huge_pages(bytes);
        self.attempt("read a buffer", || {
            // Whole chunks end where huge pages do, so that no two threads fault on the same one.
            let chunk = chunk_for(length);
            let (head, rest) = bytes.split_at_mut(bytes.as_ptr().align_offset(chunk).min(length));
            let rest = (offset + head.len()..).step_by(chunk).zip(rest.chunks_mut(chunk));
            let chunks = Mutex::new((!head.is_empty()).then_some((offset, head)).into_iter().chain(rest));
            self.in_lanes(length, |lane| lane.receive(block, || lock(&chunks).next())).unwrap_or_else(|| {
                // SAFETY: the read blocks.
                unsafe { enqueue_read(&self.transfer_queue, block, CL_BLOCKING, offset, bytes.as_mut_ptr(), length) }
                    .map(drop)
            })
        })
    }

    /// Reads each part from its offset, without regard to the compute queue.
    pub(crate) fn receive_parts(&self, block: &Block, parts: Vec<(usize, &mut [u8])>) -> Result<()> {
        // A CPU's driver would copy on one thread, and mapping takes only two commands.
        let is_much = parts.len() > 2 || threads_for(parts.iter().map(|(_, part)| part.len()).sum()) > 1;
        if self.info().kind == DeviceKind::Cpu && is_much {
            let end = parts.iter().map(|(offset, part)| offset + part.len()).max().unwrap_or(0);
            return self.view(block, 0..end, |source| copy_parts(source, parts));
        }
        parts.into_iter().try_for_each(|(offset, part)| self.receive(block, offset, part))
    }

    /// Maps some bytes, which must lie in the block and not be in use, for as long as `look` runs.
    pub(crate) fn view(&self, block: &Block, bytes: Range<usize>, look: impl FnOnce(&[u8])) -> Result<()> {
        let (queue, memory, mut mapped) = (self.transfer_queue.raw(), block.memory.raw(), ptr::null_mut());
        let (start, length) = (bytes.start, bytes.len());
        // SAFETY: the driver checks the range, and the event is new.
        self.attempt("read a buffer", || unsafe {
            cl::enqueue_map_buffer(queue, memory, CL_BLOCKING, CL_MAP_READ, start, length, &mut mapped, 0, ptr::null())
                .map(|raw| drop(Event::new(raw)))
        })?;
        // SAFETY: this much is mapped until the next step, and no command writes it.
        look(unsafe { slice::from_raw_parts(mapped.cast(), length) });
        // SAFETY: the pointer is the one just mapped, and the event is new.
        self.attempt("read a buffer", || unsafe {
            Event::new(cl::enqueue_unmap_mem_object(queue, memory, mapped, 0, ptr::null())?).block()
        })
    }

    /// Runs `work` on a thread for each lane, unless pinned memory would not help or cannot be had.
    fn in_lanes(&self, bytes: usize, work: impl Fn(&mut Lane) -> Result<(), i32> + Sync) -> Option<Result<(), i32>> {
        if self.info().kind == DeviceKind::Cpu || bytes < CHUNK / 2 {
            return None;
        }
        let wanted = threads_for(bytes);
        let take_lane = || lock(&self.idle_lanes).pop().or_else(|| Lane::new(self));
        let mut lanes: Vec<Lane> = (0..wanted).map_while(|_| take_lane()).collect();
        let (own, others) = lanes.split_first_mut()?;
        let outcome = thread::scope(|scope| {
            // The share of a thread that cannot be started falls to the rest.
            let threads: Vec<_> = others
                .iter_mut()
                .filter_map(|lane| thread::Builder::new().spawn_scoped(scope, || work(lane)).ok())
                .collect();
            let own_outcome = work(own);
            let failure = opencl3::error_codes::CL_OUT_OF_HOST_MEMORY;
            threads.into_iter().map(|thread| thread.join().unwrap_or(Err(failure))).fold(own_outcome, Result::and)
        });
        // After a failure a lane may still have a command under way, so it is not used again.
        if outcome.is_ok() {
            let mut idle = lock(&self.idle_lanes);
            idle.append(&mut lanes);
            idle.truncate(MOST_THREADS);
        }
        Some(outcome)
    }
}

/// Two chunks of pinned memory.
pub(crate) struct Lane {
    mapped: *mut u8,
    pinned: Arc<Block>,
    queue: Arc<Handle>,
}

// SAFETY: the lane owns its mapping, which any thread may use.
unsafe impl Send for Lane {}

impl Lane {
    fn new(device: &Device) -> Option<Self> {
        let (queue, bytes) = (device.transfer_queue.clone(), 2 * CHUNK);
        let mut mapped = ptr::null_mut();
        // SAFETY: the driver provides the memory, the whole of it is mapped, and the event is new.
        let pinned = unsafe {
            let pinned = device.create_block(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, ptr::null_mut()).ok()?;
            let (memory, access) = (pinned.memory.raw(), CL_MAP_READ | CL_MAP_WRITE);
            let map =
                cl::enqueue_map_buffer(queue.raw(), memory, CL_BLOCKING, access, 0, bytes, &mut mapped, 0, ptr::null());
            Event::new(map.ok()?);
            pinned
        };
        Some(Self { mapped: mapped.cast(), pinned, queue })
    }

    fn slot(&self, turn: usize) -> *mut u8 {
        self.mapped.wrapping_add(turn % 2 * CHUNK)
    }

    fn send<'a>(&mut self, block: &Block, mut next: impl FnMut() -> Option<(usize, &'a [u8])>) -> Result<(), i32> {
        let mut in_flight: [Option<Event>; 2] = [None, None];
        for turn in 0.. {
            let Some((offset, chunk)) = next() else { break };
            in_flight[turn % 2].take().map_or(Ok(()), |event| event.block())?;
            // SAFETY: the slot holds a whole chunk, and the device has finished with it.
            in_flight[turn % 2] = Some(unsafe {
                ptr::copy_nonoverlapping(chunk.as_ptr(), self.slot(turn), chunk.len());
                enqueue_write(&self.queue, block, CL_NON_BLOCKING, offset, self.slot(turn), chunk.len())?
            });
            cl::flush(self.queue.raw())?;
        }
        in_flight.iter().flatten().try_for_each(Event::block)
    }

    fn receive<'a>(
        &mut self,
        block: &Block,
        mut next: impl FnMut() -> Option<(usize, &'a mut [u8])>,
    ) -> Result<(), i32> {
        let mut request = |turn: usize| -> Result<_, i32> {
            let Some((offset, chunk)) = next() else { return Ok(None) };
            // SAFETY: the slot holds a whole chunk, and what it held before has been copied out.
            let event =
                unsafe { enqueue_read(&self.queue, block, CL_NON_BLOCKING, offset, self.slot(turn), chunk.len())? };
            cl::flush(self.queue.raw())?;
            Ok(Some((turn, event, chunk)))
        };
        let mut in_flight = request(0)?;
        while let Some((turn, event, chunk)) = in_flight {
            event.block()?;
            in_flight = request(turn + 1)?;
            // SAFETY: the device has finished filling this much of the slot.
            unsafe { ptr::copy_nonoverlapping(self.slot(turn), chunk.as_mut_ptr(), chunk.len()) };
        }
        Ok(())
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        if is_forked_child() {
            return;
        }
        let (queue, memory) = (self.queue.raw(), self.pinned.memory.raw());
        // SAFETY: this is the lane's own mapping, and the queue is in order, so its transfers end first.
        let _ = unsafe {
            cl::enqueue_unmap_mem_object(queue, memory, self.mapped.cast(), 0, ptr::null())
                .and_then(|raw| Event::new(raw).block())
        };
    }
}

/// # Safety
/// `source` must be readable for `length` bytes until the event is complete.
pub(crate) unsafe fn enqueue_write(
    queue: &Handle,
    block: &Block,
    blocking: u32,
    offset: usize,
    source: *const u8,
    length: usize,
) -> Result<Event, i32> {
    // SAFETY: the caller's promise; and the event is new.
    unsafe {
        cl::enqueue_write_buffer(
            queue.raw(),
            block.memory.raw(),
            blocking,
            offset,
            length,
            source.cast(),
            0,
            ptr::null(),
        )
        .map(|raw| Event::new(raw))
    }
}

/// # Safety
/// `target` must be writable for `length` bytes until the event is complete.
unsafe fn enqueue_read(
    queue: &Handle,
    block: &Block,
    blocking: u32,
    offset: usize,
    target: *mut u8,
    length: usize,
) -> Result<Event, i32> {
    // SAFETY: the caller's promise; and the event is new.
    unsafe {
        cl::enqueue_read_buffer(
            queue.raw(),
            block.memory.raw(),
            blocking,
            offset,
            length,
            target.cast(),
            0,
            ptr::null(),
        )
        .map(|raw| Event::new(raw))
    }
}
