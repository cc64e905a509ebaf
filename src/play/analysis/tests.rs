use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;

use super::*;
use crate::game::{Cell, Letter, Variant};
use crate::solve::{Budget, Settings};

fn analyze_board(board: &str, rules: Rules, threads: usize, control: &AnalysisControl) -> Analysis {
    let mut solver = Solver::new(Settings::new(threads, 1 << 24));
    analyze(&mut solver, &board.parse().unwrap(), rules, control)
}

fn limit_nodes(solver_nodes: u64, engine_nodes: u64, seed: u64) -> AnalysisControl<'static> {
    let search = Budget { nodes: Some(solver_nodes), time: None }.into();
    AnalysisControl { search, engine_nodes, seed, found: None }
}

/// An analysis of one move for each `(lower, upper, estimate)`, with intervals of ±0.25.
fn build_analysis(lead: i32, moves: &[(i32, i32, Option<f64>)]) -> Analysis {
    let build_move =
        |(col, &(lower, upper, estimate)): (usize, &(i32, i32, Option<f64>))| MoveValue {
            play: Move { cell: Cell { row: 0, col }, letter: Letter::S },
            points: 0,
            value: Bounds { lower, upper }.into(),
            estimate,
            estimate_interval: estimate.map(|mean| (mean - 0.25, mean + 0.25)),
            is_safe: true,
        };
    Analysis {
        moves: moves.iter().enumerate().map(build_move).collect(),
        nodes: 0,
        lead,
        source: <_>::default(),
    }
}

#[test]
fn advice_ranks_proofs_above_estimates() {
    use AdviceBasis::*;
    let open = |estimate| (-9, 9, Some(estimate));
    for (lead, moves, expected) in [
        (0, [open(-0.3), (0, 0, None)], (1, ProvenDraw)),
        (0, [open(2.0), (0, 5, None)], (1, ProvenDraw)),
        (0, [open(4.0), (1, 3, Some(1.5))], (1, ProvenWin)),
        (0, [(-9, 2, Some(1.5)), (2, 2, None)], (1, ProvenBest)),
        (2, [open(3.0), (-1, -1, None)], (1, ProvenWin)),
        (-2, [(1, 1, None), open(1.9)], (1, ClearEstimate)),
        (0, [open(0.1), open(1.0)], (1, ClearEstimate)),
        (0, [open(0.1), open(0.4)], (1, NoClearPreference { move_count: 2 })),
        (0, [(-9, 9, None), (-9, 9, None)], (0, NoClearPreference { move_count: 2 })),
    ] {
        let advice = build_analysis(lead, &moves).get_advice().unwrap();
        assert_eq!((advice.best.play.cell.col, advice.basis), expected, "{moves:?}");
    }
}

#[test]
fn node_budget_is_shared_among_all_moves() {
    // The last moves score and are quickly solved, and the first ones are not.
    let board = "......./......./......./......./......./......./....S.S";
    let analysis = analyze_board(board, Rules::new(Variant::Misere), 1, &limit_nodes(3000, 0, 1));
    assert_eq!(analysis.get("O@r7c6".parse().unwrap()).unwrap().value, Value::Exact(-1));
    assert_eq!(analysis.moves[0].value.exact(), None);
    assert!((3000..6000).contains(&analysis.nodes), "{}", analysis.nodes);
}

#[test]
fn callback_receives_every_final_value() {
    let received = RefCell::new(BTreeMap::new());
    let found = |value: &MoveValue| _ = received.borrow_mut().insert(value.play, *value);
    let control = AnalysisControl { found: Some(&found), ..limit_nodes(20_000, 1000, 1) };
    for board in ["4x4", "7x7"] {
        let moves = analyze_board(board, Rules::default(), 1, &control).moves;
        assert_eq!(received.take().into_values().collect::<Vec<_>>(), moves);
    }
}

#[test]
fn cancelling_leaves_every_move_with_bounds() {
    let cancel = AtomicBool::new(true);
    let search = Control { cancel: Some(&cancel), ..Control::default() };
    let control = AnalysisControl { search, engine_nodes: 1 << 40, ..<_>::default() };
    let analysis = analyze_board("9x9", Rules::default(), 1, &control);
    assert_eq!((analysis.moves.len(), analysis.nodes, analysis.value().exact()), (162, 0, None));
}

const MIDGAME: &str = "....S.O/..S..../S..S.../......O/....O.O/.S.OOO./OO.....";

#[test]
fn estimates_do_not_depend_on_the_thread_count() {
    let estimate =
        |threads| analyze_board(MIDGAME, Rules::default(), threads, &limit_nodes(0, 20_000, 1));
    assert_eq!(estimate(1), estimate(3));
}

#[test]
fn intervals_cover_the_estimates_of_other_seeds() {
    for variant in [Variant::General, Variant::Reverse] {
        let estimate =
            |seed| analyze_board(MIDGAME, Rules::new(variant), 1, &limit_nodes(0, 30_000, seed));
        let analyses: Vec<_> = (0..12).map(estimate).collect();
        let (mut covered_count, mut total_count) = (0, 0);
        for index in (0..analyses[0].moves.len()).filter(|&index| analyses[0].moves[index].is_safe)
        {
            let values = || analyses.iter().map(|analysis| analysis.moves[index]);
            let mean = values().filter_map(|value| value.estimate).sum::<f64>() / 12.0;
            for (low, high) in values().filter_map(|value| value.estimate_interval) {
                covered_count += u32::from((low..=high).contains(&mean));
                total_count += 1;
            }
        }
        let coverage = f64::from(covered_count) / f64::from(total_count);
        assert!((0.9..0.995).contains(&coverage), "{variant}: {coverage}");
    }
}

#[test]
fn safe_moves_follow_the_rules() {
    let list_unsafe = |board, variant| {
        let analysis = analyze_board(board, Rules::new(variant), 1, &AnalysisControl::default());
        let unsafe_moves = analysis.moves.iter().filter(|value| !value.is_safe);
        unsafe_moves.map(|value| value.play.to_string()).collect::<Vec<_>>()
    };
    assert_eq!(list_unsafe("S...", Variant::General), ["O@r1c2", "S@r1c3"]);
    assert_eq!(list_unsafe("SO..", Variant::Reverse), ["S@r1c3"]);
}
