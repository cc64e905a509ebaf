//! Self-play games that make training samples for the engine's networks.
//!
//! At each position a short search compares a few moves. The policy learns their ranking, and the
//! value heads learn the best move's value, corrected by the rest of the game as in TD(λ).

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::features::{AnalyzedState, Features};
use super::is_supported;
pub use super::outcome::Outcome;
use super::search::{Edge, Search};
pub use super::{DEPTH, EngineNetwork, decode_parameters};
use crate::eval;
use crate::game::{Letter, PackedMove, Position, Rules, Variant};
use crate::play::engine::candidates::Breadth;
use crate::play::engine::graph::{Graph, Incidence, PASS};
use crate::play::engine::root::list_root_candidates;
use crate::play::heuristic::choose_heuristic_move;
use crate::play::rng::GameRng;
use crate::play::{Player, Situation};

const GRIDS: [&str; 12] =
    ["3x10", "5x5", "5x6", "6x6", "6x6", "5x9", "6x7", "6x8", "7x7", "7x7", "8x8", "9x9"];
/// At each position this many moves are sampled from the policy, and one uniformly.
const SAMPLED_MOVE_COUNT: usize = 5;
/// The simulations that follow those of the sampled moves.
const SIMULATION_COUNT: usize = 8;
/// The temperature of the policy's target, in log-odds of the utility.
const TEMPERATURE: f32 = 0.2;
/// The λ of TD(λ).
const TRACE_DECAY: f32 = 0.7;
/// How often a game continues with any of the compared moves.
const EXPLORATION_RATE: f64 = 0.12;
/// A game ends with this probability at each position whose result is nearly certain.
const RESIGNATION_RATE: f64 = 0.3;
const RESIGNATION_LOG_ODDS: f32 = 2.6;

/// A position with the targets of the network's outputs.
pub struct Sample {
    /// The network's input.
    pub graph: eval::Graph,
    /// The target of the value heads.
    pub outcome: Outcome,
    /// The target probability of each compared move, by vertex and letter. `None` is the pass.
    pub policy: Vec<(Option<(usize, Letter)>, f32)>,
}

/// The move by which a game left the position of a sample.
struct Step {
    edge: Edge,
    /// The value of `edge` when it was chosen.
    value: Outcome,
    /// The weight with which later corrections of `value` apply to the sample.
    trace: f32,
}

/// A position from careful play, with the mover's lead.
fn sample_start(rules: Rules, rng: &mut GameRng) -> (Position, i32) {
    let grid = GRIDS.choose(rng).and_then(|grid| grid.parse().ok());
    let mut position: Position = grid.expect("it is a grid");
    // Games under Simple rules are decided earliest.
    let area = position.empty_count();
    let max_count =
        if rules.variant() == Variant::Simple { area * 7 / 10 + 18 } else { area / 2 + 16 };
    let empty_count = rng.random_range(20..=max_count).min(52);
    while position.empty_count() > empty_count && !position.is_over(rules) {
        let mv = choose_heuristic_move(Player::Careful, &position, rules, rng);
        position = position.make_move_unchecked(mv, rules).0;
    }
    let has_lead = !rules.variant().is_sudden_death() && rng.random_bool(0.15);
    (position, if has_lead { rng.random_range(-4..=4) } else { 0 })
}

/// The samples of the game with this `seed`. There may be none.
pub fn play_training_game(network: &EngineNetwork, rules: Rules, seed: u64) -> Vec<Sample> {
    let rng = &mut GameRng::seed_from_u64(seed);
    let (position, lead) = sample_start(rules, rng);
    let incidence = Incidence::new(&position, rules);
    if position.is_over(rules) || !is_supported(&incidence) {
        return Vec::new();
    }
    let (graph, mut features) = (Graph::new(&incidence), Features::new());
    let situation = Situation { scores: &[lead, 0], ..Situation::level(&position, rules) };
    let root_moves = list_root_candidates(&graph, situation, Breadth::Full);
    let mut search = Search::new(&graph, rules, network, lead, root_moves);
    let (mut samples, mut steps, mut node) = (Vec::new(), Vec::new(), 0);
    while !search.get_edges(node).is_empty() {
        compare_moves(&mut search, node, rng);
        let edges = search.get_visited_edges(node);
        let get_log_odds = |edge| {
            let utility = search.get_edge_value(edge).get_utility();
            (utility / (1.0 - utility)).ln()
        };
        let best = edges.iter().max_by(|a, b| get_log_odds(a).total_cmp(&get_log_odds(b)));
        let best = best.expect("a move was compared");
        let get_weight = |edge| ((get_log_odds(edge) - get_log_odds(best)) / TEMPERATURE).exp();
        let total_weight: f32 = edges.iter().map(get_weight).sum();

        let (state, lead) = (search.nodes[node].state, search.nodes[node].lead);
        features.extract(&graph, &AnalyzedState::new(&graph, rules, state, lead));
        let get_vertex = |mv: PackedMove| {
            (mv != PASS).then(|| (features.vertex_of_cell[mv.index()].into(), mv.letter()))
        };
        let policy =
            edges.iter().map(|edge| (get_vertex(edge.mv), get_weight(edge) / total_weight));
        let outcome = search.get_edge_value(best);
        samples.push(Sample { graph: features.input.clone(), outcome, policy: policy.collect() });

        let is_exploring = rng.random_bool(EXPLORATION_RATE);
        let get_draw_weight =
            |index: &usize| if is_exploring { 1.0 } else { get_weight(&edges[*index]).powi(2) };
        let indices: Vec<_> = (0..edges.len()).collect();
        let edge =
            &edges[*indices.choose_weighted(rng, get_draw_weight).expect("`best` has weight 1")];
        let trace = TRACE_DECAY * get_weight(edge);
        steps.push(Step { edge: *edge, value: search.get_edge_value(edge), trace });
        node = edge.child as usize;
        if get_log_odds(best).abs() > RESIGNATION_LOG_ODDS && rng.random_bool(RESIGNATION_RATE) {
            break;
        }
    }
    let mut later = search.nodes[node].value;
    for (sample, Step { edge, value, trace }) in samples.iter_mut().zip(steps).rev() {
        let correction = later.flip_if(edge.is_flipped).add_scaled(value, -1.0);
        later =
            Outcome(sample.outcome.add_scaled(correction, trace).0.map(|it| it.clamp(0.0, 1.0)));
        sample.outcome = later;
    }
    samples
}

/// Visits a sample of the moves of `node`, and then those that the search selects.
fn compare_moves(search: &mut Search, node: usize, rng: &mut GameRng) {
    let edges = search.get_edges(node).to_vec();
    let sample = edges.sample_weighted(rng, SAMPLED_MOVE_COUNT, |edge| edge.prior + 1e-6);
    let mut moves: Vec<_> = sample.expect("priors are positive").map(|edge| edge.mv).collect();
    moves.extend(edges.choose(rng).map(|edge| edge.mv));
    moves.into_iter().for_each(|mv| search.run_simulation(node, Some(mv)));
    for _ in 0..SIMULATION_COUNT {
        if !search.nodes[node].is_decided {
            search.run_simulation(node, None);
        }
    }
}
