//! The advantage map: who wins on each grid.

use maud::{Markup, html};

use super::{
    Block, CHAR_WIDTH, GRID_COLOR, MUTED_COLOR, Panel, TEXT_COLOR, draw_centred_text, get_tint,
    get_value_colors, replace_minus_sign, translate,
};
use crate::game::Shape;
use crate::report::guarantee::Guarantee;
use crate::report::labels;
use crate::report::legend::PlayerLegend;
use crate::report::matrix::ColumnPage;
use crate::report::rule_set_results::{BoardResults, DisplayedResult, RuleSetResults};
use crate::report::table_builder::arrange_by_size;
use crate::solve::{Bounds, Value};
use crate::study::EstimateRecord;

const TILE_WIDTH: usize = 55;
const TILE_HEIGHT: usize = 47;
const TILE_GAP: usize = 4;
const COLUMN_STEP: usize = TILE_WIDTH + TILE_GAP;
const ROW_STEP: usize = TILE_HEIGHT + TILE_GAP;
/// The space for the row labels.
const LEFT_MARGIN: usize = 44;
/// The space for the column labels.
const TOP_MARGIN: usize = 20;
/// This many columns fit the width of a README.
const MAX_COLUMNS: usize = 13;

struct Tile<'a> {
    body: Markup,
    /// The mark of the player, if the tile shows an estimate.
    player_mark: Option<&'a str>,
}

/// Draws the map. With `get_link`, each tile links to `get_link(shape)`.
pub(in crate::report) fn draw_panel(
    results: &RuleSetResults,
    get_link: Option<&dyn Fn(Shape) -> String>,
) -> Option<Panel> {
    let boards = results.boards();
    let players = PlayerLegend::new(results, &boards);
    let tiles = arrange_by_size(&boards, |board| {
        let body =
            html! { title { (format_tooltip(results, board)) } (draw_tile(board, &players)) };
        let body = match get_link {
            Some(get_link) => html! { a href=(get_link(board.shape)) { (body) } },
            None => body,
        };
        Tile { body, player_mark: board.displayed_estimate().map(|it| players.get_mark(it)) }
    });
    let pages = tiles.paginate(MAX_COLUMNS, |_| 1);
    let width = LEFT_MARGIN + pages.first()?.header.len() * COLUMN_STEP;
    let axis_label = draw_centred_text(usize::midpoint(LEFT_MARGIN, width), 10, "columns");
    let mut blocks = vec![Block::notes(players.format_caption())];
    blocks.push(Block { width: 0, height: 1, body: axis_label });
    blocks.extend(pages.iter().enumerate().map(|(index, page)| draw_page(page, index == 0)));
    let divider = html! { path d={ "M0 4H" (width) } stroke=(GRID_COLOR) {} };
    blocks.push(Block { width, height: 8, body: divider });
    let mut estimates = boards.iter().filter_map(|board| board.displayed_estimate());
    let interval_note = (estimates.any(|it| it.record.is_repetitive()))
        .then(|| labels::NO_INTERVAL_LEGEND.to_owned());
    blocks.push(draw_legend(results, &boards));
    blocks.push(Block::notes(players.format_lines().chain(interval_note)));
    Some(Panel::new(labels::format_title(results.rules, "who wins on each grid"), blocks))
}

fn draw_page(ColumnPage { header, rows }: &ColumnPage<Tile>, is_first: bool) -> Block {
    let (left, top) = (|col| LEFT_MARGIN + col * COLUMN_STEP, |row| TOP_MARGIN + row * ROW_STEP);
    let get_mark = |row: usize, col: usize| rows.get(row)?.1.get(col).copied()??.player_mark;
    // A line separates adjacent estimates of different players.
    let is_boundary = |a: Option<&str>, b: Option<&str>| a.is_some() && b.is_some() && a != b;
    let body = html! {
        @if is_first {
            g transform="rotate(-90)" {
                text x={ "-" (usize::midpoint(top(0), top(rows.len()))) } y="9" text-anchor="middle"
                    fill=(MUTED_COLOR) { "rows" }
            }
        }
        @for (col, label) in header.iter().enumerate() {
            (draw_centred_text(left(col) + TILE_WIDTH / 2, 13, label))
        }
        @for (row, (label, tiles)) in rows.iter().enumerate() {
            (draw_centred_text(LEFT_MARGIN - 14, top(row) + 28, label))
            @for (col, tile) in tiles.iter().enumerate() {
                @if let Some(tile) = tile { (translate(left(col), top(row), &tile.body)) }
                @let corner = (left(col + 1) - TILE_GAP / 2, top(row + 1) - TILE_GAP / 2);
                @if is_boundary(get_mark(row, col), get_mark(row, col + 1)) {
                    (draw_boundary(corner, 'v', ROW_STEP))
                }
                @if is_boundary(get_mark(row, col), get_mark(row + 1, col)) {
                    (draw_boundary(corner, 'h', COLUMN_STEP))
                }
            }
        }
    };
    Block { width: left(header.len()), height: top(rows.len()), body }
}

