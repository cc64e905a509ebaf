//! `sos play` and `sos review`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use crate::support::{CommandOutput, Sandbox, fixture_path, run_sos};

/// The turns in a record.
fn list_turns(record: &str) -> Vec<&str> {
    record.lines().filter(|line| line.contains('@') || *line == "skip").collect()
}

/// Starts a game whose input stays open, types `input`, and returns once `phrase` is printed.
fn play_until(sandbox: &Sandbox, arguments: &str, input: &str, phrase: &str) -> Child {
    let mut command = sandbox.command(arguments);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(input.as_bytes()).unwrap();
    let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains(phrase)), "{phrase:?} never came");
    child
}

#[test]
fn two_people_play_a_whole_game() {
    let sandbox = Sandbox::new();
    let input = "s@R1C1\n1 3 S\nS 1 1\nS 9 9\nnonsense\nO 1 2\nO 1 4\nS 1 5\n";
    let text =
        sandbox.run_with_input("play 1x5 --first human:Ann --second human", input).assert_success();
    for phrase in [
        "r1c1 is not empty",
        "r9c9 is outside the 1x5 grid",
        "\"nonsense\" is not a move",
        "Player 1 (human:Ann) plays O@r1c2: +1 for r1c1-r1c3.",
        "    1  2  3  4  5\n1  1S 1O *S 2O 2S\n",
        "Score: Player 1 (human:Ann) 1, Player 2 (human) 1\nThe game is a draw.",
    ] {
        assert!(text.contains(phrase), "no {phrase:?} in {text}");
    }
    assert!(!text.contains('\x1b'));
    assert_eq!(list_turns(&sandbox.read("game-1.sos")).len(), 5);
}

#[test]
fn lines_are_coloured_where_colour_is_enabled() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("play S.S");
    command.env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR");
    assert!(
        CommandOutput::capture(command, "O 1 2\n").assert_success().contains("\x1b[36m\x1b[1mS")
    );
}

#[test]
fn hints_say_whether_they_are_proven() {
    let hint = |arguments| Sandbox::new().run_with_input(arguments, "hint\n").assert_success();
    assert!(hint("play S.S..S").contains("S@r1c2 is a best move, worth +1 from here on (proven)"));
    assert!(hint("play 3x3 --players 3").contains("(an estimate)"));
}

#[test]
fn undo_takes_back_the_replies_too() {
    let sandbox = Sandbox::new();
    let input = "undo\nO 1 1\nundo\nO 3 3\nsave copy.sos\n";
    let text = sandbox.run_with_input("play 3x3 --second careful", input).assert_success();
    assert!(text.contains("nothing to undo") && text.contains("O@r1c1.\n\n"), "{text}");
    let record = sandbox.read("copy.sos");
    assert_eq!((list_turns(&record)[0], list_turns(&record).len()), ("O@r3c3", 2));
}

#[test]
fn the_end_of_input_leaves_a_game_to_resume() {
    let sandbox = Sandbox::new();
    let start = "play 1x4 --rules simple --second human";
    assert!(
        sandbox
            .run_with_input(start, "S 1 1\nO 1 2")
            .assert_success()
            .contains("--resume game-1.sos")
    );
    let end = sandbox.run_with_input("play --resume game-1.sos", "S 1 3\n").assert_success();
    assert!(end.contains("Player 1 (human) wins."), "{end}");
    assert_eq!(list_turns(&sandbox.read("game-1.sos")), ["S@r1c1", "O@r1c2", "S@r1c3"]);
    sandbox.run("play --resume game-1.sos").assert_usage_error(&["game-1.sos", "the game is over"]);
}

#[test]
fn a_signal_loses_no_move() {
    for (signal, code) in [("INT", Some(130)), ("KILL", None)] {
        let sandbox = Sandbox::new();
        let mut child = play_until(&sandbox, "play 3x3 --second human", "S 2 2\n", "plays S@r2c2");
        let _input = child.stdin.take();
        Command::new("sh")
            .args(["-c", &format!("kill -s {signal} {}", child.id())])
            .status()
            .unwrap();
        assert_eq!(child.wait().unwrap().code(), code);
        assert_eq!(list_turns(&sandbox.read("game-1.sos")), ["S@r2c2"]);
    }
}

