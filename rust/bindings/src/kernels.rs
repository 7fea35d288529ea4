//! Builds and launches hand-written kernels, for R/kernel.R.

use std::rc::Rc;

use extendr_api::prelude::*;
use extendr_ffi::SEXPTYPE;
use gpuapply::embed::device::{KernelArg, Origin, Status};

use crate::datum::record;
use crate::failure::answer;
use crate::resident::{Resident, open_device};
use crate::sexp::Sexp;

/// OpenCL C as text. A byte that is not UTF-8 becomes its escape, which in a literal stands for that same byte.
#[extendr]
fn kernel_text(bytes: &[u8]) -> Robj {
    answer(|| {
        let mut text = String::new();
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().map(|byte| format!("\\{byte:o}")));
        }
        Ok(text.trim_start_matches('\u{feff}').into())
    })
}

/// Whether the program came from a cache, the largest group that the kernel can have, and its parameters' types.
#[extendr]
fn build_kernel(device: i32, source: &str, flags: &str, name: &str) -> Robj {
    answer(|| {
        let (program, origin) = open_device(device)?.build_with_origin(source, flags)?;
        let kernel = program.kernel(name)?;
        Ok(record!(
            cached = origin != Origin::Built,
            group_limit = kernel.max_group_size() as f64,
            types = kernel.parameter_types()
        ))
    })
}

/// Each argument is a buffer's pointer, or a number of bytes of local memory. `sizes` are the global and local one.
#[extendr]
fn launch_kernel(device: i32, source: &str, flags: &str, name: &str, arguments: List, sizes: &[f64]) -> Robj {
    answer(|| {
        let device = open_device(device)?;
        let kernel = device.build(source, flags)?.kernel(name)?;
        let buffer = |argument: Robj| {
            let argument = Sexp::from(&argument);
            (argument.kind() == SEXPTYPE::EXTPTRSXP).then(|| Resident::expect(argument))
        };
        let residents: Vec<Option<Rc<Resident>>> = arguments.values().map(buffer).collect();
        let passed = residents.iter().zip(arguments.values()).map(|(resident, argument)| match resident {
            Some(resident) => KernelArg::Buffer(&resident.buffer),
            None => KernelArg::Local(argument.as_real().expect("a number of bytes") as usize),
        });
        let launch = device.launch(&kernel, &passed.collect::<Vec<_>>(), sizes[0] as usize, sizes[1] as usize)?;
        residents.iter().flatten().for_each(|resident| resident.note_launch(&launch));
        Ok(().into())
    })
}

#[extendr]
fn job_status(device: i32) -> Robj {
    answer(|| {
        let status = match open_device(device)?.last_status()? {
            Status::Queued => "queued",
            Status::Submitted => "submitted",
            Status::Running => "running",
            Status::Complete => "complete",
        };
        Ok(status.into())
    })
}

extendr_module! {
    mod kernels;
    fn kernel_text;
    fn build_kernel;
    fn launch_kernel;
    fn job_status;
}