/// A line of `length` up (`v`) or left (`h`) from the bottom right corner of a tile.
fn draw_boundary((x, y): (usize, usize), direction: char, length: usize) -> Markup {
    html! {
        path class="player-boundary" d={ "M" (x) " " (y) (direction) "-" (length) }
            stroke=(TEXT_COLOR) stroke-width="3" stroke-linecap="square" {}
    }
}

/// A proof is a filled tile, bounds have a solid outline, and an estimate has a dashed one.
fn draw_tile(board: BoardResults, players: &PlayerLegend) -> Markup {
    match board.displayed_result() {
        DisplayedResult::Proven(value) => draw_proven_tile(value),
        DisplayedResult::Bounded(bounds) => draw_bounded_tile(bounds),
        DisplayedResult::Estimated(estimate) => html! {
            (EstimateTile::new(estimate.record, players.get_mark(estimate)).draw())
            @if let Some(guarantee) = board.guarantee { (draw_guarantee(guarantee)) }
        },
    }
}

/// The symbol of `guarantee` in the top left corner of a tile.
fn draw_guarantee(guarantee: Guarantee) -> Markup {
    html! { text x="2.5" y="10" font-size="8.5" font-weight="bold" { (guarantee.symbol()) } }
}

fn draw_proven_tile(value: i32) -> Markup {
    let (background, foreground) = get_value_colors(value);
    html! {
        rect width=(TILE_WIDTH) height=(TILE_HEIGHT) rx="5" fill=(background) {}
        text x=(TILE_WIDTH / 2) y="29" text-anchor="middle" font-size="16" font-weight="bold"
            fill=(foreground) { (replace_minus_sign(&Value::Exact(value).to_string())) }
    }
}

fn draw_bounded_tile(bounds: Bounds) -> Markup {
    let advantage = f64::from(bounds.lower.signum() + bounds.upper.signum()) / 2.0;
    let text = replace_minus_sign(&Value::Bounded(bounds).to_string()).replace(' ', "");
    let font_size = (96 / text.chars().count()).min(12);
    html! {
        rect x="1" y="1" width=(TILE_WIDTH - 2) height=(TILE_HEIGHT - 2) rx="4"
            fill=(get_tint(advantage)) stroke=(TEXT_COLOR) stroke-width="1.5" {}
        text x=(TILE_WIDTH / 2) y="28" text-anchor="middle" font-size=(font_size) { (text) }
    }
}

struct EstimateTile<'a> {
    score: f64,
    radius_label: String,
    /// Whether the interval excludes an even score. Only then is the tile tinted.
    is_significant: bool,
    draw_rate: f64,
    player_mark: &'a str,
}

impl<'a> EstimateTile<'a> {
    fn new(record: &EstimateRecord, player_mark: &'a str) -> Self {
        Self {
            score: record.score,
            radius_label: labels::format_score_radius(record),
            is_significant: !record.is_repetitive() && !record.score_interval().contains(0.5),
            draw_rate: record.draw_rate(),
            player_mark,
        }
    }

    fn example(score: f64) -> Self {
        let (radius_label, is_significant) = ("±.01".to_owned(), score != 0.5);
        Self { score, radius_label, is_significant, draw_rate: 0.3, player_mark: "" }
    }

