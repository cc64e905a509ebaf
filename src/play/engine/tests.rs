use std::collections::HashSet;

use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};

use super::graph::{Graph, PASS};
use super::selective::SelectiveSearch;
use super::*;
use crate::game::{Letter, MultiWord, Position, Rules, Square};
use crate::play::Agent;
use crate::solve::{Budget, Control, Settings, Solver};

fn create_solver() -> Solver {
    Solver::new(Settings::new(1, 1 << 22))
}

fn get_move_value(solver: &mut Solver, position: &Position, rules: Rules, mv: Move) -> i32 {
    let (child, effect) = position.make_move_unchecked(mv, rules);
    let solve = || solver.solve(&child, rules, &Control::default()).value.exact().unwrap();
    effect.value((!child.is_decided(rules)).then(solve).unwrap_or(0))
}

/// The position after careful play from `board` until `empty_count` cells are left.
fn play_carefully(board: &str, empty_count: usize, rng: &mut GameRng) -> Position {
    let (mut position, rules): (Position, _) = (board.parse().unwrap(), Rules::default());
    while position.empty_count() > empty_count {
        position
            .play(choose_heuristic_move(Player::Careful, &position, rules, rng), rules)
            .unwrap();
    }
    position
}

#[test]
fn graph_agrees_with_the_grid_throughout_random_games() {
    let mut rng = GameRng::seed_from_u64(1);
    for (case, board) in
        ["1x9", "4x5", "S#../.O../..#./....", "9x9"].iter().cycle().take(40).enumerate()
    {
        let rules = Rules::default()
            .with_diagonals(case % 3 > 0)
            .with_wrap(case % 5 == 0 && *board != "9x9");
        let mut position: Position = board.parse().unwrap();
        let incidence = Incidence::new(&position, rules);
        let graph = Graph::<MultiWord<u64, 4>>::new(&incidence);
        let mut state = graph.root;
        while let Some(mv) = position.moves().choose(&mut rng) {
            let packed = incidence.pack(mv);
            let is_safe = crate::play::heuristic::list_safe_moves(&position, rules).contains(&mv);
            assert_eq!(graph.count_points(&state, packed), position.points(mv, rules));
            assert_eq!(graph.is_safe(&state, packed), is_safe, "{mv} in {position}");
            assert!(packed == PASS || incidence.unpack(packed) == mv);
            state = graph.make_move(&state, packed);
            position.play(mv, rules).unwrap();
            let expected_spare_count = Incidence::new(&position, rules).spare_cells.len();
            assert_eq!(graph.remove_dead_cells(state).spare_count as usize, expected_spare_count);
        }
    }
}

#[test]
fn margins_that_the_core_decides_are_those_of_the_solver() {
    let (mut rng, mut solver) = (GameRng::seed_from_u64(1), create_solver());
    for rules in Rules::ALL {
        let (mut decided_count, mut mismatches) = (0, Vec::new());
        for _ in 0..300 {
            let position = play_carefully("5x5", rng.random_range(6..=12), &mut rng);
            let graph = Graph::<u64>::new(&Incidence::new(&position, rules));
            let core = graph.find_core(&graph.root, rules);
            let locked_cells = graph.find_locked_cells(&graph.root, core, rules);
            let margin = graph.find_decided_margin(&graph.root, core, locked_cells, rules, 0);
            if margin.is_some() && !position.is_over(rules) {
                decided_count += 1;
                let expected = solver.solve(&position, rules, &Control::default()).value.exact();
                mismatches.extend((margin != expected).then(|| position.to_string()));
            }
        }
        let is_approximate = rules == Rules::default().with_bonus(false);
        let max_mismatch_count = if is_approximate { decided_count / 5 } else { 0 };
        assert!(mismatches.len() <= max_mismatch_count, "{rules}: {mismatches:?}");
        assert!(decided_count >= 10, "{decided_count} positions under {rules}");
    }
}

#[test]
fn selective_search_rarely_disagrees_with_the_solver() {
    let (mut rng, mut solver, rules) =
        (GameRng::seed_from_u64(1), create_solver(), Rules::default());
    let (mut agreement_count, mut total_count) = (0, 0);
    for _ in 0..100 {
        let position = play_carefully("6x6", 14, &mut rng);
        let incidence = Incidence::new(&position, rules);
        let graph = Graph::<u64>::new(&incidence);
        let mut search = SelectiveSearch::new(&graph, 1 << 30, None);
        for mv in position.moves().sample(&mut rng, 3) {
            let value = get_move_value(&mut solver, &position, rules, mv);
            for target in [0, 1] {
                let is_reached = search.search_move(&graph.root, incidence.pack(mv), target).ok();
                agreement_count += u32::from(is_reached == Some(value >= target));
                total_count += 1;
            }
        }
    }
    assert!(agreement_count * 100 >= total_count * 97, "{agreement_count} of {total_count}");
}

