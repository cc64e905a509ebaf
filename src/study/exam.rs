//! A fixed exam of solved positions, on which a player's grade does not depend on an opponent.
//!
//! The positions come from seeded games of the heuristic players, and are selected only by their exact
//! values. So the exam does not change with the solver, the engine or the number of threads.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::atomic::Ordering;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Sampler;
use super::dataset::{LabeledPosition, Labeler};
use crate::game::{Move, Position, Rules, Shape};
use crate::play::{Action, Entrant, Game, Player, Referee, TimeLimits, derive_seed};
use crate::solve::Solver;

/// The rows and columns of the exam's boards.
const BOARD_SIZES: [(usize, usize); 4] = [(5, 5), (5, 7), (6, 6), (7, 7)];
const EMPTY_CELLS: RangeInclusive<usize> = 6..=14;
/// A wrapped position has more live lines, and some skills are so rare that every sample is solved.
const WRAPPED_EMPTY_CELLS: RangeInclusive<usize> = 5..=9;
/// The number of positions for each board and skill.
const POSITIONS_PER_GROUP: usize = 25;
/// The search for a board's positions ends after this many samples, even if a group is not full.
const MAX_SAMPLES_PER_BOARD: usize = 10_000;
/// A bot that forfeits each of this many first positions is not graded.
const TRIAL_POSITION_COUNT: usize = 8;

/// What every best move of a position has in common. Some other move is always worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Skill {
    /// A point is on offer, and every best move scores.
    Take,
    /// A point is on offer, and no best move scores.
    Decline,
    /// No point is on offer, and every best move offers one.
    Sacrifice,
    /// No point is on offer, and no best move offers one.
    Safe,
}

impl Skill {
    pub const ALL: [Self; 4] = [Self::Take, Self::Decline, Self::Sacrifice, Self::Safe];

    /// The skills that occur under `rules`. Where the first line wins, none is given away.
    const fn list(rules: Rules) -> &'static [Self] {
        if rules.variant().is_sudden_death() { &[Self::Take, Self::Safe] } else { &Self::ALL }
    }

    fn classify(labeled: &LabeledPosition, rules: Rules) -> Option<Self> {
        let LabeledPosition { position, best_moves, .. } = labeled;
        if best_moves.len() == position.moves().count() {
            return None;
        }
        let get_skill = |&mv: &Move| match (can_score(position, rules), position.points(mv, rules))
        {
            (true, 0) => Self::Decline,
            (true, _) => Self::Take,
            _ if can_score(&position.make_move_unchecked(mv, rules).0, rules) => Self::Sacrifice,
            _ => Self::Safe,
        };
        let mut skills = best_moves.iter().map(get_skill);
        skills.next().filter(|&first| skills.all(|skill| skill == first))
    }
}

impl fmt::Display for Skill {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

fn can_score(position: &Position, rules: Rules) -> bool {
    position.moves().any(|mv| position.points(mv, rules) > 0)
}

pub(crate) struct Question {
    pub labeled: LabeledPosition,
    pub skill: Skill,
    index_in_group: usize,
}

/// A player's response to a [`Question`].
pub(crate) struct Answer {
    pub action: Action,
    /// The value of a best move minus that of the move played. A skip or a forfeit counts as the
    /// worst legal move.
    pub loss: u32,
}

/// Why a player has no grade.
#[derive(Debug, thiserror::Error)]
pub(crate) enum GradeError {
    #[error("cancelled")]
    Cancelled,
    #[error("it forfeits each of the first {TRIAL_POSITION_COUNT} positions: {0}")]
    Unresponsive(String),
}

pub(crate) struct Exam<'a> {
    pub questions: Vec<Question>,
    pub seed: u64,
    labeler: Labeler<'a>,
}