#[test]
fn human_timeout_skips_turns_until_the_game_ends() {
    let sandbox = Sandbox::new();
    let arguments = "play 3x3 --players 3 --second human --clock 20ms";
    play_until(&sandbox, arguments, "", "Everyone was skipped in a row").wait().unwrap();
    assert_eq!(list_turns(&sandbox.read("game-1.sos")), ["skip"; 3]);
}

#[test]
fn no_other_file_is_overwritten() {
    let (sandbox, notes) = (Sandbox::new(), "sos-game 1\nboard 3x3\nS 1 1 # my notes\n");
    sandbox.write("game-1.sos", notes);
    sandbox.run("play --save game-1.sos").assert_usage_error(&["game-1.sos exists"]);
    sandbox.run("play --save missing/game.sos").assert_usage_error(&["directory does not exist"]);
    let run = sandbox.run_with_input("play --resume game-1.sos", "save game-1.sos\nS 3 3\n");
    run.assert_exit_code(0, &["game-1.sos exists"]);
    assert_eq!(sandbox.read("game-1.sos"), notes);
    assert_eq!(list_turns(&sandbox.read("game-2.sos")), ["S@r1c1", "S@r3c3"]);
}

#[test]
fn a_command_in_a_record_is_never_run() {
    let sandbox = Sandbox::new();
    sandbox.write("game.sos", "sos-game 1\nboard 3x3\nplayer cmd:touch ran\nplayer random\n");
    sandbox.run("play --resume game.sos").assert_usage_error(&["cmd:touch ran", "--first"]);
    sandbox.run("play --resume game.sos --first careful").assert_success();
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn impossible_games_are_rejected() {
    run_sos("play SOS.. --rules simple").assert_usage_error(&["the game is over"]);
    run_sos("play --players 3 --second perfect").assert_usage_error(&["two players only"]);
    run_sos("play --player careful").assert_usage_error(&["--player once for each seat"]);
    run_sos("play --first nobody").assert_usage_error(&["nobody", "human"]);
}

#[test]
fn a_review_finds_the_cost_of_taking_a_point() {
    let sandbox = Sandbox::new();
    sandbox.write("game.sos", "sos-game 1\nboard S.S..S\nO@r1c2\nS@r1c4\n");
    let rows = sandbox.run("review game.sos --format csv").csv_rows();
    let columns = ["move", "status", "value", "best_value", "cost", "best_move", "estimated_cost"];
    assert_eq!(
        columns.map(|name| &rows[0][name]),
        ["O@r1c2", "exact", "0", "1", "1", "S@r1c2", ""]
    );
    assert_eq!(rows[1]["cost"], "0");
    assert!(
        sandbox
            .run("review game.sos")
            .assert_success()
            .contains("1 of 2 solved moves optimal, cost 1")
    );
}

#[test]
fn a_review_marks_its_estimates() {
    let arguments =
        format!("review '{}' --engine-nodes 100", fixture_path("game-v1.sos").display());
    assert!(run_sos(&arguments).assert_success().contains("~ marks the engine's estimate"));
    for row in run_sos(&format!("{arguments} --format csv")).csv_rows() {
        let status = if row["move"] == "skip" { "" } else { "estimated" };
        assert_eq!([&row["status"], &row["cost"], &row["value"]], [status, "", ""]);
    }
}

#[test]
fn a_review_names_the_line_of_an_illegal_move() {
    let run = Sandbox::new().run_with_input("review -", "sos-game 1\nboard 3x3\nS 1 1\nO 1 1\n");
    run.assert_usage_error(&["line 4", "r1c1 is not empty"]);
}

#[test]
fn the_resume_hint_quotes_its_path() {
    let output =
        Sandbox::new().run_with_input("play 3x3 --second human --save 'my game.sos'", "S 1 1\n");
    assert!(output.assert_success().contains("sos play --resume 'my game.sos'"));
}

#[test]
fn a_review_that_runs_out_of_time_prints_every_turn() {
    let sandbox = Sandbox::new();
    sandbox.run("match 9x9 --first careful --second careful --games 1").assert_success();
    let command = "review match-1.sos --nodes 1e15 --engine-nodes 1e15 --time 500ms --format csv";
    let rows = sandbox.run(command).csv_rows();
    assert_eq!(rows.len(), 81);
    assert_ne!(rows[0]["status"], "exact");
}
