//! Keeps built programs between processes. Any failure here only costs a build.
//!
//! A file holds a checksum, the whole key and then the binary, so neither damage nor a clash of names can hand a
//! driver the wrong code. Files appear by renaming, so no process sees half of one.

use std::fs::{self, File};
use std::hash::{BuildHasher, DefaultHasher, Hasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;
use std::{env, process};

use crate::process::is_forked_child;
use crate::{DeviceInfo, lock};

/// Marks our files, the only ones that are ever deleted.
const PREFIX: &str = "gpuapply-kernel-";
const MOST_BYTES: u64 = 128 << 20;
const MOST_FILES: usize = 1000;

static FOLDER: Mutex<Option<PathBuf>> = Mutex::new(None);

/// Chooses where built programs are kept; by default they are not. The folder is made when first needed.
pub fn set_cache_folder(folder: Option<PathBuf>) {
    if !is_forked_child() {
        *lock(&FOLDER) = folder;
    }
}

/// The place of one program in the cache.
pub(crate) struct Entry {
    folder: PathBuf,
    name: String,
    key: String,
}

impl Entry {
    pub(crate) fn new(info: &DeviceInfo, source: &str, flags: &str) -> Option<Self> {
        let folder = lock(&FOLDER).clone()?;
        // An included file can change while the key stays the same.
        let directive = |line: &str| Some(line.trim_start().strip_prefix('#')?.trim_start().starts_with("include"));
        if source.lines().any(|line| directive(line) == Some(true)) {
            return None;
        }
        let DeviceInfo { platform_name, vendor, name, opencl_version, driver_version, .. } = info;
        let version = env!("CARGO_PKG_VERSION");
        let key = [version, platform_name, vendor, name, opencl_version, driver_version, flags, source, ""].join("\0");
        Some(Self { folder, name: format!("{PREFIX}{:016x}.bin", digest(key.as_bytes())), key })
    }

    pub(crate) fn load(&self) -> Option<Vec<u8>> {
        let path = self.folder.join(&self.name);
        let contents = fs::read(&path).ok()?;
        let (checksum, body) = contents.split_first_chunk()?;
        let binary =
            body.strip_prefix(self.key.as_bytes()).filter(|_| u64::from_le_bytes(*checksum) == digest(body))?;
        // Trimming goes by this time.
        let _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(binary.to_vec())
    }

    /// `binary` can be slow, so it is called only once the folder is known to exist.
    pub(crate) fn store(&self, binary: impl FnOnce() -> Option<Vec<u8>>) {
        let Some(binary) = fs::create_dir_all(&self.folder).ok().and_then(|()| binary()) else { return };
        let body = [self.key.as_bytes(), &binary].concat();
        if publish(&self.folder, &self.name, &[&digest(&body).to_le_bytes()[..], &body].concat()).is_ok() {
            trim(&self.folder);
        }
    }
}

/// Saves source for the user to look at: beside the cache, or else with temporary files.
pub(crate) fn save_rejected_source(source: &str) -> Option<PathBuf> {
    let name = format!("{PREFIX}{:016x}.cl", digest(source.as_bytes()));
    let cache = lock(&FOLDER).clone();
    cache.into_iter().chain([env::temp_dir()]).find_map(|folder| {
        fs::create_dir_all(&folder).ok()?;
        trim(&folder);
        publish(&folder, &name, source.as_bytes()).ok()
    })
}

pub(crate) fn digest(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

fn publish(folder: &Path, name: &str, contents: &[u8]) -> io::Result<PathBuf> {
    let draft = folder.join(format!("{name}.{:016x}", RandomState::new().hash_one(process::id())));
    let path = folder.join(name);
    let written = File::create_new(&draft)?.write_all(contents);
    written.and_then(|()| fs::rename(&draft, &path)).inspect_err(|_| drop(fs::remove_file(&draft)))?;
    Ok(path)
}

/// Deletes the least recently used files that are over the limits.
fn trim(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX))
        .filter_map(|entry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), entry.path()))
        })
        .collect();
    files.sort_unstable();
    let mut total = 0;
    for (newer_files, (_, bytes, path)) in files.iter().rev().enumerate() {
        total += bytes;
        if total > MOST_BYTES || newer_files >= MOST_FILES {
            let _ = fs::remove_file(path);
        }
    }
}
