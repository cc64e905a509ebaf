//! The advantage of each seat, estimated by self-play.
//!
//! Game number `n` of an experiment depends on nothing but the experiment and `n`. So any threads
//! or machines can share the games in any way, and their tallies add up to the same result.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::records::{get_initial_engine_version, round_for_record, to_rounded_seconds};
use super::stats::Results;
use super::{EstimateKey, EstimateRecord, VERSION};
use crate::game::{Position, RuleColumns, Rules};
use crate::play::{
    Action, ENGINE_VERSION, Entrant, GameResult, PlayedGame, Player, Series, TimeLimits, Turns,
};

/// A player against copies of itself.
///
/// ```
/// use sos_solver::game::Rules;
/// use sos_solver::play::Player;
/// use sos_solver::study::estimate::{Experiment, Length, Watch};
///
/// let experiment = Experiment::new("5x5".parse()?, Rules::default(), Player::Careful, 1);
/// let tally = experiment.run(Length::games(1000), Watch::default());
/// assert!(tally.seats()[0].score().low > 0.5);
/// # Ok::<(), sos_solver::game::NotationError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Experiment {
    /// Where every game starts. It must not be [decided](Position::is_decided).
    pub start: Position,
    /// The rules.
    pub rules: Rules,
    /// The number of players, which must pass [`Player::check_seats`].
    pub seats: usize,
    /// The player in every seat.
    pub player: Entrant,
    /// The time limits. Under a clock, results depend on the machine's speed.
    pub limits: TimeLimits,
    /// The seed of the whole experiment.
    pub seed: u64,
}

/// The stopping rule of an experiment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Length {
    /// The maximum number of games.
    pub games: u64,
    /// Stops early, once every seat's score is known to within this much either way.
    pub precision: Option<f64>,
}

impl Length {
    /// The maximum number of games in one experiment. Counting the distinct ones takes 8 bytes for each.
    pub const MAX_GAMES: u64 = 100_000_000;

    /// The length for these options. Without `games`, play continues until `precision` is reached,
    /// or without that for a default number of games, which is smaller for slower players.
    pub(crate) fn for_player(player: &Entrant, games: Option<u64>, precision: Option<f64>) -> Self {
        let default_game_count = match player.built_in() {
            _ if precision.is_some() => Self::MAX_GAMES,
            Some(Player::Random | Player::Greedy | Player::Careful) => 10_000,
            Some(Player::Engine(..=10_000)) => 1000,
            Some(Player::Engine(_) | Player::Perfect) | None => 200,
        };
        Self { games: games.unwrap_or(default_game_count), precision }
    }

    /// Exactly this many games.
    pub const fn games(games: u64) -> Self {
        Self { games, precision: None }
    }

    /// The approximate number of games in the worst case, a score with the variance of a fair coin.
    pub(crate) fn expected_max_games(self) -> u64 {
        self.precision.map_or(self.games, |radius| self.games.min(radius.powi(-2) as u64))
    }
}

/// The cancel flag and progress callback of an experiment.
#[derive(Clone, Copy, Default)]
pub struct Watch<'a> {
    /// Set this from any thread to stop.
    pub cancel: Option<&'a AtomicBool>,
    /// Called from the playing threads with the number of games that have just ended.
    pub played: Option<&'a (dyn Fn(u64) + Sync)>,
}

/// The results of some games of one experiment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    seats: Vec<Results>,
    fingerprints: Vec<u64>,
    forfeit: Option<Forfeited>,
}

/// An external bot forfeited a game. A forfeit is no evidence about the board, so it is an error.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{0}")]
pub struct Forfeited(String);

impl Tally {
    /// Checks that no game was forfeited.
    ///
    /// # Errors
    /// With the player, the game and the reason. The tally is then a biased sample.
    pub fn check(&self) -> Result<(), Forfeited> {
        self.forfeit.clone().map_or(Ok(()), Err)
    }

    /// The number of games.
    pub fn games(&self) -> u64 {
        self.seats.first().map_or(0, Results::games)
    }

    /// The number of different move sequences among the games.
    pub fn distinct_games(&self) -> u64 {
        let mut fingerprints = self.fingerprints.clone();
        fingerprints.par_sort_unstable();
        fingerprints.chunk_by(u64::eq).count() as u64
    }

    /// Each seat's results, the first mover's first. There are none before the first game.
    pub fn seats(&self) -> &[Results] {
        &self.seats
    }

    /// Adds other games of the same experiment.
    pub fn merge(&mut self, other: Self) {
        self.seats.resize(self.seats.len().max(other.seats.len()), Results::default());
        self.seats.iter_mut().zip(&other.seats).for_each(|(total, added)| total.merge(added));
        self.fingerprints.extend(other.fingerprints);
        self.forfeit = self.forfeit.take().or(other.forfeit);
    }

    fn add(&mut self, game: GameResult, seats: usize) {
        self.seats.resize(seats, Results::default());
        for (seat, results) in self.seats.iter_mut().enumerate() {
            results.add(&game.scores[..seats], seat);
        }
        self.fingerprints.push(game.move_hash);
    }

