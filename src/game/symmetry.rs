//! The reflections and rotations of a grid, and the translations of a wrapped one.

use super::{Cell, Move, Position, Rules, Shape};

/// A symmetry of the rules: a translation, then optional reflections of the rows and columns, then
/// an optional transpose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Symmetry {
    /// The translation, in rows down and columns right. Each is shorter than its side.
    offset: (isize, isize),
    flip_rows: bool,
    flip_cols: bool,
    transpose: bool,
}

impl Symmetry {
    /// The rotation by 180 degrees.
    pub const HALF_TURN: Self =
        Self { offset: (0, 0), flip_rows: true, flip_cols: true, transpose: false };

    /// All that apply to a grid of this `shape`, the identity first: eight for each translation that
    /// `rules` allow. Half of them exchange the dimensions.
    pub fn all(shape: Shape, rules: Rules) -> impl Iterator<Item = Self> + Clone {
        let count_offsets = |length| if rules.wraps_side(length) { length as isize } else { 1 };
        let (row_count, col_count) = (count_offsets(shape.rows()), count_offsets(shape.cols()));
        (0..8 * row_count * col_count).map(move |bits| Self {
            offset: (bits / 8 / col_count, bits / 8 % col_count),
            flip_rows: bits & 1 != 0,
            flip_cols: bits & 2 != 0,
            transpose: bits & 4 != 0,
        })
    }

    /// Those that map `shape` onto itself. The identity is first.
    pub fn of_shape(shape: Shape, rules: Rules) -> impl Iterator<Item = Self> + Clone {
        Self::all(shape, rules).filter(move |symmetry| symmetry.map_shape(shape) == shape)
    }

    /// Those that map `position` onto itself. The identity is first.
    pub fn of_position(position: &Position, rules: Rules) -> impl Iterator<Item = Self> {
        let (shape, is_blank) = (position.shape(), position.is_blank());
        Self::of_shape(shape, rules).filter(move |symmetry| {
            let is_kept = |it| position.square(symmetry.map_cell(shape, it)) == position.square(it);
            is_blank || shape.cells().all(is_kept)
        })
    }

    /// The symmetry that undoes this one.
    #[must_use]
    pub const fn inverse(self) -> Self {
        let Self { offset: (down, right), flip_rows, flip_cols, transpose } = self;
        let (down, right) =
            (if flip_rows { down } else { -down }, if flip_cols { right } else { -right });
        if transpose {
            Self { offset: (right, down), flip_rows: flip_cols, flip_cols: flip_rows, transpose }
        } else {
            Self { offset: (down, right), ..self }
        }
    }

    pub const fn map_shape(self, shape: Shape) -> Shape {
        if self.transpose { shape.transposed() } else { shape }
    }

    /// The image of `cell`, which lies on a grid of this `shape`.
    pub const fn map_cell(self, shape: Shape, Cell { row, col }: Cell) -> Cell {
        let row = rotate_index(row, self.offset.0, shape.rows());
        let col = rotate_index(col, self.offset.1, shape.cols());
        let row = if self.flip_rows { shape.rows() - 1 - row } else { row };
        let col = if self.flip_cols { shape.cols() - 1 - col } else { col };
        if self.transpose { Cell { row: col, col: row } } else { Cell { row, col } }
    }

    /// The image of `mv`, which is played on a grid of this `shape`.
    pub const fn map_move(self, shape: Shape, mv: Move) -> Move {
        Move { cell: self.map_cell(shape, mv.cell), letter: mv.letter }
    }

    pub fn map_position(self, position: &Position) -> Position {
        let (shape, inverse) = (self.map_shape(position.shape()), self.inverse());
        Position::from_fn(shape, |cell| position.square(inverse.map_cell(shape, cell)))
    }
}

/// `index + offset` modulo `length`, which exceeds the magnitude of both.
const fn rotate_index(index: usize, offset: isize, length: usize) -> usize {
    let sum = index.wrapping_add_signed(offset).wrapping_add(if offset < 0 { length } else { 0 });
    if sum >= length { sum - length } else { sum }
}

/// The lexicographically least of the symmetric images of `position`, with one symbol a cell.
pub(crate) fn get_canonical_key(position: &Position, rules: Rules) -> String {
    let shape = position.shape();
    let list_symbols = |symmetry: Symmetry| {
        shape.cells().map(move |cell| position.square(symmetry.map_cell(shape, cell)).symbol())
    };
    let least =
        Symmetry::of_shape(shape, rules).min_by(|&a, &b| list_symbols(a).cmp(list_symbols(b)));
    list_symbols(least.expect("the identity is a symmetry")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn images_keep_their_squares_and_points() {
        for (board, wrap) in [("SO./#.S", false), ("SO./#.S", true), ("SO.S/#.OO/.SS.", true)] {
            let (position, rules) =
                (board.parse::<Position>().unwrap(), Rules::default().with_wrap(wrap));
            let shape = position.shape();
            for symmetry in Symmetry::all(shape, rules) {
                let image = symmetry.map_position(&position);
                assert_eq!(symmetry.inverse().map_position(&image), position);
                for cell in shape.cells() {
                    assert_eq!(image.square(symmetry.map_cell(shape, cell)), position.square(cell));
                }
                for mv in position.moves() {
                    let points = image.points(symmetry.map_move(shape, mv), rules);
                    assert_eq!(points, position.points(mv, rules));
                }
            }
        }
    }

    #[test]
    fn of_position_lists_only_invariant_symmetries() {
        let cases = [
            ("3x3", [8, 72]),
            ("3x4", [4, 48]),
            ("2x5", [4, 20]),
            ("S../.../...", [2, 8]),
            ("SO./.../...", [1, 2]),
        ];
        for (board, expected) in cases {
            let count_symmetries = |wrap| {
                Symmetry::of_position(&board.parse().unwrap(), Rules::default().with_wrap(wrap))
                    .count()
            };
            assert_eq!([false, true].map(count_symmetries), expected, "{board}");
        }
    }
}
