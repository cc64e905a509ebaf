//! `sos solve`.

mod book;
mod certificate;
mod cost;
mod score;
mod seats;
mod text;

use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use book::SaveBookOptions;
use certificate::PendingCertificate;
use cost::LongSolveWarning;
pub(super) use score::ScoreOption;

use super::background_reader::BackgroundReader;
use super::book_options::{BookOptions, describe_source};
use super::error::log_stderr;
use super::input::BoardsOption;
use super::options::{BudgetOptions, PlayersOption, ResourceOptions, RuleOptions};
use super::output::{Format, OutputOptions, Rows};
use super::{CliError, Result, interrupt, progress};
use crate::eval::Model;
use crate::game::{GameSpec, Move};
use crate::solve::{BookSolver, Books, CheckpointDirectory, Control, Settings, Source};
use crate::study::{Checked, ExactRecord};

/// Find the exact value of boards, and a best move
///
/// The value is for the side to move: its points minus the opponent's from here on, or +1, 0 or -1
/// under Simple and Misère rules. If the budget runs out, or on Ctrl-C, the result is the bounds
/// proven so far.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sos solve 4x4
  sos solve S../.O./... --score 2-3
  sos solve 1x7 1x14 1x16 --rules simple --format csv
  sos solve 3x4 --players 3
  sos solve 4x5 --certificate 4x5.proof
  sos solve 5x5 --save-book 5x5.book
  sos solve 6x6 --dry-run
  sos solve 6x6 --time 10m --checkpoint saved
  sos solve --file positions.csv --out values.csv")]
pub(super) struct Args {
    #[command(flatten)]
    boards: BoardsOption,
    #[command(flatten)]
    score: ScoreOption,
    /// Save proven work here as it goes, and resume from it
    #[arg(long, value_name = "DIR")]
    checkpoint: Option<PathBuf>,
    /// Write a proof of both bounds, for `sos verify`
    #[arg(long, value_name = "FILE", conflicts_with = "book")]
    certificate: Option<PathBuf>,
    /// Solve nothing, and predict the nodes and the time from a search of up to two seconds
    #[arg(long, conflicts_with_all = ["checkpoint", "certificate", "save_book"])]
    dry_run: bool,
    /// Order the moves with this weight file, such as one that was fine-tuned on the board
    #[arg(long, value_name = "FILE")]
    network: Option<PathBuf>,
    #[command(flatten)]
    books: BookOptions,
    #[command(flatten)]
    new_book: SaveBookOptions,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    players: PlayersOption,
    #[command(flatten)]
    budget: BudgetOptions,
    #[command(flatten)]
    resources: ResourceOptions,
    #[command(flatten)]
    output: OutputOptions,
}

/// The maximum time that a finished row stays in the output buffer.
const FLUSH_INTERVAL: Duration = Duration::from_millis(100);

