//! Parts of a board in which nothing can be forced, so that only the number of their cells counts.

use super::Reduced;
use crate::game::{Bitboard, Variant};
use crate::solve::ablation::SearchFeature;
use crate::solve::context::Lines;

impl<L: Lines> Reduced<'_, L> {
    /// **Idle parts are passes.** A part is idle if either player can treat its cells as passes and
    /// lose nothing by it: make a pass there when one is needed, and meet anything else that the
    /// opponent does there with moves that use up passes in pairs.
    ///
    /// - *Simple: quiet, with no core.* There is always a safe move, and an unsafe one loses.
    /// - *Misère, and Reverse without the bonus: no core.* Each cell has a letter that completes
    ///   nothing, and the other letter gains no tempo. With the bonus it does, so no part is idle.
    /// - *General: quiet, and no cell is contested.* Each cell then has a letter that is always
    ///   safe. If points are offered, take them two at a time. When just one is left, take none but
    ///   spoil it, which is a pass in answer to a pass.
    /// - *General without the bonus: quiet, with no core and no cycle.* Whenever the opponent's move
    ///   there leaves points on offer, take some, which is a pass in answer to a pass. To pass, take
    ///   points or play safe. The lead in that part then never falls below its [cycles](super::cycles).
    #[inline(always)]
    pub(super) fn drop_idle_parts(&mut self) {
        let (rules, live) = (self.context.rules, self.lines.live);
        let seeds = match (rules.variant(), rules.bonus()) {
            (Variant::Simple, _)
                if self.scoring.is_empty() && self.uses(SearchFeature::InertLines) =>
            {
                return self.drop_inert_lines();
            }
            (Variant::General, true) => self.cells_requiring_both(live) | self.scoring,
            (Variant::General | Variant::Simple, _) => {
                self.core.cells | self.cycles.cells | self.scoring
            }
            (Variant::Reverse, true) => return,
            (Variant::Reverse | Variant::Misere, _) => self.core.cells,
        };
        self.keep_lines(self.flood_fill(seeds, live, self.empty));
    }

    /// Two stronger forms of the rule, for a quiet board under Simple rules.
    ///
    /// **Locked cells join no parts.** They are never filled, so lines that share only a locked cell
    /// do not affect each other. A part that is connected to no other core cell is idle: if it had
    /// no safe move, its cells would be in the core.
    ///
    /// **Inert lines are dropped.** Call a cell *active* if it is contested, or shares a three-gap
    /// line with an active cell, and call a line with no active cell *inert*. In an inactive cell the
    /// letter that no line requires is always safe. The other letter is unsafe while the cell is on a
    /// line that is not inert, since those have two gaps, and after that it affects inert lines alone.
    /// So inert lines never change which cells can be filled, nor what that does to the other lines.
    #[inline(always)]
    fn drop_inert_lines(&mut self) {
        let (geometry, locked) = (self.geometry(), self.find_locked_cells());
        let (unlocked, locks) =
            (self.empty & !locked, geometry.find_lines_with_two(self.lines.live.splat(locked)));
        let locks = locks & self.lines.two_gaps;
        self.keep_lines(
            self.flood_fill(self.core.cells & unlocked, self.lines.live, unlocked) | locks,
        );
        let (live, three_gaps) = (self.lines.live, self.lines.live & !self.lines.two_gaps);
        let contested = self.cells_requiring_both(live) & unlocked;
        let active = geometry.cells(self.flood_fill(contested, three_gaps, unlocked)) & unlocked;
        self.keep_lines(geometry.lines_through(active | contested) | locks);
    }

    /// Those of `lines` that are connected to `seeds` by way of `lines` and `cells`.
    #[inline(always)]
    pub fn flood_fill(&self, seeds: L::Cells, lines: L, cells: L::Cells) -> L {
        let (geometry, cells) = (self.geometry(), lines.splat(cells));
        let mut reached = lines & geometry.lines_through(seeds);
        loop {
            let frontier = (geometry.spread(reached) | reached).all_directions() & cells;
            let next = lines & (geometry.spread(frontier) | frontier);
            if (next ^ reached).is_empty() | (next ^ lines).is_empty() {
                return next;
            }
            reached = next;
        }
    }
}
