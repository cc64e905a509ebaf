//! Minimax over every way to fill a board, with no pruning and no reductions.

use super::Limits;
use super::reference_rules::{ReferenceRules, to_position, to_squares};
use crate::game::{Letter, Position, Rules, Square};

/// What the digits 0, 1 and 2 of an index stand for.
const DIGITS: [Square; 3] = [Square::Empty, Square::Written(Letter::S), Square::Written(Letter::O)];

/// The number of positions between two polls of the limits, about 5 ms of work.
const POLL_INTERVAL: usize = 1 << 16;

/// A position that is beyond the exhaustive solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the exhaustive solver takes up to {} empty cells and values up to ±127",
    Exhaustive::MAX_EMPTY
)]
pub struct TooLarge;

/// The value of every position that follows from a root, at one byte each.
///
/// A position's index has a ternary digit for each cell that is empty in the root, the first cell
/// lowest: 0 for empty, 1 for S and 2 for O. So the root is 0, and every move raises the index.
///
/// ```
/// use sos_solver::{check::Exhaustive, game::Rules};
///
/// let table = Exhaustive::new(&"S.S..S".parse()?, Rules::default())?;
/// assert_eq!(table.root_value(), 1);
/// assert_eq!(table.iter().count(), 27);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Exhaustive {
    root: Position,
    game: ReferenceRules,
    empty_cells: Vec<usize>,
    values: Vec<i8>,
}

impl Exhaustive {
    /// The most empty cells that a root may have. The table then takes 370 MiB.
    pub const MAX_EMPTY: usize = 18;

    /// Solves all the positions, from the last index down.
    ///
    /// # Errors
    /// If the root has too many empty cells, or a value does not fit in a byte.
    pub fn new(root: &Position, rules: Rules) -> Result<Self, TooLarge> {
        let table = Self::with_limits(root, rules, &Limits::new(u64::MAX))?;
        Ok(table.expect("these limits never stop it"))
    }

    /// Like [`new`](Self::new), but returns `None` if `limits` are cancelled or their deadline
    /// passes first. It always runs on one thread.
    ///
    /// # Errors
    /// As for `new`, and if the table needs more than `limits.memory` bytes or cannot be allocated.
    pub fn with_limits(
        root: &Position,
        rules: Rules,
        limits: &Limits,
    ) -> Result<Option<Self>, TooLarge> {
        let (game, mut squares) = (ReferenceRules::new(root.shape(), rules), to_squares(root));
        let empty_cells: Vec<_> =
            (0..squares.len()).filter(|&i| squares[i] == Square::Empty).collect();
        if empty_cells.len() > Self::MAX_EMPTY {
            return Err(TooLarge);
        }
        let (mut values, size) = (Vec::<i8>::new(), 3_usize.pow(empty_cells.len() as u32));
        if size as u64 > limits.memory || values.try_reserve_exact(size).is_err() {
            return Err(TooLarge);
        }
        values.resize(size, 0);
        for index in (0..size).rev() {
            if index % POLL_INTERVAL == 0 && limits.poll().is_err() {
                return Ok(None);
            }
            decode_index(&mut squares, &empty_cells, index);
            let (mut best, mut weight) = (None, 1);
            for &cell in &empty_cells {
                if squares[cell] == Square::Empty {
                    for (digit, letter) in [(1, Letter::S), (2, Letter::O)] {
                        let next = values[index + digit * weight].into();
                        let value =
                            game.get_move_value(game.count_points(&squares, cell, letter), next);
                        best = best.max(Some(value));
                    }
                }
                weight *= 3;
            }
            values[index] = best.unwrap_or(0).try_into().map_err(|_| TooLarge)?;
        }
        Ok(Some(Self { root: root.clone(), game, empty_cells, values }))
    }

    /// The value of the root for the side to move.
    pub fn root_value(&self) -> i32 {
        self.values[0].into()
    }

    /// The number of indices: 3 to the power of the root's empty cells.
    pub fn size(&self) -> usize {
        self.values.len()
    }

