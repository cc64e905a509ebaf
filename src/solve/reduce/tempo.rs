//! Queries that one player decides by filling a core cell before it is poisoned.

use super::Reduced;
use super::core::Core;
use crate::game::{Bitboard, Letter, Shape, Variant};
use crate::solve::ablation::SearchFeature;
use crate::solve::context::Lines;

/// In a larger core, one cell seldom decides enough to repay the test.
const MAX_GENERAL_CORE_CELLS: u32 = 5;
const MAX_SIMPLE_CORE_CELLS: u32 = 9;

/// The player who tries to shrink the core.
#[derive(Clone, Copy)]
struct Defender {
    is_mover: bool,
    is_last_mover: bool,
    /// The points that this player can lose and still decide the query.
    allowed_loss: i32,
}

impl<L: Lines> Reduced<'_, L> {
    /// Whether the value, the token included, reaches `target`, if this rule shows that.
    ///
    /// **Poison takes time** (Simple, and General with the bonus). On a quiet board a cell that is not
    /// poisoned has a safe letter. So the mover can take any such cell out of the core, and then has
    /// the bounds of the core that is left. The opponent can do the same with a cell that no safe move
    /// poisons, provided that an unsafe move is no better: under Simple rules it loses, and under
    /// General rules it gives away a point of what the whole core can cost.
    #[inline(always)]
    pub fn decide_by_tempo(&self, target: i32) -> Option<bool> {
        let defender = self.select_defender(target - self.token_points)?;
        let mut candidates = self.core.cells
            & !match defender.is_mover {
                true => self.cells_requiring_both(self.lines.two_gaps),
                false => self.find_threatened_cells(),
            };
        let mut crossings = self.core.crossings;
        loop {
            let index = (candidates & crossings).lowest_index().or(candidates.lowest_index())?;
            let rest = self.find_poison_core(self.core.cells ^ L::Cells::from_index(index));
            if self.is_harmless(&rest, defender) {
                return Some(defender.is_mover);
            } else if self.context.rules.variant() != Variant::Simple {
                // Under General rules a second candidate does not repay its test.
                return None;
            }
            // To fill a cell outside `rest` would leave all of `rest` in the core.
            (candidates, crossings) = (candidates & rest.cells, rest.crossings);
        }
    }

    /// The player for whom a smaller core could decide the query, if the rule applies.
    #[inline(always)]
    fn select_defender(&self, target: i32) -> Option<Defender> {
        let (rules, is_odd) = (self.context.rules, self.parity() == 1);
        let is_simple = rules.variant() == Variant::Simple;
        let max_cells = match rules.variant() {
            Variant::Simple => MAX_SIMPLE_CORE_CELLS,
            Variant::General if rules.bonus() => MAX_GENERAL_CORE_CELLS,
            _ => return None,
        };
        if self.core.cells.count() > max_cells
            || !self.scoring.is_empty()
            || !self.uses(SearchFeature::Tempo)
        {
            return None;
        }
        // Once a trap is set, a core without crossings is a win for the last mover.
        let has_trap =
            is_simple && !self.geometry().find_overlapping_lines(self.lines.two_gaps).is_empty();
        let is_mover = if has_trap { is_odd } else { target <= 0 || self.token_points > 0 };
        let allowed_loss = if is_mover { -target } else { target - 1 };
        let meets_sacrifices =
            is_mover || is_simple || self.bound_loss(&self.core) - 1 <= allowed_loss;
        meets_sacrifices.then_some(Defender {
            is_mover,
            is_last_mover: is_mover == is_odd,
            allowed_loss,
        })
    }

    /// Whether take and play safe decides the query for `defender`, once the core is `core`.
    #[inline(always)]
    fn is_harmless(&self, core: &Core<L>, defender: Defender) -> bool {
        let is_safe = core.cells.is_empty() | (core.crossings.is_empty() & defender.is_last_mover);
        match self.context.rules.variant() {
            Variant::Simple => is_safe,
            _ => defender.allowed_loss >= if is_safe { 0 } else { self.bound_loss(core) },
        }
    }

    /// The cells that are poisoned, or that one safe move may poison.
    ///
    /// Such a cell has one unsafe letter already. A move that is on both a line through its middle and
    /// one that ends in it is its neighbour, where those lines require different letters. That fails on
    /// a side of three that wraps round, where a neighbour is also the far end of a line.
    #[inline(always)]
    fn find_threatened_cells(&self) -> L::Cells {
        let has_ring_of_three = |shape: Shape| shape.rows() == 3 || shape.cols() == 3;
        if L::WRAPS && self.context.layout.wrapped_shape.is_some_and(has_ring_of_three) {
            return self.empty;
        }
        let (geometry, live) = (self.geometry(), self.lines.live);
        let offering = self.get_advancing_moves(self.lines.two_gaps);
        let [by_first, _, by_last] = geometry.lines_by_offset(self.empty & !offering.s);
        let by_middle = geometry.lines_requiring(Letter::O, self.empty & !offering.o, live);
        let (by_first, by_last) = (by_first & live, by_last & live);
        let ends = geometry.shift_forward(by_first | by_middle)
            | geometry.shift_backward(by_last | by_middle);
        (offering.s & (offering.o | (by_first | by_last).middles())) | (offering.o & ends.middles())
    }
}
