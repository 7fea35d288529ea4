//! What a finished launch wrote, on its device and once it has been read.

use std::ops::Range;

use gpuapply_device::DeviceError;

use crate::transfer::DeviceCells;

/// A launch that did all its work, or all below an element that failed. Pairs are for integers and for reals.
pub struct FinishedLaunch {
    pub items: Range<usize>,
    /// For each site, the lowest item that met it.
    pub lowest: Vec<Option<usize>>,
    /// For one site of each warning's message, how many items gave that.
    pub warned: Vec<usize>,
    /// Items in increasing order, each with its site.
    pub unfinished: Vec<(usize, usize)>,
    /// As in the launch's status.
    pub last_said: usize,
    pub rows: [DeviceCells; 2],
    /// Whether the results are in the session's room already, and not in `rows`.
    pub is_in_place: bool,
    pub pools: [DeviceCells; 2],
}

impl FinishedLaunch {
    /// Whether no item met any site.
    pub fn is_clean(&self) -> bool {
        self.unfinished.is_empty() && self.lowest.iter().all(Option::is_none)
    }

    pub fn bytes(&self) -> usize {
        self.rows.iter().chain(&self.pools).map(DeviceCells::bytes).sum()
    }
}

#[derive(Default)]
pub struct Rows {
    pub count: usize,
    pub integers: Vec<i32>,
    pub reals: Vec<f64>,
    pub integer_pool: Vec<i32>,
    pub real_pool: Vec<f64>,
}

impl Rows {
    /// One of the rows that a launch keeps column by column, without the pools.
    pub fn one_of(finished: &FinishedLaunch, row: usize) -> Result<Rows, DeviceError> {
        let (count, [integers, reals]) = (finished.items.len(), &finished.rows);
        let (mut integer_row, mut real_row) = (vec![0; integers.count / count], vec![0.0; reals.count / count]);
        let places = || (row..).step_by(count);
        integers.read_runs(places().zip(integer_row.chunks_mut(1)).collect())?;
        reals.read_runs_of_doubles(places().zip(real_row.chunks_mut(1)).collect())?;
        Ok(Rows { count: 1, integers: integer_row, reals: real_row, ..Rows::default() })
    }

    /// `integer_pool` is the launch's, which its output needs too.
    pub fn of(finished: &FinishedLaunch, integer_pool: Vec<i32>) -> Result<Rows, DeviceError> {
        let (integers, reals) = (finished.rows[0].integers()?, finished.rows[1].doubles()?);
        Ok(Rows { count: finished.items.len(), integers, reals, integer_pool, real_pool: finished.pools[1].doubles()? })
    }
}