impl<'a> Exam<'a> {
    /// Builds the exam on the current rayon pool, or returns `None` if cancelled. The rules of
    /// `labeler` must [reward lines](crate::game::Variant::rewards_lines).
    pub fn build(labeler: Labeler<'a>, seed: u64) -> Option<Self> {
        let questions = BOARD_SIZES.into_iter().flat_map(|(rows, cols)| {
            select_questions(Shape::new(rows, cols).expect("the sizes are valid"), labeler, seed)
        });
        let mut questions: Vec<_> = questions.collect();
        // Interleave the groups, so that the trial positions cover every skill.
        questions.sort_by_key(|question| question.index_in_group);
        let exam = Self { questions, seed, labeler };
        (!labeler.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed))).then_some(exam)
    }

    pub const fn rules(&self) -> Rules {
        self.labeler.rules
    }

    /// The answers of `player` to all questions, in order. Each question is a new game with level
    /// scores. `on_answer` is called from the pool's threads.
    pub fn grade(
        &self,
        player: &Entrant,
        limits: TimeLimits,
        on_answer: impl Fn() + Sync,
    ) -> Result<Vec<Answer>, GradeError> {
        let answer_range = |indices: std::ops::Range<usize>| {
            let answer = |solver: &mut Solver, index| {
                self.request_answer(solver, index, player, limits).inspect(|_| on_answer())
            };
            let answers = indices.into_par_iter().map_init(|| self.labeler.new_solver(), answer);
            answers.collect::<Option<Vec<_>>>().ok_or(GradeError::Cancelled)
        };
        let mut answers = answer_range(0..TRIAL_POSITION_COUNT)?;
        if answers.iter().all(|answer| matches!(answer.action, Action::Forfeit(_)))
            && let Action::Forfeit(reason) = &answers[0].action
        {
            return Err(GradeError::Unresponsive(reason.clone()));
        }
        answers.extend(answer_range(TRIAL_POSITION_COUNT..self.questions.len())?);
        Ok(answers)
    }

    fn request_answer(
        &self,
        solver: &mut Solver,
        index: usize,
        player: &Entrant,
        limits: TimeLimits,
    ) -> Option<Answer> {
        let LabeledPosition { position, value, .. } = &self.questions[index].labeled;
        let (game, seed) =
            (Game::new(position.clone(), self.rules(), 2), derive_seed(self.seed, index as u64));
        let action =
            Referee::new(limits, seed, self.labeler.cancel).request_action(player, &game)?;
        let moves =
            if let Action::Move(mv) = action { vec![mv] } else { position.moves().collect() };
        solver.set_root(position, self.rules());
        let mut min_value = *value;
        for mv in moves {
            min_value = min_value.min(self.labeler.get_move_value(solver, position, mv)?);
        }
        Some(Answer { action, loss: value.abs_diff(min_value) })
    }
}

/// The first [`POSITIONS_PER_GROUP`] sampled positions of each skill on one board.
fn select_questions(shape: Shape, labeler: Labeler, seed: u64) -> Vec<Question> {
    let rules = labeler.rules;
    let mut questions: Vec<Question> = Vec::new();
    // Greedy games often have a point on offer, and careful games seldom. Where the first line
    // wins, greedy games end too early.
    let offering_player =
        if rules.variant().is_sudden_death() { Player::Careful } else { Player::Greedy };
    for (player, has_offer, skills) in [
        (offering_player, true, [Skill::Take, Skill::Decline]),
        (Player::Careful, false, [Skill::Sacrifice, Skill::Safe]),
    ] {
        let skills: Vec<_> =
            skills.into_iter().filter(|it| Skill::list(rules).contains(it)).collect();
        let empty_cells = if rules.wrap() { WRAPPED_EMPTY_CELLS } else { EMPTY_CELLS };
        let sampler = Sampler::new(Position::empty(shape), rules, player, empty_cells, seed);
        let samples = sampler.sample_distinct(labeler.cancel).take(MAX_SAMPLES_PER_BOARD);
        let samples = samples.filter(|position| can_score(position, rules) == has_offer);
        let expected_count = questions.len() + skills.len() * POSITIONS_PER_GROUP;
        for labeled in labeler.label_all(samples) {
            if let Some(skill) = Skill::classify(&labeled, rules)
                && skills.contains(&skill)
                && let index_in_group = questions.iter().filter(|it| it.skill == skill).count()
                && index_in_group < POSITIONS_PER_GROUP
            {
                questions.push(Question { labeled, skill, index_in_group });
            }
            if questions.len() == expected_count {
                break;
            }
        }
    }
    questions
}
