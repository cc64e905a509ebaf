//! Elo ratings with 95% intervals, from the results of a round robin.
//!
//! The ratings are the maximum-likelihood fit of the Bradley–Terry model, with a draw as half a win
//! and a mean of 0. Intervals come from the sandwich estimator, which accounts for the low variance
//! of drawn games.

use super::stats::{Interval, Z};

/// Elo points for each unit of log odds.
const ELO_SCALE: f64 = 400.0 / std::f64::consts::LN_10;

/// Each player gets this many virtual wins, and as many losses, spread over its opponents. That
/// keeps the rating of an unbeaten player finite.
const PRIOR_WINS: f64 = 1.0;

const MAX_ITERATIONS: usize = 200;
const TOLERANCE: f64 = 1e-10;

/// The games between two players, counted for `players[0]`. Counts may be weighted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PairResults {
    pub players: [usize; 2],
    pub wins: f64,
    pub draws: f64,
    pub losses: f64,
}

impl PairResults {
    /// The expected score of `players[0]`, for `ratings` in log odds.
    fn get_expected_score(&self, ratings: &[f64]) -> f64 {
        1.0 / (1.0 + (ratings[self.players[1]] - ratings[self.players[0]]).exp())
    }

    /// The sum over the games of (score − `expected`) to this `power`.
    fn sum_residuals(&self, expected: f64, power: i32) -> f64 {
        let outcomes = [(self.wins, 1.0), (self.draws, 0.5), (self.losses, 0.0)];
        outcomes
            .into_iter()
            .map(|(count, score): (_, f64)| count * (score - expected).powi(power))
            .sum()
    }
}

/// The rating of each of `player_count` players. `pairs` has one entry for every pair of them.
pub(crate) fn fit_ratings(player_count: usize, pairs: &[PairResults]) -> Vec<Interval> {
    let prior = PRIOR_WINS / (player_count - 1) as f64;
    let add_prior =
        |it: &PairResults| PairResults { wins: it.wins + prior, losses: it.losses + prior, ..*it };
    let pairs: Vec<_> = pairs.iter().map(add_prior).collect();

    let mut ratings = vec![0.0; player_count];
    for _ in 0..MAX_ITERATIONS {
        // Newton's method, with no rating moving by more than 1 in a step.
        let step = sum_over_pairs(&pairs, &ratings, |influence, pair, expected| {
            influence * pair.sum_residuals(expected, 1)
        });
        let length = step.iter().fold(0.0, |max: f64, change| max.max(change.abs()));
        ratings
            .iter_mut()
            .zip(step)
            .for_each(|(rating, change)| *rating += change / length.max(1.0));
        if length < TOLERANCE {
            break;
        }
    }
    let variances = sum_over_pairs(&pairs, &ratings, |influence, pair, expected| {
        influence * influence * pair.sum_residuals(expected, 2)
    });
    let to_interval = |(rating, variance): (f64, f64)| {
        let (mean, radius) = (ELO_SCALE * rating, ELO_SCALE * Z * variance.sqrt());
        Interval { mean, low: mean - radius, high: mean + radius }
    };
    ratings.into_iter().zip(variances).map(to_interval).collect()
}

/// For each player, the sum over `pairs` of `term(influence, pair, expected_score)`. The influence
/// is the derivative of that player's fitted rating with respect to the pair's total score.
fn sum_over_pairs(
    pairs: &[PairResults],
    ratings: &[f64],
    term: impl Fn(f64, &PairResults, f64) -> f64,
) -> Vec<f64> {
    // The Fisher information is singular, since only differences of ratings matter. Adding a
    // constant to every element fixes their mean, and cancels in the differences below.
    let mut information = vec![vec![1.0; ratings.len()]; ratings.len()];
    let expected_scores: Vec<_> = pairs.iter().map(|it| it.get_expected_score(ratings)).collect();
    for (pair @ &PairResults { players: [a, b], .. }, expected) in
        pairs.iter().zip(&expected_scores)
    {
        let weight = (pair.wins + pair.draws + pair.losses) * expected * (1.0 - expected);
        information[a][a] += weight;
        information[b][b] += weight;
        information[a][b] -= weight;
        information[b][a] -= weight;
    }
    let sum_terms = |row: Vec<f64>| {
        let get_term = |(pair, &expected): (&PairResults, &f64)| {
            term(row[pair.players[0]] - row[pair.players[1]], pair, expected)
        };
        pairs.iter().zip(&expected_scores).map(get_term).sum()
    };
    invert(information).into_iter().map(sum_terms).collect()
}

/// Inverts a positive definite `matrix` by Gauss–Jordan elimination, which then needs no pivoting.
fn invert(mut matrix: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for index in 0..matrix.len() {
        let mut pivot_row = std::mem::take(&mut matrix[index]);
        let pivot = std::mem::replace(&mut pivot_row[index], 1.0);
        pivot_row.iter_mut().for_each(|element| *element /= pivot);
        for row in matrix.iter_mut().filter(|row| !row.is_empty()) {
            let factor = std::mem::take(&mut row[index]);
            row.iter_mut().zip(&pivot_row).for_each(|(element, pivot)| *element -= factor * pivot);
        }
        matrix[index] = pivot_row;
    }
    matrix
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn two_players_differ_by_the_log_odds_of_the_score() {
        // With the prior, the score is 75 of 100.
        let pair = PairResults { players: [0, 1], wins: 64.0, draws: 20.0, losses: 14.0 };
        let ratings = fit_ratings(2, &[pair]);
        assert!((ratings[0].mean - 200.0 * 3_f64.log10()).abs() < 1e-6, "{ratings:?}");
        assert!((ratings[0].mean + ratings[1].mean).abs() < 1e-6);
    }

    #[test]
    fn unbeaten_players_get_finite_ordered_ratings() {
        let make_pair = |players| PairResults { players, wins: 1e6, draws: 0.0, losses: 0.0 };
        let ratings = fit_ratings(3, &[[0, 1], [0, 2], [1, 2]].map(make_pair));
        assert!(ratings.iter().all(|it| it.low.is_finite() && it.high.is_finite()));
        assert!(ratings.is_sorted_by(|a, b| a.low > b.high), "{ratings:?}");
    }

    #[test]
    fn intervals_cover_the_true_ratings() {
        const TRIAL_COUNT: usize = 500;
        let (true_elos, mut rng) =
            ([150.0, 50.0, -20.0, -180.0], Xoshiro256PlusPlus::seed_from_u64(1));
        let true_ratings = true_elos.map(|elo| elo / ELO_SCALE);
        let mut covered_count = 0;
        for _ in 0..TRIAL_COUNT {
            let pairs = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]].map(|players| {
                let mut pair = PairResults { players, wins: 0.0, draws: 0.0, losses: 0.0 };
                // The mean of two Bernoulli trials has the right expectation, and many draws.
                let expected = pair.get_expected_score(&true_ratings);
                for _ in 0..100 {
                    match (rng.random_bool(expected), rng.random_bool(expected)) {
                        (true, true) => pair.wins += 1.0,
                        (false, false) => pair.losses += 1.0,
                        _ => pair.draws += 1.0,
                    }
                }
                pair
            });
            let ratings = fit_ratings(4, &pairs);
            covered_count +=
                ratings.iter().zip(true_elos).filter(|(it, elo)| it.contains(*elo)).count();
        }
        let coverage = covered_count as f64 / (4 * TRIAL_COUNT) as f64;
        assert!((0.93..0.97).contains(&coverage), "{coverage}");
    }
}
