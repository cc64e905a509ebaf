//! The results of a player on the exam.

use serde::{Deserialize, Serialize};

use super::dataset::join_moves;
use super::{VERSION, round_for_record};
use crate::game::{Move, Position, Rules};
use crate::play::{Action, Entrant, TimeLimits};
use crate::study::estimate::get_engine_version;
use crate::study::exam::{Answer, Exam, Question, Skill};

/// A row of the output of `sos grade`.
#[derive(Serialize, Deserialize)]
pub(crate) struct GradeRecord {
    pub positions: usize,
    pub optimal_share: f64,
    pub mean_loss: f64,
    pub player: String,
    take_share: Option<f64>,
    decline_share: Option<f64>,
    sacrifice_share: Option<f64>,
    safe_share: Option<f64>,
    pub forfeits: usize,
    pub skips: usize,
    rules: Rules,
    seed: u64,
    clock: Option<f64>,
    engine_version: u32,
    version: String,
}

impl GradeRecord {
    pub fn new(exam: &Exam, player: &Entrant, limits: TimeLimits, answers: &[Answer]) -> Self {
        let get_mean = |total: u32, count: usize| round_for_record(f64::from(total) / count as f64);
        let count_optimal =
            |answers: &[&Answer]| answers.iter().map(|it| u32::from(it.loss == 0)).sum();
        let [take_share, decline_share, sacrifice_share, safe_share] = Skill::ALL.map(|skill| {
            let pairs = exam.questions.iter().zip(answers).filter(|(it, _)| it.skill == skill);
            let answers: Vec<_> = pairs.map(|(_, answer)| answer).collect();
            (!answers.is_empty()).then(|| get_mean(count_optimal(&answers), answers.len()))
        });
        Self {
            positions: answers.len(),
            optimal_share: get_mean(count_optimal(&Vec::from_iter(answers)), answers.len()),
            mean_loss: get_mean(answers.iter().map(|answer| answer.loss).sum(), answers.len()),
            player: player.to_string(),
            take_share,
            decline_share,
            sacrifice_share,
            safe_share,
            forfeits: answers.iter().filter(|it| matches!(it.action, Action::Forfeit(_))).count(),
            skips: answers.iter().filter(|it| it.action == Action::Skip).count(),
            rules: exam.rules(),
            seed: exam.seed,
            clock: limits.clock.map(|clock| clock.as_secs_f64()),
            engine_version: get_engine_version(player),
            version: VERSION.to_owned(),
        }
    }

    /// The share of optimal moves for each of [`Skill::ALL`], if the exam has that skill.
    pub const fn skill_shares(&self) -> [Option<f64>; 4] {
        [self.take_share, self.decline_share, self.sacrifice_share, self.safe_share]
    }
}

/// A row of the output of `sos grade --by-position`.
#[derive(Serialize, Deserialize)]
pub(crate) struct AnswerRecord {
    pub board: Position,
    pub skill: Skill,
    value: i32,
    pub best_moves: String,
    #[serde(rename = "move")]
    pub mv: Option<Move>,
    pub loss: u32,
    pub failure: Option<String>,
    pub player: String,
    rules: Rules,
    seed: u64,
    version: String,
}

impl AnswerRecord {
    pub fn new(exam: &Exam, player: &Entrant, question: &Question, answer: &Answer) -> Self {
        let (mv, failure) = match &answer.action {
            Action::Move(mv) => (Some(*mv), None),
            Action::Skip => (None, Some("skip".to_owned())),
            Action::Forfeit(reason) => (None, Some(format!("forfeit: {reason}"))),
        };
        Self {
            board: question.labeled.position.clone(),
            skill: question.skill,
            value: question.labeled.value,
            best_moves: join_moves(&question.labeled.best_moves),
            mv,
            loss: answer.loss,
            failure,
            player: player.to_string(),
            rules: exam.rules(),
            seed: exam.seed,
            version: VERSION.to_owned(),
        }
    }
}
