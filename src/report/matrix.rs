//! A sparse grid of labelled cells, which wraps to fit a page.
//!
//! Results are far from rectangular: one-row boards are solved to many times the length of square
//! ones. So a wide matrix is cut into pages of columns, and each page keeps only the rows it uses.

use std::collections::{BTreeMap, BTreeSet};

/// Cells under row and column labels.
pub(super) struct Matrix<T> {
    rows: Vec<String>,
    columns: Vec<Column<T>>,
}

/// A label and the cells under it, by row index.
pub(super) struct Column<T> {
    pub label: String,
    pub cells: BTreeMap<usize, T>,
}

/// Neighbouring columns, and the rows that have a cell in one of them.
pub(super) struct ColumnPage<'a, T> {
    pub header: Vec<&'a str>,
    pub rows: Vec<(&'a str, Vec<Option<&'a T>>)>,
}

impl<T> Matrix<T> {
    /// Arranges `(row, column, cell)` triples in the order of their keys.
    pub fn new<R: Ord + Copy, C: Ord + Copy>(
        cells: impl IntoIterator<Item = (R, C, T)>,
        row_label: impl Fn(R) -> String,
        column_label: impl Fn(C) -> String,
    ) -> Self {
        let cells: Vec<_> = cells.into_iter().collect();
        let rows: BTreeSet<R> = cells.iter().map(|&(row, ..)| row).collect();
        let row_indices: BTreeMap<R, usize> = rows.iter().copied().zip(0..).collect();
        let mut columns = BTreeMap::<C, BTreeMap<usize, T>>::new();
        for (row, column, cell) in cells {
            columns.entry(column).or_default().insert(row_indices[&row], cell);
        }
        let column = |(key, cells)| Column { label: column_label(key), cells };
        Self {
            rows: rows.into_iter().map(row_label).collect(),
            columns: columns.into_iter().map(column).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }

    /// Every cell, column by column.
    pub fn cells(&self) -> impl Iterator<Item = &T> {
        self.columns.iter().flat_map(|column| column.cells.values())
    }

    /// The matrix in pages of at least one column, whose widths add up to at most `max_width`.
    pub fn paginate(
        &self,
        max_width: usize,
        get_width: impl Fn(&Column<T>) -> usize,
    ) -> Vec<ColumnPage<'_, T>> {
        let (mut pages, mut rest) = (Vec::new(), self.columns.as_slice());
        while !rest.is_empty() {
            let mut used = 0;
            let fits = |column: &&Column<T>| {
                used += get_width(column);
                used <= max_width
            };
            let page;
            (page, rest) = rest.split_at(rest.iter().take_while(fits).count().max(1));
            pages.push(self.make_page(page));
        }
        pages
    }

    fn make_page<'a>(&'a self, columns: &'a [Column<T>]) -> ColumnPage<'a, T> {
        let used: BTreeSet<_> = columns.iter().flat_map(|column| column.cells.keys()).collect();
        let row = |row_index: &usize| {
            let cells = columns.iter().map(|column| column.cells.get(row_index));
            (self.rows[*row_index].as_str(), cells.collect())
        };
        ColumnPage {
            header: columns.iter().map(|column| column.label.as_str()).collect(),
            rows: used.into_iter().map(row).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_keeps_only_the_rows_that_it_uses() {
        let cells = [(2, 10, 'c'), (1, 9, 'a'), (1, 10, 'b'), (1, 11, 'd')];
        let matrix = Matrix::new(cells, |row| format!("r{row}"), |col| format!("c{col}"));
        let pages = matrix.paginate(2, |_| 1);
        assert_eq!(pages[0].header, ["c9", "c10"]);
        assert_eq!(
            pages[0].rows,
            [("r1", vec![Some(&'a'), Some(&'b')]), ("r2", vec![None, Some(&'c')])]
        );
        assert_eq!(pages[1].rows, [("r1", vec![Some(&'d')])]);
        assert_eq!(
            matrix.paginate(2, |_| 5).len(),
            3,
            "a column that is too wide gets a page of its own"
        );
    }
}
