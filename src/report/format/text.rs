//! Tables for a terminal.

use comfy_table::{CellAlignment, presets};

use crate::report::table::{Entry, Table, TablePage};

const MAX_WIDTH: usize = 100;

pub fn render_document(tables: &[Table]) -> String {
    tables.iter().map(render_table).collect::<Vec<_>>().join("\n")
}

fn render_table(table: &Table) -> String {
    let caption: String = table.caption.iter().map(|caption| format!("{caption}\n")).collect();
    let pages = table.paginate(MAX_WIDTH);
    let pages: String = pages.iter().map(|page| render_page(table.corner, page)).collect();
    format!("{}\n{caption}\n{pages}{}\n", table.title, table.legend.join("\n"))
}

fn render_page(corner: &str, page: &TablePage) -> String {
    let mut grid = comfy_table::Table::new();
    grid.load_style(presets::NOTHING).set_header([corner].iter().chain(&page.header));
    let render_entry = |Entry { text, mark, .. }: &Entry| format!("{text}{mark}");
    for (label, entries) in page.rows.iter().flatten() {
        let cells = entries.iter().map(|it| it.as_ref().map(render_entry).unwrap_or_default());
        grid.add_row([(*label).to_owned()].into_iter().chain(cells));
    }
    for column in grid.column_iter_mut() {
        column.set_cell_alignment(CellAlignment::Right);
    }
    grid.trim_fmt() + "\n\n"
}
