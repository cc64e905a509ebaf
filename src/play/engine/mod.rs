//! The engine. `docs/estimates.md` describes it and has its measured strength.
//!
//! For each move, [`schedule`] selects among five methods:
//!
//! 1. [`endgame`]: the exact solver, if it is likely to finish. The engine then gives up no point.
//! 2. [`opening`]: a policy without search, while no search can see the end.
//! 3. [`neural`]: a search guided by a network, which ranks the [`candidates`].
//! 4. [`mcts`]: a Monte Carlo search with [`playout`]s, which ranks them where no network applies.
//! 5. [`selective`]: a forward-pruned alpha-beta search, which tests that ranking.
//!
//! The second and the fifth apply only to two players under General rules with the bonus. The
//! exact solver may spend the node budget, and so may each of the other searches.

mod candidates;
mod chain;
mod cores;
mod endgame;
mod estimate;
mod graph;
mod mcts;
mod neural;
mod opening;
mod playout;
mod reward;
mod root;
mod schedule;
mod selective;

use std::sync::atomic::AtomicBool;

use endgame::EndgameSolver;
pub use estimate::{EstimateLimits, MoveEstimate, estimate_moves};
use graph::Incidence;
pub use neural::training;
use rand::seq::SliceRandom;
use schedule::Schedule;
pub use schedule::is_likely_solvable;

use super::heuristic::choose_heuristic_move;
use super::rng::GameRng;
use super::{Player, Situation, is_cancelled};
use crate::game::Move;
use crate::solve::Solution;

/// The version of the engine's play. It increases whenever the same seed and budget can give other
/// games, so results of two versions must not be pooled.
pub const ENGINE_VERSION: u32 = 2;

/// The table of the perfect player. Its moves do not depend on the size, and its time hardly does.
const PERFECT_TABLE_BYTES: u64 = 16 << 20;

/// Numbers of empty cells from which an engine searches to the end of the game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Horizons {
    /// For the exact solver.
    pub solver: usize,
    /// For the selective search.
    pub selective: usize,
}

/// Limits that keep the engine from seeing more of a small position than it does of a large one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EngineLimits {
    /// The most empty cells at which each search may be called.
    pub horizons: Horizons,
    /// The node budget of the tree search and of the selective search.
    pub search_nodes: u64,
}

/// The engine, with the state that it keeps from move to move.
pub(super) struct Engine {
    node_budget: u64,
    solver: EndgameSolver,
    pub limits: EngineLimits,
    /// The most empty cells at which the solver has finished, and the selective search has run.
    pub horizons: Horizons,
}

impl Engine {
    /// The budget of the perfect player.
    pub const UNLIMITED: u64 = u64::MAX;

    pub fn new(node_budget: u64) -> Self {
        let horizons = Horizons { solver: usize::MAX, selective: usize::MAX };
        Self {
            node_budget,
            solver: EndgameSolver::new(get_table_bytes(node_budget)),
            limits: EngineLimits { horizons, search_nodes: node_budget },
            horizons: Horizons::default(),
        }
    }

    /// An upper bound on the bytes that an engine with `node_budget` allocates.
    pub fn get_max_bytes(node_budget: u64) -> u64 {
        let search_bytes =
            mcts::get_max_bytes(node_budget / 2).max(selective::get_table_bytes(node_budget));
        // A smaller position gets more simulations, but its nodes have fewer edges in proportion.
        let search_bytes = search_bytes.max(neural::get_max_bytes(node_budget / 75));
        get_table_bytes(node_budget) + if node_budget == Self::UNLIMITED { 0 } else { search_bytes }
    }

    /// The move in `situation`, which is not over, or `None` if `cancel` was set.
    pub fn choose_move(
        &mut self,
        situation: Situation,
        rng: &mut GameRng,
        cancel: Option<&AtomicBool>,
    ) -> Option<Move> {
        let mv = if self.node_budget == Self::UNLIMITED {
            let solution = self.solve(situation, cancel)?;
            self.choose_optimal_move(situation, &solution, Vec::new(), rng, cancel)?
        } else {
            self.search(situation, rng, cancel)?
        };
        (!is_cancelled(cancel)).then_some(mv)
    }

