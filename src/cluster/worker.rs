//! The worker: executes the units of one task, and writes its report.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::file::{VersionedFile, revalidate_directory};
use super::proof_tree::LeafTest;
use super::slurm::{self, StopReason};
use super::task::{Report, Task, UnitResult, Work, WorkUnit};
use super::{Error, Logger, Result, Solve, sweep};
use crate::io::WriteError;
use crate::solve::{Budget, Control, ProofCache, ProofSink, Settings, Solver};
use crate::study::estimate::Watch;

/// The minimum time between two saves of a report, as a multiple of the duration of a save.
const SAVE_INTERVAL_FACTOR: u32 = 50;

/// The flags that stop a worker.
#[derive(Clone, Copy)]
pub(crate) struct Signals<'a> {
    /// Set by SIGINT and SIGTERM.
    pub cancel: &'a AtomicBool,
    /// Set by SIGTERM, before `cancel`.
    pub terminate: &'a AtomicBool,
}

/// Executes the units that `report` has no result for, until they are done or a signal arrives.
/// Games run on the current rayon pool.
pub(crate) fn run_task(
    task_path: &Path,
    mut report: Report,
    settings: Settings,
    signals: Signals,
    log: Logger,
) -> Result {
    let task = report.task.clone();
    let mut worker = Worker::new(task_path, &task, &report, settings, signals, log)?;
    let (first_index, mut next_save) = (report.results.len(), Instant::now());
    if std::mem::take(&mut report.preempted) {
        // A requeued task that crashes must count as failed.
        worker.save_report(&mut report)?;
    }
    for (index, unit) in task.units.iter().enumerate().skip(first_index) {
        log(unit.to_string());
        let start = Instant::now();
        let result = worker.run_unit(unit)?;
        let (elapsed, is_unfinished) = (start.elapsed(), result.is_none());
        report.results.extend(result.map(|result| (result, elapsed)));
        let is_stopped = worker.is_stopped();
        if is_stopped || index + 1 == task.units.len() || Instant::now() >= next_save {
            let start = Instant::now();
            worker.save_report(&mut report)?;
            next_save = Instant::now() + SAVE_INTERVAL_FACTOR * start.elapsed();
        }
        if !is_stopped {
            continue;
        }
        // Slurm is queried only after the save, since SIGKILL may arrive before its reply.
        if is_unfinished && index == first_index {
            match (worker.get_stop_reason(), &worker.search) {
                // A test that had a whole job would not fit in the next job either, so it is split.
                (StopReason::TimeLimit, Some(Search { solver, .. })) if solver.nodes() > 0 => {
                    let result = UnitResult::Tested { reached: None, nodes: solver.nodes() };
                    report.results.push((result, elapsed));
                }
                (reason, _) => report.preempted = reason == StopReason::Preempted,
            }
            worker.save_report(&mut report)?;
        }
        break;
    }
    Ok(())
}

struct Worker<'a> {
    task_path: &'a Path,
    task: &'a Task,
    round_directory: &'a Path,
    settings: Settings,
    signals: Signals<'a>,
    log: Logger<'a>,
    /// `Some` if the task belongs to a solve.
    search: Option<Search>,
}

/// The solver that all the tests of a task share, and the proofs that they have produced.
struct Search {
    solver: Solver,
    proofs: Mutex<ProofCache>,
}

impl<'a> Worker<'a> {
    fn new(
        task_path: &'a Path,
        task: &'a Task,
        report: &Report,
        settings: Settings,
        signals: Signals<'a>,
        log: Logger<'a>,
    ) -> Result<Self> {
        let round_directory = task_path.parent().expect("a file has a parent directory");
        let mut worker =
            Self { task_path, task, round_directory, settings, signals, log, search: None };
        if let Work::Solve(solve) = &task.work {
            worker.search = Some(worker.prepare_search(solve, report)?);
        }
        Ok(worker)
    }

    fn prepare_search(&self, solve: &Solve, report: &Report) -> Result<Search> {
        let (shape, (_, task_count)) = (solve.root.position.shape(), self.task.index_and_count);
        // The planner merges the proofs of every task, and keeps only the most expensive.
        let capacity = (4 * ProofCache::MAX_ENTRIES / task_count.max(4)).max(1024);
        let mut proofs = ProofCache::new(shape, capacity);
        proofs
            .restore(shape, report.proofs.clone())
            .map_err(|cause| Error::invalid_path(&Report::get_path(self.task_path), cause))?;
        let mut solver = Solver::new(self.settings);
        solver.set_root(&solve.root.position, solve.root.rules);
        solve.read_proofs(&self.get_run_directory())?.load_into_solver(&mut solver, &solve.root);
        proofs.load_into_solver(&mut solver, &solve.root);
        Ok(Search { solver, proofs: Mutex::new(proofs) })
    }

