//! `sos match`, `sos engine`, and bots that follow or violate the protocol.

use std::process::{Command, Stdio};

use crate::support::{CommandOutput, Row, SOS, Sandbox, parse_csv, run_sos, wait_until};

/// The start of a bot's script, which answers the handshake.
const HANDSHAKE: &str = "read _; echo ready";

/// Writes O in the first empty cell of a one-row board, after running `command`.
fn build_strip_bot(command: &str) -> String {
    format!(
        "while read _ board _; do {command}; board=${{board#board=}}; full=${{board%%.*}}; \
         echo O 1 $((${{#full}} + 1)); done"
    )
}

/// Plays `script` against a random player, and returns the output and its CSV row.
fn run_match(sandbox: &Sandbox, script: &str, options: &str) -> (CommandOutput, Row) {
    sandbox.write("bot.sh", script);
    let run = sandbox
        .run(&format!("match --first 'cmd:sh bot.sh' --second random --format csv {options}"));
    assert_eq!(run.code, Some(0), "{run:#?}");
    let row = parse_csv(&run.stdout).remove(0);
    (run, row)
}

/// Waits until the processes listed in the file `pids` have exited. A zombie counts as exited.
fn wait_for_exits(sandbox: &Sandbox) {
    let pids = sandbox.read("pids");
    assert!(!pids.is_empty());
    for pid in pids.split_whitespace() {
        let is_zombie = || {
            std::fs::read_to_string(format!("/proc/{pid}/stat"))
                .is_ok_and(|stat| stat.contains(") Z"))
        };
        wait_until(|| !signal_process("0", pid) || is_zombie());
    }
}

fn signal_process(name: &str, pid: &str) -> bool {
    let kill = Command::new("sh").args(["-c", &format!("kill -s {name} {pid}")]).output();
    kill.unwrap().status.success()
}

#[test]
fn sides_alternate_and_perfect_play_loses_nothing() {
    let row = run_sos("match 1x7 --first perfect --second perfect --games 10 --format csv")
        .csv_rows()
        .remove(0);
    let columns = ["wins", "draws", "losses", "score", "first_optimal_share", "first_mean_loss"];
    assert_eq!(columns.map(|name| &row[name]), ["5", "0", "5", "0.5", "1.0", "0.0"]);
    let row =
        &run_sos("match 1x7 --first perfect --second perfect --games 4 --seat 2 --format csv")
            .csv_rows()[0];
    assert_eq!(row["losses"], "4");
}

#[test]
fn only_moves_that_could_be_wrong_are_graded() {
    // The bot takes the point of S.S..S, and so gives one away. No later move of its can be wrong.
    let script = format!("{HANDSHAKE}; {}", build_strip_bot(":"));
    let (_, row) = run_match(&Sandbox::new(), &script, "S.S..S --seat 1 --games 3");
    let columns = ["graded_games", "first_decisions", "first_optimal_share", "first_mean_loss"];
    assert_eq!(columns.map(|name| &row[name]), ["3", "3", "0.0", "1.0"]);
}

#[test]
fn threads_change_neither_the_result_nor_the_log() {
    for players in ["careful --second greedy --games 700", "engine:50 --second random --games 9"] {
        let run_with_threads = |threads| {
            let sandbox = Sandbox::new();
            let text = sandbox
                .run(&format!("match 4x4 --players 3 --first {players} --threads {threads}"))
                .assert_success();
            (text, sandbox.read("match-1.sos"))
        };
        assert_eq!(run_with_threads(1), run_with_threads(5));
    }
}

#[test]
fn the_log_replays_to_the_reported_result() {
    let sandbox = Sandbox::new();
    let arguments =
        "match 3x3 --first greedy --second random --games 12 --log games.sos --format csv";
    let row = sandbox.run(arguments).csv_rows().remove(0);
    let review = |game| sandbox.run(&format!("review games.sos --game {game}")).assert_success();
    let reviews: Vec<_> = (1..=12).map(review).collect();
    let count = |phrase| reviews.iter().filter(|text| text.contains(phrase)).count().to_string();
    assert_eq!([&count("(greedy) wins"), &count("(random) wins")], [&row["wins"], &row["losses"]]);
    assert_ne!(row["wins"], "0");
    assert_eq!(sandbox.run("review games.sos").assert_success(), reviews.join("\n"));
    let rows = sandbox.run("review games.sos --format csv").csv_rows();
    assert_eq!((rows.len(), &*rows[9]["game"], &*rows[107]["game"]), (12 * 9, "2", "12"));
    sandbox.run("play --resume games.sos").assert_usage_error(&["--game"]);
    sandbox.run(arguments).assert_usage_error(&["games.sos exists"]);
}

