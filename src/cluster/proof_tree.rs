//! The top of one board's proof: which null-window queries are decided, and which to search next.
//!
//! One good move proves a query, and a disproof needs every move. The tree predicts each result,
//! starting from "the root is a draw". Below a query that it expects to hold it follows one move,
//! and more only as those fail. Below one that it expects to fail it follows all moves at once,
//! which is the work that runs in parallel. A wrong prediction costs time, never the value.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::game::{ChildTarget, GameSpec, Move, Position, Rules, Turn, get_canonical_key};
use crate::solve::{Bounds, Solver};

/// The stored bounds of a position about which nothing is proven.
const UNKNOWN: Bounds = Bounds { lower: -9999, upper: 9999 };

/// A round stops growing at this many tests for each worker. The rest wait for the next round.
const MAX_TESTS_PER_WORKER: usize = 64;

/// Whether the value of `board` is at least `target`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct NullWindowQuery {
    pub board: Position,
    pub target: i32,
}

/// A leaf of the tree, which a worker searches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct LeafTest {
    #[serde(rename = "goal")]
    pub query: NullWindowQuery,
    /// For each query that waits for this one: its id in this round, and the result of this test
    /// that would prove it. The test is obsolete once all of them are proven.
    pub parents: Vec<(usize, bool)>,
}

/// The [canonical key](get_canonical_key) of a query's position, and its target.
type QueryKey = (String, i32);

/// The part of the proof that persists between rounds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct ProofTree {
    /// The lower and upper bound of each position, by canonical key.
    proven: BTreeMap<String, (i32, i32)>,
    /// The open queries that are split into their moves.
    split: BTreeSet<QueryKey>,
    /// The root's target in the last round.
    target: Option<i32>,
}

/// The root's bounds, and the tests that would narrow them.
pub(super) struct Frontier {
    pub bounds: Bounds,
    /// A move that reaches the lower bound.
    pub best_move: Option<Move>,
    /// In depth-first order, so related tests are adjacent. Empty if the value is exact.
    pub tests: Vec<LeafTest>,
}

impl ProofTree {
    /// Records a worker's result. `None` means that `query` was too expensive, and splits it.
    pub fn record_result(&mut self, query: &NullWindowQuery, rules: Rules, reached: Option<bool>) {
        let (key, target) = query.get_key(rules);
        match reached {
            Some(reached) => self.tighten_bounds(key, UNKNOWN.knowing(target, reached)),
            None => drop(self.split.insert((key, target))),
        }
    }

    /// Propagates results to the root, and lists the next tests. `solver` supplies the move order
    /// and static bounds. A new root target is split until there are `worker_count` tests.
    pub fn find_frontier(
        &mut self,
        root: &GameSpec,
        solver: &mut Solver,
        worker_count: usize,
    ) -> Frontier {
        let (previous_target, max_tests) = (self.target, worker_count * MAX_TESTS_PER_WORKER);
        loop {
            let mut traversal = TreeTraversal::new(self, solver, root.rules, max_tests);
            let (bounds, best_move) = traversal.compute_root_bounds(&root.position);
            if bounds.lower >= bounds.upper {
                return Frontier { bounds, best_move, tests: Vec::new() };
            }
            let target = 1.clamp(bounds.lower + 1, bounds.upper);
            let query = NullWindowQuery { board: root.position.clone(), target };
            traversal.collect_tests(&query, target <= 0);
            let TreeTraversal { tests, tree_changed, .. } = traversal;
            if tree_changed {
                continue;
            } else if previous_target != Some(target) && tests.len() < worker_count {
                self.split.extend(tests.iter().map(|test| test.query.get_key(root.rules)));
            } else {
                self.target = Some(target);
                return Frontier { bounds, best_move, tests };
            }
        }
    }

    fn get_bounds(&self, key: &str) -> Bounds {
        self.proven.get(key).map_or(UNKNOWN, |&(lower, upper)| Bounds { lower, upper })
    }

    fn tighten_bounds(&mut self, key: String, bounds: Bounds) {
        let Bounds { lower, upper } = self.get_bounds(&key).meet(bounds);
        self.proven.insert(key, (lower, upper));
    }
}

