//! Divides the budget of an analysis among the moves, and between the solver and the engine.

use std::time::{Duration, Instant};

use super::{Analysis, AnalysisControl, MoveValue, get_max_bounds};
use crate::game::{Effect, Move, Position, Rules, Symmetry, Turn};
use crate::play::engine::{EstimateLimits, MoveEstimate, estimate_moves, is_likely_solvable};
use crate::play::heuristic::list_safe_moves;
use crate::play::{Player, Situation, is_cancelled};
use crate::solve::{Bounds, Budget, Control, Progress, Solver};

/// The node limit of each move in the first round. Every later round has four times the limit.
const INITIAL_NODE_LIMIT: u64 = 1 << 10;
/// The rough speed of the solver and of the engine on one thread, for planning a time limit.
const NODES_PER_SECOND: f64 = 2e6;
/// The largest default budget of the engine.
const MAX_DEFAULT_ENGINE_NODES: u64 = 200_000_000;

/// Whether `budget` has a time limit that is far too short to solve the moves of `position`.
fn is_hopeless(position: &Position, rules: Rules, budget: Budget) -> bool {
    budget.time.is_some_and(|time| {
        let class_count =
            2 * position.empty_count() / Symmetry::of_position(position, rules).count();
        let nodes_per_class = time.as_secs_f64() * NODES_PER_SECOND / class_count.max(1) as f64;
        !is_likely_solvable(position, rules, nodes_per_class as u64)
    })
}

/// A value for [`AnalysisControl::engine_nodes`] that suits the solver's `budget`: about half of a
/// time limit if the solver has no chance in `position`, and otherwise a tenth of the budget.
pub fn get_default_engine_nodes(position: &Position, rules: Rules, budget: Budget) -> u64 {
    let time_share = if is_hopeless(position, rules, budget) { 0.5 } else { 0.1 };
    let by_time =
        budget.time.map(|time| (time.as_secs_f64() * NODES_PER_SECOND * time_share) as u64);
    let node_count = by_time.into_iter().chain(budget.nodes.map(|nodes| nodes / 10)).min();
    node_count.unwrap_or(0).clamp(Player::DEFAULT_NODES, MAX_DEFAULT_ENGINE_NODES)
}

/// Moves that a symmetry of the position maps to each other.
struct SymmetryClass {
    moves: Vec<Move>,
    points: u32,
    is_safe: bool,
    child: Position,
    effect: Effect,
    bounds: Bounds,
    estimate: Option<MoveEstimate>,
}

impl SymmetryClass {
    fn is_open(&self) -> bool {
        self.bounds.lower < self.bounds.upper
    }

    fn list_move_values(&self) -> impl Iterator<Item = MoveValue> {
        let clamp = |value: f64| value.clamp(self.bounds.lower.into(), self.bounds.upper.into());
        let estimate = self.estimate.filter(|_| self.is_open());
        let get_interval = move |MoveEstimate { mean, radius }| {
            radius.map(|radius| (clamp(mean - radius), clamp(mean + radius)))
        };
        self.moves.iter().map(move |&mv| MoveValue {
            play: mv,
            points: self.points,
            value: self.bounds.into(),
            estimate: estimate.map(|estimate| clamp(estimate.mean)),
            estimate_interval: estimate.and_then(get_interval),
            is_safe: self.is_safe,
        })
    }
}

pub(super) struct MoveAnalyzer<'a> {
    solver: &'a mut Solver,
    situation: Situation<'a>,
    control: &'a AnalysisControl<'a>,
    classes: Vec<SymmetryClass>,
    start: Instant,
    node_count: u64,
    /// The node limit of each class in the next round.
    node_limit: u64,
}

impl<'a> MoveAnalyzer<'a> {
    pub fn new(
        solver: &'a mut Solver,
        situation: Situation<'a>,
        control: &'a AnalysisControl<'a>,
    ) -> Self {
        let (classes, start) = (Vec::new(), Instant::now());
        Self {
            solver,
            situation,
            control,
            classes,
            start,
            node_count: 0,
            node_limit: INITIAL_NODE_LIMIT,
        }
    }

    pub fn run(mut self) -> Analysis {
        let Situation { position, rules, .. } = self.situation;
        let AnalysisControl { search: Control { budget, .. }, engine_nodes, .. } = *self.control;
        let get_time_share = |share: f64| budget.time.map(|time| time.mul_f64(share));
        let mut should_continue = true;
        if engine_nodes == 0 {
            self.create_classes(budget.time);
        } else {
            // The solver goes first, so that easy positions never pay for estimates.
            let is_hopeless = is_hopeless(position, rules, budget);
            let (solver_share, engine_share) = if is_hopeless { (0.1, 0.95) } else { (0.25, 0.5) };
            self.create_classes(get_time_share(0.25));
            let mut open_count = self.count_open_classes();
            while self.node_count < engine_nodes / 4
                && self.can_search(get_time_share(solver_share))
            {
                open_count = self.count_open_classes();
                self.run_round(get_time_share(solver_share));
            }
            should_continue = !is_hopeless || self.count_open_classes() < open_count;
            self.estimate_open_classes(get_time_share(engine_share));
        }
        while should_continue && self.can_search(budget.time) {
            self.run_round(budget.time);
        }
        let mut moves: Vec<_> =
            self.classes.iter().flat_map(SymmetryClass::list_move_values).collect();
        moves.sort_by_key(|move_value| move_value.play);
        Analysis {
            moves,
            nodes: self.node_count,
            lead: self.situation.get_lead(),
            source: <_>::default(),
        }
    }

