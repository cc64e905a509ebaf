//! Tables and figures, made only from the records of sweeps.
//!
//! [`ResultIndex`] merges the records into one [`RuleSetResults`](rule_set_results::RuleSetResults)
//! for each rule set. `table_builder` turns those into tables, which `format` writes out, and
//! `figure` draws them. The output does not depend on the order of the records.

mod figure;
mod format;
mod guarantee;
pub(crate) mod labels;
mod legend;
mod matrix;
mod records;
mod result_index;
mod rule_set_results;
mod table;
mod table_builder;

pub(crate) use figure::{
    Figure, Point, SVG_SIGNATURE, list_strokes, render_analysis, render_position,
};
pub(crate) use records::get_table_records;
pub(crate) use result_index::{ResultIndex, Selection};
pub(crate) use table_builder::TableKind;

use crate::game::{Rules, Shape};

/// The output format of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Text,
    Markdown,
    /// Tables for `\input`, with booktabs.
    Latex,
    /// Figures only.
    Svg,
    /// One self-contained page with figures and tables.
    Html,
}

impl Format {
    /// The prefix of every report in this format.
    pub const fn file_signature(self) -> &'static str {
        match self {
            Self::Text => "SOS, ",
            Self::Markdown => "### SOS, ",
            Self::Latex => format::latex::SIGNATURE,
            Self::Svg => SVG_SIGNATURE,
            Self::Html => r#"<!DOCTYPE html><html class="sos""#,
        }
    }
}

/// What a report shows, for each rule set that has the results for it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contents<'a> {
    pub tables: &'a [TableKind],
    pub figures: &'a [Figure],
    pub has_figure_titles: bool,
}

impl Contents<'_> {
    /// The default contents of a report in `format`.
    pub const fn default_for(format: Format) -> Self {
        let (tables, figures): (&[_], &[_]) = match format {
            Format::Html => (&TableKind::ALL, &Figure::ALL),
            Format::Svg => (&[], &[Figure::Map]),
            _ => (&[TableKind::Advantage, TableKind::Ladder, TableKind::Seats], &[]),
        };
        Self { tables, figures, has_figure_titles: true }
    }
}

/// Renders the report. Returns `None` if `index` has no results for any of the `contents`.
pub(crate) fn render(index: &ResultIndex, format: Format, contents: Contents) -> Option<String> {
    let build_tables = |results| contents.tables.iter().flat_map(move |kind| kind.build(results));
    let draw_panels = |results| {
        let panels = contents.figures.iter().filter_map(move |figure| figure.draw_panel(results));
        panels.map(move |panel| panel.with_title_shown(contents.has_figure_titles))
    };
    let all_tables = || collect_nonempty(index.rule_sets().flat_map(build_tables));
    Some(match format {
        Format::Text => format::text::render_document(&all_tables()?),
        Format::Markdown => format::markdown::render_document(&all_tables()?),
        Format::Latex => format::latex::render_document(&all_tables()?),
        Format::Svg => {
            figure::render_document(&collect_nonempty(index.rule_sets().flat_map(draw_panels))?)
        }
        Format::Html => {
            let sections = index.rule_sets().map(|results| format::html::Section {
                heading: labels::format_rules(results.rules),
                figures: draw_panels(results).map(|panel| figure::render_svg(&[panel])).collect(),
                tables: build_tables(results).collect(),
            });
            format::html::render_document(&collect_nonempty(sections.filter(|it| !it.is_empty()))?)
        }
    })
}

/// Renders the advantage map of `rules` as SVG, with each tile linked to `get_link(shape)`.
pub(crate) fn render_linked_map(
    index: &ResultIndex,
    rules: Rules,
    get_link: &dyn Fn(Shape) -> String,
) -> Option<String> {
    let results = index.rule_sets().find(|results| results.rules == rules)?;
    Some(figure::render_document(&[figure::map::draw_panel(results, Some(get_link))?]))
}

fn collect_nonempty<T>(items: impl Iterator<Item = T>) -> Option<Vec<T>> {
    Some(items.collect::<Vec<_>>()).filter(|items| !items.is_empty())
}
