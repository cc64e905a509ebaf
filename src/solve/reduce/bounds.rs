//! What a reduced board is worth, as far as that shows without a search.

use super::core::Core;
use super::{Reduced, count};
use crate::game::{Bitboard, Letter, Variant};
use crate::solve::ablation::SearchFeature;
use crate::solve::context::Lines;
use crate::solve::value::Bounds;

impl<L: Lines> Reduced<'_, L> {
    /// The bounds on the value, without banked points or a token that is set aside.
    #[inline(always)]
    pub fn compute_bounds(&self) -> Bounds {
        match (self.context.rules.variant(), self.context.rules.bonus()) {
            (Variant::General, true) => self.compute_general_bounds(),
            (Variant::General, false) => self.compute_no_bonus_bounds(),
            (Variant::Simple, _) => self.compute_simple_bounds(),
            (Variant::Reverse, _) => self.compute_reverse_bounds(),
            (Variant::Misere, _) => self.compute_misere_bounds(),
        }
    }

    /// The number of live lines if there are any `cells`, and otherwise 0.
    #[inline(always)]
    pub(super) fn count_lines_if_any(&self, cells: L::Cells) -> i32 {
        if cells.is_empty() { 0 } else { self.lines.live.count().cast_signed() }
    }

    /// **The core bounds the loss** (General with the bonus). Take every point on offer, and play
    /// safe while that is possible. The opponent scores nothing until only core cells are empty, and
    /// from then on only core lines. Not [all of those](Self::bound_loss), either. On a quiet board the
    /// opponent can do the same.
    ///
    /// **Traps cost one point.** If the core has no crossing, the cells left over are separate traps
    /// `S..S`. However many there are, they cost whoever has to open the first exactly one point. And
    /// they come in pairs, so the player with the last move of a full board never has to, unless a
    /// point was offered earlier, which pays for it. With points on offer, count the cells that are
    /// left once they are taken: any more that turn up pay likewise.
    #[inline(always)]
    fn compute_general_bounds(&self) -> Bounds {
        let risk = if self.uses(SearchFeature::CoreBounds) {
            self.bound_loss(&self.core)
        } else {
            self.count_lines_if_any(self.core.cells)
        };
        if self.scoring.is_empty() {
            let (traps_only, otherwise) = (self.last_mover_bounds(), Bounds::symmetric(risk));
            return std::hint::select_unpredictable(self.has_traps_only(), traps_only, otherwise);
        }
        let doubles = self.geometry().find_double_cells(self.lines.one_gap) & self.scoring;
        let offered = count(self.scoring) + count(doubles);
        let opens_trap = 1 - (count(self.empty ^ self.scoring) & 1);
        let taking = offered - if self.has_traps_only() { opens_trap } else { risk };
        let lower = self.get_token_floor().map_or(taking, |floor| floor.max(taking));
        Bounds { lower, upper: self.lines.live.count().cast_signed() }
    }

    /// The most that take and play safe can lose to `core`. Whichever letter a core cell gets spoils a
    /// core line. A line can be the one for two cells, or for three if it lies wholly in the core.
    #[inline(always)]
    pub(super) fn bound_loss(&self, core: &Core<L>) -> i32 {
        let [first, middle, last] = self.geometry().lines_by_offset(core.cells);
        let (cell_count, inner_count) =
            (core.cells.count(), (core.lines & first & middle & last).count());
        let spoiled =
            cell_count.div_ceil(3).max(cell_count.saturating_sub(inner_count).div_ceil(2));
        let has_traps_only = core.crossings.is_empty() & self.uses(SearchFeature::Parity);
        let loss = if has_traps_only { cell_count.min(1) } else { core.lines.count() - spoiled };
        loss.cast_signed()
    }

    /// **A token is worth half.** Taking its k points and declining it give `k + rest` and `-rest`,
    /// and one of these is at least k/2.
    #[inline(always)]
    pub fn get_token_floor(&self) -> Option<i32> {
        let points = self.token_points.max(self.kept_token_points);
        (points > 0).then_some((points + 1) >> 1)
    }

    /// Whether there is a core, and it has no crossing.
    #[inline(always)]
    fn has_traps_only(&self) -> bool {
        !self.core.cells.is_empty()
            & self.core.crossings.is_empty()
            & self.uses(SearchFeature::Parity)
    }

    /// 0 or 1 for whoever would make the last move of a full board.
    #[inline(always)]
    fn last_mover_bounds(&self) -> Bounds {
        Bounds { lower: self.parity() - 1, upper: self.parity() }
    }

    /// **Cycles and the core bound the loss** (General without the bonus). Take points when there
    /// are any, and play safe when that is possible. Then the lead, less the [cycles](super::cycles),
    /// is no lower by the next turn, unless the move had to offer points. The opponent can do the
    /// same, once the mover has had the first take.
    ///
    /// The first take gains 1 more if it leaves the board quiet, or 2 more if it is of two lines.
    #[inline(always)]
    fn compute_no_bonus_bounds(&self) -> Bounds {
        if !self.uses(SearchFeature::CoreBounds) {
            let active = self.core.cells | self.cycles.cells | self.scoring;
            return Bounds::symmetric(self.count_lines_if_any(active));
        }
        let live = self.lines.live.count().cast_signed();
        let (has_offer, cycles) = (i32::from(!self.scoring.is_empty()), self.cycles.count);
        let lower = self.count_first_take() - cycles - self.count_forced_offers(self.parity());
        let upper = has_offer + cycles + self.count_forced_offers(1 - self.parity());
        Bounds { lower, upper }.meet(Bounds::symmetric(live))
    }

    #[inline(always)]
    fn count_first_take(&self) -> i32 {
        let (one_gap, two_gaps) = (self.lines.one_gap, self.lines.two_gaps);
        if self.scoring.is_empty() {
            return 0;
        } else if !(self.geometry().find_double_cells(one_gap) & self.scoring).is_empty() {
            return 2;
        }
        let mut safe_takes = L::Cells::EMPTY;
        for letter in Letter::BOTH {
            let takes = self.cells_requiring(letter, one_gap);
            safe_takes = safe_takes | (takes & !self.cells_requiring(letter, two_gaps));
        }
        i32::from(!safe_takes.is_empty() && self.scoring.count() == 1)
    }

    /// How often a player without the bonus can have to offer points. Each time uses up two cells of
    /// the core. A player of `parity` 1 faces odd numbers of cells and is never left with traps alone,
    /// so needs a third cell, and can fill a crossing each time.
    #[inline(always)]
    fn count_forced_offers(&self, parity: i32) -> i32 {
        let cell_count = count(self.core.cells);
        if parity == 1 && self.uses(SearchFeature::Parity) {
            ((cell_count - 1) / 2).min(count(self.core.crossings))
        } else {
            cell_count / 2
        }
    }

    /// **Locked poison** (Simple). Cells that are poisoned by lines whose gaps are all such cells
    /// stay poisoned, so the game ends when the safe moves run out. If the whole core is locked,
    /// every other cell will be filled, and the number of moves is known.
    ///
    /// **Traps come in pairs.** If the core has no crossing, an even number of cells is left over,
    /// so the player with the last move of a full board cannot lose, and wins if one trap is set.
    #[inline(always)]
    fn compute_simple_bounds(&self) -> Bounds {
        let (core, two_gaps) = (self.core, self.lines.two_gaps);
        if !self.scoring.is_empty() {
            Bounds::exactly(1)
        } else if core.cells.is_empty() {
            Bounds::exactly(0)
        } else if !self.uses(SearchFeature::Parity) {
            Bounds::symmetric(1)
        } else if self.has_traps_only() {
            match self.geometry().find_overlapping_lines(two_gaps).is_empty() {
                true => self.last_mover_bounds(),
                false => self.count_to_end(L::Cells::EMPTY),
            }
        } else if self.cells_requiring_both(core.lines & two_gaps) & core.cells == core.cells {
            self.count_to_end(core.cells)
        } else {
            Bounds::symmetric(1)
        }
    }

    /// The result of a game that lasts until only `unfilled` is empty, and that the next mover loses.
    #[inline(always)]
    pub(super) fn count_to_end(&self, unfilled: L::Cells) -> Bounds {
        Bounds::exactly((count(self.empty & !unfilled) & 1) * 2 - 1)
    }
}
