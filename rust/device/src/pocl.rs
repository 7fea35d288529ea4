//! PoCL builds kernels in a cache folder. Without one it offers no device, or fails every build, and does not say why.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process;

use crate::DeviceError;
use crate::registry::setting;

/// The guard of the header in which Clang declares OpenCL's functions. With it, a kernel must declare those it uses.
pub const SKIP_DECLARATIONS: &str = "-D_OPENCL_H_";

pub(crate) fn is_pocl(platform_name: &str) -> bool {
    platform_name == "Portable Computing Language"
}

/// The error for a cache folder that cannot be made or written, if that is so.
pub(crate) fn cache_fault() -> Option<DeviceError> {
    let folder = cache_folder().filter(|_| cfg!(unix))?;
    let trial = folder.join(format!("gpuapply-trial-{}", process::id()));
    let outcome = fs::create_dir_all(&folder).and_then(|()| File::create(&trial));
    let _ = fs::remove_file(&trial);
    outcome.err().map(|error| DeviceError::PoclCache { folder, reason: error.to_string() })
}

fn cache_folder() -> Option<PathBuf> {
    let under = |variable, path| setting(variable).map(|root| PathBuf::from(root).join(path));
    let chosen = setting("POCL_CACHE_DIR").map(PathBuf::from);
    chosen.or_else(|| under("XDG_CACHE_HOME", "pocl/kcache")).or_else(|| under("HOME", ".cache/pocl/kcache"))
}
