//! A position as a hypergraph of its live cells and live lines, with one bit for each of them.
//!
//! The engine's searches use this form instead of the grid. A move costs three `AND`s, and the cost
//! of a node depends on the number of live lines, not on the size or shape of the board.
//!
//! ```text
//! S . . S      cells: 0 = r1c2, 1 = r1c3      gaps[0] = 0b10    line 1 lacks its first letter
//!              lines: 0 = r1c1-r1c3           gaps[1] = 0b11    both lack their middle letter
//!                     1 = r1c2-r1c4           gaps[2] = 0b01    line 0 lacks its last letter
//! ```

use crate::game::{Bitboard, Cell, Letter, Move, MultiWord, PackedMove, Position, Rules, Square};

/// A move in any empty cell that lies on no live line.
pub const PASS: PackedMove = PackedMove(u16::MAX);

/// A set of the cells or of the lines of a [`Graph`].
pub trait IndexSet: Bitboard {
    /// Mixes the set into `hash`, with the same result on every platform.
    fn mix_into(self, hash: u64) -> u64;
}

impl IndexSet for u64 {
    #[inline(always)]
    fn mix_into(self, hash: u64) -> u64 {
        let product = u128::from(self ^ hash) * 0x9E37_79B9_7F4A_7C15;
        (product as u64 ^ (product >> 64) as u64).wrapping_add(0xA076_1D64_78BD_642F)
    }
}

impl<const N: usize> IndexSet for MultiWord<u64, N> {
    #[inline(always)]
    fn mix_into(self, hash: u64) -> u64 {
        self.0.into_iter().fold(hash, |hash, word| word.mix_into(hash))
    }
}

/// Evaluates `$body` with `$set` as the narrowest [`IndexSet`] that holds the [`Incidence`].
macro_rules! with_index_set {
    ($incidence:expr, $set:ident => $body:expr) => {{
        use $crate::game::{MultiWord, with_bitboard};
        match $incidence.word_count() {
            1 => with_bitboard!(@as u64, $set => $body),
            2 => with_bitboard!(@as MultiWord<u64, 2>, $set => $body),
            4 => with_bitboard!(@as MultiWord<u64, 4>, $set => $body),
            16 => with_bitboard!(@as MultiWord<u64, 16>, $set => $body),
            _ => with_bitboard!(@as MultiWord<u64, 64>, $set => $body),
        }
    }};
}
pub(super) use with_index_set;

/// The live cells and live lines of a position, numbered.
pub struct Incidence {
    /// The empty cells that lie on a live line, row by row.
    pub live_cells: Vec<Cell>,
    /// The other empty cells.
    pub spare_cells: Vec<Cell>,
    /// Each line's direction and, for each of its three cells that is empty, the index of that cell.
    lines: Vec<(usize, [Option<usize>; 3])>,
}

impl Incidence {
    pub fn new(position: &Position, rules: Rules) -> Self {
        let (shape, lines) = (position.shape(), position.live_lines(rules));
        let mut is_live = vec![false; shape.area()];
        for &cell in lines.iter().flat_map(|(_, cells)| cells) {
            is_live[shape.cell_to_index(cell)] = true;
        }
        let empty_cells = shape.cells().filter(|&cell| position.square(cell) == Square::Empty);
        let (live_cells, spare_cells): (Vec<_>, _) =
            empty_cells.partition(|&cell| is_live[shape.cell_to_index(cell)]);
        let find_index = |cell| live_cells.binary_search(&cell).ok();
        let lines = lines.iter().map(|&(direction, cells)| (direction, cells.map(find_index)));
        Self { lines: lines.collect(), live_cells, spare_cells }
    }

    pub const fn line_count(&self) -> usize {
        self.lines.len()
    }

    /// The 64-bit words in the type that [`with_index_set`] selects.
    pub fn word_count(&self) -> usize {
        let bit_count = self.lines.len().max(self.live_cells.len());
        [1, 2, 4, 16].into_iter().find(|word_count| 64 * word_count >= bit_count).unwrap_or(64)
    }

    /// `mv` on the grid. A [`PASS`] is an S in the first spare cell.
    pub fn unpack(&self, mv: PackedMove) -> Move {
        match mv {
            PASS => Move { cell: self.spare_cells[0], letter: Letter::S },
            _ => Move { cell: self.live_cells[mv.index()], letter: mv.letter() },
        }
    }

