//! The text format of `sos tournament`: the ranking and the cross table.

use std::collections::HashMap;
use std::io::{self, Write};
use std::time::Duration;

use comfy_table::{CellAlignment, Table, presets};

use crate::study::tournament::{Pairing, Standing, Tournament};

pub(super) const SIGNATURE: &str = "Tournament on ";

pub(super) fn write_report(
    out: &mut impl Write,
    tournament: &Tournament,
    pairings: &[Pairing],
    standings: &[Standing],
) -> io::Result<()> {
    let Tournament { start, rules, games, seed, .. } = tournament;
    writeln!(out, "{SIGNATURE}{start} ({rules}): {games} games for each pair, seed {seed}\n")?;
    writeln!(out, "{}\n", format_ranking(tournament, standings))?;
    writeln!(out, "The score of each row against each column:\n")?;
    writeln!(out, "{}", format_cross_table(tournament, pairings, standings))?;
    if pairings.iter().any(Pairing::is_repetitive) {
        writeln!(
            out,
            "\n* These games are copies of a few, and the ratings count each of those once."
        )?;
    }
    Ok(())
}

fn format_ranking(tournament: &Tournament, standings: &[Standing]) -> String {
    let header =
        ["rank", "name", "Elo", "95% interval", "games", "score", "forfeits", "skips", "time/move"];
    // Rounding to an integer first avoids a negative zero.
    let format_elo = |elo: f64| format!("{:+}", elo.round() as i64);
    let format_row = |Standing { player, rank, elo, totals }: &Standing| {
        let time = totals.seconds_per_move().map(Duration::from_secs_f64);
        vec![
            rank.to_string(),
            tournament.participants[*player].name.clone(),
            format_elo(elo.mean),
            format!("{} to {}", format_elo(elo.low), format_elo(elo.high)),
            totals.games().to_string(),
            format_score(totals.score()),
            totals.forfeits.to_string(),
            totals.skips.to_string(),
            time.map_or_else(|| "-".to_owned(), |time| format!("{time:.1?}")),
        ]
    };
    format_table(header.map(String::from).into(), standings.iter().map(format_row))
}

fn format_cross_table(
    tournament: &Tournament,
    pairings: &[Pairing],
    standings: &[Standing],
) -> String {
    let mut cells = HashMap::new();
    for pairing @ Pairing { players: [a, b], totals, .. } in pairings {
        let mark = if pairing.is_repetitive() { "*" } else { "" };
        cells.insert([*a, *b], format!("{mark}{}", format_score(totals[0].score())));
        cells.insert([*b, *a], format!("{mark}{}", format_score(totals[1].score())));
    }
    let format_row = |(number, row): (usize, &Standing)| {
        let labels = [number.to_string(), tournament.participants[row.player].name.clone()];
        let get_cell = |column: &Standing| cells.get(&[row.player, column.player]).cloned();
        labels
            .into_iter()
            .chain(standings.iter().map(|it| get_cell(it).unwrap_or_default()))
            .collect()
    };
    let numbers = (1..=standings.len()).map(|number| number.to_string());
    let header = [String::new(), "name".to_owned()].into_iter().chain(numbers).collect();
    format_table(header, (1..).zip(standings).map(format_row))
}

fn format_score(score: Option<f64>) -> String {
    score.map_or_else(|| "-".to_owned(), |score| format!("{score:.3}"))
}

/// Aligns every column to the right, except the second, which holds the names.
fn format_table(header: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(rows);
    for (_, column) in table.column_iter_mut().enumerate().filter(|&(index, _)| index != 1) {
        column.set_cell_alignment(CellAlignment::Right);
    }
    table.trim_fmt()
}
