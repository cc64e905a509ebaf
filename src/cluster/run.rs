//! The planner: merges the reports of one round, and writes the tasks of the next.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::file::{VersionedFile, json_eq};
use super::state::{MAX_ATTEMPTS, STATE_FILE, get_round_directory};
use super::sweep::SweepProgress;
use super::task::{Report, Task, UnitResult, WorkUnit};
use super::{Error, Phase, Result, Round, RunConfig, State, Work};
use crate::io::{WriteError, open_lock_file};
use crate::solve::ProofCache;
use crate::study::ResultStore;
use crate::study::estimate::get_engine_version;

/// A run, locked against other planners.
pub(crate) struct Run {
    pub directory: PathBuf,
    pub state: State,
    _lock: File,
}

impl Run {
    /// Opens the run in `directory`. Blocks while another planner has it open.
    pub fn open(directory: &Path) -> Result<Self> {
        // Fails before a lock file is created in a directory that holds no run.
        State::load(directory)?;
        Self::lock(directory, State::load)
    }

    /// Opens or creates the run in `directory`. Fails if it holds work that `config` cannot resume.
    pub fn open_or_create(directory: &Path, config: &RunConfig) -> Result<Self> {
        if !directory.is_dir() {
            ResultStore::open(directory)?;
        }
        let run = Self::lock(directory, |directory| {
            let existing = State::read_if_exists(&directory.join(STATE_FILE))?;
            Ok(existing.unwrap_or_else(|| State::new(config.clone())))
        })?;
        match (&run.state.config.work, &config.work) {
            (Work::Solve(old), Work::Solve(new)) if old.root == new.root => Ok(run),
            (Work::Audit(old), Work::Audit(new)) if old.root == new.root => Ok(run),
            (Work::Sweep(_), Work::Sweep(_)) => Ok(run),
            (old, new) => Err(Error::invalid_path(directory, format!("it holds {old}, not {new}"))),
        }
    }

    fn lock(directory: &Path, load_state: impl Fn(&Path) -> Result<State>) -> Result<Self> {
        let acquire = || {
            let file = open_lock_file(&directory.join(".cluster-lock"))?;
            file.lock()?;
            Ok((file, directory.canonicalize()?))
        };
        let (_lock, directory) = acquire().map_err(WriteError::at(directory))?;
        Ok(Self { state: load_state(&directory)?, directory, _lock })
    }

    pub(super) fn save(&self) -> Result {
        self.state.write(&self.directory.join(STATE_FILE))
    }

    /// Merges the reports of earlier workers, adopts `config`, and resets the failure counts.
    pub(super) fn restart(&mut self, mut config: RunConfig) -> Result {
        self.close_round()?;
        let state = &mut self.state;
        // The batches of games depend on both the plan and the number of workers.
        if !json_eq(&(&state.config.work, state.config.workers), &(&config.work, config.workers)) {
            state.progress = SweepProgress::default();
        }
        if let Work::Audit(audit) = &mut config.work {
            (state.audit.leaves, state.audit.refutation) =
                (std::mem::take(&mut audit.leaves), None);
        }
        (state.config, state.phase, state.task_limit) = (config, Phase::Working, None);
        state.failure_counts.clear();
        self.save()
    }

    /// Merges the reports of the open round into the state and the CSV files.
    pub(super) fn close_round(&mut self) -> Result {
        let task_paths = self.state.list_task_paths(&self.directory);
        let mut store = ResultStore::open(&self.directory)?;
        let work = self.state.config.work.clone();
        let solve = if let Work::Solve(solve) = &work { Some(solve) } else { None };
        let mut proofs = solve.map(|solve| solve.read_proofs(&self.directory)).transpose()?;
        for path in &task_paths {
            self.merge_report(path, &mut store, proofs.as_mut())?;
        }
        if let Some((solve, proofs)) = solve.zip(proofs) {
            solve.write_proofs(&self.directory, &proofs)?;
        }
        store.save()?;
        self.state.is_round_open = false;
        self.save()?;
        for path in task_paths {
            // Reports can be large, and are never read again. A task may have none.
            let _ = fs::remove_file(Report::get_path(&path));
        }
        Ok(())
    }

    fn merge_report(
        &mut self,
        task_path: &Path,
        store: &mut ResultStore,
        proofs: Option<&mut ProofCache>,
    ) -> Result {
        let report = Report::load_for_task(task_path)?;
        if !json_eq(&report.task.work, &self.state.config.work) {
            let cause = format!("it is a task of another run, {}", report.task.work);
            return Err(Error::invalid_path(task_path, cause));
        }
        self.update_failure_counts(&report);
        let Report { task, results, proofs: new_proofs, engine_version, .. } = report;
        let invalid_report = |cause| Error::invalid_path(&Report::get_path(task_path), cause);
        if let (Work::Solve(solve), Some(proofs)) = (&task.work, proofs) {
            proofs.restore(solve.root.position.shape(), new_proofs).map_err(invalid_report)?;
        }
        let State { rounds, tree, progress, audit, .. } = &mut self.state;
        let round = rounds.last_mut().expect("a round is open");
        round.result_count += results.len();
        let (mut task_nodes, mut task_time) = (0, Duration::ZERO);
        for (unit, (result, time)) in task.units.iter().zip(results) {
            task_time += time;
            match (&task.work, unit, result) {
                (_, WorkUnit::Test(_), UnitResult::Skipped) => {}
                (
                    Work::Solve(solve),
                    WorkUnit::Test(test),
                    UnitResult::Tested { reached, nodes },
                ) => {
                    tree.record_result(&test.query, solve.root.rules, reached);
                    task_nodes += nodes;
                }
                (_, WorkUnit::Job(_), UnitResult::JobFinished(outputs)) => {
                    progress.add_job_outputs(unit, outputs, store)?;
                }
                // The games of an older engine are played again in the next round.
                (_, WorkUnit::Games(experiment, _), _)
                    if get_engine_version(&experiment.player) > engine_version.unwrap_or(1) => {}
                (Work::Sweep(plan), WorkUnit::Games(experiment, _), UnitResult::Played(tally)) => {
                    progress.add_games(unit, experiment, (tally, time), plan, store)?;
                }
                (_, WorkUnit::Leaf(_), UnitResult::Proven) => audit.record_proof(unit),
                (_, WorkUnit::Leaf(_), UnitResult::Refuted(cause)) => {
                    audit.refutation = Some(cause)
                }
                _ => return Err(invalid_report(format!("its result does not match {unit}"))),
            }
        }
        round.node_count += task_nodes;
        let (max_nodes, max_time) = round.max_task_cost;
        round.max_task_cost = (max_nodes.max(task_nodes), max_time.max(task_time));
        Ok(())
    }

