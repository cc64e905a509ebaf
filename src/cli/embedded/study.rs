//! `sos analyze`, `sos estimate` and `sos sweep`, and reading a sweep's files.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use clap::Args;
use serde::Serialize;

use super::{GameOptions, Monitor, Progress, Result, parse_arguments, parse_board};
use crate::cli::analyze::AnalyzeOptions;
use crate::cli::options::ResourceOptions;
use crate::cli::selfplay::SelfPlayOptions;
use crate::cli::{self, CliError};
use crate::game::Position;
use crate::io::ReadError;
use crate::play::Analysis;
use crate::report::{self, Contents, Format, ResultIndex, Selection};
use crate::study::estimate::{Experiment, Length, Watch};
use crate::study::sweep::Event;
use crate::study::{EstimateRecord, ExactRecord, Record, read_records};

/// The result of [`analyze`].
pub struct AnalysisOutput {
    /// The values of the moves.
    pub analysis: Analysis,
    position: Position,
    options: AnalyzeOptions,
}

impl AnalysisOutput {
    /// The CSV record of each move.
    pub fn list_records(&self) -> Vec<impl Serialize> {
        self.options.build_rows(&self.position, &self.analysis)
    }

    /// Draws the values on the board, as an SVG document.
    pub fn render_svg(&self) -> String {
        report::render_analysis(&self.position, self.options.rules.rules(), &self.analysis, true)
    }
}

/// Runs `sos analyze` on `board`.
pub fn analyze(board: &str, arguments: &[String], monitor: Monitor) -> Result<AnalysisOutput> {
    let options: AnalyzeOptions = parse_arguments(arguments)?;
    let position = parse_board(board, options.rules.rules())?;
    let analysis = options.analyze(&position, monitor.cancel, &|it| monitor.report_search(it))?;
    Ok(AnalysisOutput { analysis, position, options })
}

#[derive(Args)]
struct EstimateOptions {
    #[command(flatten)]
    game: GameOptions,
    #[command(flatten)]
    self_play: SelfPlayOptions,
    #[command(flatten)]
    resources: ResourceOptions,
}

/// Runs `sos estimate` on `board`.
pub fn estimate(
    board: &str,
    arguments: &[String],
    monitor: Monitor,
) -> Result<Vec<EstimateRecord>> {
    let EstimateOptions { game, self_play, resources } = parse_arguments(arguments)?;
    let (rules, seats) = (game.rules.rules(), game.seats.players);
    let (start, players) = (parse_board(board, rules)?, self_play.players(seats)?);
    let pool = resources.build_thread_pool(&players, seats)?;
    let game_count = AtomicU64::new(0);
    let report_games = |count| {
        let games = game_count.fetch_add(count, Ordering::Relaxed) + count;
        (monitor.progress)(Progress::Games { games });
    };
    let watch = Watch { cancel: Some(monitor.cancel), played: Some(&report_games) };
    let mut records = Vec::new();
    for player in players.into_iter().take_while(|_| !monitor.is_cancelled()) {
        let length = Length::for_player(&player, self_play.games, self_play.precision);
        let experiment = Experiment::new(start.clone(), rules, player, self_play.seed.seed);
        let experiment = Experiment { seats, limits: self_play.clock.limits(), ..experiment };
        let start_time = Instant::now();
        let tally = pool.install(|| experiment.run(length, watch));
        tally.check().map_err(CliError::failed)?;
        records.extend(experiment.records(&tally, length.precision, start_time.elapsed()));
    }
    Ok(records)
}

/// Runs `sos sweep`, and returns the rows that its tables would show.
pub fn sweep(arguments: &[String], monitor: Monitor) -> Result<SweepResults> {
    let args: cli::sweep::Args = parse_arguments(arguments)?;
    let counts = Mutex::new((0, 0));
    let observe = |event: Event| {
        let (finished, total) = &mut *counts.lock().expect("no holder of the lock panics");
        match event {
            Event::Planned(count) => *total += count,
            Event::Finished => *finished += 1,
            _ => {}
        }
        (monitor.progress)(Progress::Jobs { finished: *finished, total: *total });
    };
    // A checkpoint that cannot be saved is tried again, and loses no row.
    let selection = cli::sweep::compute_rows(&args, monitor.cancel, &observe, &drop)?;
    Ok(SweepResults::read(&args.out, selection).map_err(CliError::from)?)
}

/// Reads a sweep's directory, or one file of exact values or of estimates.
pub fn read_results(path: &Path) -> Result<SweepResults> {
    Ok(SweepResults::read(path, Selection::default()).map_err(CliError::from)?)
}

/// The rows of a sweep's files.
pub struct SweepResults {
    /// The rows of `exact.csv`.
    pub exact: Vec<ExactRecord>,
    /// The rows of `estimates.csv`.
    pub estimates: Vec<EstimateRecord>,
    index: ResultIndex,
}

impl SweepResults {
    fn read(path: &Path, selection: Selection) -> std::result::Result<Self, ReadError> {
        let mut index = ResultIndex::new(selection.clone());
        // This rejects every invalid file, so below only a file of the other kind can fail.
        index.read(path)?;
        let get_file = |name| if path.is_dir() { path.join(name) } else { PathBuf::from(path) };
        let mut exact: Vec<ExactRecord> =
            read_records(get_file(ExactRecord::FILE)).unwrap_or_default();
        let mut estimates = read_records(get_file(EstimateRecord::FILE)).unwrap_or_default();
        exact.retain(|row| selection.accepts_board(row.rule_set(), row.board.shape()));
        estimates.retain(|row| selection.accepts_estimate(row));
        Ok(Self { exact, estimates, index })
    }

    /// The advantage map as an SVG document, or `None` if there are no rows about empty grids.
    pub fn render_map(&self) -> Option<String> {
        report::render(&self.index, Format::Svg, Contents::default_for(Format::Svg))
    }

    /// The tables that `sos table` would print.
    pub fn render_tables(&self) -> Option<String> {
        report::render(&self.index, Format::Text, Contents::default_for(Format::Text))
    }
}
