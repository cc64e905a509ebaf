//! What each of several players can force when all the others play against it.
//!
//! This is paranoid search: one seat, the *max player*, maximises its points minus the sum of the
//! others', and the rest minimise that.
//! The main search's reductions are argued for two players who alternate, and without
//! them alpha-beta visits most positions of a small board several times over. So this uses
//! backward induction: it values each position once, fullest first, for every number of turns that the
//! max player can be away from moving.
//!
//! A position's index has a ternary digit for each cell that is empty at the root: 0 for S, 1 for O
//! and 2 for empty. A move lowers the index, so counting upwards meets children before parents.

use std::sync::atomic::Ordering;
use std::time::Instant;

use bytesize::ByteSize;

use super::{Bounds, Control, Solution};
use crate::game::{
    Bitboard, Board, Effect, Geometry, Letter, LineBits, Position, Rules, Turn, with_geometry,
};

/// The most empty cells that [`solve_paranoid`] accepts.
const MAX_EMPTY_CELLS: usize = 16;

/// Positions valued between two polls of the time limit and the cancel flag.
const POLL_INTERVAL: u64 = 1 << 12;

/// Why a position cannot be solved for more than two players.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TooLargeForSeats {
    /// It has this many empty cells.
    #[error("it has {0} empty cells, and the limit for 3 or more players is {MAX_EMPTY_CELLS}")]
    Cells(usize),
    /// Its table needs this many bytes.
    #[error("it needs {} of memory for this many players", ByteSize(*.0))]
    Memory(u64),
}

/// What each seat can force against all the others: its points minus their sum, from here on.
/// The first seat is to move. The solutions name no move, and each counts the nodes of all.
///
/// # Errors
/// If the position has more than 16 empty cells, or needs more than `memory` bytes.
pub fn solve_paranoid(
    position: &Position,
    rules: Rules,
    seats: usize,
    memory: u64,
    control: &Control,
) -> Result<Vec<Solution>, TooLargeForSeats> {
    let empty = position.empty_count();
    if empty > MAX_EMPTY_CELLS {
        return Err(TooLargeForSeats::Cells(empty));
    }
    let bytes = seats * 3_usize.pow(empty as u32);
    if bytes as u64 > memory {
        return Err(TooLargeForSeats::Memory(bytes as u64));
    }
    let (mut strides, values) = (vec![0; position.shape().area()], Vec::with_capacity(bytes));
    for (digit, index) in (0..).zip(position.bitboards().empty().indices()) {
        strides[index] = seats * 3_usize.pow(digit);
    }
    with_geometry!(position.shape(), rules, geometry => {
        let root = position.board();
        let table = ValueTable { geometry, rules, seats, cells: root.empty(), strides, values };
        Ok(table.solve(root, control))
    })
}

struct ValueTable<B: Bitboard, L: LineBits<Cells = B>> {
    geometry: Geometry<B, L>,
    rules: Rules,
    seats: usize,
    /// The cells that have a digit.
    cells: B,
    /// For each cell, how far a step of its digit moves in `values`.
    strides: Vec<usize>,
    /// For each position so far, its value to a max player who moves now, in one turn, in two, and so on.
    /// Sixteen cells hold too few lines to overflow a byte.
    values: Vec<i8>,
}

impl<B: Bitboard, L: LineBits<Cells = B>> ValueTable<B, L> {
    fn solve(mut self, root: Board<B>, control: &Control) -> Vec<Solution> {
        let (start, mut nodes) = (Instant::now(), 0);
        let is_stopped = |nodes| {
            let is_timed_out = || control.budget.time.is_some_and(|time| start.elapsed() >= time);
            let is_cancelled = || control.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed));
            control.budget.nodes == Some(nodes)
                || nodes % POLL_INTERVAL == 0 && (is_timed_out() || is_cancelled())
        };
        let mut pending = Some(root.with(Letter::S, root.empty()));
        while let Some(board) = pending.filter(|_| !is_stopped(nodes)) {
            self.push_values(board);
            nodes += 1;
            pending = self.get_successor(board);
        }
        let max_gain =
            self.rules.effect(self.geometry.classify_lines(root).live.count()).gain.abs();
        let bounds = |seat: usize| match pending {
            None => Bounds::exactly(self.values[self.values.len() - self.seats + seat].into()),
            Some(_) => Bounds { lower: -max_gain, upper: max_gain },
        };
        let elapsed = start.elapsed();
        let solution =
            |seat| Solution { value: bounds(seat).into(), best_move: None, nodes, elapsed };
        (0..self.seats).map(solution).collect()
    }

    /// The position with the next index, unless this is the root.
    fn get_successor(&self, mut board: Board<B>) -> Option<Board<B>> {
        for index in self.cells.indices() {
            let (cell, was) = (B::from_index(index), board);
            board = Board { s_or_empty: was.s_or_empty | cell, o_or_empty: was.o_or_empty | cell };
            match (was.s_or_empty.contains(index), was.o_or_empty.contains(index)) {
                (true, false) => return Some(board.with(Letter::O, cell)),
                (false, _) => return Some(board),
                (true, true) => board = board.with(Letter::S, cell),
            }
        }
        None
    }

    /// Values the position with the next index.
    fn push_values(&mut self, board: Board<B>) {
        let (start, seats, empty) = (self.values.len(), self.seats, board.empty());
        let worst = if empty.is_empty() { 0 } else { i8::MAX };
        self.values.push(-worst);
        self.values.resize(start + seats, worst);
        let (earlier, values) = self.values.split_at_mut(start);
        let one_gap = self.geometry.classify_lines(board).one_gap;
        let scoring = Letter::BOTH.map(|letter| self.geometry.cells_requiring(letter, one_gap));
        for index in empty.indices() {
            let stride = self.strides[index];
            for (letter, offset) in [(Letter::S, 2 * stride), (Letter::O, stride)] {
                let lines = match scoring[letter as usize].contains(index) {
                    true => {
                        self.geometry.lines_requiring(letter, B::from_index(index), one_gap).count()
                    }
                    false => 0,
                };
                update_best_values(
                    values,
                    self.rules.effect(lines),
                    &earlier[start - offset..][..seats],
                );
            }
        }
    }
}

