//! The agreement between predictions and proven values.

use std::cmp::Ordering;

use super::Prediction;
use crate::study::stats::Z;

/// A method's results on some solved positions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct CalibrationAccuracy {
    /// Position counts by true outcome and then by predicted outcome: win, draw and loss.
    pub confusion: [[u64; 3]; 3],
    /// The positions that are not drawn, and on which the score favoured the true winner.
    pub correct_winner_count: u64,
    total_margin_error: f64,
}

impl CalibrationAccuracy {
    /// Counts `prediction` for a position of this `value`.
    pub fn add(&mut self, prediction: Prediction, value: i32) {
        let get_index = |result: Ordering| (1 - result as i8) as usize;
        self.confusion[get_index(value.cmp(&0))][get_index(prediction.result)] += 1;
        self.correct_winner_count += u64::from((prediction.score - 0.5) * f64::from(value) > 0.0);
        self.total_margin_error += (prediction.margin - f64::from(value)).abs();
    }

    pub fn count_positions(&self) -> u64 {
        self.confusion.as_flattened().iter().sum()
    }

    pub fn count_correct_outcomes(&self) -> u64 {
        (0..3).map(|outcome| self.confusion[outcome][outcome]).sum()
    }

    /// The positions that are not drawn.
    pub fn count_decisive(&self) -> u64 {
        self.count_positions() - self.confusion[1].iter().sum::<u64>()
    }

    /// The mean distance between the predicted margin and the value.
    pub fn get_margin_error(&self) -> f64 {
        self.total_margin_error / self.count_positions() as f64
    }

    /// Wilson's 95% interval for the fraction of correct outcomes.
    pub fn get_interval(&self) -> (f64, f64) {
        let (correct, total) =
            (self.count_correct_outcomes() as f64, self.count_positions() as f64);
        let centre = (correct + Z * Z / 2.0) / (total + Z * Z);
        let radius =
            Z * (correct * (total - correct) / total + Z * Z / 4.0).sqrt() / (total + Z * Z);
        ((centre - radius).max(0.0), (centre + radius).min(1.0))
    }
}
