//! Runs that version 0.1.0 left in the middle of a round must resume.

use super::{finish_run, plan_round, read_untimed_rows};
use crate::support::{Sandbox, fixture_path, get_column};

/// Copies a run from `tests/data/cluster-v1` to `run/`.
fn copy_sample(name: &str) -> Sandbox {
    let (sandbox, source) = (Sandbox::new(), fixture_path("cluster-v1").join(name));
    let source = shlex::try_quote(source.to_str().unwrap()).unwrap();
    sandbox.shell(&format!("cp -r {source} run")).assert_success();
    sandbox
}

#[test]
fn version_1_solve_resumes() {
    let sandbox = copy_sample("solve");
    let status = sandbox.run("cluster status run").assert_success();
    assert!(status.contains("3, with 18 of 26 units") && status.contains("[-15, 0]"), "{status}");
    finish_run(&sandbox);
    assert_eq!(get_column(&read_untimed_rows(&sandbox, "run/exact.csv"), "value"), ["0"]);
}

#[test]
fn version_1_sweep_resumes_without_the_games_of_the_old_engine() {
    let sandbox = copy_sample("sweep");
    finish_run(&sandbox);
    let rows = read_untimed_rows(&sandbox, "run/estimates.csv");
    assert_eq!(get_column(&rows, "games"), ["20"; 4]);
    let local = "sweep 1x4 1x7 --no-exact --player engine:100 --games 20 --out local";
    sandbox.run(local).assert_success();
    assert!(
        read_untimed_rows(&sandbox, "local/estimates.csv").iter().all(|row| rows.contains(row))
    );
    let careful = rows.iter().find(|row| row["player"] == "careful" && row["cols"] == "7").unwrap();
    assert_eq!((&*careful["wins"], &*careful["draws"]), ("4", "16"));
}

#[test]
fn version_1_slurm_sweep_keeps_its_reports() {
    let sandbox = copy_sample("scheduled");
    let start = "cluster sweep 1x4 1x7 --verify --time 1m --player careful --precision 0.1";
    sandbox.write("bin/squeue", "#!/bin/sh\n");
    let script = format!("chmod +x bin/*; PATH=$PWD/bin:$PATH sos {start} --dir run --no-slurm");
    sandbox.shell(&script).assert_success();
    assert_eq!(plan_round(&sandbox), [""; 0]);
    assert_eq!(get_column(&read_untimed_rows(&sandbox, "run/exact.csv"), "value"), ["0", "1"]);
    assert_eq!(read_untimed_rows(&sandbox, "run/estimates.csv").len(), 2);
}
