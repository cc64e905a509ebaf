//! Bounds under Reverse and Misère rules, where a player comes to harm only once every cell is mined.

use super::{Reduced, count};
use crate::game::Bitboard;
use crate::solve::ablation::SearchFeature;
use crate::solve::context::Lines;
use crate::solve::value::Bounds;

impl<L: Lines> Reduced<'_, L> {
    /// **Mines bound the loss** (Reverse). Complete a line only when every cell is mined, and then
    /// with the cheaper letter. With the bonus that costs a point for each mine, and an *excess* at
    /// cells where both letters may complete several lines. Without it the two players share the
    /// mines, and each of the opponent's costs a point too.
    ///
    /// With the bonus the opponent can buy an extra move, which may save one mine and changes whose
    /// turn it is at the end. But each costs at least the point that it can gain.
    #[inline(always)]
    pub(super) fn compute_reverse_bounds(&self) -> Bounds {
        if self.core.cells.is_empty() || !self.uses(SearchFeature::CoreBounds) {
            return Bounds::symmetric(self.count_lines_if_any(self.core.cells));
        }
        let excess = self.count_excess();
        let mut losses = self.count_max_mines();
        for mines in &mut losses {
            *mines = match (self.context.rules.bonus(), self.uses(SearchFeature::Parity)) {
                (true, _) => (*mines + excess).max(0),
                (false, _) if *mines <= 0 => 0,
                (false, true) => (*mines & 1) + excess,
                (false, false) => 1 + excess,
            };
        }
        Bounds { lower: -losses[0], upper: losses[1] }
    }

    /// The points beyond the first that the cheaper letter can cost, over all core cells.
    #[inline(always)]
    fn count_excess(&self) -> i32 {
        let lines = self.core.lines;
        if ((lines & lines.other_directions()).middles() & self.core.cells).is_empty() {
            return 0;
        }
        let [by_s, by_o] = self.geometry().count_lines_at_cells::<4>(lines);
        let mut excess = 0;
        for level in 1..4 {
            excess += count(by_s[level] & by_o[level] & self.core.cells);
        }
        excess
    }

    /// **Mines stay mined** (Misère). If the whole core is mined, every other cell will be filled,
    /// and whoever moves next loses. A player who can be left with no mine does not lose.
    #[inline(always)]
    pub(super) fn compute_misere_bounds(&self) -> Bounds {
        let core = self.core.cells;
        if core.is_empty() {
            Bounds::exactly(0)
        } else if self.uses(SearchFeature::Parity)
            && self.cells_requiring_both(self.lines.one_gap) & core == core
        {
            self.count_to_end(core)
        } else if self.uses(SearchFeature::CoreBounds) {
            let [own, opposing] = self.count_max_mines();
            Bounds { lower: -own.clamp(0, 1), upper: opposing.clamp(0, 1) }
        } else {
            Bounds::symmetric(1)
        }
    }

    /// The maximum number of cells that can be left, all mined, at a turn of the mover and at one of the opponent.
    /// Below 1, that never happens.
    ///
    /// **Mines take time.** A move fills one gap at most of the two lines that would mine a cell. So
    /// the mover can fill a core cell that is not mined yet, and then one that is three moves from
    /// it. The opponent can fill one that is two moves from it, and then one that is four.
    ///
    /// **Turns alternate**, so each player only ever faces an odd number of cells, or an even one.
    #[inline(always)]
    fn count_max_mines(&self) -> [i32; 2] {
        let (core, now) = (self.core.cells, self.lines.one_gap);
        let soon = now | self.lines.two_gaps;
        let (s_now, s_soon) = (self.geometry().ends(now), self.geometry().ends(soon));
        let (o_now, o_soon) = (now.middles(), soon.middles());
        // The core cells that are at least one, two, three and four moves from being mined.
        let distant = [
            core & !(s_now & o_now),
            core & !((s_now & o_soon) | (s_soon & o_now)),
            core & !(s_now | o_now | (s_soon & o_soon)),
            core & !(s_soon | o_soon),
        ];
        let mut max_mines = [count(core); 2];
        for (side, mines) in max_mines.iter_mut().enumerate() {
            *mines -= count(distant[side]).min(1 + i32::from(!distant[side + 2].is_empty()));
            if self.uses(SearchFeature::Parity) {
                *mines -= (*mines + self.parity() + side as i32) & 1;
            }
        }
        max_mines
    }
}
