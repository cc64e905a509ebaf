//! `sos calibrate`.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;

use comfy_table::{CellAlignment, Table, presets};
use rayon::ThreadPool;
use rayon::prelude::*;

use super::options::{ResourceOptions, RuleOptions, SeedOption, parse_games};
use super::output::OutputOptions;
use super::{CliError, Result, interrupt, progress};
use crate::game::Position;
use crate::io::LineReader;
use crate::play::Player;
use crate::solve::Value;
use crate::study::calibration::{
    Case, Group, MIDGAME_SOLVER_CELLS, Method, Prediction, Predictor, list_builtin_midgames,
    read_cases,
};
use crate::study::estimate::Watch;
use crate::study::{CalibrationRecord, PredictionRecord};

/// The most games for each built-in mid-game position.
const MAX_MIDGAME_GAMES: u64 = 15;
const SIGNATURE: &str = "Estimates against proven values";

/// Test the estimates on positions that have been solved
///
/// Each player plays every position against itself, and names its most common result. Strips,
/// grids and mid-game positions are reported apart, beside two trivial guesses. On an empty board
/// the engine sees no more of the game than it does on 7x7, and in a mid-game position its solver
/// is held to 16 empty cells.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sos calibrate                                 on what `sos sweep` has solved
  sos calibrate results --rules simple --player careful,engine:100k --games 100
  sos calibrate results --by-board --out calibration.csv
  sos calibrate --file results/midgames.csv --games 3")]
pub(super) struct Args {
    /// The directories of sweeps, or CSV files from `solve`, whose empty boards are used
    #[arg(value_name = "DIR", default_value = "results/local")]
    sources: Vec<PathBuf>,
    /// Use only the positions in the `board` and `value` columns of this file
    #[arg(long, value_name = "CSV", conflicts_with_all = ["sources", "midgames"])]
    file: Option<PathBuf>,
    /// The number of built-in mid-game positions to add, each with up to 15 games. There are some
    /// for General and for Simple rules
    #[arg(long, value_name = "N", default_value_t = 100)]
    midgames: usize,
    /// The players to test
    #[arg(long, value_name = "PLAYERS", value_delimiter = ',')]
    #[arg(default_value = "careful,engine:1000,engine:10000")]
    player: Vec<Player>,
    /// Games for each position and player
    #[arg(long, value_name = "N", value_parser = parse_games, default_value_t = 200)]
    games: u64,
    /// Give each position's estimate instead of the totals
    #[arg(long)]
    by_board: bool,
    /// Also give CSV or JSON rows for each band of empty cells, as the text does
    #[arg(long, conflicts_with = "by_board")]
    by_empty_cells: bool,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    resources: ResourceOptions,
    #[command(flatten)]
    output: OutputOptions,
}

pub(super) fn run(args: &Args) -> Result {
    if args.player.contains(&Player::Perfect) {
        return Err(CliError::bad_input("--player perfect is no estimate: use engine:NODES"));
    }
    let cases = args.read_cases()?;
    args.output.check_not_input(args.file.iter().chain(&args.sources).map(PathBuf::as_path))?;
    let entrants: Vec<_> = args.player.iter().map(|&player| player.into()).collect();
    let pool = args.resources.build_thread_pool(&entrants, 2)?;
    let players = args.player.iter().copied().map(Method::SelfPlay);
    let methods = [Method::Draw, Method::Parity].into_iter().chain(players);
    // After Ctrl-C, the methods that were finished are still reported.
    let results = methods.map_while(|method| args.evaluate_method(method, &cases, &pool));
    if args.by_board {
        report_positions(args, &cases, results)
    } else {
        report_groups(args, &cases, results)
    }
}

/// A method with its prediction for each case.
type MethodResults = (Predictor, Vec<Prediction>);

impl Args {
    fn read_cases(&self) -> Result<Vec<Case>> {
        let (rules, games) = (self.rules.rules(), self.games);
        if let Some(path) = &self.file {
            let cases = read_cases(LineReader::open(path)?, rules, games)?;
            let message =
                format!("{} holds no solved position for the rules {rules}", path.display());
            return if cases.is_empty() { Err(CliError::bad_input(message)) } else { Ok(cases) };
        }
        let boards = super::table::read(&self.sources)?.solved(rules);
        if boards.is_empty() {
            return Err(CliError::bad_input(format!(
                "these files hold no solved empty board for the rules {rules}; `sos sweep` solves some"
            )));
        }
        let boards = boards.into_iter().map(|(shape, value)| Case {
            position: Position::empty(shape),
            value,
            games,
        });
        Ok(boards
            .chain(list_builtin_midgames(rules, self.midgames, games.min(MAX_MIDGAME_GAMES)))
            .collect())
    }

