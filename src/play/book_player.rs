//! The perfect player's use of books, on grids that it cannot solve at every move.

use std::sync::RwLock;
use std::sync::atomic::AtomicBool;

use super::Situation;
use super::engine::is_likely_solvable;
use crate::game::Move;
use crate::solve::{BookSolver, Books, Settings};

/// A position that takes about this many nodes is solved, and any optimal move may be chosen.
const QUICK_SOLVE_NODES: u64 = 100_000;
/// A position with more empty cells can take far longer than a typical one of its size.
const MAX_QUICK_SOLVE_CELLS: usize = 20;
pub(super) const TABLE_BYTES: u64 = 64 << 20;

static BOOKS: RwLock<Books> = RwLock::new(Books::builtin());

/// Sets the books of every [perfect](super::Player::Perfect) player that this process creates from
/// now on. The default is [`Books::builtin`].
pub fn set_perfect_player_books(books: Books) {
    *BOOKS.write().expect("no thread panics with the lock") = books;
}

/// The state of one player during one game.
pub(super) struct BookPlayer {
    books: Books,
    solver: Option<BookSolver>,
}

impl BookPlayer {
    pub fn new() -> Self {
        Self { books: BOOKS.read().expect("no thread panics with the lock").clone(), solver: None }
    }

    /// Drops the table, because the moves depend on it and a game must not depend on earlier ones.
    pub fn reset(&mut self) {
        self.solver = None;
    }

    /// Whether [`choose_move`](Self::choose_move) should replace a complete solve in `situation`.
    pub fn applies_to(&self, Situation { position, rules, .. }: Situation) -> bool {
        let is_quick = position.empty_count() <= MAX_QUICK_SOLVE_CELLS
            && is_likely_solvable(position, rules, QUICK_SOLVE_NODES);
        !is_quick && self.books.has_strategy(position.shape(), rules)
    }

    /// A move that keeps the value which the book guarantees, or `None` if `cancel` was set.
    pub fn choose_move(
        &mut self,
        situation: Situation,
        cancel: Option<&AtomicBool>,
    ) -> Option<Move> {
        let new_solver = || BookSolver::new(Settings::new(1, TABLE_BYTES), self.books.clone());
        let solver = self.solver.get_or_insert_with(new_solver);
        let mv =
            solver.choose_move(situation.position, situation.rules, situation.get_lead(), cancel);
        mv.filter(|_| !super::is_cancelled(cancel))
    }
}
