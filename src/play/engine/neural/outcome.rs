//! The expected result of a game between two players.

use libm::expf;

/// The part of the utility that depends on the margin, so that a decided game is still played well.
const MARGIN_WEIGHT: f32 = 0.08;
/// The margin that earns half of the most that a margin can.
const MARGIN_SCALE: f32 = 4.0;

/// The probabilities that the mover wins and that it does not lose, and its mean margin squashed
/// into the range from 0 to 1. They are the network's three heads.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outcome(pub [f32; 3]);

impl Outcome {
    /// The outcome of a game that ends with this `margin` for the mover.
    #[inline(always)]
    pub fn from_margin(margin: i32) -> Self {
        let squashed = 0.5 + 0.5 * margin as f32 / (margin.abs() as f32 + MARGIN_SCALE);
        Self([f32::from(margin > 0), f32::from(margin >= 0), squashed])
    }

    /// The outcome whose heads have these `logits`.
    #[inline(always)]
    pub fn from_logits(logits: [f32; 3]) -> Self {
        Self(logits.map(|logit| 1.0 / (1.0 + expf(-logit))))
    }

    /// The outcome for the opponent if `is_flipped`, or else `self`.
    #[inline(always)]
    pub(super) fn flip_if(self, is_flipped: bool) -> Self {
        let [win, no_loss, margin] = self.0;
        if is_flipped { Self([1.0 - no_loss, 1.0 - win, 1.0 - margin]) } else { self }
    }

    #[inline(always)]
    pub(super) fn add_scaled(self, other: Self, weight: f32) -> Self {
        Self(std::array::from_fn(|head| self.0[head] + weight * other.0[head]))
    }

    /// What the mover maximises, from 0 to 1.
    #[inline(always)]
    pub(super) fn get_utility(self) -> f32 {
        let [win, no_loss, margin] = self.0;
        (1.0 - MARGIN_WEIGHT) * 0.5 * (win + no_loss) + MARGIN_WEIGHT * margin
    }
}
