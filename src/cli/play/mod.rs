//! `sos play`: a game in the terminal, between any mix of people and programs.

mod autosave;
mod session;
mod stdin_reader;

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::book_options::BookOptions;
use super::game_files::ensure_not_over;
use super::options::{PlayersOption, ResourceOptions, RuleOptions, SeedOption, parse_count};
use super::time_options::ClockOptions;
use super::{CliError, Result};
use crate::game::Position;
use crate::io::LineReader;
use crate::play::record::{GameHeader, GameRecord, GameRecordReader, sanitize_text};
use crate::play::{Entrant, MAX_SEATS, Player, PlayerError, TimeLimits};
use crate::solve::BookSolver;
use autosave::Autosave;
use session::Session;

/// Play in the terminal, against the engine or other people
///
/// Type a move as `S 2 3`, `2 3 S` or `S@r2c3` (letter, row, column), or type hint, undo, save,
/// help or quit. The game is saved after every turn.
///
/// A player is human, human:NAME, random, greedy, careful, engine:NODES, perfect or cmd:COMMAND.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A size such as 5x7, or a position such as S../.O./...
    #[arg(default_value = "5x5")]
    board: Position,
    /// Who moves first [default: human]
    #[arg(long, value_name = "PLAYER")]
    first: Option<Seat>,
    /// Who takes every other seat [default: engine:100000]
    #[arg(long, value_name = "PLAYER")]
    second: Option<Seat>,
    /// Who takes the next seat; give it once for each seat, in place of --first and --second
    #[arg(long, value_name = "PLAYER", conflicts_with_all = ["first", "second", "players"])]
    player: Vec<Seat>,
    /// Keep the game in this new file [default: the first free game-N.sos]
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Go on with a saved game
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["board", "rules", "no_bonus", "no_diagonals", "wrap", "players"])]
    resume: Option<PathBuf>,
    /// Which game to resume, if the file holds several
    #[arg(long, value_name = "N", requires = "resume", value_parser = parse_count)]
    game: Option<u64>,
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
    books: BookOptions,
}

const EXAMPLES: &str = "\
Examples:
  sos play                                      you against the engine, on 5x5
  sos play 4x4 --first perfect --second human
  sos play 7x7 --player human:Ann --player human:Bo --player careful --clock 10s
  sos play --resume game-1.sos";

/// The occupant of a seat.
#[derive(Clone, PartialEq, Eq)]
enum Seat {
    /// A person, who may have given a name.
    Human(Option<String>),
    Program(Entrant),
}

impl FromStr for Seat {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let (kind, name) = text.split_once(':').unwrap_or((text, ""));
        if kind.trim().eq_ignore_ascii_case("human") {
            return Ok(Self::Human(Some(sanitize_text(name)).filter(|name| !name.is_empty())));
        }
        text.parse().map(Self::Program).map_err(|cause| match cause {
            PlayerError::UnknownEntrant(_) => format!("{cause}; a person is human or human:NAME"),
            _ => cause.to_string(),
        })
    }
}

impl fmt::Display for Seat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Human(None) => f.write_str("human"),
            Self::Human(Some(name)) => write!(f, "human:{name}"),
            Self::Program(entrant) => entrant.fmt(f),
        }
    }
}

pub(super) fn run(args: &Args) -> Result {
    let (mut record, seats) = match &args.resume {
        Some(path) => args.load_game(path)?,
        None => args.create_game()?,
    };
    for seat in &seats {
        if let Seat::Program(entrant) = seat {
            entrant.check_seats(seats.len()).map_err(CliError::bad_input)?;
        }
    }
    let autosave = Autosave::new(args.save.as_deref(), args.resume.as_deref(), &record)?;
    let limits = args.clock.limits();
    let limits = TimeLimits { clock: limits.clock.or(record.header.clock), ..limits };
    record.header.clock = limits.clock;
    record.header.names = seats.iter().map(Seat::to_string).collect();
    let books = args.books.open_for_players(record.header.rules, record.header.start.shape())?;
    let solver = BookSolver::new(args.resources.settings()?, books);
    Session::new(record, seats, autosave, limits, args.seed.seed, solver).run()
}

impl Args {
    fn create_game(&self) -> Result<(GameRecord, Vec<Seat>)> {
        let rules = self.rules.rules();
        ensure_not_over(&self.board, rules)?;
        let seat_count =
            if self.player.is_empty() { self.seats.players } else { self.player.len() };
        if !(2..=MAX_SEATS).contains(&seat_count) {
            let cause = PlayerError::Seats(seat_count);
            return Err(CliError::bad_input(format!("give --player once for each seat: {cause}")));
        }
        let get_default_player = |seat| match seat {
            0 => Seat::Human(None),
            _ => Seat::Program(Player::Engine(Player::DEFAULT_NODES).into()),
        };
        let seats: Vec<_> = (0..seat_count)
            .map(|seat| self.get_named_player(seat).unwrap_or(get_default_player(seat)))
            .collect();
        let names = seats.iter().map(Seat::to_string).collect();
        let header = GameHeader { start: self.board.clone(), rules, names, clock: None };
        Ok((GameRecord { game: header.new_game(), header }, seats))
    }

    fn load_game(&self, path: &Path) -> Result<(GameRecord, Vec<Seat>)> {
        let mut reader = GameRecordReader::new(LineReader::open(path)?)?;
        let record = reader.read_game(self.game.unwrap_or(1))?;
        if self.game.is_none() && reader.has_next() {
            return Err(reader.error("a second game starts here; choose one with --game").into());
        }
        let reject = |cause| CliError::bad_input(format!("{}: {cause}", path.display()));
        let seat_count = record.game.seats();
        if record.game.to_move().is_none() {
            return Err(reject("the game is over; `sos review` shows it".to_owned()));
        } else if ![0, seat_count].contains(&self.player.len()) {
            return Err(reject(format!(
                "the game has {seat_count} seats; give --player once for each"
            )));
        }
        let seat =
            |(seat, name): (usize, &String)| match (self.get_named_player(seat), name.parse()) {
                (None, Ok(Seat::Program(Entrant::Command(_)))) => Err(reject(format!(
                    "player {} is `{name}`, and a command is never run from a file; \
                 name who plays with --first, --second or --player",
                    seat + 1
                ))),
                (Some(seat), _) | (None, Ok(seat)) => Ok(seat),
                (None, Err(_)) => Ok(Seat::Human(Some(name.clone()))),
            };
        let seats = record.header.names.iter().enumerate().map(seat).collect::<Result<_>>()?;
        Ok((record, seats))
    }

    /// The player that the command line names for `seat`.
    fn get_named_player(&self, seat: usize) -> Option<Seat> {
        let by_side = if seat == 0 { &self.first } else { &self.second };
        self.player.get(seat).or(by_side.as_ref()).cloned()
    }
}
