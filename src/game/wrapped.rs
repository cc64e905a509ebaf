//! Lines on a wrapped board, where a step across an edge comes back at the opposite edge.
//!
//! A step is a rotation within each row, followed by a rotation of the rows. On a 3×4 grid, the step
//! down and to the right moves the bits like this:
//!
//! ```text
//!  a b c d      d a b c      l i j k
//!  e f g h  ->  h e f g  ->  d a b c
//!  i j k l      l i j k      h e f g
//! ```
//!
//! [`WrappedLines`] replaces only the two shifts of a set of lines, so all code that is written over
//! [`LineBits`] serves both geometries, and a flat board pays nothing for it.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::{Bitboard, Geometry, LineBits, LineSet, Shape, get_directions, out_of_line};

/// A set of lines whose four directions can be shifted by any distances.
pub trait Lanes: LineBits {
    /// The lines with these middles. `self` only supplies the instruction set.
    fn load(self, middles: [Self::Cells; 4]) -> Self;

    /// `distances` in the form that the shifts take.
    fn load_distances(self, distances: [u32; 4]) -> Self::Steps;

    /// Each direction shifted towards the high bits.
    fn shift_lanes_left(self, distances: &Self::Steps) -> Self;

    /// Each direction shifted towards the low bits.
    fn shift_lanes_right(self, distances: &Self::Steps) -> Self;
}

impl<B: Bitboard> Lanes for LineSet<B> {
    fn load(self, middles: [B; 4]) -> Self {
        Self(middles)
    }

    fn load_distances(self, distances: [u32; 4]) -> [u32; 4] {
        distances
    }

    #[inline(always)]
    fn shift_lanes_left(self, by: &[u32; 4]) -> Self {
        let Self([a, b, c, d]) = self;
        Self([a << by[0], b << by[1], c << by[2], d << by[3]])
    }

    #[inline(always)]
    fn shift_lanes_right(self, by: &[u32; 4]) -> Self {
        let Self([a, b, c, d]) = self;
        Self([a >> by[0], b >> by[1], c >> by[2], d >> by[3]])
    }
}

/// A translation of the grid for each direction.
#[derive(Clone, Copy)]
struct Translation<L: Lanes> {
    /// The left shift and the right shift that make up the rotation within each row.
    col_shifts: [L::Steps; 2],
    /// The cells that each of those two shifts fills.
    col_masks: [L; 2],
    /// The left shift and the right shift that make up the rotation of the rows.
    row_shifts: [L::Steps; 2],
    /// Every cell.
    grid: L,
}

impl<L: Lanes> Translation<L> {
    /// The translations by `offsets`, in rows down and columns right.
    fn new(shape: Shape, offsets: [(isize, isize); 4], lanes: L) -> Self {
        let (rows, cols, area) = (shape.rows(), shape.cols(), shape.area());
        let reduce = |offset: isize, side: usize| offset.rem_euclid(side as isize) as usize;
        let col_shifts = offsets.map(|(_, right)| reduce(right, cols));
        let row_shifts = offsets.map(|(down, _)| reduce(down, rows) * cols);
        let load_rotation = |left: [usize; 4], width: usize| {
            [left, left.map(|shift| (width - shift) % width)]
                .map(|shifts| lanes.load_distances(shifts.map(|shift| shift as u32)))
        };
        let find_cells_from =
            |col| L::Cells::from_indices((0..rows).flat_map(|r| r * cols + col..(r + 1) * cols));
        let (unwrapped, grid) =
            (lanes.load(col_shifts.map(find_cells_from)), lanes.splat(find_cells_from(0)));
        Self {
            col_shifts: load_rotation(col_shifts, cols),
            col_masks: [unwrapped, grid ^ unwrapped],
            row_shifts: load_rotation(row_shifts, area),
            grid,
        }
    }

    /// Bits beyond the grid are dropped. Several words are translated out of line, since a copy at
    /// every use would take the compiler minutes.
    #[inline(always)]
    fn apply(&self, lines: L) -> L {
        if const { size_of::<L::Cells>() <= size_of::<u64>() } {
            self.rotate(lines)
        } else {
            out_of_line(|| self.rotate(lines))
        }
    }

