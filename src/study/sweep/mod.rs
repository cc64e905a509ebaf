//! Solves and estimates many grids, into a directory from which a later sweep resumes.

mod open_grids;
mod plan;
mod writer;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::Instant;

pub(crate) use plan::{Job, Plan};
pub(crate) use writer::JobOutput;

use super::estimate::{Experiment, Forfeited, Watch};
use super::{ExactRecord, ResultStore, Status, StoreError, VerificationError, verify_record};
use crate::game::{Position, Rules};
use crate::solve::{
    BookSolver, Books, Budget, CheckpointDirectory, CheckpointError, Control, Progress, Settings,
};

/// Why a sweep stopped. The rows that it finished before are saved.
#[derive(Debug, thiserror::Error)]
pub(crate) enum SweepError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Checkpoint(#[from] CheckpointError),
    #[error(transparent)]
    Verification(#[from] VerificationError),
    #[error(transparent)]
    Forfeited(#[from] Forfeited),
}

/// A progress event of a sweep.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Event<'a> {
    /// The number of pending jobs.
    Planned(usize),
    Started(&'a Job),
    Searching(Progress),
    Solved(&'a ExactRecord),
    Verifying,
    /// This many more games have ended.
    Played(u64),
    Finished,
}

/// A plan with the resources and callbacks to run it.
pub(crate) struct Sweep<'a> {
    pub plan: &'a Plan,
    pub settings: Settings,
    pub checkpoints: Option<&'a CheckpointDirectory<'a>>,
    /// Set this to stop. The current job's partial result is saved too.
    pub cancel: &'a AtomicBool,
    pub observe: &'a (dyn Fn(Event) + Sync),
}

impl Sweep<'_> {
    /// Runs the jobs whose results `store` lacks. Games are played on the current rayon pool.
    pub fn run(&self, store: &mut ResultStore) -> Result<(), SweepError> {
        let jobs = self.plan.jobs(store, self.checkpoints.is_some());
        (self.observe)(Event::Planned(jobs.len()));
        thread::scope(|scope| {
            let (sender, outputs) = mpsc::channel();
            let writer = scope.spawn(|| writer::run_writer(store, outputs));
            let mut pending =
                jobs.iter().take_while(|_| !self.is_cancelled() && !writer.is_finished());
            // Sending fails only if the writer has failed, and joining it reports that.
            let save = |output| drop(sender.send(output));
            let job_result = pending.try_for_each(|job| self.run_job(job, save));
            drop(sender);
            writer.join().expect("saving does not panic")?;
            job_result
        })?;
        // Restores the rows that an edit during the last job removed.
        Ok(store.save()?)
    }

    fn is_cancelled(&self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }

    /// Runs `job`, and passes each row to `save` as soon as it is available.
    pub fn run_job(&self, job: &Job, mut save: impl FnMut(JobOutput)) -> Result<(), SweepError> {
        (self.observe)(Event::Started(job));
        let unverified = match job {
            Job::Solve(board, rules, budget) => {
                let row = self.solve(board, *rules, *budget)?;
                save(JobOutput::Exact(Box::new(row.clone())));
                (self.observe)(Event::Solved(&row));
                Some(row).filter(|row| row.status == Status::Exact)
            }
            Job::Confirm(row) => Some(row.clone()),
            Job::Play(experiment) => {
                save(self.play(experiment)?);
                None
            }
        };
        if let Some((row, config)) = unverified.zip(self.plan.verify)
            && !self.is_cancelled()
        {
            (self.observe)(Event::Verifying);
            let checked =
                verify_record(&row, config.select_method(&row), self.settings, Some(self.cancel))?;
            save(JobOutput::Exact(Box::new(ExactRecord { checked, ..row })));
        }
        (self.observe)(Event::Finished);
        Ok(())
    }

    fn solve(
        &self,
        board: &Position,
        rules: Rules,
        mut budget: Budget,
    ) -> Result<ExactRecord, SweepError> {
        let progress = |progress| (self.observe)(Event::Searching(progress));
        let control =
            Control { cancel: Some(self.cancel), progress: Some(&progress), ..budget.into() };
        let mut solver = BookSolver::new(self.settings, Books::default());
        let mut result = match self.checkpoints {
            Some(checkpoints) => solver.solve_independently(board, rules, |it| {
                checkpoints.solve(it, board, rules, &control)
            })?,
            None => solver.solve(board, rules, &control),
        };
        if self.plan.uses_books && !self.is_cancelled() {
            result = Books::builtin().complete_solution(board, rules, result);
        }
        let (solution, source) = result;
        if self.is_cancelled() && solution.value.exact().is_none() {
            // With the full budget recorded, the next sweep would skip this board.
            budget = Budget::default();
        }
        Ok(ExactRecord {
            source,
            ..ExactRecord::new(board, rules, &solution, self.settings, budget)
        })
    }

    fn play(&self, experiment: &Experiment) -> Result<JobOutput, Forfeited> {
        let (start, length) = (Instant::now(), self.plan.length(&experiment.player));
        let played = |games| (self.observe)(Event::Played(games));
        let tally =
            experiment.run(length, Watch { cancel: Some(self.cancel), played: Some(&played) });
        tally.check()?;
        Ok(JobOutput::Estimates(experiment.records(&tally, length.precision, start.elapsed())))
    }
}
