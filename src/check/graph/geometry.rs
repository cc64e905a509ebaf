//! Cells and lines as bit sets.

use std::fmt::LowerHex;
use std::hash::Hash;
use std::ops::{BitAnd, BitOr, Not};

use num_traits::PrimInt;

use crate::check::reference_rules::list_lines;
use crate::game::{Cell, Letter, Position, Rules, Shape, Square};

/// A set of cells, one bit each.
pub(crate) trait CellSet: PrimInt + Hash + LowerHex + Send + Sync {
    #[inline]
    fn from_index(index: usize) -> Self {
        Self::one() << index
    }

    #[inline]
    fn count(self) -> i32 {
        self.count_ones() as i32
    }

    #[inline]
    fn any(self) -> bool {
        !self.is_zero()
    }

    #[inline]
    fn contains(self, index: usize) -> bool {
        (self & Self::from_index(index)).any()
    }

    /// The indices of the cells, in increasing order.
    #[inline]
    fn indices(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let index = self.any().then(|| self.trailing_zeros() as usize)?;
            self = self & (self - Self::one());
            Some(index)
        })
    }
}

/// Wide enough for the span of every grid.
pub(crate) type WidestSet = bnum::BUint<17>;

impl CellSet for u32 {}
impl CellSet for u64 {}
impl CellSet for WidestSet {}

/// Evaluates `$body` with `$set` as the narrowest [`CellSet`] that has more bits than the span of
/// `$shape`.
macro_rules! with_cell_set {
    ($shape:expr, $set:ident => $body:expr) => {
        match $crate::check::graph::get_span($shape) {
            ..32 => {
                type $set = u32;
                $body
            }
            32..64 => {
                type $set = u64;
                $body
            }
            _ => {
                type $set = $crate::check::graph::WidestSet;
                $body
            }
        }
    };
}
pub(crate) use with_cell_set;

/// A set of lines: for each of the four directions, the middle cells of its lines.
#[derive(Clone, Copy)]
pub(super) struct Lines<B>(pub [B; 4]);

impl<B: CellSet> Lines<B> {
    #[inline]
    pub fn middles(self) -> B {
        self.0[0] | self.0[1] | self.0[2] | self.0[3]
    }

    #[inline]
    pub fn count(self) -> i32 {
        self.0.into_iter().map(B::count).sum()
    }
}

impl<B: CellSet> BitAnd for Lines<B> {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|direction| self.0[direction] & other.0[direction]))
    }
}

impl<B: CellSet> BitOr for Lines<B> {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|direction| self.0[direction] | other.0[direction]))
    }
}

impl<B: CellSet> Not for Lines<B> {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0.map(B::not))
    }
}

/// Whether all lines of the grid run in one direction.
pub(super) fn is_strip(shape: Shape) -> bool {
    shape.rows().min(shape.cols()) <= 2
}

/// The bit of `cell`. Cells are numbered row by row. The rows (or columns) of a strip are joined
/// into one row, with an unused bit between them.
fn get_index(shape: Shape, Cell { row, col }: Cell) -> usize {
    match (shape.rows(), shape.cols()) {
        (..=2, cols) => row * (cols + 1) + col,
        (rows, ..=2) => col * (rows + 1) + row,
        (_, cols) => row * cols + col,
    }
}

/// The number of bits that the cells of `shape` span.
pub(crate) fn get_span(shape: Shape) -> usize {
    get_index(shape, Cell { row: shape.rows() - 1, col: shape.cols() - 1 }) + 1
}

/// A rule set on a grid of one shape.
pub(crate) struct Geometry<B> {
    pub(super) rules: Rules,
    pub(super) shape: Shape,
    /// On a flat board, the difference between the indices of neighbouring cells in each direction.
    steps: [usize; 4],
    /// On a wrapped board, the step forward and the step backward in each direction.
    wrapped_steps: [[WrappedStep<B>; 4]; 2],
    /// Every line that fits on the grid.
    pub(super) lines: Lines<B>,
}

/// A step on a wrapped board: each difference between the index of a cell and that of its
/// neighbour, with the cells that have it. Cells at an edge have other differences than the rest.
type WrappedStep<B> = Vec<(isize, B)>;

impl<B: CellSet> Geometry<B> {
    pub fn new(shape: Shape, rules: Rules) -> Self {
        let (mut steps, mut lines) = ([1; 4], Lines([B::zero(); 4]));
        let mut wrapped_steps: [[WrappedStep<B>; 4]; 2] = Default::default();
        for (direction, cells) in list_lines(shape, rules) {
            let direction = if is_strip(shape) { 0 } else { direction };
            let [first, middle, last] = cells.map(|cell| get_index(shape, cell));
            lines.0[direction] = lines.0[direction] | B::from_index(middle);
            if !rules.wrap() {
                steps[direction] = last - middle;
                continue;
            }
            for (steps, neighbour) in wrapped_steps.iter_mut().zip([last, first]) {
                let (difference, cell) =
                    (neighbour as isize - middle as isize, B::from_index(middle));
                match steps[direction].iter_mut().find(|(other, _)| *other == difference) {
                    Some((_, cells)) => *cells = *cells | cell,
                    None => steps[direction].push((difference, cell)),
                }
            }
        }
        Self { rules, shape, steps, wrapped_steps, lines }
    }

