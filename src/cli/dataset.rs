//! `sos dataset`.

use std::io::Write;
use std::ops::RangeInclusive;

use super::book_options::NoBookOption;
use super::input::BoardOption;
use super::options::{ResourceOptions, RuleOptions, SeedOption, parse_count, parse_range};
use super::output::{OutputOptions, Rows};
use super::{CliError, Result, interrupt, progress};
use crate::game::Position;
use crate::play::Player;
use crate::solve::Value;
use crate::study::dataset::Labeler;
use crate::study::{DatasetRecord, Sampler};

/// Sample distinct positions, with their exact values and best moves
///
/// Each position comes from its own game of --player against itself, and no two are reflections or
/// rotations of each other. The rows depend only on the options, and not on --threads.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sos dataset 5x5 --positions 10000 --out train.csv
  sos dataset 8x8 --positions 500 --empty 20..24 --player engine:1000 --seed 2
  sos dataset 6x6 --positions 1k --rules simple --format json")]
pub(super) struct Args {
    #[command(flatten)]
    board: BoardOption,
    /// The number of positions
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = parse_count)]
    positions: u64,
    /// The numbers of empty cells, such as 12 or 8..16 (both ends included) [default: 8..16, or from
    /// half of the cells on a small board]
    #[arg(long, value_name = "RANGE", value_parser = parse_range, alias = "empty-cells")]
    empty: Option<RangeInclusive<usize>>,
    /// Who plays the games: random, greedy, careful, engine:NODES or perfect
    #[arg(long, default_value = "careful")]
    player: Player,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    resources: ResourceOptions,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    books: NoBookOption,
}

const SIGNATURE: &str = "Value  Board";

/// The memory of a position in the sampler's set, beside one byte for each cell.
const BYTES_PER_POSITION: u64 = 128;

pub(super) fn run(args: &Args) -> Result {
    args.books.apply_to_players();
    let rules = args.rules.rules();
    let start = args.board.read(rules)?;
    let empty_cells = args.get_empty_cells(&start)?;
    let sampler = Sampler::new(start, rules, args.player, empty_cells, args.seed.seed);
    let bytes_per_position = BYTES_PER_POSITION + sampler.start.shape().area() as u64;
    let required_bytes = args.positions.saturating_mul(bytes_per_position);
    super::memory::check_fits(required_bytes, "lower --positions")?;
    let memory = args.resources.settings()?.memory;
    let pool = args.resources.build_thread_pool(&[args.player.into()], 2)?;
    args.output.check_not_input(args.board.path())?;
    let mut rows = args.output.rows(SIGNATURE)?;

    let labeler = Labeler { rules, memory, cancel: Some(interrupt::flag()) };
    let row_count = pool.install(|| write_rows(&mut rows, &sampler, labeler, args.positions))?;
    if row_count < args.positions && interrupt::check().is_ok() {
        // Dropping `rows` saves them as incomplete results.
        return Err(CliError::failed(format!(
            "the games yield only {row_count} distinct positions, not {}; widen --empty, or choose \
             a larger board or --player random",
            args.positions
        )));
    }
    rows.finish()
}

impl Args {
    fn get_empty_cells(&self, start: &Position) -> Result<RangeInclusive<usize>> {
        let available = start.empty_count();
        let range = self.empty.clone().unwrap_or(available.div_ceil(2).clamp(1, 8)..=16);
        if *range.start() > available {
            let min = range.start();
            let message =
                format!("--empty starts at {min}, but {start} has {available} empty cells");
            return Err(CliError::bad_input(message));
        }
        Ok(range)
    }
}

/// Writes up to `position_count` rows, and returns how many there were.
fn write_rows(
    rows: &mut Rows<DatasetRecord>,
    sampler: &Sampler,
    labeler: Labeler,
    position_count: u64,
) -> Result<u64> {
    let bar = progress::bar(position_count, "positions");
    let width = format!("{:#}", sampler.start).len().max("Board".len());
    if let Some(out) = rows.text() {
        writeln!(out, "Value  {:width$}  Best moves", "Board")?;
    }
    let positions = sampler.sample_distinct(labeler.cancel).take(position_count as usize);
    for labeled in labeler.label_all(positions) {
        let record = DatasetRecord::new(sampler, labeled);
        rows.write(&record)?;
        if let Some(out) = rows.text() {
            let (value, board) = (Value::Exact(record.value), record.board.to_string());
            writeln!(out, "{value:>5}  {board:width$}  {}", record.best_moves)?;
        }
        bar.inc(1);
    }
    Ok(bar.position())
}
