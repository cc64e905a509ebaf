//! `sos grade`.

use std::io::{self, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::book_options::NoBookOption;
use super::error::log_stderr;
use super::options::{ResourceOptions, RuleOptions};
use super::output::{OutputOptions, Rows};
use super::time_options::ClockOptions;
use super::{CliError, Result, interrupt, progress};
use crate::play::record::sanitize_text;
use crate::play::{Action, Entrant};
use crate::study::dataset::Labeler;
use crate::study::exam::{Answer, Exam, GradeError, Skill};
use crate::study::{AnswerRecord, GradeRecord};

/// Grade players on a fixed exam of solved positions
///
/// The exam tests four skills: taking a point, declining one, sacrificing one, and playing safe. A
/// player is asked for one move in each position, so its grade does not depend on an opponent.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sos grade 'cmd:python3 examples/bot.py'
  sos grade random greedy careful engine:1000 --out grades.csv
  sos grade 'cmd:./bot' --rules simple --clock 1s --by-position")]
pub(super) struct Args {
    /// random, greedy, careful, engine:NODES, perfect or cmd:COMMAND
    #[arg(value_name = "PLAYER", required = true)]
    players: Vec<Entrant>,
    /// Write a row for each position, with the move played and the best moves
    #[arg(long)]
    by_position: bool,
    /// Selects the exam. Grades are comparable only under the same seed and rules
    #[arg(long, default_value_t = 1, value_name = "N")]
    seed: u64,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    clock: ClockOptions,
    #[command(flatten)]
    resources: ResourceOptions,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    books: NoBookOption,
}

const SIGNATURE: &str = "Exam of ";

pub(super) fn run(args: &Args) -> Result {
    args.books.apply_to_players();
    if !args.rules.rules().variant().rewards_lines() {
        return Err(CliError::bad_input("there is an exam only for general and simple rules"));
    }
    if args.by_position {
        grade_players(args, "skill      loss  move      board, and best moves", write_answers)
    } else {
        let skills = Skill::ALL.map(|skill| format!("{:>11}", skill.to_string())).concat();
        let header = format!("optimal  mean loss{skills}  forfeits  skips  player");
        let limits = args.clock.limits();
        grade_players(args, &header, |rows, exam, player, answers| {
            write_grade(rows, &GradeRecord::new(exam, player, limits, answers))
        })
    }
}

/// Grades each player and passes its answers to `write`. A player that cannot be graded does not
/// keep the others from it, and makes the command fail at the end.
fn grade_players<R: Serialize + DeserializeOwned>(
    args: &Args,
    text_header: &str,
    write: impl Fn(&mut Rows<R>, &Exam, &Entrant, &[Answer]) -> Result,
) -> Result {
    let (rules, memory) = (args.rules.rules(), args.resources.settings()?.memory);
    let pool = args.resources.build_thread_pool(&args.players, 1)?;
    let mut rows = args.output.rows(SIGNATURE)?;
    let labeler = Labeler { rules, memory, cancel: Some(interrupt::flag()) };
    let exam = pool.install(|| Exam::build(labeler, args.seed)).ok_or(CliError::Interrupted)?;
    let question_count = exam.questions.len();
    if let Some(out) = rows.text() {
        writeln!(out, "{SIGNATURE}{question_count} positions ({rules}), seed {}\n", args.seed)?;
        writeln!(out, "{text_header}")?;
    }
    let mut ungraded_count = 0;
    for player in &args.players {
        let (name, bar) =
            (sanitize_text(&player.to_string()), progress::bar(question_count as u64, "positions"));
        let result = pool.install(|| exam.grade(player, args.clock.limits(), || bar.inc(1)));
        drop(bar);
        match result {
            Ok(answers) => {
                log_first_forfeit(&name, &exam, &answers);
                write(&mut rows, &exam, player, &answers)?;
                rows.flush()?;
            }
            Err(GradeError::Cancelled) => return Err(CliError::Interrupted),
            Err(error) => {
                ungraded_count += 1;
                log_stderr(format!("{name} has no grade: {error}"));
            }
        }
    }
    if ungraded_count > 0 {
        let player_count = args.players.len();
        return Err(CliError::failed(format!(
            "{ungraded_count} of {player_count} players have no grade"
        )));
    }
    rows.finish()
}

fn log_first_forfeit(name: &str, exam: &Exam, answers: &[Answer]) {
    for (question, answer) in exam.questions.iter().zip(answers) {
        if let Action::Forfeit(reason) = &answer.action {
            return log_stderr(format!(
                "{name} forfeits on {}: {reason}",
                question.labeled.position
            ));
        }
    }
}

fn write_grade(rows: &mut Rows<GradeRecord>, record: &GradeRecord) -> Result {
    rows.write(record)?;
    let Some(out) = rows.text() else { return Ok(()) };
    let format_share = |share: f64| format!("{:.1}%", 100.0 * share);
    write!(out, "{:>7}  {:9.3}", format_share(record.optimal_share), record.mean_loss)?;
    for share in record.skill_shares() {
        write!(out, "{:>11}", share.map_or_else(|| "-".to_owned(), format_share))?;
    }
    Ok(writeln!(
        out,
        "  {:8}  {:5}  {}",
        record.forfeits,
        record.skips,
        sanitize_text(&record.player)
    )?)
}

fn write_answers(
    rows: &mut Rows<AnswerRecord>,
    exam: &Exam,
    player: &Entrant,
    answers: &[Answer],
) -> Result {
    if let Some(out) = rows.text() {
        writeln!(out, "{}:", sanitize_text(&player.to_string()))?;
    }
    for (question, answer) in exam.questions.iter().zip(answers) {
        let record = AnswerRecord::new(exam, player, question, answer);
        rows.write(&record)?;
        rows.text().map_or(Ok(()), |out| write_answer_text(out, &record))?;
    }
    Ok(())
}

fn write_answer_text(out: &mut impl Write, record: &AnswerRecord) -> io::Result<()> {
    let AnswerRecord { board, skill, best_moves, loss, .. } = record;
    let mv = record.mv.map_or_else(|| "-".to_owned(), |mv| mv.to_string());
    let failure: String =
        record.failure.iter().map(|it| format!(" ({})", sanitize_text(it))).collect();
    writeln!(out, "{:9}  {loss:4}  {mv:8}  {board} {best_moves}{failure}", skill.to_string())
}
