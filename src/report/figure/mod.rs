//! Figures as SVG.
//!
//! Each has a white background, so it looks the same on light and dark pages. Styles are
//! attributes, which every editor and converter understands. Blue and orange are distinguishable
//! with the common kinds of colour blindness, and colour is never the only cue.

mod chart;
mod cost;
pub(super) mod map;
mod moves;
mod strength;
mod strokes;

use maud::{Markup, html};

pub(crate) use moves::{render_analysis, render_position};
pub(crate) use strokes::{Point, list_strokes};

use super::rule_set_results::RuleSetResults;

/// The prefix of every figure's file.
pub(crate) const SVG_SIGNATURE: &str = r#"<svg class="sos""#;

const TEXT_COLOR: &str = "#1b2430";
const MUTED_COLOR: &str = "#5b6675";
const GRID_COLOR: &str = "#d5dae1";
const BLUE: &str = "#1f63a8";
const ORANGE: &str = "#c2570c";
const GREY: &str = "#c9cfd8";
const WHITE: &str = "#fff";

/// The space around a panel.
const MARGIN: usize = 24;
/// The vertical space between the blocks of a panel.
const BLOCK_GAP: usize = 14;
/// The line height of notes.
const LINE_HEIGHT: usize = 18;
/// An upper bound on the mean character width of notes.
const CHAR_WIDTH: usize = 6;

/// A kind of figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Figure {
    /// Who wins on each grid, by rows and columns
    Map,
    /// The first player's score against the players' strength, with intervals
    Strength,
    /// The solver's nodes against the number of cells
    Cost,
}

impl Figure {
    pub const ALL: [Self; 3] = [Self::Map, Self::Strength, Self::Cost];

    /// The figure for one rule set, if there are results for it.
    pub(super) fn draw_panel(self, results: &RuleSetResults) -> Option<Panel> {
        match self {
            Self::Map => map::draw_panel(results, None),
            Self::Strength => strength::draw_panel(results),
            Self::Cost => cost::draw_panel(results),
        }
    }
}

/// A drawing with its top left corner at the origin, and its size.
struct Block {
    width: usize,
    height: usize,
    body: Markup,
}

impl Block {
    /// The blocks one under another, with `gap` between them.
    fn column(blocks: impl IntoIterator<Item = Self>, gap: usize) -> Self {
        let (mut width, mut top, mut body) = (0, 0, html! {});
        for block in blocks.into_iter().filter(|block| block.height > 0) {
            body.0 += &translate(0, top, &block.body).0;
            (width, top) = (block.width.max(width), top + block.height + gap);
        }
        Self { width, height: top.saturating_sub(gap), body }
    }

    /// Lines of explanatory text.
    fn notes(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let line = |text: &str| Self {
            width: text.chars().count() * CHAR_WIDTH,
            height: LINE_HEIGHT,
            body: html! { text y="13" fill=(MUTED_COLOR) { (text) } },
        };
        Self::column(lines.into_iter().map(|text| line(text.as_ref())), 0)
    }
}

/// A drawing with a title.
pub(super) struct Panel {
    title: String,
    /// A hidden title remains as the accessible name.
    is_title_shown: bool,
    content: Block,
}

impl Panel {
    fn new(title: String, blocks: impl IntoIterator<Item = Block>) -> Self {
        Self { title, is_title_shown: true, content: Block::column(blocks, BLOCK_GAP) }
    }

    pub fn with_title_shown(self, is_title_shown: bool) -> Self {
        Self { is_title_shown, ..self }
    }

    fn to_block(&self) -> Block {
        let heading = self.is_title_shown.then(|| Block {
            width: self.title.chars().count() * 10,
            height: 20,
            body: html! { text y="16" font-size="18" font-weight="bold" { (self.title) } },
        });
        let content = Block { body: self.content.body.clone(), ..self.content };
        let block = Block::column(heading.into_iter().chain([content]), BLOCK_GAP);
        Block { body: html! { g role="group" aria-label=(self.title) { (block.body) } }, ..block }
    }
}

/// The panels one under another, as an `svg` element.
pub(super) fn render_svg(panels: &[Panel]) -> Markup {
    let all = Block::column(panels.iter().map(Panel::to_block), 2 * MARGIN);
    let (width, height) = (all.width + 2 * MARGIN, all.height + 2 * MARGIN);
    html! {
        svg class="sos" xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
            viewBox={ "0 0 " (width) " " (height) }
            font-family="Helvetica, Arial, sans-serif" font-size="12" fill=(TEXT_COLOR) {
            rect width=(width) height=(height) rx="12" fill=(WHITE) {}
            (translate(MARGIN, MARGIN, &all.body))
        }
    }
}

/// The panels as a file.
pub(super) fn render_document(panels: &[Panel]) -> String {
    render_svg(panels).into_string() + "\n"
}

/// Moves `body` by `(x, y)`. The element starts a new line, which keeps diffs readable.
fn translate(x: usize, y: usize, body: &Markup) -> Markup {
    html! { "\n" g transform={ "translate(" (x) " " (y) ")" } { (body) } }
}

/// Text whose middle is at `x`.
fn draw_centred_text(x: usize, y: usize, text: &str) -> Markup {
    html! { text x=(x) y=(y) text-anchor="middle" fill=(MUTED_COLOR) { (text) } }
}

/// A pale blue for an `advantage` of 1, a pale orange for −1, and white for 0.
fn get_tint(advantage: f64) -> String {
    let full = if advantage > 0.0 { [0x6c, 0xaa, 0xe4] } else { [0xf5, 0xa2, 0x55] };
    // The square root makes small advantages, the most common ones, visible.
    let strength = advantage.abs().min(1.0).sqrt();
    let [r, g, b] = full.map(|full: u8| 255 - (f64::from(255 - full) * strength).round() as u8);
    format!("#{r:02x}{g:02x}{b:02x}")
}

/// The background and text colours of a proven value.
const fn get_value_colors(value: i32) -> (&'static str, &'static str) {
    match value {
        1.. => (BLUE, WHITE),
        0 => (GREY, TEXT_COLOR),
        ..0 => (ORANGE, WHITE),
    }
}

/// The text with a true minus sign.
fn replace_minus_sign(text: &str) -> String {
    text.replace('-', "−")
}
