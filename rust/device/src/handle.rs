//! Ownership of the driver's objects.
//!
//! opencl3's own wrappers panic when a release fails, as it does on a lost device, and release in forked children.

use std::ffi::c_void;

use crate::process::is_forked_child;

pub(crate) type Raw = *mut c_void;

/// One reference to an OpenCL object.
pub(crate) struct Handle {
    raw: Raw,
    release: unsafe fn(Raw) -> Result<(), i32>,
}

// SAFETY: OpenCL 1.2 calls are thread-safe, except for setting a kernel's arguments, which is done under a lock.
unsafe impl Send for Handle {}
// SAFETY: as for `Send`.
unsafe impl Sync for Handle {}

impl Handle {
    /// # Safety
    /// `raw` must be a reference that the caller owns, to the kind of object that `release` takes.
    pub(crate) unsafe fn new(raw: Raw, release: unsafe fn(Raw) -> Result<(), i32>) -> Self {
        Self { raw, release }
    }

    pub(crate) fn raw(&self) -> Raw {
        self.raw
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if !is_forked_child() {
            // SAFETY: this is the reference that `new` was given. Nothing can be done about a failure.
            let _ = unsafe { (self.release)(self.raw) };
        }
    }
}

/// The unsigned number in the answer to a query, whatever its width.
pub(crate) fn number(bytes: Vec<u8>) -> u64 {
    let narrow = || <[u8; 4]>::try_from(&bytes[..]).map_or(0, |bytes| u32::from_ne_bytes(bytes).into());
    <[u8; 8]>::try_from(&bytes[..]).map_or_else(|_| narrow(), u64::from_ne_bytes)
}

pub(crate) fn size(bytes: Vec<u8>) -> usize {
    usize::try_from(number(bytes)).unwrap_or(usize::MAX)
}

/// The text in the answer to a query.
pub(crate) fn text(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).trim().to_owned()
}
