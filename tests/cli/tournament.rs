//! `sos tournament`.

use std::fs;

use crate::support::{Row, Sandbox, get_column, get_number, run_sos};

const PLAYERS: &str = "--player r=random --player c=careful --player g=greedy";

/// Runs a tournament on 6x6, and returns its rows without the column that depends on timing.
fn run_tournament(sandbox: &Sandbox, options: &str) -> Vec<Row> {
    let mut rows = sandbox.run(&format!("tournament 6x6 --format csv {options}")).csv_rows();
    rows.iter_mut().for_each(|row| drop(row.remove("seconds_per_move")));
    rows
}

#[test]
fn players_are_ranked_by_strength_with_separate_intervals() {
    let sandbox = Sandbox::new();
    let csv =
        sandbox.run(&format!("tournament 6x6 {PLAYERS} --games 200 --format csv")).assert_success();
    assert!(csv.starts_with("name,games,score,elo,elo_low,elo_high,"));
    let rows = crate::support::parse_csv(&csv);
    assert_eq!(get_column(&rows, "name"), ["c", "g", "r"]);
    assert_eq!(get_column(&rows, "games"), ["400"; 3]);
    assert!(
        rows.is_sorted_by(|a, b| get_number(a, "elo_low") > get_number(b, "elo_high")),
        "{csv}"
    );
    assert!(rows.iter().map(|row| get_number(row, "elo")).sum::<f64>().abs() < 1e-3);
    assert!(rows.iter().all(|row| get_number(row, "seconds_per_move") > 0.0));

    let pairs = run_tournament(&sandbox, &format!("{PLAYERS} --games 200 --by-pair"));
    assert_eq!(pairs.len(), 6);
    for row in &rows {
        let own_pairs = pairs.iter().filter(|pair| pair["name"] == row["name"]);
        let mean_score = own_pairs.map(|pair| get_number(pair, "score")).sum::<f64>() / 2.0;
        assert!((mean_score - get_number(row, "score")).abs() < 1e-5);
    }
}

#[test]
fn a_resumed_or_extended_tournament_equals_an_unbroken_one() {
    let expected = run_tournament(&Sandbox::new(), &format!("{PLAYERS} --games 20 --threads 1"));
    let sandbox = Sandbox::new();
    run_tournament(&sandbox, "--player g=greedy r=random --games 10 --threads 3");
    let log = fs::read_dir(sandbox.path("tournament")).unwrap().next().unwrap().unwrap().path();
    let text = fs::read(&log).unwrap();
    // As after a kill: the log ends in the middle of its last game.
    fs::write(&log, &text[..text.len() - 30]).unwrap();
    let output = sandbox.run(&format!("tournament 6x6 {PLAYERS} --games 20"));
    output.assert_exit_code(0, &["9 games were read"]);
    assert_eq!(run_tournament(&sandbox, &format!("{PLAYERS} --games 20")), expected);
    let other_seed = sandbox.run(&format!("tournament 6x6 {PLAYERS} --games 20 --seed 2"));
    assert_eq!((other_seed.code, &*other_seed.stderr), (Some(0), ""), "no log is reused");
}

#[test]
#[cfg(unix)]
fn an_interrupted_tournament_says_how_to_resume() {
    use crate::support::{send_signal, wait_until};
    let sandbox = Sandbox::new();
    let child = sandbox.spawn(&format!("tournament 9x9 {PLAYERS} --games 1e7 --threads 1"));
    wait_until(|| fs::read_dir(sandbox.path("tournament")).is_ok_and(|mut it| it.next().is_some()));
    let output = send_signal(child, "INT");
    output.assert_exit_code(130, &["the same command resumes"]);
    assert_eq!(output.stdout, "");
}

#[test]
#[cfg(unix)]
fn forfeits_are_counted_and_a_missing_bot_is_an_error() {
    let sandbox = Sandbox::new();
    let broken = "--player '+a=cmd:read _; echo ready; read _; echo no' --player 'b=cmd:X=1 exit'";
    let rows = run_tournament(&sandbox, &format!("{broken} --player random --games 4"));
    assert_eq!(get_column(&rows, "name"), ["random", "'+a", "b"]);
    assert_eq!(get_column(&rows, "rank"), ["1", "2", "2"]);
    assert_eq!(get_column(&rows, "forfeits"), ["0", "6", "6"]);
    assert_eq!(get_column(&rows, "games"), ["8", "4", "4"]);
    sandbox.run(&format!("tournament 3x3 {broken} --games 4")).assert_exit_code(1, &["no player"]);
    let output = sandbox.run("tournament 3x3 --player random x=cmd:./missing");
    output.assert_usage_error(&["./missing"]);
}

#[test]
fn copies_of_one_game_do_not_narrow_the_intervals() {
    let get_width = |games| {
        let command =
            format!("tournament S.S --player greedy careful --games {games} --format csv");
        let row = &run_sos(&command).csv_rows()[0];
        get_number(row, "elo_high") - get_number(row, "elo_low")
    };
    assert!((get_width(1000) - get_width(10)).abs() < 1e-3);
}

#[test]
fn invalid_players_are_rejected() {
    for (players, cause) in [
        ("random", "not 1"),
        ("random random", "two players are named random"),
        ("random =greedy", "empty"),
        ("random a=clever", "not a player"),
    ] {
        run_sos(&format!("tournament 3x3 --player {players}")).assert_usage_error(&[cause]);
    }
}
