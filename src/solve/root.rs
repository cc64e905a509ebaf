//! Queries about one position, translated to and from the terms of its context.

use std::cmp::Reverse;

use super::context::{Lines, SearchContext, vectorize};
use super::control::ProvenBounds;
use super::driver::SearchDriver;
use super::entry::Entry;
use super::expand::{Expansion, Parent};
use super::limits::LimitTracker;
use super::movegen::MoveStages;
use super::node::Query;
use super::ordering::MoveOrderer;
use super::search::NodeType;
use super::value::Bounds;
use crate::eval::Estimate;
use crate::game::{Bitboard, Board, Letter, Move, MoveSet, PackedMove, Position};

/// A root with fewer empty cells is solved faster than the network can choose its first target.
const MIN_CELLS_FOR_FIRST_GUESS: u32 = 16;

/// A position in a context that can represent it.
pub struct RootSearch<'a, L: Lines> {
    context: &'a SearchContext<L>,
    driver: &'a mut SearchDriver,
    position: &'a Position,
    board: Board<L::Cells>,
    /// The reduced board, whose target is set by each call.
    query: Query<L::Cells>,
    banked: i32,
}

impl<'a, L: Lines> RootSearch<'a, L> {
    pub fn new(
        context: &'a SearchContext<L>,
        driver: &'a mut SearchDriver,
        position: &'a Position,
    ) -> Self {
        let board = context.layout.to_board(position, false);
        let (query, banked) = reduce_root(context, board);
        Self { context, driver, position, board, query, banked }
    }

    /// What the reductions and the table say about the value.
    pub fn probe_bounds(&self) -> Bounds {
        self.query.probe_bounds(&self.driver.table).offset(self.banked)
    }

    /// Whether `lower` says that the mover loses, and no more than the reductions alone show.
    pub fn is_trivial_lower_bound(&self, lower: i32) -> bool {
        lower < 0 && lower <= self.query.node.bounds.lower + self.banked
    }

    /// Narrows the bounds by null-window searches (MTD(f)) until they meet or a limit is reached.
    pub fn run_mtdf(&mut self, limits: &mut LimitTracker) -> Bounds {
        limits.bounds = self.probe_bounds();
        while limits.bounds.lower < limits.bounds.upper {
            let target = self.select_target(limits.bounds);
            let Some(reached) = self.search_null_window(target, limits) else { break };
            limits.bounds = limits.bounds.knowing(target, reached);
        }
        limits.bounds
    }

    /// The next target to test. Most values are near 0, so the first is 0 or 1: the one whose test
    /// the network expects to be needed, or, if it expects a draw, to be cheaper.
    ///
    /// An empty grid is too large for that guess. There the cheaper bound is the last mover's, who can
    /// leave traps alone while the opponent has to prevent each of them.
    pub fn select_target(&self, bounds: Bounds) -> i32 {
        if bounds.lower < 0
            && bounds.upper > 0
            && self.board.empty().count() >= MIN_CELLS_FOR_FIRST_GUESS
        {
            if self.position.is_blank() {
                return i32::from(self.position.empty_count().is_multiple_of(2));
            }
            let (holds, wins) = (self.estimate(0), self.estimate(1));
            let is_loss_likelier = -holds.logit > wins.logit;
            let expects_draw = holds.logit > 0.0 && wins.logit < 0.0;
            let starts_at_zero =
                if expects_draw { holds.proof_cost < wins.disproof_cost } else { is_loss_likelier };
            return i32::from(!starts_at_zero);
        }
        1.clamp(bounds.lower + 1, bounds.upper)
    }

    /// What the network says about reaching `target`.
    fn estimate(&self, target: i32) -> Estimate {
        MoveOrderer::new(self.context).estimate_query(&self.get_query(target))
    }

