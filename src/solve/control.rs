//! How a caller limits, watches and stops a search.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::value::Bounds;
use crate::game::Position;

/// The most that one call may spend. The default has no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Budget {
    /// Positions expanded, over all threads. On one thread this stops at the same node every time.
    pub nodes: Option<u64>,
    /// Wall time.
    pub time: Option<Duration>,
}

impl Budget {
    /// What is left after spending this much.
    #[must_use]
    pub fn less(self, nodes: u64, elapsed: Duration) -> Self {
        Self {
            nodes: self.nodes.map(|limit| limit.saturating_sub(nodes)),
            time: self.time.map(|limit| limit.saturating_sub(elapsed)),
        }
    }
}

/// The state of a running search.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// What is proven so far.
    pub bounds: Bounds,
    /// Positions expanded so far in this call.
    pub nodes: u64,
    /// The one bound that the current null-window search is expected to prove, if one is running.
    pub goal: Option<Bounds>,
    /// What is still to be spent until the bounds meet, once there is a basis for a guess.
    pub remaining: Option<Prediction>,
}

impl Progress {
    /// A report with no goal and no guess.
    pub(crate) const fn new(bounds: Bounds, nodes: u64) -> Self {
        Self { bounds, nodes, goal: None, remaining: None }
    }
}

/// A guess at what a solve would cost.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// Positions expanded. It can exceed every integer type.
    pub nodes: f64,
    /// Wall time, on all the solver's threads.
    pub seconds: f64,
}

impl Prediction {
    /// `factor` times this cost.
    pub(crate) fn scale(self, factor: f64) -> Self {
        Self { nodes: self.nodes * factor, seconds: self.seconds * factor }
    }
}

/// Proven bounds on a position that the search met, in a form that any later search can use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProvenBounds {
    /// The position, in the shape of the root. Cells that no longer matter are blocked.
    pub position: Position,
    /// Whether it has one more empty cell that lies on no line, so that either player may pass once.
    pub has_pass: bool,
    /// Its value.
    pub bounds: Bounds,
    /// The nodes that the proof took.
    pub node_count: u64,
}

/// Where a search reports its costly proofs.
#[derive(Clone, Copy)]
pub struct ProofSink<'a> {
    /// Proofs of fewer nodes are left out.
    pub min_node_count: u64,
    /// Called from the search threads, as soon as each proof is complete.
    pub record: &'a (dyn Fn(ProvenBounds) + Sync),
}

/// A budget and the callbacks of one call. The default runs to the end, silently.
#[derive(Clone, Copy, Default)]
pub struct Control<'a> {
    /// When to give up.
    pub budget: Budget,
    /// Set this from any thread to stop the search within milliseconds.
    pub cancel: Option<&'a AtomicBool>,
    /// Called about ten times a second.
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
    /// Receives the costly proofs, for a checkpoint.
    #[doc(hidden)]
    pub proof_sink: Option<ProofSink<'a>>,
}

impl From<Budget> for Control<'_> {
    fn from(budget: Budget) -> Self {
        Self { budget, ..Self::default() }
    }
}
