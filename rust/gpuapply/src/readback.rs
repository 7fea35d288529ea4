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

pub struct Rows {
    pub integers: Vec<i32>,
    pub reals: Vec<f64>,
    pub integer_pool: Vec<i32>,
    pub real_pool: Vec<f64>,
}

impl Rows {
    pub fn of(finished: &FinishedLaunch) -> Result<Rows, DeviceError> {
        let (integers, reals) = (finished.rows[0].integers()?, finished.rows[1].doubles()?);
        Ok(Rows {
            integers,
            reals,
            integer_pool: finished.pools[0].integers()?,
            real_pool: finished.pools[1].doubles()?,
        })
    }
}