/// The query after one move.
struct Child {
    query: NullWindowQuery,
    key: QueryKey,
    /// The result of `query` that proves the parent.
    cutoff_result: bool,
}

/// One depth-first traversal of the tree.
struct TreeTraversal<'a> {
    tree: &'a mut ProofTree,
    solver: &'a mut Solver,
    rules: Rules,
    max_tests: usize,
    tests: Vec<LeafTest>,
    /// The queries visited so far, each with its index in `tests` unless it is split.
    visited: HashMap<QueryKey, Option<usize>>,
    /// The split queries that were found to be still open.
    open: HashSet<QueryKey>,
    /// Whether another traversal may decide more queries.
    tree_changed: bool,
}

impl<'a> TreeTraversal<'a> {
    fn new(
        tree: &'a mut ProofTree,
        solver: &'a mut Solver,
        rules: Rules,
        max_tests: usize,
    ) -> Self {
        let (tests, visited, open) = Default::default();
        Self { tree, solver, rules, max_tests, tests, visited, open, tree_changed: false }
    }

    /// Derives the root's bounds from those of its moves, so that the lower bound has a move.
    fn compute_root_bounds(&mut self, root: &Position) -> (Bounds, Option<Move>) {
        let static_bounds = self.solver.known(root, self.rules);
        let mut bound_move = |mv| {
            let (child, effect) = root.make_move_unchecked(mv, self.rules);
            if effect.turn == Turn::GameOver {
                return (Bounds::exactly(effect.gain), mv);
            }
            // Copied to the tree, because the proof cache may evict them before the next round.
            let key = get_canonical_key(&child, self.rules);
            self.tree.tighten_bounds(key.clone(), self.solver.known(&child, self.rules));
            (self.tree.get_bounds(&key).before(effect), mv)
        };
        let moves: Vec<_> = root.moves().map(&mut bound_move).collect();
        let upper = moves.iter().map(|(bounds, _)| bounds.upper).max().unwrap_or(0);
        let best = moves.iter().max_by_key(|(bounds, _)| bounds.lower);
        let lower = best.map_or(0, |(bounds, _)| bounds.lower);
        (Bounds { lower, upper: upper.min(static_bounds.upper) }, best.map(|&(_, mv)| mv))
    }

    /// The result of a child's query, if it follows from what is proven.
    fn derive_result(&mut self, Child { query, key, .. }: &Child) -> Option<bool> {
        let bounds = self.tree.get_bounds(&key.0).meet(self.solver.known(&query.board, self.rules));
        let result = bounds.reaches(query.target);
        if result.is_some() || !self.tree.split.contains(key) || self.open.contains(key) {
            return result;
        }
        let reached = match self.expand_node(query) {
            None => true,
            Some((children, _)) if children.is_empty() => false,
            Some(_) => {
                self.open.insert(key.clone());
                return None;
            }
        };
        self.tree.split.remove(key);
        self.tree.record_result(query, self.rules, Some(reached));
        self.tree_changed = true;
        Some(reached)
    }

    /// The children that may still prove `query`, in move order, and the number that a search has
    /// refuted. `None` if some move proves it.
    fn expand_node(&mut self, query: &NullWindowQuery) -> Option<(Vec<Child>, usize)> {
        let (mut children, mut refuted_count, mut seen) = (Vec::new(), 0, HashSet::new());
        for mv in self.solver.order_moves(&query.board, self.rules, query.target) {
            let (board, effect) = query.board.make_move_unchecked(mv, self.rules);
            let (target, cutoff_result) = match effect.child_target(query.target) {
                ChildTarget::Decided(true) => return None,
                ChildTarget::Decided(false) => continue,
                ChildTarget::Open { target, expected } => (target, expected),
            };
            let query = NullWindowQuery { board, target };
            let child = Child { key: query.get_key(self.rules), query, cutoff_result };
            if !seen.insert((child.key.clone(), cutoff_result)) {
                continue;
            }
            match self.derive_result(&child) {
                Some(result) if result == cutoff_result => return None,
                Some(_) => {
                    let tested = self.tree.get_bounds(&child.key.0).reaches(target);
                    let known = self.solver.known(&child.query.board, self.rules).reaches(target);
                    refuted_count += usize::from(tested.is_some() && known.is_none());
                }
                None => children.push(child),
            }
        }
        Some((children, refuted_count))
    }

