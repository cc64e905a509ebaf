//! Means with 95% confidence intervals.
//!
//! The Wald interval, mean ± 1.96 standard errors, has zero width when every game is drawn, although
//! one game in the next thousand may be won. As in the Agresti–Coull interval for a proportion, z²/2
//! (about two) pseudo-observations are added at each extreme before taking the mean and variance.
//! That is negligible once results vary, and gives a half-width of about 2/n when they do not.
//!
//! Sums are fixed-point integers, so they do not depend on the order in which games are merged.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::game::{Position, Rules};

/// The normal quantile for 95%.
pub(super) const Z: f64 = 1.959_963_984_540_054;

/// The fixed-point value of 1. It is divisible by every number of winners from 2 to 6.
const FIXED_POINT_SCALE: i64 = 60;

/// Repeated games count as independent samples only if at least this many games differ.
const MIN_DISTINCT_GAMES: u64 = 5;

/// Whether `game_count` games are copies of so few that they support no confidence interval.
pub(crate) fn is_repetitive(game_count: u64, distinct_game_count: u64) -> bool {
    distinct_game_count < game_count.min(MIN_DISTINCT_GAMES)
}

/// A mean and its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The mean of the games played.
    pub mean: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

impl Interval {
    /// The distance from the mean to the further end.
    pub fn radius(self) -> f64 {
        (self.high - self.mean).max(self.mean - self.low)
    }

    /// Whether the value lies in the interval.
    pub fn contains(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }
}

/// The sum of some values, and of their squares, in units of 1/[`FIXED_POINT_SCALE`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Moments {
    sum: i64,
    squares: u64,
}

impl Moments {
    fn add(&mut self, value: i64) {
        self.merge(Self { sum: value, squares: value.unsigned_abs().pow(2) });
    }

    fn merge(&mut self, other: Self) {
        self.sum += other.sum;
        self.squares += other.squares;
    }

    fn mean(self, count: u64) -> f64 {
        self.sum as f64 / FIXED_POINT_SCALE as f64 / count.max(1) as f64
    }

    /// The interval of `count` values, after adding pseudo-observations at each of `extremes`.
    fn get_interval(self, count: u64, extremes: [f64; 2], quantile: f64) -> Interval {
        let (unit, weight) = (FIXED_POINT_SCALE as f64, Z * Z / 2.0);
        let n = count as f64 + 2.0 * weight;
        let [a, b] = extremes;
        let centre = (self.sum as f64 / unit + weight * (a + b)) / n;
        let squares = (self.squares as f64 / (unit * unit) + weight * (a * a + b * b)) / n;
        let radius = quantile * ((squares - centre * centre).max(0.0) / n).sqrt();
        Interval { mean: self.mean(count), low: centre - radius, high: centre + radius }
    }
}

/// The results of one seat or player over some games.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Results {
    /// Games with the highest score alone.
    pub wins: u64,
    /// Games with a share of the highest score.
    pub draws: u64,
    /// Games in which another seat scored more.
    pub losses: u64,
    shares: Moments,
    margins: Moments,
}

impl Results {
    /// Adds the result of `seat` in a game that ended with `scores`.
    pub fn add(&mut self, scores: &[i32], seat: usize) {
        let own = scores[seat];
        let winners = scores.iter().filter(|&&score| score == own).count() as i64;
        if scores.iter().any(|&score| score > own) {
            self.losses += 1;
        } else {
            *(if winners == 1 { &mut self.wins } else { &mut self.draws }) += 1;
            self.shares.add(FIXED_POINT_SCALE / winners);
        }
        let others = i64::from(scores.iter().sum::<i32>() - own);
        self.margins.add(
            FIXED_POINT_SCALE * i64::from(own)
                - FIXED_POINT_SCALE / (scores.len() as i64 - 1) * others,
        );
    }

    /// Adds other games.
    pub fn merge(&mut self, other: &Self) {
        self.wins += other.wins;
        self.draws += other.draws;
        self.losses += other.losses;
        self.shares.merge(other.shares);
        self.margins.merge(other.margins);
    }

    /// The number of games.
    pub const fn games(&self) -> u64 {
        self.wins + self.draws + self.losses
    }

    /// The mean share of the win. Between two players it is (wins + draws/2) / games.
    pub fn score(&self) -> Interval {
        let Interval { mean, low, high } = self.shares.get_interval(self.games(), [0.0, 1.0], Z);
        Interval { mean, low: low.max(0.0), high: high.min(1.0) }
    }

