//! The self-play statistics of one seat on one board.

use std::cmp::Reverse;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Record, max_by_rank};
use crate::game::{Position, RuleColumns, Rules, Shape, Variant};
use crate::study::stats::{Interval, is_repetitive};

/// A row of `estimates.csv`, and of the output of `sos estimate`. Intervals are 95%.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EstimateRecord {
    /// The grid's rows.
    pub rows: usize,
    /// The grid's columns.
    pub cols: usize,
    /// How an SOS is counted.
    pub rules: Variant,
    /// Whether completing a line earns another move.
    pub bonus: bool,
    /// Whether diagonal lines count.
    pub diagonals: bool,
    /// The number of seats.
    pub players: usize,
    /// The seat that the row describes. Seat 1 moves first.
    pub seat: usize,
    /// Who played every seat, such as `careful` or `engine:1000`.
    pub player: String,
    /// The seed of the games.
    pub seed: u64,
    /// Games played.
    pub games: u64,
    /// How many of them differed.
    pub distinct_games: u64,
    /// Games that the seat won alone.
    pub wins: u64,
    /// Games in which it shared the win.
    pub draws: u64,
    /// The other games.
    pub losses: u64,
    /// Its mean share of the win: (wins + draws/2) / games for two players.
    pub score: f64,
    /// The low end of the interval for `score`.
    pub score_low: f64,
    /// The high end of the interval for `score`.
    pub score_high: f64,
    /// The mean of its points minus the mean of the others'.
    pub mean_margin: f64,
    /// The low end of the interval for `mean_margin`.
    pub margin_low: f64,
    /// The high end of the interval for `mean_margin`.
    pub margin_high: f64,
    /// Wall time.
    #[serde(default)]
    pub seconds: f64,
    /// Where the games started. A file without this column is about empty grids.
    pub board: Option<Position>,
    /// The half-width of the interval for `score` at which play was to stop.
    pub precision: Option<f64>,
    /// The seconds allowed for a move, in timed play.
    pub clock: Option<f64>,
    /// The version of the program that wrote the row.
    #[serde(default)]
    pub version: String,
    /// The version of the engine behind `player`. It is 1 for players that do not use the engine,
    /// and in a file without this column.
    #[serde(default = "get_initial_engine_version")]
    pub engine_version: u32,
    /// Whether each side of three or more cells wraps round. A row without this column is flat.
    #[serde(default)]
    pub wrap: bool,
}

pub(crate) const fn get_initial_engine_version() -> u32 {
    1
}

/// The primary key of an [`EstimateRecord`], in the order of a sweep's file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EstimateKey {
    pub(crate) rules: Rules,
    pub(crate) players: usize,
    pub(crate) player: String,
    pub(crate) engine_version: u32,
    pub(crate) clock: Option<Duration>,
    pub(crate) seed: u64,
    pub(crate) size: (usize, usize),
    /// The starting position, unless it is the empty grid.
    pub(crate) start: Option<String>,
    pub(crate) seat: usize,
}

impl EstimateRecord {
    /// The rules, with their options.
    pub const fn rule_set(&self) -> Rules {
        let Self { rules, bonus, diagonals, wrap, .. } = *self;
        RuleColumns { rules, bonus, diagonals, wrap }.to_rules()
    }

    /// Whether the games started from the empty grid.
    pub fn is_blank(&self) -> bool {
        self.board.as_ref().is_none_or(Position::is_blank)
    }

    /// The size of the grid. The record must be [valid](Record::validate).
    pub(crate) fn shape(&self) -> Shape {
        Shape::new(self.rows, self.cols).expect("a valid record has a valid shape")
    }

    /// Whether the games are copies of so few that they support no interval.
    pub(crate) fn is_repetitive(&self) -> bool {
        is_repetitive(self.games, self.distinct_games)
    }

    pub(crate) const fn score_interval(&self) -> Interval {
        Interval { mean: self.score, low: self.score_low, high: self.score_high }
    }

    pub(crate) const fn margin_interval(&self) -> Interval {
        Interval { mean: self.mean_margin, low: self.margin_low, high: self.margin_high }
    }

    /// The fraction of games in which the seat shared the win.
    pub(crate) fn draw_rate(&self) -> f64 {
        self.draws as f64 / self.games as f64
    }
}

impl Record for EstimateRecord {
    const FILE: &str = "estimates.csv";
    const SIGNATURE: &[&str] = &["rows", "cols", "rules", "player", "games", "score"];

    type Key = EstimateKey;

    fn key(&self) -> EstimateKey {
        EstimateKey {
            rules: self.rule_set(),
            players: self.players,
            player: self.player.clone(),
            engine_version: self.engine_version,
            clock: self.clock.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
            seed: self.seed,
            size: (self.rows, self.cols),
            start: self.board.as_ref().filter(|board| !board.is_blank()).map(Position::to_string),
            seat: self.seat,
        }
    }

    fn validate(&self) -> Result<(), String> {
        let shape = Shape::new(self.rows, self.cols).map_err(|cause| cause.to_string())?;
        let game_count = self.wins.saturating_add(self.draws).saturating_add(self.losses);
        if self.board.as_ref().is_some_and(|board| board.shape() != shape) {
            Err(format!("the board is not {shape}"))
        } else if self.players < 2 || !(1..=self.players).contains(&self.seat) {
            Err(format!("there is no seat {} in a game of {} players", self.seat, self.players))
        } else if game_count != self.games || game_count == 0 {
            Err(format!("wins, draws and losses add up to {game_count}, for {} games", self.games))
        } else if ![0.0, self.score_low, self.score, self.score_high, 1.0].is_sorted() {
            Err("`score_low`, `score` and `score_high` must be in ascending order, between 0 and 1"
                .to_owned())
        } else {
            Ok(())
        }
    }

    fn merged(&self, other: &Self) -> Result<Self, String> {
        // Reports also merge across seeds, and the tie-breaks make that independent of file order.
        let rank = |row: &Self| (row.games, Reverse((row.seed, row.rows)), row.wins, row.draws);
        Ok(max_by_rank(self, other, rank).clone())
    }
}
