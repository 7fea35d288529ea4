//! Has a driver build a kernel's source, while the session stays free to show progress and to cancel.

use std::sync::Arc;
use std::time::Duration;

use gpuapply_compiler::{
    Choice, EntryPoint, KERNEL_NAME, KernelSource, Literal, PRODUCT_KERNEL_NAME, Packing, Parameter, Target, status,
};
use gpuapply_device::{Build, Built, Device, DeviceError, KernelArg, Origin, Program, Rehearsal, SKIP_DECLARATIONS};

use crate::drafts::Drafting;
use crate::job::{JobError, Session};
use crate::transfer::literal_argument;

const PATIENCE: Duration = Duration::from_millis(40);

/// One text for one driver.
pub struct Order<'o> {
    device: &'o Arc<Device>,
    pub choice: Choice<'o>,
    pub target: Target,
    packing: &'o Packing,
    pub source: Arc<KernelSource>,
    flags: String,
}

impl<'o> Order<'o> {
    pub fn new(device: &'o Arc<Device>, choice: Choice<'o>, target: Target, packing: &'o Packing) -> Order<'o> {
        let flags = [
            (!target.plain, "-w"),
            (target.single_precision && device.info().exact_single_division, "-cl-fp32-correctly-rounded-divide-sqrt"),
            (target.declares_builtins, SKIP_DECLARATIONS),
            (target.draft && Drafting::new(choice.plan, device.info()).skips_optimiser, "-cl-opt-disable"),
        ];
        let flags =
            flags.into_iter().filter_map(|(applies, flag)| applies.then_some(flag)).collect::<Vec<_>>().join(" ");
        Order { device, choice, target, packing, source: choice.plan.kernel(target, packing), flags }
    }

    pub fn is_same_as(&self, other: &Order) -> bool {
        self.flags == other.flags && self.source.text == other.source.text
    }

    pub fn was_built(&self) -> bool {
        self.device.has_built(&self.source.text, &self.flags)
    }

    pub fn start(&self) -> Result<Build, DeviceError> {
        let is_lazy = self.device.info().is_pocl() && self.target.cpu;
        self.device.start_build(&self.source.text, &self.flags, is_lazy.then(|| self.rehearsal()))
    }

    pub fn complete(&self, session: &mut dyn Session) -> Result<(Arc<Program>, Origin), JobError> {
        match self.device.program_in_memory(&self.source.text, &self.flags)? {
            Some(program) => Ok((program, Origin::Memory)),
            None => Ok(wait(&self.start()?, session)??),
        }
    }

    /// PoCL makes machine code only when a kernel is launched, so each is launched on no elements.
    fn rehearsal(&self) -> Rehearsal {
        let (plan, single) = (self.choice.plan, self.target.single_precision);
        let blank = |parameter: Parameter| match parameter {
            Parameter::Literal(at) => Some(self.source.arguments[at]),
            _ => parameter.blank(plan),
        };
        let entries = [(EntryPoint::Main, KERNEL_NAME), (EntryPoint::Product, PRODUCT_KERNEL_NAME)];
        let kernels: Vec<(&str, Vec<Option<Literal>>)> = entries[..1 + usize::from(plan.has_product())]
            .iter()
            .map(|&(entry, name)| (name, entry.parameters(plan, self.packing, &self.source).map(blank).collect()))
            .collect();
        let bytes = 4 * (status::tallies(plan.sites().len()) + status::MOST_TALLIES);
        Box::new(move |device, program| {
            let zeros = device.upload(&vec![0; bytes])?;
            let argument =
                |blank: &Option<Literal>| blank.map_or(KernelArg::Buffer(&zeros), |it| literal_argument(it, single));
            kernels.iter().try_for_each(|(name, blanks)| {
                device
                    .launch(&program.kernel(name)?, &blanks.iter().map(argument).collect::<Vec<_>>(), 1, 1)?
                    .wait()
                    .map(drop)
            })
        })
    }
}

pub fn wait(build: &Build, session: &mut dyn Session) -> Result<Built, JobError> {
    loop {
        if let Some(outcome) = build.wait_for(PATIENCE) {
            return Ok(outcome);
        }
        session.keep_building().then_some(()).ok_or(JobError::Cancelled)?;
    }
}
