//! `sos solve`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::Value;
use sos_solver::check::Exhaustive;
use sos_solver::game::{Position, Rules, Turn};

use crate::support::{CommandOutput, Row, Sandbox, fixture_path, get_column, parse_csv, run_sos};

#[test]
fn rows_come_in_the_order_given_with_the_documented_columns() {
    let csv = run_sos("solve 1x7 S.S..S S..S 3x3 --format csv").assert_success();
    assert!(csv.starts_with(
        "board,rows,cols,rules,bonus,diagonals,status,value,lower,upper,outcome,best_move,\
         checked,nodes,seconds,threads,node_budget,time_budget,"
    ));
    let rows = parse_csv(&csv);
    assert_eq!(get_column(&rows, "board"), ["1x7", "S.S..S", "S..S", "3x3"]);
    assert_eq!(get_column(&rows, "value"), ["1", "1", "-1", "0"]);
    assert_eq!(get_column(&rows, "outcome"), ["win", "win", "loss", "draw"]);
    assert_eq!(rows[0]["best_move"], "S@r1c4");
    assert_eq!(rows[0]["version"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn json_has_the_names_of_csv() {
    let json: Vec<Value> =
        serde_json::from_str(&run_sos("solve 1x7 1x3 --format json").assert_success()).unwrap();
    let csv = run_sos("solve 1x7 --format csv").csv_rows();
    assert_eq!((json.len(), &json[0]["value"]), (2, &Value::from(1)));
    assert!(csv[0].keys().all(|name| json[1].get(name).is_some()));
}

#[test]
fn a_list_reproduces_the_reference_positions() {
    let reference = parse_csv(&std::fs::read_to_string(fixture_path("positions.csv")).unwrap());
    for rules in Rules::ALL.into_iter().flat_map(|rules| [rules, rules.with_diagonals(false)]) {
        let (variant, bonus, diagonals) = (rules.variant(), rules.bonus(), rules.diagonals());
        let expected: Vec<_> = (reference.iter())
            .filter(|row| row["rules"] == variant.name() && row["bonus"] == bonus.to_string())
            .filter(|row| row["diagonals"] == diagonals.to_string())
            .filter(|row| row["board"].parse::<Position>().unwrap().empty_count() <= 9)
            .cloned()
            .collect();
        let bonus = if bonus { "" } else { "--no-bonus" };
        let diagonals = if diagonals { "" } else { "--no-diagonals" };
        let command = format!("solve --file - --format csv --rules {variant} {bonus} {diagonals}");
        let list = format!("board\n{}", get_column(&expected, "board").join("\n"));
        let actual = Sandbox::new().run_with_input(&command, list).csv_rows();
        assert_eq!(get_column(&actual, "value"), get_column(&expected, "value"), "{rules}");
    }
}

#[test]
fn the_best_line_plays_out_to_the_value() {
    for board in ["1x7", "S.S.S", "S..S", "S../.../..S", "S..S/.O../..../S..O"] {
        let text = run_sos(&format!("solve {board}")).assert_success();
        let (_, line) = text.split_once("Best line").unwrap();
        let (mut position, mut side, mut margin) = (board.parse::<Position>().unwrap(), 1, 0);
        let value = Exhaustive::new(&position, Rules::default()).unwrap().root_value();
        for word in line.split([' ', ',', '(', '\n']).filter(|word| word.contains('@')) {
            let effect = position.play(word.parse().unwrap(), Rules::default()).unwrap();
            margin += side * effect.gain;
            side *= if effect.turn == Turn::Stays { 1 } else { -1 };
        }
        assert_eq!((position.empty_count(), margin), (0, value), "{text}");
    }
}

#[test]
fn the_score_changes_the_outcome_but_not_the_value() {
    for (score, outcome) in [("0-0", "win"), ("2-3", "draw"), ("0-2", "loss")] {
        let rows = run_sos(&format!("solve 1x7 --score {score} --format csv")).csv_rows();
        assert_eq!([&rows[0]["value"], &rows[0]["outcome"]], ["1", outcome]);
    }
    run_sos("solve 1x7 --score 1-0 --rules simple").assert_usage_error(&["--score", "simple"]);
    run_sos("solve 1x7 --score 3").assert_usage_error(&["--score", "2-3"]);
}

#[test]
fn an_exhausted_budget_gives_bounds_and_no_value() {
    let row = &run_sos("solve 8x8 --nodes 100 --format csv").csv_rows()[0];
    assert_eq!([&row["status"], &row["value"], &row["outcome"]], ["bounded", "", "unknown"]);
    assert!(row["lower"].parse::<i32>().unwrap() < row["upper"].parse().unwrap());
    assert_eq!(row["node_budget"], "100");
    assert!(run_sos("solve 8x8 --nodes 100").assert_success().contains("bounded"));
}

#[test]
fn a_full_grid_has_value_zero_and_no_move() {
    let row = &run_sos("solve SOS --format csv").csv_rows()[0];
    assert_eq!([&row["value"], &row["best_move"]], ["0", ""]);
}

#[test]
fn each_of_three_players_gets_a_row() {
    let rows = run_sos("solve S..S --players 3 --format csv").csv_rows();
    assert_eq!(get_column(&rows, "seat"), ["1", "2", "3"]);
    assert_eq!(get_column(&rows, "value"), ["-1", "1", "-1"]);
    run_sos("solve 5x5 --players 3").assert_usage_error(&["5x5", "16"]);
    run_sos("solve 3x3 --players 3 --score 1-0").assert_usage_error(&["two players"]);
}

#[test]
fn a_certificate_is_recorded_and_replaces_no_other_file() {
    let sandbox = Sandbox::new();
    for _ in 0..2 {
        let rows = sandbox.run("solve 1x7 --certificate proof --format csv").csv_rows();
        assert_eq!(rows[0]["checked"], "certificate");
    }
    assert!(sandbox.run("verify proof").assert_success().contains("+1"));
    sandbox.write("notes", "mine");
    sandbox.run("solve 1x7 --certificate notes").assert_usage_error(&["notes"]);
    assert_eq!(sandbox.read("notes"), "mine");
    sandbox.run("solve 1x7 1x8 --certificate proof").assert_usage_error(&["one board"]);
}

#[test]
fn a_script_gets_each_answer_before_it_sends_the_next_board() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.spawn("solve --file - --format csv");
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines().skip(1);
    for board in ["1x7", "S..S", "3x3"] {
        writeln!(child.stdin.as_ref().unwrap(), "{board}").unwrap();
        assert!(answers.next().unwrap().unwrap().starts_with(board));
    }
    CommandOutput::from(child.wait_with_output().unwrap()).assert_success();
}

#[test]
fn an_invalid_line_of_standard_input_gets_an_error_row() {
    for options in ["", "--players 3"] {
        let sandbox = Sandbox::new();
        let mut child = sandbox.spawn(&format!("solve --file - --format csv {options}"));
        let mut reader = csv::Reader::from_reader(child.stdout.take().unwrap());
        for (line, expected) in [("=1+1", "error"), ("S.X", "error"), ("1x7", "exact")] {
            writeln!(child.stdin.as_ref().unwrap(), "{line}").unwrap();
            let row: Row = reader.deserialize().next().unwrap().unwrap();
            assert_eq!([row["board"].trim_start_matches('\''), &row["status"]], [line, expected]);
            assert!(!row["board"].starts_with('='));
            assert_eq!(row["error"].contains("standard input, line"), expected == "error");
        }
        CommandOutput::from(child.wait_with_output().unwrap()).assert_usage_error(&["2 of"]);
    }
}

#[test]
fn error_rows_keep_the_order_of_a_piped_csv_file() {
    let input = "Title\nboard,note\n1x7,a\n,b\nS..S,c,d\n3x3,e\n";
    let output = Sandbox::new().run_with_input("solve --file - --format json", input);
    output.assert_usage_error(&["line 4"]);
    let rows: Vec<Value> = serde_json::from_str(&output.stdout).unwrap();
    let statuses: Vec<_> = rows.iter().map(|row| &row["status"]).collect();
    assert_eq!(statuses, ["exact", "error", "error", "exact"]);
}

#[test]
fn a_closed_pipe_ends_the_output_quietly() {
    let sandbox = Sandbox::new();
    sandbox.write("list", "1x3\n".repeat(5000));
    for arguments in [
        "solve --file list",
        "solve --file list --format csv",
        "solve 1x3 --format json",
        "analyze 1x3",
        "completions bash",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.command(arguments).stdout(writer).stderr(Stdio::piped()).output();
        let run = CommandOutput::from(output.unwrap());
        assert_eq!((run.code, &*run.stderr), (Some(0), ""), "{arguments}");
    }
}

#[test]
fn another_network_changes_the_node_count_and_not_the_value() {
    let (sandbox, arguments) = (Sandbox::new(), "solve 4x4 --no-book --threads 1 --format csv");
    let weights = std::fs::read("src/eval/weights/reverse.network").unwrap();
    sandbox.write("other.network", &weights);
    let default = sandbox.run(arguments).csv_rows().remove(0);
    let other = sandbox.run(&format!("{arguments} --network other.network")).csv_rows().remove(0);
    assert_eq!(other["value"], default["value"]);
    assert_ne!(other["nodes"], default["nodes"]);

    sandbox.write("truncated.network", &weights[..weights.len() / 2]);
    let output = sandbox.run("solve 4x4 --network truncated.network");
    output.assert_usage_error(&["truncated.network", "checksum"]);
}
