//! Makes the children of a node: played, reduced, bounded and keyed, from cheap steps to expensive.

use std::ops::ControlFlow::{self, Break, Continue};

use super::ablation::SearchFeature;
use super::context::{Lines, SearchContext, vectorize};
use super::node::{Child, Node, Query, add_token};
use super::reduce::Reduced;
use super::statistics::SearchStatistics;
use super::transposition_table::TranspositionTable;
use super::value::Bounds;
use crate::game::{Bitboard, Board, ChildTarget, MoveSet, PackedMove};

/// What the reductions make of a move.
pub enum Expansion<B> {
    /// They show that it does, or does not, reach the parent's target.
    Decided(bool),
    Open(Child<B>),
}

/// The expansion of a move, and the board after any captures that it assumes.
type ExpansionWithCaptures<B> = (Expansion<B>, Option<Board<B>>);

/// A move with its order score.
pub type ScoredMove = (i32, PackedMove);

/// A board whose moves are being tried against `target`.
pub struct Parent<'a, L: Lines> {
    pub context: &'a SearchContext<L>,
    pub board: Board<L::Cells>,
    /// The board's lines. No reduction is applied to it.
    pub view: Reduced<'a, L>,
    /// A superset of its core.
    pub core: L::Cells,
    /// What the reductions say about its value.
    pub bounds: Bounds,
    /// The moves that complete a line.
    pub scoring_moves: MoveSet<L::Cells>,
    pub target: i32,
}

impl<'a, L: Lines> Parent<'a, L> {
    #[inline(always)]
    pub fn new(context: &'a SearchContext<L>, node: &Node<L::Cells>, target: i32) -> Self {
        Self {
            core: node.core,
            bounds: node.bounds,
            ..Self::unreduced(context, node.board, target)
        }
    }

    /// A parent about which the reductions have said nothing.
    #[inline(always)]
    pub fn unreduced(context: &'a SearchContext<L>, board: Board<L::Cells>, target: i32) -> Self {
        let view = Reduced::new(context, board);
        let scoring_moves = view.get_advancing_moves(view.lines.one_gap);
        Self {
            context,
            board,
            core: view.empty,
            view,
            bounds: Bounds::UNKNOWN,
            scoring_moves,
            target,
        }
    }

    /// The child of `mv`, with no assumption about the reply.
    #[inline(never)]
    pub fn make_exact_child(&self, mv: PackedMove) -> Expansion<L::Cells> {
        vectorize!(self.context, self.make_child(mv, false).0)
    }

    /// The child of `mv`. If the move leaves points on offer, `may_assume_captures` lets the opponent
    /// take them at once, which nearly always refutes it and saves a node for each capture.
    #[inline(always)]
    fn make_child(
        &self,
        mv: PackedMove,
        mut may_assume_captures: bool,
    ) -> ExpansionWithCaptures<L::Cells> {
        loop {
            if let Some(expansion) = self.try_make_child(mv, may_assume_captures) {
                return expansion;
            }
            may_assume_captures = false;
        }
    }

    /// `None` if the captures were assumed, and the reductions show that they do not refute `mv`.
    #[inline(always)]
    fn try_make_child(
        &self,
        mv: PackedMove,
        may_assume_captures: bool,
    ) -> Option<ExpansionWithCaptures<L::Cells>> {
        debug_assert!(self.view.empty.contains(mv.index()), "{mv:?} is not legal");
        let context = self.context;
        let mut points = if !self.view.scoring.is_empty() && self.scoring_moves.contains(mv) {
            self.view.count_points(mv)
        } else {
            0
        };
        let mut board = mv.apply(self.board);
        let (mut target, mut expected, mut assumes_captures) = (self.target, true, false);
        let reached = loop {
            match context.rules.effect(points).child_target(target) {
                ChildTarget::Decided(reached) => break reached,
                ChildTarget::Open { target: next, expected: same } => {
                    (target, expected) = (next, expected == same)
                }
            }
            let mut reduced = Reduced::new(context, board);
            if !reduced.scoring.is_empty() {
                reduced.reduce_scoring_moves();
                target -= reduced.banked;
                if reduced.get_token_floor().is_some_and(|floor| floor >= target) {
                    break true;
                }
                if may_assume_captures
                    && !expected
                    && let Some(capture) = reduced.select_capture()
                {
                    board = capture.apply(reduced.block_removed_cells(board));
                    (points, assumes_captures) = (reduced.count_points(capture), true);
                    continue;
                }
            }
            reduced.find_core(self.core);
            let bounds = reduced.compute_bounds();
            if let Some(reached) = add_token(bounds, reduced.token_points).reaches(target) {
                break reached;
            } else if let Some(reached) = reduced.decide_by_tempo(target) {
                break reached;
            }
            debug_assert!(bounds.lower <= bounds.upper, "the bounds {bounds:?} are empty");
            let query = Query::new(context, reduced, bounds, target);
            let child = Child { mv, query, expected, assumes_captures, order_score: 0 };
            return Some((Expansion::Open(child), assumes_captures.then_some(board)));
        };
        let succeeds = reached == expected;
        let expansion = (Expansion::Decided(succeeds), assumes_captures.then_some(board));
        (!(succeeds && assumes_captures)).then_some(expansion)
    }

