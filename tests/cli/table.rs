//! `sos table`, on synthetic files, so that every number in a report is known.

use crate::support::{Sandbox, get_column, run_sos};

const EXACT: &str = "board,rows,cols,rules,bonus,diagonals,status,value,lower,upper,nodes\n";
const ESTIMATES: &str = "rows,cols,rules,bonus,diagonals,players,seat,player,seed,games,\
    distinct_games,wins,draws,losses,score,score_low,score_high,mean_margin,margin_low,margin_high\n";

const FORMATS: [&str; 6] = ["text", "markdown", "latex", "csv", "svg", "html"];

fn format_proof(rows: u32, cols: u32, lower: i32, upper: i32) -> String {
    let known = if lower == upper { format!("exact,{lower}") } else { "bounded,".to_owned() };
    format!("{rows}x{cols},{rows},{cols},general,true,true,{known},{lower},{upper},500\n")
}

/// `wins` of 100 games, give or take 3.
fn format_estimate(board: &str, (seat, players): (u32, u32), player: &str, wins: u32) -> String {
    let [score, low, high] = [wins, wins - 3, wins + 3].map(|wins| f64::from(wins) / 100.0);
    let (board, player, losses) =
        (board.replace('x', ","), player.replace('"', "\"\""), 100 - wins);
    format!(
        "{board},general,true,true,{players},{seat},\"{player}\",1,100,100,{wins},0,{losses},\
         {score},{low},{high},1.5,1.25,1.75\n"
    )
}

fn write_results(sandbox: &Sandbox, directory: &str, proofs: &[String], estimates: &[String]) {
    sandbox.write(&format!("{directory}/exact.csv"), EXACT.to_owned() + &proofs.concat());
    sandbox
        .write(&format!("{directory}/estimates.csv"), ESTIMATES.to_owned() + &estimates.concat());
}

/// A directory `a` with one board of each kind.
fn make_sample() -> Sandbox {
    let sandbox = Sandbox::new();
    let proofs = [
        format_proof(7, 1, 1, 1),
        format_proof(5, 5, 0, 0),
        format_proof(5, 7, 0, 3),
        format_proof(7, 7, -90, 90),
    ];
    let mut estimates = vec![
        format_estimate("7x7", (1, 2), "engine:10000", 71),
        format_estimate("7x7", (1, 2), "engine:900", 60),
        format_estimate("7x7", (1, 2), "careful", 55),
        format_estimate("5x5", (1, 2), "careful", 62),
    ];
    estimates.extend(
        [(1, 40), (2, 35), (3, 25)].map(|(n, wins)| format_estimate("7x7", (n, 3), "greedy", wins)),
    );
    write_results(&sandbox, "a", &proofs, &estimates);
    sandbox
}

#[track_caller]
fn assert_has_line(report: &str, words: &str) {
    let matches = |line: &str| line.split_whitespace().eq(words.split_whitespace());
    assert!(report.lines().any(matches), "no line {words:?} in\n{report}");
}

#[test]
fn a_cell_shows_a_proof_or_else_the_strongest_players_estimate() {
    let report = make_sample().run("table a --table advantage").assert_success();
    assert_has_line(&report, r"rows\cols 5 7");
    assert_has_line(&report, "1 +1");
    assert_has_line(&report, "5 0 [0, +3]");
    assert_has_line(&report, "7 [0, +3] .71±.03");
    assert_has_line(&report, "Player: engine:10000 (100 games a board).");
}

#[test]
fn the_ladder_the_seats_and_the_margin_have_tables() {
    let report = make_sample().run("table a --table ladder,seats,margin").assert_success();
    assert_has_line(&report, "board proven careful engine:900 engine:10000");
    assert_has_line(&report, "5×5 0 .62±.03");
    assert_has_line(&report, "7×7 .55±.03 .60±.03 .71±.03");
    assert_has_line(&report, "7×7, greedy .40±.03 .35±.03 .25±.03");
    assert_has_line(&report, "7 [0, +3] +1.50±0.25");
}

