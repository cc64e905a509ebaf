//! `sos dataset`.

use std::collections::HashSet;

use sos_solver::check::Exhaustive;
use sos_solver::game::{Move, Position, Rules};

use crate::support::{Sandbox, get_column, parse_csv, run_sos};

/// The value of `mv` according to the solver that has no reductions.
pub fn get_exhaustive_move_value(position: &Position, mv: Move, rules: Rules) -> i32 {
    let mut child = position.clone();
    let effect = child.play(mv, rules).unwrap();
    let is_over = child.is_over(rules);
    effect.value(if is_over { 0 } else { Exhaustive::new(&child, rules).unwrap().root_value() })
}

#[test]
fn values_and_best_moves_match_the_exhaustive_solver() {
    for rules in Rules::ALL {
        let bonus = if rules.bonus() { "" } else { "--no-bonus" };
        let options = format!("--rules {} {bonus} --format csv", rules.variant());
        let rows =
            run_sos(&format!("dataset 3x5 --positions 40 --empty 1..7 {options}")).csv_rows();
        assert_eq!(rows.len(), 40);
        for row in rows {
            let position: Position = row["board"].parse().unwrap();
            let get_value = |mv| get_exhaustive_move_value(&position, mv, rules);
            let value = position.moves().map(get_value).max().unwrap();
            let best_moves = position.moves().filter(|&mv| get_value(mv) == value);
            let best_moves: Vec<_> = best_moves.map(|mv| mv.to_string()).collect();
            assert_eq!(
                [&row["value"], &row["best_moves"]],
                [&value.to_string(), &best_moves.join(" ")]
            );
            assert!((1..=7).contains(&position.empty_count()));
        }
    }
}

#[test]
fn rows_are_distinct_and_depend_on_the_seed_but_not_the_threads() {
    for (player, count) in [("careful", 300), ("engine:100", 30)] {
        let command = format!("dataset 5x5 --positions {count} --player {player} --empty 6..10");
        let run = |options| run_sos(&format!("{command} --format csv {options}")).assert_success();
        let csv = run("--threads 1");
        assert!(csv.starts_with("board,value,best_moves,"));
        assert_eq!(HashSet::<_>::from_iter(get_column(&parse_csv(&csv), "board")).len(), count);
        assert_eq!(csv, run("--threads 3 --memory 256MiB"));
        let get_boards = |csv: &str| get_column(&parse_csv(csv), "board");
        assert_ne!(get_boards(&csv), get_boards(&run("--seed 2")));
    }
}

#[test]
fn too_few_positions_fail_but_are_written() {
    let sandbox = Sandbox::new();
    let output = sandbox.run("dataset 3x3 --positions 100 --empty 8 --out few.csv");
    output.assert_exit_code(1, &["only 6 distinct positions"]);
    assert_eq!(parse_csv(&sandbox.read("few.csv")).len(), 6);
}

#[test]
fn invalid_options_are_rejected() {
    for (options, cause) in [
        ("3x3 --empty 10..12", "9 empty cells"),
        ("3x3 --empty 5..2", "2..5"),
        ("3x3 --positions 0", "at least 1"),
        ("9x9 --positions 1e15", "--positions"),
        ("SOS.. --rules simple", "game is over"),
    ] {
        run_sos(&format!("dataset {options}")).assert_usage_error(&[cause]);
    }
}
