//! Protects the process from the driver: forks, exits, signal handlers, libraries and page sizes.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use crate::{DeviceError, Result};

pub(crate) use system::{SignalGuard, load_library, outlast_busy_threads, prefer_huge_pages, watch_for_forks};

static FORKED: AtomicBool = AtomicBool::new(false);

static BUSY_THREADS: AtomicUsize = AtomicUsize::new(0);

/// Stands for a thread of ours that is inside the driver.
pub(crate) struct BusyThread(());

impl BusyThread {
    pub(crate) fn new() -> Self {
        BUSY_THREADS.fetch_add(1, Ordering::SeqCst);
        Self(())
    }
}

impl Drop for BusyThread {
    fn drop(&mut self) {
        BUSY_THREADS.fetch_sub(1, Ordering::SeqCst);
    }
}

/// A forked child has the driver's locks but not its threads, so any call into it may hang.
pub(crate) fn is_forked_child() -> bool {
    FORKED.load(Ordering::Relaxed)
}

/// Comes before taking any lock, since a child also inherits those that other threads held.
pub(crate) fn refuse_forked_child() -> Result<()> {
    if is_forked_child() { Err(DeviceError::ForkedChild) } else { Ok(()) }
}

#[cfg(unix)]
mod system {
    use std::ffi::{CStr, CString};
    use std::sync::Mutex;
    use std::sync::atomic::Ordering;
    use std::{mem, ptr};

    use libc::c_int;

    use crate::lock;

    pub(crate) fn watch_for_forks() {
        extern "C" fn in_child() {
            super::FORKED.store(true, Ordering::Relaxed);
        }
        // SAFETY: the handler only stores to an atomic, which is allowed straight after a fork.
        unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
    }

    fn is_busy() -> bool {
        super::BUSY_THREADS.load(Ordering::SeqCst) > 0 && !super::is_forked_child()
    }

    /// An ending process would destroy the driver's state under a thread that still uses it, so it ends at once instead.
    /// Handlers run from the last to the first, so each call puts this before any that the driver has added.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    pub(crate) fn outlast_busy_threads() {
        unsafe extern "C" {
            fn on_exit(handler: extern "C" fn(c_int, *mut libc::c_void), argument: *mut libc::c_void) -> c_int;
        }
        extern "C" fn leave(status: c_int, _: *mut libc::c_void) {
            if is_busy() {
                // SAFETY: a null stream stands for all of them.
                unsafe {
                    libc::fflush(ptr::null_mut());
                    libc::_exit(status);
                }
            }
        }
        // SAFETY: all zeros is a valid `Dl_info`. The library that holds the handler is first made to stay loaded.
        unsafe {
            let mut own: libc::Dl_info = mem::zeroed();
            if libc::dladdr(leave as *const libc::c_void, &mut own) != 0 {
                libc::dlopen(own.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE);
            }
            on_exit(leave, ptr::null_mut());
        }
    }

    /// Here a handler is not told the process's status, so it can only wait for the threads.
    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    pub(crate) fn outlast_busy_threads() {
        extern "C" fn wait() {
            while is_busy() {
                std::thread::sleep(std::time::Duration::from_millis(10));
            }
        }
        // SAFETY: the handler reads only atomics, and runs before its library is unloaded.
        unsafe { libc::atexit(wait) };
    }

    /// The signals that LLVM and PoCL take over.
    const SIGNALS: [c_int; 16] = {
        use libc::*;
        [
            SIGHUP, SIGINT, SIGQUIT, SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGUSR1, SIGSEGV, SIGUSR2, SIGPIPE,
            SIGTERM, SIGXCPU, SIGXFSZ, SIGSYS,
        ]
    };

    struct Saved {
        guards: usize,
        actions: Vec<(c_int, libc::sigaction)>,
    }

    /// Guards that overlap share one record, so that a later one never saves the driver's handlers.
    static SAVED: Mutex<Saved> = Mutex::new(Saved { guards: 0, actions: Vec::new() });

    /// Puts the process's signal handlers back when dropped.
    pub(crate) struct SignalGuard(());

    impl SignalGuard {
        pub(crate) fn new() -> Self {
            let mut saved = lock(&SAVED);
            if saved.guards == 0 {
                saved.actions = SIGNALS.iter().filter_map(|&signal| Some((signal, current_action(signal)?))).collect();
            }
            saved.guards += 1;
            Self(())
        }
    }

    impl Drop for SignalGuard {
        fn drop(&mut self) {
            if super::is_forked_child() {
                return;
            }
            let mut saved = lock(&SAVED);
            saved.guards -= 1;
            for (signal, action) in &saved.actions {
                // SAFETY: the action is one that the system reported for this signal.
                unsafe { libc::sigaction(*signal, action, ptr::null_mut()) };
            }
        }
    }

    fn current_action(signal: c_int) -> Option<libc::sigaction> {
        // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only reads.
        unsafe {
            let mut action = mem::zeroed();
            (libc::sigaction(signal, ptr::null(), &mut action) == 0).then_some(action)
        }
    }

    /// Loads a driver's library for good, or gives the system's reason why not.
    pub(crate) fn load_library(name: &str) -> Result<(), String> {
        let name = CString::new(name).map_err(|error| error.to_string())?;
        let _signals = SignalGuard::new();
        // SAFETY: the name ends in a NUL, and so does the reason, which lasts until this thread next loads something.
        unsafe {
            if !libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_LOCAL).is_null() {
                return Ok(());
            }
            let reason = libc::dlerror();
            Err(if reason.is_null() { String::new() } else { CStr::from_ptr(reason).to_string_lossy().into_owned() })
        }
    }

    /// Page faults dominate the first write to fresh memory; huge pages make them few.
    #[cfg(target_os = "linux")]
    pub(crate) fn prefer_huge_pages(memory: &mut [u8]) {
        const HUGE_PAGE: usize = 2 << 20;
        let Some(aligned) = memory.get_mut(memory.as_ptr().align_offset(HUGE_PAGE)..) else { return };
        let length = aligned.len() / HUGE_PAGE * HUGE_PAGE;
        if length > 0 {
            // SAFETY: the range lies within `memory`, and this advice leaves its contents alone.
            unsafe { libc::madvise(aligned.as_mut_ptr().cast(), length, libc::MADV_HUGEPAGE) };
        }
    }

    #[cfg(not(target_os = "linux"))]
    pub(crate) fn prefer_huge_pages(_memory: &mut [u8]) {}
}

/// Windows has no fork, no POSIX signal handlers and no transparent huge pages.
#[cfg(not(unix))]
mod system {
    pub(crate) fn watch_for_forks() {}

    /// An ending process stops its other threads first.
    pub(crate) fn outlast_busy_threads() {}

    pub(crate) fn load_library(_name: &str) -> Result<(), String> {
        Err("only the loader can load a driver on this system".into())
    }

    pub(crate) struct SignalGuard(());

    impl SignalGuard {
        pub(crate) fn new() -> Self {
            Self(())
        }
    }

    pub(crate) fn prefer_huge_pages(_memory: &mut [u8]) {}
}
