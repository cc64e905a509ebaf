//! The exact solver. Start with [`Solver`].

mod ablation;
mod any_context;
#[cfg(target_arch = "x86_64")]
mod avx2;
mod context;
mod control;
mod driver;
mod entry;
mod expand;
mod key;
mod layout;
mod limits;
mod movegen;
mod multiplayer;
mod node;
mod ordering;
mod packing;
mod patterns;
mod prediction;
mod proofs;
mod reduce;
mod root;
mod search;
mod shared;
mod snapshot;
mod solver;
mod statistics;
#[doc(hidden)]
pub mod training;
mod transposition_table;
mod value;
mod wrapped_key;

#[doc(hidden)]
pub use ablation::SearchFeature;
pub use control::{Budget, Control, Prediction, Progress};
#[doc(hidden)]
pub use control::{ProofSink, ProvenBounds};
pub(crate) use multiplayer::solve_paranoid;
pub(crate) use proofs::*;
pub use proofs::{BookError, BookSolver, Books, Probe, Source};
pub use solver::{Settings, Solution, Solver};
#[doc(hidden)]
pub use statistics::SearchStatistics;
pub use value::{Bounds, Value};
