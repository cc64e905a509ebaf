//! What is known about a position without a search, and where it comes from.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::game::Move;
use crate::solve::Bounds;

/// What a result rests on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Source {
    /// A search, which may have had one bound from the mirror theorem.
    #[default]
    Search,
    /// The mirror theorem gave a bound, and no search determined the value.
    Theorem,
    /// Bounds from a book, with or without a search.
    Book,
}

/// Writes the name that the files use.
impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Bounds that need no search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Probe {
    /// The range that holds the value. A side about which nothing is known is beyond any score.
    pub bounds: Bounds,
    /// A move that reaches `bounds.lower`.
    pub best_move: Option<Move>,
    /// Where the bounds come from: [`Source::Search`] if nothing is known.
    pub source: Source,
}

impl Probe {
    pub(super) const UNKNOWN: Self =
        Self { bounds: Bounds::UNKNOWN, best_move: None, source: Source::Search };

    /// The lower bound, if there is one.
    pub fn lower_bound(&self) -> Option<i32> {
        Some(self.bounds.lower).filter(|&lower| lower > Bounds::UNKNOWN.lower)
    }

    /// The upper bound, if there is one.
    pub fn upper_bound(&self) -> Option<i32> {
        Some(self.bounds.upper).filter(|&upper| upper < Bounds::UNKNOWN.upper)
    }

    /// What both show together. `other` is ignored if it adds nothing or contradicts `self`.
    #[must_use]
    pub(super) fn merge(self, other: Self) -> Self {
        let bounds = self.bounds.meet(other.bounds);
        let get_move = |probe: Self| probe.best_move.filter(|_| probe.bounds.lower == bounds.lower);
        let best_move = get_move(self).or(get_move(other));
        if bounds.lower > bounds.upper || (bounds, best_move) == (self.bounds, self.best_move) {
            return self;
        }
        Self { bounds, best_move, source: self.source.max(other.source) }
    }
}
