//! `sos review`: what each move of a game cost.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use super::book_options::{BookOptions, describe_source};
use super::options::{ResourceOptions, SeedOption, parse_count, parse_duration};
use super::output::OutputOptions;
use super::{CliError, Result, interrupt, progress, scoreboard};
use crate::io::LineReader;
use crate::play::Action;
use crate::play::record::{GameRecord, GameRecordReader};
use crate::play::review::{Comparison, MoveEvaluation, MoveReviewer, ReviewLimits};
use crate::solve::{BookSolver, Books, Budget, Control, Source, Value};
use crate::study::ReviewRecord;

/// Show what each move of a saved game cost
///
/// A move's cost is the value of a best move minus its own. It is proven where the solver finishes
/// within its budget. Elsewhere, and with three or more players, it is the engine's estimate, and
/// is marked with ~. Ctrl-C prints what has been found so far.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A game saved by `sos play`, the log of `sos match`, or - for standard input
    #[arg(value_name = "GAME")]
    file: PathBuf,
    /// Review only this game of the file, counted from 1 [default: every game]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    game: Option<u64>,
    /// The solver's budget for each position
    #[arg(long, value_name = "N", default_value = "1e6", value_parser = parse_count)]
    nodes: u64,
    /// The engine's budget for each position that is not solved
    #[arg(long, value_name = "N", default_value = "1e5", value_parser = parse_count)]
    engine_nodes: u64,
    /// The most time for each game, such as 10s
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    time: Option<Duration>,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    books: BookOptions,
    #[command(flatten)]
    resources: ResourceOptions,
    #[command(flatten)]
    output: OutputOptions,
}

const EXAMPLES: &str = "\
Examples:
  sos review game-1.sos
  sos review match-1.sos --out moves.csv
  sos review match-1.sos --game 12
  sos review game-1.sos --nodes 1e9 --time 1m --format csv";

const SIGNATURE: &str = "Review of ";

pub(super) fn run(args: &Args) -> Result {
    let mut reader = GameRecordReader::new(LineReader::open(&args.file)?)?;
    args.output.check_not_input([args.file.as_path()])?;
    let mut output = args.output.rows::<ReviewRecord>(SIGNATURE)?;
    if args.output.is_file() {
        console::set_colors_enabled(false);
    }
    let budget = Budget { nodes: Some(args.nodes), time: None };
    let control = Control { cancel: Some(interrupt::flag()), ..budget.into() };
    let solver = BookSolver::new(args.resources.settings()?, args.books.open()?);
    let mut reviewer = MoveReviewer { solver, control };
    let limits =
        ReviewLimits { engine_nodes: args.engine_nodes, time: args.time, seed: args.seed.seed };
    let first_number = args.game.unwrap_or(1);
    for number in first_number..=args.game.unwrap_or(u64::MAX) {
        let record = reader.read_game(number)?;
        // An empty table makes a game's review independent of the games before it.
        reviewer.solver.solver_mut().clear();
        let (shape, rules) = (record.header.start.shape(), record.header.rules);
        reviewer.solver.books().require_game(rules, Some(shape)).map_err(CliError::bad_input)?;
        let evaluations = {
            let bar = progress::bar(record.game.plies().len() as u64, "moves");
            reviewer.review_game(&record.game, limits, || bar.inc(1))
        };
        let rows = ReviewRecord::list(&record.game, number, &evaluations, args.nodes, limits);
        rows.iter().try_for_each(|row| output.write(row))?;
        if let Some(out) = output.text() {
            let is_only_game = number == 1 && !reader.has_next();
            let name = if is_only_game { "a game".to_owned() } else { format!("game {number}") };
            let (separator, header) =
                (if number > first_number { "\n" } else { "" }, &record.header);
            writeln!(
                out,
                "{separator}{SIGNATURE}{name} on {} under {} rules\n",
                header.start, header.rules
            )?;
            write_turns(out, &rows, &evaluations)?;
            write_summary(out, &record, &evaluations, reviewer.solver.books())?;
        }
        if reviewer.is_cancelled() || !reader.has_next() {
            break;
        }
    }
    output.finish()
}

