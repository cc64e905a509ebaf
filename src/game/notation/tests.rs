use proptest::prelude::*;

use super::*;
use crate::testing::{any_position, seeded};

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn positions_round_trip(position in any_position()) {
        prop_assert_eq!(position.to_string().parse(), Ok(position.clone()));
        prop_assert_eq!(format!("{position:#}").parse(), Ok(position));
    }

    #[test]
    fn any_spelling_of_a_grid_reads_the_same(
        position in any_position(),
        between_cells in "| |\t|,|;|, | \\| ",
        between_rows in "/| / |\n|\r\n|\r|/\n|\n\n",
        (empty, s, o) in ("[._·-]", "[Ss]", "[Oo0]"),
    ) {
        let spell = |symbol| match symbol {
            '.' => &*empty,
            'S' => &s,
            'O' => &o,
            _ => "#",
        };
        let row = |row: &str| row.chars().map(spell).collect::<Vec<_>>().join(&between_cells);
        let rows: Vec<_> = format!("{position:#}").split('/').map(row).collect();
        let parsed = rows.join(&between_rows).parse();
        prop_assume!(empty != "-" || parsed != Err(NotationError::AmbiguousDashes));
        prop_assert_eq!(parsed, Ok(position));
    }

    #[test]
    fn any_spelling_of_a_move_reads_the_same(row in 1..=1024_usize, col in 1..=1024_usize, o: bool) {
        let letter = Letter::BOTH[usize::from(o)];
        let mv = Move { cell: Cell { row: row - 1, col: col - 1 }, letter };
        for text in [
            mv.to_string(),
            format!("{}@R{row}C{col}", letter.to_string().to_lowercase()),
            format!("{row} {col} {letter}"),
            format!(" {letter} {row}, {col} "),
        ] {
            prop_assert_eq!(text.parse(), Ok(mv));
        }
    }

    #[test]
    fn any_text_is_rejected_or_round_trips(text in "[SsOo0-9.#_/xX×*@rRcC,;| \t\n…+│-]{0,12}|.{0,40}") {
        if let Ok(position) = text.parse::<Position>() {
            prop_assert_eq!(position.to_string().parse(), Ok(position));
        }
        if let Ok(mv) = text.parse::<Move>() {
            prop_assert_eq!(mv.to_string().parse(), Ok(mv));
        }
    }
}

#[test]
fn each_error_has_its_own_variant() {
    use NotationError::*;
    for (text, expected) in [
        ("", NoCells),
        ("0x5", NoCells),
        ("4x", BadSize),
        ("-3x3", BadSize),
        ("4x5x6", BadSize),
        ("33x32", TooManyCells),
        (&".".repeat(1025), TooManyCells),
        ("S../.X.", BadSquare(Cell { row: 1, col: 1 }, 'X')),
        ("S../..", Ragged { row: 2, found: 2, expected: 3 }),
        ("S..//...", Ragged { row: 2, found: 0, expected: 3 }),
        ("S,,S", BlankCell(1)),
        (",1,2,3\n1,S,.,\n2,.,O,", ColumnNumbers { found: 2, expected: 3 }),
    ] {
        assert_eq!(text.parse::<Position>(), Err(expected), "{text}");
    }
    for text in ["", "S", "S@r0c1", "X 1 1", "S 1", "S 1 2 3", "S 1 2 O", "S@r1c-2"] {
        assert_eq!(text.parse::<Move>(), Err(BadMove), "{text}");
    }
}

#[test]
fn coordinates_and_dividers_are_not_cells() {
    let expected: Position = "S../.O./...".parse().unwrap();
    for text in [
        "   1 2 3\n1  S . .\n2  . O .\n3  . . .",
        "Board      3x3 (general)\n      1 2 3\n   1  S . .\n   2  . 0 .\n   3  . . .\n",
        "1 2 3\nS . .\n. O .\n. . .",
        ",,,\n,1,2,3\n1,S,.,.\n,,,\n2,.,O,.\n3,.,.,.",
        "1 S - -\n2 - O -\n3 - - -",
        ",1,2,3\n1,S,.,.\n2,.,O,.\n3,.,.,.",
        "| | 1 | 2 | 3 |\n|---|---|---|---|\n| 1 | S | . | . |\n| 2 | . | O | . |\n| 3 | . | . | . |",
        "S . .\n- - -\n. O .\n- - -\n. . .",
        "- - -\nS . .\n- - -\n. O .\n- - -\n. . .\n- - -",
        "S|.|.\n-----\n.|O|.\n-----\n.|.|.",
        " S | . | .\n---+---+---\n . | O | .\n---+---+---\n . | . | .",
        " S | - | -\n---+---+---\n - | O | -\n---+---+---\n - | - | -",
        "┌─┬─┬─┐\n│S│.│.│\n├─┼─┼─┤\n│.│O│.│\n├─┼─┼─┤\n│.│.│.│\n└─┴─┴─┘",
        "S - -\n- O -\n- - -",
    ] {
        assert_eq!(text.parse(), Ok(expected.clone()), "{text}");
    }
    assert_eq!("S--\n---\n--S".parse::<Position>(), "S../.../..S".parse());
}

#[test]
fn dashes_that_could_be_cells_or_a_divider_are_rejected() {
    for text in ["SOS\n---\nOSO", "S..\n---\n.O.\n...", "S|-|-\n-----\n-|O|-\n-----\n-|-|-"] {
        assert!(text.parse::<Position>().is_err(), "{text}");
    }
    assert_eq!("SOS\n---\nOSO".parse::<Position>(), Err(NotationError::AmbiguousDashes));
}
