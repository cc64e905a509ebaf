use std::io::Cursor;
use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::*;
use crate::game::{Position, Rules};
use crate::solve::{Bounds, Budget, Settings, Solution};
use crate::testing::{any_position, seeded};

const EXACT: &str = include_str!("../../../tests/data/results/exact.csv");
const ESTIMATES: &str = include_str!("../../../tests/data/results/estimates.csv");

fn parse_csv<R: Record>(bytes: impl Into<Vec<u8>>) -> Result<Vec<R>, ReadError> {
    read_lines(LineReader::new("file", Cursor::new(bytes.into())))
}

fn write_csv<R: Record>(records: &[R], separator: u8) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
    records.iter().for_each(|record| writer.serialize(record).unwrap());
    writer.into_inner().unwrap()
}

/// A row whose bounds hold the value 0.
fn any_record(board: Position, rules: Rules) -> impl Strategy<Value = ExactRecord> {
    let checks = select(&[Checked::NotYet, Checked::SecondSolve, Checked::Exhaustive][..]);
    (-2..=0, 0..=2, any::<(u64, u32, Option<u64>)>(), checks).prop_map(
        move |(lower, upper, (nodes, micros, limit), checked)| {
            let (value, best_move) = (Bounds { lower, upper }.into(), board.moves().last());
            let elapsed = Duration::from_micros(micros.into());
            let solution = Solution { value, best_move, nodes, elapsed };
            let budget = Budget { nodes: limit, time: limit.map(|_| elapsed) };
            let row = ExactRecord::new(&board, rules, &solution, Settings::new(2, 1 << 30), budget);
            ExactRecord { checked: if lower == upper { checked } else { Checked::NotYet }, ..row }
        },
    )
}

fn rows_of_one_key() -> impl Strategy<Value = Vec<ExactRecord>> {
    (any_position(), select(&Rules::ALL[..]))
        .prop_flat_map(|(board, rules)| vec(any_record(board, rules), 2))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn exact_rows_round_trip(rows in rows_of_one_key(), separator in select(&b",;\t"[..])) {
        prop_assert_eq!(parse_csv(write_csv(&rows, separator)), Ok(rows));
    }

    #[test]
    fn estimates_round_trip(player in "[a-z][a-z:\",;\n é]{0,9}[a-z]", seed: u64, margin in -1e3..1e3) {
        let sample = parse_csv::<EstimateRecord>(ESTIMATES).unwrap().remove(0);
        let rows = vec![EstimateRecord { player, seed, mean_margin: margin, ..sample }];
        prop_assert_eq!(parse_csv(write_csv(&rows, b',')), Ok(rows));
    }

    #[test]
    fn a_merged_row_is_as_strong_as_both(rows in rows_of_one_key()) {
        let merged = rows[0].merged(&rows[1]).unwrap();
        prop_assert_eq!(merged.validate(), Ok(()));
        prop_assert_eq!(merged.bounds(), rows[0].bounds().meet(rows[1].bounds()));
        prop_assert_eq!(merged.checked, rows[0].checked.max(rows[1].checked));
    }

    #[test]
    fn mutated_files_are_rejected_or_round_trip(
        edits in vec((any::<Index>(), vec(any::<u8>(), 0..3)), 1..4),
    ) {
        fn assert_round_trip<R: Record + PartialEq>(sample: &str, edits: &[(Index, Vec<u8>)]) {
            let mut bytes = sample.as_bytes().to_vec();
            for (offset, replacement) in edits {
                let offset = offset.index(bytes.len());
                bytes.splice(offset..=offset, replacement.iter().copied());
            }
            if let Ok(rows) = parse_csv::<R>(bytes) {
                assert!(parse_csv(write_csv(&rows, b',')) == Ok(rows));
            }
        }
        assert_round_trip::<ExactRecord>(EXACT, &edits);
        assert_round_trip::<EstimateRecord>(ESTIMATES, &edits);
    }
}

#[test]
fn contradictory_values_do_not_merge() {
    let row = parse_csv::<ExactRecord>(EXACT).unwrap().remove(0);
    let other = ExactRecord { lower: row.upper + 1, upper: row.upper + 1, ..row.clone() };
    assert!(row.merged(&other).unwrap_err().contains("cannot be both"));
}

#[test]
fn cells_are_read_as_spreadsheets_and_pandas_write_them() {
    let file = |row: &str| {
        let header = "Board;Rows;Cols;Rules;Bonus;Diagonals;Status;Value;Lower;Upper;Nodes;Seconds;Node budget";
        parse_csv::<ExactRecord>(format!("{header}\n{row}"))
    };
    let row = &file("1X7;1;7;General;TRUE;True;Exact;1.0;+1;1;1,5E+10;0,25;NA").unwrap()[0];
    assert_eq!((row.value, row.nodes, row.seconds), (Some(1), 15_000_000_000, 0.25));
    assert_eq!((row.rule_set(), row.node_budget), (Rules::default(), None));
    for (row, cause) in [
        ("1x7;1;7;general;true;true;exact;1;1;1;1.000", "line 2: \"1.000\" in the column `nodes`"),
        ("1x7;1;7;general;maybe;true;exact;1;1;1", "\"maybe\" in the column `bonus`"),
        ("1x7;1;7;general;true;true;exact;1;1", "no value in the column `upper`"),
        ("1x7;1;7;general;true;true;exact;1;0;1", "do not fit the bounds"),
        ("1x7;7;1;general;true;true;exact;1;1;1", "the board is 1x7"),
    ] {
        let message = file(row).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