#[test]
fn the_engine_plays_through_the_protocol() {
    let bot = format!("\"cmd:'{SOS}' engine --player perfect\"");
    let arguments =
        format!("match S../.../... --rules reverse --no-bonus --first {bot} --second random");
    let row = run_sos(&format!("{arguments} --games 6 --format csv")).csv_rows().remove(0);
    assert_eq!([&row["first_forfeits"], &row["first_optimal_share"]], ["0", "1.0"]);
}

#[test]
fn the_engine_answers_each_line_or_names_the_error() {
    let handshake = "sos version=1 rules=general bonus=true diagonals=true players=2 seat=1 seed=1";
    let send_requests =
        |lines: &str| Sandbox::new().run_with_input("engine", format!("{handshake}\r\n{lines}"));
    assert_eq!(send_requests("move board=S.S..S scores=0,0\n").assert_success(), "ready\nS@r1c2\n");
    send_requests("move board=SOS scores=0,0\n")
        .assert_usage_error(&["line 2", "the game is over"]);
    send_requests("move board=... scores=0\n")
        .assert_usage_error(&["line 2", "1 scores for 2 players"]);
    send_requests("go\n").assert_usage_error(&["line 2", "`sos` or `move`"]);
}

#[test]
fn protocol_violation_forfeits_the_game_and_the_match_continues() {
    for (script, limit, reason) in [
        ("sleep 600".to_owned(), "--startup 50ms", "hung: not ready after 50ms"),
        ("no-such-program".to_owned(), "", "not found"),
        ("echo hello".to_owned(), "", "answered `hello`, not `ready`"),
        (format!("{HANDSHAKE}; sleep 600"), "--timeout 50ms", "hung: no move after 50ms"),
        (
            format!("{HANDSHAKE}; sleep 600"),
            "--timeout 50ms --clock 10ms",
            "hung: no move after 60ms",
        ),
        (format!("{HANDSHAKE}; yes >&2"), "--timeout 50ms", "hung"),
        (
            format!("{HANDSHAKE}; echo oops >&2; exit 3"),
            "",
            "crashed (exit status: 3), saying `oops`",
        ),
        (HANDSHAKE.to_owned(), "", "quit early"),
        (format!("{HANDSHAKE}; read _; cat /dev/zero"), "", "flooded its output"),
        (
            format!("{HANDSHAKE}; read _; printf '\\033[2J\\377\\n'"),
            "",
            "answered `[2J\u{fffd}`, not a move",
        ),
        (format!("{HANDSHAKE}; read _; echo S@r1c1"), "", "illegal move S@r1c1: r1c1 is not empty"),
        (format!("{HANDSHAKE}; read _; echo S@r2c1"), "", "r2c1 is outside the 1x5 grid"),
    ] {
        let sandbox = Sandbox::new();
        let (run, row) = run_match(&sandbox, &script, &format!("O.... --games 2 {limit}"));
        assert_eq!([&row["losses"], &row["first_forfeits"]], ["2", "2"], "{script}");
        run.assert_exit_code(0, &["game 2: cmd:sh bot.sh forfeits", reason]);
        assert!(sandbox.run("review match-1.sos --game 2").assert_success().contains(reason));
    }
}

#[test]
fn no_process_outlives_its_game() {
    let helper = "sleep 600 & echo $$ $! >> pids";
    let mut scripts = vec![
        format!("trap '' TERM HUP; {helper}; {HANDSHAKE}; wait"),
        format!("{helper}; {HANDSHAKE}; {}; wait", build_strip_bot(":")),
    ];
    if cfg!(target_os = "linux") {
        scripts.push(format!("setsid {helper}; {HANDSHAKE}; wait"));
    }
    for script in scripts {
        let sandbox = Sandbox::new();
        run_match(&sandbox, &script, "1x3 --games 2 --timeout 300ms");
        wait_for_exits(&sandbox);
    }
}

#[test]
fn no_process_outlives_the_referee() {
    for (name, code) in [("INT", Some(130)), ("KILL", None)] {
        let sandbox = Sandbox::new();
        sandbox.write("bot.sh", "sleep 600 & echo $$ $! > new; mv new pids; wait");
        let mut command =
            sandbox.command("match 3x3 --first 'cmd:sh bot.sh' --second random --games 1");
        let mut referee = command.stderr(Stdio::null()).spawn().unwrap();
        wait_until(|| sandbox.path("pids").exists());
        assert!(signal_process(name, &referee.id().to_string()));
        assert_eq!(referee.wait().unwrap().code(), code);
        wait_for_exits(&sandbox);
    }
}

