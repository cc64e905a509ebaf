//! A distributed sweep: one unit for each board to solve, and batches of games for each estimate.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::task::{WorkUnit, format_experiment};
use super::{Logger, Result, Signals};
use crate::play::{Entrant, Player};
use crate::solve::{CheckpointDirectory, Settings};
use crate::study::ResultStore;
use crate::study::estimate::{Experiment, Tally};
use crate::study::sweep::{Job, JobOutput, Plan, Sweep, SweepError};

const CHECKPOINT_DIRECTORY: &str = "checkpoints";

/// The part of a sweep's progress that its CSV files do not show.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct SweepProgress {
    /// The names of the units that have a result.
    done: BTreeSet<String>,
    /// The games of each incomplete experiment, and their total wall time.
    partial: BTreeMap<String, (Tally, Duration)>,
    /// By unit name: the nodes in the checkpoint of an unfinished board, when it was last read.
    #[serde(default)]
    checkpoint_nodes: BTreeMap<String, u64>,
}

impl SweepProgress {
    /// The units that `store` still lacks, small boards first.
    pub fn list_units(
        &self,
        plan: &Plan,
        store: &ResultStore,
        worker_count: usize,
    ) -> Vec<WorkUnit> {
        let split_job = |job| match job {
            // A stopping rule must see the games in order, and a bot's forfeit must end them all.
            Job::Play(experiment @ Experiment { player: Entrant::BuiltIn(player), .. })
                if plan.precision.is_none() =>
            {
                split_games(plan.length(&experiment.player).games, player, worker_count)
                    .map(|games| WorkUnit::Games(experiment.clone(), games))
                    .collect()
            }
            job => vec![WorkUnit::Job(job)],
        };
        let units = plan.jobs(store, false).into_iter().flat_map(split_job);
        units.filter(|unit| !self.done.contains(&unit.to_string())).collect()
    }

    /// Writes the rows of a finished job to `store`.
    pub fn add_job_outputs(
        &mut self,
        unit: &WorkUnit,
        outputs: Vec<JobOutput>,
        store: &mut ResultStore,
    ) -> Result {
        self.done.insert(unit.to_string());
        Ok(outputs.into_iter().try_for_each(|output| output.write_to_store(store))?)
    }

    /// Adds a batch of games, and writes the experiment's rows to `store` if it was the last one.
    pub fn add_games(
        &mut self,
        unit: &WorkUnit,
        experiment: &Experiment,
        (batch, batch_time): (Tally, Duration),
        plan: &Plan,
        store: &mut ResultStore,
    ) -> Result {
        if !self.done.insert(unit.to_string()) {
            return Ok(());
        }
        let name = format_experiment(experiment);
        let (mut tally, earlier_time) = self.partial.remove(&name).unwrap_or_default();
        tally.merge(batch);
        let elapsed = earlier_time + batch_time;
        if tally.games() < plan.length(&experiment.player).games {
            self.partial.insert(name, (tally, elapsed));
            return Ok(());
        }
        Ok(JobOutput::Estimates(experiment.records(&tally, None, elapsed)).write_to_store(store)?)
    }

    /// Returns whether `unit` solves a board whose checkpoint has grown since the last call.
    pub fn record_checkpoint_growth(&mut self, unit: &WorkUnit, run_directory: &Path) -> bool {
        let WorkUnit::Job(Job::Solve(board, rules, _)) = unit else { return false };
        // An unreadable checkpoint has not grown. The worker's log has the error.
        let saved =
            CheckpointDirectory::open(&run_directory.join(CHECKPOINT_DIRECTORY), true, &drop)
                .and_then(|checkpoints| checkpoints.load_solution(board, *rules));
        let Ok(Some(saved)) = saved else { return false };
        saved.nodes > self.checkpoint_nodes.insert(unit.to_string(), saved.nodes).unwrap_or(0)
    }
}

/// One batch for each worker, clamped so that a batch is neither trivial nor longer than a job.
fn split_games(
    game_count: u64,
    player: Player,
    worker_count: usize,
) -> impl Iterator<Item = Range<u64>> {
    let (min, max) = if player <= Player::Careful { (1000, 1_000_000) } else { (10, 100) };
    let size = game_count.div_ceil(worker_count as u64).clamp(min, max);
    (0..game_count).step_by(size as usize).map(move |start| start..game_count.min(start + size))
}

/// Runs one job of `plan` on a worker, and returns its rows.
///
/// A board resumes from its checkpoint. Its budget counts the nodes and the time in that checkpoint,
/// or a budget longer than the job's time limit would never run out.
pub(super) fn run_job(
    plan: &Plan,
    job: &Job,
    run_directory: &Path,
    settings: Settings,
    signals: Signals,
    log: Logger,
) -> std::result::Result<Vec<JobOutput>, SweepError> {
    let warn = |error| log(format!("warning: {error}"));
    let checkpoints =
        CheckpointDirectory::open(&run_directory.join(CHECKPOINT_DIRECTORY), true, &warn)?;
    let mut remainder = job.clone();
    if let Job::Solve(board, rules, budget) = &mut remainder
        && let Some(saved) = checkpoints.load_solution(board, *rules)?
    {
        *budget = budget.less(saved.nodes, saved.elapsed);
    }
    let mut outputs = Vec::new();
    let (checkpoints, cancel) = (Some(&checkpoints), signals.cancel);
    Sweep { plan, settings, checkpoints, cancel, observe: &|_| () }.run_job(
        &remainder,
        |mut output| {
            if let (Job::Solve(.., budget), JobOutput::Exact(row)) = (job, &mut output) {
                row.node_budget = budget.nodes;
                row.time_budget = budget.time.map(|time| time.as_secs_f64());
            }
            outputs.push(output);
        },
    )?;
    Ok(outputs)
}
