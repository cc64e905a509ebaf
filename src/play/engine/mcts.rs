//! Monte Carlo graph search for any number of seats, each of which maximises its own reward.
//!
//! Transpositions share a node. Visit counts belong to edges, and a node's value is the mean of its
//! children's current values, weighted by those counts. Under sudden death, decided positions
//! propagate as in MCTS-Solver. Only `+`, `-`, `*`, `/` and `sqrt` are applied to floats. IEEE 754
//! defines their results exactly, so a search is the same on every platform.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};
use rand::seq::SliceRandom;

use super::candidates::{Breadth, CandidateFilter};
use super::graph::{Graph, IndexSet, PASS, State};
use super::playout::Playout;
use super::reward::{Rewards, Scoreboard};
use crate::game::{PackedMove, Rules, Turn, dispatch_popcnt};
use crate::play::Situation;
use crate::play::rng::GameRng;

/// No node is expanded once there are this many edges. Further playouts refine the leaves.
const MAX_EDGES: usize = 1 << 20;
/// The playouts from a leaf before it is expanded.
const VISITS_TO_EXPAND: u32 = 3;
/// The visits after which a node gets its [wide](Breadth::Wide) set of moves.
const VISITS_TO_WIDEN: u32 = 40;
/// The weight of the exploration term, for rewards from 0 to 1.
const EXPLORATION: f32 = 0.2;

/// An upper bound on the bytes that a search of `simulation_count` simulations allocates.
pub fn get_max_bytes(simulation_count: u64) -> u64 {
    let node_count = simulation_count.min(MAX_EDGES as u64);
    let edge_count = simulation_count.saturating_mul(16).min(MAX_EDGES as u64);
    let node_bytes = size_of::<Node>() + size_of::<(u64, u32)>();
    2 * (node_count * node_bytes as u64 + edge_count * size_of::<Edge>() as u64)
}

#[derive(Clone, Default)]
struct Node {
    value: Rewards,
    visits: u32,
    edges: Range<u32>,
    /// Whether `value` is final.
    is_decided: bool,
}

#[derive(Clone, Copy)]
struct Edge {
    mv: PackedMove,
    /// An index into the nodes, which is valid once `visits` is positive.
    child: u32,
    visits: u32,
    inverse_sqrt_visits: f32,
}

impl Edge {
    const fn new(mv: PackedMove) -> Self {
        Self { mv, child: 0, visits: 0, inverse_sqrt_visits: 0.0 }
    }
}

/// What the search has found for one of the root's moves.
#[derive(Clone, Copy)]
pub struct RootMoveStats {
    pub mv: PackedMove,
    /// The mover's mean reward, less a penalty for few visits.
    pub lower_confidence_bound: f32,
    /// The mover's mean margin from the root on.
    pub margin: f32,
}

/// A search from the root of a graph.
pub struct Mcts<'a, B> {
    graph: &'a Graph<B>,
    rules: Rules,
    root_scoreboard: Scoreboard,
    /// The root is the first node, and its edges are the first edges.
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    node_by_hash: HashMap<u64, u32>,
    /// The inner nodes of the current descent, each with its seat to move.
    path: Vec<(usize, usize)>,
    move_buffer: Vec<PackedMove>,
    playout: Playout,
}

impl<'a, B: IndexSet> Mcts<'a, B> {
    /// A search that considers only `root_moves` at the root.
    pub fn new(graph: &'a Graph<B>, situation: Situation, root_moves: &[PackedMove]) -> Self {
        Self {
            graph,
            rules: situation.rules,
            root_scoreboard: Scoreboard::new(situation),
            nodes: vec![Node { edges: 0..root_moves.len() as u32, ..Node::default() }],
            edges: root_moves.iter().copied().map(Edge::new).collect(),
            node_by_hash: HashMap::new(),
            path: Vec::new(),
            move_buffer: Vec::new(),
            playout: Playout::new(situation.rules, situation.scores.len()),
        }
    }

    /// Whether the root's value is final.
    pub fn is_decided(&self) -> bool {
        self.nodes[0].is_decided
    }

    /// The root's moves that have been visited, in their original order.
    pub fn list_root_stats(&self) -> impl Iterator<Item = RootMoveStats> {
        self.get_edges(0).iter().filter(|edge| edge.visits > 0).map(|edge| {
            let child = &self.nodes[edge.child as usize];
            let penalty = if child.is_decided { 0.0 } else { 0.5 * edge.inverse_sqrt_visits };
            RootMoveStats {
                mv: edge.mv,
                lower_confidence_bound: child.value.by_seat[0] - penalty,
                margin: child.value.root_margin - self.root_scoreboard.get_margin(0),
            }
        })
    }

    /// Plays one game from the root: through the move with `root_move_index`, if that is given.
    pub fn run_simulation(&mut self, root_move_index: Option<usize>, rng: &mut GameRng) {
        dispatch_popcnt!(self.run_simulation_impl(root_move_index, rng));
    }

