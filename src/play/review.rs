//! What moves cost: against perfect play where the solver finishes, and otherwise by estimate.

use std::time::{Duration, Instant};

use super::engine::{EstimateLimits, MoveEstimate, estimate_moves, is_likely_solvable};
use super::{Action, Agent, Game, Player, Situation, is_cancelled};
use crate::game::{ChildTarget, Move, Position, Rules, Turn};
use crate::solve::{BookSolver, Budget, Control, Solver, Source, Value};

/// A review stops calling the solver after it has failed on this many positions in a row.
const MAX_CONSECUTIVE_FAILURES: usize = 3;

/// The values of a move and of a best move, for the mover and from there on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Comparison<T> {
    pub value: T,
    pub best_value: T,
    /// The move itself, if none is better.
    pub best_move: Move,
    /// What proven values rest on.
    pub source: Source,
}

/// What is known about a move that was played.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MoveEvaluation {
    /// Against perfect play, in a game with no further skips.
    Proven(Comparison<i32>),
    /// By the engine's estimates. Another move is better only if the two intervals are disjoint.
    Estimated(Comparison<f64>),
}

/// A suggested move, with its value from here on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Hint {
    /// An optimal move if the value is exact, and otherwise one that is proven not to lose.
    Proven(Move, Value, Source),
    Estimated(Move, f64),
}

/// How well a player moved where a mistake was possible.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Accuracy {
    /// Moves made in positions where some move was worse than the best.
    pub decisions: u64,
    /// How many of them were optimal.
    pub optimal: u64,
    /// The points that the others gave up.
    pub loss: u64,
    /// Moves that could not be solved within the budget, and are left out.
    pub unsolved: u64,
}

impl Accuracy {
    pub fn mean_loss(&self) -> Option<f64> {
        self.divide_by_decisions(self.loss)
    }

    pub fn optimal_share(&self) -> Option<f64> {
        self.divide_by_decisions(self.optimal)
    }

    fn divide_by_decisions(&self, total: u64) -> Option<f64> {
        (self.decisions > 0).then(|| total as f64 / self.decisions as f64)
    }
}

/// Whether `mv` is worth at least `target`, or `None` if the solver was stopped first.
pub(super) fn is_move_at_least(
    solver: &mut Solver,
    position: &Position,
    rules: Rules,
    mv: Move,
    target: i32,
    control: &Control,
) -> Option<bool> {
    let (child, effect) = position.make_move_unchecked(mv, rules);
    match effect.child_target(target) {
        ChildTarget::Decided(is_reached) => Some(is_reached),
        ChildTarget::Open { target, expected } => {
            Some(solver.at_least(&child, rules, target, control)? == expected)
        }
    }
}

/// The limits of a review, apart from the solver's budget for each position.
#[derive(Clone, Copy)]
pub(crate) struct ReviewLimits {
    /// The engine's budget for each position that is not solved.
    pub engine_nodes: u64,
    /// The time for the whole game, of which the solver may use half.
    pub time: Option<Duration>,
    pub seed: u64,
}

/// Evaluates moves. The budget of `control` applies to each position.
pub(crate) struct MoveReviewer<'a> {
    pub solver: BookSolver,
    pub control: Control<'a>,
}

