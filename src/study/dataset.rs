//! Labels positions with their exact values and all of their best moves.

use std::sync::atomic::AtomicBool;

use rayon::prelude::*;

use crate::game::{ChildTarget, Move, Position, Rules};
use crate::solve::{Control, Settings, Solver};

/// The positions that each thread labels between two reads of the input.
const BATCH_SIZE_PER_THREAD: usize = 64;

/// A position with its exact value. Nothing in it depends on the search order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct LabeledPosition {
    pub position: Position,
    pub value: i32,
    /// Every move that reaches `value`, row by row.
    pub best_moves: Vec<Move>,
}

/// Solves positions on the current rayon pool, with a single-threaded solver for each.
#[derive(Clone, Copy)]
pub(crate) struct Labeler<'a> {
    pub rules: Rules,
    /// The table memory of all threads together, in bytes.
    pub memory: u64,
    pub cancel: Option<&'a AtomicBool>,
}

impl Labeler<'_> {
    /// Labels `positions` lazily and in order. The iterator ends early if `cancel` is set.
    pub fn label_all(
        self,
        mut positions: impl Iterator<Item = Position>,
    ) -> impl Iterator<Item = LabeledPosition> {
        let batch_size = BATCH_SIZE_PER_THREAD * rayon::current_num_threads();
        let label_batch = move || {
            let batch: Vec<_> = positions.by_ref().take(batch_size).collect();
            let label = |solver: &mut Solver, position| self.label(solver, position);
            let labels: Vec<_> =
                batch.into_par_iter().map_init(|| self.new_solver(), label).collect();
            (!labels.is_empty()).then_some(labels)
        };
        std::iter::from_fn(label_batch).flatten().map_while(|label| label)
    }

    /// A solver with one thread's share of the memory.
    pub fn new_solver(self) -> Solver {
        Solver::new(Settings::new(1, self.memory / rayon::current_num_threads() as u64))
    }

    /// The exact value of `mv`, its own points included, or `None` if cancelled.
    pub fn get_move_value(self, solver: &mut Solver, position: &Position, mv: Move) -> Option<i32> {
        let (child, effect) = position.make_move_unchecked(mv, self.rules);
        if child.is_over(self.rules) {
            return Some(effect.gain);
        }
        Some(effect.value(solver.solve(&child, self.rules, &self.control()).value.exact()?))
    }

    fn label(self, solver: &mut Solver, position: Position) -> Option<LabeledPosition> {
        let (rules, control) = (self.rules, self.control());
        solver.set_root(&position, rules);
        let value = solver.solve(&position, rules, &control).value.exact()?;
        let mut best_moves = Vec::new();
        for mv in position.moves() {
            let (child, effect) = position.make_move_unchecked(mv, rules);
            let is_best = match effect.child_target(value) {
                ChildTarget::Decided(is_reached) => is_reached,
                ChildTarget::Open { target, expected } => {
                    solver.at_least(&child, rules, target, &control)? == expected
                }
            };
            best_moves.extend(is_best.then_some(mv));
        }
        Some(LabeledPosition { position, value, best_moves })
    }

    fn control(&self) -> Control<'_> {
        Control { cancel: self.cancel, ..Control::default() }
    }
}
