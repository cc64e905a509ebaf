//! The result of a match, as one row.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{VERSION, round_for_record, to_rounded_seconds};
use crate::game::{Position, Rules};
use crate::study::estimate::get_engine_version;
use crate::study::matches::{Grades, Match, MatchResults};

/// The output of `sos match`. `docs/bots.md` describes the columns.
#[derive(Serialize, Deserialize)]
pub(crate) struct MatchRecord {
    board: Position,
    first: String,
    second: String,
    games: u64,
    wins: u64,
    draws: u64,
    losses: u64,
    score: f64,
    score_low: f64,
    score_high: f64,
    mean_margin: f64,
    margin_low: f64,
    margin_high: f64,
    pub distinct_games: u64,
    first_forfeits: u64,
    second_forfeits: u64,
    first_skips: u64,
    second_skips: u64,
    graded_games: u64,
    first_decisions: Option<u64>,
    first_optimal_share: Option<f64>,
    first_mean_loss: Option<f64>,
    second_decisions: Option<u64>,
    second_optimal_share: Option<f64>,
    second_mean_loss: Option<f64>,
    unsolved_moves: Option<u64>,
    rules: Rules,
    players: usize,
    seat: Option<usize>,
    seed: u64,
    clock: Option<f64>,
    timeout: f64,
    startup: f64,
    node_budget: Option<u64>,
    seconds: f64,
    version: String,
    engine_version: u32,
}

impl MatchRecord {
    pub fn new(
        config: &Match,
        results: &MatchResults,
        grades: Option<Grades>,
        elapsed: Duration,
    ) -> Self {
        let Match { rules, limits, .. } = *config;
        let total = results.total();
        let distinct_games = results.count_distinct_games();
        let (score, margin) = total.get_intervals(distinct_games, &config.start, rules);
        let [first, second] = [0, 1].map(|side| grades.map(|grades| grades.sides[side]));
        Self {
            board: config.start.clone(),
            first: config.sides[0].to_string(),
            second: config.sides[1].to_string(),
            games: total.games(),
            wins: total.wins,
            draws: total.draws,
            losses: total.losses,
            score: round_for_record(score.mean),
            score_low: round_for_record(score.low),
            score_high: round_for_record(score.high),
            mean_margin: round_for_record(margin.mean),
            margin_low: round_for_record(margin.low),
            margin_high: round_for_record(margin.high),
            distinct_games,
            first_forfeits: results.count_forfeits(0),
            second_forfeits: results.count_forfeits(1),
            first_skips: results.skips[0],
            second_skips: results.skips[1],
            graded_games: grades.map_or(0, |grades| grades.games),
            first_decisions: first.map(|side| side.decisions),
            first_optimal_share: first.and_then(|side| side.optimal_share()).map(round_for_record),
            first_mean_loss: first.and_then(|side| side.mean_loss()).map(round_for_record),
            second_decisions: second.map(|side| side.decisions),
            second_optimal_share: second
                .and_then(|side| side.optimal_share())
                .map(round_for_record),
            second_mean_loss: second.and_then(|side| side.mean_loss()).map(round_for_record),
            unsolved_moves: first
                .zip(second)
                .map(|(first, second)| first.unsolved + second.unsolved),
            rules,
            players: config.seats,
            seat: config.fixed_seat.map(|seat| seat + 1),
            seed: config.seed,
            clock: limits.clock.map(|clock| clock.as_secs_f64()),
            timeout: limits.timeout.as_secs_f64(),
            startup: limits.startup.as_secs_f64(),
            node_budget: grades.and_then(|grades| grades.nodes),
            seconds: to_rounded_seconds(elapsed),
            version: VERSION.to_owned(),
            engine_version: config.sides.iter().map(get_engine_version).fold(0, u32::max),
        }
    }
}
