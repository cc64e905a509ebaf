//! Perft with score totals: the rules, apart from any search.
//!
//! The expected totals come from the same enumeration on a plain array, with the rules written again.

use sos_solver::game::{Position, Rules, Turn};

/// The move sequences of exactly `depth` plies, and over all of them the first player's net score.
fn run_perft(position: &Position, rules: Rules, depth: u32, sign: i64, score: i64) -> (u64, i64) {
    if depth == 0 {
        return (1, score);
    }
    let mut totals = (0, 0);
    for mv in position.moves() {
        let mut child = position.clone();
        let Ok(effect) = child.play(mv, rules) else { break };
        let next_sign = if effect.turn == Turn::Stays { sign } else { -sign };
        let below =
            run_perft(&child, rules, depth - 1, next_sign, score + sign * i64::from(effect.gain));
        totals = (totals.0 + below.0, totals.1 + below.1);
    }
    totals
}

#[test]
fn perft_totals_match() {
    let cases = [
        (
            ".../.../...",
            4,
            [
                (48384, -1152),
                (48384, -1152),
                (47808, -1728),
                (48384, 1152),
                (48384, 1152),
                (47808, 1728),
            ],
        ),
        (
            "S..S/.O../#..S",
            4,
            [
                (13440, 596),
                (13440, -2336),
                (5712, -2352),
                (13440, -596),
                (13440, 2336),
                (5712, 2352),
            ],
        ),
        ("S.S..S.", 4, [(384, 32), (384, -64), (168, -72), (384, -32), (384, 64), (168, 72)]),
    ];
    for (board, depth, expected) in cases {
        let position = board.parse().unwrap();
        assert_eq!(
            Rules::ALL.map(|rules| run_perft(&position, rules, depth, 1, 0)),
            expected,
            "{board}"
        );
    }
}
