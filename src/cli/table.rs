//! `sos table`: tables and figures from the files of sweeps.

use std::io::Write;
use std::path::PathBuf;

use clap::ValueEnum;
use clap::builder::PossibleValue;

use super::error::log_stderr;
use super::options::RuleSwitches;
use super::output::{self, Destination, Rows};
use super::selfplay::{Entrants, parse_entrants};
use super::{CliError, Result};
use crate::game::{Rules, Shape, Variant};
use crate::report::{self, Contents, Figure, Format, ResultIndex, Selection, TableKind};

const EXAMPLES: &str = "\
Examples:
  sos table results/local                       who wins on each grid
  sos table laptop cluster --out tables.tex     two sweeps merged, for \\input
  sos table results --rules simple --out map.svg
  sos table results --figure strength --board 5x5,7x7 --out strength.svg
  sos table results --table ladder --up-to 6x6 --format markdown
  sos table results --out report.html           every figure and table on one page";

/// Make tables and figures from the files of sweeps
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The directories of sweeps, or CSV files from `solve` and `estimate`, to merge
    #[arg(value_name = "DIR", default_value = "results/local")]
    sources: Vec<PathBuf>,
    /// The tables to show [default: advantage, ladder and seats, where there are results]
    #[arg(long, value_name = "KIND", value_delimiter = ',', ignore_case = true)]
    table: Vec<TableKind>,
    /// The figures to draw, as svg or html [default: map]
    #[arg(long, value_name = "KIND", value_delimiter = ',', ignore_case = true)]
    figure: Vec<Figure>,
    /// Only these boards, such as 5x5,7x7
    #[arg(long, value_name = "SIZES", value_delimiter = ',')]
    board: Vec<Shape>,
    /// Only boards that fit in this one, such as 9x9
    #[arg(long, value_name = "SIZE")]
    up_to: Option<Shape>,
    /// Only these players' estimates, as in `sos sweep` [default: the strongest with enough games]
    #[arg(long, value_name = "PLAYERS", value_parser = parse_entrants)]
    player: Vec<Entrants>,
    /// Only the estimates with this seed [default: of each player's, that with the most games]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Only these rules, such as general,simple [default: every rule set in the files]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = "Rules")]
    rules: Vec<Variant>,
    #[command(flatten)]
    switches: RuleSwitches,
    /// How to write the report [default: by the extension of --out, or else text]
    #[arg(long, ignore_case = true, help_heading = "Output")]
    format: Option<TableFormat>,
    /// Draw figures without their titles, for a paper that has its own captions
    #[arg(long, help_heading = "Output")]
    no_title: bool,
    #[command(flatten)]
    destination: Destination,
}

#[derive(Clone, Copy, ValueEnum)]
enum TableFormat {
    /// Tables for a terminal
    #[value(alias = "txt")]
    Text,
    /// Tables for GitHub
    #[value(alias = "md")]
    Markdown,
    /// Tables for \input, with booktabs
    #[value(alias = "tex")]
    Latex,
    /// The tables' numbers, with one row for each cell
    Csv,
    /// One figure
    Svg,
    /// One self-contained page with the figures and the tables
    #[value(alias = "htm")]
    Html,
}

const NO_RESULTS: &str = "these files hold no results for the rules, boards, players and tables or \
    figures chosen (ladder and strength need two kinds of player, and seats three or more players)";

pub(super) fn run(args: &Args) -> Result {
    let default = if args.figure.is_empty() { TableFormat::Text } else { TableFormat::Svg };
    let format = args.format.or_else(|| args.destination.implied_format()).unwrap_or(default);
    if !args.figure.is_empty() && !matches!(format, TableFormat::Svg | TableFormat::Html) {
        return Err(CliError::bad_input("a --figure needs --format svg or html"));
    }
    match format {
        TableFormat::Text => write_report(args, Format::Text),
        TableFormat::Markdown => write_report(args, Format::Markdown),
        TableFormat::Latex => write_report(args, Format::Latex),
        TableFormat::Svg => write_report(args, Format::Svg),
        TableFormat::Html => write_report(args, Format::Html),
        TableFormat::Csv => write_records(args),
    }
}

fn write_report(args: &Args, format: Format) -> Result {
    if format == Format::Svg && !args.table.is_empty() {
        return Err(CliError::bad_input(
            "svg holds no --table; choose a --figure, or html for both",
        ));
    }
    let mut contents =
        Contents { has_figure_titles: !args.no_title, ..Contents::default_for(format) };
    if !args.table.is_empty() || !args.figure.is_empty() {
        (contents.tables, contents.figures) = (&args.table, &args.figure);
    }
    let mut output = args.destination.open(format.file_signature())?;
    let index = read_results(&args.sources, args.selection())?;
    let report = report::render(&index, format, contents);
    output.write_all(report.ok_or_else(|| CliError::bad_input(NO_RESULTS))?.as_bytes())?;
    output.finish()
}

fn write_records(args: &Args) -> Result {
    let default_kinds = [TableKind::Advantage, TableKind::Seats];
    let kinds = if args.table.is_empty() { &default_kinds[..] } else { &args.table };
    let mut rows = Rows::open(&args.destination, output::Format::Csv, "")?;
    let records = report::get_table_records(&read_results(&args.sources, args.selection())?, kinds);
    if records.is_empty() {
        return Err(CliError::bad_input(NO_RESULTS));
    }
    records.iter().try_for_each(|record| rows.write(record))?;
    rows.finish()
}

/// Merges all results in these directories and files.
pub(super) fn read(sources: &[PathBuf]) -> Result<ResultIndex> {
    read_results(sources, Selection::default())
}

fn read_results(sources: &[PathBuf], selection: Selection) -> Result<ResultIndex> {
    let mut index = ResultIndex::new(selection);
    sources.iter().try_for_each(|source| index.read(source))?;
    if let count @ 1.. = index.skipped_row_count() {
        log_stderr(format!(
            "note: only empty grids are shown; rows about other positions: {count}"
        ));
    }
    Ok(index)
}

impl Args {
    fn selection(&self) -> Selection {
        let is_switched = self.switches.applied_to(Variant::default()) != Rules::default();
        let variants =
            if self.rules.is_empty() && is_switched { &Variant::ALL[..] } else { &self.rules };
        Selection {
            rules: variants.iter().map(|&variant| self.switches.applied_to(variant)).collect(),
            boards: self.board.iter().copied().collect(),
            up_to: self.up_to,
            players: self.player.concat(),
            seed: self.seed,
            ..Selection::default()
        }
    }
}

impl ValueEnum for TableKind {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let (name, help) = match self {
            Self::Advantage => ("advantage", "The proven value of each grid, or else its estimate"),
            Self::Margin => ("margin", "The same, with the mean margin in place of the score"),
            Self::Ladder => ("ladder", "Boards by players, from the weakest to the strongest"),
            Self::Seats => ("seats", "Each seat's score, in games of three or more"),
            Self::Checks => ("checks", "Each proven value, and how it was checked"),
        };
        Some(PossibleValue::new(name).help(help))
    }
}

impl ValueEnum for Figure {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let (name, help) = match self {
            Self::Map => ("map", "Who wins on each grid, by rows and columns"),
            Self::Strength => {
                ("strength", "The first player's score against the players' strength")
            }
            Self::Cost => ("cost", "The solver's nodes against the number of cells"),
        };
        Some(PossibleValue::new(name).help(help))
    }
}
