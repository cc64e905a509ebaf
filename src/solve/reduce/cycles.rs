//! Exchanges without the bonus move, where whoever takes first keeps ahead but for cycles.
//!
//! Think of each move as a vertex, and of each live line as tying together the moves that it lacks.
//! A one-gap line ties its move to the *ground* instead. Playing a move merges it with the ground.
//!
//! - A move of k points had k ties to the ground, so it uses up k - 1 of the graph's cycles.
//! - A move that does not score makes one cycle at most, and none on a quiet board.
//!
//! So **a player's lead, less the cycles**, rises by at least 1 with each move of theirs that scores,
//! does not fall with a safe one, and falls by at most 1 with the opponent's: not at all, if the
//! opponent moves on a quiet board.

use super::{Reduced, count};
use crate::solve::context::Lines;

/// The 2-core of the graph: what is left without its dead ends.
#[derive(Clone, Copy)]
pub struct Cycles<B> {
    pub cells: B,
    /// At least the number of independent cycles.
    pub count: i32,
}

impl<L: Lines> Reduced<'_, L> {
    #[inline(always)]
    pub(super) fn find_cycles(&self) -> Cycles<L::Cells> {
        let (geometry, ground) = (self.geometry(), self.lines.one_gap);
        let (mut lines, empty) = (self.lines.live, ground.splat(self.empty));
        loop {
            // The S moves and the O moves that two or more lines require.
            let (lasts, firsts) = (geometry.shift_forward(lines), geometry.shift_backward(lines));
            let ends = firsts | lasts;
            let s = ((firsts & lasts) | (ends & ends.other_directions())).all_directions() & empty;
            let o = (lines & lines.other_directions()).all_directions() & empty;
            let (first, last) = (geometry.shift_forward(s), geometry.shift_backward(s));
            // The ties of a line to a move that comes after another of its own, or after the ground.
            let to_first = lines & first & ground;
            let to_middle = lines & o & (ground | first);
            let to_last = lines & last & (ground | first | o);
            let kept = to_first | to_middle | to_last;
            if (kept ^ lines).is_empty() {
                // One such tie for each move makes a forest. Each of the others may close a cycle.
                // A tie across an edge of a wrapped board can lead to an earlier move, so it may too.
                let ordered = ground | lines.keep_flat_lines(&geometry.steps);
                let tied_s = geometry.shift_backward(to_first)
                    | geometry.shift_forward(if L::WRAPS { to_last & ordered } else { to_last });
                let tied_o = if L::WRAPS { to_middle & ordered } else { to_middle };
                let ties = ((to_first | to_last).count() + to_middle.count()).cast_signed();
                let count = ties - count(tied_s.middles()) - count(tied_o.middles());
                return Cycles { cells: (s | o).to_array()[0], count };
            }
            lines = kept;
        }
    }
}
