//! Experiments and their records.

pub(crate) mod calibration;
pub(crate) mod dataset;
mod elo;
pub mod estimate;
pub(crate) mod exam;
pub(crate) mod matches;
mod records;
mod sampler;
pub mod stats;
mod store;
pub(crate) mod sweep;
pub(crate) mod tournament;
mod verification;

pub(crate) use records::{
    AnswerRecord, CostRecord, DatasetRecord, EstimateKey, ExactKey, GradeRecord,
};
pub(crate) use records::{
    CalibrationRecord, MatchRecord, MoveRecord, PredictionRecord, ReviewRecord,
};
pub use records::{Checked, EstimateRecord, ExactRecord, Outcome, Record, Status, read_records};
pub(crate) use records::{SeatRecord, TableRecord, VERSION, parse_record};

pub(crate) use records::{PairingRecord, StandingRecord};
pub use sampler::Sampler;

pub use crate::io::ReadError;
#[cfg(any(test, fuzzing))]
pub(crate) use records::read_lines;
pub(crate) use store::{ResultStore, StoreError};
pub(crate) use verification::{VerificationConfig, VerificationError, verify_record};
