//! Memory that kernels can use.

use std::marker::PhantomData;
use std::sync::Arc;
use std::{fmt, ptr};

use opencl3::command_queue::enqueue_fill_buffer;
use opencl3::memory::{CL_MEM_READ_ONLY, CL_MEM_READ_WRITE, CL_MEM_USE_HOST_PTR};

use crate::event::Event;
use crate::handle::Raw;
use crate::pool::Block;
use crate::process::is_forked_child;
use crate::transfer::SMALL_WRITE;
use crate::{Device, DeviceError, DeviceKind, Launch, Result, lock};

/// Bytes on a device, which may be host memory borrowed for `'a`.
///
/// Dropping a buffer over borrowed memory waits for the launches that use it, so stop any endless one first.
pub struct Buffer<'a> {
    pub(crate) device: Arc<Device>,
    pub(crate) block: Arc<Block>,
    length: usize,
    borrowed: bool,
    read_only: bool,
    host: PhantomData<&'a [u8]>,
}

impl Device {
    /// A buffer with arbitrary contents.
    pub fn allocate(self: &Arc<Self>, bytes: usize) -> Result<Buffer<'static>> {
        self.check()?;
        let (device, block) = (self.clone(), self.take_block(bytes)?);
        Ok(Buffer { device, block, length: bytes, borrowed: false, read_only: false, host: PhantomData })
    }

    /// A buffer that holds a copy of `bytes`.
    pub fn upload(self: &Arc<Self>, bytes: &[u8]) -> Result<Buffer<'static>> {
        let buffer = self.allocate(bytes.len())?;
        buffer.write(0, bytes)?;
        Ok(buffer)
    }

    /// An input that kernels must not write: `bytes` itself on a CPU device, and a copy elsewhere.
    ///
    /// It may be aligned to only eight bytes, so kernels should use `vloadn` rather than pointers to vector types.
    pub fn share<'a>(self: &Arc<Self>, bytes: &'a [u8]) -> Result<Buffer<'a>> {
        self.check()?;
        let flags = CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR;
        // SAFETY: each buffer with this block borrows `bytes`, is read-only, and waits for its commands when dropped.
        let create = || unsafe { self.create_block(flags, bytes.len(), bytes.as_ptr().cast_mut().cast()) };
        let block = if self.works_in_place(bytes) { lock(&self.borrowed).block_over(bytes, create)? } else { None };
        let mut buffer = block.map_or_else(|| self.upload(bytes), |block| Ok(self.in_place(block, bytes.len())))?;
        buffer.read_only = true;
        Ok(buffer)
    }

    pub(crate) fn works_in_place(&self, bytes: &[u8]) -> bool {
        self.info().kind == DeviceKind::Cpu && !bytes.is_empty() && bytes.as_ptr().cast::<u64>().is_aligned()
    }

    /// # Safety
    /// The memory must be writable, outlive the buffer, and lie under no other.
    pub(crate) unsafe fn borrow<'a>(self: &Arc<Self>, start: *mut u8, length: usize) -> Result<Buffer<'a>> {
        self.check()?;
        // SAFETY: the memory outlives the buffer, whose drop waits for its commands.
        let block = unsafe { self.create_block(CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, length, start.cast())? };
        Ok(self.in_place(block, length))
    }

    fn in_place<'a>(self: &Arc<Self>, block: Arc<Block>, length: usize) -> Buffer<'a> {
        Buffer { device: self.clone(), block, length, borrowed: true, read_only: false, host: PhantomData }
    }
}

