//! Tells running kernels to stop.
//!
//! PoCL holds back a write to a buffer until the kernels that use it end, but they see a store to host memory at once.
//! With NVIDIA it is the reverse. A GPU that shares the host's memory is told both ways.
//!
//! OpenCL promises neither, so a kernel may run to its end all the same. Only the kernel can tell whether it did.

use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Arc, Mutex};

use opencl3::command_queue::flush;
use opencl3::types::CL_NON_BLOCKING;

use crate::event::Event;
use crate::process::{is_forked_child, refuse_forked_child};
use crate::transfer::enqueue_write;
use crate::{Buffer, Device, DeviceKind, Result, lock};

static RAISED: [u8; 4] = 1_i32.to_ne_bytes();

/// Integrated GPUs use host memory in place only in whole, aligned pages.
#[repr(C, align(4096))]
struct Page([AtomicI32; 1024]);

/// An `int` that is zero until raised, for a kernel to poll through a `volatile global int *`.
///
/// It can serve any number of launches. Dropping it may wait for them.
pub struct StopFlag {
    /// Comes before `page`, so as to be dropped first.
    buffer: Buffer<'static>,
    page: Option<Arc<Page>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    raised: bool,
    write: Option<Event>,
}

impl StopFlag {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let page = device.info().unified_memory.then(|| Arc::new(Page([const { AtomicI32::new(0) }; 1024])));
        let buffer = match &page {
            // SAFETY: the page outlives the buffer, and atomics may be written through a shared reference.
            Some(page) => unsafe { device.borrow(Arc::as_ptr(page).cast_mut().cast(), size_of::<Page>())? },
            None => device.allocate(RAISED.len())?,
        };
        let flag = Self { buffer, page, state: Mutex::default() };
        flag.lower()?;
        Ok(flag)
    }

    /// What to pass to the kernel.
    pub fn buffer(&self) -> &Buffer<'static> {
        &self.buffer
    }

    /// The `int` after the flag, in which a CPU's kernel can show how far it is. It may never change, so it is only
    /// fit for display.
    pub fn gauge(&self) -> Option<&AtomicI32> {
        self.page.as_ref().filter(|_| !self.needs_write()).map(|page| &page.0[1])
    }

    pub fn is_raised(&self) -> bool {
        !is_forked_child() && lock(&self.state).raised
    }

    /// Returns at once; running kernels see the flag shortly, if at all.
    pub fn raise(&self) -> Result<()> {
        refuse_forked_child()?;
        let device = &self.buffer.device;
        let mut state = lock(&self.state);
        state.raised = true;
        self.store(1);
        if self.needs_write() && state.write.is_none() {
            // SAFETY: the source is static.
            state.write = Some(device.attempt("stop a kernel", || unsafe {
                enqueue_write(
                    &device.signal_queue,
                    &self.buffer.block,
                    CL_NON_BLOCKING,
                    0,
                    RAISED.as_ptr(),
                    RAISED.len(),
                )
            })?);
            flush(device.signal_queue.raw()).map_err(|code| device.failed("stop a kernel", code))?;
        }
        Ok(())
    }

    /// Lowers a raised flag, after waiting for the launches that use it, so that none of them misses it.
    pub fn clear(&self) -> Result<()> {
        self.buffer.device.check()?;
        let mut state = lock(&self.state);
        if state.raised {
            self.buffer.settle()?;
            if let Some(write) = state.write.take() {
                write.block().map_err(|code| self.buffer.device.command_failed(code))?;
            }
            self.lower()?;
            state.raised = false;
        }
        Ok(())
    }

    /// Takes effect before it returns: a queued write could land after the next raise.
    fn lower(&self) -> Result<()> {
        self.store(0);
        if self.needs_write() { self.buffer.write_now(0, &[0; 4]) } else { Ok(()) }
    }

    fn store(&self, value: i32) {
        if let Some(page) = &self.page {
            page.0[0].store(value, Ordering::SeqCst);
        }
    }

    fn needs_write(&self) -> bool {
        self.buffer.device.info().kind != DeviceKind::Cpu
    }
}

impl Drop for StopFlag {
    fn drop(&mut self) {
        if is_forked_child() {
            return;
        }
        // The write must not land on the memory's next owner.
        if let Some(write) = lock(&self.state).write.take() {
            let _ = write.block();
        }
    }
}
