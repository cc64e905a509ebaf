//! Boards, moves and rule names as text: one canonical output form, and several input forms.

mod drawing;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Cell, Letter, Move, Position, Shape, Square, Variant};

/// Why text is not a board, a move or a rule name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NotationError {
    /// No rows or no columns.
    #[error("a board needs at least one row and one column")]
    NoCells,
    /// More than [`Shape::MAX_CELLS`] cells.
    #[error("a board can have at most {} cells", Shape::MAX_CELLS)]
    TooManyCells,
    /// Not of the form `ROWSxCOLS`.
    #[error("expected a size as ROWSxCOLS, such as 5x7")]
    BadSize,
    /// A character that stands for no square.
    #[error("{1:?} at {0} is not S, O, '.' (empty) or '#' (blocked)")]
    BadSquare(Cell, char),
    /// Two separators with nothing between them, which may or may not stand for a cell.
    #[error("row {0} has a blank cell; write '.' in every empty cell")]
    BlankCell(usize),
    /// A row that is longer or shorter than the first.
    #[error("row {row} has {found} cells, but row 1 has {expected}")]
    Ragged {
        /// The row, counted from 1.
        row: usize,
        /// Its length.
        found: usize,
        /// The length of the first row.
        expected: usize,
    },
    /// A drawn grid whose rows do not match the column numbers above them.
    #[error("the columns are numbered up to {expected}, but the rows have {found} cells")]
    ColumnNumbers {
        /// The length of the longest row.
        found: usize,
        /// The last column number.
        expected: usize,
    },
    /// A line of dashes in a drawn grid, which could be a divider or a row of empty cells.
    #[error("a line of dashes could be a divider or an empty row; remove it, or write '.' for '-'")]
    AmbiguousDashes,
    /// Not a letter with a row and a column.
    #[error("expected a letter, a row and a column counted from 1, such as S@r2c3 or S 2 3")]
    BadMove,
    /// Not the name of a variant.
    #[error("the rules are general, simple, reverse or misere")]
    BadVariant,
}

const TIMES: [char; 4] = ['x', 'X', '×', '*'];
const SEPARATORS: [char; 5] = [',', ';', '|', '│', '\t'];

