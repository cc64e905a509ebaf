//! Solves a position from the top, and records the proof as a book.
//!
//! Each position gets a search of at most `leaf_nodes` nodes. If that finishes, the position is a
//! leaf. Otherwise its moves are tried in the solver's order, and the table keeps the work so far.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::{Book, to_book_entries};
use crate::check::{BookEntry, Claim, Lemmas};
use crate::game::{ChildTarget, Move, Position, Rules};
use crate::solve::proofs::orientation::find_orientations;
use crate::solve::proofs::probe_mirror_theorem;
use crate::solve::{Bounds, Budget, Control, Progress, ProvenBounds, Solution, Solver};

/// A leaf is searched with the table that its predecessors filled. With an empty table it takes
/// several times as many nodes, which is up to about a second.
pub(crate) const DEFAULT_LEAF_NODES: u64 = 250_000;

/// A lower bound that the checker knows is not listed if its move takes at most this many nodes.
const MAX_UNLISTED_NODES: u64 = 1_000;

/// The budget ran out, or the build was cancelled.
struct Stopped;

/// Continues the proof in `book` until the value of its root is exact or `control` stops it. A
/// complete book is reduced to the entries that its root needs.
pub(crate) fn build_book(
    book: &mut Book,
    solver: &mut Solver,
    leaf_nodes: u64,
    control: &Control,
) -> Solution {
    let (spec, start, initial_nodes) = (book.spec.clone(), Instant::now(), solver.nodes());
    book.load_descendants_into(solver, &spec);
    let lemmas = Lemmas::new(spec.position.shape(), spec.rules);
    let mut builder = BookBuilder {
        book,
        solver,
        rules: spec.rules,
        lemmas,
        leaf_nodes,
        control,
        start,
        initial_nodes,
        leaf_node_count: 0,
    };
    if builder.prove_root(&spec.position).is_ok() {
        *book = book.prune();
    }
    let probe =
        book.get_stated(&spec.position).merge(probe_mirror_theorem(&spec.position, spec.rules));
    let nodes = solver.nodes() - initial_nodes;
    Solution {
        value: book.bounds.into(),
        best_move: probe.best_move,
        nodes,
        elapsed: start.elapsed(),
    }
}

struct BookBuilder<'a> {
    book: &'a mut Book,
    solver: &'a mut Solver,
    rules: Rules,
    lemmas: Lemmas,
    leaf_nodes: u64,
    control: &'a Control<'a>,
    start: Instant,
    initial_nodes: u64,
    /// The nodes of [`search_leaf`](Self::search_leaf). Only they count against the budget, so that
    /// each run adds an entry or an open position.
    leaf_node_count: u64,
}

impl<'a> BookBuilder<'a> {
    /// Narrows the bounds of the book with null-window queries, and lists a best move.
    fn prove_root(&mut self, root: &Position) -> Result<(), Stopped> {
        while let bounds @ Bounds { lower, upper } = self.book.bounds
            && lower < upper
        {
            let target = self.solver.select_target(root, self.rules, bounds);
            self.book.bounds = bounds.knowing(target, self.prove_position(root, target)?);
        }
        let value = self.book.bounds.lower;
        let known = self.book.get_listed(root).merge(probe_mirror_theorem(root, self.rules));
        if known.bounds.lower < value && root.empty_count() > 0 {
            self.search_position(root, value)?;
        }
        Ok(())
    }

    /// Whether the value of `position` is at least `target`. Afterwards the book or the checker's
    /// lemmas support the result.
    fn prove_position(&mut self, position: &Position, target: i32) -> Result<bool, Stopped> {
        let known =
            self.book.get_listed(position).merge(probe_mirror_theorem(position, self.rules));
        if let Some(is_reached) = known.bounds.reaches(target) {
            return Ok(is_reached);
        }
        match Claim::AtLeast(target).evaluate_against(&self.lemmas.get_bounds(position)) {
            Some(false) => Ok(false),
            // A lemma can show that a good move exists without saying which. A player needs it.
            Some(true)
                if position.empty_count() == 0
                    || self.find_move(position, target, MAX_UNLISTED_NODES)?.is_some() =>
            {
                Ok(true)
            }
            _ => self.search_position(position, target),
        }
    }

    /// Like [`prove_position`](Self::prove_position), but always adds an entry.
    fn search_position(&mut self, position: &Position, target: i32) -> Result<bool, Stopped> {
        let transposition = self.book.probe_children(position);
        if transposition.bounds.lower >= target {
            return Ok(self.add_entry(position, target, transposition.best_move, None));
        }
        if !self.book.open_positions.contains(position) {
            if let Some(is_reached) = self.search_leaf(position, target)? {
                return Ok(is_reached);
            }
            self.book.open_positions.insert(position.clone());
        }
        let mut moves = self.solver.order_moves(position, self.rules, target);
        // An earlier run had another history, so the move that it was inside need not rank first.
        moves.sort_by_cached_key(|&mv| {
            !self.book.open_positions.contains(&position.make_move_unchecked(mv, self.rules).0)
        });
        for mv in moves {
            let (child, effect) = position.make_move_unchecked(mv, self.rules);
            let is_reached = match effect.child_target(target) {
                ChildTarget::Decided(is_reached) => is_reached,
                ChildTarget::Open { target, expected } => {
                    self.prove_position(&child, target)? == expected
                }
            };
            if is_reached {
                return self.add_inner_entry(position, target, Some(mv));
            }
        }
        self.add_inner_entry(position, target, None)
    }

