//! What can go wrong, and what the user can do about it.

use std::path::PathBuf;

use opencl3::error_codes::{
    CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, DLOPEN_RUNTIME_LOAD_FAILED, error_text,
};

use crate::discovery::chosen_loader;

const INSTALL_LOADER: &str = if cfg!(windows) {
    "Install your graphics card's driver, which provides OpenCL.dll"
} else if cfg!(target_os = "macos") {
    "It is part of macOS; check that /System/Library/Frameworks/OpenCL.framework is there"
} else {
    "Install it with `sudo apt install ocl-icd-libopencl1` (Debian, Ubuntu) or `sudo dnf install ocl-icd` (Fedora)"
};

const INSTALL_DRIVER: &str = if cfg!(windows) {
    "Install your graphics card's driver, or Intel's CPU Runtime for OpenCL to run on the processor"
} else if cfg!(target_os = "macos") {
    "Update macOS, which provides the driver"
} else {
    "Install your graphics card's OpenCL driver or, to run on the processor, PoCL: \
     `sudo apt install pocl-opencl-icd` (Debian, Ubuntu) or `sudo dnf install pocl` (Fedora)"
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DeviceError {
    #[error("the OpenCL loader was not found{}. {INSTALL_LOADER}. {INSTALL_DRIVER}.", chosen_loader_note())]
    NoLoader,
    #[error(
        "the OpenCL loader lacks the entry point {name}, so it is older than OpenCL 1.2 or damaged. {INSTALL_LOADER}."
    )]
    MissingEntryPoint { name: &'static str },
    #[error("no OpenCL driver is registered. {INSTALL_DRIVER}.")]
    NoPlatform,
    #[error(
        "OpenCL is installed ({}) but offers no device. Check that the card is visible to this user or container. \
         {INSTALL_DRIVER}.",
        platforms.join(", ")
    )]
    NoDevice { platforms: Vec<String> },
    #[error(
        "the OpenCL driver {library}, which {registration} names, cannot be loaded ({reason}). \
         Reinstall that driver or what it needs, or remove its registration."
    )]
    Unloadable { library: String, registration: String, reason: String },
    #[error(
        "PoCL cannot write to its cache folder {}: {reason}. \
         Start with the environment variable POCL_CACHE_DIR set to a folder that you can write to.",
        folder.display()
    )]
    PoclCache { folder: PathBuf, reason: String },
    #[error("{device} cannot run compiled functions, because {reason}. Update its driver or choose another device.")]
    Unfit { device: String, reason: &'static str },
    #[error("there is no such OpenCL device; the device list has {count}")]
    NoSuchDevice { index: usize, count: usize },
    #[error("the driver of {device} could not build the kernel{}. Its log:\n{log}", saved_note(source_path))]
    Build { device: String, log: String, source_path: Option<PathBuf> },
    #[error("the program has no kernel named {name:?}")]
    NoSuchKernel { name: String },
    #[error(
        "{device} has too few registers or too little local memory for this kernel (CL_OUT_OF_RESOURCES). \
         Use smaller groups or less code, or choose another device."
    )]
    TooDemanding { device: String, group_size: Option<usize> },
    #[error(
        "the driver of {device} ended a kernel without computing all of its elements, so there is no result. \
         Update the driver or choose another device."
    )]
    SkippedWork { device: String },
    #[error("{device} is out of memory: {reason}. Use less data at once, or free memory on the device.")]
    Allocation { device: String, reason: String },
    #[error(
        "{device} stopped responding ({}). A kernel may have outlasted the display watchdog, which resets a GPU that \
         is busy for a few seconds, or used memory out of bounds. Do less work in each element or use a GPU that \
         drives no display; if the next call fails too, restart the process.",
        code_name(*code)
    )]
    Lost { device: String, code: i32 },
    #[error(
        "OpenCL cannot be used in a forked child of a process that has already used it. \
         Start workers as fresh processes instead of forking."
    )]
    ForkedChild,
    /// The caller asked for something impossible, such as a read past the end of a buffer.
    #[error("{0}")]
    InvalidRequest(String),
    #[error("the OpenCL driver failed to {action} ({})", code_name(*code))]
    Driver { action: &'static str, code: i32 },
    #[error("{device} gave a wrong answer to a test kernel. Update its driver or choose another device.")]
    WrongAnswer { device: String },
}

impl DeviceError {
    pub(crate) fn driver(action: &'static str, code: i32) -> Self {
        if code == DLOPEN_RUNTIME_LOAD_FAILED { Self::NoLoader } else { Self::Driver { action, code } }
    }
}

pub(crate) fn is_out_of_memory(code: i32) -> bool {
    matches!(code, CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_HOST_MEMORY)
}

pub(crate) fn code_name(code: i32) -> String {
    format!("{}, code {code}", error_text(code))
}

fn saved_note(path: &Option<PathBuf>) -> String {
    path.as_ref().map_or_else(String::new, |path| format!(", whose source is saved in {}", path.display()))
}

fn chosen_loader_note() -> String {
    chosen_loader().map_or_else(String::new, |paths| format!(" where OPENCL_DYLIB_PATH says ({paths})"))
}
