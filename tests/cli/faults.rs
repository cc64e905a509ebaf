//! Kills, signals, concurrent processes and files that cannot be get_modified_time.
#![cfg(unix)]

use std::collections::HashSet;
use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sos_solver::study::{EstimateRecord, ExactRecord, Record, read_records};

use crate::support::{CommandOutput, Sandbox, get_column, parse_csv, send_signal, wait_until};

/// A sweep that saves 1x3 at once and then works on a board that it cannot finish.
const LONG_SWEEP_ARGS: &str =
    "sweep 1x3 8x8 --time 100s --no-estimates --threads 1 --memory 16MiB --out out";

fn wait_for_first_row(sandbox: &Sandbox) {
    wait_until(|| {
        fs::read_to_string(sandbox.path("out/exact.csv")).is_ok_and(|csv| csv.contains("1x3"))
    });
}

/// Asserts that the file loads, and that each row `before` is still there once, or a stronger one.
fn assert_rows_preserved<R: Record + PartialEq>(sandbox: &Sandbox, before: &[R]) -> Vec<R> {
    let path = sandbox.path("out").join(R::FILE);
    let after: Vec<R> = if path.exists() { read_records(path).unwrap() } else { Vec::new() };
    let keys: Vec<_> = after.iter().map(R::key).collect();
    assert!(keys.is_sorted_by(|a, b| a < b), "a row is duplicated");
    for old in before {
        let new = &after[keys.binary_search(&old.key()).expect("a row is lost")];
        assert!(new.merged(old).unwrap() == *new, "a row got weaker");
    }
    after
}

#[test]
fn a_sweep_killed_at_random_times_loses_and_duplicates_no_row() {
    let (sandbox, mut rng) = (Sandbox::new(), ChaCha8Rng::seed_from_u64(1));
    let (mut exact, mut estimates) = (Vec::<ExactRecord>::new(), Vec::<EstimateRecord>::new());
    // Each run has a larger budget than the last, so rows are replaced as well as added.
    let sweep = |budget: u32| {
        let grids = "--rows 1..6 --cols 3..8 --rules general,simple --player random,careful";
        format!("sweep {grids} --nodes {budget} --no-book --games {budget} --out out")
    };
    let get_modified_time =
        || fs::metadata(sandbox.path("out/estimates.csv")).and_then(|file| file.modified()).ok();
    let mut killed_count = 0;
    for round in 1..=100 {
        let before = get_modified_time();
        let mut child = sandbox.spawn(&sweep(100 + round));
        if round % 2 == 0 {
            // On a slow machine, a kill timed from the start would always come before any save.
            wait_until(|| get_modified_time() != before);
        }
        sleep(Duration::from_micros(rng.random_range(0..15_000)));
        child.kill().unwrap();
        killed_count += u32::from(child.wait().unwrap().code().is_none());
        exact = assert_rows_preserved(&sandbox, &exact);
        estimates = assert_rows_preserved(&sandbox, &estimates);
    }
    assert!(killed_count > 50 && !exact.is_empty());
    sandbox.run(&sweep(201)).assert_success();
    assert_eq!(
        (
            assert_rows_preserved(&sandbox, &exact).len(),
            assert_rows_preserved(&sandbox, &estimates).len()
        ),
        (60, 120)
    );
    let file_names: HashSet<_> =
        fs::read_dir(sandbox.path("out")).unwrap().map(|file| file.unwrap().file_name()).collect();
    assert_eq!(file_names, [".sos-lock", "exact.csv", "estimates.csv"].map(Into::into).into());
}

#[test]
fn a_second_sweep_is_rejected_while_the_lock_is_held() {
    let sandbox = Sandbox::new();
    let mut first = sandbox.spawn(LONG_SWEEP_ARGS);
    wait_for_first_row(&sandbox);
    let second = sandbox.run("sweep 1x4 --out out");
    first.kill().unwrap();
    first.wait().unwrap();
    second.assert_exit_code(1, &["another sweep", "out"]);
    sandbox.run("sweep 1x4 --out out").assert_success();
    assert_eq!(get_column(&parse_csv(&sandbox.read("out/exact.csv")), "board"), ["1x3", "1x4"]);
}

#[test]
fn an_interrupted_sweep_resumes_under_the_same_budget() {
    let sandbox = Sandbox::new();
    let sweep = "sweep 1x3 8x8 --time 2s --no-estimates --threads 1 --memory 16MiB --out out";
    let child = sandbox.spawn(sweep);
    wait_for_first_row(&sandbox);
    send_signal(child, "TERM").assert_exit_code(130, &["interrupted"]);
    let interrupted = parse_csv(&sandbox.read("out/exact.csv"));
    for row in &interrupted[1..] {
        assert_eq!([&row["status"], &row["time_budget"]], ["bounded", ""]);
    }
    sandbox.run(sweep).assert_success();
    let resumed = parse_csv(&sandbox.read("out/exact.csv"));
    assert_eq!(resumed[0], interrupted[0]);
    assert_eq!([&resumed[1]["board"], &resumed[1]["time_budget"]], ["8x8", "2.0"]);
}

#[test]
fn an_interrupted_solve_prints_its_bounds() {
    for name in ["INT", "TERM"] {
        let sandbox = Sandbox::new();
        let mut child = sandbox.spawn("solve 1x3 8x8 1x4 --time 100s --threads 1 --format csv");
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        // Waiting rows are flushed when the long search first reports its progress.
        let mut csv: Vec<_> = lines.by_ref().take(2).collect();
        sleep(Duration::from_millis(200));
        send_signal(child, name).assert_exit_code(130, &["interrupted"]);
        csv.extend(lines);
        assert_eq!(get_column(&parse_csv(&csv.join("\n")), "status"), ["exact", "bounded"]);
    }
}

