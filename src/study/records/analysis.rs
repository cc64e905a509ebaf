//! The rows of `sos analyze`. `docs/formats.md` describes the columns.

use serde::{Deserialize, Serialize};

use super::VERSION;
use crate::game::{Move, Position, Rules};
use crate::play::{Analysis, AnalysisControl, ENGINE_VERSION, MoveValue};
use crate::solve::{Source, Value};

/// Rounds an estimate to three decimals.
pub(super) fn round_estimate(estimate: f64) -> f64 {
    // Adding zero turns -0 into 0.
    (estimate * 1e3).round() / 1e3 + 0.0
}

/// One move of an analysed position.
#[derive(Serialize, Deserialize)]
pub(crate) struct MoveRecord {
    board: Position,
    #[serde(rename = "move")]
    mv: Move,
    points: u32,
    status: String,
    value: Option<i32>,
    lower: i32,
    upper: i32,
    optimal: Option<bool>,
    estimate: Option<f64>,
    rules: Rules,
    node_budget: Option<u64>,
    time_budget: Option<f64>,
    engine_nodes: u64,
    seed: u64,
    version: String,
    estimate_low: Option<f64>,
    estimate_high: Option<f64>,
    rank: usize,
    safe: bool,
    lead: i32,
    engine_version: u32,
    #[serde(default)]
    source: Source,
}

impl MoveRecord {
    /// A row for each move of `analysis`, in its order.
    pub fn list(
        position: &Position,
        rules: Rules,
        analysis: &Analysis,
        control: &AnalysisControl,
    ) -> Vec<Self> {
        let build_record = |(rank, move_value): (usize, &MoveValue)| {
            let status = match (move_value.value, move_value.estimate) {
                (Value::Exact(_), _) => "exact",
                (Value::Bounded(_), None) => "bounded",
                (Value::Bounded(_), Some(_)) => "estimated",
            };
            let (low, high) = move_value.estimate_interval.unzip();
            Self {
                board: position.clone(),
                mv: move_value.play,
                points: move_value.points,
                status: status.to_owned(),
                value: move_value.value.exact(),
                lower: move_value.value.bounds().lower,
                upper: move_value.value.bounds().upper,
                optimal: analysis.is_optimal(move_value),
                estimate: move_value.estimate.map(round_estimate),
                rules,
                node_budget: control.search.budget.nodes,
                time_budget: control.search.budget.time.map(|time| time.as_secs_f64()),
                engine_nodes: control.engine_nodes,
                seed: control.seed,
                version: VERSION.to_owned(),
                estimate_low: low.map(round_estimate),
                estimate_high: high.map(round_estimate),
                rank,
                safe: move_value.is_safe,
                lead: analysis.lead,
                engine_version: ENGINE_VERSION,
                source: analysis.source,
            }
        };
        let mut records: Vec<_> = (1..).zip(analysis.rank_moves()).map(build_record).collect();
        records.sort_by_key(|record| record.mv);
        records
    }
}
