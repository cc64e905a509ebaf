//! A best-first search for two players, guided by the network's policy and values (PUCT).
//!
//! Transpositions share a node, and a node's value is recomputed from its children's at each visit.
//! Results that the core decides propagate as in MCTS-Solver. They are no proofs, since the
//! [candidates](CandidateFilter) omit moves.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};
use libm::expf;

use super::evaluator::Evaluator;
use super::features::AnalyzedState;
use super::outcome::Outcome;
use super::{Cells, EngineNetwork, MAX_CELLS};
use crate::eval::Output;
use crate::game::{PackedMove, Rules, Turn, dispatch_popcnt};
use crate::play::engine::candidates::{Breadth, CandidateFilter};
use crate::play::engine::graph::{Graph, IndexSet, State};

/// The weight of the exploration term.
const EXPLORATION: f32 = 0.6;
/// An unvisited move is assumed to be this much worse than its node.
const FIRST_PLAY_PENALTY: f32 = 0.05;
/// The most simulations of a search, which bounds its memory.
pub const MAX_SIMULATIONS: u64 = 1 << 17;

/// An upper bound on the bytes that a search of `simulation_count` simulations allocates.
pub fn get_max_bytes(simulation_count: u64) -> u64 {
    let node_bytes =
        size_of::<Node>() + size_of::<(u64, u32)>() + 2 * MAX_CELLS * size_of::<Edge>();
    2 * simulation_count.min(MAX_SIMULATIONS) * node_bytes as u64
}

pub struct Node {
    pub state: State<Cells>,
    /// The mover's points minus the opponent's.
    pub lead: i32,
    /// The network's own opinion.
    evaluation: Outcome,
    pub value: Outcome,
    /// Whether `value` is final.
    pub is_decided: bool,
    /// The visited edges come first.
    edges: Range<u32>,
    visited_count: u32,
    visits: u32,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub mv: PackedMove,
    /// Whether the opponent is to move at `child`.
    pub is_flipped: bool,
    pub prior: f32,
    /// An index into the nodes, which is valid once `visits` is positive.
    pub child: u32,
    pub visits: u32,
}

/// The nodes that have been reached from the root of a graph. The root is node 0.
pub struct Search<'a> {
    graph: &'a Graph<Cells>,
    rules: Rules,
    evaluator: Evaluator<'a>,
    pub nodes: Vec<Node>,
    edges: Vec<Edge>,
    node_by_hash: HashMap<u64, u32>,
    path: Vec<usize>,
    move_buffer: Vec<PackedMove>,
}

impl<'a> Search<'a> {
    /// A search that considers only `root_moves` at the root, where the mover has `lead`.
    pub fn new(
        graph: &'a Graph<Cells>,
        rules: Rules,
        network: &'a EngineNetwork,
        lead: i32,
        root_moves: Vec<PackedMove>,
    ) -> Self {
        let mut search = Self {
            graph,
            rules,
            evaluator: Evaluator::new(network),
            nodes: Vec::new(),
            edges: Vec::new(),
            node_by_hash: HashMap::new(),
            path: Vec::new(),
            move_buffer: root_moves,
        };
        search.add_evaluated_node(&AnalyzedState::new(graph, rules, graph.root, lead));
        search
    }

    pub fn get_edges(&self, node: usize) -> &[Edge] {
        let Range { start, end } = self.nodes[node].edges;
        &self.edges[start as usize..end as usize]
    }

    #[inline(always)]
    pub fn get_visited_edges(&self, node: usize) -> &[Edge] {
        &self.edges[self.nodes[node].edges.start as usize..]
            [..self.nodes[node].visited_count as usize]
    }

    /// The value of the visited `edge` for the player who takes it.
    #[inline(always)]
    pub fn get_edge_value(&self, edge: &Edge) -> Outcome {
        self.nodes[edge.child as usize].value.flip_if(edge.is_flipped)
    }

