//! What a search has proven.

use std::fmt;
use std::ops::RangeInclusive;

use crate::game::Effect;

/// A range that is proven to hold a value, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bounds {
    /// The value is at least this.
    pub lower: i32,
    /// The value is at most this.
    pub upper: i32,
}

impl Bounds {
    /// Wider than any game's score.
    pub(crate) const UNKNOWN: Self = Self { lower: -30_000, upper: 30_000 };

    /// The range that holds only `value`.
    pub const fn exactly(value: i32) -> Self {
        Self { lower: value, upper: value }
    }

    /// The range from `-magnitude` to `magnitude`.
    pub(crate) const fn symmetric(magnitude: i32) -> Self {
        Self { lower: -magnitude, upper: magnitude }
    }

    /// The bounds on the value plus `points`.
    pub(crate) const fn offset(self, points: i32) -> Self {
        Self { lower: self.lower + points, upper: self.upper + points }
    }

    /// The values within these bounds.
    pub const fn range(self) -> RangeInclusive<i32> {
        self.lower..=self.upper
    }

    /// Whether the value is at least `target`, if these bounds say.
    #[inline]
    pub const fn reaches(self, target: i32) -> Option<bool> {
        if self.lower >= target {
            Some(true)
        } else if self.upper < target {
            Some(false)
        } else {
            None
        }
    }

    /// What two proofs about one value show together.
    #[inline]
    #[must_use]
    pub fn meet(self, other: Self) -> Self {
        Self { lower: self.lower.max(other.lower), upper: self.upper.min(other.upper) }
    }

    /// These bounds, once it is known whether the value is at least `target`.
    #[inline]
    #[must_use]
    pub fn knowing(self, target: i32, reached: bool) -> Self {
        if reached {
            Self { lower: self.lower.max(target), ..self }
        } else {
            Self { upper: self.upper.min(target - 1), ..self }
        }
    }

    /// The bounds on a move with this effect, given these on the position that it leads to.
    #[inline]
    #[must_use]
    pub fn before(self, effect: Effect) -> Self {
        let (a, b) = (effect.value(self.lower), effect.value(self.upper));
        Self { lower: a.min(b), upper: a.max(b) }
    }
}

/// The value of a position for the side to move, counted from there on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// The search finished.
    Exact(i32),
    /// The search stopped early, with this much proven.
    Bounded(Bounds),
}

impl Value {
    /// The value, if it is known.
    pub const fn exact(self) -> Option<i32> {
        match self {
            Self::Exact(value) => Some(value),
            Self::Bounded(_) => None,
        }
    }

    /// The range that holds the value.
    pub const fn bounds(self) -> Bounds {
        match self {
            Self::Exact(value) => Bounds::exactly(value),
            Self::Bounded(bounds) => bounds,
        }
    }
}

impl From<Bounds> for Value {
    fn from(bounds: Bounds) -> Self {
        if bounds.lower == bounds.upper { Self::Exact(bounds.lower) } else { Self::Bounded(bounds) }
    }
}

/// Writes `+1`, `0` or `-1`, and bounds as `[-2, +3]`.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Exact(0) => f.pad("0"),
            Self::Exact(value) => f.pad(&format!("{value:+}")),
            Self::Bounded(Bounds { lower, upper }) => {
                f.pad(&format!("[{}, {}]", Self::Exact(lower), Self::Exact(upper)))
            }
        }
    }
}
