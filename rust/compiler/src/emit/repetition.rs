//! Finds the statements that are worth writing as functions of their own. Inlining leaves many copies of the same
//! code, and a driver's time grows at least as fast as what it is given.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use crate::ir::{Def, Program, Stmt};

/// A kernel of fewer statements builds quickly as it is, and is fastest in one piece.
const SMALL_KERNEL: usize = 600;
/// A call costs about as much as a few dozen statements, which a loop or a long stretch of code hides.
const SMALLEST_WITH_LOOP: usize = 20;
const SMALLEST_STRAIGHT: usize = 60;
const LEAST_SAVING: usize = 40;

/// Statements of one outline have the same operations in the same order, so they are likely to have the same text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Outline {
    hash: u64,
    size: usize,
    has_loop: bool,
}

/// The places, in the order of writing, of the statements that recur.
pub fn repeated(program: &Program) -> FxHashSet<usize> {
    let mut outlines = Vec::new();
    program.main.block.iter().for_each(|stmt| outline(program, stmt, &mut outlines));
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
