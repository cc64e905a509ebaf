//! How often self-play predicts the outcome of positions whose value is proven.
//!
//! An unrestricted engine would solve these positions, which says nothing about larger ones. So:
//!
//! - On an **empty board** it is first observed on 7×7. Its two searches to the end may then start
//!   only at the same fractions of the board's cells, and its budget shrinks with the area.
//! - On a **mid-game position** its exact solver is held to [`MIDGAME_SOLVER_CELLS`] empty cells.

mod accuracy;
mod cases;

use std::cmp::Ordering;
use std::convert::Infallible;
use std::fmt;

pub(crate) use accuracy::CalibrationAccuracy;
pub(crate) use cases::{Case, Group, list_builtin_midgames, read_cases};

use super::estimate::Watch;
use super::stats::Results;
use crate::game::{Position, Rules, Shape};
use crate::play::{EngineLimits, Horizons, PlayedGame, Player, Series, Turns};

/// The side of the square board that stands for those too large to solve.
const REFERENCE_SIDE: usize = 7;
/// The games on that board in which the engine's horizons are measured.
const REFERENCE_GAME_COUNT: u64 = 50;
/// The most empty cells at which the engine may call the solver in a mid-game position.
pub(crate) const MIDGAME_SOLVER_CELLS: usize = 16;

/// A way to predict the outcome of a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// Every position is drawn.
    Draw,
    /// The mover wins by a point if the number of empty cells is odd, and otherwise loses by one.
    Parity,
    /// The most common result of self-play, and its mean margin.
    SelfPlay(Player),
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Draw => f.pad("always a draw"),
            Self::Parity => f.pad("odd area wins"),
            Self::SelfPlay(player) => player.fmt(f),
        }
    }
}

/// What a method predicts for the player to move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Prediction {
    /// How the mover's points compare with the opponent's.
    pub result: Ordering,
    pub score: f64,
    pub margin: f64,
}

impl Prediction {
    fn from_margin(margin: i32) -> Self {
        let score = 0.5 + 0.5 * f64::from(margin.signum());
        Self { result: margin.cmp(&0), score, margin: margin.into() }
    }

    fn from_results(results: &Results) -> Self {
        let Results { wins, draws, losses, .. } = *results;
        let result = if draws >= wins.max(losses) { Ordering::Equal } else { wins.cmp(&losses) };
        Self { result, score: results.score().mean, margin: results.margin().mean }
    }
}

/// A method, prepared for one rule set. Its games run on the current rayon pool.
pub(crate) struct Predictor {
    pub method: Method,
    pub rules: Rules,
    pub seed: u64,
    /// The horizons of each seat in each reference game. Each seat of a game on an empty board takes
    /// one of them in turn, so that no fixed horizon favours a seat.
    reference_horizons: Vec<Horizons>,
}

impl Predictor {
    /// Plays the reference games if `method` is an engine and `cases` has an empty board. Returns
    /// `None` if cancelled.
    pub fn new(
        method: Method,
        rules: Rules,
        seed: u64,
        cases: &[Case],
        watch: Watch,
    ) -> Option<Self> {
        let mut reference_horizons = Vec::new();
        if let Method::SelfPlay(player @ Player::Engine(_)) = method
            && cases.iter().any(|case| case.position.is_blank())
        {
            let start = Position::empty(Shape::new(REFERENCE_SIDE, REFERENCE_SIDE).ok()?);
            let add_game = |horizons: &mut Vec<Horizons>, game: PlayedGame| {
                if let Turns::Refereed(_, seat_stats) = game.turns {
                    horizons.extend(seat_stats.iter().map(|stats| stats.horizons));
                }
            };
            let series = Series::new_self_play(&start, rules, &player.into(), 2, seed);
            let Ok(is_complete) =
                series.run(0..REFERENCE_GAME_COUNT, watch.cancel, add_game, |chunk| {
                    reference_horizons.extend(chunk);
                    Ok::<_, Infallible>(())
                });
            is_complete.then_some(())?;
        }
        Some(Self { method, rules, seed, reference_horizons })
    }

    /// The mean fraction of an empty board's cells at which the engine may call the solver.
    pub fn get_mean_horizon(&self) -> Option<f64> {
        let total: usize = self.reference_horizons.iter().map(|horizons| horizons.solver).sum();
        let cell_count = self.reference_horizons.len() * REFERENCE_SIDE.pow(2);
        (cell_count > 0).then(|| total as f64 / cell_count as f64)
    }

