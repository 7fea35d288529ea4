//! Finds the statements that are worth writing as functions of their own. Inlining leaves many copies of the same
//! code, and a driver's time grows at least as fast as what it is given.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use crate::ir::{Def, Program, Stmt};

/// A kernel of fewer statements builds quickly as it is, and is fastest in one piece.
const SMALL_KERNEL: usize = 600;
/// A call costs about as much as a few dozen statements, which a loop or a long stretch of code hides.
const SMALLEST_WITH_LOOP: usize = 20;
const SMALLEST_STRAIGHT: usize = 60;
const LEAST_SAVING: usize = 40;
/// Smaller pieces cost a driver more in calls than they save it.
const PIECE_WITH_LOOP: usize = 150;
const STRAIGHT_PIECE: usize = 200;
const CALL_SIZE: usize = 5;

/// Statements of one outline have the same operations in the same order, so they are likely to have the same text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Outline {
    hash: u64,
    size: usize,
    has_loop: bool,
}

/// The places, in the order of writing, of the statements that recur and, if `in_pieces`, of all that are large.
pub fn statements_apart(program: &Program, in_pieces: bool) -> FxHashSet<usize> {
    let mut outlines = Vec::new();
    program.main.block.iter().for_each(|stmt| outline(program, stmt, &mut outlines));
    let mut apart = repeated(&outlines);
    if in_pieces {
        cut_into_pieces(&outlines, 0..outlines.len(), &mut apart);
    }
    apart
}

/// Sets apart the statements at these `places` that are large without their own parts. Returns the size that remains.
fn cut_into_pieces(outlines: &[Outline], places: Range<usize>, apart: &mut FxHashSet<usize>) -> usize {
    let (mut place, mut remaining) = (places.start, 0);
    while place < places.end {
        let Outline { size, has_loop, .. } = outlines[place];
        let own = 1 + cut_into_pieces(outlines, place + 1..place + size, apart);
        if own >= if has_loop { PIECE_WITH_LOOP } else { STRAIGHT_PIECE } {
            apart.insert(place);
        }
        remaining += if apart.contains(&place) { CALL_SIZE } else { own };
        place += size;
    }
    remaining
}

fn repeated(outlines: &[Outline]) -> FxHashSet<usize> {
    if outlines.len() < SMALL_KERNEL {
        return FxHashSet::default();
    }
    let is_large = |found: &Outline| found.size >= if found.has_loop { SMALLEST_WITH_LOOP } else { SMALLEST_STRAIGHT };
    let (mut copies, mut place) = (FxHashMap::<Outline, usize>::default(), 0);
    while let Some(found) = outlines.get(place) {
        let seen = copies.entry(*found).or_default();
        *seen += 1;
        // What is inside a copy goes with it.
        place += if *seen > 1 && is_large(found) { found.size } else { 1 };
    }
    let pays =
        |found: &Outline| is_large(found) && copies.get(found).is_some_and(|n| (n - 1) * found.size >= LEAST_SAVING);
    outlines.iter().enumerate().filter(|(_, found)| pays(found)).map(|(place, _)| place).collect()
}

fn outline(program: &Program, stmt: &Stmt, outlines: &mut Vec<Outline>) {
    let (place, mut hasher) = (outlines.len(), FxHasher::default());
    let mut has_loop = matches!(stmt, Stmt::For(_) | Stmt::Loop { .. });
    outlines.push(Outline { hash: 0, size: 1, has_loop });
    discriminant(stmt).hash(&mut hasher);
    match stmt {
        Stmt::Let(var) => {
            if let Def::Op(op, _) = program.vars.def(*var) {
                op.hash(&mut hasher);
            }
        }
        Stmt::Call { routine, .. } => routine.hash(&mut hasher),
        _ => {}
    }
    for inner in stmt.blocks().flatten() {
        let at = outlines.len();
        outline(program, inner, outlines);
        outlines[at].hash(&mut hasher);
        has_loop |= outlines[at].has_loop;
    }
    outlines[place] = Outline { hash: hasher.finish(), size: outlines.len() - place, has_loop };
}
