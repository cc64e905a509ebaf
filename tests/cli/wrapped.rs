//! `--wrap` in every command, and the files that keep wrapped results apart from flat ones.

use std::fs;

use crate::support::{Sandbox, fixture_path, get_column, parse_csv, run_sos};

#[test]
fn every_command_with_csv_output_ends_its_rows_with_wrap() {
    let sandbox = Sandbox::new();
    let commands = [
        "solve 3x3",
        "solve 1x5 --players 3",
        "analyze 3x3",
        "estimate 4x4 --player careful --games 10",
        "match 3x3 --first engine:100 --second careful --games 2",
        "tournament 3x3 --player a=random --player b=careful --games 2",
        "dataset 4x4 --positions 2",
    ];
    for command in commands {
        for (option, expected) in [("", "false"), ("--wrap", "true")] {
            let csv = sandbox.run(&format!("{command} {option} --format csv")).assert_success();
            let last_cells: Vec<_> = csv.lines().filter_map(|it| it.rsplit(',').next()).collect();
            assert_eq!(last_cells[..2], ["wrap", expected], "{command} {option}");
        }
    }
}

#[test]
fn small_tori_have_a_winner_and_no_flat_book_answers_for_them() {
    let rows = run_sos("solve 3x3 3x4 3x5 --wrap --format csv").csv_rows();
    assert_eq!(get_column(&rows, "value"), ["7", "-1", "9"]);
    assert_eq!(get_column(&rows, "source"), ["search"; 3]);
    let rows = run_sos("solve 5x6 --wrap --nodes 10 --format csv").csv_rows();
    assert_eq!(rows[0]["status"], "bounded");
}

#[test]
fn analysis_gives_translated_moves_one_value() {
    let rows = run_sos("analyze 3x4 --wrap --format csv").csv_rows();
    let solved = run_sos("solve S.../..../.... O.../..../.... --wrap --format csv").csv_rows();
    assert_eq!(rows.len(), 24);
    for row in rows {
        let child = &solved[usize::from(row["move"].starts_with('O'))];
        assert_eq!(row["value"].parse(), child["value"].parse().map(|value: i32| -value));
    }
}

#[test]
fn a_sweep_keeps_wrapped_and_flat_rows_apart() {
    let sandbox = Sandbox::new();
    let sweep = "sweep 3x3 --verify --player careful --games 10 --out run";
    sandbox.run(sweep).assert_success();
    // A file of release 0.1.0 has no column `wrap`.
    for name in ["run/exact.csv", "run/estimates.csv"] {
        sandbox.write(name, sandbox.read(name).replace(",wrap\n", "\n").replace(",false\n", "\n"));
    }
    sandbox.run(&format!("{sweep} --wrap")).assert_success();
    let rows = parse_csv(&sandbox.read("run/exact.csv"));
    assert_eq!(get_column(&rows, "wrap"), ["false", "true"]);
    assert_eq!(get_column(&rows, "value"), ["0", "7"]);
    assert_eq!(
        get_column(&parse_csv(&sandbox.read("run/estimates.csv")), "wrap"),
        ["false", "true"]
    );

    for (option, expected) in [("--rules general", "0"), ("--wrap", "7")] {
        let rows = sandbox.run(&format!("table run {option} --format csv")).csv_rows();
        assert_eq!(get_column(&rows, "value"), [expected]);
    }
    let calibrate = "calibrate run --wrap --player careful --games 5 --by-board --format csv";
    assert_eq!(get_column(&sandbox.run(calibrate).csv_rows(), "value"), ["7"; 3]);
}

#[test]
fn certificates_and_books_of_wrapped_boards_verify() {
    let sandbox = Sandbox::new();
    for (board, rules) in
        [("3x4", "general"), ("1x17", "general"), ("2x7", "simple"), ("3x4", "misere")]
    {
        for (option, version) in [("certificate", "certificate 2"), ("save-book", "book 1")] {
            let _ = fs::remove_file(sandbox.path("proof"));
            let solve = format!("solve {board} --rules {rules} --wrap --{option} proof");
            sandbox.run(&solve).assert_success();
            assert!(sandbox.read("proof").starts_with(&format!("sos {version}-wrapped\n")));
            let report = sandbox.run("verify proof").assert_success();
            assert!(report.contains(&format!("{board} ({rules}, wrapped)")), "{report}");
        }
    }
    sandbox.run("solve 3x4 --rules misere --book proof").assert_usage_error(&["wrapped"]);
}