    /// Multiplies the prior of each edge of the unvisited root by a factor from `get_factor`.
    pub fn perturb_root(&mut self, mut get_factor: impl FnMut() -> f32) {
        self.edges.iter_mut().for_each(|edge| edge.prior *= get_factor());
        self.edges.sort_by(|a, b| b.prior.total_cmp(&a.prior));
    }

    /// Descends from `node`, through `first_move` if that is given, and adds at most one node.
    pub fn run_simulation(&mut self, node: usize, first_move: Option<PackedMove>) {
        dispatch_popcnt!(self.run_simulation_impl(node, first_move));
    }

    #[inline(always)]
    fn run_simulation_impl(&mut self, mut node: usize, mut first_move: Option<PackedMove>) {
        loop {
            self.path.push(node);
            let find_edge = |mv| self.get_edges(node).iter().position(|edge| edge.mv == mv);
            let offset = first_move.take().and_then(find_edge);
            let offset = offset.unwrap_or_else(|| self.select_edge(node));
            let node_count = self.nodes.len();
            node = self.follow_edge(node, offset);
            if node == node_count || self.nodes[node].is_decided {
                break;
            }
        }
        while let Some(node) = self.path.pop() {
            self.backpropagate(node);
        }
    }

    /// The offset of the edge with the highest upper bound. Unvisited edges are sorted by prior.
    #[inline(always)]
    fn select_edge(&self, node: usize) -> usize {
        let Node { value, visits, visited_count, ref edges, .. } = self.nodes[node];
        let exploration = EXPLORATION * (visits as f32 + 1.0).sqrt();
        let (mut best, mut max_bound) = (visited_count as usize, f32::MIN);
        if best < edges.len() {
            let prior = self.edges[edges.start as usize + best].prior;
            max_bound = value.get_utility() - FIRST_PLAY_PENALTY + exploration * prior;
        }
        for (offset, edge) in self.get_visited_edges(node).iter().enumerate() {
            let bound = self.get_edge_value(edge).get_utility()
                + exploration * edge.prior / (edge.visits + 1) as f32;
            // Another visit to a decided child would add nothing.
            if bound > max_bound && !self.nodes[edge.child as usize].is_decided {
                (best, max_bound) = (offset, bound);
            }
        }
        best
    }

    /// Counts a visit to the edge of `node` at `offset`, and returns its child.
    #[inline(always)]
    fn follow_edge(&mut self, node: usize, offset: usize) -> usize {
        let Node { ref edges, visited_count, state, lead, .. } = self.nodes[node];
        let (start, is_exhausted) = (edges.start as usize, offset == edges.len());
        // Transpositions can decide every child between two visits.
        let mut index = start + if is_exhausted { 0 } else { offset };
        if self.edges[index].visits == 0 {
            let first_unvisited = start + visited_count as usize;
            self.edges[first_unvisited..=index].rotate_right(1);
            index = first_unvisited;
            let (child, is_flipped) = self.find_child(state, lead, self.edges[index].mv);
            self.edges[index] = Edge { child, is_flipped, ..self.edges[index] };
            self.nodes[node].visited_count += 1;
        }
        self.edges[index].visits += 1;
        self.edges[index].child as usize
    }

    /// The node after `mv`, and whether the turn has passed.
    #[inline(always)]
    fn find_child(
        &mut self,
        mut state: State<Cells>,
        mut lead: i32,
        mv: PackedMove,
    ) -> (u32, bool) {
        let (graph, rules) = (self.graph, self.rules);
        let effect = rules.effect(graph.count_points(&state, mv));
        (state, lead) = (graph.make_move(&state, mv), lead + effect.gain);
        if effect.turn == Turn::GameOver {
            return (self.add_decided_node(state, lead), false);
        }
        let is_flipped = effect.turn == Turn::Passes;
        lead = if is_flipped { -lead } else { lead };
        let hash =
            state.compute_hash((lead as u64).mix_into(0) ^ u64::from(state.empty_count() % 2));
        if let Some(&node) = self.node_by_hash.get(&hash) {
            return (node, is_flipped);
        }
        let analyzed = AnalyzedState::new(graph, rules, graph.remove_dead_cells(state), lead);
        let AnalyzedState { ref state, core, locked_cells, .. } = analyzed;
        let node = match graph.find_decided_margin(state, core, locked_cells, rules, lead) {
            Some(margin) => self.add_decided_node(*state, margin),
            None => {
                let has_pass = state.spare_count % 2 == 1;
                let filter = CandidateFilter { rules, breadth: Breadth::Full, has_pass, lead };
                filter.generate(graph, state, &mut self.move_buffer);
                self.add_evaluated_node(&analyzed)
            }
        };
        self.node_by_hash.insert(hash, node);
        (node, is_flipped)
    }

