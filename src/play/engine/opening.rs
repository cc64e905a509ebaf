//! The opening policy for two players under General rules with the bonus.
//!
//! While the end of the game is far beyond every search, playouts cannot tell the moves apart. The
//! engine then builds tension instead: it keeps lines alive and poisons cells, so that the game is
//! decided by a long chain, and by whoever first sees who must open it.

use crate::game::{Bitboard, LineBits, LiveLines, Move, Position, Rules, with_geometry};
use crate::play::Player;
use crate::play::heuristic::AnalyzedBoard;
use crate::play::rng::GameRng;

/// The most safe moves that are compared. Sampling them is what varies the games.
const SAMPLE_SIZE: u64 = 40;

/// A capture if there is one, or else the most tense of up to `node_budget` random safe moves.
pub fn choose_opening_move(
    position: &Position,
    rules: Rules,
    node_budget: u64,
    rng: &mut GameRng,
) -> Move {
    with_geometry!(position.shape(), rules, geometry => {
        let board = AnalyzedBoard::new(&geometry, position.board());
        let candidates = board.candidate_moves(Player::Careful, rules);
        let sample_size = if board.can_score() { 1 } else { node_budget.clamp(1, SAMPLE_SIZE) };
        let sample = (0..sample_size).map(|_| candidates.choose_random(rng));
        let best = sample.max_by_key(|&mv| measure_tension(&board.make_move(mv)));
        best.expect("the sample is not empty").to_move(position.shape())
    })
}

/// A score that predicts how many cells will be empty when the safe moves run out. Its weights were
/// fitted by stochastic search on 7×7, against random safe moves.
fn measure_tension<B: Bitboard, L: LineBits<Cells = B>>(board: &AnalyzedBoard<B, L>) -> i32 {
    let (geometry, LiveLines { live, two_gaps, .. }) = (board.geometry, board.lines);
    let (required, safe) = (board.moves_on_lines(live), board.safe_moves());
    let poisoned_cells = board.board.empty() & !(safe.s | safe.o);
    let find_twice = |[first, middle, last]: [L; 3]| (first & middle) | (last & (first | middle));
    // The lines that a safe move can kill at their first, middle and last cell.
    let [first, _, last] = geometry.lines_by_offset(safe.o);
    let killable = [first, geometry.lines_by_offset(safe.s)[1], last].map(|lines| lines & live);
    let killable_once = killable[0] | killable[1] | killable[2];
    let terms = [
        (6, live.count()),
        (3, (required.s & required.o).count()),
        (1, poisoned_cells.count()),
        (3, (two_gaps & find_twice(geometry.lines_by_offset(poisoned_cells))).count()),
        (-3, killable_once.count()),
        (-3, (killable_once & two_gaps).count()),
        (-4, find_twice(killable).count()),
    ];
    terms.into_iter().map(|(weight, count)| weight * count as i32).sum()
}