#[test]
fn start_up_is_not_thinking_time() {
    let script = format!("sleep 1.5; {HANDSHAKE}; {}", build_strip_bot(":"));
    let (_, row) = run_match(&Sandbox::new(), &script, "1x3 --games 1 --clock 1s --timeout 1ms");
    assert_eq!([&row["first_skips"], &row["first_forfeits"]], ["0", "0"]);
}

#[test]
fn a_late_move_is_a_skip_and_is_not_played_later() {
    let sandbox = Sandbox::new();
    let script = format!("{HANDSHAKE}; slow=1.2; {}", build_strip_bot("sleep $slow; slow=0"));
    let (_, row) = run_match(&sandbox, &script, "1x4 --games 1 --clock 1s");
    assert_eq!([&row["first_skips"], &row["first_forfeits"], &row["clock"]], ["1", "0", "1.0"]);
    assert!(sandbox.read("match-1.sos").contains("clock 1s\nskip\n"));
}

#[test]
fn impossible_matches_are_rejected() {
    let run_invalid = |options: &str| run_sos(&format!("match --second random {options}"));
    run_invalid("3x3 --first human").assert_usage_error(&["human", "cmd:COMMAND"]);
    run_invalid("3x3 --first cmd:").assert_usage_error(&["cmd:COMMAND"]);
    run_invalid("3x3 --first perfect --players 3").assert_usage_error(&["two players only"]);
    run_invalid("3x3 --first random --seat 3").assert_usage_error(&["--seat", "1 to 2"]);
    run_invalid("3x3 --first random --games 0").assert_usage_error(&["--games"]);
    run_invalid("3x3 --first random --log missing/games.sos")
        .assert_usage_error(&["missing/games.sos"]);
    run_invalid("SOS --first random").assert_usage_error(&["the game is over"]);
}

#[test]
fn the_clock_stops_a_search() {
    let arguments =
        "match 7x7 --first perfect --second engine:1e12 --games 1 --clock 20ms --format csv";
    let row = run_sos(arguments).csv_rows().remove(0);
    assert_eq!([&row["first_skips"], &row["second_skips"], &row["draws"]], ["1", "1", "1"]);
}

#[test]
fn a_clock_that_never_expires_changes_no_estimate() {
    let estimate = |clock| {
        let arguments = "estimate 3x4 --players 3 --player engine:50 --games 20 --format csv";
        run_sos(&format!("{arguments} {clock}")).csv_rows().remove(2)
    };
    let (timed, untimed) = (estimate("--clock 1h"), estimate(""));
    assert_eq!([&timed["clock"], &untimed["clock"]], ["3600.0", ""]);
    for column in ["wins", "draws", "mean_margin", "distinct_games"] {
        assert_eq!(timed[column], untimed[column]);
    }
}

#[test]
fn a_sweep_keeps_a_row_for_each_clock_and_command() {
    let sandbox = Sandbox::new();
    sandbox.write("bot.sh", format!("echo >> starts; {HANDSHAKE}; {}", build_strip_bot(":")));
    let sweep = "sweep 1x4 --no-exact --games 2 --out run --player 'careful,cmd:sh bot.sh a,b'";
    for clock in ["", "--clock 1h", "--clock 1h"] {
        sandbox.run(&format!("{sweep} {clock}")).assert_success();
    }
    let rows = parse_csv(&sandbox.read("run/estimates.csv"));
    let keys: Vec<_> =
        rows.iter().map(|row| format!("{} {}", row["player"], row["clock"])).collect();
    assert_eq!(
        keys,
        ["careful ", "careful 3600.0", "cmd:sh bot.sh a,b ", "cmd:sh bot.sh a,b 3600.0"]
    );
    assert_eq!(sandbox.read("starts").len(), 2 * 2 * 2, "two sweeps of two games with two seats");
}

#[test]
fn a_forfeit_is_never_counted_as_a_seats_advantage() {
    for command in ["estimate 3x3", "sweep 3x3 --no-exact --out run"] {
        let run = run_sos(&format!("{command} --player 'cmd:exit 3'"));
        run.assert_exit_code(1, &["cmd:exit 3 forfeits game 1 on 3x3", "crashed"]);
    }
}
