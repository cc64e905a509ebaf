//! `sos cluster` without Slurm. `slurm` uses mock commands, and `.ci/cluster` a real cluster.
#![cfg(unix)]

mod audit;
mod formats;
mod slurm;

use std::io::{BufRead, BufReader};
use std::process::Child;
use std::time::Duration;

use crate::support::{Row, Sandbox, parse_csv, run_sos, send_signal};

/// Opens the next round of the run in `run/`, and returns its task files.
fn plan_round(sandbox: &Sandbox) -> Vec<String> {
    sandbox.run("cluster next run").assert_success().lines().map(String::from).collect()
}

fn run_task(sandbox: &Sandbox, task: &str) {
    sandbox.run(&format!("cluster work {task} --threads 1 --memory 64MiB")).assert_success();
}

fn finish_run(sandbox: &Sandbox) {
    while let tasks @ [_, ..] = &plan_round(sandbox)[..] {
        tasks.iter().for_each(|task| run_task(sandbox, task));
    }
}

/// Finishes the run, with one task of the first round lost and another run twice.
fn finish_run_with_faults(sandbox: &Sandbox) {
    let tasks = plan_round(sandbox);
    for task in tasks[1..].iter().chain(&tasks[1..2]) {
        run_task(sandbox, task);
    }
    finish_run(sandbox);
}

fn read_untimed_rows(sandbox: &Sandbox, name: &str) -> Vec<Row> {
    let mut rows = parse_csv(&sandbox.read(name));
    rows.iter_mut().for_each(|row| drop(row.remove("seconds")));
    rows
}

/// Sends `signal` to a `worker` once it is searching, and returns the name of its first unit.
fn interrupt_first_unit(mut worker: Child, signal: &str) -> String {
    let mut log = BufReader::new(worker.stderr.take().unwrap()).lines();
    let unit = log.next().unwrap().unwrap();
    // The unit is logged just before its search starts, which nothing announces.
    std::thread::sleep(Duration::from_secs(1));
    send_signal(worker, signal);
    unit
}

#[test]
fn sweep_writes_the_files_of_a_local_run() {
    for games in ["--games 2500", "--precision 0.05"] {
        let sandbox = Sandbox::new();
        let sweep = format!(
            "sweep 1x7 3x4 7x7 --rules general,simple --nodes 1e4 --verify --player careful {games}"
        );
        sandbox.run(&format!("{sweep} --out local --threads 1 --memory 64MiB")).assert_success();
        sandbox.run(&format!("cluster {sweep} --dir run --workers 3 --no-slurm")).assert_success();
        finish_run_with_faults(&sandbox);
        for file in ["exact.csv", "estimates.csv"] {
            let rows = read_untimed_rows(&sandbox, &format!("run/{file}"));
            assert_eq!(rows.len(), 6);
            assert_eq!(rows, read_untimed_rows(&sandbox, &format!("local/{file}")));
        }
    }
}

#[test]
fn solve_finds_the_value_and_a_best_move() {
    for board in ["4x4", "..../..../S...", "1x16 --rules simple", "3x4 --rules reverse"] {
        let sandbox = Sandbox::new();
        let options = "--dir run --workers 3 --unit-nodes 300 --no-slurm";
        sandbox.run(&format!("cluster solve {board} {options}")).assert_success();
        finish_run(&sandbox);
        let row = &parse_csv(&sandbox.read("run/exact.csv"))[0];
        let moves = run_sos(&format!("analyze {board} --format csv")).csv_rows();
        let best = moves.iter().find(|mv| mv["move"] == row["best_move"]).unwrap();
        assert_eq!((&best["value"], best["optimal"].as_str()), (&row["value"], "true"));
        assert!(sandbox.run("cluster status run").assert_success().contains("finished"));
    }
}

#[test]
fn solve_stops_at_its_budget_and_resumes_under_a_larger_one() {
    let sandbox = Sandbox::new();
    let start = "cluster solve 4x5 --dir run --workers 2 --no-slurm";
    sandbox.run(&format!("{start} --unit-nodes 10 --nodes 1")).assert_success();
    finish_run_with_faults(&sandbox);
    let row = &parse_csv(&sandbox.read("run/exact.csv"))[0];
    assert_eq!((&*row["status"], &*row["best_move"]), ("bounded", ""));
    sandbox.run(start).assert_success();
    finish_run_with_faults(&sandbox);
    assert_eq!(parse_csv(&sandbox.read("run/exact.csv"))[0]["value"], "0");
}

