//! Device memory, and its reuse: NVIDIA takes far longer to create and free a buffer than to run a small kernel.

use std::collections::VecDeque;
use std::ptr;
use std::sync::{Arc, Mutex};

use opencl3::error_codes::{CL_INVALID_BUFFER_SIZE, CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_RESOURCES};
use opencl3::memory as cl;

use crate::event::Event;
use crate::handle::{Handle, Raw};
use crate::process::is_forked_child;
use crate::{Device, Result, lock};

const MOST_IDLE_BLOCKS: usize = 128;
const MOST_IDLE_HOST_BYTES: usize = 128 << 20;
const MOST_IDLE_DEVICE_BYTES: usize = u32::MAX as usize;
const SMALLEST_BLOCK: usize = 256;

/// One OpenCL buffer.
pub(crate) struct Block {
    pub(crate) memory: Handle,
    capacity: usize,
    /// The latest command of the compute queue that uses it, which may outlive one owner's tenure.
    pub(crate) last_use: Mutex<Option<Event>>,
}

#[derive(Default)]
pub(crate) struct Pool {
    /// Oldest first.
    idle: VecDeque<Arc<Block>>,
    idle_bytes: usize,
    used_bytes: usize,
}

impl Pool {
    pub(crate) fn bytes_in_use(&self) -> usize {
        self.used_bytes
    }

    fn reuse(&mut self, capacity: usize) -> Option<Arc<Block>> {
        // A block that a kernel still uses would make its next owner's transfers wait for that kernel.
        let is_free = |block: &Block| lock(&block.last_use).as_ref().is_none_or(Event::is_complete);
        let place = self.idle.iter().rposition(|block| block.capacity == capacity && is_free(block))?;
        self.idle_bytes -= capacity;
        self.idle.remove(place)
    }

    fn shrink_to(&mut self, bytes: usize) {
        while self.idle_bytes > bytes || self.idle.len() > MOST_IDLE_BLOCKS {
            let Some(oldest) = self.idle.pop_front() else { break };
            self.idle_bytes -= oldest.capacity;
        }
    }
}

impl Device {
    /// Gives the driver back the memory that is kept for reuse.
    pub fn release_pool(&self) {
        if !is_forked_child() {
            lock(&self.pool).shrink_to(0);
        }
    }

    pub(crate) fn take_block(&self, bytes: usize) -> Result<Arc<Block>> {
        self.check_buffer_size(bytes)?;
        let mut pool = lock(&self.pool);
        let free = self.info().global_memory.saturating_sub(pool.used_bytes);
        if bytes.max(1) > free {
            return Err(self.out_of_memory(format!("{bytes} bytes are needed and {free} are free")));
        }
        let capacity = self.capacity_for(bytes).min(free);
        pool.used_bytes += capacity;
        if let Some(block) = pool.reuse(capacity) {
            return Ok(block);
        }
        pool.shrink_to(free - capacity);
        drop(pool);
        // SAFETY: there is no host memory to keep alive.
        let block = unsafe { self.create_block(cl::CL_MEM_READ_WRITE, capacity, ptr::null_mut()) };
        block.inspect_err(|_| lock(&self.pool).used_bytes -= capacity)
    }

    pub(crate) fn return_block(&self, block: Arc<Block>) {
        let info = self.info();
        let most = if info.unified_memory { MOST_IDLE_HOST_BYTES } else { MOST_IDLE_DEVICE_BYTES };
        let limit = most.min(info.global_memory / 4);
        let mut pool = lock(&self.pool);
        pool.used_bytes -= block.capacity;
        if block.capacity <= limit && !self.is_lost() {
            pool.idle_bytes += block.capacity;
            pool.idle.push_back(block);
            pool.shrink_to(limit);
        }
    }

    /// # Safety
    /// `host`, unless null, must stay valid for `bytes` until every command on the block has completed.
    pub(crate) unsafe fn create_block(&self, flags: u64, bytes: usize, host: Raw) -> Result<Arc<Block>> {
        self.check_buffer_size(bytes)?;
        let memory = self.attempt("allocate a buffer", || {
            // SAFETY: the caller's promise; and the buffer is new, and so ours.
            unsafe {
                match cl::create_buffer(self.context.raw(), flags, bytes, host) {
                    Ok(raw) => Ok(Handle::new(raw, cl::release_mem_object)),
                    Err(CL_OUT_OF_RESOURCES | CL_INVALID_BUFFER_SIZE) => Err(CL_MEM_OBJECT_ALLOCATION_FAILURE),
                    Err(code) => Err(code),
                }
            }
        })?;
        Ok(Arc::new(Block { memory, capacity: bytes, last_use: Mutex::default() }))
    }

    fn check_buffer_size(&self, bytes: usize) -> Result<()> {
        let largest = self.info().max_buffer_size;
        if bytes > largest {
            return Err(self.out_of_memory(format!("{bytes} bytes are needed and its largest buffer holds {largest}")));
        }
        Ok(())
    }

    /// Rounds up by at most an eighth, so that similar sizes share blocks.
    fn capacity_for(&self, bytes: usize) -> usize {
        // Slack would hide the out-of-bounds accesses that Oclgrind is there to find.
        if self.info().platform_name == "Oclgrind" {
            return bytes.max(1);
        }
        let bytes = bytes.max(SMALLEST_BLOCK);
        bytes.checked_next_multiple_of(1 << (bytes.ilog2() - 3)).unwrap_or(bytes).min(self.info().max_buffer_size)
    }
}
