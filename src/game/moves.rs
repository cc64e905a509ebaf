//! Cells, letters and moves.

/// A place on the grid, counted from 0 at the top left. It is written from 1, as in `r2c3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    /// The row, from the top.
    pub row: usize,
    /// The column, from the left.
    pub col: usize,
}

/// What a player can write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Letter {
    /// The end of a line.
    S,
    /// The middle of a line.
    O,
}

impl Letter {
    /// Both letters.
    pub const BOTH: [Self; 2] = [Self::S, Self::O];
}

/// A letter written in a cell, such as `S@r2c3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move {
    /// Where.
    pub cell: Cell,
    /// What.
    pub letter: Letter,
}