#[test]
fn a_checkpoint_resumes_only_its_own_geometry() {
    let sandbox = Sandbox::new();
    let solve = "solve 3x5 --no-book --checkpoint saved --threads 1 --format csv";
    assert_eq!(
        sandbox.run(&format!("{solve} --wrap --nodes 100")).csv_rows()[0]["status"],
        "bounded"
    );
    assert!(sandbox.read("saved/solve.checkpoint").starts_with("sos checkpoint 1-wrapped\n"));
    sandbox.run(solve).assert_usage_error(&["wrapped"]);
    assert_eq!(sandbox.run(&format!("{solve} --wrap")).csv_rows()[0]["value"], "9");
}

#[test]
fn wrapped_samples_open() {
    let sandbox = Sandbox::new();
    for name in ["wrapped.certificate", "wrapped.book", "wrapped.checkpoint", "wrapped.sos"] {
        sandbox.write(name, fs::read(fixture_path(name)).unwrap());
    }
    for name in ["wrapped.certificate", "wrapped.book"] {
        let report = sandbox.run(&format!("verify {name}")).assert_success();
        assert!(report.contains("3x3 (general, wrapped) has the value +7"), "{report}");
    }
    let solve = "solve 3x3 --wrap --book wrapped.checkpoint --nodes 1 --format csv";
    assert_eq!(sandbox.run(solve).csv_rows()[0]["value"], "7");
    let rows = sandbox.run("review wrapped.sos --format csv").csv_rows();
    assert_eq!((&*rows[2]["points"], &*rows[2]["wrap"]), ("1", "true"));
}

#[test]
fn a_header_with_an_unknown_rule_or_the_other_geometry_is_refused() {
    let sandbox = Sandbox::new();
    let assert_refused = |name: &str, old: &str, new: &str, expected: &str| {
        let text = fs::read_to_string(fixture_path(name)).unwrap();
        assert!(text.contains(old), "{name} has no {old}");
        sandbox.write("edited", text.replacen(old, new, 1));
        let command = if name.ends_with("checkpoint") { "solve 3x3 --book" } else { "verify" };
        sandbox.run(&format!("{command} edited")).assert_usage_error(&[expected]);
    };
    for name in ["sample.certificate", "sample-v2.certificate", "sample.book", "sample.checkpoint"]
    {
        assert_refused(name, r#""bonus""#, r#""hexagonal":true,"bonus""#, "`hexagonal`");
        assert_refused(name, r#""bonus""#, r#""wrap":true,"bonus""#, "`wrap` is true");
    }
    for name in ["wrapped.certificate", "wrapped.book", "wrapped.checkpoint"] {
        assert_refused(name, "-wrapped", "", "`wrap` is true");
        assert_refused(name, r#","wrap":true"#, "", "`wrap` is false");
    }
    assert_refused("wrapped.certificate", "2-wrapped", "1-wrapped", "format \"1-wrapped\"");

    sandbox.write("game.sos", "sos-game 1-wrapped\nboard 3x3\nwrap false\n");
    sandbox.run("review game.sos").assert_usage_error(&["line 3", "`wrap` is false"]);
}

#[test]
fn a_game_shows_a_line_across_the_edge_and_its_record_keeps_the_rule() {
    let sandbox = Sandbox::new();
    let play = "play 1x5 --wrap --first human --second human --save game.sos";
    let output = sandbox.run_with_input(play, "S 1 2\nO 1 1\nS 1 5\n").stdout;
    assert!(output.contains("+1 for r1c5-r1c1-r1c2"), "{output}");
    assert!(
        output.contains("(5)   1   2   3   4   5 (1)\n1    s  1O  1S   .   .  1S   o"),
        "{output}"
    );
    let record = sandbox.read("game.sos");
    assert!(record.starts_with("sos-game 1-wrapped\n") && record.contains("\nwrap true\n"));
}

#[test]
fn a_bot_is_told_of_the_rule() {
    let requests = "sos version=1 rules=general bonus=true diagonals=true wrap=true players=2 \
                    seat=1 seed=1\nmove board=OS#.#. scores=0,0\n";
    let answers = Sandbox::new().run_with_input("engine --player greedy", requests);
    assert_eq!(answers.assert_success(), "ready\nS@r1c6\n");
}

#[test]
fn the_figure_of_an_analysis_has_both_strokes_of_a_line_across_the_edge() {
    let sandbox = Sandbox::new();
    for (option, stroke_count) in [("", 0), ("--wrap", 2)] {
        sandbox.run(&format!("analyze OS..S {option} --out moves.svg")).assert_success();
        assert_eq!(sandbox.read("moves.svg").matches("<line ").count(), stroke_count);
    }
}
