//! A solver that starts from what the books and the mirror theorem say.

use std::convert::Infallible;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::book::get_child_bounds;
use super::orientation::follows_from;
use super::proof_cache::import_in_batches;
use super::{Books, Probe, Source, probe_mirror_theorem};
use crate::game::{GameSpec, Move, Position, Rules, Turn};
use crate::solve::{
    Bounds, Budget, Control, Prediction, Progress, ProvenBounds, Settings, Solution, Solver,
};

/// The nodes that [`BookSolver::choose_move`] spends on finding more than a book guarantees.
const IMPROVEMENT_NODES: u64 = 1_000_000;
/// The search from which [`BookSolver::predict`] extrapolates.
const PREDICTION_SAMPLE: Budget =
    Budget { nodes: Some(1_500_000), time: Some(Duration::from_secs(2)) };

/// A [`Solver`] with [`Books`]. Each result says what it rests on.
///
/// ```
/// use sos_solver::game::Rules;
/// use sos_solver::solve::{BookSolver, Books, Budget, Settings, Source, Value};
///
/// let mut solver = BookSolver::new(Settings::new(1, 64 << 20), Books::builtin());
/// let control = Budget { nodes: Some(10), time: None }.into();
/// let (solution, source) = solver.solve(&"4x5".parse()?, Rules::default(), &control);
/// assert_eq!((solution.value, source), (Value::Exact(0), Source::Book));
/// # Ok::<(), sos_solver::game::NotationError>(())
/// ```
pub struct BookSolver {
    solver: Solver,
    books: Books,
    /// Whether the table may hold bounds that rest on a book.
    has_book_bounds: bool,
    /// The position after the last chosen move, and the final margin that the move guarantees.
    guarantee: Option<(Position, i32)>,
}

impl BookSolver {
    /// A solver with an empty table.
    pub fn new(settings: Settings, books: Books) -> Self {
        Self { solver: Solver::new(settings), books, has_book_bounds: false, guarantee: None }
    }

    /// The books.
    pub const fn books(&self) -> &Books {
        &self.books
    }

    /// The underlying solver.
    pub const fn solver(&self) -> &Solver {
        &self.solver
    }

    /// The underlying solver. Its table holds what the last call imported.
    pub const fn solver_mut(&mut self) -> &mut Solver {
        &mut self.solver
    }

    /// Finds the value and a best move, and searches only for what the books do not say.
    pub fn solve(
        &mut self,
        position: &Position,
        rules: Rules,
        control: &Control,
    ) -> (Solution, Source) {
        let search =
            |solver: &mut Solver| Ok::<_, Infallible>(solver.solve(position, rules, control));
        let Ok(result) = self.solve_with(position, rules, search);
        result
    }

    /// Predicts the cost of [`solve`](Self::solve) from the start of one, which takes up to two
    /// seconds. A solve that ends in that time gives its true cost.
    pub fn predict(
        &mut self,
        position: &Position,
        rules: Rules,
        cancel: Option<&AtomicBool>,
    ) -> Prediction {
        let none = Prediction { nodes: 0.0, seconds: 0.0 };
        let latest = Mutex::new(none);
        let lock = || latest.lock().expect("storing does not panic");
        let record =
            |progress: Progress| progress.remaining.into_iter().for_each(|it| *lock() = it);
        let control = Control { cancel, progress: Some(&record), ..PREDICTION_SAMPLE.into() };
        let (Solution { value, nodes, elapsed, .. }, _) = self.solve(position, rules, &control);
        let remaining = if value.exact().is_some() { none } else { *lock() };
        Prediction {
            nodes: nodes as f64 + remaining.nodes,
            seconds: elapsed.as_secs_f64() + remaining.seconds,
        }
    }

    /// Like [`solve`](Self::solve), for a `search` that stores its results as its own. The books
    /// answer in its place or complete its result, but it is given nothing from them.
    pub(crate) fn solve_independently<E>(
        &mut self,
        position: &Position,
        rules: Rules,
        search: impl FnOnce(&mut Solver) -> Result<Solution, E>,
    ) -> Result<(Solution, Source), E> {
        if let Some(answer) = to_answer(self.books.probe_before_search(position, rules)) {
            return Ok(answer);
        }
        let books = std::mem::take(&mut self.books);
        let result = self.solve_with(position, rules, search);
        self.books = books;
        Ok(self.books.complete_solution(position, rules, result?))
    }

    /// Like [`solve`](Self::solve), with `search` in place of [`Solver::solve`].
    fn solve_with<E>(
        &mut self,
        position: &Position,
        rules: Rules,
        search: impl FnOnce(&mut Solver) -> Result<Solution, E>,
    ) -> Result<(Solution, Source), E> {
        let probe = self.books.probe_before_search(position, rules);
        if let Some(answer) = to_answer(probe) {
            return Ok(answer);
        }
        let source = self.prepare_search(position, rules, probe);
        let solution = search(&mut self.solver)?;
        let is_searched = solution.value.exact().is_some() && solution.nodes > 0;
        let source = if source == Source::Theorem && is_searched { Source::Search } else { source };
        Ok(self.books.complete_solution(position, rules, (solution, source)))
    }

