//! The kernels for one way to run a plan, built on one device.

use std::sync::Arc;
use std::time::Instant;

use gpuapply_compiler::{
    Choice, KERNEL_NAME, KernelSource, PRODUCT_KERNEL_NAME, Schedule, TILE_GROUP, Target, Workload,
};
use gpuapply_device::{Buffer, DeviceError, Kernel, Origin};

use crate::batch::Batch;
use crate::building::Order;
use crate::drafts::{self, Drafting};
use crate::job::{JobError, Report, Session};
use crate::open_device::target;
use crate::profile::Profile;

/// What a batch's workers learn, and whom they tell.
pub struct Books<'b> {
    pub profile: &'b mut Profile,
    pub report: &'b mut Report,
    pub session: &'b mut dyn Session,
}

pub struct Kernels<'k> {
    pub choice: Choice<'k>,
    pub target: Target,
    pub source: Arc<KernelSource>,
    pub main: Kernel,
    /// The kernel of a tiled product, and the rows of the product.
    pub product: Option<(Kernel, usize)>,
    pub tables: Option<Buffer<'static>>,
    pub literals: Option<Buffer<'static>>,
    /// Whether the driver has only just seen them, and so may do more building at their first launch.
    pub are_new: bool,
}

/// The text to build for `choice`: a draft, unless the work calls for better or better has been built already.
/// `at` is the device's place among the batch's.
pub fn order<'k>(
    batch: &'k Batch<'k>,
    at: usize,
    choice: Choice<'k>,
    work: &Workload,
    books: &mut Books,
) -> Result<Order<'k>, DeviceError> {
    let (device, start) = (&batch.devices[at].device, Instant::now());
    let write = |draft: bool| {
        // Elements give the same bits in lanes and alone, and those take longer to build.
        let has_no_lanes = draft && choice.schedule == Schedule::Lanes && work.forced.is_none();
        let choice = if has_no_lanes { choice.without_lanes() } else { choice };
        let usual = target(Some(device.info()), choice, batch.job.single_precision);
        Order::new(device, choice, Target { draft, ..usual }, &batch.inputs[at].packing)
    };
    let mut is_draft = Drafting::new(batch.plan, device.info()).is_wanted(work, books.profile)?;
    if is_draft && !books.profile.has_tried_drafts() && drafts::forced()?.is_none() {
        let better = write(false);
        if better.was_built() || better.is_same_as(&write(true)) {
            (is_draft, books.profile.is_past_drafts) = (false, true);
        }
    }
    let order = write(is_draft);
    books.report.seconds.compile += start.elapsed().as_secs_f64();
    Ok(order)
}

impl<'k> Kernels<'k> {
    /// Those for `choice` or, if the driver will not have them, the plainest.
    pub fn best(
        batch: &'k Batch<'k>,
        at: usize,
        choice: Choice<'k>,
        work: &Workload,
        books: &mut Books,
    ) -> Result<Kernels<'k>, JobError> {
        use DeviceError::{Build, Driver, NoSuchKernel};
        let device = &batch.devices[at].device;
        if !books.profile.rejected_by.contains(&device.info().index) {
            match Self::build(batch, at, order(batch, at, choice, work, books)?, work, books) {
                Ok(kernels) if kernels.fit() => return Ok(kernels),
                // Some drivers say nothing until the kernel is asked for.
                Ok(_) | Err(JobError::Device(Build { .. } | NoSuchKernel { .. } | Driver { .. })) => {}
                Err(error) => return Err(error),
            }
        }
        let usual = target(Some(device.info()), batch.plan.plainly(), batch.job.single_precision);
        let plain = Target { plain: true, keeps_nan: false, declares_builtins: false, ..usual };
        Self::build(batch, at, Order::new(device, batch.plan.plainly(), plain, &batch.inputs[at].packing), work, books)
            .inspect(|_| books.profile.rejected_by.extend([device.info().index]))
    }

    fn build(
        batch: &Batch,
        at: usize,
        order: Order<'k>,
        work: &Workload,
        books: &mut Books,
    ) -> Result<Kernels<'k>, JobError> {
        let (device, start) = (&batch.devices[at].device, Instant::now());
        let built = order.complete(books.session);
        books.report.seconds.build += start.elapsed().as_secs_f64();
        let ((program, origin), Order { choice, target, source, .. }) = (built?, order);
        books.report.cached &= origin != Origin::Built;
        let with_kernel = |rows| program.kernel(PRODUCT_KERNEL_NAME).map(|kernel| (kernel, rows));
        let (main, product) =
            (program.kernel(KERNEL_NAME)?, choice.plan.product_rows(work).map(with_kernel).transpose()?);
        let upload = |bytes: &[u8]| (!bytes.is_empty()).then(|| device.upload(bytes)).transpose();
        let (tables, literals) = (upload(&source.tables)?, upload(&source.literals)?);
        Ok(Kernels { choice, target, source, main, product, tables, literals, are_new: origin != Origin::Memory })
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
