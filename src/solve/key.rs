//! Table keys. Two boards of one layout get the same key only if they are the same game.

use fearless_simd::prelude::*;
use fearless_simd::{Level, u64x4};

use super::ablation::SearchFeature;
use super::context::{Lines, SearchOptions};
use super::layout::{Layout, LayoutKind};
use super::wrapped_key::{TorusImages, sort_ring_parts};
use crate::game::{Bitboard, Board, MultiWord, Rules, Shape, Symmetry, dispatch_simd};

/// A board with fewer empty cells is its own key: it is cheaper to search again than to reflect.
const MIN_SYMMETRIC_CELLS: u32 = 8;

/// A bitboard that a key can hold.
pub trait Words: Bitboard {
    /// The number of 64-bit words.
    const WORD_COUNT: usize;

    fn words(&self) -> &[u64];

    fn from_words(get_word: impl FnMut(usize) -> u64) -> Self;
}

impl<const N: usize> Words for MultiWord<u64, N> {
    const WORD_COUNT: usize = N;

    #[inline(always)]
    fn words(&self) -> &[u64] {
        &self.0
    }

    #[inline(always)]
    fn from_words(get_word: impl FnMut(usize) -> u64) -> Self {
        Self(std::array::from_fn(get_word))
    }
}

/// Two bits for each cell of a layout: a whole board, never a hash of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key<B>(pub [B; 2]);

impl<B: Words> Key<B> {
    /// Mixed bits, to select a bucket by.
    #[inline(always)]
    pub fn hash(&self) -> u64 {
        const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
        const PI: u64 = 0x243F_6A88_85A3_08D3;
        let mut hash = GOLDEN_RATIO;
        for (low, high) in self.0[0].words().iter().zip(self.0[1].words()) {
            let product = u128::from(low ^ hash) * u128::from(high ^ PI);
            hash = (product >> 64) as u64 ^ product as u64;
        }
        hash.wrapping_mul(GOLDEN_RATIO)
    }
}

/// How a layout turns boards into keys. All but the first need a layout of one word.
pub enum KeyScheme {
    /// The board as it is.
    Identity,
    /// The least of its mirror images.
    Symmetric(Box<ImageTable>),
    /// The sorted parts of a strip, whose pass cell has this bit index.
    SortedParts(usize),
    /// The least of its mirrored and translated images.
    Torus(Box<TorusImages>),
    /// The sorted parts of the rings that are the rows of this shape.
    Rings(Shape),
}

impl KeyScheme {
    pub fn new(layout: &Layout, rules: Rules, options: &SearchOptions) -> Self {
        let SearchOptions { features, simd_level, .. } = *options;
        match layout.kind {
            LayoutKind::Rectangle(shape) if features.contains(SearchFeature::Symmetry) => {
                match rules.wrap() {
                    true => Self::Torus(TorusImages::new(shape, rules, simd_level).into()),
                    false => Self::Symmetric(
                        ImageTable::new(shape, Symmetry::of_shape(shape, rules), simd_level).into(),
                    ),
                }
            }
            LayoutKind::Strip if features.contains(SearchFeature::StripParts) => {
                layout.wrapped_shape.map_or(Self::SortedParts(layout.bit_count), Self::Rings)
            }
            _ => Self::Identity,
        }
    }

    /// The key of the reduced `board`. The guards keep out the code that `L` never needs.
    #[inline(always)]
    pub fn make_key<L: Lines>(&self, board: Board<L::Cells>) -> Key<L::Cells> {
        let planes = [board.s_or_empty.words()[0], board.o_or_empty.words()[0]];
        let word_count = L::Cells::WORD_COUNT;
        let (is_flat, is_wrapped) = (!L::WRAPS && word_count == 1, L::WRAPS && word_count <= 2);
        let planes = match self {
            Self::Symmetric(table) if is_flat => table.find_least_image(planes),
            Self::SortedParts(pass_index) if is_flat => sort_parts(planes, *pass_index),
            Self::Torus(images) if is_wrapped => images.find_least_image(planes),
            Self::Rings(shape) if is_wrapped => sort_ring_parts(planes, *shape),
            _ => return Key([board.s_or_empty, board.o_or_empty]),
        };
        let widen = |word| L::Cells::from_words(|index| if index == 0 { word } else { 0 });
        Key([widen(planes[0]), widen(planes[1])])
    }
}

/// **Mirror images have the same value.** For each nibble of a bitboard and each value of it, the
/// table has the image under each of four or eight symmetries.
pub struct ImageTable {
    nibbles: Vec<[NibbleImages; 16]>,
    symmetry_count: usize,
    simd_level: Level,
}

