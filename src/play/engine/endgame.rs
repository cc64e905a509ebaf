//! The engine's use of the exact solver.

use std::sync::atomic::AtomicBool;

use crate::game::{Move, Position, Rules};
use crate::play::is_move_at_least;
use crate::solve::{Budget, Control, Settings, Solution, Solver};

/// A single-threaded solver with a node budget for the current move.
pub struct EndgameSolver {
    solver: Solver,
    /// The solver's node count at which the budget is spent.
    node_limit: u64,
    /// Whether the last position was solved.
    was_solved: bool,
}

impl EndgameSolver {
    /// A solver whose table may grow to `table_bytes`.
    pub fn new(table_bytes: u64) -> Self {
        Self {
            solver: Solver::new(Settings::new(1, table_bytes)),
            node_limit: 0,
            was_solved: false,
        }
    }

    /// Solves `position`. `node_budget` also covers the next [`Self::find_first_optimal`].
    pub fn solve(
        &mut self,
        position: &Position,
        rules: Rules,
        node_budget: u64,
        cancel: Option<&AtomicBool>,
    ) -> Solution {
        // Clearing lets the solver pack the smaller position into fewer words. That gains more
        // than the table of an unfinished search is worth.
        if !self.was_solved && position.shape().area() >= 32 {
            self.solver.clear();
        }
        self.node_limit = self.solver.nodes().saturating_add(node_budget);
        let control = self.get_control(cancel);
        let solution = self.solver.solve(position, rules, &control);
        self.was_solved = solution.value.exact().is_some();
        solution
    }

    /// The first of `preferred_moves` that is proven to reach the lower bound of `solution`, or else
    /// the solution's own best move. Once the budget is spent, only table hits count as proofs.
    pub fn find_first_optimal(
        &mut self,
        position: &Position,
        rules: Rules,
        solution: &Solution,
        preferred_moves: impl IntoIterator<Item = Move>,
        cancel: Option<&AtomicBool>,
    ) -> Option<Move> {
        let (best_move, target) = (solution.best_move?, solution.value.bounds().lower);
        let is_optimal = |&mv: &Move| {
            let control = self.get_control(cancel);
            is_move_at_least(&mut self.solver, position, rules, mv, target, &control) == Some(true)
        };
        let mut earlier_moves = preferred_moves.into_iter().take_while(|&mv| mv != best_move);
        earlier_moves.find(is_optimal).or(Some(best_move))
    }

    fn get_control<'a>(&self, cancel: Option<&'a AtomicBool>) -> Control<'a> {
        let nodes = Some(self.node_limit.saturating_sub(self.solver.nodes()));
        Control { cancel, ..Budget { nodes, time: None }.into() }
    }
}