    /// The prediction for `case`, or `None` if cancelled.
    pub fn predict(&self, case: &Case, watch: Watch) -> Option<Prediction> {
        let Case { ref position, games, .. } = *case;
        let player = match self.method {
            Method::Draw => return Some(Prediction::from_margin(0)),
            Method::Parity => {
                return Some(Prediction::from_margin(position.empty_count() as i32 % 2 * 2 - 1));
            }
            Method::SelfPlay(player) => player,
        };
        let node_budget = if let Player::Engine(nodes) = player { nodes } else { 0 };
        let get_limits = |index, seat| self.get_engine_limits(position, node_budget, index, seat);
        let series = Series {
            get_engine_limits: Some(&get_limits),
            ..Series::new_self_play(position, self.rules, &player.into(), 2, self.seed)
        };
        let add_game =
            |chunk: &mut Results, game: PlayedGame| chunk.add(&game.result.scores[..2], 0);
        let mut results = Results::default();
        let Ok(is_complete) = series.run(0..games, watch.cancel, add_game, |chunk| {
            watch.played.inspect(|played| played(chunk.games()));
            results.merge(&chunk);
            Ok::<_, Infallible>(())
        });
        is_complete.then(|| Prediction::from_results(&results))
    }

    fn get_engine_limits(
        &self,
        start: &Position,
        node_budget: u64,
        index: u64,
        seat: usize,
    ) -> EngineLimits {
        if !start.is_blank() {
            let horizons = Horizons { solver: MIDGAME_SOLVER_CELLS, selective: usize::MAX };
            return EngineLimits { horizons, search_nodes: node_budget };
        }
        let (area, reference_area) = (start.shape().area(), REFERENCE_SIDE.pow(2));
        let horizon_index = (2 * index as usize + seat) % self.reference_horizons.len();
        let Horizons { solver, selective } = self.reference_horizons[horizon_index];
        let [solver, selective] = [solver, selective].map(|cells| cells * area / reference_area);
        // Both the number of moves and the length of a playout grow with the area.
        let scale = (area.pow(2) as f64 / reference_area.pow(2) as f64).min(1.0);
        EngineLimits {
            horizons: Horizons { solver, selective },
            search_nodes: (scale * node_budget as f64) as u64,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::io::LineReader;
    use crate::study::estimate::Experiment;

    fn predict(method: Method, board: &str) -> Prediction {
        let case = Case { position: board.parse().unwrap(), value: 0, games: 200 };
        let cases = std::slice::from_ref(&case);
        let predictor = Predictor::new(method, Rules::default(), 1, cases, Watch::default());
        predictor.unwrap().predict(&case, Watch::default()).unwrap()
    }

    #[test]
    fn limited_engine_does_not_solve_what_an_unlimited_one_does() {
        let player = Player::Engine(500);
        let unlimited = Experiment::new("1x7".parse().unwrap(), Rules::default(), player, 1);
        assert_eq!(unlimited.play(0..50, Watch::default()).unwrap().seats()[0].wins, 50);
        assert!(predict(Method::SelfPlay(player), "1x7").score < 0.9);
    }

    #[test]
    fn values_are_read_as_spreadsheets_save_them() {
        let read = |text: &'static str| {
            let lines = LineReader::new("cases", text.as_bytes());
            let cases =
                read_cases(lines, Rules::default(), 1).map_err(|error| error.to_string())?;
            Ok::<Vec<_>, String>(cases.iter().map(|case| case.value).collect())
        };
        assert_eq!(read("board,value\nS.S.S,2.0\n1x7,1E+00\n1x4,\n"), Ok(vec![2, 1]));
        assert!(read("board,value\n1x7,0.5\n").unwrap_err().contains("line 2"));
    }

    #[test]
    fn predictions_are_counted_against_the_value() {
        let mut accuracy = CalibrationAccuracy::default();
        for (board, value) in [("1x7", 1), ("3x3", 0), ("2x7", -1), ("1x9", -2)] {
            accuracy.add(predict(Method::Parity, board), value);
        }
        assert_eq!(accuracy.confusion, [[1, 0, 0], [1, 0, 0], [1, 0, 1]]);
        assert_eq!((accuracy.count_correct_outcomes(), accuracy.count_decisive()), (2, 3));
        assert_eq!((accuracy.correct_winner_count, accuracy.get_margin_error()), (2, 1.0));
        // Wilson's interval for 2 of 4.
        let (low, high) = accuracy.get_interval();
        assert!((low - 0.1500).abs() < 1e-4 && (high - 0.8500).abs() < 1e-4, "{low} {high}");
    }
}
