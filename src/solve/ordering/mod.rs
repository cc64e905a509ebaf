//! Move order. The effort that goes into it grows with the subtree that it can save:
//!
//! | Node | Order |
//! |---|---|
//! | any | captures, or else the killer move, are expanded first, and the [history](CutoffHistory) counts |
//! | no cutoff without a search | the small network's policy |
//! | many cells, or a predicted cost of hundreds of nodes | the large network's policy |

mod features;
mod history;

pub use self::features::NodeGraph;
pub use self::history::CutoffHistory;
use super::ablation::SearchFeature;
use super::context::{Lines, SearchContext, vectorize};
use super::expand::Parent;
use super::key::Key;
use super::layout::LayoutKind;
use super::node::{Node, Query};
use super::statistics::SearchStatistics;
use crate::eval::{Activations, Estimate, Model, Output};
use crate::game::{Bitboard, PackedMove};

/// A node with more empty cells is far out of reach, and far from what the networks were trained on.
pub const MAX_NETWORK_CELLS: u32 = 64;
/// The predicted cost, as `ln` of a node count, from which the large network repays its time.
const MIN_COST_FOR_LARGE_NETWORK: f32 = 6.0;

/// Scores moves with the networks. It holds the result for the node that was evaluated last.
pub struct MoveOrderer<'a, L: Lines> {
    context: &'a SearchContext<L>,
    pub input: NodeGraph,
    live_cells: L::Cells,
    small_activations: Activations<1>,
    large_activations: Activations<2>,
    output: Output,
    pub statistics: SearchStatistics,
}

impl<'a, L: Lines> MoveOrderer<'a, L> {
    pub fn new(context: &'a SearchContext<L>) -> Self {
        Self {
            context,
            input: NodeGraph::default(),
            live_cells: L::Cells::EMPTY,
            small_activations: Activations::default(),
            large_activations: Activations::default(),
            output: Output::default(),
            statistics: SearchStatistics::default(),
        }
    }

    /// Evaluates `parent` with the network that repays its time there, if any does.
    pub fn evaluate(&mut self, parent: &Parent<L>) {
        let (context, features) = (self.context, self.context.features);
        if !features.contains(SearchFeature::Network)
            || parent.view.empty.count() > MAX_NETWORK_CELLS
        {
            self.live_cells = L::Cells::EMPTY;
            return;
        }
        self.live_cells = self.input.extract_features(parent);
        // A strip has so many transpositions that its predicted costs are far too high.
        let is_strip = context.layout.kind == LayoutKind::Strip;
        if is_strip || self.input.graph.vertices.len() <= Model::MAX_SMALL_VERTICES {
            self.statistics.small_evaluations += 1;
            let activations = &mut self.small_activations;
            context.model.small.evaluate(
                context.simd_level,
                &self.input.graph,
                activations,
                &mut self.output,
            );
            let Estimate { proof_cost, disproof_cost, .. } = self.output.estimate();
            if is_strip || proof_cost.min(disproof_cost + 1.0) < MIN_COST_FOR_LARGE_NETWORK {
                return;
            }
        }
        self.run_large_network();
    }

    /// The large network's estimate of `query`.
    pub fn estimate_query(&mut self, query: &Query<L::Cells>) -> Estimate {
        let Query { node, token_points, target } = query;
        let taking = self.estimate_node(node, target - token_points);
        if *token_points == 0 {
            return taking;
        }
        let declining = self.estimate_node(node, 1 - target).negate();
        Estimate::back_up([(taking, 1.0), (declining, 1.0)], Estimate::RISK_WEIGHT)
    }

    fn estimate_node(&mut self, node: &Node<L::Cells>, target: i32) -> Estimate {
        match node.bounds.reaches(target) {
            Some(true) => Estimate::PROVEN,
            Some(false) => Estimate::DISPROVEN,
            None => {
                let context = self.context;
                self.evaluate_large(&vectorize!(context, Parent::new(context, node, target)))
            }
        }
    }

    /// Evaluates `parent` with the large network.
    pub fn evaluate_large(&mut self, parent: &Parent<L>) -> Estimate {
        self.live_cells = self.input.extract_features(parent);
        self.run_large_network()
    }

    fn run_large_network(&mut self) -> Estimate {
        let context = self.context;
        self.statistics.large_evaluations += 1;
        let activations = &mut self.large_activations;
        context.model.large.evaluate(
            context.simd_level,
            &self.input.graph,
            activations,
            &mut self.output,
        );
        self.output.estimate()
    }

    /// The vertex of `mv` in the evaluated node, or `None` for a pass.
    #[inline(always)]
    pub fn get_vertex(&self, mv: PackedMove) -> Option<usize> {
        self.live_cells.contains(mv.index()).then(|| self.input.get_vertex(mv.index()))
    }

    /// The policy logit of `mv` in the evaluated node.
    #[inline(always)]
    pub fn score_move(&self, mv: PackedMove) -> i32 {
        let logit = match self.get_vertex(mv) {
            Some(vertex) => self.output.policy[vertex][mv.letter() as usize],
            None => self.output.pass_logit(),
        };
        // Noise of up to half a logit leads to another tree of about the same size.
        let get_noise = || (Key([self.live_cells, mv.cell()]).hash() >> 57) as i32;
        i32::from(logit) + if self.context.perturbs_order { get_noise() } else { 0 }
    }
}
