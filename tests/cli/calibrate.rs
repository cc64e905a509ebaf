//! `sos calibrate`.

use crate::support::{Sandbox, get_column};

/// Three solved boards, one of them twice, a position, and a board that is only bounded.
fn solve_boards() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run("solve 1x7 7x1 1x8 3x3 S.S.S --out small.csv").assert_success();
    sandbox.run("solve 7x7 --nodes 10 --out large.csv").assert_success();
    sandbox
}

#[test]
fn strips_grids_and_midgames_are_reported_apart() {
    let command =
        "calibrate small.csv large.csv --player careful,engine:300 --games 40 --midgames 3";
    let rows = solve_boards().run(&format!("{command} --format csv")).csv_rows();
    let (groups, methods) =
        (["empty boards", "strips", "grids", "midgames"], get_column(&rows, "method"));
    assert_eq!(get_column(&rows, "group"), groups.map(|group| [group; 4]).concat());
    assert_eq!(methods[..4], ["always a draw", "odd area wins", "careful", "engine:300"]);
    assert_eq!(get_column(&rows, "boards"), ["3", "2", "1", "3"].map(|count| [count; 4]).concat());
    assert_eq!(get_column(&rows, "named")[..2], ["2", "1"]);
    assert_eq!(
        ["decisive", "win_named_draw", "draw_named_draw"].map(|it| &rows[0][it]),
        ["1", "1", "2"]
    );
    assert!((0.05..0.6).contains(&rows[3]["horizon"].parse::<f64>().unwrap()));
}

#[test]
fn a_file_supplies_positions_and_values() {
    let sandbox = Sandbox::new();
    // The second value is wrong, and the last two rows are unsolved or for other rules.
    sandbox
        .write("cases.csv", "Board;Value;rules\nS.S..S;+1;\nS.S;-1;general\nS..;;\nSO.;1;simple\n");
    let command = "calibrate --file cases.csv --player engine:1000 --games 5";
    let rows = sandbox.run(&format!("{command} --format csv")).csv_rows();
    let columns = ["method", "boards", "named", "loss_named_win"];
    assert_eq!((rows.len(), columns.map(|it| &*rows[2][it])), (3, ["engine:1000", "2", "1", "1"]));
    assert!(sandbox.run(command).assert_success().contains("midgames of 0 to 3 empty cells"));
    sandbox.write("cases.csv", "board,value\nS.S,win\n");
    sandbox.run(command).assert_usage_error(&["line 2", "`value`"]);
}

#[test]
fn each_board_can_have_its_own_row() {
    let rows = solve_boards()
        .run("calibrate small.csv --player random --by-board --midgames 0 --format csv")
        .csv_rows();
    let strip = rows.iter().find(|row| row["method"] == "odd area wins" && row["cols"] == "8");
    assert_eq!(
        (rows.len(), &*strip.unwrap()["value"], &*strip.unwrap()["named"]),
        (9, "0", "loss")
    );
}

#[test]
fn there_must_be_something_to_test() {
    let sandbox = solve_boards();
    sandbox.run("calibrate large.csv").assert_usage_error(&["no solved empty board"]);
    sandbox.run("calibrate small.csv --rules simple").assert_usage_error(&["simple"]);
    sandbox.run("calibrate small.csv --player perfect").assert_usage_error(&["no estimate"]);
}
