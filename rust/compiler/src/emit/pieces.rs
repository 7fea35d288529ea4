//! Cuts a GPU's draft into *pieces*: runs of statements that are written as functions. A driver's time for a function
//! grows with the square of its size.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Def, Stmt, Var};
use crate::plan::Plan;

/// Smaller pieces cost a driver more in calls than they save it.
const SMALLEST_PIECE: usize = 250;
const LARGEST_PIECE: usize = 700;
/// Sizes count statements, and these stand for several.
const CALL_SIZE: usize = 5;
const LOOP_SIZE: usize = 8;

pub struct Piece {
    pub statements: usize,
    /// The scalars that it defines for later code.
    pub results: Vec<Var>,
}

/// By the place of the first statement.
pub type Pieces = FxHashMap<usize, Piece>;

/// A statement of the block that is being cut.
struct Member<'p> {
    stmt: &'p Stmt,
    places: Range<usize>,
    /// What it adds to its function, once its own parts are set apart.
    size: usize,
}

struct Cutter<'p> {
    plan: &'p Plan,
    repeated: &'p FxHashSet<usize>,
    last_reads: FxHashMap<Var, usize>,
    pieces: Pieces,
}

/// The statements at the `repeated` places are functions already.
pub fn pieces(plan: &Plan, repeated: &FxHashSet<usize>) -> Pieces {
    let (main, (last_reads, pieces)) = (&plan.program.main, Default::default());
    let mut cutter = Cutter { plan, repeated, last_reads, pieces };
    cutter.note_reads(&main.block, &mut 0);
    cutter.last_reads.extend(main.results.iter().map(|&result| (result, usize::MAX)));
    cutter.cut(&main.block, &mut 0);
    cutter.pieces
}

impl<'p> Cutter<'p> {
    fn note_reads(&mut self, block: &[Stmt], place: &mut usize) {
        for stmt in block {
            self.last_reads.extend(stmt.operands(&self.plan.program.vars).into_iter().map(|var| (var, *place)));
            *place += 1;
            stmt.blocks().for_each(|inner| self.note_reads(inner, place));
            // A pass ends after the loop's last statement, and before whatever follows the loop.
            self.last_reads.extend(stmt.yields().into_iter().map(|var| (var, *place)));
        }
    }

    /// Returns the size that remains in the block's own function.
    fn cut(&mut self, block: &'p [Stmt], place: &mut usize) -> usize {
        let members: Vec<Member> = block.iter().map(|stmt| self.member(stmt, place)).collect();
        let (mut rest, mut remaining) = (&members[..], members.iter().map(|member| member.size).sum::<usize>());
        while remaining > LARGEST_PIECE && !rest.is_empty() {
            let Some(piece) = self.first_piece(rest) else {
                rest = &rest[1..];
                continue;
            };
            let (taken, others) = rest.split_at(piece.statements);
            remaining -= taken.iter().map(|member| member.size).sum::<usize>() - CALL_SIZE;
            self.pieces.insert(taken[0].places.start, piece);
            rest = others;
        }
        remaining
    }

    fn member(&mut self, stmt: &'p Stmt, place: &mut usize) -> Member<'p> {
        let start = *place;
        *place += 1;
        let inner: usize = stmt.blocks().map(|inner| self.cut(inner, place)).sum();
        let own = if matches!(stmt, Stmt::For(_) | Stmt::Loop { .. }) { LOOP_SIZE } else { 1 };
        Member {
            stmt,
            places: start..*place,
            size: if self.repeated.contains(&start) { CALL_SIZE } else { own + inner },
        }
    }

    /// Of the runs that start with the first member, the one that hands on the fewest values for its size.
    fn first_piece(&self, members: &[Member]) -> Option<Piece> {
        let vars = &self.plan.program.vars;
        let is_private =
            |var: &Var| matches!(vars.def(*var), Def::Pack(_)) && !self.plan.memory.slot_of.contains_key(var);
        let (mut live, mut size, mut runs) = (Vec::new(), 0, Vec::new());
        for (statements, member) in (1..).zip(members) {
            live.extend(member.stmt.results().into_iter().filter(|var| !vars.ty(*var).is_array() || is_private(var)));
            live.retain(|var| self.last_reads.get(var).is_some_and(|&last| last >= member.places.end));
            size += member.size;
            // A private array ends with its function.
            if size >= SMALLEST_PIECE && !live.iter().any(is_private) {
                runs.push((Piece { statements, results: live.clone() }, size));
            }
            if size >= LARGEST_PIECE {
                break;
            }
        }
        let cost = |(piece, size): &(Piece, usize)| (piece.results.len() + CALL_SIZE) * LARGEST_PIECE / size;
        runs.into_iter().min_by_key(cost).map(|(piece, _)| piece)
    }
}
