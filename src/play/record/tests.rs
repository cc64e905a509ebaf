use std::io::Cursor;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;
use crate::io::LineReader;
use crate::play::MAX_SEATS;

const SAMPLE: &str = include_str!("../../../tests/data/game-v1.sos");

fn read(text: impl Into<Vec<u8>>, number: Option<u64>) -> Result<GameRecord, String> {
    let lines = LineReader::new("game", Cursor::new(text.into()));
    GameRecord::read(lines, number).map_err(|error| error.to_string())
}

#[test]
fn the_stored_sample_opens() {
    let record = read(SAMPLE, None).unwrap();
    assert_eq!(record.game.scores(), [0, 2, 1]);
    assert_eq!(record.game.winners(), Some(vec![1]));
    assert_eq!(record.to_string(), SAMPLE);
}

#[test]
fn case_spacing_and_comments_are_ignored() {
    let clean = read("sos-game 1\nboard #../...\nrules misere\nS@r1c2\nO@r2c1\n", None);
    let typed = "\u{feff}# Final\r\nSOS-Game 1\r\n\r\nRules: Misère\r\n Board:\t#../...\r\n\
                 s 1 2  # bold\r\n2,1,o";
    assert_eq!(read(typed, None).unwrap(), clean.unwrap());
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (body, expected) in [
        ("board 3x3\nS@r1c1\n\nO@r1c1", "line 5: O@r1c1 is illegal: r1c1 is not empty"),
        ("board 3x3\nS@r4c1", "line 3: S@r4c1 is illegal: r4c1 is outside the 3x3 grid"),
        ("board SO..\nrules simple\nS 1 3\nS 1 4", "line 5: S@r1c4 comes after the game has"),
        ("board 3x3\nskip\nskip\nskip", "line 5: skip comes after the game has ended"),
        ("board 3x3\nforfeit\nS 1 1", "line 4: S@r1c1 comes after the game has ended"),
        ("board 3x3\nX@r1c1", "line 3: \"X@r1c1\": expected a letter"),
        ("board 3x3\nS 1 1\nrules simple", "line 4: `rules` must come before the first move"),
        ("board 3x3\nboard 4x4", "line 3: `board` is given twice"),
        ("board 40x40", "line 2: `board`: a board can have at most 1024 cells"),
        ("S@r1c1", "line 2: the game needs a `board` line"),
        ("board 3x3\nplayer Ann", "a `player` line for each seat"),
    ] {
        let error = read(format!("sos-game 1\n{body}"), None).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
    assert!(read("sos-game 2", None).unwrap_err().contains("line 1: this program reads version 1"));
    assert!(read("board 3x3", None).unwrap_err().contains("line 1: a game starts with"));
}

#[test]
fn a_log_is_read_by_number() {
    let log = "sos-game 1\nboard 3x3\n\nsos-game 1\nboard 4x4\n\nsos-game 1\nboard 5x5\n";
    assert_eq!(read(log, Some(2)).unwrap().header.start.to_string(), "4x4");
    assert_eq!(read(log, Some(4)).unwrap_err(), "game: there is no game 4, only 3");
}

fn any_record() -> impl Strategy<Value = GameRecord> {
    let text = || any::<String>().prop_map(|text| sanitize_text(&text));
    let board = select(vec!["3x3", "1x9", "9x9", "#S./.O./..#"]);
    let rules = (select(Rules::ALL.to_vec()), any::<bool>(), any::<bool>());
    let clock = proptest::option::of((1..1_u64 << 50).prop_map(Duration::from_nanos));
    let names = proptest::collection::vec(text(), 2..=MAX_SEATS);
    let turns = proptest::collection::vec((0..40, any::<Index>(), text()), 0..30);
    (board, rules, clock, names, turns).prop_map(|(board, rules, clock, names, turns)| {
        let (start, rules) =
            (board.parse().unwrap(), rules.0.with_diagonals(rules.1).with_wrap(rules.2));
        let header = GameHeader { start, rules, names, clock };
        let mut game = header.new_game();
        for (kind, choice, reason) in turns {
            if game.to_move().is_some() {
                let moves: Vec<_> = game.position().moves().collect();
                let action = match kind {
                    0 => Action::Forfeit(reason),
                    1..6 => Action::Skip,
                    _ => Action::Move(*choice.get(&moves)),
                };
                game.act(action).unwrap();
            }
        }
        GameRecord { header, game }
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_record_round_trips(record in any_record()) {
        prop_assert_eq!(read(record.to_string(), None), Ok(record));
    }

    #[test]
    fn mutated_record_is_rejected_or_round_trips(mutations in any::<[(Index, u8); 2]>()) {
        let mut bytes = SAMPLE.as_bytes().to_vec();
        for (index, byte) in mutations {
            *index.get_mut(&mut bytes) = byte;
        }
        if let Ok(record) = read(bytes, None) {
            prop_assert_eq!(read(record.to_string(), None), Ok(record));
        }
    }
}
