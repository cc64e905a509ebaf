//! Which searches a position gets, and how much of the node budget each may spend.
//!
//! The cost of a search to the end grows exponentially with the live cells, so each *reach* here is
//! linear in the logarithm of the budget.

use super::chain::has_chains;
use super::graph::Incidence;
use super::neural::{EngineNetwork, select_network};
use super::root::MAX_SELECTIVE_WORDS;
use crate::game::{Position, Rules, Variant};
use crate::play::Situation;

/// A simulation counts as one node for this many live cells.
const CELLS_PER_SIMULATION_NODE: usize = 8;

/// The selective search starts at this many live cells, plus [`SELECTIVE_CELLS_PER_DECADE`] for each
/// factor of ten in the budget.
const SELECTIVE_BASE_REACH: f64 = 14.5;
const SELECTIVE_CELLS_PER_DECADE: f64 = 3.0;
/// The opening also ends once the unpoisoned live cells are this many fewer than that reach.
const OPENING_END_MARGIN: f64 = 6.5;

/// The base-10 logarithm of `count`, rounded down to a multiple of 0.15. The system's `log10` may
/// round differently from one platform to the next.
fn approximate_log10(count: u64) -> f64 {
    f64::from(u128::from(count.max(1)).pow(2).ilog2()) * std::f64::consts::LOG10_2 / 2.0
}

/// Whether the exact solver finishes a typical position of this size within `node_budget` nodes.
fn is_typically_solvable(incidence: &Incidence, rules: Rules, node_budget: u64) -> bool {
    let cells_per_decade = match (rules.variant(), rules.bonus()) {
        (Variant::General, true) => 3.6,
        (Variant::General, false) | (Variant::Reverse, true) => 2.6,
        (Variant::Reverse, false) => 3.1,
        (Variant::Simple, _) => 5.4,
        (Variant::Misere, _) => 4.5,
    };
    let reach = cells_per_decade * (approximate_log10(node_budget) + 1.0);
    let lines_per_cell =
        if has_chains(rules) || rules.variant() == Variant::Simple { 1.2 } else { 1.4 };
    // Strips and other sparse boards fall into parts, and are solved from many more cells.
    incidence.live_cells.len() as f64 <= reach
        || incidence.line_count() as f64 <= lines_per_cell * reach
}

/// Whether the exact solver has more than a remote chance to finish within `node_budget` nodes.
pub fn is_likely_solvable(position: &Position, rules: Rules, node_budget: u64) -> bool {
    is_typically_solvable(&Incidence::new(position, rules), rules, node_budget.saturating_mul(10))
}

/// The nodes that one simulation counts as.
pub fn get_simulation_cost(incidence: &Incidence) -> u64 {
    let cell_cost = incidence.live_cells.len().div_ceil(CELLS_PER_SIMULATION_NODE).max(2);
    (cell_cost * incidence.word_count().div_ceil(4)) as u64
}

/// The nodes that one evaluation by a network counts as.
fn get_evaluation_cost(incidence: &Incidence) -> u64 {
    incidence.live_cells.len() as u64 * 5 / 4 + 5
}

/// The searches for one move.
pub struct Schedule {
    pub tries_solver: bool,
    /// Whether the [opening policy](super::opening) chooses, unless the solver has.
    pub is_opening: bool,
    pub simulation_count: u64,
    pub has_selective_search: bool,
    /// The network that replaces the playouts.
    pub network: Option<&'static EngineNetwork>,
}

impl Schedule {
    /// The schedule for `solver_nodes` in the exact solver and `search_nodes` in the other searches.
    pub fn new(
        situation: Situation,
        incidence: &Incidence,
        solver_nodes: u64,
        search_nodes: u64,
    ) -> Self {
        let Situation { position, rules, scores, .. } = situation;
        let (is_duel, live_count) = (scores.len() == 2, incidence.live_cells.len());
        let is_selective_game = is_duel && has_chains(rules);
        let network = select_network(situation, incidence);
        let is_sparse = incidence.line_count() <= live_count;
        // Where a network plays well, the solver tries only what it usually finishes. Elsewhere it
        // also makes attempts that usually fail. No network was trained on sparse boards.
        let assumed_solver_nodes = match rules.variant() {
            _ if is_selective_game => solver_nodes / 4,
            Variant::Simple if !is_sparse => solver_nodes / 80,
            _ if is_sparse || network.is_none() => solver_nodes.saturating_mul(30),
            _ => solver_nodes / 8,
        };
        let playout_count = search_nodes / get_simulation_cost(incidence);
        let simulation_count = match rules.variant() {
            _ if network.is_some() => search_nodes / get_evaluation_cost(incidence),
            _ if is_selective_game => playout_count / 10,
            Variant::General if rules.bonus() => playout_count / 3,
            _ => playout_count,
        };
        let reach =
            SELECTIVE_BASE_REACH + SELECTIVE_CELLS_PER_DECADE * approximate_log10(search_nodes);
        let is_within_reach = live_count.min(incidence.line_count()) as f64 <= reach;
        let count_free_cells = || (live_count - position.poisoned_cells(rules).len()) as f64;
        Self {
            tries_solver: is_duel && is_typically_solvable(incidence, rules, assumed_solver_nodes),
            is_opening: is_selective_game
                && !is_within_reach
                && count_free_cells() > reach - OPENING_END_MARGIN,
            network,
            simulation_count,
            has_selective_search: is_selective_game
                && is_within_reach
                && incidence.word_count() <= MAX_SELECTIVE_WORDS,
        }
    }
}
