//! Moves and sets of moves as bit indices.

use rand::{Rng, RngExt};

use super::{Bitboard, Board, Letter, Move, Shape};

/// A move on a bitboard: twice the bit index of its cell, plus 1 for an O.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PackedMove(pub u16);

impl PackedMove {
    /// The move that writes `letter` at bit `index`.
    #[inline(always)]
    pub const fn new(index: usize, letter: Letter) -> Self {
        Self(2 * index as u16 + letter as u16)
    }

    /// `mv` on a bitboard that holds `shape` row by row.
    pub const fn from_move(mv: Move, shape: Shape) -> Self {
        Self::new(shape.cell_to_index(mv.cell), mv.letter)
    }

    /// The inverse of [`PackedMove::from_move`].
    pub const fn to_move(self, shape: Shape) -> Move {
        Move { cell: shape.index_to_cell(self.index()), letter: self.letter() }
    }

    /// The bit index of the cell.
    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize / 2
    }

    /// The letter written.
    #[inline(always)]
    pub const fn letter(self) -> Letter {
        if self.0 & 1 == 0 { Letter::S } else { Letter::O }
    }

    /// `board` after this move.
    #[inline(always)]
    pub fn apply<B: Bitboard>(self, board: Board<B>) -> Board<B> {
        let cell = self.cell::<B>();
        let o_cell = std::hint::select_unpredictable(self.letter() == Letter::O, cell, B::EMPTY);
        board.with(Letter::O, o_cell).with(Letter::S, cell ^ o_cell)
    }

    /// The cell, as a bitboard.
    #[inline(always)]
    pub fn cell<B: Bitboard>(self) -> B {
        B::from_index(self.index())
    }
}

/// A set of moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MoveSet<B> {
    /// The cells where the set has an S.
    pub s: B,
    /// The cells where the set has an O.
    pub o: B,
}

impl<B: Bitboard> MoveSet<B> {
    /// No moves.
    pub const EMPTY: Self = Self { s: B::EMPTY, o: B::EMPTY };

    /// Both letters in each of `cells`.
    #[inline(always)]
    pub fn both(cells: B) -> Self {
        Self { s: cells, o: cells }
    }

    /// The cells with at least one move.
    #[inline(always)]
    pub fn cells(self) -> B {
        self.s | self.o
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.cells().is_empty()
    }

    #[inline(always)]
    pub fn contains(&self, mv: PackedMove) -> bool {
        [&self.s, &self.o][mv.letter() as usize].contains(mv.index())
    }

    /// The intersection with `other`.
    #[inline(always)]
    pub fn and(self, other: Self) -> Self {
        Self { s: self.s & other.s, o: self.o & other.o }
    }

    /// The union with `other`.
    #[inline(always)]
    pub fn or(self, other: Self) -> Self {
        Self { s: self.s | other.s, o: self.o | other.o }
    }

    /// The moves that are not in `other`.
    #[inline(always)]
    pub fn without(self, other: Self) -> Self {
        Self { s: self.s & !other.s, o: self.o & !other.o }
    }

    /// The moves that are in `other`, and those that are not.
    #[inline(always)]
    pub fn partition(self, other: Self) -> (Self, Self) {
        (self.and(other), self.without(other))
    }

    /// These moves, or `fallback` if there are none.
    #[inline(always)]
    pub fn or_else(self, fallback: Self) -> Self {
        if self.is_empty() { fallback } else { self }
    }

    #[inline(always)]
    pub fn insert(&mut self, mv: PackedMove) {
        match mv.letter() {
            Letter::S => self.s = self.s | mv.cell(),
            Letter::O => self.o = self.o | mv.cell(),
        }
    }

    /// The S moves and then the O moves, each by increasing index.
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = PackedMove> {
        let moves =
            |cells: B, letter| cells.indices().map(move |index| PackedMove::new(index, letter));
        moves(self.s, Letter::S).chain(moves(self.o, Letter::O))
    }

    /// A uniformly random move. The set must not be empty.
    #[inline(always)]
    pub fn choose_random(self, rng: &mut impl Rng) -> PackedMove {
        let s_count = self.s.count();
        let rank = rng.random_range(0..s_count + self.o.count());
        let (cells, rank, letter) = std::hint::select_unpredictable(
            rank < s_count,
            (self.s, rank, Letter::S),
            (self.o, rank.wrapping_sub(s_count), Letter::O),
        );
        PackedMove::new(cells.nth(rank), letter)
    }
}
