//! Playouts: random games to the end, which evaluate the leaves of the tree search.
//!
//! A playout fills cells with random harmless letters until none is left, opens a short chain, lets
//! the next seat take it, and repeats. It takes every point, and afterwards works backwards to
//! decline those captures where keeping control gains more.

use std::hint::select_unpredictable;

use rand::{Rng, RngExt};

use super::chain::has_chains;
use super::graph::{Graph, IndexSet, State, list_moves};
use crate::game::{PackedMove, Rules, Turn};
use crate::play::MAX_SEATS;
use crate::play::rng::GameRng;

/// The cells whose chains are compared when a seat must open one.
const OPENING_SAMPLE_SIZE: usize = 4;

/// The points of each seat.
pub type Points = [i32; MAX_SEATS];

/// A move of a playout that completed lines.
#[derive(Clone, Copy)]
struct ScoringMove {
    seat: usize,
    gain: i32,
    is_declinable: bool,
}

/// Plays games out under one set of rules, reusing its buffers.
pub struct Playout {
    rules: Rules,
    seat_count: usize,
    /// The empty cells, in random order.
    cells: Vec<u16>,
    scoring_moves: Vec<ScoringMove>,
}

impl Playout {
    pub const fn new(rules: Rules, seat_count: usize) -> Self {
        Self { rules, seat_count, cells: Vec::new(), scoring_moves: Vec::new() }
    }

    /// The points that each seat makes in a random game from `state`, with `seat` to move.
    #[inline(always)]
    pub fn run<B: IndexSet>(
        &mut self,
        graph: &Graph<B>,
        mut state: State<B>,
        mut seat: usize,
        rng: &mut GameRng,
    ) -> Points {
        self.scoring_moves.clear();
        let rewards_lines = self.rules.variant().rewards_lines();
        loop {
            let (mv, is_declinable) = if rewards_lines && !state.is_quiet() {
                self.select_scoring_move(graph, &state)
            } else {
                let empty_count = state.empty_count();
                state = self.fill_harmless_cells(graph, state, rng);
                seat += (empty_count - state.empty_count()) as usize;
                if self.cells.is_empty() {
                    break;
                }
                (self.select_forced_move(graph, &state), false)
            };
            let effect = self.rules.effect(graph.count_points(&state, mv));
            if effect.gain != 0 {
                let seat = seat % self.seat_count;
                self.scoring_moves.push(ScoringMove { seat, gain: effect.gain, is_declinable });
            }
            match effect.turn {
                Turn::Passes => seat += 1,
                Turn::Stays => {}
                Turn::GameOver => break,
            }
            state = graph.make_move(&state, mv);
        }
        self.sum_points()
    }

    /// Plays random harmless moves, passes included, until `self.cells` holds only cells without
    /// one. A move is harmless if it is safe or, where lines cost points, if it completes none.
    #[inline(always)]
    fn fill_harmless_cells<B: IndexSet>(
        &mut self,
        graph: &Graph<B>,
        mut state: State<B>,
        rng: &mut GameRng,
    ) -> State<B> {
        self.cells.clear();
        for (last_index, cell) in state.cells.indices().enumerate() {
            self.cells.push(cell as u16);
            // A Fisher-Yates shuffle. Its multiply-shift reduction has a bias below 2^-22.
            let index = (u64::from(rng.next_u32()) * (last_index as u64 + 1)) >> 32;
            self.cells.swap(index as usize, last_index);
        }
        let (rewards_lines, mut letter_bits) = (self.rules.variant().rewards_lines(), rng.random());
        loop {
            let (cell_count, mut kept_count) = (self.cells.len(), 0);
            for index in 0..cell_count {
                let cell = self.cells[index];
                let [s, o] = graph.cell_moves(cell.into());
                let harmful =
                    if rewards_lines { state.two_gap_lines() } else { state.one_gap_lines() };
                let allows_s = (harmful & s.required).is_empty();
                let allows_o = (harmful & o.required).is_empty();
                letter_bits = u64::rotate_left(letter_bits, 1);
                let is_s = allows_s & (!allows_o | (letter_bits & 1 == 0));
                let kept = select_unpredictable(allows_o, o.kept, [!B::EMPTY; 3]);
                state = state.retain_gaps(select_unpredictable(is_s, s.kept, kept));
                self.cells[kept_count] = cell;
                kept_count += usize::from(!(allows_s | allows_o));
            }
            self.cells.truncate(kept_count);
            // A later move can kill the line that made a cell harmful, so repeat to a fixed point.
            if kept_count == cell_count || kept_count == 0 {
                state.cells = B::from_indices(self.cells.iter().map(|&cell| cell.into()));
                state.spare_count = 0;
                return state;
            }
        }
    }

    /// The move with points on offer, and whether declining it is an option.
    #[inline(always)]
    fn select_scoring_move<B: IndexSet>(
        &self,
        graph: &Graph<B>,
        state: &State<B>,
    ) -> (PackedMove, bool) {
        if self.rules.bonus() {
            let capture = graph.select_capture(state).expect("the state is not quiet");
            return (capture.mv, capture.can_end_turn());
        }
        let moves = list_moves(graph.find_scoring_cells(state));
        let best =
            moves.max_by_key(|&mv| (graph.count_points(state, mv), graph.is_safe(state, mv)));
        (best.expect("the state is not quiet"), false)
    }

    /// The least harmful move when `self.cells` has no harmless one.
    #[inline(always)]
    fn select_forced_move<B: IndexSet>(&self, graph: &Graph<B>, state: &State<B>) -> PackedMove {
        let variant = self.rules.variant();
        let has_chains = has_chains(self.rules);
        let sample_size = match () {
            () if variant.is_sudden_death() => 1,
            () if has_chains => OPENING_SAMPLE_SIZE,
            () => usize::MAX,
        };
        let (mut best, mut min_cost) = (PackedMove(0), i32::MAX);
        for &cell in self.cells.iter().take(sample_size) {
            for mv in [PackedMove(2 * cell), PackedMove(2 * cell + 1)] {
                let cost = if has_chains {
                    let (points, is_declinable) = graph.measure_chain(graph.make_move(state, mv));
                    2 * points + i32::from(is_declinable)
                } else if variant.rewards_lines() {
                    (state.two_gap_lines() & graph.required(mv)).count() as i32
                } else {
                    graph.count_points(state, mv) as i32
                };
                if cost < min_cost {
                    (best, min_cost) = (mv, cost);
                }
            }
        }
        best
    }

    /// Adds up the scoring moves, last first. Declining one shifts every later point by one seat.
    #[inline(always)]
    fn sum_points(&self) -> Points {
        let (mut points, seat_count) = (Points::default(), self.seat_count);
        for &ScoringMove { seat, gain, is_declinable } in self.scoring_moves.iter().rev() {
            let previous_seat = if seat == 0 { seat_count - 1 } else { seat - 1 };
            // Both margins are multiplied by `seat_count - 1` and shifted by the same constant.
            let taking_margin = gain * (seat_count as i32 - 1) + points[seat] * seat_count as i32;
            let declining_margin = points[previous_seat] * seat_count as i32;
            if is_declinable && declining_margin > taking_margin {
                points[..seat_count].rotate_right(1);
            } else {
                points[seat] += gain;
            }
        }
        points
    }
}
