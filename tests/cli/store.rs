//! A sweep's files, after users and earlier releases have written to them.

use std::fs;

use crate::support::{
    CommandOutput, Row, Sandbox, encode_utf16, fixture_path, get_column, parse_csv,
};

const EXACT: &str = "out/exact.csv";

/// Solves `grids` into `out`, and returns the rows of `exact.csv`.
#[track_caller]
fn solve_grids(sandbox: &Sandbox, grids: &str) -> Vec<Row> {
    sandbox.run(&format!("sweep {grids} --no-estimates --out out")).assert_success();
    parse_csv(&sandbox.read(EXACT))
}

/// Appends one of `cells` to each line of `csv`.
fn add_column(csv: &str, cells: &[&str]) -> String {
    csv.lines().zip(cells).map(|(line, cell)| format!("{line},{cell}\n")).collect()
}

#[test]
fn a_spreadsheet_export_keeps_its_notes_and_its_title() {
    let sandbox = Sandbox::new();
    let before = solve_grids(&sandbox, "1x6 1x7");
    let saved = add_column(&sandbox.read(EXACT), &["My Note", "", " a:b "]);
    let saved = saved.replace(',', ";").replace(':', ",").replace("true", "TRUE");
    sandbox.write(EXACT, encode_utf16(&format!("My results\n;;\n{saved}").replace('\n', "\r\n")));
    let after = solve_grids(&sandbox, "1x7 1x8");
    assert_eq!(get_column(&after, "My Note"), ["", " a,b ", ""]);
    assert_eq!(get_column(&after[..2], "seconds"), get_column(&before, "seconds"));
    assert_eq!(sandbox.read("out/exact.title.txt"), "My results\n");
}

#[test]
fn added_columns_keep_their_bytes_in_any_encoding() {
    let sandbox = Sandbox::new();
    sandbox.write(EXACT, fs::read(fixture_path("notes-cp1252-exact.csv")).unwrap());
    sandbox.run("sweep 1x3 --no-estimates --out out").assert_success();
    let mut reader = csv::Reader::from_path(sandbox.path(EXACT)).unwrap();
    assert_eq!(reader.headers().unwrap().iter().next_back(), Some("My Notes (Jan-27)"));
    let get_note =
        |row: csv::Result<csv::ByteRecord>| row.unwrap().iter().next_back().unwrap().to_vec();
    let notes: Vec<_> = reader.byte_records().map(get_note).collect();
    assert_eq!(notes, [&b""[..], b"v\xe9rifi\xe9 par Zo\xeb \x96 5\xd75", b"ok"]);
}

#[test]
fn duplicate_rows_keep_all_of_their_notes() {
    let sandbox = Sandbox::new();
    solve_grids(&sandbox, "1x7");
    let csv = sandbox.read(EXACT);
    let repeated = csv.clone() + &csv.split_once('\n').unwrap().1.repeat(2);
    sandbox.write(EXACT, add_column(&repeated, &["note", "", "second", "third"]));
    assert_eq!(get_column(&solve_grids(&sandbox, "1x8"), "note"), ["second | third", ""]);
}

/// Replaces `exact.csv` with `edit(its first two lines)` while a sweep runs, and stops the sweep.
#[cfg(unix)]
fn edit_during_sweep(sandbox: &Sandbox, edit: impl Fn(&str) -> String) -> CommandOutput {
    use crate::support::{send_signal, wait_until};
    let child = sandbox.spawn("sweep 1x3 1x4 9x9 --time 1h --no-estimates --threads 1 --out out");
    wait_until(|| fs::read_to_string(sandbox.path(EXACT)).is_ok_and(|csv| csv.contains("1x4")));
    sandbox
        .write(EXACT, edit(&sandbox.read(EXACT).split_inclusive('\n').take(2).collect::<String>()));
    send_signal(child, "INT")
}

#[test]
#[cfg(unix)]
fn an_edit_saved_during_a_sweep_is_merged() {
    let sandbox = Sandbox::new();
    edit_during_sweep(&sandbox, |csv| add_column(csv, &["note", "mine"]))
        .assert_exit_code(130, &[]);
    let rows = parse_csv(&sandbox.read(EXACT));
    assert_eq!(get_column(&rows[..2], "board"), ["1x3", "1x4"]);
    assert_eq!(get_column(&rows[..2], "note"), ["mine", ""]);
}

#[test]
#[cfg(unix)]
fn an_unreadable_edit_is_kept_beside_the_results() {
    let sandbox = Sandbox::new();
    edit_during_sweep(&sandbox, |_| "mine\n".to_owned()).assert_usage_error(&["recovered-1.csv"]);
    assert_eq!(sandbox.read(EXACT), "mine\n");
    let rows = parse_csv(&sandbox.read("out/exact.recovered-1.csv"));
    assert_eq!(get_column(&rows[..2], "board"), ["1x3", "1x4"]);
}

#[test]
fn the_files_of_the_first_release_keep_every_cell() {
    let sandbox = Sandbox::new();
    for (name, option) in [("exact.csv", "--no-estimates"), ("estimates.csv", "--no-exact")] {
        let path = format!("out/{name}");
        sandbox.write(&path, fs::read(fixture_path("results").join(name)).unwrap());
        let before = parse_csv(&sandbox.read(&path));
        sandbox.run(&format!("sweep 1x3 {option} --out out")).assert_success();
        let after = parse_csv(&sandbox.read(&path));
        let is_kept =
            |old: &Row| after.iter().any(|new| old.iter().all(|(key, it)| new[key] == *it));
        assert!(before.len() > 3 && before.iter().all(is_kept));
        assert_eq!(after.len(), before.len() + 1);
    }
}

#[test]
fn estimates_of_two_engine_versions_are_never_merged() {
    let sandbox = Sandbox::new();
    let released = fs::read_to_string(fixture_path("results/estimates.csv")).unwrap();
    sandbox.write("out/estimates.csv", released.replace("careful", "engine:10"));
    let sweep = "sweep 5x5 --no-exact --player engine:10 --games 100 --out out";
    assert!(sandbox.run(sweep).assert_success().contains("engine:10 (100 games a board)"));
    let mut rows = parse_csv(&sandbox.read("out/estimates.csv"));
    rows.retain(|row| row["board"] == "5x5" && row["rules"] == "general");
    assert_eq!(get_column(&rows, "games"), ["200", "100"]);
    assert!(rows[0]["engine_version"] == "1" && rows[1]["engine_version"] != "1");
    let ladder = sandbox.run("table out --table ladder --rules general").assert_success();
    let current = format!("engine:10 v{}", rows[1]["engine_version"]);
    assert!(ladder.contains("engine:10 v1") && ladder.contains(&current), "{ladder}");
}

#[test]
fn a_book_completes_a_stored_bounded_row_under_any_budget() {
    let sandbox = Sandbox::new();
    sandbox.write(EXACT, fs::read(fixture_path("results/exact.csv")).unwrap());
    for (options, expected) in [("--no-book", "bounded"), ("", "exact")] {
        let rows = solve_grids(&sandbox, &format!("5x5 --nodes 10 {options}"));
        assert_eq!([&rows[2]["board"], &rows[2]["status"]], ["5x5", expected]);
    }
}
