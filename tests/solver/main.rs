//! The solver against the exhaustive one, against reference values, and within its limits.

mod exhaustive;
mod limits;
mod perft;
mod random;
mod reference;
mod signature;

use sos_solver::game::{Move, Position, Rules, Turn};
use sos_solver::solve::{Control, Settings, Solver};

fn make_solver() -> Solver {
    Solver::new(Settings::new(1, 1 << 30))
}

fn solve_value(solver: &mut Solver, position: &Position, rules: Rules) -> i32 {
    solver.solve(position, rules, &Control::default()).value.exact().unwrap()
}

/// The value of a move, given a way to value the position after it.
fn compute_move_value(
    position: &Position,
    mv: Move,
    rules: Rules,
    value: impl FnOnce(&Position) -> i32,
) -> i32 {
    let mut next = position.clone();
    let effect = next.play(mv, rules).unwrap();
    effect.value(if effect.turn == Turn::GameOver { 0 } else { value(&next) })
}