    /// The legal move `mv` in the graph.
    pub fn pack(&self, mv: Move) -> PackedMove {
        let index = self.live_cells.binary_search(&mv.cell);
        index.map_or(PASS, |index| PackedMove::new(index, mv.letter))
    }
}

/// A position that can follow from the root of a [`Graph`].
#[derive(Clone, Copy)]
pub struct State<B> {
    /// The live lines whose first, middle and last cell is empty.
    pub gaps: [B; 3],
    /// The empty cells. Some may be on no live line until [`Graph::remove_dead_cells`] is called.
    pub cells: B,
    /// The empty cells that are not in `cells`.
    pub spare_count: u32,
}

impl<B: IndexSet> State<B> {
    #[inline(always)]
    pub fn live_lines(&self) -> B {
        self.gaps[0] | self.gaps[1] | self.gaps[2]
    }

    #[inline(always)]
    pub fn one_gap_lines(&self) -> B {
        let [first, middle, last] = self.gaps;
        (first ^ middle ^ last) & !(first & middle & last)
    }

    #[inline(always)]
    pub fn two_gap_lines(&self) -> B {
        self.live_lines() & !(self.gaps[0] ^ self.gaps[1] ^ self.gaps[2])
    }

    #[inline(always)]
    pub fn is_quiet(&self) -> bool {
        self.one_gap_lines().is_empty()
    }

    #[inline(always)]
    pub fn empty_count(&self) -> u32 {
        self.cells.count() + self.spare_count
    }

    /// A hash of the live lines and of `context`. Dead letters and spare cells do not change it.
    #[inline(always)]
    pub fn compute_hash(&self, context: u64) -> u64 {
        let [first, middle, last] = self.gaps;
        last.mix_into(middle.mix_into(first.mix_into(context.mix_into(0))))
    }

    /// The state after a move whose [`MoveLines::kept`] is `kept`, with the cells left as they are.
    #[inline(always)]
    pub fn retain_gaps(mut self, kept: [B; 3]) -> Self {
        self.gaps = [self.gaps[0] & kept[0], self.gaps[1] & kept[1], self.gaps[2] & kept[2]];
        self
    }
}

/// What one move does to the lines.
#[derive(Clone, Copy)]
pub struct MoveLines<B> {
    /// The lines that require this letter in this cell.
    pub required: B,
    /// For each of a line's three cells, the lines whose gap there the move neither fills nor kills.
    pub kept: [B; 3],
}

/// The fixed part of a search: which lines each move fills and kills.
pub struct Graph<B> {
    pub root: State<B>,
    /// For each cell, its S and its O.
    moves: Vec<[MoveLines<B>; 2]>,
    /// For each line, its cells and its direction.
    lines: Vec<(B, usize)>,
    /// For each line, its first, middle and last cell, or 0 for one that is not empty at the root.
    line_gaps: Vec<[u16; 3]>,
    lines_by_direction: [B; 4],
}

impl<B: IndexSet> Graph<B> {
    pub fn new(incidence: &Incidence) -> Self {
        let cell_count = incidence.live_cells.len();
        let mut lines_by_offset = vec![[B::EMPTY; 3]; cell_count];
        let (mut gaps, mut lines_by_direction) = ([B::EMPTY; 3], [B::EMPTY; 4]);
        let mut lines = Vec::with_capacity(incidence.lines.len());
        for (index, &(direction, cells)) in incidence.lines.iter().enumerate() {
            let line = B::from_index(index);
            lines_by_direction[direction] = lines_by_direction[direction] | line;
            for (offset, cell) in cells.into_iter().enumerate() {
                let Some(cell) = cell else { continue };
                lines_by_offset[cell][offset] = lines_by_offset[cell][offset] | line;
                gaps[offset] = gaps[offset] | line;
            }
            lines.push((B::from_indices(cells.into_iter().flatten()), direction));
        }
        let describe_cell = |filled @ [first, middle, last]: [B; 3]| {
            [(first | last, middle), (middle, first | last)].map(|(required, killed)| MoveLines {
                required,
                kept: filled.map(|filled| !(filled | killed)),
            })
        };
        let moves = lines_by_offset.into_iter().map(describe_cell).collect();
        let (cells, spare_count) = (B::from_indices(0..cell_count), incidence.spare_cells.len());
        let root = State { gaps, cells, spare_count: spare_count as u32 };
        let line_gaps = incidence.lines.iter().map(|line| line.1.map(|it| it.unwrap_or(0) as u16));
        Self { root, moves, lines, line_gaps: line_gaps.collect(), lines_by_direction }
    }

