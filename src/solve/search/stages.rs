//! The steps at one node. Most nodes end in a cutoff by a bound or the table, so the cheapest steps
//! come first, and the network is asked only when they have failed.

use std::ops::ControlFlow::{self, Break, Continue};

use super::{Abort, NodeType, SearchWorker};
use crate::game::{Bitboard, MoveSet, PackedMove};
use crate::solve::ablation::SearchFeature;
use crate::solve::context::Lines;
use crate::solve::expand::Parent;
use crate::solve::movegen::MoveStages;
use crate::solve::ordering::MAX_NETWORK_CELLS;

/// The fewest empty cells at which the network repays its time, by the kind of node. At an expected
/// all node the order matters only if the expectation is wrong, and a capture is seldom a mistake.
const MIN_ORDERED_CELLS_AT_CUT_NODE: u32 = 10;
const MIN_ORDERED_CELLS_AT_ALL_NODE: u32 = 14;
const MIN_ORDERED_CELLS_WITH_CAPTURES: u32 = 16;
/// The moves that a node beyond the network expands at once, which bounds the memory of a deep search.
const HUGE_NODE_BATCH: usize = 4;

/// The state of one node.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// Where its children start on the worker's stack.
    pub first_child: usize,
    /// The same for its pending moves.
    pub first_pending: usize,
    /// How many of those it expands at once.
    pub max_batch: usize,
    pub node_type: NodeType,
    /// Whether an earlier slice was stopped inside it.
    pub is_resumed: bool,
}