    /// Adds the leaves below `query`, which is open and split, given its `predicted` result.
    fn collect_tests(&mut self, query: &NullWindowQuery, predicted: bool) {
        let parent_id = self.visited.len();
        let Some((mut children, refuted_count)) = self.expand_node(query) else { return };
        if predicted {
            // Children that are already split come first. Each two refutations add a child, so that
            // a wrong prediction takes a logarithmic number of rounds.
            children.sort_by_key(|child| !self.tree.split.contains(&child.key));
            children.truncate(1 + refuted_count / 2);
        }
        for Child { query, key, cutoff_result } in children {
            // The child that is predicted to cause the cutoff has nearly all the work of its parent.
            if predicted && !cutoff_result {
                self.tree_changed |= self.tree.split.insert(key.clone());
            }
            if !self.visited.contains_key(&key) && self.tests.len() < self.max_tests {
                let is_split = self.tree.split.contains(&key);
                self.visited.insert(key.clone(), (!is_split).then_some(self.tests.len()));
                if is_split {
                    self.collect_tests(&query, predicted == cutoff_result);
                } else {
                    self.tests.push(LeafTest { query, parents: Vec::new() });
                }
            }
            if let Some(&Some(index)) = self.visited.get(&key) {
                self.tests[index].parents.push((parent_id, cutoff_result));
            }
        }
    }
}

impl NullWindowQuery {
    fn get_key(&self, rules: Rules) -> QueryKey {
        (get_canonical_key(&self.board, rules), self.target)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::Exhaustive;
    use crate::solve::{Budget, Settings};

    fn create_solver() -> Solver {
        Solver::new(Settings::new(1, 1 << 20))
    }

    #[test]
    fn rounds_of_small_tests_find_the_value_and_a_best_move() {
        let solve_exhaustively =
            |position: &Position, rules| Exhaustive::new(position, rules).unwrap().root_value();
        let control = Budget { nodes: Some(20), time: None }.into();
        for board in ["1x7", "3x3", "S.S..S", "S.S.S/.O...", "S../.../..O", "SO.", "SS"] {
            for (rules, worker_count) in Rules::ALL.into_iter().zip([1, 4, 16].into_iter().cycle())
            {
                let root = GameSpec { position: board.parse().unwrap(), rules };
                let (mut tree, mut worker) = (ProofTree::default(), create_solver());
                let expected = solve_exhaustively(&root.position, rules);
                let frontier = loop {
                    let frontier = tree.find_frontier(&root, &mut create_solver(), worker_count);
                    assert!(frontier.bounds.range().contains(&expected), "{root}");
                    if frontier.tests.is_empty() {
                        break frontier;
                    }
                    for LeafTest { query, .. } in &frontier.tests {
                        let reached = worker.at_least(&query.board, rules, query.target, &control);
                        tree.record_result(query, rules, reached);
                    }
                };
                assert_eq!(frontier.bounds, Bounds::exactly(expected), "{root}");
                assert_eq!(frontier.best_move.is_some(), board != "SS");
                if let Some(mv) = frontier.best_move {
                    let (child, effect) = root.position.make_move_unchecked(mv, rules);
                    assert_eq!(effect.value(solve_exhaustively(&child, rules)), expected, "{root}");
                }
            }
        }
    }

    #[test]
    fn symmetric_images_and_transpositions_are_tested_once() {
        let root = GameSpec { position: "5x5".parse().unwrap(), rules: Rules::default() };
        let tests = ProofTree::default().find_frontier(&root, &mut create_solver(), 64).tests;
        let keys: HashSet<_> = tests.iter().map(|test| test.query.get_key(root.rules)).collect();
        assert!(tests.len() >= 64 && keys.len() == tests.len());
        let get_key = |board: &str| get_canonical_key(&board.parse().unwrap(), root.rules);
        assert_eq!(get_key("S../.../.O."), get_key("..S/O../..."));
    }
}
