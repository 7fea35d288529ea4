//! Combines the elements' results cell by cell as they come.

use bytemuck::cast_slice_mut;
use gpuapply_device::{Buffer, DeviceError, DeviceKind, KernelArg};

use crate::job::{DenseKind, Object, Total};
use crate::tally::Tally;

/// A job with fewer cells is added up by the host in less time than a driver takes to build a kernel.
const WORTH_A_KERNEL: usize = 1 << 24;
/// A share of fewer rows is smaller than its tally.
const FEWEST_ROWS: usize = 128;
/// The work-items for each compute unit of a GPU, and in a group.
const ITEMS_PER_UNIT: usize = 128;
/// Two forms are an error already. More are kept so that the two lowest are likely to be among them.
const MOST_FORMS: usize = 64;

#[derive(Default)]
pub struct Totals(Vec<Total>);

impl Totals {
    /// The total for results of this form, which is to get `count` more from the element `first` on.
    pub fn of(&mut self, model: &Object, first: usize, count: usize) -> &mut Total {
        let (kind, width) = model.dense_kind().map_or((None, 0), |(kind, width)| (Some(kind), width));
        let is_like = |total: &Total| {
            let is_same = total.cells.len() == width && total.attributes == model.attributes;
            total.kind.is_some() == kind.is_some() && (is_same || kind.is_none())
        };
        let at = self.0.iter().position(is_like).unwrap_or_else(|| {
            self.0.sort_by_key(|total| total.first);
            self.0.truncate(MOST_FORMS);
            let (cells, attributes) = (vec![Tally::default(); width], model.attributes.clone());
            self.0.push(Total { first, count: 0, kind, cells, attributes });
            self.0.len() - 1
        });
        let total = &mut self.0[at];
        (total.first, total.count, total.kind) = (total.first.min(first), total.count + count, total.kind.max(kind));
        total
    }

    pub fn add(&mut self, element: usize, object: &Object) {
        self.of(object, element, 1).cells.iter_mut().enumerate().for_each(|(at, cell)| cell.add(object.number(at)));
    }

    pub fn finish(mut self) -> Vec<Total> {
        self.0.sort_by_key(|total| total.first);
        self.0
    }
}

/// Whether a device should add up a launch of so many `rows`, in a job of so many `cells`.
pub fn is_for_device(rows: usize, cells: usize) -> bool {
    rows >= FEWEST_ROWS && cells >= WORTH_A_KERNEL
}

/// Adds the rows of a dense result, which are integers or true doubles, to `cells`. `skipped` is empty, or has a flag
/// for each row.
pub fn add_on_device(
    cells: &mut [Tally],
    results: &Buffer,
    kind: DenseKind,
    rows: usize,
    skipped: &[u8],
) -> Result<(), DeviceError> {
    let (device, width) = (results.device(), cells.len());
    let (is_cpu, units) = (device.info().kind == DeviceKind::Cpu, device.info().compute_units);
    let wanted = if is_cpu { units } else { units * ITEMS_PER_UNIT };
    let shares = wanted.div_ceil(width).min(rows / FEWEST_ROWS);
    let (run, step) = if is_cpu || shares == 1 { (rows.div_ceil(shares), 1) } else { (1, shares) };
    let (kernel, mut words) =
        (device.build(include_str!("tally.cl"), "")?.kernel("tally")?, vec![0i64; shares * width * Tally::WORDS]);
    let (tallies, flags) =
        (device.allocate(size_of_val(&*words))?, (!skipped.is_empty()).then(|| device.upload(skipped)).transpose()?);
    let number = |number: usize| KernelArg::I32(number as i32);
    let mut arguments = vec![KernelArg::Buffer(results)];
    arguments.extend([usize::from(kind == DenseKind::Double), rows, width, shares, run, step].map(number));
    arguments.extend([KernelArg::Buffer(flags.as_ref().unwrap_or(results)), number(usize::from(flags.is_some()))]);
    arguments.push(KernelArg::Buffer(&tallies));
    let group = if is_cpu { 1 } else { ITEMS_PER_UNIT.min(kernel.max_group_size()) };
    device.launch(&kernel, &arguments, (shares * width).next_multiple_of(group), group)?.wait()?;
    tallies.read(0, cast_slice_mut(&mut words))?;
    words.chunks(Tally::WORDS).enumerate().for_each(|(at, own)| cells[at % width].merge(&Tally::from_words(own)));
    Ok(())
}