    #[inline(always)]
    fn add_decided_node(&mut self, state: State<Cells>, margin: i32) -> u32 {
        self.add_node(state, margin, Outcome::from_margin(margin), self.edges.len())
    }

    /// Adds a node whose edges are the moves in the buffer.
    #[inline(always)]
    fn add_evaluated_node(&mut self, analyzed: &AnalyzedState) -> u32 {
        let evaluation = Outcome::from_logits(self.evaluator.evaluate(self.graph, analyzed));
        let get_logit = |mv| self.evaluator.get_logit(mv);
        self.move_buffer.sort_unstable_by_key(|&mv| (-get_logit(mv), mv.0));
        let (start, max_logit) = (self.edges.len(), get_logit(self.move_buffer[0]));
        self.edges.extend(self.move_buffer.iter().map(|&mv| {
            let prior = expf((get_logit(mv) - max_logit) as f32 * Output::LOGIT_UNIT);
            Edge { mv, is_flipped: false, prior, child: 0, visits: 0 }
        }));
        let total: f32 = self.edges[start..].iter().map(|edge| edge.prior).sum();
        self.edges[start..].iter_mut().for_each(|edge| edge.prior /= total);
        self.add_node(analyzed.state, analyzed.lead, evaluation, start)
    }

    /// Adds a node with the edges from `first_edge` on. One without edges is decided.
    #[inline(always)]
    fn add_node(
        &mut self,
        state: State<Cells>,
        lead: i32,
        value: Outcome,
        first_edge: usize,
    ) -> u32 {
        let edges = first_edge as u32..self.edges.len() as u32;
        let is_decided = edges.is_empty();
        self.nodes.push(Node {
            state,
            lead,
            evaluation: value,
            value,
            is_decided,
            edges,
            visited_count: 0,
            visits: 0,
        });
        self.nodes.len() as u32 - 1
    }

    /// Recomputes the value of `node`: the better of its best decided child and a weighted mean of
    /// the others and of its own evaluation.
    #[inline(always)]
    fn backpropagate(&mut self, node: usize) {
        let (mut sum, mut total_weight) = (self.nodes[node].evaluation, 1.0);
        let (mut best_decided, mut open_count) = (None::<Outcome>, self.nodes[node].edges.len());
        for edge in self.get_visited_edges(node) {
            let value = self.get_edge_value(edge);
            if self.nodes[edge.child as usize].is_decided {
                open_count -= 1;
                if best_decided.is_none_or(|best| value.get_utility() > best.get_utility()) {
                    best_decided = Some(value);
                }
            } else {
                // The exponent 1.5 moves the mean towards the best child.
                let weight = edge.visits as f32 * (edge.visits as f32).sqrt();
                (sum, total_weight) = (sum.add_scaled(value, weight), total_weight + weight);
            }
        }
        let mean = Outcome::default().add_scaled(sum, 1.0 / total_weight);
        let node = &mut self.nodes[node];
        node.visits += 1;
        node.is_decided = open_count == 0 || best_decided.is_some_and(|best| best.0[0] == 1.0);
        let is_better = |best: &Outcome| node.is_decided || best.get_utility() > mean.get_utility();
        node.value = best_decided.filter(is_better).unwrap_or(mean);
    }
}
