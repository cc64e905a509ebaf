//! `sos analyze`.

use sos_solver::check::Exhaustive;
use sos_solver::game::{Position, Rules, Turn};

use crate::support::{Sandbox, get_column, parse_csv, run_sos};

#[test]
fn every_move_has_the_value_that_the_exhaustive_solver_gives() {
    for board in ["3x3", "2x4", "S../.../..S", ".S./.../...", "S.#./.O..", "S.S..S"] {
        for rules in Rules::ALL {
            let bonus = if rules.bonus() { "" } else { "--no-bonus" };
            let rows = run_sos(&format!(
                "analyze {board} --rules {} {bonus} --format csv",
                rules.variant()
            ))
            .csv_rows();
            let position: Position = board.parse().unwrap();
            let best = Exhaustive::new(&position, rules).unwrap().root_value();
            assert_eq!(rows.len(), position.moves().count());
            for (row, mv) in rows.iter().zip(position.moves()) {
                let mut child = position.clone();
                let effect = child.play(mv, rules).unwrap();
                let value = match effect.turn {
                    Turn::GameOver => effect.gain,
                    _ => effect.value(Exhaustive::new(&child, rules).unwrap().root_value()),
                };
                let expected = [mv.to_string(), value.to_string(), (value == best).to_string()];
                assert_eq!(
                    ["move", "value", "optimal"].map(|name| row[name].clone()),
                    expected,
                    "{board} ({rules})"
                );
            }
        }
    }
}

#[test]
fn values_are_drawn_on_the_grid() {
    let text = run_sos("analyze S.S..S").assert_success();
    let words: Vec<_> = text.split_whitespace().collect();
    assert!(words.join(" ").contains("Write S 1 2 3 4 5 6 1 S *+1 S"), "{text}");
}

#[test]
fn an_estimate_is_never_shown_as_a_value() {
    let command = "analyze 9x9 --nodes 2000 --engine-nodes 2000";
    let csv = run_sos(&format!("{command} --format csv")).assert_success();
    assert!(csv.starts_with("board,move,points,status,value,lower,upper,optimal,estimate,"));
    for row in parse_csv(&csv) {
        assert_eq!([&row["status"], &row["value"], &row["optimal"]], ["estimated", "", ""]);
        row["estimate"].parse::<f64>().unwrap();
    }
    let text = run_sos(command).assert_success();
    assert!(text.contains("~ marks the engine's estimates") && !text.contains('*'), "{text}");
    let rows = run_sos("analyze 9x9 --nodes 2000 --no-estimates --format csv").csv_rows();
    assert_eq!(get_column(&rows, "status"), ["bounded"; 162]);
}

#[test]
fn a_full_grid_has_a_header_and_no_moves() {
    assert!(run_sos("analyze SOS").assert_success().contains("No move is left"));
    assert_eq!(run_sos("analyze SOS --format csv").assert_success().lines().count(), 1);
    assert_eq!(run_sos("analyze SOS --format json").assert_success(), "[]\n");
}

#[test]
fn values_can_be_drawn_as_a_figure() {
    let svg = run_sos("analyze 1x7 --format svg").assert_success();
    assert!(svg.starts_with("<svg") && svg.contains("+1"), "{svg}");
}

#[test]
fn a_proven_bound_is_not_shown_as_an_estimate() {
    // The moves that open the trap offer a token, so the solver bounds them with few nodes.
    let command =
        "analyze S..S/...S/..../..../.... --nodes 3000 --engine-nodes 2000 --no-book --threads 1";
    let rows = run_sos(&format!("{command} --format csv")).csv_rows();
    let is_bounded = |row: &&crate::support::Row| {
        row["status"] == "estimated" && row["upper"].parse::<i32>().unwrap() <= 0
    };
    let bounded_count = rows.iter().filter(is_bounded).count();
    assert!(bounded_count > 0);
    assert_eq!(run_sos(command).assert_success().matches('≤').count(), bounded_count);
}

#[test]
fn moves_are_ranked_with_intervals_and_safety() {
    let command = "analyze ....S.O/..S..../S..S.../......O/....O.O/.S.OOO./OO..... --nodes 100 --engine-nodes 20k";
    let text = run_sos(command).assert_success();
    for expected in ["95% interval", "! is a poisoned cell", "no clear preference"] {
        assert!(text.contains(expected), "{text}");
    }
    let rows = run_sos(&format!("{command} --format csv")).csv_rows();
    let best = rows.iter().find(|row| row["rank"] == "1").unwrap();
    let [low, mean, high] =
        ["estimate_low", "estimate", "estimate_high"].map(|it| best[it].parse::<f64>().unwrap());
    assert!(low < mean && mean < high && best["safe"] == "true", "{best:?}");
}

#[test]
fn the_score_decides_whether_a_bound_is_a_win() {
    let analyze = |score| {
        run_sos(&format!("analyze 7x7 --nodes 1 --no-estimates --score {score}")).assert_success()
    };
    assert!(analyze("200-0").contains("wins (proven)"));
    assert!(analyze("0-0").contains("no clear preference"));
    run_sos("analyze 3x3 --rules simple --score 1-0").assert_usage_error(&["--score"]);
}

#[test]
fn a_list_gives_the_rows_of_each_board() {
    let sandbox = Sandbox::new();
    sandbox.write("boards.csv", "board\nS.S..S\n3x3\n");
    let expected =
        ["S.S..S", "3x3"].map(|board| run_sos(&format!("analyze {board} --format csv")).csv_rows());
    assert_eq!(sandbox.run("analyze --file boards.csv --format csv").csv_rows(), expected.concat());
    sandbox.run("analyze --file boards.csv --format svg").assert_usage_error(&["one board"]);
    let output = sandbox.run_with_input("analyze --file - --format csv", "board\nS.X\nS.S\n");
    assert_eq!(get_column(&parse_csv(&output.stdout), "status"), ["error", "exact", "exact"]);
}
