//! The predicted cost of a solve.

use serde::{Deserialize, Serialize, Serializer};

use crate::game::Position;
use crate::solve::Prediction;

/// A row of the output of `sos solve --dry-run`, to two significant digits.
#[derive(Serialize, Deserialize)]
pub(crate) struct CostRecord {
    pub board: Position,
    #[serde(serialize_with = "serialize_count")]
    pub predicted_nodes: f64,
    pub predicted_seconds: f64,
}

impl CostRecord {
    pub fn new(board: Position, prediction: Prediction) -> Self {
        let round = |number: f64| format!("{number:.1e}").parse().expect("it is a number");
        Self {
            board,
            predicted_nodes: round(prediction.nodes),
            predicted_seconds: round(prediction.seconds),
        }
    }
}

/// Writes `count` as an integer if it fits one.
fn serialize_count<S: Serializer>(&count: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if count < u64::MAX as f64 {
        (count as u64).serialize(serializer)
    } else {
        count.serialize(serializer)
    }
}
