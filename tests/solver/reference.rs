//! Values that were computed apart from this program.

use serde::Deserialize;
use sos_solver::game::{Position, Rules, Variant};
use sos_solver::solve::{Settings, Solver};

#[derive(Deserialize)]
struct Row {
    board: String,
    rules: Variant,
    bonus: Option<bool>,
    diagonals: Option<bool>,
    wrap: Option<bool>,
    value: i32,
}

fn assert_reference_values(file: &str, mut solver: Solver, filter: impl Fn(&Position) -> bool) {
    let mut checked = 0;
    for row in csv::Reader::from_path(format!("tests/data/{file}")).unwrap().deserialize() {
        let Row { board, rules, bonus, diagonals, wrap, value } = row.unwrap();
        let rules = Rules::new(rules)
            .with_bonus(bonus != Some(false))
            .with_diagonals(diagonals != Some(false))
            .with_wrap(wrap == Some(true));
        let position = board.parse().unwrap();
        if filter(&position) {
            assert_eq!(
                crate::solve_value(&mut solver, &position, rules),
                value,
                "{board} under {rules}"
            );
            checked += 1;
        }
    }
    assert!(checked > 0);
}

fn is_quick(position: &Position) -> bool {
    position.empty_count() <= 21 || position.shape().rows() <= 2
}

#[test]
fn quick_rows() {
    assert_reference_values("boards.csv", crate::make_solver(), is_quick);
    assert_reference_values("positions.csv", crate::make_solver(), |_| true);
}

#[test]
fn quick_wrapped_rows() {
    assert_reference_values("torus.csv", crate::make_solver(), |it| it.empty_count() <= 10);
    let portable_solver = crate::make_solver().with_baseline_instructions();
    assert_reference_values("torus.csv", portable_solver, |it| it.empty_count() <= 8);
}

#[test]
#[ignore = "20 seconds in release mode"]
fn slow_wrapped_rows() {
    assert_reference_values("torus.csv", crate::make_solver(), |it| it.empty_count() > 10);
}

#[test]
#[ignore = "a minute in release mode"]
fn slow_rows() {
    for file in ["boards.csv", "speed.csv"] {
        assert_reference_values(file, Solver::new(Settings::new(2, 1 << 30)), |position| {
            !is_quick(position)
        });
    }
}
