//! Builds source into programs, at most once.

use std::collections::HashMap;
use std::ffi::{CStr, CString};
use std::sync::{Arc, Mutex};
use std::{fmt, ptr};

use cl3::info_type::InfoType;
use opencl3::error_codes::{CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BUILD_OPTIONS};
use opencl3::program as cl;

use crate::discovery::DeviceId;
use crate::error::code_name;
use crate::handle::{Handle, text};
use crate::process::{SignalGuard, refuse_forked_child};
use crate::{Device, DeviceError, Kernel, Result, disk_cache, lock, pocl};

const MOST_PROGRAMS: usize = 128;

/// Where a program came from on one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Memory,
    Disk,
    /// The driver was given the source.
    Built,
}

pub struct Program {
    kernels: Mutex<HashMap<String, Kernel>>,
    pub(crate) handle: Handle,
    pub(crate) device_id: DeviceId,
    pub(crate) context: Arc<Handle>,
}

/// The most recently used programs, the latest last.
#[derive(Default)]
pub(crate) struct ProgramCache(Vec<CachedProgram>);

struct CachedProgram {
    source: String,
    flags: String,
    program: Arc<Program>,
}

impl ProgramCache {
    fn get(&mut self, source: &str, flags: &str) -> Option<Arc<Program>> {
        let place = self.0.iter().rposition(|entry| entry.flags == flags && entry.source == source)?;
        self.0[place..].rotate_left(1);
        self.0.last().map(|entry| entry.program.clone())
    }

    fn insert(&mut self, source: &str, flags: &str, program: Arc<Program>) {
        if self.0.len() == MOST_PROGRAMS {
            self.0.remove(0);
        }
        self.0.push(CachedProgram { source: source.into(), flags: flags.into(), program });
    }
}

impl Device {
    /// Builds OpenCL C, as version 1.2 unless `flags` name another, or finds it in a cache.
    pub fn build(&self, source: &str, flags: &str) -> Result<Arc<Program>> {
        self.build_with_origin(source, flags).map(|(program, _)| program)
    }

    /// As [`build`](Self::build), and says whether a build really happened.
    pub fn build_with_origin(&self, source: &str, flags: &str) -> Result<(Arc<Program>, Origin)> {
        if let Some(program) = self.program_in_memory(source, flags)? {
            return Ok((program, Origin::Memory));
        }
        let standard = if flags.contains("-cl-std=") { "" } else { "-cl-std=CL1.2 " };
        let options = CString::new(format!("{standard}-cl-kernel-arg-info {flags}").trim_end()).ok();
        let Some(options) = options.filter(|_| !source.is_empty() && !source.contains('\0')) else {
            return Err(DeviceError::InvalidRequest(
                "the kernel's source is empty, or it or a flag holds a NUL".into(),
            ));
        };
        let _signals = SignalGuard::new();
        let entry = disk_cache::Entry::new(self.info(), source, flags);
        // PoCL would build a second time to give a binary. It has a cache of its own, so ours only notes what is there.
        let (binary, keeps_its_own) = (entry.as_ref().and_then(disk_cache::Entry::load), self.info().is_pocl());
        let stored = binary.as_ref().filter(|_| !keeps_its_own).and_then(|binary| self.build_binary(binary, &options));
        let origin = if stored.is_some() || (keeps_its_own && binary.is_some()) { Origin::Disk } else { Origin::Built };
        let handle = stored.map_or_else(|| self.build_source(source, &options), Ok)?;
        if let (Some(entry), Origin::Built) = (entry, origin) {
            entry.store(|| if keeps_its_own { Some(Vec::new()) } else { binary_of(&handle) });
        }
        let program =
            Arc::new(Program { kernels: Mutex::default(), handle, device_id: self.id, context: self.context.clone() });
        lock(&self.programs).insert(source, flags, program.clone());
        Ok((program, origin))
    }

    pub fn program_in_memory(&self, source: &str, flags: &str) -> Result<Option<Arc<Program>>> {
        self.check().map(|()| lock(&self.programs).get(source, flags))
    }

    /// Whether the program is in either cache.
    pub fn has_built(&self, source: &str, flags: &str) -> bool {
        let is_on_disk = || disk_cache::Entry::new(self.info(), source, flags).and_then(|entry| entry.load()).is_some();
        self.program_in_memory(source, flags).is_ok_and(|program| program.is_some() || is_on_disk())
    }

    fn build_source(&self, source: &str, options: &CStr) -> Result<Handle> {
        let raw = cl::create_program_with_source(self.context.raw(), &[source])
            .map_err(|code| self.failed("take the kernel's source", code))?;
        // SAFETY: the program is new, and so ours.
        let program = unsafe { Handle::new(raw, cl::release_program) };
        let Err(code) = cl::build_program(raw, &[self.id.0], options, None, ptr::null_mut()) else {
            return Ok(program);
        };
        if let Some(fault) = self.info().is_pocl().then(pocl::cache_fault).flatten() {
            return Err(fault);
        }
        let mut log =
            cl::get_program_build_data(raw, self.id.0, cl::CL_PROGRAM_BUILD_LOG).map(text).unwrap_or_default();
        if log.is_empty() || !matches!(code, CL_BUILD_PROGRAM_FAILURE | CL_INVALID_BUILD_OPTIONS) {
            log = format!("{log}\n{}", code_name(code)).trim_start().to_owned();
        }
        let source_path = disk_cache::save_rejected_source(source);
        Err(DeviceError::Build { device: self.info().name.clone(), log, source_path })
    }

    fn build_binary(&self, binary: &[u8], options: &CStr) -> Option<Handle> {
        // SAFETY: the device is the context's, and the program is new.
        let program = unsafe {
            let raw = cl::create_program_with_binary(self.context.raw(), &[self.id.0], &[binary]).ok()?;
            Handle::new(raw, cl::release_program)
        };
        cl::build_program(program.raw(), &[self.id.0], options, None, ptr::null_mut()).ok()?;
        Some(program)
    }
}

fn binary_of(program: &Handle) -> Option<Vec<u8>> {
    match cl::get_program_info(program.raw(), cl::CL_PROGRAM_BINARIES) {
        Ok(InfoType::VecVecUchar(binaries)) => binaries.into_iter().find(|binary| !binary.is_empty()),
        _ => None,
    }
}

impl Program {
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        refuse_forked_child()?;
        let mut kernels = lock(&self.kernels);
        if let Some(kernel) = kernels.get(name) {
            return Ok(kernel.clone());
        }
        let kernel = Kernel::new(self, name)?;
        kernels.insert(name.to_owned(), kernel.clone());
        Ok(kernel)
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Program").finish_non_exhaustive()
    }
}
