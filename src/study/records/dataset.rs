//! One solved position of a data set.

use serde::{Deserialize, Serialize};

use super::VERSION;
use crate::game::{Move, Position, Rules};
use crate::play::Player;
use crate::study::Sampler;
use crate::study::dataset::LabeledPosition;
use crate::study::estimate::get_engine_version;

/// A row of the output of `sos dataset`.
#[derive(Serialize, Deserialize)]
pub(crate) struct DatasetRecord {
    pub board: Position,
    pub value: i32,
    pub best_moves: String,
    empty_cells: usize,
    rules: Rules,
    player: Player,
    engine_version: u32,
    seed: u64,
    version: String,
}

impl DatasetRecord {
    pub fn new(sampler: &Sampler, labeled: LabeledPosition) -> Self {
        Self {
            empty_cells: labeled.position.empty_count(),
            board: labeled.position,
            value: labeled.value,
            best_moves: join_moves(&labeled.best_moves),
            rules: sampler.rules,
            player: sampler.player,
            engine_version: get_engine_version(&sampler.player.into()),
            seed: sampler.seed,
            version: VERSION.to_owned(),
        }
    }
}

/// The cell of a `best_moves` column.
pub(super) fn join_moves(moves: &[Move]) -> String {
    moves.iter().map(Move::to_string).collect::<Vec<_>>().join(" ")
}
