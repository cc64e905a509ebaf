//! What the network says about a null-window query, and how that is backed up one ply.
//!
//! The arithmetic is IEEE 754 with `libm`'s portable functions, so it is the same on every platform.

use libm::{expf, logf};

/// A guess about the query "is the value at least the target?". Costs are `ln` of a node count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The log-odds that the answer is yes.
    pub logit: f32,
    /// The cost of a proof, if it is.
    pub proof_cost: f32,
    /// The cost of a disproof, if it is not.
    pub disproof_cost: f32,
}

impl Estimate {
    const CERTAIN_LOGIT: f32 = 30.0;
    /// A query that the first expansion proves.
    pub const PROVEN: Self =
        Self { logit: Self::CERTAIN_LOGIT, proof_cost: 0.0, disproof_cost: 0.0 };
    /// A query that the first expansion disproves.
    pub const DISPROVEN: Self = Self { logit: -Self::CERTAIN_LOGIT, ..Self::PROVEN };

    /// The usual weight of `-ln(probability)` against the cost, when a move is chosen.
    pub const RISK_WEIGHT: f32 = 3.0;
    /// The disproofs of sibling moves share positions, so their costs add as a p-norm with this p.
    const NORM: f32 = 1.5;

    /// The probability that the answer is yes.
    pub fn probability(self) -> f32 {
        1.0 / (1.0 + expf(-self.logit))
    }

    /// The estimate of the opposite query.
    #[must_use]
    pub const fn negate(self) -> Self {
        Self { logit: -self.logit, proof_cost: self.disproof_cost, disproof_cost: self.proof_cost }
    }

    /// The risk-adjusted cost of a proof. The move with the lowest is tried first.
    pub fn priority(self, risk_weight: f32) -> f32 {
        self.proof_cost + risk_weight * softplus(-self.logit)
    }

    /// The estimate of a query that holds if any of `options` does. Each comes with the number of
    /// options that it stands for, which is above 1 in a sample.
    pub fn back_up(options: impl IntoIterator<Item = (Self, f32)>, risk_weight: f32) -> Self {
        let (mut result, mut priority, mut sum) = (Self::DISPROVEN, f32::INFINITY, 0.0);
        for (option, weight) in options {
            result.logit = result.logit.max(option.logit);
            sum += f64::from(weight) * libm::exp(f64::from(Self::NORM * option.disproof_cost));
            if option.priority(risk_weight) < priority {
                (priority, result.proof_cost) =
                    (option.priority(risk_weight), softplus(option.proof_cost));
            }
        }
        Self { disproof_cost: softplus(libm::log(sum) as f32 / Self::NORM), ..result }
    }
}

/// `ln(1 + exp(x))`. Applied to a cost, it adds one node.
pub fn softplus(x: f32) -> f32 {
    if x > 20.0 { x } else { logf(1.0 + expf(x)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proof_takes_the_best_option_and_a_disproof_all_options() {
        let option = |logit, nodes: f32| {
            (Estimate { logit, proof_cost: nodes.ln(), disproof_cost: 4_f32.ln() }, 4.0)
        };
        let parent = Estimate::back_up([option(-9.0, 2.0), option(9.0, 50.0)], 3.0);
        assert_eq!(parent.logit, 9.0);
        assert!((parent.proof_cost.exp() - 51.0).abs() < 1e-3);
        // The 1.5-norm of eight costs of 4 is 16.
        assert!((parent.disproof_cost.exp() - 17.0).abs() < 1e-3);
        assert_eq!(Estimate::back_up([], 3.0), Estimate::DISPROVEN);
    }
}