#[test]
fn every_format_tells_proofs_bounds_and_estimates_apart() {
    let sandbox = make_sample();
    let report = |format| sandbox.run(&format!("table a --format {format}"));
    assert_has_line(&report("markdown").assert_success(), "| 5 | **0** | [0, +3] |");
    assert_has_line(&report("latex").assert_success(), r"7 & $[0, +3]$ & $.71{\pm}.03$ \\");
    assert!(report("html").assert_success().contains(r#"<td class="estimated">.71±.03</td>"#));
    let map = report("svg").assert_success();
    assert!(
        map.contains("7×7: proven within [-90, +90]; engine:10000 scores .71±.03 in 100 games")
    );
    let rows = report("csv").csv_rows();
    let cells: Vec<_> =
        rows.iter().map(|row| (&*row["status"], &*row["value"], &*row["score"])).collect();
    assert_eq!(
        cells[..4],
        [
            ("exact", "1", ""),
            ("exact", "0", "0.62"),
            ("bounded", "", ""),
            ("estimated", "", "0.71")
        ]
    );
}

#[test]
fn figures_draw_each_result_once() {
    let sandbox = make_sample();
    let strength = sandbox.run("table a --figure strength").assert_success();
    assert_eq!(strength.matches("<circle").count(), 3, "5x5 has one player, so no ladder");
    let cost = sandbox.run("table a --figure cost").assert_success();
    assert_eq!(cost.matches(": 500 nodes").count(), 3, "7x7 is far past the solved boards");
    let openings = run_sos("analyze 1x7 --format svg").assert_success();
    assert!(openings.contains("S@r1c4: proven +1"));
    assert_eq!(
        (openings.matches(": proven 0").count(), openings.matches("<circle").count()),
        (13, 1)
    );
}

#[test]
fn results_can_be_selected() {
    let sandbox = make_sample();
    assert_has_line(&sandbox.run("table a --player careful").assert_success(), "7 [0, +3] .55±.03");
    assert_eq!(sandbox.run("table a --board 7x5,5x5 --format csv").csv_rows().len(), 2);
    assert_eq!(sandbox.run("table a --up-to 7x2 --format csv").csv_rows().len(), 1);
    sandbox.run("table a --rules simple").assert_usage_error(&["no results"]);
    sandbox.run("table a --no-bonus").assert_usage_error(&["no results"]);
}

#[test]
fn merging_tightens_bounds_whatever_the_order() {
    let sandbox = make_sample();
    write_results(
        &sandbox,
        "b",
        &[format_proof(7, 5, 3, 9)],
        &[format_estimate("9x9", (1, 2), "random", 50)],
    );
    let report = sandbox.run("table a b").assert_success();
    assert_has_line(&report, "5 0 +3");
    assert_has_line(&report, "7 +3 .71±.03b");
    assert_has_line(&report, "b: engine:10000 (100 games a board).");
    for format in FORMATS {
        let merged =
            |order| sandbox.run(&format!("table {order} --format {format}")).assert_success();
        assert_eq!(merged("a b"), merged("b/estimates.csv a b/exact.csv a"));
    }
}

#[test]
fn contradictory_proofs_are_rejected_with_both_locations() {
    let sandbox = make_sample();
    for (lower, upper) in [(0, 0), (-4, 0)] {
        write_results(
            &sandbox,
            "b",
            &[format_proof(3, 3, 0, 0), format_proof(1, 7, lower, upper)],
            &[],
        );
        let locations = ["1x7", "cannot be both", "a/exact.csv, line 2", "b/exact.csv, line 3"];
        sandbox.run("table a b --out report.md").assert_usage_error(&locations);
        assert!(!sandbox.path("report.md").exists());
    }
}

#[test]
fn a_file_from_a_spreadsheet_gives_the_same_report() {
    let sandbox = make_sample();
    for name in ["exact.csv", "estimates.csv"] {
        let clean = sandbox.read(&format!("a/{name}"));
        let saved = clean.to_uppercase().replace(',', ";").replace('\n', "\r\n");
        sandbox.write(&format!("b/{name}"), format!("\u{feff}My results\r\n\r\n{saved}"));
    }
    assert_eq!(sandbox.run("table b").assert_success(), sandbox.run("table a").assert_success());
}

#[test]
fn a_players_name_stays_text() {
    let sandbox = Sandbox::new();
    let name = "=<b>\"|\\input{x}%\u{1b}";
    write_results(
        &sandbox,
        "a",
        &[],
        &[name, "random"].map(|player| format_estimate("7x7", (1, 2), player, 60)),
    );
    let report = |options| sandbox.run(&format!("table a {options}")).assert_success();
    for markup in [report("--format html"), report("--figure strength")] {
        assert!(markup.contains("=&lt;b&gt;&quot;|") && !markup.contains("<b>"));
    }
    assert!(report("--format markdown").contains(r#"=\<b\>"\|\\input{x}%"#));
    assert!(report("--format latex").contains(r"\textbackslash{}input\{x\}\%"));
    assert!(report("--format csv --table ladder").contains(",\"'=<b>"));
    assert!(!report("").contains('\u{1b}'));
}

#[test]
fn a_report_replaces_its_own_file_and_no_other() {
    let sandbox = make_sample();
    for name in ["r.txt", "r.md", "r.tex", "r.csv", "r.svg", "r.html"] {
        let write = || sandbox.run(&format!("table a --out {name}"));
        write().assert_success();
        write().assert_success();
        sandbox.write(name, "my paper");
        write().assert_usage_error(&["--force"]);
    }
    sandbox.run("table a --out a/exact.csv").assert_usage_error(&["--force"]);
}

#[test]
fn invalid_options_name_their_cause() {
    let sandbox = make_sample();
    sandbox.run("table .").assert_usage_error(&["no exact.csv or estimates.csv"]);
    sandbox.run("table missing").assert_usage_error(&["missing"]);
    sandbox.run("table a --figure cost --format latex").assert_usage_error(&["svg or html"]);
    sandbox.run("table a --table ladder --format svg").assert_usage_error(&["--figure"]);
    write_results(&sandbox, "b", &[format_proof(3, 3, 2, 1)], &[]);
    sandbox.run("table b").assert_usage_error(&["b/exact.csv", "line 2", "`lower`"]);
}

/// A row for `board` with 10% wins, 80% draws and an interval of `radius`.
fn format_drawish_estimate(board: &str, player: &str, games: u32, radius: f64) -> String {
    let (board, wins, low, high) =
        (board.replace('x', ","), games / 10, 0.5 - radius, 0.5 + radius);
    let draws = games - 2 * wins;
    format!(
        "{board},general,true,true,2,1,{player},1,{games},{games},{wins},{draws},{wins},\
         0.5,{low},{high},0,-1,1\n"
    )
}

#[test]
fn a_few_games_of_a_strong_player_do_not_hide_many_of_a_weak_one() {
    let sandbox = Sandbox::new();
    let estimates = [("careful", 10_000, 0.01), ("engine:1000", 4, 0.3)]
        .map(|(player, games, radius)| format_drawish_estimate("7x7", player, games, radius));
    write_results(&sandbox, "a", &[], &estimates);
    let report = sandbox.run("table a --table advantage").assert_success();
    assert_has_line(&report, "7 .50±.01");
    assert_has_line(&report, "Player: careful (10,000 games a board).");
}

#[test]
fn one_player_fills_the_table_or_the_mix_is_shown() {
    let sandbox = Sandbox::new();
    let format_row = |(board, player)| format_drawish_estimate(board, player, 1000, 0.02);
    let rows = [("7x7", "engine:10000"), ("7x8", "careful"), ("7x7", "careful")].map(format_row);
    write_results(&sandbox, "mixed", &[], &rows);
    let rows = [("7x7", "engine:1000"), ("7x8", "engine:1000")].map(format_row);
    write_results(&sandbox, "common", &[], &rows);
    let run = |arguments| sandbox.run(&format!("table {arguments}")).assert_success();
    assert_has_line(&run("mixed"), "7 .50±.02b .50±.02a");
    let map = run("mixed --figure map");
    assert!(map.contains("They mix 2 players") && map.contains("player-boundary"));
    assert_has_line(&run("mixed common"), "Player: engine:1000 (1,000 games a board).");
    assert!(!run("mixed common --figure map").contains("player-boundary"));
}

#[test]
fn every_format_gives_the_draw_rate_and_says_that_an_estimate_is_no_proof() {
    let sandbox = Sandbox::new();
    write_results(&sandbox, "a", &[], &[format_drawish_estimate("7x7", "careful", 1000, 0.02)]);
    for format in ["text", "markdown", "latex", "svg", "html"] {
        let report = sandbox.run(&format!("table a --format {format}")).assert_success();
        assert!(report.replace('\\', "").contains("80%"), "{report}");
        assert!(report.contains("self-play and are not proofs"), "{report}");
    }
    assert_eq!(sandbox.run("table a --format csv").csv_rows()[0]["draw_rate"], "0.8");
}

#[test]
fn latex_tables_have_labels_and_figures_can_omit_their_titles() {
    let sandbox = make_sample();
    let latex = sandbox.run("table a --format latex").assert_success();
    for kind in ["advantage", "ladder", "seats-3"] {
        assert_eq!(latex.matches(&format!("\\label{{tab:sos-general-{kind}}}")).count(), 1);
    }
    for figure in ["map", "strength", "cost"] {
        let has_title = |options| {
            sandbox
                .run(&format!("table a --figure {figure} {options}"))
                .assert_success()
                .contains(">SOS, ")
        };
        assert_eq!([has_title(""), has_title("--no-title")], [true, false]);
    }
}

#[test]
fn checks_table_marks_each_proven_value_and_omits_the_others() {
    let sandbox = Sandbox::new();
    let proofs = [
        (format_proof(1, 7, 1, 1), "exhaustive"),
        (format_proof(5, 6, 0, 0), "audit"),
        (format_proof(6, 6, 0, 3), "not yet"),
    ];
    let rows = proofs.map(|(row, checked)| row.replace('\n', &format!(",{checked}\n")));
    sandbox.write("a/exact.csv", EXACT.replace('\n', ",checked\n") + &rows.concat());
    let report = sandbox.run("table a --table checks").assert_success();
    assert_has_line(&report, "1 +1e");
    assert_has_line(&report, "5 0a");
    assert!(report.contains("a: the checker") && !report.contains("[0, +3]"), "{report}");
    let rows = sandbox.run("table a --table checks --format csv").csv_rows();
    assert_eq!(get_column(&rows, "checked"), ["exhaustive", "audit"]);
}
