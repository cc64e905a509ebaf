//! What is proven about one board.

use std::cmp::Reverse;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Record, VERSION, max_by_rank, to_rounded_seconds};
use crate::game::{Move, Position, RuleColumns, Rules, Variant};
use crate::solve::{Bounds, Budget, Settings, Solution, Source, Value};

/// How much is known of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// The value is proven.
    Exact,
    /// Only a range is proven.
    Bounded,
}

impl From<Value> for Status {
    fn from(value: Value) -> Self {
        if value.exact().is_some() { Self::Exact } else { Self::Bounded }
    }
}

/// How the game ends for the side to move, under perfect play.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// It finishes ahead.
    Win,
    /// It finishes level.
    Draw,
    /// It finishes behind.
    Loss,
    /// The bounds allow more than one of these.
    #[default]
    Unknown,
}

impl Outcome {
    /// The outcome for a side that is `lead` points ahead and has a value within `bounds`.
    pub fn of(bounds: Bounds, lead: i32) -> Self {
        match (bounds.lower.saturating_add(lead), bounds.upper.saturating_add(lead)) {
            (1.., _) => Self::Win,
            (0, 0) => Self::Draw,
            (_, ..0) => Self::Loss,
            _ => Self::Unknown,
        }
    }
}

/// How a value was confirmed, weakest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Checked {
    /// It rests on one search.
    #[default]
    #[serde(rename = "not yet")]
    NotYet,
    /// A search of the transposed board, in another move order, agreed.
    #[serde(rename = "second solve")]
    SecondSolve,
    /// The independent checker walked the book, and proved a sample of its leaves.
    #[serde(rename = "audit")]
    Audit,
    /// The independent checker accepted a certificate.
    #[serde(rename = "certificate")]
    Certificate,
    /// The independent solver, which uses no reductions, agreed.
    #[serde(rename = "exhaustive")]
    Exhaustive,
}

