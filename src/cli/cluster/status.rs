//! The status output of `sos cluster`.

use std::io::{self, Write};
use std::path::Path;

use indicatif::HumanCount;

use crate::cli::{CliError, Result, render};
use crate::cluster::{Phase, Round, State, Work};

/// Prints the state of the run in `directory`. Returns an error if the run has failed.
pub(super) fn print_status(directory: &Path, state: &State, list_rounds: bool) -> Result {
    let print_item =
        |name: &str, text: String| write!(io::stdout(), "{}", render::item(name, &text));
    print_item("Run", state.config.work.to_string())?;
    print_item("State", describe_phase(directory, state)?)?;
    if let Some(Round { unit_count, .. }) = state.get_open_round() {
        let (number, result_count) = (state.rounds.len(), state.count_results(directory)?);
        print_item(
            "Round",
            format!("{number}, with {result_count} of {unit_count} units answered"),
        )?;
    }
    if let Some(row) = &state.row {
        let certainty = if row.value.is_some() { "exact" } else { "the bounds so far" };
        print_item("Value", format!("{} ({certainty})", row.proven()))?;
        if let (Some(best_move), Some(_)) = (row.best_move, row.value) {
            print_item("Best move", best_move.to_string())?;
        }
        print_item("Search", format!("{} nodes", HumanCount(row.nodes)))?;
    }
    if let (Work::Audit(audit), Phase::Finished) = (&state.config.work, state.phase) {
        writeln!(io::stdout(), "\n{}\n{}", audit.format_verdict(), audit.coverage)?;
    }
    if list_rounds {
        write_rounds(&mut io::stdout(), state)?;
    }
    ensure_not_failed(state)
}

fn describe_phase(directory: &Path, state: &State) -> Result<String> {
    Ok(match state.phase {
        Phase::Finished => format!("finished; the results are in {}", directory.display()),
        Phase::Failed => "failed".into(),
        Phase::Cancelled => "cancelled; start it again to resume".into(),
        Phase::Working if state.config.slurm.is_none() => {
            "open; `sos cluster next` lists the tasks of the next round".into()
        }
        Phase::Working if state.has_queued_planner()? => {
            let workers = state.list_worker_states()?;
            let running_count = workers.iter().filter(|state| *state == "RUNNING").count();
            let waiting_count = workers.len() - running_count;
            format!("working, with {running_count} tasks running and {waiting_count} waiting")
        }
        // The last planner may have ended the run since `state` was loaded.
        Phase::Working if State::load(directory)?.phase != Phase::Working => "ending".into(),
        Phase::Working => {
            let log_path = State::get_planner_log_path(directory);
            format!("stalled; see {}, and start it again to resume", log_path.display())
        }
    })
}

/// Writes a line for each merged round that ran.
fn write_rounds(out: &mut impl Write, state: &State) -> io::Result<()> {
    writeln!(out, "\nRound  Tasks   Units  Answered  Longest task")?;
    let merged_count = state.rounds.len() - usize::from(state.get_open_round().is_some());
    for (number, round) in (1..).zip(&state.rounds[..merged_count]) {
        let Round { task_count, unit_count, result_count, node_count, .. } = *round;
        if round.unsubmitted && result_count == 0 {
            continue;
        }
        let (max_nodes, max_time) = round.max_task_cost;
        write!(out, "{number:5}  {task_count:5}  {unit_count:6}  {result_count:8}")?;
        write!(out, "  {:.1} s", max_time.as_secs_f64())?;
        if state.row.is_some() {
            write!(out, ", {} of {} nodes", HumanCount(max_nodes), HumanCount(node_count))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// Formats one line for the planner's log.
pub(super) fn format_summary(state: &State) -> String {
    let stage = match (state.phase, state.rounds.last()) {
        (Phase::Working, Some(Round { unit_count, task_count, .. })) => {
            format!("round {}: {unit_count} units in {task_count} tasks", state.rounds.len())
        }
        (phase, _) => format!("{phase:?}").to_lowercase(),
    };
    state.row.as_ref().map_or(stage.clone(), |row| format!("{stage}; value {}", row.proven()))
}

/// If the run has failed, returns an error with the refutation, or the abandoned units and their logs.
pub(super) fn ensure_not_failed(state: &State) -> Result {
    if state.phase != Phase::Failed {
        return Ok(());
    }
    if let Some(cause) = state.get_refutation() {
        return Err(CliError::failed(format!("the book is wrong: {cause}")));
    }
    let mut message = String::from("these units kept failing; start the run again to retry them");
    for (unit, log_path) in state.list_abandoned_units() {
        let reference = log_path.map(|path| format!(": see {}", path.display()));
        message += &format!("\n  {unit}{}", reference.unwrap_or_default());
    }
    Err(CliError::failed(message))
}
