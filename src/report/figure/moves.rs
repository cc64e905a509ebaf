//! The value of every move, drawn on the board.

use maud::{Markup, html};

use super::{
    Block, GRID_COLOR, MUTED_COLOR, Panel, TEXT_COLOR, WHITE, draw_centred_text, get_tint,
    get_value_colors, list_strokes, render_document, replace_minus_sign, translate,
};
use crate::game::{Cell, Position, Rules, Square};
use crate::play::{Analysis, MoveValue};
use crate::report::labels::{self, MoveLabel};
use crate::report::table::Certainty;

/// The side of a cell, and the distance between neighbouring ones.
const CELL: usize = 84;
const STEP: usize = 90;
/// The space for the numbers of the rows and columns.
const AXIS: usize = 22;

/// The position as an SVG file, with no title. With `rules` it shows the completed lines.
pub(crate) fn render_position(position: &Position, rules: Option<Rules>) -> String {
    let panel = Panel::new(position.to_string(), [draw_board(position, rules, [])]);
    render_document(&[panel.with_title_shown(false)])
}

/// The squares of `position` with their axes, and each of `overlays` on its cell.
fn draw_board(
    position: &Position,
    rules: Option<Rules>,
    overlays: impl IntoIterator<Item = (Cell, Markup)>,
) -> Block {
    let shape = position.shape();
    let offset = |index: usize| AXIS + index * STEP;
    let move_to_cell = |Cell { row, col }, body: Markup| translate(offset(col), offset(row), &body);
    let body = html! {
        @for col in 0..shape.cols() { (draw_centred_text(offset(col) + CELL / 2, 14, &(col + 1).to_string())) }
        @for row in 0..shape.rows() { (draw_centred_text(8, offset(row) + CELL / 2 + 4, &(row + 1).to_string())) }
        @for cell in shape.cells() { (move_to_cell(cell, draw_square(position.square(cell)))) }
        @for (cell, overlay) in overlays { (move_to_cell(cell, overlay)) }
        @if let Some(rules) = rules { (draw_lines(position, rules)) }
    };
    Block { width: offset(shape.cols()), height: offset(shape.rows()), body }
}

/// The completed lines of `position`, and a dashed border along each edge that wraps.
fn draw_lines(position: &Position, rules: Rules) -> Markup {
    let (rows, cols) = (position.shape().rows(), position.shape().cols());
    let (origin, width, height) = (AXIS - (STEP - CELL) / 2, cols * STEP, rows * STEP);
    let to_centre = |index: isize| index * STEP as isize + STEP as isize / 2;
    let strokes: Vec<_> =
        position.completed_lines(rules).into_iter().flat_map(list_strokes).collect();
    let borders = [
        (rules.wraps_side(rows), format!("M0 0h{width}M0 {height}h{width}")),
        (rules.wraps_side(cols), format!("M0 0v{height}M{width} 0v{height}")),
    ];
    html! {
        // A nested `svg` element clips the strokes that cross an edge.
        @if !strokes.is_empty() {
            svg x=(origin) y=(origin) width=(width) height=(height) {
                @for [[y1, x1], [y2, x2]] in strokes.iter().map(|ends| ends.map(|it| it.map(to_centre))) {
                    line x1=(x1) y1=(y1) x2=(x2) y2=(y2) stroke=(MUTED_COLOR) stroke-width="11" stroke-linecap="round" opacity="0.4" {}
                }
            }
        }
        @for (_, path) in borders.iter().filter(|(is_wrapped, _)| *is_wrapped) {
            (translate(origin, origin, &html! { path d=(path) stroke=(MUTED_COLOR) stroke-width="1.5" stroke-dasharray="6 4" {} }))
        }
    }
}

