//! An open device: its context, its queues and its health.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;
use std::{fmt, ptr};

use cl3::context::{create_context, release_context};
use opencl3::command_queue as cl;
use opencl3::error_codes::{
    CL_DEVICE_NOT_AVAILABLE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, CL_INVALID_COMMAND_QUEUE,
    CL_OUT_OF_RESOURCES,
};

use crate::background::Progress;
use crate::borrowed::Borrowed;
use crate::discovery::{DeviceId, inventory};
use crate::error::{code_name, is_out_of_memory};
use crate::event::Event;
use crate::handle::Handle;
use crate::pool::Pool;
use crate::process::{SignalGuard, is_forked_child, refuse_forked_child};
use crate::program::ProgramCache;
use crate::transfer::{Lane, PendingWrites};
use crate::{DeviceError, DeviceInfo, Result, Status, lock};

/// What NVIDIA's driver reports after a kernel's illegal memory access.
const NVIDIA_FAULT: i32 = -9999;

pub struct Device {
    pub(crate) id: DeviceId,
    info: DeviceInfo,
    /// The code with which the device was lost.
    lost: OnceLock<i32>,
    /// Held while adding to the compute queue, so that records are made in the queue's order.
    pub(crate) timeline: Mutex<Timeline>,
    pub(crate) programs: Mutex<ProgramCache>,
    /// Those that are running in the background.
    pub(crate) builds: Mutex<Vec<Arc<Progress>>>,
    pub(crate) pool: Mutex<Pool>,
    pub(crate) borrowed: Mutex<Borrowed>,
    pub(crate) idle_lanes: Mutex<Vec<Lane>>,
    /// For launches, fills and small writes.
    pub(crate) compute_queue: Handle,
    /// For transfers that the host waits for.
    pub(crate) transfer_queue: Arc<Handle>,
    /// For stop flags, which must not wait behind anything.
    pub(crate) signal_queue: Handle,
    pub(crate) context: Arc<Handle>,
}

#[derive(Default)]
pub(crate) struct Timeline {
    pub(crate) last_command: Option<Event>,
    pub(crate) last_launch: Option<Event>,
    pub(crate) writes: PendingWrites,
}

impl Device {
    /// The process's one instance of a device in [`devices`](crate::devices). A lost device is opened afresh.
    pub fn open(index: usize) -> Result<Arc<Self>> {
        static OPEN: Mutex<BTreeMap<usize, Arc<Device>>> = Mutex::new(BTreeMap::new());
        let devices = &inventory()?.devices;
        let (id, info) = devices.get(index).ok_or(DeviceError::NoSuchDevice { index, count: devices.len() })?;
        let mut open = lock(&OPEN);
        if let Some(device) = open.get(&index).filter(|device| !device.is_lost()) {
            return Ok(device.clone());
        }
        open.remove(&index);
        let device = Arc::new(Self::create(*id, info).map_err(|code| DeviceError::driver("open the device", code))?);
        open.insert(index, device.clone());
        Ok(device)
    }

    fn create(id: DeviceId, info: &DeviceInfo) -> Result<Self, i32> {
        let _signals = SignalGuard::new();
        // SAFETY: the context is new, and so ours.
        let context =
            unsafe { Handle::new(create_context(&[id.0], ptr::null(), None, ptr::null_mut())?, release_context) };
        // SAFETY: the context is this device's, and the queue is new.
        let queue = |properties| unsafe {
            cl::create_command_queue(context.raw(), id.0, properties)
                .map(|raw| Handle::new(raw, cl::release_command_queue))
        };
        Ok(Self {
            id,
            info: info.clone(),
            lost: OnceLock::new(),
            timeline: Mutex::default(),
            programs: Mutex::default(),
            builds: Mutex::default(),
            pool: Mutex::default(),
            borrowed: Mutex::default(),
            idle_lanes: Mutex::default(),
            compute_queue: queue(cl::CL_QUEUE_PROFILING_ENABLE)?,
            transfer_queue: Arc::new(queue(0)?),
            signal_queue: queue(0)?,
            context: Arc::new(context),
        })
    }

    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    /// Whether everything made on this instance is now useless. [`Device::open`] then gives another.
    pub fn is_lost(&self) -> bool {
        self.lost.get().is_some()
    }

    /// Waits for all queued work.
    pub fn finish(&self) -> Result<()> {
        self.check()?;
        let last = lock(&self.timeline).last_command.clone();
        last.map_or(Ok(()), |event| self.wait(&event))
    }

    /// The status of the latest launch; complete if there has been none.
    pub fn last_status(&self) -> Result<Status> {
        self.check()?;
        let last = lock(&self.timeline).last_launch.clone();
        last.map_or(Ok(Status::Complete), |event| event.status().map_err(|code| self.command_failed(code)))
    }

    /// Comes first in everything that calls the driver.
    pub(crate) fn check(&self) -> Result<()> {
        refuse_forked_child()?;
        self.lost.get().map_or(Ok(()), |&code| Err(self.lose(code)))
    }

    /// Waits for a command of the compute queue.
    pub(crate) fn wait(&self, event: &Event) -> Result<()> {
        if !event.is_complete() {
            cl::flush(self.compute_queue.raw()).map_err(|code| self.failed("start its work", code))?;
        }
        event.wait_for(Duration::MAX).map(drop).map_err(|code| self.command_failed(code))
    }

    /// Makes a call that may need memory, and again with the pool emptied if there was none. NVIDIA allocates at a
    /// buffer's first use, so that goes for every command.
    pub(crate) fn attempt<T>(&self, action: &'static str, mut call: impl FnMut() -> Result<T, i32>) -> Result<T> {
        let outcome = match call() {
            Err(code) if is_out_of_memory(code) => {
                self.release_pool();
                call()
            }
            outcome => outcome,
        };
        outcome.map_err(|code| self.failed(action, code))
    }

    /// The error for a call that the driver refused.
    pub(crate) fn failed(&self, action: &'static str, code: i32) -> DeviceError {
        match code {
            CL_OUT_OF_RESOURCES
            | CL_INVALID_COMMAND_QUEUE
            | CL_DEVICE_NOT_AVAILABLE
            | CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
            | NVIDIA_FAULT => self.lose(code),
            _ if is_out_of_memory(code) => self.out_of_memory(format!("it could not {action} ({})", code_name(code))),
            _ => DeviceError::driver(action, code),
        }
    }

    /// The error for a command that was accepted and then failed, after which a context cannot be relied on.
    pub(crate) fn command_failed(&self, code: i32) -> DeviceError {
        let lost = self.lose(code);
        if is_out_of_memory(code) { self.failed("finish its work", code) } else { lost }
    }

    pub(crate) fn out_of_memory(&self, reason: String) -> DeviceError {
        DeviceError::Allocation { device: self.info.name.clone(), reason }
    }

    fn lose(&self, code: i32) -> DeviceError {
        DeviceError::Lost { device: self.info.name.clone(), code: *self.lost.get_or_init(|| code) }
    }

    /// The memory that live buffers hold, apart from those that use the caller's memory in place.
    pub fn bytes_in_use(&self) -> usize {
        if is_forked_child() { 0 } else { lock(&self.pool).bytes_in_use() }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Device").field(&self.info.name).finish()
    }
}