impl FromStr for Shape {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Self, NotationError> {
        let parse_side = |side: &str| match side.trim() {
            digits if is_number(digits) => digits.parse().map_err(|_| NotationError::TooManyCells),
            _ => Err(NotationError::BadSize),
        };
        let (rows, cols) = text.split_once(TIMES).ok_or(NotationError::BadSize)?;
        Self::new(parse_side(rows)?, parse_side(cols)?)
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Parses a size such as `4x5`, or rows that are joined by `/` or stand on lines of their own.
/// The latter may have row and column numbers, and divider lines.
impl FromStr for Position {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Self, NotationError> {
        // A zero may also be an O, as in `0../...`.
        let unsigned = text.trim().trim_start_matches('-');
        let is_one_line = !unsigned.contains(['\n', '\r']);
        let is_size = (is_one_line && unsigned.starts_with(|first| matches!(first, '1'..='9')))
            || unsigned
                .split_once(TIMES)
                .is_some_and(|(rows, cols)| is_number(rows.trim()) && is_number(cols.trim()));
        // Word processors and spreadsheets turn three dots into an ellipsis.
        if is_size {
            text.parse().map(Self::empty)
        } else {
            parse_rows(&text.replace('…', "..."))
        }
    }
}

fn parse_rows(text: &str) -> Result<Position, NotationError> {
    let mut lines: Vec<_> =
        text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).collect();
    if lines.len() > 1 && !text.contains('/') {
        lines = drawing::strip_decoration(lines)?;
    }
    let mut rows: Vec<_> =
        lines.iter().flat_map(|line| line.trim_end_matches(['/', ' ']).split('/')).collect();
    // Rows of separators alone are margins at the top and the bottom, but not in between.
    while rows.pop_if(|row| row.chars().all(is_padding)).is_some() {}
    let (mut squares, mut height, mut width) = (Vec::new(), 0, 0);
    for (row, line) in rows.iter().skip_while(|row| row.chars().all(is_padding)).enumerate() {
        if has_blank_cell(line) {
            return Err(NotationError::BlankCell(row + 1));
        }
        for (col, symbol) in line.chars().filter(|&c| !is_padding(c)).enumerate() {
            if squares.len() == Shape::MAX_CELLS {
                return Err(NotationError::TooManyCells);
            }
            squares.push(
                parse_square(symbol).ok_or(NotationError::BadSquare(Cell { row, col }, symbol))?,
            );
        }
        let found = squares.len() - row * width;
        if row > 0 && found != width {
            return Err(NotationError::Ragged { row: row + 1, found, expected: width });
        }
        (height, width) = (row + 1, found);
    }
    let shape = Shape::new(height, width)?;
    Ok(Position::from_fn(shape, |cell| squares[shape.cell_to_index(cell)]))
}

fn is_padding(symbol: char) -> bool {
    symbol.is_whitespace() || SEPARATORS.contains(&symbol)
}

fn has_blank_cell(row: &str) -> bool {
    SEPARATORS.into_iter().any(|separator| {
        let mut cells = row.split(separator);
        cells.next_back();
        cells.skip(1).any(|cell| cell.trim().is_empty())
    })
}

fn parse_square(symbol: char) -> Option<Square> {
    match symbol {
        '.' | '_' | '-' | '·' => Some(Square::Empty),
        'S' | 's' => Some(Square::Written(Letter::S)),
        'O' | 'o' | '0' => Some(Square::Written(Letter::O)),
        '#' => Some(Square::Blocked),
        _ => None,
    }
}

/// Reads `S@r2c3`, `S 2 3` or `2 3 S`, in either case.
impl FromStr for Move {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Self, NotationError> {
        let text = text.trim().to_ascii_uppercase();
        let with_letter = |letter: Letter| {
            let symbol = Square::Written(letter).symbol();
            Some((letter, text.strip_prefix(symbol).or(text.strip_suffix(symbol))?))
        };
        let parse = || {
            let (letter, coordinates) = Letter::BOTH.into_iter().find_map(with_letter)?;
            let coordinates = coordinates.trim_matches([' ', '\t', ',', '@']);
            let (row, col) = match coordinates.strip_prefix('R') {
                Some(labelled) => labelled.split_once('C')?,
                None => coordinates.split_once([' ', '\t', ','])?,
            };
            let parse_index =
                |n: &str| n.trim_matches([' ', '\t', ',']).parse::<usize>().ok()?.checked_sub(1);
            Some(Self { cell: Cell { row: parse_index(row)?, col: parse_index(col)? }, letter })
        };
        parse().ok_or(NotationError::BadMove)
    }
}

impl FromStr for Variant {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Self, NotationError> {
        let name = text.trim().to_lowercase().replace('è', "e").replace('\u{300}', "");
        Self::ALL
            .into_iter()
            .find(|variant| variant.name() == name)
            .ok_or(NotationError::BadVariant)
    }
}

impl TryFrom<String> for Variant {
    type Error = NotationError;

    fn try_from(text: String) -> Result<Self, NotationError> {
        text.parse()
    }
}

impl Square {
    /// The character that stands for this square.
    pub const fn symbol(self) -> char {
        match self {
            Self::Empty => '.',
            Self::Written(Letter::S) => 'S',
            Self::Written(Letter::O) => 'O',
            Self::Blocked => '#',
        }
    }
}

impl fmt::Display for Letter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Square::Written(*self).symbol().fmt(f)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "r{}c{}", self.row + 1, self.col + 1)
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.letter, self.cell)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.rows(), self.cols())
    }
}

/// Writes a blank grid as its size, and any other as rows joined by `/`. `{:#}` always writes rows.
impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_blank() && !f.alternate() {
            return self.shape().fmt(f);
        }
        let mut text = String::with_capacity(self.shape().area() + self.shape().rows());
        for cell in self.shape().cells() {
            if cell.col == 0 && cell.row > 0 {
                text.push('/');
            }
            text.push(self.square(cell).symbol());
        }
        f.write_str(&text)
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:#}")
    }
}

/// In CSV and JSON these types are strings, in the same notation.
macro_rules! serde_as_text {
    ($($type:ty),*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
            }
        }
    )*};
}

serde_as_text!(Shape, Position, Move);

#[cfg(test)]
mod tests;