impl<L: Lines> SearchWorker<'_, L> {
    /// A move of `stages` that reaches the parent's target, if any does.
    #[inline(always)]
    pub fn search_moves(
        &mut self,
        parent: &Parent<L>,
        stages: MoveStages<L::Cells>,
        node_type: NodeType,
        is_resumed: bool,
    ) -> Result<Option<PackedMove>, Abort> {
        debug_assert!(stages.all().without(MoveSet::both(parent.view.empty)).is_empty());
        let (first_child, first_pending) = (self.children.len(), self.pending.len());
        let is_huge = parent.view.empty.count() > MAX_NETWORK_CELLS;
        let max_batch = if is_huge { HUGE_NODE_BATCH } else { usize::MAX };
        let frame = Frame { first_child, first_pending, max_batch, node_type, is_resumed };
        let cutoff = match is_huge {
            true => self.push_by_stage(stages),
            false => self.prepare_children(parent, stages, frame),
        };
        let result = match cutoff {
            Break(mv) => Ok(Some(mv)),
            Continue(()) => self.search_children(parent, frame),
        };
        self.children.truncate(first_child);
        self.pending.truncate(first_pending);
        if let Ok(Some(mv)) = result
            && stages.captures.is_empty()
        {
            self.history.record_cutoff(self.get_ply(), mv);
        }
        result
    }

    /// Makes every move pending, with its stage as its order score.
    #[inline(always)]
    fn push_by_stage(&mut self, stages: MoveStages<L::Cells>) -> ControlFlow<PackedMove> {
        for (score, moves) in (0..).zip([stages.unlikely, stages.likely, stages.captures]) {
            moves.iter().for_each(|mv| self.pending.push((score, mv)));
        }
        Continue(())
    }

    /// Puts every move on the stack of children or of pending moves, with an order score, unless one
    /// gives a cutoff without a search.
    #[inline(always)]
    fn prepare_children(
        &mut self,
        parent: &Parent<L>,
        stages: MoveStages<L::Cells>,
        frame: Frame,
    ) -> ControlFlow<PackedMove> {
        let (features, ply) = (self.context.features, self.get_ply());
        let (mut remaining, none) = (stages.all(), MoveSet::EMPTY);
        // Each batch is also one kind of move, which keeps the branches in `make_child` predictable.
        let (batches, min_ordered_cells) = if !stages.captures.is_empty() {
            let others = if frame.node_type == NodeType::All { remaining } else { none };
            ([stages.captures, others, none], MIN_ORDERED_CELLS_WITH_CAPTURES)
        } else if frame.node_type == NodeType::Cut {
            let mut killer = none;
            if let Some(mv) = self.history.get_killer(ply)
                && features.contains(SearchFeature::Killer)
            {
                killer.insert(mv);
            }
            let (likely, in_core) = (stages.likely, MoveSet::both(parent.core));
            ([likely.and(killer), likely.and(in_core), likely], MIN_ORDERED_CELLS_AT_CUT_NODE)
        } else {
            ([stages.likely, stages.unlikely, none], MIN_ORDERED_CELLS_AT_ALL_NODE)
        };
        for batch in batches {
            self.expand_moves(parent, remaining.and(batch))?;
            remaining = remaining.without(batch);
        }
        if frame.node_type == NodeType::All {
            self.history.start_siblings(ply + 1);
        }
        if features.contains(SearchFeature::History) {
            for child in &mut self.children[frame.first_child..] {
                child.order_score = self.history.get_score(ply, child.mv);
            }
        }
        let has_choice = self.children.len() > frame.first_child + 1 || !remaining.is_empty();
        if has_choice && parent.view.empty.count() >= min_ordered_cells {
            self.apply_policy(parent, remaining, frame);
        } else {
            remaining.iter().for_each(|mv| self.pending.push((i32::MIN, mv)));
        }
        if frame.is_resumed { self.promote_interrupted_child(parent, frame) } else { Continue(()) }
    }

    /// Adds the network's policy to the scores of the node's children, and makes the `remaining` moves
    /// pending.
    #[inline(always)]
    fn apply_policy(&mut self, parent: &Parent<L>, remaining: MoveSet<L::Cells>, frame: Frame) {
        self.orderer.evaluate(parent);
        for child in &mut self.children[frame.first_child..] {
            child.order_score += self.orderer.score_move(child.mv);
        }
        remaining.iter().for_each(|mv| self.pending.push((self.orderer.score_move(mv), mv)));
        let pending = &mut self.pending[frame.first_pending..];
        if let Some(best) = (0..pending.len()).max_by_key(|&index| pending[index].0) {
            pending.swap(best, pending.len() - 1);
        }
    }

    /// Puts the child first that an earlier slice was inside. That slice had another history, so its
    /// choice would not be made again.
    #[cold]
    fn promote_interrupted_child(
        &mut self,
        parent: &Parent<L>,
        frame: Frame,
    ) -> ControlFlow<PackedMove> {
        self.expand_pending(parent, frame.first_pending, usize::MAX)?;
        for child in &mut self.children[frame.first_child..] {
            if self.table.probe(&child.query.node.key).is_interrupted() {
                child.order_score = child.order_score.max(0) + i32::MAX / 2;
            }
        }
        Continue(())
    }

    /// Pushes the children of `moves` that stay open.
    #[inline(always)]
    fn expand_moves(
        &mut self,
        parent: &Parent<L>,
        moves: MoveSet<L::Cells>,
    ) -> ControlFlow<PackedMove> {
        if moves.is_empty() {
            return Continue(());
        }
        let first_pending = self.pending.len();
        moves.iter().for_each(|mv| self.pending.push((0, mv)));
        self.expand_pending(parent, first_pending, usize::MAX)
    }

    /// Pushes the children of the node's best `max_count` pending moves that stay open.
    #[inline(always)]
    pub(super) fn expand_pending(
        &mut self,
        parent: &Parent<L>,
        first_pending: usize,
        max_count: usize,
    ) -> ControlFlow<PackedMove> {
        let start = self.pending.len().saturating_sub(max_count).max(first_pending);
        let (moves, assumes) = (&self.pending[start..], self.context.assumes_captures);
        let cutoff = parent.expand_batch(
            moves,
            assumes,
            self.table,
            &mut self.children,
            &mut self.statistics,
        );
        self.pending.truncate(start);
        cutoff
    }
}
