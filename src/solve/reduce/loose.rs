//! Reductions for boards with a scoring move.

use super::Reduced;
use crate::game::{Bitboard, Letter, PackedMove};
use crate::solve::context::Lines;

impl<L: Lines> Reduced<'_, L> {
    /// The scoring cells whose live lines all lack only that cell. A move there changes nothing else.
    #[inline(always)]
    pub fn find_loose_cells(&self) -> L::Cells {
        self.scoring & !self.geometry().cells(self.lines.live & !self.lines.one_gap)
    }

    #[inline(always)]
    fn remove_loose_cells(&mut self, cells: L::Cells) {
        self.keep_lines(!self.geometry().lines_through(cells));
        self.empty = self.empty & !cells;
        self.scoring = self.scoring & !cells;
    }

    /// **Loose points** (General with the bonus). Taking a loose cell keeps the turn, so the only
    /// use in leaving one is to end the turn by writing the letter that does not score. A cell that
    /// allows this is a *token*. One is enough, and the cheapest is best, so the rest are banked.
    ///
    /// When a token of k points is the only scoring move, it is set aside: the value is then
    /// `max(k + rest, -rest)`.
    #[inline(always)]
    pub(super) fn bank_loose_points(&mut self) {
        let loose = self.find_loose_cells();
        if loose.is_empty() {
            return;
        }
        let (mut token, mut token_points) = (L::Cells::EMPTY, 0);
        for index in loose.indices() {
            let cell = L::Cells::from_index(index);
            let with_s = self.count_points(PackedMove::new(index, Letter::S));
            let with_o = self.count_points(PackedMove::new(index, Letter::O));
            let mut points = with_s.max(with_o).cast_signed();
            if with_s.min(with_o) == 0 && (token_points == 0 || points < token_points) {
                (token, token_points, points) = (cell, points, token_points);
            }
            self.banked += points;
        }
        if loose == self.scoring {
            self.token_points = token_points;
            self.remove_loose_cells(loose);
        } else {
            self.kept_token_points = token_points;
            self.remove_loose_cells(loose ^ token);
        }
    }

    /// **Loose points cancel in pairs** (General without the bonus). Two loose cells of one point
    /// each are like two passes: when the opponent fills one, take the other.
    #[inline(always)]
    pub(super) fn cancel_loose_pairs(&mut self) {
        let one_gap = self.lines.one_gap;
        let shared =
            self.geometry().find_double_cells(one_gap) | self.cells_requiring_both(one_gap);
        let mut singles = self.find_loose_cells() & !shared;
        if let Some(unpaired) = singles.lowest_index().filter(|_| singles.count() % 2 == 1) {
            singles = singles ^ L::Cells::from_index(unpaired);
        }
        self.remove_loose_cells(singles);
    }

    /// **Barred lines** (Misère). A letter that completes a line does so for as long as its cell is
    /// empty, and writing it ends the game. Longer lines that require it there cannot matter.
    #[inline(always)]
    pub(super) fn drop_barred_lines(&mut self) {
        let one_gap = self.lines.one_gap;
        for letter in Letter::BOTH {
            let barred = self.cells_requiring(letter, one_gap);
            self.keep_lines(!self.geometry().lines_requiring(letter, barred, !one_gap));
        }
    }
}
