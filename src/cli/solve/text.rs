//! The text format of `sos solve`.

use std::io::{self, Write};

use indicatif::HumanCount;

use crate::cli::render;
use crate::game::{Move, Turn};
use crate::solve::{Bounds, Value};
use crate::study::{Checked, ExactRecord, Outcome};

/// The prefix of both layouts.
pub(super) const SIGNATURE: &str = "Board  ";

const MOVES_PER_LINE: usize = 8;

/// Writes one line of a list, preceded by the header if `is_first`.
pub(super) fn write_list_row(
    out: &mut impl Write,
    row: &ExactRecord,
    is_first: bool,
) -> io::Result<()> {
    let board = row.board.to_string();
    let width = board.len().max(24);
    if is_first {
        writeln!(
            out,
            "{:width$}  {:>10}  {:7}  {:7}  Best move  Source",
            "Board", "Value", "Status", "Outcome"
        )?;
    }
    let (value, status, outcome) = (row.proven(), row.status, row.outcome);
    let best = row.best_move.map_or_else(|| "-".to_owned(), |mv| mv.to_string());
    writeln!(out, "{board:width$}  {value:>10}  {status:7}  {outcome:7}  {best:9}  {}", row.source)
}

/// Writes everything in `row`, its best `line`, and its `source` unless that is a search.
pub(super) fn write_details(
    out: &mut impl Write,
    row: &ExactRecord,
    line: &[Move],
    source: Option<&str>,
) -> io::Result<()> {
    write!(out, "{}", render::heading(&row.board, row.rule_set()))?;
    let mut item = |name: &str, text: String| write!(out, "{}", render::item(name, &text));
    item("Value", render::value(row.proven()))?;
    item("Outcome", format_outcome(row))?;
    match (row.best_move, row.value) {
        (Some(mv), Some(_)) => item("Best move", mv.to_string())?,
        (Some(mv), None) => {
            item("Move", format!("{mv} is worth at least {}", Value::Exact(row.lower)))?;
        }
        (None, _) => {}
    }
    if !line.is_empty() {
        item("Best line", format_line(row, line))?;
    }
    if let Some(source) = source {
        item("Source", source.to_owned())?;
    }
    if row.checked != Checked::NotYet {
        item("Checked", row.checked.to_string())?;
    }
    item("Search", format!("{} nodes in {:.3} s", HumanCount(row.nodes), row.seconds))
}

fn format_outcome(row: &ExactRecord) -> String {
    let mover = if row.board.is_blank() { "the first player" } else { "the side to move" };
    let Bounds { lower, upper } = row.bounds();
    let (min_margin, max_margin) = (lower + row.lead, upper + row.lead);
    let format_margin = |margin: i32| match (row.rules.is_sudden_death(), row.value) {
        (true, _) => String::new(),
        (false, Some(_)) => format!(" by {margin}"),
        (false, None) => format!(" by at least {margin}"),
    };
    let summary = match row.outcome {
        Outcome::Win => format!("{mover} wins{}", format_margin(min_margin)),
        Outcome::Loss => format!("{mover} loses{}", format_margin(-max_margin)),
        Outcome::Draw => "a draw".to_owned(),
        Outcome::Unknown if min_margin == 0 => format!("unknown, but {mover} does not lose"),
        Outcome::Unknown if max_margin == 0 => format!("unknown, but {mover} does not win"),
        Outcome::Unknown => "unknown".to_owned(),
    };
    match row.lead {
        0 => summary,
        lead => format!("{summary}, counting its lead of {lead:+}"),
    }
}

/// The moves with their points. A comma ends each turn, and an ellipsis marks an incomplete line.
fn format_line(row: &ExactRecord, line: &[Move]) -> String {
    let (mut position, rules, mut text) = (row.board.clone(), row.rule_set(), String::new());
    for (number, &mv) in (1..).zip(line) {
        let effect;
        (position, effect) = position.make_move_unchecked(mv, rules);
        text += &mv.to_string();
        if effect.gain != 0 {
            text += &format!("({:+})", effect.gain);
        }
        if position.is_over(rules) {
            return text;
        } else if effect.turn == Turn::Passes {
            text.push(',');
        }
        text.push(if number % MOVES_PER_LINE == 0 { '\n' } else { ' ' });
    }
    text + "..."
}