    /// Imports what is known about `position` and each of its moves, for an analysis with
    /// [`solver_mut`](Self::solver_mut). Returns what the analysis will rest on.
    pub fn prepare_analysis(&mut self, position: &Position, rules: Rules) -> Source {
        if position.is_over(rules) {
            return Source::Search;
        }
        let probe = self.books.probe_before_search(position, rules);
        let source = self.prepare_search(position, rules, probe);
        if probe.source != Source::Search {
            self.import_children(position, rules, &probe, position.moves());
        }
        source
    }

    /// A move worth at least `target`, or `None` if there is none or the search was stopped first.
    pub fn find_move(
        &mut self,
        position: &Position,
        rules: Rules,
        target: i32,
        control: &Control,
    ) -> Option<Move> {
        let probe = self.books.probe_before_search(position, rules);
        if let Some(mv) = probe.best_move.filter(|_| probe.bounds.lower >= target) {
            return Some(mv);
        }
        self.import_descendants(position, rules);
        self.solver.move_reaching(position, rules, target, control)
    }

    /// Perfect play from `position`, starting with the best move of its `solution`. It is empty
    /// unless the value is exact, and ends early if the rest of the solve's budget runs out.
    pub fn get_principal_variation(
        &mut self,
        position: &Position,
        rules: Rules,
        solution: &Solution,
        control: Control,
    ) -> Vec<Move> {
        let Some(mut value) = solution.value.exact() else { return Vec::new() };
        let (mut position, mut next_move, mut line) =
            (position.clone(), solution.best_move, Vec::new());
        let budget = control.budget.less(solution.nodes, solution.elapsed);
        let (start, initial_nodes) = (Instant::now(), self.solver.nodes());
        while let Some(mv) = next_move {
            let effect;
            (position, effect) = position.make_move_unchecked(mv, rules);
            value = effect.child_value(value);
            line.push(mv);
            if position.is_over(rules) {
                break;
            }
            let budget = budget.less(self.solver.nodes() - initial_nodes, start.elapsed());
            next_move = self.find_move(&position, rules, value, &Control { budget, ..control });
        }
        line
    }

    /// The move of a player that is `lead` points ahead, or `None` if `cancel` is set first.
    ///
    /// It is optimal, however long that takes, except in a game that has passed through a book.
    /// There it keeps the margin that the book guarantees, and a search of limited size looks for
    /// more. The same solver must choose all moves of that player.
    pub fn choose_move(
        &mut self,
        position: &Position,
        rules: Rules,
        lead: i32,
        cancel: Option<&AtomicBool>,
    ) -> Option<Move> {
        let unlimited = Control { cancel, ..Control::default() };
        if let Some(guaranteed) = self.find_guaranteed_value(position, rules, lead) {
            let budget = Budget { nodes: Some(IMPROVEMENT_NODES), time: None };
            let (solution, _) = self.solve(position, rules, &Control { budget, ..unlimited });
            let target = guaranteed.max(solution.value.bounds().lower);
            let mv = (solution.best_move.filter(|_| solution.value.exact().is_some()))
                .or_else(|| self.find_promising_move(position, rules, target))
                .or_else(|| self.find_move(position, rules, target, &unlimited));
            if let Some(mv) = mv {
                self.guarantee = Some((position.make_move_unchecked(mv, rules).0, lead + target));
                return Some(mv);
            }
        }
        self.solve(position, rules, &unlimited).0.best_move
    }

    /// The value of `position` that a book or the previous move guarantees.
    fn find_guaranteed_value(
        &mut self,
        position: &Position,
        rules: Rules,
        lead: i32,
    ) -> Option<i32> {
        let previous = self.guarantee.take().filter(|(earlier, _)| follows_from(position, earlier));
        let has_strategy = self.books.has_strategy(position.shape(), rules);
        let listed =
            has_strategy.then(|| self.books.probe(position, rules).lower_bound()).flatten();
        listed.max(previous.map(|(_, margin)| margin - lead))
    }

    /// Of the moves that the table shows to reach `target`, the one most likely to exceed it.
    fn find_promising_move(
        &mut self,
        position: &Position,
        rules: Rules,
        target: i32,
    ) -> Option<Move> {
        self.solver.order_moves(position, rules, target + 1).into_iter().find(|&mv| {
            let (child, effect) = position.make_move_unchecked(mv, rules);
            match effect.turn {
                Turn::GameOver => effect.gain >= target,
                _ => self.solver.known(&child, rules).before(effect).lower >= target,
            }
        })
    }

