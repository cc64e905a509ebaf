//! Removes the coordinates and divider lines from a grid that is drawn over several lines.

use super::{NotationError, is_padding};

/// The rows of cells in `lines`, which are not blank.
pub(super) fn strip_decoration(mut lines: Vec<&str>) -> Result<Vec<&str>, NotationError> {
    // `sos solve` and `sos analyze` print this heading above a grid.
    if lines.first().is_some_and(|line| line.starts_with("Board ")) {
        lines.remove(0);
    }
    lines.retain(|line| !is_border(line));
    let header_index = lines.iter().position(|line| count_cells(line) > 0).unwrap_or(0);
    let column_count = lines.get(header_index).and_then(|line| count_column_numbers(line));
    if column_count.is_some() {
        lines.drain(..=header_index);
    }
    strip_row_numbers(&mut lines);
    let rows = strip_dash_dividers(lines)?;
    match column_count.zip(rows.iter().map(|row| count_cells(row)).max()) {
        Some((expected, found)) if found != expected => {
            Err(NotationError::ColumnNumbers { found, expected })
        }
        _ => Ok(rows),
    }
}

/// The number of columns, if `line` consists of the numbers 1, 2, 3 and so on.
fn count_column_numbers(line: &str) -> Option<usize> {
    let labels = line.split(is_padding).filter(|label| !label.is_empty());
    labels
        .zip(1..)
        .try_fold(None, |_, (label, col)| (label.parse() == Ok(col)).then_some(Some(col)))?
}

/// Whether `line` is a divider that cannot be a row of cells, such as `---+---` or `├───┤`.
fn is_border(line: &str) -> bool {
    let is_border_only = |c| matches!(c, '+' | '=' | '\u{2500}'..='\u{257f}') && !is_padding(c);
    line.chars().any(is_border_only)
        && line.chars().all(|c| is_border_only(c) || is_padding(c) || c == '-')
}

/// Whether `line` is made of two or more dashes, so either a divider or a row of empty cells.
fn is_dashed(line: &str) -> bool {
    count_cells(line) > 1 && line.chars().all(|c| is_padding(c) || c == '-')
}

fn count_cells(line: &str) -> usize {
    line.chars().filter(|&c| !is_padding(c)).count()
}

/// Removes the numbers 1, 2, 3 and so on, if every line of cells starts with its own. Dashed and
/// empty lines in such a grid are dividers, and are removed too.
fn strip_row_numbers(lines: &mut Vec<&str>) {
    let numbered_lines =
        lines.iter().filter(|line| count_cells(line) > 0 && !is_dashed(line)).zip(1_usize..);
    let rows: Option<Vec<_>> = numbered_lines
        .map(|(line, row)| line.trim_start_matches(is_padding).strip_prefix(&row.to_string()))
        .map(|cells| cells.filter(|cells| cells.starts_with(is_padding)))
        .collect();
    if let Some(rows) = rows.filter(|rows| !rows.is_empty()) {
        *lines = rows;
    }
}

/// Decides whether the dashed lines are dividers or empty rows, since `-` is also an empty cell.
fn strip_dash_dividers(lines: Vec<&str>) -> Result<Vec<&str>, NotationError> {
    let (dashed, rows): (Vec<&str>, Vec<&str>) = lines.iter().partition(|line| is_dashed(line));
    if dashed.is_empty() || rows.is_empty() {
        return Ok(lines);
    }
    let uses_dashes = rows.iter().any(|row| row.contains('-'));
    let uses_dots = rows.iter().any(|row| row.contains(['.', '_', '·']));
    let has_row_width = dashed.iter().any(|line| count_cells(line) == count_cells(rows[0]));
    let is_alternating =
        rows.len() > 1 && lines.windows(2).all(|pair| is_dashed(pair[0]) != is_dashed(pair[1]));
    if uses_dashes {
        Ok(if is_alternating && !has_row_width { rows } else { lines })
    } else if !has_row_width || (is_alternating && uses_dots) {
        Ok(rows)
    } else if is_alternating || uses_dots {
        Err(NotationError::AmbiguousDashes)
    } else {
        Ok(lines)
    }
}
