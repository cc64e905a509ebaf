//! A board of any shape, with its letters.

use super::geometry::step_from;
use super::{
    Bitboard, Board, Cell, Effect, Letter, LineBits, Move, MultiWord, Rules, Shape, get_directions,
    with_geometry,
};

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Square {
    /// Nothing yet.
    Empty,
    /// A letter.
    Written(Letter),
    /// Nothing, ever: nobody may use the cell.
    Blocked,
}

/// Why a move cannot be played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum IllegalMove {
    /// The cell is not on the grid.
    #[error("{0} is outside the {1} grid")]
    OffGrid(Cell, Shape),
    /// The cell holds a letter, or is blocked.
    #[error("{0} is not empty")]
    Occupied(Cell),
    /// The game has ended.
    #[error("the game is over")]
    GameOver,
}

/// A grid and its letters. Letters have no owner, so this is all that decides the rest of a game.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Position {
    shape: Shape,
    board: Board<MultiWord<u64, { Shape::MAX_CELLS / 64 }>>,
}

impl Position {
    /// The empty grid.
    pub fn empty(shape: Shape) -> Self {
        Self::from_fn(shape, |_| Square::Empty)
    }

    /// The grid whose cells hold what `square` says. It is asked once for each, row by row.
    pub fn from_fn(shape: Shape, mut square: impl FnMut(Cell) -> Square) -> Self {
        let mut board = Board { s_or_empty: MultiWord::EMPTY, o_or_empty: MultiWord::EMPTY };
        for (index, cell) in shape.cells().enumerate() {
            let square = square(cell);
            let may =
                |letter| u64::from(square == Square::Empty || square == Square::Written(letter));
            board.s_or_empty.0[index / 64] |= may(Letter::S) << (index % 64);
            board.o_or_empty.0[index / 64] |= may(Letter::O) << (index % 64);
        }
        Self { shape, board }
    }

    /// The position that these bitboards show.
    pub(crate) fn from_board<B: Bitboard>(shape: Shape, board: Board<B>) -> Self {
        let (s_or_empty, o_or_empty) = (
            MultiWord::from_indices(board.s_or_empty.indices()),
            MultiWord::from_indices(board.o_or_empty.indices()),
        );
        Self { shape, board: Board { s_or_empty, o_or_empty } }
    }

    /// The letters as bitboards of a type that is wide enough for the shape.
    pub(crate) fn board<B: Bitboard>(&self) -> Board<B> {
        let narrow = |set: &MultiWord<u64, _>| {
            B::from_indices((0..self.shape.area()).filter(|&i| set.contains(i)))
        };
        Board {
            s_or_empty: narrow(&self.board.s_or_empty),
            o_or_empty: narrow(&self.board.o_or_empty),
        }
    }

    /// The letters as they are stored, in the widest bitboards.
    pub(crate) const fn bitboards(&self) -> &Board<MultiWord<u64, { Shape::MAX_CELLS / 64 }>> {
        &self.board
    }

    /// The size of the grid.
    pub const fn shape(&self) -> Shape {
        self.shape
    }

    /// What the cell holds. A cell off the grid counts as blocked.
    pub fn square(&self, cell: Cell) -> Square {
        if !self.shape.contains(cell) {
            return Square::Blocked;
        }
        let index = self.shape.cell_to_index(cell);
        match (self.board.s_or_empty.contains(index), self.board.o_or_empty.contains(index)) {
            (true, true) => Square::Empty,
            (true, false) => Square::Written(Letter::S),
            (false, true) => Square::Written(Letter::O),
            (false, false) => Square::Blocked,
        }
    }

    /// The number of empty cells.
    pub fn empty_count(&self) -> usize {
        self.board.empty().count() as usize
    }

    /// Whether every cell is empty.
    pub fn is_blank(&self) -> bool {
        self.empty_count() == self.shape.area()
    }

    /// Both letters in every empty cell, row by row. See [`Position::is_over`] for sudden death.
    pub fn moves(&self) -> impl Iterator<Item = Move> + use<> {
        let shape = self.shape;
        let cells = self.board.empty().indices().map(move |index| shape.index_to_cell(index));
        cells.flat_map(|cell| Letter::BOTH.map(|letter| Move { cell, letter }))
    }

    /// Whether an SOS has already ended the game, which happens under Simple and Misère rules.
    pub fn is_decided(&self, rules: Rules) -> bool {
        rules.variant().is_sudden_death() && !self.completed_lines(rules).is_empty()
    }

