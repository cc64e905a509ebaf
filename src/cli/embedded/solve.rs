//! `sos solve`, for two players and without files.

use std::sync::Arc;
use std::time::Duration;

use clap::Args;

use super::{Monitor, Result, parse_arguments, parse_board};
use crate::cli::book_options::BookOptions;
use crate::cli::options::{BudgetOptions, ResourceOptions, RuleOptions};
use crate::cli::solve::ScoreOption;
use crate::game::{Position, Rules};
use crate::solve::{BookSolver, Budget, Control, Settings, Solution, Source};
use crate::study::ExactRecord;

/// The limits of [`BoardSolver::start_solve`], which cannot be cancelled.
const QUICK_NODES: u64 = 20_000;
const QUICK_TIME: Duration = Duration::from_millis(100);

#[derive(Args)]
struct SolveOptions {
    #[command(flatten)]
    score: ScoreOption,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    budget: BudgetOptions,
    #[command(flatten)]
    books: BookOptions,
    #[command(flatten)]
    resources: ResourceOptions,
}

/// The validated options of a solve.
pub struct SolveConfig {
    rules: Rules,
    lead: i32,
    budget: Budget,
    settings: Settings,
}

impl SolveConfig {
    /// Parses a board on which the game is not over.
    pub fn parse_board(&self, text: &str) -> Result<Position> {
        parse_board(text, self.rules)
    }

    /// The row that `sos solve` would write.
    pub fn build_record(&self, board: &Position, solved: &Solved) -> ExactRecord {
        let row = ExactRecord::new(board, self.rules, &solved.solution, self.settings, self.budget);
        ExactRecord { source: solved.source, ..row }.with_lead(self.lead)
    }
}

/// The result for one board.
pub struct Solved {
    /// The value or the bounds, and a move.
    pub solution: Solution,
    source: Source,
}

/// A solver with its options.
pub struct BoardSolver {
    config: Arc<SolveConfig>,
    solver: BookSolver,
}

impl BoardSolver {
    /// Parses `arguments`, and opens the books that they name.
    pub fn new(arguments: &[String]) -> Result<Self> {
        let options: SolveOptions = parse_arguments(arguments)?;
        let (rules, settings) = (options.rules.rules(), options.resources.settings()?);
        let (lead, budget) = (options.score.get_lead(rules)?, options.budget.budget());
        let solver = BookSolver::new(settings, options.books.open_for_game(rules, None)?);
        Ok(Self { config: Arc::new(SolveConfig { rules, lead, budget, settings }), solver })
    }

    /// The options.
    pub const fn config(&self) -> &Arc<SolveConfig> {
        &self.config
    }

    /// Solves `board` within the budget, and keeps the table of earlier calls.
    pub fn solve(&mut self, board: &Position, monitor: Monitor) -> Solved {
        self.solve_monitored(board, self.config.budget, monitor)
    }

    /// Searches `board` for a few milliseconds, with an empty table.
    pub fn start_solve(&mut self, board: &Position) -> Solved {
        let Budget { nodes, time } = self.config.budget;
        let nodes = Some(nodes.map_or(QUICK_NODES, |nodes| nodes.min(QUICK_NODES)));
        let time = Some(time.map_or(QUICK_TIME, |time| time.min(QUICK_TIME)));
        self.solver.solver_mut().clear();
        self.search(board, &Budget { nodes, time }.into())
    }

    /// Whether [`Self::finish_solve`] has nothing to add to the result of [`Self::start_solve`].
    pub fn is_finished(&self, Solved { solution, .. }: &Solved) -> bool {
        let Budget { nodes, time } = self.config.budget.less(solution.nodes, solution.elapsed);
        let is_complete = solution.value.exact().is_some() && solution.best_move.is_some();
        is_complete || nodes == Some(0) || time == Some(Duration::ZERO)
    }

    /// Continues after `start` with the rest of the budget.
    pub fn finish_solve(&mut self, board: &Position, start: &Solved, monitor: Monitor) -> Solved {
        let Solution { nodes, elapsed, .. } = start.solution;
        let mut solved =
            self.solve_monitored(board, self.config.budget.less(nodes, elapsed), monitor);
        solved.solution.nodes += nodes;
        solved.solution.elapsed += elapsed;
        solved
    }

    fn solve_monitored(&mut self, board: &Position, budget: Budget, monitor: Monitor) -> Solved {
        let report = |progress| monitor.report_search(progress);
        let (cancel, progress) = (Some(monitor.cancel), Some(&report as _));
        self.search(board, &Control { cancel, progress, ..budget.into() })
    }

    fn search(&mut self, board: &Position, control: &Control) -> Solved {
        let (solution, source) = self.solver.solve(board, self.config.rules, control);
        Solved { solution, source }
    }
}
