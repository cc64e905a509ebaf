//! A second implementation of the rules, on an array of squares in row-major order.

use crate::game::{Cell, Letter, Position, Rules, Shape, Square, Variant};

/// Three cells in a row, as indices into the array.
pub(crate) type Line = [usize; 3];

/// What a line must read.
pub(crate) const SOS: [Letter; 3] = [Letter::S, Letter::O, Letter::S];

/// Two cells of a line, with what they must hold.
type OtherCells = [(usize, Square); 2];

/// A rule set on a grid of one size.
pub(crate) struct ReferenceRules {
    pub rules: Rules,
    pub lines: Vec<Line>,
    /// For each cell and letter, the other cells of each line that requires the letter there.
    other_cells: Vec<[Vec<OtherCells>; 2]>,
}

impl ReferenceRules {
    /// `rules` on a grid of this `shape`.
    pub fn new(shape: Shape, rules: Rules) -> Self {
        let to_indices =
            |(_, cells): (usize, [Cell; 3])| cells.map(|it| it.row * shape.cols() + it.col);
        let lines: Vec<_> = list_lines(shape, rules).into_iter().map(to_indices).collect();
        let mut other_cells = vec![[Vec::new(), Vec::new()]; shape.area()];
        for line in &lines {
            for (own, others) in [(0, [1, 2]), (1, [0, 2]), (2, [0, 1])] {
                other_cells[line[own]][SOS[own] as usize]
                    .push(others.map(|other| (line[other], Square::Written(SOS[other]))));
            }
        }
        Self { rules, lines, other_cells }
    }

    /// The number of lines that `letter` completes in the empty `cell`.
    pub fn count_points(&self, squares: &[Square], cell: usize, letter: Letter) -> i32 {
        let mut points = 0;
        for &[(a, in_a), (b, in_b)] in &self.other_cells[cell][letter as usize] {
            points += i32::from((squares[a] == in_a) & (squares[b] == in_b));
        }
        points
    }

    /// The value of a move that completes `points` lines, if the position after it is worth `next`
    /// to whoever moves there.
    pub fn get_move_value(&self, points: i32, next: i32) -> i32 {
        let rest = if points > 0 && self.rules.bonus() { next } else { -next };
        match self.rules.variant() {
            _ if points == 0 => rest,
            Variant::General => points + rest,
            Variant::Reverse => -points + rest,
            Variant::Simple => 1,
            Variant::Misere => -1,
        }
    }

    /// The `offset` and `sign` for which that value is `offset + sign * next`. The sign is 0 if the
    /// move ends the game.
    pub fn get_move_coefficients(&self, points: i32) -> (i32, i32) {
        let offset = self.get_move_value(points, 0);
        (offset, self.get_move_value(points, 1) - offset)
    }

    /// Whether an SOS has ended the game.
    pub fn is_decided(&self, squares: &[Square]) -> bool {
        let reads_sos = |line: &Line| line.map(|cell| squares[cell]) == SOS.map(Square::Written);
        matches!(self.rules.variant(), Variant::Simple | Variant::Misere)
            && self.lines.iter().any(reads_sos)
    }
}

/// Every line of a grid, as the index of its direction and its three cells in order.
pub(crate) fn list_lines(shape: Shape, rules: Rules) -> Vec<(usize, [Cell; 3])> {
    // The row or column that lies `offset` from `index`, on a side of this `length`.
    let locate = |index: usize, offset: isize, length: usize| match rules.wrap() && length >= 3 {
        true => Some((index as isize + offset).rem_euclid(length as isize) as usize),
        false => index.checked_add_signed(offset).filter(|&index| index < length),
    };
    let directions = [(0, 1), (1, 0), (1, 1), (1, -1)];
    let mut lines = Vec::new();
    for (direction, (down, right)) in (0..if rules.diagonals() { 4 } else { 2 }).zip(directions) {
        for first in shape.cells() {
            let get_cell = |step: isize| {
                let row = locate(first.row, step * down, shape.rows())?;
                Some(Cell { row, col: locate(first.col, step * right, shape.cols())? })
            };
            if let (Some(middle), Some(last)) = (get_cell(1), get_cell(2)) {
                lines.push((direction, [first, middle, last]));
            }
        }
    }
    lines
}

/// The squares of a position.
pub(crate) fn to_squares(position: &Position) -> Vec<Square> {
    position.shape().cells().map(|cell| position.square(cell)).collect()
}

/// The position with these `squares` on a grid of this `shape`.
pub(crate) fn to_position(shape: Shape, squares: &[Square]) -> Position {
    Position::from_fn(shape, |Cell { row, col }| squares[row * shape.cols() + col])
}

/// For each reflection and rotation of the grid, after each translation along the sides that wrap,
/// the image of each cell index. The identity is first.
pub(crate) fn list_symmetries(shape: Shape, rules: Rules) -> Vec<Vec<usize>> {
    let (rows, cols) = (shape.rows(), shape.cols());
    let image = |symmetry: usize, down: usize, right: usize, cell: usize| {
        let (row, col) = ((cell / cols + down) % rows, (cell % cols + right) % cols);
        let row = if symmetry & 1 == 0 { row } else { rows - 1 - row };
        let col = if symmetry & 2 == 0 { col } else { cols - 1 - col };
        if symmetry & 4 == 0 { row * cols + col } else { col * cols + row }
    };
    let list_offsets = |length| 0..if rules.wrap() && length >= 3 { length } else { 1 };
    let mut symmetries = Vec::new();
    for down in list_offsets(rows) {
        for right in list_offsets(cols) {
            for symmetry in 0..if rows == cols { 8 } else { 4 } {
                symmetries
                    .push((0..rows * cols).map(|it| image(symmetry, down, right, it)).collect());
            }
        }
    }
    symmetries
}

/// Both letters in each empty cell.
pub(crate) fn list_moves(squares: &[Square]) -> impl Iterator<Item = (usize, Letter)> {
    let empty = (0..squares.len()).filter(|&cell| squares[cell] == Square::Empty);
    empty.flat_map(|cell| Letter::BOTH.map(|letter| (cell, letter)))
}