impl MoveReviewer<'_> {
    /// An evaluation for each turn of `game`, calling `on_turn` after each. It is `None` for a turn
    /// that is no move, or that was not reached before the time limit or cancellation.
    pub fn review_game(
        &mut self,
        game: &Game,
        limits: ReviewLimits,
        on_turn: impl Fn(),
    ) -> Vec<Option<MoveEvaluation>> {
        let (mut game, start) = (game.clone(), Instant::now());
        let mut evaluations = vec![None; game.plies().len()];
        // A position has a value only between two players.
        let mut failure_count = if game.seats() == 2 { 0 } else { MAX_CONSECUTIVE_FAILURES };
        // Going backwards, each solve reuses the table of the one before.
        while !self.is_cancelled()
            && let Some(ply) = game.undo()
        {
            let (index, rules) = (game.plies().len(), game.rules());
            let get_remaining = |time: Duration| time.saturating_sub(start.elapsed());
            let Action::Move(mv) = ply.action else {
                on_turn();
                continue;
            };
            let budget = Budget {
                time: limits.time.map(|time| get_remaining(time / 2)),
                ..self.control.budget
            };
            // After a failure, the solver tries only positions that are of a size that it can finish.
            let is_worth_trying = failure_count == 0
                || (failure_count < MAX_CONSECUTIVE_FAILURES
                    && is_likely_solvable(&ply.before, rules, budget.nodes.unwrap_or(u64::MAX)));
            let comparison =
                is_worth_trying.then(|| self.compare_move(&ply.before, mv, rules, budget));
            let comparison = comparison.flatten();
            failure_count = if comparison.is_some() { 0 } else { failure_count + 1 };
            evaluations[index] = comparison.map(MoveEvaluation::Proven).or_else(|| {
                let time = limits.time.map(|time| get_remaining(time) / (index as u32 + 1));
                let limits = ReviewLimits { time, ..limits };
                self.estimate_move(game.situation(), mv, limits).map(MoveEvaluation::Estimated)
            });
            on_turn();
        }
        evaluations
    }

    /// Adds `mv`, from a game of two, to its player's `accuracy`.
    pub fn grade_move(
        &mut self,
        position: &Position,
        mv: Move,
        rules: Rules,
        accuracy: &mut Accuracy,
    ) {
        let comparison = self.compare_move(position, mv, rules, self.control.budget);
        let Some(Comparison { value, best_value, .. }) = comparison else {
            accuracy.unsolved += 1;
            return;
        };
        let is_optimal = value == best_value;
        match if is_optimal { self.has_worse_move(position, rules, value) } else { Some(true) } {
            None => accuracy.unsolved += 1,
            Some(false) => {}
            Some(true) => {
                accuracy.decisions += 1;
                accuracy.optimal += u64::from(is_optimal);
                accuracy.loss += u64::from(best_value.abs_diff(value));
            }
        }
    }

    /// The solver's move if it is proven best or proven not to lose, and otherwise the move of an
    /// engine with `engine_nodes`. It is `None` if cancelled.
    pub fn suggest_move(
        &mut self,
        situation: Situation,
        engine_nodes: u64,
        seed: u64,
    ) -> Option<Hint> {
        let Situation { position, rules, scores, .. } = situation;
        if scores.len() == 2 {
            let (solution, source) = self.solver.solve(position, rules, &self.control);
            let avoids_loss = solution.value.bounds().lower + situation.get_lead() >= 0;
            if let Some(mv) = solution.best_move
                && (avoids_loss || solution.value.exact().is_some())
            {
                return Some(Hint::Proven(mv, solution.value, source));
            }
        }
        let mv = Agent::new(Player::Engine(engine_nodes), seed)
            .choose(situation, self.control.cancel)?;
        let limits = ReviewLimits { engine_nodes, time: None, seed };
        Some(Hint::Estimated(mv, self.estimate_moves(situation, &[mv], limits)[0]?.mean))
    }

    pub fn is_cancelled(&self) -> bool {
        is_cancelled(self.control.cancel)
    }

    /// The value of `position`, if the solver finishes.
    pub fn solve_value(&mut self, position: &Position, rules: Rules) -> Option<i32> {
        self.solver.solve(position, rules, &self.control).0.value.exact()
    }

    /// Solves `mv` and `position`, within `budget` for both together.
    fn compare_move(
        &mut self,
        position: &Position,
        mv: Move,
        rules: Rules,
        budget: Budget,
    ) -> Option<Comparison<i32>> {
        let (child, effect) = position.make_move_unchecked(mv, rules);
        let mut control = Control { budget, ..self.control };
        let (mut value, mut source) = (effect.gain, Source::Search);
        if effect.turn != Turn::GameOver {
            let solution;
            (solution, source) = self.solver.solve(&child, rules, &control);
            control.budget = budget.less(solution.nodes, solution.elapsed);
            value = effect.value(solution.value.exact()?);
        }
        let (solution, parent_source) = self.solver.solve(position, rules, &control);
        let best_value = solution.value.exact()?;
        let best_move = if value < best_value { solution.best_move? } else { mv };
        Some(Comparison { value, best_value, best_move, source: source.max(parent_source) })
    }

    fn estimate_move(
        &self,
        situation: Situation,
        mv: Move,
        limits: ReviewLimits,
    ) -> Option<Comparison<f64>> {
        let moves: Vec<_> = situation.position.moves().collect();
        let estimates = self.estimate_moves(situation, &moves, limits);
        let own = estimates[moves.iter().position(|&other| other == mv)?]?;
        let get_radius = |estimate: &MoveEstimate| estimate.radius.unwrap_or(f64::INFINITY);
        let better_moves = (moves.iter().zip(estimates))
            .filter_map(|(&other, estimate)| Some((other, estimate?)))
            .filter(|(_, other)| other.mean - get_radius(other) > own.mean + get_radius(&own));
        let (best_move, best) =
            better_moves.max_by(|a, b| a.1.mean.total_cmp(&b.1.mean)).unwrap_or((mv, own));
        Some(Comparison {
            value: own.mean,
            best_value: best.mean,
            best_move,
            source: Source::Search,
        })
    }

    fn estimate_moves(
        &self,
        situation: Situation,
        moves: &[Move],
        limits: ReviewLimits,
    ) -> Vec<Option<MoveEstimate>> {
        let ReviewLimits { engine_nodes: node_budget, time, seed } = limits;
        let (thread_count, cancel) = (self.solver.solver().settings().threads, self.control.cancel);
        estimate_moves(
            situation,
            moves,
            EstimateLimits { node_budget, time, thread_count, seed, cancel },
        )
    }

    /// Whether some move is worth less than `value`, or `None` if the solver was stopped first.
    fn has_worse_move(&mut self, position: &Position, rules: Rules, value: i32) -> Option<bool> {
        for mv in self.solver.solver_mut().order_moves(position, rules, value).into_iter().rev() {
            if !is_move_at_least(
                self.solver.solver_mut(),
                position,
                rules,
                mv,
                value,
                &self.control,
            )? {
                return Some(true);
            }
        }
        Some(false)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::*;
    use crate::play::{AnalysisControl, analyze};
    use crate::solve::Settings;

    const LIMITS: ReviewLimits = ReviewLimits { engine_nodes: 100, time: None, seed: 1 };

    fn create_reviewer<'a>(nodes: Option<u64>) -> MoveReviewer<'a> {
        let control = Budget { nodes, time: None }.into();
        MoveReviewer { solver: BookSolver::new(Settings::new(1, 1 << 20), <_>::default()), control }
    }

    fn play_random_game(board: &str, rules: Rules, seats: usize, seed: u64) -> Game {
        let mut game = Game::new(board.parse().unwrap(), rules, seats);
        let mut agent = Agent::new(Player::Random, seed);
        while let Some(mv) = agent.choose(game.situation(), None) {
            game.act(Action::Move(mv)).unwrap();
        }
        game
    }

    #[test]
    fn grades_agree_with_the_value_of_every_move() {
        let mut reviewer = create_reviewer(None);
        let (mut actual, mut expected) = (Accuracy::default(), Accuracy::default());
        for (seed, rules) in (0..60).zip(Rules::ALL.into_iter().cycle()) {
            for ply in play_random_game("S../.../..S", rules, 2, seed).plies() {
                let Action::Move(mv) = ply.action else { unreachable!() };
                reviewer.grade_move(&ply.before, mv, rules, &mut actual);
                let analysis = analyze(
                    reviewer.solver.solver_mut(),
                    &ply.before,
                    rules,
                    &AnalysisControl::default(),
                );
                if analysis.moves.iter().any(|other| other.value != analysis.value()) {
                    let value = analysis.get(mv).unwrap().value.exact().unwrap();
                    let loss = analysis.value().exact().unwrap() - value;
                    expected.decisions += 1;
                    expected.optimal += u64::from(loss == 0);
                    expected.loss += loss as u64;
                }
            }
        }
        assert!(0 < expected.optimal && expected.optimal < expected.decisions);
        assert_eq!(actual, expected);
    }

    #[test]
    fn costs_of_a_game_sum_to_its_result() {
        for (seed, rules) in (0..30).zip(Rules::ALL.into_iter().cycle()) {
            let (game, mut reviewer) =
                (play_random_game("1x8", rules, 2, seed), create_reviewer(None));
            let mut margin = reviewer.solve_value(&game.plies()[0].before, rules).unwrap();
            for (ply, evaluation) in
                game.plies().iter().zip(reviewer.review_game(&game, LIMITS, || ()))
            {
                let Some(MoveEvaluation::Proven(Comparison { value, best_value, .. })) = evaluation
                else {
                    panic!("{evaluation:?}")
                };
                margin -= (best_value - value) * if ply.seat == 0 { 1 } else { -1 };
            }
            assert_eq!(margin, game.scores()[0] - game.scores()[1]);
        }
    }

    #[test]
    fn unsolved_moves_are_marked_as_estimates() {
        let is_proven =
            |it: &Option<MoveEvaluation>| matches!(it.unwrap(), MoveEvaluation::Proven(_));
        let review = |seats| {
            let game = play_random_game("7x7", Rules::default(), seats, 1);
            create_reviewer(Some(100)).review_game(&game, LIMITS, || ())
        };
        assert!(!is_proven(&review(2)[0]) && is_proven(&review(2)[48]));
        assert!(!review(3).iter().any(is_proven));
    }

    #[test]
    fn cancelled_review_keeps_the_evaluated_turns() {
        let (cancel, mut reviewer) = (AtomicBool::new(false), create_reviewer(None));
        reviewer.control.cancel = Some(&cancel);
        let game = play_random_game("1x4", Rules::default(), 2, 1);
        let evaluations =
            reviewer.review_game(&game, LIMITS, || cancel.store(true, Ordering::Relaxed));
        assert_eq!(
            Vec::from_iter(evaluations.iter().map(Option::is_some)),
            [false, false, false, true]
        );
    }
}
