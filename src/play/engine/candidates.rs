//! The moves that the tree search considers. An optimal move can be missing from them.

use super::graph::{Graph, IndexSet, PASS, State, list_moves, swap_letter};
use crate::game::{PackedMove, Rules};

/// How many moves a node gets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Breadth {
    /// The safe moves, or the next capture and the other letter in its cell.
    Narrow,
    /// Also short sacrifices, and the captures in any order.
    Wide,
    /// Every move, unless it loses at once.
    Full,
}

/// What decides the candidates, apart from the state.
#[derive(Clone, Copy)]
pub struct CandidateFilter {
    pub rules: Rules,
    pub breadth: Breadth,
    /// Whether a pass is a candidate.
    pub has_pass: bool,
    /// The mover's points minus those of the best other seat.
    pub lead: i32,
}

impl CandidateFilter {
    /// Replaces `moves` with the candidates of `state`, which has a live line and no dead cell.
    /// There is always at least one. Under sudden death a best move is always among them.
    #[inline(always)]
    pub fn generate<B: IndexSet>(
        self,
        graph: &Graph<B>,
        state: &State<B>,
        moves: &mut Vec<PackedMove>,
    ) {
        moves.clear();
        let variant = self.rules.variant();
        let all_moves = || list_moves(state.cells).chain(self.has_pass.then_some(PASS));
        if self.breadth == Breadth::Full && !variant.is_sudden_death() {
            moves.extend(all_moves());
        } else if !variant.rewards_lines() {
            // With the bonus, completing a line changes the parity, which can be worth its cost.
            let allows_lines = self.rules.bonus();
            moves.extend(
                all_moves().filter(|&mv| allows_lines || graph.count_points(state, mv) == 0),
            );
        } else if !state.is_quiet() {
            self.add_captures(graph, state, moves);
        } else {
            moves.extend(all_moves().filter(|&mv| graph.is_safe(state, mv)));
            if self.breadth == Breadth::Wide && self.rules.bonus() && !moves.is_empty() {
                let unsafe_moves = list_moves(state.cells).filter(|&mv| !graph.is_safe(state, mv));
                moves.extend(unsafe_moves.filter(|&mv| self.is_viable_offer(graph, state, mv)));
            }
        }
        if moves.is_empty() {
            let max_count = if variant.is_sudden_death() { 1 } else { usize::MAX };
            moves.extend(list_moves(state.cells).take(max_count));
        }
    }

    #[inline(always)]
    fn add_captures<B: IndexSet>(
        self,
        graph: &Graph<B>,
        state: &State<B>,
        moves: &mut Vec<PackedMove>,
    ) {
        let is_scoring = |mv| graph.count_points(state, mv) > 0;
        let scoring_cell_moves = list_moves(graph.find_scoring_cells(state));
        let Some(capture) = graph.select_capture(state).filter(|_| self.rules.bonus()) else {
            moves.extend(scoring_cell_moves.filter(|&mv| is_scoring(mv)));
            return;
        };
        // A letter that spoils a point is never a candidate if it hands over a long chain.
        let is_candidate = |mv| is_scoring(mv) || self.is_viable_offer(graph, state, mv);
        if capture.is_forced() {
            moves.push(capture.mv);
        } else if self.breadth == Breadth::Wide {
            moves.extend(scoring_cell_moves.filter(|&mv| is_candidate(mv)));
        } else {
            moves.push(capture.mv);
            moves.extend(Some(swap_letter(capture.mv)).filter(|&mv| is_candidate(mv)));
        }
    }

    /// Whether the points that `mv` leaves on offer are few enough.
    #[inline(always)]
    fn is_viable_offer<B: IndexSet>(
        self,
        graph: &Graph<B>,
        state: &State<B>,
        mv: PackedMove,
    ) -> bool {
        // A lead excuses one point at most, so that a won game is not played carelessly.
        graph.is_viable_offer(graph.make_move(state, mv), -self.lead.clamp(0, 1), false)
    }
}