    /// Each set moved one cell forward along its own direction, and then one cell backward.
    #[inline]
    fn step_both_ways(&self, Lines(sets): Lines<B>) -> [Lines<B>; 2] {
        if self.rules.wrap() {
            return self.step_both_ways_wrapped(sets);
        }
        let forward = std::array::from_fn(|direction| sets[direction] << self.steps[direction]);
        let backward = std::array::from_fn(|direction| sets[direction] >> self.steps[direction]);
        [Lines(forward), Lines(backward)]
    }

    #[inline(never)]
    fn step_both_ways_wrapped(&self, sets: [B; 4]) -> [Lines<B>; 2] {
        let mut moved = [Lines([B::zero(); 4]); 2];
        for (Lines(moved), steps) in moved.iter_mut().zip(&self.wrapped_steps) {
            for direction in 0..4 {
                for &(difference, cells) in &steps[direction] {
                    let (cells, by) = (sets[direction] & cells, difference.unsigned_abs());
                    moved[direction] =
                        moved[direction] | if difference > 0 { cells << by } else { cells >> by };
                }
            }
        }
        moved
    }

    #[inline]
    pub(super) fn get_index(&self, cell: Cell) -> usize {
        get_index(self.shape, cell)
    }

    /// The cells of `position` that hold `letter` or are empty.
    pub(super) fn find_cells_allowing(&self, position: &Position, letter: Letter) -> B {
        let allowed = [Square::Empty, Square::Written(letter)];
        let cells = self.shape.cells().filter(|&cell| allowed.contains(&position.square(cell)));
        cells.fold(B::zero(), |set, cell| set | B::from_index(self.get_index(cell)))
    }

    /// The lines that have a gap and can still read SOS, given the cells that allow each letter.
    pub(super) fn find_live_lines(&self, allow_s: B, allow_o: B) -> Lines<B> {
        let [first, _, last] = self.lines_by_offset(allow_s);
        self.lines & first & Lines([allow_o; 4]) & last & self.lines_through(allow_s & allow_o)
    }

    /// Masks for the lines whose first, middle and last cell is in `cells`.
    #[inline]
    pub(super) fn lines_by_offset(&self, cells: B) -> [Lines<B>; 3] {
        let [first, last] = self.step_both_ways(Lines([cells; 4]));
        [first, Lines([cells; 4]), last]
    }

    /// A mask for the lines that contain at least one of `cells`.
    #[inline]
    pub(super) fn lines_through(&self, cells: B) -> Lines<B> {
        let [first, middle, last] = self.lines_by_offset(cells);
        first | middle | last
    }

    /// A mask for the lines that contain at least two of `cells`.
    #[inline]
    pub(super) fn lines_through_two(&self, cells: B) -> Lines<B> {
        let [first, middle, last] = self.lines_by_offset(cells);
        (first & last) | (middle & (first | last))
    }

    /// A mask for the lines that require `letter` in one of `cells`.
    #[inline]
    pub(super) fn lines_requiring(&self, letter: Letter, cells: B) -> Lines<B> {
        let [first, middle, last] = self.lines_by_offset(cells);
        if letter == Letter::S { first | last } else { middle }
    }

    /// For each direction, the first cells of `lines`, and then their last cells.
    #[inline]
    pub(super) fn ends_by_direction(&self, lines: Lines<B>) -> [Lines<B>; 2] {
        let [last, first] = self.step_both_ways(lines);
        [first, last]
    }

    /// The cells in which `lines` require an S, and those in which they require an O.
    #[inline]
    pub(super) fn cells_requiring(&self, lines: Lines<B>) -> [B; 2] {
        let [first, last] = self.ends_by_direction(lines);
        [(first | last).middles(), lines.middles()]
    }

    /// The cells on `lines`.
    #[inline]
    pub(super) fn cells_on(&self, lines: Lines<B>) -> B {
        let [ends, middles] = self.cells_requiring(lines);
        ends | middles
    }

    /// For each letter, the cells in which at least 1, 2, ... `DEPTH` of `lines` require it.
    #[inline]
    pub(super) fn count_requirements<const DEPTH: usize>(
        &self,
        lines: Lines<B>,
    ) -> [[B; DEPTH]; 2] {
        let add = |mut layers: [B; DEPTH], mut cells: B| {
            for layer in &mut layers {
                (*layer, cells) = (*layer | cells, *layer & cells);
            }
            layers
        };
        let ([first, last], none) = (self.ends_by_direction(lines), [B::zero(); DEPTH]);
        let by_s = last.0.into_iter().fold(first.0.into_iter().fold(none, add), add);
        [by_s, lines.0.into_iter().fold(none, add)]
    }
}
