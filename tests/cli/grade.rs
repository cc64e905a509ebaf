//! `sos grade`.

use sos_solver::game::{Move, Position, Rules};

use crate::dataset::get_exhaustive_move_value;
use crate::support::{Sandbox, get_column, get_number, run_sos};

#[test]
fn the_exam_separates_the_built_in_players() {
    let rows = run_sos("grade random greedy careful engine:10000 --format csv").csv_rows();
    assert_eq!(get_column(&rows, "positions"), ["400"; 4]);
    for pair in rows.windows(2) {
        let get_change = |column| get_number(&pair[1], column) - get_number(&pair[0], column);
        assert!(get_change("optimal_share") > 0.05 && get_change("mean_loss") < 0.0, "{pair:?}");
    }
    assert_eq!(get_number(&rows[1], "decline_share"), 0.0, "greedy always takes a point");
}

#[test]
fn the_exam_is_fixed_and_its_losses_match_the_exhaustive_solver() {
    let rows = run_sos("grade random --by-position --format csv --threads 3").csv_rows();
    let mut boards = get_column(&rows, "board");
    boards.sort();
    assert_eq!(
        crc32fast::hash(boards.join("\n").as_bytes()),
        267_764_451,
        "grades are comparable across releases"
    );
    let (rules, mut checked_count) = (Rules::default(), 0);
    for row in &rows {
        let position: Position = row["board"].parse().unwrap();
        let best_moves: Vec<Move> =
            row["best_moves"].split(' ').map(|mv| mv.parse().unwrap()).collect();
        let is_scoring = |&mv: &Move| position.points(mv, rules) > 0;
        let has_offer = position.moves().any(|mv| is_scoring(&mv));
        assert_eq!(has_offer, ["take", "decline"].contains(&&*row["skill"]), "{row:?}");
        assert_eq!(best_moves.iter().any(is_scoring), row["skill"] == "take", "{row:?}");
        assert!(best_moves.len() < position.moves().count());
        if position.empty_count() <= 9 {
            let get_value = |mv| get_exhaustive_move_value(&position, mv, rules);
            let loss = get_value(best_moves[0]) - get_value(row["move"].parse().unwrap());
            assert_eq!(row["loss"], loss.to_string(), "{row:?}");
            checked_count += 1;
        }
    }
    assert!(checked_count > 20);
}

/// Plays as the perfect player, except on boards of seven rows.
#[cfg(unix)]
const ILLEGAL_ON_SEVEN_ROWS: &str = r#"read handshake; echo ready; read request
case $request in
  */*/*/*/*/*/*) echo S@r9c9 ;;
  *) printf '%s\n' "$handshake" "$request" | sos engine --player perfect | tail -1 ;;
esac"#;

#[test]
#[cfg(unix)]
fn a_forfeit_counts_as_a_mistake_and_a_broken_bot_has_no_grade() {
    let sandbox = Sandbox::new();
    sandbox.write("bot", ILLEGAL_ON_SEVEN_ROWS);
    let command = "sos grade cmd:false 'cmd:sh bot' perfect --rules simple --format csv";
    let output = sandbox.shell(command);
    output.assert_exit_code(1, &["cmd:false has no grade", "illegal move"]);
    let rows = crate::support::parse_csv(&output.stdout);
    assert_eq!(get_column(&rows, "player"), ["cmd:sh bot", "perfect"]);
    let forfeit_share = get_number(&rows[0], "forfeits") / get_number(&rows[0], "positions");
    assert!(
        forfeit_share > 0.0
            && (get_number(&rows[0], "optimal_share") + forfeit_share - 1.0).abs() < 1e-5
    );
    assert_eq!([&rows[1]["optimal_share"], &rows[1]["mean_loss"]], ["1.0", "0.0"]);
}

#[test]
fn rules_without_an_exam_are_rejected() {
    run_sos("grade random --rules reverse").assert_usage_error(&["general and simple"]);
}
