//! Bitboards of several words.

use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

use super::{Bitboard, Bits};

/// One word of a [`MultiWord`] bitboard.
pub trait Word: Bits {
    /// The cells in a word.
    const BITS: u32;

    /// A word with no cells. It takes `self` because a vector can only be made from another.
    fn zeroed(self) -> Self;
}

macro_rules! integer_word {
    ($($integer:ty),*) => {$(
        impl Word for $integer {
            const BITS: u32 = <$integer>::BITS;

            #[inline(always)]
            fn zeroed(self) -> Self {
                0
            }
        }
    )*};
}

integer_word!(u32, u64);

/// `N` words that act as one long integer, the lowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MultiWord<W, const N: usize>(pub [W; N]);

/// Runs `$work` in line, unless `$type` is so large that a copy at every use would take the
/// compiler minutes.
macro_rules! inline_if_short {
    ($type:ty, $work:block) => {
        if const { size_of::<$type>() <= 128 } {
            $work
        } else {
            $crate::game::out_of_line(move || $work)
        }
    };
}
pub(crate) use inline_if_short;

#[inline(never)]
pub fn out_of_line<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Implements the bitwise operators for a newtype over an array, element by element. `$set` is the
/// type of one set of cells in it.
macro_rules! elementwise_bits {
    ([$($generics:tt)*] $type:ty, $set:ty) => {
        elementwise_bits!(@binary [$($generics)*] $type, $set, BitAnd, bitand);
        elementwise_bits!(@binary [$($generics)*] $type, $set, BitOr, bitor);
        elementwise_bits!(@binary [$($generics)*] $type, $set, BitXor, bitxor);

        impl<$($generics)*> Not for $type {
            type Output = Self;

            #[inline(always)]
            fn not(mut self) -> Self {
                $crate::game::inline_if_short!($set, {
                    for i in 0..self.0.len() {
                        self.0[i] = !self.0[i];
                    }
                    self
                })
            }
        }
    };
    (@binary [$($generics:tt)*] $type:ty, $set:ty, $operator:ident, $method:ident) => {
        impl<$($generics)*> $operator for $type {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                $crate::game::inline_if_short!($set, {
                    for i in 0..self.0.len() {
                        self.0[i] = self.0[i].$method(other.0[i]);
                    }
                    self
                })
            }
        }
    };
}
pub(super) use elementwise_bits;

elementwise_bits!([W: Word, const N: usize] MultiWord<W, N>, Self);

// A shift is most of the code of every rule, so only the common one is in line: that of a few words,
// by less than a word. The carry moves in two steps, since a shift by a word's full width is no shift.
impl<W: Word, const N: usize> MultiWord<W, N> {
    #[inline(always)]
    fn shl_within_word(&self, by: u32) -> Self {
        let mut words = self.0;
        for i in (1..N).rev() {
            words[i] = words[i] << by | words[i - 1] >> 1 >> (W::BITS - 1 - by);
        }
        words[0] = words[0] << by;
        Self(words)
    }

    #[inline(always)]
    fn shr_within_word(&self, by: u32) -> Self {
        let mut words = self.0;
        for i in 1..N {
            words[i - 1] = words[i - 1] >> by | words[i] << 1 << (W::BITS - 1 - by);
        }
        words[N - 1] = words[N - 1] >> by;
        Self(words)
    }

    #[inline(never)]
    fn shl_across_words(self, by: u32) -> Self {
        let Self(mut words) = self.shl_within_word(by % W::BITS);
        if let whole @ 1.. = (by / W::BITS) as usize {
            words.copy_within(..N - whole, whole);
            words[..whole].fill(self.0[0].zeroed());
        }
        Self(words)
    }

    #[inline(never)]
    fn shr_across_words(self, by: u32) -> Self {
        let Self(mut words) = self.shr_within_word(by % W::BITS);
        if let whole @ 1.. = (by / W::BITS) as usize {
            words.copy_within(whole.., 0);
            words[N - whole..].fill(self.0[0].zeroed());
        }
        Self(words)
    }
}

impl<W: Word, const N: usize> Shl<u32> for MultiWord<W, N> {
    type Output = Self;

    #[inline(always)]
    fn shl(self, by: u32) -> Self {
        if const { N <= 4 } && (N == 1 || by < W::BITS) {
            self.shl_within_word(by)
        } else {
            self.shl_across_words(by)
        }
    }
}

impl<W: Word, const N: usize> Shr<u32> for MultiWord<W, N> {
    type Output = Self;

    #[inline(always)]
    fn shr(self, by: u32) -> Self {
        if const { N <= 4 } && (N == 1 || by < W::BITS) {
            self.shr_within_word(by)
        } else {
            self.shr_across_words(by)
        }
    }
}

impl<W: Word + Bitboard, const N: usize> Bitboard for MultiWord<W, N> {
    const EMPTY: Self = Self([W::EMPTY; N]);

    #[inline(always)]
    fn from_index(index: usize) -> Self {
        let (word, bit) = (index / W::BITS as usize, W::from_index(index % W::BITS as usize));
        Self(std::array::from_fn(|i| if N == 1 || i == word { bit } else { W::EMPTY }))
    }

    #[inline(always)]
    fn count(self) -> u32 {
        self.0.into_iter().map(W::count).sum()
    }

    #[inline(always)]
    fn lowest_index(self) -> Option<usize> {
        (0..N).find_map(|i| Some(i * W::BITS as usize + self.0[i].lowest_index()?))
    }

    #[inline(always)]
    fn nth(self, rank: u32) -> usize {
        let (mut word, mut skipped, mut total) = (0, 0, 0);
        for i in 1..N {
            total += self.0[i - 1].count();
            (word, skipped) =
                std::hint::select_unpredictable(total <= rank, (i, total), (word, skipped));
        }
        word * W::BITS as usize + self.0[word].nth(rank - skipped)
    }

    #[inline(always)]
    fn contains(&self, index: usize) -> bool {
        self.0[index / W::BITS as usize].contains(index % W::BITS as usize)
    }

    fn from_indices(indices: impl IntoIterator<Item = usize>) -> Self {
        let mut set = Self::EMPTY;
        for index in indices {
            let word = &mut set.0[index / W::BITS as usize];
            *word = *word | W::from_index(index % W::BITS as usize);
        }
        set
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shifts_act_like_one_integer() {
        let integer = 0x8123_4567_89AB_CDEF_0F1E_2D3C_4B5A_6979_u128;
        let split = |x: u128| MultiWord::<u32, 4>(std::array::from_fn(|i| (x >> (32 * i)) as u32));
        for by in 0..128 {
            assert_eq!(split(integer) << by, split(integer << by));
            assert_eq!(split(integer) >> by, split(integer >> by));
        }
    }
}
