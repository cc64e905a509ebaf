//! What a solve will cost: `sos solve --dry-run`, and the warning before a long one.

use std::io::Write;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use super::Args;
use crate::cli::background_reader::BackgroundReader;
use crate::cli::error::log_stderr;
use crate::cli::progress::format_seconds;
use crate::cli::{Result, interrupt};
use crate::game::GameSpec;
use crate::solve::{Books, Budget, Prediction, Progress, Settings};
use crate::study::CostRecord;

/// The prefix of the text format.
const SIGNATURE: &str = "Predicted, ";
/// A solve with no budget is announced if it will take longer.
const LONG_SOLVE: Duration = Duration::from_secs(3600);
/// Earlier predictions rest on too few nodes.
const MIN_SAMPLE_TIME: Duration = Duration::from_millis(1500);
/// No position with fewer empty cells takes an hour.
const MIN_LONG_SOLVE_CELLS: usize = 27;

pub(super) fn run(args: &Args) -> Result {
    let (rules, settings) = (args.rules.rules(), args.resources.settings()?);
    let books = args.books.open_for_game(rules, None)?;
    let mut boards = BackgroundReader::new(args.boards.read(rules)?);
    let mut rows = args.output.rows_for_boards(&args.boards, SIGNATURE)?;
    let mut solver = args.make_solver(settings, books)?;
    if let Some(out) = rows.text() {
        writeln!(
            out,
            "{SIGNATURE}usually to a factor of 4: {rules}, --threads {}",
            settings.threads
        )?;
    }
    while let Some(board) = boards.next(|| rows.flush())? {
        let Some(board) = rows.accept(board)? else { continue };
        solver.solver_mut().clear();
        let prediction = solver.predict(&board, rules, Some(interrupt::flag()));
        interrupt::check()?;
        let row = CostRecord::new(board, prediction);
        if let Some(out) = rows.text() {
            let (nodes, time) = (row.predicted_nodes, format_seconds(row.predicted_seconds));
            writeln!(out, "{:24}  {nodes:>8.1e} nodes  {time}", row.board.to_string())?;
        }
        rows.write(&row)?;
        rows.flush()?;
    }
    rows.finish()
}

/// Says once for each board that its solve will take over an hour, unless it has a budget.
pub(super) struct LongSolveWarning<'a> {
    has_budget: bool,
    bar: &'a ProgressBar,
    /// The state of the current board, until it has been announced.
    history: Mutex<Option<PredictionHistory>>,
}

struct PredictionHistory {
    start: Instant,
    /// The time from `start` to the last prediction of a short solve.
    last_short_prediction: Duration,
}

impl<'a> LongSolveWarning<'a> {
    pub fn new(budget: Budget, bar: &'a ProgressBar) -> Self {
        Self { has_budget: budget != Budget::default(), bar, history: None.into() }
    }

    pub fn start_board(&self) {
        let history =
            PredictionHistory { start: Instant::now(), last_short_prediction: Duration::ZERO };
        *self.history.lock().expect("no user panics") = (!self.has_budget).then_some(history);
    }

    /// Judges by a report of the running search.
    pub fn observe(&self, progress: Progress) {
        let mut guard = self.history.lock().expect("no user panics");
        if let Some((history, prediction)) = guard.as_mut().zip(progress.remaining)
            && history.is_consistently_long(history.start.elapsed(), prediction)
        {
            self.warn(prediction);
            *guard = None;
        }
    }

    /// Judges by a search of its own, for the builder of a book, whose reports have no prediction.
    pub fn predict(&self, args: &Args, settings: Settings, spec: &GameSpec) -> Result {
        if !self.has_budget && spec.position.empty_count() >= MIN_LONG_SOLVE_CELLS {
            let mut solver = args.make_solver(settings, Books::default())?;
            let prediction = solver.predict(&spec.position, spec.rules, Some(interrupt::flag()));
            if is_long(prediction) {
                self.warn(prediction);
            }
        }
        Ok(())
    }

    fn warn(&self, prediction: Prediction) {
        let time = format_seconds(prediction.seconds);
        let advice = "--time limits it, and Ctrl-C gives the bounds so far";
        let message = format!("warning: this solve is predicted to take about {time}; {advice}");
        self.bar.suspend(|| log_stderr(message));
    }
}

impl PredictionHistory {
    /// Records `prediction`. Returns whether all those of the second half of `elapsed` were long: a
    /// search that is inside a failing move predicts far too much for a while.
    fn is_consistently_long(&mut self, elapsed: Duration, prediction: Prediction) -> bool {
        if !is_long(prediction) {
            self.last_short_prediction = elapsed;
        }
        elapsed >= MIN_SAMPLE_TIME.max(2 * self.last_short_prediction)
    }
}

fn is_long(prediction: Prediction) -> bool {
    prediction.seconds > LONG_SOLVE.as_secs_f64()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lasting_long_prediction_is_announced() {
        let mut history =
            PredictionHistory { start: Instant::now(), last_short_prediction: Duration::ZERO };
        let reports = [(1, 1e5), (2, 60.0), (3, 1e5), (10, 60.0), (19, 1e5), (20, 1e5)];
        let results = reports.map(|(elapsed, seconds)| {
            let prediction = Prediction { nodes: 1.0, seconds };
            history.is_consistently_long(Duration::from_secs(elapsed), prediction)
        });
        assert_eq!(results, [false, false, false, false, false, true]);
    }
}