impl Buffer<'_> {
    pub fn len(&self) -> usize {
        self.length
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }

    /// Writes after all earlier work on this buffer. A small write is queued, and returns at once.
    pub fn write(&self, offset: usize, bytes: &[u8]) -> Result<()> {
        self.check_write(offset, bytes.len())?;
        match bytes.len() {
            0 => Ok(()),
            1..=SMALL_WRITE => self.device.queue_write(&self.block, offset, bytes),
            _ => self.settle().and_then(|()| self.device.send(&self.block, offset, bytes)),
        }
    }

    /// Writes at once, beside running kernels. No unfinished work may use this part of the buffer.
    pub fn write_now(&self, offset: usize, bytes: &[u8]) -> Result<()> {
        self.check_write(offset, bytes.len())?;
        self.device.send(&self.block, offset, bytes)
    }

    /// Reads after all earlier work on this buffer.
    pub fn read(&self, offset: usize, bytes: &mut [u8]) -> Result<()> {
        self.read_parts(vec![(offset, bytes)])
    }

    /// Reads each part from its offset, which can be quicker than one after another.
    pub fn read_parts(&self, parts: Vec<(usize, &mut [u8])>) -> Result<()> {
        parts.iter().try_for_each(|(offset, part)| self.check_range(*offset, part.len()))?;
        self.settle()?;
        self.device.receive_parts(&self.block, parts)
    }

    /// Reads once `launch` is complete, beside later kernels, which must not write this part of the buffer.
    /// A CPU's driver may still wait for those that use this buffer.
    pub fn read_after(&self, launch: &Launch, offset: usize, bytes: &mut [u8]) -> Result<()> {
        self.check_range(offset, bytes.len())?;
        launch.wait()?;
        self.device.receive(&self.block, offset, bytes)
    }

    /// Queues filling the whole buffer with a pattern whose length is a power of two, up to 128, that divides it.
    pub fn fill(&self, pattern: &[u8]) -> Result<()> {
        self.check_write(0, self.length)?;
        let (length, width) = (self.length, pattern.len());
        if !width.is_power_of_two() || width > 128 || length % width != 0 {
            return Err(DeviceError::InvalidRequest(format!("a pattern of {width} bytes cannot fill {length} bytes")));
        }
        if length == 0 {
            return Ok(());
        }
        let mut timeline = lock(&self.device.timeline);
        let queue = self.device.compute_queue.raw();
        // SAFETY: the driver copies the pattern before it returns, and the event is new.
        let event = self.device.attempt("fill a buffer", || unsafe {
            enqueue_fill_buffer(queue, self.raw(), pattern.as_ptr().cast(), width, 0, length, 0, ptr::null())
                .map(|raw| Event::new(raw))
        })?;
        *lock(&self.block.last_use) = Some(event.clone());
        timeline.last_command = Some(event);
        Ok(())
    }

    pub(crate) fn raw(&self) -> Raw {
        self.block.memory.raw()
    }

    pub(crate) fn is_borrowed(&self) -> bool {
        self.borrowed
    }

    /// Waits for the queued work that uses this buffer.
    pub(crate) fn settle(&self) -> Result<()> {
        let last_use = lock(&self.block.last_use).clone();
        last_use.map_or(Ok(()), |event| self.device.wait(&event))
    }

    pub(crate) fn check_range(&self, offset: usize, bytes: usize) -> Result<()> {
        self.device.check()?;
        if offset.checked_add(bytes).is_none_or(|end| end > self.length) {
            let message = format!("{bytes} bytes at offset {offset} do not fit a buffer of {} bytes", self.length);
            return Err(DeviceError::InvalidRequest(message));
        }
        Ok(())
    }

    fn check_write(&self, offset: usize, bytes: usize) -> Result<()> {
        if self.read_only {
            return Err(DeviceError::InvalidRequest("a shared input cannot be written".into()));
        }
        self.check_range(offset, bytes)
    }
}

impl Drop for Buffer<'_> {
    fn drop(&mut self) {
        if is_forked_child() {
            return;
        }
        if self.borrowed {
            // A command that failed has stopped using the memory too.
            let _ = self.settle();
        } else {
            self.device.return_block(self.block.clone());
        }
    }
}

impl fmt::Debug for Buffer<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Buffer({} bytes on {})", self.length, self.device.info().name)
    }
}
