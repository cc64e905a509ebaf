//! The ranking and the cross table of a tournament.

use serde::{Deserialize, Serialize};

use super::{VERSION, round_for_record};
use crate::game::{Position, Rules};
use crate::io::escape_formula;
use crate::study::estimate::get_engine_version;
use crate::study::tournament::{Pairing, Participant, Standing, Tournament};

/// A row of the output of `sos tournament`.
#[derive(Serialize, Deserialize)]
pub(crate) struct StandingRecord {
    name: String,
    games: u64,
    score: Option<f64>,
    elo: f64,
    elo_low: f64,
    elo_high: f64,
    rank: usize,
    wins: u64,
    draws: u64,
    losses: u64,
    forfeits: u64,
    skips: u64,
    seconds_per_move: Option<f64>,
    player: String,
    engine_version: u32,
    board: Position,
    rules: Rules,
    seed: u64,
    clock: Option<f64>,
    version: String,
}

impl StandingRecord {
    pub fn new(tournament: &Tournament, Standing { player, rank, elo, totals }: &Standing) -> Self {
        let Participant { name, entrant } = &tournament.participants[*player];
        Self {
            name: escape_formula(name),
            games: totals.games(),
            score: totals.score().map(round_for_record),
            elo: round_for_record(elo.mean),
            elo_low: round_for_record(elo.low),
            elo_high: round_for_record(elo.high),
            rank: *rank,
            wins: totals.wins,
            draws: totals.draws,
            losses: totals.losses,
            forfeits: totals.forfeits,
            skips: totals.skips,
            seconds_per_move: totals
                .seconds_per_move()
                .map(|seconds| (seconds * 1e9).round() / 1e9),
            player: entrant.to_string(),
            engine_version: get_engine_version(entrant),
            board: tournament.start.clone(),
            rules: tournament.rules,
            seed: tournament.seed,
            clock: tournament.limits.clock.map(|clock| clock.as_secs_f64()),
            version: VERSION.to_owned(),
        }
    }
}

/// A row of the output of `sos tournament --by-pair`: one player's results against one opponent.
#[derive(Serialize, Deserialize)]
pub(crate) struct PairingRecord {
    name: String,
    opponent: String,
    games: u64,
    score: Option<f64>,
    distinct_games: u64,
    wins: u64,
    draws: u64,
    losses: u64,
    forfeits: u64,
    skips: u64,
    board: Position,
    rules: Rules,
    seed: u64,
    clock: Option<f64>,
    version: String,
}

impl PairingRecord {
    pub fn new(tournament: &Tournament, pairing: &Pairing, side: usize) -> Self {
        let get_name =
            |side: usize| escape_formula(&tournament.participants[pairing.players[side]].name);
        let totals = &pairing.totals[side];
        Self {
            name: get_name(side),
            opponent: get_name(1 - side),
            games: totals.games(),
            score: totals.score().map(round_for_record),
            distinct_games: pairing.distinct_games,
            wins: totals.wins,
            draws: totals.draws,
            losses: totals.losses,
            forfeits: totals.forfeits,
            skips: totals.skips,
            board: tournament.start.clone(),
            rules: tournament.rules,
            seed: tournament.seed,
            clock: tournament.limits.clock.map(|clock| clock.as_secs_f64()),
            version: VERSION.to_owned(),
        }
    }
}
