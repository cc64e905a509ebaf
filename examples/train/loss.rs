//! The loss of one sample, and its gradient with respect to the network's last states.

use sos_solver::eval::{Architecture, Estimate, softplus};
use sos_solver::game::Letter;

use crate::network::Pass;
use crate::walk::Sample;

const SCALE: f32 = Architecture::OUTPUT_SCALE;
/// The weights of the outcome, the two costs and the policy.
const WEIGHTS: [f32; 3] = [0.5, 1.0, 0.5];
/// The cost of the unlikely result keeps this weight, because estimates are sometimes wrong.
const MIN_COST_WEIGHT: f32 = 0.02;

/// Replaces the outputs in `pass` with the gradient of the loss, and returns the loss's three terms.
#[inline(always)]
pub fn compute_loss<const C: usize>(pass: &mut Pass<C>, sample: &Sample) -> [f32; 3] {
    let (mut losses, outputs) = ([0.0; 3], std::mem::replace(&mut pass.global, [0.0; C]));
    let (probability, logit) = (sample.target.probability(), SCALE * outputs[0]);
    losses[0] = softplus(logit) - probability * logit;
    pass.global[0] =
        WEIGHTS[0] * SCALE * (Estimate { logit, ..sample.target }.probability() - probability);

    let costs =
        [(sample.target.proof_cost, probability), (sample.target.disproof_cost, 1.0 - probability)];
    for (channel, (cost, weight)) in (1..).zip(costs) {
        // The Huber loss.
        let (error, weight) = (SCALE * outputs[channel] - cost, weight + MIN_COST_WEIGHT);
        let clipped = error.clamp(-1.0, 1.0);
        losses[1] += weight * clipped * (error - clipped / 2.0);
        pass.global[channel] = WEIGHTS[1] * SCALE * weight * clipped;
    }

    let get_logit = |vertex: Option<(usize, Letter)>| match vertex {
        Some((vertex, letter)) => SCALE * pass.states[vertex][letter as usize],
        None => SCALE * outputs[3],
    };
    let logits: Vec<f32> = sample.policy.iter().map(|&(vertex, _)| get_logit(vertex)).collect();
    let max_logit = logits.iter().copied().fold(f32::MIN, f32::max);
    let log_sum =
        max_logit + logits.iter().map(|logit| (logit - max_logit).exp()).sum::<f32>().ln();
    pass.states.fill([0.0; C]);
    for (&(vertex, target), logit) in sample.policy.iter().zip(logits) {
        losses[2] += probability * target * (log_sum - logit);
        *match vertex {
            Some((vertex, letter)) => &mut pass.states[vertex][letter as usize],
            None => &mut pass.global[3],
        } += WEIGHTS[2] * SCALE * probability * ((logit - log_sum).exp() - target);
    }
    [0, 1, 2].map(|term| WEIGHTS[term] * losses[term])
}