#[test]
fn no_point_is_lost_in_a_position_within_the_budget() {
    const NODES: u64 = 5000;
    let (mut rng, mut solver, mut checked_count) = (GameRng::seed_from_u64(1), create_solver(), 0);
    for (seed, rules) in (0..600).zip(Rules::ALL.into_iter().cycle()) {
        let position =
            Position::from_fn("4x4".parse().unwrap(), |_| match rng.random_range(0..8) {
                0..4 => Square::Empty,
                4..7 => Square::Written(Letter::S),
                _ => Square::Written(Letter::O),
            });
        // The margin must be maximised whatever the lead.
        let scores = &[rng.random_range(0..4), rng.random_range(0..4)];
        let situation = Situation { position: &position, rules, scores, seat: seed as usize % 2 };
        if position.is_over(rules) {
            continue;
        }
        solver.clear();
        let solution =
            solver.solve(&position, rules, &Budget { nodes: Some(NODES), time: None }.into());
        if let Some(expected) = solution.value.exact() {
            checked_count += 1;
            let mv = Agent::new(Player::Engine(NODES), seed).choose(situation, None).unwrap();
            let actual = get_move_value(&mut solver, &position, rules, mv);
            assert_eq!(actual, expected, "{mv} in {position}, {rules}");
        }
    }
    assert!(checked_count > 400);
}

#[test]
fn no_budget_spoils_a_point_and_hands_over_a_long_chain() {
    let (table, rules) = (include_bytes!("../../../tests/data/blunders.csv"), Rules::default());
    for row in csv::Reader::from_reader(&table[..]).deserialize::<(Position, i32, Move, i32)>() {
        let (position, _, blunder, _) = row.unwrap();
        for (seed, nodes) in (0..).zip([1, 10, 100, 300, 1000, 3000, 10_000, 10_000]) {
            let situation = Situation::level(&position, rules);
            let mv = Agent::new(Player::Engine(nodes), seed).choose(situation, None).unwrap();
            let (mut child, effect) = position.make_move_unchecked(mv, rules);
            let mut chain_points = 0;
            while effect.gain == 0
                && let Some(capture) = child.moves().find(|&mv| child.points(mv, rules) > 0)
            {
                chain_points += child.play(capture, rules).unwrap().gain;
            }
            assert!(mv != blunder && chain_points <= 5, "engine:{nodes} plays {mv} in {position}");
        }
    }
}

#[test]
fn ties_between_optimal_moves_are_broken_at_random() {
    let position = "1x4".parse().unwrap();
    let collect_moves = |player| -> HashSet<_> {
        let situation = Situation::level(&position, Rules::default());
        let choose = |seed| Agent::new(player, seed).choose(situation, None).unwrap().to_string();
        (0..100).map(choose).collect()
    };
    let (optimal, engine) = (collect_moves(Player::Perfect), collect_moves(Player::Engine(1000)));
    assert!(optimal.len() == 6 && !optimal.contains("S@r1c1") && !optimal.contains("S@r1c4"));
    assert!(engine.len() > 1 && engine.is_subset(&optimal));
}

#[test]
fn every_move_of_the_largest_boards_is_estimated() {
    let rows = ["SSS", "S.S", "SSS"].map(|row| row.to_owned() + &"O".repeat(335) + "...");
    let limits =
        EstimateLimits { node_budget: 5000, time: None, thread_count: 1, seed: 1, cancel: None };
    let estimate = |board: &str, moves: [&str; 2]| {
        let (position, moves) = (board.parse().unwrap(), moves.map(|mv| mv.parse().unwrap()));
        let estimates =
            estimate_moves(Situation::level(&position, Rules::default()), &moves, limits);
        estimates.into_iter().map(|estimate| estimate.unwrap().mean).collect::<Vec<_>>()
    };
    let means = estimate(&rows.join("/"), ["O@r2c2", "S@r2c2"]);
    assert!(means[0] > means[1] + 2.0, "{means:?}");
    assert!(estimate("32x32", ["O@r1c1", "S@r32c32"]).iter().all(|mean| mean.is_finite()));
}

#[test]
fn cancelled_search_gives_no_move() {
    let (position, cancel) = ("9x9".parse().unwrap(), Some(&AtomicBool::new(true)));
    let situation = Situation::level(&position, Rules::default());
    for player in [Player::Engine(1 << 40), Player::Perfect] {
        assert_eq!(Agent::new(player, 1).choose(situation, cancel), None);
    }
}