/// The analysis as an SVG file. Each empty cell has S in its upper half and O in its lower half.
pub(crate) fn render_analysis(
    position: &Position,
    rules: Rules,
    analysis: &Analysis,
    is_title_shown: bool,
) -> String {
    let shape = position.shape();
    let to_overlay =
        |it: &MoveValue| (it.play.cell, draw_move(it, analysis.is_optimal(it) == Some(true)));
    let board = draw_board(position, Some(rules), analysis.moves.iter().map(to_overlay));

    let is_used =
        |certainty| analysis.moves.iter().any(|it| MoveLabel::of(it).certainty == certainty);
    let unsafe_note = if rules.variant().rewards_lines() {
        "! marks a letter that offers a point. A cell with two is poisoned."
    } else {
        "! marks a letter that completes a line. A cell with two is mined."
    };
    let legend = [
        (is_used(Certainty::Proven), "Bold on a solid ground is proven. A ring marks a best move."),
        (
            is_used(Certainty::Bounded),
            "≥ and ≤ are proven bounds, and ? is a value that is still open.",
        ),
        (
            is_used(Certainty::Estimated),
            "~ in italics is the engine's estimate, which is no proof.",
        ),
        (analysis.moves.iter().any(|it| !it.is_safe), unsafe_note),
        (
            rules.wraps_side(shape.rows().max(shape.cols())),
            "Each dashed edge joins the opposite one.",
        ),
    ];
    let legend = legend.into_iter().filter_map(|(is_shown, line)| is_shown.then_some(line));
    let advice = analysis.get_advice().map(|advice| labels::describe_advice(&advice));
    let unit = if rules.variant().is_sudden_death() {
        "Values are for the player to move: +1 wins, 0 draws and −1 loses."
    } else {
        "Values are the mover's points minus the opponent's, from here on."
    };
    let kind = if position.is_blank() { "opening move" } else { "move" };
    let subject = format!("each {kind} on {}", labels::format_board(shape));
    let notes = Block::notes([unit].into_iter().chain(legend).chain(advice.as_deref()));
    let panel = Panel::new(labels::format_title(rules, &subject), [board, notes]);
    render_document(&[panel.with_title_shown(is_title_shown)])
}

fn draw_square(square: Square) -> Markup {
    let fill = if square == Square::Blocked { MUTED_COLOR } else { WHITE };
    html! {
        rect width=(CELL) height=(CELL) fill=(fill) stroke=(GRID_COLOR) stroke-width="2" {}
        @if let Square::Written(letter) = square {
            text x=(CELL / 2) y="56" text-anchor="middle" font-size="40" font-weight="bold" { (letter) }
        }
    }
}

/// Half a cell, with the letter on the left and the label on the right.
fn draw_move(move_value: &MoveValue, is_best: bool) -> Markup {
    let MoveLabel { certainty, text, description, advantage } = MoveLabel::of(move_value);
    let tint = get_tint(advantage / 2.0);
    let (background, foreground) = match move_value.value.exact() {
        Some(value) => get_value_colors(value),
        None => (&*tint, TEXT_COLOR),
    };
    let (weight, style) = match certainty {
        Certainty::Proven => ("bold", "normal"),
        Certainty::Bounded => ("normal", "normal"),
        Certainty::Estimated => ("normal", "italic"),
    };
    // A thin space keeps the tilde apart from a minus sign.
    let label = replace_minus_sign(&text).replace('~', "~\u{2009}");
    let font_size = if text.chars().count() > 6 { 11 } else { 13 };
    let (mv, top) = (move_value.play, move_value.play.letter as usize * CELL / 2);
    html! {
        title { (mv) ": " (description) }
        rect y=(top) width=(CELL) height=(CELL / 2) fill=(background) stroke=(GRID_COLOR) {}
        g fill=(foreground) {
            text x="8" y=(top + 25) { (mv.letter) @if !move_value.is_safe { tspan font-weight="bold" { "!" } } }
            text x=(CELL - 5) y=(top + 25) text-anchor="end" font-size=(font_size) font-weight=(weight) font-style=(style) { (label) }
        }
        @if is_best { circle cx="13" cy=(top + 21) r="11" fill="none" stroke=(foreground) stroke-width="1.5" {} }
    }
}
