//! How lines meet: the patterns that the reductions and the move order look for.

use crate::game::{Bitboard, Geometry, LineBits};

/// The cells in at least one of `sets`, at least two, and so on.
#[inline(always)]
fn count_at_least<B: Bitboard, const COUNT: usize>(sets: &[B]) -> [B; COUNT] {
    let mut masks = [B::EMPTY; COUNT];
    for &set in sets {
        for count in (1..COUNT).rev() {
            masks[count] = masks[count] | (masks[count - 1] & set);
        }
        masks[0] = masks[0] | set;
    }
    masks
}

impl<B: Bitboard, L: LineBits<Cells = B>> Geometry<B, L> {
    /// The cells that are an end of at least one of `lines`, at least two, and so on; then the same
    /// for middles.
    #[inline(always)]
    pub(super) fn count_lines_at_cells<const COUNT: usize>(&self, lines: L) -> [[B; COUNT]; 2] {
        let [a, b, c, d] = self.shift_forward(lines).to_array();
        let [e, f, g, h] = self.shift_backward(lines).to_array();
        [count_at_least(&[a, b, c, d, e, f, g, h]), count_at_least(&lines.to_array())]
    }

    /// The cells that are an end of two or more of `lines`, or the middle of two or more.
    #[inline(always)]
    pub(super) fn find_double_cells(&self, lines: L) -> B {
        let (last, first) = (self.shift_forward(lines), self.shift_backward(lines));
        let ends = first | last;
        ((first & last) | (ends & ends.other_directions()) | (lines & lines.other_directions()))
            .middles()
    }

    /// The cells that are an end of one of `lines` and the middle of another, in all directions.
    #[inline(always)]
    pub(super) fn find_contested_cells(&self, lines: L) -> L {
        (lines & self.spread(lines).all_directions()).all_directions()
    }

    /// The lines with two or three of their cells in `cells`, a set in all directions.
    #[inline(always)]
    pub(super) fn find_lines_with_two(&self, cells: L) -> L {
        let (first, last) = (self.shift_forward(cells), self.shift_backward(cells));
        (first & last) | (cells & (first | last))
    }

    /// Those of `lines` whose middle is an end of one in another direction.
    #[inline(always)]
    pub(super) fn find_crossed_lines(&self, lines: L) -> L {
        lines & self.spread(lines).other_directions()
    }

    /// Those of `lines` that overlap another as the two lines of `S..S` do.
    #[inline(always)]
    pub(super) fn find_overlapping_lines(&self, lines: L) -> L {
        lines & self.spread(lines)
    }
}
