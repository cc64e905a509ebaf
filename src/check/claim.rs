//! Claims about a value, and the ways in which a proof of one can fail.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// A bound on the value of a position for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Claim {
    AtLeast(i32),
    AtMost(i32),
}

impl Claim {
    /// The two claims that together say that the value lies in `bounds`.
    pub fn from_bounds(bounds: &RangeInclusive<i32>) -> [Self; 2] {
        [Self::AtLeast(*bounds.start()), Self::AtMost(*bounds.end())]
    }

    /// `Some(true)` if the claim holds for every value in `bounds`, `Some(false)` if for none.
    #[inline]
    pub fn evaluate_against(self, bounds: &RangeInclusive<i32>) -> Option<bool> {
        let holds = |value| match self {
            Self::AtLeast(target) => value >= target,
            Self::AtMost(target) => value <= target,
        };
        Some(holds(*bounds.start())).filter(|&at_start| at_start == holds(*bounds.end()))
    }

    /// The claim on `v` that is equivalent to this claim on `offset + sign * v`.
    #[inline]
    pub fn substitute(self, offset: i32, sign: i32) -> Self {
        match self {
            Self::AtLeast(target) if sign > 0 => Self::AtLeast(target - offset),
            Self::AtMost(target) if sign > 0 => Self::AtMost(target - offset),
            Self::AtLeast(target) => Self::AtMost(offset - target),
            Self::AtMost(target) => Self::AtLeast(offset - target),
        }
    }
}

impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AtLeast(target) => write!(f, "at least {target}"),
            Self::AtMost(target) => write!(f, "at most {target}"),
        }
    }
}

/// Why a proof was not accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    /// A bound that the proof relies on does not hold.
    #[error("it needs {position} to be worth {claim}, which is false")]
    False {
        /// The position, with the cells that no longer matter blocked.
        position: String,
        /// The bound.
        claim: String,
    },
    /// A bound that the proof relies on does not follow from its entries.
    #[error("it needs {position} to be worth {claim}, which its entries do not show")]
    Unproven {
        /// The position, or its key in a certificate.
        position: String,
        /// The bound.
        claim: String,
    },
    /// A move in a cell that is not empty.
    #[error("it plays in cell {cell} of {position}, which is not free")]
    Illegal {
        /// The position, with the cells that no longer matter blocked.
        position: String,
        /// The cell, counted row by row from 1.
        cell: usize,
    },
    /// The check reached its memory limit after this many positions. The proof may be valid.
    #[error("the proof exceeds the memory limit after {0} positions")]
    OutOfMemory(usize),
    /// The check was cancelled or reached its deadline. The proof may be valid.
    #[error("the check was stopped before it was complete")]
    Stopped,
}

impl Flaw {
    pub(super) fn false_claim(position: impl ToString, claim: Claim) -> Self {
        Self::False { position: position.to_string(), claim: claim.to_string() }
    }

    pub(super) fn unproven_claim(position: impl ToString, claim: Claim) -> Self {
        Self::Unproven { position: position.to_string(), claim: claim.to_string() }
    }

    /// Whether the check ran into one of its limits, which says nothing about the proof.
    pub const fn is_inconclusive(&self) -> bool {
        matches!(self, Self::OutOfMemory(_) | Self::Stopped)
    }
}
