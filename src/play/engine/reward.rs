//! The scores during a simulation, and the rewards that they give at its end.

use super::graph::IndexSet;
use super::playout::Points;
use crate::game::{Effect, Turn, Variant};
use crate::play::{MAX_SEATS, Situation};

/// The part of a reward that depends on the margin, so that a decided game is still played well.
const MARGIN_WEIGHT: f32 = 0.25;
/// The margin that earns half of the most that a margin can.
const MARGIN_SCALE: f32 = 4.0;

/// The result of a simulation, or a mean of such results.
#[derive(Clone, Copy, Default)]
pub struct Rewards {
    /// From 0 for a heavy loss to 1 for a large win.
    pub by_seat: [f32; MAX_SEATS],
    /// The final margin of the seat that moves at the root.
    pub root_margin: f32,
}

impl Rewards {
    #[inline(always)]
    pub fn add_scaled(&mut self, other: &Self, weight: f32) {
        for seat in 0..MAX_SEATS {
            self.by_seat[seat] += weight * other.by_seat[seat];
        }
        self.root_margin += weight * other.root_margin;
    }

    /// Updates a running mean with its sample number `sample_count`.
    #[inline(always)]
    pub fn add_to_mean(&mut self, mut sample: Self, sample_count: u32) {
        sample.add_scaled(self, -1.0);
        self.add_scaled(&sample, 1.0 / sample_count as f32);
    }
}

/// The scores and the seat to move. Seats are counted from the one that moves at the root.
#[derive(Clone, Copy)]
pub struct Scoreboard {
    scores: Points,
    pub seat: usize,
    seat_count: usize,
    margin_weight: f32,
    /// The highest reward that a seat can get under sudden death.
    pub max_reward: f32,
}

impl Scoreboard {
    pub fn new(situation: Situation) -> Self {
        let (variant, seat_count) = (situation.rules.variant(), situation.scores.len());
        let mut scores = Points::default();
        if !variant.is_sudden_death() {
            scores[..seat_count].copy_from_slice(situation.scores);
            scores[..seat_count].rotate_left(situation.seat);
        }
        let margin_weight = if variant.is_sudden_death() { 0.0 } else { MARGIN_WEIGHT };
        let min_winner_count = if variant == Variant::Misere { seat_count - 1 } else { 1 };
        let max_reward = 1.0 / min_winner_count as f32;
        Self { scores, seat: 0, seat_count, margin_weight, max_reward }
    }

    #[inline(always)]
    pub fn apply(&mut self, effect: Effect) {
        self.scores[self.seat] += effect.gain;
        self.seat += usize::from(effect.turn == Turn::Passes);
        self.seat = if self.seat == self.seat_count { 0 } else { self.seat };
    }

    /// The mover's points minus those of the best other seat.
    pub fn get_lead(&self) -> i32 {
        let others = (0..self.seat_count).filter(|&seat| seat != self.seat);
        self.scores[self.seat] - others.map(|seat| self.scores[seat]).max().unwrap_or(0)
    }

    /// The points of `seat` minus the mean of the others'.
    #[inline(always)]
    pub fn get_margin(&self, seat: usize) -> f32 {
        let others = self.scores.iter().sum::<i32>() - self.scores[seat];
        self.scores[seat] as f32 - others as f32 / (self.seat_count - 1) as f32
    }

    /// The part of a number of cells that matters: between two players, passes cancel in pairs.
    #[inline(always)]
    pub const fn reduce_cell_count(&self, cell_count: u32) -> u32 {
        if self.seat_count == 2 { cell_count % 2 } else { cell_count }
    }

    /// A hash of the scores, the seat to move and `empty_count`.
    #[inline(always)]
    pub fn compute_hash(&self, empty_count: u32) -> u64 {
        let turn = u64::from(self.reduce_cell_count(empty_count)) << 8 | self.seat as u64;
        let scores = self.scores[..self.seat_count].iter();
        scores.fold(turn.mix_into(0), |hash, &score| (score as u64).mix_into(hash))
    }

    /// The rewards of a game in which each seat makes `future_points` more.
    #[inline(always)]
    pub fn get_rewards(mut self, future_points: Points) -> Rewards {
        self.scores = std::array::from_fn(|seat| self.scores[seat] + future_points[seat]);
        let scores = &self.scores[..self.seat_count];
        let max_score = scores.iter().copied().fold(i32::MIN, i32::max);
        let winner_count = scores.iter().filter(|&&score| score == max_score).count();
        let mut rewards = Rewards { root_margin: self.get_margin(0), ..Rewards::default() };
        for (seat, &score) in scores.iter().enumerate() {
            let share = if score == max_score { 1.0 / winner_count as f32 } else { 0.0 };
            let margin = self.get_margin(seat);
            let margin_reward = 0.5 + 0.5 * margin / (margin.abs() + MARGIN_SCALE);
            rewards.by_seat[seat] =
                (1.0 - self.margin_weight) * share + self.margin_weight * margin_reward;
        }
        rewards
    }
}
