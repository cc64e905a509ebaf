//! The plan of a sweep, and the jobs that remain given the rows in a store.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::game::{Position, Rules, Shape};
use crate::play::{Entrant, TimeLimits};
use crate::solve::{Books, Bounds, Budget};
use crate::study::estimate::{Experiment, Length};
use crate::study::{
    EstimateKey, EstimateRecord, ExactKey, ExactRecord, ResultStore, Status, VerificationConfig,
};

/// The grids, rules, players and budgets of a sweep.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Plan {
    /// The grids, in any order. A grid and its transpose are done once, as the wider of the two.
    pub shapes: Vec<Shape>,
    pub rules: Vec<Rules>,
    /// The budget for solving each board, or `None` to solve none. If it sets no limit, each board
    /// gets the [default](get_default_budget).
    pub budget: Option<Budget>,
    /// Whether the built-in books complete a search that runs out of budget.
    #[serde(default)]
    pub uses_books: bool,
    /// How exact values are verified, if at all.
    pub verify: Option<VerificationConfig>,
    /// Each of these plays itself on every board.
    pub players: Vec<Entrant>,
    pub limits: TimeLimits,
    pub seats: usize,
    pub seed: u64,
    pub games: Option<u64>,
    pub precision: Option<f64>,
}

/// The unit of work of a sweep.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Job {
    Solve(Position, Rules, Budget),
    /// Verify a value that an earlier sweep stored.
    Confirm(ExactRecord),
    Play(Experiment),
}

impl Plan {
    /// The grids, each once, the smallest first.
    pub fn grids(&self) -> impl Iterator<Item = Shape> + use<> {
        let shapes = self.shapes.iter().map(|shape| shape.canonical());
        let by_area: BTreeSet<_> = shapes.map(|shape| (shape.area(), shape)).collect();
        by_area.into_iter().map(|(_, shape)| shape)
    }

    /// The stopping rule for `player` on each board.
    pub fn length(&self, player: &Entrant) -> Length {
        Length::for_player(player, self.games, self.precision)
    }

    /// The jobs whose results `store` lacks, small boards first. A bounded board is retried if
    /// searches `resume` from checkpoints, if a book solves it, or under a larger budget.
    pub fn jobs(&self, store: &ResultStore, resume: bool) -> Vec<Job> {
        let mut jobs = Vec::new();
        for board in self.grids().map(Position::empty) {
            for rules in self.rule_sets() {
                jobs.extend(self.get_exact_job(&board, rules, store, resume));
                let is_missing = |experiment: &_| !self.has_estimate(experiment, store);
                jobs.extend(
                    self.experiments(board.shape(), rules).filter(is_missing).map(Job::Play),
                );
            }
        }
        jobs
    }

    /// The keys of every estimate in the plan.
    pub fn estimate_keys(&self) -> BTreeSet<EstimateKey> {
        let mut keys = BTreeSet::new();
        for rules in self.rule_sets() {
            for experiment in self.grids().flat_map(|shape| self.experiments(shape, rules)) {
                keys.extend(experiment.record_keys());
            }
        }
        keys
    }

    /// The rule sets, each once.
    pub(super) fn rule_sets(&self) -> impl Iterator<Item = Rules> {
        BTreeSet::from_iter(&self.rules).into_iter().copied()
    }

    /// One experiment for each distinct player.
    fn experiments(&self, shape: Shape, rules: Rules) -> impl Iterator<Item = Experiment> {
        let Self { seats, limits, seed, .. } = *self;
        BTreeSet::from_iter(&self.players).into_iter().map(move |player| Experiment {
            start: Position::empty(shape),
            rules,
            seats,
            player: player.clone(),
            limits,
            seed,
        })
    }

    fn get_exact_job(
        &self,
        board: &Position,
        rules: Rules,
        store: &ResultStore,
        resume: bool,
    ) -> Option<Job> {
        let budget = Some(self.budget?).filter(|&budget| budget != Budget::default());
        let budget = budget.unwrap_or_else(|| get_default_budget(board.shape()));
        let is_in_book = || {
            let Bounds { lower, upper } = Books::builtin().probe(board, rules).bounds;
            self.uses_books && lower == upper
        };
        match store.exact.get(&ExactKey::new(board, rules)) {
            Some(row) if row.status == Status::Exact => {
                (self.verify?.select_method(row) > row.checked).then(|| Job::Confirm(row.clone()))
            }
            Some(row) if !resume && !exceeds_previous_budget(budget, row) && !is_in_book() => None,
            _ => Some(Job::Solve(board.clone(), rules, budget)),
        }
    }

    fn has_estimate(&self, experiment: &Experiment, store: &ResultStore) -> bool {
        let Length { games, precision } = self.length(&experiment.player);
        let is_precise = |row: &EstimateRecord, precision| {
            // More copies of the same games would not narrow the interval.
            row.is_repetitive() || row.score_interval().radius() <= precision + ROUNDING_ERROR
        };
        let is_sufficient = |row: &EstimateRecord| {
            row.games >= games || precision.is_some_and(|precision| is_precise(row, precision))
        };
        experiment.record_keys().all(|key| store.estimates.get(&key).is_some_and(is_sufficient))
    }
}

/// A node budget that solves grids up to General 5×5, and a minimal one for larger grids, whose
/// nodes are far more expensive and whose values come only from the books.
fn get_default_budget(shape: Shape) -> Budget {
    let is_solvable = shape.area() <= if shape.rows() <= 2 { 36 } else { 25 };
    Budget { nodes: Some(if is_solvable { 25_000_000 } else { 10_000 }), time: None }
}

/// Stored scores have six decimals.
const ROUNDING_ERROR: f64 = 1e-6;

/// Whether `budget` exceeds both the budget and the actual cost of the search in `row`.
fn exceeds_previous_budget(budget: Budget, row: &ExactRecord) -> bool {
    let nodes = budget.nodes.unwrap_or(u64::MAX);
    let seconds = budget.time.as_ref().map_or(f64::INFINITY, Duration::as_secs_f64);
    let is_larger = row.node_budget.is_some_and(|old| nodes > old)
        || row.time_budget.is_some_and(|old| seconds > old)
        || (row.node_budget, row.time_budget) == (None, None);
    is_larger && nodes > row.nodes && seconds > row.seconds
}
