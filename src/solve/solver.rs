//! The solver as its callers see it.

use std::io::{self, BufRead, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::ablation::{FeatureSet, SearchFeature};
use super::any_context::{AnyContext, with_context};
use super::context::SearchOptions;
use super::control::{Control, ProvenBounds};
use super::driver::SearchDriver;
use super::layout::Layout;
use super::limits::LimitTracker;
use super::root::RootSearch;
use super::snapshot::{read_snapshot, write_snapshot};
use super::statistics::SearchStatistics;
use super::value::{Bounds, Value};
use crate::eval::Model;
use crate::game::{Move, Position, Rules};

/// What a solver may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// Search threads. With one, the search runs on the caller's thread and is repeatable.
    pub threads: usize,
    /// The most bytes that the table may grow to. It starts small.
    pub memory: u64,
    /// Searches the transposed board in another move order, to check an earlier result.
    pub second_opinion: bool,
}

impl Settings {
    /// This many threads, and a table of up to `memory` bytes.
    pub const fn new(threads: usize, memory: u64) -> Self {
        Self { threads, memory, second_opinion: false }
    }
}

/// What one call found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution {
    /// The value, or the bounds proven before the search was stopped.
    pub value: Value,
    /// A move that is proven to reach the lower bound, so a best move if the value is exact. There is
    /// none if the search was stopped before it proved anything about a move.
    pub best_move: Option<Move>,
    /// Positions expanded.
    pub nodes: u64,
    /// Wall time.
    pub elapsed: Duration,
}

/// An exact solver. It is cheap to make, and keeps what it learns for later calls on positions of
/// the same game. Positions must not be [decided](Position::is_decided).
///
/// ```
/// use sos_solver::game::{Position, Rules};
/// use sos_solver::solve::{Control, Settings, Solver, Value};
///
/// let position: Position = "S.S..S".parse()?;
/// let mut solver = Solver::new(Settings::new(1, 64 << 20));
/// let solution = solver.solve(&position, Rules::default(), &Control::default());
/// assert_eq!(solution.value, Value::Exact(1));
/// assert_eq!(solution.best_move, Some("S@r1c2".parse()?));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Solver {
    settings: Settings,
    options: SearchOptions,
    /// The game that the table is about.
    context: Option<AnyContext>,
    driver: SearchDriver,
    node_count: u64,
    statistics: SearchStatistics,
}

/// Evaluates `$body` with `$root` as the [`RootSearch`] of `$position`.
macro_rules! with_root_search {
    ($solver:ident, $position:ident, $rules:ident, $root:pat => $body:expr) => {{
        let (any, driver) = $solver.prepare_context($position, $rules);
        with_context!(any, context => {
            let $root = RootSearch::new(context, driver, $position);
            $body
        })
    }};
}

impl Solver {
    /// A solver with an empty table.
    pub fn new(settings: Settings) -> Self {
        let options = SearchOptions { perturbs_order: settings.second_opinion, ..<_>::default() };
        let driver = SearchDriver::new(settings.threads, settings.memory);
        Self { settings, options, context: None, driver, node_count: 0, statistics: <_>::default() }
    }

    /// This solver without one `feature`, to measure it.
    #[doc(hidden)]
    #[must_use]
    pub fn with_disabled(mut self, feature: SearchFeature) -> Self {
        self.options.features = FeatureSet { disabled: Some(feature) };
        self.clear();
        self
    }

    /// Uses `model` in place of the built-in networks, and clears the table.
    #[doc(hidden)]
    pub fn set_model(&mut self, model: Arc<Model>) {
        self.options.model = Some(model);
        self.clear();
    }

    /// This solver held to the instructions that every processor of its architecture has.
    #[doc(hidden)]
    #[must_use]
    pub fn with_baseline_instructions(mut self) -> Self {
        self.options.simd_level = fearless_simd::Level::baseline();
        self.clear();
        self
    }

    /// What the solver may use.
    pub const fn settings(&self) -> Settings {
        self.settings
    }

    /// Positions expanded by all calls so far.
    pub const fn nodes(&self) -> u64 {
        self.node_count
    }

    /// The counters of all calls so far.
    #[doc(hidden)]
    pub const fn statistics(&self) -> SearchStatistics {
        self.statistics
    }

    /// Forgets everything, so that the next call runs as on a new solver.
    pub fn clear(&mut self) {
        self.context = None;
    }

    /// Announces that the next calls are about `root` and positions that follow from it, so that
    /// they all share one table. Without it, the first position that a call names is the root.
    pub fn set_root(&mut self, root: &Position, rules: Rules) {
        self.prepare_context(root, rules);
    }

