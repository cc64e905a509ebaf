//! The size of a grid.

use super::{Cell, NotationError};

/// Rows and columns, with 1 to [`Shape::MAX_CELLS`] cells in all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape {
    rows: usize,
    cols: usize,
}

impl Shape {
    /// The most cells that a grid can have.
    pub const MAX_CELLS: usize = 1024;

    /// A grid of this size.
    ///
    /// # Errors
    /// If it has no cells, or more than [`Shape::MAX_CELLS`].
    pub fn new(rows: usize, cols: usize) -> Result<Self, NotationError> {
        match rows.saturating_mul(cols) {
            0 => Err(NotationError::NoCells),
            1..=Self::MAX_CELLS => Ok(Self { rows, cols }),
            _ => Err(NotationError::TooManyCells),
        }
    }

    /// The number of rows.
    pub const fn rows(self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub const fn cols(self) -> usize {
        self.cols
    }

    /// The number of cells.
    pub const fn area(self) -> usize {
        self.rows * self.cols
    }

    /// The same grid on its side.
    #[must_use]
    pub const fn transposed(self) -> Self {
        Self { rows: self.cols, cols: self.rows }
    }

    /// This shape or its transpose, whichever has no more rows than columns.
    pub(crate) fn canonical(self) -> Self {
        self.min(self.transposed())
    }

    /// Whether the cell lies on the grid.
    pub const fn contains(self, cell: Cell) -> bool {
        cell.row < self.rows && cell.col < self.cols
    }

    /// Every cell, row by row.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (0..self.rows).flat_map(move |row| (0..self.cols).map(move |col| Cell { row, col }))
    }

    /// The cell's bit in a bitboard.
    pub(crate) const fn cell_to_index(self, cell: Cell) -> usize {
        cell.row * self.cols + cell.col
    }

    /// The cell that a bit stands for.
    pub(crate) const fn index_to_cell(self, index: usize) -> Cell {
        Cell { row: index / self.cols, col: index % self.cols }
    }
}