    #[inline(always)]
    fn rotate(&self, lines: L) -> L {
        let lines = (lines.shift_lanes_left(&self.col_shifts[0]) & self.col_masks[0])
            | (lines.shift_lanes_right(&self.col_shifts[1]) & self.col_masks[1]);
        (lines.shift_lanes_left(&self.row_shifts[0]) & self.grid)
            | lines.shift_lanes_right(&self.row_shifts[1])
    }
}

/// The steps of a wrapped board.
#[derive(Clone, Copy)]
pub struct WrappedSteps<L: Lanes> {
    forward: Translation<L>,
    backward: Translation<L>,
    /// The lines that cross no edge.
    flat_lines: L,
}

/// A set of the lines of a wrapped board.
#[derive(Clone, Copy)]
pub struct WrappedLines<L>(L);

impl<B: Bitboard, L: Lanes<Cells = B>> Geometry<B, WrappedLines<L>> {
    /// The lines of `shape`, which must fit in `B`, when each side of three or more cells wraps.
    /// `lanes` only supplies the instruction set.
    pub fn wrapped(shape: Shape, diagonals: bool, lanes: L) -> Self {
        // A direction has a line at every cell if the flat board has one at any.
        let LineSet(flat_lines) = Geometry::<B>::flat(shape, diagonals).lines;
        let grid = B::from_indices(0..shape.area());
        let lines = flat_lines.map(|middles| if middles.is_empty() { B::EMPTY } else { grid });
        let [forward, backward] = [1, -1].map(|sense| {
            let offsets = std::array::from_fn(|direction| {
                let (down, right) = get_directions(true)[direction];
                (sense * down.cast_signed(), sense * right)
            });
            Translation::new(shape, offsets, lanes)
        });
        let steps = WrappedSteps { forward, backward, flat_lines: lanes.load(flat_lines) };
        Self { steps, lines: WrappedLines(lanes.load(lines)) }
    }
}

impl<L: Lanes> LineBits for WrappedLines<L> {
    type Cells = L::Cells;
    type Steps = WrappedSteps<L>;

    const WRAPS: bool = true;

    #[inline(always)]
    fn shift_left(self, steps: &Self::Steps) -> Self {
        Self(steps.forward.apply(self.0))
    }

    #[inline(always)]
    fn shift_right(self, steps: &Self::Steps) -> Self {
        Self(steps.backward.apply(self.0))
    }

    #[inline(always)]
    fn keep_flat_lines(self, steps: &Self::Steps) -> Self {
        Self(self.0 & steps.flat_lines)
    }

    #[inline(always)]
    fn splat(self, cells: L::Cells) -> Self {
        Self(self.0.splat(cells))
    }

    #[inline(always)]
    fn middles(self) -> L::Cells {
        self.0.middles()
    }

    #[inline(always)]
    fn other_directions(self) -> Self {
        Self(self.0.other_directions())
    }

    #[inline(always)]
    fn to_array(self) -> [L::Cells; 4] {
        self.0.to_array()
    }

    #[inline(always)]
    fn all_directions(self) -> Self {
        Self(self.0.all_directions())
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    #[inline(always)]
    fn count_directions(self) -> u32 {
        self.0.count_directions()
    }

    #[inline(always)]
    fn vectorize<T>(self, body: impl FnOnce() -> T) -> T {
        self.0.vectorize(body)
    }
}

/// Implements the bitwise operators for a newtype, as those of its field.
macro_rules! forward_bit_operators {
    ([$($generics:tt)*] $type:ty) => {
        forward_bit_operators!([$($generics)*] $type, BitAnd::bitand);
        forward_bit_operators!([$($generics)*] $type, BitOr::bitor);
        forward_bit_operators!([$($generics)*] $type, BitXor::bitxor);

        impl<$($generics)*> Not for $type {
            type Output = Self;

            #[inline(always)]
            fn not(self) -> Self {
                Self(!self.0)
            }
        }
    };
    ([$($generics:tt)*] $type:ty, $operator:ident::$method:ident) => {
        impl<$($generics)*> $operator for $type {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    };
}
#[cfg(target_arch = "x86_64")]
pub(crate) use forward_bit_operators;

forward_bit_operators!([L: Lanes] WrappedLines<L>);
