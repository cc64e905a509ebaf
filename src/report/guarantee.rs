//! What the mirror theorem says about the first player on an empty grid.

use crate::game::{Position, Rules, Shape};
use crate::solve::{Bounds, probe_mirror_theorem};

/// A bound of 0 on one side of the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Guarantee {
    CannotLose,
    CannotWin,
}

impl Guarantee {
    /// Explains [`label`](Self::label) in the legend of a table.
    pub const LEGEND: &str = "By the mirror theorem, the first player cannot lose on an odd area and cannot win on an even one.";

    /// The guarantee for the empty grid of this `shape`. There is none with the bonus move.
    pub fn find(shape: Shape, rules: Rules) -> Option<Self> {
        let probe = probe_mirror_theorem(&Position::empty(shape), rules);
        probe
            .lower_bound()
            .map(|_| Self::CannotLose)
            .or(probe.upper_bound().map(|_| Self::CannotWin))
    }

    pub const fn label(self) -> &'static str {
        match self {
            Self::CannotLose => "cannot lose",
            Self::CannotWin => "cannot win",
        }
    }

    /// The label for a tile of a map.
    pub const fn symbol(self) -> &'static str {
        match self {
            Self::CannotLose => "≥0",
            Self::CannotWin => "≤0",
        }
    }

    /// The intersection of `bounds` with the guarantee.
    pub fn narrow(self, bounds: Bounds) -> Bounds {
        match self {
            Self::CannotLose => bounds.knowing(0, true),
            Self::CannotWin => bounds.knowing(1, false),
        }
    }
}
