//! Seeded random positions on boards of every width, with any settings.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use sos_solver::check::Exhaustive;
use sos_solver::game::{Cell, Letter, Position, Rules, Shape, Square, Variant};
use sos_solver::play::Player;
use sos_solver::solve::{Control, SearchFeature, Settings, Solver, Value};
use sos_solver::study::Sampler;

use crate::{compute_move_value, solve_value};

/// A position with up to `empty` empty cells, near enough to each other to matter.
fn sample_position(rng: &mut ChaCha8Rng, shape: Shape, empty: usize, rules: Rules) -> Position {
    let mut cells: Vec<_> = shape.cells().collect();
    let centres = [0; 3].map(|_| *cells.choose(rng).unwrap());
    let spread = rng.random_range(1..=3);
    let distance = |cell: &Cell| {
        centres[..spread].iter().map(|c| c.row.abs_diff(cell.row) + c.col.abs_diff(cell.col)).min()
    };
    cells.sort_by_cached_key(|cell| distance(cell).unwrap() + rng.random_range(0..4));
    cells.truncate(empty);
    let filling = [
        Square::Written(Letter::S),
        Square::Written(Letter::S),
        Square::Written(Letter::O),
        Square::Blocked,
    ];
    let mut position = Position::from_fn(shape, |cell| {
        if cells.contains(&cell) { Square::Empty } else { *filling.choose(rng).unwrap() }
    });
    if position.is_decided(rules) {
        let middles: Vec<_> = position.completed_lines(rules).iter().map(|line| line[1]).collect();
        position = Position::from_fn(shape, |cell| {
            if middles.contains(&cell) { Square::Blocked } else { position.square(cell) }
        });
    }
    position
}

fn sample_rules(rng: &mut ChaCha8Rng) -> Rules {
    Rules::ALL.choose(rng).unwrap().with_diagonals(rng.random_bool(0.8))
}

fn solve_exhaustively(position: &Position, rules: Rules) -> i32 {
    Exhaustive::new(position, rules).unwrap().root_value()
}

#[test]
fn values_and_moves_are_right_in_every_layout() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let shapes = [
        (4, 5),
        (6, 5),
        (4, 8),
        (7, 9),
        (2, 16),
        (31, 2),
        (1, 63),
        (64, 1),
        (8, 8),
        (3, 40),
        (40, 3),
        (32, 32),
    ];
    for round in 0..600 {
        let (rows, cols) = shapes[round % shapes.len()];
        let rules = sample_rules(&mut rng);
        let position =
            sample_position(&mut rng, Shape::new(rows, cols).unwrap(), 4 + round % 7, rules);
        let settings = Settings {
            second_opinion: rng.random(),
            ..Settings::new(1, 1 << rng.random_range(0..24))
        };
        let mut solver = Solver::new(settings);
        let solution = solver.solve(&position, rules, &Control::default());
        let expected = solve_exhaustively(&position, rules);
        assert_eq!(solution.value, Value::Exact(expected), "{position} under {rules}");
        let best = compute_move_value(&position, solution.best_move.unwrap(), rules, |next| {
            solve_exhaustively(next, rules)
        });
        assert_eq!(best, expected, "{position} under {rules}");

        let line = solver.best_line(&position, rules, expected, &Control::default());
        assert_eq!(
            compute_line_value(&position, &line, rules),
            expected,
            "{position} under {rules}"
        );
        let mut ranked = solver.order_moves(&position, rules, expected);
        ranked.sort();
        assert_eq!(ranked, position.moves().collect::<Vec<_>>());
    }
}

fn compute_line_value(position: &Position, line: &[sos_solver::game::Move], rules: Rules) -> i32 {
    let Some((&mv, rest)) = line.split_first() else {
        assert!(position.is_over(rules));
        return 0;
    };
    compute_move_value(position, mv, rules, |next| compute_line_value(next, rest, rules))
}

/// The live lines of a large wrapped board are packed flat, unless they reach all the way round it.
#[test]
fn wrapped_values_and_moves_are_right_in_every_layout() {
    let mut rng = ChaCha8Rng::seed_from_u64(6);
    let shapes = [
        (4, 5),
        (5, 5),
        (7, 9),
        (31, 2),
        (1, 63),
        (64, 1),
        (8, 8),
        (3, 40),
        (30, 4),
        (4, 40),
        (32, 32),
    ];
    for round in 0..330 {
        let (rows, cols) = shapes[round % shapes.len()];
        let (shape, rules) =
            (Shape::new(rows, cols).unwrap(), sample_rules(&mut rng).with_wrap(true));
        let sample = sample_position(&mut rng, shape, 4 + round % 7, rules);
        let (down, right) = (rng.random_range(0..rows), rng.random_range(0..cols));
        let position = Position::from_fn(shape, |Cell { row, col }| {
            sample.square(Cell { row: (row + down) % rows, col: (col + right) % cols })
        });
        let settings = Settings { second_opinion: rng.random(), ..Settings::new(1, 1 << 20) };
        let solution = Solver::new(settings).solve(&position, rules, &Control::default());
        let expected = solve_exhaustively(&position, rules);
        assert_eq!(solution.value, Value::Exact(expected), "{position} under {rules}");
        let best = compute_move_value(&position, solution.best_move.unwrap(), rules, |next| {
            solve_exhaustively(next, rules)
        });
        assert_eq!(best, expected, "{position} under {rules}");
    }
}

