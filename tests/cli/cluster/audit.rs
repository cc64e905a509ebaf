//! `sos cluster verify`.

use super::{finish_run_with_faults, plan_round, read_untimed_rows, run_task};
use crate::support::Sandbox;

const START: &str = "cluster verify book --dir run --workers 3 --no-slurm";

/// Writes a book whose only entry claims that 1x7 is no win, which is false.
fn write_false_book(upper_bound_entry: &str) -> Sandbox {
    let header =
        r#"{"board":"1x7","rules":"general","bonus":true,"diagonals":true,"lower":-9,"upper":0}"#;
    let (sandbox, body) = (Sandbox::new(), format!("sos book 1\n{header}\n{upper_bound_entry}\n"));
    sandbox.write("book", format!("{body}crc32 {:08x}\n", crc32fast::hash(body.as_bytes())));
    sandbox
}

#[test]
fn audit_reports_what_a_local_one_does() {
    let sandbox = Sandbox::new();
    sandbox.run("solve 4x4 --save-book book --leaf-nodes 20").assert_success();
    sandbox.run(START).assert_success();
    assert!(!sandbox.run("cluster status run").assert_success().contains("verified"));
    finish_run_with_faults(&sandbox);
    let expected = sandbox.run("verify book").assert_success();
    assert!(sandbox.run("cluster status run").assert_success().ends_with(&expected));
    let row = &read_untimed_rows(&sandbox, "run/exact.csv")[0];
    assert_eq!([&row["value"], &row["checked"], &row["source"]], ["0", "certificate", "book"]);

    sandbox.run(&format!("{START} --all")).assert_success();
    assert_eq!(plan_round(&sandbox), [""; 0], "proven leaves are not proven again");
}

#[test]
fn false_leaf_fails_the_run_and_writes_no_row() {
    let sandbox = write_false_book("1x7 <= 0 leaf 5");
    sandbox.run(START).assert_success();
    plan_round(&sandbox).iter().for_each(|task| run_task(&sandbox, task));
    for command in ["cluster next run", "cluster status run"] {
        sandbox.run(command).assert_exit_code(1, &["the book is wrong", "which is false"]);
    }
    assert!(read_untimed_rows(&sandbox, "run/exact.csv").is_empty());
}

#[test]
fn inconsistent_book_is_rejected_before_any_job() {
    let sandbox = write_false_book("1x7 <= 0");
    sandbox.run(START).assert_exit_code(1, &["book is wrong"]);
    assert!(!sandbox.path("run").exists());
}