#[test]
fn sigterm_splits_a_test_and_sigint_does_not() {
    let sandbox = Sandbox::new();
    sandbox.run("cluster solve 7x7 --dir run --workers 1 --no-slurm").assert_success();
    let [first, second, third] = ["INT", "TERM", "INT"].map(|signal| {
        let command = format!("cluster work {} --threads 1", plan_round(&sandbox)[0]);
        interrupt_first_unit(sandbox.spawn(&command), signal)
    });
    assert_eq!(first, second);
    assert_ne!(second, third);
}

#[test]
fn board_with_a_growing_checkpoint_outlasts_any_number_of_jobs() {
    let sandbox = Sandbox::new();
    let start = "cluster sweep 7x7 --no-estimates --dir run --no-slurm";
    sandbox.run(&format!("{start} --time 10h")).assert_success();
    // A known minimum of nodes keeps the last assertion independent of the machine's speed.
    let seed = "sweep 7x7 --no-estimates --nodes 10000 --threads 1 --checkpoint run/checkpoints";
    sandbox.run(&format!("{seed} --out seed")).assert_success();
    let load_node_count = || {
        let command = "sweep 7x7 --no-estimates --nodes 1 --checkpoint copy --out totals";
        sandbox.shell(&format!("cp -r run/checkpoints copy; sos {command}")).assert_success();
        parse_csv(&sandbox.read("totals/exact.csv"))[0]["nodes"].parse::<u64>().unwrap()
    };
    for _ in 0..5 {
        let command = format!("cluster work {} --threads 1", plan_round(&sandbox)[0]);
        interrupt_first_unit(sandbox.spawn(&command), "TERM");
    }
    assert_eq!(plan_round(&sandbox).len(), 1);

    // The budget counts the nodes of all jobs, so the last job only searches the remainder.
    let spent = load_node_count();
    let budget = spent + 100;
    sandbox.run(&format!("{start} --nodes {budget}")).assert_success();
    finish_run(&sandbox);
    let row = &parse_csv(&sandbox.read("run/exact.csv"))[0];
    assert_eq!(row["node_budget"], budget.to_string());
    assert!((budget..2 * spent).contains(&row["nodes"].parse().unwrap()), "{row:?}");
}

#[test]
fn reports_of_another_board_or_format_are_rejected() {
    let (ours, theirs) = (Sandbox::new(), Sandbox::new());
    ours.run("cluster solve 4x5 --dir run --workers 1 --no-slurm").assert_success();
    theirs
        .run("cluster solve 4x4 --rules reverse --dir run --workers 1 --no-slurm")
        .assert_success();
    ours.run("cluster solve 5x5 --dir run --no-slurm")
        .assert_usage_error(&["4x5 (general), not", "5x5"]);
    ours.run("cluster sweep --dir run --no-slurm").assert_usage_error(&["not a sweep"]);
    plan_round(&ours);
    run_task(&theirs, &plan_round(&theirs)[0]);
    let name = "run/round-001/task-0.report";
    let report = theirs.read(name);
    for (contents, cause) in [
        (report.clone(), "4x4 (reverse)"),
        (report.replacen('1', "2", 1), "format \"2\""),
        (report[..100].to_owned(), "damaged"),
    ] {
        ours.write(name, &contents);
        ours.run("cluster next run").assert_usage_error(&["task-0.report", cause]);
        assert_eq!(ours.read(name), contents);
    }
    ours.run("cluster status .").assert_usage_error(&["holds no run"]);
}

#[test]
fn only_the_files_of_a_wrapped_run_have_the_rule_and_its_version() {
    for (option, expected) in [("", "0"), ("--wrap", "-1")] {
        let sandbox = Sandbox::new();
        sandbox
            .run(&format!("cluster solve 3x4 {option} --dir run --workers 2 --no-slurm"))
            .assert_success();
        let tasks = plan_round(&sandbox);
        run_task(&sandbox, &tasks[0]);
        for name in ["run/cluster.state", &tasks[0], &format!("{}.report", tasks[0])] {
            let text = sandbox.read(name);
            let (version, object) = text.split_once('\n').unwrap();
            assert_eq!(
                [version.ends_with("-wrapped"), object.contains(r#""wrap""#)],
                [!option.is_empty(); 2]
            );
        }
        finish_run(&sandbox);
        assert_eq!(parse_csv(&sandbox.read("run/exact.csv"))[0]["value"], expected);
    }
}
