//! One cell of a report.

use serde::{Deserialize, Serialize};

use super::Checked;
use crate::game::Rules;

/// A row of `sos table --format csv`: a board and seat, with its proof and its estimate. `status`
/// says which of the two the tables show.
#[derive(Serialize, Deserialize)]
pub(crate) struct TableRecord {
    pub rows: usize,
    pub cols: usize,
    pub rules: Rules,
    pub players: usize,
    pub seat: usize,
    pub status: String,
    pub value: Option<i32>,
    pub lower: Option<i32>,
    pub upper: Option<i32>,
    pub checked: Option<Checked>,
    pub player: Option<String>,
    pub seed: Option<u64>,
    pub games: Option<u64>,
    pub distinct_games: Option<u64>,
    pub score: Option<f64>,
    pub score_low: Option<f64>,
    pub score_high: Option<f64>,
    pub mean_margin: Option<f64>,
    pub margin_low: Option<f64>,
    pub margin_high: Option<f64>,
    pub version: String,
    pub draw_rate: Option<f64>,
    pub engine_version: Option<u32>,
}
