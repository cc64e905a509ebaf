//! The mirror theorem, on an array of squares. `docs/method.md` has its proof.

use std::ops::RangeInclusive;

use super::reference_rules::{ReferenceRules, list_moves};
use crate::game::{Letter, Square, Variant};

/// Narrows `bounds` on the value of `squares`. Without the bonus move, a mirrored position is worth
/// at most 0, so a move that leads to one is worth at least its own points.
pub(super) fn apply_mirror_theorem(
    game: &ReferenceRules,
    squares: &[Square],
    bounds: RangeInclusive<i32>,
) -> RangeInclusive<i32> {
    let (mut lower, mut upper) = bounds.into_inner();
    if game.rules.bonus() {
        return lower..=upper;
    }
    if is_mirrored(game, squares) {
        upper = upper.min(0);
    }
    let mut child = squares.to_vec();
    for (cell, letter) in list_moves(squares) {
        child[cell] = Square::Written(letter);
        if is_mirrored(game, &child) {
            lower = lower.max(game.get_move_value(game.count_points(squares, cell, letter), 0));
        }
        child[cell] = Square::Empty;
    }
    lower..=upper
}

/// A half turn reverses the array. The centre cell, if there is one, must not allow an O.
fn is_mirrored(game: &ReferenceRules, squares: &[Square]) -> bool {
    let centre_allows_o = squares.len() % 2 == 1
        && matches!(squares[squares.len() / 2], Square::Empty | Square::Written(Letter::O));
    let scores = |(cell, letter)| game.count_points(squares, cell, letter) > 0;
    !centre_allows_o
        && squares.iter().eq(squares.iter().rev())
        && !(game.rules.variant() == Variant::Simple && list_moves(squares).any(scores))
}
