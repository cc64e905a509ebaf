//! Boards from the command line, from a list and from a drawn grid.

mod list;

use std::path::{Path, PathBuf};

use clap::Args;
use list::BoardList;

use super::{CliError, Result};
use crate::game::{Position, Rules, Shape};
use crate::io::{LineReader, ReadError};

/// The maximum number of lines in a `--grid` file, blank ones included.
const MAX_GRID_LINES: u64 = 4 * Shape::MAX_CELLS as u64;
/// The maximum size of a `--grid` file.
const MAX_GRID_BYTES: usize = 1 << 20;

/// One board: `BOARD` or `--grid`.
#[derive(Args)]
#[group(required = true, multiple = false)]
#[command(about = None, long_about = None)]
pub(super) struct BoardOption {
    /// A size such as 4x5, or rows joined by '/' such as S../.O./... ('#' is a blocked cell)
    board: Option<Position>,
    /// Read one board, drawn over several lines ('-' is standard input)
    #[arg(long, value_name = "FILE")]
    grid: Option<PathBuf>,
}

impl BoardOption {
    /// The file that the board comes from.
    pub fn path(&self) -> Option<&Path> {
        self.grid.as_deref()
    }

    /// The board, which is not decided under these rules.
    pub fn read(&self, rules: Rules) -> Result<Position> {
        match (&self.board, &self.grid) {
            (_, Some(path)) => Ok(read_grid(path, rules)?),
            (board, None) => {
                validate_argument(board.as_ref().expect("clap requires one of the two"), rules)
            }
        }
    }
}

/// Any number of boards: `BOARD...`, `--grid` and `--file`.
#[derive(Args)]
#[group(required = true, multiple = true)]
#[command(about = None, long_about = None)]
pub(super) struct BoardsOption {
    /// A size such as 4x5, or rows joined by '/' such as S../.O./... ('#' is a blocked cell)
    #[arg(value_name = "BOARD")]
    boards: Vec<Position>,
    /// Read one board, drawn over several lines ('-' is standard input)
    #[arg(long, value_name = "FILE")]
    grid: Option<PathBuf>,
    /// Read a CSV file with a `board` column, or one board to a line ('-' is standard input)
    #[arg(long, value_name = "LIST")]
    file: Option<PathBuf>,
}

impl BoardsOption {
    /// Whether there is a `--file`, and so any number of boards.
    pub const fn is_list(&self) -> bool {
        self.file.is_some()
    }

    /// Whether the list is standard input, as for a co-process.
    pub fn is_stdin_list(&self) -> bool {
        self.file.as_deref() == Some(Path::new("-"))
    }

    /// The files that the boards come from.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.grid.iter().chain(&self.file).map(PathBuf::as_path)
    }

    /// Whether there is exactly one board.
    pub fn is_single(&self) -> bool {
        !self.is_list() && self.boards.len() + usize::from(self.grid.is_some()) == 1
    }

    /// The boards in the order given, none of them decided under these rules. All but those of
    /// `--file` are checked at once; a list is read as it is used.
    pub fn read(&self, rules: Rules) -> Result<impl Iterator<Item = Result<Position>> + use<>> {
        let mut boards: Vec<_> = self
            .boards
            .iter()
            .map(|board| validate_argument(board, rules))
            .collect::<Result<_>>()?;
        boards.extend(self.grid.as_ref().map(|path| read_grid(path, rules)).transpose()?);
        let lines = self.file.as_deref().map(LineReader::open).transpose()?;
        let list = lines.map(|lines| BoardList::open(lines, rules, self.is_stdin_list()));
        Ok(boards.into_iter().map(Ok).chain(list.transpose()?.into_iter().flatten()))
    }
}

fn validate_argument(board: &Position, rules: Rules) -> Result<Position> {
    ensure_not_decided(board.clone(), rules).map_err(CliError::BadInput)
}

pub(super) fn ensure_not_decided(
    board: Position,
    rules: Rules,
) -> std::result::Result<Position, String> {
    if board.is_decided(rules) {
        let variant = rules.variant();
        return Err(format!("the game is over: {board} holds an SOS, and the rules are {variant}"));
    }
    Ok(board)
}

fn parse_board(text: &str, rules: Rules) -> std::result::Result<Position, String> {
    ensure_not_decided(text.parse::<Position>().map_err(|cause| cause.to_string())?, rules)
}

fn read_grid(path: &Path, rules: Rules) -> std::result::Result<Position, ReadError> {
    let (mut lines, mut text) = (LineReader::open(path)?, String::new());
    while let Some(line) = lines.next_line()? {
        text += &(line.replace('"', "") + "\n");
        if lines.line_number() > MAX_GRID_LINES || text.len() > MAX_GRID_BYTES {
            let cause = format!("too long for one board of up to {} cells", Shape::MAX_CELLS);
            return Err(lines.error_at(None, cause));
        }
    }
    parse_board(&text, rules).map_err(|cause| lines.error_at(None, cause))
}
