//! Resuming `sos match`, and matches that have no valid result.

use crate::support::{Sandbox, run_sos, send_signal, wait_until};

#[test]
fn match_resumes_from_a_log_that_is_cut_anywhere() {
    for players in ["--first careful --second random", "--first engine:50 --second greedy"] {
        let (sandbox, command) = (Sandbox::new(), format!("match 3x4 {players} --games 5"));
        let expected = sandbox.run(&format!("{command} --log whole.sos")).assert_success();
        let log = sandbox.read("whole.sos");
        for length in (11..log.len()).step_by(61).chain([0, log.len() - 1, log.len()]) {
            sandbox.write("cut.sos", &log[..length]);
            let actual = sandbox.run(&format!("{command} --resume cut.sos")).assert_success();
            assert_eq!((&actual, &sandbox.read("cut.sos")), (&expected, &log), "{length} bytes");
        }
    }
}

#[test]
fn interrupted_match_names_its_log_and_resumes() {
    let sandbox = Sandbox::new();
    let command = "match 7x7 --first engine:300 --second careful --format csv";
    let child = sandbox.spawn(&format!("{command} --games 1e6 --log 'my games.sos'"));
    wait_until(|| sandbox.path("my games.sos").metadata().is_ok_and(|file| file.len() > 0));
    send_signal(child, "INT").assert_exit_code(130, &["--resume 'my games.sos'"]);
    let games = sandbox.read("my games.sos").matches("sos-game").count() + 2;
    sandbox.run(&format!("{command} --games {games} --resume 'my games.sos'")).assert_success();
    sandbox.run(&format!("{command} --games {games} --log whole.sos")).assert_success();
    assert_eq!(sandbox.read("my games.sos"), sandbox.read("whole.sos"));
}

#[test]
fn another_match_or_file_is_not_resumed_or_changed() {
    let (sandbox, command) = (Sandbox::new(), "match 3x3 --first careful --second random");
    sandbox.run(&format!("{command} --games 3 --log games.sos")).assert_success();
    let log = sandbox.read("games.sos");
    for (option, expected) in
        [("--seed 2", "seed 2"), ("--no-bonus", "bonus false"), ("--seat 1", "player careful")]
    {
        let output = sandbox.run(&format!("{command} --resume games.sos {option}"));
        output.assert_usage_error(&["games.sos", "another match", expected]);
    }
    let rows =
        sandbox.run(&format!("{command} --games 2 --resume games.sos --format csv")).csv_rows();
    assert_eq!((&*rows[0]["games"], sandbox.read("games.sos")), ("2", log));
    sandbox.write("notes.txt", "my notes");
    sandbox.run(&format!("{command} --resume notes.txt")).assert_usage_error(&["line 1"]);
    assert_eq!(sandbox.read("notes.txt"), "my notes");
    sandbox.run(&format!("{command} --resume missing.sos")).assert_usage_error(&["missing.sos"]);
}

#[test]
fn bots_that_cannot_start_give_no_result() {
    let sandbox = Sandbox::new();
    let output = sandbox.run("match 3x3 --first cmd:no-such-bot --second careful");
    output.assert_usage_error(&["cmd:no-such-bot could not be started", "not found"]);
    assert!(!sandbox.path("match-1.sos").exists());
    let output = sandbox.run("match 3x3 --first 'cmd:sh a.sh' --second 'cmd:sh b.sh' --games 4");
    output.assert_exit_code(1, &["every game was forfeited"]);
    assert_eq!(output.stdout, "");
}

#[test]
fn copies_of_one_game_get_no_interval() {
    let command = "match S.S --first greedy --second greedy --games 30";
    let row = run_sos(&format!("{command} --format csv")).csv_rows().remove(0);
    assert_eq!(
        ["distinct_games", "score_low", "score_high"].map(|name| &row[name]),
        ["1", "0.0", "1.0"]
    );
    assert!(run_sos(command).assert_success().contains("no interval"));
}

#[test]
fn perfect_player_fits_in_little_memory() {
    let command =
        "match 1x3 --first perfect --second perfect --games 2 --memory 64MiB --format csv";
    assert_eq!(run_sos(command).csv_rows()[0]["draws"], "2");
}
