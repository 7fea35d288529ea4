//! Finds OpenCL drivers that are installed but that the loader has not been told of, as in most NVIDIA containers.

use std::path::{Path, PathBuf};
use std::{env, fmt};

use crate::registry::{Registry, setting};

/// Each vendor, the usual name of its registration, and its library.
const KNOWN_DRIVERS: [(&str, &str, &str); 3] = [
    ("NVIDIA", "nvidia.icd", "libnvidia-opencl.so.1"),
    ("AMD", "amdocl64.icd", "libamdocl64.so"),
    ("Intel", "intel.icd", "libigdrcl.so"),
];

const LIBRARY_FOLDERS: [&str; 14] = [
    "/usr/lib/x86_64-linux-gnu",
    "/usr/lib/aarch64-linux-gnu",
    "/usr/lib64",
    "/usr/lib",
    "/usr/local/lib",
    "/usr/local/nvidia/lib64",
    "/usr/local/nvidia/lib",
    "/.singularity.d/libs",
    "/opt/rocm/lib",
    "/opt/rocm/opencl/lib",
    "/opt/amdgpu-pro/lib/x86_64-linux-gnu",
    "/usr/lib/x86_64-linux-gnu/intel-opencl",
    "/usr/lib64/intel-opencl",
    "/usr/local/lib/intel-opencl",
];

/// Displays as a message with the command that registers it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnregisteredDriver {
    pub vendor: &'static str,
    pub library: PathBuf,
    /// The file that should name the library.
    pub registration: PathBuf,
}

/// Looks only at a few files and loads nothing, so it is cheap and cannot crash. Empty except on Linux.
pub fn unregistered_drivers() -> Vec<UnregisteredDriver> {
    if !cfg!(target_os = "linux") {
        return Vec::new();
    }
    let Registry { folder, drivers } = Registry::read();
    let search_path = setting("LD_LIBRARY_PATH").unwrap_or_default();
    let folders: Vec<PathBuf> = env::split_paths(&search_path)
        .filter(|path| path.is_absolute())
        .chain(LIBRARY_FOLDERS.map(PathBuf::from))
        .collect();
    KNOWN_DRIVERS
        .into_iter()
        .filter(|(_, _, library)| !drivers.iter().any(|driver| driver.library.contains(library.trim_end_matches(".1"))))
        .filter_map(|(vendor, registration, library)| {
            let library = folders.iter().map(|folder| folder.join(library)).find(|path| path.exists())?;
            Some(UnregisteredDriver { vendor, library, registration: folder.join(registration) })
        })
        .collect()
}

impl fmt::Display for UnregisteredDriver {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let quoted = |path: &Path| format!("'{}'", path.to_string_lossy().replace('\'', r"'\''"));
        let (library, file) = (quoted(&self.library), quoted(&self.registration));
        let folder = quoted(self.registration.parent().unwrap_or(Path::new(".")));
        write!(
            formatter,
            "{}'s OpenCL driver is installed but not registered. Register it with \
             `sudo mkdir -p {folder} && echo {library} | sudo tee {file}`, \
             or start with the environment variable OCL_ICD_VENDORS={library} to use it alone.",
            self.vendor
        )
    }
}