/// Lets the mover choose a move with this effect, which leads to a position with the values `next`.
#[inline]
fn update_best_values(values: &mut [i8], effect: Effect, next: &[i8]) {
    let gain = effect.gain as i8;
    let rest = |delay: usize| match effect.turn {
        Turn::Passes => next[delay.checked_sub(1).unwrap_or(next.len() - 1)],
        Turn::Stays => next[delay],
        Turn::GameOver => 0,
    };
    values[0] = values[0].max(rest(0) + gain);
    for (delay, value) in values.iter_mut().enumerate().skip(1) {
        *value = (*value).min(rest(delay) - gain);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::game::{Shape, Square};
    use crate::solve::{Budget, Value};

    /// Minimax over every move, with no reduction, bound or pruning.
    struct BruteForce {
        rules: Rules,
        seats: usize,
        max_player: usize,
        seen: HashMap<(Position, usize), i32>,
    }

    impl BruteForce {
        fn value(&mut self, position: &Position, mover: usize) -> i32 {
            if let Some(&value) = self.seen.get(&(position.clone(), mover)) {
                return value;
            }
            let is_hero = mover == self.max_player;
            let values = position.moves().map(|mv| {
                let (next, effect) = position.make_move_unchecked(mv, self.rules);
                let rest = match effect.turn {
                    Turn::Passes => self.value(&next, (mover + 1) % self.seats),
                    Turn::Stays => self.value(&next, mover),
                    Turn::GameOver => 0,
                };
                rest + if is_hero { effect.gain } else { -effect.gain }
            });
            let value = if is_hero { values.max() } else { values.min() }.unwrap_or(0);
            self.seen.insert((position.clone(), mover), value);
            value
        }
    }

    fn forced(position: &Position, rules: Rules, seats: usize, budget: Budget) -> Vec<Value> {
        let solutions = solve_paranoid(position, rules, seats, u64::MAX, &budget.into()).unwrap();
        solutions.into_iter().map(|solution| solution.value).collect()
    }

    fn random_position(rng: &mut ChaCha8Rng) -> Position {
        let &(rows, cols) = [(3, 3), (3, 4), (4, 4), (2, 6), (1, 10), (9, 9)].choose(rng).unwrap();
        let [s, o] = Letter::BOTH.map(Square::Written);
        Position::from_fn(Shape::new(rows, cols).unwrap(), |_| {
            let filled = *[s, s, s, o, o, Square::Blocked].choose(rng).unwrap();
            if rng.random_range(0..rows * cols) < 6 { Square::Empty } else { filled }
        })
    }

    #[test]
    fn agrees_with_brute_force_under_every_rule_set() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut values = std::collections::HashSet::new();
        for case in 0..360 {
            let rules =
                Rules::ALL[case % 6].with_diagonals(rng.random_bool(0.8)).with_wrap(case % 7 < 3);
            let (position, seats) = (random_position(&mut rng), 2 + case % 5);
            if position.is_decided(rules) || position.empty_count() > 7 {
                continue;
            }
            for (max_player, value) in (0..).zip(forced(&position, rules, seats, Budget::default()))
            {
                let truth = BruteForce { rules, seats, max_player, seen: HashMap::new() }
                    .value(&position, 0);
                assert_eq!(
                    value,
                    Value::Exact(truth),
                    "{position} {rules}: {max_player} of {seats}"
                );
                values.insert(truth);
            }
        }
        assert!(values.len() > 8, "the sample is too tame: {values:?}");
    }

    #[test]
    fn a_spent_budget_gives_bounds_that_hold() {
        let (position, rules) = ("3x3".parse().unwrap(), Rules::default());
        let cut = forced(&position, rules, 3, Budget { nodes: Some(5), time: None });
        for (cut, full) in cut.into_iter().zip(forced(&position, rules, 3, Budget::default())) {
            assert_eq!(cut.exact(), None);
            assert_eq!(cut.bounds().meet(full.bounds()), full.bounds());
        }
    }

    #[test]
    fn refuses_what_is_too_large() {
        let refusal = |board: &str| {
            solve_paranoid(&board.parse().unwrap(), Rules::default(), 3, 80, &Control::default())
        };
        assert_eq!(refusal("1x17"), Err(TooLargeForSeats::Cells(17)));
        assert_eq!(refusal("1x3"), Err(TooLargeForSeats::Memory(81)));
    }
}
