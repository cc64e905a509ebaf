//! The node signature: a refactor must not change it, and a speed-up states the new one.

use sos_solver::game::Rules;
use sos_solver::solve::{Control, Solver};

use crate::make_solver;

const SIGNATURE: u64 = 104_059;

/// A square, a strip, and a position that is packed, under every rule set. Then one grid that is large
/// enough for the large network.
fn count_nodes(mut solver: Solver) -> u64 {
    let packed = "S.....O#../.S..O.##../OOO.OO##OS/##########/##########/##########/##########";
    for rules in Rules::ALL {
        for board in ["4x4", "2x9", packed] {
            solver.solve(&board.parse().unwrap(), rules, &Control::default());
        }
    }
    solver.solve(&"4x5".parse().unwrap(), Rules::default(), &Control::default());
    assert!(solver.statistics().large_evaluations > 0);
    solver.nodes()
}

#[test]
fn node_signature_is_the_same_for_every_instruction_set() {
    assert_eq!(count_nodes(make_solver()), SIGNATURE);
    assert_eq!(count_nodes(make_solver().with_baseline_instructions()), SIGNATURE);
}
