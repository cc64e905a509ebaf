//! `--out` must not destroy edits, inputs or finished results.
#![cfg(unix)]

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::thread::sleep;
use std::time::{Duration, SystemTime};

use crate::support::{
    CommandOutput, Sandbox, fixture_path, get_column, parse_csv, send_signal, wait_until,
};

fn read_column(sandbox: &Sandbox, name: &str, column: &str) -> Vec<String> {
    get_column(&parse_csv(&sandbox.read(name)), column)
}

fn count_files(sandbox: &Sandbox) -> usize {
    fs::read_dir(sandbox.path("")).unwrap().count()
}

/// Edits that a user might make to a file with this `extension`.
fn make_edits(original: &str, extension: &str) -> Vec<String> {
    let mut edits = vec![format!("{original}my note\n"), format!("my title\n{original}")];
    match extension {
        "csv" => {
            edits.push(original.replace('\n', ",\n").replacen(",\n", ",notes\n", 1));
            edits.push(original.replacen(",general,", ",general (checked by me),", 1));
        }
        "json" => edits.push(original.replacen('}', r#","note":"mine"}"#, 1)),
        _ => edits.push(original.replacen('\n', " (mine)\n", 1)),
    }
    edits
}

#[test]
fn every_command_replaces_its_own_output_unless_it_was_edited() {
    let sandbox = Sandbox::new();
    sandbox.run("sweep 1x7 3x3 --games 20 --out run").assert_success();
    sandbox.write("game.sos", fs::read(fixture_path("game-v1.sos")).unwrap());
    let row_formats = &["csv", "json", "txt"][..];
    for (command, extensions) in [
        ("solve 1x7", row_formats),
        ("solve 1x5 --players 3", row_formats),
        ("analyze 1x4", &["csv", "json", "txt", "svg"]),
        ("estimate 3x3 --games 9", row_formats),
        ("match 3x3 --first random --second greedy --games 9 --no-log", row_formats),
        ("review game.sos", row_formats),
        ("dataset 3x3 --positions 3", row_formats),
        ("tournament 3x3 --player random greedy --games 9", row_formats),
        ("table run", &["csv", "txt", "md", "tex", "svg", "html"]),
    ] {
        for extension in extensions {
            let name = format!("output.{extension}");
            let run = |options| sandbox.run(&format!("{command} --out {name} {options}"));
            run("--force").assert_success();
            run("").assert_success();
            let original = sandbox.read(&name);
            for edited in make_edits(&original, extension) {
                assert_ne!(edited, original, "{command} {extension}");
                sandbox.write(&name, &edited);
                run("").assert_usage_error(&[&name, "--force"]);
                assert_eq!(sandbox.read(&name), edited);
            }
        }
    }
}

#[test]
fn csv_of_the_first_release_is_replaced() {
    let sandbox = Sandbox::new();
    for (name, command) in [("exact.csv", "solve 1x3"), ("estimates.csv", "estimate 1x3")] {
        sandbox.write("old.csv", fs::read(fixture_path("results").join(name)).unwrap());
        sandbox.run(&format!("{command} --out old.csv")).assert_success();
        assert_eq!(read_column(&sandbox, "old.csv", "board"), ["1x3"]);
    }
}

#[test]
fn an_input_is_not_replaced_under_any_name() {
    let sandbox = Sandbox::new();
    for command in ["solve", "estimate"] {
        sandbox.run(&format!("{command} 1x7 --out b.csv --force")).assert_success();
        let original = sandbox.read("b.csv");
        for input in ["b.csv", "./b.csv", "- < b.csv"] {
            let output = sandbox.shell(&format!("sos {command} --file {input} --out b.csv"));
            output.assert_usage_error(&["b.csv is also the input"]);
        }
        assert_eq!(sandbox.read("b.csv"), original);
    }
}

#[test]
fn a_late_error_keeps_the_finished_rows() {
    let sandbox = Sandbox::new();
    sandbox.write("list", "1x7\n3x3\nS.X\n1x8\n");
    sandbox.run("solve --file list --out a.csv").assert_usage_error(&["line 3"]);
    assert_eq!(read_column(&sandbox, "a.csv", "board"), ["1x7", "3x3"]);
    sandbox.run("solve --file list --out a.json").assert_usage_error(&["line 3"]);
    assert_eq!(
        serde_json::from_str::<Vec<serde_json::Value>>(&sandbox.read("a.json")).unwrap().len(),
        2
    );
    let output = sandbox.run("estimate 3x3 --player careful,cmd:false --games 9 --out e.csv");
    output.assert_exit_code(1, &["forfeits"]);
    assert_eq!(read_column(&sandbox, "e.csv", "player"), ["careful"]);
}

#[test]
fn an_interrupted_rerun_goes_to_a_partial_file() {
    let sandbox = Sandbox::new();
    sandbox.run("solve 1x7 1x8 --out a.csv").assert_success();
    let original = sandbox.read("a.csv");
    let child = sandbox.spawn("solve 9x9 --threads 1 --memory 16MiB --out a.csv");
    wait_until(|| count_files(&sandbox) == 2);
    sleep(Duration::from_millis(1200));
    send_signal(child, "INT").assert_exit_code(130, &["a.partial-1.csv"]);
    assert_eq!(sandbox.read("a.csv"), original);
    assert_eq!(read_column(&sandbox, "a.partial-1.csv", "status"), ["bounded"]);
}

#[test]
fn a_file_edited_during_the_run_is_kept() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.spawn("solve --file - --out a.csv");
    child.stdin.as_mut().unwrap().write_all(b"1x7\n").unwrap();
    wait_until(|| count_files(&sandbox) == 1);
    sandbox.write("a.csv", "mine");
    CommandOutput::from(child.wait_with_output().unwrap()).assert_exit_code(0, &["a.new-1.csv"]);
    assert_eq!(sandbox.read("a.csv"), "mine");
    assert_eq!(read_column(&sandbox, "a.new-1.csv", "board"), ["1x7"]);
}

#[test]
fn the_output_of_a_long_run_is_backed_up() {
    let sandbox = Sandbox::new();
    sandbox.run("solve 1x7 --out a.csv").assert_success();
    let file = File::options().write(true).open(sandbox.path("a.csv")).unwrap();
    file.set_modified(SystemTime::now() + Duration::from_secs(3600)).unwrap();
    let has_creation_time = file.metadata().unwrap().created().is_ok();
    sandbox.run("solve 1x8 --out a.csv").assert_success();
    assert_eq!(read_column(&sandbox, "a.csv", "board"), ["1x8"]);
    if has_creation_time {
        assert_eq!(read_column(&sandbox, "a.backup-1.csv", "board"), ["1x7"]);
    }
}

#[test]
fn replacement_keeps_links_and_permissions_and_needs_a_complete_run() {
    let sandbox = Sandbox::new();
    for name in ["a.csv", "a.json", "a.txt"] {
        sandbox.run(&format!("solve 1x3 --out {name}")).assert_success();
        fs::set_permissions(sandbox.path(name), Permissions::from_mode(0o640)).unwrap();
        let link = format!("link-{name}");
        symlink(name, sandbox.path(&link)).unwrap();
        sandbox.run(&format!("solve 1x7 --out {link}")).assert_success();
        let output = sandbox.run_with_input(&format!("solve --file - --out {name}"), "1x4\n?");
        output.assert_usage_error(&["line 2"]);
        assert!(sandbox.read(name).contains("1x7"));
        assert_eq!(fs::metadata(sandbox.path(name)).unwrap().mode() & 0o777, 0o640);
    }
}
