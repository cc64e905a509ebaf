//! Grids as text, with numbered rows and columns.

use console::{Alignment, measure_text_width, pad_str};

use crate::game::{Cell, Position, Rules, Shape};
use crate::solve::Value;

/// The position's letters.
pub(super) fn board(position: &Position) -> String {
    grid(position.shape(), |cell| position.square(cell).symbol().to_string())
}

/// A grid whose cells show `label`, right-aligned. Labels may hold colour codes.
///
/// ```text
///    1 2 3
/// 1  S . .
/// 2  . O .
/// ```
pub(super) fn grid(shape: Shape, label: impl FnMut(Cell) -> String) -> String {
    let list_numbers = |length| (1..=length).map(|number: usize| number.to_string()).collect();
    let labels: Vec<String> = shape.cells().map(label).collect();
    format_grid(list_numbers(shape.rows()), list_numbers(shape.cols()), &labels)
}

/// Like [`grid`], but beyond each edge that wraps it repeats the opposite row or column, so that
/// every line shows whole around its middle. `label` is told whether a cell is such a copy.
///
/// ```text
///    (4)   1   2   3   4 (1)
/// 1    s   O   S   .   S   o
/// ```
pub(super) fn format_wrapped_grid(
    shape: Shape,
    rules: Rules,
    label: impl Fn(Cell, bool) -> String,
) -> String {
    let list_indices = |length: usize| {
        let copy = |index| rules.wraps_side(length).then_some((index, true));
        let originals = (0..length).map(|index| (index, false));
        copy(length - 1).into_iter().chain(originals).chain(copy(0)).collect::<Vec<_>>()
    };
    let format_number = |&(index, is_copy): &(usize, bool)| match is_copy {
        true => format!("({})", index + 1),
        false => (index + 1).to_string(),
    };
    let (rows, cols, mut labels) =
        (list_indices(shape.rows()), list_indices(shape.cols()), Vec::new());
    for &(row, is_row_copy) in &rows {
        labels.extend(
            cols.iter().map(|&(col, is_copy)| label(Cell { row, col }, is_copy || is_row_copy)),
        );
    }
    format_grid(
        rows.iter().map(format_number).collect(),
        cols.iter().map(format_number).collect(),
        &labels,
    )
}

fn format_grid(row_names: Vec<String>, col_names: Vec<String>, labels: &[String]) -> String {
    let width = labels.iter().chain(&col_names).map(|text| measure_text_width(text)).max();
    let margin = row_names.iter().map(String::len).max().unwrap_or(0);
    let line = |name: &str, cells: &[String]| {
        let pad = |text: &String| pad_str(text, width.unwrap_or(1), Alignment::Right, None).into();
        let cells: Vec<String> = cells.iter().map(pad).collect();
        format!("{name:>margin$}  {}\n", cells.join(" "))
    };
    let rows = labels.chunks(col_names.len()).zip(&row_names).map(|(row, name)| line(name, row));
    std::iter::once(line("", &col_names)).chain(rows).collect()
}

/// The opening of a report on one position: its size and rules, and its letters if it has any.
pub(super) fn heading(position: &Position, rules: Rules) -> String {
    let title = item("Board", &format!("{} ({rules})", position.shape()));
    if position.is_blank() { title } else { title + &item("", &board(position)) }
}

/// A named entry of a report. Every line of `text` starts in the same column.
pub(super) fn item(name: &str, text: &str) -> String {
    let names = std::iter::once(name).chain(std::iter::repeat(""));
    names.zip(text.lines()).map(|(name, line)| format!("{name:11}{line}\n")).collect()
}

/// A value, and how sure it is.
pub(super) fn value(value: Value) -> String {
    match value {
        Value::Exact(_) => format!("{value} (exact)"),
        Value::Bounded(_) => format!("{value} (bounded: the search was stopped)"),
    }
}
