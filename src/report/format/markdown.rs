//! Tables in GitHub's Markdown.

use crate::report::table::{Certainty, Entry, Line, Table, TablePage};

const MAX_WIDTH: usize = 130;

pub fn render_document(tables: &[Table]) -> String {
    tables.iter().map(render_table).collect::<Vec<_>>().join("\n")
}

fn render_table(table: &Table) -> String {
    let caption: String = table.caption.iter().map(|text| escape(text) + "\n\n").collect();
    let pages = table.paginate(MAX_WIDTH);
    let pages: String = pages.iter().map(|page| render_page(table.corner, page)).collect();
    let legend: String = table.legend.iter().map(|line| format!("- {}\n", escape(line))).collect();
    format!("### {}\n\n{caption}{pages}{legend}", escape(&table.title))
}

fn render_page(corner: &str, page: &TablePage) -> String {
    let header = join_cells(corner, page.header.iter().map(|label| escape(label)));
    let alignments = "|--:".repeat(page.header.len() + 1);
    let render_line = |(label, entries): &Line| {
        join_cells(
            label,
            entries.iter().map(|it| it.as_ref().map(render_entry).unwrap_or_default()),
        )
    };
    let lines: String = page.rows.iter().flatten().map(render_line).collect();
    format!("{header}{alignments}|\n{lines}\n")
}

fn join_cells(label: &str, cells: impl Iterator<Item = String>) -> String {
    format!("| {} | {} |\n", escape(label), cells.collect::<Vec<_>>().join(" | "))
}

fn render_entry(Entry { text, certainty, mark, .. }: &Entry) -> String {
    let mark = if mark.is_empty() { String::new() } else { format!("<sup>{mark}</sup>") };
    match certainty {
        Certainty::Proven => format!("**{text}**{mark}"),
        Certainty::Bounded => format!("{text}{mark}"),
        Certainty::Estimated => format!("*{text}*{mark}"),
    }
}

fn escape(text: &str) -> String {
    let needs_backslash = |c| r"\`*_[]<>|~&$#".contains(c);
    text.chars().flat_map(|c| needs_backslash(c).then_some('\\').into_iter().chain([c])).collect()
}
