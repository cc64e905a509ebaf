//! Which bit stands for which cell during a search.
//!
//! Any layout will do in which a step in each direction is a fixed shift or rotation. The narrower it
//! is, the faster the search and the more entries its table holds. One bit past the last is the
//! *pass cell*, which is on no line and is empty when a pass is left.

use super::packing::pack_lines;
use crate::game::{
    Bitboard, Board, Cell, Geometry, LineBits, LineSet, MultiWord, Position, Rules, Shape, Square,
    with_geometry,
};

/// The most bits that one word holds beside the pass cell.
pub const MAX_ONE_WORD_BITS: usize = 63;
/// The same for two words. Parts are packed into this many bits at most.
pub const MAX_TWO_WORD_BITS: usize = 127;

/// The most letters of a root whose search looks for mirror images.
const MAX_SYMMETRIC_LETTERS: usize = 3;

/// The cells of a [`Position`].
type Plane = MultiWord<u64, { Shape::MAX_CELLS / 64 }>;

/// Which boards of a layout can share a table entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LayoutKind {
    /// Every cell, row by row, on a grid of this shape, whose mirror images are one position.
    Rectangle(Shape),
    /// The same, for a root with so many letters that mirror images would seldom come up.
    Asymmetric,
    /// Every cell of a grid whose lines all run one way, with a blocked cell between flat rows.
    Strip,
    /// The cells on the live lines of one position.
    Packed,
}

/// A bit for each cell that matters.
#[derive(Clone, Debug)]
pub struct Layout {
    pub shape: Shape,
    pub kind: LayoutKind,
    /// If lines cross an edge, the grid that the bits hold row by row.
    pub wrapped_shape: Option<Shape>,
    /// The number of bits in use, which is also the index of the pass cell.
    pub bit_count: usize,
    /// Each cell in use, as its index in the position and its bit here, sorted.
    cell_to_bit: Vec<(usize, usize)>,
    /// The shift for each direction of the position's grid.
    steps: [u32; 4],
    /// The lines that are a fixed shift in this layout, on the position's grid.
    lines: LineSet<Plane>,
    rules: Rules,
}

impl Layout {
    /// A layout for `root` and all that can follow from it. A grid that fits one word is laid out
    /// whole, so that one table serves every position on it; `transposed` then turns it on its side.
    pub fn new(root: &Position, rules: Rules, transposed: bool) -> Self {
        let shape = root.shape();
        let (rows, cols, area) = (shape.rows(), shape.cols(), shape.area());
        let separator = usize::from(!rules.wrap());
        let (kind, [down, right]) = match (rows, cols) {
            (..=2, _) => (LayoutKind::Strip, [cols + separator, 1]),
            (_, ..=2) => (LayoutKind::Strip, [1, rows + separator]),
            _ if transposed => (LayoutKind::Rectangle(shape.transposed()), [1, rows]),
            _ => (LayoutKind::Rectangle(shape), [cols, 1]),
        };
        let get_bit = |index| index / cols * down + index % cols * right;
        let bit_count = get_bit(area - 1) + 1;
        if bit_count > MAX_ONE_WORD_BITS {
            return Self::new_wide(root, rules);
        }
        let is_asymmetric =
            kind != LayoutKind::Strip && area - root.empty_count() > MAX_SYMMETRIC_LETTERS;
        Self {
            shape,
            kind: if is_asymmetric { LayoutKind::Asymmetric } else { kind },
            wrapped_shape: rules.wrap().then_some(if right == 1 {
                shape
            } else {
                shape.transposed()
            }),
            bit_count,
            cell_to_bit: (0..area).map(|index| (index, get_bit(index))).collect(),
            steps: [right, down, down + right, down.abs_diff(right)].map(|step| step as u32),
            lines: Geometry::flat(shape, rules.diagonals()).lines,
            rules,
        }
    }

    /// The layout of a grid that exceeds one word: its live lines, packed if they allow that. Packed
    /// lines cross no edge, so the flat search serves them under any rules.
    fn new_wide(root: &Position, rules: Rules) -> Self {
        let (shape, mut lines) = (root.shape(), find_live_lines(root, rules));
        let list_lines = || root.list_lines(lines.0, rules);
        let cells = list_lines().flat_map(|(_, cells)| cells);
        let mut cells = Plane::from_indices(cells.map(|cell| shape.cell_to_index(cell)));
        let may_fit = cells.count() as usize <= MAX_TWO_WORD_BITS;
        let packing = may_fit.then(|| pack_lines(shape, list_lines())).flatten();
        let (mut kind, mut wrapped_shape) = (LayoutKind::Packed, None);
        if packing.is_none() && rules.wrap() {
            (kind, wrapped_shape) = (LayoutKind::Asymmetric, Some(shape));
            cells = Plane::from_indices(0..shape.area());
            lines = Geometry::flat(shape, rules.diagonals()).lines;
        }
        let (stride, cell_to_bit) =
            packing.unwrap_or_else(|| (shape.cols(), cells.indices().map(|i| (i, i)).collect()));
        let bit_count = cell_to_bit.iter().map(|&(_, bit)| bit + 1).max().unwrap_or(0);
        let steps = [1, stride, stride + 1, stride - 1].map(|step| step as u32);
        Self { shape, kind, wrapped_shape, bit_count, cell_to_bit, steps, lines, rules }
    }