    /// Whether no move is left, because the grid is full or the game is decided.
    pub fn is_over(&self, rules: Rules) -> bool {
        self.empty_count() == 0 || self.is_decided(rules)
    }

    /// The number of lines that the move would complete: none, if its cell is not empty.
    pub fn points(&self, mv: Move, rules: Rules) -> u32 {
        if self.square(mv.cell) != Square::Empty {
            return 0;
        }
        let has_letter = |direction, distance, letter| {
            let cell = step_from(mv.cell, direction, distance, (self.shape, rules));
            self.square(cell) == Square::Written(letter)
        };
        let count_lines = |&direction: &(usize, isize)| {
            let ends_line = |sense| {
                has_letter(direction, sense, Letter::O)
                    && has_letter(direction, 2 * sense, Letter::S)
            };
            match mv.letter {
                Letter::S => u32::from(ends_line(1)) + u32::from(ends_line(-1)),
                Letter::O => u32::from(
                    has_letter(direction, 1, Letter::S) && has_letter(direction, -1, Letter::S),
                ),
            }
        };
        get_directions(rules.diagonals()).iter().map(count_lines).sum()
    }

    /// Plays the move.
    ///
    /// # Errors
    /// If the game is over or the cell is not free. The position is then unchanged.
    pub fn play(&mut self, mv: Move, rules: Rules) -> Result<Effect, IllegalMove> {
        if self.is_over(rules) {
            return Err(IllegalMove::GameOver);
        } else if !self.shape.contains(mv.cell) {
            return Err(IllegalMove::OffGrid(mv.cell, self.shape));
        } else if self.square(mv.cell) != Square::Empty {
            return Err(IllegalMove::Occupied(mv.cell));
        }
        let effect;
        (*self, effect) = self.make_move_unchecked(mv, rules);
        Ok(effect)
    }

    /// The position after a move that is known to be legal, and what the move does.
    pub(crate) fn make_move_unchecked(&self, mv: Move, rules: Rules) -> (Self, Effect) {
        debug_assert_eq!(self.square(mv.cell), Square::Empty, "{mv} is not legal in {self}");
        let board =
            self.board.with(mv.letter, MultiWord::from_index(self.shape.cell_to_index(mv.cell)));
        (Self { shape: self.shape, board }, rules.effect(self.points(mv, rules)))
    }

    /// Every SOS on the grid, as its three cells in order. On a wrapped board, cells that follow
    /// each other may lie at opposite edges.
    pub fn completed_lines(&self, rules: Rules) -> Vec<[Cell; 3]> {
        with_geometry!(self.shape, rules, geometry => {
            let lines = geometry.complete(self.board());
            self.list_lines(lines.to_array(), rules).map(|(_, cells)| cells).collect()
        })
    }

    /// Every live line, as the index of its direction and its three cells in order.
    pub(crate) fn live_lines(&self, rules: Rules) -> Vec<(usize, [Cell; 3])> {
        with_geometry!(self.shape, rules, geometry => {
            self.list_lines(geometry.classify_lines(self.board()).live.to_array(), rules).collect()
        })
    }

    /// The lines with these `middles` in each direction, in the form of [`Position::live_lines`].
    pub(crate) fn list_lines<B: Bitboard>(
        &self,
        middles: [B; 4],
        rules: Rules,
    ) -> impl Iterator<Item = (usize, [Cell; 3])> {
        middles.into_iter().enumerate().flat_map(move |(direction, middles)| {
            middles.indices().map(move |index| {
                let (middle, step) =
                    (self.shape.index_to_cell(index), get_directions(true)[direction]);
                (
                    direction,
                    [-1, 0, 1].map(|offset| step_from(middle, step, offset, (self.shape, rules))),
                )
            })
        })
    }

    /// The empty cells where either letter would leave a new scoring move, like the gaps of `S..S`.
    pub fn poisoned_cells(&self, rules: Rules) -> Vec<Cell> {
        with_geometry!(self.shape, rules, geometry => {
            let board = self.board();
            let two = geometry.classify_lines(board).two_gaps;
            let poisoned = geometry.ends(two) & two.middles() & board.empty();
            poisoned.indices().map(|index| self.shape.index_to_cell(index)).collect()
        })
    }

    /// The position mirrored in its main diagonal, which has the same value.
    #[must_use]
    pub fn transposed(&self) -> Self {
        Self::from_fn(self.shape.transposed(), |Cell { row, col }| {
            self.square(Cell { row: col, col: row })
        })
    }
}
