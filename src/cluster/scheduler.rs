//! Submits a run's rounds: job arrays of workers, and one planner job that depends on them.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use super::allocation::PLANNER_LOG;
use super::slurm::{self, BatchJob};
use super::state::get_round_directory;
use super::{Allocation, Error, Logger, Phase, Result, Run, RunConfig, State};
use crate::io::WriteError;

/// The retries of a planner job after a Slurm error. The delays double from one second, and add up
/// to 8.5 minutes.
const PLANNER_RETRY_COUNT: u32 = 9;

/// The retries of a command that a user is waiting for.
const INTERACTIVE_RETRY_COUNT: u32 = 2;

/// Merges the last round of the run in `directory` and starts the next, with retries after Slurm
/// errors. Does nothing if the run has ended, or has another planner in the queue.
pub(crate) fn advance_run(directory: &Path, log: Logger) -> Result<Run> {
    let retry_count =
        if slurm::get_job_id().is_some() { PLANNER_RETRY_COUNT } else { INTERACTIVE_RETRY_COUNT };
    let mut delays = (0..retry_count).map(|retry| Duration::from_secs(1 << retry));
    loop {
        let mut run = Run::open(directory)?;
        let error = match run.advance(log) {
            Ok(()) => return Ok(run),
            Err(error) => error,
        };
        let (Error::Slurm(_), Some(delay)) = (&error, delays.next()) else { return Err(error) };
        // Releases the lock, so that `sos cluster cancel` does not wait for the retries.
        drop(run);
        log(format!("warning: {error}; retrying in {} s", delay.as_secs()));
        thread::sleep(delay);
    }
}

fn format_planner_name(job_name: &str) -> String {
    format!("{job_name}-next")
}

impl RunConfig {
    /// The jobs of a first round with a task for every worker. Fails if Slurm cannot use `directory`.
    pub fn preview_jobs(&self, directory: &Path) -> Result<Vec<BatchJob>> {
        let Some(allocation) = &self.slurm else { return Ok(Vec::new()) };
        let directory = std::path::absolute(directory).map_err(WriteError::at(directory))?;
        let round_directory = get_round_directory(&directory, 1);
        let mut jobs = allocation.build_worker_jobs("sos", &round_directory, self.workers)?;
        let ids: Vec<_> = (1..=jobs.len()).map(|number| format!("ARRAY{number}")).collect();
        jobs.push(allocation.build_planner_job(&format_planner_name("sos"), &directory, &ids)?);
        Ok(jobs)
    }
}

impl State {
    /// Whether a planner other than the caller is in the queue, so that the run will continue.
    pub fn has_queued_planner(&self) -> Result<bool> {
        Ok(!self.list_job_states(&format_planner_name(&self.job_name))?.is_empty())
    }

    /// The Slurm state of each worker in the queue.
    pub fn list_worker_states(&self) -> Result<Vec<String>> {
        self.list_job_states(&self.job_name)
    }

    fn list_job_states(&self, name: &str) -> Result<Vec<String>> {
        let Some(allocation) = &self.config.slurm else { return Ok(Vec::new()) };
        allocation.get_controller().list_job_states(name)
    }

    /// The log of the planners of the run in `directory`.
    pub fn get_planner_log_path(directory: &Path) -> PathBuf {
        directory.join(PLANNER_LOG)
    }
}

impl Run {
    /// Starts or resumes the run with `config`. [`advance_run`] then starts its next round.
    pub fn start(mut self, config: RunConfig) -> Result {
        if self.state.has_queued_planner()? {
            let cause = "its run is still going; `sos cluster cancel` stops it";
            return Err(Error::invalid_path(&self.directory, cause));
        }
        config.preview_jobs(&self.directory)?;
        self.restart(config)
    }

    fn advance(&mut self, log: Logger) -> Result {
        if self.state.phase != Phase::Working || self.state.has_queued_planner()? {
            return Ok(());
        }
        if !self.state.get_open_round().is_some_and(|round| round.unsubmitted) {
            self.close_round()?;
            self.open_round()?;
        }
        let Some(allocation) = self.state.config.slurm.clone() else { return Ok(()) };
        while let Some(task_count) = self.state.get_open_round().map(|round| round.task_count) {
            let Err(error) = self.submit_round(&allocation, task_count) else {
                self.state.rounds.last_mut().expect("a round is open").unsubmitted = false;
                return self.save();
            };
            // No planner would wait for the arrays that were accepted. `error` is the one to report.
            let _ = allocation.get_controller().cancel_jobs(&self.state.job_name);
            if !slurm::is_submit_limit_error(&error) || task_count == 1 {
                return Err(error);
            }
            // Every task of an array counts towards `MaxSubmitJobs`.
            let task_limit = task_count / 2;
            log(format!("warning: {error}; reducing the tasks in a round to {task_limit}"));
            self.state.task_limit = Some(task_limit);
            self.close_round()?;
            self.open_round()?;
        }
        Ok(())
    }

    fn submit_round(&self, allocation: &Allocation, task_count: usize) -> Result {
        let State { job_name, rounds, .. } = &self.state;
        let round_directory = get_round_directory(&self.directory, rounds.len());
        let arrays = allocation.build_worker_jobs(job_name, &round_directory, task_count)?;
        let array_ids: Vec<_> = arrays.iter().map(BatchJob::submit).collect::<Result<_>>()?;
        let name = format_planner_name(job_name);
        match allocation.build_planner_job(&name, &self.directory, &array_ids)?.submit() {
            // `sbatch` can time out after the controller has accepted the job.
            Err(error) if !self.state.has_queued_planner().unwrap_or(false) => Err(error),
            _ => Ok(()),
        }
    }

    /// Stops the run. The reports of its workers are merged when it is started again.
    pub fn cancel(&mut self) -> Result {
        if self.state.phase == Phase::Working {
            // Saved first, because the end of the workers releases the planner.
            self.state.phase = Phase::Cancelled;
            self.save()?;
        }
        let Some(allocation) = &self.state.config.slurm else { return Ok(()) };
        let controller = allocation.get_controller();
        controller.cancel_jobs(&format_planner_name(&self.state.job_name))?;
        controller.cancel_jobs(&self.state.job_name)
    }

    /// The log of the task with this `index` in the last round, if Slurm ran it.
    pub(super) fn get_log_path(&self, index: usize) -> Option<PathBuf> {
        let name = self.state.config.slurm.as_ref()?.get_log_name(index);
        Some(get_round_directory(&self.directory, self.state.rounds.len()).join(name))
    }
}
