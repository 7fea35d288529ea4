//! What a kernel is written for.

/// How work-items share the elements of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Schedule {
    Item,
    /// A group runs one element and shares out its loops. If `split`, several groups share each top-level loop,
    /// and the kernel is launched once for each of those and once more to finish.
    Team {
        size: usize,
        split: bool,
    },
}

/// The kind of device that a kernel is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// Work-items take batches of elements from a counter, and each one's scratch is contiguous.
    pub cpu: bool,
    pub single_precision: bool,
    /// The driver's `exp`, `log` and `sin` are known to pass a NaN through unchanged.
    pub keeps_nan: bool,
    pub schedule: Schedule,
    /// No hints and no loops in strips, for a driver that rejected the tuned kernel.
    pub plain: bool,
}
