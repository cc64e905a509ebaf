//! Which moves a node has to try, and in which stages.

use super::ablation::SearchFeature;
use super::context::Lines;
use super::expand::Parent;
use crate::game::{Bitboard, Letter, MoveSet, PackedMove, Variant};

/// The moves that can matter. A stage is expanded only when the earlier ones gave no cutoff.
#[derive(Clone, Copy)]
pub struct MoveStages<B> {
    /// Moves that take points. One of them nearly always succeeds if any move does.
    pub captures: MoveSet<B>,
    /// The other moves that give nothing away.
    pub likely: MoveSet<B>,
    /// Moves that offer points, leave them on offer, or cost them.
    pub unlikely: MoveSet<B>,
}

impl<B: Bitboard> MoveStages<B> {
    #[inline(always)]
    pub fn all(&self) -> MoveSet<B> {
        self.captures.or(self.likely).or(self.unlikely)
    }
}

impl<L: Lines> Parent<'_, L> {
    /// The moves of a reduced board.
    #[inline(always)]
    pub fn generate_stages(&self) -> MoveStages<L::Cells> {
        let (context, view, none) = (self.context, &self.view, MoveSet::EMPTY);
        // One letter is enough for a pass.
        let all = MoveSet { s: view.empty, o: view.empty & !context.pass_cell };
        let (scoring, harmless) = all.partition(self.scoring_moves);
        let (offering, safe) = all.partition(view.get_advancing_moves(view.lines.two_gaps));
        let (captures, likely, unlikely) = match context.rules.variant() {
            // After any other move the opponent wins at once.
            Variant::Simple => (none, safe, none),
            // Any other move loses at once.
            Variant::Misere => (none, harmless, none),
            Variant::Reverse => (none, harmless, scoring),
            Variant::General if scoring.is_empty() => (none, safe, self.find_sacrifices(offering)),
            Variant::General => {
                let others = match context.rules.bonus() {
                    true => self.find_turn_endings(harmless),
                    false => self.find_cycle_makers(harmless),
                };
                let (declining, elsewhere) = others.partition(MoveSet::both(view.scoring));
                (scoring, declining, elsewhere)
            }
        };
        MoveStages { captures, likely, unlikely }
    }

    /// Those of the `offering` moves of a quiet board that may reach the target.
    ///
    /// **A sacrifice costs a point** (General with the bonus). A positive upper bound is the most that
    /// the opponent can lose by taking every point and playing safe. An offer gives the opponent a
    /// point besides, so it cannot reach that bound.
    ///
    /// An offer in a cell that is on no other live line is a token, so the move is worth -1 at most.
    #[inline(always)]
    fn find_sacrifices(&self, offering: MoveSet<L::Cells>) -> MoveSet<L::Cells> {
        if !self.context.rules.bonus() || !self.uses_dominance() || self.target < 0 {
            return offering;
        } else if self.target >= self.bounds.upper.max(1) {
            return MoveSet::EMPTY;
        }
        let (geometry, view) = (&self.context.geometry, &self.view);
        let shared = geometry.find_double_cells(view.lines.live)
            | view.cells_requiring_both(view.lines.live);
        let leaves = view.empty & !shared;
        let leaf_lines = view.lines.two_gaps & geometry.lines_through(leaves);
        offering.without(view.get_advancing_moves(leaf_lines).and(MoveSet::both(shared)))
    }

    /// Those of the non-scoring `moves` that are not dominated while points are on offer.
    ///
    /// **Take first** (General with the bonus). Suppose that a capture and such a move are in different
    /// cells, and complete no line together. After the move the opponent can make the capture. Making
    /// the capture and then the move gives the same board with the same player to move, and the points
    /// to the other side. So a move can matter only if it interferes in this way with every capture.
    #[inline(always)]
    fn find_turn_endings(&self, mut moves: MoveSet<L::Cells>) -> MoveSet<L::Cells> {
        if self.uses_dominance() {
            for capture in self.scoring_moves.iter() {
                moves = moves.and(self.find_interfering_moves(capture));
            }
        }
        moves
    }

    /// Those of the non-scoring `moves` that may reach the target while points are on offer.
    ///
    /// **Only a cycle makes up for a capture** (General without the bonus). The upper bound allows the
    /// mover one point now, for a capture or for a new cycle. A move that does not score makes a cycle
    /// only if the graph ties it to the ground already, so no other move reaches that bound. This does
    /// not hold where the bound is just the number of live lines.
    #[inline(always)]
    fn find_cycle_makers(&self, moves: MoveSet<L::Cells>) -> MoveSet<L::Cells> {
        let (geometry, live) = (&self.context.geometry, self.view.lines.live);
        let is_tight = self.target == self.bounds.upper && self.target < live.count().cast_signed();
        if !is_tight || !self.uses_dominance() {
            return moves;
        }
        let mut grounded = self.scoring_moves;
        loop {
            let lines = geometry.lines_requiring(Letter::S, grounded.s, live)
                | geometry.lines_requiring(Letter::O, grounded.o, live);
            let next = self.view.get_advancing_moves(lines);
            if next == grounded {
                return moves.and(grounded);
            }
            grounded = next;
        }
    }

    /// The moves in the cell of `capture`, and those that complete a line together with it.
    #[inline(always)]
    fn find_interfering_moves(&self, capture: PackedMove) -> MoveSet<L::Cells> {
        let (geometry, two_gaps) = (&self.context.geometry, self.view.lines.two_gaps);
        let shared_lines = geometry.lines_requiring(capture.letter(), capture.cell(), two_gaps);
        self.view.get_advancing_moves(shared_lines).or(MoveSet::both(capture.cell()))
    }

    #[inline(always)]
    fn uses_dominance(&self) -> bool {
        self.context.features.contains(SearchFeature::Dominance)
    }
}