    /// Like [`add_entry`](Self::add_entry) for a position that is no leaf, which the solver must be
    /// told of: its bounds go to the table, and its move to the history.
    fn add_inner_entry(
        &mut self,
        position: &Position,
        target: i32,
        mv: Option<Move>,
    ) -> Result<bool, Stopped> {
        let is_reached = self.add_entry(position, target, mv, None);
        let bounds = Bounds::UNKNOWN.knowing(target, is_reached);
        let node_count = u32::MAX.into();
        let proof =
            ProvenBounds { position: position.clone(), has_pass: false, bounds, node_count };
        self.solver.import_bounds(position, self.rules, &[proof]);
        if is_reached {
            self.find_move(position, target, MAX_UNLISTED_NODES)?;
        }
        Ok(is_reached)
    }

    /// Like [`search_position`](Self::search_position), if `leaf_nodes` nodes suffice.
    fn search_leaf(&mut self, position: &Position, target: i32) -> Result<Option<bool>, Stopped> {
        let remaining_nodes = self.control.budget.less(self.leaf_node_count, Duration::ZERO).nodes;
        let control =
            self.make_control(remaining_nodes.unwrap_or(u64::MAX).min(self.leaf_nodes))?;
        let initial_nodes = self.solver.nodes();
        let leaf_move = match self.solver.at_least(position, self.rules, target, &control) {
            Some(true) => self.find_move(position, target, self.leaf_nodes)?.map(Some),
            Some(false) => Some(None),
            None => None,
        };
        let cost = self.solver.nodes() - initial_nodes;
        self.leaf_node_count += cost;
        Ok(leaf_move.map(|mv| self.add_entry(position, target, mv, Some(cost))))
    }

    /// Records that `mv` reaches `target` in `position`, or that no move does. Returns which.
    fn add_entry(
        &mut self,
        position: &Position,
        target: i32,
        mv: Option<Move>,
        leaf_cost: Option<u64>,
    ) -> bool {
        let claim = if mv.is_some() { Claim::AtLeast(target) } else { Claim::AtMost(target - 1) };
        self.book.open_positions.remove(position);
        self.book.insert(BookEntry { position: position.clone(), claim, mv, leaf_cost });
        mv.is_some()
    }

    fn find_move(
        &mut self,
        position: &Position,
        target: i32,
        max_nodes: u64,
    ) -> Result<Option<Move>, Stopped> {
        let control = self.make_control(max_nodes)?;
        Ok(self.solver.move_reaching(position, self.rules, target, &control))
    }

    /// The limits for one call of at most `max_nodes` nodes, if the search may continue.
    fn make_control(&self, max_nodes: u64) -> Result<Control<'a>, Stopped> {
        if let Some(report) = self.control.progress {
            report(Progress::new(self.book.bounds, self.solver.nodes() - self.initial_nodes));
        }
        let time = self.control.budget.less(0, self.start.elapsed()).time;
        let is_cancelled = self.control.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed));
        if is_cancelled || max_nodes == 0 || time == Some(Duration::ZERO) {
            return Err(Stopped);
        }
        Ok(Control {
            cancel: self.control.cancel,
            ..Budget { nodes: Some(max_nodes), time }.into()
        })
    }
}

impl Book {
    /// The book without the entries that the proof of its root does not use, such as the refutations
    /// of moves that were tried first.
    fn prune(&self) -> Self {
        let mut pruned = Self::with_bounds(self.spec.clone(), self.bounds);
        let root = &self.spec.position;
        let mut pending = vec![
            (root.clone(), self.bounds.lower, true),
            (root.clone(), self.bounds.upper + 1, false),
        ];
        while let Some((position, target, is_reached)) = pending.pop() {
            if pruned.get_listed(&position).bounds.reaches(target).is_some() {
                continue;
            }
            let Some(entry) = self.find_entry(&position, target, is_reached) else { continue };
            let (moves, target): (Vec<_>, _) = match entry.claim {
                Claim::AtLeast(value) => (entry.mv.into_iter().collect(), value),
                Claim::AtMost(_) if entry.leaf_cost.is_some() => (Vec::new(), target),
                Claim::AtMost(value) => (entry.position.moves().collect(), value + 1),
            };
            for mv in moves {
                let (child, effect) = entry.position.make_move_unchecked(mv, self.spec.rules);
                if let ChildTarget::Open { target, expected } = effect.child_target(target) {
                    pending.push((child, target, expected == is_reached));
                }
            }
            pruned.insert(entry);
        }
        pruned
    }

    /// An entry for an image of `position` that shows that `target` is, or is not, reached.
    fn find_entry(&self, position: &Position, target: i32, is_reached: bool) -> Option<BookEntry> {
        let is_sufficient = |entry: &BookEntry| match entry.claim {
            Claim::AtLeast(value) => is_reached && value >= target,
            Claim::AtMost(value) => !is_reached && value < target,
        };
        let mut images =
            find_orientations(&self.spec.position, position, self.spec.rules).into_iter();
        images.find_map(|(_, image)| {
            to_book_entries(&image, *self.entries.get(&image)?).find(is_sufficient)
        })
    }
}