    /// The S and the O of `cell`.
    #[inline(always)]
    pub fn cell_moves(&self, cell: usize) -> &[MoveLines<B>; 2] {
        &self.moves[cell]
    }

    /// The lines that require the letter of `mv`, which is no pass, in its cell.
    #[inline(always)]
    pub fn required(&self, mv: PackedMove) -> B {
        self.moves.as_flattened()[usize::from(mv.0)].required
    }

    #[inline(always)]
    pub fn lines_through(&self, cell: usize) -> B {
        self.moves[cell][0].required | self.moves[cell][1].required
    }

    /// The cells of `line` that are empty at the root.
    #[inline(always)]
    pub fn line_cells(&self, line: usize) -> B {
        self.lines[line].0
    }

    /// The first, middle and last cell of `line`. Only those that are empty at the root are valid.
    #[inline(always)]
    pub fn line_gaps(&self, line: usize) -> [u16; 3] {
        self.line_gaps[line]
    }

    /// Whether `lines` lie in more than one direction.
    #[inline(always)]
    pub fn has_crossing(&self, lines: B) -> bool {
        let Some(line) = lines.lowest_index() else { return false };
        !(lines & !self.lines_by_direction[self.lines[line].1]).is_empty()
    }

    /// Whether a line of `left` and a line of `right` lie in the same direction.
    #[inline(always)]
    pub fn share_direction(&self, left: B, right: B) -> bool {
        let has_both = |&lines: &B| !(left & lines).is_empty() & !(right & lines).is_empty();
        self.lines_by_direction.iter().any(has_both)
    }

    /// The number of lines that `mv` completes.
    #[inline(always)]
    pub fn count_points(&self, state: &State<B>, mv: PackedMove) -> u32 {
        if mv == PASS { 0 } else { (state.one_gap_lines() & self.required(mv)).count() }
    }

    /// Whether `mv` makes no new one-gap line.
    #[inline(always)]
    pub fn is_safe(&self, state: &State<B>, mv: PackedMove) -> bool {
        mv == PASS || (state.two_gap_lines() & self.required(mv)).is_empty()
    }

    #[inline(always)]
    pub fn make_move(&self, state: &State<B>, mv: PackedMove) -> State<B> {
        if mv == PASS {
            return State { spare_count: state.spare_count - 1, ..*state };
        }
        let kept = self.moves.as_flattened()[usize::from(mv.0)].kept;
        State { cells: state.cells ^ mv.cell(), ..state.retain_gaps(kept) }
    }

    /// Moves the cells that are on no live line from `cells` to `spare_count`.
    #[inline(always)]
    pub fn remove_dead_cells(&self, mut state: State<B>) -> State<B> {
        let (live_lines, empty_count) = (state.live_lines(), state.empty_count());
        for cell in state.cells.indices() {
            let is_dead = (self.lines_through(cell) & live_lines).is_empty();
            state.cells = state.cells
                ^ std::hint::select_unpredictable(is_dead, B::from_index(cell), B::EMPTY);
        }
        State { spare_count: empty_count - state.cells.count(), ..state }
    }
}

/// Both letters in each of `cells`.
#[inline(always)]
pub fn list_moves<B: Bitboard>(cells: B) -> impl Iterator<Item = PackedMove> {
    let (mut cells, mut o_move) = (cells.indices(), None);
    std::iter::from_fn(move || {
        o_move.take().or_else(|| {
            let cell = cells.next()?;
            o_move = Some(PackedMove::new(cell, Letter::O));
            Some(PackedMove::new(cell, Letter::S))
        })
    })
}

/// The other letter in the cell of `mv`.
#[inline(always)]
pub const fn swap_letter(mv: PackedMove) -> PackedMove {
    PackedMove(mv.0 ^ 1)
}