    /// Counts a failure against the first unit of a task that had its whole job and made no progress.
    fn update_failure_counts(&mut self, Report { task, results, preempted, .. }: &Report) {
        let log_path = self.get_log_path(task.index_and_count.0);
        let State { rounds, failure_counts, progress, .. } = &mut self.state;
        let round = rounds.last_mut().expect("a round is open");
        for unit in task.units.iter().take(results.len()) {
            failure_counts.remove(&unit.to_string());
        }
        let ([unit, ..], []) = (&task.units[..], &results[..]) else { return };
        if progress.record_checkpoint_growth(unit, &self.directory) {
            failure_counts.remove(&unit.to_string());
        } else if !preempted && !round.unsubmitted {
            let failures = failure_counts.entry(unit.to_string()).or_default();
            *failures = (failures.0 + 1, log_path);
            round.failed_task_count += 1;
        }
    }

    /// Writes the tasks of a new round, or ends the run if there are none.
    pub(super) fn open_round(&mut self) -> Result {
        let mut tasks = self.plan_tasks()?;
        let state = &mut self.state;
        let has_abandoned_units = state.list_abandoned_units().next().is_some();
        // If every task failed, the cause is not one unit, and the other units would fail too.
        let all_failed =
            state.rounds.last().is_some_and(|round| round.failed_task_count == round.task_count);
        if has_abandoned_units && all_failed {
            tasks.clear();
        }
        if tasks.is_empty() {
            let has_failed = has_abandoned_units || state.get_refutation().is_some();
            state.phase = if has_failed { Phase::Failed } else { Phase::Finished };
            return self.save();
        }
        let (task_count, unit_count) = (tasks.len(), tasks.iter().map(Vec::len).sum());
        let unsubmitted = state.config.slurm.is_some();
        state.rounds.push(Round { task_count, unit_count, unsubmitted, ..Round::default() });
        state.is_round_open = true;
        let round_directory = get_round_directory(&self.directory, state.rounds.len());
        fs::create_dir_all(&round_directory).map_err(WriteError::at(&round_directory))?;
        for (index, units) in tasks.into_iter().enumerate() {
            let work = state.config.work.clone();
            Task { work, index_and_count: (index, task_count), units }
                .write(&Task::get_path(&round_directory, index))?;
        }
        self.save()
    }

    /// The units of each task of the next round, without those that are abandoned.
    fn plan_tasks(&mut self) -> Result<Vec<Vec<WorkUnit>>> {
        let mut store = ResultStore::open(&self.directory)?;
        let cost = self.state.sum_costs();
        let State { config, failure_counts, tree, progress, row, task_limit, audit, .. } =
            &mut self.state;
        let max_tasks = task_limit.unwrap_or(config.workers);
        let mut tasks = match &config.work {
            Work::Sweep(plan) => {
                distribute_round_robin(progress.list_units(plan, &store, config.workers), max_tasks)
            }
            Work::Audit(claim) => {
                let units = audit.list_units();
                if units.is_empty() && audit.refutation.is_none() {
                    store.exact.upsert(claim.build_record(config.workers, cost.1))?;
                    store.save()?;
                }
                distribute_round_robin(units, max_tasks)
            }
            Work::Solve(solve) => {
                let proofs = solve.read_proofs(&self.directory)?;
                let (new_row, tasks) = solve.plan_round(tree, &proofs, max_tasks, cost);
                store.exact.upsert(row.insert(new_row).clone())?;
                store.save()?;
                tasks
            }
        };
        // The failures of units that are no longer required must not fail the run.
        let mut old_counts = std::mem::take(failure_counts);
        let names = tasks.iter().flatten().map(WorkUnit::to_string);
        failure_counts.extend(names.filter_map(|name| old_counts.remove_entry(&name)));
        for units in &mut tasks {
            units.retain(|unit| {
                failure_counts.get(&unit.to_string()).is_none_or(|(count, _)| *count < MAX_ATTEMPTS)
            });
        }
        tasks.retain(|units| !units.is_empty());
        Ok(tasks)
    }
}

/// Assigns `units`, which are sorted by cost, to at most `max_tasks` tasks of similar total cost.
fn distribute_round_robin(units: Vec<WorkUnit>, max_tasks: usize) -> Vec<Vec<WorkUnit>> {
    let mut tasks = vec![Vec::new(); max_tasks.min(units.len())];
    for (index, unit) in units.into_iter().enumerate() {
        tasks[index % max_tasks].push(unit);
    }
    tasks
}
