//! One page with the figures and the tables, which needs no other file.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::report::table::Table;

const MAX_WIDTH: usize = 130;
const TITLE: &str = "Who wins SOS on an m×n grid?";

/// What the page shows for one rule set.
pub struct Section {
    pub heading: String,
    pub figures: Vec<Markup>,
    pub tables: Vec<Table>,
}

impl Section {
    pub const fn is_empty(&self) -> bool {
        self.figures.is_empty() && self.tables.is_empty()
    }
}

pub fn render_document(sections: &[Section]) -> String {
    let document = html! {
        (DOCTYPE)
        html class="sos" lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (TITLE) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { (TITLE) }
                nav {
                    @for (index, section) in sections.iter().enumerate() {
                        a href={ "#rules-" (index) } { (section.heading) }
                    }
                }
                @for (index, section) in sections.iter().enumerate() {
                    h2 id={ "rules-" (index) } { (section.heading) }
                    @for figure in &section.figures { figure { (figure) } }
                    @for table in &section.tables { (render_table(table)) }
                }
            }
        }
    };
    document.into_string() + "\n"
}

fn render_table(table: &Table) -> Markup {
    html! {
        h3 id=(table.id) { (table.title) }
        @if let Some(caption) = &table.caption { p { (caption) } }
        @for page in table.paginate(MAX_WIDTH) {
            table {
                tr {
                    th { (table.corner) }
                    @for label in &page.header { th scope="col" { (label) } }
                }
                @for (label, entries) in page.rows.iter().flatten() {
                    "\n"
                    tr {
                        th scope="row" { (label) }
                        @for entry in entries {
                            td class=[entry.as_ref().map(|entry| entry.certainty.status())] {
                                @if let Some(entry) = entry {
                                    (entry.text)
                                    @if !entry.mark.is_empty() { sup { (entry.mark) } }
                                }
                            }
                        }
                    }
                }
            }
        }
        ul { @for line in &table.legend { li { (line) } } }
    }
}