    /// Groups the legal moves. Until `deadline`, each class gets the solver's static bounds.
    fn create_classes(&mut self, deadline: Option<Duration>) {
        let Situation { position, rules, .. } = self.situation;
        if position.is_over(rules) {
            return;
        }
        self.solver.set_root(position, rules);
        let symmetries: Vec<_> = Symmetry::of_position(position, rules).collect();
        let safe_moves = list_safe_moves(position, rules);
        let line_count = position.live_lines(rules).len() as i32;
        let max_value =
            if rules.variant().is_sudden_death() { line_count.min(1) } else { line_count };
        for mv in position.moves() {
            let images = symmetries.iter().map(|symmetry| symmetry.map_move(position.shape(), mv));
            let mut moves: Vec<_> = images.collect();
            moves.sort();
            moves.dedup();
            if moves[0] != mv {
                continue;
            }
            let (child, effect) = position.make_move_unchecked(mv, rules);
            let bounds = match effect.turn {
                Turn::GameOver => Bounds::exactly(effect.gain),
                _ if self.is_stopped(deadline) => Bounds { lower: -max_value, upper: max_value },
                _ => self.solver.known(&child, rules).before(effect),
            };
            let (points, is_safe) = (position.points(mv, rules), safe_moves.contains(&mv));
            self.classes.push(SymmetryClass {
                moves,
                points,
                is_safe,
                child,
                effect,
                bounds,
                estimate: None,
            });
            self.notify(self.classes.len() - 1);
        }
    }

    fn count_open_classes(&self) -> usize {
        self.classes.iter().filter(|class| class.is_open()).count()
    }

    fn list_open_indices(&self) -> Vec<usize> {
        (0..self.classes.len()).filter(|&index| self.classes[index].is_open()).collect()
    }

    /// Whether the analysis is cancelled, or `deadline` has passed since its start.
    fn is_stopped(&self, deadline: Option<Duration>) -> bool {
        is_cancelled(self.control.search.cancel)
            || deadline.is_some_and(|deadline| self.start.elapsed() >= deadline)
    }

    fn can_search(&self, deadline: Option<Duration>) -> bool {
        !self.is_stopped(deadline)
            && self.control.search.budget.nodes.is_none_or(|limit| self.node_count < limit)
            && self.classes.iter().any(SymmetryClass::is_open)
    }

    /// Searches each open class within the node limit and an equal share of the remaining budget.
    fn run_round(&mut self, deadline: Option<Duration>) {
        let open_indices = self.list_open_indices();
        for (searched_count, &index) in open_indices.iter().enumerate() {
            if !self.can_search(deadline) {
                return;
            }
            let total = Budget { time: deadline, ..self.control.search.budget };
            let Budget { nodes, time } = total.less(self.node_count, self.start.elapsed());
            let share_count = (open_indices.len() - searched_count) as u32;
            let nodes = nodes.unwrap_or(u64::MAX).div_ceil(share_count.into()).min(self.node_limit);
            self.search_class(
                index,
                Budget { nodes: Some(nodes), time: time.map(|time| time / share_count) },
            );
        }
        self.node_limit = self.node_limit.saturating_mul(4);
    }

    fn search_class(&mut self, index: usize, budget: Budget) {
        let root_bounds = get_max_bounds(self.classes.iter().map(|class| class.bounds));
        let (callback, earlier_nodes) = (self.control.search.progress, self.node_count);
        let report_progress = |Progress { nodes, .. }| {
            if let Some(callback) = callback {
                callback(Progress::new(root_bounds, earlier_nodes + nodes));
            }
        };
        let control = Control { budget, progress: Some(&report_progress), ..self.control.search };
        let class = &mut self.classes[index];
        let solution = self.solver.solve(&class.child, self.situation.rules, &control);
        // Counting at least one node for each search guarantees that a node budget runs out.
        self.node_count += solution.nodes.max(1);
        report_progress(Progress::new(root_bounds, solution.nodes));
        let bounds = class.bounds.meet(solution.value.bounds().before(class.effect));
        if bounds != class.bounds {
            class.bounds = bounds;
            self.notify(index);
        }
    }

    fn estimate_open_classes(&mut self, deadline: Option<Duration>) {
        let open_indices = self.list_open_indices();
        let moves: Vec<_> =
            open_indices.iter().map(|&index| self.classes[index].moves[0]).collect();
        let limits = EstimateLimits {
            node_budget: self.control.engine_nodes,
            time: deadline.map(|deadline| deadline.saturating_sub(self.start.elapsed())),
            thread_count: self.solver.settings().threads,
            seed: self.control.seed,
            cancel: self.control.search.cancel,
        };
        for (index, estimate) in
            open_indices.into_iter().zip(estimate_moves(self.situation, &moves, limits))
        {
            self.classes[index].estimate = estimate;
            self.notify(index);
        }
    }

    fn notify(&self, index: usize) {
        if let Some(callback) = self.control.found {
            self.classes[index].list_move_values().for_each(|move_value| callback(&move_value));
        }
    }
}
