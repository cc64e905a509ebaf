//! Cuts a board down to what decides its value, and bounds that value without a search.
//!
//! Each rule has its argument beside it, in these terms (see the glossary of `docs/method.md`):
//!
//! - A line is *live* if it can still become SOS. Its empty cells are its *gaps*.
//! - A board is *quiet* if no move completes a line, and a move is *safe* if it makes no one-gap line.
//! - A cell is *contested* if live lines require both letters there, *poisoned* if neither letter is
//!   safe there, and *mined* if both complete a line.
//! - A *part* is a set of live lines that shares no gap with the others.
//! - A *pass* is a move in an empty cell on no live line.

mod bounds;
mod core;
mod cycles;
mod idle;
mod loose;
mod mines;
mod tempo;

use self::core::Core;
use self::cycles::Cycles;
use super::ablation::SearchFeature;
use super::context::{Lines, SearchContext};
use crate::game::{Bitboard, Board, Geometry, Letter, LiveLines, MoveSet, PackedMove, Variant};

/// A board as its live lines and empty cells, with the structures that the rules derive from them.
pub struct Reduced<'a, L: Lines> {
    context: &'a SearchContext<L>,
    pub empty: L::Cells,
    pub lines: LiveLines<L>,
    /// The cells where some letter completes a line.
    pub scoring: L::Cells,
    /// Empty until [`Reduced::find_core`].
    pub core: Core<L>,
    /// Likewise, and only under General rules without the bonus.
    pub cycles: Cycles<L::Cells>,
    /// Points that the mover has taken for free.
    pub banked: i32,
    /// The points of a token that was the only scoring move and has been set aside, or 0.
    pub token_points: i32,
    /// The points of a token that is still on the board, or 0.
    kept_token_points: i32,
}

impl<'a, L: Lines> Reduced<'a, L> {
    /// Classifies the lines of `board`, and applies no reduction yet.
    #[inline(always)]
    pub fn new(context: &'a SearchContext<L>, board: Board<L::Cells>) -> Self {
        let (empty, lines) = (board.empty(), context.geometry.classify_lines(board));
        let is_quiet = lines.one_gap.is_empty();
        let scoring =
            if is_quiet { L::Cells::EMPTY } else { context.geometry.cells(lines.one_gap) & empty };
        Self {
            context,
            empty,
            lines,
            scoring,
            core: Core::none(lines.live),
            cycles: Cycles { cells: L::Cells::EMPTY, count: 0 },
            banked: 0,
            token_points: 0,
            kept_token_points: 0,
        }
    }

    /// Applies the reductions of boards with a scoring move.
    #[inline(always)]
    pub fn reduce_scoring_moves(&mut self) {
        if !self.scoring.is_empty() && self.uses(SearchFeature::LoosePoints) {
            match (self.context.rules.variant(), self.context.rules.bonus()) {
                (Variant::General, true) => self.bank_loose_points(),
                (Variant::General, false) => self.cancel_loose_pairs(),
                (Variant::Misere, _) => self.drop_barred_lines(),
                (Variant::Simple | Variant::Reverse, _) => {}
            }
        }
    }

    /// The reduced board.
    ///
    /// **Only live lines matter.** Every other cell is blocked, and the empty ones were passes.
    ///
    /// **Passes cancel in pairs.** Whoever is content with a board is content with two more passes:
    /// answer one with the other, and if the rest is played out first, neither changes the score.
    #[inline(always)]
    pub fn into_board(mut self) -> Board<L::Cells> {
        if self.uses(SearchFeature::IdleParts) {
            self.drop_idle_parts();
        }
        let (ends, middles) = (self.geometry().ends(self.lines.live), self.lines.live.middles());
        let live_cells = (ends | middles) & self.empty;
        debug_assert!(
            (live_cells & self.context.pass_cell).is_empty(),
            "the pass cell is on a line"
        );
        let has_pass = (self.empty ^ live_cells).count() % 2 == 1;
        let pass =
            std::hint::select_unpredictable(has_pass, self.context.pass_cell, L::Cells::EMPTY);
        let empty = live_cells | pass;
        Board { s_or_empty: ends | empty, o_or_empty: middles | empty }
    }

    #[inline(always)]
    pub fn geometry(&self) -> &'a Geometry<L::Cells, L> {
        &self.context.geometry
    }

    /// The empty cells where one of `lines` requires `letter`.
    #[inline(always)]
    pub fn cells_requiring(&self, letter: Letter, lines: L) -> L::Cells {
        self.geometry().cells_requiring(letter, lines) & self.empty
    }

    /// The lines that `mv` completes.
    #[inline(always)]
    pub fn count_points(&self, mv: PackedMove) -> u32 {
        let ([first, middle, last], one_gap) =
            (self.geometry().lines_by_offset(mv.cell()), self.lines.one_gap);
        let with_s = (first & one_gap).count_directions() + (last & one_gap).count_directions();
        let with_o = (middle & one_gap).count_directions();
        std::hint::select_unpredictable(mv.letter() == Letter::S, with_s, with_o)
    }

    /// The capture that is likeliest to be best, if there is one. With the bonus the mover can make all
    /// of them. Without it the opponent gets the next, so one of two lines comes first, and then one
    /// that offers nothing new.
    #[inline(always)]
    pub fn select_capture(&self) -> Option<PackedMove> {
        let LiveLines { one_gap, two_gaps, .. } = self.lines;
        let mut captures = MoveSet { s: self.scoring, o: self.scoring & one_gap.middles() };
        if !self.context.rules.bonus() {
            let doubles = MoveSet::both(self.geometry().find_double_cells(one_gap));
            captures.s = self.cells_requiring(Letter::S, one_gap);
            captures = captures.and(doubles).or_else(captures);
            captures = captures.without(self.get_advancing_moves(two_gaps)).or_else(captures);
        }
        let index = captures.cells().lowest_index()?;
        Some(PackedMove::new(index, if captures.o.contains(index) { Letter::O } else { Letter::S }))
    }

    /// `board`, from which this was made, with the loose cells that were removed as blocked cells.
    #[inline(always)]
    pub fn block_removed_cells(&self, board: Board<L::Cells>) -> Board<L::Cells> {
        let removed = board.empty() ^ self.empty;
        board.with(Letter::S, removed).with(Letter::O, removed)
    }

    /// The moves that write a letter that one of `lines` requires.
    #[inline(always)]
    pub fn get_advancing_moves(&self, lines: L) -> MoveSet<L::Cells> {
        MoveSet {
            s: self.cells_requiring(Letter::S, lines),
            o: self.cells_requiring(Letter::O, lines),
        }
    }

    /// The empty cells where `lines` require both letters.
    #[inline(always)]
    pub fn cells_requiring_both(&self, lines: L) -> L::Cells {
        self.cells_requiring(Letter::S, lines) & lines.middles()
    }

    /// 1 if the mover would fill the last cell when turns alternate, and otherwise 0.
    #[inline(always)]
    fn parity(&self) -> i32 {
        count(self.empty) & 1
    }

    #[inline(always)]
    fn uses(&self, feature: SearchFeature) -> bool {
        self.context.features.contains(feature)
    }

    /// Drops all lines but these.
    #[inline(always)]
    fn keep_lines(&mut self, kept: L) {
        let LiveLines { live, one_gap, two_gaps } = self.lines;
        self.lines =
            LiveLines { live: live & kept, one_gap: one_gap & kept, two_gaps: two_gaps & kept };
    }
}

/// The number of `cells`, as a score.
#[inline(always)]
fn count(cells: impl Bitboard) -> i32 {
    cells.count().cast_signed()
}
