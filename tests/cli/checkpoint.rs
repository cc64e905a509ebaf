//! Solves that are stopped or killed, and then resumed.
#![cfg(unix)]

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{Row, Sandbox, fixture_path, send_signal, wait_until};

const CHECKPOINT_PATH: &str = "saved/solve.checkpoint";
const TABLE_PATH: &str = "saved/solve.table";

fn run_solve(sandbox: &Sandbox, arguments: &str) -> Row {
    sandbox
        .run(&format!("solve {arguments} --no-book --checkpoint saved --format csv"))
        .csv_rows()
        .remove(0)
}

fn get_node_count(row: &Row) -> u64 {
    row["nodes"].parse().unwrap()
}

/// A field of the checkpoint, once there is one.
fn read_saved_field(sandbox: &Sandbox, field: &str) -> Option<serde_json::Value> {
    let file = fs::read_to_string(sandbox.path(CHECKPOINT_PATH)).ok()?;
    let fields: serde_json::Value = serde_json::from_str(file.lines().nth(1).unwrap()).unwrap();
    Some(fields[field].clone())
}

#[test]
fn small_budgets_add_up_to_the_value_on_any_threads_and_memory() {
    let unsliced = run_solve(&Sandbox::new(), "3x7 --threads 1");
    let (sandbox, budget) = (Sandbox::new(), get_node_count(&unsliced) / 2);
    let mut runs = Vec::<Row>::new();
    for resources in ["--threads 1 --memory 4MiB", "--threads 2 --memory 64MiB"].repeat(10) {
        if runs.last().is_none_or(|row| row["status"] == "bounded") {
            runs.push(run_solve(&sandbox, &format!("3x7 --nodes {budget} {resources}")));
        }
    }
    assert!(runs.len() > 1 && runs.is_sorted_by(|a, b| get_node_count(a) < get_node_count(b)));
    let last = runs.last().unwrap();
    assert_eq!(last["value"], unsliced["value"]);
    assert_eq!(
        get_node_count(&run_solve(&sandbox, "3x7")),
        get_node_count(last),
        "a solved board is searched again"
    );
}

#[test]
fn twelve_slices_take_little_more_than_one() {
    let unsliced = get_node_count(&run_solve(&Sandbox::new(), "4x5 --threads 1"));
    let (sandbox, arguments) =
        (Sandbox::new(), format!("4x5 --threads 1 --nodes {}", unsliced / 12));
    let mut slices = (0..16).map(|_| run_solve(&sandbox, &arguments));
    let last = slices.find(|row| row["status"] == "exact").unwrap();
    assert!(get_node_count(&last) * 10 <= unsliced * 13, "{} against {unsliced}", last["nodes"]);
    assert!(!sandbox.path(TABLE_PATH).exists());
}

#[test]
fn slices_shorter_than_the_search_depth_finish() {
    let sandbox = Sandbox::new();
    let mut slices = (0..200).map(|_| run_solve(&sandbox, "1x10 --threads 1 --nodes 2"));
    assert!(slices.any(|row| row["status"] == "exact"));
}

#[test]
fn a_damaged_table_snapshot_gives_a_warning_and_the_right_value() {
    let sandbox = Sandbox::new();
    run_solve(&sandbox, "4x4 --threads 1 --nodes 200");
    let mut snapshot = fs::read(sandbox.path(TABLE_PATH)).unwrap();
    snapshot[200] ^= 1;
    sandbox.write(TABLE_PATH, snapshot);
    let output = sandbox.run("solve 4x4 --no-book --checkpoint saved --format csv");
    output.assert_exit_code(0, &["warning", "solve.table", "checksum"]);
    assert_eq!(output.csv_rows()[0]["value"], "0");
}

#[test]
fn a_killed_solve_resumes_with_the_work_that_it_had_saved() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.spawn("solve 7x7 --checkpoint saved --threads 1 --memory 16MiB");
    wait_until(|| {
        read_saved_field(&sandbox, "facts").is_some_and(|facts| facts != serde_json::json!([]))
    });
    child.kill().unwrap();
    child.wait().unwrap();
    let before = read_saved_field(&sandbox, "nodes").unwrap().as_u64().unwrap();
    assert_eq!(get_node_count(&run_solve(&sandbox, "7x7 --nodes 1000 --threads 1")), before + 1000);
}

