//! Books and the mirror theorem: `solve --save-book`, `--book`, `--no-book` and `sos verify BOOK`.

use std::fs;

use crate::support::{Row, Sandbox, encode_utf16, fixture_path, get_column, parse_csv, run_sos};

/// No built-in book covers this rule set.
const GAME: &str = "4x5 --no-diagonals --threads 1";

fn run_solve(sandbox: &Sandbox, arguments: &str) -> Row {
    sandbox.run(&format!("solve {arguments} --format csv")).csv_rows().remove(0)
}

fn get_fields<const N: usize>(row: &Row, names: [&str; N]) -> [String; N] {
    names.map(|name| row[name].clone())
}

fn read_sample() -> String {
    fs::read_to_string(fixture_path("sample.book")).unwrap()
}

/// `book` with the checksum of its other lines.
fn update_checksum(book: &str) -> String {
    let body = &book[..book.rfind("crc32").unwrap()];
    format!("{body}crc32 {:08x}\n", crc32fast::hash(body.as_bytes()))
}

#[test]
fn saved_book_serves_its_grid_in_any_orientation() {
    let sandbox = Sandbox::new();
    for name in ["grid.book", "grid.book.gz"] {
        let searched = run_solve(&sandbox, &format!("{GAME} --save-book {name} --leaf-nodes 20"));
        assert_eq!(searched["source"], "search");
        for board in ["4x5", "5x4"] {
            let row = run_solve(&sandbox, &format!("{board} --no-diagonals --book {name}"));
            let expected = [searched["value"].as_str(), "book", "0", "not yet"];
            assert_eq!(get_fields(&row, ["value", "source", "nodes", "checked"]), expected);
        }
    }
    for board in ["S..../...../...../.....", "..../..../..../..../...S", "...../..O../...S./....."]
    {
        let expected = run_solve(&sandbox, &format!("{board} --no-diagonals"));
        let row = run_solve(&sandbox, &format!("{board} --no-diagonals --book grid.book"));
        assert_eq!(row["value"], expected["value"]);
    }
    let text = sandbox.run(&format!("solve {GAME} --book grid.book")).assert_success();
    assert!(text.contains("the book grid.book, taken on trust"), "{text}");
    let output = sandbox.run("verify grid.book.gz --all").assert_success();
    assert!(output.starts_with("verified: 4x5 (general, no diagonals)"), "{output}");
}

#[test]
fn unfinished_book_is_continued_and_other_files_are_not_replaced() {
    let sandbox = Sandbox::new();
    let arguments = "4x4 --threads 1 --save-book grid.book --leaf-nodes 30 --nodes 100";
    let run_count = (1..400).find(|_| run_solve(&sandbox, arguments)["status"] == "exact");
    assert!(run_count.unwrap() > 1);
    sandbox.run("verify grid.book --all").assert_success();

    sandbox.write("notes.txt", "notes");
    sandbox.run("solve 3x3 --save-book notes.txt").assert_usage_error(&["notes.txt", "not a book"]);
    sandbox.run("solve 3x3 --save-book grid.book").assert_usage_error(&["the book of 4x4"]);
    sandbox.run("solve 3x3 3x4 --save-book new.book").assert_usage_error(&["exactly one board"]);
    assert_eq!(sandbox.read("notes.txt"), "notes");
}

#[test]
fn damaged_or_foreign_book_is_rejected_by_name() {
    let (sandbox, sample) = (Sandbox::new(), read_sample());
    let false_root =
        r#"{"board":"3x4","rules":"general","bonus":true,"diagonals":true,"lower":1,"upper":1}"#;
    for (file, arguments, cause) in [
        (
            sample.clone(),
            "3x4 --rules simple",
            "it is for 3x4 (general), not for the rules (simple)",
        ),
        (sample.clone(), "4x4", "not for the 4x4 grid"),
        (sample[..sample.len() / 2].to_owned(), "3x4", "damaged"),
        (sample.replacen(">= 0", ">= 1", 1), "3x4", "checksum"),
        (sample.replacen("book 1", "book 2", 1), "3x4", "format \"2\""),
        (update_checksum(&format!("sos book 1\n{false_root}\ncrc32")), "3x4", "contradicts"),
        ("notes".to_owned(), "3x4", "not a book"),
    ] {
        sandbox.write("my.book", file);
        let output = sandbox.run(&format!("solve {arguments} --book my.book"));
        output.assert_usage_error(&["my.book", cause]);
    }
    sandbox.run("solve 3x4 --book missing.book").assert_usage_error(&["missing.book"]);
}