/// One image for each symmetry, in one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct NibbleImages([u64; 8]);

impl ImageTable {
    /// The table for `shape`, laid out row by row and followed by the pass cell.
    pub fn new(
        shape: Shape,
        symmetries: impl Iterator<Item = Symmetry> + Clone,
        simd_level: Level,
    ) -> Self {
        let mut nibbles = vec![[NibbleImages([0; 8]); 16]; shape.area() / 4 + 1];
        for (column, symmetry) in symmetries.clone().enumerate() {
            let images = shape.cells().map(|cell| symmetry.map_cell(shape, cell));
            let images = images.map(|cell| shape.cell_to_index(cell)).chain([shape.area()]);
            for (index, image) in images.enumerate() {
                let (nibble, bit) = (&mut nibbles[index / 4], 1 << (index % 4));
                for lower_bits in 0..bit {
                    nibble[bit | lower_bits].0[column] = nibble[lower_bits].0[column] | 1 << image;
                }
            }
        }
        Self { nibbles, symmetry_count: symmetries.count(), simd_level }
    }

    #[inline(always)]
    pub fn find_least_image(&self, planes: [u64; 2]) -> [u64; 2] {
        if (planes[0] & planes[1]).count_ones() < MIN_SYMMETRIC_CELLS {
            return planes;
        }
        dispatch_simd!(self.simd_level, simd => match self.symmetry_count {
            4 => self.compare_images::<_, 1>(simd, planes),
            _ => self.compare_images::<_, 2>(simd, planes),
        })
    }

    /// The least of the images, which fill `V` vectors.
    #[inline(always)]
    fn compare_images<S: Simd, const V: usize>(&self, simd: S, mut planes: [u64; 2]) -> [u64; 2] {
        debug_assert_eq!(self.symmetry_count, 4 * V);
        let mut images = [[u64x4::splat(simd, 0); V]; 2];
        for nibble in &self.nibbles {
            for (plane, images) in planes.iter_mut().zip(&mut images) {
                let NibbleImages(bits) = &nibble[(*plane & 15) as usize];
                for (image, bits) in images.iter_mut().zip(bits.as_chunks().0) {
                    *image |= u64x4::load_array_ref(simd, bits);
                }
                *plane >>= 4;
            }
        }
        let mut least = u128::MAX;
        for (high, low) in images[0].into_iter().zip(images[1]) {
            for lane in 0..4 {
                least = least.min(u128::from(high[lane]) << 64 | u128::from(low[lane]));
            }
        }
        [(least >> 64) as u64, least as u64]
    }
}

/// **Parts of a strip commute.** The value depends on which lines share which gaps, not on where a
/// part lies or which way it faces. So the key lists the parts in sorted order.
///
/// A part is a run of cells that are empty or the middle of a live line, and those two bits describe
/// it fully. A blank cell after each run separates the runs, and fits because the board had one there
/// too. The pass cell keeps its bit.
fn sort_parts([s_or_empty, o_or_empty]: [u64; 2], pass_index: usize) -> [u64; 2] {
    let pass = s_or_empty & 1 << pass_index;
    let (s_or_empty, o_or_empty) = (s_or_empty & !pass, o_or_empty & !pass);
    let [empty, middles] =
        sort_runs(s_or_empty & o_or_empty, s_or_empty << 1 & o_or_empty & s_or_empty >> 1);
    [empty | pass, middles]
}

/// The runs of `empty | middles`, each in its lesser orientation, sorted and one blank bit apart.
#[inline(always)]
pub fn sort_runs(empty: u64, middles: u64) -> [u64; 2] {
    let (mut runs, mut run_count) = ([(0, 0, 0); 32], 0);
    let mut rest = empty | middles;
    while rest != 0 {
        let start = rest.trailing_zeros();
        let len = (rest >> start).trailing_ones();
        let extract = |cells: u64| cells >> start & ((1 << len) - 1);
        let run = (extract(empty), extract(middles));
        let (empty, middles) = run.min(reverse_run(run, len));
        runs[run_count] = (len, empty, middles);
        run_count += 1;
        rest &= u64::MAX << (start + len);
    }
    runs[..run_count].sort_unstable();
    let planes = runs[..run_count].iter().fold((0, 0), |planes, &(len, empty, middles)| {
        (planes.0 << 1 << len | empty, planes.1 << 1 << len | middles)
    });
    planes.into()
}

/// A run of `len` cells, as its empty cells and its middles, read from the other end.
#[inline(always)]
pub fn reverse_run((empty, middles): (u64, u64), len: u32) -> (u64, u64) {
    (empty.reverse_bits() >> (64 - len), middles.reverse_bits() >> (64 - len))
}
