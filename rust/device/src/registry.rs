//! The drivers that the loader has been told of, and why one of them does not load. Only Linux keeps them in files.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::DeviceError;
use crate::process::load_library;

pub(crate) struct Registration {
    pub(crate) library: String,
    /// The file or the environment variable that names it.
    source: String,
}

#[derive(Default)]
pub(crate) struct Registry {
    /// Where a new registration belongs.
    pub(crate) folder: PathBuf,
    pub(crate) drivers: Vec<Registration>,
}

/// An environment variable that is not empty.
pub(crate) fn setting(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

impl Registry {
    pub(crate) fn read() -> Self {
        if !cfg!(target_os = "linux") {
            return Self::default();
        }
        let named = |library: &Path, variable: &str| Registration {
            library: library.to_string_lossy().into_owned(),
            source: format!("the variable {variable}"),
        };
        let usual = PathBuf::from(setting("OPENCL_VENDOR_PATH").unwrap_or_else(|| "/etc/OpenCL/vendors".into()));
        // The loader takes a folder of registrations, a single one, or the library itself.
        let (mut drivers, folder) = match setting("OCL_ICD_VENDORS").map(PathBuf::from) {
            Some(folder) if folder.is_dir() => (in_folder(&folder), folder),
            Some(file) if is_registration(&file) => {
                (in_file(&usual.join(&file)).or_else(|| in_file(&file)).into_iter().collect(), usual)
            }
            Some(library) => (vec![named(&library, "OCL_ICD_VENDORS")], usual),
            None => (in_folder(&usual), usual),
        };
        let listed = setting("OCL_ICD_FILENAMES");
        drivers.extend(listed.iter().flat_map(env::split_paths).map(|library| named(&library, "OCL_ICD_FILENAMES")));
        Self { folder, drivers }
    }

    /// The loader passes over these in silence. It has tried to load them, so trying again runs no new code.
    pub(crate) fn unloadable(&self) -> impl Iterator<Item = DeviceError> {
        self.drivers.iter().filter_map(|Registration { library, source }| {
            let reason = load_library(library).err()?;
            Some(DeviceError::Unloadable { library: library.clone(), registration: source.clone(), reason })
        })
    }
}

fn is_registration(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "icd")
}

fn in_file(file: &Path) -> Option<Registration> {
    let library = fs::read_to_string(file).ok()?.lines().map(str::trim).find(|line| !line.is_empty())?.to_owned();
    Some(Registration { library, source: file.display().to_string() })
}

fn in_folder(folder: &Path) -> Vec<Registration> {
    let mut files: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    files.sort();
    files.iter().filter(|file| is_registration(file)).filter_map(|file| in_file(file)).collect()
}
