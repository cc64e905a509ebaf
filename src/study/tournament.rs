//! A round robin: one logged, resumable match for each pair of players.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::elo::{PairResults, fit_ratings};
use super::estimate::get_engine_version;
use super::matches::{Match, MatchError, MatchLog, MatchResults};
use super::stats::{Interval, is_repetitive};
use crate::game::{Position, Rules};
use crate::io::WriteError;
use crate::play::{Entrant, TimeLimits, derive_seed};

/// The maximum length of a player's name within a file name.
const MAX_FILE_NAME_PART: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Participant {
    pub name: String,
    pub entrant: Entrant,
}

pub(crate) struct Tournament {
    pub start: Position,
    pub rules: Rules,
    /// At least two, with distinct names, sorted so that the games do not depend on the order given.
    pub participants: Vec<Participant>,
    /// The number of games for each pair.
    pub games: u64,
    pub limits: TimeLimits,
    pub seed: u64,
}

/// One player's totals over some games.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Totals {
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    pub forfeits: u64,
    pub skips: u64,
    turn_count: u64,
    thinking_time: Duration,
}

impl Totals {
    pub const fn games(&self) -> u64 {
        self.wins + self.draws + self.losses
    }

    /// The mean score, with a draw as half a win. `None` if there were no games.
    pub fn score(&self) -> Option<f64> {
        let points = self.wins as f64 + self.draws as f64 / 2.0;
        (self.games() > 0).then(|| points / self.games() as f64)
    }

    /// The mean wall time of a turn. `None` if the player had none.
    pub fn seconds_per_move(&self) -> Option<f64> {
        (self.turn_count > 0).then(|| self.thinking_time.as_secs_f64() / self.turn_count as f64)
    }

    fn of_side(results: &MatchResults, side: usize) -> Self {
        let total = results.total();
        let wins_by_side = [total.wins, total.losses];
        Self {
            wins: wins_by_side[side],
            draws: total.draws,
            losses: wins_by_side[1 - side],
            forfeits: results.count_forfeits(side),
            skips: results.skips[side],
            turn_count: results.turn_counts[side],
            thinking_time: results.thinking_times[side],
        }
    }

    fn add(&mut self, other: &Self) {
        self.wins += other.wins;
        self.draws += other.draws;
        self.losses += other.losses;
        self.forfeits += other.forfeits;
        self.skips += other.skips;
        self.turn_count += other.turn_count;
        self.thinking_time += other.thinking_time;
    }
}

/// The match between two participants. The arrays are indexed by side.
pub(crate) struct Pairing {
    /// Indices into [`Tournament::participants`].
    pub players: [usize; 2],
    pub totals: [Totals; 2],
    pub distinct_games: u64,
}

impl Pairing {
    pub fn is_repetitive(&self) -> bool {
        is_repetitive(self.totals[0].games(), self.distinct_games)
    }

    /// The evidence for the ratings. Copies of a few games count only as those games.
    fn to_pair_results(&self) -> PairResults {
        let totals = &self.totals[0];
        let repetition = totals.games() as f64 / self.distinct_games as f64;
        let divisor = if self.is_repetitive() { repetition } else { 1.0 };
        let [wins, draws, losses] =
            [totals.wins, totals.draws, totals.losses].map(|count| count as f64 / divisor);
        PairResults { players: self.players, wins, draws, losses }
    }
}

/// One participant's overall result.
pub(crate) struct Standing {
    /// An index into [`Tournament::participants`].
    pub player: usize,
    /// Counted from 1. Equal ratings share a rank.
    pub rank: usize,
    pub elo: Interval,
    pub totals: Totals,
}