    /// The position with this index and its value, unless an SOS has already ended the game there.
    ///
    /// # Panics
    /// If the index is not below [`size`](Self::size).
    pub fn get(&self, index: usize) -> Option<(Position, i32)> {
        let mut squares = to_squares(&self.root);
        decode_index(&mut squares, &self.empty_cells, index);
        (!self.game.is_decided(&squares))
            .then(|| (to_position(self.root.shape(), &squares), self.values[index].into()))
    }

    /// The value of every position, by index.
    #[cfg(test)]
    pub(super) fn values(&self) -> &[i8] {
        &self.values
    }

    /// The positions below an empty grid that a half turn changes in at most two cells, with their
    /// values. The mirror theorem says nothing about any other.
    #[cfg(test)]
    pub(crate) fn iter_nearly_mirrored(&self) -> impl Iterator<Item = (Position, i32)> {
        let cell_count = self.empty_cells.len() as u32;
        let is_nearly_mirrored = move |&index: &usize| {
            let get_digit = |cell| index as u32 / 3_u32.pow(cell) % 3;
            (0..cell_count / 2)
                .filter(|&it| get_digit(it) != get_digit(cell_count - 1 - it))
                .nth(1)
                .is_none()
        };
        (0..self.size()).filter(is_nearly_mirrored).filter_map(|index| self.get(index))
    }

    /// Every position that is not decided, with its value, in the order of the indices.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Position, i32)> {
        (0..self.size()).filter_map(|index| self.get(index))
    }
}

/// Writes the ternary digits of `index` into the `empty_cells` cells of `squares`.
fn decode_index(squares: &mut [Square], empty_cells: &[usize], mut index: usize) {
    for &cell in empty_cells {
        squares[cell] = DIGITS[index % 3];
        index /= 3;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Variant;

    #[derive(serde::Deserialize)]
    struct ReferenceRow {
        board: String,
        rules: Variant,
        bonus: bool,
        diagonals: Option<bool>,
        wrap: Option<bool>,
        value: i32,
    }

    #[test]
    fn agrees_with_the_reference_values() {
        let files = [
            include_str!("../../tests/data/boards.csv"),
            include_str!("../../tests/data/positions.csv"),
            include_str!("../../tests/data/torus.csv"),
        ];
        let mut compared_count = 0;
        for file in files {
            for row in csv::Reader::from_reader(file.as_bytes()).deserialize() {
                let ReferenceRow { board, rules, bonus, diagonals, wrap, value } = row.unwrap();
                let position: Position = board.parse().unwrap();
                let rules = Rules::new(rules)
                    .with_bonus(bonus)
                    .with_diagonals(diagonals.unwrap_or(true))
                    .with_wrap(wrap == Some(true));
                if position.empty_count() <= 10 {
                    let table = Exhaustive::new(&position, rules).unwrap();
                    assert_eq!(table.root_value(), value, "{board} under {rules}");
                    compared_count += 1;
                }
            }
        }
        assert!(compared_count > 2000, "only {compared_count} rows were small enough");
    }

    #[test]
    fn every_entry_is_the_value_of_its_own_position() {
        for rules in Rules::ALL {
            let table = Exhaustive::new(&"S../#../..S".parse().unwrap(), rules).unwrap();
            assert_eq!(table.iter().count() < table.size(), rules.variant().is_sudden_death());
            for (position, value) in table.iter() {
                assert!(!position.is_decided(rules));
                assert_eq!(Exhaustive::new(&position, rules).unwrap().root_value(), value);
            }
        }
    }

    #[test]
    fn cancellation_and_a_deadline_stop_the_solver() {
        let (root, cancel) = ("4x4".parse().unwrap(), true.into());
        let unlimited = Limits::new(u64::MAX);
        let deadline = Some(std::time::Instant::now());
        for limits in
            [Limits { cancel: Some(&cancel), ..unlimited }, Limits { deadline, ..unlimited }]
        {
            assert!(Exhaustive::with_limits(&root, Rules::default(), &limits).unwrap().is_none());
        }
    }

    #[test]
    fn rejects_a_large_board() {
        assert!(Exhaustive::new(&"4x5".parse().unwrap(), Rules::default()).is_err());
    }
}
