//! The commands as functions, for the Python package.
//!
//! Each takes its options as command-line arguments, so defaults, validation and messages exist only
//! once. None of them prints, exits or installs a signal handler.

mod solve;
mod study;

use std::sync::atomic::{AtomicBool, Ordering};

use clap::{Args, ColorChoice, Command};
use serde::Serialize;

pub use solve::{BoardSolver, SolveConfig, Solved};
pub use study::{AnalysisOutput, SweepResults, analyze, estimate, read_results, sweep};

use super::CliError;
use super::input::ensure_not_decided;
use super::options::{PlayersOption, RuleOptions};
use crate::game::{Position, Rules};
use crate::io::FlatRecord;
use crate::play::Game;

type Result<T> = std::result::Result<T, Error>;

/// Why a call failed, with the message that the program would print.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The program would exit with status 2.
    #[error("{0}")]
    InvalidInput(String),
    /// The program would exit with another status.
    #[error("{0}")]
    Failed(String),
}

impl From<CliError> for Error {
    fn from(error: CliError) -> Self {
        match error {
            CliError::BadInput(message) | CliError::InvalidBoard { message, .. } => {
                Self::InvalidInput(message)
            }
            CliError::Failed(message) => Self::Failed(message),
            CliError::Interrupted => Self::Failed("interrupted".into()),
            CliError::ClosedPipe => Self::Failed("broken pipe".into()),
        }
    }
}

/// How far a call has come.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(untagged)]
#[allow(missing_docs, reason = "the variants describe their fields")]
pub enum Progress {
    /// The nodes that a search has expanded, and the bounds that it has proven.
    Search { nodes: u64, lower: i32, upper: i32 },
    /// The games that have been played.
    Games { games: u64 },
    /// The boards or sweep jobs that are finished, of those planned so far.
    Jobs { finished: usize, total: usize },
}

/// The cancel flag and the progress callback of a call.
#[derive(Clone, Copy)]
pub struct Monitor<'a> {
    /// Once this is set, the call returns what it has found so far.
    pub cancel: &'a AtomicBool,
    /// Called from any thread.
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

impl Monitor<'_> {
    /// Whether `cancel` is set.
    pub fn is_cancelled(self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }

    fn report_search(self, crate::solve::Progress { bounds, nodes, .. }: crate::solve::Progress) {
        (self.progress)(Progress::Search { nodes, lower: bounds.lower, upper: bounds.upper });
    }
}

#[derive(Args)]
struct GameOptions {
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    seats: PlayersOption,
}

/// Starts a game on `board`. `arguments` are the rule options and `--players`.
pub fn create_game(board: &str, arguments: &[String]) -> Result<Game> {
    let GameOptions { rules, seats } = parse_arguments(arguments)?;
    Ok(Game::new(parse_board(board, rules.rules())?, rules.rules(), seats.players))
}

/// Serializes `record` with one field for each of its CSV columns.
pub fn flatten_record(record: &impl Serialize) -> impl Serialize {
    FlatRecord(record)
}

/// Draws `position` as an SVG document, with its completed lines if `rules` are given.
pub fn render_position(position: &Position, rules: Option<Rules>) -> String {
    crate::report::render_position(position, rules)
}

fn parse_arguments<A: Args>(arguments: &[String]) -> Result<A> {
    let command = Command::new("sos").no_binary_name(true).disable_help_flag(true);
    let matches =
        A::augment_args(command.color(ColorChoice::Never)).try_get_matches_from(arguments);
    matches.and_then(|matches| A::from_arg_matches(&matches)).map_err(|error| {
        // The first paragraph has the cause. The rest is advice about the command line.
        let text = error.to_string();
        let cause = text.split("\n\n").next().unwrap_or_default();
        Error::InvalidInput(cause.trim_start_matches("error: ").trim_end().to_owned())
    })
}

fn parse_board(text: &str, rules: Rules) -> Result<Position> {
    let board = text.parse::<Position>().map_err(|cause| cause.to_string());
    board.and_then(|board| ensure_not_decided(board, rules)).map_err(Error::InvalidInput)
}