/// Implements `Display` as the serialized name.
macro_rules! display_as_serialized {
    ($($type:ty),*) => {$(
        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}

display_as_serialized!(Status, Outcome, Checked);

/// A row of `exact.csv`, and of the output of `sos solve`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ExactRecord {
    /// The position.
    pub board: Position,
    /// Its rows.
    pub rows: usize,
    /// Its columns.
    pub cols: usize,
    /// How an SOS is counted.
    pub rules: Variant,
    /// Whether completing a line earns another move.
    pub bonus: bool,
    /// Whether diagonal lines count.
    pub diagonals: bool,
    /// Whether the search finished.
    pub status: Status,
    /// The value for the side to move, from here on, if it is exact.
    pub value: Option<i32>,
    /// The value is at least this.
    pub lower: i32,
    /// The value is at most this.
    pub upper: i32,
    /// The result for the side to move, `lead` included.
    #[serde(default)]
    pub outcome: Outcome,
    /// A move that is proven to reach `lower`.
    pub best_move: Option<Move>,
    /// How the value was confirmed.
    #[serde(default)]
    pub checked: Checked,
    /// Positions expanded.
    #[serde(default)]
    pub nodes: u64,
    /// Wall time.
    #[serde(default)]
    pub seconds: f64,
    /// Search threads.
    #[serde(default)]
    pub threads: usize,
    /// The limit on nodes.
    pub node_budget: Option<u64>,
    /// The limit on wall time, in seconds.
    pub time_budget: Option<f64>,
    /// The limit on the table, in bytes.
    #[serde(default)]
    pub memory: u64,
    /// The points so far of the side to move, minus its opponent's.
    #[serde(default)]
    pub lead: i32,
    /// The version of the program that wrote the row.
    #[serde(default)]
    pub version: String,
    /// What the bounds rest on.
    #[serde(default)]
    pub source: Source,
    /// Whether each side of three or more cells wraps round. A row without this column is flat.
    #[serde(default)]
    pub wrap: bool,
}

/// The board and rules of an [`ExactRecord`], in the order of a sweep's file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExactKey(Rules, usize, usize, String);

impl ExactKey {
    /// The key of this board under these rules.
    pub fn new(board: &Position, rules: Rules) -> Self {
        Self(rules, board.shape().rows(), board.shape().cols(), board.to_string())
    }
}

impl ExactRecord {
    /// The row for `solution`, found with `settings` within `budget`.
    pub(crate) fn new(
        board: &Position,
        rules: Rules,
        solution: &Solution,
        settings: Settings,
        budget: Budget,
    ) -> Self {
        let RuleColumns { rules, bonus, diagonals, wrap } = rules.into();
        let row = Self {
            board: board.clone(),
            rows: board.shape().rows(),
            cols: board.shape().cols(),
            rules,
            bonus,
            diagonals,
            status: Status::Bounded,
            value: None,
            lower: 0,
            upper: 0,
            outcome: Outcome::Unknown,
            best_move: solution.best_move,
            checked: Checked::NotYet,
            nodes: solution.nodes,
            seconds: to_rounded_seconds(solution.elapsed),
            threads: settings.threads,
            node_budget: budget.nodes,
            time_budget: budget.time.as_ref().map(Duration::as_secs_f64),
            memory: settings.memory,
            lead: 0,
            version: VERSION.to_owned(),
            source: Source::Search,
            wrap,
        };
        row.with_bounds(solution.value.bounds())
    }

    /// The same row for a side to move that is already `lead` points ahead.
    #[must_use]
    pub(crate) fn with_lead(self, lead: i32) -> Self {
        Self { lead, outcome: Outcome::of(self.bounds(), lead), ..self }
    }

    pub(crate) fn with_bounds(self, bounds: Bounds) -> Self {
        let (value, status) = (Value::from(bounds).exact(), Value::from(bounds).into());
        let outcome = Outcome::of(bounds, self.lead);
        Self { status, value, lower: bounds.lower, upper: bounds.upper, outcome, ..self }
    }

    /// The rules, with their options.
    pub const fn rule_set(&self) -> Rules {
        let Self { rules, bonus, diagonals, wrap, .. } = *self;
        RuleColumns { rules, bonus, diagonals, wrap }.to_rules()
    }

    /// The range that is proven to hold the value.
    pub const fn bounds(&self) -> Bounds {
        Bounds { lower: self.lower, upper: self.upper }
    }

    /// The value, exact or bounded.
    pub fn proven(&self) -> Value {
        self.bounds().into()
    }
}

impl Record for ExactRecord {
    const FILE: &str = "exact.csv";
    const SIGNATURE: &[&str] = &["board", "rules", "status", "lower", "upper"];

    type Key = ExactKey;

    fn key(&self) -> ExactKey {
        ExactKey::new(&self.board, self.rule_set())
    }

    fn validate(&self) -> Result<(), String> {
        let Self { board, rows, cols, status, lower, upper, .. } = self;
        if (*rows, *cols) != (board.shape().rows(), board.shape().cols()) {
            Err(format!("the board is {}, not {rows}x{cols}", board.shape()))
        } else if lower > upper {
            Err(format!("`lower` is {lower}, which is above `upper`, {upper}"))
        } else if self.value != self.proven().exact()
            || self.value.is_some() != (*status == Status::Exact)
        {
            Err(format!("`status` and `value` do not fit the bounds {lower} and {upper}"))
        } else {
            Ok(())
        }
    }

    fn merged(&self, other: &Self) -> Result<Self, String> {
        let bounds = self.bounds().meet(other.bounds());
        if bounds.lower > bounds.upper {
            let (rules, ours, theirs) = (self.rule_set(), self.proven(), other.proven());
            return Err(format!("{} ({rules}) cannot be both {ours} and {theirs}", self.board));
        }
        // Of two finished searches, prefer the better verified, then one that needed no book, and
        // then the cheaper. Of two unfinished ones, prefer the longer: it tells a later sweep which budget is too small.
        let row = max_by_rank(self, other, |row| match row.status {
            Status::Exact => (Some((row.checked, Reverse((row.source, row.nodes)))), 0),
            Status::Bounded => (None, row.nodes),
        });
        let reaching = [row, self, other].into_iter().filter(|row| row.lower == bounds.lower);
        let best_move = reaching.filter_map(|row| row.best_move).next();
        Ok(Self { best_move, ..row.clone() }.with_bounds(bounds))
    }
}