    /// Finds the value and a best move.
    pub fn solve(&mut self, position: &Position, rules: Rules, control: &Control) -> Solution {
        let mut limits = LimitTracker::new(control);
        let (value, best_move) = with_root_search!(self, position, rules, mut root => {
            let bounds = root.run_mtdf(&mut limits);
            let is_informative = bounds.lower == bounds.upper || !root.is_trivial_lower_bound(bounds.lower);
            (bounds.into(), is_informative.then(|| root.find_move(bounds.lower, &limits)).flatten())
        });
        self.add_totals(&limits);
        Solution { value, best_move, nodes: limits.node_count(), elapsed: limits.elapsed() }
    }

    /// Whether the value is at least `target`, or `None` if the search was stopped first.
    pub fn at_least(
        &mut self,
        position: &Position,
        rules: Rules,
        target: i32,
        control: &Control,
    ) -> Option<bool> {
        let mut limits = LimitTracker::new(control);
        let reached = with_root_search!(self, position, rules, mut root => {
            root.search_null_window(target, &mut limits)
        });
        self.add_totals(&limits);
        reached
    }

    /// A move worth at least `target`, or `None` if there is none or the search was stopped first.
    pub fn move_reaching(
        &mut self,
        position: &Position,
        rules: Rules,
        target: i32,
        control: &Control,
    ) -> Option<Move> {
        let mut limits = LimitTracker::new(control);
        let found = with_root_search!(self, position, rules, mut root => {
            limits.bounds = root.probe_bounds();
            root.find_move(target, &limits)
        });
        self.add_totals(&limits);
        found
    }

    /// Perfect play from a position of known `value`, to the end or until the search is stopped.
    pub fn best_line(
        &mut self,
        position: &Position,
        rules: Rules,
        mut value: i32,
        control: &Control,
    ) -> Vec<Move> {
        let (mut position, mut line) = (position.clone(), Vec::new());
        let (start, start_count) = (Instant::now(), self.node_count);
        while !position.is_over(rules) {
            let budget = control.budget.less(self.node_count - start_count, start.elapsed());
            let control = Control { budget, ..*control };
            let Some(mv) = self.move_reaching(&position, rules, value, &control) else { break };
            let effect;
            (position, effect) = position.make_move_unchecked(mv, rules);
            value = effect.child_value(value);
            line.push(mv);
        }
        line
    }

    /// What the reductions and the table say about the value, without any search.
    pub fn known(&mut self, position: &Position, rules: Rules) -> Bounds {
        with_root_search!(self, position, rules, root => root.probe_bounds())
    }

    /// The target that [`solve`](Self::solve) would test next, given `bounds` that have not met.
    pub(crate) fn select_target(
        &mut self,
        position: &Position,
        rules: Rules,
        bounds: Bounds,
    ) -> i32 {
        with_root_search!(self, position, rules, root => root.select_target(bounds))
    }

    /// Every move, those first that promise the cheapest proof that the value is at least `target`.
    #[doc(hidden)]
    pub fn order_moves(&mut self, position: &Position, rules: Rules, target: i32) -> Vec<Move> {
        with_root_search!(self, position, rules, root => root.order_moves(target))
    }

    /// Takes on trust what a [`ProofSink`](super::ProofSink) received in a search of this `root`.
    #[doc(hidden)]
    pub fn import_bounds(&mut self, root: &Position, rules: Rules, proofs: &[ProvenBounds]) {
        with_root_search!(self, root, rules, mut search => search.import_bounds(proofs));
    }

    /// Writes a snapshot of the table, for a later search of `root`.
    pub(crate) fn write_table(
        &mut self,
        root: &Position,
        rules: Rules,
        out: impl Write,
    ) -> io::Result<()> {
        let (any, driver) = self.prepare_context(root, rules);
        with_context!(any, context => write_snapshot(context, driver, out))
    }

    /// Takes on trust what [`Solver::write_table`] wrote for this `root`.
    pub(crate) fn read_table(
        &mut self,
        root: &Position,
        rules: Rules,
        input: impl BufRead,
    ) -> io::Result<()> {
        let (any, driver) = self.prepare_context(root, rules);
        with_context!(any, context => read_snapshot(context, driver, input))
    }

    fn add_totals(&mut self, limits: &LimitTracker) {
        self.node_count += limits.node_count();
        self.statistics += limits.statistics();
    }

    /// The current context if it can represent `position`, or else a new one with an empty table.
    fn prepare_context(
        &mut self,
        position: &Position,
        rules: Rules,
    ) -> (&AnyContext, &mut SearchDriver) {
        self.context.take_if(|any| {
            with_context!(any, context => context.rules != rules || !context.layout.can_represent(position))
        });
        let context = self.context.get_or_insert_with(|| {
            self.driver.clear();
            let layout = Layout::new(position, rules, self.settings.second_opinion);
            AnyContext::new(rules, layout, &self.options)
        });
        (context, &mut self.driver)
    }
}