#[test]
fn sigkill_changes_no_value_and_leaves_no_temp_file() {
    let (sandbox, mut rng) = (Sandbox::new(), ChaCha8Rng::seed_from_u64(1));
    for _ in 0..20 {
        let mut child = sandbox.spawn("solve 4x5 --no-book --checkpoint saved --nodes 2e4");
        sleep(Duration::from_millis(rng.random_range(0..60)));
        child.kill().unwrap();
        assert!(matches!(child.wait().unwrap().code(), None | Some(0)));
    }
    assert_eq!(run_solve(&sandbox, "4x5")["value"], "0");
    assert_eq!(fs::read_dir(sandbox.path("saved")).unwrap().count(), 1);
}

#[test]
fn a_signal_saves_the_work() {
    for name in ["INT", "TERM"] {
        let sandbox = Sandbox::new();
        let child = sandbox.spawn("solve 7x7 --checkpoint saved --threads 1 --format csv");
        wait_until(|| read_saved_field(&sandbox, "nodes").is_some());
        let run = send_signal(child, name);
        assert_eq!(run.code, Some(130));
        assert_eq!(
            read_saved_field(&sandbox, "nodes").unwrap(),
            get_node_count(&crate::support::parse_csv(&run.stdout)[0])
        );
    }
}

#[test]
fn the_stored_sample_resumes() {
    let sandbox = Sandbox::new();
    sandbox.write(CHECKPOINT_PATH, fs::read(fixture_path("sample.checkpoint")).unwrap());
    let before = read_saved_field(&sandbox, "nodes").unwrap().as_u64().unwrap();
    let row = run_solve(&sandbox, "4x5");
    assert!(row["value"] == "0" && get_node_count(&row) > before);
}

#[test]
fn foreign_or_damaged_checkpoint_is_rejected_unmodified() {
    let (sandbox, sample) =
        (Sandbox::new(), fs::read_to_string(fixture_path("sample.checkpoint")).unwrap());
    for (file, board, cause) in [
        (sample.clone(), "3x4", "it is for 4x5 (general), not 3x4 (general)"),
        (sample.clone(), "4x5 --no-bonus", "not 4x5 (general, no bonus)"),
        (sample[..sample.len() / 2].to_owned(), "4x5", "damaged"),
        (sample.replacen("false", "true", 1), "4x5", "checksum"),
        (sample.replacen('1', "2", 1), "4x5", "format \"2\""),
        ("notes".to_owned(), "4x5", "not a checkpoint"),
    ] {
        sandbox.write(CHECKPOINT_PATH, &file);
        sandbox
            .run(&format!("solve {board} --no-book --checkpoint saved"))
            .assert_usage_error(&[CHECKPOINT_PATH, cause]);
        assert_eq!(sandbox.read(CHECKPOINT_PATH), file);
    }
}

#[test]
fn checkpoint_serves_later_and_transposed_positions() {
    let (sandbox, root) = (Sandbox::new(), "O..../...../...../.....");
    let first = run_solve(&sandbox, &format!("{root} --threads 1"));
    let contents = sandbox.read(CHECKPOINT_PATH);
    let transposed = run_solve(&sandbox, "...O/..../..../..../.... --threads 1");
    assert_eq!(transposed["value"], first["value"]);
    assert!(get_node_count(&transposed) < get_node_count(&first) / 2);

    let later = "O..../..O../...../.....";
    let expected = sandbox.run(&format!("solve {later} --format csv")).csv_rows().remove(0);
    assert_eq!(run_solve(&sandbox, later)["value"], expected["value"]);
    assert_eq!(sandbox.read(CHECKPOINT_PATH), contents);
    sandbox.run("solve 4x5 --checkpoint saved").assert_usage_error(&["not 4x5"]);
}