    fn evaluate_method(
        &self,
        method: Method,
        cases: &[Case],
        pool: &ThreadPool,
    ) -> Option<MethodResults> {
        let bar = progress::bar(cases.iter().map(|case| case.games).sum(), "games");
        bar.set_prefix(method.to_string());
        pool.install(|| {
            let watch =
                Watch { cancel: Some(interrupt::flag()), played: Some(&|games| bar.inc(games)) };
            let predictor =
                Predictor::new(method, self.rules.rules(), self.seed.seed, cases, watch)?;
            let predictions: Option<_> =
                cases.par_iter().map(|case| predictor.predict(case, watch)).collect();
            Some((predictor, predictions?))
        })
    }

    fn write_title(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{SIGNATURE}: {}, seed {}", self.rules.rules(), self.seed.seed)
    }
}

fn report_groups(
    args: &Args,
    cases: &[Case],
    results: impl Iterator<Item = MethodResults>,
) -> Result {
    let mut output = args.output.rows(SIGNATURE)?;
    let groups: BTreeSet<_> = cases.iter().flat_map(Case::list_groups).collect();
    let mut records_by_group: Vec<_> =
        groups.into_iter().map(|group| (group, Vec::new())).collect();
    for (predictor, predictions) in results {
        for (group, records) in &mut records_by_group {
            let pairs = cases
                .iter()
                .zip(&predictions)
                .filter(|(case, _)| case.list_groups().contains(group));
            records.push(CalibrationRecord::new(&predictor, *group, pairs));
        }
    }
    for (group, records) in &records_by_group {
        if args.by_empty_cells || !matches!(group, Group::EmptyCells(_)) {
            records.iter().try_for_each(|record| output.write(record))?;
        }
    }
    if let Some(out) = output.text() {
        args.write_title(out)?;
        for (_, records) in &records_by_group {
            write_group(out, records)?;
        }
        writeln!(
            out,
            "
named     positions whose outcome (win, draw or loss) was the most common result
wins      the true wins that were named win/draw/loss, and likewise for draws and losses
favoured  positions that are not drawn, on which the score leant to the true winner
error     the mean distance between the estimated margin and the value, in points
horizon   the mean part of an empty board that the engine may solve, as on 7x7
In mid-game positions the engine may solve from {MIDGAME_SOLVER_CELLS} empty cells."
        )?;
    }
    output.finish()
}

fn write_group(out: &mut impl Write, records: &[CalibrationRecord]) -> io::Result<()> {
    let Some(CalibrationRecord { group, boards, games, .. }) = records.first() else {
        return Ok(());
    };
    writeln!(out, "\n{group}: {boards} positions, {games} games each")?;
    let format_percentage = |fraction: f64| format!("{:.0}%", 100.0 * fraction);
    let format_row = |record: &CalibrationRecord| {
        let [wins, draws, losses] = record.get_confusion().map(|[a, b, c]| format!("{a}/{b}/{c}"));
        vec![
            record.method.clone(),
            record.named.to_string(),
            format_percentage(record.named as f64 / record.boards as f64),
            format!("{:.0} to {}", 100.0 * record.named_low, format_percentage(record.named_high)),
            wins,
            draws,
            losses,
            format!("{} of {}", record.favoured, record.decisive),
            format!("{:.2}", record.margin_error),
            record.horizon.map(format_percentage).unwrap_or_default(),
        ]
    };
    let header = [
        "method",
        "named",
        "share",
        "95% interval",
        "wins",
        "draws",
        "losses",
        "favoured",
        "error",
        "horizon",
    ];
    write_table(out, &header, records.iter().map(format_row))
}

fn report_positions(
    args: &Args,
    cases: &[Case],
    results: impl Iterator<Item = MethodResults>,
) -> Result {
    let (mut output, mut table_rows) = (args.output.rows(SIGNATURE)?, Vec::new());
    for (predictor, predictions) in results {
        for (case, prediction) in cases.iter().zip(&predictions) {
            let record = PredictionRecord::new(&predictor, case, prediction);
            output.write(&record)?;
            table_rows.push(vec![
                record.method,
                record.board.to_string(),
                Value::Exact(record.value).to_string(),
                record.named.to_string(),
                format!("{:.3}", record.score),
                format!("{:+.2}", record.mean_margin),
            ]);
        }
    }
    if let Some(out) = output.text() {
        args.write_title(out)?;
        writeln!(out)?;
        write_table(
            out,
            &["method", "board", "value", "named", "score", "margin"],
            table_rows.into_iter(),
        )?;
    }
    output.finish()
}

fn write_table(
    out: &mut impl Write,
    header: &[&str],
    rows: impl Iterator<Item = Vec<String>>,
) -> io::Result<()> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(rows);
    table.column_iter_mut().skip(1).for_each(|it| it.set_cell_alignment(CellAlignment::Right));
    writeln!(out, "{}", table.trim_fmt())
}
