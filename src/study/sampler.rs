//! Seeded, distinct positions from self-play, for data sets, exams, calibration and training.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, Ordering};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::game::{Position, Rules, get_canonical_key};
use crate::play::{Action, Agent, Game, Player, derive_seed};

/// Sampling ends after this many consecutive games without a new position.
const MAX_CONSECUTIVE_MISSES: usize = 10_000;

/// Takes one position from each game of `player` against itself.
///
/// ```
/// use sos_solver::game::Rules;
/// use sos_solver::play::Player;
/// use sos_solver::study::Sampler;
///
/// let sampler = Sampler::new("6x6".parse()?, Rules::default(), Player::Careful, 10..=14, 1);
/// let positions: Vec<_> = sampler.sample_distinct(None).take(100).collect();
/// assert_eq!(positions.len(), 100);
/// assert!(positions.iter().all(|position| (10..=14).contains(&position.empty_count())));
/// # Ok::<(), sos_solver::game::NotationError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sampler {
    /// The position at which every game starts.
    pub start: Position,
    /// The rules of the games.
    pub rules: Rules,
    /// The player in both seats.
    pub player: Player,
    /// Each game stops at a number of empty cells that is drawn uniformly from this range.
    pub empty_cells: RangeInclusive<usize>,
    /// The seed of all games.
    pub seed: u64,
}

impl Sampler {
    /// A sampler with these fields.
    pub const fn new(
        start: Position,
        rules: Rules,
        player: Player,
        empty_cells: RangeInclusive<usize>,
        seed: u64,
    ) -> Self {
        Self { start, rules, player, empty_cells, seed }
    }

    /// The position from game `game_index`, which depends on nothing but the sampler and that index.
    /// Returns `None` if the game ends before it reaches the position, or if `cancel` is set.
    pub fn sample(&self, game_index: u64, cancel: Option<&AtomicBool>) -> Option<Position> {
        let max_empty = self.start.empty_count().min(*self.empty_cells.end());
        let range =
            Some(*self.empty_cells.start()..=max_empty).filter(|range| !range.is_empty())?;
        let seed = derive_seed(self.seed, game_index);
        let empty_count = Xoshiro256PlusPlus::seed_from_u64(seed).random_range(range);
        let mut agents = [0, 1].map(|seat| Agent::new(self.player, derive_seed(seed, seat)));
        let mut game = Game::new(self.start.clone(), self.rules, agents.len());
        while game.position().empty_count() > empty_count {
            let mv = agents[game.to_move()?].choose(game.situation(), cancel)?;
            game.act(Action::Move(mv)).expect("built-in players make legal moves");
        }
        game.to_move().map(|_| game.position().clone())
    }

    /// The positions of games 0, 1, 2 and so on, without those that repeat an earlier one up to
    /// symmetry. Games are played on the current rayon pool, whose size does not affect the result.
    ///
    /// The iterator ends when `cancel` is set, or when the games stop yielding new positions.
    pub fn sample_distinct<'a>(
        &'a self,
        cancel: Option<&'a AtomicBool>,
    ) -> impl Iterator<Item = Position> + 'a {
        let games_per_thread = if self.player > Player::Careful { 8 } else { 256 };
        let batch_size = games_per_thread * rayon::current_num_threads();
        let sample_batch = move |first_index: usize| {
            let sample = |index| self.sample(index as u64, cancel);
            let with_key =
                |position: Position| (get_canonical_key(&position, self.rules), position);
            let batch: Vec<_> = (first_index..first_index + batch_size)
                .into_par_iter()
                .map(|index| sample(index).map(with_key))
                .collect();
            (!cancel.is_some_and(|flag| flag.load(Ordering::Relaxed))).then_some(batch)
        };
        let mut samples = (0..).step_by(batch_size).map_while(sample_batch).flatten();
        let mut seen_keys = HashSet::new();
        std::iter::from_fn(move || {
            let mut candidates = samples.by_ref().take(MAX_CONSECUTIVE_MISSES).flatten();
            candidates.find_map(|(key, position)| seen_keys.insert(key).then_some(position))
        })
        .fuse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Variant;

    #[test]
    fn samples_do_not_depend_on_the_thread_count() {
        let rules = Rules::new(Variant::Simple);
        let sampler = Sampler::new("4x5".parse().unwrap(), rules, Player::Greedy, 12..=16, 7);
        let sample_on = |thread_count| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
            pool.install(|| sampler.sample_distinct(None).take(600).collect::<Vec<_>>())
        };
        let positions = sample_on(1);
        assert_eq!(positions, sample_on(3));
        assert!(positions.iter().all(|position| !position.is_over(rules)));
        let empty_counts: HashSet<_> = positions.iter().map(Position::empty_count).collect();
        assert_eq!(empty_counts, (12..=16).collect());
    }

    #[test]
    fn sampling_ends_after_every_position_up_to_symmetry() {
        let sampler =
            Sampler::new("3x3".parse().unwrap(), Rules::default(), Player::Random, 8..=20, 1);
        // The empty grid, and either letter in a corner, on an edge or at the centre.
        assert_eq!(sampler.sample_distinct(None).count(), 1 + 2 * 3);
        assert_eq!(Sampler { empty_cells: 10..=12, ..sampler }.sample_distinct(None).count(), 0);
    }
}
