//! The core: the cells where a player can be forced into harm. It only shrinks as a game goes on.

use super::Reduced;
use crate::game::{Bitboard, Variant};
use crate::solve::context::Lines;

/// The cells of the core, and the lines that hold them there.
#[derive(Clone, Copy)]
pub struct Core<L: Lines> {
    pub cells: L::Cells,
    pub lines: L,
    /// The cells that are the middle of one of those lines and the end of another that crosses it.
    pub crossings: L::Cells,
}

impl<L: Lines> Core<L> {
    #[inline(always)]
    pub(super) fn none(any_lines: L) -> Self {
        let none = L::Cells::EMPTY;
        Self { cells: none, lines: any_lines.splat(none), crossings: none }
    }
}

impl<L: Lines> Reduced<'_, L> {
    /// Finds the core, which must lie within `superset`: the core of any earlier position does.
    #[inline(always)]
    pub fn find_core(&mut self, superset: L::Cells) {
        let rules = self.context.rules;
        self.core = match rules.variant() {
            Variant::General | Variant::Simple => self.find_poison_core(superset),
            Variant::Reverse | Variant::Misere => self.find_mine_core(),
        };
        if rules.variant() == Variant::General && !rules.bonus() {
            self.cycles = self.find_cycles();
        }
    }

    /// **The poison core** (General and Simple) holds every cell that can still be empty when the
    /// board is quiet and has no safe move.
    ///
    /// Each cell is then the middle of a two-gap line and an end of another, whose other gaps are
    /// such cells too. Either the two lines cross, or they overlap as in `S..S`. So start from the
    /// cells that do not score, and remove those that meet neither case, down to the fixed point.
    #[inline(always)]
    pub(super) fn find_poison_core(&self, superset: L::Cells) -> Core<L> {
        let (geometry, live) = (self.geometry(), self.lines.live);
        let mut cells = live.splat(superset & self.empty & !self.scoring);
        loop {
            let lines = live & geometry.find_lines_with_two(cells);
            let crossed = geometry.find_crossed_lines(lines) & cells;
            let kept = (crossed | geometry.find_overlapping_lines(lines & cells)).all_directions();
            debug_assert!((kept & !cells).is_empty(), "the core must only shrink");
            if (kept ^ cells).is_empty() {
                return Core { cells: cells.to_array()[0], lines, crossings: crossed.middles() };
            }
            cells = kept;
        }
    }

    /// **The mine core** (Reverse and Misère) holds every cell that can come to be mined. That takes
    /// two one-gap lines, and they must cross: in one direction, the cell's neighbour would have to
    /// be an S for one and an O for the other.
    #[inline(always)]
    fn find_mine_core(&self) -> Core<L> {
        let (geometry, live) = (self.geometry(), self.lines.live);
        let cells = geometry.find_crossed_lines(live).middles() & self.empty;
        Core { cells, lines: live & geometry.lines_through(cells), crossings: cells }
    }

    /// The *locked* cells (Simple): the largest set of core cells that poison each other. None of
    /// them can be filled first, so they stay poisoned until the game ends.
    #[inline(always)]
    pub(super) fn find_locked_cells(&self) -> L::Cells {
        let (geometry, mut lines) = (self.geometry(), self.core.lines & self.lines.two_gaps);
        let empty = lines.splat(self.empty);
        loop {
            let cells = geometry.find_contested_cells(lines) & empty;
            let kept = lines & geometry.find_lines_with_two(cells);
            if (kept ^ lines).is_empty() {
                return cells.to_array()[0];
            }
            lines = kept;
        }
    }
}