    /// Whether the value is at least `target`, or `None` if a limit is reached first.
    pub fn search_null_window(&mut self, target: i32, limits: &mut LimitTracker) -> Option<bool> {
        limits.bounds = limits.bounds.meet(self.probe_bounds());
        let query = self.get_query(target);
        // Most values are 0.
        let node_type = if target > 0 { NodeType::All } else { NodeType::Cut };
        limits.start_query(target);
        limits.bounds.reaches(target).or_else(|| {
            let ply = self.get_ply();
            self.driver.run_search(self.context, limits, ply, |worker| {
                worker.search_query(&query, node_type)
            })
        })
    }

    /// A move that is worth at least `target`.
    pub fn find_move(&mut self, target: i32, limits: &LimitTracker) -> Option<Move> {
        if self.board.empty().is_empty() {
            // Only pairs of passes are left.
            return self.position.moves().next().filter(|_| target <= 0);
        }
        let (context, board, ply) = (self.context, self.board, self.get_ply());
        let found = self.driver.run_search(context, limits, ply + 1, |worker| {
            vectorize!(context, {
                let parent = Parent::unreduced(context, board, target);
                let (captures, likely) =
                    MoveSet::both(board.empty()).partition(parent.scoring_moves);
                let stages = MoveStages { captures, likely, unlikely: MoveSet::EMPTY };
                worker.search_moves(&parent, stages, NodeType::Cut, false)
            })
        })??;
        self.list_moves().find(|&(packed, _)| packed == found).map(|(_, mv)| mv)
    }

    /// Every move: first those known to reach `target`, then the open ones by policy and history,
    /// then those known to fail.
    pub fn order_moves(&self, target: i32) -> Vec<Move> {
        let (context, board) = (self.context, self.board);
        let mut orderer = MoveOrderer::new(context);
        let mut ranked = Vec::new();
        vectorize!(context, {
            let parent = Parent::unreduced(context, board, target);
            orderer.evaluate(&parent);
            for (packed, mv) in self.list_moves() {
                // Passes that have cancelled in pairs are not on the board.
                let is_on_board = board.empty().contains(packed.index());
                let result = match is_on_board.then(|| parent.make_exact_child(packed)) {
                    Some(Expansion::Decided(reached)) => Some(reached),
                    Some(Expansion::Open(child)) => child.probe_result(&self.driver.table),
                    None => None,
                };
                let class = result.map_or(1, |reached| if reached { 0 } else { 2 });
                let history = self.driver.history.get_score(self.get_ply() + 1, packed);
                ranked.push((class, Reverse(orderer.score_move(packed) + history), mv));
            }
        });
        ranked.sort_unstable();
        ranked.into_iter().map(|(.., mv)| mv).collect()
    }

    /// Stores bounds on positions that follow from this one.
    pub fn import_bounds(&mut self, proofs: &[ProvenBounds]) {
        let layout = &self.context.layout;
        self.driver.reserve_entries::<L::Cells>(proofs.len() as u64);
        for proof in proofs.iter().filter(|proof| layout.can_represent(&proof.position)) {
            let (query, banked) =
                reduce_root(self.context, layout.to_board(&proof.position, proof.has_pass));
            if query.token_points == 0 {
                let entry = Entry::new(proof.bounds.offset(-banked), proof.node_count);
                self.driver.table.store(&query.node.key, entry);
            }
        }
    }

    /// The number of cells that are not empty.
    fn get_ply(&self) -> usize {
        self.position.shape().area() - self.position.empty_count()
    }

    fn get_query(&self, target: i32) -> Query<L::Cells> {
        Query { target: target - self.banked, ..self.query }
    }

    /// The position's moves, each with its form in the layout.
    fn list_moves(&self) -> impl Iterator<Item = (PackedMove, Move)> {
        self.context.layout.map_empty_cells(self.position).flat_map(|(cell, bit)| {
            Letter::BOTH.map(|letter| (PackedMove::new(bit, letter), Move { cell, letter }))
        })
    }
}

#[inline(never)]
fn reduce_root<L: Lines>(
    context: &SearchContext<L>,
    board: Board<L::Cells>,
) -> (Query<L::Cells>, i32) {
    vectorize!(context, Query::for_root(context, board, 0))
}
