//! The solved positions of a calibration, and the groups in which they are reported.

use std::fmt;

use serde::Deserialize;

use crate::game::{Position, Rules, Variant};
use crate::io::{CsvReader, LineReader, ReadError};

/// The width of a band of empty cells.
const BAND_WIDTH: usize = 4;

/// A position with its proven value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Case {
    pub position: Position,
    pub value: i32,
    /// The self-play games from which its outcome is predicted.
    pub games: u64,
}

/// A subset of the cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Group {
    /// Every empty board.
    Boards,
    /// Empty boards with a side of 1 or 2, whose lines all lie in one direction.
    Strips,
    /// Empty boards with both sides of 3 or more.
    Grids,
    /// Every position that is not an empty board.
    Midgames,
    /// The mid-game positions with this many empty cells, or up to `BAND_WIDTH - 1` more.
    EmptyCells(usize),
}

impl Case {
    /// The two groups that hold the case: a wide one and a narrow one.
    pub fn list_groups(&self) -> [Group; 2] {
        let shape = self.position.shape();
        if self.position.is_blank() {
            let is_strip = shape.rows().min(shape.cols()) < 3;
            [Group::Boards, if is_strip { Group::Strips } else { Group::Grids }]
        } else {
            [
                Group::Midgames,
                Group::EmptyCells(self.position.empty_count() / BAND_WIDTH * BAND_WIDTH),
            ]
        }
    }
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Boards => f.pad("empty boards"),
            Self::Strips => f.pad("strips"),
            Self::Grids => f.pad("grids"),
            Self::Midgames => f.pad("midgames"),
            Self::EmptyCells(min) => {
                write!(f, "midgames of {min} to {} empty cells", min + BAND_WIDTH - 1)
            }
        }
    }
}

/// The optional columns that name a row's rules.
#[derive(Deserialize)]
struct RowRules {
    rules: Option<Variant>,
    bonus: Option<bool>,
    diagonals: Option<bool>,
    wrap: Option<bool>,
}

#[derive(Deserialize)]
struct RowValue {
    value: i32,
}

/// The cases in the `board` and `value` columns of a CSV file, each with `games` games. Rows with
/// an empty value are skipped, and so are those whose rule columns differ from `rules`.
pub(crate) fn read_cases(
    lines: LineReader,
    rules: Rules,
    games: u64,
) -> Result<Vec<Case>, ReadError> {
    let (mut reader, mut cases) = (CsvReader::seek_header(lines, &["board", "value"])?, Vec::new());
    while let Some(row) = reader.next_row()? {
        let RowRules { rules: variant, bonus, diagonals, wrap } = row.parse()?;
        let row_rules = variant.map_or(rules, Rules::new);
        let row_rules = row_rules
            .with_bonus(bonus.unwrap_or(row_rules.bonus()))
            .with_diagonals(diagonals.unwrap_or(row_rules.diagonals()))
            .with_wrap(wrap.unwrap_or(row_rules.wrap()));
        if row_rules != rules || row.get("value").is_empty() {
            continue;
        }
        let position: Position =
            row.get("board").parse().map_err(|cause| row.error(format!("`board`: {cause}")))?;
        let RowValue { value } = row.parse()?;
        if position.is_over(rules) {
            return Err(row.error(format!("the game is over in {position} under {rules} rules")));
        } else if rules.variant().is_sudden_death() && !(-1..=1).contains(&value) {
            return Err(row.error(format!("a value of {value} is impossible under {rules} rules")));
        }
        cases.push(Case { position, value, games });
    }
    Ok(cases)
}

/// Up to `count` positions of `results/midgames.csv` for `rules`.
pub(crate) fn list_builtin_midgames(rules: Rules, count: usize, games: u64) -> Vec<Case> {
    let lines = LineReader::new("midgames", &include_bytes!("../../../results/midgames.csv")[..]);
    let mut cases = read_cases(lines, rules, games).expect("the built-in positions are valid");
    cases.truncate(count);
    cases
}