#[test]
fn waiting_for_input_can_be_interrupted() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.spawn("solve 1x3 --file - --format csv");
    let mut input = child.stdin.take().unwrap();
    std::io::Write::write_all(&mut input, b"board\n").unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap());
    output.read_line(&mut String::new()).unwrap();
    send_signal(child, "INT").assert_exit_code(130, &["interrupted"]);
}

/// Runs `sos` where no file can grow past 1 KiB, as if the disk were full.
fn run_with_full_disk(sandbox: &Sandbox, arguments: &str) -> CommandOutput {
    sandbox.shell(&format!("trap '' XFSZ; ulimit -f 1; exec sos {arguments}"))
}

#[test]
fn a_full_disk_leaves_files_unchanged() {
    let sandbox = Sandbox::new();
    sandbox.run("sweep 1x3 --no-estimates --out out").assert_success();
    let sweep = "sweep --rows 1 --cols 3..19 --nodes 99 --no-book --no-estimates --out out";
    run_with_full_disk(&sandbox, sweep).assert_exit_code(1, &["cannot write", "exact.csv"]);
    assert_eq!(parse_csv(&sandbox.read("out/exact.csv"))[0]["board"], "1x3");
    sandbox.run(sweep).assert_success();
    let saved = sandbox.read("out/exact.csv");
    run_with_full_disk(&sandbox, &LONG_SWEEP_ARGS.replace("100s", "1d"))
        .assert_exit_code(1, &["exact.csv"]);
    assert_eq!(sandbox.read("out/exact.csv"), saved);

    sandbox.run("solve 1x3 --out values.csv").assert_success();
    let saved = sandbox.read("values.csv");
    let solve = format!("solve {} --out values.csv", "1x4 ".repeat(20));
    run_with_full_disk(&sandbox, &solve).assert_exit_code(1, &["cannot write", "values.csv"]);
    assert_eq!(sandbox.read("values.csv"), saved);
    let solve = solve.replace("--out", ">");
    run_with_full_disk(&sandbox, &solve).assert_exit_code(1, &["cannot write to standard output"]);
}

#[test]
fn a_read_only_directory_fails_before_the_search() {
    const NOBODY: u32 = 65534;
    let sandbox = Sandbox::new();
    sandbox.run("sweep 1x3 --no-estimates --out out").assert_success();
    let saved = sandbox.read("out/exact.csv");
    let set_mode =
        |name, mode| fs::set_permissions(sandbox.path(name), Permissions::from_mode(mode)).unwrap();
    // Root ignores permissions, so it runs a world-readable copy of the binary as another user.
    let is_root = fs::metadata(sandbox.path("out")).unwrap().uid() == 0;
    sandbox.shell(r#"cp "$(command -v sos)" ."#).assert_success();
    for (name, mode) in [("", 0o755), ("sos", 0o755), ("out/.sos-lock", 0o666), ("out", 0o555)] {
        set_mode(name, mode);
    }
    for arguments in
        ["sweep 8x8 --out out", "solve 8x8 --out out/new.csv", "solve 8x8 --checkpoint out"]
    {
        let mut command = Command::new(sandbox.path("sos"));
        command.args(arguments.split(' ')).args(["--time", "1d"]).current_dir(sandbox.path(""));
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        CommandOutput::capture(command, "").assert_exit_code(1, &["out", "Permission denied"]);
    }
    assert_eq!(sandbox.read("out/exact.csv"), saved);
    set_mode("out", 0o755);
}

#[test]
fn an_invalid_destination_is_rejected_before_the_search() {
    let sandbox = Sandbox::new();
    sandbox.run("sweep 1x3 --no-estimates --out out").assert_success();
    sandbox.write("notes.csv", "my,notes\n");
    sandbox.write("other/exact.csv", "my,notes\n");
    sandbox.write("damaged/exact.csv", sandbox.read("out/exact.csv").replace("exact,0", "exact,7"));
    let files = ["out/exact.csv", "notes.csv", "other/exact.csv", "damaged/exact.csv"];
    let before = files.map(|name| sandbox.read(name));
    for (arguments, phrases) in [
        ("solve --out no/such.csv", ["no/such.csv", "does not exist"]),
        ("solve --out notes.csv", ["notes.csv", "--force"]),
        ("solve --out out/exact.csv", ["exact.csv", "sweep"]),
        ("solve --out out", ["out", "directory"]),
        ("analyze --out notes.csv", ["notes.csv", "--force"]),
        ("sweep --out no/such", ["no/such", "does not exist"]),
        ("sweep --out notes.csv", ["notes.csv", "not a directory"]),
        ("sweep --out other", ["exact.csv", "no header"]),
        ("sweep --out damaged", ["exact.csv, line 2", "`value`"]),
    ] {
        sandbox.run(&format!("{arguments} 8x8 --time 1d")).assert_usage_error(&phrases);
    }
    assert_eq!(files.map(|name| sandbox.read(name)), before);
    sandbox.run("solve 1x3 --out notes.csv --force").assert_success();
    assert_eq!(parse_csv(&sandbox.read("notes.csv"))[0]["board"], "1x3");
}