    #[inline(always)]
    fn run_simulation_impl(&mut self, mut forced_edge: Option<usize>, rng: &mut GameRng) {
        let (mut state, mut scoreboard, mut node) = (self.graph.root, self.root_scoreboard, 0);
        self.path.clear();
        loop {
            self.path.push((node, scoreboard.seat));
            let edge =
                forced_edge.take().unwrap_or_else(|| self.select_edge(node, scoreboard.seat));
            let mv = self.edges[edge].mv;
            let effect = self.rules.effect(self.graph.count_points(&state, mv));
            if mv == PASS {
                state = self.graph.remove_dead_cells(state);
            }
            state = self.graph.make_move(&state, mv);
            scoreboard.apply(effect);
            let is_over = effect.turn == Turn::GameOver || state.live_lines().is_empty();
            node = self.follow_edge(edge, &state, &scoreboard, is_over);
            let Node { visits, is_decided, ref edges, .. } = self.nodes[node];
            if is_decided {
                break;
            }
            let has_capacity = self.edges.len() < MAX_EDGES;
            if edges.is_empty() && (visits < VISITS_TO_EXPAND || !has_capacity) {
                let points = self.playout.run(self.graph, state, scoreboard.seat, rng);
                let leaf = &mut self.nodes[node];
                leaf.visits += 1;
                leaf.value.add_to_mean(scoreboard.get_rewards(points), leaf.visits);
                break;
            }
            if edges.is_empty() || (visits == VISITS_TO_WIDEN && self.rules.bonus() && has_capacity)
            {
                state = self.graph.remove_dead_cells(state);
                self.expand(node, &state, &scoreboard, rng);
            }
        }
        while let Some((node, seat)) = self.path.pop() {
            self.backpropagate(node, seat);
        }
    }

    /// Counts a visit to `edge`, and returns its child, which is created at the first visit.
    #[inline(always)]
    fn follow_edge(
        &mut self,
        edge: usize,
        state: &State<B>,
        scoreboard: &Scoreboard,
        is_over: bool,
    ) -> usize {
        let edge = &mut self.edges[edge];
        if edge.visits == 0 {
            let hash = state.compute_hash(scoreboard.compute_hash(state.empty_count()));
            edge.child = *self.node_by_hash.entry(hash).or_insert_with(|| {
                let value =
                    if is_over { scoreboard.get_rewards([0; _]) } else { Rewards::default() };
                self.nodes.push(Node { value, is_decided: is_over, ..Node::default() });
                self.nodes.len() as u32 - 1
            });
        }
        edge.visits += 1;
        edge.inverse_sqrt_visits = 1.0 / (edge.visits as f32).sqrt();
        edge.child as usize
    }

    /// Gives `node` the candidates that it lacks, in random order, after the edges that it has.
    #[inline(always)]
    fn expand(
        &mut self,
        node: usize,
        state: &State<B>,
        scoreboard: &Scoreboard,
        rng: &mut GameRng,
    ) {
        let Range { start, end } = self.nodes[node].edges;
        let filter = CandidateFilter {
            rules: self.rules,
            breadth: if start == end { Breadth::Narrow } else { Breadth::Wide },
            has_pass: scoreboard.reduce_cell_count(state.spare_count) > 0,
            lead: scoreboard.get_lead(),
        };
        filter.generate(self.graph, state, &mut self.move_buffer);
        let old_edges = &self.edges[start as usize..end as usize];
        self.move_buffer.retain(|&mv| old_edges.iter().all(|edge| edge.mv != mv));
        if !self.move_buffer.is_empty() {
            let first_edge = self.edges.len() as u32;
            self.move_buffer.shuffle(rng);
            self.edges.extend_from_within(start as usize..end as usize);
            self.edges.extend(self.move_buffer.iter().copied().map(Edge::new));
            self.nodes[node].edges = first_edge..self.edges.len() as u32;
        }
    }

    #[inline(always)]
    fn get_edges(&self, node: usize) -> &[Edge] {
        let Range { start, end } = self.nodes[node].edges;
        &self.edges[start as usize..end as usize]
    }

    /// The first unvisited edge, or else the one with the highest upper confidence bound for `seat`.
    #[inline(always)]
    fn select_edge(&self, node: usize, seat: usize) -> usize {
        let (edges, first_edge) = (self.get_edges(node), self.nodes[node].edges.start as usize);
        if edges[edges.len() - 1].visits == 0 {
            return first_edge + edges.partition_point(|edge| edge.visits > 0);
        }
        // The fourth root stands in for UCB1's square root of a logarithm.
        let exploration = EXPLORATION * (self.nodes[node].visits as f32).sqrt().sqrt();
        let (mut best, mut max_bound) = (0, f32::MIN);
        for (index, edge) in edges.iter().enumerate() {
            let child = &self.nodes[edge.child as usize];
            let weight = if child.is_decided { 0.0 } else { exploration };
            let bound = child.value.by_seat[seat] + weight * edge.inverse_sqrt_visits;
            (best, max_bound) = std::hint::select_unpredictable(
                bound > max_bound,
                (index, bound),
                (best, max_bound),
            );
        }
        first_edge + best
    }

    /// Recomputes the value of `node`, where `seat` moves, from its children.
    #[inline(always)]
    fn backpropagate(&mut self, node: usize, seat: usize) {
        let edges = self.get_edges(node);
        let (mut sum, mut edge_visits) = (Rewards::default(), 0);
        let (mut best_decided, mut decided_count) = (None::<&Rewards>, 0);
        for edge in edges.iter().take_while(|edge| edge.visits > 0) {
            let child = &self.nodes[edge.child as usize];
            sum.add_scaled(&child.value, edge.visits as f32);
            edge_visits += edge.visits;
            if child.is_decided {
                decided_count += 1;
                if best_decided.is_none_or(|best| child.value.by_seat[seat] > best.by_seat[seat]) {
                    best_decided = Some(&child.value);
                }
            }
        }
        let is_win = |value: &Rewards| value.by_seat[seat] >= self.root_scoreboard.max_reward;
        let final_value = best_decided.copied().filter(|value| {
            self.rules.variant().is_sudden_death()
                && (decided_count == edges.len() || is_win(value))
        });
        let mut mean = Rewards::default();
        mean.add_scaled(&sum, 1.0 / edge_visits as f32);
        let node = &mut self.nodes[node];
        node.visits += 1;
        (node.value, node.is_decided) = (final_value.unwrap_or(mean), final_value.is_some());
    }
}
