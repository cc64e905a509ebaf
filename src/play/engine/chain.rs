//! Chains: runs of captures under General rules with the bonus move.
//!
//! As in dots and boxes, the player who takes a chain wants to decline its last point, because the
//! opponent must then open the next chain. A point is *declinable* if the other letter in its cell
//! is safe and completes no line.

use super::graph::{Graph, IndexSet, State, swap_letter};
use crate::game::{Letter, PackedMove, Rules, Variant};

/// The most points that an offer may give up beyond the mover's surplus.
const MAX_SACRIFICE: i32 = 4;

/// Whether these are General rules with the bonus, under which captures form chains.
pub fn has_chains(rules: Rules) -> bool {
    rules.variant() == Variant::General && rules.bonus()
}

/// The next move of a greedy run of captures.
#[derive(Clone, Copy)]
pub struct Capture {
    pub mv: PackedMove,
    pub points: i32,
    pub is_declinable: bool,
    /// Whether no other cell scores.
    pub is_only_cell: bool,
    /// Whether every live line through the cell lacks only this cell.
    pub is_loose: bool,
}

impl Capture {
    /// Whether the other letter would end the turn with no point on offer.
    #[inline(always)]
    pub const fn can_end_turn(self) -> bool {
        self.is_declinable && self.is_only_cell
    }

    /// Whether no other move is better.
    #[inline(always)]
    pub const fn is_forced(self) -> bool {
        self.is_loose && !self.can_end_turn()
    }
}

impl<B: IndexSet> Graph<B> {
    /// The empty cells on the live lines through `cell`. The double-dealing moves are among them.
    #[inline(always)]
    pub fn find_neighbours(&self, state: &State<B>, cell: usize) -> B {
        let lines = (self.lines_through(cell) & state.live_lines()).indices();
        lines.fold(B::EMPTY, |cells, line| cells | self.line_cells(line)) & state.cells
    }

    /// The empty cells where a letter completes a line.
    #[inline(always)]
    pub fn find_scoring_cells(&self, state: &State<B>) -> B {
        let lines = state.one_gap_lines().indices();
        lines.fold(B::EMPTY, |cells, line| cells | self.line_cells(line)) & state.cells
    }

    /// The capture to make next, or `None` if `state` is quiet. A declinable capture that ends its
    /// chain is postponed, and of several the cheapest is kept for last.
    #[inline(always)]
    pub fn select_capture(&self, state: &State<B>) -> Option<Capture> {
        let (one_gap, two_gaps) = (state.one_gap_lines(), state.two_gap_lines());
        let (mut remaining, mut selected) = (one_gap, None);
        while let Some(line) = remaining.lowest_index() {
            let cell = (self.line_cells(line) & state.cells).lowest_index()?;
            let (through, [s, o]) = (self.lines_through(cell), self.cell_moves(cell));
            remaining = remaining & !through;
            // Equal points are decided by the lines that the letter offers next.
            let rank = |lines: B| ((one_gap & lines).count(), (two_gaps & lines).count());
            let is_o = rank(o.required) > rank(s.required);
            let mv = PackedMove::new(cell, Letter::BOTH[usize::from(is_o)]);
            let capture = Capture {
                mv,
                points: (one_gap & self.required(mv)).count() as i32,
                is_declinable: ((one_gap | two_gaps) & self.required(swap_letter(mv))).is_empty(),
                is_only_cell: (one_gap & !through).is_empty(),
                is_loose: (through & state.live_lines() & !one_gap).is_empty(),
            };
            if !capture.is_declinable || !(two_gaps & self.required(mv)).is_empty() {
                return Some(capture);
            } else if selected.is_none() || capture.points > 1 {
                selected = Some(capture);
            }
        }
        selected
    }

    /// The points of the greedy run of captures from `state`, and whether it can end by declining.
    #[inline(always)]
    pub fn measure_chain(&self, mut state: State<B>) -> (i32, bool) {
        let (mut points, mut is_declinable) = (0, false);
        while let Some(capture) = self.select_capture(&state) {
            points += capture.points;
            is_declinable |= capture.can_end_turn();
            state = self.make_move(&state, capture.mv);
        }
        (points, is_declinable)
    }

    /// Whether a player who needs `target` points from here on can afford to hand `state` to the
    /// opponent. It is a forward-pruning heuristic: the chain must be short, and the opponent must
    /// not get both the points and the option to decline.
    ///
    /// A player who `is_forced` to open a chain may open one of any length.
    #[inline(always)]
    pub fn is_viable_offer(&self, mut state: State<B>, target: i32, is_forced: bool) -> bool {
        let max_points = if is_forced { i32::MAX } else { MAX_SACRIFICE - target.min(0) };
        let mut points = 0;
        while let Some(capture) = self.select_capture(&state) {
            if capture.can_end_turn() {
                // A loose declinable point is a token, which is worth at least half its points.
                let min_gain = if capture.is_loose { (capture.points + 1) / 2 } else { -1 };
                if points + min_gain > -target {
                    return false;
                }
            }
            points += capture.points;
            if points > max_points {
                return false;
            }
            state = self.make_move(&state, capture.mv);
        }
        true
    }
}
