//! A distributed audit of a book: one unit for each leaf that is to be proven.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::task::{UnitResult, WorkUnit};
use super::{Error, Result, Signals};
use crate::check::{Flaw, Leaf, Limits};
use crate::game::GameSpec;
use crate::solve::{AuditPlan, Bounds, Budget, Settings, Solution, Source, Value, prove_leaf};
use crate::study::{Checked, ExactRecord};

/// The claim of a book whose entries have been checked against their children.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Audit {
    pub root: GameSpec,
    lower: i32,
    upper: i32,
    /// What is covered once every selected leaf is proven.
    pub coverage: String,
    /// Whether every leaf of the book is selected.
    is_complete: bool,
    /// The selected leaves. The planner moves them to [`AuditProgress`], to keep task files small.
    #[serde(skip)]
    pub(super) leaves: Vec<Leaf>,
}

/// The selected leaves of an audit, and their results.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct AuditProgress {
    pub leaves: Vec<Leaf>,
    /// The unit names of the proven leaves. A name is a whole claim, so it outlives a change of book.
    proven: BTreeSet<String>,
    /// Why a leaf is false, which ends the run.
    pub refutation: Option<String>,
}

impl Audit {
    /// The audit of `plan`, for a book that claims `bounds`.
    pub fn new(plan: AuditPlan, Bounds { lower, upper }: Bounds) -> Self {
        let (coverage, is_complete) = (plan.describe_coverage(), plan.is_complete());
        Self { root: plan.spec, lower, upper, coverage, is_complete, leaves: plan.leaves }
    }

    /// The claim with its verdict, as `sos verify` prints it on success.
    pub fn format_verdict(&self) -> String {
        let verdict = if self.is_complete { "verified" } else { "audited" };
        format!("{verdict}: {} has the value {}", self.root, self.get_value())
    }

    fn get_value(&self) -> Value {
        Bounds { lower: self.lower, upper: self.upper }.into()
    }

    /// The board's row, once every selected leaf is proven.
    pub(super) fn build_record(&self, worker_count: usize, elapsed: Duration) -> ExactRecord {
        let solution = Solution { value: self.get_value(), best_move: None, nodes: 0, elapsed };
        let (GameSpec { position, rules }, settings) = (&self.root, Settings::new(worker_count, 0));
        let row = ExactRecord::new(position, *rules, &solution, settings, Budget::default());
        let checked = if self.is_complete { Checked::Certificate } else { Checked::Audit };
        ExactRecord { checked, source: Source::Book, ..row }
    }

    /// Proves `leaf` on a worker. Returns `None` if a signal stopped the proof.
    pub(super) fn run_unit(
        &self,
        leaf: &Leaf,
        settings: Settings,
        signals: Signals,
    ) -> Result<Option<UnitResult>> {
        let mut limits = Limits::new(settings.memory);
        (limits.threads, limits.cancel) = (settings.threads, Some(signals.cancel));
        match prove_leaf(leaf, self.root.rules, &limits) {
            Ok(()) => Ok(Some(UnitResult::Proven)),
            Err(Flaw::Stopped) => Ok(None),
            Err(flaw) if flaw.is_inconclusive() => Err(Error::Inconclusive(flaw)),
            Err(flaw) => Ok(Some(UnitResult::Refuted(flaw.to_string()))),
        }
    }
}

impl AuditProgress {
    pub fn record_proof(&mut self, unit: &WorkUnit) {
        self.proven.insert(unit.to_string());
    }

    /// The selected leaves that are not proven, the most expensive first. None after a refutation.
    pub fn list_units(&self) -> Vec<WorkUnit> {
        let leaves = self.leaves.iter().filter(|_| self.refutation.is_none());
        let units = leaves.cloned().map(WorkUnit::Leaf);
        units.filter(|unit| !self.proven.contains(&unit.to_string())).collect()
    }
}
