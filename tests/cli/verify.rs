//! Certificates, from `sos solve --certificate` to `sos verify`.

use std::fs;

use crate::support::{Sandbox, encode_utf16, fixture_path};

fn read_sample() -> String {
    fs::read_to_string(fixture_path("sample.certificate")).unwrap()
}

#[test]
fn every_rule_set_gives_a_certificate_that_verifies() {
    let sandbox = Sandbox::new();
    let options = ["general", "general --no-bonus", "simple", "reverse", "misere --no-diagonals"];
    for (board, rules) in ["3x4", "S..#/.O../...S"].iter().flat_map(|b| options.map(|r| (b, r))) {
        let solve = format!("solve '{board}' --rules {rules} --certificate proof --format csv");
        let value: i32 = sandbox.run(&solve).csv_rows()[0]["value"].parse().unwrap();
        let output = sandbox.run("verify proof").assert_success();
        let value = if value == 0 { "0".into() } else { format!("{value:+}") };
        assert!(output.starts_with(&format!("verified: {board} (")), "{output}");
        assert!(output.contains(&format!("the value {value}\n")), "{output}");
    }
}

#[test]
fn stored_sample_verifies_in_any_encoding() {
    let (sandbox, windows) = (Sandbox::new(), read_sample().replace('\n', "\r\n"));
    for file in [
        read_sample().into_bytes(),
        format!("\u{feff}{windows}").into_bytes(),
        encode_utf16(&windows),
    ] {
        assert!(
            sandbox.run_with_input("verify -", file).assert_success().contains("has the value +1")
        );
    }
}

#[test]
fn false_certificate_is_rejected_with_its_cause() {
    let sandbox = Sandbox::new();
    sandbox.run("solve 1x7 --certificate proof").assert_success();
    let proof = sandbox.read("proof");
    let verify = |file: &str| sandbox.run_with_input("verify -", file);

    let wrong_value = proof.replace(r#""lower":1,"upper":1"#, r#""lower":2,"upper":2"#);
    verify(&wrong_value)
        .assert_exit_code(1, &["does not prove that 1x7 (general) has the value +2"]);
    let header: Vec<_> = proof.lines().take(2).collect();
    verify(&(header.join("\n") + "\nend\n")).assert_exit_code(1, &["its entries do not show"]);
    verify(&proof.replace("end", "x\nend")).assert_exit_code(1, &["is not an entry"]);
    verify(&proof[..proof.len() - 6]).assert_exit_code(1, &["cut short"]);
    verify(&proof.replace("1x7", "1x8")).assert_exit_code(1, &["does not prove that 1x8"]);
    verify(&proof.replace("general", "reverse")).assert_exit_code(1, &["does not prove"]);
    sandbox.run("verify proof --board 1x8").assert_exit_code(1, &["is about 1x7, not 1x8"]);
    sandbox.run("verify proof --board 1x7").assert_success();
}

#[test]
fn other_files_are_bad_input() {
    let sandbox = Sandbox::new();
    sandbox.run("verify missing").assert_usage_error(&["missing"]);
    sandbox.run_with_input("verify -", "board,value\n").assert_usage_error(&["not a certificate"]);
    sandbox.run_with_input("verify -", &read_sample()[..40]).assert_usage_error(&["line 2"]);
    sandbox.run("verify /dev/zero").assert_usage_error(&["/dev/zero"]);
}

#[test]
fn time_limit_stops_the_certificate_and_still_prints_the_bounds() {
    // No bound beyond the lemmas is proven for 9×9 in this time, so nothing remains to certify.
    let sandbox = Sandbox::new();
    let output = sandbox.run("solve 9x9 --rules simple --time 200ms --certificate proof");
    assert!(output.assert_success().contains("certificate"));
    sandbox.run("verify proof").assert_success();

    // The checkpoint supplies the value at once, and its proof takes longer than a nanosecond.
    sandbox.run("solve S..../...../...../..... --checkpoint saved").assert_success();
    let output = sandbox
        .run("solve S..../...../...../..... --checkpoint saved --time 1ns --certificate late");
    output.assert_exit_code(1, &["no certificate was written", "--time"]);
    assert!(output.stdout.contains("Value") && !sandbox.path("late").exists());
}

#[test]
fn time_limit_stops_verification() {
    let sandbox = Sandbox::new();
    for name in ["sample.certificate", "sample-v2.certificate"] {
        sandbox.write(name, fs::read(fixture_path(name)).unwrap());
        sandbox.run(&format!("verify {name} --time 1ns")).assert_exit_code(1, &["time ran out"]);
        sandbox.run(&format!("verify {name} --time 1h --threads 3")).assert_success();
    }
}
