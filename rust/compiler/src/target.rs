//! What a kernel is written for.

use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Int(i32),
    Real(f64),
}

/// How work-items share the elements of a launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Schedule {
    #[default]
    Item,
    /// A CPU's work-item runs consecutive elements in the lanes of its vectors.
    Lanes,
    /// A group runs one element and shares out its loops. If `split`, several groups share each top-level loop,
    /// and the kernel is launched once for each of those and once more to finish.
    Team { size: usize, split: bool },
}

/// Where an element's scratch lies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Space {
    #[default]
    Global,
    Local,
    /// In local memory, with 16 bits for each integer. Storing one that needs more counts as running out of scratch.
    Narrow,
}

/// The most local memory that a work-item takes for its own scratch.
pub const MOST_OWN_LOCAL_BYTES: usize = 1024;

impl Space {
    pub fn integer_bytes(self) -> usize {
        if self == Space::Narrow { 2 } else { 4 }
    }

    /// Of so many integers and doubles.
    pub fn bytes(self, [integers, reals]: [usize; 2]) -> usize {
        self.integer_bytes() * integers + 8 * reals
    }
}

/// The kind of device that a kernel is written for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Target {
    /// Work-items take batches of elements from a counter, and each one's scratch is contiguous.
    pub cpu: bool,
    pub single_precision: bool,
    /// The driver's `exp`, `log` and `sin` are known to pass a NaN through unchanged.
    pub keeps_nan: bool,
    /// The driver's `floor`, `ceil`, `trunc` and `rint` are known to take any value.
    pub rounds_anything: bool,
    /// The driver takes NVIDIA's instructions for warps.
    pub has_warps: bool,
    /// The driver takes the built-in operations on vectors that Clang has had since version 14.
    pub has_clang_vectors: bool,
    /// The rows that one instruction of the device's matrix units makes in doubles, or zero.
    pub matrix_rows: usize,
    pub schedule: Schedule,
    pub space: Space,
    /// The doubles in a vector, if more than one. Unless they run elements, the lanes share out loops.
    pub lanes: usize,
    /// No hints and no loops in strips, for a driver that rejected the tuned kernel.
    pub plain: bool,
    /// For so little work that the build matters more: hardly any number is in the text, so edits leave it as it is.
    pub draft: bool,
    /// The driver is told to skip its own declarations of OpenCL's functions.
    pub declares_builtins: bool,
    /// With R's names and lines, for people.
    pub readable: bool,
}

/// Which of a plan's inputs are arguments of the kernel, and which share a buffer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Packing {
    /// The places of the arrays that stay arguments, or `None` if nothing is packed.
    pub(crate) apart: Option<BTreeSet<usize>>,
    /// How many literals there is room for beside the inputs.
    pub(crate) literal_arguments: usize,
    /// Likewise for the fields of a row, so that each can be written to a buffer of its own.
    pub(crate) column_arguments: usize,
}

/// What a device is given to build and run a plan.
#[derive(Debug)]
pub struct KernelSource {
    pub text: String,
    /// The constant tables that are too large for the text.
    pub tables: Vec<u8>,
    /// The numbers that are not in the text: those in a buffer, and those that are arguments.
    pub literals: Vec<u8>,
    pub arguments: Vec<Literal>,
}
