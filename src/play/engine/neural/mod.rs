//! The engine's networks, and the search that they guide.
//!
//! They have the [architecture](crate::eval::Architecture) of the solver's large network, but their own
//! weights: those learn the result of a game from self-play, and not the cost of a proof.
//! `examples/train_engine` makes them.

mod evaluator;
mod features;
mod outcome;
mod search;
pub mod training;

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use rand::RngExt;
pub use search::get_max_bytes;
use search::{Edge, MAX_SIMULATIONS, Search};

use super::candidates::Breadth;
use super::graph::{Graph, Incidence};
use super::root::list_root_candidates;
use crate::eval::Network;
use crate::game::{Move, MultiWord, Rules, Variant};
use crate::play::rng::GameRng;
use crate::play::{Situation, is_cancelled};

/// A network of 32 channels.
pub type EngineNetwork = Network<2>;
/// The number of layers.
pub const DEPTH: usize = 6;

/// The sets of cells and of lines. The network takes most of the time, so one width serves.
type Cells = MultiWord<u64, 2>;
/// The most live cells of a position that the networks evaluate.
const MAX_CELLS: usize = 64;

/// Under Simple rules playouts do better on a board of more cells, until [`LATE_SIMPLE_CELLS`] live
/// cells are left.
const MAX_SIMPLE_AREA: usize = 56;
const LATE_SIMPLE_CELLS: usize = 32;

/// The most by which a prior at the root is scaled at random. It is what varies the games.
const PRIOR_NOISE: f32 = 0.4;
/// A search stops after an eighth of its budget if the root's utility is this far from ½.
const CLEAR_ADVANTAGE: f32 = 0.44;
/// What a move at the root loses in rank if it has one visit.
const VISIT_PENALTY: f32 = 0.3;

/// The parameters in a weight file, which holds nothing but little-endian `i16`s.
pub fn decode_parameters(bytes: &[u8]) -> Vec<i16> {
    bytes.as_chunks().0.iter().copied().map(i16::from_le_bytes).collect()
}

/// The built-in network for `rules`. It is decoded on first use.
///
/// A rule set has one only if that beat the playouts in matches.
fn get_network(rules: Rules) -> Option<&'static EngineNetwork> {
    static NETWORKS: [OnceLock<EngineNetwork>; 3] = [const { OnceLock::new() }; 3];
    let (index, bytes): (_, &[u8]) = match (rules.variant(), rules.bonus()) {
        (Variant::General, true) | (Variant::Reverse, false) | (Variant::Misere, _) => return None,
        (Variant::General, false) => (0, include_bytes!("weights/general-no-bonus.weights")),
        (Variant::Simple, _) => (1, include_bytes!("weights/simple.weights")),
        (Variant::Reverse, true) => (2, include_bytes!("weights/reverse.weights")),
    };
    Some(NETWORKS[index].get_or_init(|| Network::new(DEPTH, &decode_parameters(bytes))))
}

/// Whether the position has a live line, and is small enough for the networks.
fn is_supported(incidence: &Incidence) -> bool {
    (1..=MAX_CELLS).contains(&incidence.live_cells.len()) && incidence.word_count() <= 2
}

/// The network that can search `situation`, if there is one.
pub fn select_network(
    situation: Situation,
    incidence: &Incidence,
) -> Option<&'static EngineNetwork> {
    let Situation { position, rules, scores, .. } = situation;
    let is_too_early = rules.variant() == Variant::Simple
        && position.shape().area() > MAX_SIMPLE_AREA
        && incidence.live_cells.len() > LATE_SIMPLE_CELLS;
    get_network(rules).filter(|_| scores.len() == 2 && is_supported(incidence) && !is_too_early)
}

/// The candidate moves, best first, after up to `simulation_count` simulations with the `network`
/// of [`select_network`].
pub fn rank_moves(
    network: &EngineNetwork,
    situation: Situation,
    incidence: &Incidence,
    simulation_count: u64,
    rng: &mut GameRng,
    cancel: Option<&AtomicBool>,
) -> Vec<Move> {
    let (graph, rules) = (Graph::new(incidence), situation.rules);
    let moves = list_root_candidates(&graph, situation, Breadth::Full);
    if let [mv] = moves[..] {
        return vec![incidence.unpack(mv)];
    }
    let lead = if rules.variant().is_sudden_death() { 0 } else { situation.get_lead() };
    let mut search = Search::new(&graph, rules, network, lead, moves);
    search.perturb_root(|| rng.random_range(1.0 - PRIOR_NOISE..1.0 + PRIOR_NOISE));
    let simulation_count = simulation_count.min(MAX_SIMULATIONS);
    for index in 0..simulation_count {
        let root = &search.nodes[0];
        let is_clear = index > simulation_count / 8
            && (root.value.get_utility() - 0.5).abs() > CLEAR_ADVANTAGE;
        if root.is_decided || is_clear || is_cancelled(cancel) {
            break;
        }
        search.run_simulation(0, None);
    }
    // A lower confidence bound on the utility.
    let get_bound = |edge: &Edge| {
        let is_decided = search.nodes[edge.child as usize].is_decided;
        let penalty = if is_decided { 0.0 } else { VISIT_PENALTY / (edge.visits as f32).sqrt() };
        search.get_edge_value(edge).get_utility() - penalty
    };
    let mut edges = search.get_edges(0).to_vec();
    edges[..search.get_visited_edges(0).len()]
        .sort_by(|a, b| get_bound(b).total_cmp(&get_bound(a)));
    edges.iter().map(|edge| incidence.unpack(edge.mv)).collect()
}
