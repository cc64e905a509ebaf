//! The heuristic players, which do not search: random, greedy and careful.
//!
//! Each is a filter on the set of all moves, applied to whole bitboards at once, followed by a
//! uniformly random choice.

use super::Player;
use super::rng::GameRng;
use crate::game::{
    Bitboard, Board, Geometry, LineBits, LiveLines, Move, MoveSet, PackedMove, Position, Rules,
    with_geometry,
};

/// The move of a heuristic `player` in `position`, which must have an empty cell.
pub(super) fn choose_heuristic_move(
    player: Player,
    position: &Position,
    rules: Rules,
    rng: &mut GameRng,
) -> Move {
    with_geometry!(position.shape(), rules, geometry => {
        let board = AnalyzedBoard::new(&geometry, position.board());
        board.candidate_moves(player, rules).choose_random(rng).to_move(position.shape())
    })
}

/// The moves that make no new one-gap line or, where lines are bad, complete no line.
pub(super) fn list_safe_moves(position: &Position, rules: Rules) -> Vec<Move> {
    with_geometry!(position.shape(), rules, geometry => {
        let board = AnalyzedBoard::new(&geometry, position.board());
        let LiveLines { one_gap, two_gaps, .. } = board.lines;
        let harmful_lines = if rules.variant().rewards_lines() { two_gaps } else { one_gap };
        let safe_moves = board.moves().without(board.moves_on_lines(harmful_lines));
        safe_moves.iter().map(|mv| mv.to_move(position.shape())).collect()
    })
}

/// A board with its live lines classified.
#[derive(Clone, Copy)]
pub(super) struct AnalyzedBoard<'a, B: Bitboard, L: LineBits<Cells = B>> {
    pub geometry: &'a Geometry<B, L>,
    pub board: Board<B>,
    pub lines: LiveLines<L>,
}

impl<'a, B: Bitboard, L: LineBits<Cells = B>> AnalyzedBoard<'a, B, L> {
    #[inline(always)]
    pub fn new(geometry: &'a Geometry<B, L>, board: Board<B>) -> Self {
        Self { geometry, board, lines: geometry.classify_lines(board) }
    }

    #[inline(always)]
    pub fn make_move(&self, mv: PackedMove) -> Self {
        Self::new(self.geometry, self.board.with(mv.letter(), mv.cell()))
    }

    /// Every legal move.
    #[inline(always)]
    pub fn moves(&self) -> MoveSet<B> {
        MoveSet::both(self.board.empty())
    }

    /// The moves that write a letter which one of `lines` lacks.
    #[inline(always)]
    pub fn moves_on_lines(&self, lines: L) -> MoveSet<B> {
        self.moves().and(MoveSet { s: self.geometry.ends(lines), o: lines.middles() })
    }

    /// Whether some move completes a line.
    #[inline(always)]
    pub fn can_score(&self) -> bool {
        !self.lines.one_gap.middles().is_empty()
    }

    /// The number of lines that the move completes.
    #[inline(always)]
    pub fn count_points(&self, mv: PackedMove) -> u32 {
        self.geometry.lines_requiring(mv.letter(), mv.cell(), self.lines.one_gap).count()
    }

    /// The moves that leave no new scoring move.
    #[inline(always)]
    pub fn safe_moves(&self) -> MoveSet<B> {
        self.moves().without(self.moves_on_lines(self.lines.two_gaps))
    }

    /// The mined cells, where both letters complete a line.
    #[inline(always)]
    fn mined_cells(&self) -> B {
        let scoring = self.moves_on_lines(self.lines.one_gap);
        scoring.s & scoring.o
    }

    /// The moves that complete the most lines, of which there must be one.
    #[inline(always)]
    pub fn max_scoring_moves(&self) -> MoveSet<B> {
        let mut best = self.moves_on_lines(self.lines.one_gap);
        if self.lines.one_gap.count() > best.s.count() + best.o.count() {
            for digit in self.count_lines(self.lines.one_gap).into_iter().rev() {
                best = best.and(digit).or_else(best);
            }
        }
        best
    }

    /// The moves that write a letter of the fewest of `lines`.
    #[inline(always)]
    pub fn moves_on_fewest_lines(&self, lines: L) -> MoveSet<B> {
        let untouched = self.moves().without(self.moves_on_lines(lines));
        if !untouched.is_empty() {
            return untouched;
        }
        let mut best = self.moves();
        for digit in self.count_lines(lines).into_iter().rev() {
            best = best.without(digit).or_else(best);
        }
        best
    }

    /// How many of `lines` require each move, as bit-sliced counters with the lowest bit first.
    #[inline(always)]
    fn count_lines(&self, lines: L) -> [MoveSet<B>; 4] {
        let (mut s, mut o) = ([B::EMPTY; 4], [B::EMPTY; 4]);
        add_to_counters(&mut s, self.geometry.shift_backward(lines));
        add_to_counters(&mut s, self.geometry.shift_forward(lines));
        add_to_counters(&mut o, lines);
        [0, 1, 2, 3].map(|digit| MoveSet { s: s[digit], o: o[digit] })
    }

