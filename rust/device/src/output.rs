//! Results that kernels write for the caller's memory.

use std::marker::PhantomData;
use std::ops::Range;
use std::slice;
use std::sync::Arc;

use crate::process::prefer_huge_pages;
use crate::{Buffer, Device, Launch, Result};

/// A buffer whose contents are meant for a slice: the slice itself on a CPU device.
///
/// It starts with arbitrary contents, and the slice is up to date only where it has been fetched.
#[derive(Debug)]
pub struct Output<'a> {
    buffer: Buffer<'a>,
    /// Not a reference, because a CPU device writes here behind Rust's back.
    destination: *mut u8,
    exclusive: PhantomData<&'a mut [u8]>,
}

// SAFETY: `destination` stands for a `&mut [u8]`, and is used only through `&mut self`.
unsafe impl Send for Output<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for Output<'_> {}

impl Device {
    pub fn output<'a>(self: &Arc<Self>, destination: &'a mut [u8]) -> Result<Output<'a>> {
        prefer_huge_pages(destination);
        let (in_place, length) = (self.works_in_place(destination), destination.len());
        let destination = destination.as_mut_ptr();
        let buffer = if in_place {
            // SAFETY: the result borrows the memory exclusively.
            unsafe { self.borrow(destination, length)? }
        } else {
            self.allocate(length)?
        };
        Ok(Output { buffer, destination, exclusive: PhantomData })
    }
}

impl<'a> Output<'a> {
    pub fn buffer(&self) -> &Buffer<'a> {
        &self.buffer
    }

    /// Brings the whole slice up to date, after all earlier work on the buffer.
    pub fn fetch(&mut self) -> Result<()> {
        self.buffer.device.check()?;
        self.buffer.settle()?;
        self.bring(0, self.buffer.len())
    }

    /// Brings some bytes up to date once `launch` is complete. Later kernels must not write them; on a GPU they run
    /// meanwhile, but a CPU's driver may wait for those that use this buffer.
    pub fn fetch_after(&mut self, launch: &Launch, bytes: Range<usize>) -> Result<()> {
        self.buffer.check_range(bytes.start, bytes.len())?;
        launch.wait()?;
        self.bring(bytes.start, bytes.len())
    }

    fn bring(&mut self, offset: usize, length: usize) -> Result<()> {
        let device = &self.buffer.device;
        if length == 0 {
            return Ok(());
        }
        if !self.buffer.is_borrowed() {
            // SAFETY: the range lies in the borrowed slice, which the device does not know of.
            let destination = unsafe { slice::from_raw_parts_mut(self.destination.add(offset), length) };
            return device.receive(&self.buffer.block, offset, destination);
        }
        // A driver may work on a copy of host memory; mapping brings that back, and is free when there is none.
        device.view(&self.buffer.block, offset..offset + length, |_| ())
    }
}
