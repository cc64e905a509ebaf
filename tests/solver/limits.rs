//! Budgets, cancelling, and bounds that one search exports to the next.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use sos_solver::game::{Position, Rules};
use sos_solver::solve::{Budget, Control, ProofSink, Settings, Solver, Value};

use crate::{make_solver, solve_value};

fn limit_nodes(nodes: u64) -> Control<'static> {
    Budget { nodes: Some(nodes), time: None }.into()
}

#[test]
fn a_budget_is_kept_and_its_bounds_hold_the_value() {
    let position = "S.../..../...S/....".parse().unwrap();
    for rules in Rules::ALL {
        let value = solve_value(&mut make_solver(), &position, rules);
        for budget in [0, 1, 10, 300, 3_000] {
            let solution = make_solver().solve(&position, rules, &limit_nodes(budget));
            let bounds = solution.value.bounds();
            assert!(solution.nodes <= budget && bounds.lower <= value && value <= bounds.upper);
        }
    }
}

#[test]
fn a_cancelled_search_returns_bounds() {
    let control = Control { cancel: Some(&AtomicBool::new(true)), ..Control::default() };
    let solution = Solver::new(Settings::new(2, 1 << 20)).solve(
        &"6x6".parse().unwrap(),
        Rules::default(),
        &control,
    );
    assert!(matches!(solution.value, Value::Bounded(_)));
}

#[test]
fn a_search_that_proved_nothing_names_no_move() {
    for rules in Rules::ALL {
        let solution = make_solver().solve(&"7x8".parse().unwrap(), rules, &limit_nodes(100));
        assert_eq!((solution.value.exact(), solution.best_move), (None, None), "{rules}");
    }
}

#[test]
fn slices_of_any_size_finish() {
    let (position, rules) = ("4x4".parse().unwrap(), Rules::default());
    let unbroken = make_solver().solve(&position, rules, &Control::default()).nodes;
    for slice in [1, 7, unbroken / 12] {
        let mut solver = make_solver();
        while solver.solve(&position, rules, &limit_nodes(slice)).value != Value::Exact(0) {
            assert!(solver.nodes() < 2 * unbroken, "slices of {slice} nodes make no progress");
        }
    }
}

#[test]
fn a_score_of_hundreds_is_exact() {
    // Each O scores, and each S would instead make a line with its neighbours' O's.
    let position: Position = ("S.".repeat(200) + "S").parse().unwrap();
    assert_eq!(solve_value(&mut make_solver(), &position, Rules::default()), 200);
}

#[test]
fn the_deepest_search_fits_a_thread_stack() {
    let solution =
        make_solver().solve(&"1x1024".parse().unwrap(), Rules::ALL[1], &limit_nodes(1_100));
    assert_eq!(solution.value.exact(), None);
}

#[test]
fn imported_bounds_save_a_later_search_its_nodes() {
    let (root, rules) = ("4x5".parse().unwrap(), Rules::default());
    let proofs = Mutex::new(Vec::new());
    let record = |proof| proofs.lock().unwrap().push(proof);
    let control = Control {
        proof_sink: Some(ProofSink { min_node_count: 50, record: &record }),
        ..Control::default()
    };
    let first = make_solver().solve(&root, rules, &control);

    let mut later = make_solver();
    later.import_bounds(&root, rules, &proofs.into_inner().unwrap());
    let second = later.solve(&root, rules, &Control::default());
    assert_eq!(second.value, first.value);
    assert!(second.nodes * 100 < first.nodes);
}
