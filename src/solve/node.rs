//! Nodes, queries about them, and moves as such queries.

use super::context::{Lines, SearchContext};
use super::key::{Key, Words};
use super::reduce::Reduced;
use super::transposition_table::TranspositionTable;
use super::value::Bounds;
use crate::game::{Board, PackedMove};

/// A reduced board.
#[derive(Clone, Copy, Debug)]
pub struct Node<B> {
    pub board: Board<B>,
    pub key: Key<B>,
    /// What the reductions say about its value.
    pub bounds: Bounds,
    /// A superset of its core.
    pub core: B,
}

/// A null-window query: are `node` and the token beside it worth at least `target` to the mover?
#[derive(Clone, Copy, Debug)]
pub struct Query<B> {
    pub node: Node<B>,
    /// The points of the token, or 0 if there is none.
    pub token_points: i32,
    pub target: i32,
}

impl<B: Words> Query<B> {
    /// The query for an unreduced `board`, and the points that the reductions have banked.
    #[inline(always)]
    pub fn for_root<L: Lines<Cells = B>>(
        context: &SearchContext<L>,
        board: Board<B>,
        target: i32,
    ) -> (Self, i32) {
        let mut reduced = Reduced::new(context, board);
        reduced.reduce_scoring_moves();
        reduced.find_core(reduced.empty);
        let (bounds, banked) = (reduced.compute_bounds(), reduced.banked);
        (Self::new(context, reduced, bounds, target - banked), banked)
    }

    #[inline(always)]
    pub fn new<L: Lines<Cells = B>>(
        context: &SearchContext<L>,
        reduced: Reduced<L>,
        bounds: Bounds,
        target: i32,
    ) -> Self {
        let (core, token_points) = (reduced.core.cells, reduced.token_points);
        let board = reduced.into_board();
        let node = Node { board, key: context.key_scheme.make_key::<L>(board), bounds, core };
        Self { node, token_points, target }
    }

    /// All that the reductions and `table` say about the value, the token included.
    #[inline(always)]
    pub fn probe_bounds(&self, table: &TranspositionTable) -> Bounds {
        add_token(self.node.bounds.meet(table.probe(&self.node.key).bounds()), self.token_points)
    }
}

/// The bounds with a token of `points`, which is taken or declined, given `rest` without it.
#[inline(always)]
pub fn add_token(rest: Bounds, points: i32) -> Bounds {
    let with_token = Bounds {
        lower: (points + rest.lower).max(-rest.upper).max((points + 1) >> 1),
        upper: (points + rest.upper).max(-rest.lower),
    };
    std::hint::select_unpredictable(points > 0, with_token, rest)
}

/// A move, as a query about the position that it leads to.
#[derive(Clone, Copy, Debug)]
pub struct Child<B> {
    pub mv: PackedMove,
    pub query: Query<B>,
    /// The result of `query` with which the move reaches its parent's target.
    pub expected: bool,
    /// Whether `query` is about the position after the opponent has taken the points on offer. That
    /// can refute the move, but not prove it, because the opponent may have a better reply.
    pub assumes_captures: bool,
    /// The child with the highest score is searched first.
    pub order_score: i32,
}

impl<B: Words> Child<B> {
    /// Whether the move reaches its parent's target, if that is known without a search.
    #[inline(always)]
    pub fn probe_result(&self, table: &TranspositionTable) -> Option<bool> {
        let reached = self.query.probe_bounds(table).reaches(self.query.target)?;
        Some(reached == self.expected).filter(|&succeeds| !(succeeds & self.assumes_captures))
    }
}
