//! `sos estimate`.

use std::io::{self, Write};
use std::time::Instant;

use super::book_options::NoBookOption;
use super::input::BoardsOption;
use super::options::{PlayersOption, ResourceOptions, RuleOptions};
use super::output::{OutputOptions, Rows};
use super::selfplay::SelfPlayOptions;
use super::{CliError, Result, interrupt, progress};
use crate::game::Position;
use crate::study::EstimateRecord;
use crate::study::estimate::{Experiment, Length, Watch};

/// Estimate each seat's advantage by self-play
///
/// A player meets copies of itself. The result is the advantage between those players, which need
/// not be the value of the game: use --ladder to see whether it holds as play improves. A score is
/// the seat's share of the wins, so 0.5 is level for two players. Intervals are 95%.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sos estimate 7x7                              10,000 games between careful players
  sos estimate 7x7 --ladder                     from random play to the engine
  sos estimate 6x6 7x7 --player engine:10k --precision 0.02 --out engine.csv
  sos estimate 9x9 --players 4                  a row for each seat")]
pub(super) struct Args {
    #[command(flatten)]
    boards: BoardsOption,
    #[command(flatten)]
    games: SelfPlayOptions,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    seats: PlayersOption,
    #[command(flatten)]
    resources: ResourceOptions,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    books: NoBookOption,
}

const TITLE: &str = "Estimated by self-play";

pub(super) fn run(args: &Args) -> Result {
    args.books.apply_to_players();
    let (rules, seats, seed) = (args.rules.rules(), args.seats.players, args.games.seed.seed);
    let players = args.games.players(seats)?;
    let limits = args.games.clock.limits();
    let pool = args.resources.build_thread_pool(&players, seats)?;
    let boards: Vec<_> = args.boards.read(rules)?.collect::<Result<_>>()?;
    let width =
        boards.iter().map(|board| format_board(board).len()).fold("board".len(), usize::max);

    args.output.check_not_input(args.boards.paths())?;
    let mut rows = args.output.rows(TITLE)?;
    if let Some(out) = rows.text() {
        let clock =
            limits.clock.map(|clock| format!(", {} clock", humantime::format_duration(clock)));
        let clock = clock.unwrap_or_default();
        writeln!(out, "{TITLE}: {rules}, {seats} players{clock}, seed {seed}, 95% intervals\n")?;
        let header = ["seat", "games", "distinct", "wins", "draws", "losses", "score", "margin"];
        write_line(out, width, "board", "player", header.map(String::from))?;
    }
    for start in boards {
        for player in players.iter().take_while(|_| interrupt::check().is_ok()) {
            let experiment = Experiment {
                start: start.clone(),
                rules,
                seats,
                player: player.clone(),
                limits,
                seed,
            };
            let records = pool.install(|| {
                run_experiment(
                    &experiment,
                    Length::for_player(player, args.games.games, args.games.precision),
                )
            })?;
            write_records(&mut rows, width, &format_board(&start), &records)?;
        }
    }
    rows.finish()
}

/// Plays the games with a progress bar. After Ctrl-C the rows are for the games played so far.
fn run_experiment(experiment: &Experiment, length: Length) -> Result<Vec<EstimateRecord>> {
    let bar = progress::bar(length.expected_max_games(), "games");
    bar.set_prefix(format!("{} {}", experiment.start.shape(), experiment.player));
    let watch = Watch { cancel: Some(interrupt::flag()), played: Some(&|games| bar.inc(games)) };
    let start = Instant::now();
    let tally = experiment.run(length, watch);
    tally.check().map_err(CliError::failed)?;
    Ok(experiment.records(&tally, length.precision, start.elapsed()))
}

fn format_board(board: &Position) -> String {
    if board.is_blank() { board.shape().to_string() } else { board.to_string() }
}

fn write_records(
    rows: &mut Rows<EstimateRecord>,
    width: usize,
    board: &str,
    records: &[EstimateRecord],
) -> Result {
    for row in records {
        rows.write(row)?;
        if let Some(out) = rows.text() {
            let (score_interval, margin_interval) = if row.is_repetitive() {
                ("(no interval)".to_owned(), "(no interval: the games repeat)".to_owned())
            } else {
                let score = format!("[{:.3}, {:.3}]", row.score_low, row.score_high);
                (score, format!("[{:+.2}, {:+.2}]", row.margin_low, row.margin_high))
            };
            let cells = [
                row.seat.to_string(),
                row.games.to_string(),
                row.distinct_games.to_string(),
                row.wins.to_string(),
                row.draws.to_string(),
                row.losses.to_string(),
                format!("{:.3} {score_interval}", row.score),
                format!("{:+.2} {margin_interval}", row.mean_margin),
            ];
            write_line(out, width, board, &row.player, cells)?;
        }
    }
    rows.flush()
}

/// Columns have fixed widths so that each row can be shown as soon as it is known.
fn write_line(
    out: &mut impl Write,
    width: usize,
    board: &str,
    player: &str,
    [seat, games, distinct, wins, draws, losses, score, margin]: [String; 8],
) -> io::Result<()> {
    write!(out, "{board:width$}  {player:13} {seat:>4} {games:>7} {distinct:>8}")?;
    writeln!(out, " {wins:>6} {draws:>6} {losses:>6}  {score:20}  {margin}")
}
