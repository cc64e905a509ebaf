//! Sweeps, single solves and audits of books, distributed over machines that share a directory.
//!
//! A [`Run`] proceeds in rounds. Each round is a set of task files, for which workers write report
//! files. The planner derives the next round from the reports, so a task may be lost or executed
//! twice. Under Slurm, workers and planners are jobs that submit each other.

mod allocation;
mod audit;
mod file;
mod proof_tree;
mod run;
mod scheduler;
mod slurm;
mod solve;
mod state;
mod sweep;
mod task;
mod worker;

use std::fmt::Display;
use std::path::Path;

pub(crate) use allocation::Allocation;
pub(crate) use audit::Audit;
pub(crate) use run::Run;
pub(crate) use scheduler::advance_run;
pub(crate) use solve::Solve;
pub(crate) use state::{Phase, Round, RunConfig, State};
pub(crate) use task::{Report, Work};
pub(crate) use worker::{Signals, run_task};

use crate::check::Flaw;
use crate::io::WriteError;
use crate::study::StoreError;
use crate::study::sweep::SweepError;

type Result<T = ()> = std::result::Result<T, Error>;

/// Writes one line to the log of the current job.
type Logger<'a> = &'a (dyn Fn(String) + Sync);

/// Why a cluster command stopped. The run's directory is still consistent.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    /// An option, file or directory is not what the command requires.
    #[error("{0}")]
    InvalidInput(String),
    /// A Slurm command failed.
    #[error("{0}")]
    Slurm(String),
    #[error("cannot run {program}: {cause}")]
    SlurmUnavailable { program: String, cause: std::io::Error },
    /// The proof of a leaf exceeded the memory limit.
    #[error(transparent)]
    Inconclusive(Flaw),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Sweep(#[from] SweepError),
}

impl Error {
    fn invalid_path(path: &Path, cause: impl Display) -> Self {
        Self::InvalidInput(format!("cannot use {}: {cause}", path.display()))
    }
}
