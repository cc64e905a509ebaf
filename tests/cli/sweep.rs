//! `sos sweep`.

use crate::support::{Row, Sandbox, get_column, parse_csv};

const EXACT: &str = "out/exact.csv";
const ESTIMATES: &str = "out/estimates.csv";

/// Runs a sweep into `out`, and returns the rows of one of its files.
#[track_caller]
fn run_sweep(sandbox: &Sandbox, arguments: &str, file: &str) -> Vec<Row> {
    sandbox.run(&format!("sweep --out out {arguments}")).assert_success();
    parse_csv(&sandbox.read(file))
}

#[test]
fn a_sweep_writes_both_files_and_shows_the_table() {
    let sandbox = Sandbox::new();
    let table = sandbox.run("sweep --rows 1 --cols 6..7 --games 100").assert_success();
    assert!(table.contains("+1"), "{table}");
    let exact = parse_csv(&sandbox.read("results/local/exact.csv"));
    assert_eq!(get_column(&exact, "value"), ["0", "1"]);
    assert!(sandbox.read("results/local/estimates.csv").starts_with(
        "rows,cols,rules,bonus,diagonals,players,seat,player,seed,games,distinct_games,wins,draws,\
         losses,score,score_low,score_high,mean_margin,margin_low,margin_high,seconds,"
    ));
}

#[test]
fn ranges_have_many_spellings_and_a_transpose_is_done_once() {
    for range in ["1-3", "1..3", "1..=3", "1,2,3", "'3, 1 - 2'"] {
        let arguments = format!("--rows {range} --cols 2..3 --nodes 1 --no-estimates");
        let boards = get_column(&run_sweep(&Sandbox::new(), &arguments, EXACT), "board");
        assert_eq!(boards, ["1x2", "1x3", "2x2", "2x3", "3x3"]);
    }
    let rows = run_sweep(&Sandbox::new(), "--max-cells 6 --no-estimates", EXACT);
    assert_eq!(get_column(&rows, "board"), ["1x3", "1x4", "1x5", "1x6", "2x3"]);
}

#[test]
fn every_rule_set_player_and_seat_gets_its_row() {
    let sandbox = Sandbox::new();
    let arguments = "3x3 --rules simple,general,Simple --player careful,random --games 50";
    let rows = run_sweep(&sandbox, arguments, ESTIMATES);
    assert_eq!(get_column(&rows, "rules"), ["general", "general", "simple", "simple"]);
    assert_eq!(get_column(&rows, "bonus"), ["true", "true", "false", "false"]);
    let rows = run_sweep(&sandbox, "3x3 --players 3 --games 50", ESTIMATES);
    assert_eq!(get_column(&rows, "seat"), ["1", "1", "1", "2", "3", "1", "1"]);
    assert_eq!(run_sweep(&sandbox, "3x3 --games 50 --seed 2", ESTIMATES).len(), 8);
    assert_eq!(run_sweep(&sandbox, "3x3 --no-diagonals --no-estimates", EXACT).len(), 3);
}

#[test]
fn a_second_run_does_only_what_is_missing() {
    for arguments in ["--nodes 500 --games 100", "--nodes 500 --time 1h --precision 0.1"] {
        let sandbox = Sandbox::new();
        let first = run_sweep(&sandbox, &format!("1x5 6x6 {arguments}"), EXACT);
        let games = sandbox.read(ESTIMATES);
        assert_eq!(run_sweep(&sandbox, &format!("1x5 6x6 {arguments} --threads 3"), EXACT), first);
        assert_eq!(sandbox.read(ESTIMATES), games);
        assert_eq!(run_sweep(&sandbox, &format!("1x4 5x1 {arguments}"), EXACT)[1..], first);
    }
}

#[test]
fn a_row_is_replaced_only_by_a_stronger_one() {
    let sandbox = Sandbox::new();
    let bounded = run_sweep(&sandbox, "3x4 --no-book --nodes 5 --games 200", EXACT);
    assert_eq!(bounded[0]["status"], "bounded");
    assert_eq!(run_sweep(&sandbox, "3x4 --no-book --nodes 2 --games 100", EXACT), bounded);
    assert_eq!(get_column(&parse_csv(&sandbox.read(ESTIMATES)), "games"), ["200"]);
    let exact = run_sweep(&sandbox, "3x4 --time 1h --games 300", EXACT);
    assert_eq!(get_column(&exact, "status"), ["exact"]);
    assert_eq!(get_column(&parse_csv(&sandbox.read(ESTIMATES)), "games"), ["300"]);
    assert_eq!(run_sweep(&sandbox, "3x4 --time 2h --games 1", EXACT), exact);
}

