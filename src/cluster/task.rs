//! The task files that the planner writes, and the report files that workers write.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::file::{VersionedFile, json_eq};
use super::proof_tree::LeafTest;
use super::{Audit, Error, Result, Solve};
use crate::check::Leaf;
use crate::play::Player;
use crate::solve::SerializedBounds;
use crate::study::estimate::{Experiment, Tally, get_engine_version};
use crate::study::sweep::{Job, JobOutput, Plan};

/// The name of a task file, without its index.
pub(super) const TASK_PREFIX: &str = "task-";

/// What a run computes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Work {
    Solve(Box<Solve>),
    Sweep(Box<Plan>),
    Audit(Box<Audit>),
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Solve(solve) => write!(f, "a solve of {}", solve.root),
            Self::Sweep(plan) => write!(f, "a sweep of {} grids", plan.grids().count()),
            Self::Audit(audit) => write!(f, "an audit of {}", audit.root),
        }
    }
}

/// The smallest piece of a run. It is idempotent: any worker can execute it any number of times.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum WorkUnit {
    /// A null-window search of a solve.
    Test(LeafTest),
    /// A whole job of a sweep.
    Job(Job),
    /// The games of an experiment whose indices lie in this range.
    Games(Experiment, Range<u64>),
    /// A claim that a book relies on.
    Leaf(Leaf),
}

/// The unit's name in logs and messages, and its key in the state file. It is unique in its run.
impl fmt::Display for WorkUnit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Test(LeafTest { query, .. }) => {
                write!(f, "test {} >= {}", query.board, query.target)
            }
            Self::Leaf(leaf) => write!(f, "prove {} {}", leaf.position, leaf.claim),
            Self::Job(Job::Solve(board, rules, _)) => write!(f, "solve {board} ({rules})"),
            Self::Job(Job::Confirm(row)) => write!(f, "verify {} ({})", row.board, row.rule_set()),
            Self::Job(Job::Play(experiment)) => f.write_str(&format_experiment(experiment)),
            Self::Games(experiment, Range { start, end }) => {
                write!(f, "{}, games {} to {end}", format_experiment(experiment), start + 1)
            }
        }
    }
}

/// The name includes a later engine version, so that games of two versions are never merged.
pub(super) fn format_experiment(Experiment { start, rules, player, .. }: &Experiment) -> String {
    match get_engine_version(player) {
        1 => format!("play {start} ({rules}), {player}"),
        version => format!("play {start} ({rules}), {player} (version {version})"),
    }
}

/// The result of one [`WorkUnit`].
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum UnitResult {
    /// `reached` is `None` if the test exhausted its node limit or a whole job.
    Tested {
        reached: Option<bool>,
        nodes: u64,
    },
    /// Another test had already decided every parent of this one.
    #[serde(rename = "dropped")]
    Skipped,
    #[serde(rename = "found")]
    JobFinished(Vec<JobOutput>),
    Played(Tally),
    /// The checker accepted a certificate of the leaf.
    Proven,
    /// Why the leaf is false.
    Refuted(String),
}

/// The units of one worker in one round.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Task {
    pub work: Work,
    /// The index of this task, and the number of tasks in its round.
    #[serde(rename = "place")]
    pub(super) index_and_count: (usize, usize),
    pub(super) units: Vec<WorkUnit>,
}

impl VersionedFile for Task {
    const NAME: &str = "cluster-task";
}

impl Task {
    pub(super) fn get_path(round_directory: &Path, index: usize) -> PathBuf {
        round_directory.join(format!("{TASK_PREFIX}{index}"))
    }
}

/// The output of a task so far.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Report {
    pub task: Task,
    /// The results of a prefix of the task's units, each with its wall time.
    #[serde(rename = "answers")]
    pub(super) results: Vec<(UnitResult, Duration)>,
    /// The most expensive bounds that the task's searches proved.
    #[serde(rename = "facts")]
    pub(super) proofs: Vec<SerializedBounds>,
    /// Whether preemption or a user stopped the worker, which says nothing about its units.
    #[serde(default)]
    pub(super) preempted: bool,
    /// The version of the engine that played the task's games. `None` stands for version 1.
    #[serde(default)]
    pub(super) engine_version: Option<u32>,
}

impl VersionedFile for Report {
    const NAME: &str = "cluster-report";
}

impl Report {
    /// Loads the report of the task at `task_path`. It is empty if no worker has written one.
    pub fn load_for_task(task_path: &Path) -> Result<Self> {
        let (task, path) = (Task::read(task_path)?, Self::get_path(task_path));
        match Self::read_if_exists(&path)? {
            None => Ok(Self {
                task,
                results: Vec::new(),
                proofs: Vec::new(),
                preempted: false,
                engine_version: Some(get_engine_version(&Player::Perfect.into())),
            }),
            Some(report) if json_eq(&report.task, &task) => Ok(report),
            Some(report) => {
                let (actual, expected) = (report.task.work, task.work);
                let cause = format!(
                    "it is the report of a task of {actual}, not of this task of {expected}; \
                     delete it to run the task again"
                );
                Err(Error::invalid_path(&path, cause))
            }
        }
    }

    pub(super) fn get_path(task_path: &Path) -> PathBuf {
        task_path.with_extension("report")
    }
}