/// Long diagonals pack badly, so they need the wider contexts.
#[test]
fn sparse_positions_on_large_boards() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    for round in 0..60 {
        let rules = sample_rules(&mut rng);
        let empty: Vec<_> = (0..9)
            .map(|_| Cell { row: rng.random_range(0..20), col: rng.random_range(0..20) })
            .collect();
        let near = |cell: Cell, reach| {
            empty.iter().any(|e| e.row.abs_diff(cell.row).max(e.col.abs_diff(cell.col)) == reach)
        };
        let position = Position::from_fn(Shape::new(20, 20).unwrap(), |cell| match () {
            () if near(cell, 0) => Square::Empty,
            () if near(cell, 1) && rng.random_bool(0.5 + f64::from(round) / 120.0) => {
                Square::Written(Letter::O)
            }
            () => Square::Written(Letter::S),
        });
        if !position.is_decided(rules) {
            assert_eq!(
                solve_value(&mut crate::make_solver(), &position, rules),
                solve_exhaustively(&position, rules),
                "{position} under {rules}"
            );
        }
    }
}

#[test]
fn threads_and_a_tiny_table_change_nothing() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let mut parallel = 0;
    for round in 0..48 {
        let rules = sample_rules(&mut rng);
        let shape = Shape::new(4, [4, 5, 9][round % 3]).unwrap();
        let position = sample_position(&mut rng, shape, 14, rules);
        let solution = Solver::new(Settings::new(1 + round % 8, 32 << 10)).solve(
            &position,
            rules,
            &Control::default(),
        );
        let expected = if round < 8 {
            solve_exhaustively(&position, rules)
        } else {
            solve_value(&mut crate::make_solver(), &position, rules)
        };
        assert_eq!(solution.value, Value::Exact(expected), "{position} under {rules}");
        parallel += usize::from(solution.nodes > 2_000);
    }
    assert!(parallel >= 5, "only {parallel} searches were long enough to start their threads");
}

#[test]
fn no_feature_changes_a_value() {
    let mut rng = ChaCha8Rng::seed_from_u64(4);
    for round in 0..120 {
        let rules = sample_rules(&mut rng).with_wrap(round % 4 == 0);
        let empty_count = if rules.wrap() { 10 } else { 13 };
        let (rows, cols) = [(5, 5), (2, 12), (6, 7)][round % 3];
        let position =
            sample_position(&mut rng, Shape::new(rows, cols).unwrap(), empty_count, rules);
        let expected = solve_value(&mut crate::make_solver(), &position, rules);
        for feature in SearchFeature::ALL {
            let mut solver = Solver::new(Settings::new(1, 1 << 24)).with_disabled(feature);
            assert_eq!(
                solve_value(&mut solver, &position, rules),
                expected,
                "{position}, {rules}, {feature:?}"
            );
        }
    }
}

#[test]
fn one_solver_keeps_games_apart() {
    let mut solver = crate::make_solver();
    for board in ["S..S........", "S..S../......", "S..S/..../....", "S../S../.../..."] {
        for rules in Rules::ALL
            .into_iter()
            .flat_map(|rules| [rules, rules.with_diagonals(false), rules.with_wrap(true)])
        {
            let position = board.parse().unwrap();
            assert_eq!(
                solve_value(&mut solver, &position, rules),
                solve_exhaustively(&position, rules),
                "{board} under {rules}"
            );
        }
    }
}

/// False rules have held on every position of the small boards, so these have up to 22 empty cells.
#[test]
#[ignore = "a minute in release mode"]
fn pruning_rules_change_no_value_on_larger_positions() {
    let cases = [
        (Rules::default(), SearchFeature::Dominance, 18),
        (Rules::default(), SearchFeature::AssumedCaptures, 18),
        (Rules::new(Variant::Simple), SearchFeature::InertLines, 22),
    ];
    for (rules, feature, max_empty) in cases {
        let mut rng = ChaCha8Rng::seed_from_u64(5);
        let mut plain = crate::make_solver().with_disabled(feature);
        for round in 0..4_000 {
            let (rows, cols) = [(5, 5), (6, 6), (4, 8), (3, 11), (7, 7)][round % 5];
            let (start, empty_cells) =
                (Position::empty(Shape::new(rows, cols).unwrap()), 12..=max_empty);
            let player = if round % 4 == 0 { Player::Random } else { Player::Careful };
            let Some(position) =
                Sampler::new(start, rules, player, empty_cells, rng.random()).sample(0, None)
            else {
                continue;
            };
            let expected = solve_value(&mut plain, &position, rules);
            assert_eq!(
                solve_value(&mut crate::make_solver(), &position, rules),
                expected,
                "{position}, {feature:?}"
            );
        }
    }
}