#[test]
fn precision_sets_the_number_of_games() {
    let row = &run_sweep(&Sandbox::new(), "5x5 --no-exact --precision 0.03", ESTIMATES)[0];
    let number = |name: &str| row[name].parse::<f64>().unwrap();
    assert!((0.05..=0.06).contains(&(number("score_high") - number("score_low"))), "{row:?}");
}

#[test]
fn verifying_upgrades_old_rows_and_finds_a_wrong_one() {
    let sandbox = Sandbox::new();
    let before = run_sweep(&sandbox, "1x7 --no-estimates", EXACT);
    assert_eq!(before[0]["checked"], "not yet");
    let original = sandbox.read(EXACT);
    let after = run_sweep(&sandbox, "1x7 1x8 6x6 --nodes 1e4 --no-estimates --verify", EXACT);
    assert_eq!(get_column(&after, "checked"), ["exhaustive", "exhaustive", "not yet"]);
    assert_eq!(after[0]["seconds"], before[0]["seconds"]);

    sandbox.write(EXACT, original.replace("exact,1,1,1,", "exact,2,2,2,"));
    sandbox.run("sweep 1x7 --out out --verify").assert_exit_code(1, &["1x7", "+2", "+1"]);
    assert_eq!(parse_csv(&sandbox.read(EXACT))[0]["checked"], "not yet");
}

#[test]
fn checkpoints_accumulate_nodes_under_the_same_budget() {
    let sandbox = Sandbox::new();
    let nodes = || {
        let rows = run_sweep(&sandbox, "6x6 --nodes 1e4 --no-estimates --checkpoint saved", EXACT);
        rows[0]["nodes"].parse::<u64>().unwrap()
    };
    let first = nodes();
    assert!(nodes() > first * 3 / 2);
}

#[test]
fn the_table_shows_the_estimates_of_this_sweep() {
    let print_table = |sandbox: &Sandbox, options| {
        sandbox.run(&format!("sweep 7x7 --no-exact --out out {options}")).assert_success()
    };
    let sandbox = Sandbox::new();
    print_table(&sandbox, "--games 500");
    print_table(&sandbox, "--games 100 --seed 2 --player engine:10");
    let expected = print_table(&Sandbox::new(), "--games 100 --seed 2");
    assert_eq!(print_table(&sandbox, "--games 100 --seed 2"), expected);
    assert_eq!(sandbox.run("table out --seed 2 --player careful").assert_success(), expected);
}

#[test]
fn by_default_one_engine_estimates_the_open_grids() {
    let sandbox = Sandbox::new();
    run_sweep(&sandbox, "1x7 --no-estimates", EXACT);
    let sweep = "sweep 1x7 3x4 3x5 --no-book --nodes 1 --out out";
    let table = sandbox.run(sweep).assert_success();
    let rows = parse_csv(&sandbox.read(ESTIMATES));
    assert_eq!(get_column(&rows, "board"), ["3x4", "3x5"]);
    assert!(rows[0]["player"].starts_with("engine:") && rows[0]["player"] == rows[1]["player"]);
    assert!(table.contains(&format!("Player: {}", rows[0]["player"])), "{table}");
    assert_eq!(sandbox.run(sweep).assert_success(), table);
}

#[test]
#[cfg(unix)]
fn an_external_bot_can_be_selected_in_a_table() {
    let sandbox = Sandbox::new();
    let player = "cmd:sos engine --player greedy # a, b";
    let sweep = format!("sos sweep 3x4 --no-exact --games 9 --player 'random,{player}' --out out");
    sandbox.shell(&sweep).assert_success();
    let rows = sandbox.run(&format!("table out --player '{player}' --format csv")).csv_rows();
    assert_eq!(get_column(&rows, "player"), [player]);
}