fn write_turns(
    out: &mut impl Write,
    rows: &[ReviewRecord],
    evaluations: &[Option<MoveEvaluation>],
) -> io::Result<()> {
    writeln!(out, "turn  player  move      lines  value   cost  better")?;
    for (ReviewRecord { turn, seat, action, points, .. }, &evaluation) in
        rows.iter().zip(evaluations)
    {
        let [value, cost, better] = format_evaluation(evaluation);
        let lines = if *points == 0 { String::new() } else { points.to_string() };
        let line =
            format!("{turn:4}  {seat:6}  {action:9} {lines:>5} {value:>6} {cost:>6}  {better}");
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

fn write_summary(
    out: &mut impl Write,
    record: &GameRecord,
    evaluations: &[Option<MoveEvaluation>],
    books: &Books,
) -> io::Result<()> {
    let turns = || record.game.plies().iter().zip(evaluations);
    writeln!(out, "\n{}", scoreboard::draw_board(record).trim_end())?;
    if let Some(ply) = record.game.plies().last().filter(|_| record.game.forfeiter().is_some()) {
        writeln!(out, "{}", scoreboard::describe_turn(record, ply))?;
    }
    writeln!(out, "{}\n", scoreboard::describe_result(record))?;
    for seat in 0..record.game.seats() {
        let own_turns = turns().filter(|(ply, _)| ply.seat == seat);
        let summary = summarize_costs(own_turns.filter_map(|(_, &evaluation)| evaluation));
        writeln!(out, "{}: {summary}.", scoreboard::format_player(record, seat))?;
    }
    if evaluations.iter().any(|it| matches!(it, Some(MoveEvaluation::Estimated(_)))) {
        writeln!(out, "~ marks the engine's estimate, which is no proof.")?;
    }
    let is_from_book = |it: &&Option<_>| {
        matches!(it, Some(MoveEvaluation::Proven(Comparison { source: Source::Book, .. })))
    };
    let book =
        describe_source(Source::Book, books, record.header.start.shape(), record.header.rules);
    if let (count @ 1.., Some(book)) = (evaluations.iter().filter(is_from_book).count(), book) {
        writeln!(out, "The values of {count} of the moves rest on {book}.")?;
    }
    let unreviewed =
        turns().filter(|(ply, it)| matches!(ply.action, Action::Move(_)) && it.is_none());
    if let count @ 1.. = unreviewed.count() {
        writeln!(out, "The review was stopped before it reached {count} of the moves.")?;
    }
    Ok(())
}

/// A move's value and, if a better move exists, the cost and that move.
fn format_evaluation(evaluation: Option<MoveEvaluation>) -> [String; 3] {
    let (value, mistake) = match evaluation {
        Some(MoveEvaluation::Proven(Comparison { value, best_value, best_move, .. })) => {
            let mistake = ((best_value - value).to_string(), best_move.to_string());
            (Value::Exact(value).to_string(), (value < best_value).then_some(mistake))
        }
        Some(MoveEvaluation::Estimated(Comparison { value, best_value, best_move, .. })) => {
            let mistake = (format!("~{:.1}", best_value - value), format!("~{best_move}"));
            (format!("~{value:+.1}"), (best_value - value >= 0.05).then_some(mistake))
        }
        None => Default::default(),
    };
    let (cost, better_move) = mistake.unwrap_or_default();
    [value, cost, better_move]
}

/// One player's total cost, with the proven part apart from the estimated part.
fn summarize_costs(evaluations: impl Iterator<Item = MoveEvaluation>) -> String {
    let (mut proven, mut estimated, mut parts) = (Vec::new(), Vec::new(), Vec::new());
    for evaluation in evaluations {
        match evaluation {
            MoveEvaluation::Proven(it) => proven.push(it.best_value - it.value),
            MoveEvaluation::Estimated(it) => estimated.push(it.best_value - it.value),
        }
    }
    if !proven.is_empty() {
        let optimal_count = proven.iter().filter(|&&cost| cost == 0).count();
        let cost: i32 = proven.iter().sum();
        parts
            .push(format!("{optimal_count} of {} solved moves optimal, cost {cost}", proven.len()));
    }
    if !estimated.is_empty() {
        let cost: f64 = estimated.iter().sum();
        parts.push(format!("cost ~{cost:.1} over {} estimated", estimated.len()));
    }
    if parts.is_empty() { "no moves".to_owned() } else { parts.join("; ") }
}
