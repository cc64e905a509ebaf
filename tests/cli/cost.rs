//! `solve --dry-run`, and the warning before a long solve.

use std::io::{BufRead, BufReader};

use crate::support::{Sandbox, get_number, run_sos, send_signal};

#[test]
fn dry_run_gives_the_true_cost_of_a_small_board_and_a_huge_one_for_a_large_board() {
    let output = run_sos("solve 3x5 8x8 32x32 --dry-run --threads 1 --format csv");
    assert!(output.stdout.starts_with("board,predicted_nodes,predicted_seconds\n"), "{output:?}");
    let rows = output.csv_rows();
    let expected =
        get_number(&run_sos("solve 3x5 --threads 1 --format csv").csv_rows()[0], "nodes");
    let predicted: u64 = rows[0]["predicted_nodes"].parse().unwrap();
    assert!((predicted as f64 / expected - 1.0).abs() <= 0.05, "{predicted}, not {expected}");
    for (row, min_nodes) in rows[1..].iter().zip([1e12, 1e100]) {
        let (nodes, seconds) =
            (get_number(row, "predicted_nodes"), get_number(row, "predicted_seconds"));
        assert!(nodes > min_nodes && seconds > 1e5 && seconds.is_finite(), "{row:?}");
    }
}

#[test]
fn dry_run_counts_a_book_and_writes_no_proof() {
    assert_eq!(run_sos("solve 5x5 --dry-run --format csv").csv_rows()[0]["predicted_nodes"], "0");
    for option in ["--checkpoint saved", "--save-book a.book", "--certificate a", "--players 3"] {
        run_sos(&format!("solve 3x3 --dry-run {option}")).assert_usage_error(&["--dry-run"]);
    }
}

#[test]
fn long_solve_is_announced_unless_it_has_a_budget() {
    let sandbox = Sandbox::new();
    for options in ["", "--save-book 8x8.book"] {
        let mut child = sandbox.spawn(&format!("solve 8x8 --threads 1 {options}"));
        let mut line = String::new();
        BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        send_signal(child, "INT");
        assert!(line.starts_with("warning: this solve is predicted to take about"), "{line}");
    }
    assert_eq!(sandbox.run("solve 8x8 --threads 1 --time 2s").stderr, "");
}
