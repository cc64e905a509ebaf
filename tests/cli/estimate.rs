//! `sos estimate`.

use crate::support::{Row, Sandbox, get_number, run_sos};

fn run_estimate(arguments: &str) -> Vec<Row> {
    let mut rows = run_sos(&format!("estimate {arguments} --format csv")).csv_rows();
    rows.iter_mut().for_each(|row| drop(row.remove("seconds")));
    rows
}

#[test]
fn the_seed_decides_the_games_and_threads_do_not() {
    let run =
        |options| run_estimate(&format!("5x5 --player careful,engine:300 --games 70 {options}"));
    let one = run("--threads 1");
    assert_eq!(one.iter().map(|row| &row["player"]).collect::<Vec<_>>(), ["careful", "engine:300"]);
    assert_eq!(one, run("--threads 3"));
    assert_ne!(one[0]["mean_margin"], run("--seed 2")[0]["mean_margin"]);
}

#[test]
fn each_of_three_or_more_seats_has_a_row_and_the_scores_add_up() {
    for rules in ["general", "simple", "reverse", "misere"] {
        let rows = run_estimate(&format!("5x6 --players 4 --games 500 --rules {rules}"));
        assert_eq!(rows.iter().map(|row| &row["seat"]).collect::<Vec<_>>(), ["1", "2", "3", "4"]);
        let total = |column| rows.iter().map(|row| get_number(row, column)).sum::<f64>();
        assert!((total("score") - 1.0).abs() < 1e-5 && total("mean_margin").abs() < 1e-5);
    }
}

#[test]
fn a_board_that_is_always_drawn_still_has_an_interval() {
    let row = &run_estimate("2x2 --games 100")[0];
    assert_eq!(row["draws"], "100");
    assert!(get_number(row, "score_low") < 0.49 && get_number(row, "margin_high") > 0.02);
}

#[test]
fn precision_sets_the_number_of_games_and_games_caps_it() {
    let row = &run_estimate("5x5 --precision 0.005")[0];
    assert!(get_number(row, "score_high") - get_number(row, "score_low") <= 0.01);
    assert!((20_000.0..30_000.0).contains(&get_number(row, "games")));
    assert_eq!(run_estimate("5x5 --precision 0.005 --games 150")[0]["games"], "150");
}

#[test]
fn perfect_play_reaches_the_value_in_many_distinct_games() {
    let row = &run_estimate("1x7 --player perfect --games 100")[0];
    assert_eq!((&*row["wins"], get_number(row, "mean_margin")), ("100", 1.0));
    assert!(get_number(row, "distinct_games") > 20.0);
}

#[test]
fn the_ladder_lists_players_by_strength() {
    let text = run_sos("estimate 1x5 --ladder --games 5").assert_success();
    let players: Vec<_> =
        text.lines().skip(3).flat_map(|line| line.split_whitespace().nth(1)).collect();
    assert_eq!(players.join(" "), "random greedy careful engine:1000 engine:10000 engine:100000");
}

#[test]
fn invalid_options_are_rejected() {
    for (arguments, cause) in [
        ("5x5 --games 0", "at least 1"),
        ("5x5 --games 1e12", "limit"),
        ("5x5 --precision 0", "0.0001"),
        ("5x5 --player clever", "not a player"),
        ("5x5 --player engine:0", "number of nodes"),
        ("5x5 --player perfect --players 3", "two players"),
        ("5x5 --player engine:1m --memory 1MiB", "--memory"),
        ("SOS.. --rules simple", "game is over"),
    ] {
        run_sos(&format!("estimate {arguments}")).assert_usage_error(&[cause]);
    }
}

#[test]
fn copies_of_one_game_get_no_interval() {
    let row = &run_estimate("S.S --player greedy --games 30")[0];
    assert_eq!([&row["distinct_games"], &row["score"]], ["1", "1.0"]);
    assert_eq!([&row["score_low"], &row["score_high"]], ["0.0", "1.0"]);
    assert!(get_number(row, "margin_low") <= -1.0 && get_number(row, "margin_high") >= 1.0);
    assert!(run_sos("estimate S.S --player greedy").assert_success().contains("no interval"));

    let sandbox = Sandbox::new();
    let sweep = "sweep 1x1 --no-exact --precision 0.05 --out out";
    assert!(sandbox.run(sweep).assert_success().contains(".50±?"));
    let rows = sandbox.read("out/estimates.csv");
    sandbox.run(sweep).assert_success();
    assert_eq!(sandbox.read("out/estimates.csv"), rows);
}
