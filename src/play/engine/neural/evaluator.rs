//! Runs a network on the states of a graph.

use fearless_simd::Level;

use super::features::{AnalyzedState, Features};
use super::{Cells, EngineNetwork};
use crate::eval::{Activations, Output};
use crate::game::{PackedMove, dispatch_popcnt};
use crate::play::engine::graph::{Graph, PASS};

/// A network with its buffers. It holds the policy of the state that was evaluated last.
pub struct Evaluator<'a> {
    network: &'a EngineNetwork,
    features: Features,
    activations: Activations<2>,
    output: Output,
}

impl<'a> Evaluator<'a> {
    pub fn new(network: &'a EngineNetwork) -> Self {
        let (activations, output) = Default::default();
        Self { network, features: Features::new(), activations, output }
    }

    /// The logits of the [value heads](super::outcome::Outcome) for `analyzed`.
    #[inline(never)]
    pub fn evaluate(&mut self, graph: &Graph<Cells>, analyzed: &AnalyzedState) -> [f32; 3] {
        dispatch_popcnt!(self.features.extract(graph, analyzed));
        let input = &self.features.input;
        self.network.evaluate(Level::new(), input, &mut self.activations, &mut self.output);
        self.output.get_value_heads()
    }

    /// The policy logit of `mv`, in units of [`Output::LOGIT_UNIT`].
    #[inline(always)]
    pub fn get_logit(&self, mv: PackedMove) -> i32 {
        let get_vertex = || usize::from(self.features.vertex_of_cell[mv.index()]);
        match mv {
            PASS => self.output.pass_logit().into(),
            _ => self.output.policy[get_vertex()][mv.letter() as usize].into(),
        }
    }
}