/// A progress event of a tournament.
pub(crate) enum TournamentEvent<'a> {
    /// Games between these two participants were read from their log.
    Resumed([usize; 2], &'a MatchResults),
    Played([usize; 2], &'a MatchResults),
}

impl Tournament {
    /// Every pair of participant indices, the smaller first.
    pub fn list_pairs(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        let count = self.participants.len();
        (0..count).flat_map(move |a| (a + 1..count).map(move |b| [a, b]))
    }

    /// Plays the games that the logs in `directory` lack, on the current rayon pool. Returns `None`
    /// if `cancel` is set first.
    pub fn run(
        &self,
        directory: &Path,
        cancel: &AtomicBool,
        mut on_event: impl FnMut(TournamentEvent) + Send,
    ) -> Result<Option<Vec<Pairing>>, MatchError> {
        fs::create_dir_all(directory).map_err(WriteError::at(directory))?;
        let mut pairings = Vec::new();
        for players in self.list_pairs() {
            pairings.push(self.run_pairing(players, directory, cancel, &mut on_event)?);
            if cancel.load(Ordering::Relaxed) {
                return Ok(None);
            }
        }
        Ok(Some(pairings))
    }

    fn run_pairing(
        &self,
        players: [usize; 2],
        directory: &Path,
        cancel: &AtomicBool,
        on_event: &mut (impl FnMut(TournamentEvent) + Send),
    ) -> Result<Pairing, MatchError> {
        let pair = players.map(|index| &self.participants[index]);
        let names_hash = crc32fast::hash(format!("{}\n{}", pair[0].name, pair[1].name).as_bytes());
        let config = Match {
            start: self.start.clone(),
            rules: self.rules,
            seats: 2,
            sides: pair.map(|participant| participant.entrant.clone()),
            fixed_seat: None,
            limits: self.limits,
            seed: derive_seed(self.seed, names_hash.into()),
            games: self.games,
            graded_game_limit: 0,
            measures_time: true,
        };
        let log = MatchLog::open(&get_log_path(directory, pair, &config))?;
        let (mut totals, mut is_from_log) = ([Totals::default(); 2], true);
        let result = config.run(Some(log), cancel, |games| {
            (0..2).for_each(|side| totals[side].add(&Totals::of_side(games, side)));
            on_event(match std::mem::take(&mut is_from_log) {
                true => TournamentEvent::Resumed(players, games),
                false => TournamentEvent::Played(players, games),
            });
        });
        let distinct_games = match result {
            // Whoever was to move first lost each game, which says nothing about either bot.
            Err(MatchError::NoMoves(_)) => {
                totals = totals.map(|it| Totals { forfeits: it.forfeits, ..Totals::default() });
                0
            }
            result => result?.count_distinct_games(),
        };
        Ok(Pairing { players, totals, distinct_games })
    }

    /// The standings after `pairings`, best first.
    pub fn rank(&self, pairings: &[Pairing]) -> Vec<Standing> {
        let pairs: Vec<_> = pairings.iter().map(Pairing::to_pair_results).collect();
        let ratings = fit_ratings(self.participants.len(), &pairs);
        let make_standing = |(player, &elo): (usize, &Interval)| {
            let rank = 1 + ratings.iter().filter(|other| other.mean > elo.mean + 1e-6).count();
            Standing { player, rank, elo, totals: Totals::default() }
        };
        let mut standings: Vec<_> = ratings.iter().enumerate().map(make_standing).collect();
        for Pairing { players, totals, .. } in pairings {
            (0..2).for_each(|side| standings[players[side]].totals.add(&totals[side]));
        }
        standings.sort_by_key(|standing| standing.rank);
        standings
    }
}

/// `NAME-vs-NAME-HASH.sos`. The hash covers everything but the number of games, so that other
/// tournaments in `directory` reuse a log only if they would play the same games.
fn get_log_path(directory: &Path, pair: [&Participant; 2], config: &Match) -> PathBuf {
    let [first, second] = pair.map(|participant| {
        let characters = participant.name.chars().take(MAX_FILE_NAME_PART);
        characters.map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect::<String>()
    });
    let Match { start, rules, sides, limits, seed, .. } = config;
    let settings = (start, rules, sides, sides.each_ref().map(get_engine_version), limits, seed);
    let hash =
        crc32fast::hash(&serde_json::to_vec(&settings).expect("the settings are plain data"));
    directory.join(format!("{first}-vs-{second}-{hash:08x}.sos"))
}