    /// The mean of the seat's points minus the mean of the others'.
    ///
    /// Margins have no natural extremes, so the pseudo-observations lie one point or one standard
    /// deviation from the mean, whichever is more, and the quantile is Student's.
    pub fn margin(&self) -> Interval {
        let games = self.games().max(1);
        let mean = self.margins.mean(games);
        let squares = self.margins.squares as f64
            / (FIXED_POINT_SCALE * FIXED_POINT_SCALE) as f64
            / games as f64;
        let deviation = (squares - mean * mean).max(1.0).sqrt();
        // The library's quantile loses precision for huge samples, where it is Z to three decimals.
        let degrees_of_freedom = (games - 1).clamp(1, 10_000) as f64;
        let student =
            StudentsT::new(0.0, 1.0, degrees_of_freedom).expect("degrees_of_freedom is positive");
        self.margins.get_interval(
            games,
            [mean - deviation, mean + deviation],
            student.inverse_cdf(0.975),
        )
    }

    /// The score and the margin of games from `start`. If the games are [repetitive](is_repetitive),
    /// each interval spans every possible value.
    pub(crate) fn get_intervals(
        &self,
        distinct_game_count: u64,
        start: &Position,
        rules: Rules,
    ) -> (Interval, Interval) {
        let (score, margin) = (self.score(), self.margin());
        if !is_repetitive(self.games(), distinct_game_count) {
            return (score, margin);
        }
        // A cell is the middle of at most four lines.
        let max_margin =
            if rules.variant().is_sudden_death() { 1.0 } else { 4.0 * start.shape().area() as f64 };
        let margin = Interval { low: -max_margin, high: max_margin, ..margin };
        (Interval { low: 0.0, high: 1.0, ..score }, margin)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// The coverage of the score's and the margin's interval, when a game ends with each listed
    /// margin at its probability and is otherwise drawn.
    fn measure_coverage(
        probabilities: &[(i32, f64)],
        is_finished: impl Fn(&Results) -> bool,
    ) -> [f64; 2] {
        const TRIAL_COUNT: u32 = 1000;
        let expect =
            |f: fn(i32) -> i32| probabilities.iter().map(|&(m, p)| f64::from(f(m)) * p).sum();
        let (edge, margin): (f64, f64) = (expect(i32::signum), expect(|m| m));
        let mut rng = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(1);
        let mut covered_counts = [0, 0];
        for _ in 0..TRIAL_COUNT {
            let mut results = Results::default();
            while !is_finished(&results) {
                let mut roll: f64 = rng.random();
                let ending = probabilities.iter().find(|(_, probability)| {
                    roll -= probability;
                    roll < 0.0
                });
                results.add(&[ending.map_or(0, |ending| ending.0), 0], 0);
            }
            covered_counts[0] += u32::from(results.score().contains(0.5 + edge / 2.0));
            covered_counts[1] += u32::from(results.margin().contains(margin));
        }
        covered_counts.map(|count| f64::from(count) / f64::from(TRIAL_COUNT))
    }

    const VARIED_MARGINS: &[(i32, f64)] = &[(7, 0.1), (1, 0.35), (-1, 0.2), (-4, 0.1)];

    #[test]
    fn intervals_cover_95_percent_on_open_boards() {
        for games in [30, 100, 1000] {
            for share in measure_coverage(VARIED_MARGINS, |results| results.games() == games) {
                assert!((0.93..0.98).contains(&share), "{share} with {games} games");
            }
        }
    }

    #[test]
    fn intervals_keep_their_coverage_when_results_are_nearly_constant() {
        for probability in [0.0005, 0.002, 0.005, 0.01, 0.03, 0.97, 0.99, 0.998] {
            for share in measure_coverage(&[(1, probability)], |results| results.games() == 300) {
                assert!(share >= 0.93, "{share} when {probability} of games are won");
            }
        }
    }

    #[test]
    fn stopping_at_a_precision_keeps_the_coverage() {
        let is_precise = |r: &Results| r.games().is_multiple_of(100) && r.score().radius() <= 0.03;
        for probabilities in [VARIED_MARGINS, &[(1, 0.03)], &[(1, 0.06), (-1, 0.01)]] {
            let [share, _] = measure_coverage(probabilities, is_precise);
            assert!(share >= 0.93, "{share} for {probabilities:?}");
        }
    }

    #[test]
    fn a_tie_splits_the_win() {
        let seat = |seat| {
            let mut results = Results::default();
            results.add(&[4, 1, 4], seat);
            (results.draws, results.losses, results.score().mean, results.margin().mean)
        };
        assert_eq!([seat(0), seat(1)], [(1, 0, 0.5, 1.5), (0, 1, 0.0, -3.0)]);
    }
}