    fn get_run_directory(&self) -> PathBuf {
        self.round_directory.join("..")
    }

    fn is_stopped(&self) -> bool {
        self.signals.cancel.load(Ordering::SeqCst)
    }

    /// Outside Slurm, SIGTERM stands for a time limit, since `timeout` and other schedulers send it.
    fn get_stop_reason(&self) -> StopReason {
        if !self.signals.terminate.load(Ordering::SeqCst) {
            return StopReason::Preempted;
        }
        slurm::query_stop_reason().unwrap_or(StopReason::TimeLimit)
    }

    fn save_report(&self, report: &mut Report) -> Result {
        if let Some(Search { proofs, .. }) = &self.search {
            report.proofs = proofs.lock().expect("no callback panics").serialize();
        }
        report.write(&Report::get_path(self.task_path))
    }

    /// Returns `None` if a signal stopped the unit before it had a result.
    fn run_unit(&mut self, unit: &WorkUnit) -> Result<Option<UnitResult>> {
        let Self { settings, signals, log, .. } = *self;
        match (&self.task.work, unit) {
            (Work::Solve(solve), WorkUnit::Test(test)) => self.run_test(solve, test),
            (Work::Sweep(plan), WorkUnit::Job(job)) => {
                let directory = self.get_run_directory();
                let outputs = sweep::run_job(plan, job, &directory, settings, signals, log)?;
                Ok((!self.is_stopped()).then_some(UnitResult::JobFinished(outputs)))
            }
            (Work::Sweep(_), WorkUnit::Games(experiment, games)) => {
                let watch = Watch { cancel: Some(signals.cancel), played: None };
                Ok(experiment.play(games.clone(), watch).map(UnitResult::Played))
            }
            (Work::Audit(audit), WorkUnit::Leaf(leaf)) => audit.run_unit(leaf, settings, signals),
            (work, _) => {
                Err(Error::invalid_path(self.task_path, format!("{unit} is no part of {work}")))
            }
        }
    }

    fn run_test(&mut self, solve: &Solve, test: &LeafTest) -> Result<Option<UnitResult>> {
        revalidate_directory(self.round_directory);
        if self.is_obsolete(test) {
            return Ok(Some(UnitResult::Skipped));
        }
        let Search { solver, proofs } = self.search.as_mut().expect("a solve has a search");
        let proofs = &*proofs;
        let record = |bounds| proofs.lock().expect("no callback panics").add(bounds);
        let min_node_count = (solve.unit_nodes >> 16).clamp(128, 2048);
        let control = Control {
            cancel: Some(self.signals.cancel),
            proof_sink: Some(ProofSink { min_node_count, record: &record }),
            ..Budget { nodes: Some(solve.unit_nodes), time: None }.into()
        };
        let nodes_before = solver.nodes();
        let reached =
            solver.at_least(&test.query.board, solve.root.rules, test.query.target, &control);
        let nodes = solver.nodes() - nodes_before;
        self.announce_cutoffs(test, reached)?;
        let has_result = reached.is_some() || !self.is_stopped();
        Ok(has_result.then_some(UnitResult::Tested { reached, nodes }))
    }

    /// Creates a marker file for each parent of `test` that the result `reached` decides.
    fn announce_cutoffs(&self, test: &LeafTest, reached: Option<bool>) -> Result {
        let decided = test.parents.iter().filter(|&&(_, expected)| reached == Some(expected));
        let markers: Vec<_> = decided.map(|&(parent, _)| self.get_marker_path(parent)).collect();
        for marker in &markers {
            File::create(marker).map_err(WriteError::at(marker))?;
        }
        // A failure only costs time: the other workers skip obsolete tests when they reach them.
        if !markers.is_empty()
            && let Err(error) = self.cancel_obsolete_tasks()
        {
            (self.log)(format!("warning: {error}"));
        }
        Ok(())
    }

    /// The file that tells the other workers of this round that the query `parent` is decided.
    fn get_marker_path(&self, parent: usize) -> PathBuf {
        self.round_directory.join(format!("settled-{parent}"))
    }

    fn is_obsolete(&self, test: &LeafTest) -> bool {
        test.parents.iter().all(|&(parent, _)| self.get_marker_path(parent).exists())
    }

    fn cancel_obsolete_tasks(&self) -> Result {
        let (own_index, task_count) = self.task.index_and_count;
        let is_obsolete = |unit: &_| matches!(unit, WorkUnit::Test(test) if self.is_obsolete(test));
        let mut obsolete_indices = Vec::new();
        for index in (0..task_count).filter(|&index| index != own_index) {
            let Task { units, .. } = Task::read(&Task::get_path(self.round_directory, index))?;
            if units.iter().all(is_obsolete) {
                obsolete_indices.push(index);
            }
        }
        slurm::cancel_sibling_tasks(own_index, &obsolete_indices)
    }
}