    fn is_within(&self, precision: f64) -> bool {
        self.games() > 0 && self.seats.iter().all(|seat| seat.score().radius() <= precision)
    }
}

/// The `engine_version` of new rows about `player`. It stays at the initial version for players
/// that do not use the engine, so that their stored rows remain current.
pub(crate) fn get_engine_version(player: &Entrant) -> u32 {
    match player.built_in() {
        Some(Player::Engine(_) | Player::Perfect) => ENGINE_VERSION,
        _ => get_initial_engine_version(),
    }
}

impl Experiment {
    /// Untimed games of two.
    pub fn new(start: Position, rules: Rules, player: impl Into<Entrant>, seed: u64) -> Self {
        Self { start, rules, seats: 2, player: player.into(), limits: TimeLimits::default(), seed }
    }

    /// Plays games 0, 1, 2 and so on, on the current rayon pool, until there are enough. If it is
    /// cancelled, the tally holds the batches that were complete.
    pub fn run(&self, length: Length, watch: Watch) -> Tally {
        let mut tally = Tally::default();
        while tally.games() < length.games && !length.precision.is_some_and(|p| tally.is_within(p))
        {
            // Batch sizes grow geometrically, so the stopping rule is evaluated O(log n) times.
            let game_count = tally.games();
            let growth = if length.precision.is_some() { game_count / 8 } else { game_count };
            let end = (game_count + growth.max(100)).min(length.games);
            let Some(batch) = self.play(game_count..end, watch) else { break };
            tally.merge(batch);
            if tally.forfeit.is_some() {
                break;
            }
        }
        tally
    }

    /// Plays the games with these indices on the current rayon pool, or `None` if cancelled.
    pub fn play(&self, games: Range<u64>, watch: Watch) -> Option<Tally> {
        let Self { ref start, rules, seats, ref player, limits, seed } = *self;
        let series = Series { limits, ..Series::new_self_play(start, rules, player, seats, seed) };
        let mut tally = Tally::default();
        let add_game = |chunk: &mut Tally, game: PlayedGame| self.add_game(chunk, game);
        let result = series.run(games, watch.cancel, add_game, |chunk| {
            watch.played.inspect(|played| played(chunk.games()));
            tally.merge(chunk);
            tally.check()
        });
        // A forfeit ends the series early, and the tally reports it.
        result.unwrap_or(true).then_some(tally)
    }

    /// The rows for these games: one for each seat, or for the first alone in a game of two.
    pub fn records(
        &self,
        tally: &Tally,
        precision: Option<f64>,
        elapsed: Duration,
    ) -> Vec<EstimateRecord> {
        let RuleColumns { rules, bonus, diagonals, wrap } = self.rules.into();
        let distinct_games = tally.distinct_games();
        let record = |(seat, results): (usize, &Results)| {
            let (score, margin) = results.get_intervals(distinct_games, &self.start, self.rules);
            EstimateRecord {
                rows: self.start.shape().rows(),
                cols: self.start.shape().cols(),
                rules,
                bonus,
                diagonals,
                players: self.seats,
                seat: seat + 1,
                player: self.player.to_string(),
                seed: self.seed,
                games: results.games(),
                distinct_games,
                wins: results.wins,
                draws: results.draws,
                losses: results.losses,
                score: round_for_record(score.mean),
                score_low: round_for_record(score.low),
                score_high: round_for_record(score.high),
                mean_margin: round_for_record(margin.mean),
                margin_low: round_for_record(margin.low),
                margin_high: round_for_record(margin.high),
                seconds: to_rounded_seconds(elapsed),
                board: Some(self.start.clone()),
                precision,
                clock: self.limits.clock.map(|clock| clock.as_secs_f64()),
                version: VERSION.to_owned(),
                engine_version: get_engine_version(&self.player),
                wrap,
            }
        };
        tally.seats.iter().enumerate().take(self.record_count()).map(record).collect()
    }

    /// The keys of the rows that [`Experiment::records`] returns.
    pub(crate) fn record_keys(&self) -> impl Iterator<Item = EstimateKey> {
        (1..=self.record_count()).map(|seat| EstimateKey {
            rules: self.rules,
            players: self.seats,
            player: self.player.to_string(),
            engine_version: get_engine_version(&self.player),
            clock: self.limits.clock,
            seed: self.seed,
            size: (self.start.shape().rows(), self.start.shape().cols()),
            start: (!self.start.is_blank()).then(|| self.start.to_string()),
            seat,
        })
    }

    const fn record_count(&self) -> usize {
        if self.seats == 2 { 1 } else { self.seats }
    }

    fn add_game(&self, tally: &mut Tally, game: PlayedGame) {
        if let Turns::Refereed(refereed, _) = game.turns
            && let Some(Action::Forfeit(reason)) = refereed.plies().last().map(|ply| &ply.action)
        {
            let (player, start, number) = (&self.player, &self.start, game.index + 1);
            let message = format!("{player} forfeits game {number} on {start}: {reason}");
            tally.forfeit = Some(Forfeited(message));
        } else {
            tally.add(game.result, self.seats);
        }
    }
}

#[cfg(test)]
mod tests;
