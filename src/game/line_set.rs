//! Sets of lines: for each of the four directions, a bit at the middle cell of each line.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::multiword::elementwise_bits;
use super::{Bitboard, Bits};

/// The operations on a set of lines from which [`Geometry`](super::Geometry) builds the rules.
/// [`LineSet`] is the portable implementation, and the search has one in a vector register.
pub trait LineBits:
    Copy
    + Send
    + Sync
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
{
    /// A set of cells.
    type Cells: Bitboard;
    /// A step along each direction.
    type Steps: Copy + Send + Sync;

    /// Whether lines cross the edges of the board. Code whose argument needs a flat board tests this.
    const WRAPS: bool = false;

    /// The lines of all directions whose middle is one of `cells`. `self` only supplies the
    /// instruction set.
    fn splat(self, cells: Self::Cells) -> Self;

    /// Each direction shifted towards the high bits by its step.
    fn shift_left(self, steps: &Self::Steps) -> Self;

    /// Each direction shifted towards the low bits by its step.
    fn shift_right(self, steps: &Self::Steps) -> Self;

    /// The lines that cross no edge, whose first, middle and last bit are in increasing order.
    #[inline(always)]
    fn keep_flat_lines(self, _: &Self::Steps) -> Self {
        self
    }

    /// The middle cells of these lines.
    fn middles(self) -> Self::Cells;

    /// For each direction, the union of the other three.
    fn other_directions(self) -> Self;

    /// The middle cells, by direction.
    fn to_array(self) -> [Self::Cells; 4];

    /// `self.splat(self.middles())`.
    #[inline(always)]
    fn all_directions(self) -> Self {
        self.splat(self.middles())
    }

    /// Whether there are no lines.
    #[inline(always)]
    fn is_empty(self) -> bool {
        self.middles().is_empty()
    }

    /// The number of lines.
    #[inline(always)]
    fn count(self) -> u32 {
        let [a, b, c, d] = self.to_array();
        a.count() + b.count() + c.count() + d.count()
    }

    /// The number of directions that have a line.
    #[inline(always)]
    fn count_directions(self) -> u32 {
        let [a, b, c, d] = self.to_array();
        [a, b, c, d].into_iter().fold(0, |count, middles| count + u32::from(!middles.is_empty()))
    }

    /// Runs `body` as code that is compiled for this type's instruction set. All that `body` calls
    /// must be `#[inline(always)]` to gain by that.
    #[inline(always)]
    fn vectorize<T>(self, body: impl FnOnce() -> T) -> T {
        body()
    }
}

/// A bitboard for each direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineSet<B>(pub [B; 4]);

elementwise_bits!([B: Bits] LineSet<B>, B);

impl<B: Bits> LineSet<B> {
    /// The lines whose middle is one of `cells`.
    #[inline(always)]
    pub fn centred_on(cells: B) -> Self {
        Self([cells; 4])
    }
}

/// The step of the first direction is always 1.
impl<B: Bitboard> LineBits for LineSet<B> {
    type Cells = B;
    type Steps = [u32; 4];

    #[inline(always)]
    fn splat(self, cells: B) -> Self {
        Self::centred_on(cells)
    }

    #[inline(always)]
    fn shift_left(self, steps: &[u32; 4]) -> Self {
        let Self([a, b, c, d]) = self;
        Self([a << 1, b << steps[1], c << steps[2], d << steps[3]])
    }

    #[inline(always)]
    fn shift_right(self, steps: &[u32; 4]) -> Self {
        let Self([a, b, c, d]) = self;
        Self([a >> 1, b >> steps[1], c >> steps[2], d >> steps[3]])
    }

    #[inline(always)]
    fn middles(self) -> B {
        self.0[0] | self.0[1] | self.0[2] | self.0[3]
    }

    #[inline(always)]
    fn other_directions(self) -> Self {
        let Self([a, b, c, d]) = self;
        let (low, high) = (a | b, c | d);
        Self([b | high, a | high, low | d, low | c])
    }

    #[inline(always)]
    fn to_array(self) -> [B; 4] {
        self.0
    }
}