    fn draw(self) -> Markup {
        let advantage = if self.is_significant { 2.0 * self.score - 1.0 } else { 0.0 };
        let x = TILE_WIDTH / 2;
        html! {
            rect x="0.5" y="0.5" width=(TILE_WIDTH - 1) height=(TILE_HEIGHT - 1) rx="5"
                fill=(get_tint(advantage)) stroke=(MUTED_COLOR) stroke-width="0.7"
                stroke-dasharray="3 2.5" {}
            g text-anchor="middle" font-style="italic" {
                text x=(x) y="17" font-size="14" { (labels::format_fraction(self.score)) }
                text x=(x) y="29" font-size="10" { (self.radius_label) }
                text x=(x) y="41" font-size="9" { (labels::format_percentage(self.draw_rate)) " drawn" }
            }
            @if !self.player_mark.is_empty() {
                text x=(TILE_WIDTH - 4) y="12" text-anchor="end" font-size="11" font-weight="bold" {
                    (self.player_mark)
                }
            }
        }
    }
}

fn format_tooltip(results: &RuleSetResults, board: BoardResults) -> String {
    let proof = board.proof.map(|proof| match proof.proven() {
        value @ Value::Exact(_) => format!("proven {value} (checked: {})", proof.checked),
        bounds => format!("proven within {bounds}"),
    });
    let estimate = board.estimate.map(|it| {
        let (player, score) =
            (results.format_player(&it.id.player), labels::format_score(it.record));
        let games = labels::format_games(it.record.games, it.record.games);
        format!("{player} scores {score} in {games}")
    });
    let guarantee = board.guarantee.map(|it| format!("the first player {}", it.label()));
    let parts: Vec<_> = guarantee.into_iter().chain(proof).chain(estimate).collect();
    format!("{}: {}", labels::format_board(board.shape), parts.join("; "))
}

/// Draws examples of each kind of tile that the map uses.
fn draw_legend(results: &RuleSetResults, boards: &[BoardResults]) -> Block {
    let displayed = || boards.iter().map(|board| board.displayed_result());
    let mut rows = Vec::new();
    if displayed().any(|result| matches!(result, DisplayedResult::Proven(_))) {
        let is_sudden_death = results.rules.variant().is_sudden_death();
        let unit = if is_sudden_death { "" } else { ", by so many points" };
        let text = format!("Under perfect play the first player loses, draws or wins{unit}.");
        rows.push(draw_legend_row(&[-1, 0, 1].map(draw_proven_tile), "Proven", &text));
    }
    if displayed().any(|result| matches!(result, DisplayedResult::Bounded(_))) {
        let examples = [(-1, 0), (-1, 1), (0, 1)].map(|(lower, upper)| Bounds { lower, upper });
        let text = "The value is proven to lie in this range.";
        rows.push(draw_legend_row(&examples.map(draw_bounded_tile), "Bounded", text));
    }
    if displayed().any(|result| matches!(result, DisplayedResult::Estimated(_))) {
        let tiles = [0.25, 0.5, 0.75].map(|score| EstimateTile::example(score).draw());
        let text = "The first player's self-play score (win 1, draw ½), its 95% interval, and the draw rate.";
        rows.push(draw_legend_row(&tiles, "Estimated, not proven", text));
    }
    if boards.iter().any(|board| board.guarantee.is_some()) {
        let tiles = [Guarantee::CannotWin, Guarantee::CannotLose]
            .map(|it| html! { (EstimateTile::example(0.5).draw()) (draw_guarantee(it)) });
        let text =
            "The first player cannot win on an even area (≤0), and cannot lose on an odd one (≥0).";
        rows.push(draw_legend_row(&tiles, "Proven by the mirror theorem", text));
    }
    Block::column(rows, TILE_GAP)
}

fn draw_legend_row(tiles: &[Markup], name: &str, description: &str) -> Block {
    let x = LEFT_MARGIN + tiles.len() * COLUMN_STEP + 10;
    let body = html! {
        @for (index, tile) in tiles.iter().enumerate() {
            (translate(LEFT_MARGIN + index * COLUMN_STEP, 0, tile))
        }
        text x=(x) y="20" font-weight="bold" { (name) }
        text x=(x) y="36" fill=(MUTED_COLOR) { (description) }
    };
    Block { width: x + description.chars().count() * CHAR_WIDTH, height: TILE_HEIGHT, body }
}