    /// The moves that mine a cell in which one letter scores now. No single move mines a cell in
    /// which neither does: it would have to be an S adjacent to the cell for one line, and an O
    /// or two cells away for the other.
    #[inline(always)]
    fn mining_moves(&self) -> MoveSet<B> {
        let scoring = self.moves_on_lines(self.lines.one_gap);
        let [first, _, last] = self.geometry.lines_by_offset(scoring.o & !scoring.s);
        let middle = first.splat(scoring.s & !scoring.o);
        let two = self.lines.two_gaps;
        let ends = self.geometry.shift_backward(two & (middle | last))
            | self.geometry.shift_forward(two & (middle | first));
        self.moves().and(MoveSet { s: ends.middles(), o: (two & (first | last)).middles() })
    }

    /// Of the moves with the fewest lines, those that leave the fewest mined cells.
    #[inline(always)]
    fn min_mining_moves(&self) -> MoveSet<B> {
        let candidates = self.moves_on_fewest_lines(self.lines.one_gap);
        let harmless = candidates.without(self.mining_moves());
        if !harmless.is_empty() {
            return harmless;
        }
        let (mut best, mut min_count) = (harmless, u32::MAX);
        for mv in candidates.iter() {
            let mined_count = self.make_move(mv).mined_cells().count();
            if mined_count < min_count {
                (best, min_count) = (harmless, mined_count);
            }
            if mined_count == min_count {
                best.insert(mv);
            }
        }
        best
    }

    /// The moves among which `player` chooses. A player that searches counts as careful.
    #[inline(always)]
    pub fn candidate_moves(&self, player: Player, rules: Rules) -> MoveSet<B> {
        match (player, rules.variant().rewards_lines()) {
            (Player::Random, _) => self.moves(),
            (_, true) if self.can_score() => self.max_scoring_moves(),
            (Player::Greedy, true) => self.moves(),
            (Player::Greedy, false) => self.moves_on_fewest_lines(self.lines.one_gap),
            (_, true) => self.safe_moves().or_else(self.moves()),
            (_, false) => self.min_mining_moves(),
        }
    }
}

/// Adds one to a cell's counter for each of the four sets that holds it.
#[inline(always)]
fn add_to_counters<B: Bitboard>(digits: &mut [B; 4], lines: impl LineBits<Cells = B>) {
    for mut carry in lines.to_array() {
        for digit in &mut *digits {
            (*digit, carry) = (*digit ^ carry, *digit & carry);
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::game::{Letter, Move, MultiWord, Position, Shape, Square};

    /// The players' definitions, implemented on whole positions.
    fn list_moves_by_definition(player: Player, position: &Position, rules: Rules) -> Vec<Move> {
        fn keep_min(moves: Vec<Move>, cost: impl Fn(Move) -> i32) -> Vec<Move> {
            let min_cost = moves.iter().map(|&mv| cost(mv)).min();
            moves.into_iter().filter(|&mv| Some(cost(mv)) == min_cost).collect()
        }
        let scoring_after = |mv| {
            let next = position.make_move_unchecked(mv, rules).0;
            next.moves().filter(|&reply| next.points(reply, rules) > 0).collect::<Vec<_>>()
        };
        let count_mines_after =
            |mv| scoring_after(mv).windows(2).filter(|pair| pair[0].cell == pair[1].cell).count();
        let sign = if rules.variant().rewards_lines() { -1 } else { 1 };
        let greedy =
            keep_min(position.moves().collect(), |mv| sign * position.points(mv, rules) as i32);
        match player {
            Player::Random => position.moves().collect(),
            Player::Greedy => greedy,
            _ if sign > 0 => keep_min(greedy, |mv| count_mines_after(mv) as i32),
            _ if position.points(greedy[0], rules) > 0 => greedy,
            _ => keep_min(greedy, |mv| i32::from(!scoring_after(mv).is_empty())),
        }
    }

    #[test]
    fn players_choose_among_exactly_the_moves_of_their_definition() {
        let mut rng = GameRng::seed_from_u64(1);
        for case in 0..1500 {
            let (rows, cols) = [(1, 12), (3, 4), (4, 4), (5, 6), (9, 9)][rng.random_range(0..5)];
            let shape = Shape::new(rows, cols).unwrap();
            let empty_count = rng.random_range(1..12);
            let position = Position::from_fn(shape, |_| match rng.random_range(0..shape.area()) {
                sample if sample < empty_count => Square::Empty,
                sample if sample == empty_count => Square::Blocked,
                _ => Square::Written(Letter::BOTH[usize::from(rng.random_bool(0.4))]),
            });
            let rules = Rules::ALL[case % 6].with_diagonals(case % 5 > 0).with_wrap(case % 7 < 3);
            for player in Player::LADDER[..3].iter().filter(|_| position.empty_count() > 0) {
                let moves = with_geometry!(shape, rules, geometry: MultiWord<u64, 2> => {
                    AnalyzedBoard::new(&geometry, position.board()).candidate_moves(*player, rules)
                });
                let mut moves: Vec<_> = moves.iter().map(|mv| mv.to_move(shape)).collect();
                moves.sort();
                assert_eq!(
                    moves,
                    list_moves_by_definition(*player, &position, rules),
                    "{player} {position}"
                );
            }
        }
    }
}
