//! What the transposition table knows about a board, in 32 bits.

use super::value::Bounds;

/// From the high bits down:
///
/// | Bits | Field |
/// |---|---|
/// | 7 | the bit length of the node count |
/// | 1 | whether a search of the board was interrupted |
/// | 12 | the lower bound plus 2048, or 0 for none |
/// | 12 | 2048 minus the upper bound, or 0 for none |
///
/// Only the bounds claim anything. The other fields steer the search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry(pub u32);

impl Entry {
    const BOUND_BITS: u32 = 12;
    const BOUND_MASK: u32 = (1 << Self::BOUND_BITS) - 1;
    const BOUND_OFFSET: i32 = 2048;
    const INTERRUPTED: u32 = 1 << 24;
    const COST_SHIFT: u32 = 25;

    /// `bounds` that took `node_count` nodes to prove. Bounds that do not fit are weakened.
    #[inline(always)]
    pub fn new(bounds: Bounds, node_count: u64) -> Self {
        let field =
            |bound: i32| (bound + Self::BOUND_OFFSET).clamp(0, Self::BOUND_MASK as i32) as u32;
        let cost = (node_count | 1).ilog2() + 1;
        Self(
            cost << Self::COST_SHIFT
                | field(bounds.lower) << Self::BOUND_BITS
                | field(-bounds.upper),
        )
    }

    #[inline(always)]
    pub fn bounds(self) -> Bounds {
        let bound = |field: u32| match (field & Self::BOUND_MASK).cast_signed() {
            0 => Bounds::UNKNOWN.lower,
            field => field - Self::BOUND_OFFSET,
        };
        Bounds { lower: bound(self.0 >> Self::BOUND_BITS), upper: -bound(self.0) }
    }

    /// The bit length of the node count, or 0 for an unused way.
    #[inline(always)]
    pub const fn cost(self) -> u32 {
        self.0 >> Self::COST_SHIFT
    }

    /// Marks the board as one whose search was begun and stopped.
    #[must_use]
    pub const fn into_interrupted(self) -> Self {
        Self(self.0 | Self::INTERRUPTED)
    }

    #[inline(always)]
    pub const fn is_interrupted(self) -> bool {
        self.0 & Self::INTERRUPTED != 0
    }

    /// The nodes of the interrupted search, rounded down to a power of two, or 0 if there is none.
    #[inline(always)]
    pub const fn interrupted_node_count(self) -> u64 {
        if self.is_interrupted() { 1 << ((self.cost() + 63) % 64) } else { 0 }
    }

    /// The tighter bounds and the higher cost of the two, with the mark of `self`.
    #[inline(always)]
    pub fn merge(self, older: Self) -> Self {
        let max = |mask: u32| (self.0 & mask).max(older.0 & mask);
        let bounds = max(Self::BOUND_MASK) | max(Self::BOUND_MASK << Self::BOUND_BITS);
        Self(bounds | max(u32::MAX << Self::COST_SHIFT) | self.0 & Self::INTERRUPTED)
    }

    /// The way with the lowest priority is replaced. An interrupted search has to find its path again.
    #[inline(always)]
    pub const fn priority(self) -> u32 {
        self.cost() + 4 * self.is_interrupted() as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_that_do_not_fit_are_weakened() {
        for value in [-4000, -2049, -2048, -2047, 0, 2047, 2048, 2049, 4000] {
            assert!(Entry::new(Bounds::exactly(value), 1).bounds().range().contains(&value));
        }
    }
}
