//! The text format of `sos analyze`.

use std::io::{self, Write};

use crate::cli::render;
use crate::game::{Letter, Move, Position, Rules};
use crate::play::{Analysis, MoveValue};
use crate::report::labels::{MoveLabel, describe_advice};
use crate::solve::Value;

pub(super) const SIGNATURE: &str = "Board  ";
/// The length of the ranked list.
const MAX_RANKED_MOVES: usize = 8;

pub(super) fn write_analysis(
    out: &mut impl Write,
    position: &Position,
    rules: Rules,
    analysis: &Analysis,
    source: Option<String>,
) -> io::Result<()> {
    write!(out, "{}", render::heading(position, rules))?;
    write!(out, "{}", render::item("Value", &render::value(analysis.value())))?;
    if let Some(source) = source {
        write!(out, "{}", render::item("Source", &source))?;
    }
    if analysis.lead != 0 {
        write!(out, "{}", render::item("Lead", &format!("{:+} for the mover", analysis.lead)))?;
    }
    let Some(advice) = analysis.get_advice() else { return writeln!(out, "\nNo move is left.") };
    let labels: Vec<_> = analysis.moves.iter().map(|it| format_label(it, analysis)).collect();
    let width = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0);
    for letter in Letter::BOTH {
        let grid = render::grid(position.shape(), |cell| {
            match analysis.moves.binary_search_by_key(&Move { cell, letter }, |it| it.play) {
                Ok(index) => format!("{:>width$}", labels[index]),
                Err(_) => position.square(cell).symbol().to_string(),
            }
        });
        write!(out, "\n{}", render::item(&format!("Write {letter}"), &grid))?;
    }
    if analysis.moves.iter().any(|it| !it.is_safe) {
        write!(out, "\n{}", render::item("Safety", &draw_safety(position, rules, analysis)))?;
    }
    if analysis.moves.iter().any(|it| it.value.exact().is_none()) {
        write!(out, "\n{}", render::item("Ranking", &format_ranking(analysis)))?;
    }
    writeln!(out, "\n{}", describe_advice(&advice))?;
    if labels.iter().any(|label| label.starts_with('*')) {
        writeln!(out, "* marks the moves that are proven best.")?;
    }
    if analysis.moves.iter().any(|it| it.estimate.is_some()) {
        writeln!(
            out,
            "~ marks the engine's estimates, which prove nothing. A larger --time may solve more."
        )?;
        writeln!(
            out,
            "An interval shows how much an estimate varies with the seed, not how far it is from the value."
        )?;
    }
    Ok(())
}

/// A move's entry in the grid. A bound that decides who gains is shown in place of an estimate.
fn format_label(move_value: &MoveValue, analysis: &Analysis) -> String {
    let mark = if analysis.is_optimal(move_value) == Some(true) { "*" } else { "" };
    match move_value.estimate {
        Some(_) => format!("{mark}{}", MoveLabel::of(move_value).text),
        None => format!("{mark}{}", move_value.value).replace(' ', ""),
    }
}

/// The grid with the safe letters of each empty cell, and its legend.
fn draw_safety(position: &Position, rules: Rules, analysis: &Analysis) -> String {
    let grid = render::grid(position.shape(), |cell| {
        let is_safe = |letter| analysis.get(Move { cell, letter }).map(|it| it.is_safe);
        match Letter::BOTH.map(is_safe) {
            [Some(true), Some(true)] => "so",
            [Some(true), _] => "s",
            [_, Some(true)] => "o",
            [Some(false), _] => "!",
            _ => "-",
        }
        .to_owned()
    });
    let legend = if rules.variant().rewards_lines() {
        "s and o are safe letters, which offer no point. ! is a poisoned cell, where neither is."
    } else {
        "s and o are safe letters, which complete no line. ! is a mined cell, where neither is."
    };
    grid + legend
}

fn format_ranking(analysis: &Analysis) -> String {
    let mut lines = vec![format!("{:9} {:>8}  {:18}  proven", "move", "estimate", "95% interval")];
    for move_value in analysis.rank_moves().into_iter().take(MAX_RANKED_MOVES) {
        let MoveValue { play: mv, value, estimate, estimate_interval, .. } = *move_value;
        let estimate = estimate.map(|mean| format!("~{mean:+.2}")).unwrap_or_default();
        let interval = estimate_interval.map(|(low, high)| format!("{low:+.2} to {high:+.2}"));
        let proven = if let Value::Exact(_) = value {
            format!("{value} (exact)")
        } else {
            value.to_string()
        };
        lines.push(format!(
            "{:9} {estimate:>8}  {:18}  {proven}",
            mv.to_string(),
            interval.unwrap_or_default()
        ));
    }
    lines.join("\n")
}
