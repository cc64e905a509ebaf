//! The text format of `sos match`.

use std::io::{self, Write};

use crate::play::review::Accuracy;
use crate::study::matches::{Grades, Match, MatchResults};
use crate::study::stats::{Interval, Results, is_repetitive};

pub(super) const SIGNATURE: &str = "Match on ";

pub(super) fn write_results(
    out: &mut impl Write,
    config: &Match,
    results: &MatchResults,
    distinct_game_count: u64,
) -> io::Result<()> {
    let (Match { start, rules, seats, .. }, total) = (config, results.total());
    let game_count = total.games();
    let is_repetitive = is_repetitive(game_count, distinct_game_count);
    let other_seats = if *seats > 2 { " in every other seat" } else { "" };
    writeln!(
        out,
        "{SIGNATURE}{start} under {rules} rules: {game_count} games, {distinct_game_count} distinct"
    )?;
    writeln!(out, "{} against {}{other_seats}\n", config.get_name(0), config.get_name(1))?;
    writeln!(out, "seat     wins    draws   losses  score  95% interval     margin")?;
    let mut write_row = |seat: &str, results: &Results| {
        let (Results { wins, draws, losses, .. }, margin) = (results, results.margin().mean);
        let Interval { mean, low, high } = results.score();
        let interval =
            if is_repetitive { "no interval".to_owned() } else { format!("{low:.3} to {high:.3}") };
        writeln!(
            out,
            "{seat:4} {wins:8} {draws:8} {losses:8}  {mean:.3}  {interval:14} {margin:+8.2}"
        )
    };
    for (seat, results) in (1..).zip(&results.by_seat).filter(|(_, results)| results.games() > 0) {
        write_row(&format!("{seat}"), results)?;
    }
    write_row("all", &total)?;
    if is_repetitive {
        writeln!(out, "The games repeat each other, so they are no independent samples.")?;
    }
    if *seats > 2 {
        writeln!(out, "A fair share is {:.3}.", 1.0 / *seats as f64)?;
    }
    Ok(())
}

/// The forfeits, skips and grades of each side, if there are any.
pub(super) fn write_sides(
    out: &mut impl Write,
    config: &Match,
    results: &MatchResults,
    grades: Option<Grades>,
) -> io::Result<()> {
    let mut lines = Vec::new();
    for side in 0..2 {
        let (forfeits, skips) = (results.count_forfeits(side), results.skips[side]);
        if forfeits + skips > 0 {
            lines.push(format!("{}: forfeits {forfeits}, skips {skips}", config.get_name(side)));
        }
    }
    if let Some(Grades { games, sides, .. }) = grades {
        lines.push(format!(
            "Against perfect play in the first {games} games, where a mistake was possible:"
        ));
        for (side, accuracy) in sides.into_iter().enumerate() {
            lines.push(format!("  {}: {}", config.get_name(side), format_accuracy(accuracy)));
        }
    }
    if !lines.is_empty() {
        writeln!(out, "\n{}", lines.join("\n"))?;
    }
    Ok(())
}

fn format_accuracy(accuracy: Accuracy) -> String {
    let Accuracy { decisions, unsolved, .. } = accuracy;
    let graded = match accuracy.optimal_share().zip(accuracy.mean_loss()) {
        Some((share, loss)) => {
            format!("{:.1}% of {decisions} moves optimal, mean loss {loss:.3}", 100.0 * share)
        }
        None => "no such moves".to_owned(),
    };
    if unsolved == 0 { graded } else { format!("{graded} ({unsolved} unsolved moves left out)") }
}
