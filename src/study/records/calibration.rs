//! The rows of `sos calibrate`. `docs/estimates.md` describes the columns.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::{Outcome, VERSION, round_for_record};
use crate::game::{Position, Rules};
use crate::play::Player;
use crate::study::calibration::{CalibrationAccuracy, Case, Group, Method, Prediction, Predictor};
use crate::study::estimate::get_engine_version;

fn get_method_version(method: Method) -> u32 {
    let player = if let Method::SelfPlay(player) = method { player } else { Player::Random };
    get_engine_version(&player.into())
}

/// The accuracy of one method on one group of positions.
#[derive(Serialize, Deserialize)]
pub(crate) struct CalibrationRecord {
    pub method: String,
    pub boards: u64,
    pub named: u64,
    pub decisive: u64,
    pub favoured: u64,
    pub margin_error: f64,
    pub horizon: Option<f64>,
    rules: Rules,
    pub games: u64,
    seed: u64,
    version: String,
    pub group: String,
    pub named_low: f64,
    pub named_high: f64,
    win_named_win: u64,
    win_named_draw: u64,
    win_named_loss: u64,
    draw_named_win: u64,
    draw_named_draw: u64,
    draw_named_loss: u64,
    loss_named_win: u64,
    loss_named_draw: u64,
    loss_named_loss: u64,
    engine_version: u32,
}

impl CalibrationRecord {
    /// The row for `predictions`, each paired with its case, which all belong to `group`.
    pub fn new<'a>(
        predictor: &Predictor,
        group: Group,
        predictions: impl Iterator<Item = (&'a Case, &'a Prediction)>,
    ) -> Self {
        let (mut accuracy, mut games) = (CalibrationAccuracy::default(), 0);
        for (case, &prediction) in predictions {
            accuracy.add(prediction, case.value);
            games = games.max(case.games);
        }
        let ([wins, draws, losses], (low, high)) = (accuracy.confusion, accuracy.get_interval());
        Self {
            method: predictor.method.to_string(),
            boards: accuracy.count_positions(),
            named: accuracy.count_correct_outcomes(),
            decisive: accuracy.count_decisive(),
            favoured: accuracy.correct_winner_count,
            margin_error: round_for_record(accuracy.get_margin_error()),
            horizon: predictor
                .get_mean_horizon()
                .filter(|_| group < Group::Midgames)
                .map(round_for_record),
            rules: predictor.rules,
            games,
            seed: predictor.seed,
            version: VERSION.to_owned(),
            group: group.to_string(),
            named_low: round_for_record(low),
            named_high: round_for_record(high),
            win_named_win: wins[0],
            win_named_draw: wins[1],
            win_named_loss: wins[2],
            draw_named_win: draws[0],
            draw_named_draw: draws[1],
            draw_named_loss: draws[2],
            loss_named_win: losses[0],
            loss_named_draw: losses[1],
            loss_named_loss: losses[2],
            engine_version: get_method_version(predictor.method),
        }
    }

    /// Position counts by true outcome and then by predicted outcome: win, draw and loss.
    pub const fn get_confusion(&self) -> [[u64; 3]; 3] {
        [
            [self.win_named_win, self.win_named_draw, self.win_named_loss],
            [self.draw_named_win, self.draw_named_draw, self.draw_named_loss],
            [self.loss_named_win, self.loss_named_draw, self.loss_named_loss],
        ]
    }
}

/// The prediction of one method for one position.
#[derive(Serialize, Deserialize)]
pub(crate) struct PredictionRecord {
    pub method: String,
    rows: usize,
    cols: usize,
    pub value: i32,
    pub named: Outcome,
    pub score: f64,
    pub mean_margin: f64,
    horizon: Option<f64>,
    rules: Rules,
    games: u64,
    seed: u64,
    version: String,
    pub board: Position,
    empty_cells: usize,
    engine_version: u32,
}

impl PredictionRecord {
    pub fn new(predictor: &Predictor, case: &Case, prediction: &Prediction) -> Self {
        let Case { ref position, value, games } = *case;
        Self {
            method: predictor.method.to_string(),
            rows: position.shape().rows(),
            cols: position.shape().cols(),
            value,
            named: match prediction.result {
                Ordering::Greater => Outcome::Win,
                Ordering::Equal => Outcome::Draw,
                Ordering::Less => Outcome::Loss,
            },
            score: round_for_record(prediction.score),
            mean_margin: round_for_record(prediction.margin),
            horizon: predictor
                .get_mean_horizon()
                .filter(|_| position.is_blank())
                .map(round_for_record),
            rules: predictor.rules,
            games,
            seed: predictor.seed,
            version: VERSION.to_owned(),
            board: position.clone(),
            empty_cells: position.empty_count(),
            engine_version: get_method_version(predictor.method),
        }
    }
}
