//! `sos match`: one player against another, over many games.

mod text;

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::book_options::BookOptions;
use super::error::log_stderr;
use super::game_files::{create_numbered_file, ensure_file_unused, ensure_not_over, quote_path};
use super::options::{
    PlayersOption, ResourceOptions, RuleOptions, SeedOption, parse_count, parse_games,
};
use super::output::OutputOptions;
use super::time_options::ClockOptions;
use super::{CliError, Result, interrupt, progress};
use crate::game::Position;
use crate::play::Entrant;
use crate::play::review::MoveReviewer;
use crate::solve::{BookSolver, Books, Budget, Control, Settings};
use crate::study::MatchRecord;
use crate::study::matches::{
    Forfeit, Grades, GradingPolicy, MAX_GRADED_GAMES, Match, MatchError, MatchLog, MatchResults,
};

/// Further forfeits are described only in the log.
const MAX_FORFEITS_SHOWN: usize = 10;

/// Play one player against another, with sides alternating
///
/// A player is random, greedy, careful, engine:NODES, perfect or cmd:COMMAND, an outside program
/// (see docs/bots.md). Results are for the first player. With 3 or more seats it takes each in
/// turn, and the second player takes all the others.
///
/// Every game is logged, and --resume continues an interrupted match from its log. On boards that
/// can be solved, the moves are graded against perfect play.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A size such as 5x7, or a position such as S../.O./...
    board: Position,
    /// The player whom the results describe
    #[arg(long, value_name = "PLAYER")]
    first: Entrant,
    /// Its opponent
    #[arg(long, value_name = "PLAYER")]
    second: Entrant,
    /// The number of games
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = parse_games)]
    games: u64,
    /// Keep the first player in this seat, counted from 1
    #[arg(long, value_name = "N")]
    seat: Option<usize>,
    /// Log the games in this new file [default: the first free match-N.sos]
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Log nothing
    #[arg(long, conflicts_with = "log")]
    no_log: bool,
    /// Count the games in this log of the same match, and append the others to it
    #[arg(long, value_name = "FILE", conflicts_with = "no_log")]
    resume: Option<PathBuf>,
    /// Grade the first N games, up to 10000, on any board [default: on up to 25 empty cells all
    /// games of a cmd: player, and on up to 20 the first 100 of others, until 1e8 nodes are spent]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=MAX_GRADED_GAMES))]
    grade: Option<u64>,
    /// The solver's budget for each graded position
    #[arg(long, value_name = "N", default_value = "1e8", value_parser = parse_count)]
    nodes: u64,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    seats: PlayersOption,
    #[command(flatten)]
    clock: ClockOptions,
    #[command(flatten)]
    resources: ResourceOptions,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    books: BookOptions,
}

const EXAMPLES: &str = "\
Examples:
  sos match 7x7 --first engine:10000 --second careful --games 200
  sos match 7x7 --first engine:10000 --second careful --games 200 --resume match-1.sos
  sos match 4x4 --first 'cmd:python3 examples/bot.py' --second perfect --clock 1s
  sos match 7x7 --players 3 --first engine:1000 --second careful --format csv";

impl From<MatchError> for CliError {
    fn from(error: MatchError) -> Self {
        match error {
            MatchError::InvalidLog(error) => error.into(),
            MatchError::Write(error) => error.into(),
            MatchError::BotNotStarted { .. } => Self::bad_input(error),
            MatchError::NoMoves(_) => Self::failed(error),
        }
    }
}

pub(super) fn run(args: &Args) -> Result {
    args.books.open_for_players(args.rules.rules(), args.board.shape())?;
    let (config, settings) = (args.build_match()?, args.resources.settings()?);
    args.output.check_not_input(args.resume.iter().chain(&args.log).map(PathBuf::as_path))?;
    let mut output = args.output.rows::<MatchRecord>(text::SIGNATURE)?;
    let pool = args.resources.build_thread_pool(&config.sides, config.seats)?;
    let (log_path, start) = (args.select_log_path()?, Instant::now());
    let results = pool.install(|| play_games(&config, log_path.as_deref()));
    let is_new_log = args.resume.is_none() && args.log.is_none();
    let log_path = log_path.filter(|path| !(is_new_log && remove_if_empty(path)));
    let (results, elapsed) = (results?, start.elapsed());
    let game_count = results.total().games();
    if let Some(path) = log_path.filter(|_| game_count < config.games) {
        log_stderr(format!(
            "{game_count} of {} games are played; repeat the command with --resume {} for the rest",
            config.games,
            quote_path(&path)
        ));
    }
    if game_count == 0 {
        return Err(CliError::Interrupted);
    }
    let grades = args.grade_moves(&config, &results, settings);
    let record = MatchRecord::new(&config, &results, grades, elapsed);
    output.write(&record)?;
    if let Some(out) = output.text() {
        text::write_results(out, &config, &results, record.distinct_games)?;
        text::write_sides(out, &config, &results, grades)?;
    }
    output.finish()
}

