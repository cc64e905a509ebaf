//! One player against another, over many games.

mod grading;
mod log;

use std::sync::atomic::AtomicBool;
use std::time::Duration;

pub(crate) use grading::{Grades, GradingPolicy, MAX_GRADED_GAMES};
use log::GameLogFormatter;
pub(crate) use log::MatchLog;

use super::stats::Results;
use crate::game::{Position, Rules};
use crate::io::{ReadError, WriteError};
use crate::play::record::sanitize_text;
use crate::play::{Action, Entrant, Game, PlayedGame, START_FAILURE, Series, TimeLimits, Turns};

/// The first side holds one seat, and the second side all the others.
pub(crate) struct Match {
    pub start: Position,
    pub rules: Rules,
    pub seats: usize,
    pub sides: [Entrant; 2],
    /// The first side's seat. Without it, that seat advances by one with each game.
    pub fixed_seat: Option<usize>,
    pub limits: TimeLimits,
    pub seed: u64,
    pub games: u64,
    /// How many of the first games to keep for [`Match::grade`].
    pub graded_game_limit: u64,
    /// Whether to measure and log thinking times. The log then differs from run to run.
    pub measures_time: bool,
}

/// Why a match has no result.
#[derive(Debug, thiserror::Error)]
pub(crate) enum MatchError {
    /// The log is unreadable, or is that of another match.
    #[error(transparent)]
    InvalidLog(#[from] ReadError),
    #[error(transparent)]
    Write(#[from] WriteError),
    /// The shell cannot run the command of a bot.
    #[error("{player} {reason}")]
    BotNotStarted { player: String, reason: String },
    #[error("neither {} nor {} made a move: every game was forfeited", .0[0], .0[1])]
    NoMoves([String; 2]),
}

/// A game that a side forfeited.
pub(crate) struct Forfeit {
    /// The game's index, counted from 0.
    pub game: u64,
    pub side: usize,
    pub reason: String,
}

/// The results of consecutive games. The arrays are indexed by side.
#[derive(Default)]
pub(crate) struct MatchResults {
    /// The first side's results in each seat.
    pub by_seat: Vec<Results>,
    pub skips: [u64; 2],
    pub forfeits: Vec<Forfeit>,
    /// The moves and skips. Untimed games between heuristic players are not counted.
    pub turn_counts: [u64; 2],
    /// The time of those turns, if the match [measures it](Match::measures_time).
    pub thinking_times: [Duration; 2],
    move_hashes: Vec<u64>,
    games_to_grade: Vec<Game>,
}

impl MatchResults {
    /// The first side's results.
    pub fn total(&self) -> Results {
        let mut total = Results::default();
        self.by_seat.iter().for_each(|results| total.merge(results));
        total
    }

    /// The number of different move sequences among the games.
    pub fn count_distinct_games(&self) -> u64 {
        let mut move_hashes = self.move_hashes.clone();
        move_hashes.sort_unstable();
        move_hashes.chunk_by(u64::eq).count() as u64
    }

    pub fn count_forfeits(&self, side: usize) -> u64 {
        self.forfeits.iter().filter(|forfeit| forfeit.side == side).count() as u64
    }

    pub fn count_games_to_grade(&self) -> u64 {
        self.games_to_grade.len() as u64
    }

    fn append(&mut self, later: Self) {
        self.by_seat.resize(self.by_seat.len().max(later.by_seat.len()), Results::default());
        self.by_seat.iter_mut().zip(&later.by_seat).for_each(|(ours, theirs)| ours.merge(theirs));
        for side in 0..2 {
            self.skips[side] += later.skips[side];
            self.turn_counts[side] += later.turn_counts[side];
            self.thinking_times[side] += later.thinking_times[side];
        }
        self.forfeits.extend(later.forfeits);
        self.move_hashes.extend(later.move_hashes);
        self.games_to_grade.extend(later.games_to_grade);
    }
}

impl Match {
    /// Counts the games that `log` already holds, then plays the others on the current rayon pool
    /// and appends them to it. `on_games` receives each batch of games, in order. If `cancel` is
    /// set, the results cover the games before the first unfinished one.
    pub fn run(
        &self,
        mut log: Option<MatchLog>,
        cancel: &AtomicBool,
        mut on_games: impl FnMut(&MatchResults) + Send,
    ) -> Result<MatchResults, MatchError> {
        let formatter = log.is_some().then(|| GameLogFormatter::new(self));
        let mut results = MatchResults::default();
        if let Some((log, formatter)) = log.as_mut().zip(formatter.as_ref()) {
            log.replay(formatter, cancel, |game| self.add_game(&mut results, game))?;
            on_games(&results);
        }
        let series = Series {
            start: &self.start,
            rules: self.rules,
            lineups: self.list_lineups(),
            limits: self.limits,
            seed: self.seed,
            measures_time: self.measures_time,
            get_engine_limits: None,
        };
        let indices = results.total().games()..self.games;
        let add_game = |(chunk, text): &mut (MatchResults, String), game: PlayedGame| {
            self.add_game(chunk, game);
            formatter.iter().for_each(|formatter| formatter.write_game(text, game));
        };
        series.run(indices, Some(cancel), add_game, |(chunk, text)| {
            self.check_bots_started(&chunk)?;
            log.iter_mut().try_for_each(|log| log.append(&text))?;
            on_games(&chunk);
            results.append(chunk);
            Ok::<_, MatchError>(())
        })?;
        if results.turn_counts == [0, 0] && (0..2).all(|side| results.count_forfeits(side) > 0) {
            return Err(MatchError::NoMoves([0, 1].map(|side| self.get_name(side))));
        }
        Ok(results)
    }

    /// The name of `side`, fit for a terminal.
    pub fn get_name(&self, side: usize) -> String {
        sanitize_text(&self.sides[side].to_string())
    }

    fn check_bots_started(&self, results: &MatchResults) -> Result<(), MatchError> {
        let failure = results.forfeits.iter().find(|it| it.reason.starts_with(START_FAILURE));
        failure.map_or(Ok(()), |Forfeit { side, reason, .. }| {
            Err(MatchError::BotNotStarted { player: self.get_name(*side), reason: reason.clone() })
        })
    }

    /// The first side's seat in game `index`.
    fn get_first_side_seat(&self, index: u64) -> usize {
        self.fixed_seat.unwrap_or((index % self.seats as u64) as usize)
    }

    /// The side that holds `seat` in game `index`.
    fn get_side(&self, index: u64, seat: usize) -> usize {
        usize::from(seat != self.get_first_side_seat(index))
    }

    /// The entrants of the first `seats` games, after which they repeat.
    fn list_lineups(&self) -> Vec<Vec<Entrant>> {
        let get_lineup = |index| {
            (0..self.seats).map(|seat| self.sides[self.get_side(index, seat)].clone()).collect()
        };
        (0..self.seats as u64).map(get_lineup).collect()
    }

    fn create_game(&self) -> Game {
        Game::new(self.start.clone(), self.rules, self.seats)
    }

    fn add_game(
        &self,
        results: &mut MatchResults,
        PlayedGame { index, result, turns }: PlayedGame,
    ) {
        let (seat, is_graded) = (self.get_first_side_seat(index), index < self.graded_game_limit);
        results.by_seat.resize(self.seats, Results::default());
        results.by_seat[seat].add(&result.scores[..self.seats], seat);
        results.move_hashes.push(result.move_hash);
        match turns {
            Turns::Moves(_) if !is_graded => {}
            Turns::Moves(moves) => {
                let game = results.games_to_grade.push_mut(self.create_game());
                for mv in moves {
                    let action = Action::Move(mv.to_move(self.start.shape()));
                    game.act(action).expect("heuristic players make only legal moves");
                }
            }
            Turns::Refereed(game, seat_stats) => {
                for (seat, stats) in seat_stats.iter().enumerate().filter(|_| self.measures_time) {
                    results.thinking_times[self.get_side(index, seat)] += stats.thinking_time;
                }
                for ply in game.plies() {
                    let side = self.get_side(index, ply.seat);
                    if let Action::Forfeit(reason) = &ply.action {
                        results.forfeits.push(Forfeit {
                            game: index,
                            side,
                            reason: reason.clone(),
                        });
                    } else {
                        results.turn_counts[side] += 1;
                        results.skips[side] += u64::from(ply.action == Action::Skip);
                    }
                }
                results.games_to_grade.extend(is_graded.then(|| game.clone()));
            }
        }
    }
}