    /// Whether every live line of `position` is represented.
    pub fn can_represent(&self, position: &Position) -> bool {
        position.shape() == self.shape
            && (self.kind != LayoutKind::Packed
                || (find_live_lines(position, self.rules) & !self.lines).is_empty())
    }

    /// For each bit and direction, the bits of the first and the last cell of the line with that
    /// middle. It is empty unless lines cross an edge.
    pub fn list_wrapped_line_ends(&self) -> Vec<[[u16; 2]; 4]> {
        let Some(shape) = self.wrapped_shape else { return Vec::new() };
        let mut line_ends = vec![[[0; 2]; 4]; shape.area()];
        for (direction, cells) in Position::empty(shape).live_lines(self.rules) {
            let [first, middle, last] = cells.map(|cell| shape.cell_to_index(cell));
            line_ends[middle][direction] = [first as u16, last as u16];
        }
        line_ends
    }

    /// A checksum of all that gives a key its meaning.
    pub fn compute_fingerprint(&self) -> u32 {
        let is_strip = self.kind == LayoutKind::Strip;
        let shape =
            [self.shape.rows(), self.shape.cols(), is_strip.into()].map(|number| number as u64);
        let cells = self.cell_to_bit.iter().flat_map(|&(index, bit)| [index as u64, bit as u64]);
        let lines = self.lines.0.iter().flat_map(|middles| middles.0);
        let words = shape.into_iter().chain(cells).chain(lines);
        crc32fast::hash(&words.flat_map(u64::to_le_bytes).collect::<Vec<_>>())
    }

    /// The lines, in this layout.
    pub fn to_geometry<B: Bitboard>(&self) -> Geometry<B> {
        let lines = LineSet(self.lines.0.map(|middles| self.map_cells::<B>(&middles)));
        let mut geometry = Geometry { steps: self.steps, lines };
        // The first direction of a `LineSet` is always the shift by one.
        if geometry.steps[0] != 1 {
            geometry.steps.swap(0, 1);
            geometry.lines.0.swap(0, 1);
        }
        for (step, lines) in geometry.steps.iter_mut().zip(geometry.lines.0) {
            *step = if lines.is_empty() { 1 } else { *step };
        }
        geometry
    }

    /// The letters of `position`. Empty cells with no bit are passes, and `has_pass` adds one.
    pub fn to_board<B: Bitboard>(&self, position: &Position, has_pass: bool) -> Board<B> {
        let Board { s_or_empty, o_or_empty } = position.bitboards();
        let (s_or_empty, o_or_empty): (B, B) =
            (self.map_cells(s_or_empty), self.map_cells(o_or_empty));
        let unmapped_count = position.empty_count() - (s_or_empty & o_or_empty).count() as usize;
        let has_pass = (unmapped_count % 2 == 1) != has_pass;
        let pass = if has_pass { B::from_index(self.bit_count) } else { B::EMPTY };
        Board { s_or_empty: s_or_empty | pass, o_or_empty: o_or_empty | pass }
    }

    /// The position that `board` shows, and whether its pass cell is empty.
    pub fn to_position<B: Bitboard>(&self, board: Board<B>) -> (Position, bool) {
        let unmap = |bits: B| {
            let cells = self.cell_to_bit.iter().filter(|(_, bit)| bits.contains(*bit));
            Plane::from_indices(cells.map(|&(index, _)| index))
        };
        let planes =
            Board { s_or_empty: unmap(board.s_or_empty), o_or_empty: unmap(board.o_or_empty) };
        (Position::from_board(self.shape, planes), board.empty().contains(self.bit_count))
    }

    /// The empty cells of `position`, each with its bit. Those with no bit get the pass cell's.
    pub fn map_empty_cells(&self, position: &Position) -> impl Iterator<Item = (Cell, usize)> {
        let is_empty = |&(_, cell): &(usize, Cell)| position.square(cell) == Square::Empty;
        self.shape.cells().enumerate().filter(is_empty).map(|(index, cell)| {
            let found = self.cell_to_bit.binary_search_by_key(&index, |&(index, _)| index);
            (cell, found.map_or(self.bit_count, |found| self.cell_to_bit[found].1))
        })
    }

    fn map_cells<B: Bitboard>(&self, cells: &Plane) -> B {
        let mapped = self.cell_to_bit.iter().filter(|(index, _)| cells.contains(*index));
        B::from_indices(mapped.map(|&(_, bit)| bit))
    }
}

fn find_live_lines(position: &Position, rules: Rules) -> LineSet<Plane> {
    with_geometry!(position.shape(), rules, geometry: Plane => {
        LineSet(geometry.classify_lines(*position.bitboards()).live.to_array())
    })
}
