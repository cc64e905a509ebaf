//! Lines on bitboards: which can still become SOS, and which a move completes.

use super::{Bitboard, Bits, Cell, Letter, LineBits, LineSet, Rules, Shape};

/// Rows down and columns right from a line's middle to its far end.
const DIRECTIONS: [(usize, isize); 4] = [(0, 1), (1, 0), (1, 1), (1, -1)];

/// The directions in which lines count.
pub fn get_directions(diagonals: bool) -> &'static [(usize, isize)] {
    &DIRECTIONS[..if diagonals { 4 } else { 2 }]
}

/// The cell `distance` steps from `cell` along a direction. It is off the grid if the steps cross an
/// edge that does not wrap.
#[inline]
pub(super) fn step_from(
    cell: Cell,
    (down, right): (usize, isize),
    distance: isize,
    (shape, rules): (Shape, Rules),
) -> Cell {
    let step = |index: usize, offset: isize, length: usize| match rules.wraps_side(length) {
        true => (index + length).wrapping_add_signed(offset) % length,
        false => index.wrapping_add_signed(offset),
    };
    Cell {
        row: step(cell.row, down.cast_signed() * distance, shape.rows()),
        col: step(cell.col, right * distance, shape.cols()),
    }
}

/// Evaluates `$body` with `$geometry` as the [`Geometry`] of `$shape` under `$rules`, on the
/// narrowest bitboards that hold the shape or on those of the given type.
macro_rules! with_geometry {
    ($shape:expr, $rules:expr, $geometry:ident => $body:expr) => {
        $crate::game::with_bitboard!($shape, B => with_geometry!($shape, $rules, $geometry: B => $body))
    };
    ($shape:expr, $rules:expr, $geometry:ident: $bitboard:ty => $body:expr) => {
        if $rules.wrap() {
            let lanes = $crate::game::LineSet([<$bitboard as $crate::game::Bitboard>::EMPTY; 4]);
            let $geometry = $crate::game::Geometry::wrapped($shape, $rules.diagonals(), lanes);
            $body
        } else {
            let $geometry = $crate::game::Geometry::<$bitboard>::flat($shape, $rules.diagonals());
            $body
        }
    };
}
pub(crate) use with_geometry;

/// The letters on a grid. An empty cell is in both sets, and a blocked cell in neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Board<B> {
    /// The cells that hold an S or are empty.
    pub s_or_empty: B,
    /// The cells that hold an O or are empty.
    pub o_or_empty: B,
}

impl<B: Bits> Board<B> {
    /// The empty cells.
    #[inline(always)]
    pub fn empty(self) -> B {
        self.s_or_empty & self.o_or_empty
    }

    /// The board with `letter` written in `cells`.
    #[inline(always)]
    pub fn with(self, letter: Letter, cells: B) -> Self {
        match letter {
            Letter::S => Self { o_or_empty: self.o_or_empty & !cells, ..self },
            Letter::O => Self { s_or_empty: self.s_or_empty & !cells, ..self },
        }
    }
}

/// The lines that can still become SOS, by how many letters they lack.
#[derive(Clone, Copy, Debug)]
pub struct LiveLines<L> {
    /// Lines that lack one to three letters.
    pub live: L,
    /// Lines that lack one letter: writing it scores.
    pub one_gap: L,
    /// Lines that lack two letters: writing either offers the line to the next mover.
    pub two_gaps: L,
}

/// Where the lines of a shape lie.
#[derive(Clone, Copy)]
pub struct Geometry<B: Bitboard, L: LineBits<Cells = B> = LineSet<B>> {
    /// The shift that moves one cell along each direction.
    pub steps: L::Steps,
    /// Every line that fits on the board.
    pub lines: L,
}

impl<B: Bitboard> Geometry<B> {
    /// The lines of `shape`, which must fit in `B`, when no side wraps.
    pub fn flat(shape: Shape, diagonals: bool) -> Self {
        let mut geometry = Self { steps: [1; 4], lines: LineSet::centred_on(B::EMPTY) };
        for (direction, &(down, right)) in get_directions(diagonals).iter().enumerate() {
            let side = right.unsigned_abs();
            if shape.rows() > 2 * down && shape.cols() > 2 * side {
                geometry.steps[direction] = (down * shape.cols()).strict_add_signed(right) as u32;
                let row = |row| row * shape.cols() + side..(row + 1) * shape.cols() - side;
                geometry.lines.0[direction] =
                    B::from_indices((down..shape.rows() - down).flat_map(row));
            }
        }
        geometry
    }
}

impl<B: Bitboard, L: LineBits<Cells = B>> Geometry<B, L> {
    /// Each line moved one cell forward along its own direction.
    #[inline(always)]
    pub fn shift_forward(&self, lines: L) -> L {
        lines.shift_left(&self.steps)
    }

    /// Each line moved one cell back along its own direction.
    #[inline(always)]
    pub fn shift_backward(&self, lines: L) -> L {
        lines.shift_right(&self.steps)
    }

    /// Each line moved one cell in both senses of its direction: its ends, kept apart by direction.
    #[inline(always)]
    pub fn spread(&self, lines: L) -> L {
        self.shift_forward(lines) | self.shift_backward(lines)
    }

    /// The lines whose first, middle and last cell is one of `cells`, on the board or not.
    #[inline(always)]
    pub fn lines_by_offset(&self, cells: B) -> [L; 3] {
        let middle = self.lines.splat(cells);
        [self.shift_forward(middle), middle, self.shift_backward(middle)]
    }

    /// The end cells of `lines`.
    #[inline(always)]
    pub fn ends(&self, lines: L) -> B {
        self.spread(lines).middles()
    }

    /// The cells of `lines`.
    #[inline(always)]
    pub fn cells(&self, lines: L) -> B {
        (self.spread(lines) | lines).middles()
    }

    /// The lines that hold one of `cells`, on the board or not.
    #[inline(always)]
    pub fn lines_through(&self, cells: B) -> L {
        let [first, middle, last] = self.lines_by_offset(cells);
        first | middle | last
    }

    /// The cells where `lines` require `letter`.
    #[inline(always)]
    pub fn cells_requiring(&self, letter: Letter, lines: L) -> B {
        match letter {
            Letter::S => self.ends(lines),
            Letter::O => lines.middles(),
        }
    }

    /// Those of `lines` that require `letter` in one of `cells`. Of the lines with one gap, these are
    /// the ones that the move completes.
    #[inline(always)]
    pub fn lines_requiring(&self, letter: Letter, cells: B, lines: L) -> L {
        let [first, middle, last] = self.lines_by_offset(cells);
        match letter {
            Letter::S => lines & (first | last),
            Letter::O => lines & middle,
        }
    }

    /// The lines with no wrong letter and no blocked cell, complete or not.
    #[inline(always)]
    pub fn unblocked_lines(&self, board: Board<B>) -> L {
        let [first, _, last] = self.lines_by_offset(board.s_or_empty);
        self.lines & first & self.lines.splat(board.o_or_empty) & last
    }

    /// The lines that already read SOS.
    #[inline(always)]
    pub fn complete(&self, board: Board<B>) -> L {
        self.unblocked_lines(board) & !self.classify_lines(board).live
    }

    /// Classifies the live lines by their number of gaps.
    #[inline(always)]
    pub fn classify_lines(&self, board: Board<B>) -> LiveLines<L> {
        let [first, middle, last] = self.lines_by_offset(board.empty());
        let live = self.unblocked_lines(board) & (first | middle | last);
        let odd = first ^ middle ^ last;
        LiveLines { live, one_gap: live & odd & !(first & middle & last), two_gaps: live & !odd }
    }
}