    /// Imports `probe` and the stored descendants of `position`. Returns what a search of `position`
    /// will rest on.
    fn prepare_search(&mut self, position: &Position, rules: Rules, probe: Probe) -> Source {
        let had_book_bounds = std::mem::take(&mut self.has_book_bounds);
        self.import_descendants(position, rules);
        self.has_book_bounds |= probe.source == Source::Book;
        if had_book_bounds && !self.has_book_bounds {
            self.solver.clear();
        }
        let mut source = if self.has_book_bounds { Source::Book } else { Source::Search };
        if probe.source != Source::Search {
            let known = self.solver.known(position, rules);
            let theorem = probe_mirror_theorem(position, rules).bounds;
            if known.lower < known.upper
                && (theorem.lower >= known.lower || theorem.upper <= known.upper)
            {
                source = source.max(Source::Theorem);
            }
            self.import_bounds(position, rules, [(position.clone(), probe.bounds)]);
            self.import_children(position, rules, &probe, probe.best_move);
        }
        source
    }

    fn import_descendants(&mut self, position: &Position, rules: Rules) {
        let spec = GameSpec { position: position.clone(), rules };
        self.has_book_bounds |= self.books.load_descendants_into(&mut self.solver, &spec) > 0;
    }

    /// Imports the bounds that `probe` on `position` implies for the children after `moves`.
    fn import_children(
        &mut self,
        position: &Position,
        rules: Rules,
        probe: &Probe,
        moves: impl IntoIterator<Item = Move>,
    ) {
        let children = moves.into_iter().filter_map(|mv| {
            let (child, effect) = position.make_move_unchecked(mv, rules);
            let bounds = get_child_bounds(probe, mv, effect);
            (bounds != Bounds::UNKNOWN).then_some((child, bounds))
        });
        self.import_bounds(position, rules, children);
    }

    fn import_bounds(
        &mut self,
        root: &Position,
        rules: Rules,
        bounds: impl IntoIterator<Item = (Position, Bounds)>,
    ) {
        // The node count only decides which entries a full table keeps.
        let node_count = u32::MAX.into();
        let entries = (bounds.into_iter()).map(|(position, bounds)| ProvenBounds {
            position,
            has_pass: false,
            bounds,
            node_count,
        });
        import_in_batches(&mut self.solver, &GameSpec { position: root.clone(), rules }, entries);
    }
}

/// The result that `probe` gives, if it has the exact value and a best move.
fn to_answer(Probe { bounds, best_move, source }: Probe) -> Option<(Solution, Source)> {
    let solution = Solution { value: bounds.into(), best_move, nodes: 0, elapsed: Duration::ZERO };
    (best_move.is_some() && bounds.lower == bounds.upper).then_some((solution, source))
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::seq::IteratorRandom;
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::game::Variant;

    #[test]
    fn chosen_moves_hold_the_value_of_a_builtin_book_from_either_seat() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for (board, variant) in [("6x4", Variant::General), ("4x6", Variant::Simple)] {
            let (root, rules) = (board.parse::<Position>().unwrap(), Rules::new(variant));
            assert!(Books::builtin().has_strategy(root.shape(), rules));
            let value = Books::builtin().probe(&root, rules).bounds.lower;
            for moves_first in [true, false] {
                let mut solver = BookSolver::new(Settings::new(1, 64 << 20), Books::builtin());
                let (mut position, mut is_own_turn, mut lead) = (root.clone(), moves_first, 0);
                while !position.is_over(rules) {
                    let mv = if is_own_turn {
                        solver.choose_move(&position, rules, lead, None)
                    } else {
                        // The opponent scores if it can, and otherwise prefers a safe move.
                        let rank = |mv: &Move| {
                            let (child, effect) = position.make_move_unchecked(*mv, rules);
                            (effect.gain, child.moves().all(|it| child.points(it, rules) == 0))
                        };
                        let best_rank = position.moves().map(|mv| rank(&mv)).max();
                        position.moves().filter(|mv| Some(rank(mv)) == best_rank).choose(&mut rng)
                    };
                    let effect = position.play(mv.unwrap(), rules).unwrap();
                    lead += if is_own_turn { effect.gain } else { -effect.gain };
                    is_own_turn ^= effect.turn == Turn::Passes;
                }
                assert!(
                    lead >= if moves_first { value } else { -value },
                    "{position} under {rules}"
                );
            }
        }
    }

    #[test]
    fn search_after_a_book_result_does_not_rest_on_the_book() {
        let mut solver = BookSolver::new(Settings::new(1, 64 << 20), Books::builtin());
        let control = Budget { nodes: Some(1000), time: None }.into();
        let mut get_source =
            |board: &str| solver.solve(&board.parse().unwrap(), Rules::default(), &control).1;
        assert_eq!(get_source("S...../....../....../......"), Source::Book);
        assert_eq!(get_source("SSOOSS/OOOOOO/SS..SS/......"), Source::Search);
    }
}
