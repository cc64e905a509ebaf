//! Sets of cells, one bit to a cell.
//!
//! Bits run row by row from the top left, with no padding. On a 3×4 grid:
//!
//! ```text
//!  0  1  2  3      . S . .
//!  4  5  6  7      . . S .     these S's are 1 << 1 | 1 << 6
//!  8  9 10 11      . . . .
//! ```
//!
//! A step right is a shift by 1, a step down a shift by 4, and the diagonals are shifts by 5 and 3.
//! A shift can wrap into the next row, so [`Geometry`](super::Grid) masks out lines that leave the board.

use std::fmt::Debug;
use std::hash::Hash;
use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

/// All that the rules ask of a set of cells. Integers have it, and so do vectors that hold one
/// board in each lane, so the same code works on one position or on sixteen.
pub trait Bits:
    Copy
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
}

impl<T> Bits for T where
    T: Copy
        + BitAnd<Output = T>
        + BitOr<Output = T>
        + BitXor<Output = T>
        + Not<Output = T>
        + Shl<u32, Output = T>
        + Shr<u32, Output = T>
{
}

/// A set of cells of one board.
pub trait Bitboard: Bits + Eq + Hash + Debug + Send + Sync + 'static {
    /// No cells.
    const EMPTY: Self;

    /// The set of one cell.
    fn from_index(index: usize) -> Self;

    /// The number of cells.
    fn count(self) -> u32;

    /// The lowest cell.
    fn lowest_index(self) -> Option<usize>;

    /// The cell with `rank` cells below it, which must exist.
    fn nth(self, rank: u32) -> usize;

    /// Whether the cell is in the set.
    fn contains(&self, index: usize) -> bool;

    /// Whether there are no cells.
    #[inline(always)]
    fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    /// The cells, lowest first.
    #[inline(always)]
    fn indices(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let index = self.lowest_index()?;
            self = self ^ Self::from_index(index);
            Some(index)
        })
    }

    /// The set of these cells.
    fn from_indices(indices: impl IntoIterator<Item = usize>) -> Self {
        indices.into_iter().fold(Self::EMPTY, |set, index| set | Self::from_index(index))
    }
}

macro_rules! integer_bitboard {
    ($($integer:ty),*) => {$(
        impl Bitboard for $integer {
            const EMPTY: Self = 0;

            #[inline(always)]
            fn from_index(index: usize) -> Self {
                1 << index
            }

            #[inline(always)]
            fn count(self) -> u32 {
                self.count_ones()
            }

            #[inline(always)]
            fn lowest_index(self) -> Option<usize> {
                (self != 0).then(|| self.trailing_zeros() as usize)
            }

            #[inline(always)]
            fn nth(self, rank: u32) -> usize {
                // A binary search for the longest run of low bits that holds only `rank` cells.
                let (mut index, mut step) = (0, Self::BITS / 2);
                while step > 0 {
                    let below = (self << (Self::BITS - index - step)).count_ones();
                    index = std::hint::select_unpredictable(below <= rank, index + step, index);
                    step /= 2;
                }
                index as usize
            }

            #[inline(always)]
            fn contains(&self, index: usize) -> bool {
                self >> index & 1 != 0
            }
        }
    )*};
}

integer_bitboard!(u32, u64);

/// Evaluates `$body` with `$bitboard` as the narrowest bitboard type that holds `$shape`.
macro_rules! with_bitboard {
    ($shape:expr, $bitboard:ident => $body:expr) => {
        match $shape.area() {
            ..=64 => $crate::game::with_bitboard!(@as u64, $bitboard => $body),
            ..=128 => $crate::game::with_bitboard!(@as $crate::game::MultiWord<u64, 2>, $bitboard => $body),
            ..=256 => $crate::game::with_bitboard!(@as $crate::game::MultiWord<u64, 4>, $bitboard => $body),
            _ => $crate::game::with_bitboard!(@as $crate::game::MultiWord<u64, 16>, $bitboard => $body),
        }
    };
    (@as $type:ty, $bitboard:ident => $body:expr) => {{
        type $bitboard = $type;
        $body
    }};
}
pub(crate) use with_bitboard;
