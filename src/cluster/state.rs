//! The planner's state file. Saving it commits a step of the run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::audit::AuditProgress;
use super::file::VersionedFile;
use super::proof_tree::ProofTree;
use super::sweep::SweepProgress;
use super::task::{Report, Task};
use super::{Allocation, Error, Result, Work};
use crate::study::ExactRecord;

pub(super) const STATE_FILE: &str = "cluster.state";

/// A unit is abandoned after this many consecutive tasks have failed on it.
pub(super) const MAX_ATTEMPTS: u32 = 3;

/// The options of a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RunConfig {
    pub work: Work,
    /// The maximum number of tasks in a round.
    pub workers: usize,
    /// `None` if the user starts the workers.
    pub slurm: Option<Allocation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Phase {
    Working,
    Cancelled,
    /// A required unit was abandoned, or a leaf of a book was refuted.
    Failed,
    Finished,
}

/// The statistics of one round.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Round {
    #[serde(rename = "tasks")]
    pub task_count: usize,
    #[serde(rename = "units")]
    pub unit_count: usize,
    #[serde(rename = "answered")]
    pub result_count: usize,
    #[serde(rename = "nodes")]
    pub node_count: u64,
    /// The maximum nodes and wall time of any one task.
    #[serde(rename = "longest")]
    pub max_task_cost: (u64, Duration),
    /// The tasks that ended with no progress, and were not preempted.
    #[serde(default)]
    pub(super) failed_task_count: usize,
    /// Whether the run uses Slurm, and `sbatch` has not accepted all the jobs of this round.
    #[serde(default)]
    pub unsubmitted: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct State {
    #[serde(rename = "setup")]
    pub config: RunConfig,
    /// The Slurm job name of the run's workers.
    #[serde(rename = "name")]
    pub(super) job_name: String,
    pub phase: Phase,
    pub rounds: Vec<Round>,
    /// Whether the reports of the last round have yet to be merged.
    #[serde(rename = "open")]
    pub(super) is_round_open: bool,
    /// The bounds proven on the board of a solve.
    pub row: Option<ExactRecord>,
    /// By unit name: the number of consecutive failures, and the log of the last one.
    #[serde(rename = "strikes")]
    pub(super) failure_counts: BTreeMap<String, (u32, Option<PathBuf>)>,
    pub(super) tree: ProofTree,
    pub(super) progress: SweepProgress,
    #[serde(default)]
    pub(super) audit: AuditProgress,
    /// A cap on the tasks in a round, set when Slurm rejects a round for having too many jobs.
    #[serde(default)]
    pub(super) task_limit: Option<usize>,
}

impl VersionedFile for State {
    const NAME: &str = "cluster-state";
}

impl State {
    /// Loads the state of the run in `directory`.
    pub fn load(directory: &Path) -> Result<Self> {
        Self::read_if_exists(&directory.join(STATE_FILE))?.ok_or_else(|| {
            let cause = "it holds no run; start one with `sos cluster solve` or `sweep`";
            Error::invalid_path(directory, cause)
        })
    }

    pub(super) fn new(config: RunConfig) -> Self {
        Self {
            config,
            job_name: format!("sos-{:08x}", rand::random::<u32>()),
            phase: Phase::Working,
            rounds: Vec::new(),
            is_round_open: false,
            row: None,
            failure_counts: BTreeMap::new(),
            tree: ProofTree::default(),
            progress: SweepProgress::default(),
            audit: AuditProgress::default(),
            task_limit: None,
        }
    }

    /// The last round, if its reports have yet to be merged.
    pub fn get_open_round(&self) -> Option<&Round> {
        self.rounds.last().filter(|_| self.is_round_open)
    }

    /// The names of the abandoned units, each with its last log.
    pub fn list_abandoned_units(&self) -> impl Iterator<Item = (&str, Option<&Path>)> {
        let abandoned = self.failure_counts.iter().filter(|(_, (count, _))| *count >= MAX_ATTEMPTS);
        abandoned.map(|(unit, (_, log))| (unit.as_str(), log.as_deref()))
    }

    /// Why the book of an audit is wrong, if a leaf was refuted.
    pub fn get_refutation(&self) -> Option<&str> {
        self.audit.refutation.as_deref()
    }

    /// The nodes of the merged rounds, and their wall time if no task had to queue.
    pub(super) fn sum_costs(&self) -> (u64, Duration) {
        let node_count = self.rounds.iter().map(|round| round.node_count).sum();
        (node_count, self.rounds.iter().map(|round| round.max_task_cost.1).sum())
    }

    /// The task files of the open round of the run in `directory`.
    pub fn list_task_paths(&self, directory: &Path) -> Vec<PathBuf> {
        let round_directory = get_round_directory(directory, self.rounds.len());
        let task_count = self.get_open_round().map_or(0, |round| round.task_count);
        (0..task_count).map(|index| Task::get_path(&round_directory, index)).collect()
    }

    /// The number of units of the open round that have a result.
    pub fn count_results(&self, directory: &Path) -> Result<usize> {
        let count = |path: &PathBuf| Ok(Report::load_for_task(path)?.results.len());
        self.list_task_paths(directory).iter().map(count).sum()
    }
}

/// The directory of the round with this `number`, counted from 1.
pub(super) fn get_round_directory(run_directory: &Path, number: usize) -> PathBuf {
    run_directory.join(format!("round-{number:03}"))
}
