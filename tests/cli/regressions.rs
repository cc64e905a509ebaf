//! Mistakes that other SOS programs have made.

use sos_solver::game::{Position, Rules};
use sos_solver::play::{Agent, Player, Situation};

use crate::support::run_sos;

fn get_points(board: &str, mv: &str) -> String {
    let rows =
        run_sos(&format!("analyze {board} --nodes 1 --no-estimates --format csv")).csv_rows();
    rows.into_iter().find(|row| row["move"] == mv).unwrap()["points"].clone()
}

fn get_solved_cell(arguments: &str, column: &str) -> String {
    run_sos(&format!("solve {arguments} --format csv")).csv_rows()[0][column].clone()
}

fn get_optimal_moves(board: &str) -> Vec<String> {
    let rows = run_sos(&format!("analyze {board} --format csv")).csv_rows();
    rows.iter().filter(|row| row["optimal"] == "true").map(|row| row["move"].clone()).collect()
}

#[test]
fn lines_do_not_cross_an_edge() {
    assert_eq!(get_points("O..S/..../..../....", "S@r1c2"), "0");
    assert_eq!(get_points("..SO/..../..../....", "S@r2c1"), "0");
}

#[test]
fn every_line_counts_once() {
    assert_eq!(get_points("SSS/S.S/SSS", "O@r2c2"), "4");
    assert_eq!(get_points("S.S.S/.OOO./SO.OS/.OOO./S.S.S", "S@r3c3"), "8");
    assert_eq!(get_points(".S../..O./..../....", "S@r3c4"), "1");
}

#[test]
fn a_bonus_move_does_not_negate_the_value() {
    assert_eq!(get_solved_cell("S.S.S", "value"), "2");
    assert_eq!(get_solved_cell("S.S.S --no-bonus", "value"), "0");
}

#[test]
fn a_point_is_not_always_worth_taking() {
    assert_eq!(get_solved_cell("S.S..S", "value"), "1");
    assert_eq!(get_optimal_moves("S.S..S"), ["S@r1c2"]);
}

#[test]
fn a_stored_bound_is_not_a_value() {
    for row in run_sos("analyze 1x7 --format csv").csv_rows() {
        assert_eq!(row["value"], if row["move"] == "S@r1c4" { "1" } else { "0" });
    }
}

#[test]
fn the_first_sos_wins_even_on_the_last_cell_and_ends_the_game() {
    assert_eq!(get_solved_cell("SO. --rules simple", "outcome"), "win");
    run_sos("solve SOS.. --rules simple").assert_usage_error(&["the game is over"]);
    run_sos("analyze SOS.. --rules misere").assert_usage_error(&["the game is over"]);
}

#[test]
fn the_smallest_engine_finishes_a_scoring_run() {
    let (mut position, rules) = ("S.S.S.S.S".parse::<Position>().unwrap(), Rules::default());
    let mut agent = Agent::new(Player::Engine(1), 1);
    for _ in 0..4 {
        let mv = agent.choose(Situation::level(&position, rules), None).unwrap();
        assert_eq!(position.play(mv, rules).unwrap().gain, 1);
    }
}
