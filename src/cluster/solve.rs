//! A distributed solve of one board: the tests of a round, and the proofs that outlive it.
//!
//! Workers share no transposition table. Two things recover much of that loss: a task holds
//! adjacent tests, which transpose into each other, and every worker starts with the most expensive
//! proofs of all earlier rounds.

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::file::VersionedFile;
use super::proof_tree::{Frontier, ProofTree};
use super::task::WorkUnit;
use super::{Error, Result};
use crate::game::GameSpec;
use crate::solve::{Budget, ProofCache, SerializedBounds, Settings, Solution, Solver};
use crate::study::ExactRecord;

/// The planner does not search, so its table only has to hold the imported proofs.
const PLANNER_SETTINGS: Settings = Settings::new(1, 64 << 20);

const PROOF_FILE: &str = "cluster.facts";

/// A board to solve.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Solve {
    pub root: GameSpec,
    /// The node limit of one test. A test that exceeds it is split.
    pub unit_nodes: u64,
    /// No new round starts once the run has searched this many nodes.
    pub nodes: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ProofFile {
    root: GameSpec,
    #[serde(rename = "facts")]
    proofs: Vec<SerializedBounds>,
}

impl VersionedFile for ProofFile {
    const NAME: &str = "cluster-facts";
}

impl Solve {
    /// Reads the proofs of the earlier rounds of the run in `directory`.
    pub(super) fn read_proofs(&self, directory: &Path) -> Result<ProofCache> {
        let (path, shape) = (directory.join(PROOF_FILE), self.root.position.shape());
        let mut proofs = ProofCache::new(shape, ProofCache::MAX_ENTRIES);
        match ProofFile::read_if_exists(&path)? {
            None => Ok(()),
            Some(file) if file.root == self.root => proofs.restore(shape, file.proofs),
            Some(file) => Err(format!("it is about {}, not {}", file.root, self.root)),
        }
        .map_err(|cause| Error::invalid_path(&path, cause))?;
        Ok(proofs)
    }

    pub(super) fn write_proofs(&self, directory: &Path, proofs: &ProofCache) -> Result {
        ProofFile { root: self.root.clone(), proofs: proofs.serialize() }
            .write(&directory.join(PROOF_FILE))
    }

    /// Returns the board's row after `nodes` and `elapsed`, and the units of each next task.
    pub(super) fn plan_round(
        &self,
        tree: &mut ProofTree,
        proofs: &ProofCache,
        worker_count: usize,
        (nodes, elapsed): (u64, Duration),
    ) -> (ExactRecord, Vec<Vec<WorkUnit>>) {
        let GameSpec { position, rules } = &self.root;
        let mut solver = Solver::new(PLANNER_SETTINGS);
        solver.set_root(position, *rules);
        proofs.load_into_solver(&mut solver, &self.root);
        let Frontier { bounds, best_move, mut tests } =
            tree.find_frontier(&self.root, &mut solver, worker_count);
        if self.nodes.is_some_and(|budget| nodes >= budget) {
            tests.clear();
        }
        // A move that only reaches a negative lower bound may lose a drawn board.
        let best_move = best_move.filter(|_| bounds.lower >= bounds.upper.min(0));
        let solution = Solution { value: bounds.into(), best_move, nodes, elapsed };
        let (settings, budget) =
            (Settings::new(worker_count, 0), Budget { nodes: self.nodes, time: None });
        let row = ExactRecord::new(position, *rules, &solution, settings, budget);

        let (test_count, task_count) = (tests.len(), worker_count.min(tests.len()));
        let mut tasks = vec![Vec::new(); task_count];
        for (index, test) in tests.into_iter().enumerate() {
            tasks[index * task_count / test_count].push(WorkUnit::Test(test));
        }
        (row, tasks)
    }
}
