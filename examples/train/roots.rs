//! The positions at which walks start.

use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use sos_solver::game::{Position, Rules, Variant};
use sos_solver::play::Player;
use sos_solver::study::Sampler;

/// No grid here or below is a row of the benchmark of hard boards, or 5×5.
const LARGE_GRIDS: [&str; 12] =
    ["4x5", "3x8", "4x6", "4x6", "5x6", "5x6", "5x6", "4x8", "3x12", "5x7", "6x6", "6x6"];
/// For the rule sets whose reach is smaller.
const SMALL_GRIDS: [&str; 6] = ["4x5", "3x8", "4x6", "4x6", "5x6", "5x6"];
const STRIPS: [&str; 4] = ["1x27", "1x34", "2x14", "2x17"];
const MIDGAME_GRIDS: [&str; 7] = ["5x6", "4x8", "3x12", "5x7", "6x6", "4x9", "7x7"];

/// A root and its target: mostly an empty grid or a position from a game, with the target 0 or 1.
pub fn sample_root(rules: Rules, rng: &mut impl Rng) -> (Position, i32) {
    let is_main = rules.variant() == Variant::Simple || rules == Rules::default();
    let (grids, midgame): (&[_], _) = match rng.random_range(0..100) {
        ..3 => (&STRIPS, None),
        3..8 => (&MIDGAME_GRIDS, Some((Player::Random, 8..=24))),
        8..38 => (&MIDGAME_GRIDS, Some((Player::Careful, if is_main { 20..=31 } else { 18..=26 }))),
        _ => (if is_main { &LARGE_GRIDS } else { &SMALL_GRIDS }, None),
    };
    let grid: Position =
        grids.choose(rng).and_then(|grid| grid.parse().ok()).expect("it is a grid");
    let Some((player, empty_cells)) = midgame else { return (grid, rng.random_range(0..=1)) };
    let is_wide = player == Player::Random || rng.random_bool(0.1);
    let target = if is_wide { rng.random_range(-4..=6) } else { rng.random_range(0..=1) };
    let sampler = Sampler::new(grid.clone(), rules, player, empty_cells, rng.random());
    (sampler.sample(0, None).unwrap_or(grid), target)
}
