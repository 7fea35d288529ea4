//! Inputs that a CPU reads where they are. OpenCL does not define two buffers over the same host memory, so each
//! stretch of it gets one.

use std::ops::Range;
use std::sync::{Arc, Weak};

use crate::Result;
use crate::pool::Block;

/// The addresses under each live buffer.
#[derive(Default)]
pub(crate) struct Borrowed(Vec<(Range<usize>, Weak<Block>)>);

impl Borrowed {
    /// The block over exactly these bytes, which is made if need be. `None` if another lies over a part of them.
    pub(crate) fn block_over(
        &mut self,
        bytes: &[u8],
        create: impl FnOnce() -> Result<Arc<Block>>,
    ) -> Result<Option<Arc<Block>>> {
        let wanted = bytes.as_ptr().addr()..bytes.as_ptr().addr() + bytes.len();
        self.0.retain(|(_, block)| block.strong_count() > 0);
        if let Some((held, block)) = self.0.iter().find(|(held, _)| held.start < wanted.end && wanted.start < held.end)
        {
            return Ok(block.upgrade().filter(|_| *held == wanted));
        }
        let block = create()?;
        self.0.push((wanted, Arc::downgrade(&block)));
        Ok(Some(block))
    }
}
