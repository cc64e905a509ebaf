//! Every position of a board, under every rule set. This is what stands behind each reduction.

use rayon::prelude::*;
use sos_solver::check::Exhaustive;
use sos_solver::game::Rules;
use sos_solver::solve::Control;

fn assert_matches_exhaustive(board: &str, rule_sets: impl IntoParallelIterator<Item = Rules>) {
    assert_indices_match_exhaustive(board, rule_sets, |_| true);
}

fn assert_indices_match_exhaustive(
    board: &str,
    rule_sets: impl IntoParallelIterator<Item = Rules>,
    is_selected: impl Fn(&usize) -> bool + Sync,
) {
    rule_sets.into_par_iter().for_each(|rules| {
        let (mut solver, control) = (crate::make_solver(), Control::default());
        let table = Exhaustive::new(&board.parse().unwrap(), rules).unwrap();
        for (position, value) in
            (0..table.size()).filter(&is_selected).filter_map(|it| table.get(it))
        {
            let results = [value, value + 1]
                .map(|target| solver.at_least(&position, rules, target, &control));
            assert_eq!(results, [Some(true), Some(false)], "{position} is {value} under {rules}");
        }
    });
}

/// Compares every position of the wrapped grid, but of those that differ by a translation only the
/// one with the least index. With `SOS_EVERY_TRANSLATION` set it compares the others too.
fn assert_torus_matches_exhaustive(rows: usize, cols: usize) {
    let compares_all = std::env::var_os("SOS_EVERY_TRANSLATION").is_some();
    assert_indices_match_exhaustive(&format!("{rows}x{cols}"), list_wrapped_rules(), |&index| {
        let mut rest = index;
        let digits = [0; 16].map(|_| {
            let digit = rest % 3;
            rest /= 3;
            digit
        });
        // The digits of an image, the most significant first.
        let list_digits = |down: usize, right: usize| {
            let list_row = move |row| {
                (0..cols)
                    .rev()
                    .map(move |col| digits[(row + down) % rows * cols + (col + right) % cols])
            };
            (0..rows).rev().flat_map(list_row)
        };
        compares_all
            || (1..rows * cols).all(|it| list_digits(0, 0).le(list_digits(it / cols, it % cols)))
    });
}

#[test]
fn every_position_of_small_boards() {
    for board in ["3x3", "3x4", "2x6", "1x12"] {
        assert_matches_exhaustive(board, Rules::ALL);
    }
}

#[test]
fn every_position_with_blocked_cells_or_no_diagonals() {
    assert_matches_exhaustive("#..#/..../#.#./#..#", Rules::ALL);
    assert_matches_exhaustive("../../../../..", Rules::ALL);
    assert_matches_exhaustive(
        ".../.../.../..#",
        Rules::ALL.map(|rules| rules.with_diagonals(false)),
    );
}

fn list_wrapped_rules() -> [Rules; 6] {
    Rules::ALL.map(|rules| rules.with_wrap(true))
}

/// On a side of 3 two lines share all their cells, and on a side of 4 both their ends.
#[test]
fn every_wrapped_position_of_small_boards() {
    for board in ["1x3", "1x4", "1x10", "2x3", "2x4", "5x2", "3x3", "3x4", "#..#/..../#.#./#..#"] {
        assert_matches_exhaustive(board, list_wrapped_rules());
    }
    assert_matches_exhaustive("3x3", list_wrapped_rules().map(|it| it.with_diagonals(false)));
}

#[test]
#[ignore = "minutes in release mode"]
fn every_wrapped_position_of_4x4() {
    assert_torus_matches_exhaustive(4, 4);
}

#[test]
#[ignore = "minutes in release mode"]
fn every_wrapped_position_of_3x5_2x7_and_1x14() {
    for (rows, cols) in [(3, 5), (2, 7), (1, 14)] {
        assert_torus_matches_exhaustive(rows, cols);
    }
}

#[test]
#[ignore = "minutes in release mode"]
fn every_position_of_4x4() {
    assert_matches_exhaustive("4x4", Rules::ALL);
}

#[test]
#[ignore = "minutes in release mode"]
fn every_position_of_3x5() {
    assert_matches_exhaustive("3x5", Rules::ALL);
}

#[test]
#[ignore = "minutes in release mode"]
fn every_position_of_1x15() {
    assert_matches_exhaustive("1x15", Rules::ALL);
}
