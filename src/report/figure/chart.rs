//! A pair of axes.

use maud::{Markup, html};

use super::{GRID_COLOR, MUTED_COLOR, draw_centred_text};

/// A linear map from numbers to coordinates.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    /// The minimum and the maximum number.
    pub domain: (f64, f64),
    /// Their coordinates.
    pub range: (usize, usize),
}

impl Scale {
    /// The number's coordinate, to a tenth.
    pub fn project(self, number: f64) -> f64 {
        let fraction = (number - self.domain.0) / (self.domain.1 - self.domain.0);
        let (start, end) = (self.range.0 as f64, self.range.1 as f64);
        ((start + fraction * (end - start)) * 10.0).round() / 10.0
    }
}

/// The plotting area. Its `y` range runs upwards, from the larger coordinate to the smaller.
#[derive(Clone, Copy)]
pub(super) struct Chart {
    pub x: Scale,
    pub y: Scale,
}

impl Chart {
    /// A horizontal line across the chart at `y`, in the stroke of its parent.
    pub fn draw_horizontal_line(self, y: f64) -> Markup {
        html! { path d={ "M" (self.x.range.0) " " (self.y.project(y)) "H" (self.x.range.1) } {} }
    }

    /// A grid line with its label on the left.
    pub fn draw_y_tick(self, y: f64, label: &Markup) -> Markup {
        html! {
            g stroke=(GRID_COLOR) { (self.draw_horizontal_line(y)) }
            text x=(self.x.range.0 - 6) y=(self.y.project(y).round() + 4.0) text-anchor="end" fill=(MUTED_COLOR) {
                (label)
            }
        }
    }

    /// A mark on the bottom edge with its label under it.
    pub fn draw_x_tick(self, x: f64, label: &str) -> Markup {
        let (x, bottom) = (self.x.project(x), self.y.range.0);
        html! {
            path d={ "M" (x) " " (bottom) "v4" } stroke=(MUTED_COLOR) {}
            (draw_centred_text(x.round() as usize, bottom + 18, label))
        }
    }
}
