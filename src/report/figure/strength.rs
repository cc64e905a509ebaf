//! Whether an advantage holds, fades or flips as play improves: a small chart for each board.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};

use super::chart::{Chart, Scale};
use super::{BLUE, Block, MUTED_COLOR, Panel, TEXT_COLOR, translate};
use crate::report::legend::ESTIMATE_CAPTION;
use crate::report::rule_set_results::{Estimate, PlayerKey, RuleSetResults};
use crate::report::{collect_nonempty, labels};
use crate::study::Outcome;

const CHARTS_PER_ROW: usize = 4;
const MAX_BOARDS: usize = 3 * CHARTS_PER_ROW;
/// The size of one chart, with its labels.
const SIZE: (usize, usize) = (200, 236);
/// A longer name would overlap the next chart.
const MAX_NAME_LENGTH: usize = 16;

pub(super) fn draw_panel(results: &RuleSetResults) -> Option<Panel> {
    let all: Vec<_> = results.ladder().collect();
    let ladders = all.chunk_by(|a, b| a.id.shape == b.id.shape);
    let mut ladders = collect_nonempty(ladders.filter(|ladder| ladder.len() > 1))?;
    let count = ladders.len();
    // Prefer boards with more players, then square ones, then large ones.
    ladders.sort_by_key(|ladder| {
        let shape = ladder[0].id.shape;
        Reverse((ladder.len(), shape.rows() == shape.cols(), shape.area()))
    });
    ladders.truncate(MAX_BOARDS);
    ladders.sort_by_key(|ladder| ladder[0].id.shape);

    let players: BTreeSet<_> = ladders.iter().copied().flatten().map(|it| &it.id.player).collect();
    let player_offsets: BTreeMap<_, _> = players.into_iter().zip((0..).map(f64::from)).collect();
    let charts = Block {
        width: SIZE.0 * ladders.len().min(CHARTS_PER_ROW),
        height: SIZE.1 * ladders.len().div_ceil(CHARTS_PER_ROW),
        body: html! {
            @for (index, ladder) in ladders.iter().enumerate() {
                @let chart = draw_chart(results, ladder, &player_offsets);
                (translate(index % CHARTS_PER_ROW * SIZE.0, index / CHARTS_PER_ROW * SIZE.1, &chart))
            }
        },
    };
    let legend = [
        ESTIMATE_CAPTION,
        "Dots are estimates: the first player's self-play score (win 1, draw ½), with 95% intervals.",
        "A dashed line is the proven result under perfect play.",
    ];
    let omitted =
        (count > MAX_BOARDS).then(|| format!("{MAX_BOARDS} of {count} boards are shown."));
    let notes = Block::notes(legend.into_iter().chain(omitted.as_deref()));
    Some(Panel::new(
        labels::format_title(results.rules, "the advantage as play improves"),
        [charts, notes],
    ))
}

fn draw_chart(
    results: &RuleSetResults,
    ladder: &[Estimate],
    player_offsets: &BTreeMap<&PlayerKey, f64>,
) -> Markup {
    let chart @ Chart { x, y } = Chart {
        x: Scale { domain: (-0.5, player_offsets.len() as f64 - 0.5), range: (32, SIZE.0 - 12) },
        y: Scale { domain: (0.0, 1.0), range: (154, 24) },
    };
    let proven_level =
        match results.proof(ladder[0].id.shape).map(|proof| Outcome::of(proof.bounds(), 0)) {
            Some(Outcome::Win) => Some((1.0, "proven win")),
            Some(Outcome::Draw) => Some((0.5, "proven draw")),
            Some(Outcome::Loss) => Some((0.0, "proven loss")),
            Some(Outcome::Unknown) | None => None,
        };
    let dots: Vec<_> =
        ladder.iter().map(|it| (x.project(player_offsets[&it.id.player]), it.record)).collect();
    let line: Vec<_> =
        dots.iter().map(|(x, record)| format!("{x},{}", y.project(record.score))).collect();
    html! {
        text x=(x.range.0) y="14" font-size="14" font-weight="bold" {
            (labels::format_board(ladder[0].id.shape))
        }
        g font-size="10" {
            @for tick in [0.0, 0.25, 0.5, 0.75, 1.0] {
                (chart.draw_y_tick(tick, &html! { (labels::format_fraction(tick)) }))
            }
            @for (player, &offset) in player_offsets {
                text transform={ "translate(" (x.project(offset)) " 164) rotate(-50)" } text-anchor="end"
                    fill=(MUTED_COLOR) { (results.format_player(player).chars().take(MAX_NAME_LENGTH).collect::<String>()) }
            }
        }
        @if let Some((level, name)) = proven_level {
            g stroke=(TEXT_COLOR) stroke-width="1.5" stroke-dasharray="5 4" { (chart.draw_horizontal_line(level)) }
            text x=(x.range.1) y="14" text-anchor="end" fill=(MUTED_COLOR) { (name) }
        }
        polyline points=(line.join(" ")) fill="none" stroke=(BLUE) stroke-width="1.5" {}
        @for &(x, record) in &dots {
            @let (low, high) = (y.project(record.score_low), y.project(record.score_high));
            @if !record.is_repetitive() {
                path d={ "M" (x) " " (low) "h5h-10h5V" (high) "h5h-10" } fill="none" stroke=(BLUE) {}
            }
            circle cx=(x) cy=(y.project(record.score)) r="2.5" fill=(BLUE) {
                title { (labels::format_score(record)) ", " (labels::format_percentage(record.draw_rate())) " drawn" }
            }
        }
    }
}
