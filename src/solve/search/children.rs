//! The recursion into the children of a node, and how threads share them out.

use std::ops::ControlFlow::Break;

use super::stages::Frame;
use super::{Abort, NodeType, SearchWorker};
use crate::game::PackedMove;
use crate::solve::context::Lines;
use crate::solve::expand::{Expansion, Parent};
use crate::solve::node::Child;

/// The node count after which a node's other moves are shared out. Marking a move as busy takes as
/// long as a node does, so it must be rare.
const DEFER_NODE_THRESHOLD: u64 = 200;

impl<L: Lines> SearchWorker<'_, L> {
    /// Searches the node's children by score, and expands its pending moves in their turn.
    #[inline(always)]
    pub(super) fn search_children(
        &mut self,
        parent: &Parent<L>,
        frame: Frame,
    ) -> Result<Option<PackedMove>, Abort> {
        let (Frame { first_child, first_pending, max_batch, node_type, .. }, shared) =
            (frame, self.shared);
        let (start_count, start_waste) = (self.node_count, self.statistics.wasted_nodes);
        // Deferred children collect at `first_child..deferred_end`.
        let (mut next, mut deferred_end) = (first_child, first_child);
        loop {
            let best_score = pick_best(&mut self.children[next..]);
            let pending_score = self.pending[first_pending..].last().map(|&(score, _)| score);
            if pending_score > best_score {
                if let Break(mv) = self.expand_pending(parent, first_pending, max_batch) {
                    return Ok(Some(mv));
                }
                continue;
            }
            let Some(&child) = self.children.get(next) else { break };
            let (failed_count, failed_waste) =
                (self.node_count - start_count, self.statistics.wasted_nodes - start_waste);
            let is_shared = shared.is_parallel() && failed_count >= DEFER_NODE_THRESHOLD;
            let guard = is_shared.then(|| shared.try_mark_busy(child.query.node.key.hash()));
            if let Some(None) = guard {
                self.children.swap(deferred_end, next);
                deferred_end += 1;
            } else if self.search_child(
                parent,
                &child,
                if next == first_child { node_type } else { NodeType::All },
            )? {
                self.statistics.first_move_cutoffs += u64::from(next == first_child);
                self.statistics.late_cutoffs += u64::from(next > first_child);
                self.statistics.wasted_nodes += failed_count.saturating_sub(failed_waste);
                return Ok(Some(child.mv));
            }
            next += 1;
        }
        for index in first_child..deferred_end {
            let child = self.children[index];
            if self.search_child(parent, &child, NodeType::All)? {
                return Ok(Some(child.mv));
            }
        }
        Ok(None)
    }

    /// Whether the move reaches its parent's target, as it is expected to if `parent_type` is `Cut`.
    #[inline(always)]
    fn search_child(
        &mut self,
        parent: &Parent<L>,
        child: &Child<L::Cells>,
        parent_type: NodeType,
    ) -> Result<bool, Abort> {
        let node_type = parent_type.keep_if(child.expected);
        let succeeds = self.search_query(&child.query, node_type)? == child.expected;
        if succeeds && child.assumes_captures {
            self.search_other_replies(parent, child.mv)
        } else {
            Ok(succeeds)
        }
    }

    /// Whether `mv` reaches its parent's target, given that taking its offer does not refute it.
    #[inline(never)]
    fn search_other_replies(&mut self, parent: &Parent<L>, mv: PackedMove) -> Result<bool, Abort> {
        match parent.make_exact_child(mv) {
            Expansion::Decided(succeeds) => Ok(succeeds),
            Expansion::Open(child) => self.search_child(parent, &child, NodeType::All),
        }
    }
}

/// Moves the child with the highest score to the front, and returns that score.
#[inline(always)]
fn pick_best<B>(children: &mut [Child<B>]) -> Option<i32> {
    let mut best = (0, children.first()?.order_score);
    for (index, child) in children.iter().enumerate().skip(1) {
        let candidate = (index, child.order_score);
        best = std::hint::select_unpredictable(candidate.1 > best.1, candidate, best);
    }
    children.swap(0, best.0);
    Some(best.1)
}
