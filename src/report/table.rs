//! A table independent of its format: plain text, with the certainty of each number.

use super::guarantee::Guarantee;
use super::labels::format_percentage;
use super::matrix::{Column, Matrix};

/// The kind of claim that a number makes. Each has its own notation, so colour is never needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Certainty {
    /// `+1`
    Proven,
    /// `[0, +3]`
    Bounded,
    /// `.62±.01`
    Estimated,
}

impl Certainty {
    /// The name used in the `status` column of files.
    pub const fn status(self) -> &'static str {
        match self {
            Self::Proven => "exact",
            Self::Bounded => "bounded",
            Self::Estimated => "estimated",
        }
    }
}

/// One cell of a table.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Entry {
    pub text: String,
    pub certainty: Certainty,
    /// The letter of a player in the legend, or empty.
    pub mark: String,
    /// The draw rate of an estimate, which is shown in the row below.
    pub draw_rate: Option<f64>,
    /// The bound of the mirror theorem, which is shown in a further row.
    pub guarantee: Option<Guarantee>,
}

impl Entry {
    pub const fn new(text: String, certainty: Certainty) -> Self {
        Self { text, certainty, mark: String::new(), draw_rate: None, guarantee: None }
    }
}

pub(super) struct Table {
    /// Unique within a report, and made of letters, digits and hyphens.
    pub id: String,
    pub title: String,
    /// What a reader must know about the estimates, if there are any.
    pub caption: Option<String>,
    /// The heading above the row labels.
    pub corner: &'static str,
    pub body: Matrix<Entry>,
    /// Sentences that explain the notation.
    pub legend: Vec<String>,
}

/// Adjacent columns of a table that fit on one page.
pub(super) struct TablePage<'a> {
    pub header: Vec<&'a str>,
    /// Each row of the table as one line, and one each for draw rates and guarantees.
    pub rows: Vec<Vec<Line<'a>>>,
}

/// A label, and an optional entry for each column.
pub(super) type Line<'a> = (&'a str, Vec<Option<Entry>>);

impl Table {
    /// Splits the columns into pages of at most `max_width` characters, row labels included.
    pub fn paginate(&self, max_width: usize) -> Vec<TablePage<'_>> {
        const ROW_LABEL_WIDTH: usize = 10;
        const COLUMN_GAP: usize = 2;
        let get_width = |column: &Column<Entry>| {
            let widths = column.cells.values().map(|it| {
                let guarantee_width = it.guarantee.map_or(0, |it| it.label().len());
                guarantee_width.max(it.text.chars().count() + it.mark.len())
            });
            widths.fold(column.label.chars().count(), usize::max) + COLUMN_GAP
        };
        let pages = self.body.paginate(max_width - ROW_LABEL_WIDTH, get_width).into_iter();
        pages
            .map(|page| TablePage {
                header: page.header,
                rows: page.rows.iter().map(|(label, cells)| split_lines(label, cells)).collect(),
            })
            .collect()
    }
}

fn split_lines<'a>(label: &'a str, entries: &[Option<&Entry>]) -> Vec<Line<'a>> {
    let make_entry = |draw_rate| Entry::new(format_percentage(draw_rate), Certainty::Estimated);
    let draw_rates: Vec<_> = entries.iter().map(|&it| it?.draw_rate.map(make_entry)).collect();
    let mut lines = vec![(label, entries.iter().map(|entry| entry.cloned()).collect())];
    if draw_rates.iter().any(Option::is_some) {
        lines.push(("drawn", draw_rates));
    }
    let make_entry = |it: Guarantee| Entry::new(it.label().to_owned(), Certainty::Bounded);
    let guarantees: Vec<_> = entries.iter().map(|&it| it?.guarantee.map(make_entry)).collect();
    if guarantees.iter().any(Option::is_some) {
        lines.push(("proven", guarantees));
    }
    lines
}
