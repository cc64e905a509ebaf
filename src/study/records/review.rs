//! The rows of `sos review`. `docs/playing.md` describes the columns.

use serde::{Deserialize, Serialize};

use super::VERSION;
use super::analysis::round_estimate;
use crate::game::{Move, Position, Rules};
use crate::play::review::{Comparison, MoveEvaluation, ReviewLimits};
use crate::play::{Action, ENGINE_VERSION, Game, Ply};
use crate::solve::Source;

/// One turn of a reviewed game. Proven values and estimates never share a column.
#[derive(Serialize, Deserialize)]
pub(crate) struct ReviewRecord {
    pub turn: usize,
    pub seat: usize,
    board: Position,
    #[serde(rename = "move")]
    pub action: String,
    pub points: usize,
    status: Option<String>,
    best_move: Option<Move>,
    value: Option<i32>,
    best_value: Option<i32>,
    cost: Option<i32>,
    estimated_cost: Option<f64>,
    rules: Rules,
    players: usize,
    node_budget: u64,
    engine_nodes: u64,
    seed: u64,
    version: String,
    game: u64,
    engine_version: u32,
    source: Option<Source>,
}

impl ReviewRecord {
    /// A row for each turn of `game`, which is number `game_number` of its file.
    pub fn list(
        game: &Game,
        game_number: u64,
        evaluations: &[Option<MoveEvaluation>],
        node_budget: u64,
        limits: ReviewLimits,
    ) -> Vec<Self> {
        let build_record =
            |(turn, (ply, &evaluation)): (usize, (&Ply, &Option<MoveEvaluation>))| {
                let (status, best_move, proven, estimated_cost) = match evaluation {
                    Some(MoveEvaluation::Proven(it)) => {
                        (Some("exact"), Some(it.best_move), Some(it), None)
                    }
                    Some(MoveEvaluation::Estimated(Comparison {
                        value,
                        best_value,
                        best_move,
                        ..
                    })) => (Some("estimated"), Some(best_move), None, Some(best_value - value)),
                    None => (None, None, None, None),
                };
                let is_forfeit = matches!(ply.action, Action::Forfeit(_));
                Self {
                    turn,
                    seat: ply.seat + 1,
                    board: ply.before.clone(),
                    action: if is_forfeit { "forfeit".to_owned() } else { ply.action.to_string() },
                    points: ply.lines.len(),
                    status: status.map(str::to_owned),
                    best_move,
                    value: proven.map(|it| it.value),
                    best_value: proven.map(|it| it.best_value),
                    cost: proven.map(|it| it.best_value - it.value),
                    estimated_cost: estimated_cost.map(round_estimate),
                    rules: game.rules(),
                    players: game.seats(),
                    node_budget,
                    engine_nodes: limits.engine_nodes,
                    seed: limits.seed,
                    version: VERSION.to_owned(),
                    game: game_number,
                    engine_version: ENGINE_VERSION,
                    source: proven.map(|it| it.source),
                }
            };
        (1..).zip(game.plies().iter().zip(evaluations)).map(build_record).collect()
    }
}
