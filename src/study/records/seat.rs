//! What one seat can force in a game of three or more players.

use serde::{Deserialize, Serialize};

use super::{Status, VERSION, to_rounded_seconds};
use crate::game::{Position, Rules};
use crate::solve::{Budget, Solution};

/// A row of the output of `sos solve --players N`.
#[derive(Serialize, Deserialize)]
pub(crate) struct SeatRecord {
    board: Position,
    rows: usize,
    cols: usize,
    rules: Rules,
    players: usize,
    seat: usize,
    status: Status,
    value: Option<i32>,
    lower: i32,
    upper: i32,
    nodes: u64,
    seconds: f64,
    node_budget: Option<u64>,
    time_budget: Option<f64>,
    version: String,
}

impl SeatRecord {
    /// One record for each of `solutions`, which are in seat order.
    pub fn for_each_seat(
        board: &Position,
        rules: Rules,
        solutions: &[Solution],
        budget: Budget,
    ) -> impl Iterator<Item = Self> {
        (1..).zip(solutions).map(move |(seat, solution)| Self {
            board: board.clone(),
            rows: board.shape().rows(),
            cols: board.shape().cols(),
            rules,
            players: solutions.len(),
            seat,
            status: solution.value.into(),
            value: solution.value.exact(),
            lower: solution.value.bounds().lower,
            upper: solution.value.bounds().upper,
            nodes: solution.nodes,
            seconds: to_rounded_seconds(solution.elapsed),
            node_budget: budget.nodes,
            time_budget: budget.time.map(|time| time.as_secs_f64()),
            version: VERSION.to_owned(),
        })
    }
}