#[test]
fn stored_sample_verifies_in_any_encoding() {
    let windows = read_sample().replace('\n', "\r\n");
    for file in [read_sample().into(), format!("\u{feff}{windows}").into(), encode_utf16(&windows)]
    {
        let output = Sandbox::new().run_with_input("verify -", file).assert_success();
        assert!(output.starts_with("verified: 3x4 (general) has the value 0"), "{output}");
    }
}

#[test]
fn verify_rejects_a_wrong_bound_and_a_missing_reply() {
    let (sandbox, sample) = (Sandbox::new(), read_sample());
    let reply = sample.lines().find(|line| line.contains('/') && line.contains(">=")).unwrap();
    for file in [
        sample.replace(r#""lower":0,"upper":0"#, r#""lower":1,"upper":1"#),
        sample.replace(&format!("{reply}\n"), ""),
    ] {
        let output = sandbox.run_with_input("verify -", update_checksum(&file));
        output.assert_exit_code(1, &["does not prove that 3x4", "its entries do not show"]);
    }
}

#[test]
fn audit_states_its_coverage_and_resumes() {
    let sandbox = Sandbox::new();
    run_solve(&sandbox, "3x7 --threads 1 --save-book grid.book --leaf-nodes 30");
    let output = sandbox.run("verify grid.book --checkpoint saved").assert_success();
    assert!(output.starts_with("audited: 3x7 (general) has the value 0"), "{output}");
    assert!(output.contains("200 of its") && output.contains("taken on trust"), "{output}");
    sandbox.run("verify grid.book --all --time 1ns").assert_exit_code(1, &["time ran out"]);
    let output = sandbox.run("verify grid.book --all --checkpoint saved").assert_success();
    assert!(output.starts_with("verified: ") && output.contains("200 of them"), "{output}");
    sandbox.run("verify grid.book --sample 10").assert_usage_error(&["at least 200"]);
}

#[test]
fn checkpoint_can_be_used_as_a_book() {
    let sandbox = Sandbox::new();
    let searched = run_solve(&sandbox, &format!("{GAME} --checkpoint saved"));
    let row = run_solve(&sandbox, "5x4 --no-diagonals --book saved --nodes 1");
    assert_eq!(get_fields(&row, ["value", "source"]), [searched["value"].as_str(), "book"]);
}

#[test]
fn every_builtin_book_answers_whatever_the_budget() {
    let directory = concat!(env!("CARGO_MANIFEST_DIR"), "/");
    let published =
        parse_csv(&fs::read_to_string(format!("{directory}results/exact.csv")).unwrap());
    for (rules, bonus, suffix) in [
        ("general", "true", ""),
        ("general", "false", "-no-bonus"),
        ("simple", "false", ""),
        ("reverse", "true", ""),
        ("misere", "false", ""),
    ] {
        let has_book = |row: &&Row| {
            let path = format!("{directory}books/{}-{rules}{suffix}.book.gz", row["board"]);
            row["rules"] == rules && row["bonus"] == bonus && fs::exists(path).unwrap()
        };
        let expected: Vec<_> = published.iter().filter(has_book).cloned().collect();
        let boards = get_column(&expected, "board").join(" ");
        let options = suffix.replacen('-', "--", 1);
        let rows =
            run_sos(&format!("solve {boards} --rules {rules} {options} --nodes 1 --format csv"))
                .csv_rows();
        assert!(rows.len() > 40 && rows.iter().all(|row| !row["best_move"].is_empty()));
        assert_eq!(get_column(&rows, "value"), get_column(&expected, "value"));
    }
}

#[test]
fn no_book_and_proofs_ignore_the_builtin_books() {
    let sandbox = Sandbox::new();
    let get_result = |options: &str| {
        get_fields(&run_solve(&sandbox, &format!("4x5 {options}")), ["status", "source"])
    };
    assert_eq!(get_result("--nodes 10"), ["exact", "book"]);
    assert_eq!(get_result("--nodes 10 --no-book"), ["bounded", "search"]);
    assert_eq!(get_result("--nodes 10 --save-book grid.book"), ["bounded", "search"]);
    assert_eq!(get_result("--certificate proof"), ["exact", "search"]);
}

#[test]
fn sweep_uses_a_book_only_where_its_budget_runs_out() {
    let sandbox = Sandbox::new();
    let run_sweep = |options: &str| {
        let directory = options.replace(['-', ' '], "") + "out";
        let arguments =
            format!("sweep 1x7 4x5 --nodes 500 --no-estimates --out {directory} {options}");
        sandbox.run(&arguments).assert_success();
        let rows = parse_csv(&sandbox.read(&format!("{directory}/exact.csv")));
        rows.iter().map(|row| get_fields(row, ["status", "source"])).collect::<Vec<_>>()
    };
    assert_eq!(run_sweep(""), [["exact", "search"], ["exact", "book"]]);
    assert_eq!(run_sweep("--no-book"), [["exact", "search"], ["bounded", "search"]]);
}

#[test]
fn mirror_theorem_bounds_grids_of_any_size() {
    let sandbox = Sandbox::new();
    for rules in ["--rules simple", "--rules misere", "--no-bonus", "--rules reverse --no-bonus"] {
        let odd = run_solve(&sandbox, &format!("9x31 {rules} --nodes 1"));
        assert_eq!(get_fields(&odd, ["lower", "best_move", "source"]), ["0", "S@r5c16", "theorem"]);
        let even = run_solve(&sandbox, &format!("8x9 {rules} --nodes 1 --no-book"));
        assert_eq!(get_fields(&even, ["upper", "source"]), ["0", "theorem"]);
    }
    assert_eq!(run_solve(&sandbox, "8x9 --nodes 1")["source"], "search");
}

#[test]
fn tables_and_maps_show_the_theorem_beside_the_estimate() {
    let sandbox = Sandbox::new();
    let sweep = "sweep 8x9 9x9 --rules simple --nodes 1 --player random --games 100 --out run";
    let table = sandbox.run(sweep).assert_success();
    let cells: Vec<_> =
        table.lines().filter(|line| line.trim_start().starts_with("proven")).collect();
    assert!(cells[0].ends_with("cannot win") && cells[1].ends_with("cannot lose"), "{table}");
    assert!(table.contains('±'), "{table}");
    let map = sandbox.run("table run --figure map --format svg").assert_success();
    assert!(map.contains("9×9: the first player cannot lose") && map.contains("≤0"), "{map}");
    sandbox.run("sweep 8x9 --nodes 1 --player random --games 100 --out general").assert_success();
    assert!(!sandbox.run("table general").assert_success().contains("cannot"));
}

#[test]
fn analyze_hint_and_review_use_a_book_and_say_so() {
    let sandbox = Sandbox::new();
    let root =
        run_solve(&sandbox, "3x7 --rules simple --no-diagonals --save-book b --leaf-nodes 50");
    assert_eq!(root["value"], "1");
    let game = "3x7 --rules simple --no-diagonals --book b";
    let rows =
        sandbox.run(&format!("analyze {game} --nodes 1 --no-estimates --format csv")).csv_rows();
    let best = rows.iter().find(|row| row["move"] == root["best_move"]).unwrap();
    assert_eq!(get_fields(best, ["value", "source"]), ["1", "book"]);

    let input = format!("hint\n{}\nquit\n", root["best_move"]);
    let output = sandbox.run_with_input(&format!("play {game} --second human --save g.sos"), input);
    let hint = format!(
        "Hint: {} is a best move, worth +1 from here on (proven by the book b",
        root["best_move"]
    );
    assert!(output.stdout.contains(&hint), "{output:?}");

    let row = sandbox.run("review g.sos --book b --nodes 1 --format csv").csv_rows().remove(0);
    assert_eq!(get_fields(&row, ["status", "cost", "source"]), ["exact", "0", "book"]);
    let row = sandbox.run("review g.sos --nodes 1 --format csv").csv_rows().remove(0);
    assert_eq!(get_fields(&row, ["status", "source"]), ["estimated", ""]);
}

#[test]
fn checkpoint_takes_no_bounds_from_a_book() {
    // The book of 5×5 shows that this first move does not win, and not whether it loses.
    let (sandbox, board) = (Sandbox::new(), "S..../...../...../...../.....");
    let arguments = format!("{board} --nodes 10 --threads 1 --checkpoint saved");
    let row = run_solve(&sandbox, &arguments);
    assert_eq!(get_fields(&row, ["lower", "source"]), ["0", "book"]);
    let row = run_solve(&sandbox, &format!("{arguments} --no-book"));
    assert_eq!(row["source"], "search");
    assert!(row["lower"].starts_with('-'), "{row:?}");
}

#[test]
fn perfect_player_and_hint_follow_the_book_of_the_largest_grid() {
    let sandbox = Sandbox::new();
    let game = "play 5x7 --rules simple --first perfect --second careful --save perfect.sos";
    let output = sandbox.run(game).assert_success();
    assert!(output.contains("Player 1 (perfect) wins"), "{output}");

    let expected = &run_solve(&sandbox, "5x7 --rules simple")["best_move"];
    let game = "play 5x7 --rules simple --first human --second human --save hint.sos";
    let output = sandbox.run_with_input(game, "hint\n").stdout;
    assert!(output.contains(expected), "no {expected} in {output}");
}
