//! Work on large pieces of the host's memory, for which one thread is too slow.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};
use std::thread;

use crate::lock;
use crate::process::prefer_huge_pages;

/// The size of a huge page.
pub(crate) const CHUNK: usize = 2 << 20;
pub(crate) const LEAST_CHUNK: usize = 256 << 10;
pub(crate) const MOST_THREADS: usize = 8;
/// Fewer bytes do not repay the start of a thread.
const BYTES_PER_THREAD: usize = 1 << 20;

static MAX_THREADS: AtomicUsize = AtomicUsize::new(usize::MAX);

/// Limits the threads that one transfer uses, the caller's included. A driver's own threads are not affected.
pub fn set_max_threads(threads: usize) {
    MAX_THREADS.store(threads, Ordering::Relaxed);
}

pub(crate) fn threads_for(bytes: usize) -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    let cores = *CORES.get_or_init(|| thread::available_parallelism().map_or(1, usize::from));
    (bytes / BYTES_PER_THREAD).min(cores).min(MAX_THREADS.load(Ordering::Relaxed)).clamp(1, MOST_THREADS)
}

/// Has the system supply the pages of fresh memory now, which can take longer than a download into it. Some of the
/// bytes become zero.
pub fn fault_in<'f>(fresh: impl IntoIterator<Item = &'f mut [u8]>) {
    const PAGE: usize = 4096;
    let pieces: Vec<_> = fresh.into_iter().flat_map(pieces_of).collect();
    let bytes = pieces.iter().map(|piece| piece.len()).sum();
    share_out(pieces, bytes, |piece| piece.iter_mut().step_by(PAGE).for_each(|byte| *byte = 0));
}

/// Fills each part from its offset in `source`.
pub(crate) fn copy_parts(source: &[u8], parts: Vec<(usize, &mut [u8])>) {
    let (mut pieces, mut bytes) = (Vec::new(), 0);
    for (mut offset, part) in parts {
        bytes += part.len();
        for piece in pieces_of(part) {
            let from = &source[offset..offset + piece.len()];
            offset += piece.len();
            pieces.push((from, piece));
        }
    }
    share_out(pieces, bytes, |(from, piece)| piece.copy_from_slice(from));
}

/// In order, and cut so that no two threads fault on one huge page. The ends have small pages, each of which takes a
/// fault, so they are cut more finely.
fn pieces_of(bytes: &mut [u8]) -> impl Iterator<Item = &mut [u8]> {
    prefer_huge_pages(bytes);
    let (head, rest) = bytes.split_at_mut(bytes.as_ptr().align_offset(CHUNK).min(bytes.len()));
    let (middle, tail) = rest.split_at_mut(rest.len() / CHUNK * CHUNK);
    head.chunks_mut(LEAST_CHUNK).chain(middle.chunks_mut(CHUNK)).chain(tail.chunks_mut(LEAST_CHUNK))
}

fn share_out<T: Send>(pieces: Vec<T>, bytes: usize, work: impl Fn(T) + Sync) {
    let pieces = Mutex::new(pieces.into_iter());
    let take_turns = || {
        while let Some(piece) = { lock(&pieces).next() } {
            work(piece);
        }
    };
    thread::scope(|scope| {
        // The share of a thread that cannot be started falls to the rest.
        (1..threads_for(bytes)).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, take_turns)));
        take_turns();
    });
}
