//! The cost of a proof: nodes against cells, on a logarithmic scale.

use maud::{Markup, html};

use super::chart::{Chart, Scale};
use super::{BLUE, Block, MUTED_COLOR, ORANGE, Panel, TEXT_COLOR, WHITE, draw_centred_text};
use crate::io::format_count;
use crate::report::rule_set_results::RuleSetResults;
use crate::report::{collect_nonempty, labels};
use crate::study::ExactRecord;

const SIZE: (usize, usize) = (720, 380);

/// Narrow boards decompose into independent parts and are cheaper, so each height is a series.
const SERIES: [(&str, &str, &str); 3] = [
    ("1 row", "m0-5 5 9h-10z", ORANGE),
    ("2 rows", "m-4-4h8v8h-8z", TEXT_COLOR),
    ("3 rows or more", "m-4.5 0a4.5 4.5 0 0 0 9 0a4.5 4.5 0 0 0-9 0", BLUE),
];

pub(super) fn draw_panel(results: &RuleSetResults) -> Option<Panel> {
    let area = |proof: &ExactRecord| proof.board.shape().area();
    let is_solved = |proof: &ExactRecord| proof.value.is_some();
    // On boards far larger than the solved ones, the node count is only the budget.
    let max_area = results.proofs().filter(|proof| is_solved(proof)).map(area).max()? * 3 / 2;
    let proofs = collect_nonempty(
        results.proofs().filter(|proof| proof.nodes > 0 && area(proof) <= max_area),
    )?;

    let cells = proofs.iter().map(|proof| area(proof)).max()?;
    let step = if cells <= 12 { 1 } else { cells.div_ceil(12).next_multiple_of(5) };
    let (cells, decades) =
        (cells.next_multiple_of(step), proofs.iter().map(|it| it.nodes.ilog10() + 1).max()?);
    let chart @ Chart { x, y } = Chart {
        x: Scale { domain: (0.0, cells as f64), range: (56, SIZE.0 - 10) },
        y: Scale { domain: (0.0, decades.into()), range: (SIZE.1 - 38, 8) },
    };
    let body = html! {
        @for decade in 0..=decades {
            (chart.draw_y_tick(decade.into(), &html! { "10" tspan dy="-5" font-size="9" { (decade) } }))
        }
        @for tick in (0..=cells).step_by(step) { (chart.draw_x_tick(tick as f64, &tick.to_string())) }
        (draw_centred_text(usize::midpoint(x.range.0, x.range.1), SIZE.1 - 2, "cells"))
        text transform={ "translate(10 " (y.range.0 / 2) ") rotate(-90)" } text-anchor="middle"
            fill=(MUTED_COLOR) { "nodes" }
        @for proof in proofs {
            @let point = (x.project(area(proof) as f64), y.project((proof.nodes as f64).log10()));
            "\n"
            g {
                title { (labels::format_board(proof.board.shape())) ": " (format_count(proof.nodes)) " nodes" }
                (draw_mark(proof.rows.min(SERIES.len()) - 1, point, is_solved(proof)))
            }
        }
    };
    let plot = Block { width: SIZE.0, height: SIZE.1, body };
    let note =
        Block::notes(["A hollow mark is an unfinished search: the proof costs more than that."]);
    Some(Panel::new(
        labels::format_title(results.rules, "the cost of a proof"),
        [draw_legend(), plot, note],
    ))
}

fn draw_mark(series: usize, (x, y): (f64, f64), is_solved: bool) -> Markup {
    let (_, outline, colour) = SERIES[series];
    let fill = if is_solved { colour } else { WHITE };
    html! { path d={ "M" (x) " " (y) (outline) } fill=(fill) fill-opacity="0.8" stroke=(colour) {} }
}

fn draw_legend() -> Block {
    let body = html! {
        @for (series, (name, ..)) in SERIES.iter().enumerate() {
            @let x = 62.0 + 80.0 * series as f64;
            (draw_mark(series, (x, 8.0), true))
            text x=(x + 11.0) y="12" fill=(MUTED_COLOR) { (name) }
        }
    };
    Block { width: SIZE.0, height: 14, body }
}