/// Deletes the file at `path` if it is empty, and returns whether it did.
fn remove_if_empty(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.len() == 0) && std::fs::remove_file(path).is_ok()
}

impl Args {
    fn build_match(&self) -> Result<Match> {
        let (rules, seats) = (self.rules.rules(), self.seats.players);
        let sides = [self.first.clone(), self.second.clone()];
        ensure_not_over(&self.board, rules)?;
        sides.iter().try_for_each(|side| side.check_seats(seats)).map_err(CliError::bad_input)?;
        if self.seat.is_some_and(|seat| !(1..=seats).contains(&seat)) {
            return Err(CliError::bad_input(format!("--seat must be from 1 to {seats}")));
        } else if seats > 2 && self.grade.is_some_and(|games| games > 0) {
            return Err(CliError::bad_input(
                "--grade: perfect play is defined for two players only",
            ));
        }
        Ok(Match {
            start: self.board.clone(),
            rules,
            seats,
            graded_game_limit: self.get_grading_policy(&sides).game_limit,
            sides,
            fixed_seat: self.seat.map(|seat| seat - 1),
            limits: self.clock.limits(),
            seed: self.seed.seed,
            games: self.games,
            measures_time: false,
        })
    }

    fn get_grading_policy(&self, sides: &[Entrant]) -> GradingPolicy {
        let default = GradingPolicy::for_match(&self.board, self.seats.players, sides);
        self.grade.map_or(default, GradingPolicy::for_games)
    }

    fn select_log_path(&self) -> Result<Option<PathBuf>> {
        Ok(match (&self.resume, &self.log) {
            _ if self.no_log => None,
            (Some(resumed), Some(log)) if resumed != log => {
                return Err(CliError::bad_input("--resume appends to its own file; omit --log"));
            }
            (Some(path), _) if !path.is_file() => {
                return Err(CliError::bad_input(format!(
                    "--resume: {} is not a file",
                    path.display()
                )));
            }
            (Some(path), _) => Some(path.clone()),
            (None, Some(path)) if ensure_file_unused(path).is_err() => {
                return Err(CliError::bad_input(format!(
                    "{} exists; name a new file, or continue its match with --resume",
                    path.display()
                )));
            }
            (None, Some(path)) => Some(path.clone()),
            (None, None) => Some(create_numbered_file("match")?),
        })
    }

    /// Grading follows the last game, so that it takes no processor time from a timed player.
    fn grade_moves(
        &self,
        config: &Match,
        results: &MatchResults,
        settings: Settings,
    ) -> Option<Grades> {
        let game_count = Some(results.count_games_to_grade()).filter(|&count| count > 0)?;
        let budget = Budget { nodes: Some(self.nodes), time: None };
        let control = Control { cancel: Some(interrupt::flag()), ..budget.into() };
        let mut reviewer =
            MoveReviewer { solver: BookSolver::new(settings, Books::default()), control };
        let bar = progress::bar(game_count, "games graded");
        if reviewer.solve_value(&config.start, config.rules).is_none() && !reviewer.is_cancelled() {
            let cause = format!("{} was not solved within --nodes {}", config.start, self.nodes);
            bar.suspend(|| log_stderr(format!("no moves are graded: {cause}")));
            return None;
        }
        let node_limit = self.get_grading_policy(&config.sides).node_limit;
        let grades = config.grade(results, &mut reviewer, node_limit, || bar.inc(1));
        if grades.games < game_count && !reviewer.is_cancelled() {
            let message =
                format!("grading is slow on this board; --grade {game_count} does it all");
            bar.suspend(|| log_stderr(message));
        }
        Some(grades).filter(|grades| grades.games > 0)
    }
}

fn play_games(config: &Match, log_path: Option<&Path>) -> Result<MatchResults> {
    let log = log_path.map(MatchLog::open).transpose()?;
    log_path.inspect(|path| log_stderr(format!("logging the games in {}", path.display())));
    let (bar, mut forfeit_count) = (progress::bar(config.games, "games"), 0);
    let results = config.run(log, interrupt::flag(), |added| {
        bar.inc(added.total().games());
        for Forfeit { game, side, reason } in &added.forfeits {
            forfeit_count += 1;
            if forfeit_count <= MAX_FORFEITS_SHOWN {
                let name = config.get_name(*side);
                bar.suspend(|| log_stderr(format!("game {}: {name} forfeits: {reason}", game + 1)));
            }
        }
    });
    if forfeit_count > MAX_FORFEITS_SHOWN {
        bar.suspend(|| {
            log_stderr(format!("and {} more forfeits", forfeit_count - MAX_FORFEITS_SHOWN))
        });
    }
    Ok(results?)
}
