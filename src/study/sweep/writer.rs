//! Saves a sweep's rows as they finish, on a thread of its own.
//!
//! A save rewrites a whole file, so one save for each row would take quadratic time in a large
//! sweep. Rows that finish during a save, or in the interval after it, are batched into the next.

use std::sync::mpsc::Receiver;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::study::{EstimateRecord, ExactRecord, ResultStore, StoreError};

/// The minimum interval between saves, as a multiple of the last save's duration.
const SAVE_INTERVAL_FACTOR: u32 = 4;

/// The rows that one job produced.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum JobOutput {
    Exact(Box<ExactRecord>),
    /// The rows of all seats, which are saved together.
    Estimates(Vec<EstimateRecord>),
}

impl JobOutput {
    pub fn write_to_store(self, store: &mut ResultStore) -> Result<(), StoreError> {
        match self {
            Self::Exact(row) => store.exact.upsert(*row),
            Self::Estimates(rows) => {
                rows.into_iter().try_for_each(|row| store.estimates.upsert(row))
            }
        }
    }
}

/// Saves `outputs` until the channel closes or an error occurs.
pub(super) fn run_writer(
    store: &mut ResultStore,
    outputs: Receiver<JobOutput>,
) -> Result<(), StoreError> {
    let mut next_save = Instant::now();
    while let Ok(first) = outputs.recv() {
        let receive_until_save =
            || outputs.recv_timeout(next_save.saturating_duration_since(Instant::now())).ok();
        let mut batch = std::iter::once(first).chain(std::iter::from_fn(receive_until_save));
        let merge_result = batch.try_for_each(|output| output.write_to_store(store));
        let start = Instant::now();
        store.save()?;
        merge_result?;
        next_save = Instant::now() + SAVE_INTERVAL_FACTOR * start.elapsed();
    }
    Ok(())
}
