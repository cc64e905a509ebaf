//! Builds the tables of one rule set.

use std::collections::BTreeSet;

use super::guarantee::Guarantee;
use super::labels::{self, format_board};
use super::legend::{ESTIMATE_CAPTION, PlayerLegend};
use super::matrix::Matrix;
use super::rule_set_results::{BoardResults, DisplayedResult, Estimate, PlayerKey, RuleSetResults};
use super::table::{Certainty, Entry, Table};
use crate::game::Rules;
use crate::solve::Value;
use crate::study::{Checked, EstimateRecord};

/// A kind of table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TableKind {
    /// Rows by columns: the proven value, or else the first player's score in self-play.
    Advantage,
    /// The same, with the first player's mean margin in place of the score.
    Margin,
    /// Boards by players, from the weakest to the strongest.
    Ladder,
    /// Each seat's score, in games of three or more.
    Seats,
    /// Rows by columns: each proven value, and how it was checked.
    Checks,
}

const SCORE_LEGEND: &str = ".62±.01 is estimated: the first player's self-play score (win 1, draw 0.5) and its 95% interval.";
const MARGIN_LEGEND: &str =
    "+0.40±0.05 is estimated: the first player's mean margin in self-play and its 95% interval.";
const SEAT_LEGEND: &str =
    "Each is estimated: the seat's share of the wins in self-play, with its 95% interval.";

impl TableKind {
    pub const ALL: [Self; 5] =
        [Self::Advantage, Self::Margin, Self::Ladder, Self::Seats, Self::Checks];

    /// The non-empty tables of this kind.
    pub(super) fn build(self, results: &RuleSetResults) -> Vec<Table> {
        let mut tables = match self {
            Self::Advantage => {
                vec![build_grid(results, "advantage", labels::format_score, SCORE_LEGEND)]
            }
            Self::Margin => {
                vec![build_grid(results, "margin", labels::format_margin, MARGIN_LEGEND)]
            }
            Self::Ladder => build_ladder(results).into_iter().collect(),
            Self::Seats => {
                let seat_counts: BTreeSet<_> = results.seats().map(|it| it.id.seat_count).collect();
                seat_counts.into_iter().map(|count| build_seats(results, count)).collect()
            }
            Self::Checks => vec![build_checks(results)],
        };
        tables.retain(|table| !table.body.is_empty());
        tables
    }
}

/// Arranges `boards` by rows and columns. A board also appears transposed if both axes have its
/// dimensions.
pub(super) fn arrange_by_size<'a, T>(
    boards: &[BoardResults<'a>],
    make_cell: impl Fn(BoardResults<'a>) -> T,
) -> Matrix<T> {
    let heights: BTreeSet<_> = boards.iter().map(|board| board.shape.rows()).collect();
    let widths: BTreeSet<_> = boards.iter().map(|board| board.shape.cols()).collect();
    let transposed = (boards.iter())
        .map(|&board| BoardResults { shape: board.shape.transposed(), ..board })
        .filter(|it| heights.contains(&it.shape.rows()) && widths.contains(&it.shape.cols()));
    let cells = boards.iter().copied().chain(transposed);
    let cells = cells.map(|board| (board.shape.rows(), board.shape.cols(), make_cell(board)));
    Matrix::new(cells, |rows| rows.to_string(), |cols| cols.to_string())
}

fn build_grid(
    results: &RuleSetResults,
    quantity: &str,
    format_estimate: fn(&EstimateRecord) -> String,
    estimate_legend: &str,
) -> Table {
    let boards = results.boards();
    let players = PlayerLegend::new(results, &boards);
    let make_entry = |board: BoardResults| match board.displayed_result() {
        DisplayedResult::Proven(value) => make_proven_entry(Value::Exact(value)),
        DisplayedResult::Bounded(bounds) => make_proven_entry(Value::Bounded(bounds)),
        DisplayedResult::Estimated(estimate) => Entry {
            text: format_estimate(estimate.record),
            mark: players.get_mark(estimate).to_owned(),
            ..make_score_entry(estimate)
        },
    };
    let body = arrange_by_size(&boards, |it| Entry { guarantee: it.guarantee, ..make_entry(it) });
    let mut legend = build_legend(&body, results.rules, estimate_legend);
    legend.extend(players.format_lines());
    Table {
        id: format_id(results.rules, quantity),
        title: labels::format_title(results.rules, &format!("the first player's {quantity}")),
        caption: players.format_caption(),
        corner: r"rows\cols",
        body,
        legend,
    }
}

/// Returns `None` if there are fewer than two players, since the advantage table shows one.
fn build_ladder(results: &RuleSetResults) -> Option<Table> {
    let first_player = &results.ladder().next()?.id.player;
    results.ladder().find(|it| it.id.player != *first_player)?;
    let shapes: BTreeSet<_> = results.ladder().map(|it| it.id.shape).collect();
    let proofs = (results.boards().into_iter())
        .filter(|board| shapes.contains(&board.shape) && board.displayed_estimate().is_none())
        .filter_map(|board| Some((board.shape, None, make_proven_entry(board.proof?.proven()))));
    let scores =
        results.ladder().map(|it| (it.id.shape, Some(&it.id.player), make_score_entry(it)));
    let format_heading = |player: Option<&PlayerKey>| {
        player.map_or_else(|| "proven".to_owned(), |player| results.format_player(player))
    };
    let body = Matrix::new(proofs.chain(scores), format_board, format_heading);
    Some(Table {
        id: format_id(results.rules, "ladder"),
        title: labels::format_title(results.rules, "the advantage as play improves"),
        caption: Some(ESTIMATE_CAPTION.to_owned()),
        corner: "board",
        legend: build_legend(&body, results.rules, SCORE_LEGEND),
        body,
    })
}

fn build_seats(results: &RuleSetResults, seat_count: usize) -> Table {
    let estimates = results.seats().filter(|it| it.id.seat_count == seat_count);
    let body = Matrix::new(
        estimates.map(|it| ((it.id.shape, &it.id.player), it.id.seat, make_score_entry(it))),
        |(shape, player)| format!("{}, {}", format_board(shape), results.format_player(player)),
        |seat| format!("seat {seat}"),
    );
    let mut legend = build_legend(&body, results.rules, SEAT_LEGEND);
    let fair_share = labels::format_fraction(1.0 / seat_count as f64);
    legend
        .push(format!("Seat 1 moves first. A fair share is {fair_share}. A shared win is a draw."));
    let subject = format!("the advantage by seat, {seat_count} players");
    Table {
        id: format_id(results.rules, &format!("seats-{seat_count}")),
        title: labels::format_title(results.rules, &subject),
        caption: Some(ESTIMATE_CAPTION.to_owned()),
        corner: "board, player",
        body,
        legend,
    }
}

fn build_checks(results: &RuleSetResults) -> Table {
    let boards = results.list_solved_boards();
    let get_proof = |board: BoardResults<'_>| {
        board.proof.map(|proof| (proof.proven(), proof.checked)).expect("it is solved")
    };
    let body = arrange_by_size(&boards, |board| {
        let (value, checked) = get_proof(board);
        Entry { mark: describe_check(checked).0.to_owned(), ..make_proven_entry(value) }
    });
    let checks: BTreeSet<_> = boards.iter().map(|&board| get_proof(board).1).collect();
    let mut legend = build_legend(&body, results.rules, "");
    let descriptions = checks.into_iter().rev().map(describe_check);
    legend.extend(descriptions.map(|(mark, meaning)| format!("{mark}: {meaning}.")));
    Table {
        id: format_id(results.rules, "checks"),
        title: labels::format_title(results.rules, "how each value was checked"),
        caption: None,
        corner: r"rows\cols",
        body,
        legend,
    }
}

