//! Starts kernels and waits for them.

use std::sync::Arc;
use std::time::Duration;
use std::{fmt, ptr};

use opencl3::command_queue::{enqueue_nd_range_kernel, flush};
use opencl3::error_codes::CL_OUT_OF_RESOURCES;

use crate::event::Event;
use crate::{Device, DeviceError, Kernel, KernelArg, Result, Status, lock};

/// A kernel that has been queued. Dropping this does not stop it.
#[derive(Clone)]
pub struct Launch {
    device: Arc<Device>,
    event: Event,
}

impl Device {
    /// Queues `global` work-items in groups of `local`, which must divide it, and returns at once.
    pub fn launch(
        self: &Arc<Self>,
        kernel: &Kernel,
        arguments: &[KernelArg],
        global: usize,
        local: usize,
    ) -> Result<Launch> {
        self.launch_grid(kernel, arguments, &[global], Some(&[local]))
    }

    /// As [`launch`](Self::launch), in one to three dimensions. Without `local` the driver chooses the groups.
    pub fn launch_grid(
        self: &Arc<Self>,
        kernel: &Kernel,
        arguments: &[KernelArg],
        global: &[usize],
        local: Option<&[usize]>,
    ) -> Result<Launch> {
        self.check()?;
        kernel.check_arguments(self, arguments)?;
        check_grid(kernel, global, local)?;
        let (queue, rank) = (self.compute_queue.raw(), global.len() as u32);
        let group_size = local.map(|sizes| sizes.iter().product());
        let local = local.map_or(ptr::null(), <[usize]>::as_ptr);
        let mut timeline = lock(&self.timeline);
        // SAFETY: the arguments are checked and the timeline is locked; both sizes have `rank` entries; the event is new.
        let event = unsafe {
            kernel.set_arguments(arguments)?;
            self.attempt("launch a kernel", || {
                let (kernel, global) = (kernel.raw(), global.as_ptr());
                match enqueue_nd_range_kernel(queue, kernel, rank, ptr::null(), global, local, 0, ptr::null()) {
                    Err(CL_OUT_OF_RESOURCES) => Ok(None),
                    outcome => outcome.map(|raw| Some(Event::new(raw))),
                }
            })?
        };
        let Some(event) = event else {
            drop(timeline);
            // A lost device gives the same code, but cannot be read either.
            self.allocate(1)?.read(0, &mut [0])?;
            return Err(DeviceError::TooDemanding { device: self.info().name.clone(), group_size });
        };
        for argument in arguments {
            if let KernelArg::Buffer(buffer) = argument {
                *lock(&buffer.block.last_use) = Some(event.clone());
            }
        }
        timeline.last_command = Some(event.clone());
        timeline.last_launch = Some(event.clone());
        drop(timeline);
        flush(queue).map_err(|code| self.failed("start a kernel", code))?;
        Ok(Launch { device: self.clone(), event })
    }
}

fn check_grid(kernel: &Kernel, global: &[usize], local: Option<&[usize]>) -> Result<()> {
    if !(1..=3).contains(&global.len()) || global.contains(&0) {
        return Err(kernel.refusal(format!("its size must be one to three positive numbers, not {global:?}")));
    }
    let Some(local) = local else { return Ok(()) };
    if local.len() != global.len() || global.iter().zip(local).any(|(all, &group)| all.checked_rem(group) != Some(0)) {
        return Err(kernel.refusal(format!("groups of {local:?} do not divide {global:?} work-items")));
    }
    let (group, most) = (local.iter().copied().fold(1, usize::saturating_mul), kernel.max_group_size());
    if group > most {
        return Err(kernel.refusal(format!("a group can have {most} work-items, not {group}")));
    }
    Ok(())
}

impl Launch {
    pub fn status(&self) -> Result<Status> {
        self.device.check()?;
        self.event.status().map_err(|code| self.device.command_failed(code))
    }

    /// The kernel's seconds on the device, or `None` if it is not complete within `timeout`.
    pub fn wait_for(&self, timeout: Duration) -> Result<Option<f64>> {
        self.device.check()?;
        if !self.event.wait_for(timeout).map_err(|code| self.device.command_failed(code))? {
            return Ok(None);
        }
        self.event.seconds().map(Some).map_err(|code| self.device.failed("time a kernel", code))
    }

    /// The kernel's seconds on the device, however long it takes.
    pub fn wait(&self) -> Result<f64> {
        self.wait_for(Duration::MAX).map(Option::unwrap_or_default)
    }
}

impl fmt::Debug for Launch {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Launch").field(&self.status()).finish()
    }
}