    /// The moves that the opponent's captures can turn into `board`, as they did the sacrifice `mv`.
    ///
    /// **A chain is one sacrifice.** On a quiet board, link the two gaps of each two-gap line that is
    /// complete on `board`. After any letter that is linked to `mv`, the opponent can capture along
    /// the links back to `mv`, and then make the other captures in their first order. That completes
    /// the same lines, so it gives the same position and the same points.
    #[inline(always)]
    fn find_chain(&self, mv: PackedMove, board: Option<Board<L::Cells>>) -> MoveSet<L::Cells> {
        let (context, view) = (self.context, &self.view);
        match board {
            Some(board)
                if view.scoring.is_empty() && context.features.contains(SearchFeature::Chains) =>
            {
                let links = context.geometry.complete(board) & view.lines.two_gaps;
                view.get_advancing_moves(view.flood_fill(mv.cell(), links, view.empty))
            }
            _ => MoveSet::EMPTY,
        }
    }

    /// Appends the children of `moves` that neither the reductions nor the table decide, or breaks
    /// with a move that they show to succeed. The last move is made first. All are made before any is
    /// probed (enhanced transposition cutoff), so that their cache misses overlap.
    #[inline(never)]
    pub fn expand_batch(
        &self,
        moves: &[ScoredMove],
        may_assume_captures: bool,
        table: &TranspositionTable,
        children: &mut Vec<Child<L::Cells>>,
        statistics: &mut SearchStatistics,
    ) -> ControlFlow<PackedMove> {
        vectorize!(self.context, {
            let (mut index, mut expanded) = (children.len(), MoveSet::EMPTY);
            for (move_index, &(order_score, mv)) in moves.iter().enumerate().rev() {
                if expanded.contains(mv) {
                    continue;
                }
                statistics.children += 1;
                let (expansion, captured_board) = self.make_child(mv, may_assume_captures);
                let chain = self.find_chain(mv, captured_board).without(expanded);
                expanded = expanded.or(chain);
                match expansion {
                    Expansion::Decided(true) => {
                        statistics.bound_cutoffs += 1;
                        return Break(mv);
                    }
                    Expansion::Decided(false) => {}
                    Expansion::Open(child) => {
                        children.push(Child { order_score, ..child });
                        let unexpanded = if chain.is_empty() { &[] } else { &moves[..move_index] };
                        for &(order_score, mv) in unexpanded.iter().rev() {
                            if chain.contains(mv) {
                                children.push(Child { mv, order_score, ..child });
                            }
                        }
                    }
                }
            }
            // A prefetch that misses the TLB stalls the work behind it, so they are issued together.
            children[index..].iter().for_each(|child| table.prefetch(&child.query.node.key));
            let probes = self.context.features.contains(SearchFeature::EnhancedTranspositionCutoff);
            while let Some(child) = children.get(index).filter(|_| probes) {
                let result = child.probe_result(table);
                statistics.probes += 1;
                statistics.table_hits += u64::from(result.is_some());
                match result {
                    Some(true) => {
                        statistics.table_cutoffs += 1;
                        return Break(child.mv);
                    }
                    Some(false) => drop(children.swap_remove(index)),
                    None => index += 1,
                }
            }
            Continue(())
        })
    }
}