    fn search(
        &mut self,
        situation: Situation,
        rng: &mut GameRng,
        cancel: Option<&AtomicBool>,
    ) -> Option<Move> {
        let Situation { position, rules, .. } = situation;
        let (incidence, empty_count) = (Incidence::new(position, rules), position.empty_count());
        let EngineLimits { horizons: max_horizons, search_nodes } = self.limits;
        let schedule = Schedule::new(situation, &incidence, self.node_budget, search_nodes);
        let rank_moves = |rng: &mut GameRng| match (schedule.simulation_count, schedule.network) {
            (0, _) => Vec::new(),
            (count, Some(network)) => {
                neural::rank_moves(network, situation, &incidence, count, rng, cancel)
            }
            (count, None) => root::rank_candidate_moves(situation, &incidence, count, rng, cancel),
        };

        if schedule.tries_solver
            && empty_count <= max_horizons.solver
            && let Some(solution) = self.solve(situation, cancel)
        {
            // Any optimal move will do in a won game. In others the tree search chooses among
            // them, since it prefers those after which the opponent can go wrong.
            let is_won = situation.get_lead() + solution.value.bounds().lower > 0;
            let preferred_moves = if is_won { Vec::new() } else { rank_moves(rng) };
            return self.choose_optimal_move(situation, &solution, preferred_moves, rng, cancel);
        }
        if schedule.is_opening {
            return Some(opening::choose_opening_move(position, rules, search_nodes, rng));
        }
        let mut moves = rank_moves(rng);
        if schedule.has_selective_search && empty_count <= max_horizons.selective {
            self.horizons.selective = self.horizons.selective.max(empty_count);
            if moves.is_empty() {
                moves.push(choose_heuristic_move(Player::Careful, position, rules, rng));
            }
            let mv = root::find_selective_move(situation, &incidence, &moves, search_nodes, cancel);
            return mv.or(Some(moves[0]));
        }
        let careful_move = || choose_heuristic_move(Player::Careful, position, rules, rng);
        Some(moves.first().copied().unwrap_or_else(careful_move))
    }

    /// A solution that the engine must follow: an exact one, or one with a move that cannot lose.
    fn solve(&mut self, situation: Situation, cancel: Option<&AtomicBool>) -> Option<Solution> {
        let Situation { position, rules, .. } = situation;
        let solution = self.solver.solve(position, rules, self.node_budget, cancel);
        solution.best_move?;
        if solution.value.exact().is_some() {
            self.horizons.solver = self.horizons.solver.max(position.empty_count());
            return Some(solution);
        }
        (situation.get_lead() + solution.value.bounds().lower >= 0).then_some(solution)
    }

    /// The first optimal move of `preferred_moves` followed by all moves in random order.
    fn choose_optimal_move(
        &mut self,
        situation: Situation,
        solution: &Solution,
        preferred_moves: Vec<Move>,
        rng: &mut GameRng,
        cancel: Option<&AtomicBool>,
    ) -> Option<Move> {
        let Situation { position, rules, .. } = situation;
        let mut all_moves: Vec<_> = position.moves().collect();
        all_moves.shuffle(rng);
        let moves = preferred_moves.into_iter().chain(all_moves);
        self.solver.find_first_optimal(position, rules, solution, moves, cancel)
    }
}

/// The size of the solver's table. It depends only on `node_budget`, so that games are repeatable.
fn get_table_bytes(node_budget: u64) -> u64 {
    match node_budget {
        Engine::UNLIMITED => PERFECT_TABLE_BYTES,
        _ => node_budget.saturating_mul(64).clamp(1 << 16, 1 << 28).next_power_of_two(),
    }
}

#[cfg(test)]
mod tests;