/// The mark of a check, and what it means.
const fn describe_check(checked: Checked) -> (&'static str, &'static str) {
    match checked {
        Checked::Exhaustive => ("e", "the exhaustive solver, which prunes nothing, agrees"),
        Checked::Certificate => ("c", "the independent checker accepted a certificate"),
        Checked::Audit => ("a", "the checker walked the book, and proved a sample of its leaves"),
        Checked::SecondSolve => ("s", "a second solve, in another move order, agrees"),
        Checked::NotYet => ("n", "not checked, so the value rests on one search"),
    }
}

/// An identifier such as `sos-general-no-bonus-ladder`.
fn format_id(rules: Rules, kind: &str) -> String {
    format!("sos-{rules}-{kind}").replace(", ", "-").replace(' ', "-")
}

fn make_score_entry(Estimate { record, .. }: Estimate) -> Entry {
    let draw_rate = Some(record.draw_rate());
    Entry { draw_rate, ..Entry::new(labels::format_score(record), Certainty::Estimated) }
}

fn make_proven_entry(value: Value) -> Entry {
    let certainty = if value.exact().is_some() { Certainty::Proven } else { Certainty::Bounded };
    Entry::new(value.to_string(), certainty)
}

/// Explains each notation that `body` uses.
fn build_legend(body: &Matrix<Entry>, rules: Rules, estimate_legend: &str) -> Vec<String> {
    let (proven, bounded) = if rules.variant().is_sudden_death() {
        ("+1, 0 and -1 are proven: the first player wins, draws or loses", "[0, +1]")
    } else {
        ("A whole number is proven: the first player's margin in points", "[0, +3]")
    };
    let is_used = |certainty| body.cells().any(|entry| entry.certainty == certainty);
    let lacks_interval = body.cells().any(|entry| entry.text.ends_with(labels::NO_INTERVAL));
    let lines = [
        (is_used(Certainty::Proven), format!("{proven} under perfect play.")),
        (
            is_used(Certainty::Bounded),
            format!("{bounded} is bounded: the value is proven to lie in that range."),
        ),
        (is_used(Certainty::Estimated), estimate_legend.to_owned()),
        (is_used(Certainty::Estimated), "The percentage under it is the draw rate.".to_owned()),
        (lacks_interval, labels::NO_INTERVAL_LEGEND.to_owned()),
        (body.cells().any(|entry| entry.guarantee.is_some()), Guarantee::LEGEND.to_owned()),
    ];
    lines.into_iter().filter_map(|(is_needed, line)| is_needed.then_some(line)).collect()
}
