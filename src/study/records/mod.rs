//! The CSV records of every command, and the reader of a sweep's files.

mod analysis;
mod calibration;
mod cost;
mod dataset;
mod estimate;
mod exact;
mod grade;
mod matches;
mod review;
mod seat;
mod table;
#[cfg(test)]
mod tests;
mod tournament;

use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use analysis::MoveRecord;
pub(crate) use calibration::{CalibrationRecord, PredictionRecord};
pub(crate) use cost::CostRecord;
pub(crate) use dataset::DatasetRecord;
pub(crate) use estimate::get_initial_engine_version;
pub use estimate::{EstimateKey, EstimateRecord};
pub use exact::{Checked, ExactKey, ExactRecord, Outcome, Status};
pub(crate) use grade::{AnswerRecord, GradeRecord};
pub(crate) use matches::MatchRecord;
pub(crate) use review::ReviewRecord;
pub(crate) use seat::SeatRecord;
pub(crate) use table::TableRecord;
pub(crate) use tournament::{PairingRecord, StandingRecord};

use crate::io::{CsvReader, LineReader, ReadError, Row};

/// What the `version` column holds: the version of the program that wrote the row.
pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A row of one of a sweep's files: an [`ExactRecord`] or an [`EstimateRecord`].
pub trait Record: Clone + Serialize + DeserializeOwned {
    /// The file's name in a sweep's directory.
    const FILE: &str;
    /// The columns that identify this kind of file.
    #[doc(hidden)]
    const SIGNATURE: &[&str];

    /// The primary key. A sweep stores one row for each key.
    #[doc(hidden)]
    type Key: Ord;

    /// The primary key of this row.
    #[doc(hidden)]
    fn key(&self) -> Self::Key;

    /// Checks that the columns agree with each other.
    ///
    /// # Errors
    /// With the cause, if they do not.
    #[doc(hidden)]
    fn validate(&self) -> Result<(), String>;

    /// Merges two rows with the same key into the strongest that they support. Stores and reports
    /// both use it, and the result's proven or estimated values do not depend on the order.
    ///
    /// # Errors
    /// With the cause, if they cannot both be true.
    #[doc(hidden)]
    fn merged(&self, other: &Self) -> Result<Self, String>;
}

/// Reads a file of records, as this program wrote it or as a spreadsheet saved it again.
///
/// # Errors
/// If the file cannot be read, has no such header, or has an invalid row.
pub fn read_records<R: Record>(path: impl AsRef<Path>) -> Result<Vec<R>, ReadError> {
    read_lines(LineReader::open(path.as_ref())?)
}

pub(crate) fn read_lines<R: Record>(lines: LineReader) -> Result<Vec<R>, ReadError> {
    let mut reader = CsvReader::seek_header(lines, R::SIGNATURE)?;
    let mut records = Vec::new();
    while let Some(row) = reader.next_row()? {
        records.push(parse_record(&row)?);
    }
    Ok(records)
}

/// Parses and validates `row`.
pub(crate) fn parse_record<R: Record>(row: &Row) -> Result<R, ReadError> {
    let record: R = row.parse()?;
    record.validate().map_err(|cause| row.error(cause))?;
    Ok(record)
}

/// The row with the higher `rank`, or `first` on a tie.
fn max_by_rank<'a, R, K: Ord>(first: &'a R, second: &'a R, rank: impl Fn(&R) -> K) -> &'a R {
    if rank(second) > rank(first) { second } else { first }
}

/// Rounds to the six decimals that records store.
pub(crate) fn round_for_record(number: f64) -> f64 {
    // Adding zero turns -0 into 0.
    (number * 1e6).round() / 1e6 + 0.0
}

/// The value of a `seconds` column.
pub(crate) fn to_rounded_seconds(duration: Duration) -> f64 {
    round_for_record(duration.as_secs_f64())
}
