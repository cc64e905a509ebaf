//! `sos analyze`.

mod text;

use std::io::Write;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::background_reader::BackgroundReader;
use super::book_options::{BookOptions, describe_source};
use super::input::BoardsOption;
use super::options::{BudgetOptions, ResourceOptions, RuleOptions, SeedOption, parse_count};
use super::output::{Destination, Format, Rows};
use super::solve::ScoreOption;
use super::{CliError, Result, interrupt, progress};
use crate::game::Position;
use crate::play::{
    Analysis, AnalysisControl, Situation, analyze_with_books, get_default_engine_nodes,
};
use crate::report;
use crate::solve::{BookSolver, Budget, Progress};
use crate::study::MoveRecord;

const DEFAULT_BUDGET: Budget = Budget { nodes: None, time: Some(Duration::from_secs(10)) };

/// Find the value of every move
///
/// A move's value counts from here on, its own points included. The moves of a board share the
/// budget. Those that are not solved within it get their proven bounds and the engine's estimate.
/// With neither --time nor --nodes, the budget is 10 seconds for each board.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sos analyze 1x7
  sos analyze S..S/.O../..../S..O --rules simple
  sos analyze 5x5 --time 1h --out openings.csv
  sos analyze 4x4 --out openings.svg
  sos analyze 9x9 --time 2s
  sos analyze --file positions.csv --out moves.csv")]
pub(super) struct Args {
    #[command(flatten)]
    boards: BoardsOption,
    #[command(flatten)]
    options: AnalyzeOptions,
    /// How to write the results [default: by the ending of --out, or else text]
    #[arg(long, ignore_case = true, help_heading = "Output")]
    format: Option<AnalyzeFormat>,
    /// Leave the title out of a figure
    #[arg(long, help_heading = "Output")]
    no_title: bool,
    #[command(flatten)]
    destination: Destination,
}

/// The options that affect the result, which the Python package shares.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct AnalyzeOptions {
    #[command(flatten)]
    score: ScoreOption,
    /// The engine's budget for estimating the moves that are not solved [default: a share of
    /// --time or --nodes, and at least 100000]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    engine_nodes: Option<u64>,
    /// Report only what is proven
    #[arg(long, conflicts_with = "engine_nodes")]
    no_estimates: bool,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    pub rules: RuleOptions,
    #[command(flatten)]
    budget: BudgetOptions,
    #[command(flatten)]
    books: BookOptions,
    #[command(flatten)]
    resources: ResourceOptions,
}

impl AnalyzeOptions {
    pub fn analyze(
        &self,
        position: &Position,
        cancel: &AtomicBool,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Analysis> {
        self.analyze_with(&mut self.create_solver()?, position, cancel, progress)
    }

    pub fn build_rows(&self, position: &Position, analysis: &Analysis) -> Vec<MoveRecord> {
        MoveRecord::list(position, self.rules.rules(), analysis, &self.build_control(position))
    }

    fn create_solver(&self) -> Result<BookSolver> {
        Ok(BookSolver::new(
            self.resources.settings()?,
            self.books.open_for_game(self.rules.rules(), None)?,
        ))
    }

    fn analyze_with(
        &self,
        solver: &mut BookSolver,
        position: &Position,
        cancel: &AtomicBool,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Analysis> {
        let (rules, mut control) = (self.rules.rules(), self.build_control(position));
        (control.search.cancel, control.search.progress) = (Some(cancel), Some(progress));
        let scores = &[self.score.get_lead(rules)?, 0];
        // An empty table makes a board's rows independent of the boards before it.
        solver.solver_mut().clear();
        Ok(analyze_with_books(solver, Situation { position, rules, scores, seat: 0 }, &control))
    }

    fn build_control<'a>(&self, position: &Position) -> AnalysisControl<'a> {
        let budget = self.budget.or(DEFAULT_BUDGET);
        let engine_nodes = match self.engine_nodes {
            _ if self.no_estimates => 0,
            Some(nodes) => nodes,
            None => get_default_engine_nodes(position, self.rules.rules(), budget),
        };
        AnalysisControl { search: budget.into(), engine_nodes, seed: self.seed.seed, found: None }
    }
}

/// The formats of every command, and a figure of the board.
#[derive(Clone, Copy, clap::ValueEnum)]
enum AnalyzeFormat {
    Text,
    Csv,
    Json,
    Svg,
}

pub(super) fn run(args: &Args) -> Result {
    args.options.score.get_lead(args.options.rules.rules())?;
    match args.format.or_else(|| args.destination.implied_format()).unwrap_or(AnalyzeFormat::Text) {
        AnalyzeFormat::Text => write_rows(args, Format::Text),
        AnalyzeFormat::Csv => write_rows(args, Format::Csv),
        AnalyzeFormat::Json => write_rows(args, Format::Json),
        AnalyzeFormat::Svg => write_figure(args),
    }
}

fn write_rows(args: &Args, format: Format) -> Result {
    let (options, rules) = (&args.options, args.options.rules.rules());
    let mut boards = BackgroundReader::new(args.boards.read(rules)?);
    let (mut solver, bar) = (options.create_solver()?, progress::spinner());
    let mut rows = Rows::open_for_boards(&args.destination, format, text::SIGNATURE, &args.boards)?;
    let (show_progress, mut separator) = (progress::show_search(&bar), "");
    while let Some(board) = boards.next(|| rows.flush())? {
        let Some(position) = rows.accept(board)? else { continue };
        if args.boards.is_single() {
            solver
                .books()
                .require_game(rules, Some(position.shape()))
                .map_err(CliError::bad_input)?;
        }
        let analysis =
            options.analyze_with(&mut solver, &position, interrupt::flag(), &show_progress)?;
        progress::clear(&bar);
        if let Some(out) = rows.text() {
            write!(out, "{}", std::mem::replace(&mut separator, "\n"))?;
            let source = describe_source(analysis.source, solver.books(), position.shape(), rules);
            text::write_analysis(out, &position, rules, &analysis, source)?;
        }
        options.build_rows(&position, &analysis).iter().try_for_each(|row| rows.write(row))?;
    }
    rows.finish()
}

fn write_figure(args: &Args) -> Result {
    let rules = args.options.rules.rules();
    if !args.boards.is_single() {
        return Err(CliError::bad_input("a figure shows one board; use CSV or JSON for several"));
    }
    let position = args.boards.read(rules)?.next().expect("there is one board")?;
    args.destination.check_not_input(args.boards.paths())?;
    let (mut output, bar) = (args.destination.open(report::SVG_SIGNATURE)?, progress::spinner());
    let analysis =
        args.options.analyze(&position, interrupt::flag(), &progress::show_search(&bar))?;
    bar.finish_and_clear();
    output.write_all(
        report::render_analysis(&position, rules, &analysis, !args.no_title).as_bytes(),
    )?;
    output.finish()
}