pub(super) fn run(args: &Args) -> Result {
    args.validate()?;
    if args.players.players > 2 {
        return seats::run(args);
    } else if args.dry_run {
        return cost::run(args);
    }
    let (rules, mut settings) = (args.rules.rules(), args.resources.settings()?);
    // A certificate or a new book is built from a search of its own.
    let is_proving = args.certificate.is_some() || args.new_book.save_book.is_some();
    let books =
        if is_proving { Books::default() } else { args.books.open_for_game(rules, None)? };
    let mut boards = BackgroundReader::new(args.boards.read(rules)?);
    let (printer, bar) = (Mutex::new(Printer::new(args)?), progress::spinner());
    let print = || printer.lock().expect("printing does not panic");
    let open = |path| PendingCertificate::open(path, &mut settings, args.budget.budget().time);
    let mut certificate = args.certificate.as_deref().map(open).transpose()?;
    let warn = |error| bar.suspend(|| log_stderr(format!("warning: {error}")));
    let open = |directory| CheckpointDirectory::open(directory, !args.boards.is_single(), &warn);
    let checkpoints = args.checkpoint.as_deref().map(open).transpose()?;

    let budget = args.budget.budget();
    let long_solve = LongSolveWarning::new(budget, &bar);
    let on_progress = |progress| {
        long_solve.observe(progress);
        // A flush error recurs when the next row is written.
        let _ = bar.suspend(|| print().flush());
        progress::show_search(&bar)(progress);
    };
    let control =
        Control { cancel: Some(interrupt::flag()), progress: Some(&on_progress), ..budget.into() };
    let is_detailed = !args.boards.is_list() && args.output.format() == Format::Text;
    let (mut solver, mut certified) = (args.make_solver(settings, books)?, Ok(()));
    while let Some(board) = boards.next(|| print().flush())? {
        let Some(board) = print().rows.accept(board)? else { continue };
        if args.boards.is_single() {
            solver.books().require_game(rules, Some(board.shape())).map_err(CliError::bad_input)?;
        }
        long_solve.start_board();
        let (solution, source) = match (&args.new_book.save_book, &checkpoints) {
            (Some(path), _) => {
                let spec = GameSpec { position: board.clone(), rules };
                long_solve.predict(args, settings, &spec)?;
                args.new_book.solve(path, solver.solver_mut(), &spec, &control)?
            }
            (None, Some(checkpoints)) => {
                let mut is_searched = false;
                let result = solver.solve_independently(&board, rules, |solver| {
                    is_searched = true;
                    checkpoints.solve(solver, &board, rules, &control)
                })?;
                if !is_searched {
                    checkpoints.validate(solver.solver_mut(), &board, rules)?;
                }
                result
            }
            (None, None) => solver.solve(&board, rules, &control),
        };
        let mut row =
            ExactRecord { source, ..ExactRecord::new(&board, rules, &solution, settings, budget) };
        let details = is_detailed.then(|| Details {
            best_line: solver.get_principal_variation(&board, rules, &solution, control),
            source: match (&args.new_book.save_book, source) {
                (Some(path), Source::Book) => {
                    Some(format!("the book {}, taken on trust", path.display()))
                }
                _ => describe_source(source, solver.books(), board.shape(), rules),
            },
        });
        if let Some(certificate) = certificate.take() {
            // The value is printed even if its proof fails.
            certified = certificate.write(solver.solver_mut(), &row, &bar);
            row.checked = if certified.is_ok() { Checked::Certificate } else { Checked::NotYet };
        }
        progress::clear(&bar);
        print().write(&row.with_lead(args.score.lead.unwrap_or(0)), details.as_ref())?;
    }
    printer.into_inner().expect("printing does not panic").rows.finish().and(certified)
}

impl Args {
    /// A solver with the network of `--network`.
    fn make_solver(&self, settings: Settings, books: Books) -> Result<BookSolver> {
        let mut solver = BookSolver::new(settings, books);
        if let Some(path) = &self.network {
            let reject =
                |cause| CliError::bad_input(format!("cannot use {}: {cause}", path.display()));
            solver.solver_mut().set_model(Model::load(path).map_err(reject)?.into());
        }
        Ok(solver)
    }

    /// Rejects incompatible options.
    fn validate(&self) -> Result {
        let needs_two_players = self.score.lead.is_some()
            || self.checkpoint.is_some()
            || self.certificate.is_some()
            || self.dry_run;
        self.score.get_lead(self.rules.rules())?;
        let message = if self.players.players > 2 && needs_two_players {
            "--score, --checkpoint, --certificate and --dry-run are for games of two players"
        } else if self.certificate.is_some() && !self.boards.is_single() {
            "--certificate requires exactly one board"
        } else if self.new_book.save_book.is_some()
            && (!self.boards.is_single() || self.players.players > 2)
        {
            "--save-book requires exactly one board, and two players"
        } else {
            return Ok(());
        };
        Err(CliError::bad_input(message))
    }
}

/// What only the text format for a single board shows.
struct Details {
    best_line: Vec<Move>,
    source: Option<String>,
}

/// Buffers rows, and flushes them at most every [`FLUSH_INTERVAL`].
struct Printer {
    rows: Rows<ExactRecord>,
    is_first_record: bool,
    last_flush: Instant,
}

impl Printer {
    fn new(args: &Args) -> Result<Self> {
        let rows = args.output.rows_for_boards(&args.boards, text::SIGNATURE)?;
        Ok(Self { rows, is_first_record: true, last_flush: Instant::now() })
    }

    /// In the text format, a row with `details` is written in full.
    fn write(&mut self, row: &ExactRecord, details: Option<&Details>) -> Result {
        self.rows.write(row)?;
        let is_first = std::mem::take(&mut self.is_first_record);
        match (self.rows.text(), details) {
            (None, _) => {}
            (Some(out), None) => text::write_list_row(out, row, is_first)?,
            (Some(out), Some(details)) => {
                out.write_all(if is_first { b"" } else { b"\n" })?;
                text::write_details(out, row, &details.best_line, details.source.as_deref())?;
            }
        }
        if self.last_flush.elapsed() > FLUSH_INTERVAL { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result {
        self.last_flush = Instant::now();
        self.rows.flush()
    }
}
