//! Limits on memory and time, and input past the documented limits.
#![cfg(target_os = "linux")]

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Child;
use std::thread;

use crate::support::{CommandOutput, Sandbox, run_sos};

const MIB: u64 = 1 << 20;

fn read_peak_memory(child: &Child) -> u64 {
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    let line = status.lines().find(|line| line.starts_with("VmHWM:")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap() * 1024
}

/// Sends each batch of lines to `solve --file -`, and takes the peak memory once it is answered.
fn measure_peak_memory<const N: usize>(options: &str, batches: [String; N]) -> [u64; N] {
    let sandbox = Sandbox::new();
    let mut child = sandbox.spawn(&format!("solve --file - --format csv {options}"));
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines().skip(1);
    let peaks = batches.map(|batch| {
        thread::scope(|scope| {
            scope.spawn(|| child.stdin.as_ref().unwrap().write_all(batch.as_bytes()).unwrap());
            assert!(answers.nth(batch.lines().count() - 1).is_some());
        });
        read_peak_memory(&child)
    });
    CommandOutput::from(child.wait_with_output().unwrap()).assert_success();
    peaks
}

#[test]
fn a_long_list_streams_in_constant_memory() {
    let board = |number: u32| {
        let letter = |bit: u32| if number >> bit & 1 == 0 { 'S' } else { 'O' };
        let row = |first| (first..first + 9).map(letter).collect::<String>();
        format!("{}./{}.\n", row(0), row(9))
    };
    let batches = [0..10_000, 10_000..110_000].map(|numbers| numbers.map(board).collect());
    let [early, late] = measure_peak_memory("--memory 1MiB", batches);
    assert!(late < early + 3 * MIB, "{early} bytes grew to {late}");
}

#[test]
fn the_memory_limit_holds_on_any_number_of_threads() {
    for threads in [1, 64] {
        let options = format!("--memory 1MiB --nodes 100000 --threads {threads}");
        let [peak] = measure_peak_memory(&options, ["6x6\n1x60\n".to_owned()]);
        assert!(peak <= (1 + 64) * MIB, "{peak} bytes on {threads} threads");
    }
}

#[test]
fn memory_above_the_limit_is_rejected() {
    for command in ["solve", "analyze", "sweep"] {
        run_sos(&format!("{command} 3x3 --memory 999TiB"))
            .assert_usage_error(&["--memory", "more than"]);
    }
}

#[test]
fn a_slurm_allocation_limits_memory_and_threads() {
    let sandbox = Sandbox::new();
    let job = "SLURM_MEM_PER_CPU=200 SLURM_CPUS_PER_TASK=1 sos solve 1x3 --format csv";
    let row = &sandbox.shell(job).csv_rows()[0];
    assert!(row["memory"].parse::<u64>().unwrap() <= (200 - 64) * MIB);
    assert_eq!(row["threads"], "1");
    sandbox.shell(&format!("{job} --memory 300MiB")).assert_usage_error(&["--memory", "200"]);
}

#[test]
fn the_largest_boards_give_bounds_under_a_time_limit() {
    for board in ["32x32", "1x1024", "32x32 --rules reverse"] {
        let row = &run_sos(&format!("solve {board} --time 300ms --format csv")).csv_rows()[0];
        let [lower, upper] = ["lower", "upper"].map(|name| row[name].parse::<i32>().unwrap());
        // 32x32 has 3,720 lines, and no board has more.
        assert!(-3720 <= lower && lower <= upper && upper <= 3720, "{row:?}");
    }
    let rows = run_sos("analyze 32x32 --time 100ms --no-estimates --format csv").csv_rows();
    assert_eq!(rows.len(), 2048);
}

#[test]
fn endless_input_is_rejected_in_bounded_memory_and_time() {
    for (source, option, cause) in [
        ("yes . | tr -d '\\n'", "--file", "at most 65536 bytes"),
        ("yes . | tr -d '\\n'", "--grid", "at most 65536 bytes"),
        ("yes ....", "--grid", "1024 cells"),
        ("yes ''", "--grid", "too long"),
        ("yes ....", "--file", "--grid"),
        ("yes title", "--file", "`board` column"),
        ("(echo board; echo '\"'; yes)", "--file", "quote"),
        ("(echo board; echo '\"'; yes '')", "--file", "quote"),
    ] {
        let solve = format!("sos solve {option} - --threads 1 --memory 1MiB");
        let script = format!("ulimit -d 262144; ulimit -t 10; {source} | {solve}");
        Sandbox::new().shell(&script).assert_usage_error(&["standard input", cause]);
    }
}

#[test]
fn commands_shrink_or_fail_cleanly_under_an_address_space_limit() {
    let sandbox = Sandbox::new();
    let commands = [
        "solve 7x7 --nodes 1e5 --threads 8",
        "solve 20x20 --nodes 100",
        "solve 3x5 --players 3 --time 100ms",
        "solve 3x4 --certificate proof",
        "analyze 7x7 --nodes 1e4 --threads 8",
        "estimate 3x3 --games 1e8",
        "estimate 3x4 --player engine:1m --games 4 --threads 8",
        "estimate 3x4 --player perfect --games 4",
        "match 3x4 --first engine --second perfect --games 2 --no-log",
        "sweep 3x4 7x7 --verify --nodes 1e4 --games 100 --threads 8 --out run",
        "dataset 5x5 --positions 20 --threads 8",
    ];
    for mebibytes in [48, 70, 130, 270, 1100] {
        for command in commands {
            let output =
                sandbox.shell(&format!("ulimit -v {}; exec sos {command}", mebibytes << 10));
            let is_clean_error =
                matches!(output.code, Some(1 | 2)) && output.stderr.contains("memory");
            let may_fail =
                mebibytes < 1024 || command.contains("1e8") || command.contains("perfect");
            let context = format!("{command} in {mebibytes} MiB: {output:?}");
            assert!(output.code == Some(0) || (may_fail && is_clean_error), "{context}");
        }
    }
}
