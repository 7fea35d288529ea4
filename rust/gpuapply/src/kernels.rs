//! The kernels for one way to run a plan, built on one device.

use std::time::Instant;

use gpuapply_compiler::{Choice, KERNEL_NAME, PRODUCT_KERNEL_NAME, Schedule, TILE_GROUP, Target, Workload};
use gpuapply_device::{Buffer, DeviceError, Kernel, Origin};

use crate::batch::Batch;
use crate::job::Report;
use crate::open_device::target;
use crate::profile::Profile;

pub struct Kernels<'k> {
    pub choice: Choice<'k>,
    pub target: Target,
    pub main: Kernel,
    /// The kernel of a tiled product, and the rows of the product.
    pub product: Option<(Kernel, usize)>,
    pub tables: Option<Buffer<'static>>,
    /// Whether the driver has only just seen them, and so may do more building at their first launch.
    pub are_new: bool,
}

impl<'k> Kernels<'k> {
    /// Those for `choice` or, if the driver will not have them, the plainest. `at` is the device's place among the
    /// batch's.
    pub fn best(
        batch: &'k Batch<'k>,
        at: usize,
        choice: impl FnOnce() -> Choice<'k>,
        work: &Workload,
        profile: &mut Profile,
        report: &mut Report,
    ) -> Result<Kernels<'k>, DeviceError> {
        let device = batch.devices[at].info().index;
        if !profile.rejected_by.contains(&device) {
            match Self::build(batch, at, choice(), false, work, report) {
                Ok(kernels) if kernels.fit() => return Ok(kernels),
                // Some drivers say nothing until the kernel is asked for.
                Ok(_)
                | Err(DeviceError::Build { .. } | DeviceError::NoSuchKernel { .. } | DeviceError::Driver { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Self::build(batch, at, batch.plan.plainly(), true, work, report)
            .inspect(|_| profile.rejected_by.extend([device]))
    }

    fn build(
        batch: &Batch,
        at: usize,
        choice: Choice<'k>,
        plain: bool,
        work: &Workload,
        report: &mut Report,
    ) -> Result<Kernels<'k>, DeviceError> {
        let (device, start) = (&batch.devices[at].device, Instant::now());
        let tuned = target(Some(device.info()), choice.schedule, batch.job.single_precision);
        let target = Target { plain, keeps_nan: tuned.keeps_nan && !plain, ..tuned };
        let source = choice.plan.kernel(target, &batch.inputs[at].packing);
        report.seconds.compile += start.elapsed().as_secs_f64();
        let flags = match (plain, target.single_precision && device.info().exact_single_division) {
            (true, false) => "",
            (true, true) => "-cl-fp32-correctly-rounded-divide-sqrt",
            (false, false) => "-w",
            (false, true) => "-w -cl-fp32-correctly-rounded-divide-sqrt",
        };
        let start = Instant::now();
        let built = device.build_with_origin(&source.text, flags).and_then(|(program, origin)| {
            let with_kernel = |rows| program.kernel(PRODUCT_KERNEL_NAME).map(|kernel| (kernel, rows));
            Ok((program.kernel(KERNEL_NAME)?, choice.plan.product_rows(work).map(with_kernel).transpose()?, origin))
        });
        report.seconds.build += start.elapsed().as_secs_f64();
        let (main, product, origin) = built?;
        report.cached &= origin != Origin::Built;
        let tables = (!source.tables.is_empty()).then(|| device.upload(&source.tables)).transpose()?;
        Ok(Kernels { choice, target, main, product, tables, are_new: origin != Origin::Memory })
    }

    /// Whether the driver can run the groups that the schedule calls for.
    fn fit(&self) -> bool {
        let tiles_fit =
            self.target.cpu || self.product.as_ref().is_none_or(|(kernel, _)| kernel.max_group_size() >= TILE_GROUP);
        tiles_fit && self.team_size().unwrap_or(1) <= self.main.max_group_size()
    }

    pub fn team_size(&self) -> Option<usize> {
        if let Schedule::Team { size, .. } = self.choice.schedule { Some(size) } else { None }
    }
}
