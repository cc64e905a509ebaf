//! The mirror theorem, for a position of any size. `docs/method.md` has its proof.
//!
//! A position is *mirrored* if a half turn maps it to itself and its centre cell, if it has one, is
//! an S or blocked. The opponent can then answer each move with the same letter in the opposite
//! cell, which completes as many lines as the move did. Without the bonus move, the side to move
//! therefore cannot come out ahead. Under Simple rules no point may be on offer.

use super::{Probe, Source};
use crate::game::{Cell, Letter, Move, Position, Rules, Square, Symmetry, Turn, Variant};
use crate::solve::Bounds;

/// The upper bound 0 if `position` is mirrored, or a lower bound if one move makes it so.
pub(crate) fn probe_mirror_theorem(position: &Position, rules: Rules) -> Probe {
    let theorem = Probe { source: Source::Theorem, ..Probe::UNKNOWN };
    if rules.bonus() {
        return Probe::UNKNOWN;
    } else if is_mirrored(position, rules) {
        return Probe { bounds: Bounds { upper: 0, ..Bounds::UNKNOWN }, ..theorem };
    }
    let Some(mv) = find_mirroring_move(position) else { return Probe::UNKNOWN };
    let (child, effect) = position.make_move_unchecked(mv, rules);
    if effect.turn == Turn::GameOver || !is_mirrored(&child, rules) {
        return Probe::UNKNOWN;
    }
    let bounds = Bounds { lower: effect.gain, ..Bounds::UNKNOWN };
    Probe { bounds, best_move: Some(mv), ..theorem }
}

fn is_mirrored(position: &Position, rules: Rules) -> bool {
    let is_matched = |cell| match (position.square(cell), get_opposite(position, cell)) {
        (square, opposite) if opposite != cell => square == position.square(opposite),
        (square, _) => matches!(square, Square::Written(Letter::S) | Square::Blocked),
    };
    let has_point_on_offer = || position.moves().any(|mv| position.points(mv, rules) > 0);
    position.shape().cells().all(is_matched)
        && !(rules.variant() == Variant::Simple && has_point_on_offer())
}

/// The only move that could make `position` mirrored.
fn find_mirroring_move(position: &Position) -> Option<Move> {
    let mut empty_cells =
        position.shape().cells().filter(|&it| position.square(it) == Square::Empty);
    empty_cells.find_map(|cell| match get_opposite(position, cell) {
        opposite if opposite == cell => Some(Move { cell, letter: Letter::S }),
        opposite => match position.square(opposite) {
            Square::Written(letter) => Some(Move { cell, letter }),
            Square::Empty | Square::Blocked => None,
        },
    })
}

fn get_opposite(position: &Position, cell: Cell) -> Cell {
    Symmetry::HALF_TURN.map_cell(position.shape(), cell)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::Exhaustive;
    use crate::solve::{Control, Settings, Solver};

    /// Asserts the theorem's bounds and move on every position that follows from `board`. The tests
    /// of the checker's lemmas cover 4×4 and 3×5.
    fn assert_theorem_holds(board: &str) {
        for rules in Rules::ALL.into_iter().filter(|rules| !rules.bonus()) {
            let table = Exhaustive::new(&board.parse().unwrap(), rules).unwrap();
            let (mut upper_count, mut lower_count) = (0, 0);
            for (position, value) in table.iter() {
                let probe = probe_mirror_theorem(&position, rules);
                assert!(probe.bounds.range().contains(&value), "{position} under {rules}");
                upper_count += usize::from(probe.upper_bound().is_some());
                if let Some(mv) = probe.best_move {
                    let (child, effect) = position.make_move_unchecked(mv, rules);
                    let child_upper = probe_mirror_theorem(&child, rules).bounds.upper;
                    assert_eq!(effect.value(child_upper), probe.bounds.lower);
                    lower_count += 1;
                }
            }
            assert!(upper_count > 0 && lower_count > 0, "{board} under {rules}");
        }
    }

    #[test]
    fn theorem_holds_on_every_position_of_small_boards() {
        for board in ["3x3", "1x10", "2x5", "S.../..../...S", "S.O../S...S/..O.S"] {
            assert_theorem_holds(board);
        }
    }

    #[test]
    fn every_empty_grid_is_bounded_by_its_parity() {
        for rules in Rules::ALL {
            let probe = |board: &str| probe_mirror_theorem(&board.parse().unwrap(), rules);
            let expected = (!rules.bonus()).then_some(0);
            assert_eq!(
                (probe("32x31").lower_bound(), probe("32x31").upper_bound()),
                (None, expected)
            );
            assert_eq!(
                (probe("9x31").lower_bound(), probe("9x31").upper_bound()),
                (expected, None)
            );
            assert_eq!(probe("9x31").best_move, expected.map(|_| "S@r5c16".parse().unwrap()));
        }
    }

    #[test]
    fn theorem_fails_with_the_bonus_move() {
        let cases =
            [(Variant::General, ".OOS./S..../....S/.SOO."), (Variant::Reverse, "S.SS/..../SS.S")];
        for (variant, board) in cases {
            let (position, rules) = (board.parse().unwrap(), Rules::new(variant));
            assert!(is_mirrored(&position, rules));
            let mut solver = Solver::new(Settings::new(1, 1 << 20));
            assert_eq!(solver.at_least(&position, rules, 1, &Control::default()), Some(true));
        }
    }
}
