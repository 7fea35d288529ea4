//! Downloads one launch's results while the next runs. A driver may hold a download back until the kernel has ended,
//! and Ctrl-C would wait with it, for ever if an element is endless.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use gpuapply_device::StopFlag;

/// Does `download`, and stops the device's kernel if that takes longer than `patience`.
pub fn beside_kernel<T>(stop: &StopFlag, patience: Duration, download: impl FnOnce() -> T) -> T {
    thread::scope(|scope| {
        let (_under_way, ended) = channel::<()>();
        // A flag that cannot be raised is a failure of the device, which the download meets too.
        let watch = move || (ended.recv_timeout(patience) == Err(RecvTimeoutError::Timeout)).then(|| stop.raise());
        if thread::Builder::new().spawn_scoped(scope, watch).is_err() {
            let _ = stop.raise();
        }
        download()
    })
}
