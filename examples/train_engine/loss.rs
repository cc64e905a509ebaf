//! The loss of one sample, and its gradient with respect to the network's last states.

use sos_solver::eval::{Architecture, softplus};
use sos_solver::game::Letter;
use sos_solver::play::training::{Outcome, Sample};

use crate::network::Pass;

const SCALE: f32 = Architecture::OUTPUT_SCALE;
/// The channel of the global state that holds the logit of a pass.
const PASS_CHANNEL: usize = 3;

/// Replaces the outputs in `pass` with the gradient of the loss, and returns the loss's two terms: the
/// cross-entropies of the value heads and of the policy.
#[inline(always)]
pub fn compute_loss<const C: usize>(pass: &mut Pass<C>, sample: &Sample) -> [f32; 2] {
    let outputs = std::mem::replace(&mut pass.global, [0.0; C]);
    let logits = [0, 1, 2].map(|head| SCALE * outputs[head]);
    let (Outcome(predictions), mut losses) = (Outcome::from_logits(logits), [0.0; 2]);
    for (head, target) in sample.outcome.0.into_iter().enumerate() {
        losses[0] += softplus(logits[head]) - target * logits[head];
        pass.global[head] = SCALE * (predictions[head] - target);
    }

    let get_weight = |vertex: Option<(usize, Letter)>| {
        let output = vertex
            .map_or(outputs[PASS_CHANNEL], |(vertex, letter)| pass.states[vertex][letter as usize]);
        f64::from(SCALE * output).exp()
    };
    let weights: Vec<_> = sample.policy.iter().map(|&(vertex, _)| get_weight(vertex)).collect();
    let total_weight: f64 = weights.iter().sum();
    pass.states.fill([0.0; C]);
    for (&(vertex, target), weight) in sample.policy.iter().zip(weights) {
        let probability = weight / total_weight;
        losses[1] -= target * probability.ln() as f32;
        *match vertex {
            Some((vertex, letter)) => &mut pass.states[vertex][letter as usize],
            None => &mut pass.global[PASS_CHANNEL],
        } += SCALE * (probability as f32 - target);
    }
    losses
}
