//! A set of lines in one AVX2 register: a 64-bit lane for each direction.
//!
//! One instruction then shifts all four directions, each by its own step. Code that uses this type
//! runs inside [`LineBits::vectorize`], is `#[inline(always)]`, and avoids closures that might be
//! compiled without AVX2.

use std::arch::x86_64::*;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use fearless_simd::prelude::*;
use fearless_simd::{Avx2, u64x4};

use crate::game::{Geometry, Lanes, LineBits, MultiWord, forward_bit_operators};

type Cells = MultiWord<u64, 1>;

/// The lines of a layout of up to 64 bits.
#[derive(Clone, Copy)]
pub struct Avx2Lines(u64x4<Avx2>);

/// Evaluates AVX2 intrinsics, given an [`Avx2Lines`] as evidence that the processor has them.
macro_rules! with_avx2 {
    ($evidence:expr, $intrinsics:expr) => {{
        let Avx2Lines(_) = $evidence;
        // SAFETY: an `Avx2Lines` holds an `Avx2` token, which exists only on a processor with AVX2.
        unsafe { $intrinsics }
    }};
}

impl Avx2Lines {
    /// No lines.
    pub fn empty(simd: Avx2) -> Self {
        Self(u64x4::splat(simd, 0))
    }

    /// `geometry` in this representation.
    pub fn convert(self, geometry: &Geometry<Cells>) -> Geometry<Cells, Self> {
        Geometry { steps: self.load_distances(geometry.steps), lines: self.load(geometry.lines.0) }
    }

    #[inline(always)]
    fn wrap(self, register: __m256i) -> Self {
        Self(register.simd_into(self.0.simd))
    }

    /// The directions 1, 0, 3, 2.
    #[inline(always)]
    fn swap_neighbours(self) -> Self {
        self.wrap(with_avx2!(self, _mm256_shuffle_epi32::<0b01_00_11_10>(self.0.into())))
    }

    /// The directions 2, 3, 0, 1.
    #[inline(always)]
    fn swap_halves(self) -> Self {
        self.wrap(swap_halves(self.0.simd, self.0.into()))
    }
}

fearless_simd::kernel!(
    /// The compiler turns the intrinsic into `vpermq`, which has twice the latency on AMD processors.
    #[inline(always)]
    fn swap_halves(_avx2: Avx2, register: __m256i) -> __m256i {
        let swapped;
        // SAFETY: the instruction reads and writes only the named registers.
        unsafe {
            std::arch::asm!(
                "vperm2i128 {swapped}, {register}, {register}, 1",
                swapped = lateout(ymm_reg) swapped,
                register = in(ymm_reg) register,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        swapped
    }
);

impl LineBits for Avx2Lines {
    type Cells = Cells;
    type Steps = Self;

    #[inline(always)]
    fn splat(self, MultiWord([cells]): Cells) -> Self {
        Self(u64x4::splat(self.0.simd, cells))
    }

    // The masks let the compiler drop its handling of distances above 63.
    #[inline(always)]
    fn shift_left(self, steps: &Self) -> Self {
        Self(self.0 << (steps.0 & 63))
    }

    #[inline(always)]
    fn shift_right(self, steps: &Self) -> Self {
        Self(self.0 >> (steps.0 & 63))
    }

    #[inline(always)]
    fn middles(self) -> Cells {
        MultiWord([self.all_directions().0[0]])
    }

    #[inline(always)]
    fn other_directions(self) -> Self {
        let neighbours = self.swap_neighbours();
        neighbours | (self | neighbours).swap_halves()
    }

    #[inline(always)]
    fn to_array(self) -> [Cells; 4] {
        let [a, b, c, d]: [u64; 4] = self.0.into();
        [MultiWord([a]), MultiWord([b]), MultiWord([c]), MultiWord([d])]
    }

    #[inline(always)]
    fn all_directions(self) -> Self {
        self | self.other_directions()
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        with_avx2!(self, _mm256_testz_si256(self.0.into(), self.0.into())) != 0
    }

    #[inline(always)]
    fn count_directions(self) -> u32 {
        4 - self.0.simd_eq(0).to_bitmask().count_ones()
    }

    #[inline(always)]
    fn vectorize<T>(self, body: impl FnOnce() -> T) -> T {
        self.0.simd.vectorize(body)
    }
}

impl Lanes for Avx2Lines {
    fn load(self, middles: [Cells; 4]) -> Self {
        Self(middles.map(|MultiWord([word])| word).simd_into(self.0.simd))
    }

    fn load_distances(self, distances: [u32; 4]) -> Self {
        Self(distances.map(u64::from).simd_into(self.0.simd))
    }

    #[inline(always)]
    fn shift_lanes_left(self, distances: &Self) -> Self {
        self.shift_left(distances)
    }

    #[inline(always)]
    fn shift_lanes_right(self, distances: &Self) -> Self {
        self.shift_right(distances)
    }
}

forward_bit_operators!([] Avx2Lines);
